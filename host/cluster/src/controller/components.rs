//! The parts of one controller: what every replica watches, and what only the leader runs.

use std::convert::Infallible;
use std::sync::Arc;

use reeve_engine::facts::Fact;
use reeve_engine::{Kind, Policies, Text};
use tokio_util::sync::CancellationToken;

use super::Controller;
use crate::api::Client;
use crate::api::events::Events;
use crate::error::Result;
use crate::extender::Server;
use crate::extender::cnr_filter::CnrFilter;
use crate::extender::gpu::GpuExtender;
use crate::job::{Term, ask};
use crate::jobs::gpu_usage;
use crate::jobs::label_merge::LabelReconciler;
use crate::jobs::lock_expiry::reaper::Reaper;
use crate::jobs::taints::TaintReconciler;
use crate::metrics::METRICS;
use crate::objects::Node;
use crate::policy::follow::Follower;
use crate::policy::reconciler;
use crate::state::source::{Detail, Fleet};
use crate::tasks::{Tasks, all_of};
use crate::trial::Cluster;
use crate::trial::leader::LeaderTrials;

pub(crate) struct Components<'a> {
    options: &'a Controller,
    policies: Policies,
    fleet: Arc<Fleet>,
    follower: Arc<Follower>,
    reaper: Reaper,
    labels: Option<LabelReconciler>,
    taints: Option<TaintReconciler>,
    cnr_filter: Option<Arc<CnrFilter>>,
    server: Option<Server>,
    extender: Option<GpuExtender>,
}

impl<'a> Components<'a> {
    pub async fn new(options: &'a Controller, client: &Client, policies: &Policies) -> Result<Self> {
        let (scope, has_taints) = (&options.scope, options.healthz.enabled);
        let gpus = scope.shares_gpus.then_some(scope);
        let filters = options.extender.extender_listen.is_some()
            && options.extender.cnr_filter.unwrap_or(scope.cnr_lifecycle || has_taints);
        // Labels and locks need only metadata. Taints read conditions and the CNR's spec, and GPUs the capacity.
        let [nodes, cnrs] =
            [gpus.is_some(), filters].map(|whole| if whole || has_taints { Detail::Whole } else { Detail::Metadata });
        let fleet = Arc::new(Fleet::new(&scope.label_selector, nodes, cnrs));
        let extender = gpus.map(|gpus| GpuExtender::new(client, policies, &fleet, gpus.bind_timeout));
        let server = options.extender.listen().await?;
        Ok(Self {
            options,
            policies: policies.clone(),
            cnr_filter: filters.then(|| CnrFilter::new(&fleet)),
            fleet,
            follower: Follower::new(policies).awaiting_status(!options.dry_run).into(),
            reaper: Reaper::new(&scope.reap_locks),
            labels: scope.cnr_lifecycle.then(|| LabelReconciler::new(scope.sweep_period)),
            taints: scope.healthz.as_ref().map(TaintReconciler::new),
            server,
            extender,
        })
    }

    fn uses_cnrs(&self) -> bool {
        self.labels.is_some() || self.taints.is_some() || self.cnr_filter.is_some()
    }

    /// Gives a kind that its jobs ask, and whose policy it has not loaded.
    pub fn lacking(&self) -> impl Fn() -> Option<Kind> + Clone + Send + Sync + use<> {
        let (follower, kinds) = (self.follower.clone(), self.options.kinds());
        move || kinds.iter().copied().find(|kind| follower.lacks(*kind))
    }

    /// What every replica runs, so that a standby is ready to lead.
    pub async fn watch(&self, client: &Client) -> Infallible {
        let mut tasks = Tasks::default();
        let node_changed = |old: Option<&Node>, new: Option<&Node>| self.node_changed(client, old, new);
        tasks.add(self.fleet.nodes.run(client, node_changed));
        if self.uses_cnrs() {
            tasks.add(self.fleet.cnrs.watch(client, |name| self.cnr_changed(name)));
        }
        if let Some(taints) = &self.taints {
            tasks.add(taints.watch(client, &self.fleet));
        }
        if let Some(extender) = &self.extender {
            tasks.add(extender.watch());
        }
        tasks.add(all_of(self.cnr_filter.iter().map(|filter| filter.wake_the_scheduler(client))));
        tasks.add(all_of(self.server.iter().map(Server::reload_certificates)));
        tasks.add(self.fleet.imports.watch(client, |fact, name| self.import_changed(fact, name)));
        for kind in self.options.kinds() {
            tasks.add(self.fleet.imports.follow(&self.policies, kind));
        }
        tasks.add(self.follower.run(client));
        tasks.add(async {
            self.follower.synced().await;
            ask::log_swaps(&self.policies).await
        });
        tasks.run().await
    }

