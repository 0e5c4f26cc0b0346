//! Requests to the API server. Each has a deadline and obeys the rate limit. Callers choose whether to retry.
//!
//! kube provides the connection and the credentials. Its `Api` is not used: that hides the `Date` header, which is
//! reeve's clock, and cannot send a write's `timeout`, which keeps a former leader's write from landing late.

pub(crate) mod cache;
mod connection;
pub(crate) mod election;
pub(crate) mod events;
mod json_config_map;
mod oidc;
mod path;
mod saved;

use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use bytes::Bytes;
use futures::future::OptionFuture;
use http::header::{ACCEPT, CONTENT_TYPE, DATE, RETRY_AFTER};
use http::{Method, Request, Response};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{DeleteOptions, ObjectMeta, Preconditions};
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::client::Body;
use reeve_engine::{Instant, one_line};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::objects::{Manager, Reduced, null_as_default};
use crate::{Error, METRICS, Result, found, with_causes};

pub(crate) use cache::{Cache, OnChange, Phase};
pub use connection::Access;
pub(crate) use connection::{limiter, wait_for_limiter};
pub(crate) use election::{Election, WriteDeadline};
pub(crate) use events::{Events, Subject};
pub(crate) use json_config_map::JsonConfigMap;
pub(crate) use path::*;
pub use saved::SavedObjects;

const PAGE: &str = "250";

/// A connection to a cluster. Cheap to clone.
#[derive(Clone)]
pub struct Client {
    connection: Arc<connection::Connection>,
    /// Set on a leader's client, which may write only while it holds the Lease.
    write_deadline: Option<Arc<WriteDeadline>>,
    pub(crate) is_dry_run: bool,
    /// Set on a client that reads files, and has no cluster.
    pub(crate) saved: Option<Arc<SavedObjects>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Write {
    Create,
    Replace,
    Merge,
    StrategicMerge,
    Apply,
    Delete,
}

/// The body of a successful answer.
pub(crate) struct Reply<'a> {
    pub path: &'a Path,
    pub body: Bytes,
}

impl Reply<'_> {
    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|cause| self.path.undecodable(&cause))
    }

    /// The object's `managedFields`.
    pub fn managers(&self) -> Result<Vec<Manager>> {
        let listed = self.decode::<Value>()?["metadata"]["managedFields"].take();
        null_as_default(listed).map_err(|cause| self.path.undecodable(&cause))
    }

    pub fn reduce<T: Reduced>(&self) -> Result<T> {
        self.decode().map(T::reduce)
    }
}

/// The `Status` object with which the API server reports a failure.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorStatus {
    code: u16,
    message: String,
    details: Value,
}

/// Pauses that double from `first` up to `longest`, with jitter, and never end.
pub(crate) fn backoff(first: Duration, longest: Duration) -> ExponentialBuilder {
    ExponentialBuilder::new().with_min_delay(first).with_max_delay(longest).with_jitter().without_max_times()
}

impl Client {
    /// Where reeve keeps its Lease and ConfigMaps, and looks for pods unless told otherwise.
    pub fn namespace(&self) -> &str {
        &self.connection.namespace
    }

    /// The time by the API server's clock. Accurate to a second once the server has answered any request.
    pub fn now(&self) -> Instant {
        self.saved.as_ref().and_then(|saved| saved.time).unwrap_or_else(|| self.connection.clock.now())
    }

    /// A client that logs each write instead of sending it.
    pub(crate) fn dry_run(&self) -> Self {
        Self { is_dry_run: true, ..self.clone() }
    }

    /// Repeats `attempt` after a conflict or a transient fault. Each attempt must reread whatever it depends on.
    pub(crate) async fn retry<T, F: Future<Output = Result<T>>>(&self, attempt: impl FnMut() -> F) -> Result<T> {
        let pauses = backoff(Duration::from_millis(10), Duration::from_millis(400)).with_max_times(12);
        let started = std::time::Instant::now();
        let patience = self.connection.request_timeout * 2;
        attempt.retry(pauses).when(|error| error.is_transient() && started.elapsed() < patience).await
    }

