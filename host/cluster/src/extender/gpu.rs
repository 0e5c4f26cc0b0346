//! The scheduler extender for GPU pods, which every replica serves.

mod bind;
mod binding;
mod filter;
mod preempt;
mod queue;
mod report;
pub(crate) mod routes;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use reeve_engine::{Kind, Policies, Text};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::DRAIN;
use crate::Result;
use crate::api::Client;
use crate::job::Asker;
use crate::objects::Pod;
use crate::state::{NodeState, Part, Source};
use queue::BindQueues;

pub(crate) struct GpuExtender {
    client: Client,
    policies: Policies,
    source: Arc<Source>,
    /// Each is built when first asked for, and dropped when the node, one of its pods or its queue changes.
    states: Mutex<HashMap<Text, Arc<NodeState>>>,
    queues: BindQueues,
    binds: TaskTracker,
    stopping: CancellationToken,
}

impl GpuExtender {
    pub fn new(source: &Arc<Source>, policies: &Policies) -> Arc<Self> {
        let (states, queues, binds, stopping) = Default::default();
        let (client, policies, source) = (source.client.clone(), policies.clone(), source.clone());
        Arc::new(Self { client, policies, source, states, queues, binds, stopping })
    }

    /// A [`Listener`] of the source.
    pub fn changed(&self, part: Part, node: &Text) {
        if part == Part::GpuPods {
            // A pod enters the cache before its reservation is released, so it never goes uncounted.
            let pods = self.source.gpu_pods.on_node(node);
            self.queues.release(node, |uid| pods.iter().any(|pod| pod.node.is_some() && pod.facts.uid == *uid));
        }
        if part == Part::GpuPods || part == Part::Node {
            self.forget_state(node);
            self.queues.wake(node);
        }
    }

    /// Returns once the binds under way have ended or given their locks back.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.binds.close();
        let _ = timeout(DRAIN, self.binds.wait()).await;
    }

    /// Asks `gpu-placement`. An error if no revision is in force.
    fn asker(&self) -> Result<Asker<'_>> {
        let asker = Asker::watching(&self.source, &self.policies, Kind::GpuPlacement);
        if asker.in_force.revision.is_some() { Ok(asker) } else { Err(asker.suspended()) }
    }

    /// A node by the watches, with the binds that are under way. None unless it shares GPUs.
    fn state(&self, name: &str) -> Option<Arc<NodeState>> {
        let mut states = self.states.lock();
        if let Some(state) = states.get(name) {
            return Some(state.clone());
        }
        let reserved = self.queues.reserved(name);
        let state = Arc::new(with_reserved(&self.source.cached(self.source.nodes.get(name)?), reserved)?);
        states.insert(state.name().clone(), state.clone());
        Some(state)
    }

    fn forget_state(&self, name: &str) {
        self.states.lock().remove(name);
    }

    /// The watch never shows a pod that came and went while the watch was broken.
    fn release_overdue(&self) {
        for (node, overdue) in self.queues.overdue() {
            self.queues.release(&node, |uid| *uid == overdue);
            self.forget_state(&node);
        }
    }
}

/// `state` with those of the `reserved` pods that it does not have already. None unless the node shares GPUs.
fn with_reserved(state: &NodeState, mut reserved: Vec<Arc<Pod>>) -> Option<NodeState> {
    reserved.retain(|pod| state.gpu_pods().iter().all(|other| other.facts.uid != pod.facts.uid));
    Some(state.with_gpu_pods(state.gpu_pods().iter().cloned().chain(reserved))).filter(|state| state.offer().is_some())
}
