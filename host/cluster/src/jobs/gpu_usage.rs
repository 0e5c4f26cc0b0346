//! `gpu-usage`: what becomes of pods that use more of a GPU than their share.

use std::sync::Arc;
use std::time::Duration;

use reeve_engine::gpu_usage::{Gpu, Input, Tenant, Verdict};
use reeve_engine::{Decision, Effects, Instant, Kind, Text};
use tokio::time::sleep;

use super::GpuPlacement;
use crate::api::Subject;
use crate::job::{About, Asker, Difference, Evictor, Job, MINUTE, Queue, Report, Term, made_up};
use crate::objects::{Pod, PodId, Reading, Row, Table, inventory};
use crate::state::{NodeState, Part, Scope, Source, read_gpu_pods, readings_namespace};
use crate::{METRICS, Never, Result, together};

/// A reading that is older than this never causes an eviction.
const FRESH: Duration = Duration::from_secs(10);
const EVICTED: &str = "evicted";

/// One GPU, as the last reading found it.
pub(crate) struct GpuUsage(Input);

/// A tenant, and the policy's reason for its verdict.
type Judged<'a> = (&'a Tenant, &'a str);

impl GpuUsage {
    /// Each GPU that has tenants (pods with a share of it) and was measured without error.
    fn on(state: &NodeState) -> Vec<Self> {
        let (Some(reading), Some(table)) = (&state.reading, Table::published(&state.node)) else { return Vec::new() };
        let subject = |(row, tenants): (Row, Vec<(&Pod, u64)>)| {
            let gpu = reading.gpus.iter().find(|gpu| gpu.index == row.index && gpu.flaw.is_none())?;
            let tenant = |(pod, share): (&Pod, u64)| {
                let (read, share) =
                    (gpu.pod(&pod.facts.uid)?, inventory::share_in_mebibytes(pod, share, &row, table.unit));
                let over_for = read.over_for_millis.unwrap_or(0).saturating_mul(1_000_000);
                (!pod.terminating).then(|| Tenant { pod: pod.facts.clone(), share, used: read.used, over_for })
            };
            let tenants = Vec::from_iter(tenants.into_iter().filter_map(tenant));
            let gpu = Gpu { index: row.index, total: gpu.total, used: gpu.used, tenants, ..Gpu::default() };
            (!gpu.tenants.is_empty()).then(|| Self(Input { node: state.node.facts.clone(), gpu }))
        };
        state.gpus().into_iter().filter_map(subject).collect()
    }

    /// The tenants that get an Event, each with the policy's reason.
    fn warned<'a>(&'a self, verdicts: &'a [Verdict]) -> impl Iterator<Item = Judged<'a>> {
        self.0.gpu.tenants.iter().zip(verdicts).filter_map(|(tenant, verdict)| match verdict {
            Verdict::Warn(reason) | Verdict::Evict(reason) => Some((tenant, &**reason)),
            Verdict::Allow => None,
        })
    }

    /// At most one pod for each GPU and reading: of those that the policy would evict, the furthest over its share.
    fn victim<'a>(&'a self, verdicts: &'a [Verdict], may_go: impl Fn(&Tenant) -> bool) -> Option<Judged<'a>> {
        let to_evict = |(tenant, verdict): (&'a Tenant, &'a Verdict)| match verdict {
            Verdict::Evict(reason) if may_go(tenant) => Some((tenant, &**reason)),
            _ => None,
        };
        self.0.gpu.tenants.iter().zip(verdicts).filter_map(to_evict).max_by_key(|(tenant, _)| tenant.excess())
    }

    /// Why no pod of the GPU is evicted just now. This keeps no state, so it holds across a change of leader.
    fn obstacle(&self, state: &NodeState, now: Instant) -> Option<&'static str> {
        let reading = state.reading.as_ref()?;
        let stays = |uid: &Text| state.gpu_pods().iter().any(|pod| pod.facts.uid == *uid && !pod.terminating);
        let mut counted = reading.gpus.iter().filter(|gpu| gpu.index == self.0.gpu.index).flat_map(|gpu| &gpu.pods);
        if state.scope.gpu_evict_qps <= 0.0 {
            Some("the controller runs without --gpu-evict-qps")
        } else if u128::from(now.abs_diff(reading.time)) > FRESH.as_nanos() {
            Some("the reading is more than 10 s old")
        } else {
            let counts_a_leaver = counted.any(|pod| pod.used > 0 && !stays(&pod.uid));
            counts_a_leaver.then_some("the reading counts a pod that is leaving the GPU")
        }
    }
}

fn id(tenant: &Tenant) -> PodId {
    PodId::new(&tenant.pod.namespace, &tenant.pod.name)
}

impl Job for GpuUsage {
    const KIND: Kind = Kind::GpuUsage;
    const PARTS: &[Part] = &[Part::NodeStatus, Part::GpuPods, Part::Reading];
    const NO_SUBJECT: &str = "No reading has a pod with a share";
    const WAKES: &[Part] = &[Part::Reading];
    type Outcome = Vec<Verdict>;

