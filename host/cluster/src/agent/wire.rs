//! The parts of the kubelet's device plugin API, v1beta1, that reeve uses.

use std::collections::{HashMap, HashSet};

use prost::Message;

use crate::objects::{Row, Table, Unit};
use crate::{Error, Result};

include!(concat!(env!("OUT_DIR"), "/v1beta1.Registration.rs"));
include!(concat!(env!("OUT_DIR"), "/v1beta1.DevicePlugin.rs"));

/// The kubelet keeps gRPC's default size limit, and a device list cannot be split across messages.
const MAX_MESSAGE: usize = 4 << 20;

/// Also stands in for `DevicePluginOptions`, since all of reeve's options are false.
#[derive(Message)]
pub struct Empty {}

#[derive(Message)]
pub struct RegisterRequest {
    #[prost(string, tag = "1")]
    pub version: String,
    #[prost(string, tag = "2")]
    pub endpoint: String,
    #[prost(string, tag = "3")]
    pub resource_name: String,
}

#[derive(Message)]
pub struct DeviceList {
    #[prost(message, repeated, tag = "1")]
    pub devices: Vec<Device>,
}

#[derive(Message)]
pub struct Device {
    #[prost(string, tag = "1")]
    id: String,
    #[prost(string, tag = "2")]
    health: String,
}

#[derive(Message)]
pub struct AllocateRequest {
    #[prost(message, repeated, tag = "1")]
    pub containers: Vec<ContainerRequest>,
}

#[derive(Message)]
pub struct ContainerRequest {
    #[prost(string, repeated, tag = "1")]
    pub device_ids: Vec<String>,
}

#[derive(Message)]
pub struct AllocateResponse {
    #[prost(message, repeated, tag = "1")]
    pub containers: Vec<ContainerResponse>,
}

#[derive(Clone, Message)]
pub struct ContainerResponse {
    #[prost(map = "string, string", tag = "1")]
    pub envs: HashMap<String, String>,
    #[prost(message, repeated, tag = "3")]
    pub devices: Vec<DeviceSpec>,
    #[prost(message, repeated, tag = "5")]
    pub cdi_devices: Vec<CdiDevice>,
}

#[derive(Clone, Message)]
pub struct DeviceSpec {
    #[prost(string, tag = "1")]
    pub container_path: String,
    #[prost(string, tag = "2")]
    pub host_path: String,
    #[prost(string, tag = "3")]
    pub permissions: String,
}

#[derive(Clone, Message)]
pub struct CdiDevice {
    #[prost(string, tag = "1")]
    pub name: String,
}

/// Uses gpushare's ID format, because the kubelet's checkpoint may hold IDs from gpushare's plugin.
pub(crate) fn device_id(gpu: &Row, unit: u64) -> String {
    format!("{}-_-{unit}", gpu.uuid)
}

/// The kubelet picks a pod's IDs freely, and counts every pod against the healthy IDs. So while one GPU is healthy all IDs are,
/// and the extender keeps pods off the others.
pub(crate) fn is_healthy(table: &Table) -> bool {
    table.gpus.iter().any(|gpu| gpu.healthy)
}

/// One device for each unit of memory, and for each reserved unit that is `kept`.
pub(crate) fn devices(table: &Table, kept: &HashSet<String>, healthy: bool) -> impl Iterator<Item = Device> {
    table.gpus.iter().flat_map(move |gpu| {
        let ids = (0..gpu.physical_size()).map(|unit| (unit, device_id(gpu, unit)));
        ids.filter(|(unit, id)| *unit < gpu.size || kept.contains(id)).map(move |(_, id)| Device::new(id, healthy))
    })
}

/// One device for each percent of each GPU.
pub(crate) fn percents(table: &Table) -> impl Iterator<Item = Device> {
    table
        .gpus
        .iter()
        .flat_map(|gpu| (0..100).map(|percent| Device::new(format!("{}-%-{percent}", gpu.uuid), is_healthy(table))))
}

impl Device {
    fn new(id: String, is_healthy: bool) -> Self {
        Self { id, health: if is_healthy { "Healthy" } else { "Unhealthy" }.into() }
    }
}

/// Checks that the device list fits one message at its longest, which is when every GPU is unhealthy.
pub(crate) fn check_size(table: &Table) -> Result<()> {
    let mut length = 0;
    let fits = |device: Device| {
        length += prost::encoding::message::encoded_len(1, &device);
        length <= MAX_MESSAGE
    };
    if devices(table, &HashSet::new(), false).all(fits) {
        return Ok(());
    }
    let count: u64 = table.gpus.iter().map(|gpu| gpu.size).sum();
    let advice = if table.unit == Unit::MiB { "; use --memory-unit=GiB" } else { "" };
    Err(Error::Failed(format!("{count} devices of 1 {:?} do not fit the kubelet's limit of 4 MiB{advice}", table.unit)))
}
