//! The scheduler extender for GPU pods, which every replica serves.

mod bind;
pub(crate) mod cached;
mod evict;
pub(crate) mod filter;
mod preempt;
mod queue;
pub(crate) mod reasons;
mod retry;
pub(crate) mod routes;
pub(crate) mod score;
pub(crate) mod simulated;

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use reeve_engine::{Fact, Kind, Policies, Text};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::api::{Client, Events, Subject, limiter};
use crate::job::Asker;
use crate::objects::{Node, Pod, Row};
use crate::server::DRAIN;
use crate::state::{LargestGpu, NodeState, Part, Source};
use crate::{Error, METRICS, Never, Result};
use cached::CachedState;
use queue::BindQueues;
use retry::Retry;

const REPORT_PERIOD: Duration = Duration::from_secs(2);
/// How long the filter avoids a node that has refused the bind lock.
const UNWRITABLE_FOR: Duration = Duration::from_secs(300);

pub(crate) struct GpuExtender {
    client: Client,
    policies: Policies,
    source: Arc<Source>,
    /// A cache by node. An entry is dropped when the node, its pods, its facts or its reservations change.
    states: Mutex<HashMap<Text, Option<Arc<CachedState>>>>,
    /// When each node last refused the bind lock, as a Node does whose annotations are full.
    unwritable: Mutex<HashMap<Text, Instant>>,
    queues: BindQueues,
    retry: Retry,
    recent: Mutex<Option<preempt::Recent>>,
    refusals: Mutex<evict::Refusals>,
    /// None: the extender starts no preemption.
    preemption_rate: Option<DefaultDirectRateLimiter>,
    /// How often a refused pod has nodes read live. Each bind's lock makes the scheduler try all waiting pods again.
    live_read_rate: Option<DefaultDirectRateLimiter>,
    events: Events,
    binds: TaskTracker,
    stopping: CancellationToken,
}

impl GpuExtender {
    pub fn new(source: &Arc<Source>, policies: &Policies) -> Arc<Self> {
        let (states, unwritable, queues, retry, recent, refusals, binds, stopping) = Default::default();
        let (client, policies, source) = (source.client.clone(), policies.clone(), source.clone());
        let (preemption_rate, events) = (limiter(source.scope.gpu_preempt_qps, 1), Events::new(&client));
        Arc::new(Self {
            client,
            policies,
            source,
            states,
            unwritable,
            queues,
            retry,
            recent,
            refusals,
            preemption_rate,
            live_read_rate: limiter(0.5, 4),
            events,
            binds,
            stopping,
        })
    }

    /// Called for each change that the source's watches show.
    pub fn changed(&self, part: Part, node: &Text) {
        if part == Part::GpuPods {
            // A pod enters the cache before its reservation is released, so it never goes uncounted.
            let pods = self.source.gpu_pods.on_node(node);
            self.queues.release(node, |uid| pods.iter().any(|pod| pod.node.is_some() && pod.facts.uid == *uid));
        }
        if !matches!(part, Part::GpuPods | Part::Node | Part::Import(Fact::Node | Fact::Free)) {
            return;
        }
        self.forget_state(node);
        if part == Part::GpuPods || part == Part::Node {
            self.queues.wake(node);
        }
        match part {
            Part::Node => self.retry.node_changed(node, self.source.nodes.get(node).as_deref()),
            _ => self.retry.changed(node),
        }
    }

