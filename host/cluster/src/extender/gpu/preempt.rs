//! The scheduler picks victims by a node's sum of GPU memory. This replaces them with pods that free a GPU.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::join_all;
use reeve_engine::gpu_preemption::{Input, Verdict};
use reeve_engine::{Kind, Text};

use super::State;
use super::view::NodeView;
use crate::job::ask::{ask, revision};
use crate::jobs::gpu_placement::Placer;
use crate::objects::Pod;
use crate::objects::inventory::{self, Table};
use crate::state::imports::Reads;

/// The pods to delete on one node.
#[derive(Debug, PartialEq)]
pub(crate) struct Victims {
    pub uids: Vec<Text>,
    /// How many of them break a disruption budget. The scheduler prefers the node with the fewest.
    pub violations: usize,
}

impl State {
    /// The nodes of `proposals` where some victims would let `pod` start, each with those.
    pub(crate) async fn preempt(&self, pod: &Pod, proposals: BTreeMap<Text, Victims>) -> BTreeMap<Text, Victims> {
        let revise = async |(node, proposed): (Text, Victims)| match self.victims_on(&node, pod, proposed).await {
            Ok(victims) => Some((node, victims)).filter(|(_, victims)| !victims.uids.is_empty()),
            Err(why) => {
                tracing::info!(%pod, %node, "no pod is preempted: {why}");
                None
            }
        };
        self.release_overdue();
        let revised = join_all(Vec::from_iter(proposals.into_iter().map(revise))).await;
        let mut revised = BTreeMap::from_iter(revised.into_iter().flatten());
        // Where the victims of an earlier call are going, the scheduler must not pick new ones on another node.
        let costs_no_pod = |node: &Text, victims: &Victims| {
            let is_going =
                |uid: &Text| self.pods.on_node(node).iter().any(|pod| pod.facts.uid == *uid && pod.terminating);
            victims.uids.iter().all(is_going)
        };
        if revised.iter().any(|(node, victims)| costs_no_pod(node, victims)) {
            revised.retain(|node, victims| costs_no_pod(node, victims));
        }
        if !revised.is_empty() {
            tracing::info!(%pod, dry_run = self.client.is_dry_run(), "the scheduler may preempt on {} nodes", revised.len());
        }
        // A dry run binds nothing, so the victims would go in vain.
        if self.client.is_dry_run() { BTreeMap::new() } else { revised }
    }

    /// An error says why the node is left out.
    async fn victims_on(&self, node: &str, pod: &Pod, proposed: Victims) -> Result<Victims, String> {
        if pod.gpu_memory == 0 {
            return Ok(proposed);
        }
        let in_force = [Kind::GpuPlacement, Kind::GpuPreemption].map(|kind| self.policies.in_force(kind));
        let imports_are_stale = self.fleet.imports.is_stale(|fact| in_force.iter().any(|it| it.reads(fact)));
        if !self.pods.is_fresh() || !self.fleet.nodes.is_fresh() || imports_are_stale {
            return Err("a watch is stale".into());
        }
        let placer = Placer::new(self).map_err(|error| error.to_string())?;
        let view = self.view(node).ok_or("the node shares no GPU")?;
        if let Some(why) = self.stuck(&view, pod, self.client.now()) {
            return Err(format!("the node is {why}"));
        }
        let view = self.with_nominated(&placer, pod, view).await;
        if placer.place_on(pod, view.clone()).await.is_ok() {
            // A GPU has room, so the scheduler is after something else, such as CPU.
            return Ok(revised(pod, &view, &proposed.uids, &proposed));
        }
        let needed = self.make_room(&placer, pod, &view, &proposed.uids).await?;
        Ok(revised(pod, &view, &needed, &proposed))
    }

    /// The pods that must be gone before `pod` fits.
    async fn make_room(
        &self,
        placer: &Placer<'_>,
        pod: &Pod,
        view: &Arc<NodeView>,
        proposed: &[Text],
    ) -> Result<Vec<Text>, String> {
        let place_without = async |victims: &[Text]| {
            placer
                .place_on(pod, view.without(victims))
                .await
                .map_err(|why| format!("gpu-placement would refuse it: {why}"))
        };
        // A second call can come while the victims of the first are going, and must cost no further pod.
        let (mut victims, mut fit) = (Vec::new(), place_without(&[]).await);
        if fit.is_err() {
            victims = self.ask_for_victims(pod, view, proposed).await?;
            // A victim that holds two GPUs may have made an earlier one needless.
            for spared in victims.clone().iter().filter(|_| pod.request().is_ok_and(|request| request.gpus > 1)) {
                let others = Vec::from_iter(victims.iter().filter(|uid| *uid != spared).cloned());
                if place_without(&others).await.is_ok() {
                    victims = others;
                }
            }
            fit = place_without(&victims).await;
        }
        let (gpus, rows) = (fit?.gpus, Table::rows(&view.node));
        let is_in_the_way = |other: &&Arc<Pod>| inventory::shares(other, &rows).keys().any(|gpu| gpus.contains(gpu));
        let going = view.bound.iter().filter(|other| other.terminating).filter(is_in_the_way);
        victims.extend(going.map(|other| other.facts.uid.clone()));
        Ok(victims)
    }

    /// Asks `gpu-preemption` once for each GPU that `pod` needs.
    async fn ask_for_victims(&self, pod: &Pod, view: &NodeView, proposed: &[Text]) -> Result<Vec<Text>, String> {
        let (request, mut victims, mut chosen) = (pod.request()?, Vec::new(), Vec::new());
        for _ in 0..request.gpus {
            let mut input =
                inventory::preemption_input(&view.node, &view.staying(&victims), pod.facts.clone(), request.share);
            input.gpus.retain(|gpu| !chosen.contains(&gpu.index));
            let tenants = input.gpus.iter_mut().flat_map(|gpu| &mut gpu.tenants);
            tenants.for_each(|tenant| tenant.proposed = proposed.contains(&tenant.pod.uid));
            let verdict = self.choose(view, input.clone()).await;
            match verdict.map_err(|error| error.to_string())? {
                Verdict::Preempt(choice) => {
                    victims.extend(input.victims(&choice).iter().map(|victim| victim.pod.uid.clone()));
                    chosen.push(choice.gpu);
                }
                Verdict::Refused(why) => return Err(reeve_engine::syntax::one_line(&why)),
            }
        }
        Ok(victims)
    }

    async fn choose(&self, view: &NodeView, input: Input) -> crate::error::Result<Verdict> {
        let revision = revision(&self.policies, Kind::GpuPreemption, &view.node.facts)?;
        let facts = self.facts(&revision, view, Reads::Watched).await?;
        ask(&self.client, &self.policies, &revision, input, [facts]).await
    }
}

/// The GPU pods among `needed` that `pod` may preempt, and the proposed pods that hold no GPU memory.
fn revised(pod: &Pod, view: &NodeView, needed: &[Text], proposed: &Victims) -> Victims {
    let is_victim = |other: &&Arc<Pod>| needed.contains(&other.facts.uid) && other.facts.priority < pod.facts.priority;
    let others = proposed.uids.iter().filter(|uid| view.pods().all(|other| other.facts.uid != **uid));
    let uids = Vec::from_iter(view.pods().filter(is_victim).map(|other| &other.facts.uid).chain(others).cloned());
    // reeve reads no disruption budgets, so each pod that it adds counts as breaking one.
    let added = uids.iter().filter(|uid| !proposed.uids.contains(uid)).count();
    Victims { violations: proposed.violations.saturating_add(added).min(uids.len()), uids }
}
