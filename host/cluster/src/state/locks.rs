//! Reads a Node's lock, its age and its owner pod. Locks are few and brief, so these reads are live.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use reeve_engine::lock_expiry::OwnerState;
use reeve_engine::{Instant, Lookup};

use crate::api::{Client, NODES, Path};
use crate::objects::lock::holds_other_data;
use crate::objects::{Lock, Meta, Pod};
use crate::{Error, Result};

/// `managedFields` cuts its times down to whole seconds.
const ROUNDING: i64 = 1_000_000_000;

/// A Node's metadata as just read, with its lock on one key.
pub(crate) struct LockedNode {
    pub metadata: Meta,
    pub lock: Option<Lock>,
    standing_since: Instant,
}

/// A lock, with all that `lock-expiry` is told about it.
#[derive(Clone)]
pub(crate) struct StandingLock {
    pub lock: Lock,
    pub since: Instant,
    pub owner: OwnerState,
    pub owner_pod: Option<Pod>,
}

/// When this process first saw a lock.
struct Sighting {
    value: String,
    since: Instant,
    /// The lock's time in `managedFields`. It moves when the lock is retaken, or its writer changes any other field.
    written: Option<Instant>,
    watch: Option<u64>,
}

#[derive(Clone)]
pub(crate) struct LockReader {
    client: Client,
    /// By node and key.
    first_seen: Arc<Mutex<HashMap<(String, String), Sighting>>>,
}

impl LockReader {
    pub fn new(client: &Client) -> Self {
        Self { client: client.clone(), first_seen: Arc::default() }
    }

    /// Forgets the node's released locks, so that a lock retaken with the same value counts as new.
    pub fn forget_released(&self, node: &reeve_engine::Node) {
        self.first_seen.lock().retain(|(name, key), _| **name != *node.name || node.annotations.value(key).is_some());
    }

    /// `watch` counts the Node watch's lists, and is None if that watch is stale. While the count stays the same,
    /// [`forget_released`](Self::forget_released) has seen every change to the Node.
    pub async fn read(&self, node: &str, key: &str, watch: Option<u64>) -> Result<LockedNode> {
        let path = NODES.named(node).metadata_only(true);
        let reply = self.client.read(&path).await?;
        let metadata: Meta = reply.reduce()?;
        if let Some(why) = holds_other_data(&metadata.annotations, key) {
            return Err(Error::Invalid(format!("on node {node}, {why}; choose another lock key")));
        }
        let lock = Lock::read(&metadata.annotations, key);
        let place = (node.to_owned(), key.to_owned());
        let mut first_seen = self.first_seen.lock();
        let earlier = first_seen.remove(&place);
        let mut standing_since = self.client.now();
        if let Some(lock) = &lock {
            let writers = reply.managers()?.into_iter().filter(|manager| manager.wrote("annotations", key));
            let written = writers.filter_map(|manager| manager.time).max().map(|time| time.saturating_add(ROUNDING));
            let is_unbroken = |seen: &Sighting| seen.written == written || watch.is_some() && seen.watch == watch;
            let seen = earlier.filter(|seen| seen.value == lock.value && is_unbroken(seen)).map(|seen| seen.since);
            standing_since = written.into_iter().chain(seen).fold(standing_since, Instant::min);
            first_seen.insert(place, Sighting { value: lock.value.clone(), since: standing_since, written, watch });
        }
        Ok(LockedNode { metadata, lock, standing_since })
    }

    /// Reads the lock's owner pod. A failed read is an error, and never counts as "the owner is gone".
    pub async fn standing(&self, node: &LockedNode, lock: &Lock) -> Result<StandingLock> {
        let standing =
            |owner, owner_pod| StandingLock { lock: lock.clone(), since: node.standing_since, owner, owner_pod };
        let Some(id) = &lock.owner else { return Ok(standing(OwnerState::Anonymous, None)) };
        let pod = self.client.get::<Pod>(&Path::pod(id)).await?.filter(|pod| id.is(&pod.id()));
        let state = match pod.as_ref().filter(|pod| !pod.ended) {
            Some(pod) if pod.node.is_none() => OwnerState::Unbound,
            Some(pod) if pod.node.as_ref() == Some(&node.metadata.name) && !has_devices(pod) => OwnerState::Waiting,
            _ => OwnerState::Done,
        };
        Ok(standing(state, pod))
    }
}

/// Whether the kubelet, gpushare, HAMi or Volcano has recorded that the pod's devices are handed out.
fn has_devices(pod: &Pod) -> bool {
    let phase_over = |key| matches!(pod.annotation(key), Some("success" | "failed"));
    pod.admitted || pod.is_assigned() || phase_over("hami.io/bind-phase") || phase_over("volcano.sh/bind-phase")
}
