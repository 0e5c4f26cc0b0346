//! Kubernetes Events, sent in the background at a limited rate. A recent warning is not repeated.
//!
//! kube's `Recorder` has no rate limit, and would bypass the dry run, deadlines and metrics of reeve's client.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use governor::DefaultDirectRateLimiter;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use parking_lot::Mutex;
use reeve_engine::one_line;
use serde::Serialize;
use serde_json::json;

use super::{Client, EVENTS, Write, limiter, timestamp};
use crate::objects::{Cnr, MANAGER, Node, cnr};

const REPEAT_AFTER: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(crate) struct Events {
    client: Client,
    /// The gist of the last message for each object and reason.
    recent: Arc<Mutex<HashMap<String, (String, Instant)>>>,
    /// A rate limit for each reason, so that a flood with one reason does not hide the other reasons.
    limits: Arc<Mutex<HashMap<&'static str, Option<DefaultDirectRateLimiter>>>>,
}

/// What an Event is about, as a core `ObjectReference`.
#[serde_with::skip_serializing_none]
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Subject {
    api_version: String,
    kind: &'static str,
    name: String,
    uid: String,
    pub namespace: Option<String>,
    /// Warnings about one part of an object do not replace those about another part.
    pub field_path: Option<String>,
}

impl Subject {
    pub fn new(api_version: &str, kind: &'static str, name: &str, uid: &str) -> Self {
        Self { api_version: api_version.into(), kind, name: name.into(), uid: uid.into(), ..Self::default() }
    }

    pub fn node(node: &Node) -> Self {
        Self::new("v1", "Node", &node.facts.name, &node.uid)
    }

    pub fn pod(pod: &reeve_engine::Pod) -> Self {
        Self { namespace: Some(pod.namespace.to_string()), ..Self::new("v1", "Pod", &pod.name, &pod.uid) }
    }

    pub fn cnr(cnr: &Cnr) -> Self {
        Self::new(cnr::API_VERSION, cnr::KIND, &cnr.name, &cnr.uid)
    }
}

impl Events {
    pub fn new(client: &Client) -> Self {
        Self { client: client.clone(), recent: Arc::default(), limits: Arc::default() }
    }

    /// Sends a Normal Event for an action. Repeats are sent too, since each stands for a separate change.
    pub fn done(&self, subject: Subject, reason: &'static str, message: &str) {
        tracing::info!(object = subject.name, reason, "{}", one_line(message));
        if self.has_room(reason, 100) {
            self.send("Normal", subject, reason, message);
        }
    }

    /// Sends a Warning Event, unless the same warning was sent recently.
    pub fn warn(&self, subject: Subject, reason: &'static str, message: &str) {
        self.warn_of(subject, reason, message, message);
    }

    /// Like [`warn`](Self::warn), for a message whose figures change. Only a changed `gist` makes a new warning.
    pub fn warn_of(&self, subject: Subject, reason: &'static str, gist: &str, message: &str) {
        let mut recent = self.recent.lock();
        let key = format!("{subject:?} {reason}");
        let is_recent = |sent: &Instant| sent.elapsed() < REPEAT_AFTER;
        if recent.get(&key).is_some_and(|(last, sent)| last == gist && is_recent(sent)) || !self.has_room(reason, 5) {
            return;
        }
        recent.retain(|_, (_, sent)| is_recent(sent));
        recent.insert(key, (gist.into(), Instant::now()));
        tracing::warn!(object = subject.name, reason, "{}", one_line(message));
        self.send("Warning", subject, reason, message);
    }

    /// Each reason gets one Event a second, after the first `burst`.
    fn has_room(&self, reason: &'static str, burst: u32) -> bool {
        let mut limits = self.limits.lock();
        limits.entry(reason).or_insert_with(|| limiter(1.0, burst)).iter().all(|limit| limit.check().is_ok())
    }

    fn send(&self, severity: &str, subject: Subject, reason: &str, message: &str) {
        if self.client.is_dry_run {
            return;
        }
        // Events about cluster-scoped objects belong in `default`.
        let path = EVENTS.within(subject.namespace.as_deref().unwrap_or("default"));
        let now = Time(timestamp(self.client.now()));
        let event = json!({
            "metadata": {"name": format!("{MANAGER}.{:016x}", fastrand::u64(..))}, "involvedObject": subject,
            "type": severity, "reason": reason, "message": one_line(message), "source": {"component": MANAGER},
            "firstTimestamp": now, "lastTimestamp": now, "count": 1,
        });
        let client = self.client.clone();
        tokio::spawn(async move {
            if let Err(error) = client.write(Write::Create, &path, &event).await {
                tracing::debug!(%error, "an Event was lost");
            }
        });
    }
}
