//! `reeve pod`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use reeve_cluster::{Client, PodId, Pods};
use reeve_engine::flags::{duration, name};
use serde_json::{Value, json};

use crate::flags::Global;
use crate::input;
use crate::output::{table, usage};

#[derive(Subcommand)]
pub enum Command {
    /// Create a pod
    Create {
        /// The pod, in YAML or JSON; `-` is standard input
        #[arg(short, long = "filename", value_name = "FILE")]
        file: PathBuf,
    },
    /// Show a pod
    Get(Target),
    /// Bind a pod to a node. It succeeds if the pod is there already
    Bind {
        #[command(flatten)]
        target: Target,
        /// The Node
        #[arg(value_parser = name)]
        node: String,
    },
    /// Delete a pod, and never a later one of its name
    Delete {
        #[command(flatten)]
        target: Target,
        /// In place of the pod's own grace period
        #[arg(long, value_parser = duration, value_name = "DURATION")]
        grace: Option<Duration>,
    },
    /// Merge fields into a pod's status, conditions by type
    SetStatus {
        #[command(flatten)]
        target: Target,
        /// The status, alone or under `status:`, in YAML or JSON; `-` is standard input
        #[arg(short, long = "filename", value_name = "FILE")]
        file: PathBuf,
    },
}

#[derive(Args)]
pub struct Target {
    /// The pod's name; its namespace goes in -n
    #[arg(value_parser = name)]
    pod: String,
    /// Fail unless the pod has this UID
    #[arg(long)]
    uid: Option<String>,
}

impl Target {
    fn id(&self, client: &Client) -> PodId {
        PodId::new(client.namespace(), &self.pod).with_uid(self.uid.as_deref())
    }
}

impl Command {
    pub async fn run(self, global: &Global) -> Result<()> {
        let client = &global.client().await?;
        let pods = Pods(client);
        match self {
            Self::Create { file } => {
                let pod = input::manifest(&file)?;
                if let (Some(own), Some(given)) = (pod["metadata"]["namespace"].as_str(), &global.access.namespace)
                    && own != given
                {
                    return Err(usage(format!("{} names the namespace {own:?}, and -n names {given}", file.display())));
                }
                global.output.show(&pods.create(pod).await?, describe)
            }
            Self::Get(target) => global.output.show(&pods.get(&target.id(client)).await?, describe),
            Self::Bind { target, node } => {
                let id = target.id(client);
                pods.bind(&id, &node).await?;
                let bound = json!({"namespace": id.namespace, "name": id.name, "node": node});
                global.output.show(&bound, |_| format!("pod {id} is bound to node {node}"))
            }
            Self::Delete { target, grace } => {
                let id = target.id(client);
                pods.delete(&id, grace).await?;
                let deleted = json!({"namespace": id.namespace, "name": id.name});
                global.output.show(&deleted, |_| format!("pod {id} is deleted"))
            }
            Self::SetStatus { target, file } => {
                let document = input::manifest(&file)?;
                let pod = pods.set_status(&target.id(client), document.get("status").unwrap_or(&document)).await?;
                global.output.show(&pod, describe)
            }
        }
    }
}

fn describe(pod: &Value) -> String {
    let fields = ["/metadata/namespace", "/metadata/name", "/status/phase", "/spec/nodeName", "/metadata/uid"];
    let row = fields.map(|field| pod.pointer(field).and_then(Value::as_str).unwrap_or_default().to_owned());
    table(["NAMESPACE", "NAME", "PHASE", "NODE", "UID"], [row])
}
