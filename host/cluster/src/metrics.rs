//! Prometheus metrics. No label names a node. Only an agent's labels name pods, and only the pods of its own node.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use prometheus::core::Collector;
use prometheus::{GaugeVec, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry};
use reeve_engine::{Builtin, CallError, Kind, Policies, Revision, Settings, Text};

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

pub(crate) struct Metrics {
    registry: Registry,
    decisions: IntCounterVec,
    decision_seconds: HistogramVec,
    log_dropped: IntCounter,
    revision: IntGaugeVec,
    policy_problem: IntGaugeVec,
    watch_age: GaugeVec,
    watches_heard: Mutex<BTreeMap<Text, Instant>>,
    pub rollouts_undone: IntCounterVec,
    writes: IntCounterVec,
    pub queue_depth: IntGaugeVec,
    leader: IntGauge,
    pub taints: IntCounterVec,
    pub untaints: IntCounterVec,
    pub evictions: IntCounterVec,
    pub guard_tripped: IntGaugeVec,
    pub health_nodes: IntGaugeVec,
    pub locks_expired: IntCounter,
    pub extender_requests: IntCounterVec,
    pub webhook_requests: IntCounterVec,
    pub certificate_expiry: IntGaugeVec,
    pub gpu_nodes_stuck: IntGauge,
    pub allocations: IntCounterVec,
    pub gpus: IntGaugeVec,
    pub gpu_used: IntGaugeVec,
    pub gpu_share: IntGaugeVec,
    pub gpu_unshared: IntGaugeVec,
    pub gpu_readings: IntCounterVec,
    pub gpu_evictions: IntCounterVec,
    pub gpu_preemptions: IntCounterVec,
    pub gpu_allocated: GpuGauges,
    pub gpu_free: GpuGauges,
    pub gpu_stranded: GpuGauges,
    pub gpu_waiting: GpuGauges,
}

/// One amount of GPU, as `NAME_gpus` and as `NAME_bytes`.
pub(crate) struct GpuGauges([GaugeVec; 2]);

impl GpuGauges {
    pub fn add(&self, labels: &[&str], gpus: f64, bytes: f64) {
        self.0.iter().zip([gpus, bytes]).for_each(|(gauges, amount)| gauges.with_label_values(labels).add(amount));
    }
}

