//! `reeve controller`: its options, its start and its stop.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clap::Args;
use futures::FutureExt;
use futures::future::OptionFuture;
use parking_lot::Mutex;
use reeve_engine::flags::{Switch, address};
use reeve_engine::{Kind, Policies};
use tokio_util::sync::CancellationToken;

use crate::api::{Client, Election, Events, VERSION};
use crate::extender::cnr_filter::CnrFilter;
use crate::extender::gpu::{GpuExtender, routes};
use crate::extender::{Extender, with_common_routes};
use crate::job::{Job, Report, Term, report};
use crate::jobs::{check_key, with_job};
use crate::policy::{Follower, reconciler};
use crate::server::Server;
use crate::state::{Healthz, Part, Scope, Source};
use crate::webhook::{self, Webhook};
use crate::{METRICS, Never, Result, admin, all_of, net, together};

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
    webhook: Option<Webhook>,
    #[command(flatten)]
    healthz: Healthz,
}

impl Controller {
    /// Completes the scope from the other flags. An error names a flag that can never work.
    pub fn checked(mut self) -> Result<Self> {
        self.scope.reap_locks.iter().try_for_each(|key| check_key(key))?;
        self.election.check()?;
        self.healthz.check()?;
        self.extender.check()?;
        self.scope.healthz = self.healthz.enabled.then(|| self.healthz.clone());
        self.scope.shares_gpus = self.extender.extender_listen.is_some() && self.extender.gpu_sharing;
        self.scope.translates = self.webhook.is_some();
        Ok(self)
    }

    /// The kinds of policy that the enabled jobs call.
    pub fn kinds(&self) -> Vec<Kind> {
        Kind::ALL.iter().copied().filter(|kind| with_job!(kind, J => J::is_on(&self.scope))).collect()
    }

    /// Runs until `stop`. Only startup can fail; later errors are retried.
    pub async fn run(&self, client: &Client, policies: &Policies, stop: &CancellationToken) -> Result<()> {
        let client = &if self.dry_run { client.dry_run() } else { client.clone() };
        let version = VERSION.all();
        let Some(reached) = stop.run_until_cancelled(client.fetch(&version)).await else { return Ok(()) };
        reached?;
        let listener = net::listen("metrics and health", self.listen).await?;
        let server = self.extender.listen().await?;
        let webhook = OptionFuture::from(self.webhook.as_ref().map(Webhook::listen)).await.transpose()?;

        let kinds = self.kinds();
        let mut parts = Vec::from_iter(kinds.iter().flat_map(|kind| with_job!(kind, J => J::PARTS)).copied());
        let filters = server.is_some() && self.extender.cnr_filter.unwrap_or(parts.contains(&Part::Cnr));
        parts.extend(if filters { &[Part::Cnr, Part::CnrTaints][..] } else { &[] });
        parts.extend(self.scope.shares_gpus.then_some(Part::Quotas));
        let source = Arc::new(Source::new(client, self.scope.clone(), &parts));
        let replica = Arc::new(Replica {
            follower: Follower::new(policies, !self.dry_run),
            gpu_extender: self.scope.shares_gpus.then(|| GpuExtender::new(&source, policies)),
            cnr_filter: filters.then(|| CnrFilter::new(&source)),
            policies: policies.clone(),
            source,
            kinds,
        });
        let (ready, probed) = (Arc::new(AtomicBool::new(false)), replica.clone());
        let is_ready = {
            let ready = ready.clone();
            move || ready.load(Relaxed)
        };
        tokio::select! {
            () = self.serve(&replica, [&server, &webhook].map(Option::as_ref), &ready, stop) => Ok(()),
            never = replica.watch() => match never {},
            never = all_of(server.iter().chain(&webhook).map(Server::reload_certificates)) => match never {},
            never = admin::serve(listener, policies.clone(), is_ready, move || probed.lacking()) => match never {},
        }
    }

