//! The disruption guard. When many nodes are in trouble at once, the cause is most likely not in those nodes, so it
//! stops new taints and evictions.

use std::convert::Infallible;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use reeve_engine::{Kind, Node};
use serde::{Deserialize, Serialize};

use super::TaintReconciler;
use super::desired::Action;
use crate::job::Term;
use crate::metrics::METRICS;
use crate::state::healthz::Healthz;
use crate::state::source::Fleet;

pub(crate) const TICK: Duration = Duration::from_millis(250);
/// However small the cluster, this many nodes may be in trouble.
const ALWAYS_ALLOWED: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Guard {
    pub nodes: usize,
    /// Those that have an agent down, or are wanted tainted.
    pub troubled: usize,
    pub holds_taints: bool,
    pub holds_evictions: bool,
}

impl Guard {
    pub(crate) fn new(options: &Healthz, nodes: usize, troubled: usize) -> Self {
        let past = |threshold: f64| troubled > ALWAYS_ALLOWED && troubled as f64 / nodes as f64 > threshold;
        let holds_taints = past(options.taint_threshold);
        Self { nodes, troubled, holds_taints, holds_evictions: holds_taints || past(options.evict_threshold) }
    }

    fn effect(&self) -> Option<&'static str> {
        let held = if self.holds_taints { "no taint is added and no pod is evicted" } else { "no pod is evicted" };
        self.holds_evictions.then_some(held)
    }
}

impl fmt::Display for Guard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = format!("{} of {} nodes have an agent down or are wanted tainted", self.troubled, self.nodes);
        match self.effect() {
            Some(effect) => write!(formatter, "tripped: {count}, so {effect}"),
            None => write!(formatter, "not tripped: {count}"),
        }
    }
}

impl TaintReconciler {
    fn guard_now(&self, fleet: &Fleet) -> Guard {
        let (nodes, desired) = (self.covered_nodes(fleet), self.desired.lock());
        let is_troubled = |node: &&Node| desired.is_troubled(&node.name) || self.agents.any_down(&node.name);
        Guard::new(&self.options, nodes.len(), nodes.iter().filter(is_troubled).count())
    }

    /// The guard's count means something only if the watches are fresh, and each node's revision has seen it.
    fn count_is_complete(&self, term: &Term<'_>) -> bool {
        let in_force = term.policies.in_force(Kind::Taints);
        let (nodes, desired) = (self.covered_nodes(term.fleet), self.desired.lock());
        let is_decided =
            |node: &Node| in_force.for_node(node).is_some_and(|it| desired.was_decided_by(&node.name, it.id()));
        self.watches_are_fresh(term) && nodes.iter().all(is_decided)
    }

    fn covered_nodes(&self, fleet: &Fleet) -> Vec<Node> {
        let covered = fleet.nodes.all().into_iter().filter(|node| self.options.covers(fleet, node));
        covered.map(|node| node.facts.clone()).collect()
    }

    pub(crate) fn guard_allows(&self, term: &Term<'_>, action: Action) -> bool {
        let holds = |guard: Guard| if action == Action::Taint { guard.holds_taints } else { guard.holds_evictions };
        self.count_is_complete(term) && !holds(self.guard_now(term.fleet))
    }

    /// Keeps status, metrics and Events up to date.
    pub(crate) async fn report_guard(&self, term: &Term<'_>) -> Infallible {
        let _clear_after_the_term = GuardMetrics;
        loop {
            let guard = self.guard_now(term.fleet);
            GuardMetrics::set(&guard);
            *self.guard.lock() = Some(guard);
            let is_due = |action| self.desired.lock().next(action, Instant::now()).is_some();
            let waits = is_due(Action::Taint) || is_due(Action::Evict);
            self.is_uncounted.store(waits && !self.count_is_complete(term), Relaxed);
            if let Some(effect) = guard.effect() {
                let message = format!("Too many nodes have an agent down or are wanted tainted, so {effect}");
                term.events.warn(term.subject(), "DisruptionGuardTripped", &message);
            }
            tokio::time::sleep(2 * TICK).await;
        }
    }
}

/// The guard's metrics, which only a leader may show.
struct GuardMetrics;

impl GuardMetrics {
    fn set(guard: &Guard) {
        METRICS.guard_tripped.with_label_values(&["taint"]).set(guard.holds_taints.into());
        METRICS.guard_tripped.with_label_values(&["evict"]).set(guard.holds_evictions.into());
        METRICS.health_nodes.with_label_values(&["troubled"]).set(guard.troubled as i64);
        METRICS.health_nodes.with_label_values(&["healthy"]).set((guard.nodes - guard.troubled) as i64);
    }
}

impl Drop for GuardMetrics {
    fn drop(&mut self) {
        METRICS.guard_tripped.reset();
        METRICS.health_nodes.reset();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_trips_past_two_nodes_and_past_the_threshold() {
        let trips = |nodes, troubled| Guard::new(&Healthz::default(), nodes, troubled).holds_taints;
        assert_eq!([trips(100, 20), trips(100, 21), trips(2, 2), trips(3, 3)], [false, true, false, true]);
        assert_eq!([trips(15, 3), trips(14, 3), trips(0, 0)], [false, true, false]);
    }
}
