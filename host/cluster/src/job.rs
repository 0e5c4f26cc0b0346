//! What the jobs share. A job is all that the host knows about one kind of decision.
//!
//! ```text
//! Source ─→ NodeState ─→ Job::evaluate ─→ outcome ─┬─→ the leader's loop, the extender or the agent writes it
//!                                                  ├─→ a trial or `plan` compares its effects
//!                                                  └─→ `explain` describes it
//! ```

pub(crate) mod ask;
pub(crate) mod backoff;
mod evictor;
pub(crate) mod made_up;
pub(crate) mod report;
pub(crate) mod term;

use std::sync::Arc;

use reeve_engine::{Effects, Instant, Kind};
use serde::Serialize;

use crate::objects::{Node, Pod, PodId, Table};
use crate::state::{NodeState, Part, Scope, Source};
use crate::{Never, Result};

pub(crate) use ask::{Asker, Purpose};
pub(crate) use backoff::{Attempt, Cause, WriteBackoff};
pub(crate) use evictor::{Evictor, evict};
pub(crate) use made_up::MINUTE;
pub(crate) use report::Report;
pub(crate) use term::{Queue, RETRIES, Term};

/// Each value is the *subject* of one decision on a node, such as the node's labels, a lock or a pod to place.
pub(crate) trait Job: Sized + Send + Sync {
    const KIND: Kind;
    /// The parts of a node's state that the job reads.
    const PARTS: &[Part];
    /// A change to one of these parts makes the job's loop reconcile the node.
    const WAKES: &[Part] = &[Part::Node];
    /// The kinds whose policies the job asks.
    const ASKS: &[Kind] = &[Self::KIND];

    /// For `explain`: why a node has no subject.
    const NO_SUBJECT: &str = "There is nothing to decide here";

    /// The policy's answer, after the host's rules.
    type Outcome: Send;

    /// Whether a controller with these flags asks the kind. The defaults of `is_on` and `skips` suit the GPU kinds.
    fn is_on(scope: &Scope) -> bool {
        scope.shares_gpus
    }

    /// Why the host decides nothing about a node.
    fn skips(_scope: &Scope, node: &Node) -> Option<&'static str> {
        let has_no_gpus =
            Self::PARTS.contains(&Part::GpuPods) && (node.gpu_memory == 0 || Table::rows(node).is_empty());
        has_no_gpus.then_some("the node shares no GPU")
    }

    /// The real subjects on a node. `pending` are the unscheduled pods to consider.
    fn subjects(state: &NodeState, pending: &[Arc<Pod>], now: Instant) -> Vec<(About, Self)>;

    /// Synthetic subjects for a trial, if real ones are short-lived. This may add to `state` what they need.
    fn made_up(_state: &mut NodeState, _now: Instant) -> Vec<(About, Self)> {
        Vec::new()
    }

    /// The only path from a node's state to an outcome. All I/O goes through `asker`.
    fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> impl Future<Output = Result<Self::Outcome>> + Send;

    /// The end state once the host has carried out `outcome`, which is None after a failed call. Rate limits, the guard
    /// and queues only delay a write, so they do not count here.
    fn effects(&self, state: &NodeState, outcome: Option<&Self::Outcome>) -> Effects;

    /// Whether a new revision takes something away by this difference in the effects. Such a revision is held.
    fn is_loss(&self, difference: &Difference) -> bool;

    /// Describes any part of `outcome` that the host cannot carry out. A trial counts such a flaw as a failure.
    fn flaw(_outcome: &Self::Outcome) -> Option<String> {
        None
    }

    /// Whether the disruption guard counts the node as in trouble.
    fn is_troubled(&self, _outcome: Option<&Self::Outcome>) -> bool {
        false
    }

    /// What the host does with `outcome`, or why it waits, in sentences.
    fn explain(&self, state: &NodeState, outcome: Option<&Self::Outcome>, report: &Report, now: Instant)
    -> Vec<String>;

    /// What the cluster or the controller lacks, if nothing asks the kind's policy. The default suits the GPU kinds.
    fn missing(source: &Source) -> Option<&'static str> {
        (!source.scope.shares_gpus)
            .then_some("the controller runs without --extender-listen and --extender-gpu-sharing")
    }

    /// For `plan` and `explain`: a flag of the controller that keeps the kind's answers from being carried out.
    fn held_back(_scope: &Scope) -> Option<&'static str> {
        None
    }

    /// The leader's loop, for a kind that has one.
    fn lead(_term: &Term<'_>) -> impl Future<Output = Never> + Send {
        std::future::pending()
    }
}

/// One thing about one object that two revisions decide differently.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    /// The object is a lock or a pod that the trial made up, or a running pod that it treats as new.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub made_up: bool,
    pub object: String,
    /// Such as `label pool`, or `error` for a failed call.
    pub what: String,
    /// None if the revision has no such effect.
    pub in_force: Option<String>,
    pub candidate: Option<String>,
}

/// How `plan` and `explain` refer to a subject.
#[derive(Default)]
pub(crate) struct About {
    /// Such as `CNR node-1`.
    pub object: String,
    /// What a summary calls the subject's effects. With None, it uses each effect's own name.
    pub topic: Option<String>,
    /// The pods that the subject concerns, for `explain --pod`.
    pub pods: Vec<PodId>,
}

impl About {
    pub fn new(object: impl Into<String>, topic: impl Into<String>) -> Self {
        Self { object: object.into(), topic: Some(topic.into()), pods: Vec::new() }
    }

    pub fn cnr(state: &NodeState) -> Self {
        Self { object: format!("CNR {}", state.name()), ..Self::default() }
    }

    pub fn node(state: &NodeState, topic: impl Into<String>) -> Self {
        Self::new(format!("node {}", state.name()), topic)
    }
}
