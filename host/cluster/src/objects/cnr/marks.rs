//! Marks: a label for each of reeve's taints, since Katalyst's agent can erase the annotation that lists the taints.
//!
//! Katalyst's agent can also write a removed taint back from its cache, so a mark outlasts its taint. A mark's value is
//! empty while the taint stands, and afterwards the time of the removal, in seconds.

use std::collections::BTreeMap;
use std::time::Duration;

use reeve_engine::taints::Taint;
use reeve_engine::{Instant, Lookup};

use super::taints::STOCK;
use crate::objects::Cnr;

pub(crate) const PREFIX: &str = "taint.reeve.dev/";
/// How long a mark outlasts its taint. Katalyst's agent renews its cache at least every 7.5 minutes.
const KEPT_SECONDS: i64 = 600;
const SECOND: Instant = 1_000_000_000;

fn key(identity: [&str; 3]) -> String {
    let digest = reeve_engine::digest(identity.join(" ").as_bytes());
    format!("{PREFIX}{}", &digest[digest.len() - 16..])
}

/// The seconds until the mark of a removed taint expires.
fn seconds_left(value: &str, now: Instant) -> i64 {
    value.parse::<i64>().map_or(0, |removed| removed.saturating_add(KEPT_SECONDS).saturating_sub(now / SECOND))
}

/// Whether `changes` only add the stock taint's mark. That taint is adopted anyway, so its mark is not worth a write.
pub(crate) fn only_marks_stock(changes: &BTreeMap<String, Option<String>>) -> bool {
    changes.iter().all(|(changed, value)| value.as_deref() == Some("") && *changed == key(STOCK))
}

impl Cnr {
    fn mark(&self, taint: &Taint) -> Option<&str> {
        self.marks.first().and_then(|_| self.marks.value(&key(taint.identity())))
    }

    pub(crate) fn is_marked(&self, taint: &Taint, now: Instant) -> bool {
        self.mark(taint).is_some_and(|value| value.is_empty() || seconds_left(value, now) > 0)
    }

    /// Whether reeve has removed `taint` before, and not added it since.
    pub fn was_removed(&self, taint: &Taint) -> bool {
        self.mark(taint).is_some_and(|value| !value.is_empty())
    }

    /// The labels to merge in when reeve's taints change from `before` to `after`.
    pub fn mark_changes(&self, before: &[Taint], after: &[Taint], now: Instant) -> BTreeMap<String, Option<String>> {
        let removed = || Some((now / SECOND).to_string());
        let mut marks = BTreeMap::new();
        for (key, value) in self.marks.iter() {
            let kept = (seconds_left(value, now) > 0).then(|| value.to_string());
            marks.insert(key.to_string(), if value.is_empty() { removed() } else { kept });
        }
        // Keep the time of the first removal, so that the mark expires and another writer can own an equal taint.
        let for_the_first_time = before.iter().filter(|taint| !self.was_removed(taint));
        marks.extend(for_the_first_time.map(|taint| (key(taint.identity()), removed())));
        marks.extend(after.iter().map(|taint| (key(taint.identity()), Some(String::new()))));
        marks.retain(|key, value| self.marks.value(key) != value.as_deref());
        marks
    }

    pub fn next_mark_due(&self, now: Instant) -> Option<Duration> {
        let of_removed = self.marks.iter().filter(|(_, value)| !value.is_empty());
        of_removed.map(|(_, value)| Duration::from_secs(seconds_left(value, now).max(0).unsigned_abs())).min()
    }
}
