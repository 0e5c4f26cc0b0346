//! What the container runtime makes of the agent's answer, with NVIDIA's own toolkit.

use reeve_tests::api::{CONFIG_MAPS, PODS};
use reeve_tests::chart::shell;
use reeve_tests::driver::{self, DRIVER_ROOT};
use reeve_tests::kubelet::uuid;
use reeve_tests::objects::{across, container, pod, with};
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::rig::{Rig, TWO_OF_16};

const LIMIT: &str = "NVIDIA_GPU_MEMORY_LIMIT";

#[tokio::test]
async fn a_gpu_is_offered_once_it_has_a_spec_and_then_appears_in_the_container() {
    let mut rig = Rig::start(&[(0, 8), (3, 16)], "").await;
    driver::install(&rig.file("script")).await;
    std::fs::write("/run/cdi/other.yaml", "{not yaml").unwrap();
    rig.start_agent("--cdi-kind nvidia.com/gpu").await;
    rig.allocatable(0, 2).await;
    rig.shows(&[&format!("no CDI spec in /etc/cdi or /var/run/cdi has nvidia.com/gpu={}", uuid("3"))]).await;
    rig.agent().logs("GPU 3 is not offered").await;
    rig.api.reeve("gpus uncordon node-1 3").await.fails(3, "no CDI spec");
    rig.submit(1, pod("one", 12)).await;
    rig.api.event("FailedScheduling").await;

    driver::generate_spec().await;
    assert_eq!(rig.api.device_nodes("one").await, ["nvidia3"]);
    assert_eq!(rig.api.environment("one", "main").await.unwrap()["NVIDIA_VISIBLE_DEVICES"], "void");
    rig.submit(1, across(2, pod("two", 4))).await;
    assert_eq!(rig.api.device_nodes("two").await, ["nvidia0", "nvidia3"]);
}

#[tokio::test]
async fn without_cdi_the_device_nodes_are_named_beside_the_variable() {
    let mut rig = Rig::start(&[(0, 8), (3, 16)], &format!("--dev-root {DRIVER_ROOT}")).await;
    driver::install(&rig.file("script")).await;
    assert_eq!(rig.run(pod("p", 12)).await, "3");
    assert_eq!(rig.api.device_nodes("p").await, ["nvidia3"]);
    rig.start_agent(&format!("--dev-root {DRIVER_ROOT} --pass-device-specs=false")).await;
    rig.allocatable(24, 2).await;
    rig.run(pod("without", 4)).await;
    assert_eq!(rig.api.device_nodes("without").await, [""; 0]);
}

fn with_container(name: &str, more: Value) -> Value {
    with(pod(name, 0), json!({"spec": {"containers": [with(container("main", 2), more)]}}))
}

