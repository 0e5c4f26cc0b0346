//! For each kind with a loop: on seeded random fleets, the effects that `plan` reports are what the loop then writes.

use std::collections::BTreeMap;

use fastrand::Rng;
use reeve_tests::api::{CNRS, CONFIG_MAPS, EVENTS, NODES, PODS};
use reeve_tests::cluster::{Cluster, minimal_cnr_crd, older_cnr_crd};
use reeve_tests::objects::{annotation, annotations, cnr, labels, name, node, on, pod, reclaimed, seconds_ago, with};
use reeve_tests::process::{Daemon, component};
use reeve_tests::until;
use serde_json::{Value, json};

use crate::gpu_usage::{measured_node, write_reading};
use crate::taints::{QUICK, taint};

const SEEDS: [u64; 2] = [1, 2];
const NODES_EACH: usize = 12;

/// What the cluster shows, in the words of a plan: a value for each object and `what`.
type Effects = BTreeMap<(String, String), String>;

/// A controller, and all that its plans have foretold so far.
struct Foretold<'a, F> {
    cluster: &'a Cluster,
    controller: Daemon,
    kind: &'static str,
    observe: F,
    expected: Effects,
    differences: usize,
}

impl<'a, F: AsyncFn() -> Effects> Foretold<'a, F> {
    async fn new(cluster: &'a Cluster, controller: Daemon, kind: &'static str, observe: F) -> Self {
        controller.settled(kind, 1.0).await;
        cluster.when(CONFIG_MAPS, "reeve-status", "tells `plan` the flags", Value::is_object).await;
        Self { expected: observe().await, cluster, controller, kind, observe, differences: 0 }
    }

    async fn plan_and_apply(&mut self, candidate: &str) {
        let candidate = format!("{candidate} --kind {}", self.kind);
        let plan: Value = self.cluster.reeve(&format!("policy plan {candidate} -o json")).await.out.parse().unwrap();
        for difference in
            plan["differences"].as_array().unwrap().iter().filter(|difference| difference["madeUp"].is_null())
        {
            let [object, what, value] =
                ["object", "what", "candidate"].map(|field| difference[field].as_str().map(String::from));
            let place = (object.unwrap(), what.unwrap());
            // No later revision undoes an eviction, and a lock that is held is not written.
            if place.1 != "error" && self.expected.get(&place).is_none_or(|value| value != "evicted") {
                self.differences += 1;
                self.expected.remove(&place);
                self.expected.extend(value.filter(|value| !value.starts_with("held for")).map(|value| (place, value)));
            }
        }
        self.cluster.reeve(&format!("policy apply {candidate} --yes")).await.ok();
    }

    async fn check(&self) {
        println!("foretold: {:#?}", self.expected);
        until("the loop has written what the plan foretold", async || (self.observe)().await == self.expected).await;
        self.controller.settled(self.kind, 1.0).await;
        assert_eq!((self.observe)().await, self.expected, "the loop writes no more");
    }
}

fn some_labels(random: &mut Rng, keys: &[&str]) -> Value {
    labels(Value::from_iter(
        keys.iter()
            .filter_map(|key| Some((*key, *random.choice(&["1", "2", "3"][..])?)).filter(|label| label.1 != "3")),
    ))
}

fn names() -> impl Iterator<Item = String> {
    (0..NODES_EACH).map(|number| format!("n{number}"))
}

