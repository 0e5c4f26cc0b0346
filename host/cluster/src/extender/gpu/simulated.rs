//! The extender's filter, scores and binds over a fleet that exists only in memory, for a simulation.

use std::collections::HashMap;
use std::sync::Arc;

use reeve_engine::{Fact, InForce, Instant, Kind, Pairs, Policies, Revision, Text};

use super::cached::CachedState;
use super::filter::verdicts_on;
use crate::api::Client;
use crate::job::{Asker, Job, Purpose};
use crate::jobs::{GpuPlacement, Unschedulable, place_on};
use crate::objects::mix::{Fleet, Shape};
use crate::objects::{BIND_KEY, Compute, GpuResource, Mix, Node, Pod, Reduced, inventory};
use crate::state::{NodeState, Scope, Source};
use crate::{Error, Result, fail};

/// A pod that has not been placed.
#[derive(Clone)]
pub struct SimulatedPod(Arc<Pod>);

impl SimulatedPod {
    /// `json` is a Pod, placed or not.
    pub fn new(json: &str) -> Result<Self> {
        let pod = Pod::reduce(serde_json::from_str(json).map_err(|error| Error::Failed(error.to_string()))?);
        Ok(Self(Pod { ended: false, terminating: false, admitted: false, ..pod.as_new() }.into()))
    }

    /// Without those of an earlier placement.
    pub fn annotations(&self) -> &Pairs {
        &self.0.facts.annotations
    }

    pub fn requests(&self) -> Compute {
        self.0.requests
    }

    pub fn is_by_percent(&self) -> bool {
        self.0.gpu_resource == GpuResource::Percent
    }

    /// How many GPUs the pod asks for, and its share of each, as memory or a percent. An error says why no node can serve it.
    pub fn request(&self) -> Result<(u64, u64), String> {
        let request = self.0.too_large().map_or_else(|| self.0.request(), Err)?;
        Ok((if request.share == 0 { 0 } else { request.gpus }, request.share))
    }
}

/// The GPU nodes of a client, with no pods at first. A node is named by its position. A clone is a fleet of its own.
#[derive(Clone)]
pub struct SimulatedExtender {
    source: Arc<Source>,
    policies: Policies,
    revision: Arc<Revision>,
    /// The time stands still, so that an answer holds for as long as its node does not change.
    now: Instant,
    states: Vec<Arc<CachedState>>,
    /// Empty at first, whatever the cluster has stored: a policy gets no knowledge of the pods in advance.
    mix: Arc<Mix>,
    /// How many pods of each shape run or wait.
    pods: HashMap<Shape, u64>,
    fleet: Fleet,
}

impl SimulatedExtender {
    pub async fn new(client: &Client, policies: &Policies, revision: Arc<Revision>) -> Result<Self> {
        let source = Source::new(client, Scope::default(), GpuPlacement::PARTS);
        source.nodes.list_once(client).await?;
        source.imports.list_once(client, &InForce { revision: Some(revision.clone()), ..InForce::default() }).await?;
        let unlocked = |node: Arc<Node>| {
            let mut node = Node::clone(&node);
            node.facts.annotations =
                node.facts.annotations.iter().filter(|(key, _)| **key != *BIND_KEY).cloned().collect();
            let mut state = source.cached(node.into());
            state.other_pods = Some(Compute::default());
            CachedState::new(state)
        };
        let mut states =
            Vec::from_iter(source.nodes.all().into_iter().map(unlocked).filter(|state| state.offer().is_some()));
        states.sort_by(|one, other| one.name().cmp(other.name()));
        let (mix, pods, mut fleet) = (Arc::default(), HashMap::new(), Fleet::default());
        fleet.update(source.nodes.all());
        Ok(Self {
            source: source.into(),
            policies: policies.clone(),
            revision,
            now: client.now(),
            states,
            mix,
            pods,
            fleet,
        })
    }

