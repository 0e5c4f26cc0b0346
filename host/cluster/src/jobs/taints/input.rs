//! Gathers the facts about one node, from the watches or by live reads, and asks the `taints` policy.

use std::sync::Arc;

use reeve_engine::taints::{Agent, Health, Input, Taint, Verdict};
use reeve_engine::{Kind, Text};

use super::TaintReconciler;
use super::evaluation::Evaluation;
use crate::api::NODES;
use crate::error::Result;
use crate::job::Term;
use crate::job::ask::{ask, revision};
use crate::objects::Node;
use crate::objects::cnr::Cnr;
use crate::state::imports::Reads;

pub(crate) fn input(node: &Node, agents: Vec<Agent>, current: Vec<Taint>) -> Input {
    let health = Health { agents, conditions: node.conditions.clone(), cordoned: node.cordoned };
    Input { node: node.facts.clone(), health, current }
}

impl TaintReconciler {
    pub(crate) async fn evaluate(&self, term: &Term<'_>, node: &Node) -> Result<Evaluation> {
        let cnr = term.fleet.cnrs.read(&term.client, &node.facts.name).await?;
        let agents = self.agents.observe(term.fleet, &node.facts.name, term.client.now());
        self.ask(term, node, cnr, agents, Reads::Watched).await
    }

    /// None if the Node is gone.
    pub(crate) async fn evaluate_live(&self, term: &Term<'_>, name: &Text) -> Result<Option<Evaluation>> {
        let Some(node) = term.client.get::<Node>(&NODES.named(name)).await? else { return Ok(None) };
        let cnr = term.fleet.cnrs.read_live(&term.client, name).await?;
        let agents = self.agents.read_live(&term.client, name).await?;
        self.ask(term, &node, cnr, agents, Reads::Live).await.map(Some)
    }

    async fn ask(
        &self,
        term: &Term<'_>,
        node: &Node,
        cnr: Option<Arc<Cnr>>,
        agents: Vec<Agent>,
        reads: Reads,
    ) -> Result<Evaluation> {
        let covered = self.options.covers(term.fleet, node);
        let ours = cnr.as_ref().map(|cnr| cnr.our_taints(covered, term.client.now())).unwrap_or_default();
        let verdict = if covered {
            let revision = revision(term.policies, Kind::Taints, &node.facts)?;
            let facts = term.fleet.facts(&term.client, &revision, &node.facts.name, reads).await?;
            let verdict = ask(&term.client, term.policies, &revision, input(node, agents, ours.clone()), [facts]).await;
            verdict.inspect_err(|error| term.events.failed(node, error))?
        } else {
            Verdict { reason: "the node left the selector".into(), ..Verdict::default() }
        };
        Ok(Evaluation { cnr, ours, verdict })
    }
}
