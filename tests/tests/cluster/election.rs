use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use reeve_tests::api::{LEASES, NODES};
use reeve_tests::awaited::labelled;
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotation, annotations, labels, node};
use reeve_tests::process::Daemon;
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::replicas::BRIEF_LEASE;
use reeve_tests::until;
use serde_json::{Value, json};

struct Pair {
    cluster: Cluster,
    /// What the audit log knows the replicas by.
    names: [String; 2],
    leaders_proxy: Proxy,
    standby: Daemon,
    changes: AtomicUsize,
}

impl Pair {
    async fn start(test: &str, flags: &str) -> (Self, Daemon) {
        let (cluster, names) = (Cluster::new().await, ["first", "second"].map(|name| format!("{test}-{name}")));
        cluster.create(NODES, node("n")).await;
        let leaders_proxy = Proxy::start(&cluster, &names[0]).await;
        let leader = leaders_proxy.controller(flags).await;
        leader.logs("leading").await;
        let standby = Proxy::start(&cluster, &names[1]).await.controller(flags).await;
        (Self { cluster, names, leaders_proxy, standby, changes: AtomicUsize::new(0) }, leader)
    }

    /// Keeps changing the Node, so that both replicas always have something that they could write.
    async fn busy_until_a_write_by(&self, replica: usize) {
        until("it writes", async || {
            self.cluster
                .patch(NODES, "n", labels(json!({"change": self.changes.fetch_add(1, Relaxed).to_string()})))
                .await;
            !self.writes(replica).is_empty()
        })
        .await;
    }

    /// When each of a replica's CNR writes arrived and ended.
    fn writes(&self, replica: usize) -> Vec<[String; 2]> {
        let entries = self.cluster.audit(&self.names[replica]).into_iter();
        let writes = entries.filter(|entry| entry["objectRef"]["resource"] == "customnoderesources");
        writes.map(|it| ["requestReceivedTimestamp", "stageTimestamp"].map(|time| it[time].to_string())).collect()
    }

    async fn expect_takeover(&self) {
        self.busy_until_a_write_by(1).await;
        assert_eq!(self.standby.metric("leader").await, 1.0);
        self.expect_no_overlap();
    }

    fn expect_no_overlap(&self) {
        let last_end = self.writes(0).into_iter().map(|[_, end]| end).max().unwrap();
        assert!(self.writes(1).iter().all(|[start, _]| *start > last_end));
    }
}

#[tokio::test]
async fn a_killed_leader_is_replaced() {
    let (pair, leader) = Pair::start("killed", BRIEF_LEASE).await;
    pair.busy_until_a_write_by(0).await;
    assert_eq!(pair.cluster.reeve("status -o json").await.json()["leader"]["lapsed"], false);
    let elsewhere = format!("policy apply {} -n kube-public", reeve_tests::process::component("policies/taints"));
    pair.cluster.reeve(&elsewhere).await.fails(2, "pass -n default");
    drop(leader);
    pair.expect_takeover().await;
}

#[tokio::test]
async fn a_leader_that_is_cut_off_stops_writing_before_the_other_starts() {
    // Losing only the Lease is the harder case: nothing but its own write deadline stops the writes.
    for (test, cut_off_from) in [("cut-all", ""), ("cut-lease", "leases")] {
        let (pair, leader) = Pair::start(test, BRIEF_LEASE).await;
        pair.busy_until_a_write_by(0).await;
        pair.leaders_proxy.always(cut_off_from, Fault::Hang);
        pair.leaders_proxy.cut_watches(cut_off_from);
        pair.expect_takeover().await;
        assert_eq!(leader.metric("leader").await, 0.0);

        pair.leaders_proxy.heal();
        pair.leaders_proxy.saw(pair.leaders_proxy.count("GET leases") + 3, "GET leases").await;
        for change in ["a", "b", "c"] {
            pair.cluster.patch(NODES, "n", labels(json!({"change": change}))).await;
            labelled(&pair.cluster, "n", json!({"change": change})).await;
        }
        pair.expect_no_overlap();
    }
}

#[tokio::test]
async fn a_stopped_leader_hands_over_without_waiting_for_its_lease() {
    let (pair, leader) = Pair::start("stopped", "--leader-elect-lease-duration 1h").await;
    pair.busy_until_a_write_by(0).await;
    leader.stop().await;
    pair.expect_takeover().await;
    assert_eq!(pair.cluster.get(LEASES, "reeve").await["spec"]["leaseTransitions"], 1);
}

#[tokio::test]
async fn a_leader_whose_handover_came_to_nothing_does_not_offer_the_lease_again_at_once() {
    let cluster = Cluster::new().await;
    cluster.write("label-merge.wasm", "no component");
    let proxy = Proxy::start(&cluster, "reeve").await;
    let flags = format!("controller --listen 127.0.0.1:0 {BRIEF_LEASE} --policy-dir {}", cluster.scratch().display());
    let leader = proxy.reeve(&flags).start();
    let handover = |lease: &Value| annotation(lease, "reeve.dev/handover").map(String::from);
    cluster.when(LEASES, "reeve", "is offered", |lease| handover(lease).as_deref() == Some("offered")).await;
    // The test is a standby that accepts, and then never leads.
    cluster.patch(LEASES, "reeve", annotations(json!({"reeve.dev/handover": "accepted"}))).await;
    until("it leads again", async || leader.log().matches("leading").count() == 2).await;
    proxy.saw(proxy.count("PUT leases") + 3, "PUT leases").await;
    assert_eq!(handover(&cluster.get(LEASES, "reeve").await), None);
}
