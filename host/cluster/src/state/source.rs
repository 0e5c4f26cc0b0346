//! Where node states come from: watches, lists that a command makes once, or live reads.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::OptionFuture;
use parking_lot::RwLock;
use reeve_engine::{InForce, Text};
use tokio::time::timeout;

use super::agents::Agents;
use super::answers::Answers;
use super::cnrs::Cnrs;
use super::imports::Imports;
use super::{LockReader, NodeState, Part, Scope, StandingLock, read_reading, readings_in, readings_namespace};
use crate::api::{BUDGETS, CRDS, Cache, Client, NAMESPACES, NODES, Path, Phase, QUOTAS};
use crate::objects::cnr::taints::{CRD_NAME, Shape};
use crate::objects::{
    Budget, Compute, GpuResource, Lock, Meta, Node, Pod, Quota, Reading, Table, Unit, lease_name, quota,
};
use crate::{Error, Never, Result, all_of, found, together};

const OPTIONAL_LIST: Duration = Duration::from_secs(5);

/// Called with each part of a node that a watch shows changed.
pub(crate) type Listener = dyn Fn(Part, &Text) + Send + Sync;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reads {
    /// From the watches. A part whose watch may be stale is still read live.
    Watched,
    Live,
}

pub(crate) struct Source {
    pub client: Client,
    pub scope: Arc<Scope>,
    /// Every Node: a selector on the watch could not tell a Node that left the selector from a Node that is gone.
    pub nodes: Cache<Node>,
    pub cnrs: Cnrs,
    pub agents: Agents,
    /// Indexed by the node that each pod is bound to, or nominated for.
    pub gpu_pods: Cache<Pod>,
    /// Indexed by namespace.
    budgets: Cache<Budget>,
    namespaces: Cache<Node>,
    /// Indexed by namespace.
    pub quotas: Cache<Quota>,
    /// Only the leader runs this watch.
    pub readings: Cache<Reading>,
    pub imports: Imports,
    pub answers: Answers,
    taint_shape: Cache<Shape>,
    locks: LockReader,
    parts: Vec<Part>,
    listeners: RwLock<Vec<Weak<Listener>>>,
}

pub(crate) async fn read_gpu_pods(client: &Client, node: &str) -> Result<Vec<Arc<Pod>>> {
    Ok(read_pods(client, node).await?.0)
}

/// A node's GPU pods, and what its other pods have requested.
pub(super) async fn read_pods(client: &Client, node: &str) -> Result<(Vec<Arc<Pod>>, Compute)> {
    let pods = client.list(&Path::pods_on(node), |pod: &Pod| !pod.ended).await?;
    let others =
        pods.iter().filter(|pod| !pod.uses_gpu()).map(|pod| pod.requests).fold(Compute::default(), Compute::plus);
    Ok((pods.into_iter().filter(Pod::uses_gpu).map(Arc::new).collect(), others))
}

/// Treats a 403 as an empty result. RBAC grants some reads only when the flags that need them are set.
fn unless_forbidden<T: Default>(read: Result<T>) -> Result<T> {
    if let Err(Error::Api { code: 403, .. }) = read { Ok(T::default()) } else { read }
}

impl Source {
    /// Only the given `parts` are ever watched or read. This sends no request.
    pub fn new(client: &Client, scope: Scope, parts: &[Part]) -> Self {
        let gpu_pods = Cache::new("gpu-pods", Path::unended_pods()).keeping(Pod::uses_gpu);
        Self {
            client: client.clone(),
            nodes: Cache::new("nodes", NODES.all().metadata_only(!parts.contains(&Part::NodeStatus))),
            cnrs: Cnrs::new(!parts.contains(&Part::CnrTaints)),
            agents: Agents::new(&scope.healthz.clone().unwrap_or_default()),
            gpu_pods: gpu_pods.by_node(|pod| pod.node.as_ref().or(pod.nominated_node.as_ref())),
            budgets: Cache::new("budgets", BUDGETS.all()).by_node(|budget| Some(&budget.namespace)),
            namespaces: Cache::new("namespaces", NAMESPACES.all().metadata_only(true)),
            quotas: Cache::new("quotas", QUOTAS.all()).by_node(|quota| Some(&quota.namespace)),
            readings: Cache::new("gpu-usage", readings_in(client.namespace())),
            imports: Imports::new(client.namespace()),
            answers: Answers::default(),
            taint_shape: Cache::new("cnr-crd", CRDS.all().with_field("metadata.name", CRD_NAME)),
            locks: LockReader::new(client),
            scope: scope.into(),
            parts: parts.into(),
            listeners: RwLock::default(),
        }
    }

