//! A rollout: how far it has come in `status.rollout`, and its bounds and steps in `spec.rollout`. No I/O.

use std::str::FromStr;
use std::time::Duration;

use reeve_engine::{Node, syntax};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_with::{As, serde_conv};

use super::{PinnedRevision, Reason};
use crate::objects::Selector;
use crate::trial::{NodeResult, TrialResult, rank};
use crate::{Error, Result, refuse};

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
        (is_worse && most.is_exceeded(count, tried.len())).then(|| {
            format!("fails on {count} of {} {}s, past maxFailed {most}. On {node}: {error}", tried.len(), trial.unit)
        })
    }

    /// Why the candidate has to wait for a promotion.
    pub(crate) fn hold(&self, trial: &TrialResult) -> Option<String> {
        match self.max_changed {
            Some(most) => too_many_changes(trial, most),
            None => too_many_new_errors(trial).or_else(|| too_many_losses(trial)),
        }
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

/// Without `maxChanged`, a revision may take something away on this share of the nodes, or on [`FEW_NODES`].
const DEFAULT_HOLD: Bound = Bound::Percent(10);
const FEW_NODES: usize = 2;

/// A node that was not tried counts as changed.
fn too_many_changes(trial: &TrialResult, most: Bound) -> Option<String> {
    let is_changed = |result: &&NodeResult| result.changes || result.new_error.is_some() || !result.tried;
    let (changed, nodes) = (trial.nodes.iter().filter(is_changed).count(), trial.nodes.len());
    let untried = trial.nodes.iter().filter(|result| !result.tried).count();
    let mut details = Vec::from_iter((untried > 0).then(|| format!("was too slow to be tried on {untried}")));
    details.extend(trial.changes.changes(trial.unit).iter().take(3).map(ToString::to_string));
    details
        .extend(trial.nodes.iter().find_map(|result| result.new_error.as_ref()).map(|error| format!("errs: {error}")));
    most.is_exceeded(changed, nodes).then(|| {
        format!("would change {changed} of {nodes} {}s, past maxChanged {most}. It {}", trial.unit, details.join("; "))
    })
}

fn too_many_losses(trial: &TrialResult) -> Option<String> {
    let (count, nodes) = (trial.estimate(|result| result.takes_away), trial.nodes.len());
    let losses = Vec::from_iter(trial.losses.changes(trial.unit).iter().take(3).map(ToString::to_string));
    // A single namespace can hold all of a cluster's work.
    ((count > FEW_NODES || trial.unit != "node") && DEFAULT_HOLD.is_exceeded(count, nodes))
        .then(|| format!("would take something away on {count} of {nodes} {}s. It {}", trial.unit, losses.join("; ")))
}

/// [`FEW_NODES`] does not apply here, since a cluster with one GPU node would have no guard against a broken rule.
fn too_many_new_errors(trial: &TrialResult) -> Option<String> {
    let (count, nodes) = (trial.estimate(|result| result.new_error.is_some()), trial.nodes.len());
    let (node, error) = trial.nodes.iter().find_map(|result| Some((&result.node.name, result.new_error.as_ref()?)))?;
    DEFAULT_HOLD.is_exceeded(count, nodes).then(|| {
        format!("errs on {count} of {nodes} {}s where the revision in force answers. On {node}: {error}", trial.unit)
    })
}

const MAX_STEPS: usize = 20;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RolloutSpec {
    /// A revision that would write differently on more nodes is held until it is promoted. By default only a
    /// revision that takes something away is held.
    pub max_changed: Option<Bound>,
    /// A revision that fails on more nodes is refused, or its rollout undone. By default 50%.
    pub max_failed: Option<Bound>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

/// A step has either a selector or a percent.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub selector: Option<Selector>,
    /// A share of all nodes, not an addition to the earlier steps.
    #[serde(deserialize_with = "read_percent")]
    pub percent: Option<u8>,
    /// None: the rollout stays at this step until it is promoted.
    #[serde(with = "As::<Option<Wait>>")]
    pub wait: Option<Duration>,
}

/// A number of nodes, written `20` or `10%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[serde(try_from = "Value", into = "Value")]
pub enum Bound {
    Nodes(usize),
    #[display("{_0}%")]
    Percent(u8),
}

impl RolloutSpec {
    /// Parses and validates `spec.rollout`. An error names the bad field.
    pub(crate) fn parse(stored: &Value) -> Result<Self> {
        let rollout = serde_path_to_error::deserialize(stored);
        let rollout: Self = rollout.map_err(|error| Error::Refused(format!("spec.rollout.{error}")))?;
        if rollout.steps.len() > MAX_STEPS {
            refuse!("spec.rollout.steps: there may be at most {MAX_STEPS}");
        }
        for (position, step) in rollout.steps.iter().enumerate() {
            if step.selector.is_some() == step.percent.is_some() {
                refuse!("spec.rollout.steps[{position}]: give either a selector or a percent");
            }
            if step.selector == Some(Selector::default()) {
                refuse!("spec.rollout.steps[{position}].selector: it is empty, and would select every node");
            }
        }
        Ok(rollout)
    }
}

/// Reads `25%` or a label selector. The step has no wait.
impl FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().parse::<f64>().is_ok() {
            return Err(format!("write {0}% for a share of the nodes, or a selector such as pool=canary", text.trim()));
        }
        match text.trim().ends_with('%') {
            true => Ok(Self { percent: Some(percent(text)?), ..Self::default() }),
            false => Ok(Self { selector: Some(text.parse()?), ..Self::default() }),
        }
    }
}

