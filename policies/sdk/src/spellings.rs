//! Reads a pod's GPU request as NVIDIA's device plugin, HAMi, KAI and reeve spell it.

use crate::facts::Amounts;
use crate::gpu_request::{Container, Request, Shares, Verdict};
use crate::{Lookup, Pod};

const GPU: &str = "nvidia.com/gpu";
const GPU_MEM: &str = "nvidia.com/gpumem";
const GPU_PERCENT: &str = "nvidia.com/gpumem-percentage";
const GPU_CORES: &str = "nvidia.com/gpucores";
/// Shares of a GPU's compute, which reeve does not hold.
const COMPUTE: [&str; 3] = [GPU_CORES, "nvidia.com/priority", "aliyun.com/gpu-core.percentage"];
const MEMORY: &str = "aliyun.com/gpu-mem";
const PERCENT: &str = "reeve.dev/gpu-percent";
/// A label, which people also write as a limit.
const COUNT: &str = "aliyun.com/gpu-count";
/// The annotation that the host puts on a pod that it has rewritten.
const TRANSLATED: &str = "reeve.dev/gpu-request";
const MAX_GPUS: u64 = 256;
/// No GPU has this many MiB, so such an amount has a suffix like `Gi`, and is in bytes.
const IN_BYTES: f64 = 1e6;

/// Of each GPU.
#[derive(Clone, Copy, PartialEq)]
enum Share {
    Percent(u64),
    Mebibytes(u64),
}

/// What one container asks for.
#[derive(Clone, Copy, PartialEq)]
struct Ask {
    gpus: u64,
    share: Share,
}

/// What the built-in `gpu-request` answers. `unit` is the MiB of one `aliyun.com/gpu-mem`.
pub fn read_known_spellings(pod: &Pod, containers: &[Container], unit: u64) -> Verdict {
    // The label leaves a pod to another device plugin. It must not get a request to reeve past a site's rules.
    let asks_reeve =
        |container: &Container| [MEMORY, PERCENT].iter().any(|name| container.limits.amount(name).is_some());
    if pod.labels.value("hami.io/webhook") == Some("ignore") && !containers.iter().any(asks_reeve) {
        return Verdict::NotMine;
    }
    match (Reader { pod, containers, unit: unit.max(1), warnings: Vec::new() }).read() {
        Ok(request) => request.map_or(Verdict::NotMine, Verdict::Request),
        Err(why) => Verdict::Refused(why),
    }
}

struct Reader<'a> {
    pod: &'a Pod,
    containers: &'a [Container],
    unit: u64,
    warnings: Vec<String>,
}

/// None for a limit that is absent or 0.
fn whole(container: &Container, limit: &str) -> Result<Option<u64>, String> {
    match container.limits.amount(limit) {
        Some(amount) if amount < 0.0 || amount.fract() != 0.0 => Err(format!(
            "container {} has {limit}: {amount}, which is no whole number; for half a GPU write {PERCENT}: 50",
            container.name
        )),
        amount => Ok(amount.map(|amount| amount as u64).filter(|amount| *amount > 0)),
    }
}

/// A pod with a GPU resource that no node offers would be pending for ever.
fn check_name(limit: &str) -> Result<(), String> {
    let known = [GPU, GPU_MEM, GPU_PERCENT, MEMORY, PERCENT];
    let is_of_gpus = [GPU, "aliyun.com/gpu", "reeve.dev/gpu"].iter().any(|prefix| limit.starts_with(prefix));
    if limit.starts_with("nvidia.com/mig") || is_of_gpus && limit.ends_with(".shared") {
        Err(format!("reeve serves no MIG or time-sliced resource such as {limit}; ask for {PERCENT}"))
    } else if is_of_gpus && !known.contains(&limit) && !COMPUTE.contains(&limit) && limit != COUNT {
        Err(format!("the resource {limit} is unknown; reeve reads {}", known.join(", ")))
    } else {
        Ok(())
    }
}

/// An amount in units of `unit` MiB, or in bytes, as MiB.
fn mebibytes(amount: u64, unit: u64) -> u64 {
    if amount as f64 >= IN_BYTES { amount.div_ceil(1 << 20) } else { amount.saturating_mul(unit) }
}

