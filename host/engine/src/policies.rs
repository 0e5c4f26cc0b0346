//! The revision in force for each kind, async calls to policies, and a record of the calls that fail.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{Semaphore, watch};

use crate::facts::Snapshot;
use crate::{
    CALLS_PER_KIND, Call, CallError, Decision, DecisionLog, Engine, Fact, Instant, Kind, LoadError, Node, Record,
    Revision, Text,
};

/// What one origin has offered.
#[derive(Default)]
struct Layer {
    offered: InForce,
    /// This origin has chosen the revision, and overrides earlier origins even while that revision does not load.
    binding: bool,
}

#[derive(smart_default::SmartDefault)]
struct Slot {
    layers: Mutex<BTreeMap<Origin, Layer>>,
    in_force: watch::Sender<InForce>,
    #[default(Semaphore::new(CALLS_PER_KIND).into())]
    calls: Arc<Semaphore>,
    /// By revision ID.
    failures: Mutex<HashMap<String, Failing>>,
    /// When a policy's output may next be logged, so that printing in every call does not fill the host's log.
    next_print: Mutex<Option<std::time::Instant>>,
}

/// The policies of one process. Cheap to clone.
#[derive(Clone)]
pub struct Policies {
    pub engine: Engine,
    /// The kinds whose revisions this process follows.
    pub kinds: Arc<[Kind]>,
    pub log: Option<DecisionLog>,
    slots: Arc<[Slot]>,
}

impl Policies {
    /// Starts with the built-ins of `kinds`, which it compiles on this thread. Other kinds make no decisions.
    pub fn builtin(engine: Engine, kinds: &[Kind]) -> Result<Self, LoadError> {
        let slots = Kind::ALL.iter().map(|_| Slot::default()).collect();
        let policies = Self { engine, slots, kinds: kinds.into(), log: None };
        for &kind in kinds {
            policies.offer(Origin::BuiltIn, policies.engine.builtin(kind)?);
        }
        Ok(policies)
    }

    /// Follows the Policy objects and files of every kind, without compiling more built-ins.
    pub fn following_all_kinds(self) -> Self {
        Self { kinds: Kind::ALL.into(), ..self }
    }

    pub fn in_force(&self, kind: Kind) -> InForce {
        self.slots[kind as usize].in_force.borrow().clone()
    }

    /// Wakes on each swap, and when a problem comes or goes.
    pub fn subscribe(&self, kind: Kind) -> watch::Receiver<InForce> {
        self.slots[kind as usize].in_force.subscribe()
    }

    /// Calls `act` now, and whenever other revisions come to decide `kind`.
    pub async fn on_each_swap(&self, kind: Kind, act: impl Fn()) -> std::convert::Infallible {
        let mut in_force = self.subscribe(kind);
        loop {
            let seen = in_force.borrow_and_update().clone();
            act();
            let _ = in_force.wait_for(|next| !next.decides_like(&seen)).await;
        }
    }

    /// Describes the failed calls of `revision`. None unless a call has failed recently.
    pub fn failing(&self, revision: &Revision) -> Option<Failing> {
        let failures = self.slots[revision.kind as usize].failures.lock();
        failures.get(&revision.id).filter(|failing| failing.last_failed.elapsed() < STILL_FAILING).cloned()
    }

    /// Whether the latest call of `revision` about any node has failed.
    pub fn is_failing(&self, revision: &Revision) -> bool {
        self.slots[revision.kind as usize].failures.lock().get(&revision.id).is_some_and(|it| !it.nodes.is_empty())
    }

    /// Whether `origin` has offered a revision of `kind`, whether or not it loaded.
    pub fn has(&self, kind: Kind, origin: Origin) -> bool {
        self.slots[kind as usize].layers.lock().contains_key(&origin)
    }

    /// Puts a revision in force, unless a later origin has a revision too. Calls under way finish on the old revision.
    pub fn offer(&self, origin: Origin, revision: Arc<Revision>) {
        self.set(revision.kind, InForce { revision: Some(revision), origin, ..InForce::default() });
    }

    /// Atomically replaces what `offered.origin` has for `kind`.
    pub fn set(&self, kind: Kind, offered: InForce) {
        self.change(kind, |layers| drop(layers.insert(offered.origin, Layer { offered, binding: true })));
    }

    /// Reports that a new revision does not load. The revision in force stays.
    pub fn refuse(&self, kind: Kind, origin: Origin, problem: String) {
        self.change(kind, |layers| layers.entry(origin).or_default().offered.problem = Some(problem));
    }

    /// Reports that the revision which should run does not load. No other revision takes its place.
    pub fn suspend(&self, kind: Kind, origin: Origin, problem: String) {
        self.set(kind, InForce { origin, problem: Some(problem), ..InForce::default() });
    }

    /// Removes what `origin` has for `kind`, so that an earlier origin applies again.
    pub fn withdraw(&self, kind: Kind, origin: Origin) {
        self.change(kind, |layers| drop(layers.remove(&origin)));
    }

    fn change(&self, kind: Kind, edit: impl FnOnce(&mut BTreeMap<Origin, Layer>)) {
        let slot = &self.slots[kind as usize];
        let mut layers = slot.layers.lock();
        edit(&mut layers);
        let mut next = InForce::default();
        for layer in layers.values().rev() {
            next.problem = next.problem.or_else(|| layer.offered.problem.clone());
            if layer.binding {
                next = InForce { problem: next.problem, ..layer.offered.clone() };
                break;
            }
        }
        slot.in_force.send_if_modified(|current| {
            let last = std::mem::replace(current, next);
            !current.decides_like(&last) || (current.origin, &current.problem) != (last.origin, &last.problem)
        });
    }

