//! What a Policy with no `rollout` holds back, and what it lets through.

use reeve_tests::api::{CNRS, NODES, PODS, POLICIES};
use reeve_tests::assert_has;
use reeve_tests::awaited::{cnrs, judged, labelled};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, gpu_node, labels, module, pod, seconds_ago, tenant, with};
use reeve_tests::process::unruly;
use serde_json::{Value, json};

use crate::extender::replica;
use crate::taints::QUICK;

pub fn cel(settings: Value) -> Value {
    json!({"source": {"builtin": {"name": "cel"}}, "settings": settings})
}

/// Applies a spec that must be held for `why`, and checks that the built-in stays in force.
async fn held(cluster: &Cluster, kind: &str, spec: Value, why: &str) {
    cluster.set_spec(kind, spec).await;
    let message = judged(cluster, kind, "Held").await;
    assert_has(&message, why);
    assert_has(&message, &format!("`reeve policy promote {kind}`"));
    let current = cluster.get(POLICIES, kind).await["status"]["current"].take();
    assert_eq!((&current["name"], &current["settings"]), (&json!(kind), &json!({})));
}

async fn passes(cluster: &Cluster, kind: &str, spec: Value) {
    cluster.set_spec(kind, spec).await;
    judged(cluster, kind, "Running").await;
}

async fn gpu_fleet(nodes: usize) -> Cluster {
    let cluster = Cluster::new().await;
    cluster.create_all(NODES, (0..nodes).map(|number| gpu_node(&format!("n{number}"), 2, 16))).await;
    cluster
}

async fn unruly_spec(cluster: &Cluster, settings: Value) -> Value {
    cluster.create(reeve_tests::api::CONFIG_MAPS, module("unruly", &unruly())).await;
    json!({"source": {"configMap": {"name": "unruly"}}, "settings": settings})
}

#[tokio::test]
async fn removing_or_changing_labels_is_held_and_adding_them_is_not() {
    let cluster = Cluster::new().await;
    cluster.pools(5, 0).await;
    let (_controller, proxy) = cluster.controller("").await;
    cnrs(&cluster, 5).await;
    held(&cluster, "label-merge", cel(json!({"copy": "false"})), "on 5 of 5 nodes. It removes `pool` on 5 nodes").await;
    held(&cluster, "label-merge", cel(json!({"add": "{'pool': 'other'}"})), "changes `pool`").await;
    assert_eq!(proxy.writes("customnoderesources"), 5);
    passes(&cluster, "label-merge", cel(json!({"add": "{'rack': 'r7'}"}))).await;
    labelled(&cluster, "n0", json!({"pool": "main", "rack": "r7"})).await;

    passes(&cluster, "label-merge", with(cel(json!({"copy": "false"})), json!({"rollout": {"maxChanged": "100%"}})))
        .await;
    labelled(&cluster, "n0", Value::Null).await;
}

#[tokio::test]
async fn a_policy_that_is_installed_with_the_controller_removes_no_label_and_is_not_held() {
    let cluster = Cluster::new().await;
    cluster.pools(5, 0).await;
    cluster.set_spec("label-merge", json!({"settings": {"exclude": "pool"}})).await;
    let (_controller, proxy) = cluster.controller("").await;
    judged(&cluster, "label-merge", "Running").await;
    cnrs(&cluster, 5).await;
    assert_eq!(
        (proxy.writes("customnoderesources"), &cluster.get(CNRS, "n0").await["metadata"]["labels"]),
        (5, &Value::Null)
    );
}

#[tokio::test]
async fn new_taints_are_held_even_below_the_disruption_guard() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(20).await;
    let (_controller, proxy) = cluster.controller(QUICK).await;
    cnrs(&cluster, 20).await;
    held(
        &cluster,
        "taints",
        cel(json!({"taint": "node.name in ['n0', 'n1', 'n2']"})),
        "on 3 of 20 nodes. It adds taint",
    )
    .await;
    passes(&cluster, "taints", cel(json!({"taint": "agent_down || health.cordoned"}))).await;
    assert_eq!(proxy.count("PATCH customnoderesources"), 0);
}

#[tokio::test]
async fn ending_locks_early_is_held_and_keeping_them_longer_is_not() {
    let cluster = Cluster::new().await;
    cluster.pools(5, 0).await;
    cluster.patch(NODES, "n0", annotations(json!({"gpu": seconds_ago(30)}))).await;
    let (_controller, _) = cluster.controller("--reap-locks gpu").await;
    held(&cluster, "lock-expiry", json!({"settings": {"ttl": "5s"}}), "to `expired`").await;
    passes(&cluster, "lock-expiry", json!({"settings": {"ttl": "1h"}})).await;
    assert!(cluster.lock_value("n0", "gpu").await.is_some());

    for node in ["n1", "n2"] {
        cluster.patch(NODES, node, annotations(json!({"gpu": seconds_ago(30)}))).await;
    }
    cluster.set_spec("lock-expiry", json!({"settings": {"ttl": "30m"}})).await;
    assert_has(&judged(&cluster, "lock-expiry", "Held").await, "on 3 of 5 nodes. It changes the lock gpu");
}

