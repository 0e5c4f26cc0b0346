//! A pod as it is created, and how it is rewritten to ask in reeve's resources. No I/O.

use std::collections::BTreeMap;

use reeve_engine::gpu_request::{Container, Request, Shares};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::gpushare::COUNT;
use super::{GpuResource, Pod, Reduced, Unit, quantity};

/// The annotation with what a translated pod first asked for.
const WRITTEN: &str = "reeve.dev/gpu-request";
const OWN_LIMITS: [&str; 3] = ["aliyun.com/gpu-mem", "reeve.dev/gpu-percent", COUNT];
/// The taint of GPU nodes. Kubernetes adds its toleration only to a pod that asks for NVIDIA's resource.
const GPU_TAINT: &str = "nvidia.com/gpu";
/// Schedulers that a pod names only to get a GPU, or by default.
const REPLACED_SCHEDULERS: [&str; 4] = ["", "default-scheduler", "hami-scheduler", "kai-scheduler"];

#[derive(Clone)]
pub(crate) struct NewPod {
    pub json: Value,
    pub reduced: Pod,
}

/// The value of [`WRITTEN`].
#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Written {
    /// The limits that were replaced, by container.
    pub limits: BTreeMap<String, Map<String, Value>>,
    /// The label [`COUNT`].
    count: Option<String>,
    scheduler_name: Option<String>,
}

impl Written {
    pub fn of(pod: &Pod) -> Option<Self> {
        serde_json::from_str(pod.annotation(WRITTEN)?).ok()
    }
}

/// `spec.containers`, and then the init containers.
fn containers_mut(pod: &mut Value) -> impl Iterator<Item = &mut Value> {
    let mut lists = Vec::from_iter(pod["spec"].as_object_mut().into_iter().flatten());
    lists.retain(|(name, _)| ["containers", "initContainers"].contains(&name.as_str()));
    lists.sort_by_key(|(name, _)| name.len());
    lists.into_iter().filter_map(|(_, list)| list.as_array_mut()).flatten()
}

/// Takes the limits that `is_taken` out of a container, with their requests.
fn take_limits(container: &mut Value, is_taken: impl Fn(&str) -> bool) -> Map<String, Value> {
    let mut take = |list| {
        let Some(list) = container.pointer_mut(list).and_then(Value::as_object_mut) else { return Map::new() };
        let (taken, kept) = std::mem::take(list).into_iter().partition(|(name, _)| is_taken(name));
        *list = kept;
        taken
    };
    take("/resources/requests");
    take("/resources/limits")
}

fn set_limit(container: &mut Value, name: &str, amount: &Value) {
    ["limits", "requests"].iter().for_each(|list| container["resources"][list][name] = amount.clone());
}

impl NewPod {
    /// An error says what is wrong with `json`. Once this has passed, the fields that are changed here have their types.
    pub fn new(mut json: Value) -> Result<Self, String> {
        let is_map = |value: &Value| value.is_object() || value.is_null();
        let has_maps = |it: &mut Value| {
            it.is_object()
                && [&it["resources"], &it["resources"]["limits"], &it["resources"]["requests"]].into_iter().all(is_map)
        };
        if !json["spec"].is_object() || !json["metadata"].is_object() || !containers_mut(&mut json).all(has_maps) {
            return Err("the pod's metadata, spec or containers are no maps".into());
        }
        let reduced = Pod::reduce(
            serde_json::from_str(&json.to_string()).map_err(|error| format!("the pod is unreadable: {error}"))?,
        );
        Ok(Self { json, reduced })
    }

    /// A stored pod as its owner would create it again.
    pub fn into_first_written(mut self) -> Result<Self, String> {
        self.json["spec"]["nodeName"] = "".into();
        if let Some(Written { limits, count, .. }) = Written::of(&self.reduced) {
            for container in containers_mut(&mut self.json) {
                take_limits(container, |name| OWN_LIMITS.contains(&name));
                let written = container["name"].as_str().and_then(|name| limits.get(name));
                written.into_iter().flatten().for_each(|(name, amount)| set_limit(container, name, amount));
            }
            self.json["metadata"]["labels"][COUNT] = count.into();
            self.json["metadata"]["labels"]
                .as_object_mut()
                .into_iter()
                .for_each(|labels| labels.retain(|_, it| !it.is_null()));
        }
        Self::new(self.json)
    }

