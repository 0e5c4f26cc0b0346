//! The scheduler extender for GPU pods, which every replica serves.

pub(crate) mod bind;
pub(crate) mod binding;
pub(crate) mod filter;
pub(crate) mod preempt;
pub(crate) mod queue;
pub(crate) mod report;
pub(crate) mod routes;
pub(crate) mod score;
pub(crate) mod view;

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reeve_engine::{Policies, Text};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::DRAIN;
use crate::api::Client;
use crate::api::cache::Cache;
use crate::api::events::Events;
use crate::objects::{Pod, inventory};
use crate::state::source::Fleet;

/// What the routes share.
pub(crate) struct State {
    pub client: Client,
    pub policies: Policies,
    fleet: Arc<Fleet>,
    pods: Cache<Pod>,
    /// Built when first asked for, and dropped when the node, one of its pods or its queue changes.
    views: Mutex<HashMap<Text, Arc<view::NodeView>>>,
    /// By the node that each is nominated for.
    nominated: Mutex<HashMap<Text, Vec<Arc<Pod>>>>,
    bind_timeout: Duration,
    queues: queue::BindQueues,
    binds: TaskTracker,
    stopping: CancellationToken,
}

pub(crate) struct GpuExtender {
    state: Arc<State>,
}

impl GpuExtender {
    pub fn new(client: &Client, policies: &Policies, fleet: &Arc<Fleet>, bind_timeout: Duration) -> Self {
        let state = State {
            client: client.clone(),
            policies: policies.clone(),
            fleet: fleet.clone(),
            pods: inventory::pods(),
            views: Mutex::default(),
            nominated: Mutex::default(),
            bind_timeout,
            queues: queue::BindQueues::default(),
            binds: TaskTracker::new(),
            stopping: CancellationToken::new(),
        };
        Self { state: state.into() }
    }

    pub fn routes(&self) -> axum::Router {
        routes::router(self.state.clone())
    }

    pub fn pods(&self) -> &Cache<Pod> {
        &self.state.pods
    }

    pub fn node_changed(&self, node: &Text) {
        self.state.forget_view(node);
        self.state.queues.wake(node);
    }

    pub async fn watch(&self) -> Infallible {
        let changed = |old: Option<&Pod>, new: Option<&Pod>| {
            self.state.note_nomination(old, new);
            for pod in [old, new].into_iter().flatten() {
                let Some(node) = &pod.node else { continue };
                self.state.queues.release(node, &pod.facts.uid);
                self.node_changed(node);
            }
        };
        self.state.pods.run(&self.state.client, changed).await
    }

    /// The leader's Events and metric.
    pub async fn report(&self, events: &Events) -> Infallible {
        self.state.report(events).await
    }

    pub async fn synced(&self) {
        self.state.pods.synced().await;
    }

    /// Returns once the binds under way have ended or given their locks back.
    pub async fn stop(&self) {
        self.state.stopping.cancel();
        self.state.binds.close();
        let _ = tokio::time::timeout(DRAIN, self.state.binds.wait()).await;
    }
}
