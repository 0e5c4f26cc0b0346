//! Policy objects. The leader loads each spec and records a revision in the status; every host follows the status.

mod backup;
pub(crate) mod config_map;
pub(crate) mod fetch;
pub(crate) mod follow;
pub(crate) mod history;
mod manifest;
pub(crate) mod next;
mod oci;
mod pulled_copy;
pub(crate) mod reconciler;
pub(crate) mod rollout;
pub(crate) mod spec;
pub(crate) mod status;

use std::collections::BTreeMap;

use kube::Resource;
use reeve_engine::{Kind, Text};
use serde::Serialize;
use serde_json::{Value, json};

use crate::api::{Client, POLICIES, Path, Subject, Write};
use crate::objects::{MANAGER, Meta, Object, Reduced};
use crate::{Error, Result, found, refuse};

pub(crate) use backup::Backup;
pub(crate) use follow::Follower;
pub use follow::load;
pub(crate) use history::Attribution;
pub use manifest::of_manifest;
pub(crate) use rollout::Rollout;
pub use rollout::{Bound, RolloutSpec, Step};
pub(crate) use spec::{ModuleSource, PolicyObject, Spec};
pub use spec::{Oci, crd};
pub(crate) use status::{Condition, PinnedRevision, READY, Reason, Status, USED};

/// The fields of a Policy object that reeve keeps in memory.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Policy {
    pub name: Text,
    pub uid: Text,
    pub resource_version: Text,
    pub generation: i64,
    /// The annotations by which Helm knows its own objects.
    pub helm_annotations: BTreeMap<String, String>,
    pub spec: Spec,
    pub status: Status,
}

impl Reduced for Policy {
    type Spec = Spec;
    type Status = Status;

    fn reduce(Object { metadata, spec, status }: Object<Spec, Status>) -> Self {
        let Meta { name, uid, resource_version, generation, annotations, .. } = metadata;
        let helms = annotations.iter().filter(|(key, _)| key.starts_with("meta.helm.sh/"));
        let helm_annotations = helms.map(|(key, value)| (key.to_string(), value.to_string())).collect();
        Self { name, uid, resource_version, generation, helm_annotations, spec, status }
    }
}

impl Policy {
    pub fn subject(&self) -> Subject {
        Subject::new(&PolicyObject::api_version(&()), "Policy", &self.name, &self.uid)
    }

    /// Whether the leader has yet to write a status.
    pub fn is_new(&self) -> bool {
        self.status.observed_generation == 0 && self.status.current.is_none()
    }

    /// The named condition, unless it is about an older generation.
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|it| it.r#type == name && it.observed_generation == Some(self.generation))
    }

    /// Why the spec is not in force. None if the Policy is ready, and something asks it.
    pub fn problem(&self) -> Option<String> {
        match self.condition(READY) {
            Some(ready) => {
                let unmet = Some(ready).into_iter().chain(self.condition(USED)).find(|it| it.status != "True");
                unmet.map(|unmet| format!("{}: {}", unmet.reason, unmet.message))
            }
            None => Some("no controller has reported on its spec yet; see the controller's log".into()),
        }
    }

    /// Whether the spec or any revision of the status is in this ConfigMap.
    pub fn names(&self, config_map: &str) -> bool {
        self.status.names(config_map) || self.spec.source.config_map() == Some(config_map)
    }

    pub async fn read(client: &Client, kind: Kind) -> Result<Option<Self>> {
        found(client.fetch(&POLICIES.named(kind.name())).await)?.map(|reply| reply.reduce()).transpose()
    }

    /// Helm does not upgrade CRDs, and an old CRD would silently drop the fields that it lacks. So each write is strict.
    async fn write(client: &Client, how: Write, path: Path, body: &impl Serialize) -> Result<Self> {
        match client.write(how, &path.with("fieldValidation", "Strict"), body).await {
            Err(Error::Api { code: 400, message, .. }) if message.contains("unknown field") => refuse!(
                "the CRD policies.reeve.dev is older than this reeve; update it with \
                 `reeve crds | kubectl apply --server-side --force-conflicts -f -` ({message})"
            ),
            reply => reply?.reduce(),
        }
    }

    /// Lets `edit` change the JSON of the stored Policy, or of a new one. Returns the Policy before and after.
    pub async fn update(client: &Client, kind: Kind, edit: impl FnOnce(&Self, &mut Value)) -> Result<[Self; 2]> {
        let (path, new) = (POLICIES.named(kind.name()), json!(PolicyObject::new(kind.name(), Spec::default())));
        let (stored, mut object, how, target) = match found(client.read(&path).await)? {
            Some(reply) => (reply.reduce()?, reply.decode()?, Write::Replace, path.clone()),
            None => (Self::default(), new, Write::Create, POLICIES.all()),
        };
        edit(&stored, &mut object);
        Ok([stored, Self::write(client, how, target, &object).await?])
    }

    /// The spec is atomic, so whoever has written to it last owns all of it, and Helm 4 would fail on a conflict. This gives
    /// up reeve's ownership, but not during a suspension, which an upgrade must not end in silence.
    pub async fn release_spec(client: &Client, kind: Kind) -> Result<()> {
        let path = POLICIES.named(kind.name());
        let attempt = || async {
            let object: Value = client.read(&path).await?.decode()?;
            let mut entries = object["metadata"]["managedFields"].as_array().cloned().unwrap_or_default();
            if object["spec"]["suspend"] == true
                || object["metadata"]["annotations"]["meta.helm.sh/release-name"].is_null()
            {
                return Ok(());
            }
            let ours = entries.iter_mut().filter(|entry| entry["manager"] == MANAGER);
            ours.filter_map(|entry| entry["fieldsV1"].as_object_mut()).for_each(|fields| drop(fields.remove("f:spec")));
            let metadata = json!({"resourceVersion": object["metadata"]["resourceVersion"], "managedFields": entries});
            client.write(Write::Merge, &path, &json!({"metadata": metadata})).await.map(drop)
        };
        client.retry(attempt).await
    }

    /// Fails if the object has changed since it was read.
    pub async fn write_status(&self, client: &Client, status: &Status) -> Result<()> {
        // Send the whole object. If labels or annotations were left out, the server would keep them but forget their
        // field manager, and a server-side apply could then never remove them.
        let path = POLICIES.named(&self.name);
        let mut object: Value = client.read(&path).await?.decode()?;
        (object["metadata"]["resourceVersion"], object["status"]) = (json!(self.resource_version), json!(status));
        Self::write(client, Write::Replace, path.subresource("status"), &object).await.map(drop)
    }
}
