//! `gpu-request`, behind the real API server's admission.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::awaited::judged;
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotation, annotations, container, labels, limited, node, on, percent_pod, pod, with};
use reeve_tests::process::{Daemon, apply_unruly};
use reeve_tests::webhook::{NAMESPACES, QUOTAS, limits, translated};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::holds::cel;

const KIND: &str = "gpu-request";

async fn start(flags: &str) -> (Cluster, Daemon) {
    let cluster = Cluster::new().await;
    let (controller, _) = cluster.controller(&format!("{} {flags}", cluster.webhook_flags())).await;
    cluster.register_webhook(&controller).await;
    (cluster, controller)
}

fn nvidia(name: &str, gpus: u64) -> Value {
    limited(name, json!({"nvidia.com/gpu": gpus}))
}

fn kai(fraction: &str) -> Value {
    with(
        with(pod("kai", 0), annotations(json!({"gpu-fraction": fraction}))),
        json!({"spec": {"schedulerName": "kai-scheduler"}}),
    )
}

#[tokio::test]
async fn each_spelling_is_translated_once_and_a_copy_of_the_result_stays_as_it_is() {
    let (cluster, controller) = start("--webhook-scheduler-name reeve").await;
    let cases = [
        (
            limited("nvidia", json!({"nvidia.com/gpu": 2, "cpu": 1})),
            json!({"reeve.dev/gpu-percent": "200", "cpu": "1"}),
            json!("2"),
        ),
        (
            limited("hami", json!({"nvidia.com/gpumem": 3000, "nvidia.com/gpucores": 30})),
            json!({"aliyun.com/gpu-mem": "3"}),
            Value::Null,
        ),
        (kai("0.5"), json!({"reeve.dev/gpu-percent": "50"}), Value::Null),
        (
            limited("own", json!({"aliyun.com/gpu-mem": "8Gi", "aliyun.com/gpu-count": 2})),
            json!({"aliyun.com/gpu-mem": "8"}),
            json!("2"),
        ),
    ];
    for (pod, wanted, count) in cases {
        let mut stored = cluster.create(PODS, pod).await;
        assert_eq!((limits(&stored), &stored["metadata"]["labels"]["aliyun.com/gpu-count"]), (&wanted, &count));
        assert_eq!(
            (&stored["spec"]["containers"][0]["resources"]["requests"], &stored["spec"]["schedulerName"]),
            (&wanted, &json!("reeve"))
        );
        assert_has(&stored["spec"]["tolerations"].to_string(), "nvidia.com/gpu");

        let translations = controller.metric("webhook_requests_total{result=\"translated\"").await;
        stored["metadata"] = json!({"name": "copy", "labels": stored["metadata"]["labels"], "annotations": stored["metadata"]["annotations"]});
        let copy = cluster.admitted(on("n", stored.clone())).await.unwrap();
        assert_eq!((limits(&copy), &copy["metadata"]["annotations"]), (&wanted, &stored["metadata"]["annotations"]));
        assert_eq!(controller.metric("webhook_requests_total{result=\"translated\"").await, translations);
    }
    let written = r#"{"limits":{"main":{"nvidia.com/gpu":"2"}},"schedulerName":"default-scheduler"}"#;
    assert_eq!(annotation(&cluster.get(PODS, "nvidia").await, "reeve.dev/gpu-request"), Some(written));
    let plain = cluster.create(PODS, limited("plain", json!({"nvidia.com/gpu": 0}))).await;
    assert_eq!(
        (&plain["spec"]["schedulerName"], &plain["metadata"]["annotations"]),
        (&json!("default-scheduler"), &Value::Null)
    );
}

#[tokio::test]
async fn what_cannot_be_honoured_is_refused_and_kubectl_shows_what_changes() {
    let (cluster, _controller) = start("").await;
    let with_a_gpu = |name| with(container(name, 0), json!({"resources": {"limits": {"nvidia.com/gpu": 1}}}));
    let sidecar = with(with_a_gpu("side"), json!({"restartPolicy": "Always"}));
    let refused = [
        (with(nvidia("p", 1), json!({"spec": {"initContainers": [sidecar]}})), "containers main and side each ask"),
        (limited("p", json!({"nvidia.com/mig-1g.5gb": 1})), "no MIG"),
        (limited("p", json!({"nvidia.com/gpu": "1.5"})), "no whole number"),
        (kai("1.5"), "at most 1"),
        (kai("half"), "half"),
        (on("n", nvidia("p", 1)), "sets nodeName"),
        (pod("p", 30_000), "at most 20480"),
    ];
    for (pod, why) in refused {
        assert_has(&cluster.admitted(pod).await.unwrap_err(), why);
    }
    cluster.admitted(with(nvidia("p", 1), json!({"spec": {"initContainers": [with_a_gpu("first")]}}))).await.unwrap();

    let hami = limited("p", json!({"nvidia.com/gpumem": 3000, "nvidia.com/gpucores": 30}));
    let manifest = with(hami.clone(), json!({"apiVersion": "v1", "kind": "Pod", "spec": {"schedulerName": "volcano"}}));
    let warnings =
        cluster.run("kubectl").words("create --dry-run=server -f -").input(manifest.to_string()).finish().await.err;
    for warning in
        ["gets 3 GiB of each GPU for its 3000 MiB", "nvidia.com/gpucores is dropped", "keeps its scheduler volcano"]
    {
        assert_has(&warnings, warning);
    }
    let table = json!({"unit": "MiB", "gpus": []}).to_string();
    cluster.create(NODES, with(node("n"), annotations(json!({"reeve.dev/gpus": table})))).await;
    let in_mebibytes =
        async || *limits(&cluster.admitted(hami.clone()).await.unwrap()) == json!({"aliyun.com/gpu-mem": "3k"});
    until("the fleet's unit counts", in_mebibytes).await;
}

