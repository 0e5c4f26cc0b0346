//! Runs each call in a new instance, under the limits on fuel, time and memory.

use std::collections::VecDeque;

use wasmtime::component::{Instance, InstancePre};
use wasmtime::{ResourceLimiter, Store, StoreContextMut, Trap};

use crate::error::MAX_ANSWER;
use crate::facts::Reader;
use crate::{Call, CallError, Limits, TABLE_ELEMENTS, TICK, one_line};

const HOST_CALL_FUEL: u64 = 1000;
const MAX_PRINTED: usize = 4096;
/// Each resource handle takes host memory, which the policy's memory limit does not cover.
const MAX_HANDLES: usize = 10_000;

/// What one call may use, and read.
pub struct Run {
    pub(crate) limits: Limits,
    pub(crate) facts: Reader,
}

#[derive(Default)]
pub(crate) struct Sandbox {
    memory_limit: usize,
    memory_used: usize,
    printed: Vec<u8>,
    /// The end of the policy's output, where a panic leaves its message.
    last_printed: VecDeque<u8>,
    pub facts: Reader,
}

impl Sandbox {
    pub fn run<T>(
        component: &InstancePre<Self>,
        Run { ref limits, facts }: Run,
        call: impl FnOnce(&mut Store<Self>, Instance) -> wasmtime::Result<T>,
    ) -> Call<T> {
        let started = std::time::Instant::now();
        let sandbox = Self { memory_limit: limits.memory, facts, ..Self::default() };
        let mut store = Store::new(component.engine(), sandbox);
        store.limiter(|sandbox| sandbox);
        store.set_hostcall_fuel(MAX_ANSWER);
        store.set_max_component_handles(MAX_HANDLES);
        store.set_epoch_deadline(limits.timeout.div_duration_f64(TICK).min(u32::MAX.into()) as u64 + 2);
        let instance = store.set_fuel(limits.fuel).and_then(|()| component.instantiate(&mut store));
        let answer = match instance {
            Ok(instance) => call(&mut store, instance).map_err(|error| {
                let has_aborted = error.downcast_ref() == Some(&Trap::UnreachableCodeReached);
                let panic = has_aborted.then(|| store.data_mut().panic()).flatten();
                panic.unwrap_or_else(|| explain(&error, limits, CallError::Unreadable))
            }),
            Err(error) => Err(explain(&error, limits, CallError::Trap)),
        };
        let fuel = limits.fuel - store.get_fuel().unwrap_or(0);
        let Self { printed, facts, .. } = store.into_data();
        let printed = String::from_utf8_lossy(&printed).into_owned();
        Call { answer, fuel, took: started.elapsed(), printed, facts: facts.read }
    }

    pub fn print(&mut self, bytes: impl Iterator<Item = u8>) {
        for byte in bytes {
            self.printed.extend((self.printed.len() < MAX_PRINTED).then_some(byte));
            if self.last_printed.len() == MAX_PRINTED {
                self.last_printed.pop_front();
            }
            self.last_printed.push_back(byte);
        }
    }

    /// Finds a Rust panic's message, with its file and line, in the policy's output.
    fn panic(&mut self) -> Option<CallError> {
        let last_printed = String::from_utf8_lossy(self.last_printed.make_contiguous());
        let (_, message) = last_printed.rsplit_once("panicked at ")?;
        Some(CallError::Trap(one_line(&format!("a panic at {message}"))))
    }
}

/// Charges fuel for a call to the host. Otherwise a loop of such calls would end only at the timeout.
pub(crate) fn charge(store: &mut StoreContextMut<'_, Sandbox>, more: u64) -> wasmtime::Result<()> {
    store.set_fuel(store.get_fuel()?.saturating_sub(HOST_CALL_FUEL + more))
}

fn explain(error: &wasmtime::Error, limits: &Limits, otherwise: impl FnOnce(String) -> CallError) -> CallError {
    match (error.downcast_ref::<CallError>(), error.downcast_ref::<Trap>()) {
        (Some(ours), _) => ours.clone(),
        (_, Some(Trap::OutOfFuel)) => CallError::Fuel(limits.fuel),
        (_, Some(Trap::Interrupt)) => CallError::Time(limits.timeout),
        (_, Some(Trap::StackOverflow)) => CallError::Stack,
        (_, Some(Trap::UnreachableCodeReached)) => CallError::Trap("a panic, or an `unreachable` instruction".into()),
        // Toolchains put a program's stack at the bottom of its memory, so an overflow is an access out of bounds.
        (_, Some(Trap::MemoryOutOfBounds)) => {
            CallError::Trap("an access out of bounds, most often from overflowing its stack limit".into())
        }
        (_, Some(trap)) => CallError::Trap(trap.to_string()),
        _ => otherwise(one_line(&error.root_cause().to_string())),
    }
}

impl ResourceLimiter for Sandbox {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.memory_used = self.memory_used.saturating_add(desired - current);
        if self.memory_used > self.memory_limit {
            return Err(CallError::Memory(self.memory_limit).into());
        }
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= TABLE_ELEMENTS)
    }
}
