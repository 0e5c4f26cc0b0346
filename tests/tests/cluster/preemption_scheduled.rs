//! Preemption behind a real kube-scheduler, and the preemptions that reeve starts itself.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{labels, name, pod, readiness, tenant, with, with_cpus, with_priority};
use reeve_tests::process::{Daemon, Extender};
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::scheduler::Kubelets;
use reeve_tests::until;
use serde_json::{Value, json};

use crate::extender::replica;

/// These nodes, each with two GPUs of 16 and 64 CPUs, and these running pods. Each pod has its name as the label `app`.
async fn cluster_with(nodes: &[&str], tenants: impl IntoIterator<Item = Value>) -> Cluster {
    let cluster = Cluster::new().await;
    cluster.priority_classes().await;
    cluster.schedulable_nodes(nodes, 2, 16).await;
    for tenant in tenants {
        cluster.create(PODS, with(tenant.clone(), labels(json!({"app": name(&tenant)})))).await;
        cluster
            .patch(
                PODS,
                &format!("{}/status", name(&tenant)),
                with(readiness(true), json!({"status": {"phase": "Running"}})),
            )
            .await;
    }
    cluster
}

async fn schedule(cluster: &Cluster) -> (Daemon, impl Sized) {
    let (controller, proxy, extender) = replica(cluster, "--cnr-lifecycle-enabled=false").await;
    (controller, (proxy, Kubelets::start(cluster), cluster.scheduler(Some(&extender)).await))
}

/// The pods that are neither gone nor going, and are bound.
async fn running(cluster: &Cluster) -> Vec<String> {
    let runs = |pod: &&Value| pod["spec"]["nodeName"].is_string() && pod["metadata"]["deletionTimestamp"].is_null();
    cluster.list(PODS).await.iter().filter(runs).map(|pod| name(pod).into()).collect()
}

async fn is_refused(cluster: &Cluster, pod: &str) {
    cluster.when(PODS, pod, "is refused", |pod| pod["status"]["conditions"][0]["reason"] == "Unschedulable").await;
}

fn urgent(name: &str, size: u64) -> Value {
    with_priority(10, pod(name, size))
}

pub async fn forbid_the_loss_of(cluster: &Cluster, selector: Value) {
    let budget = json!({"metadata": {"generateName": "budget-"}, "spec": {"minAvailable": 1, "selector": {"matchLabels": selector}}});
    let budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
    let created = cluster.create(budgets, budget).await;
    let status =
        json!({"status": {"observedGeneration": 1, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1}});
    cluster.patch(budgets, &format!("{}/status", name(&created)), status).await;
}

#[tokio::test]
async fn of_two_urgent_pods_at_once_one_starts_where_one_gpu_can_be_freed() {
    let cluster = cluster_with(&["n"], [tenant("low", "n", 0, 16), with_priority(10, tenant("peer", "n", 1, 6))]).await;
    let _rig = schedule(&cluster).await;
    cluster.create_all(PODS, [urgent("u1", 12), urgent("u2", 12)]).await;
    until("one has started", async || running(&cluster).await.iter().any(|pod| pod.starts_with('u'))).await;
    assert_eq!(running(&cluster).await.len(), 2);
}

#[tokio::test]
async fn a_burst_of_urgent_pods_costs_one_victim_each() {
    let nodes = ["a", "b", "c", "d", "e"];
    let low = nodes.iter().flat_map(|node| [0, 1].map(|gpu| tenant(&format!("low-{node}{gpu}"), node, gpu, 16)));
    let cluster = cluster_with(&nodes, low).await;
    let _rig = schedule(&cluster).await;
    let pods = Vec::from_iter((0..6).map(|number| urgent(&format!("u{number}"), 12)));
    cluster.create_all(PODS, pods.clone()).await;
    for pod in &pods {
        cluster.bound(name(pod)).await;
    }
    assert_eq!(running(&cluster).await.len(), 10, "{:?}", running(&cluster).await);
}

