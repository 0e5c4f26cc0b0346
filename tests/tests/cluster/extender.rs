use reeve_tests::api::{NODES, PODS, http_client};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{
    ASSIGNED, BIND_LOCK, INDEX, annotation, annotations, gpu_node, labels, node, pod, tenant, with,
};
use reeve_tests::process::{Daemon, Extender, unruly};
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

pub async fn replica(cluster: &Cluster, flags: &str) -> (Daemon, Proxy, Extender) {
    let (controller, proxy) = cluster.controller(&format!("--extender-listen 127.0.0.1:0 {flags}")).await;
    let extender = controller.extender().await;
    (controller, proxy, extender)
}

/// What the node's plugin does at Allocate.
pub async fn assign(cluster: &Cluster, pod: &str) {
    cluster.patch(PODS, pod, annotations(json!({ASSIGNED: "true"}))).await;
}

async fn gpu_of(cluster: &Cluster, pod: &str) -> Option<String> {
    annotation(&cluster.get(PODS, pod).await, INDEX).map(String::from)
}

#[tokio::test]
async fn filter_and_prioritize_count_stock_pods_and_answer_in_the_form_that_was_asked() {
    let cluster = Cluster::new().await;
    let nodes = [gpu_node("overfull", 2, 11), gpu_node("half", 1, 8), gpu_node("empty", 1, 16), node("plain")];
    cluster.create_all(NODES, nodes.clone()).await;
    let tenants = [("a", "overfull", 0, 6), ("b", "overfull", 0, 6), ("c", "overfull", 1, 8), ("d", "half", 0, 4)];
    cluster.create_all(PODS, tenants.map(|(name, node, gpu, size)| tenant(name, node, gpu, size))).await;
    cluster.write("gpu-placement.yaml", "strategy: binpack");
    let (_controller, _, extender) = replica(&cluster, "").await;
    let pod = pod("p", 4);

    let by_name = extender.filter(&pod, &["overfull", "half", "empty", "plain", "unknown"]).await;
    assert_eq!((&by_name["NodeNames"], &by_name["Error"]), (&json!(["half", "empty"]), &json!("")));
    assert_eq!(by_name["FailedNodes"]["overfull"], "Insufficient GPU Memory in one device");
    assert_eq!(by_name["FailedNodes"].as_object().unwrap().len(), 3);
    let whole = extender.call("filter", json!({"Pod": pod, "NodeNames": null, "Nodes": {"items": nodes}})).await;
    assert_eq!(whole["Nodes"]["items"], json!(nodes[1..3]));
    for (request, error) in
        [(json!({"Pod": pod}), "neither"), (json!({"NodeNames": []}), "no Pod"), (json!(7), "unreadable")]
    {
        assert_has(extender.call("filter", request).await["Error"].as_str().unwrap(), error);
    }
    let scores = extender.call("prioritize", json!({"Pod": pod, "NodeNames": ["half", "empty"]})).await;
    assert_eq!(scores, json!([{"Host": "half", "Score": 10}, {"Host": "empty", "Score": 3}]));

    let inspect = async |node: &str| {
        extender
            .http
            .get(format!("{}/inspect{node}", extender.url))
            .send()
            .await
            .unwrap()
            .json::<Value>()
            .await
            .unwrap()
    };
    let half = &inspect("/half").await["nodes"][0];
    assert_eq!(half["devs"][0]["pods"], json!([{"name": "d", "namespace": "default", "usedGPU": 4}]));
    assert!(inspect("/unknown").await["error"].is_string());
    let inspected = inspect("").await["nodes"].take();
    let unwatched = inspected.as_array().unwrap().iter().map(|node| with(node.clone(), json!({"control": "neither"})));
    assert_eq!(Value::from_iter(unwatched), cluster.reeve("gpus -o json").await.json());
    assert_has(&cluster.reeve("gpus overfull -d").await.ok(), "0: 12/11, 1: 8/11");
}

#[tokio::test]
async fn a_pod_that_has_just_ended_frees_its_gpu_although_the_watch_lags() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 1, 8)).await;
    cluster.create(PODS, tenant("a", "n", 0, 8)).await;
    let (_controller, proxy, extender) = replica(&cluster, "").await;
    cluster.run("kubectl").words("delete pod a --wait=false").finish().await.ok();
    assert_eq!(extender.filter(&pod("b", 8), &["n"]).await["NodeNames"], json!([]), "its containers are still there");
    proxy.mute_watches("/pods");
    cluster.patch(PODS, "a/status", json!({"status": {"phase": "Succeeded"}})).await;
    assert_eq!(extender.filter(&pod("b", 8), &["n"]).await["NodeNames"], json!(["n"]));
}

