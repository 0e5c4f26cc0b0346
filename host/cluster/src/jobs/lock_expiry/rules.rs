//! What a caller may do about an existing lock, given the verdict of `lock-expiry`. No I/O.

use std::time::Duration;

use reeve_engine::lock_expiry::{OwnerState, Verdict};
use reeve_engine::{Instant, one_line};

use crate::Error;
use crate::jobs::{Claim, Proof};
use crate::objects::lock::{Format, Holder};
use crate::objects::{BIND_KEY, Lock, PodId};

#[derive(Debug, PartialEq)]
pub(crate) enum Acquire {
    /// Another caller holds the lock, for up to this many nanoseconds.
    Wait(u64),
    /// The lock has expired.
    TakeOver,
    /// The caller holds the lock already, with this token. Nothing is written.
    AlreadyHeld(String),
    /// The caller holds the lock already. This call is recorded on the lock.
    Reenter,
}

pub(crate) fn acquire(lock: &Lock, owner: OwnerState, verdict: &Verdict, caller: Option<&PodId>) -> Acquire {
    let is_callers = caller.is_some_and(|pod| lock.is_owned_by(pod));
    match (verdict, is_callers) {
        (Verdict::Hold(left), false) => Acquire::Wait(*left),
        (Verdict::Expire(_), false) => Acquire::TakeOver,
        // The caller's own lock has expired, so anyone could take it. Taking it over renews its timestamp.
        (Verdict::Expire(_), true) if owner != OwnerState::Done => Acquire::TakeOver,
        // Two replicas may be binding the same pod. Writing here makes a release by the other replica conflict.
        (_, true) if lock.key == BIND_KEY => Acquire::Reenter,
        (_, true) => lock.token.clone().map_or(Acquire::Reenter, Acquire::AlreadyHeld),
    }
}

/// The record of a lock that `call` takes now.
pub(crate) fn holder(key: &str, claim: &Claim, call: &str, now: Instant) -> Holder {
    Holder {
        value: claim.format.unwrap_or(Format::of(key)).value(now, claim.owner.as_ref()),
        token: call.into(),
        owner: claim.owner.as_ref().map(PodId::to_string),
        uid: claim.owner.as_ref().and_then(|owner| owner.uid.clone()),
        call: call.into(),
    }
}

pub(crate) fn may_release(lock: &Lock, proof: &Proof) -> bool {
    match proof {
        Proof::Token(token) => lock.token.as_ref() == Some(token),
        Proof::Owner(pod) => lock.is_owned_by(pod),
        Proof::None => lock.token.is_none() && lock.owner.is_none(),
        Proof::Force => true,
    }
}

fn holder_of(lock: &Lock) -> String {
    match (&lock.owner, &lock.token) {
        (Some(owner), _) => format!("pod {owner}"),
        (None, Some(_)) => "the caller that has its token".into(),
        (None, None) if lock.stamped.is_none() => format!("the unreadable value {:?}", one_line(&lock.value)),
        (None, None) => "a writer that left no name".into(),
    }
}

pub(crate) fn held(node: &str, lock: &Lock, left: u64) -> Error {
    let left = humantime::format_duration(Duration::from_secs(left.div_ceil(1_000_000_000)));
    let (key, holder) = (&lock.key, holder_of(lock));
    Error::Refused(format!("lock {key} on node {node} is held by {holder}, for up to {left} more; wait for it"))
}

pub(crate) fn lost(node: &str, key: &str, standing: Option<&Lock>) -> Error {
    let now = standing.map(|lock| format!(", and it is held by {}", holder_of(lock))).unwrap_or_default();
    let advice = "check the work that it guarded";
    Error::Refused(format!("lock {key} on node {node} was lost: another program ended it{now}; {advice}"))
}

pub(crate) fn not_yours(node: &str, lock: &Lock, advice: &str) -> Error {
    Error::Refused(format!("lock {} on node {node} is held by {}; {advice}", lock.key, holder_of(lock)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pod(uid: &str) -> PodId {
        PodId::new("default", "web").with_uid(Some(uid))
    }

    fn lock(key: &str) -> Lock {
        Lock { key: key.into(), value: String::new(), stamped: None, owner: Some(pod("1")), token: Some("t".into()) }
    }

    #[test]
    fn only_its_owner_enters_a_lock_that_has_not_expired() {
        let (hold, expire) = (Verdict::Hold(7), Verdict::Expire(String::new()));
        let cases = [
            ("gpu", &hold, OwnerState::Unbound, "2", Acquire::Wait(7)),
            ("gpu", &expire, OwnerState::Done, "2", Acquire::TakeOver),
            ("gpu", &hold, OwnerState::Unbound, "1", Acquire::AlreadyHeld("t".into())),
            ("gpu", &expire, OwnerState::Unbound, "1", Acquire::TakeOver),
            ("gpu", &expire, OwnerState::Done, "1", Acquire::AlreadyHeld("t".into())),
            (BIND_KEY, &hold, OwnerState::Unbound, "1", Acquire::Reenter),
        ];
        for (key, verdict, owner, uid, expected) in cases {
            assert_eq!(acquire(&lock(key), owner, verdict, Some(&pod(uid))), expected, "{key} {verdict:?} {uid}");
        }
    }

    #[test]
    fn a_release_needs_the_token_or_the_very_owner() {
        let proofs = [Proof::Token("t".into()), Proof::Owner(pod("1")), Proof::Force];
        assert!(proofs.iter().all(|proof| may_release(&lock("gpu"), proof)));
        let proofs = [Proof::Token("u".into()), Proof::Owner(pod("2")), Proof::None];
        assert!(!proofs.iter().any(|proof| may_release(&lock("gpu"), proof)));
    }
}
