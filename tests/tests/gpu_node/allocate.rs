//! Each container gets the GPU that its pod was placed on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use futures::StreamExt;
use reeve_tests::api::{Api, NODES, PODS};
use reeve_tests::kubelet::{NODE, uuid};
use reeve_tests::objects::{
    ASSIGNED, BIND_LOCK, INDEX, across, annotation, annotations, container, labels, name, on, pod, tenant, with,
};
use reeve_tests::process::{Run, built, component, reeve};
use reeve_tests::proxy::Fault;
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::rig::{Rig, TWO_OF_16};

impl Rig {
    /// 40 pods come and go, 8 at a time, on GPUs of 16. Returns those that the kubelet refused: how many pods had
    /// finished before each, and why.
    async fn churn(&self, finished: &AtomicUsize) -> Vec<(usize, String)> {
        let life = async |number: usize| {
            let name = format!("churn-{number}");
            self.submit(1 + number % 2, pod(&name, [4, 4, 6, 2, 4, 9, 6, 4][number % 8])).await;
            let refusal = self.api.gpu_of(&name).await.err();
            self.remove(&name).await;
            let before = finished.fetch_add(1, Relaxed);
            refusal.map(|why| (before, why))
        };
        tokio::select! {
            refusals = futures::stream::iter(0..40).map(life).buffer_unordered(8).collect::<Vec<_>>() => {
                refusals.into_iter().flatten().collect()
            }
            () = self.audit_gpus(16) => panic!("the watch of pods ended"),
        }
    }

    /// Adds up every GPU after every change to a pod.
    async fn audit_gpus(&self, size: u64) {
        let mut events = self.api.http.get(format!("{}{PODS}?watch=true", self.api.url)).send().await.unwrap();
        let (mut unread, mut tenants) = (Vec::new(), HashMap::<String, (String, u64)>::new());
        while let Some(chunk) = events.chunk().await.unwrap() {
            unread.extend(chunk);
            while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                let event: Value = serde_json::from_slice(&Vec::from_iter(unread.drain(..=end))).unwrap();
                let pod = &event["object"];
                tenants.remove(name(pod));
                let has_ended = event["type"] == "DELETED"
                    || ["Failed", "Succeeded"].iter().any(|it| pod["status"]["phase"] == *it);
                let Some(gpu) = annotation(pod, INDEX).filter(|_| !has_ended) else { continue };
                let asked = pod["spec"]["containers"][0]["resources"]["limits"]["aliyun.com/gpu-mem"].as_str().unwrap();
                tenants.insert(name(pod).into(), (gpu.into(), asked.parse().unwrap()));
                assert!(tenants.values().filter(|it| it.0 == gpu).map(|it| it.1).sum::<u64>() <= size, "{tenants:?}");
            }
        }
    }
}

#[tokio::test]
async fn forty_pods_come_and_go_each_on_the_gpu_that_its_annotation_names() {
    let rig = Rig::start(TWO_OF_16, "").await;
    assert_eq!(rig.churn(&AtomicUsize::new(0)).await, []);
    rig.unlocked().await;
    let replay = rig.api.reeve(&format!("policy replay builtin:pod-order {}", rig.file("log").display())).await;
    assert_has(&replay.ok(), "decisions of pod-order: 0 differences");
}

#[tokio::test]
async fn killing_an_extender_the_agent_and_the_kubelet_midway_gives_no_wrong_gpu_and_leaves_no_lock() {
    let mut rig = Rig::start(TWO_OF_16, "").await;
    let (agent, replica, finished) = (rig.agent.take(), rig.replicas.remove(0), AtomicUsize::new(0));
    let kill = async {
        let midway = async |pods| {
            until("a bind is under way", async || {
                finished.load(Relaxed) >= pods && rig.api.lock_value(NODE, BIND_LOCK).await.is_some()
            })
            .await;
        };
        midway(2).await;
        drop(replica);
        let replica = rig.replica(1).await;
        midway(10).await;
        drop(agent);
        let agent = rig.another_agent("").await;
        midway(20).await;
        rig.api.kill("kubelet").await;
        (replica, agent)
    };
    let (refusals, _restarted) = tokio::join!(rig.churn(&finished), kill);
    // A pod may fail while the agent or the kubelet is away. None may because an extender died, or for want of room.
    let is_excused = |(before, why): &(usize, String)| {
        let by_the_agent = why.contains("FailedPrecondition") && !why.contains("cannot tell");
        *before >= 10 && (why.contains("Allocate failed") || why.contains("gpu-mem")) && !by_the_agent
    };
    assert!(refusals.iter().all(is_excused), "{refusals:#?}");
    eprintln!("{} of 40 pods were refused: {refusals:#?}", refusals.len());
    rig.allocatable(32, 2).await;
    rig.run(pod("afterwards", 16)).await;
    rig.unlocked().await;
}

