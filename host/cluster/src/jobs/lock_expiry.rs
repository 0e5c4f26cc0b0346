//! `lock-expiry`: whether a lock on a Node is still in force. The leader *reaps* (removes) expired bind locks and
//! expired locks on the keys of `--reap-locks`. On any key, the next caller takes an expired lock over.

pub(crate) mod locks;
mod rules;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use reeve_engine::lock_expiry::{self, Input, OwnerState, Verdict};
use reeve_engine::{Effects, Instant, Kind, Text, pairs};

use crate::api::Subject;
use crate::job::{About, Asker, Difference, Job, MINUTE, Queue, Report, Term, made_up};
use crate::objects::lock::{Format, holds_other_data};
use crate::objects::{BIND_KEY, Lock, Node, Pod};
use crate::state::{NodeState, Part, Scope, Source, StandingLock};
use crate::{METRICS, Never, Result};
use locks::Locks;

/// Owner pods are polled this often, not watched: locks are few and brief, and pods are many.
const OWNER_POLL: Duration = Duration::from_secs(2);
const HELD_FOR: &str = "held for ";
const EXPIRED: &str = "expired";

pub(crate) struct LockExpiry {
    /// The lock's name in [`Effects`].
    what: String,
    lock: lock_expiry::Lock,
}

impl LockExpiry {
    fn of(StandingLock { lock, since, owner, owner_pod }: &StandingLock) -> Self {
        let extra = |pod: &Pod| pairs(pod.terminating.then_some(("terminating", "true")));
        let told = lock_expiry::Lock {
            key: lock.key.as_str().into(),
            value: lock.value.as_str().into(),
            stamped: lock.stamped,
            standing_since: *since,
            owner: *owner,
            owner_pod: owner_pod.as_ref().map(|pod| reeve_engine::Pod { extra: extra(pod), ..pod.facts.clone() }),
        };
        Self { what: format!("lock {}", lock.key), lock: told }
    }
}

/// Binds ignore the label selector, so the reaping of their locks must too.
fn is_reaped(scope: &Scope, node: &Node, key: &str) -> bool {
    key == BIND_KEY || scope.reap_locks.iter().any(|reaped| reaped == key) && scope.selects(node)
}

impl Job for LockExpiry {
    const KIND: Kind = Kind::LockExpiry;
    const PARTS: &[Part] = &[Part::Locks];
    const NO_SUBJECT: &str = "The node has no lock";
    type Outcome = Verdict;

    fn is_on(_: &Scope) -> bool {
        true
    }