    /// Asks `revision`, which must be of the input's kind, on a blocking thread unless the call is quick. `after` runs there too.
    pub async fn ask<D: Decision>(
        &self,
        revision: &Arc<Revision>,
        now: Instant,
        input: D,
        facts: Snapshot,
        after: impl FnOnce(&D, &Call<D::Answer>) + Send + 'static,
    ) -> Result<D::Answer, CallError> {
        let (permit, revision) = (self.slots[D::KIND as usize].calls.clone().acquire_owned().await, revision.clone());
        if let Some(call) = revision.decide_quickly(now, &input, &facts) {
            after(&input, &call);
            return call.answer;
        }
        let call = move || {
            let _until_it_returns = permit;
            let call = revision.decide(now, &input, &facts);
            after(&input, &call);
            call.answer
        };
        tokio::task::spawn_blocking(call).await.unwrap_or_else(|error| Err(CallError::Trap(error.to_string())))
    }

    /// Records a call that the host acts on: for [`failing`](Self::failing), in the host's log and in the decision log.
    pub fn record<D: Decision>(&self, revision: &Revision, now: Instant, input: &D, call: &Call<D::Answer>) {
        let slot = &self.slots[D::KIND as usize];
        slot.note_outcome(&revision.id, input.nodes(), call.answer.as_ref().err());
        if !call.printed.is_empty() && slot.next_print.lock().is_none_or(|next| next <= std::time::Instant::now()) {
            *slot.next_print.lock() = Some(std::time::Instant::now() + Duration::from_millis(200));
            tracing::info!(kind = %D::KIND, subject = input.subject(), printed = ?call.printed, "a policy printed");
        }
        if let Some(log) = &self.log {
            log.record(&Record::new(revision, now, input, call));
        }
    }
}

/// How long a failed call is remembered: longer than the longest backoff before a retry.
const STILL_FAILING: Duration = Duration::from_secs(40);

/// The recent failed calls of one revision.
#[derive(Clone)]
pub struct Failing {
    /// The error of the first failed call.
    pub cause: String,
    /// The nodes whose latest call failed.
    pub nodes: HashSet<Text>,
    last_failed: std::time::Instant,
}

impl Slot {
    fn note_outcome<'a>(&self, revision: &str, nodes: impl Iterator<Item = &'a Text>, error: Option<&CallError>) {
        let mut failures = self.failures.lock();
        failures.retain(|_, failing| failing.last_failed.elapsed() < STILL_FAILING);
        if let Some(error) = error {
            let now = std::time::Instant::now();
            let first = || Failing { cause: error.to_string(), nodes: HashSet::new(), last_failed: now };
            let failing = failures.entry(revision.into()).or_insert_with(first);
            failing.last_failed = now;
            failing.nodes.extend(nodes.cloned());
        } else if let Some(failing) = failures.get_mut(revision) {
            nodes.for_each(|node| _ = failing.nodes.remove(node));
        }
    }
}

/// Where a revision comes from. A later variant overrides an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum Origin {
    #[default]
    BuiltIn,
    PolicyObject,
    PolicyDir,
}

/// What decides one kind just now.
#[derive(Clone, Default)]
pub struct InForce {
    /// None: no decision of this kind is made.
    pub revision: Option<Arc<Revision>>,
    /// During a rollout, the new revision, which replaces `revision` for some nodes.
    pub canary: Option<Canary>,
    pub origin: Origin,
    /// Why the revision that was last offered does not run.
    pub problem: Option<String>,
}

impl InForce {
    pub fn id(&self) -> Option<&str> {
        self.revision.as_deref().map(|revision| &*revision.id)
    }

    /// Whether the kind has no revision from any origin, not even a built-in, because this process never asks it.
    pub fn is_unused(&self) -> bool {
        self.origin == Origin::BuiltIn && self.revision.is_none()
    }

    /// The revision that decides about `node`.
    pub fn for_node(&self, node: &Node) -> Option<&Arc<Revision>> {
        match &self.canary {
            Some(canary) if (canary.selects)(node) => canary.revision.as_ref(),
            _ => self.revision.as_ref(),
        }
    }

    /// The revision, and the canary's.
    pub fn revisions(&self) -> impl Iterator<Item = &Arc<Revision>> {
        self.revision.iter().chain(self.canary.iter().flat_map(|canary| &canary.revision))
    }

    pub fn reads(&self, fact: Fact) -> bool {
        self.revisions().any(|revision| revision.reads.contains(&fact))
    }

    /// Whether `self` and `other` give every node the same revision.
    fn decides_like(&self, other: &Self) -> bool {
        self.id() == other.id() && self.canary.as_ref().map(Canary::key) == other.canary.as_ref().map(Canary::key)
    }
}

/// A new revision, and the nodes that it decides about so far.
#[derive(Clone)]
pub struct Canary {
    /// None: the revision does not load in this process, so no decision is made about the selected nodes.
    pub revision: Option<Arc<Revision>>,
    /// Describes the selected nodes. Canaries are compared by this text, so it must change whenever `selects` does.
    pub nodes: String,
    pub selects: Arc<dyn Fn(&Node) -> bool + Send + Sync>,
}

impl Canary {
    pub fn id(&self) -> Option<&str> {
        self.revision.as_deref().map(|revision| &*revision.id)
    }

    fn key(&self) -> (Option<&str>, &str) {
        (self.id(), &self.nodes)
    }
}
