//! `reeve policy explain`.

use reeve_tests::api::{CNRS, NODES, PODS};
use reeve_tests::awaited::{cnrs, labelled};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, gpu_node, labels, node, pod, seconds_ago, tenant, with, with_priority};
use reeve_tests::process::{apply_unruly, component};
use reeve_tests::proxy::Proxy;
use reeve_tests::{assert_has, until, wait_for};
use serde_json::json;

/// Waits for the leader's report to catch up.
async fn explains(cluster: &Cluster, arguments: &str, part: &str) -> String {
    let explained = async || Some(cluster.reeve(&format!("policy explain {arguments}")).await.ok());
    wait_for(&format!("explain says {part:?}"), async || explained().await.filter(|text| text.contains(part))).await
}

#[tokio::test]
async fn each_kind_is_explained_without_a_write_and_its_saved_case_passes() {
    let cluster = Cluster::new().await;
    cluster.priority_classes().await;
    let locked = annotations(json!({"gpu": seconds_ago(400), "odd": "no: \"yes\"\n- 010"}));
    cluster.create(NODES, with(with(gpu_node("n", 2, 16), locked), labels(json!({"a": "true", "b": "010"})))).await;
    let waiting = with(tenant("waiting", "n", 0, 12), annotations(json!({"ALIYUN_COM_GPU_MEM_ASSIGNED": "false"})));
    let urgent = with(with_priority(10, pod("urgent", 16)), labels(json!({"example.com/workload": "training"})));
    cluster
        .create_all(
            PODS,
            [
                waiting,
                tenant("other", "n", 1, 8),
                urgent,
                with(pod("small", 8), labels(json!({"example.com/workload": "training"}))),
            ],
        )
        .await;
    let separate = component("policies/examples/separate-training");
    cluster.write("gpu-placement.wasm", std::fs::read(&separate).unwrap());

    let reader = Proxy::start(&cluster, "reader").await;
    let kinds = [
        ("label-merge", "", "It creates the CNR"),
        ("taints", "", "taints are off"),
        ("lock-expiry", "", "The next caller takes the lock over"),
        ("pod-order", "", "The agent serves pod default/waiting"),
        ("gpu-placement", "--pod default/small", "Facts that it read"),
        ("gpu-preemption", "--pod default/urgent", "GPU 0, victims [default/waiting]"),
    ];
    for (kind, pod, part) in kinds {
        let (folder, file) = (cluster.scratch().display(), cluster.scratch().join(format!("{kind}.case")));
        let explain = format!("policy explain {kind} n {pod} --policy-dir {folder} --save-case {}", file.display());
        assert_has(&reader.reeve(&explain).finish().await.ok(), part);
        let module = if kind == "gpu-placement" { separate.clone() } else { format!("builtin:{kind}") };
        assert_has(
            &cluster.reeve(&format!("policy test {module} {}", file.display())).await.ok(),
            "1 of 1 case passed",
        );
    }
    assert_eq!(reader.writes(""), 0);
    cluster.reeve("policy explain gpu-placement n").await.fails(2, "--pod");
    cluster.reeve("policy explain taints absent").await.fails(1, "node absent does not exist");
}

#[tokio::test]
async fn a_taint_waits_for_its_grace_the_rate_limit_or_the_guard() {
    let cluster = Cluster::new().await;
    let nodes = cluster.healthy_nodes(5).await;
    cluster.set_agent("n0", false).await;
    let (controller, _) = cluster.controller("--healthz-enabled --healthz-unhealthy-period 1h").await;
    assert_has(&explains(&cluster, "taints n0", "ask-again-after: 59m").await, "so it changes none");
    controller.stop().await;

    // The one taint that this rate allows goes to n0. Only the leader knows that n1's grace has passed.
    let _controller =
        cluster.controller("--healthz-enabled --healthz-unhealthy-period 2s --healthz-taint-qps 0.0001").await;
    cluster.event("Tainted").await;
    cluster.set_agent("n1", false).await;
    explains(&cluster, "taints n1", "Rate limit: it waits for its turn").await;
    for node in &nodes[2..] {
        cluster.set_agent(node, false).await;
    }
    explains(&cluster, "taints n1", "Guard: it waits, since the disruption guard is tripped").await;
}

#[tokio::test]
async fn labels_wait_for_a_backoff_or_a_step_and_a_panic_is_shown_with_its_line() {
    let cluster = Cluster::new().await;
    cluster.pools(4, 1).await;
    let (_controller, _) = cluster.controller("").await;
    cnrs(&cluster, 4).await;
    let rival = async {
        loop {
            labelled(&cluster, "n3", json!({"pool": "main"})).await;
            cluster.patch(CNRS, "n3", labels(json!({"pool": "theirs"}))).await;
        }
    };
    tokio::select! {
        () = rival => {}
        _ = explains(&cluster, "label-merge n3", "Backoff: another writer keeps undoing") => {}
    }

    cluster.reeve(&apply_unruly("label-merge", "--canary pool=canary --set how=trap --set only=broken")).await.ok();
    explains(&cluster, "label-merge n0", "This node has the revision of a rollout").await;
    explains(&cluster, "label-merge n1", "waits for a later step").await;

    cluster.reeve("policy promote label-merge").await.ok();
    cluster.create(NODES, with(node("broken"), labels(json!({"broken": ""})))).await;
    let panic = "a panic at tests/guests/unruly/src/lib.rs:";
    assert_has(&explains(&cluster, "label-merge broken", panic).await, "It changes no label");
    assert_has(&cluster.event("PolicyFailed").await, ": as asked");
    until("status has the panic", async || cluster.reeve("status").await.ok().contains(panic)).await;

    cluster.reeve("policy suspend label-merge").await.ok();
    explains(&cluster, "label-merge n0", "Nothing is decided").await;
}

#[tokio::test]
async fn the_extender_and_explain_name_the_rule_that_refuses() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, reeve_tests::objects::gpu_node("n", 2, 16)).await;
    let (_controller, _, extender) = crate::extender::replica(&cluster, "").await;
    let settings = json!({
        "variables": [{"name": "is_large", "expression": "request > 4"}],
        "rules": [{"name": "small", "when": "variables.is_large", "allow": false, "reason": "up to 4"}, {"name": "any", "score": 5}],
    });
    let spec = json!({"source": {"builtin": {"name": "cel"}}, "settings": settings, "rollout": {"maxChanged": "100%"}});
    cluster.set_spec("gpu-placement", spec).await;
    reeve_tests::awaited::judged(&cluster, "gpu-placement", "Running").await;
    let large = cluster.create(PODS, pod("large", 8)).await;
    let is_named = async || extender.filter(&large, &["n"]).await.to_string().contains("Rule small: up to 4");
    reeve_tests::until("the filter names the rule", is_named).await;
    assert_has(&cluster.reeve("policy explain gpu-placement n --pod default/large").await.ok(), "Rule small: up to 4");
    assert_eq!(extender.filter(&pod("small", 4), &["n"]).await["NodeNames"], json!(["n"]));
}
