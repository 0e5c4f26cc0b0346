//! Pods that ask for a percent of a GPU, beside those that ask for memory.

use std::collections::HashMap;

use futures::future::join_all;
use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{
    INDEX, across, annotation, annotations, limited, name, percent_pod, pod, with, with_priority,
};
use reeve_tests::process::{Extender, component};
use reeve_tests::scheduler::Kubelets;
use reeve_tests::{assert_has, source, until};
use serde_json::{Value, json};

use crate::extender::replica;

/// A schedulable node whose agent has published GPUs of these sizes. A GPU's model is `M` and its size.
pub async fn node_with(cluster: &Cluster, name: &str, sizes: &[u64]) {
    cluster.schedulable_nodes(&[name], sizes.len() as u64, 0).await;
    let gpu = |(index, size): (usize, &u64)| json!({"index": index, "uuid": format!("GPU-{name}-{index}"), "model": format!("M{size}"), "size": size, "healthy": true});
    let table = json!({"unit": "GiB", "gpus": Value::from_iter(sizes.iter().enumerate().map(gpu))});
    let memory = json!({"aliyun.com/gpu-mem": sizes.iter().sum::<u64>().to_string()});
    let status = json!({"status": {"capacity": memory, "allocatable": memory}});
    cluster
        .patch(
            NODES,
            &format!("{name}/status"),
            with(status, annotations(json!({"reeve.dev/gpus": table.to_string()}))),
        )
        .await;
}

/// The error of the bind.
pub async fn bind(cluster: &Cluster, extender: &Extender, pod: Value, node: &str) -> String {
    extender.bind(&cluster.create(PODS, pod).await, node).await
}

#[tokio::test]
async fn two_halves_fit_a_gpu_of_15_and_nothing_more_whatever_the_policy() {
    let cluster = Cluster::new().await;
    node_with(&cluster, "n", &[15]).await;
    let (_controller, _proxy, extender) = replica(&cluster, "").await;
    let _kubelets = Kubelets::start(&cluster);
    let released = source("tests/released/0.2.0/gpu-placement.wasm").display().to_string();
    for policy in [
        "builtin:gpu-placement",
        "builtin:cel --kind gpu-placement",
        &released,
        &component("policies/examples/best-fit"),
    ] {
        cluster.reeve(&format!("policy apply {policy} --yes")).await.ok();
        assert_eq!(bind(&cluster, &extender, percent_pod("first", 50), "n").await, "");
        assert_has(&bind(&cluster, &extender, pod("eight", 8), "n").await, "does not fit");
        assert_eq!(bind(&cluster, &extender, percent_pod("second", 50), "n").await, "");
        for (name, more) in [("unit", pod("unit", 1)), ("percent", percent_pod("percent", 1))] {
            assert!(bind(&cluster, &extender, more, "n").await.contains("does not fit"), "{name} under {policy}");
        }
        cluster.delete(PODS, "").await;
    }
    let both = limited("p", json!({"aliyun.com/gpu-mem": 1, "reeve.dev/gpu-percent": 1}));
    for (flawed, why) in
        [(percent_pod("p", 200), "200% of a GPU"), (across(3, percent_pod("p", 100)), "divide"), (both, "both")]
    {
        assert_has(extender.filter(&flawed, &["n"]).await["FailedAndUnresolvableNodes"]["n"].as_str().unwrap(), why);
    }
}

#[tokio::test]
async fn whatever_mix_of_both_comes_and_goes_through_two_replicas_no_gpu_is_promised_more_than_it_has() {
    let (cluster, sizes) = (Cluster::new().await, [15, 15, 7, 40]);
    node_with(&cluster, "n", &sizes).await;
    let (replicas, _kubelets) = ([replica(&cluster, "").await, replica(&cluster, "").await], Kubelets::start(&cluster));
    let (mut random, mut fullest) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..8 {
        let binds = Vec::from_iter((0..6).map(|number| {
            let (name, gpus) = (format!("p{round}-{number}"), 1 + u64::from(random.u8(..4) == 0));
            let percent = [10, 25, 33, 50, 100][random.usize(..5)];
            let pod =
                if random.bool() { percent_pod(&name, percent * gpus) } else { pod(&name, random.u64(1..9) * gpus) };
            bind(&cluster, &replicas[number % 2].2, across(gpus, pod), "n")
        }));
        join_all(binds).await;
        // In hundredths of a GiB, by the pods' own limits.
        let mut held = HashMap::<usize, u64>::new();
        for pod in cluster.list(PODS).await {
            let gpus =
                Vec::from_iter(annotation(&pod, "reeve.dev/gpu-uuids").into_iter().flat_map(|list| list.split(',')));
            let limits = &pod["spec"]["containers"][0]["resources"]["limits"];
            let share = |resource: &str| {
                limits[resource].as_str().map_or(0, |it| it.parse::<u64>().unwrap() / gpus.len() as u64)
            };
            for index in gpus.iter().map(|gpu| gpu[..1].parse::<usize>().unwrap()) {
                *held.entry(index).or_default() +=
                    share("aliyun.com/gpu-mem") * 100 + share("reeve.dev/gpu-percent") * sizes[index];
            }
            if gpus.is_empty() || random.u8(..4) == 0 {
                cluster.delete(PODS, name(&pod)).await;
            }
        }
        assert!(held.iter().all(|(index, held)| *held <= sizes[*index] * 100), "{held:?}");
        fullest = fullest.max(held.values().sum::<u64>());
    }
    assert!(fullest > 6000, "the GPUs were never nearly full: {fullest}");
}

#[tokio::test]
async fn an_urgent_half_takes_the_place_of_one_half_and_a_whole_gpu_that_of_memory() {
    let cluster = Cluster::new().await;
    cluster.priority_classes().await;
    node_with(&cluster, "n", &[15, 40]).await;
    let (_controller, _proxy, extender) = replica(&cluster, "--cnr-lifecycle-enabled=false").await;
    let _rig = (Kubelets::start(&cluster), cluster.scheduler(Some(&extender)).await);
    let on_model = |model: &str, pod| with(pod, annotations(json!({"reeve.dev/use-gpu-models": model})));
    let gpu_of = async |pod: Value| {
        annotation(&cluster.bound(name(&cluster.create(PODS, pod).await)).await, INDEX).unwrap().to_owned()
    };
    let left = async || Vec::from_iter(cluster.list(PODS).await.iter().map(|pod| name(pod).to_owned()));
    assert_eq!(gpu_of(on_model("M15", percent_pod("low", 50))).await, "0");
    assert_eq!(gpu_of(on_model("M15", with_priority(10, percent_pod("peer", 50)))).await, "0");
    assert_eq!(gpu_of(with_priority(5, pod("memory", 30))).await, "1");
    assert_eq!(gpu_of(with_priority(10, percent_pod("half", 50))).await, "0");
    until("only the other half has gone", async || left().await == ["half", "memory", "peer"]).await;
    assert_eq!(gpu_of(with_priority(10, percent_pod("whole", 100))).await, "1");

    let simulated = cluster.reeve("policy simulate --set strategy=binpack --replay --seeds 1 -o json").await.json();
    assert_eq!(simulated["candidate"]["allocated"]["peak"], 100.0);
}
