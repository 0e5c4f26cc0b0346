use chrono::{DateTime, Utc};
use futures::future::join_all;
use reeve_cluster::{Access, Claim, Error, Locks};
use reeve_engine::{Engine, Kind, Limits, Policies};
use reeve_tests::api::{NODES, PODS};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, node, on, pod, policy, seconds_ago, with};
use reeve_tests::process::unruly;
use reeve_tests::proxy::{Fault, Proxy};
use reeve_tests::{assert_has, until};
use serde_json::json;

const HAMI: &str = "hami.io/mutex.lock";

async fn one_node() -> (Cluster, Proxy) {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let proxy = Proxy::start(&cluster, "reeve").await;
    (cluster, proxy)
}

#[tokio::test]
async fn of_eight_callers_one_wins_a_free_lock_and_one_an_expired_lock() {
    let (cluster, proxy) = one_node().await;
    let access = Access { kubeconfig: Some(proxy.kubeconfig.clone()), ..Access::default() };
    let policies = Policies::builtin(Engine::new(Limits::default()).unwrap(), &[Kind::LockExpiry]).unwrap();
    let (locks, claim) = (Locks::new(&access.connect().await.unwrap(), &policies), Claim::default());
    for round in 0..20 {
        cluster.patch(NODES, "n", annotations(json!({"gpu": (round % 2 == 1).then(|| seconds_ago(400))}))).await;
        let outcomes = join_all((0..8).map(|_| locks.acquire("n", "gpu", &claim))).await;
        assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 1, "{outcomes:?}");
        assert_eq!(outcomes.iter().filter(|outcome| matches!(outcome, Err(Error::Refused(_)))).count(), 7);
    }
}

#[tokio::test]
async fn a_node_without_annotations_is_locked_and_released_in_four_requests() {
    let (cluster, proxy) = one_node().await;
    let token = proxy.reeve("lock acquire n gpu").finish().await.ok();
    DateTime::parse_from_rfc3339(&cluster.lock_value("n", "gpu").await.unwrap()).expect("Volcano reads only a time");
    assert_eq!(cluster.reeve("lock list -o json").await.json()[0]["key"], "gpu");
    cluster.reeve("lock acquire n gpu").await.fails(3, "is held");
    cluster.reeve("lock release n gpu").await.fails(3, "give its token");
    cluster.reeve("lock release n gpu --token wrong").await.fails(3, "give its token");
    proxy.reeve("lock release n gpu --token").arg(token).finish().await.ok();
    assert_eq!(cluster.get(NODES, "n").await["metadata"].get("annotations"), None);
    assert_eq!(proxy.count(""), 4);
}

#[tokio::test]
async fn an_unreadable_or_future_value_is_held_for_the_ttl_from_when_it_was_written() {
    let (cluster, proxy) = one_node().await;
    // A Node made from nothing but a name has no `managedFields`, so the wait starts when the value is first seen.
    cluster.patch(NODES, "n", annotations(json!({"gpu": "soon"}))).await;
    cluster.write("lock-expiry.yaml", "ttl: 1s");
    let acquire = format!("lock acquire n gpu --policy-dir {}", cluster.scratch().display());
    cluster.reeve(&acquire).await.fails(3, "is held");
    cluster.reeve(&format!("{acquire} --wait 2m")).await.ok();

    cluster.delete(NODES, "n").await;
    cluster.create(NODES, with(node("n"), annotations(json!({"managed": "now"})))).await;
    for value in ["soon".to_owned(), String::new(), seconds_ago(-86_400)] {
        cluster.patch(NODES, "n", annotations(json!({"gpu": value}))).await;
        proxy.shift_clock(200);
        proxy.reeve("lock acquire n gpu").finish().await.fails(3, "is held");
        proxy.shift_clock(310);
        proxy.reeve("lock acquire n gpu").finish().await.ok();
    }
}

