//! The mix: what a cluster's GPU pods ask for, by shape. The leader stores it in a ConfigMap for every replica. No I/O.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use reeve_engine::facts::{self, Amounts};
use reeve_engine::{Pairs, Text};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::details::Details;
use super::{Compute, GpuResource, Node, Object, Pod, Reduced, Request, Selector};

pub(crate) const CONFIG_MAP: &str = "reeve-gpu-mix";
pub(crate) const KEY: &str = "mix.json";

const MAX_SHAPES: usize = 256;
/// A longer selector counts as none, so that the mix fits in its ConfigMap.
const MAX_SELECTOR: usize = 2048;
/// The mix is replaced once this part of it has moved to other shapes, if that is also [`LEAST_CHANGE`] of the fleet.
const DRIFT: f64 = 0.1;
const LEAST_CHANGE: f64 = 0.005;

/// What pods of one shape have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Shape {
    gpus: u64,
    share: u64,
    #[serde(default)]
    resource: GpuResource,
    #[serde(flatten)]
    requests: Compute,
    selector: Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    shape: Shape,
    /// The GPU memory that pods of the shape ask for.
    asked: u64,
    /// The GPU memory of the nodes that could hold such a pod.
    fleet: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mix {
    /// The GPU memory of all nodes.
    capacity: u64,
    #[serde(rename = "meanSize")]
    mean_size: u64,
    shapes: Vec<Entry>,
    #[serde(skip)]
    for_policies: OnceLock<ForPolicies>,
}

#[derive(Debug)]
struct ForPolicies {
    shapes: Arc<[facts::Shape]>,
    /// By a shape's `selector`.
    selectors: Vec<AnyOf>,
    fingerprint: [u8; 16],
}

/// A pod's [`node_selector`](Pod::node_selector), parsed. A term that does not parse matches every node.
#[derive(Debug)]
pub(crate) struct AnyOf(Vec<Selector>);

impl AnyOf {
    pub fn new(text: &str) -> Self {
        Self(text.split('|').map(|term| term.parse().unwrap_or_default()).collect())
    }

    pub fn matches(&self, labels: &Pairs) -> bool {
        self.0.iter().any(|term| term.matches(labels))
    }
}

impl Shape {
    /// None for a pod with no GPU, or with a request that reeve refuses.
    pub fn of(pod: &Pod) -> Option<Self> {
        let Request { gpus, share } = pod.request().ok().filter(|request| request.share > 0)?;
        let selector = Some(pod.node_selector.clone()).filter(|text| text.len() <= MAX_SELECTOR).unwrap_or_default();
        Some(Self { gpus, share, resource: pod.gpu_resource, requests: pod.requests, selector })
    }

    /// The memory of each GPU. A percent counts as one of a GPU of `mean_size`.
    fn memory(&self, mean_size: u64) -> f64 {
        self.resource.hundredths(self.share, mean_size) as f64 / 100.0
    }
}

impl PartialEq for Mix {
    fn eq(&self, other: &Self) -> bool {
        (self.capacity, &self.shapes) == (other.capacity, &other.shapes)
    }
}

/// A mix that does not parse counts as empty, and the leader then replaces it.
impl Reduced for Details<Mix> {
    type Spec = BTreeMap<String, String>;
    type Status = IgnoredAny;

    fn reduce(Object { metadata, spec: data, .. }: Object<Self::Spec>) -> Self {
        let mix = data.get(KEY).and_then(|text| serde_json::from_str::<Mix>(text).ok());
        Self { name: metadata.name, value: mix.unwrap_or_default().into() }
    }
}

impl Mix {
    pub fn shapes(&self) -> Arc<[facts::Shape]> {
        self.for_policies().shapes.clone()
    }

    pub fn fingerprint(&self) -> [u8; 16] {
        self.for_policies().fingerprint
    }

    /// The numbers of the selectors that do not match a node.
    pub fn excluded(&self, labels: &Pairs) -> Vec<u32> {
        let numbered = (0..).zip(&self.for_policies().selectors);
        numbered.filter(|(_, selector)| !selector.matches(labels)).map(|(number, _)| number).collect()
    }

