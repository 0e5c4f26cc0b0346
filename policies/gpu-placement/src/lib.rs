//! Place each pod where it wastes the least GPU memory, as judged by what the cluster's pods ask for.
//!
//! The first of the three measures of waste is the fragmentation of Weng et al., "Beware of Fragmentation", USENIX ATC 2023.

use reeve_policy::facts::{self, Free, Shape};
use reeve_policy::gpu_placement_v2::{Choice, Gpu, Offer, Placement, Request};
use reeve_policy::{Context, Pairs, Pod, SettingValue};

reeve_policy::policy! {
    gpu_placement_v2 => place;

    /// least-waste leaves the most room that other pods can use. binpack takes the GPU with the least room that fits,
    /// and spread the one with the most.
    strategy: Strategy = "least-waste";
}

reeve_policy::requirements!(requirements);

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    LeastWaste,
    Binpack,
    Spread,
}

impl SettingValue for Strategy {
    fn parse(text: &str) -> Result<Self, String> {
        match text.trim() {
            "least-waste" => Ok(Self::LeastWaste),
            "binpack" => Ok(Self::Binpack),
            "spread" => Ok(Self::Spread),
            _ => Err("least-waste, binpack or spread".into()),
        }
    }
}

/// The host watches only these facts. Add any other that the policy comes to read.
fn requirements(_kind: &str, settings: &Pairs) -> Result<Vec<String>, String> {
    let reads_facts = Settings::parse(settings)?.strategy == Strategy::LeastWaste;
    Ok(if reads_facts { ["free", "mix", "excluded"].map(String::from).into() } else { Vec::new() })
}

fn place(
    settings: &Settings,
    _: &Context,
    _: &Pod,
    request: &Request,
    offers: &[Offer],
) -> Result<Vec<Placement>, String> {
    let first = offers.first().filter(|_| settings.strategy == Strategy::LeastWaste);
    let mix = first.map(|offer| Mix::new(facts::mix(&offer.node), request));
    let place_on = |offer: &Offer| {
        let mut gpus = Vec::from_iter(offer.gpus.iter().filter(|gpu| gpu.healthy).map(|gpu| (gpu.room(), gpu)));
        gpus.sort_unstable_by_key(|(room, gpu)| (*room, gpu.index));
        let fitting = gpus.partition_point(|(room, _)| *room < request.share);
        if gpus.len() - fitting < request.gpus as usize {
            return Placement::Refused("Insufficient GPU Memory in one device".into());
        }
        Placement::Fits(match &mix {
            Some(mix) => mix.least_waste(offer, &gpus, fitting, request),
            None => by_room(&mut gpus[fitting..], request, settings.strategy),
        })
    };
    Ok(offers.iter().map(place_on).collect())
}

/// `gpus` are those that fit, each with its room, the fullest first. The node gets the lowest of its GPUs' scores.
fn by_room(gpus: &mut [(u64, &Gpu)], request: &Request, strategy: Strategy) -> Choice {
    if strategy == Strategy::Spread {
        gpus.sort_unstable_by_key(|(room, gpu)| (u64::MAX - room, gpu.index));
    }
    let chosen = &gpus[..request.gpus as usize];
    let score = |(room, gpu): &(u64, &Gpu)| {
        let tenths_left = ((room - request.share).saturating_mul(10) / gpu.total.max(1)) as f64;
        if strategy == Strategy::Spread { tenths_left } else { 10.0 - tenths_left }
    };
    Choice {
        gpus: chosen.iter().map(|(_, gpu)| gpu.index).collect(),
        score: chosen.iter().map(score).fold(10.0, f64::min),
    }
}

/// The pods that are likely to come.
struct Mix {
    /// The smallest share first.
    shapes: Vec<Likely>,
    /// What the pods request for each unit of GPU memory, on average.
    needs: Free,
    /// The GPU memory of an average pod, which is the unit of a score.
    pod_size: f64,
}

struct Likely {
    shape: Shape,
    /// These add up to 1. A shape counts for more where few nodes can hold it.
    weight: f64,
    /// The GPU memory that goes with each core, and with each byte, of such pods.
    per_core: f64,
    per_byte: f64,
}

