//! Revises the victims that the scheduler proposes on each node.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use reeve_engine::{Kind, Text};
use tokio::time::{Instant, sleep};

use super::{GpuExtender, UNWRITABLE_FOR};
use crate::api::{Path, Write};
use crate::extender::messages::{Proposals, Victims};
use crate::job::{Asker, Job};
use crate::jobs::gpu_placement::with_nominated;
use crate::jobs::gpu_preemption::GpuPreemption;
use crate::objects::{Allowances, Compute, GpuResource, Pod};
use crate::state::{NodeState, imports};

/// How long after a preemption the next one waits for the watch to show the first.
const WATCH_DELAY: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(5);

/// A preemption that this replica has agreed to or started, and that the watch may not show yet.
pub(super) struct Recent {
    pod: Arc<Pod>,
    /// The victims' UIDs on each node that the pod may be nominated for.
    victims: BTreeMap<Text, Vec<Text>>,
    until: Instant,
}

impl GpuExtender {
    /// The revised victims on each node of `proposals`. A node is left out if no victims would let `pod` start.
    pub(crate) async fn preempt(&self, pod: &Arc<Pod>, proposals: Proposals) -> Proposals {
        if pod.gpu_amount == 0 {
            return proposals;
        }
        self.await_earlier_preemption().await;
        let claimed = self.source.gpu_pods.get(&pod.to_string()).filter(|watched| watched.claimed.is_some());
        if claimed.as_ref().is_some_and(|claimed| self.is_getting_room(claimed)) {
            return Proposals::new();
        }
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
        if self.client.is_dry_run {
            return Proposals::new();
        }
        // An old claim would hide the scheduler's nomination.
        if let Some(claimed) = claimed.filter(|_| !revised.is_empty())
            && let Err(error) = self.client.write(Write::Merge, &Path::pod(&pod.id()), &claimed.claiming(None)).await
        {
            tracing::warn!(%pod, %error, "no pod is preempted, since an earlier claim is not dropped");
            return Proposals::new();
        }
        self.note_preemption(pod, revised.iter().map(|(node, victims)| (node.clone(), victims.uids.clone())).collect());
        revised
    }

    pub(super) fn note_preemption(&self, pod: &Arc<Pod>, victims: BTreeMap<Text, Vec<Text>>) {
        let is_preempting = !victims.is_empty();
        *self.recent.lock() =
            is_preempting.then(|| Recent { pod: pod.clone(), victims, until: Instant::now() + WATCH_DELAY });
    }

    /// The scheduler deletes victims in the background, and goes on to the next pod. Until the watch shows the first
    /// pod's nomination and its victims going, the next pod would be promised the same room.
    pub(super) async fn await_earlier_preemption(&self) {
        let Some(Recent { pod, victims, until }) = self.recent.lock().take() else { return };
        let is_shown = || {
            let watched = self.source.gpu_pods.get(&pod.to_string()).filter(|watched| watched.node.is_none());
            watched.is_none_or(|watched| {
                let Some((node, uids)) = watched.nominated_node.as_ref().and_then(|node| victims.get_key_value(node))
                else {
                    return false;
                };
                self.source
                    .gpu_pods
                    .on_node(node)
                    .iter()
                    .all(|other| other.terminating || !uids.contains(&other.facts.uid))
            })
        };
        while !is_shown() && Instant::now() < until {
            sleep(POLL).await;
        }
        // The cache of pods changes just before the states are told.
        victims.keys().for_each(|node| self.forget_state(node));
    }

    /// A node's state with its budgets. An error says why no pod of the node may be preempted.
    pub(super) fn preemptible(&self, node: &str, pod: &Pod) -> Result<NodeState, String> {
        let is_fresh = |kind: &Kind| self.source.is_fresh(GpuPreemption::PARTS, &self.policies.in_force(*kind));
        if !GpuPreemption::ASKS.iter().all(is_fresh) {
            return Err("a watch is stale".into());
        }
        let mut state = NodeState::clone(self.state(node).as_ref().ok_or("the node shares no GPU")?);
        if let Some(why) = state.stuck(Some(pod), self.client.now()) {
            return Err(format!("the node is {why}"));
        }
        if self.unwritable.lock().get(node).is_some_and(|since| since.elapsed() < UNWRITABLE_FOR) {
            return Err("the Node has refused a bind's write".into());
        }
        state.budgets = self.source.budgets_of(state.gpu_pods());
        Ok(state)
    }

