//! Where a pod would fit, by the watches and the binds that are under way. The bind looks again.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use reeve_engine::Text;
use tokio::time::timeout;

use super::score::Candidate;
use super::{GpuExtender, with_reserved};
use crate::error::{Error, Result};
use crate::job::{Asker, Job};
use crate::jobs::gpu_placement::{GpuPlacement, NO_GPUS, Unschedulable, place};
use crate::objects::Pod;
use crate::state::{LargestGpu, NodeState};

const LIVE_READS: usize = 16;
const LIVE_DEADLINE: Duration = Duration::from_secs(2);

pub(super) type Verdict = Result<Candidate, Unschedulable>;

impl GpuExtender {
    /// One verdict for each of `nodes`.
    pub(super) async fn filter(&self, pod: Pod, nodes: &[Text]) -> Result<Vec<Verdict>> {
        if pod.gpu_memory == 0 {
            return Ok(vec![Ok(Candidate::default()); nodes.len()]);
        }
        let asker = self.asker()?;
        self.queues.await_earlier_binds(&pod).await;
        self.release_overdue();
        let mut states = Vec::from_iter(nodes.iter().map(|name| self.state(name)));
        let mut verdicts = verdicts_on(&pod, &states, &asker).await;
        if verdicts.iter().all(Result::is_err) {
            // The scheduler may have seen a pod end before the watch did, and would now park this pod for minutes.
            self.refresh_some(nodes, &mut states).await;
            verdicts = verdicts_on(&pod, &states, &asker).await;
        }
        if verdicts.iter().all(Result::is_err) {
            return self.explained(&pod, verdicts);
        }
        self.queues.expect(&pod);
        Ok(verdicts)
    }

    async fn refresh_some(&self, nodes: &[Text], states: &mut [Option<Arc<NodeState>>]) {
        let picked = fastrand::choose_multiple(nodes.iter().zip(states), LIVE_READS);
        let refreshed = picked.into_iter().map(|(name, state)| async move {
            let pods = state.iter().flat_map(|state| state.gpu_pods());
            let queued = pods.filter(|pod| pod.node.is_none()).cloned().collect();
            if let Ok(Ok(live)) = timeout(LIVE_DEADLINE, self.source.live(name, GpuPlacement::PARTS)).await {
                *state = with_reserved(&live, queued).map(Arc::new);
            }
        });
        join_all(Vec::from_iter(refreshed)).await;
    }

    /// For a pod that fits nowhere. A policy that fails on all nodes gives an error, after which the scheduler soon tries
    /// again. A policy that fails on a single node must not, since the scheduler does not preempt after an error.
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

async fn verdicts_on(pod: &Pod, states: &[Option<Arc<NodeState>>], asker: &Asker<'_>) -> Vec<Verdict> {
    let (offered, now) = (Vec::from_iter(states.iter().flatten().map(Arc::as_ref)), asker.now());
    let mut fits = place(pod, &offered, asker).await.into_iter();
    let verdict = |state: &Option<Arc<NodeState>>| {
        let placed = state.as_ref().and_then(|state| Some((state, fits.next()?)));
        let (state, fit) = placed.ok_or_else(|| Unschedulable::Unresolvable(NO_GPUS.into()))?;
        if let Some(why) = state.stuck(Some(pod), now) {
            return Err(Unschedulable::Unresolvable(format!("The node is {why}")));
        }
        // The kubelet has to serve these pods before a new one.
        let queue_length = state.gpu_pods().iter().filter(|pod| pod.node.is_none() || pod.awaits_memory()).count();
        Ok(Candidate::new(fit?.score, queue_length, state.obstacle(Some(pod)), now))
    };
    states.iter().map(verdict).collect()
}
