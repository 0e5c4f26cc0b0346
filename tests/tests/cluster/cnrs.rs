use reeve_tests::api::{CNRS, CRDS, NODES};
use reeve_tests::awaited::{labelled, marked};
use reeve_tests::cluster::{CNR_CRD, Cluster, cnr_crds, minimal_cnr_crd};
use reeve_tests::objects::{cnr, labels, node, with};
use reeve_tests::process::{Run, reeve, unruly};
use reeve_tests::proxy::{Fault, Proxy, kubeconfig_for};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

#[tokio::test]
async fn a_cnr_follows_its_node_and_keeps_what_others_wrote_on_every_crd() {
    for crd in cnr_crds() {
        let cluster = Cluster::new().await;
        cluster.install(&crd).await;
        let (controller, proxy) = cluster.controller("").await;
        let create = proxy.hold("POST customnoderesources");
        let owner = cluster.create(NODES, with(node("n"), labels(json!({"a": ""})))).await;

        // Katalyst's agent gets there just before us.
        create.arrival().await;
        let spec = json!({"nodeResourceProperties": [{"propertyName": "numa", "propertyQuantity": 2}]});
        let theirs = json!({"metadata": {"labels": {"agent": "v2"}, "annotations": {"note": "kept"}}, "spec": spec});
        cluster.create(CNRS, with(cnr("n"), theirs)).await;
        let status =
            cluster.patch(CNRS, "n/status", json!({"status": {"topologyPolicy": "None"}})).await["status"].take();
        create.open();
        labelled(&cluster, "n", json!({"a": "", "agent": "v2"})).await;

        cluster.patch(NODES, "n", labels(json!({"a": null, "b": ""}))).await;
        let followed = labelled(&cluster, "n", json!({"b": "", "agent": "v2"})).await;
        assert_eq!((&followed["spec"], &followed["status"]), (&spec, &status));
        assert_eq!(followed["metadata"]["annotations"], json!({"note": "kept", "reeve.dev/copied-labels": "b"}));
        let reference = json!({
            "apiVersion": "v1", "kind": "Node", "name": "n", "uid": owner["metadata"]["uid"],
            "controller": true, "blockOwnerDeletion": true,
        });
        assert_eq!(followed["metadata"]["ownerReferences"], json!([reference]));

        cluster.delete(CNRS, "n").await;
        labelled(&cluster, "n", json!({"b": ""})).await;
        cluster.delete(NODES, "n").await;
        let uid = cluster.create(NODES, node("n")).await["metadata"]["uid"].take();
        let adopted =
            cluster.when(CNRS, "n", "has its new owner", |it| it["metadata"]["ownerReferences"][0]["uid"] == uid).await;
        assert_eq!(adopted["metadata"]["ownerReferences"].as_array().unwrap().len(), 1);
        controller.stop().await;
    }
}

#[tokio::test]
async fn twelve_hundred_nodes_converge_with_one_write_each_and_a_restart_writes_nothing() {
    let cluster = Cluster::new().await;
    let nodes = (0..1200).map(|number| with(node(&format!("n{number}")), labels(json!({"pool": "batch"}))));
    cluster.create_all(NODES, nodes).await;
    for expected in [1200, 0] {
        let (controller, proxy) = cluster.controller("").await;
        until("all have a CNR", async || cluster.count(CNRS).await == 1200).await;
        controller.settled("label-merge", 1200.0).await;
        controller.stop().await;
        assert_eq!(proxy.writes(""), expected);
    }
}

#[tokio::test]
async fn an_orphan_is_swept_only_after_a_live_404_and_a_selector_leaves_other_nodes_alone() {
    let cluster = Cluster::new().await;
    cluster.create_all(NODES, [with(node("in"), labels(json!({"pool": "a"}))), node("out"), node("bare")]).await;
    cluster.create_all(CNRS, [cnr("orphan"), cnr("out")]).await;
    let proxy = Proxy::start(&cluster, "reeve").await;
    // The last is a 404 that names no object, as a load balancer's would.
    let codes = [403, 500, 401, 404];
    codes.iter().for_each(|code| proxy.times(1, "GET nodes/orphan", Fault::Status(*code)));
    let truthful = proxy.hold("GET nodes/orphan");
    let _controller = cluster.controller_behind(&proxy, "--label-selector pool=a --sweep-period 100ms").await;
    truthful.arrival().await;
    assert_eq!(proxy.count("DELETE"), 0);
    truthful.open();
    cluster.when(CNRS, "orphan", "is gone", Value::is_null).await;
    labelled(&cluster, "in", json!({"pool": "a"})).await;
    assert_eq!((cluster.count(CNRS).await, proxy.writes("customnoderesources")), (2, 2));
    assert_eq!(proxy.count("nodes/orphan resourceVersion"), 0);
}

