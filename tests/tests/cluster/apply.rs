//! What `plan` prints, and what `apply` checks before it writes.

use futures::future::join_all;
use reeve_tests::api::{CONFIG_MAPS, POLICIES};
use reeve_tests::awaited::{all_marked, cnrs, judged};
use reeve_tests::cluster::Cluster;
use reeve_tests::process::{Finished, apply_unruly, component, reeve, unruly};
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::{assert_has, until};
use serde_json::json;

/// Runs reeve on a terminal, with `typed` as what the user types. All that it prints is in `out`.
async fn at_a_terminal(cluster: &Cluster, arguments: &str, typed: &str) -> Finished {
    let script = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    cluster.run("python3").arg("-c").arg(script).arg(reeve()).words(arguments).input(typed).finish().await
}

#[tokio::test]
async fn a_plan_groups_its_lines_and_tells_a_pipeline_whether_it_is_within_a_bound() {
    let cluster = Cluster::new().await;
    cluster.pools(200, 20).await;
    let (_controller, _) = cluster.controller("").await;
    cnrs(&cluster, 200).await;
    let plan =
        async |more: &str| cluster.reeve(&format!("policy plan {} {more}", component("tests/guests/unruly"))).await;

    let grouped = plan("--kind label-merge --set how=drop").await.fails(3, "would change");
    assert_has(&grouped, "  removes `pool` on 200 nodes: n0, n1, n10, …\n");
    assert!(grouped.lines().count() < 10, "{grouped}");
    assert!(plan("--kind label-merge --set how=drop --all").await.out.lines().count() > 200);
    plan("--kind label-merge --set how=drop --max-changed 199").await.fails(3, "200 nodes, past --max-changed 199");
    plan("--kind label-merge --set how=drop --max-changed 100%").await.ok();
    let failing = plan("--kind label-merge --set how=trap --max-changed 100%").await.fails(3, "fails on 200 nodes");
    assert_has(&failing, "Failures:\n  fails on 200 nodes: n0, n1, n10, … (it trapped");
    assert!(!failing.contains("Changes"), "{failing}");
    let at_a_time = plan("--kind label-merge --set how=waver --now 1970-01-01T00:00:01Z -o json").await.out;
    assert_has(&at_a_time, "\"candidate\": \"1000000000\"");

    let unchanged = cluster.reeve("policy plan builtin:gpu-preemption").await.ok();
    assert_has(&unchanged, "Of 200 nodes, it changes 0 and fails on 0");
    for (kind, change) in
        [("lock-expiry", "a made-up lock"), ("pod-order", "a made-up Allocate"), ("gpu-placement", "a made-up pod")]
    {
        assert_has(&plan(&format!("--kind {kind}")).await.fails(3, "would change"), change);
        assert_has(&cluster.reeve(&format!("policy plan builtin:{kind}")).await.ok(), "Of 200 nodes, it changes 0");
    }
}

#[tokio::test]
async fn at_a_terminal_it_shows_the_plan_and_asks() {
    let cluster = Cluster::new().await;
    cluster.pools(3, 0).await;
    let (_controller, _) = cluster.controller("").await;
    let declined = at_a_terminal(&cluster, &apply_unruly("label-merge", ""), "\n").await;
    assert_has(&declined.out, "adds `first` on 3 nodes");
    assert_eq!((declined.code, cluster.count(POLICIES).await), (3, 0));
    at_a_terminal(&cluster, &apply_unruly("label-merge", "--set mark=asked"), "y\n").await.ok();
    all_marked(&cluster, 3, "asked").await;
    let unasked = at_a_terminal(&cluster, &apply_unruly("label-merge", "--set mark=yes --yes"), "n\n").await.ok();
    assert!(unasked.contains("is in force") && !unasked.contains("Apply it?"), "{unasked}");
}

#[tokio::test]
async fn a_yes_approves_one_revision_past_the_default_hold_and_no_further() {
    let cluster = Cluster::new().await;
    cluster.pools(3, 0).await;
    let (_controller, _) = cluster.controller("").await;
    cluster.reeve(&apply_unruly("label-merge", "--set mark=one")).await.ok();
    all_marked(&cluster, 3, "one").await;
    cluster.reeve(&apply_unruly("label-merge", "--set mark=two")).await.fails(3, "would take something away on 3 of 3");
    cluster.reeve(&apply_unruly("label-merge", "--set mark=two --yes")).await.ok();
    all_marked(&cluster, 3, "two").await;
    cluster.reeve(&apply_unruly("label-merge", "--set mark=three")).await.fails(3, "Held");
    let asked = at_a_terminal(&cluster, &apply_unruly("label-merge", "--set mark=four"), "y\n").await.ok();
    assert_has(&asked, "held until you approve it: it would take something away");
    all_marked(&cluster, 3, "four").await;

    cluster.reeve("policy suspend label-merge").await.ok();
    cluster.reeve(&apply_unruly("label-merge", "--set mark=fix --yes")).await.fails(3, "Suspended");
    cluster.reeve("policy resume label-merge").await.ok();
    all_marked(&cluster, 3, "fix").await;

    assert_has(&cluster.reeve(&apply_unruly("label-merge", "--set mark=five --yes --canary 1%")).await.ok(), "1 of 3");
    cluster
        .reeve(&apply_unruly("label-merge", "--set mark=six --yes --max-changed 1"))
        .await
        .fails(3, "past maxChanged");
}

