//! `reeve agent`, which also takes the command line of gpushare's device plugin.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use reeve_cluster::{Access, Agent, Probe};
use reeve_engine::flags::Switch;
use reeve_engine::{Kind, Policies};

use crate::flags::Global;
use crate::output::table;
use crate::service::Service;

const STOCK_NAME: &str = "gpushare-device-plugin-v2";

#[derive(Args)]
pub struct Flags {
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

impl Flags {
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
