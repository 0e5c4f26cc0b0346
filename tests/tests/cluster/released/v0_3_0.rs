//! What 0.3.0 stored, in `scripts/record-release`.

use reeve_tests::api::POLICIES;
use reeve_tests::awaited::{judged, outcomes};
use reeve_tests::cluster::Cluster;
use reeve_tests::{assert_has, source};

use super::{FLAGS, assert_prints_the_same, restore};

const VERSION: &str = "0.3.0";

#[tokio::test]
async fn status_gpus_and_history_print_what_that_release_printed() {
    assert_prints_the_same(VERSION).await;
}

#[tokio::test]
async fn a_controller_keeps_the_hold_and_the_backup_and_reads_the_mix_and_a_translated_pod() {
    let cluster = Cluster::new().await;
    let proxy = restore(&cluster, VERSION).await;
    let explained = proxy.reeve("policy explain gpu-placement node-1 --pod default/urgent").finish().await.ok();
    assert_has(&explained, "percent: 25");
    assert_has(&proxy.reeve("gpus why fraction").finish().await.ok(), "asks for 25% of a GPU");

    // Only the backup then has the history.
    cluster.delete(POLICIES, "label-merge").await;
    assert_eq!(outcomes(&cluster, "label-merge").await, ["1 Replaced", "2 InForce", "3 Superseded"]);

    let key = source("tests/released/0.3.0/cosign.pub");
    let _controller = proxy.controller(&format!("{FLAGS} {}", key.display())).await;
    judged(&cluster, "gpu-placement", "Held").await;
    assert_has(&cluster.reeve("policy promote gpu-placement").await.ok(), "is in force");
}
