//! Trials, holds and steps, with two replicas.

use reeve_engine::Kind;
use reeve_tests::api::{CNRS, CONFIG_MAPS, NODES, POLICIES};
use reeve_tests::awaited::{all_marked, cnrs, cnrs_where, judged, labelled, outcomes};
use reeve_tests::cluster::{Cluster, older_cnr_crd};
use reeve_tests::objects::{annotations, gpu_node, labels, module, node, pod, seconds_ago, with};
use reeve_tests::process::{apply_unruly, unruly};
use reeve_tests::proxy::Fault;
use reeve_tests::replicas::Replicas;
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::taints::{QUICK, tainted};

const LABELS: &str = "label-merge";

/// 20 Nodes with their CNRs, of which `n0` and `n1` are canaries.
async fn fleet(flags: &str) -> (Cluster, Replicas) {
    let cluster = Cluster::new().await;
    cluster.pools(20, 2).await;
    let replicas = Replicas::start(&cluster, flags).await;
    cnrs(&cluster, 20).await;
    (cluster, replicas)
}

async fn stripped(cluster: &Cluster) -> Vec<String> {
    cnrs_where(cluster, |cnr| cnr["metadata"]["labels"].is_null()).await
}

/// Once a change to a Node has reached its CNR, so has all that was queued before it.
async fn the_built_in_decides_for(cluster: &Cluster, node: &str, value: &str) {
    cluster.patch(NODES, node, labels(json!({"seen": value}))).await;
    labelled(cluster, node, json!({"pool": "main", "seen": value})).await;
}

#[tokio::test]
async fn a_policy_that_drops_every_label_is_held_then_reaches_only_the_canaries_and_is_rolled_back() {
    let (cluster, replicas) = fleet("").await;
    let apply = apply_unruly(LABELS, "--set how=drop --max-changed 10% --canary pool=canary");
    cluster
        .reeve(&apply)
        .await
        .fails(3, "would change 20 of 20 nodes, past maxChanged 10%. It removes `pool` on 20 nodes");
    the_built_in_decides_for(&cluster, "n9", "held").await;
    assert_eq!(replicas.writes("customnoderesources"), 21);
    assert_has(&cluster.reeve("status").await.ok(), "Held: unruly");

    assert_has(&cluster.reeve("policy promote label-merge").await.ok(), "decides for 2 of 20 nodes at step 1 of 1");
    until("the canaries are stripped", async || stripped(&cluster).await == ["n0", "n1"]).await;
    the_built_in_decides_for(&cluster, "n9", "paused").await;
    assert_eq!(replicas.writes("customnoderesources"), 24);

    assert_has(&cluster.reeve("policy rollback label-merge").await.ok(), "Rolled back to label-merge");
    until("they are restored", async || stripped(&cluster).await.is_empty()).await;
    assert_eq!(outcomes(&cluster, LABELS).await, ["1 InForce", "2 RolledBack"]);
    assert_eq!(cluster.get(POLICIES, LABELS).await["metadata"]["generation"], 1, "only the status changed");
    cluster.reeve("policy promote label-merge").await.fails(3, "no rollout to promote");
}

#[tokio::test]
async fn a_policy_that_traps_everywhere_never_goes_in_force_whatever_its_kind() {
    let (cluster, replicas) = fleet(&format!("{QUICK} --extender-listen 127.0.0.1:0")).await;
    for kind in Kind::ALL.iter().filter(|kind| kind.unit() == "node").map(|kind| kind.name()) {
        cluster.reeve(&apply_unruly(kind, "--set how=trap")).await.fails(3, "Failing: unruly");
        assert_has(
            &judged(&cluster, kind, "Failing").await,
            "fails on 20 of 20 nodes, past maxFailed 50%. On n0: it trapped",
        );
        assert_eq!(cluster.get(POLICIES, kind).await["status"]["current"]["name"], kind);
    }
    cluster.reeve(&apply_unruly("pod-order", "--set how=nonsense")).await.fails(3, "breaks the contract");
    cluster.reeve(&apply_unruly("lock-expiry", "--set how=decline")).await.fails(3, "Held");
    cluster.reeve("policy rollback label-merge --to 2").await.fails(3, "failed its trial");
    the_built_in_decides_for(&cluster, "n9", "still").await;
    for controller in &replicas.controllers {
        let metrics = controller.metrics().await;
        assert!(metrics.lines().filter(|line| line.contains("outcome=\"trap\"")).all(|line| line.ends_with(" 0")));
        assert!(controller.metric("policy_problem").await > 0.0);
    }
}

