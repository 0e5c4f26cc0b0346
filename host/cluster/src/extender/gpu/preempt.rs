//! Revises the victims that the scheduler proposes on each node.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::join_all;
use reeve_engine::{Kind, Text};

use super::{GpuExtender, UNWRITABLE_FOR};
use crate::job::{Asker, Job};
use crate::jobs::gpu_preemption::GpuPreemption;
use crate::objects::Pod;

/// The pods to delete on one node.
#[derive(Debug, PartialEq)]
pub(crate) struct Victims {
    pub uids: Vec<Text>,
    /// How many of them break a disruption budget. The scheduler prefers the node with the fewest.
    pub violations: usize,
}

impl GpuExtender {
    /// The revised victims on each node of `proposals`. A node is left out if no victims would let `pod` start.
    pub(crate) async fn preempt(&self, pod: &Arc<Pod>, proposals: BTreeMap<Text, Victims>) -> BTreeMap<Text, Victims> {
        let revise = async |(node, proposed): (Text, Victims)| {
            let victims = self.victims_on(&node, pod, proposed).await;
            let victims = victims.inspect_err(|why| tracing::info!(%pod, %node, "no pod is preempted: {why}")).ok()?;
            (!victims.uids.is_empty()).then_some((node, victims))
        };
        self.release_overdue();
        let revised = join_all(Vec::from_iter(proposals.into_iter().map(revise))).await;
        let mut revised = BTreeMap::from_iter(revised.into_iter().flatten());
        // While earlier victims are terminating on one node, the scheduler must not pick more on another.
        let costs_no_pod = |node: &Text, victims: &Victims| {
            let pods = self.source.gpu_pods.on_node(node);
            victims.uids.iter().all(|uid| pods.iter().any(|pod| pod.facts.uid == *uid && pod.terminating))
        };
        if revised.iter().any(|(node, victims)| costs_no_pod(node, victims)) {
            revised.retain(|node, victims| costs_no_pod(node, victims));
        }
        if !revised.is_empty() {
            tracing::info!(%pod, dry_run = self.client.is_dry_run, "the scheduler may preempt on {} nodes", revised.len());
        }
        // A dry run binds nothing, so the victims would go in vain.
        if self.client.is_dry_run { BTreeMap::new() } else { revised }
    }

    /// An error says why the node is left out.
    async fn victims_on(&self, node: &str, pod: &Arc<Pod>, proposed: Victims) -> Result<Victims, String> {
        if pod.gpu_memory == 0 {
            return Ok(proposed);
        }
        let is_fresh = |kind: &Kind| self.source.is_fresh(GpuPreemption::PARTS, &self.policies.in_force(*kind));
        if !GpuPreemption::ASKS.iter().all(is_fresh) {
            return Err("a watch is stale".into());
        }
        let state = self.state(node).ok_or("the node shares no GPU")?;
        if let Some(why) = state.stuck(Some(pod), self.client.now()) {
            return Err(format!("the node is {why}"));
        }
        if self.unwritable.lock().get(node).is_some_and(|since| since.elapsed() < UNWRITABLE_FOR) {
            return Err("the Node has refused a bind's write".into());
        }
        let asker = Asker::watching(&self.source, &self.policies, Kind::GpuPreemption);
        let preemption = GpuPreemption { pod: pod.clone(), proposed: proposed.uids.clone() };
        let room = preemption.evaluate(&state, &asker).await.map_err(|error| error.to_string())??;

        // The scheduler's victims that hold no GPU memory stay on the list.
        let others = proposed.uids.iter().filter(|uid| state.gpu_pods().iter().all(|other| other.facts.uid != **uid));
        let uids = Vec::from_iter(room.victims.iter().map(|victim| &victim.facts.uid).chain(others).cloned());
        // reeve reads no disruption budgets, so each pod that it adds counts as breaking one.
        let added = uids.iter().filter(|uid| !proposed.uids.contains(uid)).count();
        Ok(Victims { violations: proposed.violations.saturating_add(added).min(uids.len()), uids })
    }
}
