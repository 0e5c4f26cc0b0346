//! A Node or a pod that the API server will not store must hold up no other pod.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{
    BIND_LOCK, annotations, container, gpu_node, labels, pod, seconds_ago, tenant, with, with_priority,
};
use reeve_tests::proxy::Fault;
use reeve_tests::scheduler::Kubelets;
use reeve_tests::{assert_has, until};
use reqwest::Method;
use serde_json::{Value, json};

use crate::extender::replica;

/// Annotations that leave 20 of the API server's 256 KiB, under the one key that reeve does not keep in memory.
fn full() -> Value {
    let key = "kubectl.kubernetes.io/last-applied-configuration";
    annotations(json!({key: "x".repeat((256 << 10) - key.len() - 20)}))
}

/// From now on, an admission rule denies each update of a Node or pod with the label `frozen`.
async fn freeze(cluster: &Cluster, collection: &str, name: &str) {
    let (version, metadata) = ("admissionregistration.k8s.io/v1", json!({"name": "frozen"}));
    let rule =
        json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["nodes", "pods"]});
    let validation =
        json!({"expression": "!('frozen' in oldObject.metadata.?labels.orValue({}))", "reason": "Forbidden"});
    let specs = [
        (
            "ValidatingAdmissionPolicy",
            json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]}),
        ),
        ("ValidatingAdmissionPolicyBinding", json!({"policyName": "frozen", "validationActions": ["Deny"]})),
    ];
    for (kind, spec) in specs {
        cluster
            .apply(&json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}).to_string())
            .await;
    }
    cluster.patch(collection, name, labels(json!({"frozen": ""}))).await;
    let path = format!("{collection}/{name}?dryRun=All");
    until("the rule is in force", async || {
        cluster.send(Method::PATCH, &path, &labels(json!({"a": ""}))).await.0 == 403
    })
    .await;
}

#[tokio::test]
async fn a_pod_passes_by_the_nodes_that_refuse_the_bind_lock() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["full", "frozen", "idle"], 1, 16).await;
    // The policy prefers the two nodes that are in use.
    cluster.create_all(PODS, ["full", "frozen"].map(|node| tenant(node, node, 0, 12))).await;
    cluster.patch(NODES, "full", full()).await;
    freeze(&cluster, NODES, "frozen").await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    let (_kubelets, _scheduler) = (Kubelets::start(&cluster), cluster.scheduler(Some(&extender)).await);
    cluster.create(PODS, pod("p", 4)).await;
    assert_eq!(cluster.bound("p").await["spec"]["nodeName"], "idle");

    // No pod is preempted in vain there.
    let victims = json!({"frozen": {"Pods": [{"UID": cluster.get(PODS, "frozen").await["metadata"]["uid"]}]}});
    let preempt = json!({"Pod": with_priority(10, pod("urgent", 16)), "NodeNameToMetaVictims": victims});
    assert_eq!(extender.call("preempt", preempt).await["NodeNameToMetaVictims"], json!({}));

    // Where no other node has room, the next bind finds that the Node is mended.
    cluster.delete(NODES, "idle").await;
    cluster.patch(NODES, "full", annotations(Value::Null)).await;
    cluster.create(PODS, pod("next", 4)).await;
    assert_eq!(cluster.bound("next").await["spec"]["nodeName"], "full");
}

#[tokio::test]
async fn the_lock_of_a_pod_that_cannot_be_changed_ends_after_a_failed_bind_or_by_force() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 1, 8)).await;
    cluster.create_all(PODS, [pod("frozen", 4), with(pod("full", 4), full())]).await;
    freeze(&cluster, PODS, "frozen").await;
    let (_controller, proxy, extender) = replica(&cluster, "").await;
    proxy.always("POST binding", Fault::Status(403));
    for name in ["frozen", "full"] {
        assert_ne!(extender.bind(&cluster.get(PODS, name).await, "n").await, "");
        assert_eq!(cluster.lock_value("n", BIND_LOCK).await, None, "{name}");
        cluster.patch(NODES, "n", annotations(json!({BIND_LOCK: format!("{},default,{name}", seconds_ago(0))}))).await;
        cluster.reeve(&format!("lock release n {BIND_LOCK} --force")).await.ok();
    }

    // A caller that merely lacks the right to change the pod must not end the lock.
    cluster.patch(NODES, "n", annotations(json!({BIND_LOCK: format!("{},default,full", seconds_ago(0))}))).await;
    proxy.always("PATCH pods", Fault::Reply(403, json!({"message": "User \"u\" cannot patch resource \"pods\""})));
    proxy.reeve(&format!("lock release n {BIND_LOCK} --force")).finish().await.fails(1, "cannot patch");
}

#[tokio::test]
async fn a_pod_that_would_grow_too_large_to_store_is_refused_with_the_reason() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 1, 40_960)).await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    let in_two_containers =
        with(pod("large", 12_000), json!({"spec": {"initContainers": [container("init", 12_000)]}}));
    for (pod, why) in [(with(pod("full", 4), full()), "no room to record"), (in_two_containers, "at most 20480")] {
        let pod = cluster.create(PODS, pod).await;
        assert_has(extender.filter(&pod, &["n"]).await["FailedNodes"]["n"].as_str().unwrap_or_default(), why);
        assert_has(&extender.bind(&pod, "n").await, why);
    }
    assert_has(&cluster.event("InvalidGpuRequest,involvedObject.name=large").await, "--memory-unit=GiB");
    assert_eq!(extender.filter(&pod("fits", 20_480), &["n"]).await["NodeNames"], json!(["n"]));
}
