//! One decision beside `opa bench`, the requests of one lock, and how soon a taint is lifted.

use std::time::Instant;

use reeve_tests::api::{Api, CNRS, NODES, PODS};
use reeve_tests::cluster::{minimal_cnr_crd, older_cnr_crd};
use reeve_tests::objects::node;
use reeve_tests::process::{Run, reeve};
use reeve_tests::proxy::Proxy;
use reeve_tests::source;
use serde_json::{Value, json};

use crate::{RUNS, Report, median, poll};

pub async fn beside_opa(report: &Report) {
    let (now, stamp) = ("2030-01-01T00:00:00Z", "2029-12-31T23:58:20Z");
    let lock = [json!({"lock": {"key": "gpu", "value": stamp, "stamped": stamp}}), json!({"now": now, "value": stamp})];
    // None is recorded as copied yet, so both return all 30.
    let labels = Value::from_iter((0..30).map(|it| (format!("topology.example.com/key-{it}"), format!("value-{it}"))));
    let merge = [json!({"node": {"labels": labels}, "cnr-labels": labels}), json!({"node": labels, "cnr": labels})];
    // reeve's host parses a lock's time before the call, so OPA also runs without that work.
    let parsed =
        [lock[0].clone(), json!({"now": 1_893_456_000_000_000_000_u64, "value": 1_893_455_900_000_000_000_u64})];
    let ttl = "builtin:cel --kind lock-expiry --set ttl=lock.key=='gpu'?duration('5m'):duration('10m')";
    let copy = "builtin:cel --kind label-merge --set copy=key.startsWith('topology')";
    let works = [
        ("A lock decision", "builtin:lock-expiry", "lock", &lock, Some(0.12)),
        ("A lock decision, with OPA's times parsed", "builtin:lock-expiry", "parsed_lock", &parsed, None),
        ("A merge of 30 labels", "builtin:label-merge", "labels", &merge, Some(0.6)),
        ("A lock decision in CEL", ttl, "lock", &lock, Some(0.5)),
        ("A rule in CEL for each of 30 labels", copy, "chosen", &merge, Some(0.6)),
    ];
    for (work, policy, rule, [ours, theirs], target) in works {
        let mut runs = Vec::new();
        for _ in 0..2 * RUNS - 1 {
            let eval = Run::new(reeve()).words(&format!("policy eval {policy} - --repeat 50000 -o json"));
            let eval = eval.input(ours.to_string()).finish().await.json();
            let opa = Run::new("opa").words(&format!("bench data.reeve.{rule} --stdin-input --format json --data"));
            let opa = opa.arg(source("tests/peers/opa/policy.rego")).input(theirs.to_string()).finish().await.json();
            let number = |value: &Value| value.as_f64().unwrap();
            runs.push([number(&eval["microseconds"]), number(&opa["T"]) / number(&opa["N"]) / 1e3]);
        }
        let [ours, opa] = [0, 1].map(|side| median(runs.iter().map(|run| run[side])));
        report.add(work, "µs", ours, ("OPA", opa), target);
    }
    let time = async |count: usize| {
        let labels = Value::from_iter((0..count).map(|it| (format!("topology.example.com/key-{it}"), "value")));
        let eval = Run::new(reeve()).words(&format!("policy eval {copy} - --repeat 5000 -o json"));
        eval.input(json!({"node": {"labels": labels}}).to_string()).finish().await.json()["microseconds"]
            .as_f64()
            .unwrap()
    };
    report.add("Ten times the labels: a rule in CEL", "µs", time(300).await, ("30 labels", time(30).await), Some(10.0));
}

pub async fn lock_requests(api: &Api, report: &Report) {
    api.create(NODES, node("locked")).await;
    let proxy = Proxy::start(api, "bench").await;
    let token = proxy.reeve("lock acquire locked gpu").finish().await.ok();
    proxy.reeve("lock release locked gpu --token").arg(token).finish().await.ok();
    report.add("A lock taken and released", "requests", proxy.count("") as f64, ("Budget", 4.0), Some(1.0));
    api.delete(NODES, "locked").await;
}

pub async fn untaint(api: &Api, report: &Report) {
    api.healthy_nodes(1).await;
    let flags = "--leader-elect=false --healthz-enabled --healthz-unhealthy-period 0s --healthz-taint-qps 10";
    let (controller, mut slowest) = (Proxy::start(api, "bench").await.controller(flags).await, 0.0_f64);
    for crd in [older_cnr_crd(), minimal_cnr_crd()] {
        api.install(&crd).await;
        for _ in 0..RUNS {
            api.set_agent("n0", false).await;
            api.when(CNRS, "n0", "is tainted", |cnr| cnr["spec"]["taints"].is_array()).await;
            let recovered = Instant::now();
            api.set_agent("n0", true).await;
            poll(async || api.get(CNRS, "n0").await["spec"]["taints"].is_null()).await;
            slowest = slowest.max(recovered.elapsed().as_secs_f64() * 1e3);
        }
    }
    drop(controller);
    report.add("A taint goes after a recovery, slowest on either CRD", "ms", slowest, ("Budget", 2000.0), Some(1.0));
    for collection in [PODS, NODES, CNRS] {
        api.delete(collection, "").await;
    }
}
