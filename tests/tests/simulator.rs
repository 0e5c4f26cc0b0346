//! `reeve policy simulate` on Alibaba's `openb` trace, beside the published results and the real kube-scheduler.

use std::collections::HashMap;

use futures::future::join_all;
use reeve_cluster::SavedObjects;
use reeve_simulator::trace::Table;
use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{name, shares, with};
use reeve_tests::process::{component, reeve};
use reeve_tests::scheduler::Kubelets;
use serde_json::{Value, json};

const NODE_LIST: &str = "node_list_gpu_node";
const SEEDS: u64 = 3;

fn openb(table: &str) -> String {
    format!("{}/openb_{table}.csv", std::env::var("OPENB").expect("OPENB names the folder of the trace"))
}

fn best_fit() -> String {
    component("policies/examples/best-fit")
}

/// What Weng et al., USENIX ATC 2023, give for BestFit and for FGD at 100% and 130%, and how far the built-in must pass FGD.
const PUBLISHED: [(&str, [f64; 2], [f64; 2], f64); 5] = [
    ("default", [92.86, 93.08], [95.23, 95.39], 0.3),
    ("gpushare100", [84.62, 85.01], [86.64, 86.90], 0.0),
    ("multigpu50", [95.62, 95.74], [97.09, 97.18], 0.0),
    ("cpu250", [91.21, 91.45], [93.20, 93.41], 0.3),
    ("gpuspec33", [80.40, 93.09], [87.84, 94.55], 1.0),
];

#[tokio::test]
async fn best_fit_is_within_half_a_point_of_the_papers_and_the_built_in_passes_fgd() {
    let mut misses = Vec::new();
    for (trace, papers_best_fit, fgd, lead) in PUBLISHED {
        let (nodes, pods) = (openb(NODE_LIST), openb(&format!("pod_list_{trace}")));
        let arguments =
            format!("policy simulate --against {} --from {nodes} --from {pods} --seeds 10 -o json", best_fit());
        let output = tokio::process::Command::new(reeve()).args(arguments.split(' ')).output().await.unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        let [builtin, ours] = ["candidate", "against"]
            .map(|side| ["100", "130"].map(|load| report[side]["allocated"][load].as_f64().unwrap()));
        println!(
            "{trace}: the built-in {builtin:.2?}, FGD {fgd:.2?}, best-fit {ours:.2?}, the paper's {papers_best_fit:.2?}"
        );
        for load in [0, 1] {
            // Where pods name models, much depends on how the nodes of different models are ranked, which the two do not share.
            let is_comparable = trace != "gpuspec33";
            misses.extend(
                (is_comparable && (ours[load] - papers_best_fit[load]).abs() > 0.5).then_some((trace, "best-fit")),
            );
            misses.extend((builtin[load] < fgd[load] + lead).then_some((trace, "the built-in")));
        }
    }
    assert_eq!(misses, []);
}

fn objects(table: &str, resource: &str) -> Vec<Value> {
    let (text, mut objects) = (std::fs::read_to_string(openb(table)).unwrap(), SavedObjects::default());
    Table::find(&text).unwrap().add_to(&mut objects).unwrap();
    objects.all(resource).map(|json| json.parse().unwrap()).collect()
}

fn gpu_memory(resources: &Value) -> f64 {
    resources["aliyun.com/gpu-mem"].as_str().map_or(0.0, |amount| amount.parse().unwrap())
}

fn request(pod: &Value) -> f64 {
    gpu_memory(&pod["spec"]["containers"][0]["resources"]["limits"])
}

fn capacity(nodes: &[Value]) -> f64 {
    nodes.iter().map(|node| gpu_memory(&node["status"]["capacity"])).sum()
}

