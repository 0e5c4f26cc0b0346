//! `reeve policy`.

mod apply;
mod build;
mod local;
mod module;
mod new;
mod plan;
mod replay;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;
use reeve_cluster::policy::{self, Running};
use reeve_engine::Kind;
use serde_json::json;

use crate::flags::{Global, period};
use crate::output::table;

#[derive(Subcommand)]
pub enum Command {
    /// Make a crate that starts as a copy of the built-in policy, with its cases
    New {
        /// lock-expiry, pod-order, taints, label-merge or gpu-placement
        kind: Kind,
        /// A new or empty folder. Its name becomes the policy's
        dir: PathBuf,
    },
    /// Build a Rust policy into DIR/policy.wasm
    Build {
        /// The crate's folder
        dir: PathBuf,
    },
    /// Run a policy's cases, and print each one's time and fuel
    Test(local::Test),
    /// Make one decision, and print the answer
    Eval(local::Eval),
    /// Show a policy's name, kinds, settings and imports
    Inspect(local::Inspect),
    /// Show what a policy would change in the live cluster. It only reads, and exits 3 if anything differs
    Plan(plan::Flags),
    /// Make recorded decisions again with another policy. It exits 3 if any answer differs
    Replay(replay::Flags),
    /// Put a policy in force, and wait until the leader runs it. It exits 3 if it is refused or overridden
    Apply(apply::Flags),
    /// Go back to the previous revision, until the Policy's spec next changes
    Rollback {
        /// The kind of policy
        kind: Kind,
        /// How long to wait for the leader
        #[arg(long, default_value = "3m", value_parser = period, value_name = "DURATION")]
        timeout: Duration,
    },
    /// Show the revision in force for each kind
    List,
}

impl Command {
    pub async fn run(self, global: &Global) -> Result<()> {
        match self {
            Self::New { kind, dir } => {
                new::create(kind, &dir)?;
                let next =
                    format!("Edit {0}/src/lib.rs and {0}/cases.yaml, then run: reeve policy test {0}", dir.display());
                global.output.show(&json!({"dir": dir}), |_| next)
            }
            Self::Build { dir } => {
                let file = build::build(&global.engine()?, &dir)?;
                global.output.show(&json!({"file": file}), |_| file.display().to_string())
            }
            Self::Test(flags) => flags.run(global),
            Self::Eval(flags) => flags.run(global),
            Self::Inspect(flags) => flags.run(global),
            Self::Plan(flags) => flags.run(global).await,
            Self::Replay(flags) => flags.run(global),
            Self::Apply(flags) => flags.run(global).await,
            Self::Rollback { kind, timeout } => {
                let message = policy::rollback(&global.client().await?, kind, timeout).await?;
                global.output.show(&json!({"kind": kind, "message": message}), |_| message.clone())
            }
            Self::List => {
                let running = policy::list(&global.client().await?, &global.engine()?).await?;
                global.output.show(&running, |running| describe(running))
            }
        }
    }
}

pub fn describe(policies: &[Running]) -> String {
    let row = |it: &Running| {
        let settings = Vec::from_iter(it.settings.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
        let (name, revision) = (format!("{} {}", it.name, it.version), it.revision.clone().unwrap_or("none".into()));
        [it.kind.to_string(), name, revision, it.origin.name().into(), settings, it.problem.clone().unwrap_or_default()]
    };
    table(["KIND", "POLICY", "REVISION", "FROM", "SETTINGS", "PROBLEM"], policies.iter().map(row))
}
