//! Node locks: an annotation that at most one caller holds, as Volcano and HAMi keep them.
//!
//! Every change is one write that carries the `resourceVersion` of the Node as it was read.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use reeve_engine::lock_expiry::OwnerState;
use reeve_engine::{Kind, Policies, syntax};
use serde::Serialize;
use serde_json::json;

use super::LockExpiry;
use super::rules::{self, Acquire};
use crate::api::{Client, NODES, Path, Write};
use crate::job::{Asker, Job};
use crate::objects::lock::{self, Format, Holder};
use crate::objects::{BIND_KEY, GPU_CORDONS, GPU_TABLE, Lock, Meta, PodId};
use crate::state::{LockReader, NodeState, StandingLock};
use crate::{Error, METRICS, Result, found};

/// Changed on an unbound pod to make a late Binding of it fail.
const BIND_FENCE: &str = "reeve.dev/bind-fence";

/// Once HAMi has judged a lock expired, it removes any lock that it finds for up to 2.25 s. reeve waits that out.
const HAMIS_TAKEOVER: Duration = Duration::from_secs(3);

/// Who wants a lock, and how.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// The pod that the lock is for. The lock expires when this pod is done.
    pub owner: Option<PodId>,
    /// How long to keep trying while another caller holds the lock.
    pub wait: Duration,
    /// The format of the annotation's value. By default, the format that the key's other users expect.
    pub format: Option<Format>,
}

/// Why the caller may release a lock.
#[derive(Clone, Debug)]
pub enum Proof {
    Token(String),
    Owner(PodId),
    /// Releases only a lock that records no holder.
    None,
    Force,
}

/// A lock as `reeve lock list` shows it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Locked {
    pub node: String,
    pub key: String,
    pub value: String,
    pub owner: Option<String>,
    /// None if the value is unreadable; negative if its time is in the future.
    pub age_seconds: Option<i64>,
}

/// The token, or None if an expired lock was only removed.
type Taken = Result<Option<String>>;

/// Cheap to clone.
#[derive(Clone)]
pub struct Locks {
    client: Client,
    policies: Policies,
    reader: LockReader,
    /// Write through `nodes/status`, which is all that gpushare's role for the node agent allows.
    pub(crate) through_status: bool,
}

impl Locks {
    /// `policies` must have `lock-expiry`, unless the locks are only released and listed.
    pub fn new(client: &Client, policies: &Policies) -> Self {
        let reader = LockReader::new(client);
        Self { client: client.clone(), policies: policies.clone(), reader, through_status: false }
    }

    /// Takes the lock if it is free or expired, and returns its token. The owner of a lock may take it again.
    /// [`Error::Refused`] if another caller holds the lock.
    pub async fn acquire(&self, node: &str, key: &str, claim: &Claim) -> Result<String> {
        check_key(key)?;
        if let Some(owner) = &claim.owner {
            owner.to_string().parse::<PodId>().map_err(Error::Invalid)?;
        } else if claim.format == Some(Format::Owned) && Format::of(key) != Format::Owned {
            return Err(Error::Invalid("the owned format needs an owner".into()));
        }
        let (call, started) = (nonce(), Instant::now());
        let (mut pause, mut removes_first) = (Duration::from_millis(20), key == lock::HAMI_KEY);
        loop {
            let attempt = || self.try_acquire(node, key, claim, &call, removes_first);
            let Some(outcome) = self.client.retry(attempt).await.transpose() else {
                removes_first = false;
                tokio::time::sleep(HAMIS_TAKEOVER).await;
                continue;
            };
            let left = claim.wait.saturating_sub(started.elapsed());
            if left.is_zero() || !matches!(outcome, Err(Error::Refused(_))) {
                return outcome;
            }
            tokio::time::sleep(left.min(pause.mul_f32(0.5 + fastrand::f32()))).await;
            pause = (pause * 2).min(Duration::from_millis(200));
        }
    }

