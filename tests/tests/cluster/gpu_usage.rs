//! The guards around `gpu-usage`, on readings that the tests write in an agent's place.

use reeve_tests::api::{Api, CONFIG_MAPS, EVENTS, LEASES, NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, gpu_node, labels, name, pod, seconds_ago, tenant, with};
use reeve_tests::process::Daemon;
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::extender::replica;

const LEASE: &str = "reeve-gpu-usage-n";

/// The node `n`, with these pods running on a share of 1 GiB of its one GPU.
pub async fn measured_node(cluster: &Api, pods: &[&str]) {
    let table = json!({"unit": "GiB", "usageIn": "default", "gpus": [{"index": 0, "uuid": "GPU-0", "size": 8, "healthy": true}]});
    cluster.create(NODES, with(gpu_node("n", 1, 8), annotations(json!({"reeve.dev/gpus": table.to_string()})))).await;
    for name in pods {
        cluster.create(PODS, with(tenant(name, "n", 0, 1), labels(json!({"name": name})))).await;
        cluster.patch(PODS, &format!("{name}/status"), json!({"status": {"phase": "Running"}})).await;
    }
    cluster
        .create(LEASES, with(json!({"metadata": {"name": LEASE}}), labels(json!({"reeve.dev/gpu-usage": "true"}))))
        .await;
}

/// A reading of this age in seconds, with each pod's MiB.
pub async fn write_reading(cluster: &Api, age: i64, used: &[(&str, u64)]) {
    let mut pods = Vec::new();
    for (name, used) in used {
        pods.push(
            json!({"uid": cluster.get(PODS, name).await["metadata"]["uid"], "used": used, "overForMillis": 90_000}),
        );
    }
    // The random total makes each reading a new one.
    let gpus = json!([{"index": 0, "total": fastrand::u64(1..8192), "used": 8192, "pods": pods, "unshared": []}]);
    let spec = json!({"spec": {"renewTime": seconds_ago(age).replace('Z', ".000000Z"), "leaseDurationSeconds": 300}});
    cluster.patch(LEASES, LEASE, with(spec, annotations(json!({"reeve.dev/gpu-usage": gpus.to_string()})))).await;
}

/// Returns the pods that are being evicted once the controller has acted on the reading.
async fn after_reading(cluster: &Cluster, controller: &Daemon, age: i64, used: &[(&str, u64)]) -> Vec<String> {
    let made: f64 = controller.series("decisions_total{kind=\"gpu-usage\"").await.iter().sum();
    write_reading(cluster, age, used).await;
    controller.settled("gpu-usage", made + 1.0).await;
    let pods = cluster.list(PODS).await;
    pods.iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_string()).map(|pod| name(pod).into()).collect()
}

#[tokio::test]
async fn whatever_the_policy_says_one_pod_goes_at_a_time_on_a_fresh_reading_and_within_its_budget() {
    let cluster = Cluster::new().await;
    measured_node(&cluster, &["kept", "large", "small", "within"]).await;
    let budget =
        json!({"metadata": {"name": "b"}, "spec": {"minAvailable": 1, "selector": {"matchLabels": {"name": "kept"}}}});
    cluster.create("/apis/policy/v1/namespaces/default/poddisruptionbudgets", budget).await;
    cluster.write("gpu-usage.wasm", reeve_tests::process::unruly());
    cluster.write("gpu-usage.yaml", "how: nonsense");
    let (controller, ..) = replica(&cluster, "--gpu-evict-qps 1000").await;
    let all = [("kept", 4000), ("large", 3000), ("small", 1025), ("within", 1024)];
    assert!(after_reading(&cluster, &controller, 0, &all).await.is_empty());
    assert_has(&cluster.event("PolicyFailed").await, "default/within is within its share");

    assert!(after_reading(&cluster, &controller, 20, &all).await.is_empty());
    cluster.write("gpu-usage.yaml", "how: well");
    cluster.event("GpuOverShare").await;
    assert!(after_reading(&cluster, &controller, 20, &all).await.is_empty());
    assert!(cluster.audit("/eviction").is_empty());

    assert!(after_reading(&cluster, &controller, 0, &all).await.is_empty());
    cluster.event("EvictionRefused").await;
    assert_eq!(after_reading(&cluster, &controller, 0, &all).await, ["large"]);
    assert_eq!(after_reading(&cluster, &controller, 0, &all).await, ["large"]);
    let freed = [all[0], ("large", 0), all[2], all[3]];
    assert_eq!(after_reading(&cluster, &controller, 0, &freed).await, ["large", "small"]);
    let warnings = format!("{EVENTS}?fieldSelector=reason=GpuOverShare");
    until("each has had one warning", async || cluster.list(&warnings).await.len() == 3).await;
}

