//! Runs a new revision beside the one in force, over the live cluster, and writes nothing.
//!
//! `reeve policy plan` prints the result. The leader decides by it whether a revision goes in force.

pub(crate) mod compare;
pub(crate) mod leader;
mod made_up;
mod subjects;

use std::sync::Arc;

use futures::stream::{self, BoxStream, StreamExt};
use reeve_engine::facts::Fact;
use reeve_engine::{InForce, Instant, Kind, Policies, Revision};

use crate::api::Client;
use crate::api::cache::Cache;
use crate::error::Result;
use crate::objects::{Node, Pod, inventory};
use crate::state::agents::Agents;
use crate::state::scope::Scope;
use crate::state::source::Fleet;
use compare::Comparison;

/// Half of a kind's threads. The leader's real decisions keep the rest.
const NODES_AT_ONCE: usize = 2;
/// Each pending pod is tried on each node, so a long backlog is cut short.
const MAX_PENDING_PODS: usize = 20;

/// What a trial looks at: the leader's watches, or lists that `plan` has just made.
#[derive(Clone, Copy)]
pub(crate) struct Cluster<'a> {
    pub client: &'a Client,
    pub scope: &'a Scope,
    pub fleet: &'a Fleet,
    pub agents: Option<&'a Agents>,
    pub gpu_pods: Option<&'a Cache<Pod>>,
}

pub(crate) struct Trial<'a> {
    cluster: Cluster<'a>,
    policies: &'a Policies,
    in_force: InForce,
    candidate: Arc<Revision>,
    now: Instant,
    pending_pods: Vec<Arc<Pod>>,
    /// Those that the kind decides about.
    pub nodes: Vec<Arc<Node>>,
}

impl<'a> Trial<'a> {
    pub fn new(
        cluster: Cluster<'a>,
        policies: &'a Policies,
        in_force: InForce,
        candidate: Arc<Revision>,
        now: Instant,
    ) -> Self {
        let mut pending_pods = cluster.gpu_pods.map(Cache::all).unwrap_or_default();
        pending_pods.retain(|pod| pod.node.is_none());
        pending_pods.sort_by_key(|pod| pod.facts.created);
        pending_pods.truncate(MAX_PENDING_PODS);
        let nodes = cluster.nodes(candidate.kind());
        Self { cluster, policies, in_force, candidate, now, pending_pods, nodes }
    }

    /// Whether either revision reads `fact` of some node.
    pub fn reads(&self, fact: Fact) -> bool {
        !self.nodes.is_empty() && (self.in_force.reads(fact) || self.candidate.reads().contains(&fact))
    }

    /// One comparison for each of `self.nodes`, in their order.
    pub fn run(&self) -> BoxStream<'_, Result<Comparison>> {
        stream::iter(0..self.nodes.len())
            .map(|position| self.compare_on(&self.nodes[position]))
            .buffered(NODES_AT_ONCE)
            .boxed()
    }
}

impl Cluster<'_> {
    fn nodes(&self, kind: Kind) -> Vec<Arc<Node>> {
        let Self { scope, fleet, .. } = self;
        let mut nodes = fleet.nodes.all();
        let shares_gpus = |node: &Arc<Node>| inventory::offer(node, &[] as &[Pod]).is_some();
        match kind {
            Kind::LabelMerge => nodes.retain(|node| scope.cnr_lifecycle && fleet.selects(node) && !node.terminating),
            Kind::Taints => nodes.retain(|node| scope.watches_agents_of(node)),
            // While no node shares GPUs, each is given made-up ones.
            Kind::GpuPlacement | Kind::GpuPreemption | Kind::GpuUsage | Kind::PodOrder
                if nodes.iter().any(shares_gpus) =>
            {
                nodes.retain(shares_gpus)
            }
            _ => {}
        }
        nodes
    }
}
