//! Read the spellings of NVIDIA's device plugin, HAMi and KAI, and mend reeve's own.

use reeve_policy::gpu_request::{Container, Verdict, read_known_spellings};
use reeve_policy::{Context, Node, Pairs, Pod};

reeve_policy::policy! {
    gpu_request => read;
}

reeve_policy::requirements!(requirements);

/// The host leaves these inputs blank, and can so reuse answers. Name only what the policy never reads: see `requirements`
/// in the WIT.
const WITHOUT: &[&str] = &["without-now", "without-pod-name"];

fn requirements(_kind: &str, _settings: &Pairs) -> Result<Vec<String>, String> {
    Ok(WITHOUT.iter().copied().map(String::from).collect())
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
