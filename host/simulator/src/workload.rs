//! The GPU nodes and the pods, as a simulation needs them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Result, ensure};
use reeve_cluster::{Compute, SavedObjects, SimulatedExtender, SimulatedPod};
use reeve_engine::{parse_instant, syntax};
use serde_json::{Value, json};

use crate::{constraints, items};

pub struct Workload {
    /// The GPU nodes, in the extender's order.
    pub(crate) nodes: Vec<Node>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) pods: Vec<Pod>,
    /// The memory of all healthy GPUs. This, and all that is asked for and given out, is in hundredths of the unit.
    pub(crate) capacity: u64,
    pub gpus: usize,
    /// What the simulation leaves out, each with the number of pods or nodes that have it.
    pub not_modelled: BTreeMap<String, usize>,
}

/// A node before the first pod of the workload.
pub(crate) struct Node {
    /// The requests of its DaemonSets' pods and static pods.
    pub daemons: Compute,
    /// How many more pods it takes.
    pub pods: u64,
}

/// Pods that the scheduler and the policy cannot tell apart. The policy sees each as the first such pod.
pub(crate) struct Shape {
    pub pod: SimulatedPod,
    pub gpus: u64,
    pub share: u64,
    /// Over all of the pod's GPUs. A percent counts as one of the fleet's average GPU.
    pub asked: u64,
    /// For each node, whether the pod's selectors and tolerations let it go there.
    pub allowed: Arc<[bool]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Pod {
    pub shape: usize,
    /// In seconds.
    pub created: Option<i64>,
    pub ended: Option<i64>,
}

impl Shape {
    /// The whole units that the pod needs of a GPU of `size`, at the least.
    pub fn share_of(&self, size: u64) -> u64 {
        if self.pod.is_by_percent() { self.share * size / 100 } else { self.share }
    }

    fn fits_empty(&self, node: usize, extender: &SimulatedExtender) -> bool {
        let (requests, (allocatable, _)) = (self.pod.requests(), extender.compute(node));
        self.allowed[node]
            && requests.millicores <= allocatable.millicores
            && requests.bytes <= allocatable.bytes
            && extender.gpus(node).filter(|(size, _)| self.share_of(*size) <= *size).count() as u64 >= self.gpus
    }

