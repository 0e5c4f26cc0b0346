//! The disruption guard. When many nodes are in trouble at once, the cause is most likely not in those nodes, so the
//! guard stops new taints and evictions.

use std::fmt;

use derive_more::Display;
use serde::{Deserialize, Serialize};

use super::Healthz;

/// However small the cluster, this many nodes may be in trouble.
const ALWAYS_ALLOWED: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(default, rename_all = "camelCase")]
#[display("{}tripped: {troubled} of {nodes} nodes have an agent down or are wanted tainted{}",
    if *holds_evictions { "" } else { "not " }, self.effect().map(|effect| format!(", so {effect}")).unwrap_or_default())]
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

    /// What is held back; None if nothing is.
    pub(crate) fn effect(&self) -> Option<&'static str> {
        let held = if self.holds_taints { "no taint is added and no pod is evicted" } else { "no pod is evicted" };
        self.holds_evictions.then_some(held)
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
