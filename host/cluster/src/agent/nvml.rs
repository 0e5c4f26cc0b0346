//! The GPUs and their processes, as NVML shows them.

use std::collections::BTreeMap;
use std::path::Path;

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
    /// The minor number: N in `/dev/nvidiaN`.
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
    let likely = "most likely this container does not run under the NVIDIA container runtime, or the driver is missing";
    let nvml = Nvml::builder().lib_path(library.as_os_str()).init();
    nvml.map_err(|error| Error::Failed(format!("cannot use {}: {}; {likely}", library.display(), with_causes(&error))))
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
        error => failed("memory")(error),
    })?;
    let (memory_bytes, reserved_bytes) = (memory.total, memory.reserved);
    let size = (memory_bytes.saturating_sub(reserved_bytes) >> 20) / unit.mebibytes();
    if size == 0 {
        return Err(format!("it has less than 1 {unit:?} of memory"));
    }
    let (index, uuid) = (gpu.minor_number().map_err(failed("minor number"))?, gpu.uuid().map_err(failed("UUID"))?);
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
    // Count a process only if NVML lists it before and after its cgroup is read. Otherwise the PID may be reused.
    let read = |pid, file| match std::fs::read(format!("/proc/{pid}/{file}")) {
        // NVML keeps listing an ended process while one of its children holds the GPU.
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(format!("/proc/{pid}/{file} cannot be read: {error}")),
        Ok(text) => Ok(String::from_utf8_lossy(&text).into_owned()),
    };
    let files = |pid| (pid, (read(pid, "cgroup"), read(pid, "comm")));
    let mut found = BTreeMap::from_iter(list(gpu)?.into_keys().map(files));
    let mut processes = Vec::new();
    for (pid, used) in list(gpu)? {
        let Some((cgroups, command)) = found.remove(&pid) else { continue };
        let used = used.ok_or_else(|| format!("NVML does not say what process {pid} uses"))?;
        let serves_others = command?.starts_with("nvidia-cuda-mps");
        processes.push(Process { pid, used, cgroups: cgroups?, serves_others });
    }
    let memory = gpu.memory_info().map_err(failed("memory"))?;
    Ok(Sample { total: memory.total.saturating_sub(memory.reserved), used: memory.used, processes })
}

/// Bytes used, by PID. A process that computes and draws is in both of NVML's lists, with all its memory in each.
fn list(gpu: &Device<'_>) -> Result<BTreeMap<u32, Option<u64>>, String> {
    let compute = gpu.running_compute_processes().map_err(failed("processes"))?;
    let graphics = gpu.running_graphics_processes().map_err(failed("processes"))?;
    let bytes = |memory| if let UsedGpuMemory::Used(bytes) = memory { Some(bytes) } else { None };
    Ok(graphics.into_iter().chain(compute).map(|process| (process.pid, bytes(process.used_gpu_memory))).collect())
}
