//! Starts a preemption where the scheduler will not: on a node whose sum of GPU memory has room, while no GPU has.
//!
//! A replica first claims the pending pod, by a conditional write. So only one replica evicts for that pod, once.

use std::sync::Arc;

use futures::future::join_all;
use reeve_engine::Text;

use super::{GpuExtender, with_reserved};
use crate::api::{Path, Subject, Write};
use crate::job::{Job, evict};
use crate::jobs::gpu_preemption::GpuPreemption;
use crate::objects::Pod;
use crate::state::NodeState;
use crate::{Error, METRICS, Result};

/// As many as the scheduler tries at the least.
const NODES_TRIED: usize = 100;
/// A claim lasts for the victims' longest grace period, and this many seconds more.
const CLAIM_SECONDS: i64 = 60;
const LONGEST_GRACE: i64 = 86_400;

impl GpuExtender {
    /// `nodes` have passed the scheduler's own filters for `pod`, and then lacked a GPU.
    pub(super) async fn make_room(&self, pod: &Arc<Pod>, nodes: &[&Text]) -> Result<()> {
        let Some(rate) = self.preemption_rate.as_ref().filter(|_| !pod.never_preempts && !self.client.is_dry_run)
        else {
            return Ok(());
        };
        let has_lower = |node: &&&Text| {
            self.state(node)
                .is_some_and(|state| state.bound_pods().any(|other| other.facts.priority < pod.facts.priority))
        };
        let nodes = Vec::from_iter(nodes.iter().filter(has_lower).take(NODES_TRIED));
        if nodes.is_empty() {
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
    fn is_getting_room(&self, pod: &Pod) -> bool {
        let on_its_node = pod.nominated_node.iter().flat_map(|node| self.source.gpu_pods.on_node(node));
        let mut lower = on_its_node.filter(|other| other.facts.priority < pod.facts.priority);
        pod.has_claim(self.client.now()) || lower.any(|other| other.terminating)
    }

    /// The pods to evict, which may be none if enough are going already. None if the policy refuses, a budget would
    /// forbid an eviction, or a victim is not bound yet.
    async fn evictable(&self, state: &NodeState, pod: &Arc<Pod>) -> Option<Vec<Arc<Pod>>> {
        let mut victims = self.choose_victims(state, pod, &[]).await.ok()?;
        victims.retain(|victim| !victim.terminating);
        (self.violations(&victims) == 0 && victims.iter().all(|victim| victim.node.is_some())).then_some(victims)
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

        let going = state.gpu_pods().iter().filter(|other| other.terminating).chain(&victims);
        let seconds = going.map(|other| other.grace_seconds).max().unwrap_or(0).clamp(0, LONGEST_GRACE) + CLAIM_SECONDS;
        let claim = pod.claiming(Some((node, client.now() + seconds * 1_000_000_000)));
        let claimed: Pod = client.write(Write::Merge, &path, &claim).await?.reduce()?;
        let message = format!("Preempted on {node}, to make room on a GPU for pod {}", pod.facts.uid);
        for (evicted, victim) in victims.iter().enumerate() {
            if let Err(error) = evict(client, &self.events, victim, &message, &METRICS.gpu_preemptions).await {
                // Once a pod has gone, or may have, the claim stays: no further pod must go for this pod until it ends.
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
