//! CNRs for 500 and for 5,000 Nodes, beside a client-go controller.

use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use futures::StreamExt;
use reeve_tests::api::{Api, CNRS, NODES, POLICIES};
use reeve_tests::objects::{labels, policy, seconds_ago, with};
use reeve_tests::process::{Daemon, reeve, released};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{RUNS, Report, median, percentile, poll};

pub const FLEET: usize = 5000;
const PEERS: [(&str, &str); 2] = [("Go", ""), ("Go, metadata only", "-metadata")];

const CONTROLLER: &str = "controller --leader-elect=false --kube-api-qps 0 --listen 127.0.0.1:0 --policy-dir";

pub fn node_name(number: usize) -> String {
    format!("node-{number:05}")
}

/// The size of a real one: 30 labels, 50 images, 9 KB.
fn node(number: usize) -> Value {
    let name = node_name(number);
    let mut labels =
        Value::from_iter((0..26).map(|it| (format!("feature.node.kubernetes.io/cpu-cpuid.F{it}"), "true")));
    (labels["kubernetes.io/hostname"], labels["kubernetes.io/os"]) = (json!(name), json!("linux"));
    (labels["topology.kubernetes.io/zone"], labels["pool"]) =
        (json!(format!("zone-{}", number % 3)), json!(format!("pool-{}", number % 20)));
    let image = |it| json!({"names": [format!("registry.example/app-{it}@sha256:{it:064}"), format!("registry.example/app-{it}:v1")], "sizeBytes": 1 << 27});
    let resources = json!({"cpu": "64", "memory": "527966732Ki", "pods": "110", "aliyun.com/gpu-count": "8", "aliyun.com/gpu-mem": "128"});
    let conditions = json!([{"type": "Ready", "status": "True"}]);
    let status = json!({"capacity": resources, "allocatable": resources, "images": Value::from_iter((0..50).map(image)), "conditions": conditions});
    json!({"metadata": {"name": name, "labels": labels}, "status": status})
}

pub async fn grow_to(api: &Api, nodes: usize) {
    api.create_all(NODES, (api.count(NODES).await..nodes).map(node)).await;
}

/// reeve is contender 0, and the peers follow. Neither side has a rate limit or an election.
fn start(api: &Api, contender: usize) -> Daemon {
    let run = match contender.checked_sub(1) {
        None => api.run(reeve()).words(CONTROLLER).arg(api.folder.join("policies")),
        Some(peer) => {
            api.run(reeve().with_file_name("cnr-client-go")).words("-workers 16 -qps -1 -trim").words(PEERS[peer].1)
        }
    };
    run.start()
}

/// The audit log, from here on.
struct Audit {
    log: BufReader<std::fs::File>,
    /// A read can end within a line that is still being written.
    line: String,
}

impl Audit {
    fn from_now(api: &Api) -> Self {
        let mut log = std::fs::File::open(api.folder.join("audit.log")).unwrap();
        std::io::Seek::seek(&mut log, std::io::SeekFrom::End(0)).unwrap();
        Self { log: BufReader::new(log), line: String::new() }
    }

