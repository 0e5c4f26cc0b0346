//! Policies from a folder and from ConfigMaps.

use std::io::Write;
use std::os::unix::fs::symlink;

use reeve_tests::api::{CNRS, CONFIG_MAPS, NODES, POLICIES};
use reeve_tests::awaited::{judged, labelled, marked};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, labels, module, name, node, policy, seconds_ago, with};
use reeve_tests::process::{component, unruly};
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

#[tokio::test]
async fn a_file_dropped_into_the_folder_is_swapped_in_and_junk_is_refused_while_the_last_goes_on() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let (controller, _) = cluster.controller("").await;
    let (bytes, mut file) = (unruly(), std::fs::File::create(cluster.scratch().join("label-merge.wasm")).unwrap());
    bytes.chunks(bytes.len() / 2).for_each(|half| file.write_all(half).unwrap());
    drop(file);
    marked(&cluster, "n", "unruly").await;

    cluster.write("policy.wasm", unruly());
    controller.logs("named KIND.wasm").await;
    cluster.write("label-merge.wasm", "junk");
    controller.logs("label-merge.wasm: it is not WebAssembly").await;
    cluster.create(NODES, node("later")).await;
    marked(&cluster, "later", "unruly").await;
    assert_eq!(controller.metric("policy_problem").await, 1.0);
    until("list says so", async || cluster.reeve("policy list").await.ok().contains("not WebAssembly")).await;
    cluster.reeve("policy apply builtin:label-merge").await.fails(3, "Overridden");

    std::fs::remove_file(cluster.scratch().join("label-merge.wasm")).unwrap();
    labelled(&cluster, "n", Value::Null).await;
    judged(&cluster, "label-merge", "Running").await;
}

#[tokio::test]
async fn junk_at_the_start_stops_its_own_kind_and_no_other() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), annotations(json!({"gpu": seconds_ago(400)})))).await;
    cluster.write("label-merge.yaml", "prune: maybe");
    let controller = cluster.start_controller(&Proxy::start(&cluster, "reeve").await, "--reap-locks gpu");
    controller.logs("must be true or false").await;
    cluster.event("LockExpired").await;
    assert_eq!(cluster.count(CNRS).await, 0, "the built-in must not stand in");
    assert_eq!(controller.admin("/readyz").await.status(), 503);
    cluster.write("label-merge.yaml", "\u{feff}prune: true\r\n");
    until("the CNR is made", async || cluster.count(CNRS).await == 1).await;
    controller.ready().await;
}

#[tokio::test]
async fn each_swap_of_a_mounted_config_maps_link_is_one_reload() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let folder = cluster.scratch();
    let mount = |mark: &str| {
        std::fs::create_dir(folder.join(format!("..{mark}"))).unwrap();
        cluster.write(&format!("..{mark}/label-merge.wasm"), unruly());
        cluster.write(&format!("..{mark}/label-merge.yaml"), format!("mark: {mark}"));
        symlink(format!("..{mark}"), folder.join("..data_tmp")).unwrap();
        std::fs::rename(folder.join("..data_tmp"), folder.join("..data")).unwrap();
    };
    mount("one");
    ["label-merge.wasm", "label-merge.yaml"]
        .iter()
        .for_each(|it| symlink(format!("..data/{it}"), folder.join(it)).unwrap());
    let (controller, _) = cluster.controller("").await;
    marked(&cluster, "n", "one").await;
    for (last, mark) in [("one", "two"), ("two", "three")] {
        mount(mark);
        std::fs::remove_dir_all(folder.join(format!("..{last}"))).unwrap();
        marked(&cluster, "n", mark).await;
    }
    let log = controller.log();
    assert_eq!((log.matches("is in force kind=label-merge").count(), log.matches("refused").count()), (3, 0), "{log}");
}

#[tokio::test]
async fn the_last_good_revision_outlives_its_config_map_and_a_restart() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), labels(json!({"never": "copied"})))).await;
    let spec = json!({"source": {"configMap": {"name": "source"}}, "settings": {"mark": 7}});
    cluster.create(CONFIG_MAPS, module("source", &unruly())).await;
    cluster.create(POLICIES, policy("label-merge", spec)).await;
    let (controller, proxy) = cluster.controller("").await;
    cluster
        .run("kubectl")
        .words("wait --for condition=Ready --timeout 2m policies.reeve.dev/label-merge")
        .finish()
        .await
        .ok();
    assert_has(&cluster.run("kubectl").words("get policies.reeve.dev").finish().await.ok(), "True    Running   unruly");
    marked(&cluster, "n", "7").await;
    assert_eq!(proxy.writes("customnoderesources"), 1, "the built-in never ran");

    cluster.patch(CONFIG_MAPS, "source", module("source", b"\0junk")).await;
    assert_has(&judged(&cluster, "label-merge", "Refused").await, "not WebAssembly");
    cluster.delete(CONFIG_MAPS, "source").await;
    assert_has(&judged(&cluster, "label-merge", "Unavailable").await, "does not exist");
    controller.stop().await;
    let (_controller, _) = cluster.controller("").await;
    cluster.create(NODES, node("later")).await;
    marked(&cluster, "later", "7").await;
    cluster.create(CONFIG_MAPS, module("source", &unruly())).await;
    judged(&cluster, "label-merge", "Running").await;

    for (settings, message) in
        [(json!({"mark": [1]}), "must be a string"), (json!({"mark": 7, "nope": 1}), "no setting")]
    {
        cluster.patch(POLICIES, "label-merge", json!({"spec": {"settings": settings}})).await;
        assert_has(&judged(&cluster, "label-merge", "Refused").await, message);
    }
}

