//! `reeve policy`.

mod apply;
mod build;
mod explain;
mod folder;
mod local;
mod module;
mod new;
mod plan;
mod replay;
mod simulate;
mod test;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use reeve_cluster::commands::{self, HistoryEntry, Running};
use reeve_engine::flags::period;
use reeve_engine::{Kind, RevisionInfo};
use serde_json::json;

use crate::flags::Global;
use crate::output::table;

#[derive(Subcommand)]
pub enum Command {
    /// Make a policy's folder, with its source and its cases
    New(new::NewFlags),
    /// Build a Rust or Python policy into DIR/policy.wasm
    Build {
        /// The policy's folder
        dir: PathBuf,
    },
    /// Run the cases of one policy or several, and print each one's time and fuel
    Test(test::TestFlags),
    /// Make one decision, and print the answer
    Eval(local::Eval),
    /// Show a policy's name, kinds, settings and imports
    Inspect(local::Inspect),
    /// Check a module's signature as a process with --policy-key does. It exits 3 if that is refused
    Verify(local::Verify),
    /// Show what a policy would change in the cluster. It only reads, and exits 3 if anything differs
    Plan(plan::PlanFlags),
    /// Show what the policy in force decides about a node just now, and what the host does with that. It only reads
    Explain(explain::ExplainFlags),
    /// Fill a copy of the GPU nodes in memory, and show how much work a gpu-placement policy fits on them
    Simulate(simulate::SimulateFlags),
    /// Make recorded decisions again with another policy. It exits 3 if any differs
    Replay(replay::ReplayFlags),
    /// Put a policy in force, and wait until the leader runs it. It exits 3 if it is refused, held, undone or overridden
    Apply(apply::ApplyFlags),
    /// Move a rollout that is held, or at a step, on to its next step
    Promote {
        #[command(flatten)]
        target: Target,
        /// Go to the whole fleet, past any steps that are left
        #[arg(long)]
        all: bool,
    },
    /// Undo a rollout, or go back to the previous revision, until the Policy's spec next changes
    Rollback {
        #[command(flatten)]
        target: Target,
        /// Go to this revision of `reeve policy history`. If it was never in force everywhere, it is tried and rolled out
        #[arg(long, value_name = "NUMBER")]
        to: Option<u32>,
    },
    /// Show the last ten revisions of a kind, and what became of each
    History {
        /// The kind of policy
        kind: Kind,
    },
    /// Stop all decisions of a kind
    Suspend(Target),
    /// End a suspension
    Resume(Target),
    /// Show the revision in force for each kind
    List,
}

#[derive(Args)]
pub struct Target {
    /// The kind of policy
    kind: Kind,
    /// How long to wait for the leader
    #[arg(long, default_value = "3m", value_parser = period, value_name = "DURATION")]
    timeout: Duration,
}

impl Command {
    pub async fn run(self, global: &Global) -> Result<()> {
        match self {
            Self::New(flags) => flags.run(global),
            Self::Build { dir } => {
                let file = build::build(&global.engine()?, &dir)?;
                global.output.show(&json!({"file": file}), |_| file.display().to_string())
            }
            Self::Test(flags) => flags.run(global),
            Self::Eval(flags) => flags.run(global),
            Self::Inspect(flags) => flags.run(global),
            Self::Verify(flags) => flags.run(global).await,
            Self::Plan(flags) => flags.run(global).await,
            Self::Explain(flags) => flags.run(global).await,
            Self::Simulate(flags) => flags.run(global).await,
            Self::Replay(flags) => flags.run(global),
            Self::Apply(flags) => flags.run(global).await,
            Self::Promote { target: Target { kind, timeout }, all } => {
                report(global, kind, commands::promote(&global.client().await?, kind, all, timeout).await?)
            }
            Self::Rollback { target: Target { kind, timeout }, to } => {
                report(global, kind, commands::rollback(&global.client().await?, kind, to, timeout).await?)
            }
            Self::Suspend(Target { kind, timeout }) => {
                report(global, kind, commands::suspend(&global.client().await?, kind, timeout).await?)
            }
            Self::Resume(Target { kind, timeout }) => {
                report(global, kind, commands::resume(&global.client().await?, kind, timeout).await?)
            }
            Self::History { kind } => {
                let history = commands::history(&global.client().await?, kind).await?;
                global.output.show(&history, |history| describe_history(kind, history))
            }
            Self::List => {
                let running = commands::list(&global.client().await?, &global.engine()?).await?;
                global.output.show(&running, |running| describe(running))
            }
        }
    }
}

/// Prints the leader's message about a changed Policy.
fn report(global: &Global, kind: Kind, message: String) -> Result<()> {
    global.output.show(&json!({"kind": kind, "message": message}), |_| message.clone())
}

/// The columns POLICY, REVISION and SETTINGS.
fn describe_revision(RevisionInfo { id, name, version, settings, signed_by }: &RevisionInfo) -> [String; 3] {
    let id = if id.is_empty() { "none" } else { id };
    let id = signed_by.as_ref().map_or(id.into(), |key| format!("{id}, signed by {key}"));
    let settings = Vec::from_iter(settings.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
    [format!("{name} {version}"), id, settings]
}

fn describe_history(kind: Kind, history: &[HistoryEntry]) -> String {
    if history.is_empty() {
        return format!("No {kind} Policy has had a revision yet.");
    }
    let row = |HistoryEntry { number, revision, time, author, reason, outcome }: &HistoryEntry| {
        let [time, author, reason] = [time, author, reason].map(|text| text.clone().unwrap_or_default());
        let [name, id, settings] = describe_revision(revision);
        [number.to_string(), name, id, settings, outcome.clone(), time, author, reason]
    };
    table(["NUMBER", "POLICY", "REVISION", "SETTINGS", "OUTCOME", "TIME", "AUTHOR", "REASON"], history.iter().map(row))
}

pub fn describe(policies: &[Running]) -> String {
    let row = |Running { kind, origin, revision, problem }: &Running| {
        let [name, id, settings] = describe_revision(revision);
        [kind.to_string(), name, id, origin.to_string(), settings, problem.clone().unwrap_or_default()]
    };
    table(["KIND", "POLICY", "REVISION", "FROM", "SETTINGS", "PROBLEM"], policies.iter().map(row))
}
