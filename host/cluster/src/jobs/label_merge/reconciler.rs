//! The leader's loop that keeps one CNR for each Node.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use reeve_engine::Text;
use reeve_engine::label_merge::Change;
use serde_json::json;
use tokio::time::sleep;

use super::{LabelMerge, write_for};
use crate::api::{CNRS, Client, NODES, Subject, Write, delete_if};
use crate::error::{Result, found};
use crate::job::{Attempt, Job, Queue, Term, WriteBackoff, report};
use crate::objects::{Cnr, Meta};
use crate::state::Part;
use crate::tasks::together;

const POLL: Duration = Duration::from_secs(1);

pub(super) async fn run(term: &Term<'_>) -> Infallible {
    let (queue, backoff) = (Queue::new("labels"), &WriteBackoff::default());
    let report_pauses = async {
        loop {
            term.report.lock().waiting.paused_labels = report::cut(backoff.paused());
            sleep(POLL).await;
        }
    };
    let reconcile = |node| reconcile(term, backoff, node);
    together!(term.reconcile::<LabelMerge, _>(&queue, &[Part::Node, Part::Cnr], reconcile), sweep(term), report_pauses)
}

async fn reconcile(term: &Term<'_>, backoff: &WriteBackoff, name: Text) -> Result<Option<Duration>> {
    let Term { client, events, source, .. } = term;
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
        let warning = pause.explain(client, CNRS.named(&name), "the CNR, its labels or its owner").await;
        if let Some((reason, message)) = warning {
            events.warn(state.cnr.as_deref().map_or_else(|| Subject::node(node), Subject::cnr), reason, &message);
        }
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
        tokio::time::sleep(term.source.scope.sweep_period).await;
    }
}

async fn delete_if_orphaned(client: &Client, cnr: &Cnr) -> Result<()> {
    if client.get::<Meta>(&NODES.named(&cnr.name).metadata_only(true)).await?.is_some() {
        return Ok(());
    }
    // A new Node of this name adopts the CNR by a patch, which changes its version.
    let options = delete_if(&cnr.uid, Some(&cnr.resource_version));
    if found(client.write(Write::Delete, &CNRS.named(&cnr.name), &options).await)?.is_some() && !client.is_dry_run {
        tracing::info!("deleted CNR {}, whose Node is gone", cnr.name);
    }
    Ok(())
}
