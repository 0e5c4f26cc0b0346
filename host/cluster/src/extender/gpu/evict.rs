//! Starts a preemption where the scheduler will not: on a node whose sum of GPU memory has room, while no GPU has.
//!
//! A replica first claims the pending pod, by a conditional write. So only one replica evicts for that pod, once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use reeve_engine::Text;

use super::{GpuExtender, with_reserved};
use crate::api::{Path, Subject, Write};
use crate::job::{Job, MINUTE, evict};
use crate::jobs::gpu_preemption::GpuPreemption;
use crate::objects::Pod;
use crate::state::NodeState;
use crate::{Error, METRICS, Result};

/// As many as the scheduler tries at the least.
const NODES_TRIED: usize = 100;
const LONGEST_GRACE_SECONDS: i64 = 86_400;
/// How long after a pod's first refusal the scheduler has to preempt by itself, which it does at once or not at all.
const SCHEDULERS_TURN: Duration = Duration::from_millis(500);
/// Longer than the five minutes for which the scheduler parks a pod.
const REMEMBERED: Duration = Duration::from_secs(600);

/// By UID.
#[derive(Default)]
pub(super) struct Refusals {
    /// When the filter first refused each pod, and whether its last call was only about the pod's nominated node.
    pods: HashMap<Text, (Instant, bool)>,
    /// When the eviction of each pod failed.
    victims: HashMap<Text, Instant>,
}

impl GpuExtender {
    /// Whether the scheduler has had its own chance to find room for `pod`, which the filter refuses on `candidates`.
    fn is_left_to_reeve(&self, pod: &Pod, candidates: &[Text]) -> bool {
        let pods = &mut self.refusals.lock().pods;
        pods.retain(|_, (first, _)| first.elapsed() < REMEMBERED);
        let (first, was_preview) = pods.entry(pod.facts.uid.clone()).or_insert((Instant::now(), false));
        // The scheduler asks about the node that it has nominated, and only then about all nodes.
        *was_preview = !*was_preview && pod.claimed.is_none() && candidates == pod.nominated_node.as_slice();
        if first.elapsed() < SCHEDULERS_TURN {
            self.retry.soon();
            return false;
        }
        !*was_preview
    }

    /// `candidates` have passed the scheduler's own filters for `pod`. Of those, `full` have lacked room on a GPU.
    pub(super) async fn make_room(&self, pod: &Arc<Pod>, candidates: &[Text], full: &[&Text]) -> Result<()> {
        let Some(rate) = self.preemption_rate.as_ref().filter(|_| !pod.never_preempts && !self.client.is_dry_run)
        else {
            return Ok(());
        };
        let has_lower = |node: &&&Text| {
            self.state(node)
                .is_some_and(|state| state.bound_pods().any(|other| other.facts.priority < pod.facts.priority))
        };
        let nodes = fastrand::choose_multiple(full.iter().filter(has_lower), NODES_TRIED);
        if nodes.is_empty() || !self.is_left_to_reeve(pod, candidates) {
            return Ok(());
        }
        self.await_earlier_preemption().await;
        if self.source.gpu_pods.get(&pod.to_string()).is_some_and(|watched| self.is_getting_room(&watched)) {
            return Ok(());
        }
        let option = async |node: &&Text| {
            Some((self.evictable(&self.preemptible(node, pod).ok()?, pod).await?, Text::clone(node)))
        };
        let options = join_all(Vec::from_iter(nodes.into_iter().map(option))).await.into_iter().flatten();
        // The scheduler's own order: the lowest top priority, then the fewest victims.
        let cheapest = options
            .min_by_key(|(victims, _)| (victims.iter().map(|victim| victim.facts.priority).max(), victims.len()));
        let Some((_, node)) = cheapest else { return Ok(()) };
        if rate.check().is_err() {
            self.retry.soon();
            return Ok(());
        }
        self.claim_and_evict(pod, &node).await
    }

