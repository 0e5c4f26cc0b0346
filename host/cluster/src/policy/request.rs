//! `promote` and `rollback`. The command leaves a request in the status, and the leader carries it out. No I/O.
//!
//! So the leader can load a revision before any host is told to run it, and a repeated request is carried out once.

use reeve_engine::Kind;
use serde::{Deserialize, Serialize};

use super::history::{FAILING, ROLLED_BACK};
use super::status::{ACCEPTED, PinnedRevision, Reason, Status};
use crate::error::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Request {
    pub id: String,
    /// Of the spec that the caller saw. A newer spec cancels the request.
    pub generation: i64,
    pub author: String,
    pub action: Action,
    /// For a rollback: a number in the history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<u32>,
    pub answered: bool,
    /// Why it was not carried out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// That is because a signature is lacking.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Action {
    Promote,
    PromoteAll,
    Rollback,
    /// One that a later release adds.
    #[default]
    #[serde(other)]
    Unknown,
}

/// Where a rollback goes.
pub(crate) struct Target {
    pub revision: PinnedRevision,
    number: Option<u32>,
}

impl Status {
    /// Why there is nothing to promote.
    pub fn check_promotion(&self, kind: Kind, to_all: bool) -> Result<()> {
        match &self.rollout {
            None => Err(Error::Refused(format!(
                "Policy {kind} has no rollout to promote; see `reeve policy history {kind}`"
            ))),
            Some(rollout) if !rollout.is_under_way() => {
                Err(Error::Refused(format!("{}; apply it again to retry", rollout.message)))
            }
            Some(rollout) if rollout.phase == Reason::NoNodes && !to_all => {
                Err(Error::Refused(format!("{}, or promote with --all", rollout.message)))
            }
            Some(_) => Ok(()),
        }
    }

    /// None: the current revision stays, and only the spec's is set aside. So a rollback that comes just after the
    /// leader has undone a rollout, or while it still tries the spec, does not go back one further.
    pub fn rollback_target(&self, kind: Kind, to: Option<u32>) -> Result<Option<Target>> {
        let target = match to {
            Some(number) => {
                let advice = format!("see `reeve policy history {kind}`");
                let entry = self.history.iter().find(|entry| entry.number == number);
                let entry =
                    entry.ok_or_else(|| Error::Refused(format!("Policy {kind} has no revision {number}; {advice}")))?;
                if entry.outcome == FAILING {
                    return Err(Error::Refused(format!("revision {number} failed its trial; apply it again to retry")));
                }
                Target { revision: entry.revision.clone(), number: Some(number) }
            }
            None if self.rollout.is_some() || self.is_untried() => return Ok(None),
            None => {
                let revision = self.previous.clone().ok_or(Error::NoEarlierRevision { kind })?;
                Target { number: self.number_of(kind, &revision), revision }
            }
        };
        Ok(Some(target).filter(|it| !self.current.as_ref().is_some_and(|current| current.is_same(&it.revision, kind))))
    }

    /// The spec is newer than the current revision, and the leader has not reported on it.
    fn is_untried(&self) -> bool {
        self.current.is_some() && self.condition(ACCEPTED).is_none() && !self.is_rolled_back()
    }

    /// Sets the spec of this `generation` aside, unless that leads back to the spec's own revision.
    pub fn roll_back(&mut self, target: Option<Target>, generation: i64) {
        self.drop_rollout(ROLLED_BACK);
        if let Some(Target { revision, number }) = target {
            self.put_in_force(revision, number, ROLLED_BACK);
        }
        let is_spec =
            self.observed_generation == generation && self.current.as_ref().is_some_and(|it| self.spec_is(it));
        self.rolled_back_generation = (!is_spec).then_some(generation);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::history::tests::{b_after_a, pinned};
    use crate::policy::progress::RolloutStatus;
    use crate::policy::status::accepted;

    fn roll_back(status: &mut Status) -> (String, bool) {
        status.roll_back(status.rollback_target(Kind::Taints, None).unwrap(), 0);
        (status.current.clone().unwrap().digest, status.is_rolled_back())
    }

    #[test]
    fn a_second_rollback_returns_to_the_spec() {
        let mut status = b_after_a();
        status.set_condition(ACCEPTED, Reason::Loaded, &accepted(&pinned("b")), 0);
        assert_eq!([roll_back(&mut status), roll_back(&mut status)], [("a".into(), true), ("b".into(), false)]);
    }

    #[test]
    fn a_rollback_during_the_trial_keeps_the_current_revision() {
        assert_eq!(roll_back(&mut b_after_a()), ("b".into(), true));
    }

    #[test]
    fn a_rollback_just_after_the_leader_undid_a_rollout_goes_no_further() {
        let rollout = RolloutStatus { phase: Reason::Undone, ..RolloutStatus::default() };
        assert_eq!(roll_back(&mut Status { rollout: Some(rollout), ..b_after_a() }), ("b".into(), true));
    }
}
