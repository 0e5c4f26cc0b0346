//! The way from an idea to a live policy: new, test, plan, apply, roll back, replay.

use std::collections::{BTreeSet, HashMap};

use reeve_tests::api::{CNRS, CRDS, NODES, PODS};
use reeve_tests::awaited::{judged, labelled, marked};
use reeve_tests::cluster::{CNR_CRD, Cluster, minimal_cnr_crd};
use reeve_tests::objects::{ASSIGNED, annotations, gpu_node, labels, name, node, pod, seconds_ago, tenant, with};
use reeve_tests::process::{component, reeve, unruly};
use reeve_tests::{assert_has, source, until};
use serde_json::{Value, json};

/// Each label of each CNR, named as `plan` names it.
async fn all_labels(cluster: &Cluster) -> HashMap<(String, String), Value> {
    let mut all = HashMap::new();
    for cnr in cluster.list(CNRS).await {
        for (key, value) in cnr["metadata"]["labels"].as_object().into_iter().flatten() {
            all.insert((format!("CNR {}", name(&cnr)), format!("label {key}")), value.clone());
        }
    }
    all
}

#[tokio::test]
async fn the_readmes_way_works_outside_the_checkout_and_apply_does_what_plan_said() {
    let cluster = Cluster::new().await;
    let rack = |name, rack: &str| with(node(name), annotations(json!({"example.com/rack": rack})));
    cluster
        .create_all(NODES, [rack("a", "r1"), with(rack("b", "r2"), labels(json!({"rack": "old"}))), node("c")])
        .await;
    let (controller, _) = cluster.controller("").await;
    until("all have a CNR", async || cluster.count(CNRS).await == 3).await;
    let before = all_labels(&cluster).await;

    let home = tempfile::tempdir().unwrap();
    let run = async |arguments: &str| cluster.run(reeve()).within(home.path()).words(arguments).finish().await;
    let pages = ["README.md", "docs/policies.md"].map(|page| std::fs::read_to_string(source(page)).unwrap()).concat();
    let block = |language| pages.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0;
    let written = |file: &str| std::fs::read_to_string(home.path().join(file)).unwrap();
    run("policy new label-merge racks --language cel").await.ok();
    run("policy new --from annotation-label in-rust").await.ok();
    let without_comments = written("racks/label-merge.yaml");
    let without_comments = without_comments.lines().filter(|line| !line.starts_with('#') && !line.is_empty());
    assert_eq!(Vec::from_iter(without_comments), Vec::from_iter(block("yaml").lines()));
    assert_eq!(written("in-rust/src/lib.rs"), block("rust"));
    assert_has(&run("policy test racks in-rust").await.ok(), "cases passed");

    let plan: Value = serde_json::from_str(&run("policy plan racks -o json").await.fails(3, "would change")).unwrap();
    assert_eq!((&plan["lookedAt"], all_labels(&cluster).await), (&json!(3), before.clone()));
    let decided = controller.decisions("label-merge").await;
    assert_has(&run("policy apply racks --canary 25%").await.ok(), "decides for 1 of 3 nodes");
    assert_has(&run("policy promote label-merge").await.ok(), "is in force");
    controller.settled("label-merge", decided + 6.0).await;
    let after = all_labels(&cluster).await;
    let changed = BTreeSet::from_iter(before.keys().chain(after.keys()).filter(|it| before.get(*it) != after.get(*it)));
    let difference = |it: &(String, String)| json!({"object": it.0, "what": it.1, "inForce": before.get(it), "candidate": after.get(it)});
    assert_eq!((changed.len(), &plan["differences"]), (2, &Value::from_iter(changed.into_iter().map(difference))));
    assert_has(&run("policy plan racks").await.ok(), "0 differences");

    run("policy rollback label-merge").await.ok();
    until("all is as it was", async || all_labels(&cluster).await == before).await;
    assert_has(&run("policy list").await.ok(), "RolledBack");
}

#[tokio::test]
async fn plan_covers_locks_and_gpus_and_says_when_there_is_nothing_to_look_at() {
    let cluster = Cluster::new().await;
    for kind in ["lock-expiry", "pod-order", "gpu-placement", "taints"] {
        assert_has(&cluster.reeve(&format!("policy plan builtin:{kind}")).await.ok(), "reeve policy replay");
    }
    cluster.create(NODES, with(gpu_node("n", 2, 8), annotations(json!({"gpu": seconds_ago(100)})))).await;
    cluster
        .create_all(PODS, [with(tenant("there", "n", 0, 2), annotations(json!({ASSIGNED: "false"}))), pod("new", 2)])
        .await;
    let plan = async |arguments: &str| {
        let printed = cluster.reeve(&format!("policy plan -o json {arguments}")).await.fails(3, "would change");
        serde_json::from_str::<Value>(&printed).unwrap()["differences"][0].take()
    };
    assert_eq!(plan("builtin:lock-expiry --set ttl=1m").await["candidate"], "expired");
    assert_eq!(plan("builtin:gpu-placement --set strategy=spread").await["candidate"], "GPU 1, score 7");
    let unruly = component("tests/guests/unruly");
    assert_eq!(plan(&format!("{unruly} --kind pod-order")).await["inForce"], "default/there");
    assert_eq!(plan(&format!("{unruly} --kind label-merge --set how=trap")).await["what"], "error");
}

