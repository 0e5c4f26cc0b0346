//! A stand-in for `libnvidia-ml.so.1`. The file that `NVML_SCRIPT` names says what it shows:
//!
//! ```text
//! gpu MINOR MIB [mig] [no-memory] [no-events] [broken-events] [lost] [reserved=MIB] [minor=MINOR|none] [model=NAME]
//!     [cpu=NUMBER] [pci-switch=NUMBER] [kernel=MIB]
//! driver MAJOR MINOR
//! nvlink MINOR COUNT to=MINOR|switch
//! xid MINOR CODE
//! process MINOR MIB pid=PID [graphics] [unavailable] [brief]
//! limit MINOR MIB cgroup=INODE
//! ```
//!
//! Each `xid` line is delivered once, also when it is appended later. A GPU's UUID ends in its minor number,
//! unless `minor` gives it another number.
//! A `brief` process is in every other list. One with `graphics` is in both kinds of list.

#![allow(unsafe_code, non_snake_case, clippy::missing_safety_doc, reason = "it follows NVML's C interface")]

mod links;
mod memory;
mod toolkit;

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

type Return = u32;
const SUCCESS: Return = 0;
const INVALID_ARGUMENT: Return = 2;
const NOT_SUPPORTED: Return = 3;
const NOT_FOUND: Return = 6;
const INSUFFICIENT_SIZE: Return = 7;
const DRIVER_NOT_LOADED: Return = 9;
const TIMEOUT: Return = 10;
const GPU_IS_LOST: Return = 15;
const UNKNOWN: Return = 999;
const CRITICAL_XID: u64 = 8;

/// One more than the GPU's position, so that no handle is null.
type Handle = usize;

#[repr(C)]
pub struct Memory {
    version: u32,
    total: u64,
    reserved: u64,
    free: u64,
    used: u64,
}

#[repr(C)]
pub struct Event {
    device: Handle,
    kind: u64,
    data: u64,
    instances: [u32; 2],
}

struct Line {
    minor: u32,
    number: u64,
    traits: Vec<String>,
}

impl Line {
    fn has(&self, word: &str) -> bool {
        self.traits.iter().any(|each| each == word)
    }

    fn value(&self, name: &str) -> Option<&str> {
        self.traits.iter().find_map(|each| each.strip_prefix(name)?.strip_prefix('='))
    }

    fn amount(&self, name: &str) -> u64 {
        self.value(name).and_then(|amount| amount.parse().ok()).unwrap_or(0)
    }

    fn uuid(&self) -> String {
        format!("GPU-00000000-0000-0000-0000-{:012}", self.minor)
    }
}

/// NVIDIA's own programs get no variable of a test.
fn script_path() -> String {
    std::env::var("NVML_SCRIPT").unwrap_or("/run/nvml-script".into())
}

fn script() -> Option<String> {
    std::fs::read_to_string(script_path()).ok()
}

fn lines(kind: &str) -> Vec<Line> {
    let parse = |line: &str| {
        let mut words = line.strip_prefix(kind)?.split_whitespace();
        let (minor, number) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        Some(Line { minor, number, traits: words.map(String::from).collect() })
    };
    script().unwrap_or_default().lines().filter_map(parse).collect()
}

