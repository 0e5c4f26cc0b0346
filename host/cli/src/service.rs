//! `reeve controller` and `reeve agent`: the long-running commands. The agent also takes gpushare's command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use reeve_cluster::{Access, Agent, Controller, Probe};
use reeve_engine::flags::{Switch, period};
use reeve_engine::{DecisionLog, Engine, Kind, LoadError, Policies, PolicyDir};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::flags::{Folder, Global};
use crate::output::table;

#[derive(Args)]
pub struct Service {
    #[command(flatten)]
    folder: Folder,
    /// Record each decision as a line of JSON, in a file or with `-` on standard output
    #[arg(long, value_name = "FILE")]
    decision_log: Option<PathBuf>,
    /// At this size, in MiB, the decision log becomes FILE.1, replacing the last one
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u32).range(1..), value_name = "MIB")]
    decision_log_max_size: u32,
    /// How long one watch request lasts, and so how long a mute one can go unnoticed
    #[arg(long, default_value = "30s", value_parser = period, value_name = "DURATION")]
    watch_timeout: Duration,
}

impl Service {
    pub fn access(&self, global: &Global) -> Access {
        Access { watch_timeout: self.watch_timeout, ..global.access.clone() }
    }

    /// Calls `serve` with the policies that `start` makes, and a token that SIGTERM or SIGINT cancels.
    pub async fn run(
        &self,
        global: &Global,
        start: impl FnOnce(Engine) -> Result<Policies, LoadError>,
        serve: impl AsyncFnOnce(&Policies, &CancellationToken) -> reeve_cluster::Result<()>,
    ) -> Result<()> {
        let stop = CancellationToken::new();
        for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
            let (mut signals, stop) = (signal(kind)?, stop.clone());
            tokio::spawn(async move {
                signals.recv().await;
                tracing::info!("stopping");
                stop.cancel();
            });
        }
        let engine = global.uncached_engine()?;
        for key in &engine.verifier.keys {
            tracing::info!(key = key.id, "modules that this key has signed are loaded");
        }
        let mut policies = start(engine)?;
        if let Some(path) = &self.decision_log {
            let log = match path.to_str() {
                Some("-") => DecisionLog::to_writer(std::io::stdout()),
                _ => DecisionLog::to_file(path, u64::from(self.decision_log_max_size) << 20),
            };
            policies.log = Some(log.with_context(|| format!("cannot write the decision log {}", path.display()))?);
        }
        if let Some(path) = &self.folder.policy_dir {
            PolicyDir::open(path, &policies)?.watch()?;
        }
        let served = serve(&policies, &stop).await;
        policies.log.as_ref().inspect(|log| log.flush(Duration::from_secs(2)));
        Ok(served?)
    }
}

#[derive(Args)]
pub struct ControllerFlags {
    #[command(flatten)]
    service: Service,
    #[command(flatten)]
    controller: Controller,
}

impl ControllerFlags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let controller = self.controller.checked()?;
        let client = self.service.access(global).connect().await?;
        // The leader reconciles the Policy of every kind, even of kinds that this controller does not run.
        let start = |engine| Policies::builtin(engine, &controller.kinds()).map(Policies::following_all_kinds);
        self.service.run(global, start, async |policies, stop| controller.run(&client, policies, stop).await).await
    }
}

const STOCK_NAME: &str = "gpushare-device-plugin-v2";

#[derive(Args)]
pub struct AgentFlags {
    /// Print the GPUs that NVML shows, and exit. It needs no cluster
    #[arg(long)]
    probe: bool,
    #[command(flatten)]
    service: Service,
    #[command(flatten)]
    agent: Agent,
    #[command(flatten)]
    _without_effect: WithoutEffect,
}

#[derive(Args)]
#[command(next_help_heading = "Accepted for gpushare's sake")]
struct WithoutEffect {
    /// Has no effect, as in gpushare
    #[arg(long, switch = "false")]
    mps: bool,
    /// Has no effect: the log always goes to standard error
    #[arg(long, visible_alias = "alsologtostderr", switch = "true")]
    logtostderr: bool,
    /// Has no effect: see --log-level
    #[arg(long, visible_aliases = ["vmodule", "stderrthreshold", "log_dir", "log_backtrace_at"], value_name = "VALUE")]
    v: Vec<String>,
}

/// Rewrites the agent's Go-style `-flag` to `--flag`. A binary with gpushare's file name runs `agent`.
pub fn with_go_flags(mut arguments: Vec<OsString>, reeve: &clap::Command) -> Vec<OsString> {
    if arguments.first().is_some_and(|program| Path::new(program).ends_with(STOCK_NAME)) {
        arguments.insert(1, "agent".into());
    }
    let flags = reeve.find_subcommand("agent").into_iter().chain([reeve]).flat_map(clap::Command::get_arguments);
    let names = Vec::from_iter(flags.filter_map(clap::Arg::get_long_and_visible_aliases).flatten());
    for argument in arguments.iter_mut().skip_while(|argument| *argument != "agent") {
        let flag = argument.to_str().and_then(|text| text.strip_prefix('-'));
        if let Some(flag) = flag.filter(|flag| flag.split('=').next().is_some_and(|name| names.contains(&name))) {
            *argument = format!("--{flag}").into();
        }
    }
    arguments
}

impl AgentFlags {
    pub async fn run(self, global: &Global) -> Result<()> {
        if self.probe {
            return global.output.show(&self.agent.probe()?, describe);
        }
        let access = Access { skip_missing_kubeconfig: true, ..self.service.access(global) };
        let start = |engine| Policies::builtin(engine, &[Kind::PodOrder]);
        self.service.run(global, start, async |policies, stop| self.agent.run(&access, policies, stop).await).await
    }
}

fn describe(probe: &Probe) -> String {
    let row = |gpu: &reeve_cluster::ProbedGpu| {
        let [memory, reserved] = [gpu.memory_bytes, gpu.reserved_bytes].map(|bytes| format!("{} MiB", bytes >> 20));
        [gpu.index.to_string(), gpu.uuid.clone(), memory, gpu.size.to_string(), reserved, gpu.model.clone()]
    };
    let shared = format!("SHARED ({:?})", probe.unit);
    let gpus = table(["INDEX", "UUID", "MEMORY", &shared, "RESERVED", "MODEL"], probe.gpus.iter().map(row));
    let gpus = if probe.gpus.is_empty() { "NVML shows no GPU that can be shared.".into() } else { gpus };
    probe.skipped.iter().fold(gpus, |text, gpu| format!("{text}\nGPU {} is skipped: {}", gpu.position, gpu.reason))
}
