use futures::future::join_all;
use reeve_tests::api::{CNRS, NODES, PODS};
use reeve_tests::cluster::{Cluster, cnr_crds, has_qos_level, minimal_cnr_crd, older_cnr_crd};
use reeve_tests::objects::{agent, annotations, cnr, container, labels, name, node, on, pod, readiness, with};
use reeve_tests::process::{component, unruly};
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

pub const QUICK: &str =
    "--healthz-enabled --healthz-unhealthy-period 0s --healthz-taint-qps 100 --healthz-evict-qps 100";
const STOCK_KEY: &str = "node.kubernetes.io/unschedulable";

pub fn taint(key: &str, qos_level: bool) -> Value {
    match qos_level {
        true => json!({"key": key, "effect": "NoSchedule", "qosLevel": "reclaimed_cores"}),
        false => json!({"key": key, "effect": "NoScheduleForReclaimedTasks"}),
    }
}

pub async fn tainted(cluster: &Cluster, name: &str, keys: &[&str]) -> Value {
    let has_keys = |cnr: &Value| cnr["spec"]["taints"].as_array().into_iter().flatten().map(|it| &it["key"]).eq(keys);
    let cnr =
        cluster.when(CNRS, name, &format!("has the taints {keys:?}"), |cnr| !cnr.is_null() && has_keys(cnr)).await;
    cnr["spec"]["taints"].clone()
}

async fn all_tainted(cluster: &Cluster) -> Vec<String> {
    cluster.list(CNRS).await.iter().filter(|cnr| cnr["spec"]["taints"].is_array()).map(|cnr| name(cnr).into()).collect()
}

#[tokio::test]
async fn an_agent_that_stays_down_gives_one_write_that_lasts_across_a_restart_on_every_crd() {
    for crd in cnr_crds() {
        let cluster = Cluster::new().await;
        cluster.install(&crd).await;
        cluster.healthy_nodes(2).await;
        let (controller, proxy) = cluster.controller(QUICK).await;
        cluster.set_agent("n0", false).await;
        assert_eq!(tainted(&cluster, "n0", &[STOCK_KEY]).await, json!([taint(STOCK_KEY, has_qos_level(&crd))]));
        assert_has(&cluster.event("Tainted").await, "agent katalyst-agent is not ready");
        assert_has(&cluster.reeve("status").await.ok(), "agent katalyst-agent is not ready");
        controller.stop().await;

        // The new process starts every clock again, with the default grace of ten minutes.
        let controller = cluster.controller_behind(&proxy, "--healthz-enabled").await;
        controller.settled("taints", 2.0).await;
        assert_eq!(proxy.count("PATCH customnoderesources"), 1);
        cluster.set_agent("n0", true).await;
        tainted(&cluster, "n0", &[]).await;
        assert_eq!(proxy.count("PATCH customnoderesources"), 2);
        assert_eq!(proxy.count("/pods?"), proxy.count("/pods?labelSelector=app%3Dkatalyst-agent"));
    }
}

#[tokio::test]
async fn an_agent_is_down_while_its_sidecar_is_not_ready() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(2).await;
    cluster.create(NODES, node("n")).await;
    let sidecar = with(container("sidecar", 0), json!({"restartPolicy": "Always"}));
    cluster.create(PODS, with(agent("n"), json!({"spec": {"initContainers": [container("setup", 0), sidecar]}}))).await;
    let status = |name, ready| json!({"name": name, "ready": ready, "image": "i", "imageID": "i", "restartCount": 0});
    let with_sidecar = |ready| {
        with(
            readiness(true),
            json!({"status": {"initContainerStatuses": [status("setup", false), status("sidecar", ready)]}}),
        )
    };
    cluster.patch(PODS, "agent-n/status", with_sidecar(false)).await;
    let (_controller, _) = cluster.controller(QUICK).await;
    tainted(&cluster, "n", &[STOCK_KEY]).await;
    cluster.patch(PODS, "agent-n/status", with_sidecar(true)).await;
    tainted(&cluster, "n", &[]).await;
}

