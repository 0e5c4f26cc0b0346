//! Pods share a GPU only with pods of their own namespace.

use reeve_policy::gpu_placement::{Choice, Gpu, Offer, Placement};
use reeve_policy::{Context, Pod};

reeve_policy::policy! {
    gpu_placement => place;
}

fn place(_: &Settings, _: &Context, pod: &Pod, request: u64, offers: &[Offer]) -> Result<Vec<Placement>, String> {
    let is_open = |gpu: &&Gpu| gpu.fits(request) && gpu.tenants.iter().all(|tenant| tenant.namespace == pod.namespace);
    // A GPU that the namespace has already comes first, which leaves the empty ones for other tenants.
    let best =
        |offer: &Offer| match offer.gpus.iter().filter(is_open).min_by_key(|it| (it.tenants.is_empty(), it.room())) {
            Some(gpu) => Placement::Fits(Choice { gpu: gpu.index, score: if gpu.tenants.is_empty() { 1 } else { 10 } }),
            None => Placement::Refused("no GPU has room and is free of other namespaces".into()),
        };
    Ok(offers.iter().map(best).collect())
}
