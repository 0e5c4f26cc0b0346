//! The preempt verb, called as the scheduler calls it.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{
    ALLOCATION, across, annotations, gpu_node, name, node, on, pod, shares, tenant, with, with_priority,
};
use reeve_tests::process::{Extender, apply_unruly};
use reeve_tests::until;
use serde_json::{Value, json};

use crate::extender::replica;

/// The node `n`, whose two GPUs of 24 are full, and a pod there with no GPU memory.
async fn full_node() -> Cluster {
    let cluster = Cluster::new().await;
    cluster.priority_classes().await;
    cluster.create_all(NODES, [gpu_node("n", 2, 24), node("plain")]).await;
    let tenants = [("a", 0, 0), ("b", 0, 0), ("c", 1, 0), ("d", 1, 5)];
    cluster
        .create_all(PODS, tenants.map(|(name, gpu, priority)| with_priority(priority, tenant(name, "n", gpu, 12))))
        .await;
    cluster.create(PODS, on("n", pod("web", 0))).await;
    cluster
}

/// The names of the victims on `n`, with the violations; None if the node is left out.
async fn victims(cluster: &Cluster, extender: &Extender, pod: &Value, proposed: &[&str]) -> Option<(String, Value)> {
    let pods = cluster.list(PODS).await;
    let proposed = || pods.iter().filter(|pod| proposed.contains(&name(pod)));
    let by_uid = json!({"Pods": Value::from_iter(proposed().map(|it| json!({"UID": it["metadata"]["uid"]})))});
    let answer =
        extender.call("preempt", json!({"Pod": pod, "NodeNameToMetaVictims": {"n": by_uid, "plain": by_uid}})).await;
    let whole = json!({"n": {"Pods": Value::from_iter(proposed().cloned())}});
    let same =
        extender.call("preempt", json!({"Pod": pod, "NodeNameToMetaVictims": null, "NodeNameToVictims": whole})).await;
    assert_eq!(answer, same);
    let victims = answer["NodeNameToMetaVictims"].get("n")?;
    let is_named =
        |pod: &&Value| victims["Pods"].as_array().unwrap().iter().any(|it| it["UID"] == pod["metadata"]["uid"]);
    Some((Vec::from_iter(pods.iter().filter(is_named).map(name)).join(" "), victims["NumPDBViolations"].clone()))
}

#[tokio::test]
async fn the_victims_free_whole_gpus_rank_lower_and_keep_what_the_scheduler_wants_for_other_reasons() {
    let cluster = full_node().await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    let answer =
        async |priority, pod, proposed| victims(&cluster, &extender, &with_priority(priority, pod), proposed).await;
    assert_eq!(answer(10, pod("p", 24), &["a", "c", "web"]).await, Some(("a b web".into(), json!(0))));
    assert_eq!(answer(10, pod("p", 24), &[]).await, Some(("a b".into(), json!(0))));
    assert_eq!(answer(10, across(2, pod("p", 24)), &["a", "b"]).await.unwrap().0.split(' ').next_back(), Some("c"));
    assert_eq!(answer(5, across(2, pod("p", 48)), &["a", "web"]).await, None, "d has its priority");
    assert_eq!(answer(10, pod("p", 12), &["c"]).await, Some(("c".into(), json!(0))));
    assert_eq!(answer(0, pod("p", 12), &["web"]).await, None);

    // This policy wants every pod of the last GPU.
    cluster.reeve(&apply_unruly("gpu-preemption", "")).await.ok();
    assert_eq!(answer(10, pod("p", 24), &["a"]).await.unwrap().0, "c d");
    assert_eq!(answer(5, pod("p", 24), &["a"]).await, None);
    cluster.reeve("policy rollback gpu-preemption").await.ok();
    cluster.reeve(&apply_unruly("gpu-placement", "--set how=decline --yes")).await.ok();
    assert_eq!(answer(10, pod("p", 24), &["a"]).await, None, "it could not be placed afterwards");
}

