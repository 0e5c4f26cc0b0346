//! Gathers the facts about a standing lock, live, and asks `lock-expiry`.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use reeve_engine::lock_expiry::{self, Input, OwnerState, Verdict};
use reeve_engine::{Instant, Lookup, Policies, pairs};

use crate::api::{Client, NODES, Path};
use crate::error::Result;
use crate::job::ask::decide;
use crate::objects::lock::Lock;
use crate::objects::{Managed, Meta, Pod};

/// `managedFields` cuts its times down to whole seconds.
const ROUNDING: i64 = 1_000_000_000;

/// A Node's metadata as just read, with its lock on one key.
pub(crate) struct LockedNode {
    pub metadata: Meta,
    pub lock: Option<Lock>,
    standing_since: Instant,
}

pub(crate) struct Owner {
    pub state: OwnerState,
    pub pod: Option<Pod>,
}

/// When this process first saw a lock.
struct Sighting {
    value: String,
    since: Instant,
    /// Its time in `managedFields`. That moves when the lock is taken anew, and when its writer changes any other field.
    written: Option<Instant>,
    watch: Option<u64>,
}

#[derive(Clone)]
pub(crate) struct LockReader {
    client: Client,
    policies: Policies,
    /// By node and key.
    first_seen: Arc<Mutex<HashMap<(String, String), Sighting>>>,
}

impl LockReader {
    pub fn new(client: &Client, policies: &Policies) -> Self {
        Self { client: client.clone(), policies: policies.clone(), first_seen: Arc::default() }
    }

    pub async fn read(&self, node: &str, key: &str) -> Result<LockedNode> {
        self.read_watched(node, key, None).await
    }

    /// A lock that is given back and taken again with the same value is a new one.
    pub fn forget_released(&self, node: &reeve_engine::Node) {
        self.first_seen.lock().retain(|(name, key), _| **name != *node.name || node.annotations.value(key).is_some());
    }

    /// With `watch`, the caller vouches that [`forget_released`](Self::forget_released) has heard of every change to the
    /// Node for as long as that number has stayed the same.
    pub async fn read_watched(&self, node: &str, key: &str, watch: Option<u64>) -> Result<LockedNode> {
        let path = NODES.named(node).metadata_only(true);
        let reply = self.client.read(&path).await?;
        let metadata: Meta = reply.facts()?;
        let lock = Lock::read(&metadata.annotations, key);
        let place = (node.to_owned(), key.to_owned());
        let mut first_seen = self.first_seen.lock();
        let earlier = first_seen.remove(&place);
        let mut standing_since = self.client.now();
        if let Some(lock) = &lock {
            let managed: Managed = reply.decode()?;
            let writers = managed.managers().iter().filter(|manager| manager.wrote("annotations", key));
            let written = writers.filter_map(|manager| manager.time).max().map(|time| time.saturating_add(ROUNDING));
            let is_this_lock = |it: &Sighting| {
                it.value == lock.value && (it.written == written || watch.is_some() && it.watch == watch)
            };
            let seen = earlier.filter(is_this_lock).map(|it| it.since);
            standing_since = written.into_iter().chain(seen).fold(standing_since, Instant::min);
            first_seen.insert(place, Sighting { value: lock.value.clone(), since: standing_since, written, watch });
        }
        Ok(LockedNode { metadata, lock, standing_since })
    }

    /// An owner that cannot be read is an error, never "gone".
    pub async fn owner(&self, node: &LockedNode, lock: &Lock) -> Result<Owner> {
        let Some(id) = &lock.owner else { return Ok(Owner { state: OwnerState::Anonymous, pod: None }) };
        let pod = self.client.get::<Pod>(&Path::pod(id)).await?.filter(|pod| id.is(&pod.id()));
        let state = match pod.as_ref().filter(|pod| !pod.ended) {
            Some(pod) if pod.node.is_none() => OwnerState::Unbound,
            Some(pod) if pod.node.as_ref() == Some(&node.metadata.name) && !has_devices(pod) => OwnerState::Waiting,
            _ => OwnerState::Done,
        };
        Ok(Owner { state, pod })
    }

    pub async fn evaluate_expiry(&self, node: &LockedNode, lock: &Lock, owner: &Owner) -> Result<Verdict> {
        decide(&self.client, &self.policies, &node.metadata.as_node(), node.input(lock, owner)).await
    }
}

impl LockedNode {
    pub fn input(&self, lock: &Lock, owner: &Owner) -> Input {
        Input {
            node: self.metadata.as_node(),
            lock: lock_expiry::Lock {
                key: lock.key.as_str().into(),
                value: lock.value.as_str().into(),
                stamped: lock.stamped,
                standing_since: self.standing_since,
                owner: owner.state,
                owner_pod: owner.pod.as_ref().map(owner_pod),
            },
        }
    }
}

fn owner_pod(pod: &Pod) -> reeve_engine::Pod {
    reeve_engine::Pod { extra: pairs(pod.terminating.then_some(("terminating", "true"))), ..pod.facts.clone() }
}

/// Whether the kubelet, gpushare, HAMi or Volcano has recorded that the pod's devices are handed out.
fn has_devices(pod: &Pod) -> bool {
    let phase_over = |key| matches!(pod.annotation(key), Some("success" | "failed"));
    pod.admitted || pod.is_assigned() || phase_over("hami.io/bind-phase") || phase_over("volcano.sh/bind-phase")
}
