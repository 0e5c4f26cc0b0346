//! The server's `Retry-After`. It holds back every request of the same class, so each caller's loop obeys it.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use super::{Path, RequestClass};
use crate::error::{Error, Result};

/// The API server asks for 32 s at most. A proxy that asks for a day must not stop reeve for that long.
const LONGEST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct RetryAfter {
    until: Mutex<HashMap<RequestClass, Instant>>,
}

impl RetryAfter {
    pub fn note(&self, path: &Path, seconds: u64) {
        // That speaks of one pod's disruption budget. Evictions have a rate and pauses of their own.
        if path.class().subresource == Some("eviction") {
            return;
        }
        let until = Instant::now() + Duration::from_secs(seconds).min(LONGEST);
        self.until.lock().entry(path.class()).and_modify(|last| *last = until.max(*last)).or_insert(until);
    }

    /// Says whether it had to wait. It fails after `patience`, so that the caller keeps its own deadline.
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
