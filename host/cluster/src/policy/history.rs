//! The last ten revisions of a Policy, and what became of each. No I/O.

use reeve_engine::{Instant, Kind, Lookup, format_instant, one_line};
use serde::{Deserialize, Serialize};

use super::spec::{MAX_REVISION, stored_size};
use super::{PinnedRevision, Status};
use crate::objects::{Manager, Meta};

const KEPT: usize = 10;
/// Room for the three entries that are never dropped: the newest, the current and the previous revision.
const KEPT_BYTES: usize = 3 * MAX_REVISION + (16 << 10);
/// The annotation that `reeve policy apply` leaves.
pub(crate) const APPLIED: &str = "reeve.dev/applied";
/// Kubernetes' usual annotation for the reason of a change. Other writers may set it.
pub(crate) const CHANGE_CAUSE: &str = "kubernetes.io/change-cause";

// The outcomes of a revision, beside the phases of a rollout.
pub(crate) const IN_FORCE: &str = "InForce";
/// A newer revision went in force.
pub(crate) const REPLACED: &str = "Replaced";
pub(crate) const ROLLED_BACK: &str = "RolledBack";
/// The spec changed before the revision was in force everywhere.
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
    /// The revision has been in force everywhere. The outcome `RolledBack` alone does not tell.
    #[serde(rename = "wasInForce", skip_serializing_if = "std::ops::Not::not")]
    pub was_in_force: bool,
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

/// The value of [`APPLIED`]. It counts only for the spec that it names, so a later sync from Git does not inherit it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Applied {
    pub spec_digest: String,
    #[serde(flatten)]
    pub by: Attribution,
}

impl Attribution {
    /// Reads [`APPLIED`] if it names this spec; otherwise the spec's last field manager and [`CHANGE_CAUSE`].
    pub fn of(metadata: &Meta, managers: &[Manager], spec_digest: &str) -> Self {
        let applied = metadata.annotations.value(APPLIED).and_then(|text| serde_json::from_str::<Applied>(text).ok());
        if let Some(Applied { by, .. }) = applied.filter(|applied| applied.spec_digest == spec_digest) {
            return Self { author: one_line(&by.author), reason: one_line(&by.reason) };
        }
        let writers = managers.iter().filter(|manager| manager.wrote_spec());
        let author = writers.max_by_key(|writer| writer.time).map_or("", |writer| &writer.name);
        let reason = metadata.annotations.value(CHANGE_CAUSE).unwrap_or_default();
        Self { author: one_line(author), reason: one_line(reason) }
    }
}

impl Status {
    /// Fills an empty history from `current` and `previous`.
    pub fn begin_history(&mut self) {
        if !self.history.is_empty() {
            return;
        }
        let entry = |pinned: &Option<PinnedRevision>, outcome: &str| {
            pinned.clone().map(|revision| Entry { revision, outcome: outcome.into(), ..Entry::default() })
        };
        let went_back = self.is_rolled_back() && !self.spec_is_current();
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
        let time = format_instant(now - now % 1_000_000_000);
        // A run of bad specs must not push out the revision in force, or the revision that a rollback returns to.
        let previous = self.previous.as_ref().and_then(|previous| self.number_of(kind, previous));
        self.history.push(Entry { number, time, by, outcome: String::new(), revision, was_in_force: false });
        let may_go =
            |entry: &Entry| entry.outcome != IN_FORCE && Some(entry.number) != previous && entry.number != number;
        while (self.history.len() > KEPT || stored_size(&self.history) > KEPT_BYTES)
            && let Some(oldest) = self.history.iter().position(may_go)
        {
            self.history.remove(oldest);
        }
        number
    }

    /// The number of a revision's last entry.
    pub fn number_of(&self, kind: Kind, revision: &PinnedRevision) -> Option<u32> {
        let is_it = |entry: &&Entry| entry.revision.is_same(revision, kind) && entry.outcome != FAILING;
        self.history.iter().rev().find(is_it).map(|entry| entry.number)
    }

    /// Whether the entry `number` is known to have been in force everywhere. Another entry of the same revision does not
    /// count: the fleet may have changed, so that this entry was held.
    pub fn was_in_force(&self, kind: Kind, number: u32) -> bool {
        let is_previous =
            |entry: &Entry| self.previous.as_ref().is_some_and(|previous| previous.is_same(&entry.revision, kind));
        let mut named = self.history.iter().filter(|entry| entry.number == number);
        named.any(|entry| {
            entry.was_in_force || entry.outcome == REPLACED || entry.outcome == ROLLED_BACK && is_previous(entry)
        })
    }

    pub fn set_outcome(&mut self, number: u32, outcome: &str) {
        if let Some(entry) = self.history.iter_mut().find(|entry| entry.number == number) {
            entry.outcome = outcome.into();
        }
    }

    /// Makes `revision` current. The revision that was current gets the outcome `displaced`.
    pub fn put_in_force(&mut self, revision: PinnedRevision, number: Option<u32>, displaced: &str) {
        for entry in &mut self.history {
            if Some(entry.number) == number {
                entry.outcome = IN_FORCE.into();
            } else if entry.outcome == IN_FORCE {
                (entry.outcome, entry.was_in_force) = (displaced.into(), true);
            }
        }
        self.previous = self.current.replace(revision);
    }

    /// Ends any rollout. If the rollout was still under way, its revision gets `outcome`.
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

    /// A status that was stored without a history: `b` is in force, after `a`.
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
