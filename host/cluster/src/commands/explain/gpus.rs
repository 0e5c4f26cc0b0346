//! Explains the kinds on a GPU pod's way: `gpu-placement`, `gpu-preemption` and `pod-order`.

use std::collections::BTreeSet;
use std::sync::Arc;

use reeve_engine::gpu_placement::{self, Placement};
use reeve_engine::{Decision, gpu_preemption};

use super::Explainer;
use crate::agent::choose::order_input;
use crate::api::Path;
use crate::error::{Error, Result};
use crate::objects::gpushare::Request;
use crate::objects::{Pod, PodId, inventory};
use crate::state::diagnosis::Obstacle;

impl Explainer<'_> {
    async fn gpu_pods(&self) -> Result<Vec<Arc<Pod>>> {
        Ok(inventory::read_pods(self.client, &self.node.facts.name).await?.into_iter().map(Arc::new).collect())
    }

    /// The pod, what it asks for, and the node's other GPU pods.
    async fn read_for_placing(&mut self, id: &PodId) -> Result<(Pod, Request, Vec<Arc<Pod>>)> {
        let path = Path::pod(id);
        let pod: Pod = self.client.retry(|| self.client.read(&path)).await?.facts()?;
        let request =
            pod.request().map_err(|flaw| Error::Refused(format!("no policy is asked about pod {pod}: {flaw}")))?;
        if pod.gpu_memory == 0 {
            return Err(Error::Refused(format!(
                "no policy is asked about pod {pod}: it asks for no aliyun.com/gpu-mem"
            )));
        }
        let mut others = self.gpu_pods().await?;
        others.retain(|other| other.facts.uid != pod.facts.uid);
        if inventory::offer(&self.node, &others).is_none() {
            return Err(Error::NoGpus { node: self.node.facts.name.to_string() });
        }
        self.notes.extend(
            pod.node.iter().map(|node| format!("The pod is bound to {node} already. This is what it would get now.")),
        );
        self.notes.extend((request.gpus > 1).then(|| {
            format!("The policy is asked once for each of the pod's {} GPUs. This is the first time.", request.gpus)
        }));
        Ok((pod, request, others))
    }

    pub(crate) async fn placement(&mut self, id: &PodId) -> Result<()> {
        let (pod, request, others) = self.read_for_placing(id).await?;
        let bind_timeout = self.report.scope.bind_timeout;
        let obstacle = Obstacle::on(&self.node, &others).filter(|obstacle| obstacle.holds_up(&pod));
        let stuck = obstacle.as_ref().and_then(|obstacle| obstacle.stuck(bind_timeout, self.client.now()));
        let offers = inventory::offer(&self.node, &others).map(Arc::new).into_iter().collect();
        let input = gpu_placement::Input { pod: pod.facts, request: request.share, offers };
        self.ask(&input, &others, |placements| match (placements.and_then(|all| all.first()), stuck) {
            (_, Some(why)) => vec![format!("The filter refuses the node, which is {why}.")],
            (Some(Placement::Fits(choice)), None) if request.gpus > 1 => {
                vec![format!(
                    "The pod's first GPU would be {}. The filter passes the node only if the others fit too.",
                    choice.gpu
                )]
            }
            (Some(Placement::Fits(choice)), None) => {
                let passes = format!(
                    "The filter passes the node with a score of {}, and a bind takes GPU {}.",
                    choice.score, choice.gpu
                );
                [passes]
                    .into_iter()
                    .chain(obstacle.map(|obstacle| format!("A bind waits: {}.", obstacle.what)))
                    .collect()
            }
            _ => vec!["The filter refuses the node.".into()],
        })
        .await
    }

    pub(crate) async fn preemption(&mut self, id: &PodId) -> Result<()> {
        let (pod, request, others) = self.read_for_placing(id).await?;
        let input = inventory::preemption_input(&self.node, &others, pod.facts, request.share);
        self.notes.push("No tenant counts as proposed by the scheduler.".into());
        self.ask(&input, &others, |verdict: Option<&gpu_preemption::Verdict>| {
            match input.effects(verdict).into_values().next() {
                Some(choice) => vec![format!(
                    "If the scheduler asks to preempt here, and gpu-placement agrees, the answer is {choice}."
                )],
                None => vec!["It lets the scheduler preempt no pod here.".into()],
            }
        })
        .await
    }

    pub(crate) async fn pod_order(&mut self, id: Option<&PodId>) -> Result<()> {
        let mut waiting = self.gpu_pods().await?;
        waiting.retain(|pod| pod.awaits_memory());
        let named = waiting.iter().filter(|pod| id.is_none_or(|id| id.is(&pod.id())));
        for request in BTreeSet::from_iter(named.filter_map(|pod| Some(pod.next_container()?.gpu_memory))) {
            let input = order_input(&self.node.facts, request, &waiting);
            self.ask(&input, &[], |ranking| match input.effects(ranking).into_values().next() {
                Some(pod) => {
                    vec![format!("The agent serves pod {pod}, if its GPU has room and no other pod can be meant.")]
                }
                None if ranking.is_some() => vec!["The agent refuses the Allocate.".into()],
                None => vec!["The agent asks the built-in instead.".into()],
            })
            .await?;
        }
        if self.decisions.is_empty() {
            self.notes
                .push(format!("No {}pod on the node awaits GPU memory.", if id.is_some() { "such " } else { "" }));
        }
        Ok(())
    }
}