#[tokio::test]
async fn a_backlog_is_refused_without_live_reads_and_is_woken_when_the_watches_show_a_change() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 1, 8)).await;
    cluster.create(PODS, tenant("a", "n", 0, 8)).await;
    let (_controller, proxy, extender) = replica(&cluster, "").await;
    let waiting = cluster.create(PODS, pod("b", 8)).await;
    let reads_of_a_refusal = async |pod: &Value| {
        let before = proxy.count("GET nodes/n");
        assert_eq!(extender.filter(pod, &["n"]).await["NodeNames"], json!([]));
        proxy.count("GET nodes/n") - before
    };
    until("a refusal costs no read", async || reads_of_a_refusal(&waiting).await == 0).await;
    assert_eq!(reads_of_a_refusal(&with(waiting, json!({"status": {"nominatedNodeName": "n"}}))).await, 1);
    let woken = |node: &Value| annotation(node, "reeve.dev/retry-pods").map(String::from);
    let before = woken(&cluster.patch(NODES, "n", labels(json!({"pool": "a"}))).await);
    let before =
        woken(&cluster.when(NODES, "n", "wakes the scheduler for a label", |node| woken(node) != before).await);
    // This pod is not stored, so the watch shows no pod that waits.
    cluster.delete(PODS, "b").await;
    until("a refusal costs no read", async || reads_of_a_refusal(&pod("c", 8)).await == 0).await;
    cluster.delete(PODS, "a").await;
    cluster.when(NODES, "n", "wakes the scheduler", |node| woken(node) != before).await;
}

#[tokio::test]
async fn a_bind_is_one_write_to_the_pod_and_the_next_waits_until_that_one_has_its_memory() {
    let cluster = Cluster::new().await;
    let table = json!({"unit": "GiB", "gpus": [
        {"index": 0, "uuid": "a", "size": 12, "healthy": true}, {"index": 3, "uuid": "b", "size": 16, "healthy": true},
    ]});
    cluster.create(NODES, with(gpu_node("n", 2, 14), annotations(json!({"reeve.dev/gpus": table.to_string()})))).await;
    let (_controller, proxy, extender) = replica(&cluster, "").await;
    let (a, b) = (cluster.create(PODS, pod("a", 14)).await, cluster.create(PODS, pod("b", 4)).await);
    assert_eq!(extender.bind(&a, "n").await, "");
    let bound = cluster.get(PODS, "a").await;
    let values = [INDEX, "ALIYUN_COM_GPU_MEM_POD", "ALIYUN_COM_GPU_MEM_DEV", ASSIGNED]
        .map(|key| annotation(&bound, key).unwrap());
    assert_eq!((values, proxy.writes("pods/a")), (["3", "14", "16", "false"], 1));
    assert!(cluster.lock_value("n", BIND_LOCK).await.unwrap().ends_with(",default,a"));

    let (looks, second) = (proxy.count("GET pods/b"), extender.bind(&b, "n"));
    proxy.saw(looks + 3, "GET pods/b").await;
    assert_eq!(gpu_of(&cluster, "b").await, None);
    assign(&cluster, "a").await;
    assert_eq!((second.await, gpu_of(&cluster, "b").await), (String::new(), Some("0".into())));
    assign(&cluster, "b").await;
    until("the lock is gone", async || cluster.lock_value("n", BIND_LOCK).await.is_none()).await;
}

#[tokio::test]
async fn a_bind_that_fails_leaves_no_lock_and_no_annotation() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 2, 8)).await;
    cluster.create(PODS, tenant("there", "n", 0, 6)).await;
    let (controller, proxy, extender) = replica(&cluster, "").await;
    let refused = async |name: &str, size, error| {
        assert_has(&extender.bind(&cluster.create(PODS, pod(name, size)).await, "n").await, error);
        assert_eq!((cluster.lock_value("n", BIND_LOCK).await, gpu_of(&cluster, name).await), (None, None));
    };
    refused("none", 0, "asks for no GPU").await;
    refused("large", 9, "does not fit").await;
    for code in [403, 500] {
        proxy.times(1, "POST binding", Fault::Status(code));
        refused(&format!("failed-{code}"), 4, "injected").await;
    }
    let namesake = with(cluster.get(PODS, "large").await, json!({"metadata": {"uid": "earlier"}}));
    assert_has(&extender.bind(&namesake, "n").await, "namesake");
    cluster.write("gpu-placement.wasm", unruly());
    controller.logs("unruly").await;
    refused("misplaced", 4, "has no room").await;

    proxy.times(1, "POST binding", Fault::DropReply);
    assert_eq!(extender.bind(&cluster.create(PODS, pod("lost-reply", 2)).await, "n").await, "");
    assert!(cluster.lock_value("n", BIND_LOCK).await.is_some());
}

