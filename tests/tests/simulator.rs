//! `reeve policy simulate` on Alibaba's `openb` trace, beside the published results and the real kube-scheduler.

use futures::future::join_all;
use reeve_cluster::SavedObjects;
use reeve_simulator::trace::Table;
use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{name, shares, with};
use reeve_tests::process::{Run, component, reeve};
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

/// The figures of Weng et al., USENIX ATC 2023, at 100% and 130%.
#[tokio::test]
async fn best_fit_is_within_half_a_point_of_the_papers() {
    let published = [
        ("default", [92.86, 93.08]),
        ("gpushare100", [84.62, 85.01]),
        ("multigpu50", [95.62, 95.74]),
        ("cpu250", [91.21, 91.45]),
    ];
    let mut worst = 0.0_f64;
    for (trace, figures) in published {
        let (nodes, pods) = (openb(NODE_LIST), openb(&format!("pod_list_{trace}")));
        let arguments = format!("policy simulate {} --from {nodes} --from {pods} --seeds 10 -o json", best_fit());
        let report = Run::new(reeve()).words(&arguments).finish().await.json();
        for (load, figure) in ["100", "130"].into_iter().zip(figures) {
            let [ours, builtin] =
                ["candidate", "against"].map(|side| report[side]["allocated"][load].as_f64().unwrap());
            println!("{trace} at {load}%: the paper's BestFit {figure}, best-fit {ours:.2}, the built-in {builtin:.2}");
            worst = worst.max((ours - figure).abs());
        }
    }
    assert!(worst <= 0.5, "{worst} points apart");
}

fn objects(table: &str, resource: &str) -> Vec<Value> {
    let (text, mut objects) = (std::fs::read_to_string(openb(table)).unwrap(), SavedObjects::default());
    Table::find(&text).unwrap().add_to(&mut objects).unwrap();
    objects.all(resource).map(|json| json.parse().unwrap()).collect()
}

fn gpu_memory(resources: &Value) -> f64 {
    resources["aliyun.com/gpu-mem"].as_str().map_or(0.0, |amount| amount.parse().unwrap())
}

fn capacity(nodes: &[Value]) -> f64 {
    nodes.iter().map(|node| gpu_memory(&node["status"]["capacity"])).sum()
}

/// Pods from `mix`, one a second, until they ask for all of `capacity`.
fn arrivals(mix: &[Value], capacity: f64, seed: u64) -> Vec<Value> {
    let (mut random, mut pods, mut asked) = (fastrand::Rng::with_seed(seed), Vec::new(), 0.0);
    while asked < capacity {
        let drawn = &mix[random.usize(..mix.len())];
        asked += gpu_memory(&drawn["spec"]["containers"][0]["resources"]["limits"]);
        let created = reeve_engine::format_instant(pods.len() as i64 * 1_000_000_000);
        let metadata = json!({"name": format!("p{}", pods.len()), "labels": drawn["metadata"]["labels"], "creationTimestamp": created});
        pods.push(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": drawn["spec"]}));
    }
    pods
}

/// The percent of the GPUs that is given out in the end: by `simulate`, and by kube-scheduler with the extender.
async fn fill(module: &str, nodes: &[Value], pods: Vec<Value>) -> [f64; 2] {
    let cluster = Cluster::new().await;
    let file = cluster.write("objects", json!({"kind": "List", "items": ([nodes, &pods].concat())}).to_string());
    let report =
        cluster.reeve(&format!("policy simulate {module} --from {file} --replay --seeds 1 -o json")).await.json();

    let room =
        json!({"metadata": {"uid": null}, "status": {"capacity": {"pods": "110"}, "allocatable": {"pods": "110"}}});
    cluster.create_all(NODES, nodes.iter().map(|node| with(node.clone(), room.clone()))).await;
    for node in nodes {
        cluster.patch(NODES, name(node), json!({"spec": {"taints": null}})).await;
    }
    let flags = "controller --cnr-lifecycle-enabled=false --listen 127.0.0.1:0 --extender-listen 127.0.0.1:0";
    let controller = cluster.run(reeve()).words(flags).start().ready().await;
    cluster.reeve(&format!("policy apply {module} --yes")).await.ok();
    let (_kubelets, _scheduler) =
        (Kubelets::start(&cluster), cluster.scheduler(Some(&controller.extender().await)).await);
    for mut pod in pods {
        pod["spec"]["containers"][0]["image"] = "local/busybox:1".into();
        pod["spec"]["automountServiceAccountToken"] = false.into();
        cluster.create(PODS, pod.clone()).await;
        let is_refused = |pod: &Value| pod["status"]["conditions"][0]["reason"] == "Unschedulable";
        let is_decided = |pod: &Value| pod["spec"]["nodeName"].is_string() || is_refused(pod);
        if is_refused(&cluster.when(PODS, name(&pod), "is bound or refused", is_decided).await) {
            cluster.delete(PODS, name(&pod)).await;
        }
    }
    let given: u64 = cluster.list(PODS).await.iter().flat_map(|pod| shares(pod).into_values()).sum();
    [report["candidate"]["allocated"]["peak"].as_f64().unwrap(), given as f64 * 100.0 / capacity(nodes)]
}

#[tokio::test(flavor = "multi_thread")]
async fn on_a_twelfth_of_the_nodes_the_simulator_is_within_two_points_of_the_real_scheduler() {
    let nodes = Vec::from_iter(objects(NODE_LIST, "nodes").into_iter().step_by(12));
    let (mix, mut means) = (objects("pod_list_multigpu50", "pods"), Vec::new());
    for module in [&best_fit(), "builtin:gpu-placement"] {
        let runs = join_all((1..=SEEDS).map(|seed| fill(module, &nodes, arrivals(&mix, capacity(&nodes), seed)))).await;
        let [simulated, real] = [0, 1].map(|side| runs.iter().map(|run| run[side]).sum::<f64>() / SEEDS as f64);
        println!("{module}: simulated {simulated:.2}, real {real:.2}; by seed {runs:.2?}");
        means.push([simulated, real]);
    }
    assert!(means.iter().all(|[simulated, real]| (simulated - real).abs() <= 2.0), "{means:?}");
    assert!(means[0][1] - means[1][1] > 2.0, "the two policies must differ by more: {means:?}");
}
