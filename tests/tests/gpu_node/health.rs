//! Which GPUs, and how much of each, the agent offers.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::kubelet::{NODE, uuid};
use reeve_tests::objects::{on, pod};
use reeve_tests::{assert_has, until};
use serde_json::json;

use crate::rig::Rig;

#[tokio::test]
async fn unequal_gpus_are_published_kept_published_and_withdrawn_after_a_critical_xid() {
    let mut rig = Rig::start(&[(0, 12), (3, 16)], "--health-check").await;
    assert_eq!(rig.run(pod("large", 14)).await, "3");
    let reset = json!({"aliyun.com/gpu-count": "0"});
    rig.api.patch(NODES, &format!("{NODE}/status"), json!({"status": {"capacity": reset, "allocatable": reset}})).await;
    rig.allocatable(28, 2).await;
    rig.unlocked().await;
    let (writes, watches) = (rig.agents_proxy.writes(""), rig.agents_proxy.count("WATCH /nodes"));
    // A write would follow the first list, and so come before the second watch.
    rig.start_agent("--health-check --watch-timeout 1s").await;
    rig.agents_proxy.saw(watches + 2, "WATCH /nodes").await;
    assert_eq!(rig.agents_proxy.writes(""), writes, "all was right already");

    rig.add_to_script("xid 3 31\nxid 0 79");
    until("the table says so", async || rig.api.reeve("gpus").await.ok().contains("0: 0/12 unhealthy, 3: 14/16 "))
        .await;
    assert_has(&rig.agent.as_ref().unwrap().log(), &uuid("0"));
}

#[tokio::test]
async fn one_gpus_failure_ends_no_other_check_and_after_a_reset_it_comes_back() {
    let mut rig = Rig::start(&[(0, 1), (1, 2), (2, 8), (3, 4), (4, 1)], "").await;
    rig.edit_script("gpu 0 1124", "gpu 0 1124 no-events");
    rig.edit_script("gpu 1 2148", "gpu 1 2148 broken-events");
    rig.start_agent("--health-check --ignore-xids 200").await;
    rig.allocatable(16, 5).await;
    assert_eq!(rig.run(pod("p", 6)).await, "2");
    rig.add_to_script("xid 2 14\nxid 2 66\nxid 2 161\nxid 2 94\nxid 2 200\nxid 2 201\nxid 3 48\nxid 4 74");
    rig.shows(&[
        "0: 0/1, 1: 0/2 unhealthy, 2: 6/8, 3: 0/4 unhealthy, 4: 0/1 unhealthy",
        "GPU 3 of node node-1 is unhealthy: XID 48",
    ])
    .await;

    rig.add_to_script("xid 2 79");
    let event = format!("GPU 2 {} is unhealthy: XID 79. Its pods: default/p", uuid("2"));
    let events = async || rig.api.run("kubectl").words("events --for node/node-1").finish().await.ok();
    until("the Node has the Event", async || events().await.contains(&event)).await;
    rig.edit_script("gpu 2 8292", "gpu 2 8292 lost");
    rig.api.reeve("gpus uncordon node-1 2").await.fails(3, "XID 79. The agent is asked");
    rig.api.reeve("gpus uncordon node-1 2").await.fails(3, "stays unhealthy: it does not answer");
    rig.edit_script(" lost", "");
    assert_has(&rig.api.reeve("gpus uncordon node-1 2").await.ok(), "is uncordoned");
    assert_eq!(rig.run(pod("next", 2)).await, "2");
    assert!(!rig.api.get(NODES, NODE).await["metadata"]["annotations"].to_string().contains("retry-gpu"));

    // A GPU that has fallen off the bus cannot say which it is.
    rig.edit_script("gpu 2 8292", "gpu 2 8292 lost");
    rig.add_to_script("xid 2 79");
    rig.shows(&["0: 0/1, 1", "GPU 2 of node node-1 is unhealthy: XID 79, and it does not answer"]).await;
}

#[tokio::test]
async fn a_lost_gpu_takes_no_other_with_it_nor_the_others_room() {
    let rig = Rig::start(&[(0, 16), (1, 12)], "--health-check").await;
    assert_eq!(rig.run(pod("stays", 14)).await, "0");
    rig.edit_script("gpu 0 16484", "gpu 0 16484 lost");
    rig.add_to_script("xid 0 79");
    rig.shows(&["0: 14/16 unhealthy, 1: 0/12 -"]).await;
    // The agent has opened NVML again, and has found GPU 1.
    rig.add_to_script("xid 1 31");
    rig.agent().logs("XID 31 is ignored").await;
    assert_eq!(rig.run(pod("next", 12)).await, "1");

    rig.add_to_script("xid 1 109");
    rig.shows(&["GPU 1 of node node-1 is unhealthy: XID 109"]).await;
    rig.allocatable(0, 2).await;
}

#[tokio::test]
async fn reserved_memory_is_not_offered_but_a_running_pod_keeps_it_through_a_restart_of_the_kubelet() {
    let mut rig = Rig::start(&[(0, 15), (1, 15)], "").await;
    rig.run(pod("first", 15)).await;
    rig.run(pod("second", 15)).await;
    rig.edit_script("15460", "15460 reserved=400");
    rig.start_agent("").await;
    rig.shows(&["0: 15/14, 1: 15/14"]).await;
    rig.api.kill("kubelet").await;
    until("it registers again", async || {
        rig.agent().log().matches("registered with the kubelet resource=aliyun.com/gpu-mem").count() > 1
    })
    .await;
    rig.api.create(PODS, on(NODE, pod("plain", 0))).await;
    rig.api.environment("plain", "main").await.unwrap();
    rig.allocatable(30, 2).await;
    for name in ["first", "second"] {
        assert_eq!(rig.api.get(PODS, name).await["status"]["phase"], "Running");
        rig.remove(name).await;
    }
    rig.start_agent("").await;
    rig.allocatable(28, 2).await;
    rig.run(pod("third", 14)).await;
    assert_eq!(rig.api.environment("third", "main").await.unwrap()["ALIYUN_COM_GPU_MEM_DEV"], "15");
}

#[tokio::test]
async fn a_cordon_stops_a_pod_that_sets_its_node_name() {
    let rig = Rig::start(&[(0, 16)], "").await;
    rig.api.reeve("gpus cordon node-1 0").await.ok();
    rig.api.create(PODS, on(NODE, pod("refused", 4))).await;
    assert_has(&rig.api.environment("refused", "main").await.unwrap_err(), "GPU 0 is cordoned");
    rig.api.reeve("gpus uncordon node-1 0").await.ok();
    rig.api.create(PODS, on(NODE, pod("served", 4))).await;
    assert_eq!(rig.api.gpu_of("served").await.unwrap(), "0");
}