    /// A live read: it names no `resourceVersion`, so the server answers with the latest.
    pub(crate) async fn read<'a>(&self, path: &'a Path) -> Result<Reply<'a>> {
        if let Some(saved) = &self.saved {
            return Ok(Reply { path, body: saved.answer(path)? });
        }
        self.with_renewal(path, || async {
            self.wait_for_turn(path).await?;
            let exchange = async { self.collect(path, self.send(path, Method::GET, None).await?).await };
            self.within(self.connection.request_timeout, path, exchange).await
        })
        .await
    }

    /// Like [`read`](Self::read), with [`retry`](Self::retry).
    pub(crate) async fn fetch<'a>(&self, path: &'a Path) -> Result<Reply<'a>> {
        self.retry(|| self.read(path)).await
    }

    pub(crate) async fn get<T: Reduced>(&self, path: &Path) -> Result<Option<T>> {
        found(self.read(path).await)?.map(|reply| reply.reduce()).transpose()
    }

    /// Like [`get`](Self::get), for the few objects that are needed whole.
    pub(crate) async fn get_whole<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>> {
        found(self.read(path).await)?.map(|reply| reply.decode()).transpose()
    }

    /// Lists the objects that pass `keep`. Never returns a partial list.
    pub(crate) async fn list<T: Reduced>(&self, path: &Path, keep: impl Fn(&T) -> bool) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let collect = |item: &RawValue| {
            let object = serde_json::from_str(item.get()).map_err(|cause| path.undecodable(&cause))?;
            all.extend(Some(T::reduce(object)).filter(&keep));
            Ok(())
        };
        self.each_listed(path, collect).await?;
        Ok(all)
    }

    /// Lists a page at a time, and returns the `resourceVersion` to watch from.
    pub(crate) async fn each_listed(
        &self,
        path: &Path,
        mut visit: impl FnMut(&RawValue) -> Result<()>,
    ) -> Result<String> {
        #[derive(Deserialize)]
        struct Page<'a> {
            metadata: Value,
            #[serde(borrow, deserialize_with = "null_as_default")]
            items: Vec<&'a RawValue>,
        }
        let mut next = String::new();
        loop {
            let path = path.clone().with("limit", PAGE).with("continue", &next);
            let reply = self.fetch(&path).await?;
            let page: Page = reply.decode()?;
            page.items.into_iter().try_for_each(&mut visit)?;
            let position = |field: &str| page.metadata[field].as_str().unwrap_or_default().to_owned();
            next = position("continue");
            if next.is_empty() {
                return Ok(position("resourceVersion"));
            }
        }
    }

    /// Opens a watch. The caller must set its own deadline for each line.
    async fn stream(&self, path: &Path) -> Result<Body> {
        let open = || async {
            self.wait_for_turn(path).await?;
            self.within(self.connection.request_timeout, path, self.send(path, Method::GET, None)).await
        };
        Ok(self.with_renewal(path, open).await?.into_body())
    }

    /// In a dry run the reply is empty.
    pub(crate) async fn write<'a>(&self, how: Write, path: &'a Path, body: &impl Serialize) -> Result<Reply<'a>> {
        let body = serde_json::to_string(body).map_err(|cause| path.undecodable(&cause))?;
        self.with_renewal(path, || self.write_json(how, path, &body)).await
    }

    async fn write_json<'a>(&self, how: Write, path: &'a Path, body: &str) -> Result<Reply<'a>> {
        let (verb, method, content_type) = match how {
            Write::Create => ("create", Method::POST, "application/json"),
            Write::Replace => ("update", Method::PUT, "application/json"),
            Write::Merge => ("patch", Method::PATCH, "application/merge-patch+json"),
            Write::StrategicMerge => ("patch", Method::PATCH, "application/strategic-merge-patch+json"),
            Write::Apply => ("patch", Method::PATCH, "application/apply-patch+yaml"),
            Write::Delete => ("delete", Method::DELETE, "application/json"),
        };
        if self.is_dry_run {
            tracing::info!(object = %path, %body, "dry run: would {verb}");
            return Ok(Reply { path, body: Bytes::new() });
        }
        // After waiting out a `Retry-After`, the write rests on old data, so the caller must decide again.
        if self.wait_for_turn(path).await? {
            return Err(connection::unsent(path, "has only just ended"));
        }
        let permit = OptionFuture::from(self.write_deadline.as_deref().map(WriteDeadline::permit)).await.transpose()?;
        let timeout = permit.as_ref().map_or(Duration::MAX, |(left, _)| *left).min(self.connection.request_timeout);
        // The server gives up when we do, so that an abandoned write cannot land much later.
        let timed = path.clone().with("timeout", &format!("{}ms", timeout.as_millis().max(1)));
        let content = Some((content_type, body.into()));
        let exchange = async { self.collect(path, self.send(&timed, method, content).await?).await };
        let reply = self.within(timeout, path, exchange).await;
        let result = match &reply {
            Ok(_) => "ok",
            Err(Error::Conflict { .. }) => "conflict",
            Err(_) => "error",
        };
        METRICS.wrote(path.plural(), verb, result);
        reply
    }

    /// Repeats `send` after a 401 if the credentials can be renewed. That is safe, since a 401 changes nothing.
    async fn with_renewal<T, F: Future<Output = Result<T>>>(&self, path: &Path, send: impl Fn() -> F) -> Result<T> {
        let connection = &self.connection;
        let renew = |stale| async move {
            // Report a failed renewal as transient, since the next may work.
            let renewal = async { connection.renew(&stale).await.map_err(|error| self.unreachable(path, &error)) };
            self.within(self.connection.request_timeout, path, renewal).await
        };
        let mut client = connection.client();
        // Only an exec plugin's certificate expires here. kube renews that plugin's token by itself.
        if client.valid_until().is_some_and(|until| until <= Timestamp::now()) {
            renew(client).await?;
            client = connection.client();
        }
        let refusal = match send().await {
            Err(refusal @ Error::Api { code: 401, .. }) => refusal,
            outcome => return outcome,
        };
        if renew(client).await? { send().await } else { Err(refusal) }
    }

    /// Waits for any `Retry-After` and for the rate limit. Returns whether a `Retry-After` delayed the request.
    async fn wait_for_turn(&self, path: &Path) -> Result<bool> {
        let has_waited = self.connection.retry_after.wait(path, self.connection.request_timeout).await?;
        // Requests for the Lease skip the limit. A busy leader would otherwise renew too late.
        if let Some(limiter) = self.connection.limiter.as_ref().filter(|_| path.plural() != LEASES.all().plural()) {
            wait_for_limiter(limiter).await;
        }
        Ok(has_waited)
    }

    async fn send(&self, path: &Path, method: Method, content: Option<(&str, Vec<u8>)>) -> Result<Response<Body>> {
        let mut request = Request::builder().method(method).uri(path.uri()?).header(ACCEPT, path.accept());
        if let Some((content_type, _)) = &content {
            request = request.header(CONTENT_TYPE, *content_type);
        }
        let request = request.body(content.map_or_else(Body::empty, |(_, bytes)| bytes.into()));
        let request = request.map_err(|error| Error::Invalid(format!("{path} cannot be requested: {error}")))?;
        let sent = connection::local_time();
        let response = self.connection.client().send(request).await;
        let response = response.map_err(|error| self.unreachable(path, &error))?;
        let [date, retry_after] = [DATE, RETRY_AFTER].map(|name| response.headers().get(name)?.to_str().ok());
        self.connection.clock.observe(date.unwrap_or_default(), sent, connection::local_time());
        let code = response.status();
        if code.is_success() {
            return Ok(response);
        }
        if let Some(seconds) = retry_after.and_then(|seconds| seconds.parse().ok()) {
            self.connection.retry_after.note(path, seconds);
        }
        let body = self.collect(path, response).await?.body;
        let status: ErrorStatus = serde_json::from_slice(&body).unwrap_or_default();
        let words = if status.message.is_empty() { String::from_utf8_lossy(&body) } else { status.message.into() };
        let (object, message) = (path.to_string(), one_line(&words));
        Err(match (code.as_u16(), status.details["name"].as_str()) {
            // Only a Status that names the object proves that the object is gone; a proxy's 404 does not.
            (404, Some(name)) if path.is_named(name) => Error::NotFound { object },
            (404, None) if Box::pin(self.lacks_crd(path)).await => Error::NotInstalled { resource: path.plural() },
            (409, _) => Error::Conflict { object, message },
            (code, _) => Error::Api { object, code, message },
        })
    }

    /// Whether discovery confirms that the CRD is missing, as a 404 that names no object suggests.
    async fn lacks_crd(&self, path: &Path) -> bool {
        let Some((version, resources)) = path.custom_group() else { return false };
        let lists = async |path: Path, list: &str, is_wanted: &(dyn Fn(&Value) -> bool + Sync)| {
            let document: Value = self.read(&path).await.ok()?.decode().ok()?;
            Some(document[list].as_array()?.iter().any(is_wanted))
        };
        let is_version = |served: &Value| served["groupVersion"] == version;
        let has_version = |group: &Value| group["versions"].as_array().into_iter().flatten().any(is_version);
        match lists(API_GROUPS.all(), "groups", &has_version).await {
            Some(true) => lists(resources, "resources", &|each| each["name"] == path.plural()).await == Some(false),
            served => served.is_some(),
        }
    }

    async fn collect<'a>(&self, path: &'a Path, response: Response<Body>) -> Result<Reply<'a>> {
        let body = response.into_body().collect_bytes().await.map_err(|error| self.unreachable(path, &error))?;
        Ok(Reply { path, body })
    }

    pub(crate) async fn within<T>(
        &self,
        limit: Duration,
        path: &Path,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let late = || std::io::Error::other(format!("nothing came for {limit:.1?}"));
        tokio::time::timeout(limit, work).await.unwrap_or_else(|_| Err(self.unreachable(path, &late())))
    }

    fn unreachable(&self, path: &Path, error: &(dyn std::error::Error + 'static)) -> Error {
        let (server, object) = (self.connection.server.clone(), path.to_string());
        Error::Unreachable { server, object, cause: with_causes(error) }
    }
}

pub(crate) fn named(name: &str) -> ObjectMeta {
    ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() }
}

/// Deletes the object only if it has this UID, and this `resourceVersion` if one is given.
pub(crate) fn delete_if(uid: &str, resource_version: Option<&str>) -> DeleteOptions {
    let preconditions = Preconditions { uid: Some(uid.into()), resource_version: resource_version.map(String::from) };
    DeleteOptions { preconditions: Some(preconditions), ..DeleteOptions::default() }
}

pub(crate) fn timestamp(instant: Instant) -> Timestamp {
    // An `Instant` reaches the year 2262, and a `Timestamp` 9999.
    Timestamp::UNIX_EPOCH + SignedDuration::from_nanos(instant)
}
