//! `reeve snapshot`: all that `plan`, `explain` and `simulate` read of a cluster, and nothing else.

use std::collections::HashSet;
use std::sync::Arc;

use reeve_engine::{Engine, Kind, format_instant};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::api::election::DEFAULT_LEASE;
use crate::api::{
    BUDGETS, CNRS, CONFIG_MAPS, CRDS, Client, LEASES, NAMESPACES, NODES, PODS, Path, QUOTAS, SavedObjects,
};
use crate::job::{Job, Report, report};
use crate::jobs::gpu_request::GpuRequest;
use crate::objects::cnr::taints::CRD_NAME;
use crate::objects::intern::LAST_APPLIED;
use crate::objects::{LIMIT_VARIABLES, Lock, Node, Pod, Reduced, mix};
use crate::policy::config_map::{COPY_OF, ModuleConfigMap, StoredModule};
use crate::policy::{ModuleSource, Policy, PolicyObject, Status, fetch};
use crate::state::readings_in;
use crate::{Error, Result};

// The fields that are saved, as paths. A path goes through a list to each of its items.
const METADATA: &str =
    "name namespace uid generation creationTimestamp deletionTimestamp labels annotations ownerReferences";
const NODE: &str = "spec.unschedulable spec.taints status.capacity status.allocatable status.conditions.type \
    status.conditions.status status.conditions.reason status.conditions.lastTransitionTime";
const POD: &str = "spec.nodeName spec.schedulerName spec.priority spec.preemptionPolicy spec.nodeSelector spec.affinity spec.tolerations spec.overhead spec.resources \
    spec.topologySpreadConstraints spec.resourceClaims.name spec.volumes.persistentVolumeClaim.claimName \
    spec.containers.name spec.containers.resources spec.containers.ports.hostPort spec.initContainers.name \
    spec.initContainers.resources spec.initContainers.restartPolicy status.phase status.nominatedNodeName \
    status.containerStatuses.name status.containerStatuses.ready status.containerStatuses.state.terminated.finishedAt \
    status.initContainerStatuses.name status.initContainerStatuses.ready spec.initContainers.ports.hostPort \
    spec.containers.env.name spec.initContainers.env.name";
const CNR: &str = "spec.taints spec.nodeResourceProperties status.resources status.conditions status.topologyPolicy";

/// A client that answers from `objects`. Without `namespace`, the controller's is the one that the files show.
pub fn open(objects: Arc<SavedObjects>, namespace: Option<&str>) -> Result<Client> {
    let namespace = namespace.or(objects.namespace.as_deref()).or(objects.namespace_of(report::CONFIG_MAP));
    Client::of_saved(objects.clone(), namespace.unwrap_or("default"))
}

