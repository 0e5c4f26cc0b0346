//! Runs the revisions that each Policy's status names.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use reeve_engine::{Canary, InForce, Kind, Origin, Policies, Revision};
use tokio::sync::watch;

use super::change::{HostState, Unloadable};
use super::fetch;
use super::object::Policy;
use super::status::{ACCEPTED, ConditionExt, PinnedRevision, Status};
use crate::api::cache::Cache;
use crate::api::{Client, POLICIES};
use crate::error::{Error, Result};
use crate::tasks::{all_of, together};

const ORIGIN: Origin = Origin::PolicyObject;
/// The current revision, the one before it, and that of a rollout.
const RECENT: usize = 3;

pub(crate) struct Follower {
    pub(crate) objects: Cache<Policy>,
    /// Wakes when a Policy changes, or this host fails to load one.
    pub(crate) changes: watch::Sender<()>,
    policies: Policies,
    awaits_status: bool,
    /// The kinds that this host has tried to load, each with the revision that it could not.
    tried: watch::Sender<HashMap<Kind, Option<Unloadable>>>,
}

/// Loads what the cluster's Policy objects name, once. A kind whose revision cannot be had makes no decisions.
pub async fn load(client: &Client, policies: &Policies) {
    for &kind in policies.kinds().iter().filter(|kind| policies.in_force(**kind).origin != Origin::PolicyDir) {
        let path = POLICIES.named(kind.name());
        match client.retry(|| client.get(&path)).await {
            Err(Error::NotInstalled { .. }) => policies.withdraw(kind, ORIGIN),
            Ok(policy) => drop(adopt(client, policies, kind, policy.as_ref(), &Last::default()).await),
            Err(error) => {
                return policies.kinds().iter().for_each(|it| policies.suspend(*it, ORIGIN, error.to_string()));
            }
        }
    }
}

/// What this host had before.
#[derive(Default)]
struct Last {
    /// It goes on in place of a revision that lacks a signature.
    revision: Option<Arc<Revision>>,
    /// Such a refusal stands until that revision loads, even while its source cannot be reached.
    refusal: Option<Unloadable>,
}

/// Puts in force what the Policy names. Returns what that is, and any revision of it that did not load.
async fn adopt(
    client: &Client,
    policies: &Policies,
    kind: Kind,
    policy: Option<&Policy>,
    last: &Last,
) -> (InForce, Option<Unloadable>) {
    let mut in_force = InForce::default();
    // Until the leader has looked at a new Policy, the built-in goes on.
    let is_new = |policy: &&Policy| policy.status.observed_generation == 0 && !policy.spec.is_suspended();
    let Some(policy) = policy.filter(|policy| !is_new(policy)) else {
        policies.withdraw(kind, ORIGIN);
        return (in_force, None);
    };
    in_force.origin = ORIGIN;
    let mut unloadable = None;
    let mut loaded = |pinned: &PinnedRevision, outcome: Result<Arc<Revision>>, instead: Option<Arc<Revision>>| {
        outcome.map(Some).unwrap_or_else(|error| {
            let (why, is_untrusted) = (format!("cannot load {pinned}: {error}"), error.is_untrusted());
            let standing = last.refusal.clone().filter(|refusal| !is_untrusted && refusal.revision == *pinned);
            let failure = standing.unwrap_or(Unloadable { revision: pinned.clone(), why, is_untrusted });
            let instead = instead.filter(|_| failure.is_untrusted);
            unloadable.get_or_insert(failure);
            instead
        })
    };
    if let Some(current) = policy.status.current.as_ref().filter(|_| !policy.spec.is_suspended()) {
        in_force.revision =
            loaded(current, fetch::revision(client, policies.engine(), kind, current).await, last.revision.clone());
        if let Some(rollout) = policy.status.rollout.clone().filter(|rollout| !rollout.steps.is_empty()) {
            // A rollout that was replaced must not go on while its successor compiles.
            if policies.in_force(kind).canary.and_then(|it| it.revision).is_some_and(|it| !rollout.revision.is(&it)) {
                policies.set(kind, in_force.clone());
            }
            let outcome = fetch::revision(client, policies.engine(), kind, &rollout.revision).await;
            let revision = loaded(&rollout.revision, outcome, in_force.revision.clone());
            in_force.canary =
                Some(Canary { revision, nodes: rollout.nodes(), selects: Arc::new(move |node| rollout.selects(node)) });
        }
    }
    in_force.problem = unloadable.as_ref().map(|it| it.why.clone()).or_else(|| problem(policy));
    policies.set(kind, in_force.clone());
    (in_force, unloadable)
}

/// Why the spec's revision decides nothing.
fn problem(policy: &Policy) -> Option<String> {
    let Policy { name, spec, status, .. } = policy;
    let refusal =
        status.condition(ACCEPTED).filter(|it| !it.is_true() && !status.is_rolled_back()).map(|it| &*it.message);
    let stopped = status.rollout.as_ref().filter(|rollout| rollout.steps.is_empty()).map(|rollout| &*rollout.message);
    let suspended = spec.is_suspended().then_some("it is suspended");
    suspended.or(refusal).or(stopped).map(|why| format!("Policy {name}: {why}"))
}

