//! What the jobs share. A job is all that the host knows about one kind of decision.
//!
//! ```text
//! Source ─→ NodeState ─→ Job::evaluate ─→ outcome ─┬─→ the leader's loop, the extender or the agent writes it
//!                                                  ├─→ a trial or `plan` compares its effects
//!                                                  └─→ `explain` describes it
//! ```

pub(crate) mod ask;
pub(crate) mod backoff;
pub(crate) mod made_up;
pub(crate) mod queue;
pub(crate) mod report;
pub(crate) mod term;

use std::convert::Infallible;
use std::sync::Arc;

use reeve_engine::{Effects, Instant, Kind};

use crate::Result;
use crate::objects::{Node, Pod, PodId, Table};
use crate::state::{NodeState, Part, Scope};

pub(crate) use ask::{Asker, Purpose};
pub(crate) use backoff::{Attempt, Cause, WriteBackoff};
pub(crate) use made_up::MINUTE;
pub(crate) use queue::{Queue, RETRIES};
pub(crate) use report::Report;
pub(crate) use term::Term;

/// A value of the type is the subject of one decision on a node: the node's labels, one of its locks, a pod to place.
pub(crate) trait Job: Sized + Send + Sync {
    const KIND: Kind;
    /// What it needs of a node's state.
    const PARTS: &[Part];
    /// The parts whose change makes its loop look at a node again.
    const WAKES: &[Part] = &[Part::Node];
    /// The kinds whose policies it asks.
    const ASKS: &[Kind] = &[Self::KIND];

    /// The policy's answer, after the host's rules.
    type Outcome: Send;

    /// Whether a controller with these flags asks the kind. This and the next default to what a GPU kind needs.
    fn is_on(scope: &Scope) -> bool {
        scope.shares_gpus
    }

    /// Why the host decides nothing about a node.
    fn skips(_scope: &Scope, node: &Node) -> Option<&'static str> {
        let has_no_gpus =
            Self::PARTS.contains(&Part::GpuPods) && (node.gpu_memory == 0 || Table::rows(node).is_empty());
        has_no_gpus.then_some("the node shares no GPU")
    }

    /// The real subjects on a node. `pending` are the pods to consider, out of those that have no node yet.
    fn subjects(state: &NodeState, pending: &[Arc<Pod>], now: Instant) -> Vec<(About, Self)>;

    /// More subjects for a trial, for a kind whose real subjects come and go. This may add to `state` what they need.
    fn made_up(_state: &mut NodeState, _now: Instant) -> Vec<(About, Self)> {
        Vec::new()
    }

    /// The one path from a node's state to an outcome. It does no I/O but through `asker`.
    fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> impl Future<Output = Result<Self::Outcome>> + Send;

    /// How things stand once the host has carried out `outcome`, or, with None, after a failed call. Rate limits, the
    /// guard and queues only delay a write, so they do not count here.
    fn effects(&self, state: &NodeState, outcome: Option<&Self::Outcome>) -> Effects;

    /// The part of `outcome` that the host cannot carry out. A trial counts that as a failure.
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

    /// The leader's loop, for a kind that has one.
    fn lead(_term: &Term<'_>) -> impl Future<Output = Infallible> + Send {
        std::future::pending()
    }
}

/// How `plan` and `explain` refer to a subject.
#[derive(Default)]
pub(crate) struct About {
    /// Such as `CNR node-1`.
    pub object: String,
    /// How a summary names the effects, where their own names will not do.
    pub topic: Option<String>,
    /// The pods that it concerns, for `explain --pod`.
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
