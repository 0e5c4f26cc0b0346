//! The controller's flags that say which nodes its jobs decide about, and what they may do there. The `--healthz-*`
//! flags have Katalyst's spelling, syntax and defaults, and set the disruption guard.

use std::collections::BTreeMap;
use std::time::Duration;

use clap::Args;
use reeve_engine::flags::{Switch, default_flags, duration, name, period, rate};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::objects::{Node, Selector, Unit};
use crate::{Error, Result};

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
    /// Pods a second for which the extender may evict pods of lower priority, where a node's sum of GPU memory has room
    /// and no GPU has. With 0, only the scheduler starts a preemption
    #[arg(long, default_value = "1", value_parser = rate, value_name = "RATE")]
    #[serde(skip)]
    pub gpu_preempt_qps: f64,
    /// The scheduler that the webhook gives a GPU pod which names the default scheduler, HAMi's or KAI's
    #[arg(long = "webhook-scheduler-name", default_value = "default-scheduler", value_parser = name, value_name = "NAME")]
    pub scheduler_name: String,
    /// What one aliyun.com/gpu-mem stands for while no agent runs, as in a pool that scales from zero: GiB or MiB
    #[arg(
        long = "webhook-memory-unit",
        default_value = "GiB",
        ignore_case = true,
        hide_possible_values = true,
        value_name = "UNIT"
    )]
    pub memory_unit: Unit,
    /// The webhook is served.
    #[arg(skip)]
    #[serde(skip)]
    pub translates: bool,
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

/// Stored in the leader's report, so the fields keep their names.
#[derive(Clone, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[command(next_help_heading = "Agent health and taints")]
pub(crate) struct Healthz {
    /// Watch the agents, and taint CNRs as the `taints` policy says
    #[arg(long = "healthz-enabled", switch = "false")]
    #[serde(skip)]
    pub enabled: bool,
    /// Log taints and evictions instead of making them
    #[arg(id = "healthz_dry_run", long = "healthz-dry-run", switch = "false")]
    pub dry_run: bool,
    /// Watch the agents of only these Nodes
    #[arg(long = "healthz-node-selector", default_value = "", hide_default_value = true, value_name = "SELECTOR")]
    pub node_selector: Selector,
    /// Each agent's name and the labels of its pods. Put an entry that has a comma in double quotes
    #[arg(long = "healthz-agent-selector", default_value = "katalyst-agent=app=katalyst-agent")]
    #[arg(value_parser = selectors, value_name = "NAME=SELECTOR,...")]
    #[serde(serialize_with = "merge_maps", deserialize_with = "single_map")]
    pub agents: Vec<BTreeMap<String, Selector>>,
    /// How long an agent may be down
    #[arg(long = "healthz-unhealthy-period", default_value = "10m", value_parser = duration, value_name = "DURATION")]
    pub grace: Duration,
    /// The same for single agents, in whole seconds
    #[arg(long = "healthz-unhealthy-agent-periods", value_parser = periods, value_name = "NAME=SECONDS,...")]
    #[serde(serialize_with = "merge_maps", deserialize_with = "single_map")]
    pub agent_graces: Vec<BTreeMap<String, Duration>>,
    /// Nodes tainted a second; 0 for none
    #[arg(long = "healthz-taint-qps", default_value = "0.2", value_parser = rate, value_name = "RATE")]
    pub taint_qps: f64,
    /// Pods evicted a second; 0 for none
    #[arg(long = "healthz-evict-qps", default_value = "0.1", value_parser = rate, value_name = "RATE")]
    pub evict_qps: f64,
    /// With more than this share of the nodes in trouble, and more than 2, nothing is tainted or evicted
    #[arg(long = "healthz-taint-threshold", default_value = "0.2", value_parser = share, value_name = "SHARE")]
    pub taint_threshold: f64,
    /// The same, for evictions alone
    #[arg(long = "healthz-evict-threshold", default_value = "0.2", value_parser = share, value_name = "SHARE")]
    pub evict_threshold: f64,
    /// Has no effect: agents are watched, not polled
    #[arg(long = "healthz-period-check", value_parser = duration, value_name = "DURATION")]
    #[serde(skip)]
    period_check: Option<Duration>,
    /// Has no effect: a change is acted on when it is seen
    #[arg(long = "healthz-handle-period", value_parser = duration, value_name = "DURATION")]
    #[serde(skip)]
    handle_period: Option<Duration>,
    /// Has no effect: the `taints` policy handles every agent
    #[arg(long = "healthz-agent-handles", value_name = "NAME=HANDLER,...")]
    #[serde(skip)]
    agent_handles: Vec<String>,
}

impl Default for Healthz {
    fn default() -> Self {
        default_flags()
    }
}

