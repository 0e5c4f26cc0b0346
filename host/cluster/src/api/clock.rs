//! The API server's clock, as told by its `Date` headers.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use chrono::{DateTime, Utc};
use reeve_engine::Instant;

const SECOND: i64 = 1_000_000_000;

#[derive(Default)]
pub struct Clock {
    offset: AtomicI64,
}

pub fn local() -> Instant {
    Utc::now().timestamp_nanos_opt().unwrap_or(Instant::MAX)
}

impl Clock {
    pub fn now(&self) -> Instant {
        local().saturating_add(self.offset.load(Relaxed))
    }

    /// A header only bounds the offset: it has whole seconds, and was written between `sent` and `received`. The
    /// offset moves no further than it must, so it stays zero while the two clocks agree.
    pub fn observe(&self, date: &str, sent: Instant, received: Instant) {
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