#[tokio::test]
async fn a_rollback_stands_until_the_spec_changes_and_unneeded_copies_go() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let (_controller, _) = cluster.controller("").await;
    cluster.reeve("policy rollback label-merge").await.fails(1, "no earlier revision");
    let from_git = async |mark: &str| {
        let print = format!(
            "policy apply {} --kind label-merge --set mark={mark} --dry-run -o yaml",
            component("tests/guests/unruly")
        );
        cluster
            .apply(&reeve_tests::process::Run::new(reeve_tests::process::reeve()).words(&print).finish().await.ok())
            .await;
    };
    for mark in ["one", "two"] {
        from_git(mark).await;
        marked(&cluster, "n", mark).await;
    }
    assert_has(&cluster.reeve("policy rollback label-merge").await.ok(), "Rolled back");
    from_git("two").await;
    cluster.create(NODES, node("later")).await;
    marked(&cluster, "later", "one").await;
    judged(&cluster, "label-merge", "RolledBack").await;
    from_git("three").await;
    marked(&cluster, "n", "three").await;

    let made_by_reeve = async || {
        let stored = cluster.list(CONFIG_MAPS).await;
        Vec::from_iter(stored.iter().filter(|it| it["metadata"]["labels"].is_object()).map(|it| name(it).to_owned()))
    };
    cluster.reeve(&format!("policy apply {}", component("policies/examples/annotation-label"))).await.ok();
    assert_eq!(made_by_reeve().await.len(), 3, "two copies and an upload");
    cluster.reeve("policy apply builtin:label-merge").await.ok();
    until("the two copies that the history names are left", async || made_by_reeve().await.len() == 2).await;
}

#[tokio::test]
async fn a_404_from_a_load_balancer_does_not_bring_the_built_in_back() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    cluster.create(POLICIES, policy("label-merge", json!({"settings": {"prune": false}}))).await;
    let (controller, proxy) = cluster.controller("").await;
    judged(&cluster, "label-merge", "Running").await;
    let watches = proxy.count("WATCH policies");
    proxy.times(2, "WATCH policies", Fault::Status(404));
    proxy.cut_watches("policies");
    proxy.saw(watches + 3, "WATCH policies").await;
    let swaps = |origin: &str| controller.log().matches(&format!("kind=label-merge origin=\"{origin}\"")).count();
    assert_eq!([swaps("policy-object"), swaps("built-in")], [1, 0]);
}

#[tokio::test]
async fn a_policy_that_changes_its_answer_with_each_write_is_slowed_down_and_named() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    cluster.write("label-merge.wasm", unruly());
    cluster.write("label-merge.yaml", "how: waver");
    let (_controller, _) = cluster.controller("").await;
    assert_has(&cluster.event("WritesNeverSettle").await, "writing less often");
}

#[tokio::test]
async fn the_crd_refuses_an_unknown_kind_and_a_source_that_is_not_exactly_one() {
    let cluster = Cluster::new().await;
    let source = |source: Value| policy("taints", json!({"source": source}));
    let refused = [
        (policy("taint", json!({})), "a Policy is named"),
        (source(json!({})), "spec.source"),
        (source(json!({"builtin": {}, "configMap": {"name": "a"}})), "Too many: 2"),
        (source(json!({"oci": {"plainHttp": true}})), "reference: Required"),
    ];
    for (object, message) in refused {
        let (status, reply) = cluster.send(reqwest::Method::POST, POLICIES, &object).await;
        assert_eq!(status, 422, "{object}");
        assert_has(reply["message"].as_str().unwrap(), message);
    }
    let stored = cluster.create(POLICIES, source(json!({"configMap": {"name": "a"}}))).await;
    assert_eq!(stored["spec"]["source"], json!({"configMap": {"name": "a", "key": "policy.wasm"}}));
}

#[tokio::test]
async fn a_module_past_1_mib_is_stored_compressed_and_what_it_unpacks_to_is_capped() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let (controller, proxy) = cluster.controller("--policy-max-size 3").await;
    // A custom section: its ID, its length in LEB128, and zeros, of which the first is an empty name.
    let padded = |length: &[u8], mib: usize| [&unruly(), &[0][..], length, &vec![0; mib << 20]].concat();
    let apply = async |bytes| {
        cluster.reeve(&format!("policy apply {} --kind label-merge", cluster.write("module", bytes))).await
    };
    apply(padded(&[0x80, 0x80, 0x80, 1], 2)).await.ok();
    marked(&cluster, "n", "unruly").await;
    let status = cluster.get(POLICIES, "label-merge").await["status"].take();
    assert_eq!(status["current"]["source"]["configMap"]["key"], "policy.wasm.gz");
    apply(padded(&[0x80, 0x80, 0x80, 2], 4)).await.fails(3, "larger than the limit of 3 MiB");

    let junk = json!({"metadata": {"name": "junk"}, "binaryData": {"policy.wasm.gz": "anVuaw=="}});
    cluster.create(CONFIG_MAPS, junk).await;
    cluster.set_spec("label-merge", json!({"source": {"configMap": {"name": "junk", "key": "policy.wasm.gz"}}})).await;
    assert_has(&judged(&cluster, "label-merge", "Refused").await, "gzip cannot unpack it");

    // A new process has only the compressed copy to go by.
    controller.stop().await;
    let _controller = cluster.controller_behind(&proxy, "").await;
    cluster.create(NODES, node("later")).await;
    marked(&cluster, "later", "unruly").await;
}
