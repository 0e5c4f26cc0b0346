//! The last ten revisions of a Policy, and what became of each. No I/O.

use reeve_engine::{Instant, Kind, format_instant};
use serde::{Deserialize, Serialize};

use super::status::{PinnedRevision, Status};

const KEPT: usize = 10;
pub(crate) const IN_FORCE: &str = "InForce";
/// It was in force, until a newer one was.
pub(crate) const REPLACED: &str = "Replaced";
pub(crate) const ROLLED_BACK: &str = "RolledBack";
/// The spec changed before it was in force everywhere.
pub(crate) const SUPERSEDED: &str = "Superseded";
pub(crate) const FAILING: &str = "Failing";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Entry {
    pub number: u32,
    /// Empty for a revision that was there before the history began.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub time: String,
    #[serde(flatten)]
    pub by: Attribution,
    /// One of the constants above, or the phase of its rollout.
    pub outcome: String,
    pub revision: PinnedRevision,
}

/// Who wrote a spec, and why, as far as that is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Attribution {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub author: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

impl Status {
    /// Gives a status that has no history, as 0.1.0 stored it, one of its two revisions.
    pub fn begin_history(&mut self) {
        if !self.history.is_empty() {
            return;
        }
        let entry = |pinned: &Option<PinnedRevision>, outcome: &str| {
            pinned.clone().map(|revision| Entry { revision, outcome: outcome.into(), ..Entry::default() })
        };
        let went_back = self.is_rolled_back() && self.current.as_ref().is_some_and(|it| !self.spec_is(it));
        let entries = match went_back {
            true => [entry(&self.current, IN_FORCE), entry(&self.previous, ROLLED_BACK)],
            false => [entry(&self.previous, REPLACED), entry(&self.current, IN_FORCE)],
        };
        self.history =
            entries.into_iter().flatten().zip(1..).map(|(entry, number)| Entry { number, ..entry }).collect();
    }

    /// Adds a revision, and returns its number.
    pub fn record(&mut self, kind: Kind, revision: PinnedRevision, by: Attribution, now: Instant) -> u32 {
        let number = self.history.last().map_or(1, |last| last.number.saturating_add(1));
        if self.history.len() >= KEPT {
            // A run of bad specs must not push out the revision in force, or the one that a rollback returns to.
            let previous = self.previous.as_ref().and_then(|previous| self.number_of(kind, previous));
            let oldest = self.history.iter().position(|it| it.outcome != IN_FORCE && Some(it.number) != previous);
            self.history.remove(oldest.unwrap_or(0));
        }
        let time = format_instant(now - now % 1_000_000_000);
        self.history.push(Entry { number, time, by, outcome: String::new(), revision });
        number
    }

    /// Of the last entry of that revision.
    pub fn number_of(&self, kind: Kind, revision: &PinnedRevision) -> Option<u32> {
        let is_it = |entry: &&Entry| entry.revision.is_same(revision, kind) && entry.outcome != FAILING;
        self.history.iter().rev().find(is_it).map(|entry| entry.number)
    }

    pub fn set_outcome(&mut self, number: u32, outcome: &str) {
        if let Some(entry) = self.history.iter_mut().find(|entry| entry.number == number) {
            entry.outcome = outcome.into();
        }
    }

    /// Makes `revision` the current one. The one that was gets the outcome `displaced`.
    pub fn put_in_force(&mut self, revision: PinnedRevision, number: Option<u32>, displaced: &str) {
        for entry in &mut self.history {
            if Some(entry.number) == number {
                entry.outcome = IN_FORCE.into();
            } else if entry.outcome == IN_FORCE {
                entry.outcome = displaced.into();
            }
        }
        self.previous = self.current.replace(revision);
    }

    /// Ends the rollout, if there is one. If it was still under way, its revision gets `outcome`.
    pub fn drop_rollout(&mut self, outcome: &str) {
        if let Some(rollout) = self.rollout.take().filter(|rollout| rollout.is_under_way()) {
            self.set_outcome(rollout.number, outcome);
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::policy::spec::ModuleSource;

    pub fn pinned(digest: &str) -> PinnedRevision {
        let source = ModuleSource::ConfigMap { name: digest.into(), key: String::new() };
        let info = reeve_engine::RevisionInfo { id: digest.into(), ..Default::default() };
        PinnedRevision { digest: digest.into(), info, source, ..PinnedRevision::default() }
    }

    /// As 0.1.0 stored it: `b` is in force, after `a`.
    pub fn b_after_a() -> Status {
        let mut status = Status { current: Some(pinned("b")), previous: Some(pinned("a")), ..Status::default() };
        status.begin_history();
        status
    }

    #[test]
    fn a_run_of_failing_specs_pushes_out_neither_the_current_nor_the_previous_revision() {
        let mut status = b_after_a();
        for attempt in 0..12 {
            let number = status.record(Kind::Taints, pinned(&attempt.to_string()), Attribution::default(), 0);
            status.set_outcome(number, FAILING);
        }
        assert!(status.history.iter().map(|entry| entry.number).eq([1, 2].into_iter().chain(7..=14)));
    }
}