    fn for_policies(&self) -> &ForPolicies {
        self.for_policies.get_or_init(|| {
            let mut texts = Vec::from_iter(self.shapes.iter().map(|entry| &*entry.shape.selector).chain([""]));
            texts.sort_unstable();
            texts.dedup();
            // Nine decimals read back exactly from the decision log.
            let part = |amount: u64, whole: f64| (amount as f64 / whole.max(1.0) * 1e9).round().max(1.0) / 1e9;
            let total = self.asked();
            let shape = |Entry { shape, asked, fleet }: &Entry| {
                let (Amounts { cpu, memory }, selector) =
                    (shape.requests.into(), texts.partition_point(|text| *text < &*shape.selector) as u32);
                let (weight, fleet) = (part(*asked, total), part(*fleet, self.capacity as f64));
                let percent = if shape.resource == GpuResource::Percent { shape.share as u32 } else { 0 };
                let share = (shape.memory(self.mean_size) as u64).max(1);
                facts::Shape { gpus: shape.gpus as u32, share, percent, cpu, memory, weight, fleet, selector }
            };
            ForPolicies {
                shapes: self.shapes.iter().map(shape).collect(),
                selectors: texts.into_iter().map(AnyOf::new).collect(),
                fingerprint: reeve_engine::fingerprint(self),
            }
        })
    }

    fn asked(&self) -> f64 {
        self.shapes.iter().map(|entry| entry.asked as f64).sum()
    }

    /// The mix that should replace this one, if any. `pods` counts the running and the pending pods of each shape.
    pub fn after(&self, pods: &HashMap<Shape, u64>, fleet: &mut Fleet) -> Option<Self> {
        let mut asked = HashMap::<&Shape, f64>::new();
        let mean_size = fleet.mean_size;
        for (shape, count) in pods.iter().filter(|(shape, count)| **count > 0 && fleet.holding(shape) > 0) {
            asked.insert(shape, (count * shape.gpus) as f64 * shape.memory(mean_size));
        }
        // While the pods ask for less than this mix, the mix makes up the rest. So a quiet hour does not erase it.
        let (now, before) = (asked.values().sum::<f64>(), self.asked());
        let kept = ((before.min(fleet.capacity as f64) - now) / before.max(1.0)).max(0.0);
        self.shapes.iter().for_each(|entry| *asked.entry(&entry.shape).or_default() += entry.asked as f64 * kept);
        let entry = |(shape, asked): (&Shape, f64)| Entry {
            shape: shape.clone(),
            asked: asked.round() as u64,
            fleet: fleet.holding(shape),
        };
        let mut shapes =
            Vec::from_iter(asked.into_iter().map(entry).filter(|entry| entry.asked > 0 && entry.fleet > 0));
        shapes.sort_unstable_by(|one, other| (other.asked, &one.shape).cmp(&(one.asked, &other.shape)));
        shapes.truncate(MAX_SHAPES);
        let next = Self { capacity: fleet.capacity, mean_size, shapes, ..Self::default() };
        (!next.shapes.is_empty() && (self.shapes.is_empty() || next.differs_much_from(self))).then_some(next)
    }

    fn differs_much_from(&self, old: &Self) -> bool {
        let (old_entries, total, old_total) = (
            HashMap::<_, _>::from_iter(old.shapes.iter().map(|entry| (&entry.shape, entry))),
            self.asked(),
            old.asked(),
        );
        let mut moved = 0.0;
        for entry in &self.shapes {
            // A shape counts as new once its part of the fleet has changed by much.
            let part = |entry: &Entry, mix: &Self| entry.fleet as f64 / mix.capacity as f64;
            let was =
                old_entries.get(&entry.shape).filter(|was| (part(was, old) / part(entry, self) - 1.0).abs() <= DRIFT);
            moved += (entry.asked as f64 - was.map_or(0.0, |was| was.asked as f64 * total / old_total)).max(0.0);
        }
        moved > (DRIFT * total).max(LEAST_CHANGE * self.capacity as f64)
    }
}

/// The GPU nodes, as far as the mix depends on them.
#[derive(Clone, Default)]
pub(crate) struct Fleet {
    /// Each node's labels, GPUs, GPU memory and allocatable.
    nodes: Arc<[(Pairs, u64, u64, Compute)]>,
    capacity: u64,
    mean_size: u64,
    holding: HashMap<Shape, u64>,
}

impl Fleet {
    /// Keeps what it has worked out, unless the nodes have changed.
    pub fn update(&mut self, mut nodes: Vec<Arc<Node>>) {
        nodes.retain(|node| node.gpu_memory > 0 && node.gpu_count > Some(0));
        nodes.sort_unstable_by(|one, other| one.facts.name.cmp(&other.facts.name));
        let row = |node: &Arc<Node>| {
            (node.facts.labels.clone(), node.gpu_count.unwrap_or(1), node.gpu_memory, node.allocatable)
        };
        let rows = Arc::from_iter(nodes.iter().map(row));
        if rows != self.nodes {
            let capacity = nodes.iter().map(|node| node.gpu_memory).fold(0, u64::saturating_add);
            let mean_size = capacity / rows.iter().map(|(_, gpus, ..)| *gpus).fold(0, u64::saturating_add).max(1);
            *self = Self { nodes: rows, capacity, mean_size, holding: HashMap::new() };
        }
        // Shapes that are long gone would otherwise pile up.
        if self.holding.len() > 100_000 {
            self.holding.clear();
        }
    }

