//! Remembers the policy's scores. A policy is pure, so a score holds until something changes that its call was given.
//!
//! A bind never uses these: it asks again, on live reads.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use reeve_engine::{Fact, Text};

use crate::job::Asker;
use crate::jobs::Unschedulable;
use crate::jobs::gpu_placement::place;
use crate::objects::{Compute, GpuResource, Mix, Pod, Request};
use crate::state::NodeState;

/// Past either limit, the question that was asked longest ago is forgotten.
const MAX_QUESTIONS: usize = 64;
const MAX_SCORES: usize = 100_000;
/// A refusal with a longer reason, in bytes, is not kept.
const MAX_REASON: usize = 200;

type Score = Result<f64, Unschedulable>;
/// By node. A state is replaced when anything about its node changes, so a score is for that very state.
type Scores = HashMap<Text, (Weak<NodeState>, Score)>;

/// All that goes into a call, other than the node.
#[derive(PartialEq)]
struct Question {
    /// Each revision's ID, and the pod as that revision sees it.
    pods: Vec<(String, reeve_engine::Pod)>,
    canary_nodes: Option<String>,
    request: (Request, GpuResource, Compute),
    mix: Option<Arc<Mix>>,
    lists: u64,
}

impl Question {
    /// None if the answers cannot be used again.
    fn of(pod: &Pod, asker: &Asker<'_>) -> Option<Self> {
        let (imports, in_force) = (&asker.watches?.imports, &asker.in_force);
        // The host's refusals of such pods name the pod.
        if pod.sets_own_limit || pod.too_large().is_some() || in_force.revisions().any(|it| !it.without.now) {
            return None;
        }
        Some(Self {
            pods: in_force.revisions().map(|it| (it.id.clone(), it.without.seen(&pod.facts))).collect(),
            canary_nodes: in_force.canary.as_ref().map(|canary| canary.nodes.clone()),
            request: (pod.request().ok()?, pod.gpu_resource, pod.requests),
            mix: if in_force.reads(Fact::Mix) { Some(imports.mix()?) } else { None },
            lists: imports.lists(in_force)?,
        })
    }
}

/// A nomination ends with time. A failure may have been a timeout, and the score for another size of GPU would hide it.
fn is_kept(pod: &Pod, state: &NodeState, score: &Score) -> bool {
    let is_small = match score {
        Ok(_) => true,
        Err(Unschedulable::Refused(why) | Unschedulable::Unresolvable(why)) => why.len() <= MAX_REASON,
        Err(Unschedulable::Failed(_)) => return false,
    };
    is_small && state.nominated.is_empty() && (pod.gpu_resource == GpuResource::Memory || state.gpu_sizes(1).len() < 2)
}

/// The question that was asked last comes first.
#[derive(Default)]
pub(crate) struct Answers(Mutex<VecDeque<(Question, Scores)>>);

impl Answers {
    /// The score of each of `states`, as [`place`] gives it.
    pub async fn scores(&self, pod: &Pod, states: &[&Arc<NodeState>], asker: &Asker<'_>) -> Vec<Score> {
        let question = Question::of(pod, asker);
        let asker = asker.clone().with_mix(question.as_ref().and_then(|question| question.mix.clone()));
        // Taken out, so that the lock is not held during the calls.
        let mut known = question.as_ref().and_then(|question| self.take(question)).unwrap_or_default();
        let remembered = |state: &&Arc<NodeState>| {
            let (was, score) = known.get(state.name())?;
            (was.as_ptr() == Arc::as_ptr(state)).then(|| score.clone())
        };
        let mut scores = Vec::from_iter(states.iter().map(remembered));
        let open = Vec::from_iter(states.iter().zip(&mut scores).filter(|(_, score)| score.is_none()));
        let fits = place(pod, &Vec::from_iter(open.iter().map(|(state, _)| state.as_ref())), &asker).await;
        for ((state, score), fit) in open.into_iter().zip(fits) {
            let score = score.insert(fit.map(|fit| fit.score));
            if question.is_some() && is_kept(pod, state, score) {
                known.insert(state.name().clone(), (Arc::downgrade(state), score.clone()));
            }
        }
        if let Some(question) = question {
            self.keep(question, known);
        }
        scores.into_iter().flatten().collect()
    }

    fn take(&self, question: &Question) -> Option<Scores> {
        let mut all = self.0.lock();
        let position = all.iter().position(|(asked, _)| asked == question)?;
        all.remove(position).map(|(_, scores)| scores)
    }

    fn keep(&self, question: Question, scores: Scores) {
        let mut all = self.0.lock();
        all.push_front((question, scores));
        while all.len() > MAX_QUESTIONS || all.iter().map(|(_, scores)| scores.len()).sum::<usize>() > MAX_SCORES {
            all.pop_back();
        }
    }
}