#[tokio::test]
async fn the_driver_is_given_each_containers_share_and_no_pod_sets_its_own() {
    let mut rig = Rig::start(TWO_OF_16, "--usage --usage-period 200ms").await;
    driver::install(&rig.file("script")).await;
    driver::generate_spec().await;
    rig.run(pod("earlier", 1)).await;
    let flags =
        format!("--cdi-kind nvidia.com/gpu --usage-period 200ms --cgroup-root {} --enforce", driver::cgroup_v2());
    rig.start_agent(&format!("{flags} required")).await;
    rig.allocatable(32, 2).await;
    rig.submit(1, across(2, pod("limited", 8))).await;
    assert_eq!(rig.api.environment("limited", "main").await.unwrap()[LIMIT], "4096");
    let script = std::fs::read_to_string(rig.file("script")).unwrap();
    assert!(script.contains("limit 0 4096 ") && script.contains("limit 1 4096 "), "{script}");
    rig.shows(&["earlier 1 0 MiB, not limited", " watched"]).await;
    rig.remove("earlier").await;
    rig.shows(&[" enforced"]).await;

    rig.api.create(CONFIG_MAPS, json!({"metadata": {"name": "own"}, "data": {LIMIT: "16000"}})).await;
    let from = json!({"envFrom": [{"configMapRef": {"name": "own"}}]});
    rig.submit(1, with_container("env", json!({"env": [{"name": LIMIT, "value": "16000"}]}))).await;
    assert_has(&rig.api.event("FailedScheduling,involvedObject.name=env").await, "which are reeve's to set");
    rig.submit(1, with_container("env-from", from.clone())).await;
    assert_eq!(rig.api.environment("env-from", "main").await.unwrap()[LIMIT], "2048");

    // As after a reboot.
    std::fs::remove_file("/run/cdi/reeve.dev-gpu-limit-4096.json").unwrap();
    rig.start_agent(&format!("{flags} auto")).await;
    until("the spec is back", async || std::fs::exists("/run/cdi/reeve.dev-gpu-limit-4096.json").unwrap()).await;
    rig.allocatable(32, 2).await;
    rig.submit(1, with_container("overruled", from.clone())).await;
    assert_eq!(rig.api.environment("overruled", "main").await.unwrap()[LIMIT], "2048");
    rig.shows(&["overruled 2 0 MiB node-1", " enforced"]).await;
    assert_eq!(std::fs::read_to_string(rig.file("script")).unwrap().matches(" 2048 cgroup").count(), 2);
    rig.start_agent(&format!("--cgroup-root {} --enforce auto", driver::cgroup_v2())).await;
    rig.allocatable(32, 2).await;
    rig.submit(1, with_container("no-cdi", from)).await;
    assert_eq!(rig.api.environment("no-cdi", "main").await.unwrap()[LIMIT], "2048");
    assert_eq!(rig.api.get(PODS, "limited").await["status"]["phase"], "Running");
}

#[tokio::test]
async fn a_limit_that_an_image_has_lifted_is_lowered() {
    shell(&format!(
        r#"scripts/pack-image "$CLUSTER_DIR/busybox" local/greedy:1 '{{"Env": ["{LIMIT}=16000"]}}' | ctr -n k8s.io images import -"#
    ))
    .await;
    let mut rig = Rig::start(&[(0, 16)], "").await;
    driver::install(&rig.file("script")).await;
    driver::generate_spec().await;
    let flags = "--cdi-kind nvidia.com/gpu --usage-period 200ms --enforce auto --cgroup-root";
    rig.start_agent(&format!("{flags} {}", driver::cgroup_v2())).await;
    rig.allocatable(16, 1).await;
    rig.submit(1, with_container("p", json!({"image": "local/greedy:1"}))).await;
    rig.api.pid("p").await;
    rig.shows(&[" enforced"]).await;
    let script = std::fs::read_to_string(rig.file("script")).unwrap();
    let limits = script.lines().filter_map(|line| line.strip_prefix("limit 0 ")?.split(' ').next());
    assert_eq!(Vec::from_iter(limits), ["16000", "2048"]);
}

#[tokio::test]
async fn by_default_a_container_is_limited_where_the_driver_can_and_nothing_is_written_or_measured() {
    // The agent's own cgroups would do, but this machine's may be v1.
    let flags = format!("--cdi-kind nvidia.com/gpu --cgroup-root {}", driver::cgroup_v2());
    let mut rig = Rig::start(TWO_OF_16, "--cgroup-root /").await;
    rig.shows(&[" neither"]).await;
    driver::install(&rig.file("script")).await;
    driver::generate_spec().await;
    rig.start_agent(&flags).await;
    rig.shows(&[" enforcing"]).await;
    rig.allocatable(32, 2).await;
    rig.api.create(CONFIG_MAPS, json!({"metadata": {"name": "app"}, "data": {"MODE": "train"}})).await;
    rig.submit(1, with_container("p", json!({"envFrom": [{"configMapRef": {"name": "app"}}]}))).await;
    assert_eq!(rig.api.environment("p", "main").await.unwrap()[LIMIT], "2048");
    assert_has(&std::fs::read_to_string(rig.file("script")).unwrap(), "limit 0 2048 ");
    assert_eq!((std::fs::read_dir("/run/cdi").unwrap().count(), rig.agents_proxy.count("leases")), (1, 0));

    rig.start_agent(&format!("{flags} --enforce off")).await;
    rig.shows(&[" neither"]).await;
}