    /// `call` is an ID shared by all attempts of one `acquire`. With `removes_first` an expired lock is only removed.
    async fn try_acquire(&self, node: &str, key: &str, claim: &Claim, call: &str, removes_first: bool) -> Taken {
        let node = self.reader.read(node, key, None).await?;
        let recorded = lock::holders(&node.metadata.annotations).remove(key);
        if let Some(ours) = recorded.filter(|holder| holder.call == call) {
            // An earlier attempt was stored, and only its reply was lost.
            return Ok(Some(ours.token));
        }
        let mut holder = rules::holder(key, claim, call, self.client.now());
        let mut takes_over = false;
        if let Some(lock) = &node.lock {
            let (standing, state) = (self.reader.standing(&node, lock).await?, NodeState::of_metadata(&node.metadata));
            let asker = Asker::live(&self.client, &self.policies, Kind::LockExpiry);
            let verdict = LockExpiry::of(&standing).evaluate(&state, &asker).await?;
            match rules::acquire(lock, standing.owner, &verdict, claim.owner.as_ref()) {
                Acquire::Wait(left) => return Err(rules::held(&node.metadata.name, lock, left)),
                Acquire::AlreadyHeld(token) => return Ok(Some(token)),
                Acquire::Reenter => holder = holder.reentering(lock),
                Acquire::TakeOver => {
                    self.invalidate_binding(&standing).await?;
                    takes_over = true;
                    if lock.stamped.is_none() {
                        tracing::warn!(key, value = ?lock.value, "taking over a lock whose value is no time");
                    }
                }
            }
        }
        let holder = Some(holder).filter(|_| !(takes_over && removes_first));
        let token = holder.as_ref().map(|holder| holder.token.clone());
        self.write_holder(&node.metadata, key, holder).await?;
        METRICS.locks_expired.inc_by(takes_over.into());
        Ok(token)
    }

    /// Removes the caller's own lock; false if there was none. [`Error::Refused`] if another caller holds the lock, or
    /// if another program has removed the caller's lock.
    pub async fn release(&self, node: &str, key: &str, proof: &Proof) -> Result<bool> {
        check_key(key)?;
        let (first_seen, maybe_stored) = (OnceLock::new(), AtomicBool::new(false));
        let attempt = || async {
            let locked = self.reader.read(node, key, None).await?;
            let holds_it = locked.lock.as_ref().is_some_and(|lock| rules::may_release(lock, proof));
            let may_have_lost = !holds_it && !matches!(proof, Proof::Force);
            let lost = Lock::lost(&locked.metadata.annotations, key).filter(|_| may_have_lost);
            // A device plugin releases a lock on its owner's behalf, so a lock whose owner is done is not lost.
            if let Some(lost) = lost.filter(|lost| rules::may_release(lost, proof))
                && self.reader.standing(&locked, &lost).await?.owner != OwnerState::Done
            {
                return Err(rules::lost(node, key, locked.lock.as_ref()));
            }
            let Some(lock) = &locked.lock else { return Ok(maybe_stored.load(Relaxed)) };
            if *first_seen.get_or_init(|| lock.value.clone()) != lock.value {
                // The lock has changed hands since the first attempt, whose write may have been what freed it.
                let taken = rules::not_yours(node, lock, "another caller has just taken it");
                return if maybe_stored.load(Relaxed) { Ok(true) } else { Err(taken) };
            }
            if !holds_it {
                let mismatch = if matches!(proof, Proof::Token(_)) { "that token is not its own; " } else { "" };
                let advice = format!("{mismatch}give its token or its owner, or force it");
                return Err(rules::not_yours(node, lock, &advice));
            }
            if key == BIND_KEY {
                self.invalidate_binding(&self.reader.standing(&locked, lock).await?).await?;
            }
            let written = self.write_holder(&locked.metadata, key, None).await;
            maybe_stored.fetch_or(written.as_ref().is_err_and(Error::is_uncertain), Relaxed);
            written.map(|()| true)
        };
        self.client.retry(attempt).await
    }

