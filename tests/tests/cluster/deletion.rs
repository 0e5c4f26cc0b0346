//! Deleting a Policy.

use reeve_tests::api::{CNRS, CONFIG_MAPS, CRDS, NODES, POLICIES};
use reeve_tests::awaited::{all_marked, cnrs, judged, labelled, marked, outcomes};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, node, policy, seconds_ago};
use reeve_tests::process::apply_unruly;
use reeve_tests::proxy::Fault;
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

const LABELS: &str = "label-merge";

async fn delete(cluster: &Cluster, what: &str) {
    cluster.run("kubectl").words("delete --timeout 2m").words(what).finish().await.ok();
}

#[tokio::test]
async fn it_is_held_and_goes_through_the_steps_like_any_change_and_the_history_stays() {
    let cluster = Cluster::new().await;
    cluster.pools(5, 1).await;
    let (_controller, proxy) = cluster.controller("").await;
    cluster.reeve(&apply_unruly(LABELS, "--canary pool=canary")).await.ok();
    cluster.reeve("policy promote label-merge").await.ok();
    all_marked(&cluster, 5, "unruly").await;
    cluster.patch(POLICIES, LABELS, annotations(json!({"meta.helm.sh/release-name": "r", "tracked-by": "git"}))).await;
    cluster.when(CONFIG_MAPS, "reeve-label-merge-backup", "has it", |it| it.to_string().contains("helm.sh")).await;
    let writes = proxy.writes("customnoderesources");

    delete(&cluster, "policies.reeve.dev label-merge").await;
    assert_has(&judged(&cluster, LABELS, "Held").await, "removes `first` on 5 nodes");
    assert_has(&cluster.event("PolicyDeleted").await, "deleted while unruly");
    assert_eq!(proxy.writes("customnoderesources"), writes);
    let metadata = cluster.get(POLICIES, LABELS).await["metadata"].take();
    assert_eq!(metadata["labels"], json!({"app.kubernetes.io/managed-by": "Helm"}));
    assert!(metadata["annotations"]["tracked-by"].is_null());
    assert_has(&cluster.reeve("policy history label-merge").await.ok(), "the Policy was deleted");

    assert_has(&cluster.reeve("policy promote label-merge").await.ok(), "1 of 5 nodes");
    cluster.reeve("policy promote label-merge").await.ok();
    labelled(&cluster, "n4", json!({"pool": "main"})).await;

    // With the built-in in force the Policy stays deleted, and the next one has its history and its modules.
    delete(&cluster, "policies.reeve.dev label-merge").await;
    assert_eq!(outcomes(&cluster, LABELS).await, ["1 Replaced", "2 Replaced", "3 InForce"]);
    cluster.create(POLICIES, policy(LABELS, json!({}))).await;
    judged(&cluster, LABELS, "Running").await;
    cluster.reeve("policy rollback label-merge --to 2").await.ok();
    all_marked(&cluster, 5, "unruly").await;
}

#[tokio::test]
async fn a_deletion_while_no_controller_runs_ends_no_lock() {
    let cluster = Cluster::new().await;
    cluster.pools(5, 0).await;
    let (controller, proxy) = cluster.controller("--reap-locks gpu").await;
    cluster.reeve("policy apply builtin:lock-expiry --set ttl=1h").await.ok();
    controller.stop().await;
    for name in ["n0", "n1", "n2"] {
        cluster.patch(NODES, name, annotations(json!({"gpu": seconds_ago(600)}))).await;
    }
    delete(&cluster, "policies.reeve.dev lock-expiry").await;

    cluster.reeve("lock acquire n0 gpu").await.fails(3, "is held");

    proxy.always("POST policies", Fault::Status(403));
    let controller = cluster.controller_behind(&proxy, "--reap-locks gpu").await;
    controller.settled("lock-expiry", 3.0).await;
    proxy.heal();
    assert_has(&judged(&cluster, "lock-expiry", "Held").await, "the lock gpu");
    assert_eq!(controller.metric("locks_expired_total").await, 0.0);
}

#[tokio::test]
async fn the_crd_can_be_deleted_with_or_without_a_controller_and_the_revision_stays() {
    let cluster = Cluster::new().await;
    cluster.pools(3, 0).await;
    let (controller, _) = cluster.controller("").await;
    cnrs(&cluster, 3).await;
    cluster.reeve(&apply_unruly(LABELS, "")).await.ok();
    delete(&cluster, "crd policies.reeve.dev").await;
    cluster.create(NODES, node("later")).await;
    marked(&cluster, "later", "unruly").await;

    cluster.install_crds().await;
    judged(&cluster, LABELS, "Held").await;
    controller.stop().await;
    delete(&cluster, "crd policies.reeve.dev").await;
    until("it is gone", async || cluster.get(CRDS, "policies.reeve.dev").await == Value::Null).await;
}

#[tokio::test]
async fn it_ends_no_suspension() {
    let cluster = Cluster::new().await;
    cluster.pools(3, 0).await;
    let (_controller, proxy) = cluster.controller("").await;
    cluster.reeve(&apply_unruly(LABELS, "")).await.ok();
    all_marked(&cluster, 3, "unruly").await;
    cluster.reeve("policy suspend label-merge").await.ok();
    cluster.create(NODES, node("later")).await;
    delete(&cluster, "policies.reeve.dev label-merge").await;
    assert_has(&judged(&cluster, LABELS, "Suspended").await, "waits for `reeve policy promote");
    assert_eq!((cluster.count(CNRS).await, proxy.count("POST customnoderesources")), (3, 3));
}

#[tokio::test]
async fn a_backup_that_cannot_be_updated_is_reported_and_brings_no_old_revision_back() {
    let cluster = Cluster::new().await;
    cluster.pools(1, 0).await;
    let (_controller, proxy) = cluster.controller("").await;
    proxy.always("PATCH configmaps", Fault::Status(403));
    for mark in ["old", "new"] {
        cluster.reeve(&apply_unruly(LABELS, &format!("--set mark={mark}"))).await.ok();
    }
    cluster.event("BackupFailed").await;
    let backup = cluster.get(CONFIG_MAPS, "reeve-label-merge-backup").await;
    let backup: Value = backup["data"]["policy.json"].as_str().unwrap_or("{}").parse().unwrap();
    assert_ne!(backup["status"]["current"]["settings"]["mark"], "old");
}
