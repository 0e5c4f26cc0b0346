//! Adds taints: the longest wanted first, at a limited rate, and only if live reads still call for them.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use reeve_engine::Text;
use tokio::time::sleep;

use super::TaintReconciler;
use super::desired::{Action, SETTLE};
use super::guard::TICK;
use crate::api::{limiter, wait_for_limiter};
use crate::error::Result;
use crate::job::Term;

const AFTER_FAILURE: Duration = Duration::from_secs(2);
/// A dry run never gets its taint, and would otherwise log the same write again and again.
const AFTER_DRY_RUN: Duration = Duration::from_secs(600);

impl TaintReconciler {
    pub(crate) async fn add_taints(&self, term: &Term<'_>) -> Infallible {
        let Some(rate) = limiter(self.options.taint_qps, 1) else { return std::future::pending().await };
        let next = || self.desired.lock().next(Action::Taint, Instant::now());
        let mut last_held_back = Instant::now();
        loop {
            let is_due = next().is_some();
            if is_due && !self.guard_allows(term, Action::Taint) {
                last_held_back = Instant::now();
            }
            if !is_due || last_held_back.elapsed() < SETTLE {
                sleep(TICK).await;
                continue;
            }
            wait_for_limiter(&rate).await;
            let Some(node) = next() else { continue };
            let pause = self.add_to(term, &node).await.unwrap_or_else(|error| {
                tracing::warn!(%error, node = &*node, "the taint will be tried again");
                AFTER_FAILURE
            });
            self.desired.lock().postpone(Action::Taint, &node, Instant::now() + pause);
            self.queue.add(&node);
        }
    }

    /// Returns how long to leave the node alone if it still lacks a taint.
    async fn add_to(&self, term: &Term<'_>, node: &Text) -> Result<Duration> {
        let evaluation = self.evaluate_live(term, node).await?;
        let Some(evaluation) = evaluation.filter(|_| self.guard_allows(term, Action::Taint)) else {
            return Ok(Duration::ZERO);
        };
        let after_writing = if term.client.is_dry_run() { AFTER_DRY_RUN } else { Duration::ZERO };
        let pause = self.write(term, &evaluation).await?.filter(|_| !evaluation.additions().is_empty());
        Ok(pause.unwrap_or(after_writing))
    }
}
