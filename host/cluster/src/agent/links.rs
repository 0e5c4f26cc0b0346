//! How a node's GPUs are connected, as NVML shows it.

use nvml_wrapper::enum_wrappers::device::TopologyLevel;
use nvml_wrapper::{Device, Nvml};

use crate::objects::Row;

/// More than any GPU has. NVML refuses the number of a link that a GPU lacks.
const MAX_NVLINKS: u32 = 64;
const DEVICE_TYPE_SWITCH: u32 = 2;
const UNKNOWN_DISTANCE: u32 = 5;

/// Where a GPU's active NVLinks end.
struct Ends {
    at_a_switch: u32,
    /// The PCI address at the end of each other link.
    others: Vec<[u32; 3]>,
}

/// The value of [`Table::links`](crate::objects::Table::links). A GPU that does not answer is left out.
pub(crate) fn links(library: &Nvml, driver: &super::nvml::Driver, rows: &[Row]) -> Vec<[u32; 4]> {
    let open = |row: &Row| driver.find(library, &row.uuid).ok();
    let gpus = Vec::from_iter(rows.iter().filter_map(|row| open(row).map(|gpu| (row, ends(&gpu), gpu))));
    let mut links = Vec::new();
    for (position, (row, own, gpu)) in gpus.iter().enumerate() {
        for (other_row, others, other) in &gpus[position + 1..] {
            let address = other.pci_info().ok().map(|pci| [pci.domain, pci.bus, pci.device]);
            let direct = own.others.iter().filter(|end| Some(**end) == address).count() as u32;
            let level = open(other_row).and_then(|other| gpu.topology_common_ancestor(other).ok());
            let nvlinks = direct + own.at_a_switch.min(others.at_a_switch);
            links.push([row.index, other_row.index, nvlinks, level.map_or(UNKNOWN_DISTANCE, distance)]);
        }
    }
    links
}

fn distance(level: TopologyLevel) -> u32 {
    match level {
        TopologyLevel::Internal => 0,
        TopologyLevel::Single => 1,
        TopologyLevel::Multiple => 2,
        TopologyLevel::HostBridge => 3,
        TopologyLevel::Node => 4,
        TopologyLevel::System => UNKNOWN_DISTANCE,
    }
}

fn ends(gpu: &Device<'_>) -> Ends {
    let active = (0..MAX_NVLINKS).filter(|link| gpu.link_wrapper_for(*link).is_active().unwrap_or(false));
    let (switched, others): (Vec<_>, Vec<_>) = active.partition(|link| ends_at_a_switch(gpu, *link));
    let others = others.into_iter().filter_map(|link| gpu.link_wrapper_for(link).remote_pci_info().ok());
    Ends { at_a_switch: switched.len() as u32, others: others.map(|pci| [pci.domain, pci.bus, pci.device]).collect() }
}

/// nvml-wrapper's `remote_device_type` drops NVML's answer, so this makes the call itself.
#[allow(unsafe_code)]
fn ends_at_a_switch(gpu: &Device<'_>, link: u32) -> bool {
    let Ok(get) = &gpu.nvml().lib().nvmlDeviceGetNvLinkRemoteDeviceType else { return false };
    let mut device_type = 0;
    // SAFETY: the library and the device outlive the call, and the pointer is to NVML's type.
    let code = unsafe { get(gpu.handle(), link, &raw mut device_type) };
    code == 0 && device_type == DEVICE_TYPE_SWITCH
}
