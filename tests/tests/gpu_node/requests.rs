//! Pods that ask by percent, or as other systems spell it.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::kubelet::{NODE, uuid};
use reeve_tests::objects::{across, annotation, annotations, labels, limited, name, percent_pod, pod, with};
use reeve_tests::webhook::WEBHOOKS;
use reeve_tests::{driver, until, wait_for};
use serde_json::{Value, json};

use crate::rig::Rig;

const DEPLOYMENTS: &str = "/apis/apps/v1/namespaces/default/deployments";

/// The GPUs and the limit in MiB that the container of a Deployment of `pod` gets.
async fn deploy(rig: &Rig, pod: Value) -> [String; 2] {
    let app = json!({"app": name(&pod)});
    let template = with(with(pod.clone(), labels(app.clone())), json!({"spec": {"terminationGracePeriodSeconds": 1}}));
    let spec = json!({"selector": {"matchLabels": app}, "template": template});
    rig.api.create(DEPLOYMENTS, json!({"metadata": {"name": name(&pod)}, "spec": spec})).await;
    let pods = format!("{PODS}?labelSelector=app={}", name(&pod));
    let created = wait_for("it has a pod", async || rig.api.list(&pods).await.pop()).await;
    let environment = rig.api.environment(name(&created), "main").await.unwrap();
    ["NVIDIA_VISIBLE_DEVICES", "NVIDIA_GPU_MEMORY_LIMIT"].map(|variable| environment[variable].clone())
}

#[tokio::test]
async fn deployments_for_nvidias_plugin_hami_and_kai_run_unchanged_on_two_sizes_of_gpu() {
    // Each GPU has 100 MiB more than its whole GiB.
    let mut rig =
        Rig::start(&[(0, 15), (1, 40), (2, 40), (3, 40)], &format!("--cgroup-root {}", driver::cgroup_v2())).await;
    rig.replicas.clear();
    rig.replicas
        .push(rig.replica_with(1, &format!("{} --webhook-scheduler-name gpu-1", rig.api.webhook_flags())).await);
    rig.api.register_webhook(&rig.replicas[0]).await;

    let nvidia = limited("nvidia", json!({"nvidia.com/gpu": 2}));
    assert_eq!(deploy(&rig, nvidia).await, [format!("{},{}", uuid("1"), uuid("2")), "41060".into()]);
    let on_the_small = annotations(json!({"nvidia.com/use-gputype": "15gb"}));
    let hami =
        with(limited("hami", json!({"nvidia.com/gpu": 1, "nvidia.com/gpumem-percentage": 50})), on_the_small.clone());
    assert_eq!(deploy(&rig, hami).await, [uuid("0"), "7730".into()]);
    let kai = |name, request| {
        with(with(pod(name, 0), annotations(request)), json!({"spec": {"schedulerName": "kai-scheduler"}}))
    };
    assert_eq!(
        deploy(&rig, with(kai("kai", json!({"gpu-fraction": "0.5"})), on_the_small)).await,
        [uuid("0"), "7730".into()]
    );
    assert_eq!(deploy(&rig, kai("kai-memory", json!({"gpu-memory": "3000"}))).await, [uuid("3"), "3072".into()]);
    assert_eq!(
        deploy(&rig, limited("hami-percent", json!({"nvidia.com/gpumem-percentage": 25}))).await,
        [uuid("3"), "10265".into()]
    );

    rig.api.delete(WEBHOOKS, "").await;
    rig.api.run("kubectl").words("delete deployments --all --cascade=foreground").finish().await.ok();
}

#[tokio::test]
async fn a_percent_is_measured_against_its_part_of_the_gpu() {
    let rig = Rig::start(&[(0, 15)], "--usage --usage-period 200ms --enforce off").await;
    for name in ["over", "within"] {
        rig.run(percent_pod(name, 50)).await;
    }
    assert_eq!(rig.api.environment("over", "main").await.unwrap()["ALIYUN_COM_GPU_MEM_CONTAINER"], "7");
    let (over, within) = (rig.api.pid("over").await, rig.api.pid("within").await);
    rig.add_to_script(&format!("process 0 7731 pid={over}\nprocess 0 7700 pid={within}"));
    rig.shows(&["over 50% 7731 MiB, over its share", "within 50% 7700 MiB NODE", "0: 15/15"]).await;
    assert!(rig.api.event("GpuOverShare").await.contains("its share is 7730 MiB"));
}

#[tokio::test]
async fn the_agent_publishes_links_with_and_without_an_nvswitch_and_a_pod_gets_the_best_pair() {
    let mut rig = Rig::start(&[(0, 16), (1, 16), (2, 16)], "").await;
    let links = async |rig: &Rig| {
        annotation(&rig.api.get(NODES, NODE).await, "reeve.dev/gpus").unwrap().parse::<Value>().unwrap()["links"].take()
    };
    let gpus = "gpu 0 16484 cpu=0 pci-switch=0\ngpu 1 16484 cpu=0 pci-switch=0\ngpu 2 16484 cpu=1\n";
    let switched = "nvlink 0 12 to=switch\nnvlink 1 12 to=switch\nnvlink 2 6 to=switch";
    for (nvlinks, wanted) in [
        (switched, json!([[0, 1, 12, 1], [0, 2, 6, 5], [1, 2, 6, 5]])),
        ("nvlink 1 2 to=2", json!([[0, 1, 0, 1], [0, 2, 0, 5], [1, 2, 2, 5]])),
    ] {
        std::fs::write(rig.file("script"), format!("{gpus}{nvlinks}\n")).unwrap();
        rig.start_agent("").await;
        until("the links are published", async || links(&rig).await == wanted).await;
    }
    rig.allocatable(48, 3).await;
    rig.submit(1, across(2, percent_pod("pair", 200))).await;
    assert_eq!(rig.api.environment("pair", "main").await.unwrap()["ALIYUN_COM_GPU_MEM_IDX"], "1,2");
}
