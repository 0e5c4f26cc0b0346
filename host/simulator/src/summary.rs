//! The runs of one policy, as means over the seeds.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::experiment::Run;
use crate::workload::Workload;

const SHAPES_LISTED: usize = 3;

/// Amounts of GPU memory are in percent of the fleet's.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// What is given out once `100` percent, and the whole load, are asked for. In a replay, the `mean` and the `peak`.
    pub allocated: BTreeMap<String, f64>,
    /// For each of `allocated`: half the distance between the lowest seed and the highest.
    pub spread: BTreeMap<String, f64>,
    /// What was asked for when the first GPU pod fit nowhere, over the seeds in which that happened.
    pub first_refusal: Option<f64>,
    pub most_refused: Vec<Refusals>,
    /// At the end: the free GPU memory that one more pod could not use, by cause.
    pub stranded: BTreeMap<&'static str, f64>,
    /// At the end: how many nodes have all their GPUs free.
    pub free_nodes: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits: Option<Waits>,
    #[serde(skip)]
    pub(crate) curve: Vec<f64>,
}

#[derive(Serialize)]
pub struct Refusals {
    pub shape: String,
    pub pods: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Waits {
    pub mean_seconds: f64,
    /// Half the distance between the lowest seed's mean and the highest.
    pub spread_seconds: f64,
    pub p99_seconds: f64,
    /// How many pods had to wait.
    pub waited: f64,
    pub never_started: f64,
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values = Vec::from_iter(values);
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn mean_wait(run: &Run) -> f64 {
    mean(run.waits.iter().map(|wait| *wait as f64)).unwrap_or_default()
}

fn p99_wait(run: &Run) -> f64 {
    let mut waits = run.waits.clone();
    *waits.select_nth_unstable((run.waits.len() * 99).div_ceil(100) - 1).1 as f64
}

impl Summary {
    /// `runs` must not be empty.
    pub(crate) fn of(workload: &Workload, runs: &[Run]) -> Self {
        let over_seeds = |figure: &dyn Fn(&Run) -> f64| mean(runs.iter().map(figure)).unwrap_or_default();
        let spread = |figure: &dyn Fn(&Run) -> f64| {
            let figures = || runs.iter().map(figure);
            (figures().fold(f64::MIN, f64::max) - figures().fold(f64::MAX, f64::min)) / 2.0
        };
        let (mut refused, mut stranded, share) = (BTreeMap::<_, f64>::new(), BTreeMap::new(), 1.0 / runs.len() as f64);
        for run in runs {
            run.refused.iter().for_each(|(shape, pods)| {
                *refused.entry(workload.shapes[*shape].describe()).or_default() += *pods as f64 * share
            });
            run.stranded.iter().for_each(|(cause, percent)| *stranded.entry(*cause).or_default() += percent * share);
        }
        let mut most_refused = Vec::from_iter(refused.into_iter().map(|(shape, pods)| Refusals { shape, pods }));
        most_refused.sort_by(|one, other| other.pods.total_cmp(&one.pods));
        most_refused.truncate(SHAPES_LISTED);
        let waits = (!runs[0].waits.is_empty()).then(|| Waits {
            mean_seconds: over_seeds(&mean_wait),
            spread_seconds: spread(&mean_wait),
            p99_seconds: over_seeds(&p99_wait),
            waited: over_seeds(&|run| run.refused.values().sum::<usize>() as f64),
            never_started: over_seeds(&|run| run.never_started as f64),
        });
        let keys = || runs[0].allocated.keys();
        Self {
            allocated: keys().map(|key| (key.clone(), over_seeds(&|run| run.allocated[key]))).collect(),
            spread: keys().map(|key| (key.clone(), spread(&|run| run.allocated[key]))).collect(),
            first_refusal: mean(runs.iter().filter_map(|run| run.first_refusal)),
            most_refused,
            stranded,
            free_nodes: over_seeds(&|run| run.free_nodes as f64),
            waits,
            curve: (0..runs[0].curve.len()).map(|percent| over_seeds(&|run| run.curve[percent])).collect(),
        }
    }
}
