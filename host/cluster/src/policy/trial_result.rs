//! What the leader learns from running a new revision over the live cluster, and what it concludes. No I/O.

use std::sync::Arc;

use futures::future::BoxFuture;
use reeve_engine::{InForce, Node, Revision};

use super::Bound;
use crate::error::Result;

/// Runs trials. That takes the jobs, which are in a higher layer.
pub(crate) trait Trials: Sync {
    fn run(&self, in_force: InForce, candidate: Arc<Revision>) -> BoxFuture<'_, Result<TrialResult>>;
}

#[derive(Default)]
pub(crate) struct TrialResult {
    /// All that the kind decides about.
    pub nodes: Vec<NodeResult>,
    /// The most widespread changes, in words.
    pub changes: Vec<String>,
    /// For `taints`: how many nodes may be in trouble before the disruption guard trips.
    pub guard_allows: Option<usize>,
}

#[derive(Default)]
pub(crate) struct NodeResult {
    pub node: Node,
    /// False if the trial's time ran out first.
    pub tried: bool,
    pub changes: bool,
    pub error: Option<String>,
    pub fails_in_force: bool,
    /// Under the revision in force, and under the new one.
    pub troubled: [bool; 2],
}

impl TrialResult {
    /// Why it fails too often on the nodes that it `decides` about. It may be no worse than the revision in force.
    pub fn too_many_failures(&self, decides: impl Fn(&Node) -> bool, most: Bound) -> Option<String> {
        let tried = Vec::from_iter(self.nodes.iter().filter(|it| it.tried && decides(&it.node)));
        let failures = Vec::from_iter(tried.iter().filter_map(|it| Some((&it.node.name, it.error.as_ref()?))));
        let (count, (node, error)) = (failures.len(), failures.iter().min()?);
        let is_worse = count > tried.iter().filter(|it| it.fails_in_force).count();
        (is_worse && most.is_exceeded(count, tried.len()))
            .then(|| format!("fails on {count} of {} nodes, past maxFailed {most}. On {node}: {error}", tried.len()))
    }

    /// A node that was not tried counts as changed.
    pub fn too_many_changes(&self, most: Bound) -> Option<String> {
        let changed = self.nodes.iter().filter(|it| it.changes || !it.tried).count();
        let untried = self.nodes.iter().filter(|it| !it.tried).count();
        let details = (untried > 0).then(|| format!("was too slow to be tried on {untried}")).into_iter();
        let details = Vec::from_iter(details.chain(self.changes.iter().cloned())).join("; ");
        most.is_exceeded(changed, self.nodes.len()).then(|| {
            format!("would change {changed} of {} nodes, past maxChanged {most}. It {details}", self.nodes.len())
        })
    }

    /// Why the guard would trip, if it does not under the revision in force.
    pub fn trips_the_guard(&self, decides: impl Fn(&Node) -> bool) -> Option<String> {
        let allowed = self.guard_allows?;
        let before = self.nodes.iter().filter(|it| it.troubled[0]).count();
        let after = self.nodes.iter().filter(|it| it.troubled[usize::from(decides(&it.node))]).count();
        (before <= allowed && after > allowed)
            .then(|| format!("trips the disruption guard, with {after} of {} nodes in trouble", self.nodes.len()))
    }
}
