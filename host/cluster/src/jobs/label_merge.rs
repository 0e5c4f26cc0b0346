//! `label-merge`: which labels a node's CNR carries. Its loop also keeps one CNR for each Node.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use reeve_engine::label_merge::{Change, Input};
use reeve_engine::{Decision, Effects, Instant, Kind, Lookup, Text};
use serde_json::{Map, Value, json};
use tokio::time::sleep;

use crate::api::{CNRS, Client, NODES, Subject, Write, delete_if};
use crate::job::{About, Asker, Attempt, Cause, Difference, Job, Queue, RETRIES, Report, Term, WriteBackoff, report};
use crate::objects::cnr::taints::MARK_PREFIX;
use crate::objects::cnr::{COPIED, KIND};
use crate::objects::{Cnr, Meta, Node, OwnerReference, Pod};
use crate::state::{NodeState, Part, Scope, Source};
use crate::{Error, Never, Result, found, together};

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

    fn missing(source: &Source) -> Option<&'static str> {
        match source.scope.cnr_lifecycle {
            true => source.cnrs.missing(),
            false => Some("the controller runs with --cnr-lifecycle-enabled=false"),
        }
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
        let is_mark = |(key, _): &(Text, Text)| key.starts_with(MARK_PREFIX);
        if change.set.iter().any(is_mark) {
            change.set = change.set.iter().filter(|label| !is_mark(label)).cloned().collect();
        }
        Ok(change)
    }

    fn effects(&self, state: &NodeState, change: Option<&Change>) -> Effects {
        self.0.effects(change.filter(|_| write_for(state, change).is_some()))
    }

    /// Only a label that the CNR has can be lost. So a Policy that is installed with reeve is not held.
    fn is_loss(&self, difference: &Difference) -> bool {
        let on_the_cnr = difference.what.strip_prefix("label ").and_then(|key| self.0.cnr_labels.value(key));
        difference.in_force.is_some() && on_the_cnr.is_some() && on_the_cnr != difference.candidate.as_deref()
    }

    fn explain(&self, state: &NodeState, change: Option<&Change>, report: &Report, _: Instant) -> Vec<String> {
        let verb = if state.cnr.is_some() { "patches" } else { "creates" };
        let write = write_for(state, change).map(|patch| format!("It {verb} the CNR: {patch}"));
        let backoff = report.waiting.paused_labels.get(state.name()).map(Cause::describe);
        match (change, write) {
            _ if state.cnr.as_ref().is_some_and(|cnr| cnr.terminating) => vec!["The CNR is being deleted.".into()],
            (Some(_), None) => vec!["Nothing differs, so it writes nothing.".into()],
            (Some(_), Some(write)) => [write].into_iter().chain(backoff).collect(),
            (None, write) => ["It changes no label.".into(), RETRIES.into()].into_iter().chain(write).collect(),
        }
    }

    async fn lead(term: &Term<'_>) -> Never {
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
    let outside = source.nodes.get(&name).filter(|node| !source.scope.selects(node));
    if let Some((node, cnr)) = outside.zip(source.cnrs.cache.get(&name).filter(|cnr| !cnr.copied_keys().is_empty())) {
        return remove_copied(term, backoff, node, &cnr).await;
    }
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
    source.cnrs.write(client, &name, state.cnr.as_deref(), patch).await.inspect_err(|error| {
        if matches!(error, Error::Api { code: 400 | 403 | 413 | 422, .. }) {
            term.events.warn(Subject::node(node), "CnrRefused", &error.to_string());
        }
    })?;
    backoff.wrote(client, &name, attempt);
    again
}

/// For a Node outside the selector, whose CNR would otherwise keep the labels that it had when it left.
async fn remove_copied(
    term: &Term<'_>,
    backoff: &WriteBackoff,
    node: Arc<Node>,
    cnr: &Cnr,
) -> Result<Option<Duration>> {
    let (Term { client, source, .. }, name) = (term, &cnr.name);
    // While the kind is suspended, nothing is written.
    term.asker::<LabelMerge>().revision(&source.watched(node, LabelMerge::PARTS).await?)?;
    let labels = Value::from_iter(cnr.copied_keys().into_iter().map(|key| (key, Value::Null)));
    let patch = json!({"metadata": {"labels": labels, "annotations": {COPIED: null}}});
    let attempt = Attempt::new(&patch, ());
    let wait = backoff.pause(name, attempt).map(|pause| pause.left).or((!source.nodes.is_fresh()).then_some(POLL));
    if wait.is_none() {
        source.cnrs.write(client, name, Some(cnr), patch).await?;
        backoff.wrote(client, name, attempt);
    }
    Ok(wait)
}