#[tokio::test]
async fn copied_labels_go_when_a_node_leaves_the_selector() {
    let cluster = Cluster::new().await;
    cluster
        .create_all(
            NODES,
            ["live", "meanwhile"].map(|name| with(node(name), labels(json!({"pool": "batch", "a": "b"})))),
        )
        .await;
    let (controller, _) = cluster.controller("--label-selector pool=batch").await;
    for name in ["live", "meanwhile"] {
        labelled(&cluster, name, json!({"pool": "batch", "a": "b"})).await;
        cluster.patch(CNRS, name, labels(json!({"theirs": "kept"}))).await;
    }
    cluster.patch(NODES, "live", labels(json!({"pool": null}))).await;
    labelled(&cluster, "live", json!({"theirs": "kept"})).await;
    controller.stop().await;
    cluster.patch(NODES, "meanwhile", labels(json!({"pool": "other"}))).await;
    let (_controller, _) = cluster.controller("--label-selector pool=batch").await;
    labelled(&cluster, "meanwhile", json!({"theirs": "kept"})).await;
}

#[tokio::test]
async fn five_thousand_long_labels_are_copied_and_pruned_and_a_refused_cnr_gets_an_event() {
    let cluster = Cluster::new().await;
    let key = |number: usize| format!("example.com/{number:0>50}");
    let all = |from| Value::from_iter((from..5000).map(|number| (key(number), "v")));
    cluster.create(NODES, with(node("n"), labels(all(0)))).await;
    let (_controller, proxy) = cluster.controller("").await;
    labelled(&cluster, "n", all(0)).await;
    cluster.patch(NODES, "n", labels(json!({key(0): null}))).await;
    labelled(&cluster, "n", all(1)).await;

    proxy.always("POST customnoderesources", Fault::Status(422));
    cluster.create(NODES, node("refused")).await;
    assert_has(&cluster.event("CnrRefused").await, "422");
}

#[tokio::test]
async fn the_sweep_spares_a_cnr_that_a_new_node_adopts_meanwhile() {
    let cluster = Cluster::new().await;
    let uid = cluster.create(CNRS, cnr("n")).await["metadata"]["uid"].take();
    let proxy = Proxy::start(&cluster, "reeve").await;
    let delete = proxy.hold("DELETE");
    let controller = cluster.controller_behind(&proxy, "").await;
    delete.arrival().await;
    cluster.create(NODES, with(node("n"), labels(json!({"a": "b"})))).await;
    labelled(&cluster, "n", json!({"a": "b"})).await;
    delete.open();
    controller.logs("is kept until the next sweep").await;
    assert_eq!(cluster.get(CNRS, "n").await["metadata"]["uid"], uid);
}

#[tokio::test]
async fn a_node_deleted_while_the_watch_is_gone_is_forgotten_after_the_relist() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), labels(json!({"a": "b"})))).await;
    let (_controller, proxy) = cluster.controller("--sweep-period 100ms").await;
    labelled(&cluster, "n", json!({"a": "b"})).await;
    proxy.times(1, "WATCH /nodes", Fault::Gone);
    let relist = proxy.hold("GET /nodes?limit");
    proxy.cut_watches("/nodes");
    relist.arrival().await;
    cluster.delete(NODES, "n").await;
    relist.open();
    cluster.when(CNRS, "n", "is gone", Value::is_null).await;
}

#[tokio::test]
async fn a_mute_watch_is_replaced_and_an_unanswered_request_times_out() {
    let cluster = Cluster::new().await;
    let (_controller, proxy) = cluster.controller("--watch-timeout 1s --request-timeout 2s").await;
    proxy.mute_watches("/nodes");
    proxy.times(1, "POST customnoderesources", Fault::Hang);
    cluster.create(NODES, with(node("n"), labels(json!({"a": "b"})))).await;
    labelled(&cluster, "n", json!({"a": "b"})).await;
}

#[tokio::test]
async fn writes_back_off_and_name_a_writer_that_keeps_undoing_them() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), labels(json!({"a": "ours"})))).await;
    let (_controller, _) = cluster.controller("").await;
    let rival = async {
        loop {
            labelled(&cluster, "n", json!({"a": "ours"})).await;
            cluster.patch(CNRS, "n?fieldManager=rival", labels(json!({"a": "theirs"}))).await;
        }
    };
    tokio::select! {
        () = rival => {}
        message = cluster.event("WriteUndone") => assert_has(&message, "rival"),
    }
    labelled(&cluster, "n", json!({"a": "ours"})).await;
}

