//! What is kept of a ResourceQuota. The API server counts each resource alone, so a pod could escape a quota on GPUs by
//! asking for another resource.

use std::collections::BTreeMap;
use std::sync::Arc;

use reeve_engine::Text;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Object, Reduced, null_as_default};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quota {
    pub namespace: Text,
    name: Text,
    /// The keys of `spec.hard`.
    limited: Vec<String>,
    /// None for a quota that covers every pod.
    scope: Option<[Value; 2]>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    #[serde(deserialize_with = "null_as_default")]
    hard: BTreeMap<String, IgnoredAny>,
    scopes: Value,
    scope_selector: Value,
}

impl Reduced for Quota {
    type Spec = Spec;
    type Status = IgnoredAny;

    fn reduce(Object { metadata, spec, .. }: Object<Spec>) -> Self {
        let scope = Some([spec.scopes, spec.scope_selector]).filter(|parts| !parts.iter().all(Value::is_null));
        Self { namespace: metadata.namespace, name: metadata.name, limited: spec.hard.into_keys().collect(), scope }
    }
}

/// Why a pod may not ask for `resource`: one of its namespace's `quotas` limits GPUs by a resource that `is_other_spelling`,
/// and none limits `resource` for the same pods.
pub(crate) fn escaped(
    quotas: &[Arc<Quota>],
    resource: &str,
    is_other_spelling: impl Fn(&str) -> bool,
) -> Option<String> {
    let wanted = format!("requests.{resource}");
    let covers = |other: &Quota, quota: &Quota| {
        other.limited.contains(&wanted) && (other.scope.is_none() || other.scope == quota.scope)
    };
    quotas.iter().filter(|quota| !quotas.iter().any(|other| covers(other, quota))).find_map(|quota| {
        let limits_gpus =
            |key: &&String| is_other_spelling(key.trim_start_matches("requests.").trim_start_matches("limits."));
        let (name, key) = (&quota.name, quota.limited.iter().find(limits_gpus)?);
        Some(format!("ResourceQuota {name} limits {key}, which does not count {resource}; add {wanted} to that quota"))
    })
}

/// Whether `name` is a GPU resource of reeve, NVIDIA or HAMi.
pub(crate) fn is_gpu_resource(name: &str) -> bool {
    ["aliyun.com/gpu-", "reeve.dev/gpu-", "nvidia.com/gpu"].iter().any(|prefix| name.starts_with(prefix))
}