#[tokio::test]
async fn with_sixty_of_a_hundred_agents_down_nothing_is_tainted_until_forty_five_are_back() {
    let cluster = Cluster::new().await;
    let nodes = cluster.healthy_nodes(100).await;
    join_all(nodes[..60].iter().map(|node| cluster.set_agent(node, false))).await;
    let (controller, proxy) = cluster.controller(&format!("{QUICK} --watch-timeout 2s")).await;
    assert_has(&cluster.event("DisruptionGuardTripped").await, "no taint is added");
    until("status says why", async || cluster.reeve("status").await.ok().contains("tripped: 60 of 100 nodes")).await;
    assert_eq!(controller.metric("disruption_guard_tripped{action=\"taint\"}").await, 1.0);
    let plan = cluster.reeve("policy plan builtin:taints --set evict=true").await.fails(3, "would change");
    assert_has(&plan, "guard would be tripped: 60 of 100");
    // These watches span several times the wait before a taint.
    proxy.saw(proxy.count("WATCH /nodes") + 2, "WATCH /nodes").await;
    assert_eq!(proxy.count("PATCH customnoderesources"), 0);

    join_all(nodes[15..60].iter().map(|node| cluster.set_agent(node, true))).await;
    let mut expected = nodes[..15].to_vec();
    expected.sort();
    until("the other 15 are tainted", async || all_tainted(&cluster).await == expected).await;
}

#[tokio::test]
async fn a_crd_upgraded_under_a_running_controller_gets_the_new_shape() {
    let cluster = Cluster::new().await;
    cluster.install(&older_cnr_crd()).await;
    cluster.healthy_nodes(2).await;
    cluster.create(CNRS, with(cnr("n1"), json!({"spec": {"taints": [taint("theirs", false)]}}))).await;
    let (_controller, _) = cluster.controller(QUICK).await;
    cluster.set_agent("n0", false).await;
    tainted(&cluster, "n0", &[STOCK_KEY]).await;

    cluster.install(&minimal_cnr_crd()).await;
    cluster.when(CNRS, "n0", "is reshaped", |cnr| cnr["spec"]["taints"] == json!([taint(STOCK_KEY, true)])).await;
    cluster.set_agent("n1", false).await;
    assert_eq!(
        tainted(&cluster, "n1", &[STOCK_KEY, "theirs"]).await,
        json!([taint(STOCK_KEY, true), taint("theirs", true)])
    );
}

#[tokio::test]
async fn a_stock_taint_is_adopted_and_a_node_that_leaves_the_selector_loses_ours() {
    let cluster = Cluster::new().await;
    for node in cluster.healthy_nodes(3).await {
        cluster.create(CNRS, with(cnr(&node), json!({"spec": {"taints": [taint(STOCK_KEY, true)]}}))).await;
    }
    cluster.set_agent("n1", false).await;
    cluster.patch(NODES, "n2", labels(json!({"out": ""}))).await;
    let (_controller, _) =
        cluster.controller("--healthz-enabled --healthz-node-selector !out --healthz-taint-qps 0").await;
    tainted(&cluster, "n0", &[]).await;
    cluster.when(CNRS, "n1", "is adopted", |cnr| cnr["metadata"]["annotations"]["reeve.dev/taints"].is_string()).await;
    cluster.patch(NODES, "n1", labels(json!({"out": ""}))).await;
    tainted(&cluster, "n1", &[]).await;
    assert_eq!(all_tainted(&cluster).await, ["n2"], "that one never was ours");
}

