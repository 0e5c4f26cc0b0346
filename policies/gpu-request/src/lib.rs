//! Read the spellings of NVIDIA's device plugin, HAMi and KAI, and mend reeve's own.

use reeve_policy::gpu_request::{Container, Verdict, read_known_spellings};
use reeve_policy::{Context, Node, Pod};

reeve_policy::policy! {
    gpu_request => read;
}

fn read(
    _: &Settings,
    _: &Context,
    _namespace: &Node,
    pod: &Pod,
    containers: &[Container],
    unit: u64,
) -> Result<Verdict, String> {
    Ok(read_known_spellings(pod, containers, unit))
}