#[tokio::test]
async fn one_that_starts_to_fail_at_the_second_step_is_undone_with_no_command() {
    let (cluster, replicas) = fleet("").await;
    for number in 2..8 {
        cluster.patch(NODES, &format!("n{number}"), labels(json!({"second": ""}))).await;
    }
    let steps = "--canary pool=canary --canary second --canary-wait 2s --yes";
    let apply = cluster.reeve(&apply_unruly(LABELS, &format!("--set how=trap --set only=second {steps}"))).await;
    assert_has(&apply.err, "decides for 2 of 20 nodes at step 1 of 2 (pool=canary), for 2s");
    apply.fails(3, "is undone: at step 2 of 2 (second) it fails on 6 of 8 nodes");
    assert_has(&cluster.event("RolloutUndone").await, "it trapped");
    assert_eq!(replicas.metric("rollouts_undone_total{kind=\"label-merge\"").await, 1.0);
    assert!(replicas.writes("customnoderesources/n0?") >= 1);
    labelled(&cluster, "n0", json!({"pool": "canary"})).await;

    // The same, where the failures begin only while the step lasts.
    cluster
        .reeve(&apply_unruly(LABELS, "--set how=trap --set only=later --canary pool=canary --canary second --yes"))
        .await
        .ok();
    cluster.reeve("policy promote label-merge").await.ok();
    for node in all_marked(&cluster, 8, "unruly").await {
        cluster.patch(NODES, &node, labels(json!({"later": ""}))).await;
    }
    assert_has(&judged(&cluster, LABELS, "Undone").await, "at step 2 of 2");
    all_marked(&cluster, 0, "unruly").await;
    assert_eq!(outcomes(&cluster, LABELS).await, ["1 InForce", "2 Undone", "3 Undone"]);
}

#[tokio::test]
async fn a_rollout_goes_on_from_where_it_stood_when_the_leader_is_killed_at_each_stage() {
    let (cluster, mut replicas) = fleet("").await;
    cluster.create(CONFIG_MAPS, module("unruly", &unruly())).await;
    let steps = json!([{"percent": 25}, {"percent": 50, "wait": "25s"}]);
    let spec = json!({"source": {"configMap": {"name": "unruly"}}, "rollout": {"maxChanged": 1, "steps": steps}});
    // The first leader dies after its trial, with the status unwritten.
    let proxy = replicas.proxies[replicas.leader().await].clone();
    let status = proxy.hold("PUT policies/label-merge/status");
    cluster.set_spec(LABELS, spec).await;
    status.arrival().await;
    replicas.kill_leader().await;
    judged(&cluster, LABELS, "Held").await;
    replicas.kill_leader().await;
    assert_eq!(replicas.writes("customnoderesources"), 20);

    cluster.reeve("policy promote label-merge").await.ok();
    let quarter = all_marked(&cluster, 5, "unruly").await;
    replicas.kill_leader().await;
    cluster.delete(CNRS, "").await;
    cnrs(&cluster, 20).await;
    assert_eq!(all_marked(&cluster, 5, "unruly").await, quarter);
    judged(&cluster, LABELS, "Paused").await;

    assert_has(&cluster.reeve("policy promote label-merge").await.ok(), "10 of 20 nodes at step 2 of 2 (50%), for 25s");
    let half = all_marked(&cluster, 10, "unruly").await;
    assert!(quarter.iter().all(|node| half.contains(node)));
    let since = |policy: &Value| policy["status"]["rollout"]["since"].clone();
    let began = since(&cluster.when(POLICIES, LABELS, "waits", |policy| since(policy).is_string()).await);
    replicas.kill_leader().await;
    let moved_on = cluster.when(POLICIES, LABELS, "moves on", |policy| since(policy) != began).await;
    assert_eq!(moved_on["status"]["current"]["name"], "unruly", "the wait did not start again");
    all_marked(&cluster, 20, "unruly").await;
    assert_eq!(outcomes(&cluster, LABELS).await, ["1 Replaced", "2 InForce"]);
}

