//! Fill one GPU before the next, or keep them evenly used.

use reeve_policy::gpu_placement::{Choice, Offer, Placement};
use reeve_policy::{Context, Pod, SettingValue};

reeve_policy::policy! {
    gpu_placement => place;

    /// binpack takes the GPU with the least room that fits; spread the one with the most.
    strategy: Strategy = "binpack";
}

#[derive(Clone, Copy)]
enum Strategy {
    Binpack,
    Spread,
}

impl SettingValue for Strategy {
    fn parse(text: &str) -> Result<Self, String> {
        match text.trim() {
            "binpack" => Ok(Self::Binpack),
            "spread" => Ok(Self::Spread),
            _ => Err("binpack or spread".into()),
        }
    }
}

fn place(settings: &Settings, _: &Context, _: &Pod, request: u64, offers: &[Offer]) -> Result<Vec<Placement>, String> {
    Ok(offers.iter().map(|offer| place_on(offer, request, settings.strategy)).collect())
}

fn place_on(offer: &Offer, request: u64, strategy: Strategy) -> Placement {
    let fitting = offer.gpus.iter().filter(|gpu| gpu.fits(request));
    let best = fitting.min_by_key(|gpu| match strategy {
        Strategy::Binpack => (gpu.room(), gpu.index),
        Strategy::Spread => (u64::MAX - gpu.room(), gpu.index),
    });
    let Some(gpu) = best else {
        return Placement::Refused("Insufficient GPU Memory in one device".into());
    };
    let tenths_left = ((gpu.room() - request).saturating_mul(10) / gpu.total.max(1)) as u8;
    let score = match strategy {
        Strategy::Binpack => 10 - tenths_left,
        Strategy::Spread => tenths_left,
    };
    Placement::Fits(Choice { gpu: gpu.index, score })
}
