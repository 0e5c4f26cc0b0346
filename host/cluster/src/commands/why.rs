//! `reeve gpus why`: what keeps a pod from its GPU, by the extender's own code on one list of the cluster. Writes nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use reeve_engine::facts::NodeDetails;
use reeve_engine::{Kind, Policies};
use serde::Serialize;
use serde_json::Value;

use crate::api::{Client, NODES, Path};
use crate::extender::gpu::cached::CachedState;
use crate::extender::gpu::filter::verdicts_on;
use crate::extender::gpu::reasons;
use crate::job::{Asker, Job, Purpose, Report};
use crate::jobs::Unschedulable;
use crate::jobs::gpu_preemption::GpuPreemption;
use crate::objects::details::Details;
use crate::objects::mix::AnyOf;
use crate::objects::new_pod::Written;
use crate::objects::quota::is_gpu_resource;
use crate::objects::{Allowances, Compute, Container, NewPod, Pod, PodId, Request};
use crate::state::{LargestGpu, NodeState, Source};
use crate::{Error, Result};

const REASONS_SHOWN: usize = 8;
const NODES_TRIED_FOR_VICTIMS: usize = 100;
/// The reason of a node that would take the pod.
const FITS: &str = "The pod fits";
const FITS_BEHIND_LOCK: &str = "The pod fits, and a bind waits until the node's last pod has its GPU";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Why {
    pub pod: String,
    /// Such as `50% of a GPU`. None if the pod asks reeve for nothing, or in a way that no node can serve.
    pub request: Option<String>,
    /// The limits that the webhook has replaced, such as `nvidia.com/gpu: 1`.
    pub written: Vec<String>,
    /// What holds the pod up, or became of it, whatever the nodes have free.
    pub state: Option<String>,
    /// The GPU nodes, the largest group first.
    pub nodes: Vec<NodeGroup>,
    /// The scheduler's last word on the pod. It covers what reeve does not look at, such as volumes and pod affinity.
    pub scheduler: Option<String>,
    /// For a pod that fits nowhere: the largest share of as many GPUs that would fit.
    pub largest: Option<String>,
    pub victims: Option<Victims>,
}

