//! Places each pod, with or without GPUs, on the node that it leaves with the least CPU and GPU.

use reeve_policy::gpu_placement_v2::{Choice, Offer, Placement, Request};
use reeve_policy::{Context, Pod, facts};

reeve_policy::policy! {
    gpu_placement_v2 => place;

    /// How many CPUs count for as much as one GPU.
    cpus_per_gpu: u32 = "16";
}

fn place(
    settings: &Settings,
    _: &Context,
    _: &Pod,
    request: &Request,
    offers: &[Offer],
) -> Result<Vec<Placement>, String> {
    Ok(offers.iter().map(|offer| place_on(settings, request, offer)).collect())
}

fn place_on(settings: &Settings, request: &Request, offer: &Offer) -> Placement {
    let mut fitting = Vec::from_iter(offer.gpus.iter().filter(|gpu| gpu.fits(request.share)));
    if fitting.len() < request.gpus as usize {
        return Placement::Refused("too few GPUs have room".into());
    }
    fitting.sort_by_key(|gpu| gpu.room());
    let gpus = Vec::from_iter(fitting.iter().take(request.gpus as usize).map(|gpu| gpu.index));

    let healthy = offer.gpus.iter().filter(|gpu| gpu.healthy);
    let room_after = healthy.map(|gpu| {
        let taken = if gpus.contains(&gpu.index) { request.share } else { 0 };
        (gpu.room() - taken) as f64 / gpu.total.max(1) as f64
    });
    let cpus_after = (facts::free(&offer.node).cpu - request.cpu).max(0.0);
    let left = room_after.sum::<f64>() + cpus_after / f64::from(settings.cpus_per_gpu.max(1));
    Placement::Fits(Choice { gpus, score: 10.0 / (1.0 + left) })
}
