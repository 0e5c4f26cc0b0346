//! `reeve gpus`.

use anyhow::Result;
use clap::Args;
use reeve_cluster::gpu::{self, GpuUsage, NodeUsage};

use crate::flags::{Global, name};
use crate::output::table;

#[derive(Args)]
pub struct Flags {
    /// Only this node
    #[arg(value_parser = name)]
    node: Option<String>,
    /// List each pod too
    #[arg(short, long)]
    details: bool,
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let usage = gpu::usage(&global.client().await?, self.node.as_deref()).await?;
        global.output.show(&usage, |nodes| match (nodes.is_empty(), self.details) {
            (true, _) => "No node shares a GPU.".into(),
            (false, false) => by_node(nodes),
            (false, true) => format!("{}\n\n{}", by_pod(nodes), by_node(nodes)),
        })
    }
}

fn share(used: u64, total: u64) -> String {
    format!("{used}/{total} ({}%)", used.saturating_mul(100) / total.max(1))
}

fn by_node(nodes: &[NodeUsage]) -> String {
    let gpu =
        |it: &GpuUsage| format!("{}: {}/{}{}", it.index, it.used, it.total, if it.healthy { "" } else { " unhealthy" });
    let row = |node: &NodeUsage| {
        let unit = node.unit.map(|unit| format!("{unit:?}")).unwrap_or_default();
        let unplaced = node.unplaced.iter().map(|pod| pod.used).reduce(u64::saturating_add);
        let gpus = Vec::from_iter(node.gpus.iter().map(gpu)).join(", ");
        [
            node.name.clone(),
            share(node.used, node.total),
            unit,
            gpus,
            unplaced.map(|it| it.to_string()).unwrap_or_default(),
        ]
    };
    let sum = |amount: fn(&NodeUsage) -> u64| nodes.iter().map(amount).fold(0, u64::saturating_add);
    let total = share(sum(|node| node.used), sum(|node| node.total));
    format!("{}\n\nIn all: {total}", table(["NODE", "USED", "UNIT", "BY GPU", "UNPLACED"], nodes.iter().map(row)))
}

fn by_pod(nodes: &[NodeUsage]) -> String {
    let rows = nodes.iter().flat_map(|node| {
        let placed = node.gpus.iter().flat_map(|gpu| gpu.pods.iter().map(|pod| (gpu.index.to_string(), pod)));
        let pods = placed.chain(node.unplaced.iter().map(|pod| (String::new(), pod)));
        pods.map(|(gpu, pod)| [node.name.clone(), gpu, pod.namespace.clone(), pod.name.clone(), pod.used.to_string()])
    });
    table(["NODE", "GPU", "NAMESPACE", "POD", "MEMORY"], rows)
}
