//! `reeve policy plan`: a trial on lists made for the purpose. It only reads.

use std::collections::HashSet;
use std::sync::Arc;

use futures::TryStreamExt;
use reeve_engine::{Instant, Kind, Origin, Policies, Revision, RevisionInfo};
use serde::Serialize;

use super::access::read;
use super::status;
use crate::api::Client;
use crate::api::election::DEFAULT_LEASE;
use crate::error::Result;
use crate::job::ask::suspended;
use crate::job::report::Report;
use crate::jobs::taints::guard::Guard;
use crate::objects::inventory;
use crate::policy::fetch;
use crate::state::agents::Agents;
use crate::state::source::{Detail, Fleet};
use crate::trial::compare::{Change, Comparison, Difference, Failure, Groups};
use crate::trial::{Cluster, Trial};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub kind: Kind,
    pub in_force: RevisionInfo,
    pub candidate: RevisionInfo,
    /// How many objects, real or made up.
    pub looked_at: usize,
    /// How many nodes the kind decides about.
    pub nodes: usize,
    /// On how many of them the candidate would write differently.
    pub changed: usize,
    pub differences: Vec<Difference>,
    /// The differences, grouped; the most widespread first.
    pub changes: Vec<Change>,
    /// Where the candidate fails, whether or not the revision in force does too.
    pub failures: Vec<Failure>,
    /// The disruption guard under the candidate, for `taints`.
    pub guard: Option<Guard>,
    pub notes: Vec<String>,
}

/// `policies` must have the candidate's kind as it is in force. `now` is the time that both revisions are told.
pub async fn plan(
    client: &Client,
    policies: &Policies,
    candidate: Arc<Revision>,
    now: Option<Instant>,
) -> Result<Plan> {
    let kind = candidate.kind();
    let report = Report::read(client).await?;
    let mut in_force = policies.in_force(kind);
    let is_suspended = in_force.revision.is_none() && in_force.origin == Origin::PolicyObject;
    if is_suspended {
        in_force.revision = Some(last_in_force(client, policies, kind).await?);
    }
    let current = in_force.revision.clone().ok_or_else(|| suspended(kind, &in_force))?;
    let mut notes = notes(client, &report, &current).await;
    if kind == Kind::Taints && report.scope.healthz.is_some() {
        notes.push("Agents that are down count as down past their grace.".into());
    }
    notes.extend(is_suspended.then(|| "No revision decides just now, so the last one counts as in force.".into()));
    if let Some(canary) = &in_force.canary {
        notes.push(format!("A rollout is under way, so its revision counts as in force for {}.", canary.nodes));
    }

    let detail = if matches!(kind, Kind::LabelMerge | Kind::LockExpiry) { Detail::Metadata } else { Detail::Whole };
    let fleet = Fleet::new(&report.scope.label_selector, detail, detail);
    let healthz = report.scope.healthz.as_ref().filter(|_| kind == Kind::Taints);
    let agents = healthz.map(Agents::new);
    let gpu_pods = matches!(kind, Kind::GpuPlacement | Kind::GpuPreemption | Kind::GpuUsage | Kind::PodOrder)
        .then(inventory::pods);
    fleet.nodes.list_once(client).await?;
    if kind == Kind::LabelMerge || agents.is_some() {
        fleet.cnrs.cache.list_once(client).await?;
    }
    if let Some(agents) = &agents {
        agents.list_once(client).await?;
    }
    if let Some(pods) = &gpu_pods {
        pods.list_once(client).await?;
    }

    let cluster =
        Cluster { client, scope: &report.scope, fleet: &fleet, agents: agents.as_ref(), gpu_pods: gpu_pods.as_ref() };
    let trial = Trial::new(cluster, policies, in_force, candidate.clone(), now.unwrap_or_else(|| client.now()));
    fleet.imports.list_once(client, |fact| trial.reads(fact)).await?;
    let comparisons: Vec<Comparison> = trial.run().try_collect().await?;
    let troubled = comparisons.iter().filter(|it| it.troubled[1]).count();
    let guard = healthz.map(|options| Guard::new(options, comparisons.len(), troubled));
    Ok(Plan { guard, notes, ..summarise(&current, &candidate, comparisons) })
}

/// A fix is often planned while its kind is suspended, or after a first spec was refused.
async fn last_in_force(client: &Client, policies: &Policies, kind: Kind) -> Result<Arc<Revision>> {
    match read(client, kind).await?.and_then(|policy| policy.status.current) {
        Some(current) => fetch::revision(client, policies.engine(), kind, &current).await,
        None => fetch::builtin(policies.engine(), kind).await,
    }
}

fn summarise(in_force: &Revision, candidate: &Revision, comparisons: Vec<Comparison>) -> Plan {
    let nodes = comparisons.len();
    let changed = comparisons.iter().filter(|it| !it.changes.is_empty()).count();
    let (mut changes, mut failures) = (Groups::default(), Groups::default());
    let (mut objects, mut differences) = (HashSet::new(), Vec::new());
    for comparison in comparisons {
        changes.add(&comparison.node, comparison.changes);
        failures.add(&comparison.node, comparison.error);
        objects.extend(comparison.objects);
        differences.extend(comparison.differences);
    }
    differences.sort();
    differences.dedup();
    Plan {
        kind: candidate.kind(),
        in_force: in_force.info(),
        candidate: candidate.info(),
        looked_at: objects.len(),
        nodes,
        changed,
        differences,
        changes: changes.changes(),
        failures: failures.failures(),
        guard: None,
        notes: Vec::new(),
    }
}

/// What a reader must know of the controller, to trust a plan or an explanation.
pub(crate) async fn notes(client: &Client, report: &Report, in_force: &Revision) -> Vec<String> {
    let (kind, namespace, mut notes) = (in_force.kind(), client.namespace(), Vec::new());
    if *report == Report::default() && !matches!(status::leader(client, namespace, DEFAULT_LEASE).await, Ok(Some(_))) {
        notes.push(format!(
            "No controller shows in namespace {namespace}, so default flags are assumed; see --namespace."
        ));
    }
    let overriding = report.policies.iter().find(|it| it.kind == kind && it.origin == Origin::PolicyDir);
    if overriding.is_some_and(|it| it.revision.id != in_force.id()) {
        notes.push(
            "The controller runs another revision, from its --policy-dir; pass that folder to compare with it.".into(),
        );
    }
    if kind == Kind::Taints && report.scope.healthz.is_none() {
        notes.push(format!("No controller in namespace {namespace} runs with --healthz-enabled."));
    }
    notes
}
