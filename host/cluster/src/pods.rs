//! Pod operations that survive conflicts and lost replies, and never touch another pod of the same name.
//!
//! Pods are JSON here, so that fields newer than this build pass through.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use k8s_openapi::api::policy::v1::Eviction;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use crate::api::{Client, NODES, PODS, Path, Write, delete_if, named};
use crate::objects::{MANAGER, Meta, PodId};
use crate::{Error, Result, fail, found};

pub struct Pods<'a>(pub &'a Client);

impl Pods<'_> {
    /// Creates the pod in its own namespace, else the client's. An unknown field is an error.
    pub async fn create(&self, mut pod: Value) -> Result<Value> {
        if !pod["metadata"].is_object() || pod.get("kind").is_some_and(|kind| kind != "Pod") {
            fail!("expected one Pod, with its metadata");
        }
        // Generate the name here, not on the server, so that the pod can be looked up if the reply is lost.
        if let (None, Some(prefix)) = (pod["metadata"]["name"].as_str(), pod["metadata"]["generateName"].as_str()) {
            let suffix: String = std::iter::repeat_with(|| fastrand::digit(36)).take(5).collect();
            pod["metadata"]["name"] = format!("{prefix:.58}{suffix}").into();
        }
        let text = |field: &str| pod["metadata"][field].as_str();
        let id = PodId::new(text("namespace").unwrap_or(self.0.namespace()), text("name").unwrap_or_default());
        // A random field manager tells our pod from another of the same name, without adding a label or annotation.
        let manager = format!("{MANAGER}-{:08x}", fastrand::u32(..));
        let pods = PODS.within(&id.namespace).with("fieldValidation", "Strict").with("fieldManager", &manager);
        let (path, is_retry) = (Path::pod(&id), AtomicBool::new(false));
        let attempt = || async {
            // Read before posting again: if the stored pod filled a quota, a POST gets a quota error, not a conflict.
            if is_retry.swap(true, Relaxed)
                && let Some(existing) = found(self.0.read(&path).await)?
            {
                if existing.managers()?.iter().any(|each| each.name == manager) {
                    return existing.decode();
                }
                fail!("pod {id} exists already; delete it or choose another name");
            }
            self.0.write(Write::Create, &pods, &pod).await?.decode()
        };
        self.0.retry(attempt).await
    }

    pub async fn get(&self, id: &PodId) -> Result<Value> {
        let uid = first_uid(id);
        self.0.retry(|| self.read(id, &uid)).await
    }

    /// Succeeds if the pod is on `node` afterwards, whoever put it there.
    pub async fn bind(&self, id: &PodId, node: &str) -> Result<()> {
        let (target, uid) = (NODES.named(node).metadata_only(true), first_uid(id));
        self.0.fetch(&target).await?;
        let attempt = || async {
            let pod = self.read(id, &uid).await?;
            match pod["spec"]["nodeName"].as_str() {
                Some(bound) if bound == node => Ok(()),
                Some(other) => fail!("pod {id} is bound to node {other} already"),
                None => self.create_binding(id, node, ObjectMeta { uid: uid.get().cloned(), ..named(&id.name) }).await,
            }
        };
        self.0.retry(attempt).await
    }

    /// Posts an Eviction, with no retry. False if the pod is gone already.
    pub(crate) async fn evict(&self, pod: &reeve_engine::Pod) -> Result<bool> {
        let path = PODS.within(&pod.namespace).named(&pod.name).subresource("eviction");
        let eviction = Eviction { metadata: named(&pod.name), delete_options: Some(delete_if(&pod.uid, None)) };
        match self.0.write(Write::Create, &path, &eviction).await {
            // A conflict means another UID.
            Err(Error::NotFound { .. } | Error::Conflict { .. }) => Ok(false),
            evicted => evicted.map(|_| true),
        }
    }

    /// Posts a Binding, with no retry. The API server copies annotations in `metadata` onto the pod in the same write.
    pub(crate) async fn create_binding(&self, id: &PodId, node: &str, metadata: ObjectMeta) -> Result<()> {
        let binding = json!({"metadata": metadata, "target": {"kind": "Node", "name": node}});
        self.0.write(Write::Create, &Path::pod(id).subresource("binding"), &binding).await.map(drop)
    }

    /// With no `grace`, the pod's own grace period applies. `grace` is rounded up to whole seconds.
    pub async fn delete(&self, id: &PodId, grace: Option<Duration>) -> Result<()> {
        let pod = self.get(id).await?;
        let mut options = delete_if(pod["metadata"]["uid"].as_str().unwrap_or_default(), None);
        options.grace_period_seconds = grace.map(|grace| grace.as_secs_f64().ceil() as i64);
        let attempt = || async {
            match self.0.write(Write::Delete, &Path::pod(id), &options).await {
                // Either way the pod that was read is gone.
                Err(Error::NotFound { .. } | Error::Conflict { .. }) if self.is_gone(id, &pod).await? => Ok(()),
                other => other.map(drop),
            }
        };
        self.0.retry(attempt).await
    }

    /// Merges `status` into the pod's, conditions by type, and returns the pod.
    pub async fn set_status(&self, id: &PodId, status: &Value) -> Result<Value> {
        if !status.is_object() {
            fail!("expected a pod's status: a map with fields such as phase or conditions");
        }
        let (uid, path) = (first_uid(id), Path::pod(id).subresource("status").with("fieldValidation", "Strict"));
        let attempt = || async {
            let pod = self.read(id, &uid).await?;
            if has_status(&pod["status"], status) {
                return Ok(pod);
            }
            let patch = json!({"metadata": {"resourceVersion": pod["metadata"]["resourceVersion"]}, "status": status});
            self.0.write(Write::StrategicMerge, &path, &patch).await?.decode()
        };
        self.0.retry(attempt).await
    }

    async fn is_gone(&self, id: &PodId, pod: &Value) -> Result<bool> {
        let now = self.0.get::<Meta>(&Path::pod(id).metadata_only(true)).await?;
        Ok(now.is_none_or(|now| pod["metadata"]["uid"] != *now.uid))
    }

    /// Reads the pod, and fails unless its UID is `uid`. If `uid` is unset, this read sets it.
    async fn read(&self, id: &PodId, uid: &OnceLock<String>) -> Result<Value> {
        let pod: Value = self.0.read(&Path::pod(id)).await?.decode()?;
        let actual = pod["metadata"]["uid"].as_str().unwrap_or_default();
        match uid.get_or_init(|| actual.into()) {
            expected if expected == actual => Ok(pod),
            expected => fail!("pod {id} with UID {expected} is gone; a namesake has UID {actual}"),
        }
    }
}

fn first_uid(id: &PodId) -> OnceLock<String> {
    id.uid.clone().map(OnceLock::from).unwrap_or_default()
}

/// Whether merging `wanted` into `status` would change nothing.
fn has_status(status: &Value, wanted: &Value) -> bool {
    let has_fields = |actual: &Value, wanted: &Value| {
        wanted.as_object().is_some_and(|fields| fields.iter().all(|(name, value)| actual[name] == *value))
    };
    let has_condition =
        |wanted| status["conditions"].as_array().into_iter().flatten().any(|each| has_fields(each, wanted));
    wanted.as_object().into_iter().flatten().all(|(name, value)| match value {
        Value::Array(conditions) if name == "conditions" => conditions.iter().all(has_condition),
        _ => status[name] == *value,
    })
}
