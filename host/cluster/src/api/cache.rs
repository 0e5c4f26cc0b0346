//! A list and a watch, kept in memory as small facts.
//!
//! kube's `watcher` hides bookmarks and the end of each request, so a quiet watch looks the same as a dead connection.
//! kube's `reflector` holds a second copy of everything during a relist, and has no index by node.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use backon::BackoffBuilder;
use foldhash::{HashMap, HashSet};
use futures::{TryFutureExt, TryStreamExt};
use http_body_util::BodyExt;
use parking_lot::RwLock;
use reeve_engine::Text;
use serde::Deserialize;
use serde_json::value::RawValue;
use smart_default::SmartDefault;
use tokio::io::AsyncBufReadExt;
use tokio::sync::watch;
use tokio_util::io::StreamReader;

use super::{Client, ErrorStatus, Path};
use crate::objects::{Meta, Object, Reduced};
use crate::{Error, METRICS, Never, Result};

const CRD_POLL: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// No list has finished yet, so a missing object means nothing.
    Unknown,
    /// The cluster has no such CRD.
    NotInstalled,
    Listed,
}

pub(crate) struct Cache<T> {
    /// For logs and metrics.
    name: Text,
    path: Path,
    keep: fn(&T) -> bool,
    node_of: fn(&T) -> Option<&Text>,
    state: RwLock<State<T>>,
    phase: watch::Sender<Phase>,
    lists: AtomicU64,
}

#[derive(SmartDefault)]
struct State<T> {
    /// By name, or by `namespace/name`.
    objects: HashMap<Text, Arc<T>>,
    by_node: HashMap<Text, Vec<Arc<T>>>,
    /// None while the watch is known to be broken.
    fresh_until: Option<Instant>,
}

/// Called after the cache has changed, with the object's old and new state. A new or deleted object has one state.
pub(crate) type OnChange<'a, T> = &'a (dyn Fn(&[&T]) + Sync);

/// The `resourceVersion` to watch from. None means that a list is needed first.
type Position = Option<String>;

impl<T: Reduced> Cache<T> {
    pub fn new(name: &str, path: Path) -> Self {
        let (state, lists, phase) = (RwLock::default(), AtomicU64::default(), watch::Sender::new(Phase::Unknown));
        Self { name: name.into(), path, keep: |_| true, node_of: |_| None, state, phase, lists }
    }

    /// Keeps only some objects, where the API server has no selector for them.
    pub fn keeping(self, keep: fn(&T) -> bool) -> Self {
        Self { keep, ..self }
    }

    /// Indexes the objects for [`on_node`](Self::on_node).
    pub fn by_node(self, node_of: fn(&T) -> Option<&Text>) -> Self {
        Self { node_of, ..self }
    }

    pub fn get(&self, key: &str) -> Option<Arc<T>> {
        self.state.read().objects.get(key).cloned()
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.state.read().objects.values().cloned().collect()
    }

    pub fn on_node(&self, node: &str) -> Vec<Arc<T>> {
        self.state.read().by_node.get(node).cloned().unwrap_or_default()
    }

    pub fn phase(&self) -> Phase {
        *self.phase.borrow()
    }

    /// How many lists have begun. While this count stays the same, the cache has missed no change.
    pub fn lists(&self) -> u64 {
        self.lists.load(Relaxed)
    }

    pub fn phases(&self) -> watch::Receiver<Phase> {
        self.phase.subscribe()
    }

    /// Waits until the first list has finished, or the CRD is found to be missing.
    pub async fn synced(&self) {
        let _ = self.phases().wait_for(|phase| *phase != Phase::Unknown).await;
    }

    /// Whether the watch is up, and has not been silent for longer than a healthy watch can be.
    pub fn is_fresh(&self) -> bool {
        self.state.read().fresh_until.is_some_and(|until| Instant::now() < until)
    }

