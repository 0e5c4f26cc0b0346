//! `gpu-preemption`: which pods make room on a node for a pod of higher priority.
//!
//! The scheduler picks victims by a node's sum of GPU memory. The extender replaces them with pods that free a GPU.

use std::collections::BTreeSet;
use std::sync::Arc;

use reeve_engine::gpu_preemption::{Gpu, Input, Tenant, Verdict};
use reeve_engine::{Effects, Instant, Kind, Text, one_line, pairs};

use super::gpu_placement::with_nominated;
use super::{Fit, Unschedulable, place_on};
use crate::job::{About, Asker, Difference, Job, Report, made_up};
use crate::objects::{Allowances, GpuResource, Pod, Request, Row};
use crate::state::{NodeState, Part};
use crate::{Error, Result};

/// One pod that needs room.
pub(crate) struct GpuPreemption {
    pub pod: Arc<Pod>,
    /// The UIDs of the scheduler's own victims.
    pub proposed: Vec<Text>,
}

/// Where the pod fits once the victims are gone.
pub(crate) struct Room {
    fit: Fit,
    /// GPU pods of lower priority.
    pub victims: Vec<Arc<Pod>>,
}

impl Room {
    fn describe(&self) -> String {
        let victims = BTreeSet::from_iter(self.victims.iter().map(|pod| pod.to_string()));
        format!("{}, victims [{}]", self.fit.describe_gpus(), Vec::from_iter(victims).join(", "))
    }
}

impl Job for GpuPreemption {
    const KIND: Kind = Kind::GpuPreemption;
    const PARTS: &[Part] = &[Part::NodeStatus, Part::GpuPods, Part::PendingPods, Part::Budgets];
    const ASKS: &[Kind] = &[Self::KIND, Kind::GpuPlacement];
    /// An error says why no pod of the node is preempted.
    type Outcome = Result<Room, String>;

    fn subjects(_: &NodeState, pending: &[Arc<Pod>], _: Instant) -> Vec<(About, Self)> {
        let about = |pod: &Pod| About::new(format!("pod {pod}"), format!("the preemption for pod {pod}"));
        pending.iter().map(|pod| (about(pod), Self { pod: pod.clone(), proposed: Vec::new() })).collect()
    }

