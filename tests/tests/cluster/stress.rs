//! Swaps under stress.

use reeve_tests::api::{CNRS, CONFIG_MAPS, NODES, POLICIES};
use reeve_tests::awaited::{cnrs, judged, marked};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, module, node, policy, seconds_ago, with};
use reeve_tests::process::{apply_unruly, unruly};
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::replicas::BRIEF_LEASE;
use reeve_tests::{assert_has, until};
use serde_json::json;

#[tokio::test]
async fn the_built_in_does_not_stand_in_for_a_first_spec_that_does_not_load() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let registry_down = json!({"source": {"oci": {"reference": format!("{closed}/a:1"), "plainHttp": true}}});
    for (spec, reason) in [(json!({"settings": {"exclde": "secret"}}), "Refused"), (registry_down, "Unavailable")] {
        let cluster = Cluster::new().await;
        cluster.create(POLICIES, policy("label-merge", spec)).await;
        let (controller, _) = cluster.controller("--reap-locks gpu").await;
        judged(&cluster, "label-merge", reason).await;
        cluster.create(NODES, with(node("n"), annotations(json!({"gpu": seconds_ago(400)})))).await;
        cluster.event("LockExpired").await;
        assert_eq!(cluster.count(CNRS).await, 0);
        controller.logs("no label-merge policy is in force").await;
        cluster.set_spec("label-merge", json!({})).await;
        cnrs(&cluster, 1).await;
    }
}

#[tokio::test]
async fn a_replica_that_cannot_load_a_policy_is_not_ready_and_leaves_the_lead_to_one_that_can() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let (first, _) = cluster.controller("").await;
    cluster.reeve(&apply_unruly("label-merge", "")).await.ok();
    first.stop().await;

    let proxy = Proxy::start(&cluster, "unfit").await;
    proxy.always("GET configmaps/reeve-label-merge", Fault::Status(403));
    let unfit = proxy.reeve("controller --listen 127.0.0.1:0").words(BRIEF_LEASE).start();
    unfit.logs("leading").await;
    let readiness = unfit.admin("/readyz").await;
    assert_eq!(readiness.status(), 503);
    assert_has(&readiness.text().await.unwrap(), "label-merge");

    let fit = Proxy::start(&cluster, "fit").await.controller(BRIEF_LEASE).await;
    cluster.create(NODES, node("later")).await;
    marked(&cluster, "later", "unruly").await;
    assert_eq!([fit.metric("leader").await, unfit.metric("leader").await], [1.0, 0.0]);
    proxy.heal();
    unfit.ready().await;
}

#[tokio::test]
async fn a_rollback_happens_once_needs_its_module_first_and_a_second_one_is_ready_again() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let (controller, controllers_proxy) = cluster.controller("").await;
    for mark in ["one", "two"] {
        cluster.reeve(&apply_unruly("label-merge", &format!("--set mark={mark}"))).await.ok();
    }
    let proxy = Proxy::start(&cluster, "operator").await;
    proxy.times(1, "PUT status", Fault::DropReply);
    controllers_proxy.times(1, "PUT status", Fault::DropReply);
    assert_has(&proxy.reeve("policy rollback label-merge").finish().await.ok(), "Rolled back");
    marked(&cluster, "n", "one").await;

    let previous = cluster.get(POLICIES, "label-merge").await["status"]["previous"].take();
    let lost = json!({"digest": "sha256:lost", "source": {"configMap": {"name": "lost"}}});
    cluster.patch(POLICIES, "label-merge/status", json!({"status": {"previous": lost}})).await;
    let interruptions = || controller.log().matches("no decisions are made").count();
    let before = interruptions();
    cluster.reeve("policy rollback label-merge").await.fails(1, "ConfigMap default/lost does not exist");
    assert_eq!(interruptions(), before);
    cluster.patch(POLICIES, "label-merge/status", json!({"status": {"previous": previous}})).await;

    assert_has(&cluster.reeve("policy rollback label-merge").await.ok(), "is in force");
    marked(&cluster, "n", "two").await;
    judged(&cluster, "label-merge", "Running").await;
}

#[tokio::test]
async fn of_eight_specs_in_quick_succession_only_the_last_is_compiled() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let (_controller, proxy) = cluster.controller("").await;
    let first_fetch = proxy.hold("GET configmaps/m0");
    for number in 0..8 {
        let name = format!("m{number}");
        cluster.create(CONFIG_MAPS, module(&name, &[&unruly()[..], &[0, 2, 1, b'a' + number]].concat())).await;
        cluster
            .set_spec("label-merge", json!({"source": {"configMap": {"name": name}}, "settings": {"mark": name}}))
            .await;
        first_fetch.arrival().await;
    }
    first_fetch.open();
    marked(&cluster, "n", "m7").await;
    assert_eq!(proxy.count("POST configmaps"), 2, "beside the backup, each module that compiles gets a copy");
}

/// These are limits that the host sets itself, so a slow machine only stays further below them.
#[tokio::test]
async fn a_restless_policy_gets_at_most_twenty_writes_a_second_and_the_host_keeps_answering() {
    let cluster = Cluster::new().await;
    cluster.pools(200, 0).await;
    cluster.write("label-merge.wasm", unruly());
    let (controller, proxy) = cluster.controller("--watch-timeout 1s").await;
    cnrs(&cluster, 200).await;
    for how in ["waver", "hurry", "print", "trap", "hoard", "slow"] {
        let (before, started, logged) = (proxy.writes(""), std::time::Instant::now(), controller.log().len());
        cluster.write("label-merge.yaml", format!("how: {how}"));
        let watches = proxy.count("WATCH /nodes");
        until("five seconds have passed", async || {
            assert_eq!(controller.admin("/readyz").await.status(), 200, "{how}");
            proxy.count("WATCH /nodes") > watches + 5
        })
        .await;
        let (writes, seconds) = (proxy.writes("") - before, started.elapsed().as_secs_f64());
        // A new revision may write once to each node.
        assert!(writes as f64 <= 200.0 + 20.0 * seconds, "{how}: {writes} writes in {seconds} s");
        assert!(((controller.log().len() - logged) as f64) < 50_000.0 * seconds, "{how} floods the log");
    }
    assert!(controller.decisions("label-merge").await > 1200.0 && controller.memory("VmHWM") < 1024.0);
}