/// Stores what `query` says of a GPU; None means that the GPU does not support it.
fn answer<T>(gpu: Handle, result: &mut T, query: impl FnOnce(&Line) -> Option<T>) -> Return {
    let Some(gpu) = lines("gpu").into_iter().nth(gpu.wrapping_sub(1)) else { return INVALID_ARGUMENT };
    if gpu.has("lost") {
        return GPU_IS_LOST;
    }
    query(&gpu).map(|value| *result = value).map_or(NOT_SUPPORTED, |()| SUCCESS)
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlInit_v2() -> Return {
    script().map_or(DRIVER_NOT_LOADED, |_| SUCCESS)
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlShutdown() -> Return {
    SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetCount_v2(count: &mut u32) -> Return {
    *count = lines("gpu").len() as u32;
    SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetHandleByIndex_v2(position: u32, gpu: &mut Handle) -> Return {
    answer(position as Handle + 1, gpu, |_| Some(position as Handle + 1))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlDeviceGetHandleByUUID(uuid: *const c_char, gpu: &mut Handle) -> Return {
    let uuid = unsafe { CStr::from_ptr(uuid) }.to_string_lossy();
    // NVML opens one GPU after the other until it has the UUID.
    let position = lines("gpu").iter().position(|gpu| gpu.uuid() == uuid || gpu.has("lost"));
    position.map_or(NOT_FOUND, |position| nvmlDeviceGetHandleByIndex_v2(position as u32, gpu))
}

unsafe fn answer_text(gpu: Handle, result: *mut c_char, room: u32, query: impl FnOnce(&Line) -> String) -> Return {
    let mut text = String::new();
    let found = answer(gpu, &mut text, |gpu| Some(query(gpu) + "\0"));
    // SAFETY: the caller vouches for `room` bytes at `result`.
    unsafe { result.copy_from(text.as_ptr().cast(), text.len().min(room as usize)) };
    found
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlDeviceGetUUID(gpu: Handle, uuid: *mut c_char, room: u32) -> Return {
    unsafe { answer_text(gpu, uuid, room, Line::uuid) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlDeviceGetName(gpu: Handle, name: *mut c_char, room: u32) -> Return {
    unsafe {
        answer_text(gpu, name, room, |gpu| {
            gpu.value("model").map_or(format!("Stand-in {}GB", gpu.number >> 10), Into::into)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlSystemGetDriverVersion(version: *mut c_char, room: u32) -> Return {
    let text = lines("driver").first().map_or("615.0.0".into(), |it| format!("{}.{}.01", it.minor, it.number)) + "\0";
    // SAFETY: the caller vouches for `room` bytes at `version`.
    unsafe { version.copy_from(text.as_ptr().cast(), text.len().min(room as usize)) };
    SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetIndex(gpu: Handle, position: &mut u32) -> Return {
    answer(gpu, position, |_| Some(gpu as u32 - 1))
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetMinorNumber(gpu: Handle, minor: &mut u32) -> Return {
    answer(gpu, minor, |gpu| gpu.value("minor").map_or(Some(gpu.minor), |other| other.parse().ok()))
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetMemoryInfo_v2(gpu: Handle, memory: &mut Memory) -> Return {
    let version = memory.version;
    answer(gpu, memory, |gpu| {
        let (total, reserved) = (gpu.number << 20, gpu.amount("reserved") << 20);
        let used = lines("process").iter().filter(|it| it.minor == gpu.minor).map(|it| it.number << 20).sum::<u64>();
        let used = used + (gpu.amount("kernel") << 20);
        (!gpu.has("no-memory")).then_some(Memory {
            version,
            total,
            reserved,
            free: (total - reserved).saturating_sub(used),
            used,
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetMigMode(gpu: Handle, current: &mut u32, _pending: &mut u32) -> Return {
    answer(gpu, current, |gpu| gpu.has("mig").then_some(1))
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetSupportedEventTypes(gpu: Handle, types: &mut u64) -> Return {
    answer(gpu, types, |gpu| (!gpu.has("no-events")).then_some(CRITICAL_XID))
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceRegisterEvents(gpu: Handle, _types: u64, _set: usize) -> Return {
    let mut outcome = SUCCESS;
    let found = answer(gpu, &mut outcome, |gpu| Some(if gpu.has("broken-events") { UNKNOWN } else { SUCCESS }));
    found.max(outcome)
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlEventSetCreate(set: &mut usize) -> Return {
    *set = 1;
    SUCCESS
}

/// Counts of `xid` lines.
static QUEUED: AtomicUsize = AtomicUsize::new(0);
static DELIVERED: AtomicUsize = AtomicUsize::new(0);

/// What the set has queued goes with it.
#[unsafe(no_mangle)]
pub extern "C" fn nvmlEventSetFree(_set: usize) -> Return {
    DELIVERED.store(QUEUED.load(Relaxed), Relaxed);
    SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlEventSetWait_v2(_set: usize, event: &mut Event, _timeout: u32) -> Return {
    let raised = lines("xid");
    QUEUED.store(raised.len(), Relaxed);
    let Some(xid) = raised.into_iter().nth(DELIVERED.load(Relaxed)) else {
        std::thread::sleep(Duration::from_millis(100));
        return TIMEOUT;
    };
    DELIVERED.fetch_add(1, Relaxed);
    let device = lines("gpu").iter().position(|gpu| gpu.minor == xid.minor).map_or(0, |position| position + 1);
    *event = Event { device, kind: CRITICAL_XID, data: xid.number, instances: [u32::MAX; 2] };
    SUCCESS
}
