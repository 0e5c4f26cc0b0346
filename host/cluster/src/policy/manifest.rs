//! A Policy as Git holds it, with no cluster.

use k8s_openapi::api::core::v1::ConfigMap;
use reeve_engine::{Builtin, Kind, PolicyFiles};
use serde_json::Value;

use super::config_map::stored_in;
use super::{ModuleSource, PolicyObject};
use crate::api::SavedObjects;
use crate::{Error, Result, refuse};

const FIELDS: [&str; 4] = ["source", "settings", "rollout", "suspend"];

/// What the spec of the one Policy among `objects` names. `limit` is the size of the largest module.
pub fn of_manifest(objects: &SavedObjects, limit: usize) -> Result<PolicyFiles> {
    let [policy] = Vec::from_iter(objects.all("policies"))[..] else {
        refuse!("it must have one Policy, and has {}", objects.all("policies").count())
    };
    let policy: Value = policy.parse().unwrap_or_default();
    let mut fields = policy["spec"].as_object().into_iter().flat_map(|spec| spec.keys());
    if let Some(unknown) = fields.find(|field| !FIELDS.contains(&field.as_str())) {
        refuse!("its spec has the unknown field {unknown:?}; there are {}", FIELDS.join(", "));
    }
    let policy: PolicyObject = serde_json::from_value(policy).map_err(|error| Error::Refused(error.to_string()))?;
    let kind: Kind = policy.metadata.name.unwrap_or_default().parse().map_err(Error::Refused)?;
    policy.spec.check_size().and(policy.spec.rollout())?;
    let module = match &policy.spec.source {
        ModuleSource::Builtin { name } => Builtin::named(kind, name.as_deref()).map_err(Error::Refused)?.module(),
        ModuleSource::ConfigMap { name, key } => {
            let all = objects.all("configmaps").filter_map(|json| serde_json::from_str::<ConfigMap>(json).ok());
            match all.filter(|it| it.metadata.name.as_ref() == Some(name)).find_map(|it| stored_in(it, key)) {
                Some(stored) => stored.unpack(limit)?,
                None => refuse!("it lacks the ConfigMap {name}, with the module under the key {key:?}"),
            }
        }
        ModuleSource::Oci(artifact) => {
            refuse!("its module is in a registry; fetch it with `oras pull {}`", artifact.reference)
        }
        ModuleSource::Unknown(source) => refuse!("this reeve does not know the source {source}"),
    };
    Ok(PolicyFiles { kind, module, settings: policy.spec.settings()? })
}