#[tokio::test]
async fn every_container_of_a_pod_gets_its_gpu() {
    let kubelet = Api::surrounding().folder;
    let credentials = format!("-client-cert {0}/admin.crt -client-key {0}/admin.key", kubelet.display());
    let rig = Rig::start(TWO_OF_16, &format!("-query-kubelet {credentials}")).await;
    let init = with(container("init", 7), json!({"command": ["/bin/sh", "-c", "env; echo end"]}));
    let sidecar = with(container("sidecar", 2), json!({"restartPolicy": "Always"}));
    let shapes = [
        ("small", json!({"containers": [container("a", 1), container("b", 2)]}), "3", "0"),
        ("equal", json!({"containers": [container("a", 5), container("b", 5)]}), "10", "0"),
        ("init", json!({"initContainers": [init], "containers": [container("a", 4)]}), "7", "1"),
        ("sidecar", json!({"initContainers": [sidecar], "containers": [container("a", 2)]}), "4", "1"),
    ];
    for (name, spec, size, gpu) in shapes {
        assert_eq!(rig.run(with(pod(name, 0), json!({"spec": spec}))).await, gpu);
        let pod = rig.api.get(PODS, name).await;
        assert_eq!([ASSIGNED, "ALIYUN_COM_GPU_MEM_POD"].map(|key| annotation(&pod, key).unwrap()), ["true", size]);
    }
    assert!(rig.agents_proxy.count("GET /api/v1/pods?") < 8, "the kubelet was asked first");
    rig.unlocked().await;
}

#[tokio::test]
async fn a_pod_with_two_gpus_gets_both_in_each_container() {
    let rig = Rig::start(&[(0, 16), (1, 16), (3, 12)], "").await;
    rig.run(pod("filler", 14)).await;
    let containers = json!({"spec": {"containers": [container("a", 2), container("b", 6)]}});
    rig.submit(1, across(2, with(pod("two", 0), containers))).await;
    for (container, share) in [("a", "1"), ("b", "3")] {
        let environment = rig.api.environment("two", container).await.unwrap();
        assert_eq!(environment["NVIDIA_VISIBLE_DEVICES"], format!("{},{}", uuid("1"), uuid("3")));
        let values =
            ["IDX", "CONTAINER", "POD", "DEV"].map(|name| &*environment[&format!("ALIYUN_COM_GPU_MEM_{name}")]);
        assert_eq!(values, ["1,3", share, "4", "12"]);
    }
    assert_has(&rig.api.reeve("gpus").await.ok(), "0: 14/16, 1: 4/16, 3: 4/12");
    rig.unlocked().await;
}

#[tokio::test]
async fn a_pods_progress_is_on_the_pod_and_survives_a_lost_reply() {
    let rig = Rig::start(TWO_OF_16, "").await;
    let containers = json!({"spec": {"containers": [container("a", 1), container("b", 2)]}});
    rig.agents_proxy.times(1, "PATCH pods/begun", Fault::DropReply);
    let second = rig.agents_proxy.hold("PATCH pods/begun");
    rig.submit(1, with(pod("begun", 0), containers)).await;
    second.arrival().await;
    let begun = rig.api.get(PODS, "begun").await;
    assert_eq!(["reeve.dev/served", ASSIGNED].map(|key| annotation(&begun, key).unwrap()), ["a", "false"]);
    assert!(rig.api.lock_value(NODE, BIND_LOCK).await.is_some());
    second.open();
    rig.api.gpu_of("begun").await.unwrap();
}

