//! What outlasts a restart of the agent.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::kubelet::{NODE, uuid};
use reeve_tests::objects::{annotation, annotations, pod};
use serde_json::{Value, json};

use crate::rig::{Rig, TWO_OF_16};

#[tokio::test]
async fn a_share_stays_with_its_uuid_when_the_gpus_get_other_numbers() {
    let mut rig = Rig::start(&[(0, 23), (1, 23)], "").await;
    assert_eq!([rig.run(pod("large", 20)).await, rig.run(pod("small", 8)).await], ["0", "1"]);
    // As gpushare leaves a pod.
    rig.api.patch(PODS, "small", annotations(json!({"reeve.dev/gpu-uuids": null}))).await;
    rig.agent = None;
    std::fs::write(rig.file("script"), "gpu 0 23652 minor=1\ngpu 1 23652 minor=0\n").unwrap();
    rig.start_agent("").await;
    rig.shows(&["0: 8/23, 1: 20/23"]).await;
    rig.allocatable(46, 2).await;
    rig.submit(1, pod("next", 8)).await;
    assert_eq!(rig.api.environment("next", "main").await.unwrap()["NVIDIA_VISIBLE_DEVICES"], uuid("1"));

    // Nor does a share move to the only GPU that is left.
    rig.edit_script("minor=1", "minor=1 no-memory");
    rig.start_agent("").await;
    rig.shows(&["GiB 0: 16/23 20"]).await;
}

#[tokio::test]
async fn a_gpu_that_an_xid_took_out_stays_out_until_it_is_uncordoned_or_the_machine_reboots() {
    let mut rig = Rig::start(TWO_OF_16, "--health-check").await;
    rig.add_to_script("xid 0 79\nxid 1 48");
    rig.shows(&["0: 0/16 unhealthy, 1: 0/16 unhealthy"]).await;
    rig.agent = None;
    rig.edit_script("xid 0 79\nxid 1 48\n", "");
    // GPU 1 failed before the machine last started.
    let mut table: Value = annotation(&rig.api.get(NODES, NODE).await, "reeve.dev/gpus").unwrap().parse().unwrap();
    table["gpus"][1]["failed"] = json!("2001-01-01T00:00:00.000Z");
    rig.api.patch(NODES, NODE, annotations(json!({"reeve.dev/gpus": table.to_string()}))).await;

    rig.start_agent("--health-check").await;
    rig.shows(&["0: 0/16 unhealthy, 1: 0/16 -", "GPU 0 of node node-1 is unhealthy: XID 79"]).await;
    rig.allocatable(16, 2).await;
    rig.api.reeve("gpus uncordon node-1 0").await.ok();
    rig.allocatable(32, 2).await;
}

#[tokio::test]
async fn the_unit_does_not_change_under_a_running_pod() {
    let mut rig = Rig::start(TWO_OF_16, "").await;
    rig.run(pod("p", 4)).await;
    rig.agent = None;
    rig.agent_command("--memory-unit MiB")
        .finish()
        .await
        .fails(1, "pod default/p has its share in GiB; drain the node");
}