#[tokio::test]
async fn a_lock_is_taken_over_only_from_an_owner_known_to_be_done() {
    let (cluster, proxy) = one_node().await;
    for name in ["failed", "pending", "unreadable"] {
        cluster.create(PODS, pod(name, 1)).await;
    }
    cluster.create(PODS, on("n", pod("waiting", 1))).await;
    cluster.patch(PODS, "failed/status", json!({"status": {"phase": "Failed"}})).await;
    proxy.always("GET pods/unreadable", Fault::Status(500));
    for (owner, age, code) in
        [("absent", 1, 0), ("failed", 1, 0), ("pending", 1, 3), ("unreadable", 400, 1), ("waiting", 303, 3)]
    {
        let value = format!("{},default,{owner}", seconds_ago(age));
        cluster.patch(NODES, "n", annotations(json!({HAMI: value}))).await;
        assert_eq!(proxy.reeve("lock acquire n").arg(HAMI).finish().await.code, code, "{owner}");
        assert_eq!(cluster.lock_value("n", HAMI).await == Some(value), code != 0, "{owner}");
    }
}

#[tokio::test]
async fn only_the_owner_enters_again_or_releases() {
    let (cluster, _) = one_node().await;
    cluster.create(PODS, pod("web-10", 1)).await;
    for key in ["gpu", HAMI] {
        let acquire = format!("lock acquire n {key} --owner default/web-10");
        let (token, value) = (cluster.reeve(&acquire).await.ok(), cluster.lock_value("n", key).await);
        assert_eq!(value.as_ref().unwrap().ends_with(",default,web-10"), key == HAMI);
        assert_eq!(cluster.reeve(&acquire).await.ok(), token);
        cluster.reeve(&format!("lock release n {key} --owner default/web-1")).await.fails(3, "default/web-10");
        assert_eq!(cluster.lock_value("n", key).await, value);
        cluster.reeve(&format!("lock release n {key} --owner default/web-10")).await.ok();
        assert_eq!(cluster.lock_value("n", key).await, None);
    }
}

#[tokio::test]
async fn a_lock_taken_between_a_releases_read_and_its_write_stays() {
    let (cluster, proxy) = one_node().await;
    cluster.patch(NODES, "n", annotations(json!({"gpu": seconds_ago(400)}))).await;
    let write = proxy.hold("PATCH");
    let release = proxy.reeve("lock release n gpu --force").finish();
    write.arrival().await;
    cluster.reeve("lock acquire n gpu").await.ok();
    let taken = cluster.lock_value("n", "gpu").await;
    write.open();
    release.await.fails(3, "just taken");
    assert_eq!(cluster.lock_value("n", "gpu").await, taken);
}

#[tokio::test]
async fn an_acquire_and_a_release_whose_replies_are_lost_succeed() {
    let (cluster, proxy) = one_node().await;
    proxy.always("PATCH", Fault::DropReply);
    let token = proxy.reeve("lock acquire n gpu").finish().await.ok();
    assert_has(&proxy.reeve("lock release n gpu --token").arg(token).finish().await.ok(), "is released");
    assert_eq!((cluster.lock_value("n", "gpu").await, proxy.count("PATCH")), (None, 2));
}

#[tokio::test]
async fn a_clock_six_minutes_off_neither_takes_a_live_lock_nor_writes_an_expired_one() {
    let (cluster, proxy) = one_node().await;
    for shift in [360, -360] {
        proxy.shift_clock(shift);
        cluster.patch(NODES, "n", annotations(json!({"gpu": seconds_ago(5 - shift)}))).await;
        proxy.reeve("lock acquire n gpu").finish().await.fails(3, "is held");
        cluster.reeve("lock release n gpu").await.ok();
        let before = Utc::now().timestamp();
        proxy.reeve("lock acquire n gpu").finish().await.ok();
        let stamp = DateTime::parse_from_rfc3339(&cluster.lock_value("n", "gpu").await.unwrap()).unwrap().timestamp();
        assert!((before - 60..Utc::now().timestamp() + 60).contains(&(stamp - shift)));
    }
}

#[tokio::test]
async fn the_reaper_removes_what_expires_on_its_keys_and_acquire_follows_the_same_policy() {
    let (cluster, _) = one_node().await;
    let stamp = seconds_ago(100);
    cluster.patch(NODES, "n", annotations(json!({"gpu": stamp, "hamivgpu": stamp}))).await;
    let (controller, _) = cluster.controller("--reap-locks gpu").await;
    controller.settled("lock-expiry", 1.0).await;
    assert_eq!(cluster.lock_value("n", "gpu").await, Some(stamp.clone()));
    cluster.reeve("lock acquire n hamivgpu").await.fails(3, "is held");

    cluster.create(reeve_tests::api::POLICIES, policy("lock-expiry", json!({"settings": {"ttl": "103s"}}))).await;
    until("the lock is gone", async || cluster.lock_value("n", "gpu").await.is_none()).await;
    assert_has(&cluster.event("LockExpired").await, "older than 1m 43s");
    assert_eq!(cluster.lock_value("n", "hamivgpu").await, Some(stamp));
    cluster.reeve("lock acquire n hamivgpu").await.ok();
}