impl Metrics {
    fn new() -> Self {
        fn add<C: Collector + Clone + 'static>(registry: &Registry, metric: prometheus::Result<C>) -> C {
            let registered = metric.and_then(|metric| registry.register(Box::new(metric.clone())).map(|()| metric));
            registered.expect("the names below are valid and distinct")
        }
        let registry = Registry::new();
        let opts = |name: &str, help: &str| Opts::new(name, help).namespace("reeve");
        let counters = |name, help, labels: &[&str]| add(&registry, IntCounterVec::new(opts(name, help), labels));
        let gauges = |name, help, labels: &[&str]| add(&registry, IntGaugeVec::new(opts(name, help), labels));
        let counter = |name, help| add(&registry, IntCounter::with_opts(opts(name, help)));
        let gauge = |name, help| add(&registry, IntGauge::with_opts(opts(name, help)));
        let results = |name, help| {
            let by_result = counters(name, help, &["result"]);
            // A series that starts at zero lets `increase` see its first failure.
            ["ok", "error"].iter().for_each(|result| by_result.with_label_values(&[result]).reset());
            by_result
        };
        let gpu_gauges = |name: &str, help, labels: &[&str]| {
            GpuGauges(
                ["gpus", "bytes"]
                    .map(|unit| add(&registry, GaugeVec::new(opts(&format!("{name}_{unit}"), help), labels))),
            )
        };
        let latency = prometheus::HistogramOpts::from(opts("decision_duration_seconds", "Time of one policy call."))
            .buckets(vec![0.000_025, 0.000_1, 0.000_25, 0.001, 0.002_5, 0.01, 0.1, 1.0]);
        let rollouts_undone = counters("rollouts_undone_total", "Rollouts that the leader stopped.", &["kind"]);
        Kind::ALL.iter().for_each(|kind| rollouts_undone.with_label_values(&[kind.name()]).reset());
        let expiry = "extender_certificate_expiry_timestamp_seconds";
        let age = opts("watch_age_seconds", "Time since the API server was last heard on a watch.");
        // Not `namespace` and `pod`: Prometheus sets those labels to the agent's own pod.
        let by_pod = ["gpu", "pod_namespace", "pod_name"];
        Self {
            decisions: counters("decisions_total", "Policy calls.", &["kind", "outcome"]),
            decision_seconds: add(&registry, HistogramVec::new(latency, &["kind"])),
            log_dropped: counter("decision_log_dropped_total", "Lines lost to a slow or failing decision log."),
            revision: gauges("policy_info", "The revision in force.", &["kind", "revision", "origin"]),
            policy_problem: gauges("policy_problem", "1 while the revision last offered does not run.", &["kind"]),
            watch_age: add(&registry, GaugeVec::new(age, &["watch"])),
            watches_heard: Mutex::default(),
            rollouts_undone,
            writes: counters("api_writes_total", "Writes sent to the API server.", &["resource", "verb", "result"]),
            queue_depth: gauges("queue_depth", "Nodes waiting for the leader, or being worked on.", &["queue"]),
            leader: gauge("leader", "1 on the replica that reconciles."),
            taints: results("taints_total", "Writes that add a taint."),
            untaints: results("untaints_total", "Writes that remove a taint."),
            evictions: results("evictions_total", "Evictions of reclaimed pods."),
            guard_tripped: gauges("disruption_guard_tripped", "1 while too many nodes are in trouble.", &["action"]),
            health_nodes: gauges("health_nodes", "Nodes whose agents are watched.", &["state"]),
            locks_expired: counter("locks_expired_total", "Expired locks removed or taken over."),
            extender_requests: counters("extender_requests_total", "Calls from the scheduler.", &["verb", "result"]),
            webhook_requests: counters(
                "webhook_requests_total",
                "New pods that the webhook was asked about.",
                &["result"],
            ),
            certificate_expiry: gauges(expiry, "When a certificate in use expires.", &["certificate"]),
            gpu_nodes_stuck: gauge("gpu_nodes_stuck", "Nodes that no GPU pod can be bound to."),
            allocations: results("allocations_total", "Allocate calls from the kubelet."),
            gpus: gauges("gpus", "This node's GPUs.", &["health"]),
            gpu_used: gauges("gpu_memory_used_bytes", "What a pod uses of a GPU that it has a share of.", &by_pod),
            gpu_share: gauges("gpu_memory_share_bytes", "A pod's share of a GPU.", &by_pod),
            gpu_unshared: gauges("gpu_memory_unshared_bytes", "Use by processes that have no share.", &by_pod),
            gpu_readings: results("gpu_readings_total", "Readings of who uses one GPU."),
            gpu_preemptions: results(
                "gpu_preemptions_total",
                "Evictions that make room on a GPU for a pod of higher priority.",
            ),
            gpu_evictions: results("gpu_evictions_total", "Evictions of pods that were over their share."),
            gpu_allocated: gpu_gauges("gpu_allocated", "GPU that pods hold.", &["pod_namespace", "model"]),
            gpu_free: gpu_gauges("gpu_free", "Healthy, uncordoned GPU that no pod holds.", &["model"]),
            gpu_stranded: gpu_gauges("gpu_stranded", "Free GPU that even the smallest pod cannot use.", &["model"]),
            gpu_waiting: gpu_gauges("gpu_waiting", "GPU that pending pods ask for.", &["pod_namespace"]),
            registry,
        }
    }

    /// Sets `reeve_leader`. When the returned value is dropped, the metrics that only a leader may show are cleared.
    pub fn lead(&self) -> impl Drop {
        self.leader.set(1);
        scopeguard::guard(self, |metrics| {
            [&metrics.leader, &metrics.gpu_nodes_stuck].iter().for_each(|gauge| gauge.set(0));
            [&metrics.guard_tripped, &metrics.health_nodes].iter().for_each(|gauges| gauges.reset());
            metrics.reset_gpu_totals();
        })
    }

    pub fn reset_gpu_totals(&self) {
        let totals = [&self.gpu_allocated, &self.gpu_free, &self.gpu_stranded, &self.gpu_waiting];
        totals.iter().flat_map(|gauges| &gauges.0).for_each(GaugeVec::reset);
    }

    /// Blocks scrapes until the returned guard is dropped, so that no scrape sees a half-made update.
    pub fn hold_scrapes(&self) -> impl Drop {
        self.watches_heard.lock()
    }

    /// Counts a write. Also starts the `error` series at zero, so that `rate` sees the first failure.
    pub fn wrote(&self, resource: &str, verb: &str, result: &str) {
        self.writes.with_label_values(&[resource, verb, "error"]);
        self.writes.with_label_values(&[resource, verb, result]).inc();
    }

    pub fn watch_heard(&self, watch: &Text) {
        self.watches_heard.lock().insert(watch.clone(), Instant::now());
    }

    /// Removes the age of a watch that was stopped on purpose, so that it raises no alert.
    pub fn watch_ended(&self, watch: &Text) {
        self.watches_heard.lock().remove(watch);
        let _ = self.watch_age.remove_label_values(&[&**watch]);
    }

    pub fn render(&self, policies: &Policies) -> String {
        let watches = self.watches_heard.lock();
        for (watch, heard) in watches.iter() {
            self.watch_age.with_label_values(&[&**watch]).set(heard.elapsed().as_secs_f64());
        }
        let dropped = policies.log.as_ref().map_or(0, |log| log.dropped());
        self.log_dropped.inc_by(dropped.saturating_sub(self.log_dropped.get()));
        self.revision.reset();
        for kind in policies.kinds.iter() {
            // A series that starts at zero lets `rate` see its first failure.
            for outcome in ["error", "invalid", "limit", "trap"] {
                self.decisions.with_label_values(&[kind.name(), outcome]);
            }
            let in_force = policies.in_force(*kind);
            self.policy_problem.with_label_values(&[kind.name()]).set(in_force.problem.is_some().into());
            let uncompiled =
                in_force.is_unused().then(|| Revision::id_of(Builtin::Of(*kind).digest(), &Settings::new()));
            if let Some(id) = in_force.id().or(uncompiled.as_deref()) {
                self.revision.with_label_values(&[kind.name(), id, &in_force.origin.to_string()]).set(1);
            }
            if let Some(id) = in_force.canary.as_ref().and_then(|canary| canary.id()) {
                self.revision.with_label_values(&[kind.name(), id, "rollout"]).set(1);
            }
        }
        prometheus::TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }
}

pub(crate) fn observe_decision(kind: Kind, error: Option<&CallError>, took: Duration) {
    METRICS.decisions.with_label_values(&[kind.name(), error.map_or("ok", CallError::label)]).inc();
    METRICS.decision_seconds.with_label_values(&[kind.name()]).observe(took.as_secs_f64());
}

pub(crate) fn result_label<T, E>(result: &Result<T, E>) -> &'static str {
    if result.is_ok() { "ok" } else { "error" }
}
