//! Bursts of GPU pods through the real kube-scheduler, with the extender and without.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use reeve_tests::api::{Api, EVENTS, NODES, PODS};
use reeve_tests::objects::{labels, pod, shares, tenant, with, with_cpus};
use reeve_tests::process::reeve;
use reeve_tests::proxy::Proxy;
use reeve_tests::scheduler::{Kubelets, NEVER_STARTS};
use serde_json::json;

use crate::{RUNS, Report, median, poll};

const FLAGS: &str =
    "controller --leader-elect=false --cnr-lifecycle-enabled=false --listen 127.0.0.1:0 --extender-listen 127.0.0.1:0";

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    SchedulerAlone,
    Burst,
    /// Through the proxy, which counts requests and would add to the time.
    CountedBurst,
    OneAtATime,
}

struct Outcome {
    seconds: f64,
    failures: f64,
    requests: f64,
    gpus_in_use: f64,
}

/// Each pod asks for `unit` times 1 to 4 of GPU memory.
async fn schedule(api: &Api, count: usize, unit: u64, mode: Mode) -> Outcome {
    let proxy = Proxy::start(api, "bench").await;
    let controller = match mode {
        Mode::SchedulerAlone => None,
        Mode::CountedBurst => Some(proxy.reeve(FLAGS).start().ready().await),
        Mode::Burst | Mode::OneAtATime => Some(api.run(reeve()).words(FLAGS).start().ready().await),
    };
    let extender = match &controller {
        Some(controller) => Some(controller.extender().await),
        None => None,
    };
    let (scheduler, kubelets) = (api.scheduler(extender.as_ref()).await, Kubelets::start(api));
    let mut random = fastrand::Rng::with_seed(1);
    let pods = (0..count).map(|number| {
        let pod = pod(&format!("p{number}"), unit * random.u64(1..5));
        if unit == 0 { with_cpus("1", pod) } else { pod }
    });
    // What has just started is still busy for a moment.
    tokio::time::sleep(Duration::from_secs(1)).await;

    let (started, requests_before) = (Instant::now(), proxy.count(""));
    if mode == Mode::OneAtATime {
        for (number, pod) in pods.enumerate() {
            api.create(PODS, pod).await;
            kubelets.started(number + 1).await;
        }
    } else {
        api.create_all(PODS, pods).await;
        kubelets.started(count).await;
    }
    let seconds = started.elapsed().as_secs_f64();
    // For the last locks and Events.
    tokio::time::sleep(Duration::from_secs(3)).await;

    let pods = api.list(PODS).await;
    let gpus =
        pods.iter().flat_map(|pod| shares(pod).into_keys().map(|gpu| (pod["spec"]["nodeName"].to_string(), gpu)));
    let failures = api.scheduling_failures().await;
    failures.iter().for_each(|message| eprintln!("FailedScheduling: {message}"));
    let outcome = Outcome {
        seconds,
        failures: failures.len() as f64,
        requests: (proxy.count("") - requests_before) as f64,
        gpus_in_use: HashSet::<_>::from_iter(gpus).len() as f64,
    };
    drop((scheduler, kubelets, controller));
    api.delete(PODS, "").await;
    api.delete(EVENTS, "").await;
    outcome
}

pub async fn run(api: &Api, report: &Report) {
    for (work, pods, nodes, target) in
        [("80 GPU pods on 20 nodes", 80, 20, 2.5), ("1,000 GPU pods on 200 nodes", 1000, 200, 1.2)]
    {
        api.schedulable_nodes(&Vec::from_iter((0..nodes).map(|number| format!("gpu-{number}"))), 4, 16).await;
        let (mut alone, mut bursts) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            alone.push(schedule(api, pods, 2, Mode::SchedulerAlone).await.seconds);
            bursts.push(schedule(api, pods, 2, Mode::Burst).await);
        }
        let add = |what, unit, ours, against, target| {
            report.add(&format!("{work}: {what}"), unit, ours, against, Some(target))
        };
        add("time", "s", median(bursts.iter().map(|it| it.seconds)), ("Scheduler alone", median(alone)), target);
        add("FailedScheduling", "Events", bursts.iter().map(|it| it.failures).sum(), ("Budget", 0.0), 1.0);
        let requests = schedule(api, pods, 2, Mode::CountedBurst).await.requests / pods as f64;
        add("requests for each", "requests", requests, ("Budget", 10.0), 1.0);
        let serial = schedule(api, pods, 2, Mode::OneAtATime).await.gpus_in_use;
        add("GPUs in use", "GPUs", median(bursts.iter().map(|it| it.gpus_in_use)), ("One at a time", serial), 1.1);
        if pods == 1000 {
            without_gpus(api, report).await;
        } else {
            behind_a_backlog(api, nodes, report).await;
        }
        api.delete(NODES, "").await;
    }
}

async fn without_gpus(api: &Api, report: &Report) {
    let (mut alone, mut scored) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        alone.push(schedule(api, 1000, 0, Mode::SchedulerAlone).await.seconds);
        scored.push(schedule(api, 1000, 0, Mode::Burst).await.seconds);
    }
    report.add(
        "1,000 pods with no GPU on 200 nodes: time",
        "s",
        median(scored),
        ("Scheduler alone", median(alone)),
        Some(1.1),
    );
}

/// Every GPU has 6 left, so a pod of 12 fits each node's sum and no GPU.
async fn behind_a_backlog(api: &Api, nodes: usize, report: &Report) {
    const SMALL: usize = 15;
    let held = |number: usize| {
        let tenant = tenant(&format!("t{number}"), &format!("gpu-{}", number / 4), number as u64 % 4, 10);
        with(tenant, labels(json!({NEVER_STARTS: ""})))
    };
    api.create_all(PODS, (0..4 * nodes).map(held)).await;
    let controller = api.run(reeve()).words(FLAGS).start().ready().await;
    let (scheduler, kubelets) = (api.scheduler(Some(&controller.extender().await)).await, Kubelets::start(api));
    let mean_start = async |first: usize| {
        let started = Instant::now();
        for number in first..first + SMALL {
            api.create(PODS, pod(&format!("small-{number}"), 1 + number as u64 % 2)).await;
            kubelets.started(number + 1).await;
        }
        started.elapsed().as_secs_f64() * 1e3 / SMALL as f64
    };
    let alone = mean_start(0).await;
    api.create_all(PODS, (0..100).map(|number| pod(&format!("large-{number}"), 12))).await;
    poll(async || api.scheduling_failures().await.len() >= 100).await;
    let work = "A small pod's start, behind 100 that fit a node's sum and no GPU";
    report.add(work, "ms", mean_start(SMALL).await, ("No backlog", alone), Some(1.5));
    drop((scheduler, kubelets, controller));
    api.delete(PODS, "").await;
    api.delete(EVENTS, "").await;
}