    fn missing(source: &Source) -> Option<&'static str> {
        let measures = source.nodes.all().iter().any(|node| readings_namespace(node).is_some());
        GpuPlacement::missing(source).or((!measures).then_some("no agent runs with --usage"))
    }

    fn subjects(state: &NodeState, _: &[Arc<Pod>], _: Instant) -> Vec<(About, Self)> {
        let about = |Self(input): &Self| About {
            pods: input.gpu.tenants.iter().map(id).collect(),
            ..About::new(input.subject(), "the verdict on a pod")
        };
        Self::on(state).into_iter().map(|gpu| (about(&gpu), gpu)).collect()
    }

    /// A full GPU, with one pod within its share, and another that has used three times its share for an hour.
    fn made_up(state: &mut NodeState, now: Instant) -> Vec<(About, Self)> {
        let tenant = |name, used, minutes: Instant| Tenant {
            pod: made_up::pod(name, 0, now).facts,
            share: 4096,
            used,
            over_for: (minutes * MINUTE).unsigned_abs(),
        };
        let tenants = vec![tenant("made-up-within", 4096, 0), tenant("made-up-over", 12_288, 60)];
        let index = made_up::first_gpu(state, now).index;
        let gpu = Gpu { index, total: 16_384, used: 16_384, tenants, ..Gpu::default() };
        let input = Input { node: state.node.facts.clone(), gpu };
        vec![(About::new("a made-up GPU", "the verdict on a made-up pod"), Self(input))]
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Vec<Verdict>> {
        asker.ask(self.0.clone(), &[state]).await
    }

    fn effects(&self, state: &NodeState, verdicts: Option<&Vec<Verdict>>) -> Effects {
        let verdicts = verdicts.map_or(&[][..], Vec::as_slice);
        let warned = self.warned(verdicts).map(|(tenant, _)| (tenant, "warned"));
        let evicted = self.victim(verdicts, |_| state.scope.gpu_evict_qps > 0.0).map(|(tenant, _)| (tenant, EVICTED));
        warned.chain(evicted).map(|(tenant, what)| (format!("pod {}", id(tenant)), what.into())).collect()
    }

    fn is_loss(&self, difference: &Difference) -> bool {
        difference.candidate.as_deref() == Some(EVICTED)
    }

    fn explain(&self, state: &NodeState, verdicts: Option<&Vec<Verdict>>, _: &Report, now: Instant) -> Vec<String> {
        let verdicts = verdicts.map_or(&[][..], Vec::as_slice);
        let warnings = self.warned(verdicts).map(|(tenant, _)| format!("Pod {} gets an Event.", id(tenant)));
        let mut lines = Vec::from_iter(warnings);
        lines.extend(self.victim(verdicts, |_| true).map(|(tenant, _)| match self.obstacle(state, now) {
            Some(why) => format!("Pod {} is not evicted now: {why}.", id(tenant)),
            None => format!("The leader evicts pod {}, as its rate and the pod's disruption budget allow.", id(tenant)),
        }));
        lines.extend(lines.is_empty().then(|| "Nothing is done.".into()));
        lines
    }

    fn held_back(scope: &Scope) -> Option<&'static str> {
        (scope.gpu_evict_qps <= 0.0).then_some("No controller runs with --gpu-evict-qps, so no pod is evicted.")
    }

    async fn lead(term: &Term<'_>) -> Never {
        let source = term.source;
        // Until an agent measures, the controller needs no right to watch Leases.
        while Self::missing(source).is_some() {
            sleep(POLL).await;
        }
        let this = &Reconciler {
            term,
            evictor: Evictor::new(source.scope.gpu_evict_qps, AFTER_REFUSAL, &METRICS.gpu_evictions),
        };
        let queue = Queue::new("gpu-usage");
        let changed = |readings: &[&Reading]| source.notify(Part::Reading, &readings[0].node);
        let _forget_after_the_term = scopeguard::guard(&source.readings, |readings| readings.clear());
        together!(
            term.reconcile::<GpuUsage, _>(&queue, |node| this.reconcile(node)),
            source.readings.run(&term.client, &changed),
            report_other_namespaces(term),
        )
    }
}

const POLL: Duration = Duration::from_secs(2);
/// A pod whose eviction was refused is skipped this long, so that the other pods of its GPU get their turn.
const AFTER_REFUSAL: Duration = Duration::from_secs(120);

struct Reconciler<'a> {
    term: &'a Term<'a>,
    /// None: no pod is evicted.
    evictor: Option<Evictor>,
}

async fn report_other_namespaces(Term { client, events, source, .. }: &Term<'_>) -> Never {
    let ours = client.namespace();
    loop {
        for node in source.nodes.all() {
            if let Some(other) = readings_namespace(&node).filter(|namespace| namespace != ours) {
                let message = format!("Its agent runs in namespace {other}, and the controller in {ours}");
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
        let (client, Some(evictor)) = (&self.term.client, &self.evictor) else { return Ok(()) };
        let Some((tenant, reason)) = gpu.victim(verdicts, |tenant| !evictor.was_refused(&tenant.pod.uid)) else {
            return Ok(());
        };
        // Check the watched state first, so that the rate limits the live reads too.
        if gpu.obstacle(state, client.now()).is_some() || evictor.next_turn() > tokio::time::Instant::now() {
            return Ok(());
        }
        let live = state.with_gpu_pods(read_gpu_pods(client, state.name()).await?);
        let pod = live.gpu_pods().iter().find(|pod| pod.facts.uid == tenant.pod.uid);
        let Some(pod) = pod.filter(|_| gpu.obstacle(&live, client.now()).is_none()) else { return Ok(()) };
        evictor.evict(self.term, pod, &format!("Evicted from {}: {reason}", state.name())).await;
        Ok(())
    }
}
