//! The controller reuses the answers of a policy that does without the time.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, labels, limited, on, pod, tenant, with, with_cpus};
use reeve_tests::until;
use reeve_tests::webhook::limits;
use serde_json::{Value, json};

use crate::extender::replica;

#[tokio::test]
async fn pods_that_are_alike_share_one_call_unless_the_policy_reads_what_tells_them_apart() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["a", "b"], 2, 16).await;
    let (controller, _proxy, extender) = replica(&cluster, "--cnr-lifecycle-enabled=false").await;
    let calls_for_two_pods = async || {
        let before = controller.decisions("gpu-placement").await;
        for (name, verb) in [("p", "filter"), ("p", "prioritize"), ("q", "filter"), ("q", "prioritize")] {
            let pod = with(pod(name, 4), labels(json!({"copy": name})));
            extender.call(verb, json!({"Pod": pod, "NodeNames": ["a", "b"]})).await;
        }
        controller.decisions("gpu-placement").await - before
    };
    assert_eq!([calls_for_two_pods().await, calls_for_two_pods().await], [1.0, 0.0]);
    for (rule, calls) in
        [("pod.priority==0", 1.0), ("pod.name!=''", 2.0), ("'copy'in(pod.labels)", 2.0), ("now>timestamp(0)", 4.0)]
    {
        cluster.reeve(&format!("policy apply builtin:cel --kind gpu-placement --set allow={rule}")).await.ok();
        assert_eq!(calls_for_two_pods().await, calls, "{rule}");
        assert_eq!(
            extender.filter(&with(pod("p", 4), labels(json!({"copy": ""}))), &["a"]).await["NodeNames"],
            json!(["a"])
        );
    }
}

#[tokio::test]
async fn a_remembered_score_is_that_of_a_new_call_whatever_has_changed() {
    let (cluster, mut random) = (Cluster::new().await, fastrand::Rng::with_seed(1));
    let nodes = Vec::from_iter((0..8).map(|number| format!("n{number}")));
    cluster.schedulable_nodes(&nodes, 2, 64).await;
    let (_controller, _proxy, extender) = replica(&cluster, "--cnr-lifecycle-enabled=false").await;
    let apply = async |offset: usize| {
        let of_the_node = "gpus[0].room+int(free.cpu)+size(node.labels)+size(node.taints)+size(mix)";
        let rule = format!("--set score=({of_the_node}+request+int(resources.cpu)+{offset})%11");
        cluster.reeve(&format!("policy apply builtin:cel --kind gpu-placement {rule}")).await.ok();
    };
    let scores = async |pod: Value| extender.call("prioritize", json!({"Pod": pod, "NodeNames": nodes})).await;
    let (mut running, mut asked) = (Vec::new(), 0);
    apply(0).await;
    for step in 0..120 {
        let (node, name) = (random.choice(&nodes).unwrap(), format!("p{step}"));
        match random.u8(..20) {
            0..5 => running.push(cluster.create(PODS, tenant(&name, node, 0, random.u64(1..4))).await),
            5..10 => running.push(cluster.create(PODS, on(node, with_cpus("1", pod(&name, 0)))).await),
            10..13 if let Some(pod) = running.pop() => cluster.delete(PODS, reeve_tests::objects::name(&pod)).await,
            13..16 => drop(cluster.patch(NODES, node, labels(json!({name: ""}))).await),
            19 => apply(step).await,
            _ => {
                let taints =
                    Value::from_iter((0..step % 5).map(|it| json!({"key": format!("k{it}"), "effect": "NoSchedule"})));
                cluster.patch(NODES, node, json!({"spec": {"taints": taints}})).await;
            }
        }
        for (size, cpus) in [(1, "1"), (2, "1"), (1, "2")] {
            let usual = with_cpus(cpus, pod(&format!("new-{step}"), size));
            // No earlier pod has had this annotation, so the policy is called for every node.
            let is_as_new = async || {
                asked += 1;
                let unusual = with(usual.clone(), annotations(json!({"asked": asked.to_string()})));
                let (remembered, new) = (scores(usual.clone()).await, scores(unusual).await);
                new.is_array() && remembered == new
            };
            until(&format!("the scores agree after step {step}"), is_as_new).await;
        }
    }
}

#[tokio::test]
async fn the_webhook_calls_once_for_pods_that_are_alike_and_answers_each_pod_as_a_new_call_would() {
    let (cluster, mut random) = (Cluster::new().await, fastrand::Rng::with_seed(1));
    let (controller, _proxy) = cluster.controller(&cluster.webhook_flags()).await;
    cluster.register_webhook(&controller).await;
    let mut asked = std::collections::HashSet::new();
    for number in 0..60 {
        let request @ (gpus, is_ignored) = (random.u64(2..4), random.u32(..4) == 0);
        let ignored = labels(json!({"hami.io/webhook": if is_ignored { "ignore" } else { "" }}));
        let pod = with(limited(&format!("p{number}"), json!({"nvidia.com/gpu": gpus})), ignored);
        let before = controller.decisions("gpu-request").await;
        let stored = cluster.admitted(pod).await.unwrap();
        let (resource, amount) =
            if is_ignored { ("nvidia.com/gpu", gpus) } else { ("reeve.dev/gpu-percent", 100 * gpus) };
        assert_eq!(*limits(&stored), json!({resource: amount.to_string()}));
        let calls = controller.decisions("gpu-request").await - before;
        assert_eq!(calls, f64::from(asked.insert(request)), "pod {number}");
    }
}

#[tokio::test]
async fn with_a_decision_log_the_webhook_calls_for_each_pod() {
    let cluster = Cluster::new().await;
    let flags = format!("{} --decision-log {}", cluster.webhook_flags(), cluster.folder.join("log").display());
    let (controller, _proxy) = cluster.controller(&flags).await;
    cluster.register_webhook(&controller).await;
    let before = controller.decisions("gpu-request").await;
    for name in ["one", "other"] {
        cluster.admitted(limited(name, json!({"nvidia.com/gpu": 1}))).await.unwrap();
    }
    assert_eq!(controller.decisions("gpu-request").await - before, 2.0);
}

/// A namespace that counted as failing for longer could undo a rollout.
#[tokio::test]
async fn after_a_failed_call_the_next_pod_gets_a_call_and_then_answers_are_reused_again() {
    let cluster = Cluster::new().await;
    let (controller, _proxy) = cluster.controller(&cluster.webhook_flags()).await;
    cluster.register_webhook(&controller).await;
    let rule = "allow=!('odd'in(pod.labels))||int(pod.labels.odd)>0";
    cluster.reeve(&format!("policy apply builtin:cel --kind gpu-request --yes --set {rule}")).await.ok();
    let usual = limited("usual", json!({"nvidia.com/gpu": 1}));
    let odd = with(usual.clone(), labels(json!({"odd": "text"})));
    let mut calls = Vec::new();
    for pod in [&usual, &usual, &odd, &usual, &usual] {
        let before = controller.decisions("gpu-request").await;
        let _ = cluster.admitted(pod.clone()).await;
        calls.push(controller.decisions("gpu-request").await - before);
    }
    assert_eq!(calls, [1.0, 0.0, 1.0, 1.0, 0.0]);
}
