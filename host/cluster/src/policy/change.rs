//! From a Policy, the outcome of loading its spec, and what the leader runs, to its next status. No I/O.

use reeve_engine::{Instant, Kind};

use super::history::SUPERSEDED;
use super::object::Policy;
use super::status::{ACCEPTED, ConditionExt, PinnedRevision, READY, Reason, Status};
use crate::error::Error;

/// Whether a host runs the revisions that a status names.
#[derive(PartialEq)]
pub(crate) enum HostState {
    /// The current revision as this build describes it, which for a built-in can be newer than the status says.
    Runs(String),
    Loading,
    CannotLoad(Box<Unloadable>),
    Suspended,
    /// Its `--policy-dir` has this kind.
    Overridden,
}

/// A revision that a host should run and cannot load.
#[derive(Clone, PartialEq)]
pub(crate) struct Unloadable {
    pub revision: PinnedRevision,
    pub why: String,
    /// It lacks a signature, which trying again is not likely to mend.
    pub is_untrusted: bool,
}

/// Whether a spec that failed to load is bad for good, or worth trying again.
pub(crate) fn reason_for(error: &Error) -> Reason {
    match error {
        Error::Load(_) | Error::Refused(_) | Error::Invalid(_) => Reason::Refused,
        _ => Reason::Unavailable,
    }
}

/// The status, brought up to the Policy's generation. A new spec ends a rollback and a rollout; a change of `suspend`
/// alone does not.
pub(crate) fn observe(policy: &Policy) -> Status {
    let (mut status, digest) = (policy.status.clone(), policy.spec.digest());
    let (last, generation) = (status.observed_generation, policy.generation);
    status.begin_history();
    if status.spec_digest.as_ref().map_or(last == generation, |last| *last == digest) {
        let conditions = status.conditions.iter_mut().filter(|it| [ACCEPTED, READY].contains(&&*it.type_));
        let generations = conditions.map(|it| &mut it.observed_generation).chain([&mut status.rolled_back_generation]);
        generations.filter(|it| **it == Some(last)).for_each(|it| *it = Some(generation));
    } else {
        status.drop_rollout(SUPERSEDED);
        status.request.take_if(|request| request.generation != generation);
    }
    status.rolled_back_generation.take_if(|rolled_back| *rolled_back != generation);
    Status { observed_generation: generation, spec_digest: Some(digest), ..status }
}

/// Notes that the spec has loaded as `pinned`. True if that is a new revision, which needs a trial.
pub(crate) fn accept(status: &mut Status, kind: Kind, pinned: &PinnedRevision) -> bool {
    status.repin(kind, pinned);
    if status.rollout.as_ref().is_some_and(|rollout| rollout.revision == *pinned) {
        return false;
    }
    status.drop_rollout(SUPERSEDED);
    status.current.as_ref() != Some(pinned)
}

/// Sets `Ready`, and returns its reason and message.
pub(crate) fn set_ready(status: &mut Status, kind: Kind, leader: HostState, now: Instant) -> (Reason, String) {
    let failure = status.condition(ACCEPTED).filter(|it| !it.is_true() && !status.is_rolled_back());
    let reason_of =
        |failure| [Reason::Refused, Reason::Failing].into_iter().find(|it| ConditionExt::has_reason(failure, *it));
    let (reason, message) = match (failure, leader, &status.rollout) {
        (failure, HostState::Suspended, rollout) => {
            let until = format!("No decisions are made until `reeve policy resume {kind}`");
            let next = status.current.iter().map(|current| format!("Then {current} is in force"));
            let of_the_spec = failure.map(|it| &it.message).or(rollout.as_ref().map(|it| &it.message));
            (Reason::Suspended, Vec::from_iter([until].into_iter().chain(next).chain(of_the_spec.cloned())).join(". "))
        }
        (Some(failure), HostState::CannotLoad(it), _) if it.is_untrusted => {
            let of_the_spec =
                Some(format!(". The spec: {}", failure.message)).filter(|_| !it.why.ends_with(&failure.message));
            (reason_of(failure).unwrap_or(Reason::Unavailable), it.why + &of_the_spec.unwrap_or_default())
        }
        (Some(failure), ..) => (reason_of(failure).unwrap_or(Reason::Unavailable), failure.message.clone()),
        (None, HostState::Overridden, _) => {
            (Reason::Overridden, "The controller's --policy-dir has a file for this kind, which wins".into())
        }
        (None, HostState::Runs(_), Some(rollout)) => (rollout.phase, rollout.message.clone()),
        (None, HostState::Runs(revision), None) if status.is_rolled_back() => {
            (Reason::RolledBack, format!("Rolled back to {revision}, until the spec changes"))
        }
        (None, HostState::Runs(revision), None) => (Reason::Running, format!("{revision} is in force")),
        (None, HostState::CannotLoad(it), _) if it.is_untrusted => (Reason::Refused, it.why),
        (None, HostState::CannotLoad(it), _) => (Reason::Unavailable, it.why),
        (None, HostState::Loading, _) => (Reason::Loading, "The revision is being put in force".into()),
    };
    status.set_condition(READY, reason, &message, now);
    (reason, message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::history::tests::{b_after_a, pinned};
    use crate::policy::progress::RolloutStatus;
    use crate::policy::spec::ModuleSource;

    #[test]
    fn only_other_bytes_need_a_trial() {
        let moved = PinnedRevision { source: ModuleSource::Oci(Default::default()), ..pinned("b") };
        let mut status = b_after_a();
        assert!(!accept(&mut status, Kind::Taints, &moved) && accept(&mut status, Kind::Taints, &pinned("c")));
        assert_eq!([status.current, status.previous], [Some(moved), Some(pinned("a"))]);
    }

    #[test]
    fn a_spec_that_does_not_load_is_not_ready_until_it_is_rolled_back() {
        let mut status = b_after_a();
        status.set_condition(ACCEPTED, Reason::Refused, "junk", 0);
        assert_eq!(
            set_ready(&mut status, Kind::Taints, HostState::Runs("b".into()), 0),
            (Reason::Refused, "junk".into())
        );
        status.rolled_back_generation = Some(0);
        assert_eq!(set_ready(&mut status, Kind::Taints, HostState::Runs("a".into()), 0).0, Reason::RolledBack);
    }

    #[test]
    fn suspending_ends_neither_a_rollback_nor_a_rollout_and_a_new_spec_ends_both() {
        let mut policy = Policy { generation: 1, ..Policy::default() };
        policy.status = observe(&policy);
        (policy.status.rolled_back_generation, policy.status.rollout) = (Some(1), Some(RolloutStatus::default()));
        (policy.generation, policy.spec.suspend) = (2, Some(true));
        policy.status = observe(&policy);
        assert!(policy.status.is_rolled_back() && policy.status.rollout.is_some());
        policy.generation = 3;
        policy.spec.settings.insert("evict".into(), true.into());
        assert_eq!((observe(&policy).rolled_back_generation, observe(&policy).rollout), (None, None));
    }

    #[test]
    fn the_same_state_at_a_later_time_is_the_same_status() {
        let mut status = Status::default();
        set_ready(&mut status, Kind::Taints, HostState::Loading, 1_500_000_000);
        let stored: Status = serde_json::from_value(serde_json::json!(status)).unwrap();
        set_ready(&mut status, Kind::Taints, HostState::Loading, 9_000_000_000);
        assert_eq!(status, stored);
    }
}
