//! Runs a new revision beside the revision in force, over the live cluster, and writes nothing.
//!
//! `reeve policy plan` prints the result. The leader decides by the result whether the new revision goes in force.

pub(crate) mod compare;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::{self, StreamExt, TryStreamExt};
use reeve_engine::{CallError, InForce, Instant, Policies, Revision, short_digest};
use tokio::time::timeout;

use crate::job::{About, Asker, Difference, Job, Purpose};
use crate::jobs::with_job;
use crate::objects::{Node, Pod};
use crate::state::{Guard, Healthz, NodeState, Part, Source};
use crate::{Error, Result};
use compare::{Comparison, Groups, Outcome, Provenance};

/// Half of a kind's threads. The leader's real decisions keep the rest.
const NODES_AT_ONCE: usize = 2;
/// Each pending pod is tried on each node, so a long backlog is cut short.
const MAX_PENDING_PODS: usize = 20;
/// How many running pods are tried as if they were new: of the whole cluster on each node, and of each node there.
const MAX_RUNNING_PODS: [usize; 2] = [8, 2];
/// After this long the trial stops, and the leader judges the revision by the nodes tried so far.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// The most changes kept for each node. A policy with huge answers must not fill the leader's memory.
const CHANGES_KEPT: usize = 64;

pub(crate) struct Trial<'a> {
    pub source: &'a Source,
    pub policies: &'a Policies,
    pub in_force: InForce,
    pub candidate: Arc<Revision>,
    /// The time that both revisions are told.
    pub now: Instant,
    /// For `plan`, which has no watches and no time limit, and wants every difference.
    pub is_plan: bool,
}

#[derive(smart_default::SmartDefault)]
pub(crate) struct TrialResult {
    /// What `nodes` are, for messages: see [`Kind::unit`](reeve_engine::Kind::unit).
    #[default("node")]
    pub unit: &'static str,
    /// Each node that the kind decides about, in the order of [`rank`].
    pub nodes: Vec<NodeResult>,
    pub changes: Groups,
    /// The changes that take something away.
    pub losses: Groups,
    /// For `taints`: the settings of the disruption guard.
    pub healthz: Option<Healthz>,
    /// `objects` and `differences` are filled only for a plan.
    pub objects: HashSet<String>,
    pub differences: BTreeSet<Difference>,
}

#[derive(Clone, Default)]
pub(crate) struct NodeResult {
    pub node: reeve_engine::Node,
    /// False if the trial's time ran out first.
    pub tried: bool,
    pub changes: bool,
    pub takes_away: bool,
    /// The candidate's first error where the revision in force answers, be it a failure or not.
    pub new_error: Option<String>,
    /// The candidate's first failure.
    pub error: Option<String>,
    pub fails_in_force: bool,
    /// Whether the guard counts the node as in trouble: under the revision in force, and under the candidate.
    pub troubled: [bool; 2],
}

/// The pods that are tried on each node.
struct Pods {
    pending: Vec<Arc<Pod>>,
    running: Vec<Arc<Pod>>,
}

/// The newest pod of each workload, for up to `most` workloads.
fn sample(mut pods: Vec<Arc<Pod>>, most: usize) -> Vec<Arc<Pod>> {
    pods.sort_by_key(|pod| (Reverse(pod.facts.created), pod.facts.uid.clone()));
    let mut workloads = HashSet::new();
    pods.into_iter().filter(|pod| workloads.insert(pod.workload())).take(most).collect()
}

/// The sort key by which trials and percentage steps pick nodes. It is a hash of the name, so any prefix of the order
/// is a fair sample.
pub(crate) fn rank(node: &str) -> String {
    short_digest(node.as_bytes(), 16)
}

