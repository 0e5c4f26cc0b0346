//! What an agent costs: idle, for each Allocate, and measuring 10 and 100 pods. It needs a real kubelet.

use std::time::Duration;

use reeve_tests::api::{Api, NODES, PODS};
use reeve_tests::kubelet::NODE;
use reeve_tests::objects::{ASSIGNED, annotations, tenant, with};
use reeve_tests::process::{built, reeve, released};
use reeve_tests::until;
use serde_json::json;

use crate::Report;

const PODS_ON_THE_NODE: u64 = 100;
const GPUS: u64 = 8;
const WATCHED: Duration = Duration::from_secs(60);

pub async fn run(api: &Api, report: &Report) {
    let script = api.folder.join("nvml-script");
    let mut lines = String::from_iter((0..GPUS).map(|gpu| format!("gpu {gpu} 16384\n")));
    std::fs::write(&script, &lines).unwrap();
    let idle = async |binary| {
        let agent = api.run(binary).words("agent --listen 127.0.0.1:0 --health-check --usage --nvml-library");
        let agent = agent.arg(built("libnvml_stand_in.so")).env("NODE_NAME", NODE).env("NVML_SCRIPT", &script);
        let agent = agent.start().ready().await;
        api.when(NODES, NODE, "offers GPUs", |node| node["status"]["allocatable"]["aliyun.com/gpu-mem"] == "128").await;
        until("it has read the GPUs", async || agent.metric("gpu_readings_total").await > 0.0).await;
        (agent.memory("VmRSS"), agent)
    };
    let (earlier, agent) = idle(released()).await;
    agent.stop().await;
    let (ours, agent) = idle(reeve()).await;
    report.add("An idle agent: memory", "MiB", ours, ("0.2.0", earlier), Some(0.5));

    let mut costs = Vec::new();
    for pods in [0..10, 10..PODS_ON_THE_NODE] {
        let before = allocations(api).await;
        for number in pods.clone() {
            let (name, gpu) = (format!("p{number}"), number % GPUS);
            api.create(PODS, with(tenant(&name, NODE, gpu, 1), annotations(json!({ASSIGNED: "false"})))).await;
            // Some are over their share, so the agent writes as often as it may.
            lines += &format!("process {gpu} {} pid={}\n", 1000 + number, api.pid(&name).await);
        }
        let allocate = 1e3 * (allocations(api).await - before) / pods.clone().count() as f64;
        assert!(allocate > 0.0, "the kubelet has timed no Allocate");
        std::fs::write(&script, &lines).unwrap();
        let measured =
            async || agent.series("gpu_memory_used_bytes").await.iter().filter(|bytes| **bytes > 0.0).count();
        until("each pod is measured", async || measured().await as u64 == pods.end).await;

        let writes = async || agent.metric("api_writes_total{resource=\"leases\"").await;
        let before = (agent.cpu_seconds(), writes().await);
        tokio::time::sleep(WATCHED).await;
        let percent = 100.0 * (agent.cpu_seconds() - before.0) / WATCHED.as_secs_f64();
        costs.push(Cost { allocate, percent, writes: writes().await - before.1 });
    }
    let (few, all) = (&costs[0], &costs[1]);
    report.add("An Allocate beside up to 100 pods", "ms", all.allocate, ("Up to 10", few.allocate), Some(10.0));
    report.add(
        "An agent that measures 100 pods: CPU",
        "% of a core",
        all.percent,
        ("10 pods", few.percent),
        Some(10.0),
    );
    report.add("An agent that measures 100 pods, in a minute", "writes", all.writes, ("Budget", 4.0), Some(1.0));
}

struct Cost {
    /// The mean, in milliseconds.
    allocate: f64,
    percent: f64,
    writes: f64,
}

/// The seconds for which the kubelet has waited for Allocate so far, by its own count.
async fn allocations(api: &Api) -> f64 {
    let metrics = api.http.get(format!("{}{NODES}/{NODE}/proxy/metrics", api.url)).send().await.unwrap();
    let metrics = metrics.text().await.unwrap();
    let sums = metrics.lines().filter(|line| line.starts_with("kubelet_device_plugin_alloc_duration_seconds_sum"));
    sums.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}