    pub async fn run(&self, client: &Client, on_change: OnChange<'_, T>) -> Never {
        let backoff = super::backoff(Duration::from_millis(100), Duration::from_secs(5));
        let mut pauses = backoff.build();
        let mut position = None;
        loop {
            let started = Instant::now();
            let Err(error) = self.follow(client, &mut position, on_change).await;
            self.state.write().fresh_until = None;
            if let Error::NotInstalled { .. } = error {
                if self.phase() != Phase::NotInstalled {
                    tracing::warn!("the cluster has no CRD for {}, so that part is off until it appears", self.path);
                }
                self.retain(&HashSet::default(), on_change);
                self.enter(Phase::NotInstalled);
                position = None;
                tokio::time::sleep(CRD_POLL).await;
                continue;
            }
            if started.elapsed() > Duration::from_secs(2) {
                pauses = backoff.build();
            }
            if matches!(error, Error::Api { code: 410 | 504, .. } | Error::Undecodable { .. }) {
                position = None;
            }
            tracing::warn!(%error, "the watch of {} broke; starting it again", self.name);
            tokio::time::sleep(pauses.next().unwrap_or(CRD_POLL)).await;
        }
    }

    /// Lists once and does not watch, for one-shot commands.
    pub async fn list_once(&self, client: &Client) -> Result<()> {
        self.relist(client, &|_| ()).await.map(drop)
    }

    /// Empties the cache. Call this after [`run`](Self::run) has stopped.
    pub fn clear(&self) {
        *self.state.write() = State::default();
        self.enter(Phase::Unknown);
        METRICS.watch_ended(&self.name);
    }

    async fn follow(&self, client: &Client, position: &mut Position, on_change: OnChange<'_, T>) -> Result<Never> {
        loop {
            if position.is_none() {
                *position = Some(self.relist(client, on_change).await?);
            }
            let started = tokio::time::Instant::now();
            self.watch(client, position, on_change).await?;
            // A server that ends each watch at once must not be asked in a tight loop.
            tokio::time::sleep_until(started + Duration::from_millis(200)).await;
        }
    }

    /// Updates in place, so that a relist needs memory for one page and not for a second cache.
    async fn relist(&self, client: &Client, on_change: OnChange<'_, T>) -> Result<String> {
        self.lists.fetch_add(1, Relaxed);
        let mut seen = HashSet::default();
        let apply = |item: &RawValue| {
            let (key, _) = self.apply(item, false, on_change)?;
            seen.extend(self.state.read().objects.get_key_value(&key).map(|(key, _)| key.clone()));
            Ok(())
        };
        let position = client.each_listed(&self.path, apply).await?;
        self.retain(&seen, on_change);
        self.heard(client);
        self.enter(Phase::Listed);
        Ok(position)
    }