#[tokio::test]
async fn the_clock_runs_on_between_not_ready_and_not_found_and_a_missing_status_is_not_ready() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let two_containers = json!({"spec": {"containers": [container("main", 0), container("second", 0)]}});
    cluster.create(PODS, with(agent("n"), two_containers)).await;
    cluster.set_agent("n", true).await;
    let log = cluster.scratch().join("log");
    let (_controller, _) = cluster.controller(&format!("--healthz-enabled --decision-log {}", log.display())).await;
    let since = async |state: &str| {
        let find = async || {
            let lines = std::fs::read_to_string(&log).unwrap();
            let records = lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            records.map(|it| it["input"]["health"]["agents"][0].clone()).find(|agent| agent["state"] == state)
        };
        reeve_tests::wait_for(state, find).await["since"].take()
    };
    let not_ready = since("not-ready").await;
    cluster.delete(PODS, "agent-n").await;
    assert_eq!(since("not-found").await, not_ready);
}

#[tokio::test]
async fn an_agent_that_recovers_while_its_node_is_queued_is_not_tainted_even_if_the_watch_is_mute() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(1).await;
    let (_controller, proxy) = cluster.controller(QUICK).await;
    let second_look = proxy.hold("GET nodes/n0");
    cluster.set_agent("n0", false).await;
    second_look.arrival().await;
    proxy.mute_watches("/pods");
    cluster.set_agent("n0", true).await;
    second_look.open();
    proxy.saw(2, "GET nodes/n0").await;
    assert_eq!(proxy.count("PATCH customnoderesources"), 0);
}

#[tokio::test]
async fn a_broken_watch_adds_no_taint_until_it_is_back() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(1).await;
    let (_controller, proxy) = cluster.controller(QUICK).await;
    proxy.always("WATCH /nodes", Fault::Status(500));
    proxy.cut_watches("/nodes");
    proxy.saw(2, "WATCH /nodes").await;
    cluster.set_agent("n0", false).await;
    // These retries span several times the wait before a taint.
    proxy.saw(7, "WATCH /nodes").await;
    assert_eq!(proxy.count("PATCH customnoderesources"), 0);
    proxy.heal();
    tainted(&cluster, "n0", &[STOCK_KEY]).await;
}

#[tokio::test]
async fn two_taints_of_ours_and_one_that_another_writer_adds_meanwhile_all_stand() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(1).await;
    cluster.write("taints.wasm", unruly());
    cluster.write("taints.yaml", "mark: one,two");
    let proxy = Proxy::start(&cluster, "reeve").await;
    let write = proxy.hold("PATCH customnoderesources");
    let controller = cluster.controller_behind(&proxy, QUICK).await;
    write.arrival().await;
    cluster.patch(CNRS, "n0", json!({"spec": {"taints": [taint("theirs", true)]}})).await;
    write.open();
    tainted(&cluster, "n0", &["one", "theirs", "two"]).await;

    cluster.write("taints.yaml", "how: nonsense");
    assert_has(&cluster.event("PolicyFailed").await, "not a valid label key");
    until("status says so", async || cluster.reeve("status").await.ok().contains("calls fail: its answer")).await;
    assert!(controller.metric("decisions_total{kind=\"taints\",outcome=\"invalid\"}").await > 0.0);
    tainted(&cluster, "n0", &["one", "theirs", "two"]).await;
    cluster.write("taints.yaml", "mark: two");
    tainted(&cluster, "n0", &["theirs", "two"]).await;
}

#[tokio::test]
async fn a_swapped_in_policy_taints_on_a_node_condition() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(1).await;
    let (_controller, _) = cluster.controller(QUICK).await;
    let pressure = |status| json!({"status": {"conditions": [{"type": "DiskPressure", "status": status}]}});
    cluster.patch(NODES, "n0/status", pressure("True")).await;
    cluster.reeve(&format!("policy apply {}", component("policies/examples/condition-taint"))).await.ok();
    tainted(&cluster, "n0", &["example.com/unfit"]).await;
    cluster.patch(NODES, "n0/status", pressure("False")).await;
    tainted(&cluster, "n0", &[]).await;
}

