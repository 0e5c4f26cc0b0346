//! The extender behind a real kube-scheduler.

use std::collections::HashMap;

use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{ASSIGNED, across, annotations, labels, name, pod, shares, tenant, with, with_priority};
use reeve_tests::process::Daemon;
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::scheduler::{Kubelets, NEVER_STARTS};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::extender::replica;

struct Rig {
    controller: Daemon,
    proxy: Proxy,
    kubelets: Kubelets,
    _scheduler: Daemon,
}

async fn rig(cluster: &Cluster) -> Rig {
    let (controller, proxy, extender) = replica(cluster, "--cnr-lifecycle-enabled=false").await;
    Rig { controller, proxy, kubelets: Kubelets::start(cluster), _scheduler: cluster.scheduler(Some(&extender)).await }
}

async fn fails_to_schedule(cluster: &Cluster, why: &str) {
    until(why, async || cluster.scheduling_failures().await.iter().any(|message| message.contains(why))).await;
}

fn limited_to(amount: &str, mut pod: Value) -> Value {
    pod["spec"]["containers"][0]["resources"]["limits"] = json!({"aliyun.com/gpu-mem": amount});
    pod
}

/// A node's sum has room for five of these pods, and its GPUs for four. So each needs the binds before it counted.
#[tokio::test]
async fn eighty_pods_at_once_fill_twenty_nodes_with_no_retry_and_no_event_of_reeves() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&Vec::from_iter((0..20).map(|number| format!("n{number}"))), 2, 16).await;
    let rig = rig(&cluster).await;
    cluster.create_all(PODS, (0..80).map(|number| pod(&format!("p{number}"), 6))).await;
    rig.kubelets.started(80).await;

    assert_eq!(cluster.scheduling_failures().await, [""; 0]);
    assert_eq!(rig.controller.metric("extender_requests_total{result=\"ok\",verb=\"bind\"").await, 80.0);
    let mut used = HashMap::<_, u64>::new();
    for pod in cluster.list(PODS).await {
        shares(&pod)
            .into_iter()
            .for_each(|(gpu, size)| *used.entry((pod["spec"]["nodeName"].to_string(), gpu)).or_default() += size);
    }
    assert_eq!(Vec::from_iter(used.into_values()), [12; 40]);
    assert_eq!(rig.proxy.writes("events"), 0);
}

#[tokio::test]
async fn a_node_whose_pod_never_starts_is_passed_over_until_it_moves() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["stuck", "idle"], 1, 16).await;
    let never = with(
        tenant("never", "stuck", 0, 8),
        with(annotations(json!({ASSIGNED: "false"})), labels(json!({NEVER_STARTS: ""}))),
    );
    cluster.create(PODS, never).await;
    let rig = rig(&cluster).await;
    let why = "stuck for over 25s: pod default/never has not had its GPU memory from the kubelet yet";
    for name in ["a", "b"] {
        cluster.create(PODS, pod(name, 8)).await;
        assert_eq!(cluster.bound(name).await["spec"]["nodeName"], "idle");
    }
    assert_eq!(cluster.scheduling_failures().await, [""; 0]);
    assert_has(&cluster.event("GpuNodeStuck").await, why);
    assert_has(&cluster.reeve("gpus").await.ok(), &format!("Node stuck is {why}"));
    assert_eq!(rig.controller.metric("gpu_nodes_stuck").await, 1.0);

    cluster.create(PODS, pod("c", 8)).await;
    fails_to_schedule(&cluster, why).await;
    cluster.delete(PODS, "never").await;
    assert_eq!(cluster.bound("c").await["spec"]["nodeName"], "stuck");
    until("the metric falls", async || rig.controller.metric("gpu_nodes_stuck").await == 0.0).await;
}

#[tokio::test]
async fn an_urgent_pod_costs_only_the_pods_of_one_gpu() {
    let cluster = Cluster::new().await;
    cluster.priority_classes().await;
    cluster.schedulable_nodes(&["n"], 2, 24).await;
    // The scheduler alone would take the two of priority 0.
    let tenants = [("a", 0, 0), ("b", 0, 5), ("c", 1, 0), ("d", 1, 10)];
    cluster
        .create_all(PODS, tenants.map(|(name, gpu, priority)| with_priority(priority, tenant(name, "n", gpu, 12))))
        .await;
    let _rig = rig(&cluster).await;
    cluster.create(PODS, with_priority(10, pod("urgent", 24))).await;
    assert_eq!(shares(&cluster.bound("urgent").await), [("0".into(), 24)].into());
    assert!(cluster.list(PODS).await.iter().map(name).eq(["c", "d", "urgent"]));
}

