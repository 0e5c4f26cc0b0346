//! `reeve policy explain`: one node's decision, made again on live reads, and what follows from it. It only reads.

mod cnrs;
mod gpu_usage;
mod gpus;
mod locks;

use std::sync::Arc;

use reeve_engine::log::Record;
use reeve_engine::{Decision, InForce, Kind, Origin, Policies, Revision};
use serde::Serialize;

use super::plan;
use crate::api::{Client, NODES};
use crate::error::{Error, Result};
use crate::job::ask::suspended;
use crate::job::report::Report;
use crate::objects::{Node, Pod, PodId, inventory};
use crate::state::imports::live_facts;

#[derive(Serialize)]
pub struct Explanation {
    pub kind: Kind,
    pub node: String,
    /// The one that decides about this node; None if none does.
    pub revision: Option<reeve_engine::RevisionInfo>,
    pub origin: Origin,
    /// One for most kinds. A node can have several locks, or none.
    pub decisions: Vec<Explained>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Explained {
    #[serde(flatten)]
    pub record: Record,
    pub printed: String,
    /// What the host does with the answer, or why it waits.
    pub host: Vec<String>,
}

struct Explainer<'a> {
    client: &'a Client,
    policies: &'a Policies,
    report: Report,
    node: Node,
    revision: Arc<Revision>,
    decisions: Vec<Explained>,
    notes: Vec<String>,
}

/// `policies` must have `kind` as it is in force. `pod` is the one to place, or else narrows the decisions to its own.
pub async fn explain(
    client: &Client,
    policies: &Policies,
    kind: Kind,
    name: &str,
    pod: Option<&PodId>,
) -> Result<Explanation> {
    match (kind, pod) {
        (Kind::GpuPlacement | Kind::GpuPreemption, None) => {
            return Err(Error::Invalid(format!("{kind} decides about a pod; name it with --pod")));
        }
        (Kind::LabelMerge | Kind::Taints, Some(_)) => {
            return Err(Error::Invalid(format!("{kind} decides about no pod; leave out --pod")));
        }
        _ => {}
    }
    let path = NODES.named(name);
    let node: Node = client.retry(|| client.read(&path)).await?.facts()?;
    let in_force = policies.in_force(kind);
    let mut explanation = Explanation {
        kind,
        node: name.into(),
        revision: None,
        origin: in_force.origin,
        decisions: Vec::new(),
        notes: Vec::new(),
    };
    let Some(revision) = in_force.for_node(&node.facts).cloned() else {
        explanation.notes.push(format!("Nothing is decided, since {}.", suspended(kind, &in_force)));
        return Ok(explanation);
    };
    let report = Report::read(client).await?;
    let mut notes = rollout_notes(&in_force, &revision);
    notes.extend(plan::notes(client, &report, in_force.revision.as_ref().unwrap_or(&revision)).await);
    let mut explainer = Explainer { client, policies, report, node, revision, decisions: Vec::new(), notes };
    match (kind, pod) {
        (Kind::LabelMerge, _) => explainer.labels().await?,
        (Kind::Taints, _) => explainer.taints().await?,
        (Kind::LockExpiry, _) => explainer.locks(pod).await?,
        (Kind::PodOrder, _) => explainer.pod_order(pod).await?,
        (Kind::GpuPlacement, Some(pod)) => explainer.placement(pod).await?,
        (Kind::GpuPreemption, Some(pod)) => explainer.preemption(pod).await?,
        (Kind::GpuUsage, _) => explainer.usage(pod).await?,
        _ => return Err(Error::Invalid(format!("{kind} cannot be explained"))),
    }
    let Explainer { revision, decisions, notes, .. } = explainer;
    Ok(Explanation { revision: Some(revision.info()), decisions, notes, ..explanation })
}

fn rollout_notes(in_force: &InForce, deciding: &Revision) -> Vec<String> {
    let step = in_force.canary.as_ref().map(|canary| match &canary.revision {
        Some(new) if new.id() != deciding.id() => {
            format!(
                "A rollout of {} has reached {}, but not this node, which waits for a later step.",
                new.info(),
                canary.nodes
            )
        }
        _ => format!("This node has the revision of a rollout, which has reached {}.", canary.nodes),
    });
    step.into_iter()
        .chain(in_force.problem.iter().map(|problem| format!("Another revision is not in force. {problem}")))
        .collect()
}

impl Explainer<'_> {
    /// `pods` are the node's GPU pods. `host` gets None for a call that failed.
    async fn ask<D: Decision>(
        &mut self,
        input: &D,
        pods: &[Arc<Pod>],
        host: impl FnOnce(Option<&D::Answer>) -> Vec<String>,
    ) -> Result<()> {
        let mut facts = live_facts(self.client, &self.revision, &self.node.facts.name).await?;
        inventory::add_facts(&mut facts, &self.revision, &self.node, pods);
        let now = self.client.now();
        let call = self.revision.decide(now, input, &[facts].into_iter().collect());
        let record =
            Record::parse(serde_json::json!(Record::new(&self.revision, now, input, &call)).to_string().as_bytes())
                .map_err(Error::Failed)?;
        self.decisions.push(Explained { record, host: host(call.answer.as_ref().ok()), printed: call.printed });
        Ok(())
    }

    fn is_selected(&self) -> bool {
        self.report.scope.label_selector.matches(&self.node.facts.labels)
    }
}