impl Bound {
    pub fn is_exceeded(self, count: usize, nodes: usize) -> bool {
        match self {
            Self::Nodes(most) => count > most,
            Self::Percent(most) => count * 100 > nodes * usize::from(most),
        }
    }
}

impl FromStr for Bound {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bound = match text.trim().strip_suffix('%') {
            Some(number) => number.trim().parse().ok().filter(|percent| *percent <= 100).map(Self::Percent),
            None => text.trim().parse().ok().map(Self::Nodes),
        };
        bound.ok_or_else(|| format!("{text:?} is neither a count of nodes nor a whole percent from 0% to 100%"))
    }
}

impl TryFrom<Value> for Bound {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        as_text(value).parse()
    }
}

impl From<Bound> for Value {
    fn from(bound: Bound) -> Self {
        if let Bound::Nodes(count) = bound { count.into() } else { bound.to_string().into() }
    }
}

/// In YAML a number may be quoted or not.
fn as_text(value: Value) -> String {
    if let Value::String(text) = value { text } else { value.to_string() }
}

fn percent(text: &str) -> Result<u8, String> {
    let number = text.trim().strip_suffix('%').unwrap_or(text).trim().parse().ok();
    number.filter(|it| (1..=100).contains(it)).ok_or_else(|| format!("{text:?} is not a whole percent from 1 to 100"))
}

fn read_percent<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u8>, D::Error> {
    Option::deserialize(from)?.map(|value| percent(&as_text(value))).transpose().map_err(serde::de::Error::custom)
}

serde_conv!(Wait, Duration, |wait: &Duration| humantime::format_duration(*wait).to_string(), |value: Value| {
    syntax::duration(as_text(value).trim())
});

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_flaw_is_refused_by_the_name_of_its_field() {
        let step = |step: Value| json!({"steps": [{"percent": 1}, step]});
        let flawed = [
            (json!({"maxChanged": "101%"}), "rollout.maxChanged: \"101%\""),
            (json!({"maxFailed": -1}), "rollout.maxFailed: \"-1\""),
            (json!({"maxChange": 1}), "unknown field `maxChange`"),
            (step(json!({"percent": 0})), "steps[1].percent"),
            (step(json!({"percent": 250})), "steps[1].percent"),
            (step(json!({"selector": "a=("})), "steps[1].selector"),
            (step(json!({"selector": " "})), "steps[1].selector: it is empty"),
            (step(json!({"percent": 5, "wait": 600})), "steps[1].wait"),
            (step(json!({"wait": "1m"})), "steps[1]: give either"),
        ];
        for (rollout, part) in flawed {
            let message = RolloutSpec::parse(&rollout).unwrap_err().to_string();
            assert!(message.contains(part), "{message}");
        }
    }

    #[test]
    fn numbers_may_be_quoted_and_are_written_back_in_one_form() {
        let given = json!({"maxChanged": "3", "maxFailed": "10 %", "steps": [{"percent": "25%", "wait": "600s"}]});
        let clean = json!({"maxChanged": 3, "maxFailed": "10%", "steps": [{"percent": 25, "wait": "10m"}]});
        assert_eq!(json!(RolloutSpec::parse(&given).unwrap()), clean);
        assert!(!Bound::Percent(10).is_exceeded(20, 200) && Bound::Percent(10).is_exceeded(21, 200));
    }
}
