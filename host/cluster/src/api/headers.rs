//! Two headers of the API server's responses: `Retry-After`, and `Date`, from which reeve takes the time.

use std::collections::HashMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use super::{Path, RequestClass};
use crate::{Error, Result};

/// The API server asks for 32 s at most. A proxy that asks for a day must not stop reeve for that long.
const LONGEST: Duration = Duration::from_secs(60);

/// Delays every request of the class that got a `Retry-After`, so that no caller has to handle the header.
#[derive(Default)]
pub(crate) struct RetryAfter {
    until: Mutex<HashMap<RequestClass, Instant>>,
}

impl RetryAfter {
    pub fn note(&self, path: &Path, seconds: u64) {
        // An eviction's `Retry-After` concerns one pod's disruption budget. Evictions have their own rate and pauses.
        if path.class().subresource == Some("eviction") {
            return;
        }
        let until = Instant::now() + Duration::from_secs(seconds).min(LONGEST);
        self.until.lock().entry(path.class()).and_modify(|last| *last = until.max(*last)).or_insert(until);
    }

    /// Returns whether there was a wait. Fails after `patience`, so that the caller keeps its own deadline.
    pub async fn wait(&self, path: &Path, patience: Duration) -> Result<bool> {
        let (deadline, mut has_waited) = (Instant::now() + patience, false);
        let until = || self.until.lock().get(&path.class()).copied().filter(|until| *until > Instant::now());
        while let Some(until) = until() {
            sleep_until(until.min(deadline)).await;
            if until > deadline {
                let left = (until - deadline).as_secs() + 1;
                return Err(unsent(path, &format!("lasts {left}s more; a longer --request-timeout waits for that")));
            }
            has_waited = true;
        }
        Ok(has_waited)
    }
}

pub(crate) fn unsent(path: &Path, why: &str) -> Error {
    Error::Api { object: path.to_string(), code: 429, message: format!("its Retry-After {why}") }
}

const SECOND: i64 = 1_000_000_000;

/// The API server's clock, in nanoseconds since the Unix epoch.
#[derive(Default)]
pub(crate) struct Clock {
    offset: AtomicI64,
}

pub(crate) fn local_time() -> i64 {
    Utc::now().timestamp_nanos_opt().unwrap_or(i64::MAX)
}

impl Clock {
    pub fn now(&self) -> i64 {
        local_time().saturating_add(self.offset.load(Relaxed))
    }

    /// `date` only bounds the offset: the header has whole seconds, and was written between `sent` and `received`. The
    /// offset moves as little as possible, so it stays zero while the two clocks agree.
    pub fn observe(&self, date: &str, sent: i64, received: i64) {
        let Ok(Some(date)) = DateTime::parse_from_rfc2822(date).map(|date| date.timestamp_nanos_opt()) else { return };
        self.offset.fetch_min(date.saturating_add(SECOND).saturating_sub(sent), Relaxed);
        self.offset.fetch_max(date.saturating_sub(received), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_offset_moves_only_when_the_clocks_disagree() {
        let (date, noon) = ("Thu, 01 Jan 1970 12:00:00 GMT", 12 * 3600 * SECOND);
        let clock = Clock::default();
        let offset_after = |sent, received| {
            clock.observe(date, noon + sent, noon + received);
            clock.offset.load(Relaxed)
        };
        assert_eq!(offset_after(SECOND / 2, 9 * SECOND), 0);
        assert_eq!(offset_after(360 * SECOND, 360 * SECOND), -359 * SECOND);
        assert_eq!(offset_after(-360 * SECOND, -360 * SECOND), 360 * SECOND);
    }
}
