//! The leader's loop that exports how much GPU is given out, free, stranded and waiting.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use crate::job::Term;
use crate::metrics::GpuGauges;
use crate::objects::{Compute, GpuResource, Pod, Request, Unit};
use crate::state::Source;
use crate::state::totals::{GpuAmount, allocations};
use crate::state::usage::{DeviceUsage, NodeUsage};
use crate::{METRICS, Never};

const PERIOD: Duration = Duration::from_secs(5);

pub(super) async fn export(Term { source, .. }: &Term<'_>) -> Never {
    loop {
        set_metrics(source);
        tokio::time::sleep(PERIOD).await;
    }
}

/// The least that any GPU pod asks for, running or waiting. Room that is too small even for that is stranded.
struct Smallest {
    shares: BTreeMap<GpuResource, u64>,
    compute: Compute,
}

impl Smallest {
    fn of(pods: &[(&Arc<Pod>, Request)]) -> Self {
        let least = |amount: fn(&Pod) -> u64| pods.iter().map(|(pod, _)| amount(pod)).min().unwrap_or(0);
        let compute =
            Compute { millicores: least(|pod| pod.requests.millicores), bytes: least(|pod| pod.requests.bytes) };
        let mut shares =
            Vec::from_iter(HashSet::<_>::from_iter(pods.iter().map(|(pod, it)| (pod.gpu_resource, it.share))));
        // The map keeps the last share of each resource.
        shares.sort_unstable_by(|one, other| other.cmp(one));
        Self { shares: shares.into_iter().collect(), compute }
    }

    /// `part` of `gpu` is free.
    fn fits(&self, gpu: &DeviceUsage, part: f64) -> bool {
        let room = (part * gpu.total as f64 * 100.0).round() as u64;
        self.shares.is_empty()
            || self.shares.iter().any(|(resource, share)| resource.hundredths(*share, gpu.total) <= room)
    }
}

fn set_metrics(source: &Source) {
    let (pods, now, mut nodes) = (source.gpu_pods.all(), source.client.now(), Vec::new());
    let pods = Vec::from_iter(pods.iter().filter_map(|pod| Some((pod, pod.request().ok()?))));
    let smallest = Smallest::of(&pods);
    let _whole = METRICS.hold_scrapes();
    METRICS.reset_gpu_totals();
    let add = |gauges: &GpuGauges, labels: &[&str], GpuAmount { gpus, bytes }| gauges.add(labels, gpus, bytes);
    for state in source.nodes.all().into_iter().map(|node| source.cached(node)) {
        let Some(node) = NodeUsage::of(&state, None, now) else { continue };
        let has_compute = state.free(source.imports.watched_requests(state.name())).covers(smallest.compute);
        for gpu in node.gpus.iter().filter(|gpu| gpu.healthy && !state.node.cordoned) {
            let part = (1.0 - gpu.pods.iter().map(|pod| pod.part).sum::<f64>()).max(0.0);
            let free = GpuAmount::new(part, (part * gpu.mebibytes as f64).round() as u64);
            add(&METRICS.gpu_free, &[&gpu.model], free);
            let is_usable = has_compute && smallest.fits(gpu, part);
            add(&METRICS.gpu_stranded, &[&gpu.model], if is_usable { GpuAmount::default() } else { free });
        }
        nodes.push(node);
    }
    allocations(&nodes).iter().for_each(|it| add(&METRICS.gpu_allocated, &[&it.namespace, &it.model], it.amount));

    // A waiting pod has no GPU yet, so it is measured against the average one.
    let sizes = Vec::from_iter(nodes.iter().flat_map(|node| &node.gpus).map(|gpu| gpu.mebibytes));
    let (mean, unit) = (sizes.iter().sum::<u64>().checked_div(sizes.len() as u64), source.memory_unit());
    for (pod, request) in pods.iter().filter(|(pod, _)| pod.node.is_none() && !pod.terminating) {
        add(&METRICS.gpu_waiting, &[&pod.facts.namespace], waiting(pod, *request, mean, unit));
    }
}

/// With no GPU in the fleet, a share of memory counts as a whole GPU, so that an autoscaler starts a node.
fn waiting(pod: &Pod, Request { gpus, share }: Request, mean_mebibytes: Option<u64>, unit: Unit) -> GpuAmount {
    let (part, mebibytes) = match pod.gpu_resource {
        GpuResource::Percent => (share as f64 / 100.0, mean_mebibytes.unwrap_or(0).saturating_mul(share) / 100),
        GpuResource::Memory => {
            let mebibytes = share.saturating_mul(unit.mebibytes());
            (mean_mebibytes.map_or(1.0, |mean| (mebibytes as f64 / mean as f64).min(1.0)), mebibytes)
        }
    };
    GpuAmount::new(part * gpus as f64, mebibytes.saturating_mul(gpus))
}