#[tokio::test]
async fn each_flag_changes_only_its_own_field_of_the_rollout() {
    let cluster = Cluster::new().await;
    cluster.pools(2, 1).await;
    let (_controller, _) = cluster.controller("").await;
    let mut rollout = json!({"maxChanged": 5, "maxFailed": 1, "steps": [{"percent": 10}]});
    cluster.set_spec("taints", json!({"rollout": rollout})).await;
    for (flag, field, value) in
        [("--canary 50%", "steps", json!([{"percent": 50}])), ("--max-changed 7", "maxChanged", json!(7))]
    {
        cluster.reeve(&format!("policy apply builtin:taints {flag}")).await.ok();
        rollout[field] = value;
        assert_eq!(cluster.get(POLICIES, "taints").await["spec"]["rollout"], rollout);
    }
}

#[tokio::test]
async fn failing_cases_stop_it_with_or_without_a_terminal() {
    let cluster = Cluster::new().await;
    cluster.pools(1, 0).await;
    let (_controller, _) = cluster.controller("").await;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("policy.wasm"), unruly()).unwrap();
    std::fs::write(folder.path().join("cases.yaml"), "kind: label-merge\ncases: [{name: a, expect: {set: {}}}]")
        .unwrap();
    let apply = format!("policy apply {} --kind label-merge", folder.path().display());

    for flags in ["", "--yes", "--dry-run"] {
        let printed =
            cluster.reeve(&format!("{apply} {flags}")).await.fails(3, "nothing is applied: 1 of 1 case failed");
        assert_eq!(printed, "");
    }
    assert_eq!(at_a_terminal(&cluster, &apply, "y\n").await.code, 3);
    assert_eq!(cluster.count(POLICIES).await, 0);

    for (flags, message) in
        [("--canary 0%", "from 1 to 100"), ("--canary 25", "write 25%"), ("--max-changed 101%", "0% to 100%")]
    {
        cluster.reeve(&format!("{apply} {flags}")).await.fails(2, message);
    }
}

#[tokio::test]
async fn of_three_applies_at_once_the_last_to_write_wins_and_keeps_its_upload() {
    let cluster = Cluster::new().await;
    let (_controller, _) = cluster.controller("").await;
    for round in 0..3 {
        // Each module ends in a custom section of its own, so each has its own upload.
        let module = |number: u8| {
            cluster.write(&format!(".{number}.wasm"), [unruly(), vec![0, 3, 1, b'n', round * 3 + number]].concat())
        };
        let applies = [0, 1, 2].map(|number| format!("policy apply {} --kind label-merge", module(number)));
        let finished = join_all(applies.iter().map(|apply| cluster.reeve(apply))).await;
        assert!(finished.iter().any(|apply| apply.code == 0));
        judged(&cluster, "label-merge", "Running").await;
        let winner = cluster.get(POLICIES, "label-merge").await["spec"]["source"]["configMap"]["name"].take();
        let uploads = async || cluster.list(&format!("{CONFIG_MAPS}?labelSelector=reeve.dev/upload-of")).await;
        until("only its upload is left", async || {
            uploads().await.iter().map(|upload| &upload["metadata"]["name"]).eq([&winner])
        })
        .await;
    }
}

#[tokio::test]
async fn large_settings_go_in_force_again_and_again_and_those_past_the_limit_are_refused() {
    let cluster = Cluster::new().await;
    let (_controller, _) = cluster.controller("").await;
    let set = async |number: usize, kibibytes: usize| {
        let settings = json!({"exclude": format!("{number}{}", "a".repeat(kibibytes << 10))});
        cluster.set_spec("label-merge", json!({"settings": settings})).await;
    };
    for number in 0..12 {
        set(number, 127).await;
        judged(&cluster, "label-merge", "Running").await;
    }
    for kibibytes in [140, 600] {
        set(0, kibibytes).await;
        assert_has(&judged(&cluster, "label-merge", "Refused").await, "past the limit of 128 KiB");
    }
    let half = "a".repeat(70 << 10);
    let apply = format!("policy apply builtin:label-merge --set exclude={half} --set include={half}");
    cluster.reeve(&apply).await.fails(3, "past the limit of 128 KiB");
}

#[tokio::test]
async fn a_denied_write_is_not_taken_for_an_old_crd_and_an_upload_need_not_get_its_owner() {
    let cluster = Cluster::new().await;
    let (_controller, _) = cluster.controller("").await;
    let user = Proxy::start(&cluster, "user").await;
    user.times(1, "POST policies", Fault::Reply(400, json!({"message": "a webhook says no"})));
    let denied = user.reeve("policy apply builtin:taints").finish().await;
    assert!(!denied.err.contains("reeve crds"));
    denied.fails(1, "a webhook says no");
    user.always("PATCH configmaps", Fault::Status(403));
    user.reeve(&apply_unruly("label-merge", "")).finish().await.fails(0, "will not be deleted");
}

#[tokio::test]
async fn a_plan_for_taints_that_are_off_reads_no_cnrs() {
    let cluster = Cluster::new().await;
    cluster.pools(1, 0).await;
    let user = Proxy::start(&cluster, "user").await;
    assert_has(&user.reeve("policy plan builtin:taints").finish().await.ok(), "--healthz-enabled");
    assert_eq!(user.count("customnoderesources"), 0);
}
