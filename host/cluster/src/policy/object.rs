//! What is kept of a Policy.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::Resource;
use reeve_engine::Text;
use serde_json::{Value, json};

use super::spec::{PolicyObject, Spec};
use super::status::{ConditionExt, READY, Status};
use crate::api::events::Subject;
use crate::api::{Client, POLICIES, Write};
use crate::error::Result;
use crate::objects::{Meta, Object, Reduced};

#[derive(Default, PartialEq)]
pub(crate) struct Policy {
    pub name: Text,
    pub uid: Text,
    pub resource_version: Text,
    pub generation: i64,
    pub spec: Spec,
    pub status: Status,
}

impl Reduced for Policy {
    type Spec = Spec;
    type Status = Status;

    fn reduce(Object { metadata, spec, status }: Object<Spec, Status>) -> Self {
        let Meta { name, uid, resource_version, generation, .. } = metadata;
        Self { name, uid, resource_version, generation, spec, status }
    }
}

impl Policy {
    pub fn subject(&self) -> Subject {
        Subject::new(&PolicyObject::api_version(&()), "Policy", &self.name, &self.uid)
    }

    /// The condition, if it speaks of the present spec.
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|it| it.type_ == name && it.observed_generation == Some(self.generation))
    }

    /// Why the spec does not run.
    pub fn problem(&self) -> Option<String> {
        match self.condition(READY) {
            Some(ready) => (!ready.is_true()).then(|| format!("{}: {}", ready.reason, ready.message)),
            None => Some("no controller has looked at its spec yet".into()),
        }
    }

    /// Fails if the object has changed since it was read.
    pub async fn write_status(&self, client: &Client, status: &Status) -> Result<()> {
        // Sent whole. Of labels and annotations that are left out, the server keeps the value but forgets the owner,
        // and a server-side apply could then never remove them.
        let path = POLICIES.named(&self.name);
        let mut object: Value = client.read(&path).await?.decode()?;
        (object["metadata"]["resourceVersion"], object["status"]) = (json!(self.resource_version), json!(status));
        client.write(Write::Replace, &path.subresource("status"), &object).await.map(drop)
    }
}
