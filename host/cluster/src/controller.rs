//! `reeve controller`: its options, its start and its stop.

pub(crate) mod components;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clap::Args;
use reeve_engine::flags::{Switch, address};
use reeve_engine::{Kind, Policies};
use tokio_util::sync::CancellationToken;

use crate::api::Client;
use crate::api::election::Election;
use crate::error::Result;
use crate::extender::Extender;
use crate::jobs::lock_expiry::locks::check_key;
use crate::state::healthz::Healthz;
use crate::state::scope::Scope;
use crate::{admin, net};
use components::Components;

/// The flags of `reeve controller`.
#[derive(Clone, Args)]
#[command(mut_arg("gpu_evict_qps", |flag| flag.requires("extender_listen")))]
pub struct Controller {
    /// Log each write instead of sending it. No Lease is taken and no Event is sent
    #[arg(long, switch = "false")]
    dry_run: bool,
    /// Where /metrics, /healthz and /readyz are served
    #[arg(long, default_value = ":9316", value_parser = address, value_name = "ADDR")]
    listen: SocketAddr,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    election: Election,
    #[command(flatten)]
    extender: Extender,
    #[command(flatten)]
    healthz: Healthz,
}

impl Controller {
    /// Completes the scope from the other flags. An error names a flag that can never work.
    pub fn checked(mut self) -> Result<Self> {
        self.scope.reap_locks.iter().try_for_each(|key| check_key(key))?;
        self.election.check()?;
        self.healthz.check()?;
        self.scope.healthz = self.healthz.enabled.then(|| self.healthz.clone());
        self.scope.shares_gpus = self.extender.extender_listen.is_some() && self.extender.gpu_sharing;
        Ok(self)
    }

    /// Those that its jobs ask.
    pub fn kinds(&self) -> Vec<Kind> {
        let shares_gpus = self.scope.shares_gpus;
        let served = [
            (Kind::LockExpiry, true),
            (Kind::LabelMerge, self.scope.cnr_lifecycle),
            (Kind::Taints, self.healthz.enabled),
            (Kind::GpuPlacement, shares_gpus),
            (Kind::GpuPreemption, shares_gpus),
            (Kind::GpuUsage, shares_gpus),
        ];
        served.into_iter().filter_map(|(kind, is_served)| is_served.then_some(kind)).collect()
    }

    /// Runs until `stop`. It fails only at the start; later faults are retried.
    pub async fn run(&self, client: &Client, policies: &Policies, stop: &CancellationToken) -> Result<()> {
        let client = &if self.dry_run { client.dry_run() } else { client.clone() };
        let Some(reached) = stop.run_until_cancelled(client.check()).await else { return Ok(()) };
        reached?;
        let listener = net::listen("metrics and health", self.listen).await?;
        let components = Components::new(self, client, policies).await?;
        let ready = Arc::new(AtomicBool::new(false));
        tokio::select! {
            () = self.serve(&components, client, &ready, stop) => Ok(()),
            never = components.watch(client) => match never {},
            never = admin::serve(listener, policies.clone(), ready.clone(), components.lacking()) => match never {},
        }
    }

    /// Waits for the first lists, then leads and serves the extender. Returns once both have stopped cleanly.
    async fn serve(&self, components: &Components<'_>, client: &Client, ready: &AtomicBool, stop: &CancellationToken) {
        if stop.run_until_cancelled(components.synced()).await.is_none() {
            return;
        }
        ready.store(true, Relaxed);
        tracing::info!("ready");
        let lacking = components.lacking();
        let is_fit = || lacking().is_none();
        let lead = async {
            match &self.election {
                election if election.leader_elect && !self.dry_run => {
                    election.run(client, stop, &is_fit, |client| components.lead(client)).await
                }
                _ => _ = stop.run_until_cancelled(components.lead(client.clone())).await,
            }
        };
        let unready_on_stop = async {
            stop.cancelled().await;
            ready.store(false, Relaxed);
        };
        tokio::join!(lead, components.serve_extender(stop), unready_on_stop);
    }
}