    /// Waits for the watches to sync, then runs the election, the extender and the webhook. Returns once all have stopped cleanly.
    async fn serve(
        &self,
        replica: &Replica,
        [server, webhook]: [Option<&Server>; 2],
        ready: &AtomicBool,
        stop: &CancellationToken,
    ) {
        if stop.run_until_cancelled(replica.synced()).await.is_none() {
            return;
        }
        ready.store(true, Relaxed);
        tracing::info!("ready");
        let (client, is_fit) = (&replica.source.client, || replica.lacking().is_none());
        let lead = async {
            if self.election.leader_elect && !self.dry_run {
                self.election.run(client, stop, &is_fit, |client| replica.lead(client)).await;
            } else {
                stop.run_until_cancelled(replica.lead(client.clone())).await;
            }
        };
        let routes = replica.gpu_extender.clone().map(routes::router).unwrap_or_default();
        let routes = routes.merge(replica.cnr_filter.as_ref().map(CnrFilter::routes).unwrap_or_default());
        let on_stop = async {
            stop.cancelled().await;
            ready.store(false, Relaxed);
            OptionFuture::from(replica.gpu_extender.as_deref().map(GpuExtender::stop)).await;
        };
        let webhook = webhook.map(|server| server.serve(webhook::routes(&replica.source, &replica.policies), stop));
        tokio::join!(
            lead,
            OptionFuture::from(webhook),
            OptionFuture::from(server.map(|server| server.serve(with_common_routes(routes), stop))),
            on_stop
        );
    }
}

/// The state of one controller process, whether or not it leads.
struct Replica {
    kinds: Vec<Kind>,
    policies: Policies,
    source: Arc<Source>,
    follower: Follower,
    gpu_extender: Option<Arc<GpuExtender>>,
    cnr_filter: Option<Arc<CnrFilter>>,
}

impl Replica {
    /// Returns a kind that an enabled job calls, but whose policy is not loaded.
    fn lacking(&self) -> Option<Kind> {
        self.kinds.iter().copied().find(|kind| self.follower.lacks(*kind))
    }

    /// Runs the watches and follows the policies. Every replica does, so that a standby is ready to lead.
    async fn watch(&self) -> Never {
        let Self { source, policies, follower, .. } = self;
        let (gpu_extender, cnr_filter) = (self.gpu_extender.clone(), self.cnr_filter.clone());
        let _listener = source.listen(move |part, node| {
            gpu_extender.iter().for_each(|extender| extender.changed(part, node));
            cnr_filter.iter().for_each(|filter| filter.changed(part, node));
        });
        let log_swaps = async {
            follower.synced().await;
            admin::log_swaps(policies).await
        };
        together!(
            source.watch(),
            follower.run(&source.client),
            all_of(self.kinds.iter().map(|kind| source.imports.follow(policies, *kind))),
            all_of(self.cnr_filter.iter().map(|filter| filter.wake_pods())),
            all_of(self.gpu_extender.iter().map(|extender| extender.wake_pods())),
            log_swaps,
        )
    }

    /// Returns once every watch has finished its initial list.
    async fn synced(&self) {
        self.follower.synced().await;
        self.source.synced().await;
        for kind in &self.kinds {
            self.source.imports.synced(&self.policies.in_force(*kind)).await;
        }
    }

    /// The leader's work, which is dropped when its term ends.
    async fn lead(&self, client: Client) -> Never {
        let _metrics = METRICS.lead();
        let report = &Mutex::new(Report { scope: Scope::clone(&self.source.scope), ..Report::default() });
        let Self { policies, source, .. } = self;
        let term = &Term { events: Events::new(&client), client, policies, source, report };
        let mut tasks = Vec::from_iter(self.kinds.iter().map(|kind| with_job!(kind, J => J::lead(term).boxed())));
        tasks.extend(self.gpu_extender.iter().map(|extender| extender.report(&term.events).boxed()));
        if !term.client.is_dry_run {
            tasks.extend([report::publish(term).boxed(), reconciler::run(term, &self.follower).boxed()]);
        }
        all_of(tasks).await
    }
}