#[tokio::test]
async fn locks_and_placements_follow_the_steps_in_every_process() {
    let cluster = Cluster::new().await;
    let in_pool = |name| with(gpu_node(name, 2, 8), labels(json!({"pool": name})));
    cluster.create_all(NODES, ["canary", "main"].map(in_pool)).await;
    let replicas = Replicas::start(&cluster, "--extender-listen 127.0.0.1:0").await;

    cluster.reeve("policy apply builtin:lock-expiry --set ttl=1m --canary pool=canary").await.ok();
    for (node, code) in [("canary", 0), ("main", 3)] {
        cluster.patch(NODES, node, annotations(json!({"gpu": seconds_ago(100)}))).await;
        assert_eq!(cluster.reeve(&format!("lock acquire {node} gpu")).await.code, code, "{node}");
    }

    let apply = apply_unruly("gpu-placement", "--set how=trap --set only=odd --canary pool=canary");
    cluster.reeve(&apply).await.ok();
    for controller in &replicas.controllers {
        let (extender, ask) =
            (controller.extender().await, json!({"Pod": pod("p", 2), "NodeNames": ["main", "canary"]}));
        let scores = json!([{"Host": "main", "Score": 6}, {"Host": "canary", "Score": 0}]);
        until("it follows", async || extender.call("prioritize", ask.clone()).await == scores).await;
    }
    // It fails on a pod that no trial has seen. That costs the pod only the canary, and ends the rollout.
    let leader = replicas.controllers[replicas.leader().await].extender().await;
    let answer = leader.filter(&with(pod("p", 2), labels(json!({"odd": ""}))), &["canary", "main"]).await;
    assert_eq!(answer["NodeNames"], json!(["main"]));
    assert_has(answer["FailedNodes"]["canary"].as_str().unwrap(), "it trapped");
    judged(&cluster, "gpu-placement", "Undone").await;
}

#[tokio::test]
async fn a_rollout_that_would_trip_the_guard_is_undone_and_its_taints_go() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(10).await;
    cluster.patch(NODES, "n0", labels(json!({"canary": ""}))).await;
    let replicas = Replicas::start(&cluster, QUICK).await;
    cluster.reeve(&apply_unruly("taints", "--canary canary --yes")).await.ok();
    tainted(&cluster, "n0", &["unruly"]).await;
    cluster.reeve("policy promote taints").await.fails(3, "on the whole fleet it trips the disruption guard");
    tainted(&cluster, "n0", &[]).await;
    assert_eq!(replicas.writes("customnoderesources/n"), 2);
}

#[tokio::test]
async fn a_flawed_rollout_is_refused_an_empty_step_waits_and_a_newer_spec_replaces_a_rollout() {
    let (cluster, replicas) = fleet("").await;
    let flawed = [
        (json!({"steps": [{"percent": 101}]}), "spec.rollout.steps[0].percent"),
        (json!({"steps": [{"selector": "pool in"}]}), "spec.rollout.steps[0].selector"),
        (json!({"maxChange": 1}), "unknown field `maxChange`"),
    ];
    for (rollout, message) in flawed {
        cluster.set_spec(LABELS, json!({"settings": {"exclude": "pool"}, "rollout": rollout})).await;
        assert_has(&judged(&cluster, LABELS, "Refused").await, message);
    }
    the_built_in_decides_for(&cluster, "n9", "refused").await;
    cluster.set_spec(LABELS, json!({})).await;

    let apply = apply_unruly(LABELS, "--set mark=one --canary pool=later --canary-wait 0s --canary pool=none");
    cluster.reeve(&apply).await.fails(3, "step 1 of 2 (pool=later) selects no node");
    cluster.reeve("policy promote label-merge").await.fails(3, "--all");
    until("the alert's metric is set", async || replicas.metric("policy_problem").await == 2.0).await;
    cluster.create(NODES, with(node("later"), labels(json!({"pool": "later"})))).await;
    assert_eq!(all_marked(&cluster, 1, "one").await, ["later"]);
    until("it moves on", async || judged(&cluster, LABELS, "NoNodes").await.contains("step 2 of 2")).await;

    cluster.reeve(&apply_unruly(LABELS, "--set mark=two --canary pool=canary")).await.ok();
    assert_eq!(all_marked(&cluster, 2, "two").await, ["n0", "n1"]);
    all_marked(&cluster, 0, "one").await;
    cluster.patch(POLICIES, LABELS, json!({"spec": {"rollout": {"maxFailed": 1}}})).await;
    cluster.reeve(&apply_unruly(LABELS, "--set mark=two --canary pool=canary")).await.ok();
    assert_eq!(cluster.get(POLICIES, LABELS).await["spec"]["rollout"]["maxFailed"], 1);
    // With no flag of its own, an apply keeps the Policy's rollout.
    assert_has(&cluster.reeve(&apply_unruly(LABELS, "--set mark=three")).await.ok(), "until `reeve policy promote");
    cluster.reeve("policy promote label-merge --all").await.ok();
    all_marked(&cluster, 21, "three").await;
    let expected = ["1 Replaced", "2 Superseded", "3 Superseded", "4 Superseded", "5 InForce"];
    assert_eq!(outcomes(&cluster, LABELS).await, expected);
}

