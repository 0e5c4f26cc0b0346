//! A model of the chart's kube-scheduler: the filter NodeResourcesFit, and the scores of its profile.

use fastrand::Rng;
use reeve_cluster::{Compute, points};

/// The extender's weight in the chart, times the factor that brings its points to the plugins' range of 0 to 100.
const EXTENDER_WEIGHT: u32 = 40 * 10;
/// The most that [`Room::score`] gives.
const MAX_RESOURCE_SCORE: u32 = 200;

/// What the scheduler knows of a node's resources.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub allocatable: Compute,
    pub free: Compute,
    /// How many more pods the node takes.
    pub pods: u64,
    /// The sum over the node's GPUs.
    pub gpu_memory: u64,
}

impl Room {
    /// The resource of which the node has too little for a pod with these requests.
    pub fn lacks(&self, pod: Compute) -> Option<&'static str> {
        let shortages = [
            ("cpu", pod.millicores > self.free.millicores),
            ("memory", pod.bytes > self.free.bytes),
            ("pods", self.pods == 0),
        ];
        shortages.into_iter().find_map(|(name, is_short)| is_short.then_some(name))
    }

    /// LeastAllocated plus BalancedAllocation, each from 0 to 100.
    fn score(&self, pod: Compute) -> u32 {
        let (left, all) = (self.free.minus(pod), self.allocatable);
        let [cpu, memory] = [(left.millicores, all.millicores), (left.bytes, all.bytes)]
            .map(|(left, all)| left as f64 / all.max(1) as f64);
        let least_allocated = ((cpu * 100.0) as u32 + (memory * 100.0) as u32) / 2;
        let balanced = ((1.0 - (cpu - memory).abs() / 2.0) * 100.0) as u32;
        least_allocated + if pod == Compute::default() { 0 } else { balanced }
    }
}

/// The node with the highest sum of scores; one at random if several have it. `scores` are the policy's, and negative
/// where a filter refuses the pod.
pub(crate) fn select(nodes: &[Room], scores: &[f64], pod: Compute, random: &mut Rng) -> Option<usize> {
    // The resource plugins cannot make up for one of the extender's points, so they score only the policy's best nodes.
    const { assert!(EXTENDER_WEIGHT > MAX_RESOURCE_SCORE) };
    let best = scores.iter().fold(-1.0, |best, &score| if score > best { score } else { best });
    let contenders = (0..nodes.len()).filter(|node| scores[*node] >= best.max(0.0));
    let sum = |node: usize| (EXTENDER_WEIGHT * u32::from(points(scores[node], best)) + nodes[node].score(pod), node);
    let mut sums = Vec::from_iter(contenders.map(sum));
    let (highest, _) = sums.iter().copied().max()?;
    sums.retain(|(sum, _)| *sum == highest);
    Some(sums[random.u32(..sums.len() as u32) as usize].1)
}
