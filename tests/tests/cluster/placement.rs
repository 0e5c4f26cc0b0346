//! A policy with fine scores and a say over every pod, behind a real kube-scheduler with the chart's profile.

use reeve_tests::api::{CONFIG_MAPS, NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{across, labels, on, pod, shares, tenant, with, with_cpus};
use reeve_tests::process::{Daemon, component, signal};
use reeve_tests::scheduler::Kubelets;
use reeve_tests::until;
use serde_json::{Value, json};

use crate::extender::replica;

async fn apply_best_fit(cluster: &Cluster) {
    cluster.reeve(&format!("policy apply {} --yes", component("policies/examples/best-fit"))).await.ok();
}

/// Ten nodes with 64 CPUs and two GPUs. On `n3` a pod has requested one CPU, so the scheduler alone would avoid `n3`.
async fn fleet(cluster: &Cluster) -> (Daemon, impl Sized) {
    cluster.schedulable_nodes(&Vec::from_iter((0..10).map(|number| format!("n{number}"))), 2, 16).await;
    cluster.create(PODS, on("n3", with_cpus("1", pod("busy", 0)))).await;
    let (controller, proxy, extender) = replica(cluster, "--cnr-lifecycle-enabled=false").await;
    apply_best_fit(cluster).await;
    (controller, (proxy, Kubelets::start(cluster), cluster.scheduler(Some(&extender)).await))
}

async fn node_of(cluster: &Cluster, pod: Value) -> Value {
    let created = cluster.create(PODS, pod).await;
    cluster.bound(reeve_tests::objects::name(&created)).await["spec"]["nodeName"].take()
}

#[tokio::test]
async fn the_best_node_wins_by_any_lead_and_a_pod_with_no_gpu_never_waits_for_reeve() {
    let cluster = Cluster::new().await;
    let (controller, _rig) = fleet(&cluster).await;
    assert_eq!(node_of(&cluster, with_cpus("2", pod("no-gpu", 0))).await, "n3");
    assert_eq!(node_of(&cluster, across(2, pod("two-gpus", 8))).await, "n3");
    assert_eq!(Vec::from_iter(shares(&cluster.get(PODS, "two-gpus").await).into_values()), [4, 4]);

    cluster.schedulable_nodes(&["plain"], 0, 0).await;
    let goes_to_plain = async || {
        let node = node_of(&cluster, with_cpus("1", pod("elsewhere", 0))).await;
        cluster.delete(PODS, "elsewhere").await;
        node == "plain"
    };
    until("a pod with no GPU goes to the node that has none", goes_to_plain).await;

    signal(controller.pid(), "STOP");
    assert!(node_of(&cluster, with_cpus("1", pod("unscored", 0))).await.is_string());
    signal(controller.pid(), "CONT");
}

#[tokio::test]
async fn what_a_pod_prefers_outweighs_the_policy() {
    let cluster = Cluster::new().await;
    for number in 0..10 {
        let name = format!("n{number}");
        cluster.schedulable_nodes(&[&name], 2, 16).await;
        cluster.patch(NODES, &name, labels(json!({"host": name}))).await;
    }
    cluster.create(PODS, with(tenant("web", "n3", 0, 8), labels(json!({"app": "web"})))).await;
    let (_controller, _proxy, extender) = replica(&cluster, "--cnr-lifecycle-enabled=false").await;
    let _rig = (Kubelets::start(&cluster), cluster.scheduler(Some(&extender)).await);
    let prefers = |name, kind: &str, term: Value| {
        let preferred =
            json!({"preferredDuringSchedulingIgnoredDuringExecution": [with(term, json!({"weight": 100}))]});
        with(pod(name, 8), json!({"spec": {"affinity": {kind: preferred}}}))
    };
    let n7 = json!({"preference": {"matchExpressions": [{"key": "host", "operator": "In", "values": ["n7"]}]}});
    let web = json!({"podAffinityTerm": {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": "host"}});
    assert_eq!(node_of(&cluster, prefers("near", "nodeAffinity", n7)).await, "n7");
    cluster.delete(PODS, "near").await;
    assert_ne!(node_of(&cluster, prefers("apart", "podAntiAffinity", web)).await, "n3");
}

#[tokio::test]
async fn free_resources_count_every_pod_and_are_watched_only_while_a_policy_reads_them() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["n"], 2, 16).await;
    let pods = [
        on("n", with_cpus("1500m", pod("cpu", 0))),
        with_cpus("4", tenant("gpu", "n", 0, 8)),
        with_cpus("2", pod("new", 4)),
    ];
    cluster.create_all(PODS, pods.into_iter().chain([on("n", with_cpus("8", pod("ended", 0)))])).await;
    cluster.patch(PODS, "ended/status", json!({"status": {"phase": "Succeeded"}})).await;
    let log = cluster.scratch().join("decisions.jsonl").display().to_string();
    let (controller, _proxy, extender) = replica(&cluster, &format!("--decision-log {log}")).await;
    let is_watched = async || controller.metrics().await.contains("free-facts");
    apply_best_fit(&cluster).await;

    let explained = cluster.reeve("policy explain gpu-placement n --pod default/new -o json").await.json();
    extender.filter(&cluster.get(PODS, "new").await, &["n"]).await;
    let logged = async || {
        std::fs::read_to_string(&log).ok()?.lines().find(|line| line.contains("pod default/new"))?.parse().ok()
    };
    let logged: Value = reeve_tests::wait_for("the decision is logged", logged).await;
    for decision in [&explained["decisions"][0], &logged] {
        assert_eq!([&decision["facts"][0]["free"]["cpu"], &decision["input"]["resources"]["cpu"]], ["58.5", "2"]);
    }
    cluster.reeve(&format!("policy replay {} {log}", component("policies/examples/best-fit"))).await.ok();
    assert!(is_watched().await);
    cluster.reeve("policy apply builtin:gpu-placement --set strategy=binpack").await.ok();
    until("the watch has ended", async || !is_watched().await).await;
}

#[tokio::test]
async fn the_mix_follows_running_and_pending_pods_outlasts_them_and_is_the_same_for_each_replica_and_in_cel() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["a", "b"], 2, 16).await;
    cluster.patch(NODES, "a", labels(json!({"model": "T4"}))).await;
    let picky = with(pod("pending", 4), json!({"spec": {"nodeSelector": {"model": "T4"}}}));
    cluster.create_all(PODS, [with_cpus("2", tenant("runs", "a", 0, 12)), picky, pod("fits-nowhere", 999)]).await;
    let first = replica(&cluster, "").await;
    let stored = cluster.when(CONFIG_MAPS, "reeve-gpu-mix", "is stored", Value::is_object).await;
    drop(first);
    cluster.delete(PODS, "").await;

    let (_controller, _proxy, extender) = replica(&cluster, "").await;
    let probe = cluster.create(PODS, pod("probe", 1)).await;
    let facts = cluster.reeve("policy explain gpu-placement b --pod default/probe -o json").await.json()["decisions"]
        [0]["facts"][0]
        .take();
    let shape = |share, cpu, weight, fleet, selector| json!({"gpus": 1, "share": share, "percent": 0, "cpu": cpu, "memory": "0", "weight": weight, "fleet": fleet, "selector": selector});
    assert_eq!(facts["mix"], json!([shape(12, "2", 0.75, 1.0, 0), shape(4, "0", 0.25, 0.5, 1)]));
    assert_eq!(facts["excluded"], json!([1]));

    let rule = "fine-score=mix.filter(s,s.selects_node).map(s,s.weight)[0]+double(size(mix.filter(s,s.selects_node)))";
    cluster.reeve(&format!("policy apply builtin:cel --kind gpu-placement --set {rule}")).await.ok();
    let scores = json!([{"Host": "a", "Score": 3}, {"Host": "b", "Score": 1}]);
    until("it is in force", async || {
        extender.call("prioritize", json!({"Pod": probe, "NodeNames": ["a", "b"]})).await == scores
    })
    .await;
    assert_eq!(cluster.get(CONFIG_MAPS, "reeve-gpu-mix").await, stored);
}