    fn cnr_writes(&mut self) -> f64 {
        let mut writes = 0.0;
        while self.log.read_line(&mut self.line).unwrap() > 0 && self.line.ends_with('\n') {
            writes += f64::from(std::mem::take(&mut self.line).contains(r#""resource":"customnoderesources""#));
        }
        writes
    }
}

/// Far quicker than through the API server, whose watches see it all the same.
async fn erase_cnrs(api: &Api) {
    let erase = api.run("etcdctl").words("del --prefix /registry/node.katalyst.kubewharf.io/ --endpoints");
    erase.arg(std::env::var("ETCD_URL").unwrap()).finish().await.ok();
    let cached = format!("{CNRS}?resourceVersion=0&labelSelector=!absent");
    reeve_tests::until("the server's cache is empty too", async || api.list(&cached).await.is_empty()).await;
}

/// Seconds, seconds of CPU, peak MiB and writes, from a cold start until every Node has its CNR.
async fn converge(api: &Api, contender: usize, nodes: usize) -> ([f64; 4], Daemon) {
    erase_cnrs(api).await;
    let (mut audit, started, controller) = (Audit::from_now(api), Instant::now(), start(api, contender));
    // The audit log is free to read; asking the server would slow down what is being timed.
    let mut writes = 0.0;
    while writes < nodes as f64 || api.count(CNRS).await < nodes {
        let has_time = started.elapsed() < Duration::from_secs(120);
        assert!(has_time, "contender {contender} made {} CNRs in {writes} writes", api.count(CNRS).await);
        sleep(Duration::from_millis(50)).await;
        writes += audit.cnr_writes();
    }
    let seconds = started.elapsed().as_secs_f64();
    sleep(Duration::from_secs(1)).await;
    ([seconds, controller.cpu_seconds(), controller.memory("VmHWM"), writes + audit.cnr_writes()], controller)
}

pub async fn run(api: &Api, report: &Report) {
    std::fs::create_dir(api.folder.join("policies")).unwrap();
    let medians = |runs: &[[f64; 4]]| [0, 1, 2, 3].map(|figure| median(runs.iter().map(|run| run[figure])));
    from_start_to_ready(api, report).await;
    grow_to(api, FLEET / 10).await;
    let mut small = Vec::new();
    for _ in 0..RUNS {
        small.push(converge(api, 0, FLEET / 10).await.0);
    }
    let small_trials = trials(api, FLEET / 10).await;
    grow_to(api, FLEET).await;
    let (mut runs, mut latencies) = <([Vec<_>; 3], [Vec<_>; 3])>::default();
    for contender in (0..3).cycle().take(3 * RUNS) {
        let (figures, _running) = converge(api, contender, FLEET).await;
        runs[contender].push(figures);
        latencies[contender].push(label_latency(api).await);
    }

    let ([ours, peers @ ..], [our_latency, their_latencies @ ..]) =
        (runs.map(|it| medians(&it)), latencies.map(median));
    for (peer, ((name, _), theirs)) in PEERS.into_iter().zip(peers).enumerate() {
        // The fair peer is the second.
        let target = |ratio| (peer == 1).then_some(ratio);
        report.add("5,000 CNRs from cold: time", "s", ours[0], (name, theirs[0]), target(1.0));
        report.add("5,000 CNRs from cold: CPU", "s", ours[1], (name, theirs[1]), target(0.75));
        report.add("5,000 CNRs from cold: peak memory", "MiB", ours[2], (name, theirs[2]), target(0.35));
        report.add("A label reaches its CNR, p99", "ms", our_latency, (name, their_latencies[peer]), target(1.2));
    }
    report.add("5,000 CNRs from cold: writes", "writes", ours[3], ("Nodes", FLEET as f64), Some(1.0));
    for (figure, (what, unit)) in [("time", "s"), ("CPU", "s"), ("peak memory", "MiB")].into_iter().enumerate() {
        report.add(
            &format!("Ten times the Nodes: {what}"),
            unit,
            ours[figure],
            ("500 Nodes", medians(&small)[figure]),
            Some(10.0),
        );
    }
    let large_trials = trials(api, FLEET).await;
    for ((what, _), (large, small)) in candidates().into_iter().zip(large_trials.into_iter().zip(small_trials)) {
        report.add(&format!("Ten times the Nodes: {what}"), "s", large, ("500 Nodes", small), Some(10.0));
    }
    report.add("A trial over 5,000 Nodes: time", "s", large_trials[0], ("Cold start", ours[0]), Some(0.2));
    at_rest(api, report, ours[0]).await;
}

async fn from_start_to_ready(api: &Api, report: &Report) {
    let mut runs = [Vec::new(), Vec::new()];
    for (side, binary) in [reeve(), released()].iter().enumerate().cycle().take(2 * RUNS) {
        let controller = api.run(binary).words(CONTROLLER).arg(api.folder.join("policies"));
        runs[side].push(controller.start().ready().await.cpu_seconds() * 1e3);
    }
    let [ours, earlier] = runs.map(median);
    report.add("From start to ready on an empty cluster: CPU", "ms", ours, ("0.2.0", earlier), Some(0.25));
    let megabytes = std::fs::metadata(reeve()).unwrap().len() as f64 / 1e6;
    report.add("The binary", "MB", megabytes, ("Budget", 42.0), Some(1.0));
}

/// From sending a Node's patch to seeing its CNR change, in milliseconds.
async fn label_latency(api: &Api) -> f64 {
    let (_, page) = api.send(reqwest::Method::GET, &format!("{CNRS}?limit=1"), &Value::Null).await;
    let from = page["metadata"]["resourceVersion"].as_str().unwrap();
    let mut changes =
        api.http.get(format!("{}{CNRS}?watch=true&resourceVersion={from}", api.url)).send().await.unwrap();
    let mut samples = Vec::new();
    for number in 0..500 {
        let (mark, sent) = (format!("mark-{from}-{number}"), Instant::now());
        let see = async {
            let mut seen = String::new();
            while !seen.contains(&mark) {
                seen += &String::from_utf8_lossy(&changes.chunk().await.unwrap().unwrap());
            }
            sent.elapsed().as_secs_f64() * 1e3
        };
        let patch = api
            .http
            .patch(format!("{}{NODES}/{}", api.url, node_name(number)))
            .body(labels(json!({"pool": mark})).to_string());
        samples.push(tokio::join!(see, patch.header("content-type", "application/merge-patch+json").send()).0);
    }
    percentile(samples, 0.99)
}

/// Each would change every CNR.
fn candidates() -> [(&'static str, Value); 2] {
    let add = r#"{"cpus": string(int(node.capacity["cpu"]))}"#;
    let cel = json!({"source": {"builtin": {"name": "cel"}}, "settings": {"add": add}});
    [("a trial", json!({"settings": {"exclude": "pool"}})), ("a trial of CEL that imports facts", cel)]
}

/// For each candidate, the seconds from sending its Policy to seeing that held.
async fn trials(api: &Api, nodes: usize) -> [f64; 2] {
    let controller = start(api, 0).ready().await;
    reeve_tests::until("all have a CNR", async || api.count(CNRS).await == nodes).await;
    let mut seconds = [Vec::new(), Vec::new()];
    for (position, (_, spec)) in candidates().iter().enumerate().cycle().take(2 * RUNS) {
        controller.settled("label-merge", nodes as f64).await;
        let (mut audit, started) = (Audit::from_now(api), Instant::now());
        api.create(POLICIES, policy("label-merge", with(spec.clone(), json!({"rollout": {"maxChanged": 0}})))).await;
        poll(async || api.get(POLICIES, "label-merge").await["status"]["rollout"]["phase"] == "Held").await;
        seconds[position].push(started.elapsed().as_secs_f64());
        let held = api.get(POLICIES, "label-merge").await;
        reeve_tests::assert_has(&held["status"]["rollout"]["message"].to_string(), &format!("on {nodes} nodes"));
        assert_eq!(audit.cnr_writes(), 0.0, "a trial writes nothing");
        api.delete(POLICIES, "label-merge").await;
    }
    seconds.map(median)
}

async fn at_rest(api: &Api, report: &Report, cold_seconds: f64) {
    let (_, controller) = converge(api, 0, FLEET).await;
    controller.settled("label-merge", FLEET as f64).await;
    let mut audit = Audit::from_now(api);
    let heartbeat =
        json!({"status": {"conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": seconds_ago(0)}]}});
    let post = async |number| drop(api.patch(NODES, &format!("{}/status", node_name(number)), heartbeat.clone()).await);
    futures::stream::iter(0..FLEET).for_each_concurrent(8, post).await;
    // One more change, with a write of its own, shows that reeve has seen all those before it.
    api.patch(NODES, &node_name(0), labels(json!({"pool": "last"}))).await;
    api.when(CNRS, &node_name(0), "has it", |cnr| cnr["metadata"]["labels"]["pool"] == "last").await;
    controller.settled("label-merge", 0.0).await;
    report.add("Every Node posts its status", "writes", audit.cnr_writes() - 1.0, ("Budget", 0.0), Some(1.0));

    let mut swaps = Vec::new();
    for swap in 0..RUNS {
        let (decided, started) = (controller.decisions("label-merge").await, Instant::now());
        std::fs::write(api.folder.join("policies/label-merge.yaml"), format!("exclude: absent-{swap}")).unwrap();
        poll(async || controller.decisions("label-merge").await >= decided + FLEET as f64).await;
        swaps.push(started.elapsed().as_secs_f64());
    }
    controller.settled("label-merge", 0.0).await;
    report.add("A swap that changes nothing: time", "s", median(swaps), ("Cold start", cold_seconds), Some(0.05));
    report.add("A swap that changes nothing", "writes", audit.cnr_writes(), ("Budget", 0.0), Some(1.0));

    let mut memory = Vec::new();
    for swap in 0..250 {
        // A custom section with a name of its own makes each a new module, and each fourth is cut short.
        let mut module =
            [reeve_engine::Kind::LockExpiry.builtin(), &[0, 4, 3], format!("{swap:03}").as_bytes()].concat();
        let (length, outcome) = if swap % 4 == 1 { (1000 + swap, "refused: ") } else { (module.len(), "is in force") };
        module.truncate(length);
        let lines = || controller.log().matches(outcome).count();
        let before = lines();
        std::fs::write(api.folder.join("policies/lock-expiry.wasm"), module).unwrap();
        poll(async || lines() > before).await;
        memory.push(controller.memory("VmRSS"));
    }
    report.add("Memory after 200 more swaps of a module", "MiB", memory[249], ("After 50", memory[49]), Some(1.1));
}
