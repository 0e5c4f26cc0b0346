//! The two experiments: fill an empty fleet, or replay pods at their recorded times.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use futures::stream::{self, StreamExt, TryStreamExt};
use reeve_cluster::SimulatedExtender;

use crate::fleet::Fleet;
use crate::summary::Summary;
use crate::workload::{Pod, Workload};

/// A revision makes at most four calls at once, so more runs would only wait.
const RUNS_AT_ONCE: usize = 4;
/// A workload with next to no GPU pods would otherwise need more pods than memory holds.
const MAX_ARRIVALS: usize = 10_000_000;

#[derive(Clone, Copy)]
pub enum Experiment {
    /// Pods from the workload arrive in a random order until they ask for this percent of the GPUs. None leaves, and one that
    /// fits nowhere is dropped. This is the experiment of Weng et al., "Beware of Fragmentation", USENIX ATC 2023.
    Fill { load: usize },
    /// Pods arrive at their recorded times, wait until they fit, and then run for as long as they did.
    Replay,
}

/// Told of each step of a run, as its share of that run.
pub type Progress = Arc<dyn Fn(f64) + Send + Sync>;

/// The result of one seed. Amounts of GPU memory are in percent of the fleet's.
#[derive(Default)]
pub(crate) struct Run {
    /// What is given out at each whole percent: of the load, or in a replay of the recorded time.
    pub curve: Vec<f64>,
    /// The figures that a summary reports under `allocated`.
    pub allocated: BTreeMap<String, f64>,
    /// What the pods in the fleet, and a GPU pod that arrived, asked for when that pod was the first to fit nowhere.
    pub first_refusal: Option<f64>,
    /// By shape: how many pods fit nowhere when they arrived.
    pub refused: BTreeMap<usize, usize>,
    pub stranded: BTreeMap<&'static str, f64>,
    pub free_nodes: usize,
    /// In a replay: each pod's wait in seconds. A pod that never starts waits until the last pod has come or gone.
    pub waits: Vec<i64>,
    pub never_started: usize,
}

impl Experiment {
    /// The key in `allocated` by which two policies are compared.
    pub fn measure(self) -> String {
        if let Self::Fill { load } = self { load.to_string() } else { "mean".into() }
    }

    /// Runs the seeds from 1 to `seeds`, side by side. Call this within a Tokio runtime.
    pub async fn run(
        self,
        workload: &Arc<Workload>,
        extender: &SimulatedExtender,
        seeds: u64,
        progress: &Progress,
    ) -> Result<Summary> {
        let run = |seed| {
            let (workload, extender, progress) = (workload.clone(), extender.clone(), progress.clone());
            let run = async move {
                let mut random = Rng::with_seed(seed);
                let fleet = Fleet::new(&workload, extender, random.fork());
                match self {
                    Self::Fill { load } => fill(&workload, fleet, load, &mut random, &progress).await,
                    Self::Replay => replay(&workload, fleet, &progress).await,
                }
            };
            async { tokio::task::spawn_blocking(|| tokio::runtime::Handle::current().block_on(run)).await? }
        };
        let runs: Vec<Run> = stream::iter(1..=seeds).map(run).buffered(RUNS_AT_ONCE).try_collect().await?;
        Ok(Summary::of(workload, &runs))
    }
}

/// Each pod of the workload once, and more drawn from it, as far as it takes to ask for `wanted`; in a random order.
fn arrivals(workload: &Workload, wanted: u64, random: &mut Rng) -> Result<Vec<usize>> {
    let mut once = Vec::from_iter(workload.pods.iter().map(|pod| pod.shape));
    random.shuffle(&mut once);
    let (mut arrivals, mut asked) = (Vec::new(), 0);
    while asked < wanted {
        ensure!(
            arrivals.len() < MAX_ARRIVALS,
            "the workload asks for so little GPU memory that {MAX_ARRIVALS} pods do not reach the load"
        );
        let shape = once.get(arrivals.len()).copied().unwrap_or_else(|| once[random.u32(..once.len() as u32) as usize]);
        asked += workload.shapes[shape].asked;
        arrivals.push(shape);
    }
    random.shuffle(&mut arrivals);
    Ok(arrivals)
}

async fn fill(
    workload: &Workload,
    mut fleet: Fleet<'_>,
    load: usize,
    random: &mut Rng,
    progress: &Progress,
) -> Result<Run> {
    let at = |percent: usize| (workload.capacity * percent as u64).div_ceil(100);
    let (arrivals, mut asked, mut run) =
        (arrivals(workload, at(load), random)?, 0, Run { curve: vec![0.0], ..Run::default() });
    for (copy, &shape) in arrivals.iter().enumerate() {
        asked += workload.shapes[shape].asked;
        if fleet.place(shape, copy).await?.is_none() {
            run.note_refusal(workload, shape, asked);
        }
        fleet.count(shape, 1);
        while run.curve.len() <= load && asked >= at(run.curve.len()) {
            run.curve.push(workload.percent(fleet.allocated as f64));
        }
        progress(1.0 / arrivals.len() as f64);
    }
    run.allocated =
        [100, load].iter().filter_map(|percent| Some((percent.to_string(), *run.curve.get(*percent)?))).collect();
    (run.stranded, run.free_nodes) = (fleet.stranded().await?, fleet.free_nodes());
    Ok(run)
}