    /// The GPU memory of the nodes that could hold a pod of `shape` if they were empty.
    fn holding(&mut self, shape: &Shape) -> u64 {
        if let Some(known) = self.holding.get(shape) {
            return *known;
        }
        let selector = AnyOf::new(&shape.selector);
        let holds = |(labels, gpus, gpu_memory, allocatable): &&(Pairs, u64, u64, Compute)| {
            *gpus >= shape.gpus
                && (shape.resource == GpuResource::Percent || gpu_memory / gpus >= shape.share)
                && allocatable.covers(shape.requests)
                && selector.matches(labels)
        };
        let amount =
            self.nodes.iter().filter(holds).map(|(_, _, gpu_memory, _)| *gpu_memory).fold(0, u64::saturating_add);
        *self.holding.entry(shape.clone()).or_insert(amount)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use reeve_engine::pairs;

    use super::*;

    /// A node of model `a` and three of model `b`, each with 8 GPUs of 16.
    fn fleet() -> Fleet {
        let node = |model| {
            let facts = reeve_engine::Node { labels: pairs([("model", model)]), ..Default::default() };
            Arc::new(Node { facts, gpu_memory: 128, gpu_count: Some(8), ..Node::default() })
        };
        let mut fleet = Fleet::default();
        fleet.update(["a", "b", "b", "b"].map(node).into());
        fleet
    }

    fn pods<const N: usize>(counts: [(u64, &str, u64); N]) -> HashMap<Shape, u64> {
        let shape = |share, selector: &str| Shape {
            gpus: 1,
            share,
            resource: GpuResource::Memory,
            requests: Compute::default(),
            selector: selector.into(),
        };
        counts.into_iter().map(|(share, selector, count)| (shape(share, selector), count)).collect()
    }

    fn summary(mix: &Mix) -> Vec<(u64, f64, f64)> {
        mix.shapes().iter().map(|shape| (shape.share, shape.weight, shape.fleet)).collect()
    }

    #[test]
    fn a_shape_has_its_part_of_the_demand_and_of_the_fleet_and_a_pod_that_fits_no_node_is_left_out() {
        let seen = pods([(16, "", 3), (4, "model=a|model=c", 4), (4096, "", 1), (1, "model=c", 9)]);
        let mix = Mix::default().after(&seen, &mut fleet()).unwrap();
        assert_eq!(summary(&mix), [(16, 0.75, 1.0), (4, 0.25, 0.25)]);
        assert_eq!(
            ["a", "b"].map(|model| mix.excluded(&pairs([("model", model)]))),
            [vec![], vec![mix.shapes()[1].selector]]
        );
        assert_eq!(serde_json::from_value::<Mix>(serde_json::json!(mix)).unwrap(), mix);
    }

    #[test]
    fn the_mix_outlasts_small_changes_and_a_quiet_hour_and_follows_a_large_change() {
        let (fleet, busy) = (&mut fleet(), pods([(16, "", 10), (4, "", 40)]));
        let mix = Mix::default().after(&busy, fleet).unwrap();
        for seen in [busy, pods([(16, "", 11), (4, "", 36)]), pods([]), pods([(2, "", 3)])] {
            assert_eq!(mix.after(&seen, fleet), None);
        }
        assert_eq!(
            summary(&mix.after(&pods([(8, "", 20)]), fleet).unwrap()),
            [(8, 0.5, 1.0), (4, 0.25, 1.0), (16, 0.25, 1.0)]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        /// Otherwise the leader would write for ever.
        #[test]
        fn under_the_same_pods_the_mix_comes_to_rest(first in any::<[u8; 3]>(), then in any::<[u8; 3]>()) {
            let seen = |[a, b, c]: [u8; 3]| pods([(1, "", a.into()), (3, "model=a", u64::from(b) / 4), (16, "", u64::from(c) / 16)]);
            let fleet = &mut fleet();
            let mix = Mix::default().after(&seen(first), fleet).unwrap_or_default();
            prop_assert!(std::iter::successors(Some(mix), |mix| mix.after(&seen(then), fleet)).take(12).count() < 12);
        }
    }
}
