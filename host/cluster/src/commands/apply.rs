//! `reeve policy apply`: writes a spec, and waits until the leader reports on it.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::Resource;
use reeve_engine::signature::Provenance;
use reeve_engine::{Builtin, Kind, RawModule, Settings, syntax};
use serde_json::{Value, json};

use super::access::{read, require_rollouts, user};
use super::status;
use super::wait::Wait;
use crate::api::election::DEFAULT_LEASE;
use crate::api::types::delete_if;
use crate::api::{CONFIG_MAPS, Client, LEASES, POLICIES, Write};
use crate::error::{Error, Result, found};
use crate::objects::Meta;
use crate::policy::attribution::{APPLIED, Applied, CHANGE_CAUSE};
use crate::policy::config_map::{ModuleConfigMap, Stored};
use crate::policy::history::Attribution;
use crate::policy::object::Policy;
use crate::policy::spec::{ModuleSource, PolicyObject, Spec};
use crate::policy::status::{Reason, Status};
use crate::policy::{Oci, Rollout};

const UPLOAD_OF: &str = "reeve.dev/upload-of";

/// A spec for one kind's Policy, with the ConfigMap that it needs.
pub struct Candidate {
    kind: Kind,
    spec: Spec,
    upload: Option<ModuleConfigMap>,
    reason: String,
}

impl Candidate {
    /// [`Error::Refused`] if the module is too big for a ConfigMap, even when compressed.
    pub fn module(kind: Kind, settings: Settings, module: RawModule) -> Result<Self> {
        if let Provenance::Builtin(builtin) = module.provenance {
            let name = (builtin == Builtin::Cel).then(|| builtin.name().into());
            return Ok(Self::new(kind, settings, ModuleSource::Builtin { name }, None));
        }
        let upload = ModuleConfigMap::new(&format!("reeve-{kind}"), Stored::pack(module)?);
        Ok(Self::new(kind, settings, upload.source(), Some(upload)))
    }

    pub fn oci(kind: Kind, settings: Settings, artifact: Oci) -> Result<Self> {
        artifact.parsed()?;
        Ok(Self::new(kind, settings, ModuleSource::Oci(artifact), None))
    }

    fn new(kind: Kind, settings: Settings, source: ModuleSource, upload: Option<ModuleConfigMap>) -> Self {
        let settings = settings.into_iter().map(|(name, value)| (name, value.into())).collect();
        Self { kind, spec: Spec { source, settings, ..Spec::default() }, upload, reason: String::new() }
    }

    /// Without one, [`apply`](Self::apply) keeps the rollout that the Policy has.
    pub fn with_rollout(mut self, rollout: &Rollout) -> Result<Self> {
        self.spec.rollout = Some(json!(rollout));
        self.spec.rollout().map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(self)
    }

    /// For the history.
    pub fn with_reason(self, reason: &str) -> Self {
        Self { reason: syntax::one_line(reason), ..self }
    }

    /// The objects to keep in Git.
    pub fn objects(&self, namespace: Option<&str>) -> Vec<Value> {
        let mut config_map = self.upload.as_ref().map(|upload| upload.object.clone());
        if let Some(config_map) = &mut config_map {
            config_map.metadata.namespace = namespace.map(String::from);
        }
        let mut policy = PolicyObject::new(self.kind.name(), self.spec.clone());
        policy.metadata.annotations =
            (!self.reason.is_empty()).then(|| [(CHANGE_CAUSE.into(), self.reason.clone())].into());
        config_map.map(|config_map| json!(config_map)).into_iter().chain([json!(policy)]).collect()
    }

    /// Whether a rollout will govern it: its own, or the one that the Policy has.
    pub async fn has_rollout(&self, client: &Client) -> Result<bool> {
        Ok(self.spec.rollout.is_some()
            || read(client, self.kind).await?.is_some_and(|stored| stored.spec.rollout.is_some()))
    }

    /// Returns the leader's message once the revision is in force everywhere, or waits at a step to be promoted.
    /// [`Error::Refused`] if it is refused, held or undone.
    /// `progress` is told of each step that has a wait.
    pub async fn apply(&self, client: &Client, patience: Duration, progress: &(dyn Fn(&str) + Sync)) -> Result<String> {
        // Without the CRD this fails before anything is uploaded.
        let stored = read(client, self.kind).await?;
        if self.spec.rollout.is_some() || matches!(self.spec.source, ModuleSource::Builtin { name: Some(_) }) {
            require_rollouts(client, self.kind, stored.as_ref()).await?;
        }
        let upload = self.upload.clone().map(|upload| upload.labelled(UPLOAD_OF, self.kind));
        if let Some(upload) = &upload {
            check_namespace(client).await?;
            upload.create(client).await?;
        }
        let by = Attribution { author: user(client).await, reason: self.reason.clone() };
        let applied = client.retry(|| self.write(client, &by)).await?;
        if let Err(error) = self.tidy(client, &applied, upload.as_ref()).await {
            tracing::warn!(%error, "an earlier upload may be left behind");
        }
        let wait = Wait { client, kind: self.kind, written: &applied, patience };
        wait.outcome(wait.through_the_steps(progress).await?, &[Reason::Running, Reason::Paused])
    }

