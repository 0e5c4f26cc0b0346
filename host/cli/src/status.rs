//! `reeve status`.

use anyhow::Result;
use clap::Args;
use reeve_cluster::commands::{ClusterStatus, Tainted};

use crate::flags::Global;
use crate::output::table;

#[derive(Args)]
pub struct Flags {
    /// The name of the controller's Lease
    #[arg(long, default_value = reeve_cluster::DEFAULT_LEASE, value_name = "NAME")]
    lease: String,
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let client = global.client().await?;
        let status = ClusterStatus::read(&client, &global.no_policies()?, &self.lease).await?;
        global.output.show(&status, |status| describe(status, client.namespace()))
    }
}

fn describe(status: &ClusterStatus, namespace: &str) -> String {
    let leader = match &status.leader {
        Some(leader) if leader.lapsed => {
            format!("none; {} last renewed its Lease at {}", leader.identity, leader.renewed)
        }
        Some(leader) => leader.identity.clone(),
        None => format!("none in namespace {namespace}: the controller is elsewhere (-n), down, or holds no election"),
    };
    let absent = if status.leader.is_some() { "off, without --healthz-enabled" } else { "none is reported here" };
    let guard = status.guard.map_or(absent.into(), |guard| guard.to_string());
    let row = |it: &Tainted| {
        let taints = it.taints.iter().map(|it| format!("{}={}:{} ({})", it.key, it.value, it.effect, it.qos_level));
        [it.node.clone(), Vec::from_iter(taints).join(", ").replace("=:", ":"), it.reason.clone().unwrap_or_default()]
    };
    let taints = match &status.taints[..] {
        [] => "No CNR has a taint of reeve's.".into(),
        taints => table(["CNR", "TAINTS", "REASON"], taints.iter().map(row)),
    };
    let summary = format!("Leader: {leader}\nDisruption guard: {guard}");
    [summary, crate::policy::describe(&status.policies), taints, crate::lock::describe(&status.locks)].join("\n\n")
}