#[tokio::test]
async fn labels_are_written_as_planned() {
    for mut random in SEEDS.map(Rng::with_seed) {
        let cluster = Cluster::new().await;
        let mut held = Vec::new();
        for name in names() {
            let out = labels(if random.u8(..4) == 0 { json!({"out": ""}) } else { json!({}) });
            cluster.create(NODES, with(with(node(&name), out), some_labels(&mut random, &["a", "b", "c"]))).await;
            cluster.create(CNRS, with(cnr(&name), some_labels(&mut random, &["a", "theirs"]))).await;
            held.extend(
                random.choice([NODES, CNRS]).filter(|_| random.u8(..3) == 0).map(|collection| (collection, name)),
            );
        }
        // A finalizer keeps these in the state of being deleted.
        for (collection, name) in &held {
            cluster.patch(collection, name, json!({"metadata": {"finalizers": ["example.com/hold"]}})).await;
            cluster.delete(collection, name).await;
        }
        let observe = async || {
            let mut effects = Effects::new();
            for cnr in cluster.list(CNRS).await {
                for (key, value) in cnr["metadata"]["labels"].as_object().into_iter().flatten() {
                    effects.insert(
                        (format!("CNR {}", name(&cnr)), format!("label {key}")),
                        value.as_str().unwrap().into(),
                    );
                }
            }
            effects
        };
        let (controller, _) = cluster.controller("--label-selector !out").await;
        let mut foretold = Foretold::new(&cluster, controller, "label-merge", observe).await;
        let unruly = component("tests/guests/unruly");
        let mut candidates = [
            "builtin:label-merge --set exclude=a,b".into(),
            "builtin:label-merge --set include=b --set prune=false".into(),
            "builtin:cel --set copy=value=='1' --set add={'theirs':'ours','taint.reeve.dev/forged':''}".into(),
            format!("{unruly} --set how=drop"),
            format!("{unruly} --set how=trap --set only=out"),
        ];
        random.shuffle(&mut candidates);
        for candidate in candidates {
            foretold.plan_and_apply(&candidate).await;
            foretold.check().await;
        }
        assert!(foretold.differences > NODES_EACH);
        for (collection, name) in &held {
            cluster.patch(collection, name, json!({"metadata": {"finalizers": null}})).await;
        }
    }
}

#[tokio::test]
async fn taints_and_evictions_are_written_as_planned() {
    for (mut random, crd) in SEEDS.map(Rng::with_seed).into_iter().zip([minimal_cnr_crd(), older_cnr_crd()]) {
        let cluster = Cluster::new().await;
        cluster.install(&crd).await;
        for name in cluster.healthy_nodes(NODES_EACH).await {
            let out = labels(if random.u8(..4) == 0 { json!({"out": ""}) } else { json!({}) });
            cluster.patch(NODES, &name, with(out, some_labels(&mut random, &["a", "b"]))).await;
            let theirs = Vec::from_iter(random.bool().then(|| taint("theirs", crd == minimal_cnr_crd())));
            cluster.create(CNRS, with(cnr(&name), json!({"spec": {"taints": theirs}}))).await;
            cluster.create(PODS, reclaimed(on(&name, pod(&format!("batch-{name}"), 0)))).await;
        }
        let observe = async || {
            let mut effects = Effects::new();
            for cnr in cluster.list(CNRS).await {
                for key in
                    cnr["spec"]["taints"].as_array().into_iter().flatten().filter_map(|taint| taint["key"].as_str())
                {
                    effects.insert(
                        (format!("CNR {}", name(&cnr)), format!("taint {key}:NoSchedule (reclaimed_cores)")),
                        "present".into(),
                    );
                }
            }
            for pod in cluster.list(PODS).await.iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_string()) {
                effects.insert(
                    (format!("CNR {}", pod["spec"]["nodeName"].as_str().unwrap()), "reclaimed pods".into()),
                    "evicted".into(),
                );
            }
            effects
        };
        let no_guard = "--healthz-taint-threshold 1 --healthz-evict-threshold 1";
        let (controller, _) = cluster.controller(&format!("{QUICK} {no_guard} --healthz-node-selector !out")).await;
        let mut foretold = Foretold::new(&cluster, controller, "taints", observe).await;
        let unruly = component("tests/guests/unruly");
        let mut candidates = [
            "builtin:cel --set taint=node.labels[?'a'].orValue('')=='1'".into(),
            format!("{unruly} --set mark=one,two"),
            // This asks for evictions on each node, but taints only some.
            format!("{unruly} --set how=evict --set only=b"),
        ];
        random.shuffle(&mut candidates);
        for candidate in candidates {
            foretold.plan_and_apply(&candidate).await;
            foretold.check().await;
        }
        assert!(foretold.expected.values().any(|value| value == "evicted"));
    }
}