    fn has(&self, part: Part) -> bool {
        self.parts.contains(&part)
    }

    /// What a job with these `parts` decides about: Nodes, or namespaces.
    pub fn units(&self, parts: &[Part]) -> &Cache<Node> {
        if parts.contains(&Part::Namespace) { &self.namespaces } else { &self.nodes }
    }

    /// The unit that the agents have published. A fleet has only one, since a pod's limit names none.
    pub fn memory_unit(&self) -> Unit {
        self.nodes
            .all()
            .iter()
            .find_map(|node| Table::published(node))
            .map_or(self.scope.memory_unit, |table| table.unit)
    }

    /// `listener` is called until the returned handle is dropped.
    pub fn listen(&self, listener: impl Fn(Part, &Text) + Send + Sync + 'static) -> Arc<Listener> {
        let (listener, mut listeners) = (Arc::new(listener) as Arc<Listener>, self.listeners.write());
        listeners.retain(|listener| listener.strong_count() > 0);
        listeners.push(Arc::downgrade(&listener));
        listener
    }

    pub fn notify(&self, part: Part, node: &Text) {
        self.listeners.read().iter().filter_map(Weak::upgrade).for_each(|listener| listener(part, node));
    }

    fn notify_every_node(&self, part: Part) {
        self.nodes.all().iter().for_each(|node| self.notify(part, &node.facts.name));
    }

    /// Runs on every replica, so that a new leader already knows how long each agent has been down.
    pub async fn watch(&self) -> Never {
        let client = &self.client;
        let node_changed = |states: &[&Node]| {
            let Some(node) = states.last() else { return };
            self.locks.forget_released(&node.facts);
            if self.has(Part::Agents) {
                self.observe_agents(&node.facts.name);
            }
            self.notify(Part::Node, &node.facts.name);
        };
        let agent_changed = |pods: &[&Pod]| {
            for node in pods.iter().filter_map(|pod| pod.node.as_ref()) {
                self.observe_agents(node);
                self.notify(Part::Agents, node);
            }
        };
        let gpu_pod_changed = |pods: &[&Pod]| {
            let nodes = pods.iter().filter_map(|pod| pod.node.as_ref().or(pod.nominated_node.as_ref()));
            nodes.for_each(|node| self.notify(Part::GpuPods, node));
        };
        let crd_changed = |_: &[&Shape]| self.notify_every_node(Part::TaintShape);
        let crd_comes_or_goes = async {
            let mut phases = self.cnrs.cache.phases();
            loop {
                let _ = phases.changed().await;
                self.notify_every_node(Part::Cnr);
            }
        };
        together!(
            self.nodes.run(client, &node_changed),
            all_of(self.has(Part::Cnr).then(|| self.cnrs.watch(client, |name| self.notify(Part::Cnr, name)))),
            all_of(self.has(Part::TaintShape).then(|| self.taint_shape.run(client, &crd_changed))),
            all_of(self.has(Part::Agents).then(|| self.agents.watch(client, &agent_changed))),
            all_of(self.has(Part::GpuPods).then(|| self.gpu_pods.run(client, &gpu_pod_changed))),
            all_of(self.has(Part::Budgets).then(|| self.budgets.run(client, &|_| ()))),
            all_of(self.has(Part::Namespace).then(|| self.namespaces.run(client, &|_| ()))),
            all_of(self.has(Part::Quotas).then(|| self.quotas.run(client, &|_| ()))),
            self.imports.watch(client, |fact, name| self.notify(Part::Import(fact), name)),
            crd_comes_or_goes,
        )
    }

