//! GPU use by node, GPU and pod, in the JSON of gpushare's inspect route; and where agents store their readings.

use reeve_engine::Instant;
use serde::Serialize;

use super::NodeState;
use crate::Result;
use crate::api::{Client, LEASES, Path};
use crate::objects::{
    Cordons, GPU_USAGE, GpuReading, GpuResource, Node, Pod, PodReading, Reading, Row, Table, Unit, UnsharedProcess,
    inventory, lease_name,
};

#[derive(Debug, Serialize)]
pub struct NodeUsage {
    pub name: String,
    #[serde(rename = "totalGPU")]
    pub total: u64,
    #[serde(rename = "usedGPU")]
    pub used: u64,
    #[serde(rename = "devs")]
    pub gpus: Vec<DeviceUsage>,
    /// None where reeve's agent does not run.
    pub unit: Option<Unit>,
    /// Bound pods whose GPU memory is, at least in part, on none of the node's GPUs. That part counts in `used`.
    pub unplaced: Vec<PodUsage>,
    /// Why the node takes no GPU pod just now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stuck: Option<String>,
    /// None where the agent's readings were not looked at, or may not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Control>,
}

/// What holds a node's pods to their shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Control {
    /// The driver has a limit for every container that runs with a share.
    Enforced,
    /// The agent gives each new container a limit, and no reading confirms or contradicts that.
    Enforcing,
    /// The use of every healthy GPU is measured.
    Watched,
    Neither,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct DeviceUsage {
    #[serde(rename = "id")]
    pub index: u32,
    #[serde(rename = "totalGPU")]
    pub total: u64,
    #[serde(rename = "usedGPU")]
    pub used: u64,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub model: String,
    /// All that pods can use.
    #[serde(skip)]
    pub(crate) mebibytes: u64,
    /// Also false for a cordoned GPU.
    pub healthy: bool,
    /// Why the agent does not offer the GPU to the kubelet.
    pub problem: Option<String>,
    /// The reason for the cordon, which may be empty.
    pub cordoned: Option<String>,
    pub pods: Vec<PodUsage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unshared: Vec<UnsharedProcess>,
    /// Why the agent could not measure the GPU's use.
    pub unmeasured: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct PodUsage {
    pub name: String,
    pub namespace: String,
    #[serde(rename = "usedGPU")]
    pub used: u64,
    /// For a pod that asks by percent. `used` is then rounded, so that a GPU's pods add up.
    pub percent: Option<u64>,
    /// The share as a part of the GPU, and in MiB. Both are exact.
    #[serde(skip)]
    pub(crate) part: f64,
    #[serde(skip)]
    pub(crate) mebibytes: u64,
    /// What the pod's processes really use.
    #[serde(rename = "measuredMiB")]
    pub measured: Option<u64>,
    #[serde(rename = "overShare", skip_serializing_if = "std::ops::Not::not")]
    pub is_over_share: bool,
    /// Whether the driver limits the pod to its share. None if the limit was not read back.
    pub limited: Option<bool>,
}

impl Control {
    pub(crate) fn of(node: &Node, reading: Option<&Reading>) -> Self {
        let rows = Table::rows(node);
        let gpus = reading.map_or(&[][..], |reading| &reading.gpus);
        let counts = |gpu: &&GpuReading| rows.iter().any(|row| row.index == gpu.index && row.failed.is_none());
        let gpus = Vec::from_iter(gpus.iter().filter(counts));
        let limits = Vec::from_iter(gpus.iter().flat_map(|gpu| &gpu.pods).filter_map(|pod| pod.limited));
        match !gpus.is_empty() && gpus.iter().all(|gpu| gpu.flaw.is_none()) {
            true if !limits.is_empty() && !limits.contains(&false) => Self::Enforced,
            _ if !limits.contains(&false) && Table::published(node).is_some_and(|table| table.enforces) => {
                Self::Enforcing
            }
            true => Self::Watched,
            false => Self::Neither,
        }
    }
}

impl NodeUsage {
    /// None for a node that shares no GPU.
    pub(crate) fn of(state: &NodeState, reading: Option<&Reading>, now: Instant) -> Option<Self> {
        let (node, pods) = (&*state.node, state.gpu_pods());
        let (gpus, cordons) = (Some(state.gpus()).filter(|gpus| !gpus.is_empty())?, Cordons::of(node));
        let unit = Table::published(node).map(|table| table.unit);
        let share = |pod: &Pod, used: u64, read: Option<&PodReading>| PodUsage {
            name: pod.facts.name.to_string(),
            namespace: pod.facts.namespace.to_string(),
            used,
            percent: (pod.gpu_resource == GpuResource::Percent)
                .then(|| pod.request().map_or(0, |request| request.share)),
            part: 0.0,
            mebibytes: 0,
            measured: read.map(|read| read.used),
            is_over_share: read.is_some_and(|read| read.over_for_millis.is_some()),
            limited: read.and_then(|read| read.limited),
        };
        let gpu = |(row, tenants): &(Row, Vec<(&Pod, u64)>)| {
            let read = reading.and_then(|reading| reading.gpus.iter().find(|gpu| gpu.index == row.index));
            let pod = |(&(pod, amount), used): (&(&Pod, u64), u64)| PodUsage {
                part: pod.gpu_resource.hundredths(amount, row.size) as f64 / 100.0 / row.size.max(1) as f64,
                mebibytes: row.mebibytes(pod.gpu_resource, amount, unit.unwrap_or_default()),
                ..share(pod, used, read.and_then(|read| read.pod(&pod.facts.uid)))
            };
            let pods = Vec::from_iter(tenants.iter().zip(inventory::whole_units(row, tenants, 0)).map(pod));
            DeviceUsage {
                index: row.index,
                total: row.size,
                used: pods.iter().map(|pod| pod.used).fold(0, u64::saturating_add),
                model: row.model.clone(),
                mebibytes: row.mebibytes(GpuResource::Percent, 100, unit.unwrap_or_default()),
                healthy: row.healthy,
                problem: Some(row.problem.clone()).filter(|problem| !problem.is_empty()),
                cordoned: cordons.reason(row).map(String::from),
                pods,
                unshared: read.map(|read| read.unshared.clone()).unwrap_or_default(),
                unmeasured: read.and_then(|read| read.flaw.clone()),
            }
        };
        let unplaced = |pod: &Pod| {
            let shares = gpus.iter().flat_map(|(_, tenants)| tenants).filter(|(tenant, _)| std::ptr::eq(*tenant, pod));
            let left = shares.fold(pod.gpu_amount, |left, (_, share)| left.saturating_sub(*share));
            (left > 0).then(|| share(pod, pod.in_units(left, &[&gpus[0].0]), None))
        };
        let unplaced = Vec::from_iter(pods.iter().filter_map(|pod| unplaced(pod)));
        let gpus = Vec::from_iter(gpus.iter().map(gpu));
        let amounts = gpus.iter().map(|gpu| gpu.used).chain(unplaced.iter().map(|pod| pod.used));
        Some(Self {
            name: node.facts.name.to_string(),
            total: node.gpu_memory,
            used: amounts.fold(0, u64::saturating_add),
            gpus,
            unit,
            unplaced,
            stuck: state.stuck(None, now),
            control: None,
        })
    }
}

pub(crate) fn readings_in(namespace: &str) -> Path {
    LEASES.within(namespace).with("labelSelector", GPU_USAGE)
}

/// Where the node's agent writes its readings, if it measures.
pub(crate) fn readings_namespace(node: &Node) -> Option<String> {
    Table::published(node)?.usage_in
}

pub(crate) async fn read_reading(client: &Client, node: &Node) -> Result<Option<Reading>> {
    let Some(namespace) = readings_namespace(node) else { return Ok(None) };
    let path = LEASES.within(&namespace).named(&lease_name(&node.facts.name));
    client.retry(|| client.get(&path)).await
}
