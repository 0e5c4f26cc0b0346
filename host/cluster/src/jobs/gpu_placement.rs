//! `gpu-placement`: which GPUs of a node a pod gets. The extender asks, for its filter, its scores and its binds.

mod mix;
mod totals;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures::future::join_all;
use reeve_engine::gpu_placement::{Choice, Input, Offer, Placement};
use reeve_engine::{Effects, Instant, Kind, Revision};
use tokio::time::timeout;

use crate::job::{About, Asker, Difference, Job, Report, Term, made_up};
use crate::objects::{GpuResource, Pod, Request, Table};
use crate::state::{NodeState, Part};
use crate::{Error, Never, Result, together};

/// Keeps one call far inside the limits on fuel and memory, and lets a long list use several cores.
const OFFERS_PER_CALL: usize = 125;
/// The timeout when nodes are retried singly, so that a policy that is slow to fail cannot hold up the scheduler.
const ONE_BY_ONE: Duration = Duration::from_secs(5);
pub(crate) const MAX_SCORE: f64 = 10.0;
/// The same message as gpushare's.
pub(crate) const NO_GPUS: &str = "The node is not for GPU share, need skip";

/// One pod to place.
pub(crate) struct GpuPlacement(Arc<Pod>);

/// Where a pod fits on one node.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fit {
    /// The index of each GPU that the pod gets.
    pub gpus: BTreeSet<u32>,
    /// The lowest of those GPUs' scores.
    pub score: f64,
}

/// Why a pod does not fit on a node.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Unschedulable {
    #[error("{0}")]
    Refused(String),
    /// The policy's call failed.
    #[error(transparent)]
    Failed(Box<Error>),
    /// No preemption can help.
    #[error("{0}")]
    Unresolvable(String),
}

impl Fit {
    /// The annotations that the Binding of `pod` carries.
    pub fn annotations(&self, pod: &Pod, state: &NodeState, now: Instant) -> BTreeMap<String, String> {
        let rows = Table::rows(&state.node);
        pod.placed(&Vec::from_iter(rows.iter().filter(|row| self.gpus.contains(&row.index))), now)
    }

    pub fn placed(&self, pod: &Pod, state: &NodeState, now: Instant) -> Pod {
        pod.with_annotations(self.annotations(pod, state, now))
    }

    /// Such as `GPU 0 and 3`.
    pub fn describe_gpus(&self) -> String {
        format!("GPU {}", Vec::from_iter(self.gpus.iter().map(u32::to_string)).join(" and "))
    }
}

impl Job for GpuPlacement {
    const KIND: Kind = Kind::GpuPlacement;
    const PARTS: &[Part] = &[Part::NodeStatus, Part::GpuPods, Part::PendingPods];
    type Outcome = Result<Fit, Unschedulable>;

    fn subjects(_: &NodeState, pending: &[Arc<Pod>], _: Instant) -> Vec<(About, Self)> {
        let about = |pod: &Pod| About::new(format!("pod {pod}"), format!("the place of pod {pod}"));
        pending.iter().map(|pod| (about(pod), Self(pod.clone()))).collect()
    }