    pub fn containers(&self) -> Vec<Container> {
        let read = |container: &Value, is_init: bool| {
            let limits = container["resources"]["limits"].as_object().into_iter().flatten();
            let limits = BTreeMap::from_iter(
                limits.filter_map(|(name, amount)| Some((name.as_str().into(), quantity(amount)?))),
            );
            let (name, init) = (
                container["name"].as_str().unwrap_or_default().into(),
                is_init && container["restartPolicy"] != "Always",
            );
            Container { name, init, limits: limits.into_iter().collect() }
        };
        let list = |name: &str| self.json["spec"][name].as_array().into_iter().flatten();
        list("containers").map(|it| read(it, false)).chain(list("initContainers").map(|it| read(it, true))).collect()
    }

    /// The pod that asks for `request`, and warnings about what had to change. An error says why that cannot be honoured.
    pub fn translated(&self, request: &Request, unit: Unit, scheduler: &str) -> Result<(Self, Vec<String>), String> {
        let (mut json, mut warnings) = (self.json.clone(), Vec::new());
        let count = json["metadata"]["labels"][COUNT].as_str().map(String::from);
        let (limits, mut is_changed) = replace_limits(&mut json, request, unit, &mut warnings);
        if count.as_deref().unwrap_or("1").parse::<u32>().map(|count| count.max(1)) != Ok(request.gpus) {
            (json["metadata"]["labels"][COUNT], is_changed) = (request.gpus.to_string().into(), true);
        }
        if is_changed && self.reduced.node.is_some() {
            return Err(
                "a pod that sets nodeName skips the scheduler, which chooses its GPUs; use a nodeSelector".into()
            );
        }
        let named = json["spec"]["schedulerName"].as_str().unwrap_or_default().to_owned();
        let is_replaced = named != scheduler && REPLACED_SCHEDULERS.contains(&&*named);
        if is_replaced {
            json["spec"]["schedulerName"] = scheduler.into();
        } else if named != scheduler && is_changed {
            warnings.push(format!("the pod keeps its scheduler {named}, which must call reeve's extender"));
        }
        if is_changed || is_replaced && !named.is_empty() && named != REPLACED_SCHEDULERS[1] {
            let written = Written { limits, count, scheduler_name: is_replaced.then_some(named) };
            json["metadata"]["annotations"][WRITTEN] = json!(written).to_string().into();
        }
        if !self.reduced.tolerates(GPU_TAINT, "present", "NoSchedule") {
            let mut tolerations = json["spec"]["tolerations"].as_array().cloned().unwrap_or_default();
            tolerations.push(json!({"key": GPU_TAINT, "operator": "Exists", "effect": "NoSchedule"}));
            json["spec"]["tolerations"] = tolerations.into();
        }
        Ok((Self::new(json)?, warnings))
    }
}

/// Returns the limits that the request stands for, by container, and whether any has changed.
fn replace_limits(
    pod: &mut Value,
    Request { gpus, shares, replaces, .. }: &Request,
    unit: Unit,
    warnings: &mut Vec<String>,
) -> (BTreeMap<String, Map<String, Value>>, bool) {
    let (resource, amounts, each) = match shares {
        Shares::Percent(amounts) => (GpuResource::Percent.to_string(), amounts, 1),
        Shares::Mebibytes(amounts) => (GpuResource::Memory.to_string(), amounts, unit.mebibytes()),
    };
    let (mut written, mut is_changed) = (BTreeMap::new(), false);
    for (container, amount) in containers_mut(pod).zip(amounts) {
        let (before, total) = (container.clone(), amount.div_ceil(each).saturating_mul((*gpus).into()));
        let name = before["name"].as_str().unwrap_or_default();
        let taken = take_limits(container, |name| OWN_LIMITS.contains(&name) || replaces.iter().any(|it| it == name));
        if taken.len() == usize::from(total > 0)
            && (total == 0 || taken.get(&resource).and_then(quantity) == Some(total as f64))
        {
            *container = before.clone();
        } else {
            is_changed = true;
            (total > 0).then(|| set_limit(container, &resource, &total.to_string().into()));
            let rounded =
                || format!("container {name} gets {} {unit:?} of each GPU for its {amount} MiB", amount.div_ceil(each));
            warnings.extend((amount % each != 0).then(rounded));
        }
        written.extend((!taken.is_empty()).then(|| (name.into(), taken)));
    }
    (written, is_changed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_in_place_of_a_map_is_an_error() {
        for container in [json!([]), json!({"resources": []}), json!({"resources": {"limits": []}})] {
            assert!(NewPod::new(json!({"metadata": {}, "spec": {"containers": [container]}})).is_err());
        }
        assert!(NewPod::new(json!({"metadata": {"labels": []}, "spec": {}})).is_err());
    }
}
