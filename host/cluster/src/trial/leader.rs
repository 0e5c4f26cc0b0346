//! The leader's trials, on its own watches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::TryStreamExt;
use futures::future::BoxFuture;
use reeve_engine::{InForce, Kind, Policies, Revision};

use super::compare::Groups;
use super::{Cluster, Trial};
use crate::error::Result;
use crate::jobs::taints::guard::Guard;
use crate::policy::progress::rank;
use crate::policy::trial_result::{NodeResult, TrialResult, Trials};

/// A revision that is slower than this is judged by the nodes that were tried.
const TIME_LIMIT: Duration = Duration::from_secs(20);
const CHANGES_SHOWN: usize = 3;
/// For each node. A policy with huge answers must not fill the leader's memory.
const CHANGES_KEPT: usize = 64;

pub(crate) struct LeaderTrials<'a> {
    pub cluster: Cluster<'a>,
    pub policies: &'a Policies,
}

impl Trials for LeaderTrials<'_> {
    fn run(&self, in_force: InForce, candidate: Arc<Revision>) -> BoxFuture<'_, Result<TrialResult>> {
        Box::pin(async move {
            let (kind, current) = (candidate.kind(), in_force.revision.clone());
            let mut trial =
                Trial::new(self.cluster, self.policies, in_force, candidate.clone(), self.cluster.client.now());
            // In this order, any first part of the nodes is a fair sample.
            trial.nodes.sort_by_cached_key(|node| rank(&node.facts.name));
            let _demands = self.cluster.fleet.imports.demand(|fact| trial.reads(fact));
            let _ = tokio::time::timeout(TIME_LIMIT, self.cluster.fleet.imports.synced(|fact| trial.reads(fact))).await;
            let mut result = collect(&trial).await?;
            self.add_real_failures(&mut result, current.as_deref(), &candidate);
            if let Some(options) = self.cluster.scope.healthz.as_ref().filter(|_| kind == Kind::Taints) {
                let nodes = result.nodes.len();
                result.guard_allows =
                    (0..=nodes).rfind(|troubled| !Guard::new(options, nodes, *troubled).holds_evictions);
            }
            Ok(result)
        })
    }
}

impl LeaderTrials<'_> {
    /// A revision can fail on a real lock or pod, though it passes on the made-up ones.
    fn add_real_failures(&self, result: &mut TrialResult, in_force: Option<&Revision>, candidate: &Revision) {
        let before = in_force.and_then(|revision| self.policies.failing(revision));
        let after = self.policies.failing(candidate);
        for it in &mut result.nodes {
            it.fails_in_force |= before.as_ref().is_some_and(|failing| failing.nodes.contains(&it.node.name));
            if let Some(failing) = after.as_ref().filter(|failing| failing.nodes.contains(&it.node.name)) {
                it.tried = true;
                it.error.get_or_insert_with(|| failing.cause.clone());
            }
        }
    }
}

async fn collect(trial: &Trial<'_>) -> Result<TrialResult> {
    let mut nodes =
        Vec::from_iter(trial.nodes.iter().map(|node| NodeResult { node: node.facts.clone(), ..NodeResult::default() }));
    let (started, mut comparisons, mut changes) = (Instant::now(), trial.run(), Groups::default());
    for result in &mut nodes {
        let Some(comparison) = comparisons.try_next().await? else { break };
        result.tried = true;
        result.changes = !comparison.changes.is_empty();
        result.error = comparison.error;
        result.fails_in_force = comparison.fails_in_force;
        result.troubled = comparison.troubled;
        changes.add(&comparison.node, comparison.changes.into_iter().take(CHANGES_KEPT));
        if started.elapsed() > TIME_LIMIT {
            break;
        }
    }
    let changes = changes.changes().iter().take(CHANGES_SHOWN).map(ToString::to_string).collect();
    Ok(TrialResult { nodes, changes, guard_allows: None })
}
