//! The GPUs and their processes, as NVML shows them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nvml_wrapper::enums::device::UsedGpuMemory;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml};
use serde::Serialize;

use crate::objects::{Row, Table, Unit};
use crate::{Error, Result, fail, with_causes};

#[derive(Debug, Serialize)]
pub struct Probe {
    pub unit: Unit,
    pub gpus: Vec<ProbedGpu>,
    pub skipped: Vec<SkippedGpu>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProbedGpu {
    /// The minor number: N in `/dev/nvidiaN`. Where there is none, NVML's own number.
    pub index: u32,
    pub uuid: String,
    /// Empty if NVML does not say.
    pub model: String,
    pub memory_bytes: u64,
    /// The part of `memory_bytes` that the driver keeps for itself.
    pub reserved_bytes: u64,
    /// The memory that is left for pods, in whole units.
    pub size: u64,
}

#[derive(Debug, Serialize)]
pub struct SkippedGpu {
    /// In NVML's own order, as `nvidia-smi` lists it.
    pub position: u32,
    pub reason: String,
}

impl Probe {
    pub(crate) fn table(self) -> Result<Table> {
        self.skipped.iter().for_each(|gpu| tracing::warn!("GPU {} is skipped: {}", gpu.position, gpu.reason));
        if self.gpus.is_empty() {
            fail!("NVML shows no GPU that can be shared; `reeve agent --probe` says why");
        }
        let row = |gpu: ProbedGpu| Row {
            reserved: (gpu.memory_bytes >> 20) / self.unit.mebibytes() - gpu.size,
            spare: (gpu.memory_bytes.saturating_sub(gpu.reserved_bytes) >> 20) % self.unit.mebibytes(),
            index: gpu.index,
            uuid: gpu.uuid,
            model: gpu.model,
            size: gpu.size,
            healthy: true,
            ..Row::default()
        };
        Ok(Table { unit: self.unit, gpus: self.gpus.into_iter().map(row).collect(), ..Table::default() })
    }
}

pub(crate) fn open(library: &Path) -> Result<Nvml> {
    let likely = "most likely this container does not run under the NVIDIA container runtime, which on Bottlerocket \
        ignores unprivileged containers, or the driver is missing";
    let nvml = Nvml::builder().lib_path(library.as_os_str()).init();
    nvml.map_err(|error| Error::Failed(format!("cannot use {}: {}; {likely}", library.display(), with_causes(&error))))
}

/// NVML, for whoever opens it again and again.
#[derive(Clone)]
pub(crate) struct Driver {
    pub library: PathBuf,
    /// Each GPU's PCI address, by UUID.
    addresses: BTreeMap<String, String>,
}

impl Driver {
    pub fn new(library: &Path, nvml: &Nvml) -> Self {
        let gpus = (0..nvml.device_count().unwrap_or(0)).filter_map(|position| nvml.device_by_index(position).ok());
        let addresses = gpus.filter_map(|gpu| Some((gpu.uuid().ok()?, gpu.pci_info().ok()?.bus_id))).collect();
        Self { library: library.into(), addresses }
    }

    /// A lookup by UUID opens the other GPUs too, and can fail if any of them is lost.
    pub fn find<'a>(&self, nvml: &'a Nvml, uuid: &str) -> Result<Device<'a>, String> {
        let gpu =
            self.addresses.get(uuid).map_or_else(|| nvml.device_by_uuid(uuid), |at| nvml.device_by_pci_bus_id(&**at));
        match gpu.and_then(|gpu| Ok((gpu.uuid()?, gpu))).map_err(|error| format!("it does not answer: {error}"))? {
            (found, gpu) if found == uuid => Ok(gpu),
            (found, _) => Err(format!("{found} has taken its place; restart the agent")),
        }
    }
}

pub(crate) fn probe(nvml: &Nvml, unit: Unit) -> Result<Probe> {
    let count = nvml.device_count().map_err(|error| Error::Failed(format!("NVML cannot count the GPUs: {error}")))?;
    let mut probe = Probe { unit, gpus: Vec::new(), skipped: Vec::new() };
    for position in 0..count {
        match nvml.device_by_index(position).map_err(failed("handle")).and_then(|gpu| describe(&gpu, unit)) {
            Ok(gpu) => probe.gpus.push(gpu),
            Err(reason) => probe.skipped.push(SkippedGpu { position, reason }),
        }
    }
    probe.gpus.sort_by_key(|gpu| gpu.index);
    Ok(probe)
}