#[tokio::test]
async fn a_request_of_nothing_is_bound_and_one_that_no_gpu_can_meet_gets_a_hint() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["n"], 2, 16).await;
    let rig = rig(&cluster).await;
    cluster.create(PODS, limited_to("0", pod("zero", 0))).await;
    assert_eq!(
        (&cluster.bound("zero").await["metadata"]["annotations"], rig.proxy.writes("/nodes")),
        (&Value::Null, 0)
    );

    let hint = "and the largest has 16. aliyun.com/gpu-mem is a bare number";
    cluster.create(PODS, limited_to("4Gi", pod("suffixed", 0))).await;
    assert_has(&cluster.event("InvalidGpuRequest").await, &format!("asks for 4294967296 of a GPU, {hint}"));
    cluster.create_all(PODS, [pod("large", 20), across(2, pod("uneven", 5))]).await;
    fails_to_schedule(&cluster, &format!("asks for 20 of a GPU, {hint}")).await;
    fails_to_schedule(&cluster, "does not divide by its 2 GPUs").await;
}

#[tokio::test]
async fn a_pod_that_waits_for_a_cordoned_gpu_is_bound_once_that_is_uncordoned() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["n"], 2, 16).await;
    cluster.reeve("gpus cordon n 1").await.ok();
    let _rig = rig(&cluster).await;
    cluster.create(PODS, across(2, pod("both", 8))).await;
    fails_to_schedule(&cluster, "lacks the 2 healthy, uncordoned GPUs of 4 or more").await;
    cluster.reeve("gpus uncordon n 1").await.ok();
    assert_eq!(shares(&cluster.bound("both").await), [("0".into(), 4), ("1".into(), 4)].into());
}

#[tokio::test]
async fn a_waiting_pod_is_tried_again_after_a_rollback() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["n"], 1, 16).await;
    let _rig = rig(&cluster).await;
    cluster.reeve("policy apply builtin:cel --kind gpu-placement --set allow=false").await.ok();
    cluster.create(PODS, pod("p", 4)).await;
    fails_to_schedule(&cluster, "The policy allows no GPU").await;
    cluster.reeve("policy rollback gpu-placement").await.ok();
    cluster.bound("p").await;
}

#[tokio::test]
async fn a_waiting_pod_is_tried_again_once_the_extender_sees_a_gpu_come_back() {
    let table = |healthy| {
        json!({"unit": "GiB", "gpus": [{"index": 0, "uuid": "GPU-0", "size": 16, "healthy": healthy}]}).to_string()
    };
    let changes = [
        ("reeve.dev/cordoned-gpus", [r#"{"0": ""}"#.into(), "{}".into()]),
        ("reeve.dev/gpus", [false, true].map(table)),
    ];
    for (key, [worse, better]) in changes {
        let cluster = Cluster::new().await;
        cluster.schedulable_nodes(&["n"], 1, 16).await;
        cluster.patch(NODES, "n", annotations(json!({key: worse}))).await;
        let rig = rig(&cluster).await;
        cluster.create(PODS, pod("p", 4)).await;
        fails_to_schedule(&cluster, "lacks the 1 healthy, uncordoned GPUs").await;
        // The scheduler sees the change first, and is refused again.
        rig.proxy.always("GET /nodes/n", Fault::Status(500));
        let watch = rig.proxy.hold("WATCH /nodes");
        rig.proxy.cut_watches("/nodes");
        watch.arrival().await;
        let filters = async || rig.controller.metric("extender_requests_total{result=\"ok\",verb=\"filter\"").await;
        let before = filters().await;
        cluster.patch(NODES, "n", annotations(json!({key: better}))).await;
        until("it is refused again", async || filters().await > before).await;
        rig.proxy.heal();
        watch.open();
        cluster.bound("p").await;
    }
}
