//! A node's state as it is kept from one pod's filter to the next, and the policy's scores for that.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use reeve_engine::Fact;

use crate::job::Asker;
use crate::jobs::Unschedulable;
use crate::jobs::gpu_placement::place;
use crate::objects::{GpuResource, Pod};
use crate::state::NodeState;
use crate::state::answers::{Answers, Key, MAX_ANSWER, Question};

/// A state that never changes. It is replaced when anything about its node does, so a score is for that very state.
pub(crate) struct CachedState {
    state: NodeState,
    key: Key,
    /// How many pods the kubelet has to serve before a new one.
    pub queue_length: usize,
}

impl CachedState {
    pub fn new(state: NodeState) -> Arc<Self> {
        static STATES: AtomicU64 = AtomicU64::new(0);
        let key = Key::new(state.name(), u128::from(STATES.fetch_add(1, Relaxed)).to_le_bytes());
        let queue_length = state.gpu_pods().iter().filter(|pod| pod.node.is_none() || pod.awaits_memory()).count();
        Arc::new(Self { state, key, queue_length })
    }
}

impl Deref for CachedState {
    type Target = NodeState;

    fn deref(&self) -> &NodeState {
        &self.state
    }
}

type Score = Result<f64, Unschedulable>;

/// The score of each of `states`, as [`place`] gives it.
pub(super) async fn scores(pod: &Pod, states: &[&CachedState], asker: &Asker<'_>) -> Vec<Score> {
    let remembered = remembered(pod, asker).await;
    let recall = |(answers, question): (&Answers, _)| answers.recall(question, states.iter().map(|state| state.key));
    let mut scores = remembered.map_or_else(|| vec![None; states.len()], recall);
    let open = Vec::from_iter(states.iter().zip(&mut scores).filter(|(_, score)| score.is_none()));
    let fits = place(pod, &Vec::from_iter(open.iter().map(|(open, _)| &open.state)), asker).await;
    let mut kept = Vec::new();
    for ((state, score), fit) in open.into_iter().zip(fits) {
        let score = score.insert(fit.map(|fit| fit.score));
        kept.extend(lasts(pod, state, score).then(|| (state.key, score.clone())));
    }
    if let Some((answers, question)) = remembered {
        answers.keep(question, kept);
    }
    scores.into_iter().flatten().collect()
}

async fn remembered<'a>(pod: &Pod, asker: &Asker<'a>) -> Option<(&'a Answers, Question)> {
    // The host's refusals of such pods name the pod.
    if pod.sets_own_limit || pod.too_large().is_some() {
        return None;
    }
    let (in_force, request) = (&asker.in_force, pod.request().ok()?);
    let lists = asker.watches?.imports.lists(in_force)?;
    let mix = if in_force.reads(Fact::Mix) { Some(asker.mix().await.ok()?.fingerprint()) } else { None };
    let seen = Vec::from_iter(in_force.revisions().map(|revision| revision.without.seen(&pod.facts)));
    asker.remembered((seen, request.gpus, request.share, pod.gpu_resource, pod.requests, mix, lists))
}

/// A nomination ends with time. A failure may have been a timeout, and the score for another size of GPU would hide it.
fn lasts(pod: &Pod, state: &NodeState, score: &Score) -> bool {
    let is_small = match score {
        Ok(_) => true,
        Err(Unschedulable::Refused(why) | Unschedulable::Unresolvable(why)) => why.len() <= MAX_ANSWER,
        Err(Unschedulable::Failed(_)) => return false,
    };
    is_small && state.nominated.is_empty() && (pod.gpu_resource == GpuResource::Memory || state.gpu_sizes(1).len() < 2)
}