    async fn write(&self, client: &Client, by: &Attribution) -> Result<Policy> {
        let path = POLICIES.named(self.kind.name());
        let applied = |spec: &Spec| json!(Applied { spec_digest: spec.digest(), by: by.clone() }).to_string();
        let Some(reply) = found(client.read(&path).await)? else {
            let mut object = PolicyObject::new(self.kind.name(), self.spec.clone());
            object.metadata.annotations = Some([(APPLIED.into(), applied(&self.spec))].into());
            return client.write(Write::Create, &POLICIES.all(), &object).await?.reduce();
        };
        let (stored, mut object): (Policy, Value) = (reply.reduce()?, reply.decode()?);
        let mut rollout = self.spec.rollout.clone().or(stored.spec.rollout.clone());
        // No flag gives this bound, so new steps must not drop it.
        let max_failed = stored.spec.rollout().ok().flatten().and_then(|rollout| rollout.max_failed);
        if let (Some(Value::Object(fields)), Some(bound)) = (&mut rollout, max_failed) {
            fields.entry("maxFailed").or_insert(bound.into());
        }
        let spec = Spec { rollout, suspend: stored.spec.suspend, ..self.spec.clone() };
        object["metadata"]["annotations"][APPLIED] = applied(&spec).into();
        object["spec"] = json!(spec);
        let written: Policy = client.write(Write::Replace, &path, &object).await?.reduce()?;
        if written.status.spec_digest == Some(spec.digest()) || written.generation == stored.generation {
            // The same spec, applied on purpose: that ends a rollback, resolves a tag again, and repeats a trial.
            let mut status = Status { rolled_back_generation: None, conditions: Vec::new(), ..written.status.clone() };
            status.rollout.take_if(|rollout| !rollout.is_under_way());
            written.write_status(client, &status).await?;
        }
        Ok(written)
    }

    /// Deletes earlier uploads, of which the controller has its own copies, and ties this one to the Policy.
    async fn tidy(&self, client: &Client, applied: &Policy, upload: Option<&ModuleConfigMap>) -> Result<()> {
        let all = CONFIG_MAPS.within(client.namespace()).metadata_only(true);
        let uploads = all.clone().with("labelSelector", &format!("{UPLOAD_OF}={}", self.kind));
        for each in client.list::<Meta>(&uploads, |_| true).await? {
            let path = all.clone().named(&each.name);
            if upload.is_some_and(|upload| *upload.name == *each.name) {
                let owner = OwnerReference {
                    api_version: PolicyObject::api_version(&()).into(),
                    kind: "Policy".into(),
                    name: self.kind.to_string(),
                    uid: applied.uid.to_string(),
                    ..OwnerReference::default()
                };
                client.write(Write::Merge, &path, &json!({"metadata": {"ownerReferences": [owner]}})).await?;
            } else if !each.owner_references.is_empty() {
                // One without an owner belongs to an apply that is still under way.
                found(client.write(Write::Delete, &path, &delete_if(&each.uid, None)).await)?;
            }
        }
        Ok(())
    }
}

/// The leader reads only its own namespace, so an upload to another is refused here. Without the right to list
/// Leases this finds nothing, and the leader reports the missing ConfigMap instead.
async fn check_namespace(client: &Client) -> Result<()> {
    let leases = LEASES.all().with_field("metadata.name", DEFAULT_LEASE);
    let mut led = Vec::new();
    for lease in client.list::<Meta>(&leases.metadata_only(true), |_| true).await.unwrap_or_default() {
        let leader = status::leader(client, &lease.namespace, &lease.name).await;
        led.extend(leader.ok().flatten().filter(|leader| !leader.lapsed).map(|_| lease.namespace));
    }
    match led.first().filter(|_| led.iter().all(|namespace| **namespace != *client.namespace())) {
        Some(other) => Err(Error::Invalid(format!("the controller runs in another namespace; pass -n {other}"))),
        None => Ok(()),
    }
}