    /// Returns once each watch has finished its first list.
    pub async fn synced(&self) {
        self.nodes.synced().await;
        OptionFuture::from(self.has(Part::Cnr).then(|| self.cnrs.cache.synced())).await;
        OptionFuture::from(self.has(Part::TaintShape).then(|| self.taint_shape.synced())).await;
        OptionFuture::from(self.has(Part::Agents).then(|| self.agents.synced())).await;
        OptionFuture::from(self.has(Part::GpuPods).then(|| self.gpu_pods.synced())).await;
        OptionFuture::from(self.has(Part::Namespace).then(|| self.namespaces.synced())).await;
        // A role that lacks the right to these must cost only the preemptions, and the pods that ask by percent.
        let budgets = OptionFuture::from(self.has(Part::Budgets).then(|| self.budgets.synced()));
        let quotas = OptionFuture::from(self.has(Part::Quotas).then(|| self.quotas.synced()));
        let _ = timeout(OPTIONAL_LIST, futures::future::join(budgets, quotas)).await;
    }

    /// Fills the caches other than that of Nodes with one list each, for a command that runs no watches.
    pub async fn list(&self) -> Result<()> {
        let client = &self.client;
        OptionFuture::from(self.has(Part::Cnr).then(|| self.cnrs.cache.list_once(client))).await.transpose()?;
        OptionFuture::from(self.has(Part::Agents).then(|| self.agents.list_once(client))).await.transpose()?;
        OptionFuture::from(self.has(Part::GpuPods).then(|| self.gpu_pods.list_once(client))).await.transpose()?;
        self.list_shared().await
    }

    /// Lists the parts that belong to no single node.
    pub async fn list_shared(&self) -> Result<()> {
        let listed = self.has(Part::Budgets).then(|| self.budgets.list_once(&self.client));
        OptionFuture::from(listed).await.map_or(Ok(()), unless_forbidden)?;
        if self.has(Part::Namespace) {
            tokio::try_join!(self.namespaces.list_once(&self.client), self.nodes.list_once(&self.client))?;
        }
        let listed = self.has(Part::TaintShape).then(|| self.taint_shape.list_once(&self.client));
        OptionFuture::from(listed).await.map_or(Ok(()), unless_forbidden)
    }

    /// Whether the watches of `parts`, and of the facts that `in_force` imports, have missed no change.
    pub fn is_fresh(&self, parts: &[Part], in_force: &InForce) -> bool {
        let is_fresh = |part: &Part| match part {
            Part::Cnr => self.cnrs.cache.is_fresh(),
            Part::Agents => self.agents.are_fresh(),
            Part::GpuPods => self.gpu_pods.is_fresh(),
            Part::Budgets => self.budgets.is_fresh(),
            _ => true,
        };
        self.nodes.is_fresh() && parts.iter().all(is_fresh) && !self.imports.is_stale(in_force)
    }

    /// A state with only the Node and its watched GPU pods. This sends no request.
    pub fn cached(&self, node: Arc<Node>) -> NodeState {
        let pods = self.gpu_pods.on_node(&node.facts.name);
        let (gpu_pods, nominated) = pods.into_iter().partition(|pod| pod.node.is_some());
        NodeState { scope: self.scope.clone(), node, gpu_pods, nominated, ..NodeState::default() }
    }

    pub async fn watched(&self, node: Arc<Node>, parts: &[Part]) -> Result<NodeState> {
        self.complete(self.cached(node), parts, Reads::Watched).await
    }

    /// [`Error::NotFound`] if the Node is gone.
    pub async fn live(&self, name: &str, parts: &[Part]) -> Result<NodeState> {
        let (client, path) =
            (&self.client, if parts.contains(&Part::Namespace) { NAMESPACES } else { NODES }.named(name));
        let pods = OptionFuture::from(parts.contains(&Part::GpuPods).then(|| read_pods(client, name)));
        let (node, pods) = tokio::join!(client.read(&path), pods);
        let (gpu_pods, other_pods) = pods.transpose()?.unzip();
        let mut state = self.cached(Arc::new(node?.reduce()?)).with_gpu_pods(gpu_pods.unwrap_or_default());
        state.other_pods = other_pods;
        self.complete(state, parts, Reads::Live).await
    }