impl TrialResult {
    /// Of how many nodes `holds` is true, if the nodes that were not tried are like the others.
    pub fn estimate(&self, holds: impl Fn(&NodeResult) -> bool) -> usize {
        let tried = self.nodes.iter().filter(|result| result.tried).count();
        (self.nodes.iter().filter(|result| holds(result)).count() * self.nodes.len()).div_ceil(tried.max(1))
    }

    /// The disruption guard, if the candidate `decides` about some nodes and the revision in force about the rest.
    pub fn guard(&self, decides: impl Fn(&reeve_engine::Node) -> bool) -> Option<Guard> {
        let troubled = self.nodes.iter().filter(|result| result.troubled[usize::from(decides(&result.node))]).count();
        self.healthz.as_ref().map(|healthz| Guard::new(healthz, self.nodes.len(), troubled))
    }
}

impl Trial<'_> {
    pub fn run(&self) -> BoxFuture<'_, Result<TrialResult>> {
        with_job!(self.candidate.kind, J => Box::pin(self.run_job::<J>()))
    }

    async fn run_job<J: Job>(&self) -> Result<TrialResult> {
        let (source, nodes) = (self.source, self.nodes::<J>());
        let mut asker = Asker::watching(source, self.policies, J::KIND);
        asker.purpose = Purpose::Trial(self.now);
        let mut askers = [asker.clone(), asker.with(Some(self.candidate.clone()))];
        askers[0].in_force = self.in_force.clone();
        if self.is_plan && !nodes.is_empty() {
            source.list().await?;
        }
        let mut demands = Vec::new();
        let others = Vec::from_iter(J::ASKS.iter().filter(|kind| **kind != J::KIND).map(|kind| asker.of(*kind)));
        for Asker { in_force, .. } in askers.iter().chain(&others).filter(|_| !nodes.is_empty()) {
            if self.is_plan {
                source.imports.list_once(&source.client, in_force).await?;
            } else {
                demands.push(source.imports.demand(in_force));
                let _ = timeout(TIME_LIMIT, source.imports.synced(in_force)).await;
            }
        }
        let (mut pending, running): (Vec<_>, _) = source.gpu_pods.all().into_iter().partition(|pod| pod.node.is_none());
        pending.sort_by_key(|pod| pod.facts.created);
        pending.truncate(MAX_PENDING_PODS);
        let pods = &Pods { pending, running: sample(running, MAX_RUNNING_PODS[0]) };

        let untried = |node: &Arc<Node>| NodeResult { node: node.facts.clone(), ..NodeResult::default() };
        let healthz = source.scope.healthz.clone().filter(|_| J::PARTS.contains(&Part::Agents));
        let mut trial = TrialResult {
            unit: J::KIND.unit(),
            nodes: nodes.iter().map(untried).collect(),
            healthz,
            ..TrialResult::default()
        };
        let (started, compare) = (std::time::Instant::now(), |node| self.compare::<J>(node, pods, &askers));
        let mut comparisons = stream::iter(nodes).map(compare).buffered(NODES_AT_ONCE).boxed();
        for result in trial.nodes.iter_mut().take_while(|_| self.is_plan || started.elapsed() < TIME_LIMIT) {
            let Some(comparison) = comparisons.try_next().await? else { break };
            *result = NodeResult { node: result.node.clone(), tried: true, ..comparison.result };
            let kept = if self.is_plan { usize::MAX } else { CHANGES_KEPT };
            trial.changes.add(&result.node.name, comparison.changes.into_iter().take(kept));
            trial.losses.add(&result.node.name, comparison.losses.into_iter().take(kept));
            if self.is_plan {
                trial.objects.extend(comparison.objects);
                trial.differences.extend(comparison.differences);
            }
        }
        self.add_real_failures(&mut trial.nodes);
        Ok(trial)
    }

    fn nodes<J: Job>(&self) -> Vec<Arc<Node>> {
        let (scope, mut nodes) = (&self.source.scope, self.source.units(J::PARTS).all());
        // While no node shares GPUs, a GPU kind is tried on every node, with made-up GPUs.
        if !J::PARTS.contains(&Part::GpuPods) || nodes.iter().any(|node| J::skips(scope, node).is_none()) {
            nodes.retain(|node| J::skips(scope, node).is_none());
        }
        nodes.sort_by_cached_key(|node| rank(&node.facts.name));
        nodes
    }

    async fn compare<J: Job>(&self, node: Arc<Node>, pods: &Pods, askers: &[Asker<'_>]) -> Result<Comparison> {
        let (mut state, mut comparison) = (self.source.watched(node, J::PARTS).await?, Comparison::default());
        // Treat an agent that is down as past its grace period, since only then does a policy act.
        for agent in &mut state.agents {
            agent.since = self.now.saturating_sub_unsigned(agent.grace.saturating_add(1));
        }
        let now = self.source.client.now();
        for (about, subject) in J::subjects(&state, &pods.pending, now) {
            compare_on(&mut comparison, (about, subject), Provenance::Real, &state, askers).await?;
        }
        // A full node has room only for its own pods, so some of those are tried too.
        let mut running = sample(state.gpu_pods().into(), MAX_RUNNING_PODS[1]);
        running.retain(|own| pods.running.iter().all(|pod| pod.facts.uid != own.facts.uid));
        for pod in running.iter().chain(&pods.running).filter(|_| J::PARTS.contains(&Part::PendingPods)) {
            let state = state.without(std::slice::from_ref(&pod.facts.uid));
            for subject in J::subjects(&state, &[pod.as_new().into()], now) {
                compare_on(&mut comparison, subject, Provenance::AsNew, &state, askers).await?;
            }
        }
        for subject in J::made_up(&mut state, self.now) {
            compare_on(&mut comparison, subject, Provenance::MadeUp, &state, askers).await?;
        }
        Ok(comparison)
    }

    /// Adds the failures of real calls: during a rollout, a revision can fail on a lock or pod that no trial saw.
    fn add_real_failures(&self, results: &mut [NodeResult]) {
        let before = self.in_force.revision.as_ref().and_then(|revision| self.policies.failing(revision));
        let after = self.policies.failing(&self.candidate);
        for result in results {
            result.fails_in_force |= before.as_ref().is_some_and(|failing| failing.nodes.contains(&result.node.name));
            if let Some(failing) = after.as_ref().filter(|failing| failing.nodes.contains(&result.node.name)) {
                result.tried = true;
                result.error.get_or_insert_with(|| failing.cause.clone());
            }
        }
    }
}

