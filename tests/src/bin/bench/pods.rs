//! What pods cost: memory beside 50,000 that do not concern reeve, and the scheduler's filters.

use std::time::Instant;

use reeve_tests::api::{Api, CNRS, NODES, PODS};
use reeve_tests::objects::{across, on, pod, reclaimed, tenant, with, with_cpus};
use reeve_tests::process::reeve;
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::until;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::cnrs::{FLEET, grow_to, node_name};
use crate::{Report, median};

const MODES: [(&str, &str); 2] =
    [("CNRs alone", ""), ("with taints and the extender", "--healthz-enabled --extender-listen 127.0.0.1:0")];

const CALLS: usize = 101;

const TLS: &str = "--extender-tls-cert server.crt --extender-tls-key server.key --extender-client-ca ca.crt";

async fn peak_memory(api: &Api, flags: &str, relists: usize) -> f64 {
    let proxy = Proxy::start(api, "bench").await;
    let controller = proxy.controller(&format!("--leader-elect=false --request-timeout 1m {flags}")).await;
    until("all have a CNR", async || api.count(CNRS).await == FLEET).await;
    controller.settled("label-merge", FLEET as f64).await;
    let watches = ["WATCH /nodes", "WATCH /customnoderesources", "WATCH /pods?fieldSelector"];
    let watches = Vec::from_iter(watches.into_iter().filter(|watch| proxy.count(watch) > 0));
    for watch in watches.iter().cycle().take(relists * watches.len()) {
        let before = proxy.count(watch);
        proxy.times(1, watch, Fault::Gone);
        proxy.cut_watches(watch);
        proxy.saw(before + 2, watch).await;
    }
    controller.memory("VmHWM")
}

pub async fn unrelated(api: &Api, report: &Report) {
    grow_to(api, FLEET).await;
    // So that no measured run has CNRs to make.
    peak_memory(api, "", 0).await;
    let without = [peak_memory(api, MODES[0].1, 0).await, peak_memory(api, MODES[1].1, 0).await];
    api.create_all(PODS, (0..50_000).map(|number| on(&node_name(number % FLEET), pod(&format!("web-{number}"), 0))))
        .await;
    for ((mode, flags), without) in MODES.into_iter().zip(without) {
        let work = format!("Peak memory with 50,000 other pods and 3 relists, {mode}");
        report.add(&work, "MiB", peak_memory(api, flags, 3).await, ("Without", without), Some(1.25));
    }
}

