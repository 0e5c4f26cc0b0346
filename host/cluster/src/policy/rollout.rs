//! `status.rollout`: the nodes that a new revision has reached, and what a trial says about going on. No I/O.

use reeve_engine::Node;
use serde::{Deserialize, Serialize};

use super::{Bound, PinnedRevision, Reason, RolloutSpec};
use crate::objects::Selector;
use crate::trial::{TrialResult, rank};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Rollout {
    /// The revision's number in the history.
    pub number: u32,
    pub revision: PinnedRevision,
    pub phase: Reason,
    pub message: String,
    /// The steps so far. `revision` decides about a node if any of them selects the node.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<ReachedStep>,
    /// When the current step's wait began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ReachedStep {
    pub selector: Option<Selector>,
    pub percent: Option<u8>,
    /// For a percent: the highest node [`rank`] selected. Storing this makes the share exact in a small cluster.
    pub up_to: Option<String>,
}

impl ReachedStep {
    /// Sets `up_to` so that a percent step selects its share of the nodes that exist now.
    pub fn fit_to(&mut self, trial: &TrialResult) {
        let Some(percent) = self.percent else { return };
        let last = (trial.nodes.len() * usize::from(percent)).div_ceil(100).checked_sub(1);
        self.up_to = last.map(|last| rank(&trial.nodes[last].node.name));
    }

    pub fn selects(&self, node: &Node) -> bool {
        self.selector.as_ref().is_some_and(|selector| selector.matches(&node.labels))
            || self.up_to.as_ref().is_some_and(|up_to| rank(&node.name) <= *up_to)
    }

    pub fn describe(&self) -> String {
        self.selector.as_ref().map_or_else(|| format!("{}%", self.percent.unwrap_or_default()), Selector::to_string)
    }
}

impl Rollout {
    pub fn is_under_way(&self) -> bool {
        !matches!(self.phase, Reason::Failing | Reason::Undone)
    }

    pub fn selects(&self, node: &Node) -> bool {
        self.steps.iter().any(|step| step.selects(node))
    }

    /// Describes the nodes that the rollout has reached. The text changes whenever the steps do.
    pub fn nodes(&self) -> String {
        let describe = |step: &ReachedStep| match &step.up_to {
            Some(up_to) => format!("{} (up to {up_to})", step.describe()),
            None => step.describe(),
        };
        format!("the nodes of {}", Vec::from_iter(self.steps.iter().map(describe)).join(" and "))
    }
}

impl RolloutSpec {
    /// A message if the candidate fails on more of the nodes that `decides` selects than `maxFailed` allows, and on
    /// more than the revision in force does.
    pub(crate) fn too_many_failures(&self, trial: &TrialResult, decides: impl Fn(&Node) -> bool) -> Option<String> {
        let most = self.max_failed.unwrap_or(Bound::Percent(50));
        let tried = Vec::from_iter(trial.nodes.iter().filter(|result| result.tried && decides(&result.node)));
        let failures =
            Vec::from_iter(tried.iter().filter_map(|result| Some((&result.node.name, result.error.as_ref()?))));
        let (count, (node, error)) = (failures.len(), failures.iter().min()?);
        let is_worse = count > tried.iter().filter(|result| result.fails_in_force).count();
        (is_worse && most.is_exceeded(count, tried.len()))
            .then(|| format!("fails on {count} of {} nodes, past maxFailed {most}. On {node}: {error}", tried.len()))
    }

    /// A message if the candidate changes more nodes than `maxChanged` allows. A node not tried counts as changed.
    pub(crate) fn too_many_changes(&self, trial: &TrialResult) -> Option<String> {
        let (most, nodes) = (self.max_changed?, trial.nodes.len());
        let changed = trial.nodes.iter().filter(|result| result.changes || !result.tried).count();
        let untried = trial.nodes.iter().filter(|result| !result.tried).count();
        let mut details = Vec::from_iter((untried > 0).then(|| format!("was too slow to be tried on {untried}")));
        details.extend(trial.changes.changes().iter().take(3).map(ToString::to_string));
        most.is_exceeded(changed, nodes).then(|| {
            format!("would change {changed} of {nodes} nodes, past maxChanged {most}. It {}", details.join("; "))
        })
    }

    /// A message if, on the nodes that `decides` selects, the candidate fails too often or newly trips the guard.
    pub(crate) fn fault(&self, trial: &TrialResult, decides: impl Fn(&Node) -> bool) -> Option<String> {
        self.too_many_failures(trial, &decides).or_else(|| {
            let (before, after) = trial.guard(|_| false).zip(trial.guard(decides))?;
            (!before.holds_evictions && after.holds_evictions).then(|| {
                format!("trips the disruption guard, with {} of {} nodes in trouble", after.troubled, after.nodes)
            })
        })
    }
}