#[tokio::test]
async fn reclaimed_pods_are_evicted_only_when_the_policy_asks_within_budgets_and_by_uid() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(2).await;
    let reclaimed = |name, node| {
        with(on(node, pod(name, 0)), annotations(json!({"katalyst.kubewharf.io/qos_level": "reclaimed_cores"})))
    };
    let guarded = with(reclaimed("guarded", "n0"), labels(json!({"budget": "none"})));
    cluster
        .create_all(PODS, [reclaimed("batch", "n0"), guarded, reclaimed("elsewhere", "n1"), on("n0", pod("web", 0))])
        .await;
    let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
    cluster.patch(PODS, "guarded/status", with(readiness(true), ready)).await;
    cluster.run("kubectl").words("create pdb none --selector budget=none --min-available 1").finish().await.ok();
    let (_controller, proxy) = cluster.controller(QUICK).await;
    cluster.set_agent("n0", false).await;
    tainted(&cluster, "n0", &[STOCK_KEY]).await;
    // Each new taint waits for as long as an eviction does, so by the end of these n0's pods would have had their turn.
    for _ in 0..2 {
        cluster.set_agent("n1", false).await;
        tainted(&cluster, "n1", &[STOCK_KEY]).await;
        cluster.set_agent("n1", true).await;
        tainted(&cluster, "n1", &[]).await;
    }
    assert_eq!(proxy.count("eviction"), 0);

    let eviction = proxy.hold("POST batch/eviction");
    cluster.write("taints.yaml", "evict: true");
    eviction.arrival().await;
    cluster.delete(PODS, "batch").await;
    cluster.create_all(PODS, [reclaimed("batch", "n1"), reclaimed("late", "n0")]).await;
    eviction.open();
    assert_has(&cluster.event("EvictionRefused,involvedObject.name=guarded").await, "disruption budget");
    assert_has(&cluster.event("Evicted").await, "is not ready");
    let is_staying = |pod: &&Value| pod["metadata"]["deletionTimestamp"].is_null();
    let pods = cluster.list(PODS).await;
    assert_eq!(
        Vec::from_iter(pods.iter().filter(is_staying).map(name)),
        ["agent-n0", "agent-n1", "batch", "elsewhere", "guarded", "web"]
    );
}

#[tokio::test]
async fn katalysts_flags_are_taken_and_those_without_effect_say_so() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(1).await;
    let flags = "--healthz-enabled=true --healthz-agent-selector=katalyst-agent=app=katalyst-agent,metrics=app=metrics \
        --healthz-unhealthy-agent-periods=metrics=0 --healthz-period-check=5m0s --healthz-agent-handles=metrics=generic \
        --healthz-handle-period=5m --healthz-taint-qps=50 --healthz-dry-run=false --healthz-evict-threshold=0.5";
    let (controller, _) = cluster.controller(flags).await;
    assert_has(&cluster.event("Tainted").await, "agent metrics is not found");
    assert_has(
        &controller.log(),
        "--healthz-period-check, --healthz-handle-period and --healthz-agent-handles has no effect",
    );
}

#[tokio::test]
async fn status_shows_the_latest_reason_of_a_taint_that_stays() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(1).await;
    let (_controller, _) = cluster.controller(QUICK).await;
    cluster.set_agent("n0", false).await;
    tainted(&cluster, "n0", &[STOCK_KEY]).await;
    cluster.delete(PODS, "agent-n0").await;
    let says_so = async || cluster.reeve("status").await.ok().contains("agent katalyst-agent is not found");
    until("status has the new reason", says_so).await;
}

#[tokio::test]
async fn a_renamed_taint_stays_until_the_write_that_adds_its_successor() {
    let cluster = Cluster::new().await;
    cluster.healthy_nodes(2).await;
    cluster.write("taints.yaml", "mark: old");
    cluster.write("taints.wasm", unruly());
    let (_controller, proxy) = cluster.controller(QUICK).await;
    for key in ["old", "new"] {
        cluster.write("taints.yaml", format!("mark: {key}"));
        tainted(&cluster, "n0", &[key]).await;
        tainted(&cluster, "n1", &[key]).await;
    }
    assert_eq!(proxy.count("PATCH customnoderesources"), 4);
}
