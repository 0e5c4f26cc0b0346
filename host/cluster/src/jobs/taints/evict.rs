//! Evicts reclaimed pods where the policy asks for it, through the Eviction API.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use governor::DefaultDirectRateLimiter;
use reeve_engine::Text;

use super::TaintReconciler;
use super::desired::Action;
use super::guard::TICK;
use crate::api::{PODS, limiter, wait_for_limiter};
use crate::error::Result;
use crate::job::Term;
use crate::job::evict::evict;
use crate::metrics::METRICS;
use crate::objects::Pod;
use crate::objects::cnr::taints::{QOS_LEVEL, RECLAIMED};

/// These pods are listed, not watched: few nodes are ever in this state.
const REVISIT: Duration = Duration::from_secs(10);

impl TaintReconciler {
    pub(crate) async fn evict_pods(&self, term: &Term<'_>) -> Infallible {
        let Some(rate) = limiter(self.options.evict_qps, 1) else { return std::future::pending().await };
        loop {
            tokio::time::sleep(TICK).await;
            let due = self.desired.lock().next(Action::Evict, Instant::now());
            let Some(node) = due.filter(|_| self.guard_allows(term, Action::Evict)) else { continue };
            if let Err(error) = self.evict_from(term, &node, &rate).await {
                tracing::warn!(%error, node = &*node, "the evictions will be tried again");
            }
            self.desired.lock().postpone(Action::Evict, &node, Instant::now() + REVISIT);
        }
    }

    async fn evict_from(&self, term: &Term<'_>, node: &Text, rate: &DefaultDirectRateLimiter) -> Result<()> {
        for pod in term.client.list(&PODS.all().with_field("spec.nodeName", node), is_evictable).await? {
            wait_for_limiter(rate).await;
            let Some(evaluation) = self.evaluate_live(term, node).await? else { break };
            if !evaluation.may_evict() || !self.guard_allows(term, Action::Evict) {
                break;
            }
            evict(term, &pod, &format!("Evicted from {node}: {}", evaluation.verdict.reason), &METRICS.evictions).await;
        }
        Ok(())
    }
}

fn is_evictable(pod: &Pod) -> bool {
    let is_reclaimed = pod.annotation(QOS_LEVEL) == Some(RECLAIMED);
    is_reclaimed && !pod.ended && !pod.terminating && !pod.daemon_or_static
}