#[tokio::test]
async fn a_bind_gives_up_at_its_deadline_and_says_what_it_waited_for() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 2, 8)).await;
    cluster.create(PODS, with(tenant("stock", "n", 0, 2), annotations(json!({ASSIGNED: "false"})))).await;
    let (_controller, _, extender) = replica(&cluster, "--extender-bind-timeout 3s").await;
    assert_has(
        &extender.bind(&cluster.create(PODS, pod("p", 2)).await, "n").await,
        "default/stock has not had its GPU memory",
    );
    assert_eq!(cluster.lock_value("n", BIND_LOCK).await, None);
}

#[tokio::test]
async fn the_late_binding_of_a_paused_binder_is_refused() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 1, 8)).await;
    let (_paused, proxy, first) = replica(&cluster, "--request-timeout 2m --extender-bind-timeout 2m").await;
    let (_other, others_proxy, second) = replica(&cluster, "").await;
    let binding = proxy.hold("POST binding");
    let late = first.bind(&cluster.create(PODS, pod("a", 8)).await, "n");
    binding.arrival().await;

    others_proxy.shift_clock(310);
    assert_eq!(second.bind(&cluster.create(PODS, pod("b", 8)).await, "n").await, "");
    assign(&cluster, "b").await;
    binding.open();
    assert_has(&late.await, "does not fit");
    assert_eq!(cluster.get(PODS, "a").await["spec"].get("nodeName"), None);
}

#[tokio::test]
async fn when_two_replicas_bind_one_pod_the_lock_stays_until_it_has_its_devices() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, gpu_node("n", 1, 8)).await;
    let (_slow, proxy, first) = replica(&cluster, "").await;
    let (_quick, _, second) = replica(&cluster, "").await;
    let (pod, binding) = (cluster.create(PODS, pod("p", 8)).await, proxy.hold("POST binding"));
    let loser = first.bind(&pod, "n");
    binding.arrival().await;
    assert_eq!(second.bind(&pod, "n").await, "");
    binding.open();
    assert_eq!(loser.await, "");
    assert!(cluster.lock_value("n", BIND_LOCK).await.is_some());
    assign(&cluster, "p").await;
    until("the lock is gone", async || cluster.lock_value("n", BIND_LOCK).await.is_none()).await;
}

#[tokio::test]
async fn with_tls_only_a_client_of_the_given_ca_is_served_and_plain_http_on_the_network_needs_its_flag() {
    let cluster = Cluster::new().await;
    let files = "--extender-tls-cert DIR/server.crt --extender-tls-key DIR/server.key --extender-client-ca DIR/ca.crt";
    let files = files.replace("DIR", cluster.folder.to_str().unwrap());
    let (_controller, _, plain) = replica(&cluster, &files).await;
    let secure = format!("{}/inspect", plain.url.replace("http:", "https:"));
    assert_eq!(cluster.http.get(&secure).send().await.unwrap().status(), 200);
    let anonymous = http_client().tls_danger_accept_invalid_certs(true).build().unwrap();
    anonymous.get(&secure).send().await.unwrap_err();
    anonymous.get(format!("{}/inspect", plain.url)).send().await.unwrap_err();
    let on_the_network = "--dry-run --extender-listen :0";
    cluster.reeve(&format!("controller --kubeconfig absent {on_the_network}")).await.fails(2, "--extender-plain-http");
    for flags in [&files, "--extender-plain-http", "--extender-gpu-sharing=false"] {
        cluster.controller(&format!("{on_the_network} {flags}")).await.0.logs("serving the scheduler extender").await;
    }
}

#[tokio::test]
async fn a_body_past_the_limit_is_refused_and_the_next_request_is_served() {
    let cluster = Cluster::new().await;
    let (_controller, _, extender) = replica(&cluster, "").await;
    for (verb, limit) in [("filter", 256 << 20), ("bind", 64 << 10)] {
        let reply = extender.http.post(format!("{}/{verb}", extender.url)).body(vec![b' '; limit + 1]).send().await;
        assert_eq!(reply.unwrap().status(), 413);
    }
    assert_eq!(extender.filter(&pod("p", 0), &["n"]).await["NodeNames"], json!(["n"]));
}
