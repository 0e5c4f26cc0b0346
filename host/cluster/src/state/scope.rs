//! The controller's flags that say which nodes its jobs decide about, and what they may do there.

use std::time::Duration;

use clap::Args;
use reeve_engine::flags::{Switch, default_flags, period, rate};
use serde::{Deserialize, Serialize};

use super::Healthz;
use crate::objects::{Node, Selector};

/// The leader stores this in its report, for the commands. So the fields keep their names.
#[derive(Clone, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Scope {
    /// Look after only the Nodes with these labels
    #[arg(long, default_value = "", hide_default_value = true, value_name = "SELECTOR")]
    pub label_selector: Selector,
    /// Keep one CNR for each Node
    #[arg(long = "cnr-lifecycle-enabled", switch = "true")]
    pub cnr_lifecycle: bool,
    /// How often CNRs without a Node are looked for
    #[arg(long, default_value = "30s", value_parser = period, value_name = "DURATION")]
    #[serde(skip)]
    pub sweep_period: Duration,
    /// Remove expired locks on these keys, as is always done for reeve.dev/gpu-lock
    #[arg(long, value_delimiter = ',', value_name = "KEY,...")]
    pub reap_locks: Vec<String>,
    /// How long a bind waits for its turn on a node. Keep the scheduler's httpTimeout above it
    #[arg(long = "extender-bind-timeout", default_value = "25s", value_parser = period, value_name = "DURATION")]
    pub bind_timeout: Duration,
    /// Pods a second that may be evicted for using more than their share of a GPU. With 0, none is
    #[arg(long, default_value = "0", value_parser = rate, value_name = "RATE")]
    pub gpu_evict_qps: f64,
    /// None without `--healthz-enabled`.
    #[arg(skip)]
    pub healthz: Option<Healthz>,
    /// The extender places GPU pods.
    #[arg(skip)]
    #[serde(skip)]
    pub shares_gpus: bool,
}

impl Default for Scope {
    fn default() -> Self {
        default_flags()
    }
}

impl Scope {
    pub fn selects(&self, node: &Node) -> bool {
        self.label_selector.matches(&node.facts.labels)
    }

    /// Whether the node's agents are watched, and its CNR tainted.
    pub fn watches_agents_of(&self, node: &Node) -> bool {
        let is_covered = |healthz: &Healthz| healthz.node_selector.matches(&node.facts.labels);
        self.selects(node) && self.healthz.as_ref().is_some_and(is_covered)
    }
}