#[tokio::test]
async fn a_dry_run_says_what_it_would_write_and_writes_nothing() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    cluster.create_all(CNRS, [cnr("orphan")]).await;
    let flags = "--dry-run --leader-elect=true --healthz-enabled --healthz-unhealthy-period 0s";
    let (controller, proxy) = cluster.controller(flags).await;
    controller.logs("would create").await;
    controller.logs("would delete").await;
    cluster.create(CNRS, cnr("n")).await;
    controller.logs("node.kubernetes.io/unschedulable").await;
    assert_eq!(controller.admin("/healthz").await.status(), 200);
    controller.stop().await;
    assert_eq!(proxy.writes(""), 0);
}

#[tokio::test]
async fn without_the_crds_it_is_ready_and_picks_them_up_when_they_appear() {
    let cluster = Cluster::new().await;
    for crd in [CNR_CRD, "policies.reeve.dev"] {
        cluster.delete(CRDS, crd).await;
        cluster.when(CRDS, crd, "is gone", Value::is_null).await;
    }
    cluster.create(NODES, with(node("n"), labels(json!({"a": "b", "c": "d"})))).await;
    let (controller, _) = cluster.controller("--healthz-enabled").await;
    controller.logs("no CRD for customnoderesources").await;
    controller.logs("no CRD for policies").await;
    cluster.reeve("status").await.ok();
    cluster.reeve("policy apply builtin:taints").await.fails(1, "reeve crds");

    cluster.apply(&cluster.reeve("crds --cnr").await.ok()).await;
    cluster.install(&minimal_cnr_crd()).await;
    labelled(&cluster, "n", json!({"a": "b", "c": "d"})).await;
    cluster.reeve("policy apply builtin:label-merge --set exclude=c").await.ok();
    labelled(&cluster, "n", json!({"a": "b"})).await;
}

#[tokio::test]
async fn a_rotated_token_file_needs_no_restart_and_a_401_deletes_nothing() {
    let cluster = Cluster::new().await;
    let kubectl = async |arguments: &str| cluster.run("kubectl").words(arguments).finish().await.ok();
    kubectl("create clusterrolebinding rotation --clusterrole cluster-admin --serviceaccount default:default").await;
    kubectl("create secret generic first").await;
    let token = cluster
        .write("token", kubectl("create token default --bound-object-kind Secret --bound-object-name first").await);
    let server = json!({"server": cluster.url, "certificate-authority": cluster.folder.join("ca.crt")});
    let kubeconfig = cluster.write("kubeconfig", kubeconfig_for(server, json!({"tokenFile": token})));
    cluster.create(NODES, with(node("n"), labels(json!({"a": "1"})))).await;
    let flags = "controller --leader-elect=false --listen 127.0.0.1:0 --watch-timeout 1s --sweep-period 100ms";
    let controller = Run::new(reeve()).env("KUBECONFIG", kubeconfig).words(flags).start();
    let uid = labelled(&cluster, "n", json!({"a": "1"})).await["metadata"]["uid"].take();

    kubectl("delete secret first").await;
    controller.logs("answered 401").await;
    cluster.write("token", kubectl("create token default").await);
    cluster.patch(NODES, "n", labels(json!({"a": "2"}))).await;
    assert_eq!(labelled(&cluster, "n", json!({"a": "2"})).await["metadata"]["uid"], uid);
}

#[tokio::test]
async fn a_failing_merge_holds_back_the_labels_but_not_the_cnr_or_its_owner() {
    let cluster = Cluster::new().await;
    cluster.write("label-merge.wasm", unruly());
    cluster.write("label-merge.yaml", "{how: trap, only: broken}");
    cluster.create(CNRS, with(cnr("adopted"), labels(json!({"theirs": "x"})))).await;
    cluster.create_all(NODES, ["new", "adopted"].map(|name| with(node(name), labels(json!({"broken": ""}))))).await;
    let (_controller, _) = cluster.controller("").await;
    for (name, kept) in [("new", Value::Null), ("adopted", json!({"theirs": "x"}))] {
        let uid = cluster.get(NODES, name).await["metadata"]["uid"].take();
        let cnr =
            cluster.when(CNRS, name, "has its owner", |it| it["metadata"]["ownerReferences"][0]["uid"] == uid).await;
        assert_eq!(cnr["metadata"]["labels"], kept);
    }
    cluster.patch(NODES, "new", labels(json!({"broken": null}))).await;
    marked(&cluster, "new", "unruly").await;
}
