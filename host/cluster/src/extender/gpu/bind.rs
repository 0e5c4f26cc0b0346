//! Binds a pod to its GPUs: queue, take the node's lock, read the node's pods, place, create the Binding.
//!
//! The Binding carries a `resourceVersion` that the pod had before the lock was taken. Whoever ends the lock changes
//! the pod first, so the Binding of a binder that has lost the lock is refused.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use reeve_engine::Kind;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::GpuExtender;
use super::queue::Turn;
use crate::api::{Path, named};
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
        if !needs_binding(&pod, id, node)? {
            return Ok(());
        }
        if pod.gpu_amount == 0 {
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
            self.queues.reserve(node, fit.placed(pod, &state, self.client.now()));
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
            if !needs_binding(&pod, &self.id, self.node)? {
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
            let waiting = must_wait_for(pod, &state, self.extender.client.now());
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
        let locked =
            self.locks.acquire(self.node, BIND_KEY, &Claim { owner: Some(pod.id()), ..Claim::default() }).await;
        self.extender.note_lock(self.node, locked.as_ref().err());
        locked?;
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
            let waiting = must_wait_for(pod, &state, self.extender.client.now());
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
        // The mix is the exception: it is out of date by design.
        let asker = Asker::live(client, &self.extender.policies, Kind::GpuPlacement);
        let fit = place_on(pod, state, &asker.with_mix(self.extender.source.imports.mix())).await;
        let fit = fit.map_err(|why| Error::Failed(format!("pod {pod} does not fit on node {}: {why}", self.node)))?;
        let now = client.now();
        match Pods(client).create_binding(&self.id, self.node, binding(pod, fit.annotations(pod, state, now))).await {
            Ok(()) => tracing::info!(%pod, node = self.node, gpus = ?fit.gpus, amount = pod.gpu_amount, "bound"),
            Err(error) if !error.is_uncertain() => return Err(error),
            Err(_) if self.is_bound(pod).await? => {}
            // Not tried again here: the scheduler does that, and meanwhile the lock is free for others.
            Err(error) => fail!("pod {pod} was not bound: {error}"),
        }
        Ok(Pod { node: Some(self.node.into()), ..fit.placed(pod, state, now) })
    }

    /// Whether a Binding whose reply was lost was stored.
    async fn is_bound(&self, pod: &Pod) -> Result<bool> {
        let (client, path) = (&self.extender.client, Path::pod(&self.id));
        let stored: Option<Pod> = client.retry(|| client.get(&path)).await?;
        Ok(stored.is_some_and(|stored| stored.facts.uid == pod.facts.uid && stored.node.as_deref() == Some(self.node)))
    }
}

/// For how many nanoseconds after its Allocate a pod may be asked for again: see [`may_be_asked_for_again`].
const REPEAT_WINDOW: u64 = 1_000_000_000;

/// False if `pod` is on `node` already. An error if it can never be bound there.
pub(crate) fn needs_binding(pod: &Pod, asked_for: &PodId, node: &str) -> Result<bool> {
    if !asked_for.is(&pod.id()) {
        fail!("pod {pod} was replaced by a namesake");
    }
    if !pod.names_gpu {
        fail!("pod {pod} asks for no GPU, so it is not for this extender");
    }
    match pod.node.as_deref() {
        Some(bound) if bound == node => Ok(false),
        Some(other) => fail!("pod {pod} is bound to node {other} already"),
        None if pod.terminating => fail!("pod {pod} is being deleted"),
        None if let Some(why) = pod.too_large() => fail!("pod {pod} is not bound: {why}"),
        None => Ok(true),
    }
}

/// A bound pod whose Allocate may still come. An Allocate names no pod, so `pod` must not be bound until then.
pub(crate) fn must_wait_for<'a>(pod: &Pod, state: &'a NodeState, now: reeve_engine::Instant) -> Option<&'a Pod> {
    let has_several_gpus = state.offer().is_some_and(|offer| offer.gpus.len() > 1);
    let is_in_the_way =
        |other: &&Pod| other.awaits_memory() || has_several_gpus && may_be_asked_for_again(other, pod, now);
    state.bound_pods().map(Arc::as_ref).find(is_in_the_way)
}

