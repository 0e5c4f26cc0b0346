//! Which reclaimed pods are evicted from a tainted node, and which are spared.

use reeve_tests::api::PODS;
use reeve_tests::assert_has;
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{labels, on, pod, readiness, reclaimed, with};
use reeve_tests::process::Daemon;
use reeve_tests::proxy::Proxy;
use serde_json::{Value, json};

fn batch(name: &str) -> Value {
    reclaimed(on("n0", pod(name, 0)))
}

async fn start_evicting(cluster: &Cluster, rate: f64) -> (Daemon, Proxy) {
    cluster.healthy_nodes(1).await;
    cluster.set_agent("n0", false).await;
    cluster.write("taints.yaml", "evict: true");
    cluster.controller(&format!("--healthz-enabled --healthz-unhealthy-period 0s --healthz-evict-qps {rate}")).await
}

async fn evicted(cluster: &Cluster, pod: &str) {
    cluster
        .when(PODS, pod, "is evicted", |pod| pod.is_null() || pod["metadata"]["deletionTimestamp"].is_string())
        .await;
}

// A node's pods are evicted in the order of their names, so once `z` has gone the others have had their turn.

#[tokio::test]
async fn a_pod_that_tolerates_the_taint_stays() {
    let cluster = Cluster::new().await;
    let tolerating =
        |name, key| with(batch(name), json!({"spec": {"tolerations": [{"key": key, "operator": "Exists"}]}}));
    cluster.create_all(PODS, [tolerating("stays", "node.kubernetes.io/unschedulable"), tolerating("z", "other")]).await;
    let (_controller, proxy) = start_evicting(&cluster, 100.0).await;
    evicted(&cluster, "z").await;
    assert_eq!(proxy.count("stays/eviction"), 0);
}

#[tokio::test]
async fn a_workload_that_comes_back_is_left_alone_for_a_while_with_an_event() {
    let cluster = Cluster::new().await;
    let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": "crunch", "uid": "1", "controller": true});
    let of_the_job = |name| with(batch(name), json!({"metadata": {"ownerReferences": [owner]}}));
    cluster.create_all(PODS, ["first", "second"].map(of_the_job)).await;
    let (_controller, proxy) = start_evicting(&cluster, 100.0).await;
    evicted(&cluster, "first").await;
    evicted(&cluster, "second").await;
    cluster.create(PODS, of_the_job("third")).await;
    cluster.create(PODS, batch("z")).await;
    evicted(&cluster, "z").await;
    assert_eq!(proxy.count("third/eviction"), 0);
    let event = cluster.event("EvictionBackOff").await;
    assert_has(&event, "The Job crunch in default came back to n0");
    assert_has(&event, "does not call reeve's filter");
}

#[tokio::test]
async fn pods_that_their_budget_keeps_use_up_none_of_the_rate() {
    let cluster = Cluster::new().await;
    let ready = with(readiness(true), json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}}));
    for name in ["a", "b", "c"] {
        cluster.create(PODS, with(batch(name), labels(json!({"budget": "none"})))).await;
        cluster.patch(PODS, &format!("{name}/status"), ready.clone()).await;
    }
    cluster.create(PODS, batch("z")).await;
    cluster.run("kubectl").words("create pdb none --selector budget=none --min-available 3").finish().await.ok();
    let budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
    cluster.patch(budgets, "none/status", json!({"status": {"observedGeneration": 1, "desiredHealthy": 3}})).await;
    // One eviction in a thousand seconds.
    let (controller, _) = start_evicting(&cluster, 0.001).await;
    evicted(&cluster, "z").await;
    assert_eq!(controller.metric("evictions_total{result=\"error\"").await, 3.0);
}