    /// Counts a pod that has come (1) or gone (-1), as the leader would. True if the policy now has another mix.
    pub fn count(&mut self, SimulatedPod(pod): &SimulatedPod, change: i64) -> bool {
        let Some(shape) = Shape::of(pod).filter(|_| self.revision.reads.contains(&Fact::Mix)) else { return false };
        let count = self.pods.entry(shape).or_default();
        *count = count.saturating_add_signed(change);
        self.mix.after(&self.pods, &mut self.fleet).map(|next| self.mix = next.into()).is_some()
    }

    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.states.iter().map(|state| state.name())
    }

    /// The CPU and memory of a node: what is allocatable, and what of that is free.
    pub fn compute(&self, node: usize) -> (Compute, Compute) {
        let state = &self.states[node];
        (state.node.allocatable, state.free(state.other_pods.unwrap_or_default()))
    }

    /// The size and the free room of each healthy GPU of a node.
    pub fn gpus(&self, node: usize) -> impl Iterator<Item = (u64, u64)> {
        let gpus = self.states[node].offer().into_iter().flat_map(|offer| offer.gpus.iter());
        gpus.filter(|gpu| gpu.healthy).map(|gpu| (gpu.total, gpu.room()))
    }

    /// What the copy of a pod holds of a node's GPUs, in hundredths of the unit.
    pub fn held(&self, node: usize, copy: usize) -> u64 {
        let (state, uid) = (&self.states[node], copy.to_string());
        let Some(pod) = state.gpu_pods().iter().find(|pod| *pod.facts.uid == uid) else { return 0 };
        let gpus = inventory::gpus(&state.node, std::slice::from_ref(pod));
        gpus.iter()
            .flat_map(|(gpu, it)| it.iter().map(|(_, share)| pod.gpu_resource.hundredths(*share, gpu.size)))
            .sum()
    }

    fn asker(&self) -> Asker<'_> {
        let mut asker =
            Asker::watching(&self.source, &self.policies, Kind::GpuPlacement).with(Some(self.revision.clone()));
        asker.purpose = Purpose::Trial(self.now);
        asker.with_mix(Some(self.mix.clone()))
    }

    /// The policy's score for each of `nodes`, or None where the filter refuses the pod. A failed call is an error.
    pub async fn scores(&self, SimulatedPod(pod): &SimulatedPod, nodes: &[usize]) -> Result<Vec<Option<f64>>> {
        let (states, mut scores) =
            (Vec::from_iter(nodes.iter().map(|node| Some(self.states[*node].clone()))), Vec::new());
        for (state, verdict) in states.iter().flatten().zip(verdicts_on(pod, &states, &self.asker()).await) {
            if let Err(Unschedulable::Failed(error)) = &verdict {
                fail!("{error} (for a pod like {pod}, on node {})", state.name());
            }
            // No filter is asked about a pod with no GPU.
            scores.push(verdict.ok().map(|node| node.score).or((pod.gpu_amount == 0).then_some(0.0)));
        }
        Ok(scores)
    }

    /// Starts a copy of the pod, under the number `copy`, on a node that has passed the filter.
    pub async fn bind(&mut self, SimulatedPod(pod): &SimulatedPod, node: usize, copy: usize) -> Result<()> {
        if pod.gpu_amount == 0 {
            self.change_other_pods(node, |others| others.plus(pod.requests));
            return Ok(());
        }
        let state = &self.states[node];
        let fit = match place_on(pod, state, &self.asker()).await {
            Ok(fit) => fit,
            Err(why) => {
                fail!("the policy passed node {} for a pod like {pod}, and then refused it: {why}", state.name())
            }
        };
        let mut placed = Pod { node: Some(state.name().clone()), admitted: true, ..fit.placed(pod, state, self.now) };
        placed.facts.uid = copy.to_string().into();
        self.states[node] =
            CachedState::new(state.with_gpu_pods(state.gpu_pods().iter().cloned().chain([placed.into()])));
        Ok(())
    }

    pub fn remove(&mut self, SimulatedPod(pod): &SimulatedPod, node: usize, copy: usize) {
        match pod.gpu_amount {
            0 => self.change_other_pods(node, |others| others.minus(pod.requests)),
            _ => self.states[node] = CachedState::new(self.states[node].without(&[copy.to_string().into()])),
        }
    }

    /// Sets the requests of a node's pods that have no GPU.
    pub fn change_other_pods(&mut self, node: usize, change: impl FnOnce(Compute) -> Compute) {
        let mut state = NodeState::clone(&self.states[node]);
        state.other_pods = state.other_pods.map(change);
        self.states[node] = CachedState::new(state);
    }
}
