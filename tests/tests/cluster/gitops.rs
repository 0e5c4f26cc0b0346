//! Policies that a GitOps tool keeps.

use reeve_tests::api::{NODES, POLICIES};
use reeve_tests::awaited::{judged, labelled, marked};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{labels, node, policy, with};
use reeve_tests::process::apply_unruly;
use serde_json::json;

#[tokio::test]
async fn a_forced_sync_after_a_hotfix_restores_exactly_what_git_says() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), labels(json!({"a": "b"})))).await;
    let (_controller, _) = cluster.controller("").await;
    let git = cluster.reeve("policy apply builtin:label-merge --reason from-git --dry-run -o yaml").await.ok();
    cluster.apply(&git).await;
    judged(&cluster, "label-merge", "Running").await;
    let synced = cluster.get(POLICIES, "label-merge").await["spec"].take();

    cluster.reeve(&apply_unruly("label-merge", "--set mark=hotfix --max-changed 1 --reason urgent")).await.ok();
    cluster.patch(NODES, "n", labels(json!({"a": null}))).await;
    cluster.reeve("policy suspend label-merge").await.ok();
    cluster.apply(&git).await;
    judged(&cluster, "label-merge", "Running").await;
    assert_eq!(cluster.get(POLICIES, "label-merge").await["spec"], synced);
    labelled(&cluster, "n", json!(null)).await;
    let history = cluster.reeve("policy history label-merge -o json").await.json();
    let by = |position: usize| [history[position]["author"].clone(), history[position]["reason"].clone()];
    assert_eq!([by(1), by(2)], [["admin", "urgent"], ["kubectl", "from-git"]]);

    cluster.reeve("policy rollback label-merge").await.ok();
    let generation = cluster.get(POLICIES, "label-merge").await["metadata"]["generation"].take();
    cluster.apply(&git).await;
    assert_eq!(cluster.get(POLICIES, "label-merge").await["metadata"]["generation"], generation);
    marked(&cluster, "n", "hotfix").await;
}

#[tokio::test]
async fn a_sync_with_no_reason_does_not_inherit_the_last_one() {
    let cluster = Cluster::new().await;
    let (_controller, _) = cluster.controller("").await;
    for flags in ["--set prune=false --reason first", "--set exclude=a"] {
        let git = cluster.reeve(&format!("policy apply builtin:label-merge {flags} --dry-run -o yaml")).await.ok();
        cluster.apply(&git).await;
        judged(&cluster, "label-merge", "Running").await;
    }
    let history = cluster.reeve("policy history label-merge -o json").await.json();
    assert_eq!([&history[1]["reason"], &history[2]["reason"]], [&json!("first"), &json!(null)]);
}

/// Flux counts an object as in progress while `observedGeneration` is there and differs from `generation`.
#[tokio::test]
async fn a_policy_that_no_controller_has_seen_has_an_observed_generation_behind_its_own() {
    let cluster = Cluster::new().await;
    cluster.create(POLICIES, policy("taints", json!({}))).await;
    let stored = cluster.get(POLICIES, "taints").await;
    assert_eq!([&stored["status"]["observedGeneration"], &stored["metadata"]["generation"]], [0, 1]);
}

#[tokio::test]
async fn kubectl_reads_a_rule_that_is_indented_with_tabs_and_the_crds_as_json() {
    let cluster = Cluster::new().await;
    let rule = "\ttrue &&\n\t\tkey != 'a'";
    let file = cluster.write("rule.cel", rule);
    let apply = format!("policy apply builtin:cel --kind label-merge --set-file copy={file} --dry-run");
    cluster.apply(&cluster.reeve(&apply).await.ok()).await;
    assert_eq!(
        cluster.get(POLICIES, "label-merge").await["spec"]["settings"]["copy"].as_str().unwrap().trim(),
        rule.trim()
    );
    cluster.apply(&cluster.reeve("crds -o json").await.json().to_string()).await;
}
