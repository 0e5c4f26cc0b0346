//! What 0.2.0 stored, in `scripts/record-release`.

use reeve_tests::api::{CNRS, NODES};
use reeve_tests::awaited::{judged, outcomes};
use reeve_tests::cluster::Cluster;
use reeve_tests::{assert_has, source};
use serde_json::{Value, json};

use super::{FLAGS, assert_prints_the_same, restore};

const VERSION: &str = "0.2.0";

#[tokio::test]
async fn status_gpus_and_history_print_what_that_release_printed() {
    assert_prints_the_same(VERSION).await;
}

#[tokio::test]
async fn a_controller_carries_on_the_rollout_and_knows_its_labels_and_taints_without_their_annotations() {
    let cluster = Cluster::new().await;
    let proxy = restore(&cluster, VERSION).await;
    let erased = json!({"metadata": {"annotations": null}});
    cluster.patch(CNRS, "batch", erased).await;
    let key = source("tests/released/0.2.0/cosign.pub");
    let controller = proxy.controller(&format!("{FLAGS} {}", key.display())).await;
    for (kind, decisions) in [("label-merge", 2.0), ("taints", 1.0), ("lock-expiry", 1.0)] {
        controller.settled(kind, decisions).await;
    }
    assert_eq!(["customnoderesources", "/nodes", "/pods"].map(|resource| proxy.writes(resource)), [0; 3]);
    assert_eq!(outcomes(&cluster, "label-merge").await, ["1 Replaced", "2 InForce", "3 Paused"]);
    judged(&cluster, "gpu-usage", "Suspended").await;

    // Both signed modules run: the one at its step, and the one before it.
    let has = |label: &'static str| move |cnr: &Value| cnr["metadata"]["labels"][label].is_string();
    assert_has(&cluster.reeve("policy promote label-merge").await.ok(), "2 of 2 nodes");
    cluster.when(CNRS, "node-1", "has its size", has("example.com/size")).await;
    cluster.reeve("policy rollback label-merge").await.ok();
    assert!(!has("example.com/size")(&cluster.when(CNRS, "batch", "has its rack", has("rack")).await));

    // So does the compressed one.
    cluster.patch(NODES, "batch", json!({"spec": {"taints": null}})).await;
    cluster.when(CNRS, "batch", "has no taint", |cnr| cnr["spec"]["taints"].is_null()).await;
}