#[derive(Serialize)]
pub struct NodeGroup {
    pub reason: String,
    pub nodes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Victims {
    pub node: String,
    pub pods: Vec<String>,
    /// Whether the pod's priority and `preemptionPolicy`, and the victims' budgets, let it take their place.
    pub may_preempt: bool,
}

/// `policies` must already hold the cluster's revisions of `gpu-placement` and `gpu-preemption`.
pub async fn why(client: &Client, policies: &Policies, id: &PodId) -> Result<Why> {
    let stored = NewPod::new(client.fetch(&Path::pod(id)).await?.decode()?).map_err(Error::Failed)?;
    let source = &Source::new(client, Report::read(client).await.unwrap_or_default().scope, GpuPreemption::PARTS);
    source.nodes.list_once(client).await?;
    let (pod, unit) = (&Arc::new(stored.reduced.clone()), source.memory_unit());
    let request = pod.request().ok().filter(|request| request.share > 0);
    let written = Written::of(pod).into_iter().flat_map(|written| written.limits.into_values().flatten());
    let mut why = Why {
        pod: pod.to_string(),
        request: request.map(|request| pod.describe_request(request, unit)),
        written: written.map(|(name, amount)| format!("{name}: {}", amount.as_str().unwrap_or_default())).collect(),
        state: settled(&stored, source),
        scheduler: scheduler_says(&stored.json).filter(|_| pod.node.is_none()),
        ..Why::default()
    };
    let Some(request) = request.filter(|_| why.state.is_none()) else { return Ok(why) };
    // Whoever may not list the quotas still learns the rest.
    why.state = source.quotas.list_once(client).await.ok().and_then(|()| source.escaped_quota(pod));

    let mut asker = Asker::watching(source, policies, Kind::GpuPlacement);
    asker.purpose = Purpose::Trial(client.now());
    asker.in_force.revision.as_ref().ok_or_else(|| asker.suspended())?;
    let (passed, mut refused) = by_the_scheduler(source, &asker, pod).await?;
    let verdicts = verdicts_on(pod, &passed, &asker).await;
    for (state, verdict) in passed.iter().flatten().zip(&verdicts) {
        let fits = if state.obstacle(Some(pod)).is_some() { FITS_BEHIND_LOCK } else { FITS };
        refused.push((state.name().to_string(), verdict.as_ref().map_or_else(ToString::to_string, |_| fits.into())));
    }
    why.nodes = grouped(refused);
    if verdicts.iter().all(|verdict| verdict.is_err()) {
        let share = largest_share(pod, request, &passed, &asker).await;
        why.largest = (share > 0).then(|| pod.describe_request(Request { share, ..request }, unit));
        let is_full = |verdict: &Result<_, _>| matches!(verdict, Err(Unschedulable::Refused(_)));
        let full = passed.into_iter().zip(&verdicts).filter_map(|(state, verdict)| state.filter(|_| is_full(verdict)));
        why.victims = victims(source, pod, &Vec::from_iter(full), &asker.of(Kind::GpuPreemption)).await;
    }
    Ok(why)
}

/// The answer for a pod that waits for no free GPU.
fn settled(stored: &NewPod, source: &Source) -> Option<String> {
    let (pod, containers) = (&stored.reduced, stored.containers());
    let foreign = containers.iter().flat_map(|it| it.limits.iter()).find(|(name, _)| is_gpu_resource(name));
    let gpus = Vec::from_iter(pod.shares().keys().map(u32::to_string)).join(" and ");
    match &pod.node {
        _ if pod.gpu_amount == 0 => Some(format!(
            "It asks reeve for no GPU.{} The webhook translates a pod only as it is created, in a namespace with the label \
             reeve.dev/gpu-requests=translate",
            String::from_iter(foreign.map(|(name, _)| format!(" It has the limit {name}.")))
        )),
        _ if pod.ended => Some("It has ended".into()),
        Some(node) if pod.awaits_memory() => {
            Some(format!("It is bound to {node}, and waits for the kubelet and the agent there"))
        }
        Some(node) => Some(format!(
            "It does not wait for reeve: it has GPU {} of {node}",
            if gpus.is_empty() { "memory" } else { &gpus }
        )),
        None => match LargestGpu::of(source.nodes.all().iter().map(|node| &**node)) {
            Some(largest) => largest.rules_out(pod).map(|why| format!("No node can ever serve it: {why}")),
            None => Some("No node shares a GPU".into()),
        },
    }
}

fn scheduler_says(pod: &Value) -> Option<String> {
    let mut conditions = pod["status"]["conditions"].as_array().into_iter().flatten();
    let message = conditions.find(|it| it["type"] == "PodScheduled").and_then(|it| it["message"].as_str());
    let name = pod["spec"]["schedulerName"].as_str()?;
    Some(
        message.map_or_else(
            || format!("nothing yet; either the pod is being bound, or {name} does not run"),
            String::from,
        ),
    )
}

type States = Vec<Option<Arc<CachedState>>>;

/// The GPU nodes that the scheduler's commonest filters pass, and each other GPU node with the reason.
async fn by_the_scheduler(source: &Source, asker: &Asker<'_>, pod: &Pod) -> Result<(States, Vec<(String, String)>)> {
    let client = &source.client;
    source.list().await?;
    source.imports.list_once(client, &asker.in_force).await?;
    let mut requested = BTreeMap::<_, Compute>::new();
    for other in client.list(&Path::unended_pods(), Details::<Compute>::counts).await? {
        let sum = requested.entry(other.name).or_default();
        *sum = sum.plus(*other.value);
    }
    let (selector, mut passed, mut refused) = (AnyOf::new(&pod.node_selector), Vec::new(), Vec::new());
    for Details { name, value } in client.list(&NODES.all(), |_: &Details<NodeDetails>| true).await? {
        let Some(mut state) = source.nodes.get(&name).map(|node| source.cached(node)).filter(|it| it.offer().is_some())
        else {
            continue;
        };
        let other_pods = *state.other_pods.insert(requested.get(&name).copied().unwrap_or_default());
        let (free, resource) = (state.free(other_pods), pod.gpu_resource.to_string());
        let mut taints = value.taints.iter().filter(|taint| &*taint.effect != "PreferNoSchedule");
        let reason = match taints.find(|taint| !pod.tolerates(&taint.key, &taint.value, &taint.effect)) {
            _ if !selector.matches(&state.node.facts.labels) => {
                "The node does not match the pod's selector or affinity".into()
            }
            _ if state.node.cordoned => "The node is cordoned".into(),
            Some(taint) => format!("The pod does not tolerate the taint {}", taint.key),
            _ if free.millicores < pod.requests.millicores => "Insufficient cpu".into(),
            _ if free.bytes < pod.requests.bytes => "Insufficient memory".into(),
            _ if value.capacity.iter().all(|(name, _)| **name != resource) => format!("The node offers no {resource}"),
            _ => {
                passed.push(Some(CachedState::new(state)));
                continue;
            }
        };
        refused.push((name.to_string(), reason));
    }
    Ok((passed, refused))
}

fn grouped(mut nodes: Vec<(String, String)>) -> Vec<NodeGroup> {
    nodes.sort();
    let refusals = nodes.iter_mut().map(|(_, reason)| reason).filter(|reason| !reason.starts_with(FITS));
    reasons::group(refusals.collect(), REASONS_SHOWN, "Other reasons, which `reeve policy explain` shows");
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    nodes.into_iter().for_each(|(node, reason)| groups.entry(reason).or_default().push(node));
    let mut groups = Vec::from_iter(groups.into_iter().map(|(reason, nodes)| NodeGroup { reason, nodes }));
    groups.sort_by_key(|group| Reverse(group.nodes.len()));
    groups
}

/// By bisection, since only the policy knows which GPUs the pod may have. 0 if no share fits.
async fn largest_share(pod: &Pod, request: Request, states: &States, asker: &Asker<'_>) -> u64 {
    let (mut fits, mut too_large) = (0, request.share);
    while too_large - fits > 1 {
        let share = fits.midpoint(too_large);
        let gpu_containers = vec![Container::only(share * request.gpus)];
        let smaller = Pod { gpu_amount: share * request.gpus, gpu_containers, ..pod.clone() };
        let has_room = verdicts_on(&smaller, states, asker).await.iter().any(|verdict| verdict.is_ok());
        *(if has_room { &mut fits } else { &mut too_large }) = share;
    }
    fits
}

/// The fewest pods that the pod may preempt, or else the fewest that a pod of the highest priority could.
async fn victims(source: &Source, pod: &Pod, full: &[Arc<CachedState>], asker: &Asker<'_>) -> Option<Victims> {
    for priority in [pod.facts.priority, i32::MAX] {
        let urgent = Pod { facts: reeve_engine::Pod { priority, ..pod.facts.clone() }, ..pod.clone() };
        let (preemption, mut options) = (GpuPreemption { pod: urgent.into(), proposed: Vec::new() }, Vec::new());
        let has_lower = |state: &&Arc<CachedState>| state.bound_pods().any(|other| other.facts.priority < priority);
        for state in full.iter().filter(has_lower).take(NODES_TRIED_FOR_VICTIMS) {
            let mut state = NodeState::clone(state);
            state.budgets = source.budgets_of(state.gpu_pods());
            let Ok(Ok(room)) = preemption.evaluate(&state, asker).await else { continue };
            let mut allowances = Allowances::new(&state.budgets);
            let is_allowed =
                priority == pod.facts.priority && !room.victims.iter().any(|victim| allowances.take(victim));
            let pods = Vec::from_iter(room.victims.iter().map(ToString::to_string));
            options.push(Victims {
                node: state.name().to_string(),
                pods,
                may_preempt: is_allowed && !pod.never_preempts,
            });
        }
        if let Some(fewest) = options.into_iter().min_by_key(|option| (!option.may_preempt, option.pods.len())) {
            return Some(fewest);
        }
    }
    None
}