#[tokio::test]
async fn a_quota_in_one_spelling_is_not_escaped_by_another() {
    let (cluster, controller) = start("--extender-listen 127.0.0.1:0").await;
    cluster.schedulable_nodes(&["n"], 1, 16).await;
    let hard = |hard: Value| json!({"metadata": {"name": "gpus"}, "spec": {"hard": hard}});
    cluster.create(QUOTAS, hard(json!({"requests.nvidia.com/gpu": 1}))).await;
    until("the quota counts", async || cluster.admitted(nvidia("p", 1)).await.is_err()).await;
    assert_has(&cluster.admitted(kai("0.5")).await.unwrap_err(), "add requests.reeve.dev/gpu-percent to that quota");

    // The extender holds a pod to the same rule, where no webhook sees it.
    let extender = controller.extender().await;
    let filter = async |pod| extender.filter(&with(pod, json!({"metadata": {"namespace": "default"}})), &["n"]).await;
    assert_has(filter(percent_pod("p", 50)).await["FailedNodes"]["n"].as_str().unwrap(), "ResourceQuota gpus limits");
    assert_eq!(filter(pod("p", 4)).await["NodeNames"], json!(["n"]));

    cluster
        .patch(QUOTAS, "gpus", hard(json!({"requests.nvidia.com/gpu": null, "requests.reeve.dev/gpu-percent": 100})))
        .await;
    cluster.await_translation().await;
    assert_eq!(
        [filter(percent_pod("p", 50)).await, filter(pod("p", 4)).await].map(|it| it["NodeNames"].clone()),
        [json!(["n"]), json!([])]
    );
    let opted_out = with(nvidia("p", 1), labels(json!({"hami.io/webhook": "ignore"})));
    for pod in [pod("p", 4), limited("p", json!({"nvidia.com/gpumem": 1024})), opted_out] {
        assert_has(&cluster.admitted(pod).await.unwrap_err(), "limits requests.reeve.dev/gpu-percent");
    }
}

#[tokio::test]
async fn a_sites_rule_is_planned_held_rolled_out_by_namespace_explained_and_rolled_back() {
    let (cluster, _controller) = start("").await;
    let second = with(translated(), json!({"metadata": {"name": "second", "labels": {"canary": "yes"}}}));
    cluster.send(reqwest::Method::POST, NAMESPACES, &second).await;
    cluster.create(PODS, nvidia("four", 4)).await;

    let cap = "builtin:cel --kind gpu-request --set allow=asked.gpus<=2||namespaceObject.name=='second' --set reason='capped'";
    let plan = cluster.reeve(&format!("policy plan {cap}")).await;
    assert_has(
        &plan.out,
        "request of pod default/four from `100% of each of 4 GPUs` to `refused` on 1 namespace: default",
    );
    cluster.reeve(&format!("policy apply {cap}")).await.fails(3, "would take something away on 1 of 2 namespaces");
    assert!(cluster.admitted(nvidia("p", 4)).await.is_ok());
    cluster.reeve("policy promote gpu-request").await.ok();
    until("it is in force", async || cluster.admitted(nvidia("p", 4)).await.is_err_and(|why| why.contains("capped")))
        .await;
    let hidden = with(
        with(percent_pod("p", 400), labels(json!({"aliyun.com/gpu-count": "4"}))),
        labels(json!({"hami.io/webhook": "ignore"})),
    );
    assert_has(&cluster.admitted(hidden).await.unwrap_err(), "capped");
    let explained = cluster.reeve("policy explain gpu-request default --pod default/four").await.ok();
    assert_has(&explained, "nvidia.com/gpu");
    assert_has(&explained, "Such a pod is refused: capped");
    cluster.reeve("policy rollback gpu-request").await.ok();

    cluster.reeve(&apply_unruly(KIND, "--set how=nonsense")).await.fails(3, "memory is no GPU resource");
    let small = json!({"request": "'size' in pod.labels ? {'percent': 25} : null", "replaces": "['example.com/gpu']"});
    cluster.set_spec(KIND, with(cel(small), json!({"rollout": {"steps": [{"selector": "canary"}]}}))).await;
    assert_has(&judged(&cluster, KIND, "Paused").await, "decides for 1 of 2 namespaces");
    let small = with(limited("p", json!({"example.com/gpu": 1})), labels(json!({"size": "small"})));
    let admitted = async || limits(&cluster.admitted(small.clone()).await.unwrap()).clone();
    assert_eq!(admitted().await, json!({"example.com/gpu": "1"}));
    cluster.reeve("policy promote gpu-request").await.ok();
    until("it decides here too", async || admitted().await == json!({"reeve.dev/gpu-percent": "25"})).await;

    cluster.reeve("policy suspend gpu-request").await.ok();
    until("pods are refused", async || {
        cluster.admitted(nvidia("p", 1)).await.is_err_and(|why| why.contains("no gpu-request policy"))
    })
    .await;
}
