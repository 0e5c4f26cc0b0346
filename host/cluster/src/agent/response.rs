//! The answer to an Allocate: how a container gets its GPUs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use reeve_engine::Lookup;

use super::limits::Limiter;
use super::wire::{CdiDevice, ContainerResponse, DeviceSpec};
use crate::error::Result;
use crate::objects::Pod;
use crate::objects::gpushare::{GPU_SIZE, INDEX, POD_SIZE};
use crate::objects::inventory::Row;

const CONTROL_DEVICES: [&str; 4] = ["nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "nvidia-modeset"];

pub(crate) struct Responder {
    /// None: the GPUs are named in a variable, which only NVIDIA's runtime reads.
    pub cdi_kind: Option<String>,
    /// Where the host has the driver's `dev`, if its device nodes are to be named too.
    pub dev_root: Option<PathBuf>,
    pub limiter: Option<Arc<Limiter>>,
}

impl Responder {
    /// For a container of `pod` that asks for `request`. Programs divide an amount by the GPU's size, so the amounts
    /// are those of one GPU.
    pub fn respond(
        &self,
        node: &reeve_engine::Node,
        pod: &Pod,
        gpus: &[&Row],
        request: u64,
    ) -> Result<ContainerResponse> {
        let list = |field: fn(&&Row) -> String| Vec::from_iter(gpus.iter().map(field)).join(",");
        let on_each = |amount: u64| amount / gpus.len().max(1) as u64;
        let mut response = ContainerResponse::default();
        response.envs.extend([
            (INDEX.into(), list(|gpu| gpu.index.to_string())),
            (POD_SIZE.into(), on_each(pod.gpu_memory).to_string()),
            ("ALIYUN_COM_GPU_MEM_CONTAINER".into(), on_each(request).to_string()),
            (GPU_SIZE.into(), gpus.iter().map(|gpu| gpu.physical_size()).min().unwrap_or(0).to_string()),
        ]);
        if node.labels.value("cgpu.disable.isolation") == Some("true") {
            response.envs.insert("CGPU_DISABLE".into(), "true".into());
        }
        match &self.cdi_kind {
            Some(kind) => {
                response.cdi_devices.extend(gpus.iter().map(|gpu| CdiDevice { name: format!("{kind}={}", gpu.uuid) }))
            }
            None => _ = response.envs.insert("NVIDIA_VISIBLE_DEVICES".into(), list(|gpu| gpu.uuid.clone())),
        }
        response.devices.extend(self.dev_root.iter().flat_map(|root| device_nodes(root, gpus)));
        self.limiter.iter().try_for_each(|limiter| limiter.add(&mut response, pod, on_each(request)))?;
        Ok(response)
    }
}

/// The agent's own container has the control devices that the host has.
fn device_nodes(root: &Path, gpus: &[&Row]) -> Vec<DeviceSpec> {
    let control = CONTROL_DEVICES.into_iter().filter(|name| Path::new("/dev").join(name).exists()).map(String::from);
    let spec = |name: String| DeviceSpec {
        container_path: format!("/dev/{name}"),
        host_path: root.join("dev").join(name).display().to_string(),
        permissions: "rw".into(),
    };
    gpus.iter().map(|gpu| format!("nvidia{}", gpu.index)).chain(control).map(spec).collect()
}
