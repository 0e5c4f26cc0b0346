//! What the leader learns from running a new revision over the live cluster, and what it concludes. No I/O.

use reeve_engine::Node;

use super::Bound;
use crate::trial::TrialResult;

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
        let details =
            Vec::from_iter(details.chain(self.changes.changes().iter().take(3).map(ToString::to_string))).join("; ");
        most.is_exceeded(changed, self.nodes.len()).then(|| {
            format!("would change {changed} of {} nodes, past maxChanged {most}. It {details}", self.nodes.len())
        })
    }

    /// Why the guard would trip, if it does not under the revision in force.
    pub fn trips_the_guard(&self, decides: impl Fn(&Node) -> bool) -> Option<String> {
        let (before, after) = self.guard(|_| false).zip(self.guard(decides))?;
        (!before.holds_evictions && after.holds_evictions)
            .then(|| format!("trips the disruption guard, with {} of {} nodes in trouble", after.troubled, after.nodes))
    }
}
