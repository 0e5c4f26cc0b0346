//! How two revisions differ on one node, and those differences grouped over the fleet. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use reeve_engine::{Effects, Text};
use serde::Serialize;

use super::NodeResult;
use crate::job::{About, Difference};

/// The `what` of a failed call.
const ERROR: &str = "error";

/// One thing that the candidate does differently, and where.
#[derive(Debug, Serialize, derive_more::Display)]
#[display("{summary} {}", on(nodes, unit))]
pub struct Change {
    /// Such as ``removes `rack` ``.
    pub summary: String,
    pub nodes: Vec<String>,
    #[serde(skip)]
    unit: &'static str,
}

/// An error of the candidate, and where.
#[derive(Debug, Serialize, derive_more::Display)]
#[display("fails {} ({error})", on(nodes, unit))]
pub struct Failure {
    pub error: String,
    pub nodes: Vec<String>,
    #[serde(skip)]
    unit: &'static str,
}

/// What one revision does about one subject. After a failed call, the effects are those of writing nothing.
pub(super) struct Outcome {
    pub effects: Effects,
    pub error: Option<String>,
    /// The error counts toward `maxFailed`.
    pub fails: bool,
    pub is_troubled: bool,
}

/// Both revisions on one node.
#[derive(Default)]
pub(super) struct Comparison {
    pub result: NodeResult,
    pub objects: Vec<String>,
    pub differences: Vec<Difference>,
    /// Summaries of what the candidate would write differently.
    pub changes: BTreeSet<String>,
    /// The summaries of those changes that take something away.
    pub losses: BTreeSet<String>,
    /// The candidate has answered about a subject on this node.
    has_answered: bool,
}

/// Where a subject comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Provenance {
    Real,
    /// A pod that runs already, and is asked about as if it were new.
    AsNew,
    MadeUp,
}

impl Comparison {
    /// `outcomes` are those of the revision in force and of the candidate. Add the made-up subjects last.
    pub fn add(
        &mut self,
        about: About,
        from: Provenance,
        outcomes: [Outcome; 2],
        is_loss: impl Fn(&Difference) -> bool,
    ) {
        let ([in_force, candidate], made_up) = (outcomes, from != Provenance::Real);
        let failure = candidate.error.clone().filter(|_| candidate.fails);
        self.result.fails_in_force |= in_force.fails;
        self.result.troubled = [in_force.is_troubled, candidate.is_troubled];
        // A made-up subject can lack something that all real ones have, so the answers about real ones win.
        let (errs, is_excused) = (candidate.error.is_some(), from == Provenance::MadeUp && self.has_answered);
        let new_error = candidate.error.clone().filter(|_| in_force.error.is_none() && !is_excused);
        self.result.new_error = self.result.new_error.take().or(new_error);
        // With no effect, the host may have settled the subject without asking the policy.
        self.has_answered |= !errs && from != Provenance::MadeUp && !candidate.effects.is_empty();
        let [before, after] = [in_force, candidate].map(|Outcome { mut effects, error, .. }| {
            effects.extend(error.map(|error| (ERROR.into(), error)));
            effects
        });
        for what in BTreeSet::from_iter(before.keys().chain(after.keys())) {
            let (in_force, candidate) = (before.get(what).cloned(), after.get(what).cloned());
            if in_force == candidate {
                continue;
            }
            let difference =
                Difference { made_up, object: about.object.clone(), what: what.clone(), in_force, candidate };
            if failure.is_none() && what != ERROR {
                let summary = summary(&difference, about.topic.as_deref());
                self.losses.extend((!errs && is_loss(&difference)).then(|| summary.clone()));
                self.changes.insert(summary);
            }
            self.differences.push(difference);
        }
        (self.result.changes, self.result.takes_away) = (!self.changes.is_empty(), !self.losses.is_empty());
        self.result.error = self.result.error.take().or(failure);
        self.objects.push(about.object);
    }
}

/// Describes a difference. A label's value is left out, so that nodes with the same change form one group.
fn summary(Difference { what, in_force, candidate, .. }: &Difference, topic: Option<&str>) -> String {
    if let Some(topic) = topic {
        let [before, after] = [in_force, candidate].map(|value| value.as_deref().unwrap_or("none"));
        return format!("changes {topic} from `{before}` to `{after}`");
    }
    let verb = match (in_force, candidate) {
        (None, _) => "adds",
        (_, None) => "removes",
        _ => "changes",
    };
    match what.strip_prefix("label ") {
        Some(key) => format!("{verb} `{key}`"),
        None if what == "reclaimed pods" => format!("{verb} the eviction of reclaimed pods"),
        None => format!("{verb} {what}"),
    }
}

/// Node names, grouped by a change or an error that they share.
#[derive(Default)]
pub(crate) struct Groups(BTreeMap<String, Vec<Text>>);

impl Groups {
    pub fn add(&mut self, node: &Text, groups: impl IntoIterator<Item = String>) {
        groups.into_iter().for_each(|group| self.0.entry(group).or_default().push(node.clone()));
    }

    /// The largest group comes first.
    fn sorted(&self) -> impl Iterator<Item = (String, Vec<String>)> {
        let mut groups = Vec::from_iter(self.0.clone());
        groups.sort_by_key(|(_, nodes)| std::cmp::Reverse(nodes.len()));
        groups.into_iter().map(|(group, mut nodes)| {
            nodes.sort();
            (group, nodes.iter().map(Text::to_string).collect())
        })
    }

    pub fn changes(&self, unit: &'static str) -> Vec<Change> {
        self.sorted().map(|(summary, nodes)| Change { summary, nodes, unit }).collect()
    }

    pub fn failures(&self, unit: &'static str) -> Vec<Failure> {
        self.sorted().map(|(error, nodes)| Failure { error, nodes, unit }).collect()
    }
}

/// `on 200 nodes: n1, n2, n3, …`
fn on(nodes: &[String], unit: &str) -> String {
    let (plural, more) = (if nodes.len() == 1 { "" } else { "s" }, if nodes.len() > 3 { ", …" } else { "" });
    format!("on {} {unit}{plural}: {}{more}", nodes.len(), nodes[..nodes.len().min(3)].join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(error: Option<&str>) -> Comparison {
        let outcome = |labels: [(&str, &str); 3], error: Option<&str>| Outcome {
            effects: labels.map(|(key, value)| (format!("label {key}"), value.into())).into(),
            error: error.map(String::from),
            fails: error.is_some(),
            is_troubled: false,
        };
        let (in_force, candidate) = ([("a", "1"), ("b", "1"), ("c", "1")], [("b", "1"), ("c", "2"), ("d", "1")]);
        let mut comparison = Comparison::default();
        comparison.add(
            About::default(),
            Provenance::Real,
            [outcome(in_force, None), outcome(candidate, error)],
            |_| false,
        );
        comparison
    }

    #[test]
    fn a_node_either_changes_or_fails() {
        assert_eq!(Vec::from_iter(compare(None).changes), ["adds `d`", "changes `c`", "removes `a`"]);
        let failed = compare(Some("it trapped"));
        assert!(failed.changes.is_empty() && failed.result.error.is_some());
    }
}
