//! Keeps a leader's writes inside the time for which it certainly holds the Lease.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{RwLock, RwLockReadGuard};

use crate::{Error, Result};

/// Until it is set, no write is allowed.
#[derive(Default)]
pub(crate) struct WriteDeadline {
    deadline: Mutex<Option<Instant>>,
    /// Each write under way holds it for reading.
    writes: RwLock<()>,
}

/// Held for as long as one write is under way.
pub(crate) struct WritePermit<'a> {
    pub left: Duration,
    _write: RwLockReadGuard<'a, ()>,
}

impl WriteDeadline {
    pub fn set(&self, deadline: Instant) {
        *self.deadline.lock() = Some(deadline);
    }

    pub async fn permit(&self) -> Result<WritePermit<'_>> {
        let write = self.writes.read().await;
        let left = self.deadline.lock().and_then(|deadline| deadline.checked_duration_since(Instant::now()));
        left.map(|left| WritePermit { left, _write: write }).ok_or(Error::NotLeading)
    }

    /// Allows no further write, and returns once those under way have ended.
    pub async fn drain(&self) {
        *self.deadline.lock() = None;
        drop(self.writes.write().await);
    }
}
