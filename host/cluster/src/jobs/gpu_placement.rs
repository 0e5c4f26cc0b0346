//! Asks `gpu-placement` where a pod fits: once for each GPU that it needs, and node by node if a call fails.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use reeve_engine::gpu_placement::{Input, Offer, Placement};
use reeve_engine::{InForce, Kind, Revision};

use crate::error::{Error, Result};
use crate::extender::gpu::State;
use crate::extender::gpu::view::NodeView;
use crate::job::ask::{ask, suspended};
use crate::objects::Pod;
use crate::objects::gpushare::Request;
use crate::state::imports::Reads;

/// Keeps one call far inside the limits on fuel and memory, and lets a long list use several cores.
const OFFERS_PER_CALL: usize = 125;
/// For asking node by node. A policy that is slow to fail on every node must not hold up the scheduler.
const ONE_BY_ONE: Duration = Duration::from_secs(5);

/// Where a pod fits on one node.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fit {
    pub gpus: Vec<u32>,
    /// The lowest of its GPUs' scores.
    pub score: u8,
}

/// Why a pod does not fit on a node.
#[derive(Clone, Debug)]
pub(crate) enum Unschedulable {
    Refused(String),
    /// The policy's call failed.
    Failed(Arc<Error>),
    /// No preemption can help.
    Unresolvable(String),
}

impl std::fmt::Display for Unschedulable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(why) | Self::Unresolvable(why) => why.fmt(formatter),
            Self::Failed(error) => error.fmt(formatter),
        }
    }
}

/// Keeps the revisions that were in force when it was made, so that a swap does not affect an answer midway.
pub(crate) struct Placer<'a> {
    state: &'a State,
    in_force: InForce,
    reads: Reads,
}

impl<'a> Placer<'a> {
    pub fn new(state: &'a State) -> Result<Self> {
        let in_force = state.policies.in_force(Kind::GpuPlacement);
        match in_force.revision {
            Some(_) => Ok(Self { state, in_force, reads: Reads::Watched }),
            None => Err(suspended(Kind::GpuPlacement, &in_force)),
        }
    }

    /// For a bind, which must not go by a watch that may be broken.
    pub fn reading_live(self) -> Self {
        Self { reads: Reads::Live, ..self }
    }

    pub async fn place_on(&self, pod: &Pod, view: Arc<NodeView>) -> Result<Fit, Unschedulable> {
        self.place(pod, &[view]).await.remove(0)
    }

    /// One result for each node.
    pub async fn place(&self, pod: &Pod, views: &[Arc<NodeView>]) -> Vec<Result<Fit, Unschedulable>> {
        let mut offers = Vec::from_iter(views.iter().map(|view| view.offer.clone()));
        let request = match pod.request() {
            Ok(request) => request,
            Err(flaw) => return vec![Err(Unschedulable::Unresolvable(flaw)); offers.len()],
        };
        let unplaced =
            |offer: &Arc<Offer>| has_the_gpus(request, offer).map(|()| Fit { gpus: Vec::new(), score: u8::MAX });
        let mut fits = Vec::from_iter(offers.iter().map(unplaced));
        for round in 1..=request.gpus {
            let open = Vec::from_iter((0..offers.len()).filter(|position| fits[*position].is_ok()));
            if open.is_empty() {
                break;
            }
            let question = Question { placer: self, pod, share: request.share, views, offers: &offers };
            for (position, answer) in question.ask_by_revision(open).await {
                match (answer, &mut fits[position]) {
                    (Ok(Placement::Fits(choice)), Ok(fit)) => {
                        fit.gpus.push(choice.gpu);
                        fit.score = fit.score.min(choice.score);
                        if round < request.gpus {
                            Arc::make_mut(&mut offers[position]).gpus.retain(|gpu| gpu.index != choice.gpu);
                        }
                    }
                    (Ok(Placement::Refused(why)), fit) => *fit = Err(Unschedulable::Refused(why)),
                    (Err(error), fit) => *fit = Err(Unschedulable::Failed(error)),
                    (Ok(Placement::Fits(_)), Err(_)) => {}
                }
            }
        }
        fits
    }
}

/// Whether the node would have room if it had no pods. So the policy never gets an offer with no GPU left.
fn has_the_gpus(Request { gpus, share }: Request, offer: &Offer) -> Result<(), Unschedulable> {
    let usable = offer.gpus.iter().filter(|gpu| gpu.healthy && gpu.total >= share).count() as u64;
    let why = || format!("The node has {usable} healthy, uncordoned GPUs of {share} or more, and the pod needs {gpus}");
    if usable >= gpus { Ok(()) } else { Err(Unschedulable::Unresolvable(why())) }
}

/// An offer's position, and what the policy said of it.
type Answer = (usize, Result<Placement, Arc<Error>>);

struct Question<'a> {
    placer: &'a Placer<'a>,
    pod: &'a Pod,
    share: u64,
    views: &'a [Arc<NodeView>],
    /// Those of the views, less the GPUs that are chosen already.
    offers: &'a [Arc<Offer>],
}

impl Question<'_> {
    /// Each offer at one of `positions` goes to its node's revision.
    async fn ask_by_revision(&self, positions: Vec<usize>) -> Vec<Answer> {
        let in_force = &self.placer.in_force;
        let revision = |position: usize| in_force.for_node(&self.offers[position].node);
        let is_canarys = |position: &usize| revision(*position).map(|it| it.id()) != in_force.id();
        let (canarys, others): (Vec<_>, Vec<_>) = positions.into_iter().partition(is_canarys);
        let calls = canarys.chunks(OFFERS_PER_CALL).chain(others.chunks(OFFERS_PER_CALL));
        let calls = Vec::from_iter(calls.map(|positions| self.ask(revision(positions[0]), positions)));
        join_all(calls).await.concat()
    }

    /// One node's offer can make the call fail, and must cost the pod only that node.
    async fn ask(&self, revision: Option<&Arc<Revision>>, positions: &[usize]) -> Vec<Answer> {
        let error = match self.call(revision, positions).await {
            Ok(placements) => return positions.iter().copied().zip(placements.into_iter().map(Ok)).collect(),
            Err(error) if positions.len() == 1 => return vec![(positions[0], Err(error))],
            Err(error) => error,
        };
        let alone =
            async |position: usize| match tokio::time::timeout(ONE_BY_ONE, self.call(revision, &[position])).await {
                Ok(answer) => (position, answer.map(|mut placements| placements.remove(0))),
                Err(_) => (position, Err(error.clone())),
            };
        join_all(Vec::from_iter(positions.iter().copied().map(alone))).await
    }

    async fn call(&self, revision: Option<&Arc<Revision>>, positions: &[usize]) -> Result<Vec<Placement>, Arc<Error>> {
        let Placer { state, in_force, reads } = self.placer;
        let revision = revision.ok_or_else(|| suspended(Kind::GpuPlacement, in_force))?;
        let offers = positions.iter().map(|position| self.offers[*position].clone()).collect();
        let input = Input { pod: self.pod.facts.clone(), request: self.share, offers };
        let mut facts = Vec::new();
        for position in positions.iter().filter(|_| !revision.reads().is_empty()) {
            facts.push(state.facts(revision, &self.views[*position], *reads).await?);
        }
        Ok(ask(&state.client, &state.policies, revision, input, facts).await?)
    }
}