    async fn watch(&self, client: &Client, position: &mut Position, on_change: OnChange<'_, T>) -> Result<()> {
        #[derive(Deserialize)]
        struct Event<'a> {
            r#type: &'a str,
            #[serde(borrow)]
            object: &'a RawValue,
        }
        let seconds = client.connection.watch_timeout.as_secs().max(1).to_string();
        let path = self.path.clone().with("watch", "true").with("allowWatchBookmarks", "true");
        let path =
            path.with("timeoutSeconds", &seconds).with("resourceVersion", position.as_deref().unwrap_or_default());
        let body = client.stream(&path).await?.into_data_stream();
        let (mut lines, mut line) = (StreamReader::new(body.map_err(std::io::Error::other)), Vec::new());
        loop {
            line.clear();
            let read = lines.read_until(b'\n', &mut line).map_err(|cause| client.unreachable(&path, &cause));
            let started = Instant::now();
            // After silence the next watch may be silent too, so catch up by a list.
            let read = client.within(silence(client), &path, read).await;
            if read.inspect_err(|_| drop(position.take_if(|_| started.elapsed() >= silence(client))))? == 0 {
                self.heard(client);
                return Ok(());
            }
            let undecodable = |cause| path.undecodable(&cause);
            let event: Event = serde_json::from_slice(&line).map_err(undecodable)?;
            let version = match event.r#type {
                "ERROR" => {
                    let ErrorStatus { code, message, details } =
                        serde_json::from_str(event.object.get()).map_err(undecodable)?;
                    if let Some(seconds) = details["retryAfterSeconds"].as_u64() {
                        client.connection.retry_after.note(&path, seconds);
                    }
                    return Err(Error::Api { object: path.to_string(), code, message });
                }
                "BOOKMARK" => self.metadata(event.object)?.resource_version,
                change => self.apply(event.object, change == "DELETED", on_change)?.1,
            };
            *position = Some(version.to_string());
            self.heard(client);
        }
    }

    /// Returns the object's key and `resourceVersion`. An object that does not decode keeps its cached facts.
    fn apply(&self, raw: &RawValue, deleted: bool, on_change: OnChange<'_, T>) -> Result<(Text, Text)> {
        let identify = |metadata: &Meta| {
            let key = match &*metadata.namespace {
                "" => metadata.name.clone(),
                namespace => format!("{namespace}/{}", metadata.name).into(),
            };
            (key, metadata.resource_version.clone())
        };
        let (identity, facts) = match serde_json::from_str::<Object<T::Spec, T::Status>>(raw.get()) {
            Ok(object) if deleted => (identify(&object.metadata), None),
            Ok(object) => (identify(&object.metadata), Some(T::reduce(object)).filter(self.keep)),
            Err(_) if deleted => (identify(&self.metadata(raw)?), None),
            Err(cause) => {
                let identity = identify(&self.metadata(raw)?);
                tracing::error!(%cause, object = &*identity.0, "one of the {} does not decode", self.name);
                return Ok(identity);
            }
        };
        self.set(&identity.0, facts.map(Arc::new), on_change);
        Ok(identity)
    }

    fn metadata(&self, raw: &RawValue) -> Result<Meta> {
        serde_json::from_str(raw.get()).map(Meta::reduce).map_err(|cause| self.path.undecodable(&cause))
    }

    fn set(&self, key: &Text, new: Option<Arc<T>>, on_change: OnChange<'_, T>) {
        let mut state = self.state.write();
        if state.objects.get(key) == new.as_ref() {
            return;
        }
        let old = match &new {
            Some(new) => state.objects.insert(key.clone(), new.clone()),
            None => state.objects.remove(key),
        };
        if let Some((old, node)) = old.as_ref().and_then(|old| Some((old, (self.node_of)(old)?))) {
            let neighbours = state.by_node.entry(node.clone()).or_default();
            neighbours.retain(|each| !Arc::ptr_eq(each, old));
            if neighbours.is_empty() {
                state.by_node.remove(node);
            }
        }
        if let Some((new, node)) = new.as_ref().and_then(|new| Some((new, (self.node_of)(new)?))) {
            state.by_node.entry(node.clone()).or_default().push(new.clone());
        }
        drop(state);
        on_change(&Vec::from_iter(old.as_deref().into_iter().chain(new.as_deref())));
    }

    fn retain(&self, keys: &HashSet<Text>, on_change: OnChange<'_, T>) {
        let gone: Vec<_> = self.state.read().objects.keys().filter(|key| !keys.contains(*key)).cloned().collect();
        gone.iter().for_each(|key| self.set(key, None, on_change));
    }

    fn heard(&self, client: &Client) {
        self.state.write().fresh_until = Some(Instant::now() + silence(client));
        METRICS.watch_heard(&self.name);
    }

    fn enter(&self, phase: Phase) {
        self.phase.send_if_modified(|current| std::mem::replace(current, phase) != phase);
    }
}

/// How long a watch may be silent. A healthy watch ends at the watch timeout, so more means a lost connection.
fn silence(client: &Client) -> Duration {
    client.connection.watch_timeout.max(Duration::from_secs(1)).mul_f32(1.1) + Duration::from_secs(1)
}
