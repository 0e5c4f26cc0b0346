//! How the GPUs are connected. A GPU's PCI bus is its minor number plus 1.

use std::ffi::{CStr, c_char};

use crate::{Handle, INVALID_ARGUMENT, Line, NOT_SUPPORTED, Return, answer, lines};

#[repr(C)]
#[derive(Default)]
pub struct PciInfo {
    legacy_bus_id: [u8; 16],
    domain: u32,
    bus: u32,
    device: u32,
    ids: [u32; 2],
    bus_id: [u8; 32],
}

fn address(minor: u32) -> PciInfo {
    let (mut info, text) =
        (PciInfo { bus: minor + 1, ..PciInfo::default() }, format!("00000000:{:02X}:00.0", minor + 1));
    info.bus_id[..text.len()].copy_from_slice(text.as_bytes());
    info
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvmlDeviceGetHandleByPciBusId_v2(bus_id: *const c_char, gpu: &mut Handle) -> Return {
    let wanted = unsafe { CStr::from_ptr(bus_id) }.to_bytes_with_nul();
    let position = lines("gpu").iter().position(|gpu| address(gpu.minor).bus_id.starts_with(wanted));
    position.map_or(crate::NOT_FOUND, |position| crate::nvmlDeviceGetHandleByIndex_v2(position as u32, gpu))
}

/// The minor number at the far end of each of a GPU's links. None is an NVSwitch.
fn ends(gpu: &Line) -> Vec<Option<u32>> {
    let of_line = |line: Line| {
        let to = line.value("to").and_then(|to| to.parse().ok());
        let end = if line.minor == gpu.minor { Some(to) } else { (to == Some(gpu.minor)).then_some(Some(line.minor)) };
        end.into_iter().flat_map(move |end| vec![end; line.number as usize])
    };
    lines("nvlink").into_iter().flat_map(of_line).collect()
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetPciInfo_v3(gpu: Handle, info: &mut PciInfo) -> Return {
    answer(gpu, info, |gpu| Some(address(gpu.minor)))
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetNvLinkState(gpu: Handle, link: u32, is_active: &mut u32) -> Return {
    answer(gpu, is_active, |gpu| ends(gpu).get(link as usize).map(|_| 1))
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetNvLinkRemoteDeviceType(gpu: Handle, link: u32, device_type: &mut u32) -> Return {
    answer(gpu, device_type, |gpu| Some(if ends(gpu).get(link as usize)?.is_some() { 0 } else { 2 }))
}

/// Behind an NVSwitch the address is the switch's.
#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetNvLinkRemotePciInfo_v2(gpu: Handle, link: u32, info: &mut PciInfo) -> Return {
    answer(gpu, info, |gpu| Some(address(ends(gpu).get(link as usize)?.unwrap_or(200))))
}

#[unsafe(no_mangle)]
pub extern "C" fn nvmlDeviceGetTopologyCommonAncestor(one: Handle, other: Handle, level: &mut u32) -> Return {
    let Some(other) = lines("gpu").into_iter().nth(other.wrapping_sub(1)) else { return INVALID_ARGUMENT };
    if other.value("cpu").is_none() {
        return NOT_SUPPORTED;
    }
    let shares = |one: &Line, part| one.value(part).is_some() && one.value(part) == other.value(part);
    answer(one, level, |one| {
        Some(if shares(one, "pci-switch") {
            10
        } else if shares(one, "cpu") {
            40
        } else {
            50
        })
    })
}
