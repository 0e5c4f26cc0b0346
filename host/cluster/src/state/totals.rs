//! How much GPU each namespace holds. No I/O.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::usage::NodeUsage;

/// An amount of GPU, in both measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct GpuAmount {
    /// Half of any GPU is 0.5.
    pub gpus: f64,
    pub bytes: f64,
}

impl GpuAmount {
    pub(crate) fn new(gpus: f64, mebibytes: u64) -> Self {
        Self { gpus, bytes: mebibytes as f64 * f64::from(1 << 20) }
    }
}

/// What one namespace holds of one model.
#[derive(Debug, Serialize)]
pub struct Allocation {
    pub namespace: String,
    /// Empty where no agent has published it.
    pub model: String,
    pub pods: usize,
    #[serde(flatten)]
    pub amount: GpuAmount,
}

/// Sorted by namespace and model.
pub fn allocations(nodes: &[NodeUsage]) -> Vec<Allocation> {
    let mut sums = BTreeMap::<_, (HashSet<_>, GpuAmount)>::new();
    for gpu in nodes.iter().flat_map(|node| &node.gpus) {
        for pod in &gpu.pods {
            let (pods, amount) = sums.entry((&pod.namespace, &gpu.model)).or_default();
            pods.insert(&pod.name);
            let more = GpuAmount::new(pod.part, pod.mebibytes);
            *amount = GpuAmount { gpus: amount.gpus + more.gpus, bytes: amount.bytes + more.bytes };
        }
    }
    let allocation = |((namespace, model), (pods, amount)): ((&String, &String), (HashSet<_>, GpuAmount))| Allocation {
        namespace: namespace.clone(),
        model: model.clone(),
        pods: pods.len(),
        amount: GpuAmount { gpus: (amount.gpus * 1e6).round() / 1e6, ..amount },
    };
    sums.into_iter().map(allocation).collect()
}