    /// A pod that asks for a quarter of the node's first GPU.
    fn made_up(state: &mut NodeState, now: Instant) -> Vec<(About, Self)> {
        let pod = made_up::pod("made-up", made_up::first_gpu(state, now).size.div_ceil(4), now);
        vec![(About::new("a made-up pod", "the place of a made-up pod"), Self(pod.into()))]
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Self::Outcome> {
        match place_on(&self.0, state, asker).await {
            Err(Unschedulable::Failed(error)) => Err(*error),
            outcome => Ok(outcome),
        }
    }

    fn effects(&self, state: &NodeState, outcome: Option<&Self::Outcome>) -> Effects {
        let Some(Ok(fit)) = outcome else { return Effects::new() };
        let choice = Choice { gpus: fit.gpus.iter().copied().collect(), score: fit.score };
        [(format!("on {}", state.name()), choice.to_string())].into()
    }

    async fn lead(term: &Term<'_>) -> Never {
        together!(mix::publish(term), totals::export(term))
    }

    fn is_loss(&self, difference: &Difference) -> bool {
        difference.candidate.is_none()
    }

    fn explain(&self, state: &NodeState, outcome: Option<&Self::Outcome>, _: &Report, now: Instant) -> Vec<String> {
        match (state.stuck(Some(&self.0), now), outcome) {
            (Some(why), _) => vec![format!("The filter refuses the node, which is {why}.")],
            (None, Some(Ok(fit))) => {
                let (score, gpus) = (fit.score, fit.describe_gpus());
                let wait = state.obstacle(Some(&self.0)).map(|obstacle| format!("A bind waits: {}.", obstacle.what));
                let passes = format!("The filter passes the node with a score of {score}, and a bind takes {gpus}.");
                [passes].into_iter().chain(wait).collect()
            }
            (None, Some(Err(why))) => vec![format!("The filter refuses the node: {why}")],
            (None, None) => vec!["The filter refuses the node.".into()],
        }
    }
}

pub(crate) async fn place_on(pod: &Pod, state: &NodeState, asker: &Asker<'_>) -> Result<Fit, Unschedulable> {
    place(pod, &[state], asker).await.remove(0)
}

/// Where `pod` fits on each node, beside the pods that are nominated for that node.
pub(crate) async fn place(pod: &Pod, states: &[&NodeState], asker: &Asker<'_>) -> Vec<Result<Fit, Unschedulable>> {
    let mut reserved = Vec::new();
    for (position, state) in states.iter().enumerate().filter(|(_, state)| !state.nominated.is_empty()) {
        reserved.push((position, with_nominated(pod, state, asker).await));
    }
    let mut states = states.to_vec();
    reserved.iter().for_each(|(position, state)| states[*position] = state);
    choose_gpus(pod, &states, asker).await
}

/// Places the nominated pods of at least `pod`'s priority on the node, so that `pod` cannot take their room.
pub(crate) async fn with_nominated(pod: &Pod, state: &NodeState, asker: &Asker<'_>) -> NodeState {
    let mut state = state.clone();
    let mut nominated = std::mem::take(&mut state.nominated);
    // Two pods that are nominated for the same room must not keep it from each other, so the earlier goes first.
    let place_in_line = |pod: &Pod| (Reverse(pod.facts.priority), pod.facts.created, pod.facts.uid.clone());
    nominated.retain(|other| other.nomination_ends.is_none_or(|end| asker.now() < end));
    let is_nominated = nominated.iter().any(|other| other.facts.uid == pod.facts.uid);
    nominated.retain(|other| {
        if is_nominated {
            place_in_line(other) < place_in_line(pod)
        } else {
            other.facts.priority >= pod.facts.priority && other.facts.uid != pod.facts.uid
        }
    });
    nominated.retain(|other| state.gpu_pods().iter().all(|queued| queued.facts.uid != other.facts.uid));
    nominated.sort_by_key(|other| place_in_line(other));
    for other in nominated {
        if let Some(Ok(fit)) = choose_gpus(&other, &[&state.without(&[])], asker).await.pop() {
            let placed = Arc::new(fit.placed(&other, &state, asker.now()));
            state = state.with_gpu_pods(state.gpu_pods().iter().cloned().chain([placed]));
        }
    }
    state
}

/// GPUs of a node on which a pod may still fit.
struct Open<'a> {
    position: usize,
    state: &'a NodeState,
    revision: Option<&'a Arc<Revision>>,
    /// The memory that the pod needs of each of these GPUs.
    share: u64,
    /// Without the GPUs that the pod has been given already, which are in `fit`.
    offer: Offer,
    fit: Fit,
}

/// Asks the policy once, or with the first version of its interface once for each GPU that `pod` needs.
async fn choose_gpus(pod: &Pod, states: &[&NodeState], asker: &Asker<'_>) -> Vec<Result<Fit, Unschedulable>> {
    let request = match pod.too_large().map_or_else(|| pod.request(), Err) {
        Ok(Request { share: 0, .. }) => Request { gpus: 0, share: 0 },
        Ok(request) => request,
        Err(flaw) => return vec![Err(Unschedulable::Unresolvable(flaw)); states.len()],
    };
    let (unplaced, mut fits, mut open) = (Fit { gpus: BTreeSet::new(), score: MAX_SCORE }, Vec::new(), Vec::new());
    for (position, state) in states.iter().enumerate() {
        let revision = asker.revision(state).ok();
        let node = |(share, offer)| Open { position, state, revision, share, offer, fit: unplaced.clone() };
        fits.push(
            usable_offers(pod, request, state).map(|offers| open.extend(offers.into_iter().map(node))).err().map(Err),
        );
    }
    // A call goes to a single revision, with a single share.
    let call_of = |node: &Open| (node.revision.map(|revision| Arc::as_ptr(revision).addr()), node.share);
    open.sort_by_key(call_of);
    // The first version of the interface has no say over a pod with no GPU.
    open.retain(|node| request.gpus > 0 || node.revision.is_some_and(|revision| revision.module.is_placement_v2));
    while !open.is_empty() {
        let alike = open.chunk_by(|one, other| call_of(one) == call_of(other));
        let batches = alike.flat_map(|nodes| nodes.chunks(nodes[0].revision.map_or(1, batch_size)));
        let calls = Vec::from_iter(batches.map(|batch| ask_batch(pod, request, batch, asker)));
        let mut answers = join_all(calls).await.into_iter().flatten();
        open.retain_mut(|Open { position, offer, fit, .. }| {
            let outcome = match answers.next() {
                Some(Ok(Placement::Fits(choice))) => {
                    fit.gpus.extend(choice.gpus);
                    fit.score = fit.score.min(choice.score);
                    if (fit.gpus.len() as u64) < request.gpus {
                        *offer = offer.keeping(|gpu| !fit.gpus.contains(&gpu.index));
                        return true;
                    }
                    Ok(std::mem::take(fit))
                }
                Some(Ok(Placement::Refused(why))) => Err(Unschedulable::Refused(why)),
                Some(Err(error)) => Err(Unschedulable::Failed(error.into())),
                None => return false,
            };
            fits[*position] = Some(fits[*position].take().into_iter().fold(outcome, better));
            false
        });
    }
    fits.into_iter().map(|fit| fit.unwrap_or_else(|| Ok(unplaced.clone()))).collect()
}

