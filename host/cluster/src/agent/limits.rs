//! Has NVIDIA's driver hold each container to its share, and reads back whether it does.
//!
//! reeve sets two variables. A hook of NVIDIA's container toolkit turns them into a limit on the container's cgroup.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use nvml_wrapper::{Device, Nvml};
use parking_lot::Mutex;
use reeve_engine::flags::{Switch, period};
use serde_json::json;
use walkdir::{DirEntry, WalkDir};

use super::attribution::container_id;
use super::wire::{CdiDevice, ContainerResponse};
use crate::objects::{LIMIT_VARIABLES, Pod, Row, Unit, inventory};
use crate::{Error, Result, fail, refuse};

const CDI_KIND: &str = "reeve.dev/gpu-limit";
/// Deeper than any runtime puts a container.
const CGROUP_DEPTH: usize = 8;

#[derive(Clone, Args)]
#[command(next_help_heading = "Holding pods to their share")]
pub(crate) struct MemoryFlags {
    /// Measure what each pod uses. It needs hostPID, and the right to write a Lease
    #[arg(long, switch = "false")]
    pub usage: bool,
    /// The time between readings
    #[arg(long, default_value = "5s", value_parser = period, value_name = "DURATION")]
    pub usage_period: Duration,
    /// Have the driver limit each container where it can: basic, auto, required or off. auto also writes CDI specs, reads
    /// the limits back and implies --usage. required is auto, and refuses to start where the driver cannot
    #[arg(long, default_value = "basic", hide_possible_values = true, value_name = "MODE")]
    pub enforce: Enforce,
    /// The cgroups, which must be v2 for a limit. To read limits back, they must be the host's
    #[arg(long, default_value = "/sys/fs/cgroup", value_name = "DIR")]
    pub cgroup_root: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Enforce {
    Off,
    /// Only the variables, which takes no privilege.
    Basic,
    Auto,
    Required,
}

impl MemoryFlags {
    /// Whether the agent has the host's cgroups and its folder of CDI specs.
    pub fn reads_limits_back(&self) -> bool {
        matches!(self.enforce, Enforce::Auto | Enforce::Required)
    }
}

pub(crate) struct Limiter {
    unit: Unit,
    cgroup_root: PathBuf,
    /// None: no CDI spec is written.
    spec_dir: Option<PathBuf>,
    /// By container ID.
    cgroups: Mutex<HashMap<String, PathBuf>>,
}

/// `nvmlGetMemoryLimits_v1_t`, which nvml-wrapper lacks.
#[repr(C)]
struct MemoryLimits {
    cgroup: *const c_char,
    soft: u64,
    hard: u64,
    used: u64,
}

type LimitsFunction = unsafe extern "C" fn(*mut c_void, *mut MemoryLimits) -> u32;

#[allow(unsafe_code)]
fn function(library: &Nvml, name: &[u8]) -> Option<LimitsFunction> {
    // SAFETY: both functions of the limits take a device and a pointer, and return a code.
    unsafe { library.lib().__library.get::<LimitsFunction>(name) }.ok().map(|function| *function)
}

const GET: &[u8] = b"nvmlDeviceGetMemoryLimits_v1";
const SET: &[u8] = b"nvmlDeviceSetMemoryLimits_v1";
const NO_LIMIT: u64 = u64::MAX;

/// Calls [`GET`] or [`SET`] with a hard limit in bytes, and returns the hard limit. None if the call fails.
#[allow(unsafe_code)]
fn hard_limit(gpu: &Device<'_>, name: &[u8], cgroup: &Path, hard: u64) -> Option<u64> {
    let call = function(gpu.nvml(), name)?;
    let path = CString::new(cgroup.as_os_str().as_bytes()).ok()?;
    let mut limits = MemoryLimits { cgroup: path.as_ptr(), soft: 0, hard, used: 0 };
    // SAFETY: the library, the device and the path outlive the call, and the struct has NVML's layout.
    (unsafe { call(gpu.handle().cast(), &raw mut limits) } == 0).then_some(limits.hard)
}

/// Whether the driver holds the cgroup to `mebibytes`. A higher limit is lowered, since NVIDIA's hook prefers a variable of
/// the container's image to reeve's.
fn holds_to(gpu: &Device<'_>, cgroup: &Path, mebibytes: u64) -> bool {
    let read = || hard_limit(gpu, GET, cgroup, NO_LIMIT).filter(|bytes| *bytes != NO_LIMIT).map(|bytes| bytes >> 20);
    let lowered = || hard_limit(gpu, SET, cgroup, mebibytes << 20).and_then(|_| read());
    read().is_some_and(|limit| limit <= mebibytes || lowered().is_some_and(|limit| limit <= mebibytes))
}

impl Limiter {
    /// None if limits are off or unsupported. A limit that the driver cannot apply would fail the container.
    pub fn new(flags: &MemoryFlags, library: &Nvml, unit: Unit, spec_dir: PathBuf) -> Result<Option<Self>> {
        let (cgroup_root, is_required) = (flags.cgroup_root.clone(), flags.enforce == Enforce::Required);
        let why = if flags.enforce == Enforce::Off {
            return Ok(None);
        } else if !cgroup_root.join("cgroup.controllers").exists() {
            format!("{} is not cgroup v2", cgroup_root.display())
        } else if function(library, SET).is_none() {
            "the driver is older than 615".into()
        } else {
            let spec_dir = flags.reads_limits_back().then_some(spec_dir);
            let limiter = Self { unit, cgroup_root, spec_dir, cgroups: Mutex::default() };
            // Write a spec now, so that an unwritable folder fails the agent and not each pod.
            return limiter.write_spec(unit.mebibytes()).map(|()| Some(limiter));
        };
        if is_required {
            fail!("--enforce=required cannot be met: {why}");
        }
        tracing::warn!("no container is limited: {why}");
        Ok(None)
    }

