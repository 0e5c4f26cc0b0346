//! Filters and scores nodes by the watches and the binds under way. The bind checks again with live reads.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use reeve_engine::Text;
use tokio::time::timeout;

use super::cached::{CachedState, scores};
use super::score::{Candidate, SLOW};
use super::{GpuExtender, UNWRITABLE_FOR, with_reserved};
use crate::job::{Asker, Job};
use crate::jobs::gpu_placement::{MAX_SCORE, NO_GPUS};
use crate::jobs::{GpuPlacement, Unschedulable};
use crate::objects::Pod;
use crate::state::LargestGpu;
use crate::{Error, Result};

const LIVE_READS: usize = 16;
const LIVE_DEADLINE: Duration = Duration::from_secs(2);

pub(crate) type Verdict = Result<Candidate, Unschedulable>;

impl GpuExtender {
    /// One verdict for each of `nodes`.
    pub(super) async fn filter(&self, pod: &Pod, nodes: &[Text]) -> Result<Vec<Verdict>> {
        if pod.gpu_amount == 0 {
            return Ok(vec![Ok(Candidate::default()); nodes.len()]);
        }
        let asker = self.asker()?;
        if let Some(why) = self.source.escaped_quota(pod) {
            return Ok(vec![Err(Unschedulable::Unresolvable(why)); nodes.len()]);
        }
        self.queues.await_earlier_binds(pod).await;
        self.release_overdue();
        let changes = self.retry.changes();
        let mut states = Vec::from_iter(nodes.iter().map(|name| self.state(name)));
        let mut verdicts = verdicts_on(pod, &states, &asker).await;
        if verdicts.iter().all(Result::is_err) {
            // The scheduler may have seen a pod end before the watch did, and would now park this pod for minutes.
            let refreshed = self.refresh_some(pod, nodes, &mut states).await;
            if refreshed < nodes.len() {
                self.retry.after_a_change(changes);
            }
            if refreshed > 0 {
                verdicts = verdicts_on(pod, &states, &asker).await;
            }
        }
        if verdicts.iter().all(Result::is_err) {
            return self.explained(pod, verdicts);
        }
        self.avoid_unwritable(nodes, &mut verdicts);
        self.queues.expect(pod);
        Ok(verdicts)
    }

    /// Scores `nodes` for a pod that asks for no GPU. None if the pod has GPUs, or no revision has a say over it.
    pub(super) async fn score_without_gpus(&self, pod: &Pod, nodes: &[Text]) -> Result<Option<Vec<Option<Candidate>>>> {
        let asker = self.asker()?;
        if pod.gpu_amount > 0 || !asker.in_force.revisions().any(|revision| revision.module.is_placement_v2) {
            return Ok(None);
        }
        let states = Vec::from_iter(nodes.iter().map(|name| self.state(name)));
        Ok(Some(verdicts_on(pod, &states, &asker).await.into_iter().map(Result::ok).collect()))
    }

    /// Refuses the nodes that have lately refused the bind lock. If no other node has room, only the node that did so
    /// longest ago passes: a bind is the only way to find that a node is writable again.
    fn avoid_unwritable(&self, nodes: &[Text], verdicts: &mut [Verdict]) {
        let unwritable = self.unwritable.lock();
        let since = |node: &Text| unwritable.get(node).filter(|since| since.elapsed() < UNWRITABLE_FOR);
        let passing = Vec::from_iter(nodes.iter().map(since).zip(verdicts).filter(|(_, verdict)| verdict.is_ok()));
        let earliest = passing.iter().map(|(since, _)| *since).min().flatten();
        for (_, verdict) in passing.into_iter().filter(|(since, _)| *since != earliest) {
            *verdict = Err(Unschedulable::Unresolvable("The API server has refused a bind's write to the Node".into()));
        }
    }

    /// Replaces some states by live reads, and returns how many. The pod's nominated node is always read, since a refusal
    /// there makes the scheduler preempt again.
    async fn refresh_some(&self, pod: &Pod, nodes: &[Text], states: &mut [Option<Arc<CachedState>>]) -> usize {
        let (mut picked, others): (Vec<_>, Vec<_>) =
            nodes.iter().zip(states).partition(|(name, _)| pod.nominated_node.as_ref() == Some(name));
        if !others.is_empty() && self.live_read_rate.iter().all(|rate| rate.check().is_ok()) {
            picked.extend(fastrand::choose_multiple(others, LIVE_READS));
        }
        let refreshed = picked.into_iter().map(|(name, state)| async move {
            let pods = state.iter().flat_map(|state| state.gpu_pods());
            let queued = pods.filter(|pod| pod.node.is_none()).cloned().collect();
            let live = timeout(LIVE_DEADLINE, self.source.live(name, GpuPlacement::PARTS)).await.ok()?.ok()?;
            *state = with_reserved(&live, queued).map(CachedState::new);
            Some(())
        });
        join_all(Vec::from_iter(refreshed)).await.into_iter().flatten().count()
    }

    /// The answer for a pod that fits nowhere. If the policy fails on all nodes it is an error, so the scheduler soon
    /// retries. A failure on a single node is no error, since the scheduler does not preempt after an error.
    fn explained(&self, pod: &Pod, verdicts: Vec<Verdict>) -> Result<Vec<Verdict>> {
        let nodes = self.source.nodes.all();
        let largest = LargestGpu::of(nodes.iter().map(|node| &**node));
        if let Some(why) = largest.and_then(|largest| largest.rules_out(pod)) {
            return Ok(vec![Err(Unschedulable::Unresolvable(why)); verdicts.len()]);
        }
        let was_refused = verdicts.iter().any(|verdict| matches!(verdict, Err(Unschedulable::Refused(_))));
        let tolerated_failures = usize::from(nodes.len() > 1);
        let mut failures = verdicts.iter().filter(|verdict| matches!(verdict, Err(Unschedulable::Failed(_))));
        match failures.nth(tolerated_failures) {
            Some(Err(failure)) if !was_refused => Err(Error::Failed(failure.to_string())),
            _ => Ok(verdicts),
        }
    }
}

pub(crate) async fn verdicts_on(pod: &Pod, states: &[Option<Arc<CachedState>>], asker: &Asker<'_>) -> Vec<Verdict> {
    let (offered, now) = (Vec::from_iter(states.iter().flat_map(Option::as_deref)), asker.now());
    let mut scores = scores(pod, &offered, asker).await.into_iter();
    let verdict = |state: &Option<Arc<CachedState>>| {
        let placed = state.as_ref().and_then(|state| Some((state, scores.next()?)));
        if pod.gpu_amount == 0 {
            // Such a pod waits in no queue, and strands no GPU on a node that has none.
            return Ok(Candidate { score: placed.map_or(Ok(MAX_SCORE), |(_, score)| score)?, ..Candidate::default() });
        }
        let (state, score) = placed.ok_or_else(|| Unschedulable::Unresolvable(NO_GPUS.into()))?;
        if let Some(why) = state.stuck(Some(pod), now) {
            return Err(Unschedulable::Unresolvable(format!("The node is {why}")));
        }
        let is_slow = state.obstacle(Some(pod)).is_some_and(|obstacle| obstacle.is_older_than(SLOW, now));
        Ok(Candidate { score: score?, queue_length: state.queue_length, is_slow })
    };
    states.iter().map(verdict).collect()
}