impl Follower {
    /// No kind is decided until its Policy, or the lack of one, is known.
    /// With `awaits_status`, nor is a kind whose Policy has no status yet. When a Policy is installed together with the
    /// controller, the built-in would otherwise run for a moment first.
    pub fn new(policies: &Policies, awaits_status: bool) -> Self {
        policies
            .kinds()
            .iter()
            .for_each(|kind| policies.suspend(*kind, ORIGIN, "its Policy has not been read yet".into()));
        Self {
            objects: Cache::new("policies", POLICIES.all()),
            changes: watch::Sender::new(()),
            policies: policies.clone(),
            awaits_status,
            tried: watch::Sender::default(),
        }
    }

    /// Waits for the Policy objects to be listed, and briefly for their modules: a registry may be down for long.
    pub async fn synced(&self) {
        self.objects.synced().await;
        let mut tried = self.tried.subscribe();
        let loaded = tried.wait_for(|tried| tried.len() == self.policies.kinds().len());
        let _ = tokio::time::timeout(Duration::from_secs(10), loaded).await;
    }

    /// Whether this host runs the revisions of `status`, which is the next one of `policy`.
    pub fn state(&self, kind: Kind, policy: &Policy, status: &Status) -> HostState {
        let in_force = self.policies.in_force(kind);
        if in_force.origin == Origin::PolicyDir {
            return HostState::Overridden;
        }
        if policy.spec.is_suspended() {
            return if in_force.revision.is_none() { HostState::Suspended } else { HostState::Loading };
        }
        let rollout = status.rollout.as_ref().filter(|rollout| !rollout.steps.is_empty());
        let mut wanted = status.current.iter().chain(rollout.map(|rollout| &rollout.revision));
        if let Some(mut failure) = wanted.find_map(|pinned| self.failure(kind, pinned)) {
            if failure.is_untrusted && in_force.revision.is_none() {
                failure.why = format!("No decisions are made: {}", failure.why);
            }
            return HostState::CannotLoad(failure.into());
        }
        let runs = |pinned: &PinnedRevision, revision: &Option<Arc<Revision>>| {
            revision.as_ref().is_some_and(|it| pinned.is(it))
        };
        let runs_the_steps = match (rollout, &in_force.canary) {
            (Some(rollout), Some(canary)) => {
                runs(&rollout.revision, &canary.revision) && rollout.nodes() == canary.nodes
            }
            (rollout, canary) => rollout.is_none() && canary.is_none(),
        };
        match (&status.current, &in_force.revision) {
            (Some(current), Some(revision)) if current.is(revision) && runs_the_steps => {
                HostState::Runs(revision.info().to_string())
            }
            _ => HostState::Loading,
        }
    }

    /// Whether this host should run a revision of `kind` that it has not loaded. A suspension is no such case, nor
    /// is a refused first spec, or an unsigned revision in whose place the last goes on: no replica would do better.
    pub fn lacks(&self, kind: Kind) -> bool {
        let in_force = self.policies.in_force(kind);
        match in_force.origin {
            Origin::PolicyDir => in_force.revision.is_none(),
            _ => match self.tried.borrow().get(&kind) {
                Some(Some(failure)) => !failure.is_untrusted || in_force.revision.is_none(),
                tried => tried.is_none(),
            },
        }
    }

    /// Why this host could not load `pinned`, if it has tried.
    pub fn failure(&self, kind: Kind, pinned: &PinnedRevision) -> Option<Unloadable> {
        let tried = self.tried.borrow();
        tried.get(&kind)?.as_ref().filter(|failed| failed.revision == *pinned).cloned()
    }

    pub async fn run(&self, client: &Client) -> Infallible {
        let changed = |_: &[&Policy]| self.changes.send_replace(());
        let kinds = self.policies.kinds().iter().map(|kind| self.follow(client, *kind));
        together!(self.objects.run(client, &changed), all_of(kinds))
    }

    async fn follow(&self, client: &Client, kind: Kind) -> Infallible {
        self.objects.synced().await;
        let mut changes = self.changes.subscribe();
        let policy = || self.objects.get(kind.name());
        let is_new = |policy: Arc<Policy>| policy.status.observed_generation == 0;
        while self.awaits_status && policy().is_some_and(is_new) {
            self.note(kind, None);
            let _ = changes.changed().await;
        }
        // These stay in memory, so that a rollback or a resume needs no registry.
        let mut recent = VecDeque::<Arc<Revision>>::new();
        let mut retries = fetch::retries();
        let mut last = Last::default();
        loop {
            let (seen, before) = (policy(), self.policies.in_force(kind));
            if before.origin != Origin::PolicyDir {
                last.revision = before.revision.or(last.revision);
            }
            let (in_force, unloadable) = adopt(client, &self.policies, kind, seen.as_deref(), &last).await;
            last.refusal = unloadable.clone().filter(|failure| failure.is_untrusted);
            for revision in in_force.canary.and_then(|canary| canary.revision).into_iter().chain(in_force.revision) {
                recent.retain(|kept| kept.id() != revision.id());
                recent.push_front(revision);
                recent.truncate(RECENT);
            }
            if unloadable.is_none() {
                retries = fetch::retries();
            }
            let retry_after = unloadable.as_ref().and_then(|_| retries.next());
            self.note(kind, unloadable);
            let changed = changes.wait_for(|()| policy() != seen);
            let _ = tokio::time::timeout(retry_after.unwrap_or(Duration::MAX), changed).await;
        }
    }

    fn note(&self, kind: Kind, unloadable: Option<Unloadable>) {
        if self.tried.send_if_modified(|tried| tried.insert(kind, unloadable.clone()) != Some(unloadable)) {
            self.changes.send_replace(());
        }
    }
}