    /// Such as `50% of a GPU, 8 CPUs, 32 GiB`.
    pub fn describe(&self) -> String {
        let share = format!("{}{}", self.share, if self.pod.is_by_percent() { "%" } else { " units" });
        let gpus = match self.gpus {
            0 => "no GPU".into(),
            1 => format!("{share} of a GPU"),
            gpus => format!("{share} of each of {gpus} GPUs"),
        };
        let (cpu, memory) = (self.pod.requests().millicores as f64, self.pod.requests().bytes as f64);
        let restricted = if self.allowed.contains(&false) { ", some nodes only" } else { "" };
        format!("{gpus}, {} CPUs, {:.0} GiB{restricted}", cpu / 1000.0, memory / f64::from(1 << 30))
    }
}

fn seconds(time: &Value) -> Option<i64> {
    Some(parse_instant(time.as_str()?)? / 1_000_000_000)
}

fn node(object: &Value) -> Node {
    let pods = &object["status"]["allocatable"]["pods"];
    let pods = pods.as_f64().or_else(|| syntax::quantity(pods.as_str()?));
    Node { daemons: Compute::default(), pods: pods.map_or(u32::MAX.into(), |pods| pods as u64) }
}

/// When a pod that has finished, or is being deleted, ended.
fn ended(pod: &Value) -> Option<i64> {
    let has_finished = pod["status"]["phase"] == "Succeeded" || pod["status"]["phase"] == "Failed";
    let finished =
        items(&pod["status"]["containerStatuses"]).filter_map(|it| seconds(&it["state"]["terminated"]["finishedAt"]));
    finished.max().filter(|_| has_finished).or_else(|| seconds(&pod["metadata"]["deletionTimestamp"]))
}

impl Workload {
    /// The workload has each GPU pod, and each other pod unless it runs on a node with no GPUs.
    pub fn new(objects: &SavedObjects, extender: &SimulatedExtender) -> Result<Self> {
        let positions = HashMap::<&str, usize>::from_iter(extender.names().map(|name| &**name).zip(0..));
        let mut nodes = objects.all("nodes").map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        nodes.retain(|node| positions.contains_key(node["metadata"]["name"].as_str().unwrap_or_default()));
        let sizes = Vec::from_iter((0..nodes.len()).flat_map(|node| extender.gpus(node)).map(|(size, _)| size));
        let (shapes, pods, not_modelled) = Default::default();
        let mut workload = Self {
            nodes: nodes.iter().map(node).collect(),
            shapes,
            pods,
            capacity: sizes.iter().sum::<u64>() * 100,
            gpus: sizes.len(),
            not_modelled,
        };
        ensure!(
            workload.capacity > 0,
            "there is no GPU node: none has a healthy GPU, with aliyun.com/gpu-mem and aliyun.com/gpu-count"
        );
        let is_soft = |node: &&Value| items(&node["spec"]["taints"]).any(|taint| taint["effect"] == "PreferNoSchedule");
        nodes.iter().filter(is_soft).for_each(|_| workload.note("PreferNoSchedule taints".into()));

        let (mut shapes, mut allowed) = (HashMap::new(), HashMap::new());
        for json in objects.all("pods") {
            let (object, pod): (Value, _) = (serde_json::from_str(json)?, SimulatedPod::new(json)?);
            let (metadata, spec) = (&object["metadata"], &object["spec"]);
            let requests = pod.requests();
            let Ok((gpus, share)) = pod.request() else {
                workload.note("a GPU request that reeve refuses, so the pod is left out".into());
                continue;
            };
            let node = spec["nodeName"].as_str().map(|name| positions.get(name));
            let owner = items(&metadata["ownerReferences"]).find(|owner| owner["controller"] == true);
            if gpus == 0 && owner.is_some_and(|owner| owner["kind"] == "DaemonSet" || owner["kind"] == "Node") {
                if let Some(node) = node.flatten().filter(|_| ended(&object).is_none()) {
                    let node = &mut workload.nodes[*node];
                    (node.daemons, node.pods) = (node.daemons.plus(requests), node.pods.saturating_sub(1));
                }
                continue;
            }
            if gpus == 0 && node == Some(None) {
                continue;
            }
            constraints::not_modelled(spec).into_iter().for_each(|feature| workload.note(feature));
            let constraints = constraints::of(spec);
            let identity =
                owner.map_or_else(|| json!([metadata["labels"], pod.annotations()]), |owner| owner["name"].clone());
            let key = json!([
                metadata["namespace"],
                identity,
                spec["priority"],
                constraints,
                [requests.millicores, requests.bytes],
                gpus,
                share,
                pod.is_by_percent()
            ]);
            let shape = *shapes.entry(key.to_string()).or_insert_with(|| {
                let allows = || nodes.iter().map(|node| constraints::allows(&constraints, node)).collect::<Arc<[_]>>();
                let allowed = allowed.entry(constraints.to_string()).or_insert_with(allows).clone();
                let unit =
                    if pod.is_by_percent() { workload.capacity as f64 / 100.0 / sizes.len() as f64 } else { 100.0 };
                let asked = (gpus as f64 * share as f64 * unit).round().min(u32::MAX.into()) as u64;
                let shape = Shape { pod, gpus, share, asked, allowed };
                (0..nodes.len()).any(|node| shape.fits_empty(node, extender)).then(|| {
                    workload.shapes.push(shape);
                    workload.shapes.len() - 1
                })
            });
            // Such a pod would use up the load, and no policy could make anything of it.
            let Some(shape) = shape else {
                workload.note("a pod that fits on no GPU node, even an empty one, so the pod is left out".into());
                continue;
            };
            workload.pods.push(Pod { shape, created: seconds(&metadata["creationTimestamp"]), ended: ended(&object) });
        }
        ensure!(
            workload.shapes.iter().any(|shape| shape.gpus > 0),
            "there is no GPU pod: none asks for aliyun.com/gpu-mem or reeve.dev/gpu-percent, and fits on an empty node"
        );
        Ok(workload)
    }

    fn note(&mut self, feature: String) {
        *self.not_modelled.entry(feature).or_default() += 1;
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn pod_count(&self) -> usize {
        self.pods.len()
    }

    /// An amount of GPU memory, in percent of the fleet's.
    pub(crate) fn percent(&self, gpu_memory: f64) -> f64 {
        gpu_memory * 100.0 / self.capacity as f64
    }
}
