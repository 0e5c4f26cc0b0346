//! What only NVIDIA's container toolkit asks.

use std::ffi::c_char;

use crate::{Handle, NOT_SUPPORTED, Return, SUCCESS};

#[unsafe(no_mangle)]
pub extern "C" fn nvmlErrorString(_code: Return) -> *const c_char {
    c"an error of the stand-in".as_ptr()
}

/// It leaves the address empty.
#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetPciInfo(_gpu: Handle, _info: usize) -> Return {
    SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetMaxMigDeviceCount(_gpu: Handle, _count: &mut u32) -> Return {
    NOT_SUPPORTED
}
