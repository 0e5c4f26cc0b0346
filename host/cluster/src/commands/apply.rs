//! `reeve policy apply`: writes a spec, and waits until the leader reports on it.

use std::time::Duration;

use futures::future::Either;
use kube::Resource;
use reeve_engine::{Builtin, Kind, Provenance, RawModule, Settings, one_line, yaml};
use serde_json::{Map, Value, json};

use super::wait::{Wait, user};
use super::{control, status};
use crate::api::election::DEFAULT_LEASE;
use crate::api::{CONFIG_MAPS, Client, LEASES, Write};
use crate::objects::Meta;
use crate::policy::config_map::{ModuleConfigMap, StoredModule, UPLOAD_OF};
use crate::policy::history::{APPLIED, Applied, CHANGE_CAUSE};
use crate::policy::{Attribution, ModuleSource, Oci, Policy, PolicyObject, Reason, RolloutSpec, Spec, Status};
use crate::{Error, Result, found};

/// A module's bytes, or its reference in a registry.
type Module = Either<RawModule, Oci>;

/// A new spec for one kind's Policy, with the ConfigMap that it needs.
pub struct NewSpec {
    pub kind: Kind,
    spec: Spec,
    upload: Option<ModuleConfigMap>,
    /// Why the spec is applied, for the history.
    pub reason: String,
    /// The user has approved the revision, so the default hold does not stop it. A Policy's own `maxChanged` does.
    pub is_approved: bool,
}

impl NewSpec {
    /// The stored Policy keeps each field of its `spec.rollout` that `rollout` does not set.
    /// [`Error::Refused`] if the settings, or a module for a ConfigMap, are too large.
    pub fn new(kind: Kind, module: Module, settings: Settings, rollout: Option<&RolloutSpec>) -> Result<Self> {
        let mut upload = None;
        let source = match module {
            Either::Right(artifact) => artifact.parsed().map(|_| ModuleSource::Oci(artifact))?,
            Either::Left(RawModule { provenance: Provenance::Builtin(builtin), .. }) => {
                ModuleSource::Builtin { name: (builtin == Builtin::Cel).then(|| builtin.name().into()) }
            }
            Either::Left(module) => {
                upload.insert(ModuleConfigMap::new(UPLOAD_OF, kind, StoredModule::pack(module)?)).source()
            }
        };
        let settings = settings.into_iter().map(|(name, value)| (name, value.into())).collect();
        let spec = Spec { source, settings, rollout: rollout.map(|rollout| json!(rollout)), suspend: None };
        spec.rollout().map_err(|error| Error::Invalid(error.to_string()))?;
        spec.check_size()?;
        Ok(Self { kind, spec, upload, reason: String::new(), is_approved: false })
    }

    /// The objects to keep in Git.
    pub fn objects(&self, namespace: Option<&str>) -> Vec<Value> {
        let mut config_map = self.upload.as_ref().map(ModuleConfigMap::object);
        config_map.iter_mut().for_each(|config_map| config_map.metadata.namespace = namespace.map(String::from));
        let mut policy = PolicyObject::new(self.kind.name(), self.spec.clone());
        for setting in policy.spec.settings.values_mut() {
            // A list is easier to review than its JSON, and gives the policy the same text.
            let list = setting.as_str().and_then(|text| text.parse::<Value>().ok()).filter(yaml::is_list_of_maps);
            if let Some(list) = list.filter(|list| setting.as_str() == Some(&list.to_string())) {
                *setting = list;
            }
        }
        policy.metadata.annotations =
            (!self.reason.is_empty()).then(|| [(CHANGE_CAUSE.into(), one_line(&self.reason))].into());
        config_map.map(|config_map| json!(config_map)).into_iter().chain([json!(policy)]).collect()
    }

