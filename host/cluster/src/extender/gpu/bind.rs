//! Binds a pod to its GPUs: queue, take the node's lock, read the node's pods, place, create the Binding.
//!
//! The Binding carries a `resourceVersion` that the pod had before the lock was taken. Whoever ends the lock changes
//! the pod first, so the Binding of a binder that has lost the lock is refused.

use std::sync::Arc;
use std::time::Duration;

use reeve_engine::Kind;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::queue::Turn;
use super::{GpuExtender, binding};
use crate::api::Path;
use crate::job::{Asker, Job};
use crate::jobs::{Claim, GpuPlacement, Locks, place_on};
use crate::objects::{BIND_KEY, Lock, Pod, PodId};
use crate::pods::Pods;
use crate::state::NodeState;
use crate::state::diagnosis::not_served;
use crate::{Error, Result, fail};

/// A waiting bind does a live read when the watches have shown nothing for this long. The watches may be broken, and a
/// lock's expiry causes no watch event.
const RECHECK: Duration = Duration::from_secs(1);
const AFTER_FAILURE: Duration = Duration::from_millis(100);

/// One bind request.
struct Bind<'a> {
    extender: &'a GpuExtender,
    locks: Locks,
    id: PodId,
    node: &'a str,
    changes: watch::Receiver<()>,
    deadline: Instant,
    may_hold_lock: bool,
    /// What the bind last waited for, for the message at the deadline.
    obstacle: String,
}

impl GpuExtender {
    pub(crate) async fn bind(&self, id: &PodId, node: &str) -> Result<()> {
        if self.client.is_dry_run {
            fail!("the controller runs with --dry-run, and binds nothing");
        }
        // A watched copy that is out of date only costs an attempt, since the server then refuses the Binding.
        let is_current = |pod: &Arc<Pod>| Some(&*pod.facts.uid) == id.uid.as_deref() && pod.node.is_none();
        let pod = match self.source.gpu_pods.get(&id.to_string()).filter(is_current) {
            Some(pod) => pod,
            None => self.client.fetch(&Path::pod(id)).await?.reduce().map(Arc::new)?,
        };
        if !binding::needs_binding(&pod, id, node)? {
            return Ok(());
        }
        if pod.gpu_memory == 0 {
            return Pods(&self.client).bind(&pod.id(), node).await;
        }
        self.reserve(&pod, node).await;
        let turn = self.queues.turn(node);
        let mut bind = Bind {
            extender: self,
            locks: Locks::new(&self.client, &self.policies),
            id: pod.id(),
            node,
            changes: turn.changes.subscribe(),
            deadline: Instant::now() + self.source.scope.bind_timeout,
            may_hold_lock: false,
            obstacle: "other pods are being bound to it".into(),
        };
        self.queues.under_way.send_modify(|binds| *binds += 1);
        let outcome = bind.attempt_until_deadline(&turn, pod.clone()).await;
        self.queues.under_way.send_modify(|binds| *binds -= 1);
        match &outcome {
            Ok(Some(bound)) => self.queues.bound(node, bound.clone()),
            _ => self.queues.release(node, |uid| *uid == pod.facts.uid),
        }
        self.forget_state(node);
        if outcome.is_err()
            && bind.may_hold_lock
            && let Err(error) = bind.locks.abandon(node, &bind.id).await
        {
            tracing::warn!(%error, node, "the bind lock is left to expire");
        }
        outcome.map(drop)
    }

    /// Makes the filter count the pod, on the GPUs that it would get after the pods queued before it.
    async fn reserve(&self, pod: &Pod, node: &str) {
        if let (Some(state), Ok(asker)) = (self.state(node), self.asker())
            && let Ok(fit) = place_on(pod, &state, &asker).await
        {
            self.queues.reserve(node, fit.placed(pod, self.client.now()));
            self.forget_state(node);
        }
        self.queues.arrived(&pod.facts.uid);
    }
}