#[tokio::test]
async fn each_undoing_is_reported_even_if_the_reply_to_its_write_is_lost() {
    let cluster = Cluster::new().await;
    cluster.pools(10, 0).await;
    cluster.patch(NODES, "n0", labels(json!({"canary": ""}))).await;
    let (controller, proxy) = cluster.controller("").await;
    for count in [1.0, 2.0] {
        proxy.times(1, "PUT status", Fault::DropReply);
        let apply =
            apply_unruly(LABELS, &format!("--set how=trap --set only=canary --set mark={count} --canary canary"));
        cluster.reeve(&apply).await.fails(3, "Undone");
        until("it is counted", async || controller.metric("rollouts_undone_total").await == count).await;
    }
}

#[tokio::test]
async fn a_rollout_is_not_promoted_while_suspended_and_ends_when_its_config_map_goes_bad() {
    let cluster = Cluster::new().await;
    cluster.pools(4, 1).await;
    let (_controller, _) = cluster.controller("").await;
    cluster.create(CONFIG_MAPS, module("mine", &unruly())).await;
    let rollout = json!({"steps": [{"selector": "pool=canary"}]});
    cluster.set_spec(LABELS, json!({"source": {"configMap": {"name": "mine"}}, "rollout": rollout})).await;
    all_marked(&cluster, 1, "unruly").await;
    cluster.reeve("policy suspend label-merge").await.ok();
    cluster.reeve("policy promote label-merge").await.fails(3, "is not promoted: it is suspended");
    assert_has(&cluster.reeve("policy resume label-merge").await.ok(), "decides for 1 of 4 nodes");

    cluster.patch(CONFIG_MAPS, "mine", module("mine", b"junk")).await;
    judged(&cluster, LABELS, "Refused").await;
    all_marked(&cluster, 0, "unruly").await;
    assert_eq!(outcomes(&cluster, LABELS).await, ["1 InForce", "2 Superseded"]);
}

#[tokio::test]
async fn each_kind_goes_through_its_steps_and_is_rolled_back() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(10).await;
    let _replicas = Replicas::start(
        &cluster,
        &format!("{QUICK} --healthz-taint-threshold 1 --healthz-evict-threshold 1 --extender-listen 127.0.0.1:0"),
    )
    .await;
    for kind in Kind::ALL.iter().filter(|kind| kind.unit() == "node").map(|kind| kind.name()) {
        let apply = match kind {
            "gpu-preemption" => apply_unruly(kind, "--set how=decline"),
            _ => apply_unruly(kind, ""),
        };
        assert_has(
            &cluster.reeve(&format!("{apply} --canary 10% --canary 50% --yes")).await.ok(),
            "1 of 10 nodes at step 1 of 2",
        );
        assert_has(&cluster.reeve(&format!("policy promote {kind}")).await.ok(), "5 of 10 nodes at step 2 of 2");
        cluster.reeve(&format!("policy promote {kind}")).await.ok();
        assert_eq!(outcomes(&cluster, kind).await, ["1 Replaced", "2 InForce"]);
        assert_has(&cluster.reeve(&format!("policy rollback {kind}")).await.ok(), &format!("Rolled back to {kind}"));
        assert_eq!(outcomes(&cluster, kind).await, ["1 InForce", "2 RolledBack"]);
    }
}

