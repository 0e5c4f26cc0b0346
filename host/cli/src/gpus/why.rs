//! `reeve gpus why`.

use anyhow::Result;
use clap::Args;
use reeve_cluster::commands::{self, Victims, Why};
use reeve_cluster::{PodId, policy};
use reeve_engine::{Kind, one_line};

use crate::flags::{Folder, Global};
use crate::from::FromFiles;
use crate::output::{count, usage};

const NAMES_SHOWN: usize = 3;

#[derive(Args)]
pub struct WhyFlags {
    /// The pod. Without NAMESPACE/, in the namespace of -n.
    #[arg(value_name = "[NAMESPACE/]POD")]
    pod: String,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    from: FromFiles,
}

impl WhyFlags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let (policies, client) =
            (self.folder.read(global.engine()?, Kind::GpuPreemption)?, self.from.client(global).await?);
        let pod = if self.pod.contains('/') { self.pod } else { format!("{}/{}", client.namespace(), self.pod) };
        let pod: PodId = pod.parse().map_err(usage)?;
        policy::load(&client, &policies).await;
        global.output.show(&commands::why(&client, &policies, &pod).await?, describe)
    }
}

fn some_of(names: &[String]) -> String {
    format!(
        "{}{}",
        names[..names.len().min(NAMES_SHOWN)].join(", "),
        if names.len() > NAMES_SHOWN { ", …" } else { "" }
    )
}

fn describe(why: &Why) -> String {
    let written =
        if why.written.is_empty() { String::new() } else { format!(", written as {}", why.written.join(", ")) };
    let asks = why.request.as_ref().map(|request| format!(" asks for {request}{written}."));
    let mut lines = vec![format!("Pod {}{}", why.pod, asks.unwrap_or(":".into()))];
    lines.extend(why.state.iter().map(|state| format!("{state}.")));
    let groups = why
        .nodes
        .iter()
        .map(|group| format!("- {} ({}): {}", count(group.nodes.len(), "node"), some_of(&group.nodes), group.reason));
    lines.extend(groups);
    lines.extend(why.scheduler.iter().map(|message| format!("The scheduler says: {message}")));
    lines.extend(why.largest.iter().map(|largest| format!("The largest request that fits now is {largest}.")));
    lines.extend(why.victims.iter().map(|Victims { node, pods, may_preempt }| {
        let verdict = if *may_preempt {
            "It may preempt them."
        } else {
            "Its priority, its preemptionPolicy or a budget keeps it from preempting."
        };
        format!("It would fit on {node} without {}. {verdict}", some_of(pods))
    }));
    Vec::from_iter(lines.iter().map(|line| one_line(line))).join("\n")
}
