//! Binds a pod to its GPUs: queue, take the node's lock, read the node's pods, place, create the Binding.
//!
//! The Binding carries a `resourceVersion` that the pod had before the lock was taken. Whoever ends the lock changes
//! the pod first, so the Binding of a binder that has lost the lock is refused.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::State;
use super::binding::{self, not_bound};
use super::view::NodeView;
use crate::api::Path;
use crate::error::{Error, Result};
use crate::jobs::gpu_placement::{Fit, Placer, Unschedulable};
use crate::jobs::lock_expiry::locks::{BIND_KEY, Claim, Locks};
use crate::objects::lock::Lock;
use crate::objects::{Pod, PodId};
use crate::pods::Pods;
use crate::state::diagnosis::not_served;

/// A bind that waits reads for itself when the watches have shown nothing for this long. They may be broken, and a
/// lock expires with no event.
const RECHECK: Duration = Duration::from_secs(1);
const AFTER_FAILURE: Duration = Duration::from_millis(100);

/// One bind request.
struct Bind<'a> {
    state: &'a State,
    locks: Locks,
    id: PodId,
    node: &'a str,
    changes: watch::Receiver<()>,
    deadline: Instant,
    may_hold_lock: bool,
    /// What it last had to wait for.
    obstacle: String,
}

impl State {
    pub(crate) async fn bind(&self, id: &PodId, node: &str) -> Result<()> {
        if self.client.is_dry_run() {
            return Err(Error::Setup("the controller runs with --dry-run, and binds nothing".into()));
        }
        let pod = self.known_pod(id).await?;
        if !binding::needs_binding(&pod, id, node)? {
            return Ok(());
        }
        if pod.gpu_memory == 0 {
            return Pods::new(&self.client).bind(&pod.id(), node).await;
        }
        self.reserve(&pod, node).await;
        let turn = self.queues.turn(node);
        let mut bind = Bind {
            state: self,
            locks: Locks::new(&self.client, &self.policies),
            id: pod.id(),
            node,
            changes: turn.changes.subscribe(),
            deadline: Instant::now() + self.bind_timeout,
            may_hold_lock: false,
            obstacle: "other pods are being bound to it".into(),
        };
        self.queues.under_way.send_modify(|binds| *binds += 1);
        let outcome = bind.attempt_until_deadline(&turn.mutex, pod.clone()).await;
        self.queues.under_way.send_modify(|binds| *binds -= 1);
        match &outcome {
            Ok(Some(bound)) => self.queues.bound(node, bound.clone()),
            _ => self.queues.release(node, &pod.facts.uid),
        }
        self.forget_view(node);
        if outcome.is_err()
            && bind.may_hold_lock
            && let Err(error) = bind.locks.abandon(node, &bind.id).await
        {
            tracing::warn!(%error, node, "the bind lock is left to expire");
        }
        outcome.map(drop)
    }

    /// A copy that is out of date only costs an attempt, since the server then refuses the Binding.
    async fn known_pod(&self, id: &PodId) -> Result<Arc<Pod>> {
        let uid = id.uid.as_deref().unwrap_or_default();
        let known = self.pods.get(&id.to_string()).filter(|pod| *pod.facts.uid == *uid && pod.node.is_none());
        match known {
            Some(pod) => Ok(pod),
            None => self.read_pod(id).await,
        }
    }

    async fn read_pod(&self, id: &PodId) -> Result<Arc<Pod>> {
        let path = Path::pod(id);
        self.client.retry(|| self.client.read(&path)).await?.facts().map(Arc::new)
    }

    /// Lets the filter count the pod, on the GPUs that it would get after those that are queued before it.
    async fn reserve(&self, pod: &Pod, node: &str) {
        if let (Some(view), Ok(placer)) = (self.view(node), Placer::new(self))
            && let Ok(fit) = self.place(&placer, pod, &view).await
        {
            self.queues.reserve(node, binding::placed(pod, &view.offer, &fit, self.client.now()));
            self.forget_view(node);
        }
        self.queues.arrived(&pod.facts.uid);
    }

    async fn place(&self, placer: &Placer<'_>, pod: &Pod, view: &Arc<NodeView>) -> Result<Fit, Unschedulable> {
        placer.place_on(pod, self.with_nominated(placer, pod, view.clone()).await).await
    }
}

