//! The agent's connection to the kubelet.

use std::path::Path;

use reeve_tests::objects::pod;
use reeve_tests::process::signal;
use reeve_tests::until;
use tokio::net::UnixListener;

use crate::rig::{Rig, TWO_OF_16};

const FOLDER: &str = "/var/lib/kubelet/device-plugins";

fn registrations(rig: &Rig) -> usize {
    rig.agent().log().matches("registered with the kubelet resource=aliyun.com/gpu-mem").count()
}

/// The open ones that came in through a socket of the agent.
fn connections() -> usize {
    let sockets = std::fs::read_to_string("/proc/net/unix").unwrap();
    sockets.lines().filter(|line| line.contains(" 03 ") && line.ends_with("aliyungpushare.sock")).count()
}

#[tokio::test]
async fn the_agent_never_registers_while_the_kubelet_is_still_connected() {
    let rig = Rig::start(TWO_OF_16, "").await;
    signal(rig.agent().pid(), "HUP");
    rig.agent().logs("SIGHUP is ignored").await;
    assert_eq!(registrations(&rig), 1);
    std::fs::remove_file(Path::new(FOLDER).join("aliyungpushare.sock")).unwrap();
    until("it has registered again", async || registrations(&rig) == 2).await;
    assert_eq!(connections(), 1);
    rig.allocatable(32, 2).await;
    rig.run(pod("p", 4)).await;
}

/// The kubelet of these tests never refuses, so that one answer comes from a socket in its place.
#[tokio::test]
async fn refused_as_already_connected_the_agent_takes_another_socket() {
    let rig = Rig::start(TWO_OF_16, "").await;
    let [kubelet, aside] = ["kubelet.sock", "aside"].map(|name| Path::new(FOLDER).join(name));
    std::fs::rename(&kubelet, &aside).unwrap();
    let status = [
        ("content-type", "application/grpc"),
        ("grpc-status", "2"),
        ("grpc-message", "device plugin already connected"),
    ];
    let refusing = axum::Router::new().fallback(async move || status);
    tokio::spawn(axum::serve(UnixListener::bind(&kubelet).unwrap(), refusing).into_future());
    rig.agent().logs("already connected").await;
    std::fs::rename(&aside, &kubelet).unwrap();
    until("it has registered again", async || registrations(&rig) == 2).await;
    assert!(!Path::new(FOLDER).join("aliyungpushare.sock").exists());
    rig.allocatable(32, 2).await;
    rig.run(pod("p", 4)).await;
}
