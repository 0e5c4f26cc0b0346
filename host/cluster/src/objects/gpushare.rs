//! Reads and writes gpushare's annotations on a pod.

use std::collections::BTreeMap;

use reeve_engine::{Instant, Lookup, one_line};

use super::{Container, GpuResource, Pod, Row, Unit};

pub(crate) const INDEX: &str = "ALIYUN_COM_GPU_MEM_IDX";
pub(crate) const POD_SIZE: &str = "ALIYUN_COM_GPU_MEM_POD";
pub(crate) const GPU_SIZE: &str = "ALIYUN_COM_GPU_MEM_DEV";
const ASSIGNED: &str = "ALIYUN_COM_GPU_MEM_ASSIGNED";
const ASSUME_TIME: &str = "ALIYUN_COM_GPU_MEM_ASSUME_TIME";
const SERVED: &str = "reeve.dev/served";
/// `INDEX=UUID` for each of the pod's GPUs. A driver can number the GPUs differently when it is next loaded.
pub(crate) const UUIDS: &str = "reeve.dev/gpu-uuids";
/// The label in which a pod asks for several GPUs.
pub(crate) const COUNT: &str = "aliyun.com/gpu-count";
/// Alibaba's managed scheduler writes these three instead of `ALIYUN_COM_*`. Only `ALLOCATION` can name several GPUs.
const ALLOCATION: &str = "scheduler.framework.gpushare.allocation";
const ALLOCATION_ASSIGNED: &str = "scheduler.framework.gpushare.assigned";
const ALLOCATION_TIME: &str = "scheduler.framework.gpushare.assume-time";
const PLACEMENT_PREFIXES: [&str; 4] = ["ALIYUN_COM_GPU_MEM_", "scheduler.framework.gpushare.", SERVED, UUIDS];
/// From Kubernetes 1.36 a pod's status lists each unit in about 63 bytes, and etcd stores 1.5 MiB.
const MAX_UNITS: u64 = 20 << 10;
/// The API server's 256 KiB, less room for the annotations above.
const MAX_ANNOTATIONS: usize = 252 << 10;

type Annotations = BTreeMap<String, String>;
/// Amounts of a pod's resource, by the GPU's index.
pub(crate) type Shares = BTreeMap<u32, u64>;

/// What a pod asks for: this much of its resource on each of this many GPUs of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Request {
    pub gpus: u64,
    pub share: u64,
}

/// The value of [`UUIDS`]. Empty where no agent has published UUIDs.
pub(crate) fn uuids<'a>(gpus: impl Iterator<Item = &'a Row>) -> String {
    Vec::from_iter(gpus.filter(|gpu| !gpu.uuid.is_empty()).map(|gpu| format!("{}={}", gpu.index, gpu.uuid))).join(",")
}

impl Pod {
    /// An error says why no node can ever serve the pod.
    pub fn request(&self) -> Result<Request, String> {
        let count = self.facts.labels.value(COUNT).unwrap_or("1");
        let unreadable = |_| format!("the label {COUNT} must be a number of GPUs, not {:?}", one_line(count));
        let gpus = count.parse::<u64>().map_err(unreadable)?.max(1);
        let (resource, share) = (self.gpu_resource, self.gpu_amount / gpus);
        match self.gpu_containers.iter().find(|container| container.gpu_amount % gpus != 0) {
            _ if self.mixes_gpu_resources => {
                Err(format!("the pod asks for both {} and {}; use only one", GpuResource::Memory, GpuResource::Percent))
            }
            Some(Container { name, gpu_amount, .. }) => Err(format!(
                "container {name} asks for {gpu_amount} of {resource} in all, which does not divide by its {gpus} GPUs"
            )),
            None if resource == GpuResource::Percent && share > 100 => Err(format!(
                "the pod asks for {share}% of a GPU; the label {COUNT} divides {resource} among several GPUs"
            )),
            None => Ok(Request { gpus, share }),
        }
    }

    /// Such as `50% of each of 2 GPUs`.
    pub fn describe_request(&self, Request { gpus, share }: Request, unit: Unit) -> String {
        let share =
            if self.gpu_resource == GpuResource::Percent { format!("{share}%") } else { format!("{share} {unit:?}") };
        if gpus == 1 { format!("{share} of a GPU") } else { format!("{share} of each of {gpus} GPUs") }
    }

    /// An amount that the pod asks of `gpus`, in whole units of memory. A percent is rounded down.
    pub fn in_units(&self, amount: u64, gpus: &[&Row]) -> u64 {
        self.gpu_resource.hundredths(amount, gpus.iter().map(|gpu| gpu.size).min().unwrap_or(0)) / 100
    }

