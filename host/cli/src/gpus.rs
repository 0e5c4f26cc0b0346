//! `reeve gpus`.

mod why;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use reeve_cluster::{Allocation, DeviceUsage, NodeUsage, PodUsage, allocations, commands};
use reeve_engine::flags::{duration, name};
use reeve_engine::one_line;
use serde_json::json;

use crate::flags::Global;
use crate::output::{remark, table, usage};

#[derive(Args)]
#[command(disable_help_subcommand = true)]
pub struct Flags {
    /// Only this node
    #[arg(value_parser = name)]
    node: Option<String>,
    /// List each pod too, and the processes that have no share
    #[arg(short, long)]
    details: bool,
    /// Sum up what pods hold, for each model
    #[arg(long, value_parser = ["namespace"], conflicts_with = "details")]
    by: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Close one GPU to new pods. Its pods stay
    Cordon(Closing),
    /// Cordon one GPU, evict its pods within their disruption budgets, and wait until they are gone
    Drain {
        #[command(flatten)]
        closing: Closing,
        /// Exit 3 if pods are left after this long. The GPU stays cordoned
        #[arg(long, default_value = "5m", value_parser = duration, value_name = "DURATION")]
        timeout: Duration,
    },
    /// Open a cordoned GPU again, and have the agent try an unhealthy one again
    Uncordon(NamedGpu),
    /// Say what a pod asks for, which nodes refuse it and why, what would fit, and which pods would have to go
    Why(why::WhyFlags),
}

#[derive(Args)]
struct Closing {
    #[command(flatten)]
    gpu: NamedGpu,
    /// Why, for `reeve gpus`
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

#[derive(Args)]
struct NamedGpu {
    /// The GPU's node
    #[arg(value_parser = name)]
    node: String,
    /// Its index or UUID
    gpu: String,
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let is_misplaced = self.node.is_some() && self.command.is_some();
        ensure!(!is_misplaced, usage("name the node after the subcommand, not before"));
        let client = || global.client();
        let (NamedGpu { node, gpu }, state) = match self.command {
            Some(Command::Why(flags)) => return flags.run(global).await,
            Some(Command::Drain { closing: Closing { gpu: NamedGpu { node, gpu }, reason }, timeout }) => {
                let evicted =
                    commands::drain(&client().await?, (&node, &gpu), &reason.unwrap_or_default(), timeout, remark)
                        .await?;
                let outcome = json!({"node": node, "gpu": gpu, "state": "drained", "evicted": evicted});
                return global.output.show(&outcome, |_| format!("GPU {gpu} of node {node} is drained"));
            }
            Some(Command::Cordon(Closing { gpu: named, reason })) => {
                commands::cordon(&client().await?, &named.node, &named.gpu, &reason.unwrap_or_default()).await?;
                (named, "cordoned")
            }
            Some(Command::Uncordon(named)) => {
                let was_cordoned = commands::uncordon(&client().await?, &named.node, &named.gpu).await?;
                (named, if was_cordoned { "uncordoned" } else { "already uncordoned" })
            }
            None => {
                let usage = commands::usage(&client().await?, self.node.as_deref()).await?;
                if self.by.is_some() {
                    return global.output.show(&allocations(&usage), |sums| by_namespace(sums));
                }
                return global.output.show(&usage, |nodes| describe(nodes, self.details));
            }
        };
        let outcome = json!({"node": node, "gpu": gpu, "state": state});
        global.output.show(&outcome, |_| format!("GPU {gpu} of node {node} is {state}"))
    }
}

fn describe(nodes: &[NodeUsage], details: bool) -> String {
    if nodes.is_empty() {
        return "No node shares a GPU.".into();
    }
    let problems = Vec::from_iter(nodes.iter().flat_map(problems));
    let sections = [
        details.then(|| by_pod(nodes)),
        unshared(nodes).filter(|_| details),
        Some(by_node(nodes)),
        (!problems.is_empty()).then(|| problems.join("\n")),
    ];
    Vec::from_iter(sections.into_iter().flatten()).join("\n\n")
}

