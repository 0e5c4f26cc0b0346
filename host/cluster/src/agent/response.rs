//! How a container gets its GPUs: the answer to an Allocate, and the specs of the Container Device Interface (CDI), in
//! which a container runtime looks up a device's name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clap::Args;
use reeve_engine::Lookup;
use reeve_engine::flags::Switch;
use serde_json::Value;
use tokio::sync::watch;

use super::wire::{CdiDevice, ContainerResponse, DeviceSpec};
use crate::Never;
use crate::objects::gpushare::{GPU_SIZE, INDEX, POD_SIZE};
use crate::objects::{Meta, Pod, Row, Table};

const CONTROL_DEVICES: [&str; 4] = ["nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "nvidia-modeset"];

#[derive(Clone, Args)]
#[command(next_help_heading = "Giving a container its GPU")]
pub(crate) struct RuntimeFlags {
    /// Name it as the CDI device KIND=UUID, in place of NVIDIA_VISIBLE_DEVICES. A GPU with no such spec is not offered
    #[arg(long, value_parser = cdi_kind, value_name = "VENDOR/CLASS")]
    pub cdi_kind: Option<String>,
    /// Where the container runtime looks for CDI specs. --enforce writes to the last
    #[arg(long, value_delimiter = ',', default_value = "/etc/cdi,/var/run/cdi", value_name = "DIR,...")]
    pub cdi_spec_dirs: Vec<PathBuf>,
    /// Name its device nodes too, so that it keeps them when its cgroup is updated. By default the agent does without
    /// --cdi-kind, if it finds the nodes
    #[arg(long, switch = "true", default_value = None)]
    pass_device_specs: Option<bool>,
    /// The host's folder that has those nodes in its dev/
    #[arg(long, default_value = "/", value_name = "DIR")]
    dev_root: PathBuf,
}

fn cdi_kind(text: &str) -> Result<String, &'static str> {
    let is_kind = text.contains('/') && reeve_engine::syntax::is_key(text);
    is_kind.then(|| text.into()).ok_or("expected a kind such as nvidia.com/gpu")
}

impl RuntimeFlags {
    /// The response for a container of `pod` that asks for `request`. The variables hold amounts per GPU, because
    /// programs divide them by one GPU's size.
    pub fn respond(&self, node: &Meta, pod: &Pod, gpus: &[&Row], request: u64) -> ContainerResponse {
        let list = |field: fn(&&Row) -> String| Vec::from_iter(gpus.iter().map(field)).join(",");
        let on_each = |amount: u64| pod.in_units(amount / gpus.len().max(1) as u64, gpus);
        let mut response = ContainerResponse::default();
        response.envs.extend([
            (INDEX.into(), list(|gpu| gpu.index.to_string())),
            (POD_SIZE.into(), on_each(pod.gpu_amount).to_string()),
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
        // A device node that the host lacks would keep the container from starting.
        let has_node = |gpu: &&Row| {
            [Path::new("/"), &self.dev_root].iter().any(|root| root.join(format!("dev/nvidia{}", gpu.index)).exists())
        };
        if self.pass_device_specs.unwrap_or_else(|| self.cdi_kind.is_none() && gpus.iter().all(has_node)) {
            response.devices = device_nodes(&self.dev_root, gpus);
        }
        response
    }
}

/// Looks for control devices in the agent's own `/dev`, which has the same control devices as the host's.
fn device_nodes(root: &Path, gpus: &[&Row]) -> Vec<DeviceSpec> {
    let control = CONTROL_DEVICES.into_iter().filter(|name| Path::new("/dev").join(name).exists()).map(String::from);
    let spec = |name: String| DeviceSpec {
        container_path: format!("/dev/{name}"),
        host_path: root.join("dev").join(name).display().to_string(),
        permissions: "rw".into(),
    };
    gpus.iter().map(|gpu| format!("nvidia{}", gpu.index)).chain(control).map(spec).collect()
}

const POLL: Duration = Duration::from_secs(2);

/// The CDI specs of one device kind, such as `nvidia.com/gpu`.
pub(crate) struct Specs {
    kind: String,
    folders: Vec<PathBuf>,
    /// Each spec file, with its modification time.
    files: Vec<(PathBuf, Option<SystemTime>)>,
    /// The devices that `files` define.
    names: HashSet<String>,
}

impl Specs {
    pub fn new(kind: &str, folders: &[PathBuf]) -> Self {
        Self { kind: kind.into(), folders: folders.into(), files: Vec::new(), names: HashSet::new() }
    }

    /// Marks a GPU unhealthy if no spec names it, since a container with that GPU would not start.
    pub fn check(&mut self, mut table: Table) -> Table {
        self.refresh();
        for gpu in table.gpus.iter_mut().filter(|gpu| gpu.healthy && !self.names.contains(&gpu.uuid)) {
            let folders = Vec::from_iter(self.folders.iter().map(|folder| folder.display().to_string())).join(" or ");
            (gpu.healthy, gpu.problem) = (false, format!("no CDI spec in {folders} has {}={}", self.kind, gpu.uuid));
        }
        table
    }

    /// Keeps `offered` equal to `found` with [`check`](Self::check) applied.
    pub async fn follow(mut self, mut found: watch::Receiver<Table>, offered: watch::Sender<Table>) -> Never {
        let mut reported = Vec::new();
        loop {
            let table = found.borrow_and_update().clone();
            let table = self.check(table);
            let without_spec = table.gpus.iter().filter(|gpu| !gpu.healthy && gpu.failed.is_none());
            let known = std::mem::replace(&mut reported, without_spec.cloned().collect());
            for gpu in reported.iter().filter(|gpu| !known.contains(gpu)) {
                tracing::error!("GPU {} is not offered: {}", gpu.index, gpu.problem);
            }
            offered.send_if_modified(|offered| std::mem::replace(offered, table) != *offered);
            let _ = tokio::time::timeout(POLL, found.changed()).await;
        }
    }

    fn refresh(&mut self) {
        let entries = self.folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        let is_spec = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "json" || ending == "yaml");
        let changed = |file: PathBuf| (file.clone(), file.metadata().and_then(|metadata| metadata.modified()).ok());
        let files = Vec::from_iter(entries.map(|entry| entry.path()).filter(is_spec).map(changed));
        if files == self.files {
            return;
        }
        self.names.clear();
        for (file, _) in &files {
            let text = std::fs::read(file).map_err(|error| error.to_string());
            match text.and_then(|text| reeve_engine::yaml::read::<Value>(&text)) {
                Ok(spec) if spec["kind"] == self.kind => {
                    let devices = spec["devices"].as_array().into_iter().flatten();
                    self.names.extend(devices.filter_map(|device| device["name"].as_str().map(String::from)));
                }
                Ok(_) => {}
                Err(error) => tracing::warn!(error, "{} is no CDI spec", file.display()),
            }
        }
        self.files = files;
    }
}