/// Deletes the CNRs whose Node is gone.
async fn sweep(term: &Term<'_>) -> Never {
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

/// None if nothing differs. A patch with a `kind` is for server-side apply; any other is a merge patch.
pub(crate) fn patch(node: &Node, cnr: &Cnr, change: &Change) -> Option<Value> {
    if let Some(adoption) = adoption(cnr, change) {
        return Some(adoption);
    }
    let mut metadata = Map::new();
    let labels = changed_labels(cnr, change);
    // Never write only to restore an erased annotation: whoever erased it would do so again.
    let is_news = |keys: &String| !labels.is_empty() || *keys != Vec::from_iter(cnr.copied_keys()).join(",");
    let keys = (!change.set.is_empty() || !change.remove.is_empty()).then(|| copied_keys(cnr, change, &change.remove));
    if !labels.is_empty() {
        metadata.insert("labels".into(), json!(labels));
    }
    if let Some(keys) = keys.filter(|keys| *keys != *cnr.copied).filter(is_news) {
        metadata.insert("annotations".into(), json!({COPIED: (!keys.is_empty()).then_some(keys)}));
    }
    if let Some(owners) = owners(node, cnr) {
        metadata.insert("ownerReferences".into(), json!(owners));
    }
    (!metadata.is_empty()).then(|| Value::from_iter([("metadata", metadata)]))
}

/// In a merge patch, None removes a label.
fn changed_labels<'a>(cnr: &Cnr, change: &'a Change) -> BTreeMap<&'a str, Option<&'a str>> {
    let set = change.set.iter().map(|(key, value)| (&**key, Some(&**value)));
    let removed = change.remove.iter().map(|key| (&**key, None));
    set.chain(removed).filter(|(key, value)| cnr.labels.value(key) != *value).collect()
}

/// Takes ownership of labels that already have the wanted value, as after a move from Katalyst. A merge patch would not
/// make them reeve's in `managedFields`. Any other difference is left for the next write.
fn adoption(cnr: &Cnr, change: &Change) -> Option<Value> {
    let mut in_place = change.set.iter().filter(|(key, value)| cnr.labels.value(key) == Some(value)).peekable();
    let copied = in_place.peek().map(|_| cnr.copied_keys())?;
    in_place.find(|(key, _)| !copied.contains(&**key))?;
    // An apply removes each label that the previous apply had and this apply lacks.
    let kept = cnr.labels.iter().filter(|(key, _)| copied.contains(&**key));
    let labels = BTreeMap::from_iter(kept.chain(change.set.iter()).map(|(key, value)| (&**key, &**value)));
    Some(json!({"kind": KIND, "metadata": {"labels": labels, "annotations": {COPIED: copied_keys(cnr, change, &[])}}}))
}

/// Half of what an object's annotations may have in all.
const MAX_COPIED: usize = 128 << 10;

/// The value of the annotation that names reeve's labels. Empty if that is too long: `managedFields` names them too.
fn copied_keys(cnr: &Cnr, change: &Change, removed: &[Text]) -> String {
    let mut keys = cnr.copied_keys();
    keys.extend(change.set.iter().map(|(key, _)| &**key));
    for key in removed {
        keys.remove(&**key);
    }
    Some(Vec::from_iter(keys).join(",")).filter(|keys| keys.len() <= MAX_COPIED).unwrap_or_default()
}

/// The CNR's new owners, unless the Node is an owner already. The entry equals Katalyst's, so neither rewrites it.
fn owners(node: &Node, cnr: &Cnr) -> Option<Vec<OwnerReference>> {
    let ours = OwnerReference {
        api_version: "v1".into(),
        kind: "Node".into(),
        name: node.facts.name.clone(),
        uid: node.uid.clone(),
        controller: Some(true),
        block_owner_deletion: Some(true),
    };
    // An object can have only one controller.
    let others = cnr.owners.iter().filter(|owner| owner.kind != ours.kind && owner.controller != Some(true));
    (!cnr.owners.contains(&ours)).then(|| others.chain([&ours]).cloned().collect())
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_map;
    use proptest::prelude::*;
    use reeve_engine::pairs;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_patch_names_only_what_differs_and_is_needed_once(
            labels in btree_map("[a-e]", "[xy]?", 0..5), set in btree_map("[a-e]", "[xy]?", 0..5),
        ) {
            let (node, change) = (Node::default(), Change { set: pairs(set.clone()), ..Change::default() });
            let equal = set.iter().filter(|(key, value)| labels.get(*key) == Some(value));
            let own_labels: Text = Vec::from_iter(equal.map(|(key, _)| &**key)).join(",").into();
            let unadopted = Cnr { labels: pairs(labels.clone()), ..Cnr::default() };
            prop_assert_eq!(patch(&node, &unadopted, &change).unwrap().get("kind").is_some(), !own_labels.is_empty());
            let cnr = Cnr { own_labels, ..unadopted };
            let written = patch(&node, &cnr, &change).unwrap()["metadata"].clone();
            for (key, value) in &set {
                prop_assert_eq!(written["labels"].get(key).is_some(), labels.get(key) != Some(value));
            }
            let after = Cnr {
                labels: pairs(labels.into_iter().chain(set.clone())),
                own_labels: written["annotations"][COPIED].as_str().map_or(cnr.own_labels, Into::into),
                owners: serde_json::from_value(written["ownerReferences"].clone())?,
                ..Cnr::default()
            };
            prop_assert!(after.copied_keys().into_iter().eq(set.keys()));
            prop_assert_eq!(patch(&node, &after, &change), None);
        }
    }
}
