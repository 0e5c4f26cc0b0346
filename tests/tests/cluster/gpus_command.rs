//! `reeve gpus why`, `--by` and `drain`, and the leader's totals.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{
    ASSIGNED, across, annotations, labels, limited, name, on, percent_pod, pod, readiness, tenant, with, with_cpus,
    with_priority,
};
use reeve_tests::scheduler::Kubelets;
use reeve_tests::{assert_has, until, wait_for};
use serde_json::{Value, json};

use crate::extender::replica;
use crate::percents::{bind, node_with};
use crate::preemption_scheduled::forbid_the_loss_of;

#[tokio::test]
async fn why_groups_the_nodes_and_says_what_would_fit_and_what_would_have_to_go() {
    let cluster = Cluster::new().await;
    cluster.priority_classes().await;
    let stuck = Vec::from_iter((0..6).map(|number| format!("stuck{number}")));
    cluster.schedulable_nodes(&["busy", "full", "tainted"], 2, 16).await;
    cluster.schedulable_nodes(&stuck, 2, 16).await;
    cluster.patch(NODES, "tainted", json!({"spec": {"taints": [{"key": "other", "effect": "NoSchedule"}]}})).await;
    let unserved =
        |node: &String| with(with_priority(10, tenant(node, node, 0, 1)), annotations(json!({ASSIGNED: "false"})));
    let others = [
        with_priority(10, on("busy", with_cpus("64", pod("hog", 0)))),
        tenant("six", "full", 0, 6),
        tenant("nine", "full", 1, 9),
    ];
    cluster.create_all(PODS, stuck.iter().map(unserved).chain(others)).await;
    let (_controller, _proxy, extender) = replica(&cluster, "--cnr-lifecycle-enabled=false").await;
    let _scheduler = cluster.scheduler(Some(&extender)).await;
    cluster.create(PODS, with_cpus("1", percent_pod("waits", 75))).await;

    let event = wait_for("the pod is refused", async || cluster.scheduling_failures().await.pop()).await;
    assert_has(&event, "6 The node is stuck for over 25s");
    let why = cluster.reeve("gpus why waits").await.ok();
    for line in [
        "Pod default/waits asks for 75% of a GPU.",
        "- 6 nodes (stuck0, stuck1, stuck2, …): The node is stuck for over 25s\n",
        "- 1 node (busy): Insufficient cpu",
        "- 1 node (full): Insufficient GPU Memory in one device",
        "- 1 node (tainted): The pod does not tolerate the taint other",
        "The scheduler says: 0/9 nodes are available",
        "The largest request that fits now is 62% of a GPU.",
        "It would fit on full without default/six. Its priority",
    ] {
        assert_has(&why, line);
    }
    let elsewhere = json!({"spec": {"schedulerName": "absent"}});
    cluster.create(PODS, with(with_cpus("1", with_priority(5, pod("urgent", 12))), elsewhere)).await;
    let urgent = cluster.reeve("gpus why default/urgent -o json").await.json();
    assert_eq!(urgent["victims"], json!({"node": "full", "pods": ["default/six"], "mayPreempt": true}));
    assert_eq!(
        [&urgent["largest"], &urgent["scheduler"]],
        ["10 GiB of a GPU", "nothing yet; either the pod is being bound, or absent does not run"]
    );

    cluster.create_all(PODS, [limited("foreign", json!({"nvidia.com/gpu": 1})), pod("huge", 99)]).await;
    for (pod, answer) in
        [("foreign", "has the limit nvidia.com/gpu"), ("huge", "No node can ever"), ("six", "has GPU 0 of full")]
    {
        assert_has(&cluster.reeve(&format!("gpus why {pod}")).await.ok(), answer);
    }
    cluster.reeve("gpus why missing").await.fails(1, "default/missing");
}

#[tokio::test]
async fn the_leader_and_the_command_say_who_holds_what_and_what_is_free_stranded_and_waiting() {
    let cluster = Cluster::new().await;
    node_with(&cluster, "n", &[16, 16, 40]).await;
    let (controller, _proxy, extender) = replica(&cluster, "").await;
    let _kubelets = Kubelets::start(&cluster);
    let on_model = |model: &str, pod| with(pod, annotations(json!({"reeve.dev/use-gpu-models": model})));
    for pod in [across(2, pod("two", 28)), percent_pod("half", 50)]
        .into_iter()
        .zip(["M16", "M40"])
        .map(|(pod, model)| on_model(model, pod))
    {
        assert_eq!(bind(&cluster, &extender, pod, "n").await, "");
    }
    cluster.create(PODS, pod("waits", 12)).await;
    let gibibytes = |amount: u32| f64::from(amount) * f64::from(1 << 30);
    let wanted = [
        ("gpu_allocated_gpus{model=\"M16\",pod_namespace=\"default\"", 1.75),
        ("gpu_allocated_bytes{model=\"M40\"", gibibytes(20)),
        ("gpu_free_gpus", 0.75),
        ("gpu_free_bytes", gibibytes(24)),
        ("gpu_stranded_bytes{model=\"M16\"", gibibytes(4)),
        ("gpu_stranded_gpus", 0.25),
        ("gpu_waiting_gpus{pod_namespace=\"default\"", 0.5),
        ("gpu_waiting_bytes", gibibytes(12)),
    ];
    for (series, value) in wanted {
        until(&format!("{series} is {value}"), async || controller.series(series).await.iter().sum::<f64>() == value)
            .await;
    }
    let words = |text: String| Vec::from_iter(text.split_whitespace()).join(" ");
    assert_has(
        &words(cluster.reeve("gpus --by namespace").await.ok()),
        "default M16 1 1.75 28.0 GiB default M40 1 0.50 20.0 GiB",
    );
    let details = words(cluster.reeve("gpus -d").await.ok());
    assert!(
        details.contains("n 2 default half 50%") && details.contains("2: 20/40") && details.contains("M16, M40"),
        "{details}"
    );
}

#[tokio::test]
async fn drain_empties_one_gpu_within_the_budgets() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["n"], 2, 16).await;
    for (name, gpu) in [("free", 0), ("kept", 0), ("other", 1)] {
        cluster.create(PODS, with(tenant(name, "n", gpu, 4), labels(json!({"app": name})))).await;
        cluster.patch(PODS, &format!("{name}/status"), readiness(true)).await;
    }
    forbid_the_loss_of(&cluster, json!({"app": "kept"})).await;
    let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
    cluster.patch(PODS, "kept/status", ready).await;
    let _kubelets = Kubelets::start(&cluster);
    let left = async || Vec::from_iter(cluster.list(PODS).await.iter().map(|pod| name(pod).to_owned()));
    let stopped = cluster.reeve("gpus drain n 0 --timeout 2s --reason ECC").await;
    assert_has(&stopped.err, "disruption budget");
    stopped.fails(3, "default/kept (");
    assert_has(&cluster.reeve("gpus").await.ok(), "GPU 0 of node n is cordoned: ECC");
    until("the other pod has gone", async || left().await == ["kept", "other"]).await;

    let lift = cluster.delete("/apis/policy/v1/namespaces/default/poddisruptionbudgets", "");
    let (drained, ()) = tokio::join!(cluster.reeve("gpus drain n 0 -o json"), lift);
    assert_eq!(
        (drained.json()["evicted"].take(), left().await),
        (Value::from(["default/kept"]), vec!["other".to_owned()])
    );
    cluster.reeve("gpus drain n 7").await.fails(2, "has no GPU");
}
