//! What 0.1.0 stored.

use reeve_tests::api::{NODES, POLICIES};
use reeve_tests::awaited::{judged, labelled, outcomes};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{BIND_LOCK, annotation, annotations, node, pod, with};
use reeve_tests::proxy::Proxy;
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use super::{assert_includes, released, restore};
use crate::taints::tainted;

const VERSION: &str = "0.1.0";
/// The flags of the controller that stored them.
const FLAGS: &str = "--leader-elect --healthz-enabled --healthz-node-selector pool=batch \
    --healthz-unhealthy-period 0s --extender-listen 127.0.0.1:0 --reap-locks gpu";

/// Leaves out the annotation by which a controller wakes the pod that is waiting.
async fn node_metadata(cluster: &Cluster) -> Vec<[Value; 2]> {
    let not_woken = annotations(json!({"reeve.dev/retry-pods": ""}));
    let nodes = cluster.list(NODES).await.into_iter().map(|node| with(node, not_woken.clone()));
    nodes.map(|node| ["labels", "annotations"].map(|field| node["metadata"][field].clone())).collect()
}

async fn assert_nothing_rewritten(cluster: &Cluster, proxy: &Proxy, nodes: &[[Value; 2]]) {
    assert_eq!(["customnoderesources", "/pods"].map(|resource| proxy.writes(resource)), [0; 2]);
    assert_eq!(node_metadata(cluster).await, nodes);
}

#[tokio::test]
async fn status_and_gpus_print_what_that_release_printed() {
    let cluster = Cluster::new().await;
    restore(&cluster, VERSION).await;
    let mut status: Value = released(VERSION, "status.json").parse().unwrap();
    // A kind without a Policy runs this release's built-in.
    status["policies"][1] = json!({"kind": "pod-order", "origin": "built-in"});
    assert_includes(&cluster.reeve("status -o json").await.json(), &status);
    assert_includes(&cluster.reeve("gpus -o json").await.json(), &released(VERSION, "gpus.json").parse().unwrap());
}

#[tokio::test]
async fn a_controller_carries_on_from_them_and_rewrites_nothing() {
    let cluster = Cluster::new().await;
    let proxy = restore(&cluster, VERSION).await;
    cluster.install_crds().await;
    let nodes = node_metadata(&cluster).await;
    let controller = proxy.controller(FLAGS).await;
    for (kind, decisions) in [("label-merge", 2.0), ("taints", 1.0), ("lock-expiry", 2.0)] {
        controller.settled(kind, decisions).await;
    }
    assert_nothing_rewritten(&cluster, &proxy, &nodes).await;
    assert_has(&judged(&cluster, "taints", "Refused").await, "evcit");
    judged(&cluster, "gpu-placement", "RolledBack").await;

    // The stored module runs. So does the revision before it, which knows that `rack` is reeve's label.
    cluster.create(NODES, with(node("later"), annotations(json!({"example.com/rack": "r2"})))).await;
    labelled(&cluster, "later", json!({"rack": "r2"})).await;
    cluster.reeve("policy rollback label-merge").await.ok();
    labelled(&cluster, "batch", json!({"pool": "batch"})).await;

    cluster.set_agent("batch", true).await;
    tainted(&cluster, "batch", &[]).await;

    let holders: Value =
        annotation(&cluster.get(NODES, "batch").await, "reeve.dev/lock-holders").unwrap().parse().unwrap();
    cluster.reeve(&format!("lock release batch gpu --token {}", holders["gpu"]["token"].as_str().unwrap())).await.ok();
    assert_eq!(cluster.lock_value("batch", "gpu").await, None);
    cluster.reeve(&format!("lock acquire gpu {BIND_LOCK} --owner default/served")).await.fails(3, "half-served");

    // The rollback to `spread` stands, and counts both pods: GPU 3 has 10 of 16 free, and GPU 0 has 9 of 12.
    crate::extender::assign(&cluster, "half-served").await;
    let (extender, ask) = (controller.extender().await, json!({"Pod": pod("p", 2), "NodeNames": ["gpu"]}));
    let scores = json!([{"Host": "gpu", "Score": 5}]);
    until("the node moves again", async || extender.call("prioritize", ask.clone()).await == scores).await;
}

#[tokio::test]
async fn under_that_crd_no_policy_is_written_and_after_its_update_the_policies_have_a_history() {
    let cluster = Cluster::new().await;
    let proxy = restore(&cluster, VERSION).await;
    let stored = cluster.list(POLICIES).await;
    let nodes = node_metadata(&cluster).await;
    let controller = proxy.controller(FLAGS).await;
    let update = "reeve crds | kubectl apply --server-side --force-conflicts -f -";
    controller.logs(update).await;
    for refused in ["apply builtin:label-merge", "apply builtin:pod-order", "suspend taints", "rollback label-merge"] {
        cluster.reeve(&format!("policy {refused}")).await.fails(3, update);
    }
    assert_eq!(cluster.list(POLICIES).await, stored);
    let histories = async || [outcomes(&cluster, "label-merge").await, outcomes(&cluster, "gpu-placement").await];
    let as_stored = [["1 Replaced", "2 InForce"], ["1 InForce", "2 RolledBack"]];
    assert_eq!(histories().await, as_stored);

    cluster.install_crds().await;
    for kind in ["label-merge", "gpu-placement"] {
        cluster.when(POLICIES, kind, "has a history", |policy| policy["status"]["history"].is_array()).await;
    }
    assert_eq!(histories().await, as_stored);
    judged(&cluster, "gpu-placement", "RolledBack").await;
    assert_has(&cluster.reeve("policy rollback gpu-placement").await.ok(), "is in force");
    assert_nothing_rewritten(&cluster, &proxy, &nodes).await;
    cluster.reeve("policy apply builtin:label-merge --max-changed 1").await.fails(3, "Held");
}
