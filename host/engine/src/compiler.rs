//! The settings that shape compiled code. The build script shares this file.

/// `memory` is the most that a policy may have, in bytes.
pub fn config(memory: usize) -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config
        .consume_fuel(true)
        .epoch_interruption(true)
        // The default reserves 4 GiB of address space for each memory, which fails under `ulimit -v`.
        .memory_reservation(memory as u64)
        .memory_guard_size(64 << 10)
        .memory_may_move(false)
        // A recorded decision must replay exactly on another processor.
        .cranelift_nan_canonicalization(true)
        .relaxed_simd_deterministic(true);
    config
}