#[tokio::test]
async fn a_recorded_run_replays_without_a_difference_and_saves_as_cases() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(2).await;
    let odd = json!({"gpu": seconds_ago(400), "note": "line one\n\ttwo: \"ü\" ", "yes": "null", "n": "1e3"});
    cluster.create(NODES, with(gpu_node("g", 2, 8), annotations(odd))).await;
    cluster.write("label-merge.yaml", "exclude: secret");
    let log = cluster.scratch().join("log").display().to_string();
    let flags = format!("{} --reap-locks gpu --extender-listen 127.0.0.1:0 --decision-log {log}", crate::taints::QUICK);
    let (controller, _) = cluster.controller(&flags).await;
    cluster.patch(NODES, "n0", labels(json!({"pool": "010", "secret": "s"}))).await;
    labelled(&cluster, "n0", json!({"pool": "010"})).await;
    assert_eq!(controller.extender().await.bind(&cluster.create(PODS, pod("p", 2)).await, "g").await, "");
    cluster.event("Tainted").await;
    cluster.event("LockExpired").await;
    controller.stop().await;

    // `pod-order` is replayed where a kubelet runs.
    for kind in ["lock-expiry", "taints", "label-merge", "gpu-placement"] {
        let cases = format!("{log}-{kind}.cases");
        assert_has(
            &cluster.reeve(&format!("policy replay builtin:{kind} {log} --save-cases {cases}")).await.ok(),
            "0 differences",
        );
        cluster.reeve(&format!("policy test builtin:{kind} {cases}")).await.ok();
    }
    let other =
        cluster.reeve(&format!("policy replay builtin:lock-expiry {log} --set ttl=1h")).await.fails(3, "differently");
    assert_has(&other, "recorded: {\"expire\"");
}

#[tokio::test]
async fn two_hundred_swaps_under_load_lose_no_decision_and_mix_no_revisions() {
    let cluster = Cluster::new().await;
    let nodes = Vec::from_iter((0..3).map(|number| format!("n{number}")));
    cluster.create_all(NODES, nodes.iter().map(|name| gpu_node(name, 1, 8))).await;
    cluster.write("label-merge.wasm", unruly());
    let log = cluster.scratch().join("log");
    let (controller, _) = cluster.controller(&format!("--decision-log {}", log.display())).await;
    let swaps = async {
        for swap in 0..200 {
            let is_junk = swap % 4 == 1;
            cluster.write(
                "label-merge.yaml",
                format!("{}: m{swap}", if is_junk { format!("junk{swap}") } else { "mark".into() }),
            );
            if is_junk {
                controller.logs(&format!("\"junk{swap}\"")).await
            } else {
                marked(&cluster, "n0", &format!("m{swap}")).await
            }
        }
    };
    let load = async {
        for change in 0.. {
            cluster.patch(NODES, &nodes[change % 3], labels(json!({"change": change.to_string()}))).await;
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    tokio::select! { () = swaps => {}, () = load => {} }
    for name in &nodes {
        marked(&cluster, name, "m199").await;
    }
    let counted = controller.decisions("label-merge").await;
    controller.stop().await;

    let (log, mut marks) = (std::fs::read_to_string(log).unwrap(), HashMap::new());
    for record in log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let mark = record["settings"].get("mark").cloned().unwrap_or("unruly".into());
        assert_eq!(record["answer"]["set"], json!({"first": mark, "second": mark}));
        assert_eq!(*marks.entry(record["revision"].to_string()).or_insert(mark.clone()), mark);
    }
    assert!(log.lines().count() as f64 >= counted && marks.len() >= 150);
}

#[tokio::test]
async fn a_policy_that_nothing_asks_says_what_is_missing() {
    let cluster = Cluster::new().await;
    cluster.delete(CRDS, CNR_CRD).await;
    cluster.when(CRDS, CNR_CRD, "is gone", Value::is_null).await;
    let (_controller, _) = cluster.controller("").await;
    let missing = [
        ("label-merge", "the cluster has no CNR CRD"),
        ("taints", "the controller runs without --healthz-enabled"),
        ("gpu-placement", "the controller runs without --extender-listen"),
        ("pod-order", "no node runs `reeve agent`"),
    ];
    for (kind, what) in missing {
        assert_has(
            &cluster.reeve(&format!("policy apply builtin:{kind}")).await.ok(),
            &format!("nothing asks it: {what}"),
        );
        assert_has(&cluster.reeve("policy list").await.ok(), &format!("NothingAsks: {what}"));
    }
    cluster.install(&minimal_cnr_crd()).await;
    until("it is asked", async || judged(&cluster, "label-merge", "Running").await.ends_with("is in force")).await;
    assert!(!cluster.reeve("policy list").await.ok().contains("CNR CRD"));
}
