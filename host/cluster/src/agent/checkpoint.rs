//! The device IDs that the kubelet remembers for its pods.
//!
//! Other plugins for this resource, such as gpushare's, also list the units that the driver reserves. A kubelet that restarts fails a pod whose
//! IDs are no longer listed, so those stay while a pod has them.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::wire::device_id;
use crate::objects::{Pod, Table, null_as_default};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Checkpoint {
    data: Data,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Data {
    #[serde(deserialize_with = "null_as_default")]
    pod_device_entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "PodUID")]
    pod: String,
    /// By NUMA node.
    #[serde(rename = "DeviceIDs")]
    ids: HashMap<String, Vec<String>>,
}

/// The IDs of reserved units that `pods`, the node's GPU pods, have or may need.
pub(crate) fn reserved_ids_in_use(folder: &Path, table: &Table, pods: &[Arc<Pod>]) -> HashSet<String> {
    let reserved = table.gpus.iter().flat_map(|gpu| (gpu.size..gpu.physical_size()).map(|unit| device_id(gpu, unit)));
    let mut reserved = HashSet::from_iter(reserved.filter(|_| !pods.is_empty()));
    let file = std::fs::read(folder.join("kubelet_internal_checkpoint")).unwrap_or_default();
    if let Ok(Checkpoint { data }) = serde_json::from_slice(&file)
        && !pods.iter().any(|pod| pod.awaits_memory())
    {
        let live = data.pod_device_entries.iter().filter(|entry| pods.iter().any(|pod| *pod.facts.uid == entry.pod));
        let held = HashSet::<&String>::from_iter(live.flat_map(|entry| entry.ids.values().flatten()));
        reserved.retain(|id| held.contains(id));
    }
    reserved
}