    async fn complete(&self, mut state: NodeState, parts: &[Part], reads: Reads) -> Result<NodeState> {
        let (client, node) = (&self.client, state.node.clone());
        let name = &node.facts.name;
        for part in parts.iter().filter(|part| self.has(**part)) {
            match part {
                Part::Cnr => state.cnr = self.cnrs.read(client, name, reads).await?,
                Part::TaintShape => state.taint_shape = self.taint_shape.get(CRD_NAME).as_deref().copied(),
                Part::Agents if reads == Reads::Live => state.agents = self.agents.read_live(client, name).await?,
                Part::Agents => state.agents = self.observe_agents(name),
                Part::Budgets => state.budgets = self.budgets_of(state.gpu_pods()),
                Part::Namespace => state.unit = self.memory_unit(),
                Part::Quotas if self.quotas.is_fresh() => state.quotas = self.quotas.on_node(name),
                Part::Quotas => {
                    state.quotas =
                        client.list(&QUOTAS.within(name), |_| true).await?.into_iter().map(Arc::new).collect()
                }
                Part::NewPods => state.new_pods = super::new_pods::read(client, name, reads).await?,
                Part::Locks => {
                    for lock in Lock::all(&node.facts.annotations, &self.scope.reap_locks) {
                        state.locks.extend(unless_forbidden(self.read_lock(name, &lock.key).await)?.map(|read| read.1));
                    }
                }
                Part::Reading => state.reading = unless_forbidden(self.reading(&node).await)?,
                _ => {}
            }
        }
        Ok(state)
    }

    /// Why `pod` would escape a quota of its namespace. Memory and NVIDIA's GPUs are separate pools, unless the webhook
    /// translates, so a pod that asks for memory is held only to a quota on percents.
    pub fn escaped_quota(&self, pod: &Pod) -> Option<String> {
        let (by_percent, percent) = (pod.gpu_resource == GpuResource::Percent, GpuResource::Percent.to_string());
        if by_percent && self.quotas.phase() != Phase::Listed {
            return Some("reeve cannot list ResourceQuotas, which a pod that asks by percent could escape".into());
        }
        let is_other_spelling = |name: &str| name == percent || by_percent && quota::is_gpu_resource(name);
        quota::escaped(&self.quotas.on_node(&pod.facts.namespace), &pod.gpu_resource.to_string(), is_other_spelling)
    }

    /// The watched budgets of the pods' namespaces.
    pub fn budgets_of(&self, pods: &[Arc<Pod>]) -> Vec<Arc<Budget>> {
        let namespaces = BTreeSet::from_iter(pods.iter().map(|pod| &pod.facts.namespace));
        namespaces.into_iter().flat_map(|namespace| self.budgets.on_node(namespace)).collect()
    }

    fn observe_agents(&self, node: &Text) -> Vec<reeve_engine::taints::Agent> {
        self.agents.observe(node, self.nodes.get(node).is_some(), self.client.now())
    }

    /// The Node's metadata and its lock on `key`, by live reads. None if either is gone.
    pub async fn read_lock(&self, node: &str, key: &str) -> Result<Option<(Meta, StandingLock)>> {
        let watch = self.nodes.is_fresh().then(|| self.nodes.lists());
        let Some(locked) = found(self.locks.read(node, key, watch).await)? else { return Ok(None) };
        let Some(lock) = &locked.lock else { return Ok(None) };
        let standing = self.locks.standing(&locked, lock).await?;
        Ok(Some((locked.metadata, standing)))
    }

    /// The controller watches only the readings in its own namespace, so no other reading counts.
    async fn reading(&self, node: &Node) -> Result<Option<Arc<Reading>>> {
        let (client, name) = (&self.client, &node.facts.name);
        let reading = match readings_namespace(node).filter(|namespace| namespace == client.namespace()) {
            Some(ours) if self.readings.is_fresh() => self.readings.get(&format!("{ours}/{}", lease_name(name))),
            Some(_) => read_reading(client, node).await?.map(Arc::new),
            None => None,
        };
        Ok(reading.filter(|reading| client.now() < reading.expires))
    }
}
