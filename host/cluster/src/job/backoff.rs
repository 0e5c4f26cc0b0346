//! Backs off from writes that never settle: another writer undoes them, or the policy keeps changing its answer.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::{Duration, Instant};

use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use reeve_engine::Text;
use serde::{Deserialize, Serialize};

use super::Term;
use crate::api::{CNRS, Client, Subject, limiter};
use crate::objects::{MANAGER, Manager};

/// A streak is paused from this length on. A shorter streak can be a coincidence.
const TOLERATED: u32 = 3;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(900);
/// A write that is due this soon after a pause was most likely caused by the previous write.
const AT_ONCE: Duration = Duration::from_secs(2);

/// A limit over all objects on repeats: different writes that follow from unchanged facts.
const REPEATS_PER_SECOND: f64 = 8.0;
const REPEATS_AT_ONCE: u32 = 4;

#[derive(smart_default::SmartDefault)]
pub(crate) struct WriteBackoff {
    /// By the name of the object.
    streaks: Mutex<HashMap<Text, Streak>>,
    #[default(limiter(REPEATS_PER_SECOND, REPEATS_AT_ONCE))]
    repeats: Option<DefaultDirectRateLimiter>,
}

/// A write, and the facts that it was decided on, as hashes.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    patch: u64,
    facts: u64,
}

struct Streak {
    last: Attempt,
    written: Instant,
    /// How many writes in a row were identical, or followed at once on unchanged facts.
    length: u32,
    /// The next write was due at once, but had to wait for the limit on repeats.
    delayed: bool,
    /// Why a write of this streak was paused.
    cause: Option<Cause>,
}

pub(crate) struct Pause {
    pub left: Duration,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// The very same write is needed again, so someone undid it.
    Undone,
    NeverSettles,
    /// Other objects have used up the limit on repeats. This object may be fine.
    Limited,
}

impl Attempt {
    pub fn new(patch: impl Hash, facts: impl Hash) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        Self { patch: hasher.hash_one(patch), facts: hasher.hash_one(facts) }
    }
}

impl Streak {
    fn pause(&self) -> Duration {
        let doublings = self.length.checked_sub(TOLERATED);
        doublings.map_or(Duration::ZERO, |count| Duration::from_secs(1 << count.min(16)).min(LONGEST_PAUSE))
    }

    fn goes_on_with(&self, next: Attempt) -> bool {
        let elapsed = self.written.elapsed();
        next.patch == self.last.patch && elapsed < FORGOTTEN_AFTER
            || next.facts == self.last.facts && (self.delayed || elapsed < self.pause() + AT_ONCE)
    }
}

impl WriteBackoff {
    pub fn pause(&self, name: &str, next: Attempt) -> Option<Pause> {
        let mut streaks = self.streaks.lock();
        let streak = streaks.get_mut(name)?;
        let (goes_on, is_same_write) = (streak.goes_on_with(next), next.patch == streak.last.patch);
        if let Some(left) = streak.pause().checked_sub(streak.written.elapsed()).filter(|_| goes_on) {
            let cause = *streak.cause.insert(if is_same_write { Cause::Undone } else { Cause::NeverSettles });
            return Some(Pause { left, cause });
        }
        // The pauses are for each object, so many objects together could still flood the API server.
        let is_repeat = next.facts == streak.last.facts && !is_same_write;
        if is_repeat && self.repeats.as_ref().is_some_and(|limit| limit.check().is_err()) {
            streak.delayed = goes_on;
            return Some(Pause { left: Duration::from_millis(fastrand::u64(1000..3000)), cause: Cause::Limited });
        }
        None
    }

    pub fn wrote(&self, client: &Client, name: &Text, last: Attempt) {
        if !client.is_dry_run {
            let mut streaks = self.streaks.lock();
            let earlier = streaks.get(name).filter(|streak| streak.goes_on_with(last));
            let (length, cause) = earlier.map_or((1, None), |streak| (streak.length + 1, streak.cause));
            streaks.insert(name.clone(), Streak { last, written: Instant::now(), length, delayed: false, cause });
        }
    }

    /// The objects whose writes are being paused.
    pub fn paused(&self) -> BTreeMap<Text, Cause> {
        let cause = |streak: &Streak| streak.cause.filter(|_| streak.written.elapsed() < streak.pause() + AT_ONCE);
        self.streaks.lock().iter().filter_map(|(name, streak)| Some((name.clone(), cause(streak)?))).collect()
    }

    pub fn forget(&self, name: &str) {
        self.streaks.lock().remove(name);
    }
}

impl Cause {
    pub fn describe(&self) -> String {
        let is_undone = *self == Self::Undone;
        let why = if is_undone { "another writer keeps undoing this write" } else { "each write calls for another" };
        format!("Backoff: {why}, so it waits up to five minutes between them.")
    }
}

impl Pause {
    /// Explains the pause in an Event on `subject`. `what` is the part of the CNR `name` that keeps being rewritten.
    pub async fn warn(&self, term: &Term<'_>, subject: Subject, name: &str, what: &str) {
        let (reason, why) = match self.cause {
            Cause::Limited => return,
            Cause::NeverSettles => ("WritesNeverSettle", format!("Each write of {what} calls for another")),
            Cause::Undone => {
                let writer = other_writer(&term.client, name).await;
                ("WriteUndone", format!("Another writer, {writer}, keeps undoing reeve's write of {what}"))
            }
        };
        term.events.warn(subject, reason, &format!("{why}; writing less often"));
    }
}

async fn other_writer(client: &Client, cnr: &str) -> String {
    let managers = client.read(&CNRS.named(cnr).metadata_only(true)).await.and_then(|reply| reply.managers());
    let is_rival = |manager: &&Manager| manager.name != MANAGER && manager.subresource.is_empty();
    // `managedFields` keeps no trace of a writer that only removes.
    let latest = managers.iter().flatten().filter(is_rival).max_by_key(|manager| manager.time);
    latest.map_or("which only the audit log can name".into(), |manager| format!("most likely {}", manager.name))
}
