//! Places a pod only on the GPU model that it names.

use reeve_policy::gpu_placement::{Choice, Gpu, Offer, Placement};
use reeve_policy::{Context, Lookup, Pod, facts};

reeve_policy::policy! {
    gpu_placement => place;

    /// The pod annotation that holds a word of the model's name, such as A100, or a GPU's UUID.
    annotation: String = "example.com/gpu-model";
}

fn place(
    settings: &Settings,
    _: &Context,
    pod: &Pod,
    request: u64,
    offers: &[Offer],
) -> Result<Vec<Placement>, String> {
    let wanted = pod.annotations.value(&settings.annotation);
    let place_on = |offer: &Offer| {
        let is = |gpu: &Gpu, wanted: &str| {
            let device = facts::gpu(&offer.node, gpu.index);
            device.is_model(wanted) || device.uuid == wanted
        };
        let is_open = |gpu: &&Gpu| gpu.fits(request) && wanted.is_none_or(|wanted| is(gpu, wanted));
        match offer.gpus.iter().filter(is_open).min_by_key(|gpu| gpu.room()) {
            Some(gpu) => Placement::Fits(Choice { gpu: gpu.index, score: if gpu.tenants.is_empty() { 1 } else { 10 } }),
            None => Placement::Refused("no GPU of the model has room".into()),
        }
    };
    Ok(offers.iter().map(place_on).collect())
}