impl Run {
    fn note_refusal(&mut self, workload: &Workload, shape: usize, asked: u64) {
        *self.refused.entry(shape).or_default() += 1;
        if workload.shapes[shape].gpus > 0 {
            self.first_refusal.get_or_insert(workload.percent(asked as f64));
        }
    }
}

/// The state of a replay. A pod is named by its position in `pods`.
struct Replay<'a> {
    fleet: Fleet<'a>,
    /// In the order of their arrival, each with that time.
    pods: Vec<(i64, Pod)>,
    /// By shape.
    waiting: BTreeMap<usize, VecDeque<usize>>,
    /// When each running pod ends, and its node.
    ends: BinaryHeap<Reverse<(i64, usize, usize)>>,
    waits: Vec<i64>,
}

impl Replay<'_> {
    async fn start(&mut self, copy: usize, now: i64) -> Result<bool> {
        let (created, pod) = self.pods[copy];
        let Some(node) = self.fleet.place(pod.shape, copy).await? else { return Ok(false) };
        self.ends.extend(pod.ended.map(|ended| Reverse((now + (ended - created).max(0), copy, node))));
        self.waits.push(now - created);
        Ok(true)
    }

    /// Ends the pod that is next to end, and starts the waiting pods that then fit, oldest first.
    async fn end_next(&mut self) -> Result<()> {
        let Some(Reverse((now, copy, node))) = self.ends.pop() else { return Ok(()) };
        self.fleet.remove(self.pods[copy].1.shape, node, copy);
        // Once a pod does not fit, no other of its shape does.
        let mut oldest =
            BinaryHeap::from_iter(self.waiting.values().filter_map(|queue| queue.front().copied().map(Reverse)));
        while let Some(Reverse(copy)) = oldest.pop() {
            if self.start(copy, now).await? {
                let queue = self.waiting.entry(self.pods[copy].1.shape).or_default();
                queue.pop_front();
                oldest.extend(queue.front().copied().map(Reverse));
            }
        }
        Ok(())
    }

    fn next_end(&self) -> Option<i64> {
        self.ends.peek().map(|Reverse((time, ..))| *time)
    }
}

async fn replay(workload: &Workload, fleet: Fleet<'_>, progress: &Progress) -> Result<Run> {
    let pods = workload.pods.iter().map(|pod| Some((pod.created?, *pod))).collect::<Option<Vec<_>>>();
    let mut pods = pods.context("a replay needs each pod's time: creationTimestamp, or the column creation_time")?;
    pods.sort_by_key(|(created, _)| *created);
    // Every policy is measured over the same time: until the last pod came or went in the record.
    let last = pods.iter().map(|(created, pod)| pod.ended.unwrap_or(*created).max(*created)).max().unwrap_or_default();
    let (count, first) = (pods.len(), pods[0].0);
    let mut replay = Replay { fleet, pods, waiting: BTreeMap::new(), ends: BinaryHeap::new(), waits: Vec::new() };
    let (mut run, mut now, mut area, mut peak, mut copy) = (Run::default(), first, 0.0, 0, 0);
    loop {
        let arrival = replay.pods.get(copy).map(|(created, _)| *created);
        let Some(next) = replay.next_end().into_iter().chain(arrival).min() else { break };
        let allocated = workload.percent(replay.fleet.allocated as f64);
        area += allocated * (next.min(last) - now.min(last)) as f64;
        while run.curve.len() <= 100 && first + (last - first) * (run.curve.len() as i64) / 100 < next {
            run.curve.push(allocated);
        }
        now = next;
        if replay.next_end() == Some(now) {
            replay.end_next().await?;
        } else {
            let shape = replay.pods[copy].1.shape;
            if !replay.start(copy, now).await? {
                run.note_refusal(workload, shape, replay.fleet.allocated + workload.shapes[shape].asked);
                replay.waiting.entry(shape).or_default().push_back(copy);
            }
            replay.fleet.count(shape, 1);
            copy += 1;
            progress(1.0 / count as f64);
            if copy == count {
                (run.stranded, run.free_nodes) = (replay.fleet.stranded().await?, replay.fleet.free_nodes());
            }
        }
        peak = peak.max(replay.fleet.allocated);
    }
    let staying = workload.percent(replay.fleet.allocated as f64);
    run.curve.resize(101, staying);
    let mean =
        if last > first { (area + staying * (last - now).max(0) as f64) / (last - first) as f64 } else { staying };
    run.allocated = [("mean".into(), mean), ("peak".into(), workload.percent(peak as f64))].into();
    let left = Vec::from_iter(replay.waiting.values().flatten().map(|copy| now - replay.pods[*copy].0));
    (run.never_started, run.waits) = (left.len(), [replay.waits, left].concat());
    Ok(run)
}