impl Bind<'_> {
    /// Returns the pod as it was bound, or None if another replica has bound it.
    async fn attempt_until_deadline(
        &mut self,
        turn: &tokio::sync::Mutex<()>,
        mut pod: Arc<Pod>,
    ) -> Result<Option<Pod>> {
        // A pod that has the node's lock from an earlier bind goes first, since the others wait for it.
        let lock = self.state.view(self.node).and_then(|view| Lock::read(&view.node.facts.annotations, BIND_KEY));
        let has_lock = lock.is_some_and(|lock| lock.is_owned_by(&self.id));
        let _turn = if has_lock { None } else { Some(self.wait(turn.lock()).await?) };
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
            pod = self.state.read_pod(&self.id).await?;
            if !binding::needs_binding(&pod, &self.id, self.node)? {
                return Ok(None);
            }
        }
    }

    /// Fails at the deadline, or when the extender stops. Only waits are cut short in this way: a write that was
    /// dropped midway could land after the lock had been given back.
    async fn wait<T>(&self, event: impl Future<Output = T>) -> Result<T> {
        let Self { state, node, obstacle, deadline, .. } = self;
        match state.stopping.run_until_cancelled(timeout_at(*deadline, event)).await {
            Some(Ok(happened)) if Instant::now() < *deadline => Ok(happened),
            Some(_) => {
                Err(Error::TimedOut(format!("node {node} stayed busy for {:?}: {obstacle}", state.bind_timeout)))
            }
            None => Err(Error::Failed("this extender is stopping".into())),
        }
    }

    /// False if the watches showed no change of the node or its pods in time.
    async fn await_change(&self) -> Result<bool> {
        let mut changes = self.changes.clone();
        Ok(self.wait(timeout(RECHECK, changes.changed())).await?.is_ok())
    }

    /// Sends no request.
    async fn await_idle_by_watch(&mut self, pod: &Pod) -> Result<()> {
        loop {
            self.changes.mark_unchanged();
            let Some(view) = self.state.view(self.node) else { return Ok(()) };
            let waiting = binding::must_wait_for(pod, &view.offer, &view.bound, self.state.client.now());
            match waiting.map(not_served).or_else(|| view.obstacle_to(pod).map(|it| it.what.clone())) {
                Some(obstacle) => self.obstacle = obstacle,
                None => return Ok(()),
            }
            if !self.await_change().await? {
                return Ok(());
            }
        }
    }

    async fn attempt(&mut self, pod: &Pod) -> Result<Option<Pod>> {
        self.may_hold_lock = true;
        self.locks.acquire(self.node, BIND_KEY, &Claim { owner: Some(pod.id()), ..Claim::default() }).await?;
        match self.await_idle_node(pod).await? {
            Some(view) => self.place_and_bind(pod, &view.into()).await.map(Some),
            None => Ok(None),
        }
    }

    /// The node by live reads, once no other pod there is waiting for its memory. None if `pod` is there already.
    async fn await_idle_node(&mut self, pod: &Pod) -> Result<Option<NodeView>> {
        loop {
            let Some(view) = self.state.read_view(self.node, Vec::new()).await? else {
                return Err(not_bound(pod, format!("cannot go to node {}, which shares no GPU", self.node)));
            };
            if view.bound.iter().any(|other| other.facts.uid == pod.facts.uid) {
                return Ok(None);
            }
            match binding::must_wait_for(pod, &view.offer, &view.bound, self.state.client.now()) {
                Some(other) => self.obstacle = not_served(other),
                None => return Ok(Some(view)),
            }
            if self.await_change().await? {
                self.await_idle_by_watch(pod).await?;
            }
        }
    }

    async fn place_and_bind(&self, pod: &Pod, view: &Arc<NodeView>) -> Result<Pod> {
        let client = &self.state.client;
        let fit = self.state.place(&Placer::new(self.state)?.reading_live(), pod, view).await;
        let fit = fit.map_err(|why| not_bound(pod, format!("does not fit on node {}: {why}", self.node)))?;
        let now = client.now();
        match Pods::new(client).create_binding(&self.id, self.node, binding::binding(pod, &view.offer, &fit, now)).await
        {
            Ok(()) => tracing::info!(%pod, node = self.node, gpus = ?fit.gpus, memory = pod.gpu_memory, "bound"),
            Err(error) if !error.is_uncertain() => return Err(error),
            Err(_) if self.is_bound(pod).await? => {}
            // Not tried again here: the scheduler does that, and meanwhile the lock is free for others.
            Err(error) => return Err(not_bound(pod, format!("was not bound: {error}"))),
        }
        Ok(Pod { node: Some(self.node.into()), ..binding::placed(pod, &view.offer, &fit, now) })
    }

    /// Whether a Binding whose reply was lost was stored.
    async fn is_bound(&self, pod: &Pod) -> Result<bool> {
        let (client, path) = (&self.state.client, Path::pod(&self.id));
        let stored: Option<Pod> = client.retry(|| client.get(&path)).await?;
        Ok(stored.is_some_and(|stored| stored.facts.uid == pod.facts.uid && stored.node.as_deref() == Some(self.node)))
    }
}
