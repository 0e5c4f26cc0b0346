//! Who uses what, with the PIDs of real pods.

use reeve_tests::api::PODS;
use reeve_tests::kubelet::NODE;
use reeve_tests::objects::{on, pod};
use reeve_tests::{assert_has, until};
use serde_json::Value;

use crate::rig::{Rig, TWO_OF_16};

#[tokio::test]
async fn a_pod_over_its_share_is_named_and_warned_and_with_eviction_on_it_alone_goes() {
    let mut rig = Rig::start(TWO_OF_16, "--enforce off").await;
    rig.shows(&[" neither"]).await;
    rig.start_agent("--usage --usage-period 200ms --enforce off").await;
    rig.allocatable(32, 2).await;
    assert_eq!([rig.run(pod("within", 8)).await, rig.run(pod("over", 4)).await], ["0", "0"]);
    rig.api.create(PODS, on(NODE, pod("plain", 0))).await;
    let (within, over, plain) = (rig.api.pid("within").await, rig.api.pid("over").await, rig.api.pid("plain").await);
    rig.add_to_script(&format!(
        "process 0 8192 pid={within} graphics\nprocess 0 8000 pid={over}\nprocess 0 9 pid=4000000 brief\n\
         process 1 70 pid={plain}\nprocess 1 60 pid={over}\nprocess 1 50 pid=1"
    ));
    let unshared = format!("1 {plain} default/plain 70 MiB node-1 1 {over} default/over 60 MiB node-1 1 1 - 50 MiB");
    rig.shows(&["over 4 8000 MiB, over its share", "within 8 8192 MiB With", &unshared, " watched"]).await;
    assert_has(&rig.api.event("GpuOverShare").await, "8000 MiB of GPU 0, and its share is 4096 MiB");
    for (metric, mebibytes) in [("used", 8000.0), ("share", 4096.0)] {
        let series = format!("gpu_memory_{metric}_bytes{{gpu=\"0\",pod_name=\"over\"");
        assert_eq!(rig.agent().metric(&series).await, mebibytes * 1_048_576.0);
    }

    rig.api.reeve("policy apply builtin:gpu-usage --set evict=true --set grace=1s").await.ok();
    let explain = async |rig: &Rig| rig.api.reeve("policy explain gpu-usage node-1").await.ok();
    until("it would be evicted", async || explain(&rig).await.contains("without --gpu-evict-qps")).await;
    rig.edit_script("graphics", "unavailable");
    rig.shows(&["GPU 0 of node node-1 is not measured: NVML does not say", " neither"]).await;
    rig.replicas.clear();
    rig.replicas.push(rig.replica_with(1, "--gpu-evict-qps 10").await);
    until("it has the readings", async || !rig.replicas[0].series("queue_depth{queue=\"gpu-usage").await.is_empty())
        .await;
    assert_has(&explain(&rig).await, "No policy is asked about GPU 0");
    assert!(rig.api.get(PODS, "over").await["metadata"]["deletionTimestamp"].is_null());

    rig.edit_script("unavailable", "graphics");
    assert_has(&rig.api.event("Evicted").await, "8000 MiB of GPU 0");
    rig.api.when(PODS, "over", "is gone", Value::is_null).await;
    rig.edit_script(&format!("pid={over}\n"), "pid=1\n");
    rig.shows(&["0 1 - 8000 MiB"]).await;
    assert_eq!(rig.replicas[0].metric("gpu_evictions_total").await, 1.0);
    assert_eq!(rig.api.list(&format!("{PODS}?fieldSelector=status.phase=Running")).await.len(), 2);
}

#[tokio::test]
async fn a_gpus_use_is_that_of_its_processes_and_a_driver_that_lists_them_oddly_is_named() {
    let rig = Rig::start(&[(0, 16)], "--usage --usage-period 200ms --enforce off").await;
    rig.run(pod("p", 4)).await;
    rig.edit_script("gpu 0 16484", "gpu 0 16484 kernel=9000");
    rig.add_to_script(&format!("process 0 700 pid={}\nprocess 0 77 pid=1", rig.api.pid("p").await));
    rig.shows(&["p 4 700 MiB", "77 MiB"]).await;
    let explained = rig.api.reeve("policy explain gpu-usage node-1").await.ok();
    assert!(explained.contains("777") && !explained.contains("9777"), "{explained}");

    rig.add_to_script("driver 535 86");
    rig.shows(&["is not measured: the driver 535.86.01", "use 535.104 or later"]).await;
}
