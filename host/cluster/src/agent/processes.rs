//! The processes on one GPU, from NVML and `/proc`.

use std::collections::BTreeMap;

use nvml_wrapper::Device;
use nvml_wrapper::enums::device::UsedGpuMemory;

use super::nvml::failed;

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
    /// An MPS server, whose memory can be that of its clients.
    pub serves_others: bool,
}

/// An error says why the GPU cannot be read whole.
pub(crate) fn sample(gpu: &Device<'_>) -> Result<Sample, String> {
    // A process counts only if NVML lists it before and after its cgroup is read. Else its PID may be another's by now.
    let read = |pid, file| match std::fs::read(format!("/proc/{pid}/{file}")) {
        // NVML lists a process that has ended for as long as a child of it holds the GPU.
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(format!("/proc/{pid}/{file} cannot be read: {error}")),
        Ok(text) => Ok(String::from_utf8_lossy(&text).into_owned()),
    };
    let mut found =
        BTreeMap::from_iter(list(gpu)?.into_keys().map(|pid| (pid, (read(pid, "cgroup"), read(pid, "comm")))));
    let mut processes = Vec::new();
    for (pid, used) in list(gpu)? {
        let Some((cgroups, command)) = found.remove(&pid) else { continue };
        let used = used.ok_or_else(|| format!("NVML does not say what process {pid} uses"))?;
        processes.push(Process {
            pid,
            used,
            cgroups: cgroups?,
            serves_others: command?.starts_with("nvidia-cuda-mps"),
        });
    }
    let memory = gpu.memory_info().map_err(failed("memory"))?;
    Ok(Sample { total: memory.total.saturating_sub(memory.reserved), used: memory.used, processes })
}

/// By PID. One that computes and draws is in both of NVML's lists, with all its memory in each.
fn list(gpu: &Device<'_>) -> Result<BTreeMap<u32, Option<u64>>, String> {
    let compute = gpu.running_compute_processes().map_err(failed("processes"))?;
    let graphics = gpu.running_graphics_processes().map_err(failed("processes"))?;
    let bytes = |memory| if let UsedGpuMemory::Used(bytes) = memory { Some(bytes) } else { None };
    Ok(graphics.into_iter().chain(compute).map(|process| (process.pid, bytes(process.used_gpu_memory))).collect())
}
