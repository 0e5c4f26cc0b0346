//! What is kept of a pod.

use std::collections::BTreeMap;

use reeve_engine::{Instant, Lookup, Text, format_instant, pairs, parse_instant};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::intern::intern;
use super::selector::Term;
use super::toleration::Toleration;
use super::{Compute, GpuResource, Object, Reduced, ResourceList, null_as_default};

/// The soft and the hard limit of a container's GPU memory, in MiB, as NVIDIA's container toolkit reads them.
pub(crate) const LIMIT_VARIABLES: [&str; 2] = ["NVIDIA_GPU_MEMORY_REQUEST", "NVIDIA_GPU_MEMORY_LIMIT"];

/// On a pending pod for which reeve evicts: `NODE,START,END,UID`. A copy of the pod has another UID, and so no claim.
const CLAIM: &str = "reeve.dev/preempting";

#[derive(Clone, Debug, Default, PartialEq, derive_more::Display)]
#[display("{facts}")]
pub(crate) struct Pod {
    pub facts: reeve_engine::Pod,
    pub resource_version: Text,
    /// In bytes, as the API server counts them.
    pub annotations_size: usize,
    pub node: Option<Text>,
    /// The node on which the scheduler or reeve has preempted for this pod. None once the pod is bound.
    pub nominated_node: Option<Text>,
    /// Set if that was reeve, whose nomination nobody clears.
    pub nomination_ends: Option<Instant>,
    /// When reeve last evicted for this pod.
    pub claimed: Option<Instant>,
    /// `preemptionPolicy: Never`.
    pub never_preempts: bool,
    pub grace_seconds: i64,
    /// Succeeded or Failed: its containers are gone.
    pub ended: bool,
    pub terminating: bool,
    /// The kubelet has admitted the pod, which happens after all of the pod's Allocate calls.
    pub admitted: bool,
    /// Every container and sidecar has a status, and is ready.
    pub ready: bool,
    /// A DaemonSet's pod or a static pod. Either would come straight back after an eviction.
    pub daemon_or_static: bool,
    /// The controller that made the pod, such as `ReplicaSet web-5d4f`.
    pub owner: Option<Text>,
    pub tolerations: Vec<Toleration>,
    /// For a GPU pod: its node selector and required node affinity, as label selectors of which one must match, with `|`
    /// between them.
    pub node_selector: Text,
    /// These two are Kubernetes' effective requests.
    pub requests: Compute,
    /// Over all of the pod's GPUs. This and every share of the pod are amounts of `gpu_resource`.
    pub gpu_amount: u64,
    pub gpu_resource: GpuResource,
    pub mixes_gpu_resources: bool,
    /// A container lists a [`GpuResource`]. Even an amount of 0 makes the scheduler leave the bind to the extender.
    pub names_gpu: bool,
    /// The containers that ask for GPU memory, in the order in which the kubelet allocates.
    pub gpu_containers: Vec<Container>,
    /// The name and the runtime's ID of each container that runs.
    pub running: Vec<(String, String)>,
    /// A container with GPU memory has one of [`LIMIT_VARIABLES`] in its `env`.
    pub sets_own_limit: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Container {
    pub name: String,
    /// The index in `spec.containers`. None for an init container.
    pub position: Option<usize>,
    pub is_sidecar: bool,
    pub gpu_amount: u64,
}

impl Container {
    /// The container of a pod that has no other.
    pub fn only(gpu_amount: u64) -> Self {
        Self { name: "main".into(), position: Some(0), is_sidecar: false, gpu_amount }
    }
}

impl Pod {
    pub fn id(&self) -> PodId {
        PodId::new(&self.facts.namespace, &self.facts.name).with_uid(Some(&self.facts.uid))
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.facts.annotations.value(key)
    }

    /// The patch that claims room on a node from one time to another, or with None drops the claim.
    pub fn claiming(&self, room: Option<(&str, [Instant; 2])>) -> serde_json::Value {
        let claim =
            room.map(|(node, times)| format!("{node},{},{}", times.map(format_instant).join(","), self.facts.uid));
        self.annotating(serde_json::json!({CLAIM: claim}))
    }

    /// Why an agent that sets limits refuses the pod.
    pub fn own_limit(&self) -> Option<String> {
        self.sets_own_limit
            .then(|| format!("pod {self} sets {}, which are reeve's to set", LIMIT_VARIABLES.join(" or ")))
    }

