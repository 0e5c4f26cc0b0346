//! `label-merge`: which labels a node's CNR carries. Its loop also keeps one CNR for each Node.

mod patch;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use reeve_engine::label_merge::{Change, Input};
use reeve_engine::{Decision, Effects, Instant, Kind, Text};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::api::{CNRS, Client, NODES, Subject, Write, delete_if};
use crate::job::{About, Asker, Attempt, Cause, Job, Queue, RETRIES, Report, Term, WriteBackoff, report};
use crate::objects::cnr::marks;
use crate::objects::{Cnr, Meta, Node, Pod};
use crate::state::{NodeState, Part, Scope};
use crate::{Result, found, together};
use patch::patch;

/// The labels of one CNR.
pub(crate) struct LabelMerge(Input);

impl LabelMerge {
    /// A CNR that does not exist yet counts as having no labels.
    fn of(state: &NodeState) -> Self {
        let cnr = state.cnr.clone().unwrap_or_default();
        let copied = cnr.copied_keys().into_iter().map(Text::from).collect();
        Self(Input { node: state.node.facts.clone(), cnr_labels: cnr.labels.clone(), copied })
    }
}

/// The write for `change`; None if nothing differs. After a failed call, the CNR and its owner are still written.
fn write_for(state: &NodeState, change: Option<&Change>) -> Option<Value> {
    let cnr = state.cnr.clone().unwrap_or_default();
    patch(&state.node, &cnr, change.unwrap_or(&Change::default())).filter(|_| !cnr.terminating)
}

impl Job for LabelMerge {
    const KIND: Kind = Kind::LabelMerge;
    const PARTS: &[Part] = &[Part::Cnr];
    const WAKES: &[Part] = &[Part::Node, Part::Cnr];
    type Outcome = Change;

    fn is_on(scope: &Scope) -> bool {
        scope.cnr_lifecycle
    }

    fn skips(scope: &Scope, node: &Node) -> Option<&'static str> {
        let reasons = [
            (!scope.cnr_lifecycle, "the controller keeps no CNRs"),
            (!scope.selects(node), "the node is outside the controller's --label-selector"),
            (node.terminating, "the Node is being deleted"),
        ];
        reasons.into_iter().find_map(|(applies, why)| applies.then_some(why))
    }

    fn subjects(state: &NodeState, _: &[Arc<Pod>], _: Instant) -> Vec<(About, Self)> {
        vec![(About::cnr(state), Self::of(state))]
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Change> {
        let mut change = asker.ask(self.0.clone(), &[state]).await?;
        // A mark is a label that tells reeve it may remove a taint, so no policy may set a mark.
        let is_mark = |(key, _): &(Text, Text)| key.starts_with(marks::PREFIX);
        if change.set.iter().any(is_mark) {
            change.set = change.set.iter().filter(|label| !is_mark(label)).cloned().collect();
        }
        Ok(change)
    }

    fn effects(&self, state: &NodeState, change: Option<&Change>) -> Effects {
        self.0.effects(change.filter(|_| write_for(state, change).is_some()))
    }

    fn explain(&self, state: &NodeState, change: Option<&Change>, report: &Report, _: Instant) -> Vec<String> {
        let verb = if state.cnr.is_some() { "patches" } else { "creates" };
        let write = write_for(state, change).map(|patch| format!("It {verb} the CNR: {patch}"));
        let backoff = report.waiting.paused_labels.get(state.name()).map(Cause::describe);
        match (change, write) {
            (Some(_), None) => vec!["Nothing differs, or the CNR is being deleted, so it writes nothing.".into()],
            (Some(_), Some(write)) => [write].into_iter().chain(backoff).collect(),
            (None, write) => ["It changes no label.".into(), RETRIES.into()].into_iter().chain(write).collect(),
        }
    }

    async fn lead(term: &Term<'_>) -> Infallible {
        let (queue, backoff) = (Queue::new("labels"), &WriteBackoff::default());
        let report_pauses = async {
            loop {
                term.report.lock().waiting.paused_labels = report::cut(backoff.paused());
                sleep(POLL).await;
            }
        };
        let reconcile = |node| reconcile(term, backoff, node);
        together!(term.reconcile::<LabelMerge, _>(&queue, reconcile), sweep(term), report_pauses)
    }
}

const POLL: Duration = Duration::from_secs(1);

async fn reconcile(term: &Term<'_>, backoff: &WriteBackoff, name: Text) -> Result<Option<Duration>> {
    let Term { client, source, .. } = term;
    let node = source.nodes.get(&name).filter(|node| LabelMerge::skips(&source.scope, node).is_none());
    let Some(node) = node.filter(|_| source.cnrs.are_installed()) else {
        backoff.forget(&name);
        return Ok(None);
    };
    if !source.nodes.is_fresh() {
        return Ok(Some(POLL));
    }
    let (state, asker) = (source.watched(node, LabelMerge::PARTS).await?, term.asker::<LabelMerge>());
    let (revision, imported) = (asker.revision(&state)?, source.imports.watched(&name));
    let change = match source.imports.is_stale(&asker.in_force) {
        true => Ok(Change { ask_again_after: Some(POLL.as_nanos() as u64), ..Change::default() }),
        false => term.evaluate(&LabelMerge::of(&state), &state, &asker).await,
    };
    let patch = write_for(&state, change.as_ref().ok());
    let again = change.map(|change| change.ask_again_after.map(Duration::from_nanos));
    let Some(patch) = patch else { return again };

    let node = &state.node;
    let decided_on = (&node.uid, &node.facts.labels, &node.facts.annotations, &*revision.id, json!(imported));
    let attempt = Attempt::new(&patch, decided_on);
    if let Some(pause) = backoff.pause(&name, attempt) {
        let subject = state.cnr.as_deref().map_or_else(|| Subject::node(node), Subject::cnr);
        pause.warn(term, subject, &name, "the CNR, its labels or its owner").await;
        return Ok(Some(pause.left));
    }
    source.cnrs.write(client, &name, state.cnr.as_deref(), patch).await?;
    backoff.wrote(client, &name, attempt);
    again
}

/// Deletes the CNRs whose Node is gone.
async fn sweep(term: &Term<'_>) -> Infallible {
    loop {
        let mut orphans = term.source.cnrs.cache.all();
        orphans.retain(|cnr| !cnr.terminating && term.source.nodes.get(&cnr.name).is_none());
        let sweep_one = |cnr: Arc<Cnr>| async move {
            if let Err(error) = delete_if_orphaned(&term.client, &cnr).await {
                tracing::warn!(%error, "CNR {} is kept until the next sweep", cnr.name);
            }
        };
        futures::stream::iter(orphans).for_each_concurrent(4, sweep_one).await;
        sleep(term.source.scope.sweep_period).await;
    }
}

async fn delete_if_orphaned(client: &Client, cnr: &Cnr) -> Result<()> {
    if client.get::<Meta>(&NODES.named(&cnr.name).metadata_only(true)).await?.is_some() {
        return Ok(());
    }
    // Conditional on the version: a new Node of this name adopts the CNR by a patch, which must stop the delete.
    let options = delete_if(&cnr.uid, Some(&cnr.resource_version));
    if found(client.write(Write::Delete, &CNRS.named(&cnr.name), &options).await)?.is_some() && !client.is_dry_run {
        tracing::info!("deleted CNR {}, whose Node is gone", cnr.name);
    }
    Ok(())
}
