//! What is known of one node, and where that comes from. The jobs decide on a [`NodeState`], whatever its source.

pub(crate) mod agents;
pub(crate) mod answers;
pub(crate) mod cnrs;
pub(crate) mod diagnosis;
pub(crate) mod imports;
pub(crate) mod locks;
mod new_pods;
pub(crate) mod scope;
pub(crate) mod source;
pub(crate) mod totals;
pub(crate) mod usage;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

use reeve_engine::facts::{Device, Link};
use reeve_engine::gpu_placement::Offer;
use reeve_engine::taints::Agent;
use reeve_engine::{Fact, Instant, NodeFacts, Revision, Text};

use crate::objects::cnr::taints::Shape;
use crate::objects::{
    Budget, Cnr, Compute, GpuResource, Meta, NewPod, Node, Pod, Quota, Reading, Row, Table, Unit, inventory,
};

pub(crate) use diagnosis::{LargestGpu, Obstacle};
pub(crate) use locks::{LockReader, StandingLock};
pub(crate) use scope::{Guard, Healthz, Scope};
pub(crate) use source::{Source, read_gpu_pods};
pub(crate) use usage::{read_reading, readings_in, readings_namespace};

static DEFAULT_SCOPE: LazyLock<Arc<Scope>> = LazyLock::new(Arc::default);

/// A part of a node's state. Each job names the parts that it needs, and no others are watched or read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// The Node's metadata, which every state has.
    Node,
    /// The Node's spec and status too.
    NodeStatus,
    /// The CNR's metadata.
    Cnr,
    /// The CNR's spec too.
    CnrTaints,
    /// How the installed CRD spells a taint.
    TaintShape,
    Agents,
    GpuPods,
    /// GPU pods that have no node yet. No `NodeState` holds them, but some kinds decide about them.
    PendingPods,
    /// The disruption budgets of the GPU pods' namespaces.
    Budgets,
    Locks,
    Reading,
    /// The state is that of a namespace, whose metadata takes the Node's place.
    Namespace,
    Quotas,
    /// A namespace's pods, as they were first written.
    NewPods,
    /// A fact that a revision imports. It is fetched for each call, and not kept in `NodeState`.
    Import(Fact),
}

type Devices = (Arc<BTreeMap<u32, Device>>, Arc<[Link]>);

/// Plain data. A part that was not asked for is empty.
#[derive(Clone, smart_default::SmartDefault)]
pub(crate) struct NodeState {
    /// The flags of the controller that looks after the node.
    #[default(DEFAULT_SCOPE.clone())]
    pub scope: Arc<Scope>,
    pub node: Arc<Node>,
    pub cnr: Option<Arc<Cnr>>,
    /// None if the CRD is not installed, or may not be read.
    pub taint_shape: Option<Shape>,
    pub agents: Vec<Agent>,
    pub locks: Vec<StandingLock>,
    pub budgets: Vec<Arc<Budget>>,
    /// These three are for a namespace. `unit` is that of the fleet.
    pub quotas: Vec<Arc<Quota>>,
    pub new_pods: Vec<Arc<NewPod>>,
    pub unit: Unit,
    /// None if the agent does not measure, or has gone quiet.
    pub reading: Option<Arc<Reading>>,
    /// The pods for which the scheduler has preempted here.
    pub nominated: Vec<Arc<Pod>>,
    /// The requests of the pods that have no GPU. None in a watched state: those pods are watched only as an imported fact.
    pub other_pods: Option<Compute>,
    gpu_pods: Vec<Arc<Pod>>,
    /// These three are derived and cached: the extender needs them, of every node, for each pod.
    devices: OnceLock<Devices>,
    offer: OnceLock<Option<Offer>>,
    obstacle: OnceLock<Option<Obstacle>>,
}

impl NodeState {
    /// For `reeve lock` and the agent, which know no controller's flags and read only a Node's metadata.
    pub fn of_metadata(metadata: &Meta) -> Self {
        let node = Node { facts: metadata.as_node(), uid: metadata.uid.clone(), ..Node::default() };
        Self { node: node.into(), ..Self::default() }
    }

    pub fn name(&self) -> &Text {
        &self.node.facts.name
    }

    /// The pods that hold GPU memory here. A pod whose bind is still under way names no node.
    pub fn gpu_pods(&self) -> &[Arc<Pod>] {
        &self.gpu_pods
    }

