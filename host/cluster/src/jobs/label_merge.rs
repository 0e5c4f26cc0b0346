//! Keeps one CNR for each Node, with the labels that the `label-merge` policy decides.

pub(crate) mod input;
pub(crate) mod patch;
pub(crate) mod sweep;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use reeve_engine::facts::NodeFacts;
use reeve_engine::label_merge::Change;
use reeve_engine::{Kind, Revision, Text};
use serde_json::json;

use crate::api::CNRS;
use crate::api::events::Subject;
use crate::error::Result;
use crate::job::Term;
use crate::job::ask::{ask, on_each_revision, revision};
use crate::job::backoff::{Attempt, WriteBackoff};
use crate::job::queue::Queue;
use crate::objects::Node;
use crate::objects::cnr::Cnr;
use crate::state::imports::Reads;
use crate::tasks::together;

const STALE_POLL: Duration = Duration::from_secs(1);

pub(crate) struct LabelReconciler {
    pub queue: Queue,
    pub backoff: WriteBackoff,
    sweep_period: Duration,
}

impl LabelReconciler {
    pub fn new(sweep_period: Duration) -> Self {
        Self { queue: Queue::new("labels"), backoff: WriteBackoff::default(), sweep_period }
    }

    pub async fn run(&self, term: &Term<'_>) -> Infallible {
        let add = |node: &Text| self.queue.add(node);
        together!(
            self.queue.run(|node| self.reconcile(term, node)),
            on_each_revision(term.policies, Kind::LabelMerge, || term.fleet.each_node(add)),
            term.fleet.on_each_install(add),
            sweep::run(term, self.sweep_period),
        )
    }

    async fn reconcile(&self, term: &Term<'_>, name: Text) -> Result<Option<Duration>> {
        let Term { client, policies, events, fleet } = term;
        let node = fleet.nodes.get(&name).filter(|node| fleet.selects(node) && !node.terminating);
        let Some(node) = node.filter(|_| fleet.has_cnrs()) else {
            self.backoff.forget(&name);
            return Ok(None);
        };
        if !fleet.nodes.is_fresh() {
            return Ok(Some(STALE_POLL));
        }
        let stored = fleet.cnrs.read(client, &name).await?;
        let absent = Cnr::default();
        let cnr = stored.as_deref().unwrap_or(&absent);
        if cnr.terminating {
            return Ok(None);
        }
        let revision = revision(policies, Kind::LabelMerge, &node.facts)?;
        // A failure holds back the labels. The CNR and its owner are no decision of the policy's.
        let (again, change, facts) = match merge(term, &revision, &node, cnr).await {
            Ok((change, facts)) => (Ok(change.ask_again_after.map(Duration::from_nanos)), change, Some(facts)),
            Err(error) => (Err(error), Change::default(), None),
        };
        let Some(patch) = patch::patch(&node, cnr, &change) else { return again };

        let decided_on = (&node.uid, &node.facts.labels, &node.facts.annotations, revision.id(), json!(facts));
        let attempt = Attempt::new(&patch, decided_on);
        if let Some(pause) = self.backoff.pause(&name, attempt) {
            if let Some((reason, message)) =
                pause.explain(client, CNRS.named(&name), "the CNR, its labels or its owner").await
            {
                events.warn(stored.map_or_else(|| Subject::node(&node), |cnr| Subject::cnr(&cnr)), reason, &message);
            }
            return Ok(Some(pause.left));
        }
        fleet.cnrs.write(client, &name, stored.as_deref(), patch).await?;
        self.backoff.wrote(client, &name, attempt);
        again
    }
}

/// The policy's answer, and the facts that it could read. While their watch is stale, it changes nothing for now.
async fn merge(term: &Term<'_>, revision: &Arc<Revision>, node: &Node, cnr: &Cnr) -> Result<(Change, NodeFacts)> {
    if term.fleet.imports.is_stale(|fact| revision.reads().contains(&fact)) {
        let ask_again_after = Some(STALE_POLL.as_nanos() as u64);
        return Ok((Change { ask_again_after, ..Change::default() }, NodeFacts::default()));
    }
    let facts = term.fleet.facts(&term.client, revision, &node.facts.name, Reads::Watched).await?;
    let change = ask(&term.client, term.policies, revision, input::input(node, cnr), [facts.clone()]).await;
    Ok((change.inspect_err(|error| term.events.failed(node, error))?, facts))
}
