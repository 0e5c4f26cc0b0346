//! The fleet during one run: where each pod goes, and what is left.

use std::collections::BTreeMap;

use anyhow::Result;
use fastrand::Rng;
use reeve_cluster::SimulatedExtender;

use crate::scheduler::{self, Room};
use crate::workload::{Shape, Workload};

/// The score of a node that a pod cannot go to. Any other is higher.
const REFUSED: f64 = -1.0;

pub(crate) struct Fleet<'a> {
    workload: &'a Workload,
    extender: SimulatedExtender,
    nodes: Vec<Room>,
    /// Each node that a pod has come to or left, in order.
    changes: Vec<usize>,
    /// By shape. A policy is pure, so a score holds until its node or the mix changes.
    scores: Vec<Scores>,
    /// Breaks ties, as the scheduler does.
    random: Rng,
    /// The GPU memory that is given out.
    pub allocated: u64,
}

#[derive(Clone, Default)]
struct Scores {
    /// Empty until the shape's first pod under this mix.
    by_node: Vec<f64>,
    /// How many of the fleet's changes they account for.
    changes: usize,
}

fn room(extender: &SimulatedExtender, node: usize, pods: u64) -> Room {
    let (allocatable, free) = extender.compute(node);
    Room { allocatable, free, pods, gpu_memory: extender.gpus(node).map(|(_, room)| room).sum() }
}

impl<'a> Fleet<'a> {
    pub fn new(workload: &'a Workload, mut extender: SimulatedExtender, random: Rng) -> Self {
        let mut nodes = Vec::new();
        for (position, node) in workload.nodes.iter().enumerate() {
            extender.change_other_pods(position, |_| node.daemons);
            nodes.push(room(&extender, position, node.pods));
        }
        let scores = vec![Scores::default(); workload.shapes.len()];
        Self { workload, extender, nodes, changes: Vec::new(), scores, random, allocated: 0 }
    }

    /// Starts a pod of a shape on the best node, and returns that node. `copy` names the pod for [`remove`](Self::remove).
    pub async fn place(&mut self, shape: usize, copy: usize) -> Result<Option<usize>> {
        self.update_scores(shape).await?;
        let (scores, shape) = (&self.scores[shape].by_node, &self.workload.shapes[shape]);
        let Some(node) = scheduler::select(&self.nodes, scores, shape.pod.requests(), &mut self.random) else {
            return Ok(None);
        };
        self.extender.bind(&shape.pod, node, copy).await?;
        self.nodes[node] = room(&self.extender, node, self.nodes[node].pods - 1);
        self.allocated += self.extender.held(node, copy);
        self.changes.push(node);
        Ok(Some(node))
    }

    /// Adds a pod to the policy's mix (1), or takes a pod out (-1). A pod counts while it waits too.
    pub fn count(&mut self, shape: usize, change: i64) {
        if self.extender.count(&self.workload.shapes[shape].pod, change) {
            self.scores.iter_mut().for_each(|scores| scores.by_node.clear());
        }
    }

    pub fn remove(&mut self, shape: usize, node: usize, copy: usize) {
        self.count(shape, -1);
        let shape = &self.workload.shapes[shape];
        self.allocated -= self.extender.held(node, copy);
        self.extender.remove(&shape.pod, node, copy);
        self.nodes[node] = room(&self.extender, node, self.nodes[node].pods + 1);
        self.changes.push(node);
    }

    /// Scores each node that has changed since the shape's last pod.
    async fn update_scores(&mut self, number: usize) -> Result<()> {
        let (shape, Scores { by_node, changes }) = (&self.workload.shapes[number], &mut self.scores[number]);
        let mut stale =
            if by_node.is_empty() { Vec::from_iter(0..self.nodes.len()) } else { self.changes[*changes..].to_vec() };
        stale.sort_unstable();
        stale.dedup();
        by_node.resize(self.nodes.len(), REFUSED);
        *changes = self.changes.len();
        stale.iter().for_each(|node| by_node[*node] = REFUSED);
        // The scheduler sees only a node's sum of GPU memory.
        let fits = |room: &Room| {
            room.lacks(shape.pod.requests()).is_none()
                && room.gpu_memory >= shape.gpus.saturating_mul(shape.share_of(0))
        };
        stale.retain(|node| shape.allowed[*node] && fits(&self.nodes[*node]));
        for (node, score) in stale.iter().zip(self.extender.scores(&shape.pod, &stale).await?) {
            by_node[*node] = score.unwrap_or(REFUSED);
        }
        Ok(())
    }

    /// How many nodes have all their GPUs free.
    pub fn free_nodes(&self) -> usize {
        let is_free = |node: &usize| {
            self.extender.gpus(*node).next().is_some() && self.extender.gpus(*node).all(|(size, room)| room == size)
        };
        (0..self.nodes.len()).filter(is_free).count()
    }

    /// The free GPU memory that one more pod from the workload could not use, by cause, in percent of the fleet's. Each shape
    /// counts by the GPU memory that its pods ask for.
    pub async fn stranded(&mut self) -> Result<BTreeMap<&'static str, f64>> {
        let (workload, mut stranded) = (self.workload, BTreeMap::new());
        let mut asked = vec![0; workload.shapes.len()];
        workload.pods.iter().for_each(|pod| asked[pod.shape] += workload.shapes[pod.shape].asked);
        let total = asked.iter().sum::<u64>() as f64;
        for (number, shape) in workload.shapes.iter().enumerate().filter(|(_, shape)| shape.gpus > 0) {
            self.update_scores(number).await?;
            for node in 0..self.nodes.len() {
                let (cause, amount) = self.unusable(shape, node, self.scores[number].by_node[node]);
                *stranded.entry(cause).or_default() +=
                    workload.percent(amount as f64 * 100.0 * asked[number] as f64 / total);
            }
        }
        stranded.retain(|_, percent| *percent > 0.0);
        Ok(stranded)
    }

    /// Why a pod of `shape` cannot use some of a node's free GPU memory, and how much that is.
    fn unusable(&self, shape: &Shape, node: usize, score: f64) -> (&'static str, u64) {
        let rooms = || self.extender.gpus(node).map(|(_, room)| room);
        let has_room = |(size, room): &(u64, u64)| *room >= shape.share_of(*size).max(1);
        let has_the_gpus = self.extender.gpus(node).filter(has_room).count() as u64 >= shape.gpus;
        match self.nodes[node].lacks(shape.pod.requests()) {
            _ if !shape.allowed[node] => ("constraints", rooms().sum()),
            _ if !has_the_gpus => ("fragments", rooms().sum()),
            Some(resource) => (resource, rooms().sum()),
            None if score == REFUSED => ("policy", rooms().sum()),
            None => ("fragments", self.extender.gpus(node).filter(|gpu| !has_room(gpu)).map(|(_, room)| room).sum()),
        }
    }
}