    pub fn bound_pods(&self) -> impl Iterator<Item = &Arc<Pod>> {
        self.gpu_pods.iter().filter(|pod| pod.node.is_some())
    }

    pub fn with_gpu_pods(&self, gpu_pods: impl IntoIterator<Item = Arc<Pod>>) -> Self {
        let (devices, offer, obstacle) = Default::default();
        Self { gpu_pods: gpu_pods.into_iter().collect(), devices, offer, obstacle, ..self.clone() }
    }

    /// The node once the pods with these UIDs, and the pods that are being deleted, have gone.
    pub fn without(&self, uids: &[Text]) -> Self {
        let stays = |pod: &&Arc<Pod>| !pod.terminating && !uids.contains(&pod.facts.uid);
        self.with_gpu_pods(self.gpu_pods.iter().filter(stays).cloned())
    }

    /// Each GPU, with the pods that hold part of it and their shares.
    pub fn gpus(&self) -> Vec<(Row, Vec<(&Pod, u64)>)> {
        inventory::gpus(&self.node, &self.gpu_pods)
    }

    /// None for a node that shares no GPU.
    pub fn offer(&self) -> Option<&Offer> {
        self.offer.get_or_init(|| inventory::offer(&self.node, &self.gpu_pods, 0)).as_ref()
    }

    /// The GPUs of one size, for a pod that asks for a percent of each, which is `hundredths` of the node's unit.
    pub fn offer_of_size(&self, size: u64, hundredths: u64) -> Option<Offer> {
        let has_percents = self.gpu_pods.iter().any(|pod| pod.gpu_resource == GpuResource::Percent);
        let offer = match has_percents && !hundredths.is_multiple_of(100) {
            true => inventory::offer(&self.node, &self.gpu_pods, hundredths)?,
            false => self.offer()?.clone(),
        };
        Some(if offer.gpus.iter().all(|gpu| gpu.total == size) {
            offer
        } else {
            offer.keeping(|gpu| gpu.total == size)
        })
    }

    /// The sizes of which the node has at least `count` healthy GPUs.
    pub fn gpu_sizes(&self, count: u64) -> BTreeSet<u64> {
        let sizes = || {
            self.offer().into_iter().flat_map(|offer| offer.gpus.iter()).filter(|gpu| gpu.healthy).map(|gpu| gpu.total)
        };
        sizes().filter(|size| *size > 0 && sizes().filter(|other| other == size).count() as u64 >= count).collect()
    }

    /// What a bind of `pod` has to wait for. With no pod, what any new pod has to wait for.
    pub fn obstacle(&self, pod: Option<&Pod>) -> Option<&Obstacle> {
        let obstacle = self.obstacle.get_or_init(|| Obstacle::on(self));
        obstacle.as_ref().filter(|obstacle| pod.is_none_or(|pod| obstacle.holds_up(pod)))
    }

    /// Why the node takes no GPU pod, if its [`obstacle`](Self::obstacle) is older than the bind timeout.
    pub fn stuck(&self, pod: Option<&Pod>, now: Instant) -> Option<String> {
        self.obstacle(pod)?.stuck(self.scope.bind_timeout, now)
    }

    /// The CPU and memory that are left beside the GPU pods and `other_pods`.
    pub fn free(&self, other_pods: Compute) -> Compute {
        self.gpu_pods.iter().map(|pod| pod.requests).fold(self.node.allocatable.minus(other_pods), Compute::minus)
    }

    /// Adds to `facts` what `revision` imports about the GPUs and their tenants.
    pub fn add_gpu_facts(&self, facts: &mut NodeFacts, revision: &Revision) {
        let (gpu, links) = self.devices.get_or_init(|| {
            let device = |row: Row| (row.index, Device { uuid: row.uuid.into(), model: row.model.into() });
            let links = Table::published(&self.node).into_iter().flat_map(|table| table.links);
            let links = links.map(|[one, other, nvlinks, distance]| Link { one, other, nvlinks, distance });
            (Arc::new(Table::rows(&self.node).into_iter().map(device).collect()), links.collect())
        });
        (facts.gpu, facts.links) = (gpu.clone(), Some(links.clone()));
        for (row, pods) in revision.reads.contains(&Fact::Tenants).then(|| self.gpus()).into_iter().flatten() {
            facts.tenants.insert(row.index, pods.iter().map(|(pod, _)| pod.facts.clone()).collect());
        }
    }
}