#[tokio::test]
async fn bad_input_and_a_failing_policy_change_nothing() {
    let (cluster, proxy) = one_node().await;
    cluster.patch(NODES, "n", annotations(json!({"gpu": seconds_ago(400)}))).await;
    let run = async |arguments: &str| proxy.reeve(arguments).finish().await;
    run("lock acquire absent gpu").await.fails(1, "node absent does not exist");
    run("lock acquire n a/b/c").await.fails(2, "not a valid lock key");
    run("lock acquire n reeve.dev/gpus").await.fails(2, "reserved");
    run("lock acquire ../n gpu").await.fails(2, "invalid value");
    let with_folder = format!("lock acquire n gpu --policy-dir {}", cluster.scratch().display());
    cluster.write("lock-expiry.yaml", "ttl: soon");
    run(&with_folder).await.fails(1, "must be a duration");
    cluster.write("lock-expiry.yaml", "how: trap");
    run(&with_folder).await.fails(1, "no setting \"how\"");
    cluster.write("lock-expiry.wasm", unruly());
    run(&with_folder).await.fails(1, "trapped");
    proxy.always("policies", Fault::Status(403));
    run("lock acquire n gpu").await.fails(1, "no lock-expiry policy is in force");
    proxy.always("", Fault::Hang);
    run("lock list --request-timeout 200ms").await.fails(1, "no answer from");
    assert_eq!(proxy.writes(""), 0);
}

#[tokio::test]
async fn a_holder_learns_that_another_program_has_ended_its_lock() {
    let (cluster, _) = one_node().await;
    for replacement in [json!(null), json!(format!("{},default,theirs", seconds_ago(0)))] {
        let token = cluster.reeve(&format!("lock acquire n {HAMI}")).await.ok();
        assert!(cluster.lock_value("n", HAMI).await.unwrap().ends_with("Z,,"), "HAMi 2.10 removes one with no comma");
        cluster.patch(NODES, "n", annotations(json!({HAMI: replacement}))).await;
        cluster.reeve("lock acquire n other").await.ok();
        cluster.reeve("lock release n other --force").await.ok();
        cluster.reeve(&format!("lock release n {HAMI} --token {token}")).await.fails(3, "was lost");
        assert_eq!(json!(cluster.lock_value("n", HAMI).await), replacement);
        cluster.reeve(&format!("lock release n {HAMI} --force")).await.ok();
        cluster.reeve(&format!("lock release n {HAMI} --token {token}")).await.fails(3, "was lost");
    }

    // That is how HAMi's device plugin ends a lock whose pod it has served.
    cluster.create(PODS, with(on("n", pod("served", 0)), annotations(json!({"hami.io/bind-phase": "success"})))).await;
    let token = cluster.reeve("lock acquire n gpu --owner default/served").await.ok();
    cluster.patch(NODES, "n", annotations(json!({"gpu": null}))).await;
    assert_has(&cluster.reeve(&format!("lock release n gpu --token {token}")).await.ok(), "was not held");
}

#[tokio::test]
async fn an_expired_lock_of_hamis_is_removed_first_so_that_its_own_takeover_hits_no_fresh_one() {
    let (cluster, proxy) = one_node().await;
    cluster.patch(NODES, "n", annotations(json!({HAMI: seconds_ago(400)}))).await;
    proxy.times(1, "PATCH nodes", Fault::Edit(|_| ()));
    let second = proxy.hold("PATCH nodes");
    let acquire = proxy.reeve(&format!("lock acquire n {HAMI}")).finish();
    let in_between = async {
        second.arrival().await;
        assert_eq!(cluster.lock_value("n", HAMI).await, None);
        second.open();
    };
    let (acquired, ()) = tokio::join!(acquire, in_between);
    cluster.reeve(&format!("lock release n {HAMI} --token {}", acquired.ok())).await.ok();
}

