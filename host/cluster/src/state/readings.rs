//! The agents' readings, and the input of `gpu-usage` that is made of them.

use std::borrow::Borrow;

use reeve_engine::Instant;
use reeve_engine::gpu_usage::{Gpu, Input, Tenant};

use crate::api::{Client, LEASES, Path};
use crate::error::Result;
use crate::objects::inventory::{self, Table};
use crate::objects::reading::{GPU_USAGE, Reading, lease_name};
use crate::objects::{Node, Pod};

pub(crate) fn within(namespace: &str) -> Path {
    LEASES.within(namespace).with("labelSelector", GPU_USAGE)
}

/// Where the node's agent writes its readings, if it measures.
pub(crate) fn namespace(node: &Node) -> Option<String> {
    Table::published(node)?.usage_in
}

pub(crate) async fn read(client: &Client, node: &Node) -> Result<Option<Reading>> {
    let Some(namespace) = namespace(node) else { return Ok(None) };
    let path = LEASES.within(&namespace).named(&lease_name(&node.facts.name));
    client.retry(|| client.get(&path)).await
}

/// One for each GPU that has tenants and was read whole. None once the agent has gone quiet.
pub(crate) fn inputs(node: &Node, pods: &[impl Borrow<Pod>], reading: &Reading, now: Instant) -> Vec<Input> {
    let table = Table::published(node).filter(|table| table.usage_in.is_some() && now < reading.expires);
    let Some(Table { unit, .. }) = table else { return Vec::new() };
    let input = |(row, tenants): (inventory::Row, Vec<(&Pod, u64)>)| {
        let gpu = reading.gpus.iter().find(|gpu| gpu.index == row.index && gpu.flaw.is_none())?;
        let tenant = |(pod, share): (&Pod, u64)| {
            let (read, share) = (gpu.pod(&pod.facts.uid)?, inventory::share_in_mebibytes(pod, share, unit));
            let over_for = read.over_for_millis.unwrap_or(0).saturating_mul(1_000_000);
            (!pod.terminating).then(|| Tenant { pod: pod.facts.clone(), share, used: read.used, over_for })
        };
        let tenants = Vec::from_iter(tenants.into_iter().filter_map(tenant));
        let gpu = Gpu { index: row.index, total: gpu.total, used: gpu.used, tenants, ..Gpu::default() };
        (!gpu.tenants.is_empty()).then(|| Input { node: node.facts.clone(), gpu })
    };
    inventory::gpus(node, pods).into_iter().filter_map(input).collect()
}
