//! Runs the revisions that each Policy's status names.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::Retryable;
use reeve_engine::{Canary, InForce, Kind, Origin, Policies, Revision, RevisionInfo};
use tokio::sync::watch;

use super::{Backup, PinnedRevision, Policy, Reason, fetch};
use crate::api::{Cache, Client, POLICIES, backoff};
use crate::{Error, Never, Result, all_of, together};

const ORIGIN: Origin = Origin::PolicyObject;
/// How many revisions of a kind stay compiled: the current, the previous, and a rollout's.
const RECENT: usize = 3;

pub(crate) struct Follower {
    pub(super) objects: Cache<Policy>,
    /// Wakes when a Policy changes, or this host fails to load one.
    pub(super) changes: watch::Sender<()>,
    policies: Policies,
    awaits_status: bool,
    started: Instant,
    /// The kinds that this host has tried to load, each with its failure, if any.
    tried: watch::Sender<HashMap<Kind, Option<Unloadable>>>,
}

/// What a host runs of one kind.
#[derive(Clone, Default)]
pub(crate) struct HostState {
    pub origin: Origin,
    pub revision: Option<RevisionInfo>,
    /// During a rollout: the new revision's ID, and in `canary_nodes` a description of its nodes.
    pub canary: Option<String>,
    pub canary_nodes: Option<String>,
    pub unloadable: Option<Unloadable>,
    pub uptime: Duration,
}

/// A revision that a host should run and cannot load.
#[derive(Clone, PartialEq)]
pub(crate) struct Unloadable {
    pub revision: PinnedRevision,
    pub why: String,
    /// The revision lacks a good signature, so a retry is unlikely to help.
    pub is_untrusted: bool,
}

/// Loads what the cluster's Policy objects name, once. A kind whose revision does not load makes no decisions.
pub async fn load(client: &Client, policies: &Policies) {
    for &kind in policies.kinds.iter().filter(|kind| policies.in_force(**kind).origin != Origin::PolicyDir) {
        match read(client, kind).await {
            // A Policy from Git has no status, and stands for the revision that its spec would put in force.
            Ok(Some(policy)) if client.saved.is_some() && policy.is_new() => {
                match spec_revision(client, policies, kind, &policy).await {
                    Ok(revision) => policies.offer(ORIGIN, revision),
                    Err(error) => policies.suspend(kind, ORIGIN, format!("Policy {kind}: {error}")),
                }
            }
            Ok(policy) => drop(adopt(client, policies, kind, policy.as_ref(), &Last::default()).await),
            Err(error) => {
                return policies.kinds.iter().for_each(|kind| policies.suspend(*kind, ORIGIN, error.to_string()));
            }
        }
    }
}

/// The kind's Policy, or what stands in for a deleted Policy.
async fn read(client: &Client, kind: Kind) -> Result<Option<Policy>> {
    let policy = match Policy::read(client, kind).await {
        Err(Error::NotInstalled { .. }) => None,
        read => read?,
    };
    if policy.as_ref().is_some_and(has_a_say) {
        return Ok(policy);
    }
    match Backup::read(client, kind).await {
        // Taking a lock needs no right to read ConfigMaps.
        Err(Error::Api { code: 403, .. }) => Ok(policy),
        backup => Ok(backup?.stand_in().or(policy)),
    }
}

async fn spec_revision(client: &Client, policies: &Policies, kind: Kind, policy: &Policy) -> Result<Arc<Revision>> {
    let fetched = fetch::module(client, &policies.engine, kind, (&policy.spec.source, client.namespace())).await?;
    fetch::compile(&policies.engine, kind, fetched.module, policy.spec.settings()?).await
}

/// What [`adopt`] must remember from its last run for a kind.
#[derive(Default)]
struct Last {
    /// The last revision in force. It keeps deciding if the new revision lacks a signature.
    revision: Option<Arc<Revision>>,
    /// The last refusal for a missing signature. It stands until the revision loads, even while the source is down.
    refusal: Option<Unloadable>,
}

/// What is now in force, and the first revision that failed to load.
type Adopted = (InForce, Option<Unloadable>);

/// Until the leader has looked at a new Policy, what decided before keeps deciding.
fn has_a_say(policy: &Policy) -> bool {
    !policy.is_new() || policy.spec.is_suspended()
}

/// Puts in force what the Policy names.
async fn adopt(client: &Client, policies: &Policies, kind: Kind, policy: Option<&Policy>, last: &Last) -> Adopted {
    let Some(policy) = policy.filter(|policy| has_a_say(policy)) else {
        policies.withdraw(kind, ORIGIN);
        return (InForce::default(), None);
    };
    let mut in_force = InForce { origin: ORIGIN, ..InForce::default() };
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
            loaded(current, fetch::revision(client, &policies.engine, kind, current).await, last.revision.clone());
        if let Some(rollout) = policy.status.at_a_step().cloned() {
            // Stop a replaced rollout now, since compiling the new rollout's revision takes time.
            if policies.in_force(kind).canary.is_some_and(|canary| canary.id() != Some(&rollout.revision.id_here(kind)))
            {
                policies.set(kind, in_force.clone());
            }
            let outcome = fetch::revision(client, &policies.engine, kind, &rollout.revision).await;
            let revision = loaded(&rollout.revision, outcome, in_force.revision.clone());
            in_force.canary =
                Some(Canary { revision, nodes: rollout.nodes(), selects: Arc::new(move |node| rollout.selects(node)) });
        }
    }
    in_force.problem = unloadable.as_ref().map(|failure| failure.why.clone()).or_else(|| problem(policy));
    policies.set(kind, in_force.clone());
    (in_force, unloadable)
}

