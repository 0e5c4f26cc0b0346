//! `reeve controller`, and what it shares with the agent: a watched policy folder, the decision log, and a clean stop.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use reeve_cluster::{Access, Controller};
use reeve_engine::flags::period;
use reeve_engine::{DecisionLog, Engine, LoadError, Policies, PolicyDir};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::flags::{Folder, Global};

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
