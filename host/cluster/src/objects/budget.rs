//! What is kept of a PodDisruptionBudget, and which victims would break one.

use std::sync::Arc;

use reeve_engine::{Pairs, Text, pairs};
use serde::Deserialize;

use super::selector::Term;
use super::{Object, Pod, Reduced, Selector};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Budget {
    pub namespace: Text,
    name: Text,
    /// None selects no pod.
    selector: Option<Selector>,
    /// How many more of its pods may go.
    allowed: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Spec {
    selector: Option<Term>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    disruptions_allowed: i64,
}

impl Reduced for Budget {
    type Spec = Spec;
    type Status = Status;

    fn reduce(Object { metadata, spec, status }: Object<Spec, Status>) -> Self {
        let selector = spec.selector.and_then(|term| term.text().parse().ok());
        Self { namespace: metadata.namespace, name: metadata.name, selector, allowed: status.disruptions_allowed }
    }
}

/// What is left of some budgets as victims are chosen.
pub(crate) struct Allowances(Vec<Budget>);

impl Allowances {
    pub fn new(budgets: &[Arc<Budget>]) -> Self {
        Self(budgets.iter().map(|budget| Budget::clone(budget)).collect())
    }

    /// Counts `victim` as gone. True if that breaks a budget.
    pub fn take(&mut self, victim: &Pod) -> bool {
        let mut is_broken = false;
        for budget in self.0.iter_mut().filter(|budget| budget.covers(victim)) {
            budget.allowed -= 1;
            is_broken |= budget.allowed < 0;
        }
        is_broken
    }

    /// For a policy: `budget/NAME`, and how many more pods may go, for each budget of `pod`.
    pub fn of(&self, pod: &Pod) -> Pairs {
        let covering = self.0.iter().filter(|budget| budget.covers(pod));
        pairs(covering.map(|budget| (format!("budget/{}", budget.name), budget.allowed.max(0).to_string())))
    }
}

impl Budget {
    /// A pod that is being deleted has been counted already.
    fn covers(&self, pod: &Pod) -> bool {
        let selects = self.selector.as_ref().is_some_and(|selector| selector.matches(&pod.facts.labels));
        self.namespace == pod.facts.namespace && selects && !pod.terminating
    }
}
