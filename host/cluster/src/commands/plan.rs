//! `reeve policy plan`: lists the cluster's objects once, and runs a trial on them. Writes nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use reeve_engine::{Instant, Kind, Origin, Policies, Revision, RevisionInfo};
use serde::Serialize;

use super::status;
use crate::Result;
use crate::api::Client;
use crate::api::election::DEFAULT_LEASE;
use crate::job::{Asker, Difference, Job, Report};
use crate::jobs::with_job;
use crate::policy::{Policy, RolloutSpec, Status, fetch};
use crate::state::{Guard, Source};
use crate::trial::Trial;
use crate::trial::compare::{Change, Failure, Groups};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub kind: Kind,
    pub in_force: RevisionInfo,
    pub candidate: RevisionInfo,
    /// How many objects were decided about, real or made up.
    pub looked_at: usize,
    /// How many nodes the kind decides about.
    pub nodes: usize,
    /// On how many of those nodes the candidate would write differently.
    pub changed: usize,
    pub differences: BTreeSet<Difference>,
    /// The differences, grouped; the most widespread first.
    pub changes: Vec<Change>,
    /// Where the candidate fails, whether or not the revision in force does too.
    pub failures: Vec<Failure>,
    /// Why the leader would hold the candidate under a Policy that sets no bounds.
    pub held: Option<String>,
    /// The disruption guard under the candidate, for `taints`.
    pub guard: Option<Guard>,
    pub notes: Vec<String>,
}

/// `policies` must already hold the cluster's revision of the candidate's kind. Both revisions get `now` as the time.
pub async fn plan(client: &Client, policies: &Policies, candidate: Revision, now: Option<Instant>) -> Result<Plan> {
    let (kind, candidate) = (candidate.kind, Arc::new(candidate));
    let report = Report::read(client).await?;
    let mut in_force = policies.in_force(kind);
    let is_suspended = in_force.revision.is_none() && in_force.origin == Origin::PolicyObject;
    if is_suspended {
        in_force.revision = Some(last_in_force(client, policies, kind).await?);
    }
    let current = in_force.revision.clone().ok_or_else(|| Asker::live(client, policies, kind).suspended())?;
    let mut notes = notes(client, &report, &current).await;
    if kind == Kind::Taints && report.scope.healthz.is_some() {
        notes.push("Agents that are down count as down past their grace.".into());
    }
    notes.extend(is_suspended.then(|| "No revision decides just now, so the last one counts as in force.".into()));
    if let Some(canary) = &in_force.canary {
        notes.push(format!("A rollout is under way, so its revision counts as in force for {}.", canary.nodes));
    }

    let source = &Source::new(client, report.scope, with_job!(kind, J => J::PARTS));
    source.units(with_job!(kind, J => J::PARTS)).list_once(client).await?;
    let now = now.unwrap_or_else(|| client.now());
    let trial = Trial { source, policies, in_force, candidate: candidate.clone(), now, is_plan: true }.run().await?;
    let mut failures = Groups::default();
    trial.nodes.iter().for_each(|result| failures.add(&result.node.name, result.error.clone()));
    Ok(Plan {
        kind,
        in_force: current.info(),
        candidate: candidate.info(),
        looked_at: trial.objects.len(),
        nodes: trial.nodes.len(),
        changed: trial.nodes.iter().filter(|result| result.changes).count(),
        changes: trial.changes.changes(trial.unit),
        failures: failures.failures(trial.unit),
        held: RolloutSpec::default().hold(&trial),
        guard: trial.guard(|_| true),
        differences: trial.differences,
        notes,
    })
}

/// The revision to compare with while none decides: the kind is suspended, or its first spec was refused.
pub async fn last_in_force(client: &Client, policies: &Policies, kind: Kind) -> Result<Arc<Revision>> {
    match Policy::read(client, kind).await? {
        Some(Policy { status: Status { current: Some(current), .. }, .. }) => {
            fetch::revision(client, &policies.engine, kind, &current).await
        }
        Some(policy) if client.saved.is_some() && policy.is_new() => {
            Err(Asker::live(client, policies, kind).suspended())
        }
        _ => fetch::builtin(&policies.engine, kind).await,
    }
}

/// Warnings that a plan or an explanation may not match what the running controller does.
pub(super) async fn notes(client: &Client, report: &Report, in_force: &Revision) -> Vec<String> {
    let (kind, namespace, mut notes) = (in_force.kind, client.namespace(), Vec::new());
    if report.is_default() && !matches!(status::leader(client, namespace, DEFAULT_LEASE).await, Ok(Some(_))) {
        notes.push(format!("No controller shows in namespace {namespace}, so default flags are assumed; see -n."));
    }
    let overriding = report.policies.iter().find(|running| running.kind == kind && running.origin == Origin::PolicyDir);
    if overriding.is_some_and(|running| running.revision.id != in_force.id) {
        notes.push("The controller runs another revision, from its --policy-dir; pass that folder to compare.".into());
    }
    notes.extend(with_job!(kind, J => J::held_back(&report.scope)).map(String::from));
    notes
}