impl Reader<'_> {
    fn read(mut self) -> Result<Option<Request>, String> {
        let limits = self.containers.iter().flat_map(|container| &container.limits);
        limits.filter(|(_, amount)| *amount != 0.0).try_for_each(|(name, _)| check_name(name))?;
        let count = self.count()?;
        let foreign = self.containers.iter().map(nvidias_or_hamis).collect::<Result<Vec<_>, _>>()?;
        let own =
            self.containers.iter().map(|container| self.reeves(container, count)).collect::<Result<Vec<_>, _>>()?;
        let asking = Vec::from_iter(self.containers.iter().zip(&foreign).filter(|(it, ask)| !it.init && ask.is_some()));
        if let [(one, _), (other, _), ..] = asking[..] {
            return Err(format!(
                "containers {} and {} each ask for GPUs of their own, and reeve gives all containers of a pod the same GPUs; \
                 split the pod, or share with {PERCENT}",
                one.name, other.name
            ));
        }
        let spellings = [foreign, self.kais()?, own];
        let mut used = Vec::from_iter(spellings.iter().filter(|asks| asks.iter().any(Option::is_some)));
        // KAI's annotations stay on a translated pod, so a second spelling is no fault if it says the same.
        let in_units = |asks: &[Option<Ask>]| Vec::from_iter(asks.iter().map(|ask| ask.map(|ask| self.rounded(ask))));
        if used.iter().any(|others| in_units(others) != in_units(used[0])) {
            // A site's rule may have changed what the annotations asked for.
            if self.pod.annotations.value(TRANSLATED).is_none() || used != [&spellings[1], &spellings[2]] {
                return Err("the pod asks for GPUs in two spellings that disagree; keep only one".into());
            }
            self.warnings.push("the pod has been translated, so its limits count and KAI's annotations do not".into());
            used.remove(0);
        }
        let Some(asks) = used.first() else { return Ok(None) };
        self.request(asks, count).map(Some)
    }

    fn rounded(&self, ask: Ask) -> Ask {
        let Share::Mebibytes(amount) = ask.share else { return ask };
        Ask { share: Share::Mebibytes(amount.div_ceil(self.unit)), ..ask }
    }

    fn request(mut self, asks: &[Option<Ask>], count: Option<u64>) -> Result<Request, String> {
        let given = || asks.iter().flatten();
        let gpus = given().map(|ask| ask.gpus).max().unwrap_or(1);
        if given().map(|ask| ask.gpus).chain(count).any(|other| other != gpus) {
            return Err(
                "the pod names two numbers of GPUs, and reeve gives all containers of a pod the same GPUs".into()
            );
        }
        if gpus > MAX_GPUS {
            return Err(format!("the pod asks for {gpus} GPUs of one node"));
        }
        let amount =
            |ask: &Option<Ask>| ask.map_or(0, |Ask { share: Share::Percent(it) | Share::Mebibytes(it), .. }| it);
        let amounts = Vec::from_iter(asks.iter().map(amount));
        let shares = match given().filter(|ask| matches!(ask.share, Share::Percent(_))).count() {
            0 => Shares::Mebibytes(amounts),
            some if some < given().count() => return Err("the pod asks both by percent and by memory; keep one".into()),
            _ if amounts.iter().any(|percent| *percent > 100) => {
                return Err(format!(
                    "the pod asks for over 100% of a GPU; the label {COUNT} divides {PERCENT} among several"
                ));
            }
            _ => Shares::Percent(amounts),
        };
        let amounts_of = |name: &'static str| self.containers.iter().filter_map(move |it| it.limits.amount(name));
        let is_held = |name, amount: f64| amount == 0.0 || name == GPU_CORES && amount == 100.0;
        let unheld = COMPUTE.into_iter().filter(|name| amounts_of(name).any(|amount| !is_held(*name, amount)));
        self.warnings
            .extend(unheld.map(|name| format!("{name} is dropped: reeve limits a GPU's memory, not its compute")));
        let replaces =
            [GPU, GPU_MEM, GPU_PERCENT].into_iter().chain(COMPUTE).filter(|name| amounts_of(name).next().is_some());
        Ok(Request {
            gpus: gpus as u32,
            shares,
            replaces: replaces.map(String::from).collect(),
            warnings: self.warnings,
        })
    }

    /// The number of GPUs in reeve's spelling.
    fn count(&self) -> Result<Option<u64>, String> {
        let unreadable = |text| format!("the label {COUNT} must be a number of GPUs, not {text:?}");
        let label = self.pod.labels.value(COUNT).map(|text| text.parse::<u64>().map_err(|_| unreadable(text)));
        let mut counts = Vec::from_iter(label.transpose()?.map(|count| count.max(1)));
        for container in self.containers {
            counts.extend(whole(container, COUNT)?);
        }
        match counts.iter().find(|count| **count != counts[0]) {
            Some(other) => Err(format!("{COUNT} is both {} and {other} in this pod", counts[0])),
            None => Ok(counts.first().copied()),
        }
    }

    /// A limit is the total over the pod's GPUs.
    fn reeves(&mut self, container: &Container, count: Option<u64>) -> Result<Option<Ask>, String> {
        let (gpus, name) = (count.unwrap_or(1), &container.name);
        let share = match (whole(container, MEMORY)?, whole(container, PERCENT)?) {
            (Some(_), Some(_)) => {
                return Err(format!("container {name} asks for both {MEMORY} and {PERCENT}; keep one"));
            }
            (Some(total), None) => {
                let total = mebibytes(total, self.unit);
                self.warnings.extend(
                    (!total.is_multiple_of(gpus))
                        .then(|| format!("container {name}'s memory is rounded up, to divide by {gpus} GPUs")),
                );
                Share::Mebibytes(total.div_ceil(gpus))
            }
            (None, Some(total)) if total % gpus != 0 => {
                return Err(format!(
                    "container {name} asks for {total} of {PERCENT} in all, which does not divide by {gpus} GPUs"
                ));
            }
            (None, Some(total)) => Share::Percent(total / gpus),
            (None, None) if whole(container, COUNT)?.is_none() => return Ok(None),
            (None, None) => {
                self.warnings.push(format!("container {name} has only the limit {COUNT}, and gets whole GPUs"));
                Share::Percent(100)
            }
        };
        Ok(Some(Ask { gpus, share }))
    }

    /// One entry for each container.
    fn kais(&mut self) -> Result<Vec<Option<Ask>>, String> {
        let annotation = |key| self.pod.annotations.value(key).map(str::trim);
        let number = |key, of: &str| {
            let read = |text: &str| text.parse::<u64>().ok().filter(|number| *number > 0);
            annotation(key).map(|text| {
                read(text).ok_or_else(|| format!("{key} must be a whole number of {of} above 0, not {text:?}"))
            })
        };
        let share = match (annotation("gpu-fraction"), number("gpu-memory", "MiB").transpose()?) {
            (None, None) => return Ok(Vec::new()),
            (Some(_), Some(_)) => return Err("the pod has both gpu-fraction and gpu-memory; keep one".into()),
            (None, Some(amount)) => Share::Mebibytes(amount),
            (Some(text), None) => {
                let fraction = text.parse::<f64>().ok().filter(|fraction| *fraction > 0.0 && *fraction <= 1.0);
                let exact = 100.0
                    * fraction.ok_or_else(|| format!("gpu-fraction must be above 0 and at most 1, not {text:?}"))?;
                // 0.07 times 100 is a little over 7 in floating point.
                let percent = (exact - 1e-9).ceil().max(1.0);
                self.warnings.extend(
                    (percent - exact > 1e-9).then(|| format!("gpu-fraction {text} is rounded up to {percent}%")),
                );
                Share::Percent(percent as u64)
            }
        };
        let (gpus, name) = (
            number("gpu-fraction-num-devices", "GPUs").transpose()?.unwrap_or(1),
            annotation("gpu-fraction-container-name"),
        );
        let position = match name {
            Some(name) => self.containers.iter().position(|container| container.name == name),
            None => (!self.containers.is_empty()).then_some(0),
        };
        let position = position
            .ok_or_else(|| format!("gpu-fraction-container-name {:?} names no container", name.unwrap_or("")))?;
        Ok(Vec::from_iter((0..self.containers.len()).map(|each| (each == position).then_some(Ask { gpus, share }))))
    }
}

fn nvidias_or_hamis(container: &Container) -> Result<Option<Ask>, String> {
    let [gpus, memory, percent, cores] = [GPU, GPU_MEM, GPU_PERCENT, GPU_CORES].map(|limit| whole(container, limit));
    let (gpus, memory, percent, cores) = (gpus?, memory?, percent?, cores?);
    if let Some(over) = percent.max(cores).filter(|percent| *percent > 100) {
        return Err(format!("container {} asks for {over}% of a GPU", container.name));
    }
    let share = match memory {
        _ if [gpus, memory, percent, cores] == [None; 4] => return Ok(None),
        _ if gpus.is_none() && container.limits.amount(GPU).is_some() => {
            return Err(format!("container {} asks for a part of each of 0 GPUs", container.name));
        }
        // In HAMi, all of a GPU's compute means that nobody else gets the GPU.
        _ if cores == Some(100) => Share::Percent(100),
        Some(amount) => Share::Mebibytes(mebibytes(amount, 1)),
        None => Share::Percent(percent.unwrap_or(100)),
    };
    Ok(Some(Ask { gpus: gpus.unwrap_or(1), share }))
}
