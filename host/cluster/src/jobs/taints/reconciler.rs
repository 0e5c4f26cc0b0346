//! The leader's loop for taints.
//!
//! Each node is evaluated from the watches. A taint that is no longer wanted is removed there and then. A new taint
//! or an eviction is only noted, and the loops in `limited.rs` act on those notes:
//!
//! ```text
//! watches → evaluate ─ removals ────────────────────────────────────────────────────→ write
//!              └ desired taints → guard → rate limit → evaluate again on live reads → write, evict
//! ```

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use prometheus::IntCounterVec;
use reeve_engine::taints::{Taint, Verdict};
use reeve_engine::{Kind, Text};

use super::limited::DesiredTaints;
use super::{Evaluation, Taints, list};
use crate::api::{Events, Subject};
use crate::job::{Asker, Attempt, Job, Queue, Term, WriteBackoff};
use crate::objects::Cnr;
use crate::state::{Healthz, NodeState};
use crate::{METRICS, Never, Result, found, result_label, together};

/// Limits writes that change only the reason, which may quote a number that changes every few seconds.
const BETWEEN_REASONS: Duration = Duration::from_secs(60);

pub(super) struct Reconciler<'a> {
    pub term: &'a Term<'a>,
    pub healthz: &'a Healthz,
    pub queue: Arc<Queue>,
    pub backoff: WriteBackoff,
    pub desired: Mutex<DesiredTaints>,
    /// When each CNR last got a new reason for the same taints.
    reason_written: Mutex<HashMap<Text, Instant>>,
}

pub(super) async fn run(term: &Term<'_>) -> Never {
    let healthz = &term.source.scope.healthz.clone().unwrap_or_default();
    let client = if healthz.dry_run { term.client.dry_run() } else { term.client.clone() };
    let term = &Term { events: Events::new(&client), client, ..*term };
    let (backoff, desired, reason_written) = Default::default();
    let this = &Reconciler { term, healthz, queue: Queue::new("taints"), backoff, desired, reason_written };

    let evaluate = term.reconcile::<Taints, _>(&this.queue, |node| this.reconcile(node));
    together!(evaluate, this.report_guard(), this.add_taints(), this.evict_pods())
}

impl Reconciler<'_> {
    /// Notes what the policy wants for a node, and writes the part that adds no taint.
    async fn reconcile(&self, name: Text) -> Result<Option<Duration>> {
        let (source, asker) = (self.term.source, self.term.asker::<Taints>());
        let Some(node) = source.nodes.get(&name).filter(|_| source.cnrs.are_installed()) else {
            self.desired.lock().forget(&name);
            self.backoff.forget(&name);
            self.reason_written.lock().remove(&name);
            return Ok(None);
        };
        let revision = asker.in_force.for_node(&node.facts).map(|revision| revision.id.clone());
        let evaluated = async { self.evaluate(&source.watched(node, Taints::PARTS).await?, &asker).await }.await;
        self.desired.lock().note(&name, revision, evaluated.as_ref().ok(), Instant::now());
        let mut evaluation = evaluated?;

        // A stale watch may show an agent as ready that is not.
        if !evaluation.removals().is_empty() && !source.is_fresh(Taints::PARTS, &asker.in_force) {
            let Some(live) = self.evaluate_live(&name).await? else { return Ok(None) };
            evaluation = live;
        }
        let ask_again = evaluation.verdict.ask_again_after.map(Duration::from_nanos);
        let pause = self.write(&evaluation.without_additions()).await?;
        Ok(pause.into_iter().chain(ask_again).min())
    }

    /// None if the Node is gone.
    pub async fn evaluate_live(&self, name: &Text) -> Result<Option<Evaluation>> {
        let Term { client, policies, source, .. } = self.term;
        let Some(state) = found(source.live(name, Taints::PARTS).await)? else { return Ok(None) };
        self.evaluate(&state, &Asker::live(client, policies, Kind::Taints)).await.map(Some)
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Evaluation> {
        let subject = Taints::of(state, asker.now());
        if Taints::skips(&state.scope, &state.node).is_some() {
            let verdict = Verdict { reason: "the node left the selector".into(), ..Verdict::default() };
            return Ok(Evaluation::new(state, subject.0.current, verdict));
        }
        let evaluation = self.term.evaluate(&subject, state, asker).await?;
        if let Some(flaw) = &evaluation.flaw {
            self.term.events.warn(Subject::node(&state.node), "PolicyFailed", flaw);
        }
        Ok(evaluation)
    }

    /// Writes the verdict's taints to the CNR. Returns when to requeue the node, such as after a backoff.
    pub async fn write(&self, evaluation: &Evaluation) -> Result<Option<Duration>> {
        let Term { client, events, source, .. } = self.term;
        let Some(cnr) = &evaluation.cnr else { return Ok(None) };
        let Some(patch) = evaluation.patch(client.now()) else {
            let again = self.update_reason(cnr, &evaluation.verdict.reason).await?;
            return Ok(again.into_iter().chain(cnr.next_mark_due(client.now())).min());
        };
        let (may_back_off, attempt) = (evaluation.may_back_off(), Attempt::new(&patch, ()));
        if may_back_off && let Some(pause) = self.backoff.pause(&cnr.name, attempt) {
            pause.warn(self.term, Subject::cnr(cnr), &cnr.name, "taints").await;
            return Ok(Some(pause.left));
        }

        let written = source.cnrs.write(client, &cnr.name, Some(cnr), patch).await;
        let report = |taints: &[Taint], counter: &IntCounterVec, event: &'static str, verb: &str| {
            let Some(taints) = list(taints).filter(|_| !client.is_dry_run) else { return };
            counter.with_label_values(&[result_label(&written)]).inc();
            if written.is_ok() {
                events.done(Subject::cnr(cnr), event, &format!("{verb} {taints}: {}", evaluation.verdict.reason));
            }
        };
        report(&evaluation.additions(), &METRICS.taints, "Tainted", "Added");
        report(&evaluation.removals(), &METRICS.untaints, "Untainted", "Removed");
        written?;

        if may_back_off {
            self.backoff.wrote(client, &cnr.name, attempt);
        } else if !evaluation.ours.is_empty() {
            self.backoff.forget(&cnr.name);
        }
        Ok(None)
    }

    async fn update_reason(&self, cnr: &Cnr, reason: &str) -> Result<Option<Duration>> {
        let Some(patch) = cnr.reason_patch(reason) else { return Ok(None) };
        let last = self.reason_written.lock().get(&cnr.name).copied();
        if let Some(left) = last.and_then(|last| BETWEEN_REASONS.checked_sub(last.elapsed())) {
            return Ok(Some(left));
        }
        self.term.source.cnrs.write(&self.term.client, &cnr.name, Some(cnr), patch).await?;
        self.reason_written.lock().insert(cnr.name.clone(), Instant::now());
        Ok(None)
    }
}