    /// Why the API server could not store the pod once it had its GPUs. Such a pod would hold up its node for good.
    pub fn too_large(&self) -> Option<String> {
        let units = self.gpu_containers.iter().map(|container| container.gpu_amount).fold(0, u64::saturating_add);
        if units > MAX_UNITS {
            return Some(format!(
                "the pod's containers ask for {units} of {}, and its status can list at most {MAX_UNITS} \
                 units; ask for less, or run the agent with --memory-unit=GiB",
                self.gpu_resource
            ));
        }
        (self.node.is_none() && self.annotations_size > MAX_ANNOTATIONS).then(|| {
            format!(
                "the pod has over {} KiB of annotations, which leaves no room to record its GPUs",
                MAX_ANNOTATIONS >> 10
            )
        })
    }

    /// Empty for a pod that no extender placed.
    pub fn shares(&self) -> Shares {
        let allocation = self.annotation(ALLOCATION).and_then(|text| serde_json::from_str(text).ok());
        let by_container: BTreeMap<usize, Shares> = allocation.unwrap_or_default();
        let mut shares = Shares::new();
        for (gpu, amount) in by_container.into_values().flatten() {
            shares.entry(gpu).and_modify(|sum| *sum = sum.saturating_add(amount)).or_insert(amount);
        }
        if shares.is_empty() {
            shares.extend(self.annotation(INDEX).and_then(|index| Some((index.parse().ok()?, 0))));
        }
        // Spread the unlisted memory evenly: `ALLOCATION` omits init containers, and `INDEX` gives no amount.
        let unlisted = shares.values().fold(self.gpu_amount, |left, share| left.saturating_sub(*share));
        let more = unlisted.div_ceil(shares.len().max(1) as u64);
        shares.values_mut().for_each(|share| *share = share.saturating_add(more));
        shares
    }

    /// The UUID of the GPU that had `index` when the pod was placed.
    pub fn gpu_uuid(&self, index: u32) -> Option<&str> {
        let mut entries = self.annotation(UUIDS)?.split(',').filter_map(|entry| entry.split_once('='));
        entries.find(|(number, _)| number.parse() == Ok(index)).map(|(_, uuid)| uuid)
    }

    /// When the pod was placed or, once it is assigned, when it was served.
    pub fn assume_time(&self) -> Option<Instant> {
        self.annotation(ASSUME_TIME).or(self.annotation(ALLOCATION_TIME))?.parse().ok()
    }

    pub fn is_assigned(&self) -> bool {
        self.annotation(ASSIGNED).or(self.annotation(ALLOCATION_ASSIGNED)) == Some("true")
    }

    pub fn uses_gpu(&self) -> bool {
        self.gpu_amount > 0 && !self.ended
    }

    /// Whether the kubelet has yet to call Allocate for one of the pod's containers.
    pub fn awaits_memory(&self) -> bool {
        self.uses_gpu() && !self.admitted && self.next_container().is_some()
    }

    /// The containers that have had their Allocate.
    pub fn served(&self) -> &[Container] {
        let names = self.annotation(SERVED).unwrap_or_default();
        let is_served = |container: &&Container| self.is_assigned() || names.split(',').any(|it| it == container.name);
        &self.gpu_containers[..self.gpu_containers.iter().take_while(is_served).count()]
    }

    pub fn next_container(&self) -> Option<&Container> {
        self.gpu_containers.get(self.served().len())
    }

    /// The pod as it was before it was placed.
    pub fn as_new(&self) -> Self {
        let is_placement = |key: &str| PLACEMENT_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        let annotations = self.facts.annotations.iter().filter(|(key, _)| !is_placement(key)).cloned().collect();
        Self { facts: reeve_engine::Pod { annotations, ..self.facts.clone() }, node: None, ..self.clone() }
    }

    /// The annotations for the pod's Binding.
    pub fn placed(&self, gpus: &[&Row], now: Instant) -> Annotations {
        let mut annotations = self.placement(gpus, false, now);
        // A copied pod may carry the original's list of served containers.
        if self.annotation(SERVED).is_some() {
            annotations.insert(SERVED.into(), String::new());
        }
        annotations
    }

    /// The annotations to merge in when the pod's next container is served.
    pub fn advanced(&self, gpus: &[&Row], time: Instant) -> Annotations {
        let served = self.gpu_containers.iter().take(self.served().len() + 1).map(|container| &*container.name);
        let served = Vec::from_iter(served);
        let mut annotations = self.placement(gpus, served.len() == self.gpu_containers.len(), time);
        annotations.insert(SERVED.into(), served.join(","));
        annotations
    }

