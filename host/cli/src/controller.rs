//! `reeve controller`.

mod healthz;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use reeve_cluster::{Controller, Election, Extender, Selector, Tls};
use reeve_engine::Policies;

use crate::flags::{Global, Switch, address, period};
use crate::service::Service;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    service: Service,
    /// Log each write instead of sending it. No Lease is taken and no Event is sent
    #[arg(long, switch = "false")]
    dry_run: bool,
    /// Look after only the Nodes with these labels
    #[arg(long, value_name = "SELECTOR")]
    label_selector: Option<Selector>,
    /// Where /metrics, /healthz and /readyz are served
    #[arg(long, default_value = ":9316", value_parser = address, value_name = "ADDR")]
    listen: SocketAddr,
    /// Keep one CNR for each Node
    #[arg(long, switch = "true")]
    cnr_lifecycle_enabled: bool,
    /// How often CNRs without a Node are looked for
    #[arg(long, default_value = "30s", value_parser = period, value_name = "DURATION")]
    sweep_period: Duration,
    /// Remove expired locks on these keys, as is always done for reeve.dev/gpu-lock
    #[arg(long, value_delimiter = ',', value_name = "KEY,...")]
    reap_locks: Vec<String>,
    #[command(flatten)]
    election: ElectionFlags,
    #[command(flatten)]
    extender: ExtenderFlags,
    #[command(flatten)]
    healthz: healthz::Flags,
}

#[derive(Args)]
#[command(next_help_heading = "Leader election")]
struct ElectionFlags {
    /// Reconcile only while holding the Lease. Turn it off only for a single replica
    #[arg(long, switch = "true")]
    leader_elect: bool,
    /// The Lease's name
    #[arg(long, default_value = "reeve", value_name = "NAME")]
    lease: String,
    /// How long the other replicas wait for a leader that has gone quiet
    #[arg(long, default_value = "15s", value_parser = period, value_name = "DURATION")]
    leader_elect_lease_duration: Duration,
    /// How long after its last renewal the leader stops writing
    #[arg(long, default_value = "10s", value_parser = period, value_name = "DURATION")]
    leader_elect_renew_deadline: Duration,
    /// The time between renewals
    #[arg(long, default_value = "2s", value_parser = period, value_name = "DURATION")]
    leader_elect_retry_period: Duration,
}

#[derive(Args)]
#[command(next_help_heading = "Scheduler extender")]
struct ExtenderFlags {
    /// Serve the extender here: with TLS if the three files are given, else in plain HTTP
    #[arg(long, value_parser = address, value_name = "ADDR")]
    extender_listen: Option<SocketAddr>,
    /// The extender's certificate, in PEM. The three files are read again every 10 s
    #[arg(long, requires_all = ["extender_listen", "extender_tls_key", "extender_client_ca"], value_name = "FILE")]
    extender_tls_cert: Option<PathBuf>,
    /// Its key
    #[arg(long, requires = "extender_tls_cert", value_name = "FILE")]
    extender_tls_key: Option<PathBuf>,
    /// The CA of the scheduler's client certificate
    #[arg(long, requires = "extender_tls_cert", value_name = "FILE")]
    extender_client_ca: Option<PathBuf>,
    /// Place GPU pods there, under /gpushare-scheduler
    #[arg(long, switch = "true")]
    extender_gpu_sharing: bool,
    /// Filter by CNR taints there, under /cnr-scheduler. By default it does if it keeps CNRs or taints them
    #[arg(long, switch = "true", default_value = None, requires = "extender_listen", env = "REEVE_CNR_FILTER", hide_env_values = true)]
    extender_cnr_filter: Option<bool>,
    /// How long a bind waits for its turn on a node. Keep the scheduler's httpTimeout above it
    #[arg(long, default_value = "25s", value_parser = period, value_name = "DURATION")]
    extender_bind_timeout: Duration,
    /// Pods a second that may be evicted for using more than their share of a GPU. With 0, none is
    #[arg(long, default_value = "0", requires = "extender_listen", value_parser = healthz::rate, value_name = "RATE")]
    gpu_evict_qps: f64,
}

impl ElectionFlags {
    fn options(self) -> Option<Election> {
        let mut election = Election::default();
        (election.lease, election.lease_duration) = (self.lease, self.leader_elect_lease_duration);
        (election.renew_deadline, election.retry_period) =
            (self.leader_elect_renew_deadline, self.leader_elect_retry_period);
        self.leader_elect.then_some(election)
    }
}

impl ExtenderFlags {
    fn options(self) -> Option<Extender> {
        let mut extender = Extender::new(self.extender_listen?);
        let files = self.extender_tls_cert.zip(self.extender_tls_key).zip(self.extender_client_ca);
        extender.tls = files.map(|((certificate, key), client_ca)| Tls::new(certificate, key, client_ca));
        extender.bind_timeout = self.extender_bind_timeout;
        (extender.gpu_sharing, extender.evict_qps) = (self.extender_gpu_sharing, self.gpu_evict_qps);
        extender.cnr_filter = self.extender_cnr_filter;
        Some(extender)
    }
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let mut controller = Controller::default();
        (controller.dry_run, controller.listen) = (self.dry_run, self.listen);
        controller.label_selector = self.label_selector.unwrap_or_default();
        (controller.cnr_lifecycle, controller.sweep_period) = (self.cnr_lifecycle_enabled, self.sweep_period);
        controller.reap_locks = self.reap_locks;
        controller.election = self.election.options();
        controller.extender = self.extender.options();
        controller.healthz = self.healthz.options();
        controller.check()?;
        let client = self.service.access(global).connect().await?;
        // The leader looks after the Policy of every kind, also of those that it never asks.
        let start = |engine| Policies::builtin(engine, &controller.kinds()).map(Policies::following_all_kinds);
        self.service.run(global, start, async |policies, stop| controller.run(&client, policies, stop).await).await
    }
}
