//! Sends a taint patch, and reports it.

use std::time::{Duration, Instant};

use prometheus::IntCounterVec;
use reeve_engine::taints::Taint;

use super::TaintReconciler;
use super::evaluation::Evaluation;
use crate::api::CNRS;
use crate::api::events::Subject;
use crate::error::{Error, Result};
use crate::job::Term;
use crate::job::backoff::Attempt;
use crate::metrics::{METRICS, result_label};
use crate::objects::cnr::Cnr;
use crate::objects::cnr::taints::CRD_NAME;

/// A reason may quote a number that changes every few seconds.
const BETWEEN_REASONS: Duration = Duration::from_secs(60);

impl TaintReconciler {
    /// Gives the CNR the verdict's taints. Returns when to look again, as when another writer keeps undoing that.
    pub(crate) async fn write(&self, term: &Term<'_>, evaluation: &Evaluation) -> Result<Option<Duration>> {
        let Term { client, events, fleet, .. } = term;
        let Some(cnr) = &evaluation.cnr else { return Ok(None) };
        let shape = self.shape.get(CRD_NAME).ok_or(Error::NotInstalled { resource: "customnoderesources" })?;
        let Some(patch) = evaluation.patch(*shape, client.now())? else {
            let again = self.update_reason(term, cnr, &evaluation.verdict.reason).await?;
            return Ok(again.into_iter().chain(cnr.next_mark_due(client.now())).min());
        };
        let (added, removed) = (evaluation.additions(), evaluation.removals());

        let may_back_off = evaluation.may_back_off();
        let attempt = Attempt::new(&patch, ());
        if may_back_off && let Some(pause) = self.backoff.pause(&cnr.name, attempt) {
            if let Some((reason, message)) = pause.explain(client, CNRS.named(&cnr.name), "taints").await {
                events.warn(Subject::cnr(cnr), reason, &message);
            }
            return Ok(Some(pause.left));
        }

        let written = fleet.cnrs.write(client, &cnr.name, Some(cnr), patch).await;
        let report = |taints: &[Taint], counter: &IntCounterVec, event: &'static str, verb: &str| {
            if taints.is_empty() || client.is_dry_run() {
                return;
            }
            counter.with_label_values(&[result_label(&written)]).inc();
            if written.is_ok() {
                let taints = Vec::from_iter(taints.iter().map(Taint::to_string)).join(", ");
                events.done(Subject::cnr(cnr), event, &format!("{verb} {taints}: {}", evaluation.verdict.reason));
            }
        };
        report(&added, &METRICS.taints, "Tainted", "Added");
        report(&removed, &METRICS.untaints, "Untainted", "Removed");
        written?;

        if may_back_off {
            self.backoff.wrote(client, &cnr.name, attempt);
        } else if !evaluation.ours.is_empty() {
            self.backoff.forget(&cnr.name);
        }
        Ok(None)
    }

    async fn update_reason(&self, term: &Term<'_>, cnr: &Cnr, reason: &str) -> Result<Option<Duration>> {
        let Some(patch) = cnr.reason_patch(reason) else { return Ok(None) };
        let last = self.reason_written.lock().get(&cnr.name).copied();
        if let Some(left) = last.and_then(|last| BETWEEN_REASONS.checked_sub(last.elapsed())) {
            return Ok(Some(left));
        }
        term.fleet.cnrs.write(&term.client, &cnr.name, Some(cnr), patch).await?;
        self.reason_written.lock().insert(cnr.name.clone(), Instant::now());
        Ok(None)
    }
}