fn problems(node: &NodeUsage) -> Vec<String> {
    let stuck = node.stuck.iter().map(|why| format!("Node {} is {why}", node.name));
    let cordon = |gpu: &DeviceUsage| {
        let reason = gpu.cordoned.as_ref().filter(|reason| !reason.is_empty())?;
        Some(format!("GPU {} of node {} is cordoned: {}", gpu.index, node.name, one_line(reason)))
    };
    let problem = |gpu: &DeviceUsage| {
        let unmeasured = gpu.unmeasured.as_ref().map(|why| ("not measured", why));
        let (state, why) = gpu.problem.as_ref().map(|why| ("unhealthy", why)).or(unmeasured)?;
        Some(format!("GPU {} of node {} is {state}: {}", gpu.index, node.name, one_line(why)))
    };
    let over = node.gpus.iter().flat_map(|gpu| &gpu.pods).filter(|pod| pod.is_over_share);
    let over = over.map(|pod| format!("Pod {}/{} on node {} is over its share", pod.namespace, pod.name, node.name));
    stuck.chain(over).chain(node.gpus.iter().flat_map(|gpu| [cordon(gpu), problem(gpu)]).flatten()).collect()
}

fn share(used: u64, total: u64) -> String {
    format!("{used}/{total} ({}%)", used.saturating_mul(100) / total.max(1))
}

fn by_node(nodes: &[NodeUsage]) -> String {
    let gpu = |gpu: &DeviceUsage| {
        let state = match (&gpu.cordoned, gpu.healthy) {
            (Some(_), _) => " cordoned",
            (None, false) => " unhealthy",
            (None, true) => "",
        };
        format!("{}: {}/{}{state}", gpu.index, gpu.used, gpu.total)
    };
    let row = |node: &NodeUsage| {
        let unit = node.unit.map(|unit| format!("{unit:?}")).unwrap_or_default();
        let unplaced = node.unplaced.iter().map(|pod| pod.used).reduce(u64::saturating_add);
        let gpus = Vec::from_iter(node.gpus.iter().map(gpu)).join(", ");
        let unplaced = unplaced.map(|used| used.to_string()).unwrap_or_default();
        let control = node.control.map_or("unknown".into(), |control| format!("{control:?}").to_lowercase());
        let models = BTreeSet::from_iter(node.gpus.iter().map(|gpu| &*gpu.model));
        [
            node.name.clone(),
            share(node.used, node.total),
            unit,
            gpus,
            unplaced,
            control,
            Vec::from_iter(models).join(", "),
        ]
    };
    let sum = |amount: fn(&NodeUsage) -> u64| nodes.iter().map(amount).fold(0, u64::saturating_add);
    let total = share(sum(|node| node.used), sum(|node| node.total));
    table(["NODE", "USED", "UNIT", "BY GPU", "UNPLACED", "SHARES", "MODELS"], nodes.iter().map(row))
        + "\n\nIn all: "
        + &total
}

fn by_namespace(sums: &[Allocation]) -> String {
    let row = |Allocation { namespace, model, pods, amount }: &Allocation| {
        let memory = format!("{:.1} GiB", amount.bytes / f64::from(1 << 30));
        [namespace.clone(), model.clone(), pods.to_string(), format!("{:.2}", amount.gpus), memory]
    };
    table(["NAMESPACE", "MODEL", "PODS", "GPUS", "MEMORY"], sums.iter().map(row))
}

fn by_pod(nodes: &[NodeUsage]) -> String {
    let rows = nodes.iter().flat_map(|node| {
        let placed = node.gpus.iter().flat_map(|gpu| gpu.pods.iter().map(|pod| (gpu.index.to_string(), pod)));
        let pods = placed.chain(node.unplaced.iter().map(|pod| (String::new(), pod)));
        pods.map(|(gpu, pod)| {
            let memory = pod.percent.map_or(pod.used.to_string(), |percent| format!("{percent}%"));
            [node.name.clone(), gpu, pod.namespace.clone(), pod.name.clone(), memory, in_use(pod)]
        })
    });
    table(["NODE", "GPU", "NAMESPACE", "POD", "MEMORY", "IN USE"], rows)
}

fn in_use(pod: &PodUsage) -> String {
    let over = pod.is_over_share.then(|| "over its share".into());
    let unlimited = (pod.limited == Some(false)).then(|| "not limited".into());
    Vec::from_iter(pod.measured.map(|used| format!("{used} MiB")).into_iter().chain(over).chain(unlimited)).join(", ")
}

fn unshared(nodes: &[NodeUsage]) -> Option<String> {
    let gpus = nodes.iter().flat_map(|node| node.gpus.iter().map(move |gpu| (node, gpu)));
    let rows = Vec::from_iter(gpus.flat_map(|(node, gpu)| {
        gpu.unshared.iter().map(|process| {
            let pod = one_line(process.pod.as_deref().unwrap_or_default());
            [node.name.clone(), gpu.index.to_string(), process.pid.to_string(), pod, format!("{} MiB", process.used)]
        })
    }));
    (!rows.is_empty()).then(|| format!("With no share:\n{}", table(["NODE", "GPU", "PID", "POD", "IN USE"], rows)))
}
