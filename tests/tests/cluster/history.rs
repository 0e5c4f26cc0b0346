//! The history, rollbacks into it, and suspension.

use reeve_tests::api::{CNRS, CONFIG_MAPS, NODES, POLICIES};
use reeve_tests::awaited::{cnrs, judged, labelled, marked, outcomes};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, node, seconds_ago};
use reeve_tests::process::{apply_unruly, unruly};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

#[tokio::test]
async fn the_last_ten_revisions_keep_their_modules_and_a_rollback_reaches_each_after_a_restart() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let (controller, _) = cluster.controller("").await;
    assert_has(&cluster.reeve("policy history label-merge").await.ok(), "No label-merge Policy");
    for number in 2..=12_u8 {
        // A custom section with a name of its own makes each a new module.
        let file = cluster.write("module", [&unruly()[..], &[0, 2, 1, b'a' + number]].concat());
        let apply = format!("policy apply {file} --kind label-merge --set mark=m{number} --reason ticket-{number}");
        cluster.reeve(&apply).await.ok();
    }
    let history = cluster.reeve("policy history label-merge -o json").await.json();
    let [first, .., last] = &history.as_array().unwrap()[..] else { panic!("{history}") };
    assert_eq!(
        [&first["number"], &last["number"], &last["author"], &last["reason"]],
        [&json!(3), &json!(12), &json!("admin"), &json!("ticket-12")]
    );
    chrono::DateTime::parse_from_rfc3339(last["time"].as_str().unwrap()).unwrap();
    let copies = format!("{CONFIG_MAPS}?labelSelector=reeve.dev/copy-of");
    until("ten copies are left", async || cluster.list(&copies).await.len() == 10).await;

    controller.stop().await;
    let (_controller, _) = cluster.controller("").await;
    cluster.reeve("policy rollback label-merge --to 2").await.fails(3, "has no revision 2");
    for number in 3..=12 {
        cluster.reeve(&format!("policy rollback label-merge --to {number}")).await.ok();
        marked(&cluster, "n", &format!("m{number}")).await;
    }
    judged(&cluster, "label-merge", "Running").await;
    assert_eq!(outcomes(&cluster, "label-merge").await[8..], ["11 RolledBack", "12 InForce"]);
}

#[tokio::test]
async fn a_suspension_stops_decisions_and_does_not_end_a_rollback() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let (controller, _) = cluster.controller("").await;
    for mark in ["good", "bad"] {
        cluster.reeve(&apply_unruly("label-merge", &format!("--set mark={mark}"))).await.ok();
    }
    cluster.reeve("policy rollback label-merge").await.ok();
    assert_has(&cluster.reeve("policy suspend label-merge").await.ok(), "reeve policy resume label-merge");
    cluster.create(NODES, node("later")).await;
    controller.logs("no label-merge policy is in force: Policy label-merge: it is suspended").await;
    assert_eq!(cluster.get(CNRS, "later").await, Value::Null);
    let listed = &cluster.reeve("status -o json").await.json()["policies"][3];
    assert!(listed["revision"].is_null() && listed["problem"].as_str().unwrap().starts_with("Suspended"), "{listed}");
    assert_eq!(controller.admin("/readyz").await.status(), 200);

    assert_has(&cluster.reeve("policy resume label-merge").await.ok(), "Rolled back");
    marked(&cluster, "later", "good").await;

    // A fix can be put in place first, so that the bad revision does not run again.
    cluster.reeve("policy suspend label-merge").await.ok();
    assert_has(&cluster.reeve("policy plan builtin:label-merge").await.fails(3, "would change"), "removes `first`");
    cluster.reeve(&apply_unruly("label-merge", "--set how=trap")).await.fails(3, "fails on 2 of 2 nodes");
    cluster.reeve("policy apply builtin:label-merge").await.fails(3, "Then label-merge 0.");
    assert_eq!(cluster.get(POLICIES, "label-merge").await["status"]["current"]["name"], "label-merge");
    cluster.reeve("policy resume label-merge").await.ok();
    labelled(&cluster, "later", Value::Null).await;

    cluster.patch(NODES, "n", annotations(json!({"gpu": seconds_ago(400)}))).await;
    cluster.reeve("policy suspend lock-expiry").await.ok();
    cluster.reeve("lock acquire n gpu").await.fails(1, "it is suspended");
}

#[tokio::test]
async fn a_rollback_to_a_revision_that_was_held_is_held_again() {
    let cluster = Cluster::new().await;
    cluster.pools(3, 0).await;
    let (_controller, _) = cluster.controller("").await;
    cnrs(&cluster, 3).await;
    cluster.reeve("policy apply builtin:label-merge --set exclude=pool --max-changed 1").await.fails(3, "Held");
    cluster.reeve("policy apply builtin:label-merge --set exclude=other").await.ok();
    cluster.reeve("policy rollback label-merge --to 2").await.fails(3, "removes `pool` on 3 nodes");
    assert_eq!(outcomes(&cluster, "label-merge").await, ["1 Replaced", "2 Held", "3 InForce"]);
    assert_has(&cluster.reeve("policy promote label-merge").await.ok(), "Rolled back to");
    labelled(&cluster, "n0", Value::Null).await;

    // Entry 2 has now been in force, but a later entry of that revision has not.
    cluster.reeve("policy apply builtin:label-merge --max-changed 3").await.ok();
    labelled(&cluster, "n0", json!({"pool": "main"})).await;
    cluster.reeve("policy apply builtin:label-merge --set exclude=pool --max-changed 1").await.fails(3, "Held");
    let last = outcomes(&cluster, "label-merge").await.len();
    cluster.reeve(&format!("policy rollback label-merge --to {last}")).await.fails(3, "removes `pool`");
}