#[tokio::test]
async fn locks_are_removed_as_planned() {
    for mut random in SEEDS.map(Rng::with_seed) {
        let cluster = Cluster::new().await;
        let (controller, _) = cluster.controller("--reap-locks gpu,disk").await;
        cluster.reeve("policy apply builtin:lock-expiry --set ttl=9h").await.ok();
        let mut locks = Vec::new();
        for name in names() {
            let keys = Vec::from_iter(["gpu", "disk"].into_iter().filter(|_| random.u8(..4) > 0));
            let stamps = Value::from_iter(keys.iter().map(|key| (*key, seconds_ago(random.i64(0..4) * 3600))));
            cluster.create(NODES, with(with(node(&name), annotations(stamps)), some_labels(&mut random, &["a"]))).await;
            locks.extend(keys.into_iter().map(|key| (name.clone(), key)));
        }
        let observe = async || {
            let nodes = cluster.list(NODES).await;
            let stands = |(node, key): &(String, &str)| {
                nodes.iter().any(|each| name(each) == node && annotation(each, key).is_some())
            };
            let gone = locks.iter().filter(|lock| !stands(lock));
            gone.map(|(node, key)| ((format!("node {node}"), format!("lock {key}")), "expired".into())).collect()
        };
        let mut foretold = Foretold::new(&cluster, controller, "lock-expiry", observe).await;
        for candidate in [
            "builtin:lock-expiry --set ttl=150m",
            "builtin:cel --set ttl=duration(node.labels[?'a'].hasValue()?'90m':'9h')",
            "builtin:cel --set ttl=duration(lock.key=='gpu'?'30m':'9h')",
        ] {
            foretold.plan_and_apply(candidate).await;
            foretold.check().await;
        }
        assert!((1..locks.len()).contains(&foretold.expected.len()));
    }
}

#[tokio::test]
async fn gpu_tenants_are_warned_and_evicted_as_planned() {
    let pods = ["a", "b", "c", "d", "e"];
    for (seed, evicts) in [(1, true), (2, true), (3, true), (4, false)] {
        let (cluster, mut random) = (Cluster::new().await, Rng::with_seed(seed));
        measured_node(&cluster, &pods).await;
        let used = pods.map(|pod| (pod, random.u64(500..3000)));
        cluster
            .set_spec("gpu-usage", json!({"source": {"builtin": {"name": "cel"}}, "settings": {"warn": "false"}}))
            .await;
        let (controller, _) = cluster
            .controller(&format!(
                "--extender-listen 127.0.0.1:0 --reap-locks gpu --gpu-evict-qps {}",
                u32::from(evicts) * 1000
            ))
            .await;
        write_reading(&cluster, 0, &used).await;
        let observe = async || {
            let warnings = cluster.list(&format!("{EVENTS}?fieldSelector=reason=GpuOverShare")).await;
            let warned = warnings.iter().map(|event| (event["involvedObject"]["name"].as_str().unwrap(), "warned"));
            let pods = cluster.list(PODS).await;
            let evicted = pods
                .iter()
                .filter(|pod| pod["metadata"]["deletionTimestamp"].is_string())
                .map(|pod| (name(pod), "evicted"));
            warned
                .chain(evicted)
                .map(|(pod, what)| (("GPU 0 of node n".into(), format!("pod default/{pod}")), what.into()))
                .collect()
        };
        let mut foretold = Foretold::new(&cluster, controller, "gpu-usage", observe).await;
        let (warn, evict) = (random.u64(1000..2000), random.u64(1000..2000));
        foretold
            .plan_and_apply(&format!("builtin:cel --set warn=tenant.used>{warn} --set evict=tenant.used>{evict}"))
            .await;
        write_reading(&cluster, 0, &used).await;
        foretold.check().await;
        assert_eq!(foretold.expected.values().filter(|value| *value == "evicted").count(), usize::from(evicts));
    }
}
