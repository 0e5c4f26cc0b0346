//! `pod-order`: which pod an Allocate is for. The agent asks, and checks the answer in `agent/choose.rs`.

use std::collections::BTreeSet;
use std::sync::Arc;

use reeve_engine::pod_order::{Candidate, Input};
use reeve_engine::{Effects, Instant, Kind, Lookup};

use crate::Result;
use crate::job::{About, Asker, Difference, Job, MINUTE, Report, made_up};
use crate::objects::{BIND_KEY, GPU_TABLE, GpuResource, Lock, Node, Pod, Row, Table, inventory};
use crate::state::{NodeState, Part, Scope, Source};

/// One Allocate.
pub(crate) struct PodOrder {
    request: u64,
    /// The pods that await this call's resource, and that were given a GPU.
    waiting: Vec<Arc<Pod>>,
}

impl PodOrder {
    pub fn new(resource: GpuResource, request: u64, pods: &[Arc<Pod>], gpus: &[Row]) -> Self {
        let is_waiting = |pod: &&Arc<Pod>| {
            pod.gpu_resource == resource && pod.awaits_memory() && !inventory::shares(pod, gpus).is_empty()
        };
        Self { request, waiting: pods.iter().filter(is_waiting).cloned().collect() }
    }
}

fn next_request(pod: &Pod) -> u64 {
    pod.next_container().map_or(0, |container| container.gpu_amount)
}

impl Job for PodOrder {
    const KIND: Kind = Kind::PodOrder;
    const PARTS: &[Part] = &[Part::NodeStatus, Part::GpuPods];
    const NO_SUBJECT: &str = "No pod on the node awaits GPU memory";
    /// The pod that the Allocate is most likely for.
    type Outcome = Option<Arc<Pod>>;

    fn is_on(_: &Scope) -> bool {
        false
    }

    fn missing(source: &Source) -> Option<&'static str> {
        let has_agent = |node: &Arc<Node>| node.facts.annotations.value(GPU_TABLE).is_some();
        (!source.nodes.all().iter().any(has_agent)).then_some("no node runs `reeve agent`")
    }

    fn subjects(state: &NodeState, _: &[Arc<Pod>], _: Instant) -> Vec<(About, Self)> {
        let subject = |(resource, request)| {
            let allocate = Self::new(resource, request, state.gpu_pods(), &Table::rows(&state.node));
            let asking = allocate.waiting.iter().filter(|pod| next_request(pod) == request);
            let pods = Vec::from_iter(asking.map(|pod| pod.id()));
            let about = About::node(state, format!("the pod for an Allocate of {request}"));
            (!pods.is_empty()).then_some((About { pods, ..about }, allocate))
        };
        let calls = BTreeSet::from_iter(state.gpu_pods().iter().map(|pod| (pod.gpu_resource, next_request(pod))));
        calls.into_iter().filter_map(subject).collect()
    }

    fn made_up(state: &mut NodeState, now: Instant) -> Vec<(About, Self)> {
        let gpu = made_up::first_gpu(state, now);
        let pod = |name, age: Instant| made_up::tenant(name, &gpu, 1, now.saturating_sub(age));
        let waiting = vec![pod("later", MINUTE), pod("earlier", 2 * MINUTE)];
        vec![(About::node(state, "the pod for a made-up Allocate"), Self { request: 1, waiting })]
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Self::Outcome> {
        let lock = Lock::read(&state.node.facts.annotations, BIND_KEY);
        let candidate = |pod: &Arc<Pod>| Candidate {
            pod: pod.facts.clone(),
            assume_time: pod.assume_time(),
            next_request: next_request(pod),
            partly_served: !pod.served().is_empty(),
            holds_node_lock: lock.as_ref().is_some_and(|lock| lock.is_owned_by(&pod.id())),
        };
        let candidates = self.waiting.iter().map(candidate).collect();
        let input = Input { node: state.node.facts.clone(), request: self.request, candidates };
        let ranking = asker.ask(input, &[state]).await?;
        Ok(ranking.first().and_then(|position| self.waiting.get(*position as usize)).cloned())
    }

    fn effects(&self, _: &NodeState, first: Option<&Self::Outcome>) -> Effects {
        first.into_iter().flatten().map(|pod| (format!("Allocate of {}", self.request), pod.to_string())).collect()
    }

    fn is_loss(&self, difference: &Difference) -> bool {
        difference.candidate.is_none()
    }

    fn explain(&self, _: &NodeState, first: Option<&Self::Outcome>, _: &Report, _: Instant) -> Vec<String> {
        vec![match first {
            Some(Some(pod)) => {
                format!("The agent serves pod {pod}, if its GPU has room and no other pod can be meant.")
            }
            Some(None) => "The agent refuses the Allocate.".into(),
            None => "The agent asks the built-in instead.".into(),
        }]
    }
}