/// Of the outcomes on two sizes of one node's GPUs. No refusal hides a failure, or the other refusal.
fn better(later: Result<Fit, Unschedulable>, earlier: Result<Fit, Unschedulable>) -> Result<Fit, Unschedulable> {
    match (earlier, later) {
        (Ok(earlier), Ok(later)) => Ok(if later.score > earlier.score { later } else { earlier }),
        (Ok(fit), _) | (_, Ok(fit)) => Ok(fit),
        (Err(Unschedulable::Refused(one)), Err(Unschedulable::Refused(other))) if !one.contains(&other) => {
            Err(Unschedulable::Refused(format!("{one} (on another size of GPU, {other})")))
        }
        (Err(failure @ Unschedulable::Failed(_)), _) | (_, Err(failure @ Unschedulable::Failed(_))) => Err(failure),
        (refusal, _) => refusal,
    }
}

/// The GPUs on which the pod would fit if the node were empty, with the memory that it needs of each. So the policy never
/// gets an offer with no GPU left. A percent is another amount on each size of GPU, so each size is an offer of its own.
fn usable_offers(pod: &Pod, request: Request, state: &NodeState) -> Result<Vec<(u64, Offer)>, Unschedulable> {
    let offer = state.offer().ok_or_else(|| Unschedulable::Unresolvable(NO_GPUS.into()))?;
    // The agent would fail the pod, and its controller would make one pod after another.
    if let Some(why) = pod.own_limit().filter(|_| Table::published(&state.node).is_some_and(|table| table.enforces)) {
        return Err(Unschedulable::Unresolvable(why));
    }
    let Request { gpus, share } = request;
    let of_size = |size| {
        let hundredths = pod.gpu_resource.hundredths(share, size);
        Some((hundredths.div_ceil(100), state.offer_of_size(size, hundredths)?))
    };
    let lacks = |size: String| {
        Unschedulable::Unresolvable(format!(
            "The node lacks the {gpus} healthy, uncordoned GPUs of {size} that the pod needs"
        ))
    };
    if pod.gpu_resource == GpuResource::Percent {
        let offers = Vec::from_iter(state.gpu_sizes(gpus).into_iter().filter_map(of_size));
        return if offers.is_empty() { Err(lacks("one size".into())) } else { Ok(offers) };
    }
    let usable = offer.gpus.iter().filter(|gpu| gpu.healthy && gpu.total >= share).count() as u64;
    if usable >= gpus { Ok(vec![(share, offer.clone())]) } else { Err(lacks(format!("{share} or more"))) }
}

fn batch_size(revision: &Arc<Revision>) -> usize {
    revision.largest_batch.load(Relaxed).min(OFFERS_PER_CALL)
}

/// One answer for each node. If the call fails, each node is retried singly: one node's offer can make a call fail, and
/// must cost the pod only that node.
async fn ask_batch(pod: &Pod, request: Request, batch: &[Open<'_>], asker: &Asker<'_>) -> Vec<Result<Placement>> {
    let error = match ask(pod, request, batch, asker).await {
        Ok(placements) => return placements.into_iter().map(Ok).collect(),
        Err(error) if batch.len() == 1 => return vec![Err(error)],
        Err(error) => error,
    };
    let alone = Vec::from_iter(batch.chunks(1).map(|node| timeout(ONE_BY_ONE, ask(pod, request, node, asker))));
    let answers = join_all(alone).await;
    // A batch that passed a limit, while no node does alone, was too much work for one call. Later batches are smaller.
    let passed_a_limit = matches!(&error, Error::Decision { cause, .. } if cause.label() == "limit");
    if passed_a_limit
        && answers.iter().flatten().all(Result::is_ok)
        && let Ok(revision) = asker.revision(batch[0].state)
    {
        revision.largest_batch.fetch_min(batch.len().div_ceil(4), Relaxed);
    }
    answers.into_iter().map(|answer| Ok(answer.map_err(|_| error.clone())??.remove(0))).collect()
}

async fn ask(pod: &Pod, request: Request, nodes: &[Open<'_>], asker: &Asker<'_>) -> Result<Vec<Placement>> {
    let (offers, states): (_, Vec<_>) = nodes.iter().map(|node| (node.offer.clone(), node.state)).unzip();
    let count = if asker.revision(states[0])?.module.is_placement_v2 { request.gpus as u32 } else { 1 };
    let (pod, resources) = (pod.facts.clone(), pod.requests.into());
    asker.ask(Input { pod, request: nodes[0].share, count, resources, offers }, &states).await
}
