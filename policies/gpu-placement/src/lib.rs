//! Place each pod where it wastes the least GPU memory, as judged by what the cluster's pods ask for.

mod links;
mod waste;

use reeve_policy::facts;
use reeve_policy::gpu_placement_v2::{Choice, Gpu, Offer, Placement, Request};
use reeve_policy::{Context, GpuSelection, Lookup, Pairs, Pod, SettingValue};

use waste::Mix;

reeve_policy::policy! {
    gpu_placement_v2 => place;

    /// least-waste leaves the most room that other pods can use. binpack takes the GPU with the least room that fits,
    /// and spread the one with the most.
    strategy: Strategy = "least-waste";
}

reeve_policy::requirements!(requirements);

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    LeastWaste,
    Binpack,
    Spread,
}

impl SettingValue for Strategy {
    fn parse(text: &str) -> Result<Self, String> {
        match text.trim() {
            "least-waste" => Ok(Self::LeastWaste),
            "binpack" => Ok(Self::Binpack),
            "spread" => Ok(Self::Spread),
            _ => Err("least-waste, binpack or spread".into()),
        }
    }
}

/// The host leaves these inputs blank, and can so reuse answers. Name only what the policy never reads: see `requirements`
/// in the WIT.
const WITHOUT: &[&str] = &["without-now", "without-pod-name", "without-pod-labels", "without-node-labels"];

/// The host watches only these facts. Add any other that the policy comes to read.
fn requirements(_kind: &str, settings: &Pairs) -> Result<Vec<String>, String> {
    let reads_the_mix = Settings::parse(settings)?.strategy == Strategy::LeastWaste;
    let facts = ["gpu", "links"].into_iter().chain(["free", "mix", "excluded"].into_iter().filter(|_| reads_the_mix));
    Ok(facts.chain(WITHOUT.iter().copied()).map(String::from).collect())
}

/// How to choose among nodes, and among a node's GPUs. A pod's annotations win over the setting.
fn strategies(settings: &Settings, pod: &Pod) -> Result<[Strategy; 2], String> {
    let of = |hamis: &'static str| {
        let mut named =
            ["reeve.dev/gpu-strategy", hamis].into_iter().filter_map(|key| Some((key, pod.annotations.value(key)?)));
        match named.next() {
            Some((_, "binpack")) => Ok(Strategy::Binpack),
            Some((_, "spread")) => Ok(Strategy::Spread),
            // The best linked GPUs come first with any strategy.
            Some((_, "topology-aware")) | None => Ok(settings.strategy),
            Some((key, _)) => Err(format!("The pod's annotation {key} must be binpack or spread")),
        }
    };
    Ok([of("hami.io/node-scheduler-policy")?, of("hami.io/gpu-scheduler-policy")?])
}

/// A healthy GPU, and its room.
type Room<'a> = (u64, &'a Gpu);

fn place(
    settings: &Settings,
    _: &Context,
    pod: &Pod,
    request: &Request,
    offers: &[Offer],
) -> Result<Vec<Placement>, String> {
    let [among_nodes, among_gpus] = match strategies(settings, pod) {
        Ok(strategies) => strategies,
        Err(why) => return Ok(offers.iter().map(|_| Placement::Refused(why.clone())).collect()),
    };
    let first = offers.first().filter(|_| [among_nodes, among_gpus].contains(&Strategy::LeastWaste));
    let mut mix = first.map(|offer| Mix::new(facts::mix(&offer.node), request));
    let (selection, count) = (GpuSelection::of(pod), request.gpus as usize);
    let place_on = |offer: &Offer| {
        let mut gpus = Vec::from_iter(offer.gpus.iter().filter(|gpu| gpu.healthy).map(|gpu| (gpu.room(), gpu)));
        gpus.sort_unstable_by_key(|(room, gpu)| (*room, gpu.index));
        // From here on a GPU is named by its position in `gpus`.
        let mut open = Vec::from_iter((0..gpus.len()).filter(|at| selection.accepts(&offer.node, gpus[*at].1.index)));
        if open.len() < count.min(gpus.len()) {
            return Placement::Refused(GpuSelection::REFUSAL.into());
        }
        open.retain(|at| gpus[*at].0 >= request.share);
        if open.len() < count {
            return Placement::Refused("Insufficient GPU Memory in one device".into());
        }
        if among_gpus == Strategy::Spread {
            open.sort_unstable_by_key(|at| (u64::MAX - gpus[*at].0, gpus[*at].1.index));
        }
        let linked =
            if count > 1 { links::best_sets(&facts::links(&offer.node), &gpus, &open, count) } else { Vec::new() };
        // Where the links make no difference, the pod takes GPUs that are next to each other in that order.
        let starts = 0..=if count == 0 || !linked.is_empty() { 0 } else { open.len() - count };
        let starts = starts.filter(|start| *start == 0 || gpus[open[*start]].0 != gpus[open[start - 1]].0);
        let runs = starts.filter(|_| linked.is_empty()).map(|start| &open[start..start + count]);
        let mut sets = Vec::from_iter(runs.chain(linked.iter().map(Vec::as_slice)));
        sets.truncate(if among_gpus == Strategy::LeastWaste { usize::MAX } else { 1 });
        let (chosen, by_waste) =
            mix.as_mut().map_or((sets[0], 0.0), |mix| mix.least_waste(offer, &gpus, &sets, request));
        let score = match among_nodes {
            Strategy::LeastWaste => by_waste,
            _ if among_nodes == settings.strategy => by_room(chosen.iter().map(|at| gpus[*at]), request, among_nodes),
            _ => by_node(&gpus, among_nodes),
        };
        Placement::Fits(Choice { gpus: chosen.iter().map(|at| gpus[*at].1.index).collect(), score })
    };
    Ok(offers.iter().map(place_on).collect())
}

/// For the setting: the lowest of the chosen GPUs' scores.
fn by_room<'a>(chosen: impl Iterator<Item = Room<'a>>, request: &Request, strategy: Strategy) -> f64 {
    let score = |(room, gpu): Room| {
        let tenths_left = ((room - request.share).saturating_mul(10) / gpu.total.max(1)) as f64;
        if strategy == Strategy::Spread { tenths_left } else { 10.0 - tenths_left }
    };
    chosen.map(score).fold(10.0, f64::min)
}

/// For a pod's annotation: how full, or how empty, the whole node is.
fn by_node(gpus: &[Room], strategy: Strategy) -> f64 {
    let sum = |amount: fn(&Room) -> u64| gpus.iter().map(|gpu| amount(gpu) as f64).sum::<f64>();
    let free = 10.0 * sum(|(room, _)| *room) / sum(|(_, gpu)| gpu.total).max(1.0);
    if strategy == Strategy::Spread { free } else { 10.0 - free }
}
