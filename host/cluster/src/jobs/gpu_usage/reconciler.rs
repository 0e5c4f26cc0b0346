//! The leader's work on each reading: warn, and evict within the guards.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use reeve_engine::Text;
use reeve_engine::gpu_usage::Verdict;
use tokio::time::sleep;

use super::GpuUsage;
use crate::api::{Subject, limiter};
use crate::error::Result;
use crate::job::{Job, Queue, Term};
use crate::metrics::METRICS;
use crate::objects::Reading;
use crate::state::{NodeState, Part, read_gpu_pods, readings};
use crate::tasks::together;

const POLL: Duration = Duration::from_secs(2);
/// A pod that a disruption budget keeps must not use up the rate, or stand in the way of the next pod.
const AFTER_REFUSAL: Duration = Duration::from_secs(120);

struct Reconciler<'a> {
    term: &'a Term<'a>,
    /// None: no pod is evicted.
    rate: Option<DefaultDirectRateLimiter>,
    /// When each pod's eviction was last refused, by UID.
    refused: Mutex<HashMap<Text, Instant>>,
}

pub(super) async fn run(term: &Term<'_>) -> Infallible {
    let source = term.source;
    // Until an agent measures, the controller needs no right to watch Leases.
    while !source.nodes.all().iter().any(|node| readings::namespace(node).is_some()) {
        sleep(POLL).await;
    }
    let this = &Reconciler { term, rate: limiter(source.scope.gpu_evict_qps, 1), refused: Mutex::default() };
    let (queue, changed) =
        (Queue::new("gpu-usage"), |readings: &[&Reading]| source.notify(Part::Reading, &readings[0].node));
    let _forget_after_the_term = scopeguard::guard(&source.readings, |readings| readings.clear());
    together!(
        term.reconcile::<GpuUsage, _>(&queue, &[Part::Reading], |node| this.reconcile(node)),
        source.readings.run(&term.client, &changed),
        report_other_namespaces(term),
    )
}

async fn report_other_namespaces(Term { client, events, source, .. }: &Term<'_>) -> Infallible {
    loop {
        for node in source.nodes.all() {
            if let Some(other) = readings::namespace(&node).filter(|it| it != client.namespace()) {
                let message =
                    format!("Its agent runs in namespace {other}, and the controller in {}", client.namespace());
                events.warn(Subject::node(&node), "GpuUsageIgnored", &message);
            }
        }
        sleep(30 * POLL).await;
    }
}

impl Reconciler<'_> {
    /// A failed call is not tried again: the next reading brings the next call.
    async fn reconcile(&self, name: Text) -> Result<Option<Duration>> {
        let Term { events, source, .. } = self.term;
        source.readings.synced().await;
        let Some(node) = source.nodes.get(&name) else { return Ok(None) };
        let (state, asker) = (source.watched(node, GpuUsage::PARTS).await?, self.term.asker::<GpuUsage>());
        for gpu in GpuUsage::on(&state) {
            let Ok(verdicts) = self.term.evaluate(&gpu, &state, &asker).await else { continue };
            for (tenant, reason) in gpu.warned(&verdicts) {
                events.warn_of(Subject::pod(&tenant.pod), "GpuOverShare", "", reason);
            }
            self.evict_one(&state, &gpu, &verdicts).await?;
        }
        Ok(None)
    }

    async fn evict_one(&self, state: &NodeState, gpu: &GpuUsage, verdicts: &[Verdict]) -> Result<()> {
        let client = &self.term.client;
        self.refused.lock().retain(|_, when| when.elapsed() < AFTER_REFUSAL);
        let victim = gpu.victim(verdicts, |tenant| !self.refused.lock().contains_key(&tenant.pod.uid));
        let (Some(rate), Some((tenant, reason))) = (&self.rate, victim) else { return Ok(()) };
        // The watch is asked first, so that the live reads too are limited by the rate.
        if gpu.obstacle(state, client.now()).is_some() || rate.check().is_err() {
            return Ok(());
        }
        let live = state.with_gpu_pods(read_gpu_pods(client, state.name()).await?);
        let pod = live.gpu_pods().iter().find(|pod| pod.facts.uid == tenant.pod.uid);
        let Some(pod) = pod.filter(|_| gpu.obstacle(&live, client.now()).is_none()) else { return Ok(()) };
        if !self.term.evict(pod, &format!("Evicted from {}: {reason}", state.name()), &METRICS.gpu_evictions).await {
            self.refused.lock().insert(pod.facts.uid.clone(), Instant::now());
        }
        Ok(())
    }
}