    /// Names the pods that replace each other: those of one controller, or else those of one name.
    pub fn workload(&self) -> String {
        self.owner
            .as_ref()
            .map_or_else(|| format!("pod {self}"), |owner| format!("{owner} in {}", self.facts.namespace))
    }

    /// The pod as it is once these annotations are merged in.
    pub fn with_annotations(&self, more: BTreeMap<String, String>) -> Self {
        let more = more.into_iter().map(|(key, value)| (key.into(), value.into()));
        let annotations = pairs(self.facts.annotations.iter().cloned().chain(more));
        Self { facts: reeve_engine::Pod { annotations, ..self.facts.clone() }, ..self.clone() }
    }

    /// A merge patch of annotations that fails if the pod has changed since it was read.
    pub fn annotating(&self, annotations: impl serde::Serialize) -> serde_json::Value {
        serde_json::json!({"metadata": {"resourceVersion": self.resource_version, "annotations": annotations}})
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub node_name: Text,
    priority: Option<i32>,
    preemption_policy: Option<String>,
    termination_grace_period_seconds: Option<i64>,
    #[serde(deserialize_with = "null_as_default")]
    node_selector: BTreeMap<String, String>,
    #[serde(deserialize_with = "null_as_default")]
    affinity: Affinity,
    #[serde(deserialize_with = "null_as_default")]
    resources: Resources,
    #[serde(deserialize_with = "null_as_default")]
    overhead: ResourceList,
    #[serde(deserialize_with = "null_as_default")]
    tolerations: Vec<Toleration>,
    #[serde(deserialize_with = "null_as_default")]
    init_containers: Vec<ContainerSpec>,
    #[serde(deserialize_with = "null_as_default")]
    containers: Vec<ContainerSpec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Affinity {
    node_affinity: Option<NodeAffinity>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeAffinity {
    required_during_scheduling_ignored_during_execution: Option<NodeTerms>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeTerms {
    #[serde(deserialize_with = "null_as_default")]
    node_selector_terms: Vec<Term>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContainerSpec {
    name: String,
    restart_policy: Option<String>,
    resources: Resources,
    #[serde(deserialize_with = "null_as_default")]
    env: Vec<Variable>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    #[serde(deserialize_with = "null_as_default")]
    limits: ResourceList,
    #[serde(deserialize_with = "null_as_default")]
    requests: ResourceList,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    phase: String,
    nominated_node_name: Option<Text>,
    #[serde(deserialize_with = "null_as_default")]
    init_container_statuses: Vec<ContainerStatus>,
    #[serde(deserialize_with = "null_as_default")]
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContainerStatus {
    name: String,
    ready: bool,
    /// `RUNTIME://ID`.
    #[serde(rename = "containerID")]
    id: String,
    state: BTreeMap<String, IgnoredAny>,
}

impl ContainerSpec {
    /// For an extended resource the API server insists on a limit, and on a request that equals it.
    fn gpu_amount(&self) -> u64 {
        self.resources.limits.gpu_amount().unwrap_or_default()
    }

    /// Meant for an init container.
    fn is_sidecar(&self) -> bool {
        self.restart_policy.as_deref() == Some("Always")
    }

    fn sets_own_limit(&self) -> bool {
        self.gpu_amount() > 0 && self.env.iter().any(|variable| LIMIT_VARIABLES.contains(&&*variable.name))
    }
}

impl Spec {
    /// The most that is ever needed at once: an init container runs beside the sidecars started before it.
    fn effective(&self, amount: impl Fn(&ContainerSpec) -> u64) -> u64 {
        let (mut sidecars, mut peak) = (0_u64, 0);
        for container in &self.init_containers {
            let running = sidecars.saturating_add(amount(container));
            if container.is_sidecar() {
                sidecars = running;
            }
            peak = peak.max(running);
        }
        self.containers.iter().map(amount).fold(sidecars, u64::saturating_add).max(peak)
    }

    pub fn gpu_amount(&self) -> u64 {
        self.effective(ContainerSpec::gpu_amount)
    }

    fn node_selector(&self) -> Text {
        let required =
            self.affinity.node_affinity.iter().flat_map(|it| &it.required_during_scheduling_ignored_during_execution);
        let mut terms = Vec::from_iter(required.flat_map(|required| &required.node_selector_terms).cloned());
        terms.resize(terms.len().max(1), Term::default());
        terms.iter_mut().for_each(|term| term.match_labels.clone_from(&self.node_selector));
        intern(&Vec::from_iter(terms.iter().map(Term::text)).join("|"))
    }

    /// As the scheduler counts them: a request of the whole pod replaces its containers', and the overhead is added.
    pub fn requests(&self) -> Compute {
        let of = |amount: fn(&ResourceList) -> Option<u64>| {
            // The API server makes a limit the request too, but a pod in a file has not been there.
            let requested = |Resources { requests, limits }: &Resources| amount(requests).or(amount(limits));
            let containers = || self.effective(|container| requested(&container.resources).unwrap_or(0));
            amount(&self.resources.requests)
                .unwrap_or_else(containers)
                .saturating_add(amount(&self.overhead).unwrap_or(0))
        };
        Compute { millicores: of(|list| list.cpu), bytes: of(|list| list.memory) }
    }
}

impl Reduced for Pod {
    type Spec = Spec;
    type Status = Status;

    fn reduce(Object { metadata, spec, status }: Object<Spec, Status>) -> Self {
        let statuses = &status.container_statuses;
        let is_ready = |sidecar: &ContainerSpec| {
            status.init_container_statuses.iter().any(|it| it.name == sidecar.name && it.ready)
        };
        let recreates = |kind: &str| kind == "DaemonSet" || kind == "Node";
        let main = spec.containers.iter().enumerate().map(|(position, container)| (Some(position), container));
        let containers = spec.init_containers.iter().map(|container| (None, container)).chain(main);
        let gpu_container = |(position, spec): (_, &ContainerSpec)| Container {
            name: spec.name.clone(),
            position,
            is_sidecar: spec.is_sidecar(),
            gpu_amount: spec.gpu_amount(),
        };
        let running = |ContainerStatus { name, id, state, .. }: &ContainerStatus| {
            Some((name.clone(), state.get("running").and(id.split_once("://"))?.1.into()))
        };
        let [by_memory, by_percent] = [|list: &ResourceList| list.gpu_memory, |list: &ResourceList| list.gpu_percent]
            .map(|amount| containers.clone().any(|(_, container)| amount(&container.resources.limits) > Some(0)));
        let controller = metadata.owner_references.iter().find(|owner| owner.controller == Some(true));
        let node = Some(spec.node_name.clone()).filter(|name| !name.is_empty());
        let claim = metadata.annotations.kept.value(CLAIM).and_then(|claim| {
            let [node, start, end, uid] = *Vec::from_iter(claim.split(',')) else { return None };
            (*uid == *metadata.uid).then_some(((Text::from(node), parse_instant(end)?), parse_instant(start)?))
        });
        let (room, claimed) = claim.filter(|_| node.is_none()).unzip();
        // A claim is the later of the two, since the extender drops a claim when the scheduler preempts.
        let (claimed_node, nomination_ends) = room.unzip();
        let nominated_node =
            claimed_node.or(status.nominated_node_name.filter(|name| node.is_none() && !name.is_empty()));
        Self {
            ended: ["Succeeded", "Failed"].contains(&&*status.phase),
            terminating: metadata.deletion_timestamp.is_some(),
            admitted: !statuses.is_empty() || !status.init_container_statuses.is_empty() || status.phase == "Running",
            ready: statuses.len() == spec.containers.len()
                && statuses.iter().all(|status| status.ready)
                && spec.init_containers.iter().filter(|it| it.is_sidecar()).all(is_ready),
            daemon_or_static: metadata.owner_references.iter().any(|owner| recreates(&owner.kind)),
            owner: controller.map(|owner| intern(&format!("{} {}", owner.kind, owner.name))),
            node_selector: if spec.gpu_amount() > 0 { spec.node_selector() } else { Text::default() },
            requests: spec.requests(),
            gpu_amount: spec.gpu_amount(),
            gpu_resource: if by_percent && !by_memory { GpuResource::Percent } else { GpuResource::Memory },
            mixes_gpu_resources: by_memory && by_percent,
            names_gpu: containers.clone().any(|(_, container)| container.resources.limits.gpu_amount().is_some()),
            sets_own_limit: containers.clone().any(|(_, container)| container.sets_own_limit()),
            gpu_containers: containers.map(gpu_container).filter(|container| container.gpu_amount > 0).collect(),
            running: status.init_container_statuses.iter().chain(statuses).filter_map(running).collect(),
            nominated_node,
            nomination_ends,
            claimed,
            never_preempts: spec.preemption_policy.as_deref() == Some("Never"),
            grace_seconds: spec.termination_grace_period_seconds.unwrap_or(30),
            node,
            annotations_size: metadata.annotations.size,
            tolerations: spec.tolerations,
            resource_version: metadata.resource_version,
            facts: reeve_engine::Pod {
                namespace: metadata.namespace,
                name: metadata.name,
                uid: metadata.uid,
                created: metadata.creation_timestamp.unwrap_or_default(),
                priority: spec.priority.unwrap_or_default(),
                labels: metadata.labels,
                annotations: metadata.annotations.kept,
                extra: Default::default(),
            },
        }
    }
}

/// Names a pod. With a UID, a later pod of the same name is another pod.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{namespace}/{name}")]
pub struct PodId {
    pub namespace: String,
    pub name: String,
    pub uid: Option<String>,
}

impl PodId {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into(), uid: None }
    }

    pub fn with_uid(self, uid: Option<&str>) -> Self {
        Self { uid: uid.map(String::from), ..self }
    }

    /// Whether the names match, and the UIDs too if both are known.
    pub(crate) fn is(&self, other: &Self) -> bool {
        (&self.namespace, &self.name) == (&other.namespace, &other.name)
            && self.uid.as_ref().zip(other.uid.as_ref()).is_none_or(|(one, other)| one == other)
    }
}

/// Reads `NAMESPACE/NAME`.
impl std::str::FromStr for PodId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_name = reeve_engine::syntax::is_subdomain;
        let parts = text.split_once('/').filter(|(namespace, name)| is_name(namespace) && is_name(name));
        let (namespace, name) = parts.ok_or("expected NAMESPACE/POD, such as default/web-1")?;
        Ok(Self::new(namespace, name))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    #[test]
    fn init_containers_sidecars_overhead_and_pod_level_requests_count() {
        let cpu = |cores: &str| json!({"resources": {"requests": {"cpu": cores}}});
        let sidecar = json!({"restartPolicy": "Always", "resources": {"limits": {"cpu": 1, "memory": "1Ki"}}});
        let whole_pod =
            json!({"containers": [sidecar], "resources": cpu("8")["resources"], "overhead": {"cpu": "250m"}});
        let cases = [
            (json!({"containers": [cpu("500m"), cpu("2")]}), 2500, 0),
            (json!({"initContainers": [cpu("4")], "containers": [cpu("2")]}), 4000, 0),
            (json!({"initContainers": [sidecar, cpu("4")], "containers": [cpu("2")]}), 5000, 1024),
            (json!({"initContainers": [cpu("2"), sidecar], "containers": [cpu("2")]}), 3000, 1024),
            (whole_pod, 8250, 1024),
        ];
        for (spec, millicores, bytes) in cases {
            assert_eq!(from_value::<Spec>(spec.clone()).unwrap().requests(), Compute { millicores, bytes }, "{spec}");
        }
    }

    #[test]
    fn the_size_is_the_effective_request() {
        let plain = |amount: u64| json!({"resources": {"limits": {"aliyun.com/gpu-mem": amount.to_string()}}});
        let sidecar = |amount| json!({"restartPolicy": "Always", "resources": plain(amount)["resources"]});
        let size = |init: &[Value], main: &[Value]| {
            let pod = json!({"metadata": {}, "spec": {"initContainers": init, "containers": main}});
            Pod::reduce(from_value(pod).unwrap()).gpu_amount
        };
        assert_eq!(size(&[], &[plain(1), plain(2)]), 3);
        assert_eq!(size(&[plain(5)], &[plain(1), plain(2)]), 5);
        assert_eq!(size(&[sidecar(2)], &[plain(3)]), 5);
        assert_eq!(size(&[sidecar(2), plain(4)], &[plain(1)]), 6);
        assert_eq!(size(&[plain(4), sidecar(2)], &[plain(1)]), 4);
    }
}