impl Healthz {
    /// Each agent's name, and the labels of its pods.
    pub fn agents(&self) -> BTreeMap<&String, &Selector> {
        self.agents.iter().flatten().collect()
    }

    pub fn grace_of(&self, agent: &str) -> Duration {
        self.agent_graces.iter().rev().find_map(|graces| graces.get(agent)).copied().unwrap_or(self.grace)
    }

    pub fn check(&self) -> Result<()> {
        if self.period_check.or(self.handle_period).is_some() || !self.agent_handles.is_empty() {
            tracing::warn!(
                "each of --healthz-period-check, --healthz-handle-period and --healthz-agent-handles has no effect: \
                 reeve watches the agents, and asks the taints policy at each change"
            );
        }
        let agents = self.agents();
        let unknown = self.agent_graces.iter().flatten().map(|(name, _)| name).find(|name| !agents.contains_key(name));
        let unselective = agents.iter().find(|(_, pods)| ***pods == Selector::default()).map(|(name, _)| name);
        Err(Error::Invalid(match (unknown, unselective) {
            (Some(name), _) if self.enabled => {
                format!("a period is given for the agent {name:?}, which --healthz-agent-selector does not name")
            }
            (_, Some(name)) if self.enabled => {
                format!("the selector of the agent {name:?} is empty and would match every pod; write {name}=KEY=VALUE")
            }
            _ => return Ok(()),
        }))
    }
}

/// Each repeat of a flag gives a map, but the report stores them merged into a single map.
fn merge_maps<S: Serializer, T: Serialize>(maps: &[BTreeMap<String, T>], to: S) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(maps.iter().flatten()).serialize(to)
}

fn single_map<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    T::deserialize(from).map(|map| vec![map])
}

/// pflag's syntax for a map: one record of CSV, each field `NAME=VALUE`.
fn map<T>(text: &str, value: impl Fn(&str) -> Result<T, String>) -> Result<BTreeMap<String, T>, String> {
    let record = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records().next();
    let record = record.transpose().map_err(|error| error.to_string())?.unwrap_or_default();
    let entry = |field: &str| match field.split_once('=') {
        Some((name, text)) if !name.trim().is_empty() => Ok((name.trim().to_owned(), value(text)?)),
        _ => Err(format!("{field:?} is not NAME=VALUE")),
    };
    record.iter().map(entry).collect()
}

fn selectors(text: &str) -> Result<BTreeMap<String, Selector>, String> {
    // With one `=` there is one entry, whatever commas it has.
    if text.matches('=').count() == 1 {
        return map(&format!("\"{}\"", text.trim_matches('"')), str::parse);
    }
    map(text, str::parse)
}

fn periods(text: &str) -> Result<BTreeMap<String, Duration>, String> {
    map(text, |text| text.trim().parse().map(Duration::from_secs).map_err(|_| format!("{text:?} is not whole seconds")))
}

fn share(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| "expected 0 to 1, such as 0.2".into())
}

/// However small the cluster, this many nodes may be in trouble.
const ALWAYS_ALLOWED: usize = 2;

/// Stops taints and evictions while many nodes are in trouble at once, since the nodes are then rarely the cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[serde(default, rename_all = "camelCase")]
#[display("{}tripped: {troubled} of {nodes} nodes have an agent down or are wanted tainted{}",
    if *holds_evictions { "" } else { "not " }, self.effect().map(|effect| format!(", so {effect}")).unwrap_or_default())]
pub struct Guard {
    pub nodes: usize,
    /// The nodes that have an agent down, or that the policy wants tainted.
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
    fn agents_are_given_as_pflag_takes_a_map() {
        let read = |text| Vec::from_iter(selectors(text).unwrap().iter().map(|(name, pods)| format!("{name}: {pods}")));
        assert_eq!(read("katalyst-agent=app=katalyst-agent"), ["katalyst-agent: app=katalyst-agent"]);
        assert_eq!(read(r#"a=app=x,"b=app=y,tier=z""#), ["a: app=x", "b: app=y,tier=z"]);
        assert_eq!(read("a=app in (x,y)"), ["a: app in (x,y)"]);
        assert!(selectors("app").is_err());
        assert_eq!(periods("a=90,b=5").unwrap()["a"], Duration::from_secs(90));
        assert!(periods("a=90s").is_err());
    }

    #[test]
    fn it_trips_past_two_nodes_and_past_the_threshold() {
        let trips = |nodes, troubled| Guard::new(&Healthz::default(), nodes, troubled).holds_taints;
        assert_eq!([trips(100, 20), trips(100, 21), trips(2, 2), trips(3, 3)], [false, true, false, true]);
        assert_eq!([trips(15, 3), trips(14, 3), trips(0, 0)], [false, true, false]);
    }
}
