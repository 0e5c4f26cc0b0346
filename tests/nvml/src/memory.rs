//! The processes on a GPU, and the limits of cgroups.

use std::ffi::{CStr, c_char};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Handle, INSUFFICIENT_SIZE, Line, Return, answer, lines, script_path};

#[repr(C)]
pub struct Process {
    pid: u32,
    used: u64,
    instances: [u32; 2],
}

unsafe fn list_processes(gpu: Handle, count: &mut u32, list: *mut Process, listed: impl Fn(&Line) -> bool) -> Return {
    let mut processes = Vec::new();
    let of = |gpu: &Line| Some(lines("process").into_iter().filter(|it| it.minor == gpu.minor && listed(it)).collect());
    let found = answer(gpu, &mut processes, of);
    if processes.len() > std::mem::replace(count, processes.len() as u32) as usize {
        return INSUFFICIENT_SIZE;
    }
    for (position, line) in processes.iter().enumerate() {
        let used = if line.has("unavailable") { u64::MAX } else { line.number << 20 };
        // SAFETY: the caller vouches for as many entries as `count` had.
        unsafe { list.add(position).write(Process { pid: line.amount("pid") as u32, used, instances: [u32::MAX; 2] }) };
    }
    found
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlDeviceGetComputeRunningProcesses_v3(
    gpu: Handle,
    count: &mut u32,
    list: *mut Process,
) -> Return {
    // A caller asks for the count before each list.
    static LISTS: AtomicUsize = AtomicUsize::new(0);
    LISTS.fetch_add(list.is_null().into(), Relaxed);
    unsafe { list_processes(gpu, count, list, |process| !process.has("brief") || LISTS.load(Relaxed) % 2 == 1) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlDeviceGetGraphicsRunningProcesses_v3(
    gpu: Handle,
    count: &mut u32,
    list: *mut Process,
) -> Return {
    unsafe { list_processes(gpu, count, list, |process| process.has("graphics")) }
}

#[repr(C)]
pub struct Limits {
    cgroup: *const c_char,
    soft: u64,
    hard: u64,
}

/// Callers may have the cgroups mounted in different places.
unsafe fn inode(path: *const c_char) -> u64 {
    std::fs::metadata(&*unsafe { CStr::from_ptr(path) }.to_string_lossy()).map_or(0, |cgroup| cgroup.ino())
}

/// It appends a `limit` line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlDeviceSetMemoryLimits_v1(gpu: Handle, limits: &Limits) -> Return {
    let cgroup = unsafe { inode(limits.cgroup) };
    answer(gpu, &mut (), |gpu| {
        let mut script = std::fs::File::options().append(true).open(script_path()).ok()?;
        script.write_all(format!("limit {} {} cgroup={cgroup}\n", gpu.minor, limits.hard >> 20).as_bytes()).ok()
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlDeviceGetMemoryLimits_v1(gpu: Handle, limits: &mut Limits) -> Return {
    let cgroup = unsafe { inode(limits.cgroup) };
    answer(gpu, &mut limits.hard, |gpu| {
        let limit = lines("limit").into_iter().rfind(|it| it.minor == gpu.minor && it.amount("cgroup") == cgroup);
        Some(limit.map_or(u64::MAX, |limit| limit.number << 20))
    })
}