#[tokio::test]
async fn where_only_the_sum_has_room_reeve_evicts_on_a_node_that_the_scheduler_has_passed() {
    let halves =
        |node, priority| [0, 1].map(|gpu| with_priority(priority, tenant(&format!("{node}{gpu}"), node, gpu, 8)));
    let cluster = cluster_with(&["cheap", "n"], [halves("cheap", 0), halves("n", 5)].concat()).await;
    cluster.patch(NODES, "cheap", json!({"spec": {"taints": [{"key": "other", "effect": "NoSchedule"}]}})).await;
    forbid_the_loss_of(&cluster, json!({"app": "n0"})).await;
    let class = json!({"metadata": {"name": "patient"}, "value": 10, "preemptionPolicy": "Never"});
    cluster.create("/apis/scheduling.k8s.io/v1/priorityclasses", class).await;
    let (controller, _rig) = schedule(&cluster).await;

    cluster.create(PODS, with(pod("patient", 12), json!({"spec": {"priorityClassName": "patient"}}))).await;
    is_refused(&cluster, "patient").await;
    assert_eq!(running(&cluster).await, ["cheap0", "cheap1", "n0", "n1"]);
    cluster.delete(PODS, "patient").await;

    cluster.create(PODS, urgent("urgent", 12)).await;
    cluster.bound("urgent").await;
    assert_eq!(running(&cluster).await, ["cheap0", "cheap1", "n0", "urgent"]);
    assert_eq!(controller.metric("gpu_preemptions_total{result=\"ok\"").await, 1.0);

    cluster.create(PODS, urgent("second", 12)).await;
    is_refused(&cluster, "second").await;
    assert_eq!(running(&cluster).await, ["cheap0", "cheap1", "n0", "urgent"], "its budget keeps n0");
}

#[tokio::test]
async fn preemptions_that_wait_for_the_rate_follow_with_no_other_change() {
    let nodes = ["a", "b", "c"];
    let halves = nodes.iter().flat_map(|node| [0, 1].map(|gpu| tenant(&format!("low-{node}{gpu}"), node, gpu, 8)));
    let cluster = cluster_with(&nodes, halves).await;
    let _rig = schedule(&cluster).await;
    let pods = ["u1", "u2", "u3"];
    cluster.create_all(PODS, pods.map(|name| urgent(name, 12))).await;
    for pod in pods {
        cluster.bound(pod).await;
    }
    assert_eq!(running(&cluster).await.len(), 6, "{:?}", running(&cluster).await);
}

#[tokio::test]
async fn replicas_evict_once_for_a_pod_and_keep_the_room_for_it() {
    let halves =
        ["a", "b"].into_iter().flat_map(|node| [0, 1].map(|gpu| tenant(&format!("{node}{gpu}"), node, gpu, 8)));
    let cluster = cluster_with(&["a", "b"], halves).await;
    let (_first, first_proxy, first) = replica(&cluster, "--gpu-preempt-qps 1000").await;
    let (_second, _proxy, second) = replica(&cluster, "--gpu-preempt-qps 1000").await;
    let (_off, _off_proxy, off) = replica(&cluster, "--gpu-preempt-qps 0").await;
    let urgent = cluster.create(PODS, urgent("urgent", 12)).await;
    off.filter(&urgent, &["a", "b"]).await;
    assert_eq!(running(&cluster).await.len(), 4);

    // The first replica has decided on node a, and is paused before its claim.
    let claim = first_proxy.hold("PATCH pods/urgent");
    let is_evicted = async |extender: &Extender, node| {
        extender.filter(&urgent, &[node]).await;
        running(&cluster).await.len() < 4
    };
    let overtake = async {
        claim.arrival().await;
        until("the second replica has evicted", async || is_evicted(&second, "b").await).await;
        claim.open();
    };
    tokio::join!(until("a pod is evicted", async || is_evicted(&first, "a").await), overtake);
    assert_eq!(running(&cluster).await, ["a0", "a1", "b1"]);
    let (_later, _later_proxy, later) = replica(&cluster, "").await;
    for extender in [&first, &second, &later] {
        extender.filter(&urgent, &["a"]).await;
        let proposal = json!({"Pod": urgent, "NodeNameToMetaVictims": {"a": {}}});
        assert_eq!(extender.call("preempt", proposal).await["NodeNameToMetaVictims"], json!({}));
    }
    assert_eq!(running(&cluster).await, ["a0", "a1", "b1"]);

    cluster.delete(PODS, "b0").await;
    until("the room is free", async || later.filter(&urgent, &["b"]).await["NodeNames"] == json!(["b"])).await;
    assert_eq!(later.filter(&pod("low", 12), &["b"]).await["NodeNames"], json!([]));
}