    /// Returns once the binds under way have ended or given their locks back.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.binds.close();
        let _ = timeout(DRAIN, self.binds.wait()).await;
    }

    /// An asker for `gpu-placement`, or an error if no revision is in force.
    fn asker(&self) -> Result<Asker<'_>> {
        let asker = Asker::watching(&self.source, &self.policies, Kind::GpuPlacement);
        if asker.in_force.revision.is_some() { Ok(asker) } else { Err(asker.suspended()) }
    }

    /// A node's watched state, with the binds that are under way. None unless the node shares GPUs.
    fn state(&self, name: &str) -> Option<Arc<CachedState>> {
        let mut states = self.states.lock();
        if let Some(state) = states.get(name) {
            return state.clone();
        }
        let watched = self.source.cached(self.source.nodes.get(name)?);
        let state = with_reserved(&watched, self.queues.reserved(name)).map(CachedState::new);
        states.insert(watched.name().clone(), state.clone());
        state
    }

    /// Notes whether `node` took the bind lock.
    fn note_lock(&self, node: &str, error: Option<&Error>) {
        let mut unwritable = self.unwritable.lock();
        unwritable.retain(|other, since| **other != *node && since.elapsed() < UNWRITABLE_FOR);
        unwritable.extend(error.filter(|error| error.is_denial()).map(|_| (node.into(), Instant::now())));
    }

    fn forget_state(&self, name: &str) {
        self.states.lock().remove(name);
    }

    /// Drops old reservations: the watch never shows a pod that came and went while the watch was broken.
    fn release_overdue(&self) {
        for (node, overdue) in self.queues.overdue() {
            self.queues.release(&node, |uid| *uid == overdue);
            self.forget_state(&node);
            self.retry.changed(&node);
        }
    }

    /// Writes, on the leader, the Events that the scheduler does not: it reports no node that it passed over, and never
    /// asks the extender about a pod that wants more than any node has.
    pub async fn report(&self, events: &Events) -> Never {
        loop {
            self.release_overdue();
            let states = Vec::from_iter(self.source.nodes.all().iter().filter_map(|node| self.state(&node.facts.name)));
            let stuck = states.iter().filter_map(|state| Some((&state.node, state.stuck(None, self.client.now())?)));
            let warn = |(node, why): &(&Arc<Node>, String)| {
                events.warn(Subject::node(node), "GpuNodeStuck", &format!("GPU pods pass it over, since it is {why}"))
            };
            METRICS.gpu_nodes_stuck.set(stuck.inspect(warn).count() as i64);
            states.iter().for_each(|state| report_unhealthy_gpus(state, events));
            self.report_impossible_pods(events);
            sleep(REPORT_PERIOD).await;
        }
    }

    fn report_impossible_pods(&self, events: &Events) {
        let mut pending = self.source.gpu_pods.all();
        pending.retain(|pod| pod.node.is_none());
        if pending.is_empty() {
            return;
        }
        let Some(largest) = LargestGpu::of(self.source.nodes.all().iter().map(|node| &**node)) else { return };
        for (pod, why) in pending.iter().filter_map(|pod| Some((pod, largest.rules_out(pod)?))) {
            events.warn(Subject::pod(&pod.facts), "InvalidGpuRequest", &why);
        }
    }
}

/// Adds the `reserved` pods that `state` lacks. None unless the node shares GPUs.
fn with_reserved(state: &NodeState, mut reserved: Vec<Arc<Pod>>) -> Option<NodeState> {
    reserved.retain(|pod| state.gpu_pods().iter().all(|other| other.facts.uid != pod.facts.uid));
    Some(state.with_gpu_pods(state.gpu_pods().iter().cloned().chain(reserved))).filter(|state| state.offer().is_some())
}

fn report_unhealthy_gpus(state: &NodeState, events: &Events) {
    if state.offer().is_some_and(|offer| offer.gpus.iter().all(|gpu| gpu.healthy)) {
        return;
    }
    for (Row { index, uuid, problem, .. }, tenants) in state.gpus().iter().filter(|(gpu, _)| !gpu.problem.is_empty()) {
        let pods = Vec::from_iter(tenants.iter().map(|(pod, _)| pod.to_string())).join(", ");
        let pods = if pods.is_empty() { "none" } else { &pods };
        let message = format!("GPU {} is unhealthy: {problem}. Its pods: {pods}", format!("{index} {uuid}").trim());
        let mut subject = Subject::node(&state.node);
        subject.field_path = Some(format!("gpu {index}"));
        events.warn(subject, "GpuUnhealthy", &message);
    }
}