#[tokio::test]
async fn the_lock_of_an_owner_that_is_being_deleted_lasts_only_the_ttl() {
    let (cluster, _) = one_node().await;
    cluster.create(PODS, on("n", pod("owner", 0))).await;
    cluster.patch(NODES, "n", annotations(json!({HAMI: format!("{},default,owner", seconds_ago(310))}))).await;
    cluster.reeve(&format!("lock acquire n {HAMI}")).await.fails(3, "is held");
    cluster.send(reqwest::Method::DELETE, &format!("{PODS}/owner"), &json!({"gracePeriodSeconds": 9999})).await;
    cluster.reeve(&format!("lock acquire n {HAMI}")).await.ok();
}

#[tokio::test]
async fn a_lock_that_is_taken_again_with_the_same_value_is_a_new_one() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), annotations(json!({"managed": "now"})))).await;
    let set = async |value: Option<&str>| cluster.patch(NODES, "n", annotations(json!({"gpu": value}))).await;
    let log = cluster.scratch().join("log");
    let (controller, _proxy) = cluster.controller(&format!("--reap-locks gpu --decision-log {}", log.display())).await;
    let since = async |asked: usize| {
        let of_locks = |line: &&str| line.contains("lock-expiry");
        let look = async || std::fs::read_to_string(&log).ok()?.lines().filter(of_locks).nth(asked).map(String::from);
        let line: serde_json::Value = serde_json::from_str(&reeve_tests::wait_for("it is asked", look).await).ok()?;
        line["input"]["lock"]["standing-since"].as_str()?.parse::<DateTime<Utc>>().ok()
    };
    let seconds_pass =
        async |from: DateTime<Utc>| until("time has passed", async || (Utc::now() - from).num_seconds() > 3).await;
    set(Some("locked")).await;
    let first = since(0).await.unwrap();
    seconds_pass(first).await;
    // Its writer's time in `managedFields` moves with this too.
    cluster.patch(NODES, "n", annotations(json!({"managed": "again"}))).await;
    assert_eq!(since(1).await, Some(first));
    controller.settled("lock-expiry", 2.0).await;
    set(None).await;
    set(Some("locked")).await;
    assert!((since(2).await.unwrap() - first).num_seconds() >= 2);
}

#[tokio::test]
async fn so_it_is_for_a_caller_that_did_not_see_it_released() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), annotations(json!({"gpu": "locked", "managed": "now"})))).await;
    let (proxy, taken) = (Proxy::start(&cluster, "reeve").await, Utc::now());
    cluster.write("lock-expiry.yaml", "ttl: 100s");
    let waiter = proxy.reeve("lock acquire n gpu --wait 10m --policy-dir").arg(cluster.scratch()).start();
    proxy.saw(3, "GET nodes/n").await;
    until("time has passed", async || (Utc::now() - taken).num_seconds() > 25).await;
    let next = proxy.hold("GET nodes/n");
    next.arrival().await;
    for value in [None, Some("locked")] {
        cluster.patch(NODES, "n", annotations(json!({"gpu": value}))).await;
    }
    // The first lock would be over by now.
    proxy.shift_clock(104 - (Utc::now() - taken).num_seconds());
    next.open();
    let reads = proxy.count("GET nodes/n");
    until("it has looked again", async || proxy.count("GET nodes/n") > reads + 2 || proxy.writes("nodes") > 0).await;
    assert_eq!(proxy.writes("nodes"), 0, "{}", waiter.log());
}

#[tokio::test]
async fn an_annotation_that_was_never_a_lock_is_left_alone() {
    const ADDRESS: &str = "projectcalico.org/IPv4Address";
    let cluster = Cluster::new().await;
    cluster.create(NODES, with(node("n"), annotations(json!({ADDRESS: "10.0.0.7/24", "gpu": "junk"})))).await;
    cluster.write("lock-expiry.wasm", unruly());
    let folder = cluster.scratch().display();
    for command in [format!("acquire n {ADDRESS} --policy-dir {folder}"), format!("release n {ADDRESS} --force")] {
        cluster.reeve(&format!("lock {command}")).await.fails(2, "is not a lock and is left alone");
    }
    let (_controller, _) = cluster.controller(&format!("--reap-locks gpu,{ADDRESS}")).await;
    assert_has(&cluster.event("NotALock").await, ADDRESS);
    until("the broken lock is gone", async || cluster.lock_value("n", "gpu").await.is_none()).await;
    assert_eq!(cluster.lock_value("n", ADDRESS).await.unwrap(), "10.0.0.7/24");
}
