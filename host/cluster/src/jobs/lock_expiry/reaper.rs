//! Removes expired locks without waiting for the next acquirer.

use std::convert::Infallible;
use std::time::Duration;

use parking_lot::Mutex;
use reeve_engine::lock_expiry::{OwnerState, Verdict};
use reeve_engine::{Kind, Lookup, Text};

use super::locks::{BIND_KEY, Locks};
use crate::api::events::{Events, Subject};
use crate::error::{Result, found};
use crate::job::Term;
use crate::job::ask::on_each_revision;
use crate::job::queue::Queue;
use crate::metrics::METRICS;
use crate::objects::Node;
use crate::objects::lock::Lock;
use crate::state::locks::LockReader;
use crate::tasks::together;

/// Owners are read, not watched: locks are few and brief, and pods are many.
const OWNER_POLL: Duration = Duration::from_secs(2);

pub(crate) struct Reaper {
    keys: Vec<String>,
    queue: Queue,
    /// That of the last term.
    reader: Mutex<Option<LockReader>>,
}

impl Reaper {
    pub fn new(keys: &[String]) -> Self {
        let keys = keys.iter().filter(|key| *key != BIND_KEY).cloned().chain([BIND_KEY.into()]).collect();
        Self { keys, queue: Queue::new("locks"), reader: Mutex::default() }
    }

    pub fn node_changed(&self, node: &Node) {
        self.reader.lock().iter().for_each(|reader| reader.forget_released(&node.facts));
        if self.keys_on(node).next().is_some() {
            self.queue.add(&node.facts.name);
        }
    }

    fn keys_on<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a String> {
        self.keys.iter().filter(|key| node.facts.annotations.value(key).is_some())
    }

    pub async fn run(&self, term: &Term<'_>) -> Infallible {
        let Term { client, policies, events, fleet } = term;
        let locks = &Locks::new(client, policies);
        *self.reader.lock() = Some(locks.reader.clone());
        let reap_node = async |name: Text| {
            let Some(node) = fleet.nodes.get(&name) else { return Ok(None) };
            // Binds ignore the label selector, so their locks must too.
            let keys = self.keys_on(&node).filter(|key| *key == BIND_KEY || fleet.selects(&node));
            let watch = fleet.nodes.is_fresh().then(|| fleet.nodes.lists());
            let outcomes = futures::future::join_all(keys.map(|key| reap(locks, events, &node, key, watch))).await;
            let again: Vec<_> = outcomes.into_iter().collect::<Result<_>>()?;
            Ok(again.into_iter().flatten().min())
        };
        let everywhere = || fleet.nodes.all().iter().for_each(|node| self.node_changed(node));
        together!(self.queue.run(reap_node), on_each_revision(policies, Kind::LockExpiry, everywhere))
    }
}

/// Returns when to look again.
async fn reap(
    locks: &Locks,
    events: &Events,
    cached: &Node,
    key: &str,
    watch: Option<u64>,
) -> Result<Option<Duration>> {
    // Nearly every bind lock is given back within this time, and needs no read.
    let stamped = Lock::read(&cached.facts.annotations, key).and_then(|lock| lock.stamped);
    let age = stamped.map(|stamped| Duration::from_nanos(locks.client.now().abs_diff(stamped)));
    if let Some(left) = age.and_then(|age| OWNER_POLL.checked_sub(age)).filter(|_| key == BIND_KEY) {
        return Ok(Some(left));
    }
    let Some(node) = found(locks.reader.read_watched(&cached.facts.name, key, watch).await)? else {
        return Ok(None);
    };
    let Some(lock) = &node.lock else { return Ok(None) };
    let owner = locks.reader.owner(&node, lock).await?;
    match locks.reader.evaluate_expiry(&node, lock, &owner).await.inspect_err(|error| events.failed(cached, error))? {
        Verdict::Hold(left) if lock.owner.is_some() => Ok(Some(Duration::from_nanos(left).min(OWNER_POLL))),
        Verdict::Hold(left) => Ok(Some(Duration::from_nanos(left))),
        Verdict::Expire(reason) => {
            locks.invalidate_binding(lock, &owner).await?;
            locks.write_holder(&node, key, None).await?;
            if !locks.client.is_dry_run() {
                METRICS.locks_expired.inc();
                // That is how every bind ends where the plugin does not give the lock back.
                if key != BIND_KEY || owner.state != OwnerState::Done {
                    events.done(Subject::node(cached), "LockExpired", &format!("Removed the lock {key}: {reason}"));
                }
            }
            Ok(None)
        }
    }
}
