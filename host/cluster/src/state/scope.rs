//! Which nodes and agents are watched, and how fast reeve may act on them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::source::Fleet;
use crate::error::{Error, Result};
use crate::objects::Node;
use crate::objects::selector::Selector;

/// Katalyst's `--healthz-*` flags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Healthz {
    pub dry_run: bool,
    pub node_selector: Selector,
    /// Each agent's name, and the labels of its pods.
    pub agents: BTreeMap<String, Selector>,
    /// How long an agent may be down.
    pub grace: Duration,
    pub agent_graces: BTreeMap<String, Duration>,
    /// Nodes tainted a second; zero for none.
    pub taint_qps: f64,
    /// Pods evicted a second; zero for none.
    pub evict_qps: f64,
    pub taint_threshold: f64,
    pub evict_threshold: f64,
}

impl Default for Healthz {
    fn default() -> Self {
        Self {
            dry_run: false,
            node_selector: Selector::default(),
            agents: "app=katalyst-agent".parse().into_iter().map(|pods| ("katalyst-agent".into(), pods)).collect(),
            grace: Duration::from_secs(600),
            agent_graces: BTreeMap::new(),
            taint_qps: 0.2,
            evict_qps: 0.1,
            taint_threshold: 0.2,
            evict_threshold: 0.2,
        }
    }
}

impl Healthz {
    pub(crate) fn check(&self) -> Result<()> {
        let flaw = if let Some(name) = self.agent_graces.keys().find(|name| !self.agents.contains_key(*name)) {
            format!("a period is given for the agent {name:?}, which --healthz-agent-selector does not name")
        } else if let Some((name, _)) = self.agents.iter().find(|(_, pods)| **pods == Selector::default()) {
            format!("the selector of the agent {name:?} is empty and would match every pod; write {name}=KEY=VALUE")
        } else {
            return Ok(());
        };
        Err(Error::Invalid(flaw))
    }

    pub(crate) fn covers(&self, fleet: &Fleet, node: &Node) -> bool {
        fleet.selects(node) && self.node_selector.matches(&node.facts.labels)
    }
}