#[tokio::test]
async fn refusing_pods_is_held_and_choosing_other_gpus_is_not() {
    let cluster = gpu_fleet(5).await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    held(&cluster, "gpu-placement", cel(json!({"allow": "gpu.room >= 4096"})), "to `none`").await;
    assert_eq!(extender.filter(&pod("p", 4), &["n0"]).await["NodeNames"], json!(["n0"]));
    passes(&cluster, "gpu-placement", json!({"settings": {"strategy": "spread"}})).await;
}

#[tokio::test]
async fn a_rule_that_errs_is_held_with_no_pod_pending_and_before_its_canary() {
    let cluster = gpu_fleet(1).await;
    let _replica = replica(&cluster, "").await;
    let broken = cel(json!({"allow": "dyn(gpu.total) > '16'"}));
    held(&cluster, "gpu-placement", broken.clone(), "errs on 1 of 1 nodes").await;
    cluster.create(PODS, tenant("running", "n0", 0, 4)).await;
    held(&cluster, "gpu-placement", with(broken, json!({"rollout": {"steps": [{"percent": 10}]}})), "errs on 1 of 1")
        .await;
}

#[tokio::test]
async fn running_pods_are_tried_as_if_they_were_new_even_on_a_full_fleet() {
    let cluster = gpu_fleet(30).await;
    let of_a_team = |number: u64| {
        with(tenant(&format!("p{number}"), &format!("n{}", number / 2), number % 2, 16), labels(json!({"team": "a"})))
    };
    cluster.create_all(PODS, (0..60).map(of_a_team)).await;
    let _replica = replica(&cluster, "").await;
    held(&cluster, "gpu-placement", cel(json!({"allow": "!('team' in pod.labels)"})), "on 30 of 30 nodes").await;
    held(&cluster, "gpu-placement", cel(json!({"allow": "pod.labels['tean'] == 'a'"})), "errs on 30 of 30").await;
    // This rule errs only on the made-up pod, which has no labels.
    cluster.create_all(NODES, (30..40).map(|number| gpu_node(&format!("n{number}"), 2, 16))).await;
    passes(&cluster, "gpu-placement", cel(json!({"allow": "pod.labels['team'] == 'a'"}))).await;
}

#[tokio::test]
async fn refusing_preemptions_is_held_and_choosing_other_victims_is_not() {
    let cluster = gpu_fleet(5).await;
    let _replica = replica(&cluster, "").await;
    let refusing = unruly_spec(&cluster, json!({"how": "refuse"})).await;
    held(&cluster, "gpu-preemption", refusing.clone(), "the preemption for a made-up pod").await;
    // A running pod that fits needs no preemption, so it says nothing about the rule.
    cluster.create(PODS, tenant("running", "n0", 0, 4)).await;
    held(&cluster, "gpu-preemption", with(refusing.clone(), json!({"settings": {"how": "decline"}})), "errs on 5 of 5")
        .await;
    passes(&cluster, "gpu-preemption", with(refusing, json!({"settings": {"how": "well"}}))).await;
}

#[tokio::test]
async fn refusing_allocates_is_held_and_another_order_is_not() {
    let cluster = gpu_fleet(5).await;
    let _replica = replica(&cluster, "").await;
    let refusing = unruly_spec(&cluster, json!({"how": "well"})).await;
    held(&cluster, "pod-order", refusing.clone(), "the pod for a made-up Allocate").await;
    passes(&cluster, "pod-order", with(refusing, json!({"settings": {"how": "first"}}))).await;
}

#[tokio::test]
async fn evicting_from_gpus_is_held_and_warning_is_not() {
    let cluster = gpu_fleet(5).await;
    let _replica = replica(&cluster, "--gpu-evict-qps 1").await;
    held(&cluster, "gpu-usage", cel(json!({"evict": "true"})), "to `evicted`").await;
    passes(&cluster, "gpu-usage", cel(json!({"warn": "true"}))).await;
}

#[tokio::test]
async fn a_first_policy_that_does_not_load_leaves_the_built_in_running() {
    let cluster = gpu_fleet(1).await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    cluster.set_spec("gpu-placement", cel(json!({"allow": "gpu.rooom > 0"}))).await;
    judged(&cluster, "gpu-placement", "Refused").await;
    assert_eq!(cluster.get(POLICIES, "gpu-placement").await["status"]["current"]["name"], "gpu-placement");
    assert_eq!(extender.filter(&pod("p", 4), &["n0"]).await["NodeNames"], json!(["n0"]));
}
