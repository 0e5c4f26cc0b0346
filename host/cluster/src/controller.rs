//! `reeve controller`: its options, its start and its stop.

pub(crate) mod components;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use reeve_engine::{Kind, Policies};
use tokio_util::sync::CancellationToken;

use crate::api::Client;
use crate::api::election::Election;
use crate::error::Result;
use crate::extender::Extender;
use crate::jobs::lock_expiry::locks::check_key;
use crate::objects::selector::Selector;
use crate::state::scope::Healthz;
use crate::{admin, net};
use components::Components;

/// The options of `reeve controller`. [`run`](Self::run) can be spawned.
#[derive(Clone, Debug)]
pub struct Controller {
    pub dry_run: bool,
    /// None: this is the only replica.
    pub election: Option<Election>,
    pub label_selector: Selector,
    /// Where `/metrics`, `/healthz` and `/readyz` are served.
    pub listen: SocketAddr,
    pub cnr_lifecycle: bool,
    pub sweep_period: Duration,
    /// Keys whose expired locks are removed, beside the bind lock's.
    pub reap_locks: Vec<String>,
    pub healthz: Option<Healthz>,
    pub extender: Option<Extender>,
}

impl Default for Controller {
    fn default() -> Self {
        Self {
            dry_run: false,
            election: Some(Election::default()),
            label_selector: Selector::default(),
            listen: (Ipv4Addr::UNSPECIFIED, 9316).into(),
            cnr_lifecycle: true,
            sweep_period: Duration::from_secs(30),
            reap_locks: Vec::new(),
            healthz: None,
            extender: None,
        }
    }
}

impl Controller {
    /// Says which option can never work.
    pub fn check(&self) -> Result<()> {
        self.reap_locks.iter().try_for_each(|key| check_key(key))?;
        self.election.iter().try_for_each(Election::check)?;
        self.healthz.iter().try_for_each(Healthz::check)
    }

    /// Those that its jobs ask.
    pub fn kinds(&self) -> Vec<Kind> {
        let shares_gpus = self.extender.as_ref().is_some_and(|extender| extender.gpu_sharing);
        let served = [
            (Kind::LockExpiry, true),
            (Kind::LabelMerge, self.cnr_lifecycle),
            (Kind::Taints, self.healthz.is_some()),
            (Kind::GpuPlacement, shares_gpus),
            (Kind::GpuPreemption, shares_gpus),
            (Kind::GpuUsage, shares_gpus),
        ];
        served.into_iter().filter_map(|(kind, is_served)| is_served.then_some(kind)).collect()
    }

    /// Runs until `stop`. It fails only at the start; later faults are retried.
    pub async fn run(&self, client: &Client, policies: &Policies, stop: &CancellationToken) -> Result<()> {
        self.check()?;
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
                Some(election) if !self.dry_run => {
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
