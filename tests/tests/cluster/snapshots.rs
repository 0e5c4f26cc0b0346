//! `reeve snapshot`, and `--from` in place of a cluster.

use reeve_engine::Kind;
use reeve_tests::api::{Api, CONFIG_MAPS, NODES, PODS};
use reeve_tests::awaited::cnrs;
use reeve_tests::cluster::{Cluster, ControlPlane};
use reeve_tests::objects::{
    BIND_LOCK, agent, annotations, container, gpu_node, labels, on, pod, seconds_ago, tenant, with,
};
use reeve_tests::process::{Finished, Run, apply_unruly, component, reeve};
use reeve_tests::webhook::{NAMESPACES, translated};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::gpu_usage::{measured_node, write_reading};

/// Runs reeve with no kubeconfig, and with `input` as its files.
async fn offline(arguments: &str, input: &str) -> Finished {
    Run::new(reeve()).words(arguments).words("--from -").input(input).finish().await
}

/// A cluster with something for each kind to decide about, and a rollout under way.
async fn fill(api: &Api) {
    let in_pool = |name| with(gpu_node(name, 2, 16), labels(json!({"pool": name, "watched": "", "number": "0123"})));
    api.create_all(NODES, ["a", "b", "c"].map(in_pool)).await;
    api.create_all(NODES, [gpu_node("unwatched", 0, 0)]).await;
    measured_node(api, &["over"]).await;
    let secret = json!({"env": [{"name": "PASSWORD", "value": "hunter2"}], "args": ["--token=hunter2"]});
    let pending = with(
        pod("pending", 0),
        json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [with(container("main", 12), secret)]}}),
    );
    api.run("kubectl").words("apply -f -").input(pending.to_string()).finish().await.ok();
    let waiting = with(tenant("waiting", "b", 1, 4), annotations(json!({"ALIYUN_COM_GPU_MEM_ASSIGNED": "false"})));
    let unrelated = with(on("unwatched", pod("unrelated", 0)), annotations(json!({"note": "hunter2"})));
    api.create_all(PODS, [tenant("runs", "a", 0, 8), waiting, unrelated, agent("a"), agent("b")]).await;
    api.set_agent("a", true).await;
    api.patch(NODES, "a", annotations(json!({"gpu": "junk"}))).await;
    api.patch(NODES, "b", annotations(json!({BIND_LOCK: format!("{},default,waiting", seconds_ago(5))}))).await;
    api.create(NAMESPACES, with(translated(), json!({"metadata": {"name": "team"}}))).await;
    write_reading(api, 0, &[("over", 4000)]).await;
}

#[tokio::test]
async fn a_plan_from_a_snapshot_is_the_plan_of_the_live_cluster_for_each_kind() {
    let plane = ControlPlane::start("");
    let api = plane.api();
    api.install_crds().await;
    fill(&api).await;
    let flags = "--healthz-enabled --healthz-node-selector watched --label-selector pool!=c --extender-listen 127.0.0.1:0 --gpu-evict-qps 1";
    let controller = api.run(reeve()).words("controller --listen 127.0.0.1:0").words(flags).start().ready().await;
    cnrs(&api, 4).await;
    api.when(CONFIG_MAPS, "reeve-status", "has the flags", Value::is_object).await;
    api.reeve(&apply_unruly("label-merge", "--set mark=canary --canary pool=a")).await.ok();
    reeve_tests::awaited::all_marked(&api, 1, "canary").await;
    api.reeve("policy apply builtin:cel --kind gpu-placement --set score=int(node.capacity['aliyun.com/gpu-mem'])/8")
        .await
        .ok();
    until("all is written", async || controller.metric("queue_depth").await == 0.0).await;

    let (now, mut live) = (seconds_ago(0), Vec::new());
    for kind in Kind::ALL {
        for form in ["", "-o json"] {
            let plan = format!("policy plan {} --kind {kind} --now {now} {form}", component("tests/guests/unruly"));
            live.push((api.reeve(&plan).await, plan));
        }
    }
    let explain = "policy explain gpu-placement a --pod default/pending -o json";
    let explained = api.reeve(explain).await.json();
    let snapshot = api.reeve("snapshot").await.ok();
    assert!(!snapshot.contains("hunter2") && !snapshot.contains("unrelated"), "{snapshot}");
    drop((controller, plane));
    until("the API server has stopped", async || api.send(reqwest::Method::GET, NODES, &Value::Null).await.0 == 0)
        .await;

    for (live, plan) in live {
        let saved = offline(&plan, &snapshot).await;
        assert_eq!((live.code, &live.out, &live.err), (saved.code, &saved.out, &saved.err), "{plan}");
        assert_eq!(live.code, 3, "each plan has differences: {plan}");
    }
    let saved = offline(explain, &snapshot).await.json();
    for field in ["input", "facts", "answer", "host"] {
        assert_eq!(saved["decisions"][0][field], explained["decisions"][0][field]);
    }
}

#[tokio::test]
async fn objects_are_read_as_kubectl_saves_them_and_a_policy_from_git_counts_as_in_force() {
    let cluster = Cluster::new().await;
    cluster.pools(3, 0).await;
    let kubectl = async |words: &str| cluster.run("kubectl").words(words).finish().await.ok();
    let plan = "policy plan builtin:label-merge --set exclude=pool";
    for words in ["get nodes,services -o yaml", "get nodes -o json", "get --raw /api/v1/nodes"] {
        let finished = offline(plan, &kubectl(words).await).await;
        assert_eq!(finished.err.contains("of other kinds: 1 Service"), words.contains("services"), "{}", finished.err);
        assert_has(&finished.fails(3, "would change"), "removes `pool` on 3 nodes");
    }

    let nodes = kubectl("get nodes -o yaml").await;
    let policy = cluster.write("git", cluster.reeve(&apply_unruly("label-merge", "--dry-run")).await.ok());
    assert_has(&offline(&format!("{plan} --from {policy}"), &nodes).await.out, "In force:  unruly");
    let in_a_registry = "{apiVersion: reeve.dev/v1alpha1, kind: Policy, metadata: {name: label-merge}, spec: {source: {oci: {reference: r.invalid/p}}}}";
    offline(plan, &format!("{nodes}\n---\n{in_a_registry}")).await.fails(1, "is in a registry, and not in the files");
}

#[tokio::test]
async fn a_bad_file_is_named_with_its_line() {
    let node = "- apiVersion: v1\n  kind: Node\n  metadata: {name: n}\n";
    let flawed = [
        (format!("apiVersion: v1\nitems:\n{node}"), "-: line 5: the list has no `kind: List`; is the file cut off?"),
        ("{\"items\": [\n{\"kind\": ".into(), "line 2"),
        (
            format!("kind: List\nitems:\n{node}  status: {{capacity: {{aliyun.com/gpu-mem: lots}}}}"),
            "line 3: Node n: status.capacity",
        ),
        (
            format!("kind: List\nitems:\n{node}{node}  spec: {{unschedulable: true}}"),
            "line 6: Node n is in the files twice",
        ),
        ("apiVersion: v1\nkind: Service".into(), "the files have no Node"),
        (String::new(), "it is empty"),
    ];
    for (text, message) in flawed {
        offline("policy plan builtin:taints", &text).await.fails(1, message);
    }
}