/// Why the spec's revision gets no further without a person.
fn problem(policy: &Policy) -> Option<String> {
    let Policy { name, spec, status, .. } = policy;
    let refusal = status.spec_failure().map(|condition| &*condition.message);
    let stopped =
        status.rollout.as_ref().filter(|rollout| rollout.steps.is_empty() || rollout.phase == Reason::NoNodes);
    let stopped = stopped.map(|rollout| &*rollout.message);
    let suspended = spec.is_suspended().then_some("it is suspended");
    suspended.or(refusal).or(stopped).map(|why| format!("Policy {name}: {why}"))
}

impl Follower {
    /// No kind is decided until its Policy, or the lack of one, is known.
    /// With `awaits_status`, a kind also waits for its Policy's first status. When a Policy is installed with the
    /// controller, the built-in would otherwise run for a moment first.
    pub fn new(policies: &Policies, awaits_status: bool) -> Self {
        for &kind in policies.kinds.iter() {
            policies.suspend(kind, ORIGIN, "its Policy has not been read yet".into());
        }
        let (objects, (changes, tried)) = (Cache::new("policies", POLICIES.all()), Default::default());
        Self { objects, changes, policies: policies.clone(), awaits_status, started: Instant::now(), tried }
    }

    /// Waits for the Policy objects to be listed, but only briefly for their modules: a registry may stay down.
    pub async fn synced(&self) {
        self.objects.synced().await;
        let mut tried = self.tried.subscribe();
        let loaded = tried.wait_for(|tried| tried.len() == self.policies.kinds.len());
        let _ = tokio::time::timeout(Duration::from_secs(10), loaded).await;
    }

    pub fn state(&self, kind: Kind) -> HostState {
        let InForce { revision, canary, origin, .. } = self.policies.in_force(kind);
        HostState {
            origin,
            revision: revision.map(|revision| revision.info()),
            canary: canary.as_ref().and_then(Canary::id).map(String::from),
            canary_nodes: canary.map(|canary| canary.nodes),
            unloadable: self.tried.borrow().get(&kind).cloned().flatten(),
            uptime: self.started.elapsed(),
        }
    }

    /// Whether this host has yet to load a revision of `kind` that it should run. False where no replica would do
    /// better: the kind is suspended, its first spec is refused, or the last revision stands in for an unsigned one.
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

    pub async fn run(&self, client: &Client) -> Never {
        let changed = |_: &[&Policy]| self.changes.send_replace(());
        let kinds = self.policies.kinds.iter().map(|kind| self.follow(client, *kind));
        together!(self.objects.run(client, &changed), all_of(kinds))
    }

    async fn follow(&self, client: &Client, kind: Kind) -> Never {
        self.objects.synced().await;
        let mut changes = self.changes.subscribe();
        let policy = || self.objects.get(kind.name());
        while self.awaits_status && policy().is_some_and(|policy| policy.is_new()) {
            self.note(kind, None);
            let _ = changes.changed().await;
        }
        // Recent revisions stay in memory, so that a rollback or a resume needs no registry.
        let mut recent = VecDeque::<Arc<Revision>>::new();
        let mut retries = None;
        let mut last = Last::default();
        let mut remembered = Backup::default();
        loop {
            let (seen, before) = (policy(), self.policies.in_force(kind));
            if before.origin != Origin::PolicyDir {
                last.revision = before.revision.or(last.revision);
            }
            let stand_in = match seen.as_deref().filter(|policy| has_a_say(policy)) {
                Some(policy) => {
                    remembered = Backup::of(policy, &policy.status);
                    None
                }
                None => {
                    let pauses = backoff(Duration::from_millis(250), Duration::from_secs(5));
                    let stored = (|| Backup::read(client, kind)).retry(pauses).when(Error::is_transient).await;
                    stored
                        .as_ref()
                        .ok()
                        .filter(|stored| stored.status.current.is_some())
                        .unwrap_or(&remembered)
                        .stand_in()
                }
            };
            let followed = stand_in.as_ref().or(seen.as_deref());
            let (in_force, unloadable) = adopt(client, &self.policies, kind, followed, &last).await;
            last.refusal = unloadable.clone().filter(|failure| failure.is_untrusted);
            for revision in in_force.canary.and_then(|canary| canary.revision).into_iter().chain(in_force.revision) {
                recent.retain(|kept| kept.id != revision.id);
                recent.push_front(revision);
                recent.truncate(RECENT);
            }
            let is_pulled = |failed: &Unloadable| matches!(failed.revision.source, super::ModuleSource::Oci(_));
            retries = unloadable.as_ref().map(|failed| retries.unwrap_or_else(|| fetch::retries(is_pulled(failed))));
            let retry_after = retries.as_mut().and_then(Iterator::next);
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