    /// Whether an earlier preemption for `pod` is still under way.
    pub(super) fn is_getting_room(&self, pod: &Pod) -> bool {
        let on_its_node = pod.nominated_node.iter().flat_map(|node| self.source.gpu_pods.on_node(node));
        let mut lower = on_its_node.filter(|other| other.facts.priority < pod.facts.priority);
        pod.claimed.is_some_and(|start| self.client.now() < start.saturating_add(MINUTE))
            || lower.any(|other| other.terminating)
    }

    /// The pods to evict, which may be none if enough are going already. None if the policy refuses, an eviction
    /// would break a budget or has lately failed, or a victim is not bound yet.
    async fn evictable(&self, state: &NodeState, pod: &Arc<Pod>) -> Option<Vec<Arc<Pod>>> {
        let mut victims = self.choose_victims(state, pod, &[]).await.ok()?;
        victims.retain(|victim| !victim.terminating);
        let failed = &mut self.refusals.lock().victims;
        failed.retain(|_, when| when.elapsed() < REMEMBERED);
        let can_go = |victim: &Arc<Pod>| victim.node.is_some() && !failed.contains_key(&victim.facts.uid);
        (self.violations(&victims) == 0 && victims.iter().all(can_go)).then_some(victims)
    }

    /// Decides again on live reads.
    async fn claim_and_evict(&self, asked: &Pod, node: &Text) -> Result<()> {
        let (client, path) = (&self.client, Path::pod(&asked.id()));
        // The pod is read before the node: if another replica evicts in between, the claim fails.
        let pod: Arc<Pod> = Arc::new(client.fetch(&path).await?.reduce()?);
        let state = with_reserved(&self.source.live(node, GpuPreemption::PARTS).await?, self.queues.reserved(node));
        let is_waiting =
            pod.facts.uid == asked.facts.uid && pod.node.is_none() && !pod.terminating && !self.is_getting_room(&pod);
        let Some(state) = state.filter(|_| is_waiting) else { return Ok(()) };
        let Some(victims) = self.evictable(&state, &pod).await else { return Ok(()) };
        if let Some(nominated) = &pod.nominated_node {
            // The scheduler's victims may hold no GPU, and then no watch shows them going.
            let is_victim = |other: &Pod| other.terminating && other.facts.priority < pod.facts.priority;
            if !client.list(&Path::pods_on(nominated), is_victim).await?.is_empty() {
                return Ok(());
            }
        }

        let going = state.gpu_pods().iter().filter(|other| other.terminating).chain(&victims);
        let grace = going.map(|other| other.grace_seconds).max().unwrap_or(0).clamp(0, LONGEST_GRACE_SECONDS);
        let claim = pod.claiming(Some((node, [client.now(), client.now() + grace * 1_000_000_000 + MINUTE])));
        let claimed: Pod = client.write(Write::Merge, &path, &claim).await?.reduce()?;
        let message = format!("Preempted on {node}, to make room on a GPU for pod {}", pod.facts.uid);
        for (evicted, victim) in victims.iter().enumerate() {
            if let Err(error) = evict(client, &self.events, victim, &message, &METRICS.gpu_preemptions).await {
                self.refusals.lock().victims.insert(victim.facts.uid.clone(), Instant::now());
                self.retry.soon();
                // Once a pod has gone, or may have, the claim stays, so that no further pod goes at once.
                if evicted == 0 && !error.is_uncertain() {
                    client.write(Write::Merge, &path, &claimed.claiming(None)).await?;
                }
                return Err(Error::Failed(format!("pod {victim} was not evicted: {error}")));
            }
        }
        self.events.done(
            Subject::pod(&pod.facts),
            "Preempting",
            &format!("Evicted {} on {node} to free a GPU", victims.len()),
        );
        self.note_preemption(
            &pod,
            [(node.clone(), victims.iter().map(|victim| victim.facts.uid.clone()).collect())].into(),
        );
        Ok(())
    }
}