    /// Adds the limit for a container of `pod` that asks for `request` of `gpus` in all. Where specs are written, the limit
    /// is a CDI device too, since variables from the pod's `envFrom` override a device plugin's.
    pub fn add(&self, response: &mut ContainerResponse, pod: &Pod, request: u64, gpus: &[&Row]) -> Result<()> {
        if let Some(why) = pod.own_limit() {
            refuse!("{why}");
        }
        let mebibytes = self.mebibytes(pod, request, gpus);
        self.write_spec(mebibytes)?;
        response.envs.extend(variables(mebibytes));
        response
            .cdi_devices
            .extend(self.spec_dir.as_ref().map(|_| CdiDevice { name: format!("{CDI_KIND}={mebibytes}") }));
        Ok(())
    }

    /// Rewrites the specs of `pods`. A reboot clears them, and the kubelet reuses their names with no new Allocate.
    pub fn restore_specs(&self, pods: &[Arc<Pod>], rows: &[Row]) -> Result<()> {
        for pod in pods {
            let shares = inventory::shares(pod, rows);
            let gpus = Vec::from_iter(rows.iter().filter(|row| shares.contains_key(&row.index)));
            pod.gpu_containers.iter().try_for_each(|it| self.write_spec(self.mebibytes(pod, it.gpu_amount, &gpus)))?;
        }
        Ok(())
    }

    /// The limit is the same on each of a container's GPUs.
    fn mebibytes(&self, pod: &Pod, request: u64, gpus: &[&Row]) -> u64 {
        let smallest =
            gpus.iter().min_by_key(|gpu| (gpu.size, gpu.spare)).map_or_else(Row::default, |gpu| Row::clone(gpu));
        smallest.mebibytes(pod.gpu_resource, request / pod.request().map_or(1, |request| request.gpus), self.unit)
    }

    fn write_spec(&self, mebibytes: u64) -> Result<()> {
        let Some(spec_dir) = &self.spec_dir else { return Ok(()) };
        let edits = json!({"env": variables(mebibytes).map(|(name, value)| format!("{name}={value}"))});
        let devices = [json!({"name": mebibytes.to_string(), "containerEdits": edits})];
        let spec = json!({"cdiVersion": "0.5.0", "kind": CDI_KIND, "devices": devices}).to_string();
        let file = spec_dir.join(format!("reeve.dev-gpu-limit-{mebibytes}.json"));
        // Write and rename, so that the runtime never reads half a spec.
        let partial = file.with_extension("partial");
        let written = std::fs::write(&partial, spec).and_then(|()| std::fs::rename(partial, &file));
        written.map_err(|error| Error::Failed(format!("cannot write {}: {error}", file.display())))
    }

    /// Whether the driver holds each running container of `pod` to its share of `gpu`. None if none runs.
    pub fn read_back(&self, gpu: &Device<'_>, row: &Row, pod: &Pod) -> Option<bool> {
        let is_limited = |(name, id): &(String, String)| {
            let share =
                self.mebibytes(pod, pod.gpu_containers.iter().find(|each| each.name == *name)?.gpu_amount, &[row]);
            let cgroup = self.cgroup(id);
            // crun puts the processes one level further down.
            let mut paths = cgroup.iter().flat_map(|cgroup| [cgroup.clone(), cgroup.join("container")]);
            Some(paths.any(|path| holds_to(gpu, &path, share)))
        };
        pod.running.iter().filter_map(is_limited).min()
    }

    /// Searches the cgroup tree, because the path in `/proc/PID/cgroup` is relative to the agent's cgroup namespace.
    fn cgroup(&self, id: &str) -> Option<PathBuf> {
        let id_of = |cgroup: &Path| container_id(cgroup.file_name()?.to_str()?).map(String::from);
        let mut cgroups = self.cgroups.lock();
        if !cgroups.contains_key(id) {
            // Skip cgroups inside a container, which can have any name, and those of conmon, CRI-O's monitor.
            let is_searched = |entry: &DirEntry| {
                entry.file_type().is_dir()
                    && !entry.file_name().to_string_lossy().contains("conmon")
                    && (entry.depth() == 0 || entry.path().parent().and_then(id_of).is_none())
            };
            let entries = WalkDir::new(&self.cgroup_root).max_depth(CGROUP_DEPTH).into_iter().filter_entry(is_searched);
            *cgroups = entries.flatten().filter_map(|entry| Some((id_of(entry.path())?, entry.into_path()))).collect();
        }
        cgroups.get(id).cloned()
    }
}

/// The soft limit is 0, because the driver would keep that memory reserved after the container has ended.
fn variables(mebibytes: u64) -> [(String, String); 2] {
    let [soft, hard] = LIMIT_VARIABLES.map(String::from);
    [(soft, "0".into()), (hard, mebibytes.to_string())]
}
