//! Which GPUs a pod can get: several at once, none that is lost or cordoned, and none that a queued pod will take.

use reeve_tests::api::{EVENTS, NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{
    ALLOCATION, BIND_LOCK, INDEX, across, annotation, annotations, gpu_node, labels, on, pod, shares, tenant, with,
};
use reeve_tests::process::apply_unruly;
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::extender::{assign, replica};

/// The annotation in which an agent lists healthy GPUs of 16.
fn published(indices: &[u32]) -> Value {
    let row = |index: &u32| json!({"index": index, "uuid": format!("GPU-{index}"), "size": 16, "healthy": true});
    let table = json!({"unit": "GiB", "gpus": Value::from_iter(indices.iter().map(row))});
    annotations(json!({"reeve.dev/gpus": table.to_string()}))
}

#[tokio::test]
async fn a_placement_policy_built_for_0_1_0_serves_a_pod_with_several_gpus() {
    let cluster = Cluster::new().await;
    cluster.create_all(NODES, [gpu_node("n", 3, 16), gpu_node("single", 1, 64)]).await;
    // As Alibaba's scheduler leaves it.
    let theirs = json!({ALLOCATION: r#"{"0":{"0":13,"1":2}}"#, "scheduler.framework.gpushare.assigned": "true"});
    cluster.create(PODS, with(on("n", pod("theirs", 15)), annotations(theirs.clone()))).await;
    cluster.write(
        "gpu-placement.wasm",
        std::fs::read(reeve_tests::source("tests/released/0.1.0/gpu-placement.wasm")).unwrap(),
    );
    let (_controller, _, extender) = replica(&cluster, "").await;

    let two = cluster.create(PODS, across(2, pod("two", 8))).await;
    let answer = extender.filter(&two, &["n", "single"]).await;
    assert_eq!(answer["NodeNames"], json!(["n"]));
    assert!(answer["FailedAndUnresolvableNodes"]["single"].is_string(), "{answer}");
    assert_eq!(extender.bind(&two, "n").await, "");
    let bound = cluster.get(PODS, "two").await;
    assert_eq!([ALLOCATION, INDEX].map(|key| annotation(&bound, key).unwrap()), [r#"{"0":{"1":4,"2":4}}"#, ""]);
    assign(&cluster, "two").await;

    let copy = cluster.create(PODS, with(pod("copy", 3), annotations(theirs))).await;
    assert_eq!(extender.bind(&copy, "n").await, "");
    assert_has(&cluster.reeve("gpus n").await.ok(), "0: 16/16, 1: 6/16, 2: 4/16");
}

#[tokio::test]
async fn no_pod_is_bound_to_a_gpu_that_fell_off_the_bus_while_the_capacity_still_counts_it() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(gpu_node("n", 4, 16), published(&[0, 2, 3]))).await;
    cluster.create_all(PODS, [tenant("a", "n", 0, 16), tenant("lost", "n", 1, 4), on("n", pod("unplaced", 1))]).await;
    assign(&cluster, "unplaced").await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    assert_eq!(extender.bind(&cluster.create(PODS, pod("p", 8)).await, "n").await, "");
    assert_eq!(shares(&cluster.get(PODS, "p").await), [("2".into(), 8)].into());
    assert_has(&cluster.reeve("gpus").await.ok(), "In all: 29/64");
}

#[tokio::test]
async fn a_cordoned_gpu_keeps_its_pods_gets_no_new_one_and_stays_cordoned_under_a_new_index() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(gpu_node("n", 2, 16), published(&[0, 1]))).await;
    cluster.create(PODS, tenant("there", "n", 1, 8)).await;
    let cordon = cluster.run(reeve_tests::process::reeve()).words("gpus cordon n 1 --reason").arg("ECC \"errors\"");
    assert_eq!(cordon.finish().await.ok(), "GPU 1 of node n is cordoned");
    cluster.reeve("gpus cordon n GPU-1").await.ok();
    assert_has(&cluster.reeve("gpus uncordon n 0").await.ok(), "already uncordoned");
    cluster.reeve("gpus other cordon n 0").await.fails(2, "name the node after");
    let shown = cluster.reeve("gpus").await.ok();
    assert_has(&shown, "1: 8/16 cordoned");
    assert_has(&shown, "GPU 1 of node n is cordoned: ECC \"errors\"");
    let (_controller, _, extender) = replica(&cluster, "").await;
    assert_eq!(extender.bind(&cluster.create(PODS, pod("p", 4)).await, "n").await, "");
    assert_eq!(shares(&cluster.get(PODS, "p").await), [("0".into(), 4)].into());

    let renumbered =
        published(&[0, 1]).to_string().replace("GPU-0", "GPU-x").replace("GPU-1", "GPU-0").replace("GPU-x", "GPU-1");
    cluster.patch(NODES, "n", renumbered.parse().unwrap()).await;
    assert_has(&cluster.reeve("gpus").await.ok(), "0: 0/16 cordoned, 1: 12/16 ");
    cluster.reeve("gpus cordon n 7").await.fails(2, "has no GPU \"7\"; give a UUID, or one of 0, 1");
    cluster.reeve("gpus uncordon n GPU-1").await.ok();
    assert_eq!(cluster.lock_value("n", "reeve.dev/cordoned-gpus").await, None);

    cluster.patch(NODES, "n", annotations(json!({"reeve.dev/cordoned-gpus": "1"}))).await;
    assert_has(&cluster.reeve("gpus").await.ok(), "0: 0/16 cordoned, 1: 12/16 cordoned");
    cluster.reeve("gpus cordon n 0").await.fails(3, "is not a JSON map");
}

#[tokio::test]
async fn a_call_that_traps_on_one_nodes_offer_loses_only_that_node() {
    let cluster = Cluster::new().await;
    let odd = with(gpu_node("odd", 1, 8), labels(json!({"odd": ""})));
    cluster.create_all(NODES, [gpu_node("a", 1, 8), odd, gpu_node("b", 1, 8)]).await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    cluster.reeve(&apply_unruly("gpu-placement", "--set how=trap --set only=odd --yes")).await.ok();
    let answer = extender.filter(&pod("p", 2), &["a", "odd", "b"]).await;
    assert_eq!((&answer["NodeNames"], &answer["Error"]), (&json!(["a", "b"]), &json!("")));
    assert_has(answer["FailedNodes"]["odd"].as_str().unwrap(), "it trapped");
    assert_eq!(extender.filter(&pod("p", 2), &["odd"]).await["Error"], "");
    let odd_pod = with(pod("p", 2), labels(json!({"odd": ""})));
    assert_has(extender.filter(&odd_pod, &["a", "b"]).await["Error"].as_str().unwrap(), "it trapped");
}

#[tokio::test]
async fn a_bind_under_way_is_counted_and_its_node_loses_a_tie() {
    let cluster = Cluster::new().await;
    cluster.create_all(NODES, [gpu_node("busy", 2, 8), gpu_node("idle", 2, 8), gpu_node("lone", 1, 8)]).await;
    cluster.write("gpu-placement.yaml", "strategy: binpack");
    let (_controller, proxy, extender) = replica(&cluster, "--request-timeout 2m").await;
    let (mut gates, mut binds) = (Vec::new(), Vec::new());
    for node in ["busy", "lone"] {
        gates.push(proxy.hold(&format!("PATCH /nodes/{node}")));
        binds.push(extender.bind(&cluster.create(PODS, pod(node, 8)).await, node));
        gates.last().unwrap().arrival().await;
    }
    let ask = json!({"Pod": pod("next", 8), "NodeNames": ["busy", "idle", "lone"]});
    assert_eq!(extender.call("filter", ask.clone()).await["NodeNames"], json!(["busy", "idle"]));
    let scores = extender.call("prioritize", ask).await;
    assert_eq!([&scores[0]["Score"], &scores[1]["Score"]], [9, 10]);
    gates.iter().for_each(|gate| gate.open());
    assert_eq!(futures::future::join_all(binds).await, ["", ""]);

    // With no agent to give them back, the leader removes the locks. That is no news.
    for node in ["busy", "lone"] {
        assign(&cluster, node).await;
        until("the lock is gone", async || cluster.lock_value(node, BIND_LOCK).await.is_none()).await;
    }
    let abandoned = format!("{},default,absent", reeve_tests::objects::seconds_ago(400));
    cluster.create(PODS, pod("absent", 1)).await;
    cluster.patch(NODES, "idle", annotations(json!({BIND_LOCK: abandoned}))).await;
    assert_has(&cluster.event("LockExpired").await, "older than 5m");
    assert_eq!(cluster.count(EVENTS).await, 1);
}

#[tokio::test]
async fn a_resource_quota_limits_the_gpu_memory_of_a_namespace() {
    let cluster = Cluster::new().await;
    let manual = std::fs::read_to_string(reeve_tests::source("docs/gpu.md")).unwrap();
    let quota = manual.split("```").find(|block| block.contains("kind: ResourceQuota")).unwrap();
    cluster.apply("{apiVersion: v1, kind: Namespace, metadata: {name: team-a}}").await;
    cluster.apply(quota.trim_start_matches("yaml")).await;
    let team = |collection: &str| format!("/api/v1/namespaces/team-a/{collection}");
    cluster.create(&team("serviceaccounts"), json!({"metadata": {"name": "default"}})).await;
    // This cluster has no quota controller to fill the status in.
    let hard = cluster.get(&team("resourcequotas"), "gpu-memory").await["spec"]["hard"].take();
    let used = Value::from_iter(hard.as_object().unwrap().keys().map(|resource| (resource.clone(), "0")));
    let status = json!({"status": {"hard": hard, "used": used}});
    cluster.patch(&team("resourcequotas"), "gpu-memory/status", status).await;
    let create =
        async |size| cluster.send(reqwest::Method::POST, &(team("pods") + "?dryRun=All"), &pod("p", size)).await;
    until("the quota is seen", async || create(40).await.0 == 201).await;
    assert_has(&create(41).await.1.to_string(), "exceeded quota");
}