impl Mix {
    fn new(mut shapes: Vec<Shape>, request: &Request) -> Self {
        // Until the host has seen a GPU pod, expect more pods like this one.
        let Request { gpus, share, cpu, memory } = *request;
        shapes.extend(shapes.is_empty().then(|| Shape { gpus, share, cpu, memory, ..Shape::default() }));
        shapes.sort_unstable_by_key(|shape| shape.share);
        let size = |shape: &Shape| (f64::from(shape.gpus) * shape.share as f64).max(1.0);
        let sum = |term: &dyn Fn(&Shape) -> f64| shapes.iter().map(|shape| shape.weight * term(shape)).sum::<f64>();
        let mean = |term: &dyn Fn(&Shape) -> f64| sum(term) / sum(&|_| 1.0);
        let needs =
            Free { cpu: mean(&|shape| shape.cpu / size(shape)), memory: mean(&|shape| shape.memory / size(shape)) };
        let (pod_size, total) = (mean(&size), sum(&|shape| 1.0 / shape.fleet));
        let likely = |shape: &Shape| Likely {
            shape: *shape,
            weight: shape.weight / shape.fleet / total,
            per_core: size(shape) / shape.cpu,
            per_byte: size(shape) / shape.memory,
        };
        Self { shapes: shapes.iter().map(likely).collect(), needs, pod_size }
    }

    /// `gpus` are the healthy GPUs, each with its room, the fullest first. Those from `fitting` on have room for the share.
    fn least_waste(&self, offer: &Offer, gpus: &[(u64, &Gpu)], fitting: usize, request: &Request) -> Choice {
        let (free, excluded) = (facts::free(&offer.node), facts::excluded(&offer.node));
        let left = Free { cpu: (free.cpu - request.cpu).max(0.0), memory: (free.memory - request.memory).max(0.0) };
        let (rooms, count) = (Vec::from_iter(gpus.iter().map(|(room, _)| *room)), request.gpus as usize);
        let (before, mut after) = (self.waste(&rooms, free, &excluded), rooms.clone());
        // The pod takes GPUs that are next to each other in this order. GPUs with the same room are alike.
        let last = if count == 0 { fitting } else { rooms.len() - count };
        let starts = (fitting..=last).filter(|start| *start == fitting || rooms[*start] != rooms[start - 1]);
        let rise = |start: usize| {
            after.copy_from_slice(&rooms);
            after[start..start + count].iter_mut().for_each(|room| *room -= request.share);
            after.sort_unstable();
            // Rounded, so that a tie is not broken by the error of floating point.
            (((self.waste(&after, left, &excluded) - before) / self.pod_size * 1e4).round() as i64, start)
        };
        let (rise, start) = starts.map(rise).min().unwrap_or_default();
        let rise = rise as f64 / 1e4;
        // A tie goes to the node with less room, which keeps other nodes whole.
        let fullness = self.pod_size / (self.pod_size + rooms.iter().map(|room| *room as f64).sum::<f64>());
        let score = 5.0 - 4.9 * rise / (1.0 + rise.abs()) + fullness * 1e-5;
        Choice { gpus: gpus[start..start + count].iter().map(|(_, gpu)| gpu.index).collect(), score }
    }

    /// How much of a node's free GPU memory is likely to stay unused. `rooms` are in ascending order.
    fn waste(&self, rooms: &[u64], free: Free, excluded: &[u32]) -> f64 {
        let room = rooms.iter().map(|room| *room as f64).sum::<f64>();
        if room == 0.0 {
            return 0.0;
        }
        let (mut large_enough, mut usable, mut by_shape) = (rooms, room, 0.0);
        for Likely { shape, weight, per_core, per_byte } in &self.shapes {
            while let [smallest, larger @ ..] = large_enough
                && *smallest < shape.share
            {
                (large_enough, usable) = (larger, usable - *smallest as f64);
            }
            let fits =
                large_enough.len() >= shape.gpus as usize && shape.cpu <= free.cpu && shape.memory <= free.memory;
            if fits && (shape.selector == 0 || excluded.binary_search(&shape.selector).is_err()) {
                // What one more such pod could use, and what many could, before the CPU or the memory runs out.
                by_shape += weight * (usable + least(least(usable, free.cpu * per_core), free.memory * per_byte)) / 2.0;
            }
        }
        // What the whole mix could use, before the CPU or the memory runs out.
        let by_mix = least(least(room, free.cpu / self.needs.cpu), free.memory / self.needs.memory);
        (room - by_shape) + (room - by_mix)
    }
}

/// `limit` is not a number where pods request none of a resource and the node has none, and is then no limit.
fn least(amount: f64, limit: f64) -> f64 {
    if limit < amount { limit } else { amount }
}