#[tokio::test]
async fn a_rule_in_cel_is_planned_and_explained_and_evicts_no_faster_than_the_rate() {
    let cluster = Cluster::new().await;
    measured_node(&cluster, &["a", "b"]).await;
    let (controller, ..) = replica(&cluster, "--gpu-evict-qps 0.001").await;
    assert!(after_reading(&cluster, &controller, 0, &[("a", 3000), ("b", 2000)]).await.is_empty());
    cluster.when(CONFIG_MAPS, "reeve-status", "has the flags", Value::is_object).await;
    let rule = "builtin:cel --kind gpu-usage --set evict=gpu.uuid=='GPU-0'&&tenant.over_for>duration('1m')";
    let plan = cluster.reeve(&format!("policy plan {rule} -o json")).await.fails(3, "would change");
    let expected =
        json!({"object": "GPU 0 of node n", "what": "pod default/a", "inForce": "warned", "candidate": "evicted"});
    assert_eq!(serde_json::from_str::<Value>(&plan).unwrap()["differences"][0], expected);
    cluster.reeve(&format!("policy apply {rule}")).await.ok();
    assert_eq!(after_reading(&cluster, &controller, 0, &[("a", 3000), ("b", 2000)]).await, ["a"]);
    let explained = cluster.reeve("policy explain gpu-usage n --pod default/b").await.ok();
    assert_has(&explained, "Pod default/b is not evicted now");
    assert_eq!(after_reading(&cluster, &controller, 0, &[("b", 2000)]).await, ["a"]);

    write_reading(&cluster, 301, &[("b", 2000)]).await;
    assert_eq!(cluster.reeve("gpus n -o json").await.json()[0]["control"], "neither");
    assert_has(&cluster.reeve("policy explain gpu-usage n").await.ok(), "no recent reading");
}

#[tokio::test]
async fn a_plan_says_that_no_pod_is_evicted_without_the_flag_and_explain_says_why_it_has_no_decision() {
    let cluster = Cluster::new().await;
    measured_node(&cluster, &[]).await;
    let _replica = replica(&cluster, "").await;
    assert_has(
        &cluster.reeve("policy plan builtin:gpu-usage --set evict=true").await.ok(),
        "--gpu-evict-qps, so no pod",
    );
    assert_has(&cluster.reeve("policy explain lock-expiry n").await.ok(), "The node has no lock.");
}

#[tokio::test]
async fn a_table_that_does_not_parse_is_reported_and_its_node_gets_no_pod() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(gpu_node("n", 2, 8), annotations(json!({"reeve.dev/gpus": "{\"unit\": 1"})))).await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    assert_has(&cluster.event("GpuUnhealthy").await, "reeve.dev/gpus does not parse");
    assert_has(&cluster.reeve("gpus").await.ok(), "reeve.dev/gpus does not parse");
    let answer = extender.filter(&cluster.create(PODS, pod("p", 1)).await, &["n"]).await;
    assert_eq!(answer["NodeNames"], json!([]));
}

#[tokio::test]
async fn readings_in_another_namespace_are_reported() {
    let cluster = Cluster::new().await;
    measured_node(&cluster, &[]).await;
    let _controller = replica(&cluster, "-n kube-system").await;
    assert_has(&cluster.event("GpuUsageIgnored").await, "namespace default");
}