#[tokio::test]
async fn a_rollback_of_a_refused_spec_keeps_the_revision_in_force() {
    let cluster = Cluster::new().await;
    let (_controller, _) = cluster.controller("").await;
    for ttl in ["1m", "2m"] {
        cluster.reeve(&format!("policy apply builtin:lock-expiry --set ttl={ttl}")).await.ok();
    }
    cluster.set_spec("lock-expiry", json!({"settings": {"ttl": "soon"}})).await;
    judged(&cluster, "lock-expiry", "Refused").await;
    cluster.reeve("policy rollback lock-expiry").await.ok();
    assert_eq!(cluster.get(POLICIES, "lock-expiry").await["status"]["current"]["settings"]["ttl"], "2m");
}

#[tokio::test]
async fn a_percent_takes_another_node_when_its_node_is_deleted() {
    let cluster = Cluster::new().await;
    cluster.pools(10, 0).await;
    let (_controller, _) = cluster.controller("").await;
    cluster.reeve(&apply_unruly(LABELS, "--canary 10%")).await.ok();
    let canary = all_marked(&cluster, 1, "unruly").await.remove(0);
    cluster.delete(NODES, &canary).await;
    cluster.delete(CNRS, &canary).await;
    assert_ne!(all_marked(&cluster, 1, "unruly").await, [canary]);
    assert_has(&judged(&cluster, LABELS, "Paused").await, "decides for 1 of 9 nodes");
}

#[tokio::test]
async fn a_rule_that_runs_out_of_fuel_only_in_a_batch_is_not_undone() {
    let cluster = Cluster::new().await;
    let names = Vec::from_iter((0..125).map(|number| format!("n{number}")));
    cluster.create_all(NODES, names.iter().map(|name| gpu_node(name, 2, 8))).await;
    let (controller, _, extender) = crate::extender::replica(&cluster, "").await;
    let rule = "--set allow=lists.range(80).all(a,lists.range(80).all(b,a+b>=gpu.index-1))";
    cluster.reeve(&format!("policy apply builtin:cel --kind gpu-placement {rule} --canary 100%")).await.ok();
    let answer = extender.filter(&pod("p", 2), &Vec::from_iter(names.iter().map(String::as_str))).await;
    assert_eq!(answer["NodeNames"].as_array().unwrap().len(), 125);
    assert!(controller.decisions("gpu-placement").await >= 125.0, "the batch failed, so each node was asked alone");
    assert_has(&cluster.reeve("policy promote gpu-placement").await.ok(), "is in force");
    assert_eq!(controller.metric("decisions_total{kind=\"gpu-placement\",outcome=\"limit\"").await, 0.0);
}

#[tokio::test]
async fn a_taint_that_the_crd_cannot_hold_fails_the_trial_and_blocks_no_other_taint() {
    let cluster = Cluster::new().await;
    cluster.install(&older_cnr_crd()).await;
    cluster.healthy_nodes(1).await;
    let (_controller, _) = cluster.controller(QUICK).await;
    cluster.reeve(&apply_unruly("taints", "--set how=shared")).await.fails(3, "cannot write the taint shared");
    // A policy from a folder has no trial.
    cluster.write("taints.yaml", "how: shared");
    cluster.write("taints.wasm", unruly());
    tainted(&cluster, "n0", &["unruly"]).await;
    assert_has(&cluster.event("PolicyFailed").await, "cannot write the taint shared");
}

#[tokio::test]
async fn a_trial_that_cannot_run_is_reported_and_runs_again() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), annotations(json!({"gpu": seconds_ago(1)})))).await;
    let (_controller, proxy) = cluster.controller("").await;
    proxy.always("GET /nodes/n", Fault::Status(500));
    cluster.reeve("policy apply builtin:lock-expiry --set ttl=1h").await.fails(1, "cannot run");
    proxy.heal();
    judged(&cluster, "lock-expiry", "Running").await;

    // A passing fault delays a promotion, and does not refuse it.
    cluster.reeve("policy apply builtin:lock-expiry --set ttl=2h --max-changed 0").await.fails(3, "Held");
    proxy.times(1, "GET /nodes/n", Fault::Status(500));
    assert_has(&cluster.reeve("policy promote lock-expiry").await.ok(), "is in force");
}

#[tokio::test]
async fn a_change_of_preemption_is_held_even_while_placement_is_suspended() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 2, 8)).await;
    let _replica = crate::extender::replica(&cluster, "").await;
    cluster.reeve("policy suspend gpu-placement").await.ok();
    cluster.reeve(&apply_unruly("gpu-preemption", "--max-changed 0")).await.fails(3, "Held");
}