/// Pods from `mix`, one a second, until they ask for all of `capacity`.
fn arrivals(mix: &[Value], capacity: f64, seed: u64) -> Vec<Value> {
    let (mut random, mut pods, mut asked) = (fastrand::Rng::with_seed(seed), Vec::new(), 0.0);
    while asked < capacity {
        let drawn = &mix[random.usize(..mix.len())];
        asked += request(drawn);
        let created = reeve_engine::format_instant(pods.len() as i64 * 1_000_000_000);
        let metadata = json!({"name": format!("p{}", pods.len()), "labels": drawn["metadata"]["labels"], "creationTimestamp": created});
        pods.push(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": drawn["spec"]}));
    }
    pods
}

/// The percent of the GPUs that `simulate` gives out.
async fn simulated(cluster: &Cluster, policy: &str, objects: Vec<Value>) -> f64 {
    let file = cluster.write("objects", json!({"kind": "List", "items": objects}).to_string());
    let report =
        cluster.reeve(&format!("policy simulate {policy} --from {file} --replay --seeds 1 -o json")).await.json();
    report["candidate"]["allocated"]["peak"].as_f64().unwrap()
}

/// Whether the scheduler has refused the pod. None until it has decided.
fn is_refused(pod: &Value) -> Option<bool> {
    let is_refused = pod["status"]["conditions"][0]["reason"] == "Unschedulable";
    (pod["spec"]["nodeName"].is_string() || is_refused).then_some(is_refused)
}

#[derive(Debug)]
struct Filled {
    /// These are in percent of the GPUs.
    simulated: f64,
    real: f64,
    /// What was asked for when the real scheduler first refused a GPU pod.
    first_refusal: f64,
}

/// Fills the nodes by `simulate`, and by kube-scheduler with the extender. `at_once` pods are created at a time.
async fn fill(policy: &str, nodes: &[Value], mut pods: Vec<Value>, at_once: usize) -> Filled {
    let cluster = Cluster::new().await;
    let simulated = simulated(&cluster, policy, [nodes, &pods].concat()).await;
    let room =
        json!({"metadata": {"uid": null}, "status": {"capacity": {"pods": "110"}, "allocatable": {"pods": "110"}}});
    cluster.create_all(NODES, nodes.iter().map(|node| with(node.clone(), room.clone()))).await;
    for node in nodes {
        cluster.patch(NODES, name(node), json!({"spec": {"taints": null}})).await;
    }
    let flags = "controller --cnr-lifecycle-enabled=false --listen 127.0.0.1:0 --extender-listen 127.0.0.1:0";
    let controller = cluster.run(reeve()).words(flags).start().ready().await;
    cluster.reeve(&format!("policy apply {policy} --yes")).await.ok();
    let _rig = (Kubelets::start(&cluster), cluster.scheduler(Some(&controller.extender().await)).await);

    let (mut asked, mut first_refusal) = (0.0, 100.0_f64);
    for batch in pods.chunks_mut(at_once) {
        for pod in batch.iter_mut() {
            pod["spec"]["containers"][0]["image"] = "local/busybox:1".into();
            pod["spec"]["automountServiceAccountToken"] = false.into();
            cluster.create(PODS, pod.clone()).await;
        }
        for pod in batch {
            asked += request(pod) * 100.0 / capacity(nodes);
            if is_refused(&cluster.when(PODS, name(pod), "is bound or refused", |pod| is_refused(pod).is_some()).await)
                == Some(true)
            {
                first_refusal = if request(pod) > 0.0 { first_refusal.min(asked) } else { first_refusal };
                cluster.delete(PODS, name(pod)).await;
            }
        }
    }
    let mut given = HashMap::<_, u64>::new();
    for pod in cluster.list(PODS).await {
        shares(&pod)
            .into_iter()
            .for_each(|(gpu, share)| *given.entry((pod["spec"]["nodeName"].to_string(), gpu)).or_default() += share);
    }
    assert!(given.values().all(|given| *given <= 1000), "a GPU is promised more than it has");
    Filled { simulated, real: given.values().sum::<u64>() as f64 * 100.0 / capacity(nodes), first_refusal }
}

#[tokio::test(flavor = "multi_thread")]
async fn on_a_twelfth_of_the_nodes_the_real_scheduler_packs_as_simulated_and_a_burst_as_well() {
    let nodes = Vec::from_iter(objects(NODE_LIST, "nodes").into_iter().step_by(12));
    let mix = objects("pod_list_multigpu50", "pods");
    let means = async |policy: &str, at_once| {
        let runs =
            join_all((1..=SEEDS).map(|seed| fill(policy, &nodes, arrivals(&mix, capacity(&nodes), seed), at_once)))
                .await;
        let mean = |figure: fn(&Filled) -> f64| runs.iter().map(figure).sum::<f64>() / SEEDS as f64;
        let first_refusal = runs.iter().map(|run| run.first_refusal).fold(100.0, f64::min);
        let means = Filled { simulated: mean(|run| run.simulated), real: mean(|run| run.real), first_refusal };
        println!("{policy}, {at_once} at a time: {means:.2?}, from {runs:.2?}");
        means
    };
    let default = means("builtin:gpu-placement", 1).await;
    let binpack = means("builtin:gpu-placement --set strategy=binpack", 1).await;
    let burst = means("builtin:gpu-placement", 1000).await;
    assert!(
        [&default, &binpack].iter().all(|it| (it.simulated - it.real).abs() <= 2.0)
            && default.real - binpack.real > 2.0
    );
    assert!(default.real >= 93.0 && default.first_refusal >= 50.0);
    assert!(burst.real >= default.real - 1.0);
}