pub async fn filter(api: &Api, report: &Report) {
    grow_to(api, FLEET).await;
    let busy = |number: usize| {
        tenant(&format!("job-{number}"), &node_name(number / 8), number as u64 % 8, 5 + number as u64 % 11)
    };
    api.create_all(PODS, (0..8 * FLEET).map(busy)).await;
    let flags = "controller --leader-elect=false --cnr-lifecycle-enabled=false --listen 127.0.0.1:0 --extender-listen 127.0.0.1:0";
    let controller = api.run(reeve()).words(flags).words(TLS).within(&api.folder).start().ready().await;
    // One client, with TLS, for both sides.
    let url = controller.extender().await.url.replace("http:", "https:");
    let ask = |verb: &str, pod: &Value, nodes| {
        let body = json!({"Pod": pod, "NodeNames": Value::from_iter((0..nodes).map(node_name))});
        api.http.post(format!("{url}/{verb}")).body(body.to_string())
    };
    // Each pod has a name of its own. A new shape also has a CPU request that no pod before it had.
    let shape = |number: usize, cpu: usize| with_cpus(&format!("{cpu}m"), pod(&format!("new-{number}"), 4));
    let both = |pod: Value| vec![ask("filter", &pod, FLEET), ask("prioritize", &pod, FLEET)];
    let answer: Value = ask("filter", &shape(0, 1), FLEET).send().await.unwrap().json().await.unwrap();
    assert_eq!(answer["NodeNames"].as_array().unwrap().len(), FLEET);

    let [get, seen, new] =
        median_milliseconds([&|_| vec![get_node(api)], &|number| both(shape(number, 1)), &|number| {
            both(shape(number, 2 + number))
        }])
        .await;
    let work = "Filter and prioritize over 5,000 nodes of 8 busy GPUs";
    report.add(&format!("{work}, a shape seen before"), "ms", seen, ("One GET of a Node", get), Some(4.0));
    report.add(&format!("{work}, a new shape"), "ms", new, ("One GET of a Node", get), Some(25.0));

    let two = |nodes: usize, number: usize| ask("filter", &across(2, shape(number, nodes + number)), nodes);
    let preempt = |nodes| {
        let victims = Value::from_iter((0..nodes).map(|number| (node_name(number), json!({}))));
        let body =
            json!({"Pod": with(pod("new", 16), json!({"spec": {"priority": 10}})), "NodeNameToMetaVictims": victims});
        api.http.post(format!("{url}/preempt")).body(body.to_string())
    };
    let answer: Value = two(FLEET, CALLS).send().await.unwrap().json().await.unwrap();
    assert_eq!(answer["NodeNames"].as_array().unwrap().len(), FLEET);
    let answer: Value = preempt(100).send().await.unwrap().json().await.unwrap();
    assert!(!answer["NodeNameToMetaVictims"].as_object().unwrap().is_empty(), "{answer}");
    let [few, all, ten, hundred] = median_milliseconds([
        &|number| vec![two(FLEET / 10, number)],
        &|number| vec![two(FLEET, number)],
        &|_| vec![preempt(10)],
        &|_| vec![preempt(100)],
    ])
    .await;
    report.add("Ten times the Nodes: a filter for two GPUs", "ms", all, ("500 Nodes", few), Some(12.0));
    report.add("Ten times the Nodes: a preemption", "ms", hundred, ("10 Nodes", ten), Some(12.0));
    let (in_policy, calls) =
        (controller.metric("decision_duration_seconds_sum").await, controller.decisions("gpu-placement").await);
    eprintln!(
        "The filters made {calls} policy calls of {:.2} ms; peak memory {:.0} MiB",
        in_policy / calls * 1e3,
        controller.memory("VmHWM")
    );
}

/// Every hundredth CNR is tainted.
pub async fn cnr_filter(api: &Api, report: &Report) {
    grow_to(api, FLEET).await;
    let flags = "controller --leader-elect=false --kube-api-qps 0 --listen 127.0.0.1:0 --extender-listen 127.0.0.1:0";
    let controller = api.run(reeve()).words(flags).words(TLS).words("--extender-gpu-sharing=false");
    let controller = controller.within(&api.folder).start().ready().await;
    until("all have a CNR", async || api.count(CNRS).await == FLEET).await;
    let taint = json!({"spec": {"taints": [{"key": "k", "effect": "NoSchedule", "qosLevel": "reclaimed_cores"}]}});
    for number in (0..FLEET).step_by(100) {
        api.patch(CNRS, &node_name(number), taint.clone()).await;
    }
    let url = controller.extender().await.for_cnrs().url.replace("http:", "https:");
    let body = json!({"Pod": reclaimed(pod("new", 0)), "NodeNames": Value::from_iter((0..FLEET).map(node_name))});
    let filter = api.http.post(format!("{url}/filter")).body(body.to_string());
    let passed =
        async || filter.try_clone().unwrap().send().await.unwrap().json::<Value>().await.unwrap()["NodeNames"].take();
    until("it knows each taint", async || passed().await.as_array().unwrap().len() == FLEET - FLEET / 100).await;
    let [get, filter] = median_milliseconds([&|_| vec![get_node(api)], &|_| vec![filter.try_clone().unwrap()]]).await;
    report.add("A filter by CNR taints over 5,000 nodes", "ms", filter, ("One GET of a Node", get), Some(1.0));
}

fn get_node(api: &Api) -> RequestBuilder {
    api.http.get(format!("{}{NODES}/{}", api.url, node_name(0)))
}

/// Each work is the requests of one round, given the round's number. The works are timed in turn.
async fn median_milliseconds<const N: usize>(works: [&dyn Fn(usize) -> Vec<RequestBuilder>; N]) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for (round, (position, work)) in works.iter().enumerate().cycle().take(N * CALLS).enumerate() {
        let (requests, started) = (work(round / N), Instant::now());
        for request in requests {
            request.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap();
        }
        samples[position].push(started.elapsed().as_secs_f64() * 1e3);
    }
    samples.map(median)
}
