//! The leader's work on each reading: ask `gpu-usage`, warn, and evict within the guards.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use reeve_engine::gpu_usage::{Gpu, Tenant, Verdict};
use reeve_engine::{Kind, Text};

use crate::api::cache::Cache;
use crate::api::events::Subject;
use crate::api::limiter;
use crate::error::Result;
use crate::job::Term;
use crate::job::ask::{ask, on_each_revision, revision};
use crate::job::evict::evict;
use crate::job::queue::Queue;
use crate::metrics::METRICS;
use crate::objects::reading::Reading;
use crate::objects::{Node, Pod, inventory};
use crate::state::imports::Reads;
use crate::state::readings;
use crate::tasks::together;

const POLL: Duration = Duration::from_secs(2);
/// No pod is evicted on an older reading.
const FRESH: Duration = Duration::from_secs(10);
/// A pod that a disruption budget keeps must not use up the rate, or stand in the way of the next.
const AFTER_REFUSAL: Duration = Duration::from_secs(120);

struct Overuse<'a> {
    term: &'a Term<'a>,
    pods: &'a Cache<Pod>,
    readings: Cache<Reading>,
    /// None: no pod is evicted.
    rate: Option<DefaultDirectRateLimiter>,
    /// By UID.
    refused: Mutex<HashMap<Text, Instant>>,
}

pub(crate) async fn run(term: &Term<'_>, pods: &Cache<Pod>, evict_qps: f64) -> Infallible {
    // Until an agent measures, the controller needs no right to watch Leases.
    while !term.fleet.nodes.all().iter().any(|node| readings::namespace(node).is_some()) {
        tokio::time::sleep(POLL).await;
    }
    let readings = Cache::new("gpu-usage", readings::within(term.client.namespace()));
    let job = &Overuse { term, pods, readings, rate: limiter(evict_qps, 1), refused: Mutex::default() };
    let queue = &Queue::new("gpu-usage");
    together!(
        job.readings.run(&term.client, |_: Option<&Reading>, new: Option<&Reading>| new
            .iter()
            .for_each(|it| queue.add(&it.node))),
        on_each_revision(term.policies, Kind::GpuUsage, || job
            .readings
            .all()
            .iter()
            .for_each(|it| queue.add(&it.node))),
        queue.run(|node| job.reconcile(node)),
        report_other_namespaces(term),
    )
}

async fn report_other_namespaces(Term { client, events, fleet, .. }: &Term<'_>) -> Infallible {
    loop {
        for node in fleet.nodes.all() {
            if let Some(other) = readings::namespace(&node).filter(|it| it != client.namespace()) {
                let message =
                    format!("Its agent runs in namespace {other}, and the controller in {}", client.namespace());
                events.warn(Subject::node(&node), "GpuUsageIgnored", &message);
            }
        }
        tokio::time::sleep(30 * POLL).await;
    }
}

impl Overuse<'_> {
    /// A failed call is not tried again: the next reading brings the next call.
    async fn reconcile(&self, name: Text) -> Result<Option<Duration>> {
        let Term { client, policies, events, fleet } = self.term;
        let (Some(node), Some(reading)) = (fleet.nodes.get(&name), self.readings.on_node(&name).pop()) else {
            return Ok(None);
        };
        let Ok(revision) = revision(policies, Kind::GpuUsage, &node.facts) else { return Ok(None) };
        let pods = self.pods.on_node(&name);
        for input in readings::inputs(&node, &pods, &reading, client.now()) {
            let mut facts = fleet.facts(client, &revision, &name, Reads::Watched).await?;
            inventory::add_facts(&mut facts, &revision, &node, &pods);
            let verdicts = ask(client, policies, &revision, input.clone(), [facts]).await;
            let Ok(verdicts) = verdicts.inspect_err(|error| events.failed(&node, error)) else { continue };
            for (tenant, verdict) in input.gpu.tenants.iter().zip(&verdicts) {
                let pod = pods.iter().find(|pod| pod.facts.uid == tenant.pod.uid);
                if let (Some(pod), Verdict::Warn(reason) | Verdict::Evict(reason)) = (pod, verdict) {
                    events.warn_of(Subject::pod(pod), "GpuOverShare", "", reason);
                }
            }
            self.evict_one(&node, &reading, &input.gpu, &verdicts).await?;
        }
        Ok(None)
    }

    async fn evict_one(&self, node: &Node, reading: &Reading, gpu: &Gpu, verdicts: &[Verdict]) -> Result<()> {
        let (client, name) = (&self.term.client, &node.facts.name);
        self.refused.lock().retain(|_, when| when.elapsed() < AFTER_REFUSAL);
        let victim = victim(gpu, verdicts, |tenant| !self.refused.lock().contains_key(&tenant.pod.uid));
        let (Some(rate), Some((tenant, reason))) = (&self.rate, victim) else { return Ok(()) };
        let is_clear = |pods: &[Arc<Pod>]| obstacle(reading, gpu.index, pods, client.now()).is_none();
        // The watch is asked first, so that the live reads too are limited by the rate.
        if !is_clear(&self.pods.on_node(name)) || rate.check().is_err() {
            return Ok(());
        }
        let live = Vec::from_iter(inventory::read_pods(client, name).await?.into_iter().map(Arc::new));
        let pod = live.iter().find(|pod| pod.facts.uid == tenant.pod.uid);
        let Some(pod) = pod.filter(|_| is_clear(&live)) else { return Ok(()) };
        let message = format!("Evicted from {name}: {reason}");
        if !evict(self.term, pod, &message, &METRICS.gpu_evictions).await {
            self.refused.lock().insert(pod.facts.uid.clone(), Instant::now());
        }
        Ok(())
    }
}

/// Of those that the policy would evict, the one that is furthest over its share, with the reason.
pub(crate) fn victim<'a>(
    gpu: &'a Gpu,
    verdicts: &'a [Verdict],
    may_go: impl Fn(&Tenant) -> bool,
) -> Option<(&'a Tenant, &'a str)> {
    let to_evict = |(tenant, verdict): (&'a Tenant, &'a Verdict)| match verdict {
        Verdict::Evict(reason) if may_go(tenant) => Some((tenant, &**reason)),
        _ => None,
    };
    gpu.tenants.iter().zip(verdicts).filter_map(to_evict).max_by_key(|(tenant, _)| tenant.excess())
}

/// Why no pod of a GPU is evicted on `reading`. It needs no memory of earlier evictions, so it holds across leaders.
pub(crate) fn obstacle(
    reading: &Reading,
    gpu: u32,
    live: &[Arc<Pod>],
    now: reeve_engine::Instant,
) -> Option<&'static str> {
    let stays = |uid: &Text| live.iter().any(|pod| pod.facts.uid == *uid && !pod.terminating);
    let mut counted =
        reading.gpus.iter().filter(|it| it.index == gpu).flat_map(|it| &it.pods).filter(|pod| pod.used > 0);
    if u128::from(now.abs_diff(reading.time)) > FRESH.as_nanos() {
        Some("the reading is more than 10 s old")
    } else {
        counted.any(|pod| !stays(&pod.uid)).then_some("the reading counts a pod that is leaving the GPU")
    }
}
