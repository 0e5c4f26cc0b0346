//! Backs off when another writer keeps undoing our write to a CNR, and names it.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reeve_engine::Text;
use serde_json::Value;

use super::Cnr;
use crate::Client;
use crate::api::{CNRS, MANAGER};
use crate::events::Events;
use crate::objects::{Managed, Manager};

/// The same write this many times is a coincidence; once more is a fight.
const TOLERATED: u32 = 3;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(900);

#[derive(Default)]
pub(crate) struct Fights(Mutex<HashMap<Text, Repeated>>);

struct Repeated {
    patch: Fingerprint,
    times: u32,
    last: Instant,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(patch: &Value) -> Self {
        let mut hasher = DefaultHasher::new();
        patch.hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Fights {
    /// How long to wait before `patch` is written once more.
    pub fn pause(&self, node: &str, patch: Fingerprint) -> Option<Duration> {
        let fights = self.0.lock();
        let repeated = fights.get(node).filter(|repeated| repeated.patch == patch)?;
        let pause = Duration::from_secs(1 << repeated.times.checked_sub(TOLERATED)?.min(16));
        pause.min(LONGEST_PAUSE).checked_sub(repeated.last.elapsed())
    }

    pub fn wrote(&self, client: &Client, node: &Text, patch: Fingerprint) {
        if client.is_dry_run() {
            return;
        }
        let mut fights = self.0.lock();
        let earlier = fights.get(node).filter(|it| it.patch == patch && it.last.elapsed() < FORGOTTEN_AFTER);
        let times = earlier.map_or(1, |earlier| earlier.times + 1);
        fights.insert(node.clone(), Repeated { patch, times, last: Instant::now() });
    }

    pub fn forget(&self, node: &str) {
        self.0.lock().remove(node);
    }
}

pub(crate) async fn report(client: &Client, events: &Events, cnr: &Cnr, what: &str) {
    let path = CNRS.named(&cnr.name).metadata_only(true);
    let managed = client.read(&path).await.and_then(|reply| reply.decode::<Managed>());
    let managers = managed.as_ref().map_or(&[][..], Managed::managers);
    let is_rival = |manager: &&Manager| manager.name != MANAGER && manager.subresource.is_empty();
    // `managedFields` keeps no trace of a writer that only removes fields.
    let writer = match managers.iter().filter(is_rival).max_by_key(|manager| manager.time) {
        Some(manager) => format!("Another writer, most likely {},", manager.name),
        None => "Another writer, which only the audit log can name,".into(),
    };
    events.warn(cnr.subject(), "WriteUndone", &format!("{writer} keeps undoing reeve's {what}; writing less often"));
}
