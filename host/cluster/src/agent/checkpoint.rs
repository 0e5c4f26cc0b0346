//! The kubelet's record of the devices that it has given to containers.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub(crate) struct Entry {
    #[serde(rename = "PodUID")]
    pub pod: String,
    #[serde(rename = "ContainerName")]
    pub container: String,
    /// By NUMA node.
    #[serde(rename = "DeviceIDs")]
    pub ids: HashMap<String, Vec<String>>,
}

/// None if the folder of the device plugins has no checkpoint that can be read.
pub(crate) fn read(folder: &Path) -> Option<Vec<Entry>> {
    let checkpoint: Value =
        serde_json::from_slice(&std::fs::read(folder.join("kubelet_internal_checkpoint")).ok()?).ok()?;
    Option::deserialize(checkpoint.pointer("/Data/PodDeviceEntries")?).ok().map(Option::unwrap_or_default)
}