async fn compare_on<J: Job>(
    comparison: &mut Comparison,
    (about, subject): (About, J),
    from: Provenance,
    state: &NodeState,
    askers: &[Asker<'_>],
) -> Result<()> {
    let outcomes =
        [outcome(&subject, from, state, &askers[0]).await?, outcome(&subject, from, state, &askers[1]).await?];
    comparison.add(about, from, outcomes, |difference| subject.is_loss(difference));
    Ok(())
}

async fn outcome<J: Job>(subject: &J, from: Provenance, state: &NodeState, asker: &Asker<'_>) -> Result<Outcome> {
    let (outcome, failure) = match subject.evaluate(state, asker).await {
        Ok(outcome) => (Some(outcome), None),
        Err(Error::Suspended { .. }) => (None, None),
        Err(Error::Decision { cause, .. }) => (None, Some(cause)),
        Err(error) => return Err(error),
    };
    let outcome = outcome.as_ref();
    // An error about something that will never be asked may hold a revision, but must not refuse it for good.
    let is_excused = from != Provenance::Real && matches!(failure, Some(CallError::Declined(_)));
    let error = failure.map(|cause| cause.to_string()).or_else(|| J::flaw(outcome?));
    let fails = error.is_some() && !is_excused;
    Ok(Outcome { effects: subject.effects(state, outcome), error, fails, is_troubled: subject.is_troubled(outcome) })
}
