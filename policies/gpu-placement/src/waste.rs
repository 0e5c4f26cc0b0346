//! How much of a node's free GPU memory the pods that are likely to come could not use.
//!
//! The first of the three measures is the fragmentation of Weng et al., "Beware of Fragmentation", USENIX ATC 2023.

use reeve_policy::facts::{self, Free, Shape};
use reeve_policy::gpu_placement_v2::{Offer, Request};

use crate::Room;

/// The pods that are likely to come.
pub struct Mix {
    shapes: Vec<Shape>,
    /// The shapes on each size of GPU that has come up, with the smallest share first. Without percents, 0 is every size.
    by_size: Vec<(u64, Vec<Likely>)>,
    has_percents: bool,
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
    pub fn new(mut shapes: Vec<Shape>, request: &Request) -> Self {
        // Until the host has seen a GPU pod, expect more pods like this one.
        let Request { gpus, share, cpu, memory } = *request;
        shapes.extend(shapes.is_empty().then(|| Shape { gpus, share, cpu, memory, ..Shape::default() }));
        let sum = |term: &dyn Fn(&Shape) -> f64| shapes.iter().map(|shape| shape.weight * term(shape)).sum::<f64>();
        let mean = |term: &dyn Fn(&Shape) -> f64| sum(term) / sum(&|_| 1.0);
        let needs =
            Free { cpu: mean(&|shape| shape.cpu / size(shape)), memory: mean(&|shape| shape.memory / size(shape)) };
        let (pod_size, has_percents) = (mean(&size), shapes.iter().any(|shape| shape.percent > 0));
        Self { shapes, by_size: Vec::new(), has_percents, needs, pod_size }
    }

    /// The position in `by_size` for GPUs of `total`.
    fn on_gpus_of(&mut self, total: u64) -> usize {
        self.by_size.iter().position(|(known, _)| *known == total).unwrap_or_else(|| {
            let weights = self.shapes.iter().map(|shape| shape.weight / shape.fleet).sum::<f64>();
            let likely = |&(mut shape): &Shape| {
                if shape.percent > 0 {
                    shape.share = (total.saturating_mul(shape.percent.into()) / 100).max(1);
                }
                let weight = shape.weight / shape.fleet / weights;
                Likely { shape, weight, per_core: size(&shape) / shape.cpu, per_byte: size(&shape) / shape.memory }
            };
            let mut shapes = Vec::from_iter(self.shapes.iter().map(likely));
            shapes.sort_unstable_by_key(|likely| likely.shape.share);
            self.by_size.push((total, shapes));
            self.by_size.len() - 1
        })
    }

    /// Of `sets`, which are positions in `gpus`, the first by which the waste rises least; and the node's score. `gpus` are
    /// the node's healthy GPUs, the fullest first.
    pub fn least_waste<'a>(
        &mut self,
        offer: &Offer,
        gpus: &[Room],
        sets: &[&'a [usize]],
        request: &Request,
    ) -> (&'a [usize], f64) {
        let largest = gpus.iter().filter(|_| self.has_percents).map(|(_, gpu)| gpu.total).max();
        let position = self.on_gpus_of(largest.unwrap_or(0));
        let (free, excluded) = (facts::free(&offer.node), facts::excluded(&offer.node));
        let waste = |rooms: &[u64], free| self.waste(&self.by_size[position].1, rooms, free, &excluded);
        let left = Free { cpu: (free.cpu - request.cpu).max(0.0), memory: (free.memory - request.memory).max(0.0) };
        let rooms = Vec::from_iter(gpus.iter().map(|(room, _)| *room));
        let (before, mut after) = (waste(&rooms, free), rooms.clone());
        let rise = |(number, set): (usize, &&[usize])| {
            after.copy_from_slice(&rooms);
            set.iter().for_each(|at| after[*at] -= request.share);
            after.sort_unstable();
            // Rounded, so that a tie is not broken by the error of floating point.
            (((waste(&after, left) - before) / self.pod_size * 1e4).round() as i64, number)
        };
        let (rise, number) = sets.iter().enumerate().map(rise).min().unwrap_or_default();
        let rise = rise as f64 / 1e4;
        // A tie goes to the node with less room, which keeps other nodes whole.
        let fullness = self.pod_size / (self.pod_size + rooms.iter().map(|room| *room as f64).sum::<f64>());
        (sets[number], 5.0 - 4.9 * rise / (1.0 + rise.abs()) + fullness * 1e-5)
    }

    /// `rooms` are in ascending order.
    fn waste(&self, shapes: &[Likely], rooms: &[u64], free: Free, excluded: &[u32]) -> f64 {
        let room = rooms.iter().map(|room| *room as f64).sum::<f64>();
        if room == 0.0 {
            return 0.0;
        }
        let (mut large_enough, mut usable, mut by_shape) = (rooms, room, 0.0);
        for Likely { shape, weight, per_core, per_byte } in shapes {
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

fn size(shape: &Shape) -> f64 {
    (f64::from(shape.gpus) * shape.share as f64).max(1.0)
}

/// `limit` is not a number where pods request none of a resource and the node has none, and is then no limit.
fn least(amount: f64, limit: f64) -> f64 {
    if limit < amount { limit } else { amount }
}
