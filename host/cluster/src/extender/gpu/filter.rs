//! Where a pod would fit, by the watches and the binds that are under way. The bind looks again.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use reeve_engine::Text;

use super::State;
use super::score::Candidate;
use super::view::NodeView;
use crate::error::{Error, Result};
use crate::jobs::gpu_placement::{Placer, Unschedulable};
use crate::objects::Pod;
use crate::state::diagnosis::LargestGpu;

const LIVE_READS: usize = 16;
const LIVE_DEADLINE: Duration = Duration::from_secs(2);
const NO_GPUS: &str = "The node is not for GPU share, need skip";

pub(crate) type Verdict = Result<Candidate, Unschedulable>;

impl State {
    /// One verdict for each of `nodes`.
    pub(crate) async fn filter(&self, pod: Pod, nodes: &[Text]) -> Result<Vec<Verdict>> {
        if pod.gpu_memory == 0 {
            return Ok(vec![Ok(Candidate::default()); nodes.len()]);
        }
        let placer = Placer::new(self)?;
        self.queues.await_earlier_binds(&pod).await;
        self.release_overdue();
        let mut views = Vec::from_iter(nodes.iter().map(|name| self.view(name)));
        let mut verdicts = self.verdicts(&placer, &pod, &views).await;
        if verdicts.iter().all(Result::is_err) {
            // The scheduler may have seen a pod end before our watch did, and would now park this one for minutes.
            self.refresh_some(nodes, &mut views).await;
            verdicts = self.verdicts(&placer, &pod, &views).await;
        }
        if verdicts.iter().all(Result::is_err) {
            return self.explained(&pod, verdicts);
        }
        self.queues.expect(&pod);
        Ok(verdicts)
    }

    async fn refresh_some(&self, nodes: &[Text], views: &mut [Option<Arc<NodeView>>]) {
        let picked = fastrand::choose_multiple(nodes.iter().zip(views), LIVE_READS);
        let refreshed = picked.into_iter().map(|(name, view)| async move {
            let queued = view.as_ref().map(|view| view.queued.clone()).unwrap_or_default();
            if let Ok(Ok(live)) = tokio::time::timeout(LIVE_DEADLINE, self.read_view(name, queued)).await {
                *view = live.map(Arc::new);
            }
        });
        join_all(Vec::from_iter(refreshed)).await;
    }

    async fn verdicts(&self, placer: &Placer<'_>, pod: &Pod, views: &[Option<Arc<NodeView>>]) -> Vec<Verdict> {
        let now = self.client.now();
        let mut offered = Vec::new();
        for view in views.iter().flatten() {
            offered.push(self.with_nominated(placer, pod, view.clone()).await);
        }
        let mut fits = placer.place(pod, &offered).await.into_iter();
        let verdict = |view: &Option<Arc<NodeView>>| {
            let placed = view.as_ref().and_then(|view| Some((view, fits.next()?)));
            let (view, fit) = placed.ok_or_else(|| Unschedulable::Unresolvable(NO_GPUS.into()))?;
            match self.stuck(view, pod, now) {
                Some(why) => Err(Unschedulable::Unresolvable(format!("The node is {why}"))),
                None => Ok(Candidate::new(fit?.score, view.queue_length(), view.obstacle_to(pod), now)),
            }
        };
        views.iter().map(verdict).collect()
    }

    /// For a pod that fits nowhere. A policy that fails on all nodes gives an error, after which the scheduler soon tries
    /// again. One that fails on a single node must not, since the scheduler does not preempt after an error.
    fn explained(&self, pod: &Pod, verdicts: Vec<Verdict>) -> Result<Vec<Verdict>> {
        let nodes = self.fleet.nodes.all();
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