    fn node_changed(&self, client: &Client, old: Option<&Node>, new: Option<&Node>) {
        let Some(name) = new.or(old).map(|node| &node.facts.name) else { return };
        if let Some(labels) = &self.labels {
            labels.queue.add(name);
        }
        if let Some(taints) = &self.taints {
            taints.node_changed(client, &self.fleet, name);
        }
        if let Some(extender) = &self.extender {
            extender.node_changed(name);
        }
        if let Some(node) = new {
            self.reaper.node_changed(node);
        }
    }

    fn cnr_changed(&self, name: &Text) {
        if let Some(filter) = &self.cnr_filter {
            filter.cnr_changed(name);
        }
        if let Some(labels) = &self.labels {
            labels.queue.add(name);
        }
        if let Some(taints) = &self.taints {
            taints.queue.add(name);
        }
    }

    fn import_changed(&self, fact: Fact, name: &Text) {
        let reads_it = |kind| self.policies.in_force(kind).reads(fact);
        if let Some(labels) = self.labels.as_ref().filter(|_| reads_it(Kind::LabelMerge)) {
            labels.queue.add(name);
        }
        if let Some(taints) = self.taints.as_ref().filter(|_| reads_it(Kind::Taints)) {
            taints.queue.add(name);
        }
        if let Some(node) = self.fleet.nodes.get(name).filter(|_| reads_it(Kind::LockExpiry)) {
            self.reaper.node_changed(&node);
        }
    }

    /// Returns once every first list has finished.
    pub async fn synced(&self) {
        self.fleet.nodes.synced().await;
        self.follower.synced().await;
        self.fleet
            .imports
            .synced(|fact| self.options.kinds().iter().any(|kind| self.policies.in_force(*kind).reads(fact)))
            .await;
        if self.uses_cnrs() {
            self.fleet.cnrs.cache.synced().await;
        }
        if let Some(taints) = &self.taints {
            taints.synced().await;
        }
        if let Some(extender) = &self.extender {
            extender.synced().await;
        }
    }

    pub async fn serve_extender(&self, stop: &CancellationToken) {
        let Some(server) = &self.server else { return };
        let routes = self.extender.as_ref().map(GpuExtender::routes).unwrap_or_default();
        let routes = routes.merge(self.cnr_filter.as_ref().map(CnrFilter::routes).unwrap_or_default());
        let end_binds = async {
            if let Some(extender) = &self.extender {
                stop.cancelled().await;
                extender.stop().await;
            }
        };
        tokio::join!(server.serve(routes, stop), end_binds);
    }

    /// The leader's work, which is dropped when its term ends.
    pub async fn lead(&self, client: Client) -> Infallible {
        let _metric = LeaderMetric::set();
        let term = &Term { events: Events::new(&client), client, policies: &self.policies, fleet: &self.fleet };
        let scope = &self.options.scope;
        let cluster = Cluster {
            client: &term.client,
            scope,
            fleet: &self.fleet,
            agents: self.taints.as_ref().map(|taints| &taints.agents),
            gpu_pods: self.extender.as_ref().map(GpuExtender::pods),
        };
        let trials = LeaderTrials { cluster, policies: &self.policies };
        let mut tasks = Tasks::default();
        if let Some(labels) = &self.labels {
            tasks.add(labels.run(term));
        }
        if let Some(taints) = &self.taints {
            tasks.add(taints.run(term));
        }
        if let Some(extender) = &self.extender {
            tasks.add(extender.report(&term.events));
            tasks.add(gpu_usage::run(term, extender.pods(), scope.gpu_evict_qps));
        }
        tasks.add(self.reaper.run(term));
        if !self.options.dry_run {
            tasks.add(crate::job::report::publish(term, scope.clone(), self.labels.as_ref(), self.taints.as_ref()));
            tasks.add(reconciler::run(term, &self.follower, &trials));
        }
        tasks.run().await
    }
}

/// `reeve_leader` is 1 until this is dropped.
struct LeaderMetric;

impl LeaderMetric {
    fn set() -> Self {
        METRICS.leader.set(1);
        Self
    }
}

impl Drop for LeaderMetric {
    fn drop(&mut self) {
        METRICS.leader.set(0);
    }
}