/// Say pod A is deleted by force just as the kubelet asks for it, and the agent takes that call for pod B of the same
/// size. The kubelet's call for B follows at once. If pod C of that size were bound by then, B would get C's GPU.
/// So C waits, until B has a container status or the window has passed.
fn may_be_asked_for_again(served: &Pod, next: &Pod, now: reeve_engine::Instant) -> bool {
    let is_recent = served.assume_time().is_some_and(|time| now.abs_diff(time) < REPEAT_WINDOW);
    let next_asks_for = |size: u64| next.gpu_containers.iter().any(|container| container.gpu_amount == size);
    is_recent && !served.admitted && served.served().iter().any(|container| next_asks_for(container.gpu_amount))
}

/// The Binding's metadata. The server refuses it if the pod has changed since it was read.
pub(crate) fn binding(pod: &Pod, annotations: BTreeMap<String, String>) -> ObjectMeta {
    ObjectMeta {
        uid: Some(pod.facts.uid.to_string()),
        resource_version: Some(pod.resource_version.to_string()),
        annotations: Some(annotations),
        ..named(&pod.facts.name)
    }
}

#[cfg(test)]
mod tests {
    use reeve_engine::pairs;

    use super::*;
    use crate::objects::Row;
    use crate::objects::gpushare::{GPU_SIZE, INDEX};
    use crate::objects::{Container, Node};

    fn pod(size: u64) -> Pod {
        let gpu_containers = vec![Container::only(size)];
        Pod { gpu_amount: size, names_gpu: true, gpu_containers, resource_version: "7".into(), ..Pod::default() }
    }

    #[test]
    fn a_pod_is_bound_only_while_it_is_the_same_pod_and_on_no_node() {
        let (free, id) = (pod(4), pod(4).id());
        let on = |node: &str| Pod { node: Some(node.into()), ..pod(4) };
        assert!(matches!(needs_binding(&free, &id, "n"), Ok(true)));
        assert!(matches!(needs_binding(&on("n"), &id, "n"), Ok(false)));
        assert!(needs_binding(&on("other"), &id, "n").unwrap_err().to_string().contains("bound to node other"));
        assert!(needs_binding(&Pod { terminating: true, ..pod(4) }, &id, "n").is_err());
        assert!(needs_binding(&on("n"), &id.with_uid(Some("earlier")), "n").is_err());
    }

    #[test]
    fn it_waits_for_a_pod_without_memory_and_briefly_for_one_of_its_size_that_was_just_served() {
        let mut served = pod(4);
        served.facts.annotations = pairs(served.advanced(&[&Row::of(0, 8)], 0));
        let waits = |size, gpus, other: &Pod, now| {
            let node = Node { gpu_memory: 8 * gpus, gpu_count: Some(gpus), ..Node::default() };
            let bound = Pod { node: Some("n".into()), ..other.clone() };
            let mut state = NodeState::default().with_gpu_pods([bound.into()]);
            state.node = node.into();
            must_wait_for(&pod(size), &state, now).is_some()
        };
        assert!(waits(2, 1, &pod(4), 0));
        assert!(waits(4, 2, &served, 0));
        assert!(!waits(2, 2, &served, 0) && !waits(4, 1, &served, 0));
        assert!(!waits(4, 2, &served, REPEAT_WINDOW as i64));
        assert!(!waits(4, 2, &Pod { admitted: true, ..served }, 0));
    }

    #[test]
    fn the_binding_names_the_gpu_and_the_version_of_the_pod() {
        let metadata = binding(&pod(4), pod(4).placed(&[&Row::of(1, 9)], 0));
        let annotations = metadata.annotations.unwrap();
        assert_eq!([&annotations[INDEX], &annotations[GPU_SIZE], &metadata.resource_version.unwrap()], ["1", "9", "7"]);
    }
}