#[tokio::test]
async fn a_pod_made_first_and_bound_second_gets_its_own_gpu() {
    let rig = Rig::start(&[(0, 8), (1, 8)], "").await;
    let unscheduled = |name| with(pod(name, 6), json!({"spec": {"schedulerName": "none"}}));
    let (a, b) = (rig.api.create(PODS, unscheduled("a")).await, rig.api.create(PODS, unscheduled("b")).await);
    let allocate = rig.agents_proxy.hold("GET /api/v1/pods?");
    assert_eq!(rig.replicas[0].extender().await.bind(&b, NODE).await, "");
    allocate.arrival().await;
    let second = rig.replicas[1].extender().await.bind(&a, NODE);
    allocate.open();
    assert_eq!(second.await, "");
    assert_eq!([rig.api.gpu_of("b").await, rig.api.gpu_of("a").await], [Ok("0".into()), Ok("1".into())]);
}

#[tokio::test]
async fn stock_pods_are_served_and_counted_and_a_new_strategy_moves_the_next_pods() {
    let rig = Rig::start(TWO_OF_16, "").await;
    rig.api.patch(NODES, NODE, labels(json!({"cgpu.disable.isolation": "true"}))).await;
    rig.api.create(PODS, with(tenant("stock", NODE, 1, 10), annotations(json!({ASSIGNED: "false"})))).await;
    assert_eq!(rig.api.gpu_of("stock").await.unwrap(), "1");
    let environment = rig.api.environment("stock", "main").await.unwrap();
    let values = ["ALIYUN_COM_GPU_MEM_POD", "ALIYUN_COM_GPU_MEM_DEV", "CGPU_DISABLE"].map(|name| &*environment[name]);
    assert_eq!(values, ["10", "16", "true"]);

    assert_eq!(rig.run(pod("packed", 2)).await, "1");
    rig.api.reeve("policy apply builtin:gpu-placement --set strategy=spread").await.ok();
    until("the replica follows", async || {
        rig.replicas[0].series("policy_info{kind=\"gpu-placement\",origin=\"policy-object\"").await == [1.0]
    })
    .await;
    assert_eq!(rig.run(pod("spread", 2)).await, "0");
    assert_has(&rig.api.reeve("gpus").await.ok(), "0: 2/16, 1: 12/16");

    // A failing `pod-order` is the one policy that the built-in stands in for.
    rig.api
        .reeve(&format!("policy apply {} --kind pod-order --set how=decline --yes", component("tests/guests/unruly")))
        .await
        .ok();
    let is_the_swap = |line: &str| line.contains("INFO unruly") && line.contains("is in force");
    until("the agent follows", async || rig.agent.as_ref().unwrap().log().lines().any(is_the_swap)).await;
    rig.run(pod("rescued", 2)).await;
    assert_has(&rig.agent.as_ref().unwrap().log(), "asking the built-in pod-order instead");
}

#[tokio::test]
async fn only_a_lone_gpu_serves_a_pod_that_skipped_the_extender() {
    let rig = Rig::start(TWO_OF_16, "").await;
    rig.api.create(PODS, on(NODE, pod("skipper", 4))).await;
    assert_has(&rig.api.gpu_of("skipper").await.unwrap_err(), "skipped the GPU scheduler extender");
    rig.run(pod("first", 12)).await;
    rig.api.create(PODS, with(tenant("too-much", NODE, 0, 8), annotations(json!({ASSIGNED: "false"})))).await;
    assert_has(&rig.api.gpu_of("too-much").await.unwrap_err(), "GPU 0 has no room");
    drop(rig);

    let rig = Rig::start(&[(2, 16)], "").await;
    rig.api.create(PODS, on(NODE, pod("skipper", 4))).await;
    assert_eq!(rig.api.gpu_of("skipper").await.unwrap(), "2");
}