#[tokio::test]
async fn a_victim_that_goes_for_its_cpu_and_frees_a_gpu_is_the_only_one() {
    let hog = with_cpus("60", with_priority(5, tenant("hog", "n", 0, 16)));
    let cluster = cluster_with(&["n"], [hog, tenant("low", "n", 1, 16)]).await;
    let _rig = schedule(&cluster).await;
    cluster.create(PODS, with_cpus("8", urgent("urgent", 12))).await;
    cluster.bound("urgent").await;
    assert_eq!(running(&cluster).await, ["low", "urgent"]);
}

#[tokio::test]
async fn the_schedulers_victim_is_not_replaced_by_a_pod_that_its_budget_keeps() {
    let cluster =
        cluster_with(&["n"], [tenant("kept", "n", 0, 16), with_priority(5, tenant("free", "n", 1, 16))]).await;
    forbid_the_loss_of(&cluster, json!({"app": "kept"})).await;
    let _rig = schedule(&cluster).await;
    cluster.create(PODS, urgent("urgent", 12)).await;
    cluster.bound("urgent").await;
    assert_eq!(running(&cluster).await, ["kept", "urgent"]);
}

#[tokio::test]
async fn the_schedulers_own_preemption_comes_first() {
    let halves = [0, 1].map(|gpu| with_priority(5, tenant(&format!("half{gpu}"), "b", gpu, 8)));
    let whole = [tenant("low", "a", 0, 16), with_priority(10, tenant("peer", "a", 1, 16))];
    let cluster = cluster_with(&["a", "b"], [halves, whole].concat()).await;
    let _rig = schedule(&cluster).await;
    cluster.create(PODS, urgent("urgent", 12)).await;
    cluster.bound("urgent").await;
    assert_eq!(running(&cluster).await, ["half0", "half1", "peer", "urgent"]);
}

#[tokio::test]
async fn reeve_passes_over_a_victim_that_cannot_be_evicted() {
    let halves =
        |node, priority| [0, 1].map(|gpu| with_priority(priority, tenant(&format!("{node}{gpu}"), node, gpu, 8)));
    let cluster = cluster_with(&["a", "b"], [halves("a", 0), halves("b", 5)].concat()).await;
    let (_controller, proxy, extender) = replica(&cluster, "--cnr-lifecycle-enabled=false").await;
    proxy.always("POST pods/a0/eviction", Fault::Status(403));
    let _rig = (Kubelets::start(&cluster), cluster.scheduler(Some(&extender)).await);
    cluster.create(PODS, urgent("urgent", 12)).await;
    cluster.bound("urgent").await;
    assert_eq!(running(&cluster).await, ["a0", "a1", "b1", "urgent"]);
}

#[tokio::test]
async fn a_role_with_no_right_to_budgets_still_places_pods() {
    let cluster = cluster_with(&["n"], []).await;
    let proxy = Proxy::start(&cluster, "controller").await;
    proxy.always("GET poddisruptionbudgets", Fault::Status(403));
    let flags = "controller --listen 127.0.0.1:0 --extender-listen 127.0.0.1:0";
    let controller = proxy.reeve(flags).start().ready().await;
    assert_eq!(controller.extender().await.filter(&pod("p", 4), &["n"]).await["NodeNames"], json!(["n"]));
}