    /// The GPU pods that must go, by the policy. An error says why the node is left out.
    pub(super) async fn choose_victims(
        &self,
        state: &NodeState,
        pod: &Arc<Pod>,
        proposed: &[Text],
    ) -> Result<Vec<Arc<Pod>>, String> {
        let asker = Asker::watching(&self.source, &self.policies, Kind::GpuPreemption);
        let preemption = GpuPreemption { pod: pod.clone(), proposed: proposed.into() };
        Ok(preemption.evaluate(state, &asker).await.map_err(|error| error.to_string())??.victims)
    }

    /// How many of `victims` break a budget.
    pub(super) fn violations(&self, victims: &[Arc<Pod>]) -> usize {
        let mut allowances = Allowances::new(&self.source.budgets_of(victims));
        victims.iter().filter(|victim| allowances.take(victim)).count()
    }

    async fn victims_on(&self, node: &str, pod: &Arc<Pod>, proposed: Victims) -> Result<Victims, String> {
        let state = self.preemptible(node, pod)?;
        let is_proposed = |other: &Pod| proposed.uids.contains(&other.facts.uid);
        let theirs = Vec::from_iter(state.gpu_pods().iter().filter(|other| is_proposed(other)).cloned());
        let mut victims = self.choose_victims(&state, pod, &proposed.uids).await?;
        // The scheduler's victims that hold no GPU memory stay on the list. No watch has their labels and priorities.
        let mut others = Vec::new();
        if theirs.len() < proposed.uids.len() {
            let listed =
                self.client.list(&Path::pods_on(node), |other: &Pod| !other.uses_gpu() && is_proposed(other)).await;
            others.extend(listed.map_err(|error| error.to_string())?.into_iter().map(Arc::new));
        }
        if theirs.iter().any(|victim| !victims.contains(victim))
            && !self.is_enough(&state, pod, [&victims, &others]).await?
        {
            // The scheduler would come back for its own victims, so the policy only adds to those.
            victims = self.choose_victims(&state.without(&proposed.uids), pod, &[]).await?;
            victims.extend(theirs.into_iter().filter(|victim| victim.facts.priority < pod.facts.priority));
        }
        victims.extend(others);
        victims.sort_by_key(|victim| Reverse(victim.facts.priority));
        Ok(Victims {
            violations: self.violations(&victims),
            uids: victims.iter().map(|victim| victim.facts.uid.clone()).collect(),
        })
    }

    /// Whether the scheduler would be content with `victims` in place of the GPU pods that it has proposed.
    async fn is_enough(&self, state: &NodeState, pod: &Pod, victims: [&[Arc<Pod>]; 2]) -> Result<bool, String> {
        let state = with_nominated(pod, state, &self.asker().map_err(|error| error.to_string())?).await;
        // If the node's sum of the pod's resource has room, the scheduler is after something else, such as CPU or a port.
        let alike = state.gpu_pods().iter().filter(|other| other.gpu_resource == pod.gpu_resource);
        let capacity = match pod.gpu_resource {
            GpuResource::Memory => state.node.gpu_memory,
            GpuResource::Percent => state.node.gpu_count.unwrap_or(0).saturating_mul(100),
        };
        if alike.map(|other| other.gpu_amount).fold(pod.gpu_amount, u64::saturating_add) <= capacity {
            return Ok(false);
        }
        if pod.requests == Compute::default() {
            return Ok(true);
        }
        let other_pods = imports::other_pods(&self.client, Some(&self.source.imports), state.name()).await;
        let other_pods = victims[1]
            .iter()
            .map(|victim| victim.requests)
            .fold(other_pods.map_err(|error| error.to_string())?, Compute::minus);
        let uids = Vec::from_iter(victims[0].iter().map(|victim| victim.facts.uid.clone()));
        Ok(state.without(&uids).free(other_pods).covers(pod.requests))
    }
}