#[tokio::test]
async fn while_the_victims_go_no_further_pod_is_named_and_their_room_is_kept_for_the_nominated_pod() {
    let cluster = full_node().await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    let urgent = cluster.create(PODS, with_priority(5, pod("urgent", 24))).await;
    cluster.run("kubectl").words("delete pod c d --wait=false").finish().await.ok();
    let second = with_priority(10, pod("second", 24));
    let named = async |proposed| victims(&cluster, &extender, &second, proposed).await.map(|(names, _)| names);
    let proposal = json!({"Pod": second, "NodeNameToMetaVictims": {"n": {}}});
    let going =
        [cluster.get(PODS, "c").await, cluster.get(PODS, "d").await].map(|pod| json!({"UID": pod["metadata"]["uid"]}));
    until("it sees them go", async || {
        let answer = extender.call("preempt", proposal.clone()).await;
        answer["NodeNameToMetaVictims"]["n"]["Pods"]
            .as_array()
            .is_some_and(|pods| going.iter().all(|it| pods.contains(it)))
    })
    .await;
    assert_eq!(named(&["a", "c"]).await.unwrap(), "c d");

    cluster.patch(PODS, "urgent/status", json!({"status": {"nominatedNodeName": "n"}})).await;
    for gone in ["c", "d"] {
        cluster.delete(PODS, gone).await;
    }
    let passes = async |pod: &Value| extender.filter(pod, &["n"]).await["NodeNames"] == json!(["n"]);
    until("the room is free", async || {
        extender.call("prioritize", json!({"Pod": second, "NodeNames": ["n"]})).await[0]["Score"] != 0
    })
    .await;
    let small = cluster.create(PODS, with_priority(5, pod("small", 2))).await;
    until("it is kept", async || !passes(&small).await).await;
    reeve_tests::assert_has(&extender.bind(&small, "n").await, "does not fit");
    assert!(passes(&second).await && passes(&urgent).await);
    assert_eq!(extender.bind(&urgent, "n").await, "");
    assert_eq!(shares(&cluster.get(PODS, "urgent").await), [("1".into(), 24)].into());
}

#[tokio::test]
async fn a_victim_on_two_gpus_spares_others_one_that_is_going_spares_other_nodes_and_a_dry_run_names_none() {
    let cluster = Cluster::new().await;
    cluster.priority_classes().await;
    cluster.create_all(NODES, [gpu_node("n", 2, 24), gpu_node("other", 2, 12)]).await;
    let both = with(tenant("both", "n", 0, 24), annotations(json!({ALLOCATION: r#"{"0":{"0":12,"1":12}}"#})));
    let others = [tenant("x", "other", 0, 12), tenant("y", "other", 1, 12), with_priority(10, tenant("b", "n", 1, 12))];
    cluster.create_all(PODS, [tenant("a", "n", 0, 12), both].into_iter().chain(others)).await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    let urgent = with_priority(10, across(2, pod("p", 24)));
    assert_eq!(victims(&cluster, &extender, &urgent, &["a"]).await.unwrap().0, "both");
    let (_dry, _, dry_extender) = replica(&cluster, "--dry-run").await;
    assert_eq!(victims(&cluster, &dry_extender, &urgent, &["a"]).await, None);

    let nodes = async || {
        let ask = json!({"Pod": urgent, "NodeNameToMetaVictims": {"n": {}, "other": {}}});
        Vec::from_iter(
            extender.call("preempt", ask).await["NodeNameToMetaVictims"].as_object().unwrap().keys().cloned(),
        )
    };
    assert_eq!(nodes().await, ["n", "other"]);
    cluster.run("kubectl").words("delete pod both --wait=false").finish().await.ok();
    until("only that node is left", async || nodes().await == ["n"]).await;
}

#[tokio::test]
async fn the_victims_come_highest_first_with_the_true_count_of_broken_budgets() {
    let cluster = full_node().await;
    cluster.create(PODS, with_priority(5, on("n", pod("api", 0)))).await;
    for pod in ["a", "c", "web"] {
        cluster.patch(PODS, pod, json!({"metadata": {"labels": {"kept": "yes"}}})).await;
    }
    crate::preemption_scheduled::forbid_the_loss_of(&cluster, json!({"kept": "yes"})).await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    let uid = async |pod| json!({"UID": cluster.get(PODS, pod).await["metadata"]["uid"]});
    let proposed = [uid("web").await, uid("api").await, uid("c").await];
    let ask = json!({"Pod": with_priority(10, pod("p", 24)), "NodeNameToMetaVictims": {"n": {"Pods": proposed}}});
    let victims = [uid("api").await, uid("a").await, uid("b").await, uid("web").await];
    assert_eq!(
        extender.call("preempt", ask).await["NodeNameToMetaVictims"]["n"],
        json!({"Pods": victims, "NumPDBViolations": 2})
    );
}