    /// A pod of the highest priority that asks for a whole GPU. A made-up tenant fills each GPU that has none.
    fn made_up(state: &mut NodeState, now: Instant) -> Vec<(About, Self)> {
        let mut pod = made_up::pod("made-up", made_up::first_gpu(state, now).size, now);
        pod.facts.priority = i32::MAX;
        let staying = state.without(&[]);
        let empty = staying.gpus().into_iter().filter(|(_, tenants)| tenants.is_empty());
        let fillers = empty.map(|(gpu, _)| made_up::tenant(&format!("made-up-{}", gpu.index), &gpu, gpu.size, now));
        *state = state.with_gpu_pods(fillers.chain(staying.gpu_pods().iter().cloned()));
        let about = About::new("a made-up pod", "the preemption for a made-up pod");
        vec![(about, Self { pod: pod.into(), proposed: Vec::new() })]
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Self::Outcome> {
        let (pod, placement) = (&*self.pod, &asker.of(Kind::GpuPlacement));
        let state = &with_nominated(pod, state, placement).await;
        let room = |fit: Fit, uids: &[Text]| {
            let named = state.gpu_pods().iter().filter(|other| uids.contains(&other.facts.uid));
            Room { fit, victims: named.filter(|other| other.facts.priority < pod.facts.priority).cloned().collect() }
        };
        match place_on(pod, state, placement).await {
            // A GPU has room, so the scheduler is after something else, such as CPU.
            Ok(fit) => return Ok(Ok(room(fit, &self.proposed))),
            Err(Unschedulable::Unresolvable(why)) => return Ok(Err(why)),
            Err(_) => {}
        }
        // The scheduler may ask again while earlier victims are terminating. That must cost no further pod.
        let (mut victims, mut fit) = (Vec::new(), place_on(pod, &state.without(&[]), placement).await);
        if fit.is_err() {
            match self.ask_for_victims(state, asker).await? {
                Ok(chosen) => victims = chosen,
                Err(refusal) => return Ok(Err(refusal)),
            }
            // A victim that holds two GPUs may have made an earlier victim needless.
            for spared in victims.clone().iter().filter(|_| pod.request().is_ok_and(|request| request.gpus > 1)) {
                let others = Vec::from_iter(victims.iter().filter(|uid| *uid != spared).cloned());
                if place_on(pod, &state.without(&others), placement).await.is_ok() {
                    victims = others;
                }
            }
            fit = place_on(pod, &state.without(&victims), placement).await;
        }
        Ok(fit.map_err(|why| format!("gpu-placement would refuse the pod: {why}")).map(|fit| {
            let chosen = state.gpus().into_iter().filter(|(gpu, _)| fit.gpus.contains(&gpu.index));
            let going = chosen.flat_map(|(_, tenants)| tenants).filter(|(tenant, _)| tenant.terminating);
            victims.extend(going.map(|(tenant, _)| tenant.facts.uid.clone()));
            room(fit, &victims)
        }))
    }

    fn effects(&self, state: &NodeState, outcome: Option<&Self::Outcome>) -> Effects {
        let preemption = outcome.into_iter().flatten().filter(|room| !room.victims.is_empty());
        preemption.map(|room| (format!("on {}", state.name()), room.describe())).collect()
    }

    fn is_loss(&self, difference: &Difference) -> bool {
        difference.candidate.is_none()
    }

    fn explain(&self, state: &NodeState, outcome: Option<&Self::Outcome>, _: &Report, now: Instant) -> Vec<String> {
        let answer = match outcome {
            Some(Ok(room)) if room.victims.is_empty() => "A GPU has room already, so it adds no victim.".into(),
            Some(Ok(room)) if room.victims.iter().all(|victim| victim.terminating) => {
                format!("Pods that are terminating make room, so no policy is asked: {}.", room.describe())
            }
            Some(Ok(room)) => format!("If the scheduler asks to preempt here, the answer is {}.", room.describe()),
            Some(Err(why)) => format!("It lets the scheduler preempt no pod here: {why}"),
            None => "It lets the scheduler preempt no pod here.".into(),
        };
        let stuck = state.stuck(Some(&self.pod), now).map(|why| format!("It preempts no pod while the node is {why}."));
        [answer, "No tenant counts as proposed by the scheduler.".into()].into_iter().chain(stuck).collect()
    }
}

impl GpuPreemption {
    /// The victims' UIDs, or why the policy refuses. A percent is another amount on each size of GPU, so each size is
    /// tried, and the size with the least important victims wins.
    async fn ask_for_victims(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Result<Vec<Text>, String>> {
        let request = self.pod.request().map_err(Error::Refused)?;
        if self.pod.gpu_resource == GpuResource::Memory {
            return self.ask_about(None, request, state, asker).await;
        }
        let mut options = Vec::new();
        for size in state.gpu_sizes(request.gpus) {
            options.push(self.ask_about(Some(size), request, state, asker).await?);
        }
        let cost = |uids: &Vec<Text>| {
            let victims = state.gpu_pods().iter().filter(|pod| uids.contains(&pod.facts.uid));
            (victims.map(|pod| pod.facts.priority).max(), uids.len())
        };
        let cheapest = options.into_iter().min_by_key(|option| option.as_ref().map(cost).map_err(drop));
        Ok(cheapest.unwrap_or_else(|| Err("the node has no healthy GPU".into())))
    }

    /// Asks the policy once for each GPU that the pod needs, about the GPUs of `size` or else all.
    async fn ask_about(
        &self,
        size: Option<u64>,
        request: Request,
        state: &NodeState,
        asker: &Asker<'_>,
    ) -> Result<Result<Vec<Text>, String>> {
        // Rounding would hide which victims are enough, so where a percent is involved the amounts are in hundredths.
        let has_percents =
            state.gpu_pods().iter().chain([&self.pod]).any(|pod| pod.gpu_resource == GpuResource::Percent);
        let amount =
            |resource: GpuResource, share, size| if has_percents { resource.hundredths(share, size) } else { share };
        let (mut victims, mut chosen) = (Vec::new(), Vec::new());
        for _ in 0..request.gpus {
            let mut allowances = Allowances::new(&state.budgets);
            state
                .gpu_pods()
                .iter()
                .filter(|pod| victims.contains(&pod.facts.uid))
                .for_each(|pod| _ = allowances.take(pod));
            let tenant = |(pod, share): (&Pod, u64), size| Tenant {
                pod: reeve_engine::Pod { extra: allowances.of(pod), ..pod.facts.clone() },
                memory: amount(pod.gpu_resource, share, size),
                proposed: self.proposed.contains(&pod.facts.uid),
            };
            let gpu = |(row, tenants): (Row, Vec<(&Pod, u64)>)| Gpu {
                index: row.index,
                total: amount(GpuResource::Memory, row.size, row.size),
                tenants: tenants.into_iter().map(|each| tenant(each, row.size)).collect(),
                extra: pairs(has_percents.then_some(("scale", "100"))),
            };
            let staying = state.without(&victims);
            let is_open =
                |row: &Row| row.healthy && !chosen.contains(&row.index) && size.is_none_or(|size| row.size == size);
            let gpus = staying.gpus().into_iter().filter(|(row, _)| is_open(row));
            let request = amount(self.pod.gpu_resource, request.share, size.unwrap_or(0));
            let (pod, node) = (self.pod.facts.clone(), state.node.facts.clone());
            let input = Input { pod, request, node, gpus: gpus.map(gpu).collect() };
            match asker.ask(input.clone(), &[state]).await? {
                Verdict::Preempt(choice) => {
                    victims.extend(input.victims(&choice).iter().map(|victim| victim.pod.uid.clone()));
                    chosen.push(choice.gpu);
                }
                Verdict::Refused(why) => return Ok(Err(one_line(&why))),
            }
        }
        Ok(Ok(victims))
    }
}
