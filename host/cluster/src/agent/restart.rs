//! What an agent takes over from the table that the agent before it left on the Node.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::health::XID;
use crate::api::{Client, Path, Write};
use crate::objects::gpushare::{UUIDS, uuids};
use crate::objects::{Pod, Table};
use crate::{Result, fail, found};

/// Fails if the pods' amounts would come to mean something else.
pub fn check_unit(earlier: &Table, table: &Table, pods: &[Arc<Pod>]) -> Result<()> {
    if let Some(pod) = pods.first().filter(|_| earlier.unit != table.unit) {
        fail!("pod {pod} has its share in {:?}; drain the node before you change --memory-unit", earlier.unit);
    }
    Ok(())
}

/// Keeps each GPU unhealthy that an XID has taken out since the machine started.
pub fn keep_xids(earlier: &Table, table: &mut Table) {
    let uptime = std::fs::read_to_string("/proc/uptime").ok().and_then(|text| text.split('.').next()?.parse().ok());
    let booted = uptime.map_or(SystemTime::UNIX_EPOCH, |seconds| SystemTime::now() - Duration::from_secs(seconds));
    let is_since_boot = |time: &String| humantime::parse_rfc3339(time).is_ok_and(|time| time > booted);
    for hit in earlier.gpus.iter().filter(|gpu| gpu.problem.starts_with(XID) && gpu.failed.iter().any(is_since_boot)) {
        for gpu in table.gpus.iter_mut().filter(|gpu| gpu.uuid == hit.uuid) {
            tracing::error!(uuid = gpu.uuid, "GPU {} is still unhealthy: {}", gpu.index, hit.problem);
            (gpu.healthy, gpu.problem, gpu.failed) = (false, hit.problem.clone(), hit.failed.clone());
        }
    }
}

/// Before a table with other numbers is published, gives each pod that has only its GPUs' numbers their UUIDs too.
pub async fn record_uuids(client: &Client, earlier: &Table, table: &Table, pods: &[Arc<Pod>]) -> Result<()> {
    if uuids(earlier.gpus.iter()) == uuids(table.gpus.iter()) {
        return Ok(());
    }
    for pod in pods.iter().filter(|pod| pod.annotation(UUIDS).is_none_or(str::is_empty)) {
        let (shares, path) = (pod.shares(), Path::pod(&pod.id()));
        let held = uuids(earlier.gpus.iter().filter(|gpu| shares.contains_key(&gpu.index)));
        let patch = json!({"metadata": {"uid": pod.facts.uid, "annotations": {UUIDS: held}}});
        match found(client.retry(|| client.write(Write::Merge, &path, &patch)).await) {
            Err(error) if error.is_denial() => tracing::warn!(%error, "pod {pod} may count on the wrong GPU"),
            written => drop(written?),
        }
    }
    Ok(())
}