    /// Whether the stored Policy has a `rollout`. Without the CRD this fails, before anything is uploaded.
    pub async fn has_stored_rollout(&self, client: &Client) -> Result<bool> {
        Ok(Policy::read(client, self.kind).await?.is_some_and(|stored| stored.spec.rollout.is_some()))
    }

    /// Returns the leader's message once the revision is in force everywhere, or waits at a step to be promoted.
    /// [`Error::Refused`] if the revision is refused, held or undone. `progress` is told of each step that has a wait.
    pub async fn apply(&self, client: &Client, patience: Duration, progress: &(dyn Fn(&str) + Sync)) -> Result<String> {
        if let Some(upload) = &self.upload {
            check_namespace(client).await?;
            upload.create(client).await?;
        }
        let by = Attribution { author: user(client).await, reason: one_line(&self.reason) };
        let applied = client.retry(|| self.write(client, &by)).await?;
        if let Some(upload) = &self.upload
            && let Err(error) = give_to(&applied, upload, client).await
        {
            tracing::warn!(%error, "ConfigMap {} will not be deleted once it is unused", upload.name);
        }
        let wait = Wait { client, kind: self.kind, written: &applied, patience };
        if self.is_approved && applied.spec.rollout().ok().flatten().is_none_or(|rollout| rollout.max_changed.is_none())
        {
            wait.ready().await?;
            control::approve(&wait).await?;
        }
        wait.outcome(wait.through_the_steps(progress).await?, &[Reason::Running, Reason::Paused])
    }

    /// The spec to write in place of `stored`.
    fn replacing(&self, stored: &Spec) -> Spec {
        let fields = [&stored.rollout, &self.spec.rollout].into_iter().flatten().filter_map(Value::as_object).flatten();
        let fields = Map::from_iter(fields.map(|(name, value)| (name.clone(), value.clone())));
        let rollout = (!fields.is_empty()).then_some(fields.into());
        // `suspend` is always written, so that a CRD which lacks it refuses the write.
        Spec { rollout, suspend: Some(stored.is_suspended()), ..self.spec.clone() }
    }

    async fn write(&self, client: &Client, by: &Attribution) -> Result<Policy> {
        let edit = |stored: &Policy, object: &mut Value| {
            let spec = self.replacing(&stored.spec);
            let applied = Applied { spec_digest: spec.digest(), by: by.clone() };
            object["metadata"]["annotations"][APPLIED] = json!(applied).to_string().into();
            object["spec"] = json!(spec);
        };
        let [stored, written] = Policy::update(client, self.kind, edit).await?;
        if written.status.spec_digest == Some(written.spec.digest()) || written.generation == stored.generation {
            // Applying an unchanged spec ends a rollback, resolves the tag again, and repeats the trial.
            let mut status = Status { rolled_back_generation: None, conditions: Vec::new(), ..written.status.clone() };
            status.rollout.take_if(|rollout| !rollout.is_under_way());
            written.write_status(client, &status).await?;
        }
        Policy::release_spec(client, self.kind).await?;
        Ok(written)
    }
}

/// Makes the Policy the owner of the uploaded ConfigMap, so that the leader deletes the upload once it is unused.
async fn give_to(policy: &Policy, upload: &ModuleConfigMap, client: &Client) -> Result<()> {
    let owner =
        json!({"apiVersion": PolicyObject::api_version(&()), "kind": "Policy", "name": policy.name, "uid": policy.uid});
    // The annotation always changes the `resourceVersion`, so a deletion that the leader has already begun fails.
    let patch = json!({"metadata": {"ownerReferences": [owner], "annotations": {APPLIED: policy.resource_version}}});
    let path = CONFIG_MAPS.within(client.namespace()).named(&upload.name).metadata_only(true);
    while found(client.retry(|| client.write(Write::Merge, &path, &patch)).await)?.is_none() {
        upload.create(client).await?;
    }
    Ok(())
}

/// The leader reads only its own namespace, so an upload elsewhere is refused here. Without the right to list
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