impl Bind<'_> {
    /// Returns the pod as it was bound, or None if another replica has bound it.
    async fn attempt_until_deadline(&mut self, turn: &Turn, mut pod: Arc<Pod>) -> Result<Option<Pod>> {
        // A pod that holds the node's lock from an earlier bind skips the queue, since the other binds wait for it.
        let lock = self.extender.state(self.node).and_then(|state| Lock::read(&state.node.facts.annotations, BIND_KEY));
        let has_lock = lock.is_some_and(|lock| lock.is_owned_by(&self.id));
        let _turn = if has_lock { None } else { Some(self.wait(turn.mutex.lock()).await?) };
        loop {
            self.await_idle_by_watch(&pod).await?;
            match self.attempt(&pod).await {
                // Another pod has the node's lock.
                Err(Error::Refused(why)) => {
                    self.obstacle = why;
                    self.await_change().await?;
                }
                Err(error) if error.is_transient() => {
                    self.obstacle = error.to_string();
                    self.wait(sleep(AFTER_FAILURE.mul_f32(0.5 + fastrand::f32()))).await?;
                }
                settled => return settled,
            }
            pod = Arc::new(self.extender.client.fetch(&Path::pod(&self.id)).await?.reduce()?);
            if !binding::needs_binding(&pod, &self.id, self.node)? {
                return Ok(None);
            }
        }
    }

    /// Awaits `event`, but fails at the deadline or when the extender stops. Never pass a write: a write that was
    /// dropped midway could land after the lock had been released.
    async fn wait<T>(&self, event: impl Future<Output = T>) -> Result<T> {
        let Self { extender, node, obstacle, deadline, .. } = self;
        match extender.stopping.run_until_cancelled(timeout_at(*deadline, event)).await {
            Some(Ok(happened)) if Instant::now() < *deadline => Ok(happened),
            Some(_) => fail!("node {node} stayed busy for {:?}: {obstacle}", extender.source.scope.bind_timeout),
            None => fail!("this extender is stopping"),
        }
    }

    /// False if the watches showed no change of the node or its pods in time.
    async fn await_change(&self) -> Result<bool> {
        let mut changes = self.changes.clone();
        Ok(self.wait(timeout(RECHECK, changes.changed())).await?.is_ok())
    }

    /// Waits, with no request, until the watches show no obstacle on the node or stay silent for [`RECHECK`].
    async fn await_idle_by_watch(&mut self, pod: &Pod) -> Result<()> {
        loop {
            self.changes.mark_unchanged();
            let Some(state) = self.extender.state(self.node) else { return Ok(()) };
            let waiting = binding::must_wait_for(pod, &state, self.extender.client.now());
            let obstacle = waiting.map(not_served).or_else(|| Some(state.obstacle(Some(pod))?.what.clone()));
            let Some(obstacle) = obstacle else { return Ok(()) };
            self.obstacle = obstacle;
            if !self.await_change().await? {
                return Ok(());
            }
        }
    }

    async fn attempt(&mut self, pod: &Pod) -> Result<Option<Pod>> {
        self.may_hold_lock = true;
        self.locks.acquire(self.node, BIND_KEY, &Claim { owner: Some(pod.id()), ..Claim::default() }).await?;
        let Some(state) = self.await_idle_node(pod).await? else { return Ok(None) };
        self.place_and_bind(pod, &state).await.map(Some)
    }

    /// The node by live reads, once no other pod there is waiting for its memory. None if `pod` is there already.
    async fn await_idle_node(&mut self, pod: &Pod) -> Result<Option<NodeState>> {
        loop {
            let state = self.extender.source.live(self.node, GpuPlacement::PARTS).await?;
            if state.offer().is_none() {
                fail!("pod {pod} cannot go to node {}, which shares no GPU", self.node);
            }
            if state.gpu_pods().iter().any(|other| other.facts.uid == pod.facts.uid) {
                return Ok(None);
            }
            let waiting = binding::must_wait_for(pod, &state, self.extender.client.now());
            let Some(other) = waiting else { return Ok(Some(state)) };
            self.obstacle = not_served(other);
            if self.await_change().await? {
                self.await_idle_by_watch(pod).await?;
            }
        }
    }

    async fn place_and_bind(&self, pod: &Pod, state: &NodeState) -> Result<Pod> {
        let client = &self.extender.client;
        // Imported facts are read live, since a bind must not rely on a watch that may be broken.
        let fit = place_on(pod, state, &Asker::live(client, &self.extender.policies, Kind::GpuPlacement)).await;
        let fit = fit.map_err(|why| Error::Failed(format!("pod {pod} does not fit on node {}: {why}", self.node)))?;
        let now = client.now();
        match Pods(client).create_binding(&self.id, self.node, binding::binding(pod, &fit, now)).await {
            Ok(()) => tracing::info!(%pod, node = self.node, gpus = ?fit.gpus.keys(), memory = pod.gpu_memory, "bound"),
            Err(error) if !error.is_uncertain() => return Err(error),
            Err(_) if self.is_bound(pod).await? => {}
            // Not tried again here: the scheduler does that, and meanwhile the lock is free for others.
            Err(error) => fail!("pod {pod} was not bound: {error}"),
        }
        Ok(Pod { node: Some(self.node.into()), ..fit.placed(pod, now) })
    }

    /// Whether a Binding whose reply was lost was stored.
    async fn is_bound(&self, pod: &Pod) -> Result<bool> {
        let stored: Option<Pod> = self.extender.client.find(&Path::pod(&self.id)).await?;
        Ok(stored.is_some_and(|stored| stored.facts.uid == pod.facts.uid && stored.node.as_deref() == Some(self.node)))
    }
}
