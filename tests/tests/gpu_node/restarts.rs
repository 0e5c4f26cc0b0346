//! What outlasts a restart of the agent, or of the kubelet.

use reeve_tests::api::{NODES, PODS};
use reeve_tests::kubelet::{NODE, uuid};
use reeve_tests::objects::{annotation, annotations, on, pod, with};
use reeve_tests::process::signal;
use reeve_tests::{assert_has, until};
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
    rig.api.reeve("gpus uncordon node-1 0").await.ok();
    rig.shows(&["0: 0/16, 1: 0/16 -"]).await;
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

#[tokio::test]
async fn a_container_that_restarts_gets_its_own_gpu_from_a_kubelet_that_has_lost_its_checkpoint() {
    let rig = Rig::start(TWO_OF_16, "").await;
    let restarting = |name| with(pod(name, 10), json!({"spec": {"restartPolicy": "Always"}}));
    assert_eq!([rig.run(restarting("first")).await, rig.run(restarting("second")).await], ["0", "1"]);
    rig.unlocked().await;
    std::fs::remove_file("/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint").unwrap();
    rig.api.kill("kubelet").await;
    let registrations = || rig.agent().log().matches("registered with the kubelet resource=aliyun.com/gpu-mem").count();
    until("it registers again", async || registrations() > 1).await;
    rig.api.create(PODS, on(NODE, pod("plain", 0))).await;
    rig.api.environment("plain", "main").await.unwrap();

    signal(rig.api.pid("second").await, "KILL");
    rig.api
        .when(PODS, "second", "has restarted", |pod| pod["status"]["containerStatuses"][0]["restartCount"] == 1)
        .await;
    assert_eq!(rig.api.gpu_of("second").await.unwrap(), "1");
    assert_eq!(rig.agent().log().matches("allocated").count(), 3, "the kubelet has asked again");
    assert_has(&rig.shows(&["second"]).await, "0: 10/16, 1: 10/16");
}