#[tokio::test]
async fn the_agent_starts_with_the_stock_manifests_command_and_role() {
    let mut rig = Rig::start(&[(0, 8), (1, 8)], "").await;
    rig.agent = None;
    let kubectl = async |arguments: &str| rig.api.run("kubectl").words(arguments).finish().await.ok();
    kubectl("create serviceaccount gpushare").await;
    let roles = [("read", "get,list,watch", "nodes,pods"), ("write", "patch,update", "nodes/status,pods")];
    for (name, verbs, resources) in roles {
        kubectl(&format!("create clusterrole {name} --verb {verbs} --resource {resources}")).await;
        kubectl(&format!("create clusterrolebinding {name} --clusterrole {name} --serviceaccount default:gpushare"))
            .await;
    }
    // `/run` is this cluster's own.
    let mounted = PathBuf::from("/var/run/secrets/kubernetes.io/serviceaccount");
    std::fs::create_dir_all(&mounted).unwrap();
    std::fs::write(mounted.join("token"), kubectl("create token gpushare").await).unwrap();
    std::fs::write(mounted.join("namespace"), "default").unwrap();
    std::fs::copy(rig.api.folder.join("ca.crt"), mounted.join("ca.crt")).unwrap();
    std::os::unix::fs::symlink(reeve(), rig.file("gpushare-device-plugin-v2")).unwrap();
    std::os::unix::fs::symlink(built("libnvml_stand_in.so"), rig.file("libnvidia-ml.so.1")).unwrap();

    let stock = Run::new(rig.file("gpushare-device-plugin-v2")).words("-logtostderr --v=5 --memory-unit=GiB");
    let stock = stock.env("KUBECONFIG", "/etc/kubernetes/kubelet.conf").env("NODE_NAME", NODE);
    let stock = stock.env("KUBERNETES_SERVICE_HOST", "10.96.0.1").env("KUBERNETES_SERVICE_PORT", "443");
    let agent = stock.env("LD_LIBRARY_PATH", rig.folder.path()).env("NVML_SCRIPT", rig.file("script")).start();
    agent.logs("registered with the kubelet").await;
    rig.allocatable(16, 2).await;
    rig.run(pod("p", 8)).await;
    rig.unlocked().await;
    agent.stop().await;
}

#[tokio::test]
async fn a_restarted_agent_serves_the_second_container() {
    let mut rig = Rig::start(TWO_OF_16, "").await;
    // A kubelet leaves no time between its two calls. So this test makes them, for a pod that only the agent sees here.
    rig.agents_proxy.always("GET /api/v1/pods?", Fault::Edit(|call| call.uri = call.uri.replace(NODE, "elsewhere")));
    rig.api.create(NODES, reeve_tests::objects::node("elsewhere")).await;
    let containers = json!({"spec": {"containers": [container("a", 1), container("b", 2)]}});
    rig.api
        .create(PODS, with(with(tenant("p", "elsewhere", 1, 3), containers), annotations(json!({ASSIGNED: "false"}))))
        .await;
    for (size, assigned) in [(1, "false"), (2, "true")] {
        rig.start_agent("").await;
        assert_has(&allocate(size).await, &uuid("1"));
        assert_eq!(annotation(&rig.api.get(PODS, "p").await, ASSIGNED), Some(assigned));
    }
    rig.api.delete(PODS, "p").await;
    rig.api.delete(NODES, "elsewhere").await;
}

#[tokio::test]
async fn the_allocate_of_a_pod_deleted_by_force_gives_no_later_pod_a_wrong_gpu() {
    let rig = Rig::start(TWO_OF_16, "").await;
    let allocate = rig.agents_proxy.hold("GET /api/v1/pods?");
    rig.submit(1, pod("gone", 9)).await;
    allocate.arrival().await;
    rig.api.delete(PODS, "gone").await;
    rig.submit(1, pod("second", 9)).await;
    rig.api.when(PODS, "second", "is bound", |pod| pod["spec"]["nodeName"] == NODE).await;
    rig.submit(2, pod("third", 9)).await;
    allocate.open();
    assert_has(&rig.api.gpu_of("second").await.unwrap_err(), "no pod on this node awaits 9");
    rig.api.gpu_of("third").await.unwrap();
}

/// Calls Allocate for one container. The answer is protobuf, whose strings can be read as they are.
async fn allocate(size: u8) -> String {
    let ids = [10, 1, b'x'].repeat(size.into());
    let message = [&[0, 0, 0, 0, ids.len() as u8 + 2, 10, ids.len() as u8], &ids[..]].concat();
    let socket = "/var/lib/kubelet/device-plugins/aliyungpushare.sock";
    let curl = Run::new("curl").words("--silent --http2-prior-knowledge --data-binary @- --unix-socket").arg(socket);
    let curl = curl.words("-H content-type:application/grpc http://localhost/v1beta1.DevicePlugin/Allocate");
    curl.input(message).finish().await.ok()
}