/// A `List`, whose metadata has the controller's namespace and the time.
pub async fn snapshot(client: &Client, engine: &Engine) -> Result<Value> {
    let (scope, ours) = (Report::read(client).await?.scope, client.namespace());
    let (mut snapshot, time) = (Snapshot { client, items: Vec::new() }, format_instant(client.now()));
    let (mut gpu_nodes, mut lock_owners) = (HashSet::new(), HashSet::new());
    let note_node = |node: Node| {
        let locks = Lock::all(&node.facts.annotations, &scope.reap_locks);
        lock_owners.extend(locks.iter().filter_map(|lock| Some(lock.owner.as_ref()?.to_string())));
        gpu_nodes.extend((node.gpu_memory > 0).then_some(node.facts.name));
        Some(Vec::from_iter(locks.iter().map(|lock| format!("f:{}", lock.key))))
    };
    snapshot.add("Node", &NODES.all(), NODE, note_node).await?;
    let mut translated = HashSet::new();
    let note_namespace = |namespace: Node| {
        translated.extend(GpuRequest::skips(&scope, &namespace).is_none().then_some(namespace.facts.name));
        Some(Vec::new())
    };
    snapshot.add_optional("Namespace", &NAMESPACES.all(), "", note_namespace).await?;
    let agents = scope.healthz.as_ref().map(|healthz| healthz.agents()).unwrap_or_default();
    let is_read = |pod: Pod| {
        let is_read = pod.gpu_amount > 0
            || pod.node.as_ref().is_none_or(|node| gpu_nodes.contains(node))
            || translated.contains(&pod.facts.namespace)
            || lock_owners.contains(&pod.to_string())
            || agents.values().any(|agent| agent.matches(&pod.facts.labels));
        is_read.then(Vec::new)
    };
    snapshot.add("Pod", &PODS.all(), POD, is_read).await?;
    let every = |_: crate::objects::Meta| Some(Vec::new());
    let named = |all: Path, name| all.with_field("metadata.name", name);
    for name in [report::CONFIG_MAP, mix::CONFIG_MAP] {
        snapshot.add("ConfigMap", &named(CONFIG_MAPS.within(ours), name), "data", every).await?;
    }
    let optional = [
        ("CustomNodeResource", CNRS.all(), CNR),
        (
            "CustomResourceDefinition",
            named(CRDS.all(), CRD_NAME),
            "spec.versions.name spec.versions.schema.openAPIV3Schema.properties.spec",
        ),
        ("Lease", named(LEASES.within(ours), DEFAULT_LEASE), "spec"),
        ("Lease", readings_in(ours), "spec"),
        ("ResourceQuota", QUOTAS.all(), "spec"),
        ("PodDisruptionBudget", BUDGETS.all(), "spec.selector status.disruptionsAllowed"),
    ];
    for (kind, path, fields) in optional {
        snapshot.add_optional(kind, &path, fields, every).await?;
    }
    if !snapshot.items.iter().any(|item| item["kind"] == "Lease" || item["kind"] == "ConfigMap") {
        tracing::warn!("no controller has run in the namespace {ours}, so its default flags are assumed; see -n");
    }
    for &kind in Kind::ALL {
        match Policy::read(client, kind).await {
            Ok(Some(policy)) if !policy.is_new() => snapshot.add_policy(engine, kind, policy).await?,
            Ok(_) | Err(Error::NotInstalled { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    let metadata = json!({"namespace": ours, "creationTimestamp": time});
    Ok(json!({"apiVersion": "v1", "items": snapshot.items, "kind": "List", "metadata": metadata}))
}

struct Snapshot<'a> {
    client: &'a Client,
    items: Vec<Value>,
}

impl Snapshot<'_> {
    /// `plan` and `explain` go without these where the cluster lacks them, or the caller may not read them.
    async fn add_optional<T: Reduced>(
        &mut self,
        kind: &str,
        path: &Path,
        fields: &str,
        select: impl FnMut(T) -> Option<Vec<String>>,
    ) -> Result<()> {
        match self.add(kind, path, fields, select).await {
            Err(Error::NotInstalled { .. }) => {}
            Err(error @ Error::Api { code: 403, .. }) => tracing::warn!(%error, "the snapshot has no {path}"),
            added => added?,
        }
        Ok(())
    }

    /// Saves `fields` of the objects of `path`. `select` gives None to leave an object out, or else the keys of its locks.
    async fn add<T: Reduced>(
        &mut self,
        kind: &str,
        path: &Path,
        fields: &str,
        mut select: impl FnMut(T) -> Option<Vec<String>>,
    ) -> Result<()> {
        let (fields, metadata) =
            (Vec::from_iter(fields.split_whitespace()), Vec::from_iter(METADATA.split_whitespace()));
        let save = |item: &RawValue| {
            let undecodable = |cause| path.undecodable(&cause);
            let Some(locks) = select(T::reduce(serde_json::from_str(item.get()).map_err(undecodable)?)) else {
                return Ok(());
            };
            let mut whole: Value = serde_json::from_str(item.get()).map_err(undecodable)?;
            keep_only_limit_variables(&mut whole);
            let mut object = pruned(&whole, &fields);
            (object["apiVersion"], object["kind"]) = (path.api_version().into(), kind.into());
            object["metadata"] = pruned(&whole["metadata"], &metadata);
            // kubectl's copy of the object has the containers' variables too.
            object
                .pointer_mut("/metadata/annotations")
                .and_then(Value::as_object_mut)
                .map(|all| all.remove(LAST_APPLIED));
            // `managedFields` says when a lock was written, and which labels are reeve's.
            let is_read = |entry: &&Value| {
                let fields = &entry["fieldsV1"]["f:metadata"];
                entry["manager"] == crate::objects::MANAGER && fields["f:labels"].is_object()
                    || locks.iter().any(|key| fields["f:annotations"].get(key).is_some())
            };
            let entries = Value::from_iter(
                whole["metadata"]["managedFields"].as_array().into_iter().flatten().filter(is_read).cloned(),
            );
            if entries[0].is_object() {
                object["metadata"]["managedFields"] = pruned(&entries, &["manager", "time", "fieldsV1.f:metadata"]);
            }
            self.items.push(object);
            Ok(())
        };
        self.client.each_listed(path, save).await.map(drop)
    }

    /// Saves what hosts follow of a Policy, with each module in a ConfigMap, wherever the module came from.
    async fn add_policy(&mut self, engine: &Engine, kind: Kind, policy: Policy) -> Result<()> {
        let mut status = Status { previous: None, request: None, history: Vec::new(), ..policy.status };
        let at_a_step = status.rollout.iter_mut().filter(|rollout| !rollout.steps.is_empty());
        for revision in status.current.iter_mut().chain(at_a_step.map(|rollout| &mut rollout.revision)) {
            if !matches!(revision.source, ModuleSource::Builtin { .. }) {
                let fetched = fetch::module(self.client, engine, kind, (&revision.source, &revision.namespace)).await?;
                let copy = ModuleConfigMap::new(
                    COPY_OF,
                    kind,
                    fetched.stored.unwrap_or_else(|| StoredModule::whole(fetched.module)),
                );
                let mut object = json!(copy.object());
                object["metadata"]["namespace"] = json!(revision.namespace);
                revision.source = copy.source();
                self.items.push(object);
            }
        }
        let mut object = json!(PolicyObject { status: Some(status), ..PolicyObject::new(kind.name(), policy.spec) });
        object["metadata"]["generation"] = policy.generation.into();
        self.items.push(object);
        Ok(())
    }
}

/// Of a pod's variables, reeve reads only whether [`LIMIT_VARIABLES`] are among them.
fn keep_only_limit_variables(pod: &mut Value) {
    for list in ["/spec/containers", "/spec/initContainers"] {
        let containers = pod.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        let variables = containers.filter_map(|container| container.get_mut("env")?.as_array_mut());
        variables.for_each(|all| all.retain(|variable| LIMIT_VARIABLES.iter().any(|name| variable["name"] == *name)));
    }
}

/// The parts of `value` that `paths` name. Whatever is left empty goes too.
fn pruned(value: &Value, paths: &[&str]) -> Value {
    let is_empty = |value: &Value| {
        value.as_object().is_some_and(|it| it.is_empty()) || value.as_array().is_some_and(Vec::is_empty)
    };
    let field = |(name, value): (&String, &Value)| {
        let below = Vec::from_iter(paths.iter().filter_map(|path| path.strip_prefix(name.as_str())?.strip_prefix('.')));
        let kept = if paths.contains(&name.as_str()) {
            // An empty selector selects every pod, and a missing one none.
            Some(value.clone()).filter(|kept| !is_empty(kept) || name == "selector")
        } else {
            (!below.is_empty()).then(|| pruned(value, &below)).filter(|kept| !is_empty(kept))
        };
        Some((name.clone(), kept?))
    };
    match value {
        Value::Object(fields) => fields.iter().filter_map(field).collect(),
        Value::Array(items) => items.iter().map(|item| pruned(item, paths)).filter(|item| !is_empty(item)).collect(),
        _ => value.clone(),
    }
}
