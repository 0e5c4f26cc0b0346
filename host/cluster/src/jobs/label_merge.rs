//! `label-merge`: which labels a node's CNR carries.

mod patch;
mod reconciler;

use std::convert::Infallible;
use std::sync::Arc;

use reeve_engine::label_merge::{Change, Input};
use reeve_engine::{Decision, Effects, Instant, Kind, Text};
use serde_json::Value;

use crate::error::Result;
use crate::job::{About, Asker, Cause, Job, RETRIES, Report, Term};
use crate::objects::cnr::marks;
use crate::objects::{Node, Pod};
use crate::state::{NodeState, Part, Scope};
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
        // A mark makes a taint reeve's to remove, so no policy may set one.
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
        reconciler::run(term).await
    }
}
