//! Free the GPU whose victims have the lowest priority, within their disruption budgets.

use reeve_policy::gpu_preemption::{Gpu, Verdict, choose_victims};
use reeve_policy::{Context, Node, Pod};

reeve_policy::policy! {
    gpu_preemption => choose;
}

fn choose(_: &Settings, _: &Context, pod: &Pod, request: u64, node: &Node, gpus: &[Gpu]) -> Result<Verdict, String> {
    choose_victims(pod, request, node, gpus, |_, tenant| Ok(Some(tenant.pod.priority)))
}