    fn placement(&self, gpus: &[&Row], is_assigned: bool, time: Instant) -> Annotations {
        // Several GPUs get an empty index, so that a device plugin which supports one GPU per pod refuses the pod.
        let index = gpus.first().filter(|_| gpus.len() == 1);
        let mut annotations = Annotations::from([
            (INDEX.into(), index.map(|gpu| gpu.index.to_string()).unwrap_or_default()),
            (POD_SIZE.into(), self.in_units(self.gpu_amount, gpus).to_string()),
            (GPU_SIZE.into(), gpus.iter().map(|gpu| gpu.size).min().unwrap_or(0).to_string()),
            (ASSIGNED.into(), is_assigned.to_string()),
            (ASSUME_TIME.into(), time.to_string()),
        ]);
        let uuids = uuids(gpus.iter().copied());
        if !uuids.is_empty() || self.annotation(UUIDS).is_some() {
            annotations.insert(UUIDS.into(), uuids);
        }
        // A copied pod may bring an allocation along, which would win over the index.
        if index.is_none() || self.annotation(ALLOCATION).is_some() {
            annotations.insert(ALLOCATION.into(), self.allocation(gpus));
            annotations.insert(ALLOCATION_ASSIGNED.into(), is_assigned.to_string());
            annotations.insert(ALLOCATION_TIME.into(), time.to_string());
        }
        annotations
    }

    fn allocation(&self, gpus: &[&Row]) -> String {
        let divided = |amount: u64| Shares::from_iter(gpus.iter().map(|gpu| (gpu.index, amount / gpus.len() as u64)));
        let listed = self.gpu_containers.iter().filter_map(|each| Some((each.position?, divided(each.gpu_amount))));
        let mut by_container = BTreeMap::from_iter(listed);
        if by_container.is_empty() {
            by_container.insert(0, divided(0));
        }
        serde_json::json!(by_container).to_string()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;
    use reeve_engine::pairs;
    use serde_json::json;

    use super::*;
    use crate::objects::Reduced;

    fn pod(count: &str, init: &[u64], main: &[u64]) -> Pod {
        let container = |size: &u64| json!({"resources": {"limits": {"aliyun.com/gpu-mem": size.to_string()}}});
        let [init, main] = [init, main].map(|sizes| Vec::from_iter(sizes.iter().map(container)));
        let spec = json!({"initContainers": init, "containers": main});
        Pod::reduce(serde_json::from_value(json!({"metadata": {"labels": {COUNT: count}}, "spec": spec})).unwrap())
    }

    #[test]
    fn the_memory_is_a_total_that_must_divide_by_the_count() {
        assert_eq!(pod("2", &[], &[2, 6]).request(), Ok(Request { gpus: 2, share: 4 }));
        assert_eq!(pod("0", &[], &[3]).request(), Ok(Request { gpus: 1, share: 3 }));
        assert!(pod("2", &[], &[3, 5]).request().unwrap_err().contains("does not divide"));
        assert!(pod("two", &[], &[4]).request().unwrap_err().contains("not \"two\""));
    }

    #[test]
    fn the_allocation_is_by_position_and_wins_over_the_index() {
        let mut pod = pod("2", &[], &[0, 8]);
        let placed = pod.placed(&[&Row::of(0, 16), &Row::of(3, 12)], 0);
        assert_eq!([&placed[ALLOCATION], &placed[INDEX], &placed[GPU_SIZE]], [r#"{"1":{"0":4,"3":4}}"#, "", "12"]);
        pod.facts.annotations = pairs([(INDEX, "7"), (ALLOCATION, r#"{"0":{"1":6},"1":{"2":2}}"#)]);
        assert_eq!(pod.shares(), [(1, 6), (2, 2)].into());
    }

    proptest! {
           #![proptest_config(crate::seeded())]

           #[test]
           fn a_placed_pod_holds_its_share_of_just_its_gpus_whatever_it_was_copied_from(
               gpus in btree_set(0..8_u32, 1..4), init in vec(0..5_u64, 0..3), main in vec(0..5_u64, 1..3), is_copy: bool,
           ) {
               let times = |sizes: Vec<u64>| Vec::from_iter(sizes.into_iter().map(|size| size * gpus.len() as u64));
               let mut pod = pod(&gpus.len().to_string(), &times(init), &times(main));
               let mut annotations = if is_copy { pod.placed(&[&Row::of(8, 1), &Row::of(9, 1)], 0) } else { Annotations::new() };
               pod.facts.annotations = pairs(annotations.clone());
               let rows = Vec::from_iter(gpus.iter().map(|gpu| Row::of(*gpu, 16)));
    annotations.extend(pod.placed(&Vec::from_iter(&rows), 0));
               pod.facts.annotations = pairs(annotations);
               let share = pod.request().unwrap().share;
               prop_assert_eq!(pod.shares(), gpus.iter().map(|gpu| (*gpu, share)).collect());
           }
       }
}