pub(crate) fn failed(query: &'static str) -> impl Fn(NvmlError) -> String {
    move |error| format!("its {query} cannot be read: {error}")
}

pub(crate) fn describe(gpu: &Device<'_>, unit: Unit) -> Result<ProbedGpu, String> {
    // A GPU without MIG support, as most are, answers this query with an error.
    if gpu.mig_mode().is_ok_and(|mode| mode.current != 0) {
        return Err("it is in MIG mode, where the whole GPU cannot be used".into());
    }
    let memory = gpu.memory_info().map_err(|error| match error {
        NvmlError::FailedToLoadSymbol(_) => "the driver is older than 510".into(),
        NvmlError::NotSupported => "NVML reports no memory for it, as for a GB10, which shares the node's".into(),
        error => failed("memory")(error),
    })?;
    let (memory_bytes, reserved_bytes) = (memory.total, memory.reserved);
    let size = (memory_bytes.saturating_sub(reserved_bytes) >> 20) / unit.mebibytes();
    if size == 0 {
        return Err(format!("it has less than 1 {unit:?} of memory"));
    }
    // Under WSL2 a GPU has no device node of its own.
    let index = gpu
        .minor_number()
        .or_else(|error| if matches!(error, NvmlError::NotSupported) { gpu.index() } else { Err(error) });
    let (index, uuid) = (index.map_err(failed("minor number"))?, gpu.uuid().map_err(failed("UUID"))?);
    Ok(ProbedGpu { index, uuid, model: gpu.name().unwrap_or_default(), memory_bytes, reserved_bytes, size })
}

/// Memory is in bytes.
pub(crate) struct Sample {
    pub total: u64,
    pub used: u64,
    pub processes: Vec<Process>,
}

pub(crate) struct Process {
    pub pid: u32,
    pub used: u64,
    /// The text of `/proc/PID/cgroup`.
    pub cgroups: String,
    /// The process is an MPS (Multi-Process Service) server, whose memory may belong to its clients.
    pub serves_others: bool,
}

/// Reads the GPU's memory and processes. Fails if any part cannot be read.
pub(crate) fn sample(gpu: &Device<'_>) -> Result<Sample, String> {
    let version = gpu.nvml().sys_driver_version().unwrap_or_default();
    if matches!(Vec::from_iter(version.split('.').map(str::parse::<u32>))[..], [Ok(535), Ok(..104), ..]) {
        return Err(format!("the driver {version} lists processes in a form of its own; use 535.104 or later"));
    }
    // Count a process only if NVML lists it before and after its cgroup is read. Otherwise the PID may be reused.
    let read = |pid, file| match std::fs::read(format!("/proc/{pid}/{file}")) {
        // NVML keeps listing an ended process while one of its children holds the GPU.
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(format!("/proc/{pid}/{file} cannot be read: {error}")),
        Ok(text) => Ok(String::from_utf8_lossy(&text).into_owned()),
    };
    let files = |pid| (pid, (read(pid, "cgroup"), read(pid, "comm")));
    let mut found = BTreeMap::from_iter(list(gpu)?.into_keys().map(files));
    let (mut processes, listed) = (Vec::new(), list(gpu)?);
    // NVML's own figure can include the kernel's pages, and those of ended processes, as on a GH200.
    let used = listed.values().flatten().fold(0_u64, |sum, used| sum.saturating_add(*used));
    for (pid, used) in listed {
        let Some((cgroups, command)) = found.remove(&pid) else { continue };
        let used = used.ok_or_else(|| format!("NVML does not say what process {pid} uses"))?;
        let serves_others = command?.starts_with("nvidia-cuda-mps");
        processes.push(Process { pid, used, cgroups: cgroups?, serves_others });
    }
    let memory = gpu.memory_info().map_err(failed("memory"))?;
    Ok(Sample { total: memory.total.saturating_sub(memory.reserved), used, processes })
}

/// Bytes used, by PID. A process that computes and draws is in both of NVML's lists, with all its memory in each.
fn list(gpu: &Device<'_>) -> Result<BTreeMap<u32, Option<u64>>, String> {
    let compute = gpu.running_compute_processes().map_err(failed("processes"))?;
    let graphics = gpu.running_graphics_processes().map_err(failed("processes"))?;
    let bytes = |memory| if let UsedGpuMemory::Used(bytes) = memory { Some(bytes) } else { None };
    Ok(graphics.into_iter().chain(compute).map(|process| (process.pid, bytes(process.used_gpu_memory))).collect())
}