    fn missing(_: &Source) -> Option<&'static str> {
        None
    }

    fn subjects(state: &NodeState, _: &[Arc<Pod>], _: Instant) -> Vec<(About, Self)> {
        let subject = |standing: &StandingLock| {
            let about = About::node(state, format!("the lock {}", standing.lock.key));
            (About { pods: Vec::from_iter(standing.lock.owner.clone()), ..about }, Self::of(standing))
        };
        state.locks.iter().map(subject).collect()
    }

    fn made_up(state: &mut NodeState, now: Instant) -> Vec<(About, Self)> {
        let subject = |what: &str, key: &str, minutes: Instant, owner: OwnerState| {
            let since = now.saturating_sub(minutes * MINUTE);
            let owner_pod = (owner == OwnerState::Waiting).then(|| made_up::pod("made-up", 0, since));
            let value = Format::of(key).value(since, owner_pod.as_ref().map(Pod::id).as_ref());
            let lock = Lock { key: key.into(), value, stamped: Some(since), owner: None, token: None };
            let standing = StandingLock { lock, since, owner, owner_pod };
            (About::node(state, what), Self { what: what.into(), ..Self::of(&standing) })
        };
        vec![
            subject("a made-up lock of 1m with no owner", "gpu", 1, OwnerState::Anonymous),
            subject("a made-up lock of 6m with no owner", "gpu", 6, OwnerState::Anonymous),
            subject("a made-up lock of 10m whose owner waits", BIND_KEY, 10, OwnerState::Waiting),
        ]
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Verdict> {
        asker.ask(Input { node: state.node.facts.clone(), lock: self.lock.clone() }, &[state]).await
    }

    /// The effect includes the time left, since a lock held now may expire before the revision goes in force.
    fn effects(&self, _: &NodeState, verdict: Option<&Verdict>) -> Effects {
        let effect = |verdict: &Verdict| match verdict {
            Verdict::Expire(_) => EXPIRED.into(),
            Verdict::Hold(left) => {
                format!("{HELD_FOR}{}", humantime::format_duration(Duration::from_secs(left / 1_000_000_000)))
            }
        };
        verdict.map(|verdict| (self.what.clone(), effect(verdict))).into_iter().collect()
    }

    /// A real lock is lost by ending sooner too. Made-up locks are not, or no `ttl` could be shortened unattended.
    fn is_loss(&self, Difference { made_up, in_force, candidate, .. }: &Difference) -> bool {
        let left = |effect: &Option<String>| humantime::parse_duration(effect.as_ref()?.strip_prefix(HELD_FOR)?).ok();
        let is_sooner = left(candidate).is_some_and(|sooner| !made_up && Some(sooner) < left(in_force));
        is_sooner || in_force.is_some() && candidate.as_deref() == Some(EXPIRED)
    }

    fn explain(&self, state: &NodeState, verdict: Option<&Verdict>, _: &Report, _: Instant) -> Vec<String> {
        let leader_reaps = is_reaped(&state.scope, &state.node, &self.lock.key);
        let action = match verdict {
            Some(Verdict::Expire(_)) if leader_reaps => "The leader removes the lock.",
            Some(Verdict::Expire(_)) => "The next caller takes the lock over. The leader does not reap this key here.",
            Some(Verdict::Hold(_)) => "The lock stays, and other callers are refused.",
            None => "The lock stays, and other callers get the error.",
        };
        vec![action.into()]
    }

    async fn lead(term: &Term<'_>) -> Never {
        let Source { nodes, scope, .. } = term.source;
        let keys = &BTreeSet::from_iter(scope.reap_locks.iter().map(String::as_str).chain([BIND_KEY]));
        let reap_node = async |name: Text| {
            let Some(node) = nodes.get(&name) else { return Ok(None) };
            let reaped = keys.iter().filter(|key| is_reaped(scope, &node, key));
            for why in reaped.clone().filter_map(|key| holds_other_data(&node.facts.annotations, key)) {
                term.events.warn(Subject::node(&node), "NotALock", &format!("Check --reap-locks: {why}"));
            }
            let locks = Vec::from_iter(reaped.filter_map(|key| Lock::read(&node.facts.annotations, key)));
            let outcomes = join_all(Vec::from_iter(locks.iter().map(|lock| reap(term, &name, lock)))).await;
            Ok(outcomes.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().min())
        };
        term.reconcile::<Self, _>(&Queue::new("locks"), reap_node).await
    }
}

/// Removes the lock that the watch shows as `watched`, if it has expired. Returns when to look again.
async fn reap(term: &Term<'_>, node: &str, watched: &Lock) -> Result<Option<Duration>> {
    let (Term { client, policies, events, source, .. }, key) = (term, &watched.key);
    // Nearly every bind lock is given back within this time, and needs no read.
    let age = watched.stamped.map(|stamped| Duration::from_nanos(client.now().abs_diff(stamped)));
    if let Some(left) = age.and_then(|age| OWNER_POLL.checked_sub(age)).filter(|_| key == BIND_KEY) {
        return Ok(Some(left));
    }
    let Some((metadata, standing)) = source.read_lock(node, key).await? else { return Ok(None) };
    let (state, asker) = (NodeState::of_metadata(&metadata), Asker::live(client, policies, Kind::LockExpiry));
    let next_poll = if standing.lock.owner.is_some() { OWNER_POLL } else { Duration::MAX };
    let reason = match term.evaluate(&LockExpiry::of(&standing), &state, &asker).await? {
        Verdict::Hold(left) => return Ok(Some(Duration::from_nanos(left).min(next_poll))),
        Verdict::Expire(reason) => reason,
    };
    Locks::new(client, policies).remove(&metadata, &standing).await?;
    if !client.is_dry_run {
        METRICS.locks_expired.inc();
        // No Event for a finished bind: with a device plugin that never releases the lock, every bind ends here.
        if key != BIND_KEY || standing.owner != OwnerState::Done {
            events.done(Subject::node(&state.node), "LockExpired", &format!("Removed the lock {key}: {reason}"));
        }
    }
    Ok(None)
}