    /// Each node's locks: on the keys of Volcano, HAMi and reeve, on any key that reeve locked, and on `more_keys`.
    pub async fn list(&self, more_keys: &[String]) -> Result<Vec<Locked>> {
        more_keys.iter().try_for_each(|key| check_key(key))?;
        let is_locked = |node: &Meta| !Lock::all(&node.annotations, more_keys).is_empty();
        let nodes = self.client.list(&NODES.all().metadata_only(true), is_locked).await?;
        let locked = |node: &Meta, Lock { key, value, stamped, owner, .. }| {
            let age_seconds = stamped.map(|stamp| self.client.now().saturating_sub(stamp) / 1_000_000_000);
            Locked { node: node.name.to_string(), key, value, owner: owner.map(|owner| owner.to_string()), age_seconds }
        };
        let locks_of =
            |node: Meta| Lock::all(&node.annotations, more_keys).into_iter().map(move |lock| locked(&node, lock));
        Ok(nodes.into_iter().flat_map(locks_of).collect())
    }

    /// Releases `pod`'s bind lock after a failed bind, unless a live read shows that the pod was bound after all.
    pub(crate) async fn abandon(&self, node: &str, pod: &PodId) -> Result<()> {
        let attempt = || async {
            let node = self.reader.read(node, BIND_KEY, None).await?;
            let Some(lock) = node.lock.as_ref().filter(|lock| lock.is_owned_by(pod)) else { return Ok(()) };
            let standing = self.reader.standing(&node, lock).await?;
            if standing.owner == OwnerState::Waiting { Ok(()) } else { self.remove(&node.metadata, &standing).await }
        };
        self.client.retry(attempt).await
    }

    /// Removes a lock, unless the Node has changed since it was read as `node`.
    pub(super) async fn remove(&self, node: &Meta, standing: &StandingLock) -> Result<()> {
        self.invalidate_binding(standing).await?;
        self.write_holder(node, &standing.lock.key, None).await
    }

    /// Call this before ending a bind lock: its holder may only be paused, and still send its Binding. A Binding
    /// carries the pod's `resourceVersion`, so changing the pod makes the API server refuse the Binding.
    async fn invalidate_binding(&self, standing: &StandingLock) -> Result<()> {
        match &standing.owner_pod {
            Some(pod) if standing.lock.key == BIND_KEY && standing.owner == OwnerState::Unbound => {
                let patch = pod.annotating(json!({BIND_FENCE: nonce()}));
                match found(self.client.write(Write::Merge, &Path::pod(&pod.id()), &patch).await) {
                    // A pod that nobody can change must not keep its node locked. The agent checks the room again.
                    Err(error) if error.is_denial() => {
                        tracing::warn!(%error, "the lock of pod {pod} ends all the same")
                    }
                    written => drop(written?),
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn write_holder(&self, node: &Meta, key: &str, to: Option<Holder>) -> Result<()> {
        let Meta { name, resource_version, annotations, .. } = node;
        let annotations = lock::annotations_patch(annotations, key, to);
        let patch = json!({"metadata": {"resourceVersion": resource_version, "annotations": annotations}});
        let path = NODES.named(name).metadata_only(true);
        let path = if self.through_status { path.subresource("status") } else { path };
        self.client.write(Write::Merge, &path, &patch).await.map(drop)
    }
}

pub(crate) fn check_key(key: &str) -> Result<()> {
    if !syntax::is_key(key) {
        let rule = "a name of letters, digits, '-', '_' and '.', with an optional DNS prefix and '/'";
        return Err(Error::Invalid(format!("{key:?} is not a valid lock key; use {rule}")));
    }
    // Other programs read these keys, and would choke on a lock even where they have stored nothing yet.
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    let is_under = |parent: &str| domain == parent || domain.ends_with(&format!(".{parent}"));
    if is_under("kubernetes.io") || is_under("k8s.io") || [lock::HOLDERS, GPU_TABLE, GPU_CORDONS].contains(&key) {
        return Err(Error::Invalid(format!("{key} is reserved for other data; choose another lock key")));
    }
    Ok(())
}

fn nonce() -> String {
    format!("{:032x}", fastrand::u128(..))
}
