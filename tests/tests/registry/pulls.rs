use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use axum::http::{StatusCode, header};
use reeve_tests::api::{CONFIG_MAPS, NODES, POLICIES};
use reeve_tests::assert_has;
use reeve_tests::awaited::{judged, marked};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{name, node, policy};
use reeve_tests::process::unruly;
use reeve_tests::proxy::Proxy;
use serde_json::json;

use crate::registry::{CNCF, KUBEWARDEN, Registry};

#[tokio::test]
async fn a_pushed_module_goes_live_and_hosts_go_on_while_the_registry_is_down() {
    let cluster = Cluster::new().await;
    cluster.create(NODES, node("n")).await;
    let mut registry = Registry::start(&cluster).await;
    let (controller, _) = cluster.controller("").await;
    for (mark, layout) in [("older", KUBEWARDEN), ("cncf", CNCF)] {
        let reference = registry.push(mark, layout, unruly()).await;
        cluster.reeve(&format!("{} --kind label-merge --set mark={mark}", registry.apply(&reference))).await.ok();
        marked(&cluster, "n", mark).await;
    }
    let pinned = cluster.get(POLICIES, "label-merge").await["status"]["current"]["source"]["oci"]["reference"].take();
    assert_has(pinned.as_str().unwrap(), "@sha256:");
    let taints = registry.push("taints", CNCF, reeve_engine::Kind::Taints.builtin()).await;
    assert_has(&cluster.reeve(&registry.apply(&taints)).await.ok(), concat!("taints ", env!("CARGO_PKG_VERSION")));
    registry.push("cncf", CNCF, "the tag has moved").await;

    registry.server = None;
    cluster.create(NODES, node("later")).await;
    marked(&cluster, "later", "cncf").await;
    cluster.reeve("policy rollback label-merge").await.ok();
    marked(&cluster, "n", "older").await;
    cluster.reeve("policy rollback label-merge").await.ok();
    marked(&cluster, "n", "cncf").await;

    controller.stop().await;
    let (controller, _) = cluster.controller("").await;
    cluster.create(NODES, node("after-a-restart")).await;
    marked(&cluster, "after-a-restart", "cncf").await;

    controller.stop().await;
    for copy in cluster.list(CONFIG_MAPS).await.iter().map(name).filter(|name| name.contains("-pulled-")) {
        cluster.delete(CONFIG_MAPS, copy).await;
    }
    let proxy = Proxy::start(&cluster, "reeve").await;
    let controller = cluster.start_controller(&proxy, "");
    assert_has(&judged(&cluster, "label-merge", "Unavailable").await, "cannot pull");
    cluster.create(NODES, node("last")).await;
    controller.logs("no label-merge policy is in force").await;
    assert_eq!(proxy.writes("customnoderesources"), 0);
    registry.serve().await;
    marked(&cluster, "last", "cncf").await;

    // This process has never had the older module, and cannot get it.
    registry.server = None;
    cluster.patch(POLICIES, "label-merge/status", json!({"status": {"previous": {"digest": "sha256:other"}}})).await;
    cluster.reeve("policy rollback label-merge").await.fails(1, "is undone");
    cluster.create(NODES, node("very-last")).await;
    marked(&cluster, "very-last", "cncf").await;
}

#[tokio::test]
async fn what_is_untrusted_tampered_with_too_large_or_no_module_is_not_run() {
    let cluster = Cluster::new().await;
    let registry = Registry::start(&cluster).await;
    let (_controller, _) = cluster.controller("--policy-max-size 1").await;
    let fails = async |code, reference: &str, flags: &str, message: &str| {
        cluster.reeve(&format!("{} --kind taints {flags}", registry.apply(reference))).await.fails(code, message);
    };
    fails(3, &registry.push("large", CNCF, vec![0; (1 << 20) + 1]).await, "", "larger than the limit of 1 MiB").await;
    fails(3, &registry.push("text", [CNCF[0], "text/plain"], "hello").await, "", "one layer of type application/wasm")
        .await;
    let good = registry.push("good", CNCF, unruly()).await;
    fails(1, &good, "--pull-secret absent", "Secret default/absent does not exist").await;

    let (digest, mut tampered) = (reeve_engine::digest(&unruly())["sha256:".len()..].to_owned(), unruly());
    *tampered.last_mut().unwrap() ^= 1;
    cluster.write(&format!("registry/docker/registry/v2/blobs/sha256/{}/{digest}/data", &digest[..2]), tampered);
    fails(1, &good, "", "digest").await;

    cluster
        .create(POLICIES, policy("pod-order", json!({"source": {"oci": {"reference": good, "pullSecret": "login"}}})))
        .await;
    assert_has(&judged(&cluster, "pod-order", "Unavailable").await, "cannot pull");
}

#[tokio::test]
async fn each_login_that_matches_is_tried_and_no_answer_is_read_without_a_limit() {
    let cluster = Cluster::new().await;
    let registry = Registry::start(&cluster).await;
    let (_controller, _) = cluster.controller("").await;
    let (front, direct) = (registry.front().await, registry.push("good", CNCF, unruly()).await);
    let apply = async |path: &str, secret: &str| {
        cluster
            .reeve(&format!("policy apply oci://{front}/{path} --kind taints --plain-http --pull-secret {secret}"))
            .await
    };
    let wildcard = front.replace("127.0.0.1", "127.*.0.*");
    registry.pull_secret("path", &[(format!("{front}/other"), "wrong"), (format!("{front}/policy"), "secret")]).await;
    registry.pull_secret("second", &[(format!("{front}/policy"), "wrong"), (wildcard, "secret")]).await;
    registry.pull_secret("other", &[(format!("{front}/other"), "secret")]).await;
    registry.pull_secret("wrong", &[(front.clone(), "wrong")]).await;
    apply("policy:good", "path").await.ok();
    apply("policy:good", "second").await.ok();
    apply("policy:good", "other").await.fails(1, &format!("has no credentials for {front}/policy"));
    apply("policy:good", "wrong").await.fails(1, "it answered 401");
    for (code, message) in [(200, "larger than the limit of 4 MiB"), (500, "it answered 500")] {
        cluster.reeve(&format!("policy apply oci://{front}/endless-{code}:x --plain-http")).await.fails(1, message);
    }

    let manifest =
        registry.oras(&format!("manifest fetch --descriptor {direct}")).await.parse::<serde_json::Value>().unwrap();
    let index =
        json!({"schemaVersion": 2, "mediaType": "application/vnd.oci.image.index.v1+json", "manifests": [manifest]});
    cluster.write("index.json", index.to_string());
    registry.oras(&format!("manifest push {} index.json", direct.replace(":good", ":index"))).await;
    let by_digest = format!("policy@{}", manifest["digest"].as_str().unwrap());
    apply("policy:index", "path")
        .await
        .fails(3, &format!("is an index; name one of its manifests, such as {front}/{by_digest}"));
    apply(&by_digest, "path").await.ok();
}

#[tokio::test]
async fn a_registry_gets_no_request_for_as_long_as_it_asks() {
    let (cluster, requests) = (Cluster::new().await, Arc::new(AtomicUsize::new(0)));
    let (listener, counted) = (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), requests.clone());
    let reference = format!("{}/policy:1", listener.local_addr().unwrap());
    let busy = async move || {
        counted.fetch_add(1, Relaxed);
        (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "3600")])
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(busy)).into_future());
    let (_controller, _) = cluster.controller("").await;
    cluster.set_spec("taints", json!({"source": {"oci": {"reference": reference, "plainHttp": true}}})).await;
    let is_waiting = |policy: &serde_json::Value| policy["status"].to_string().contains("wants no request until");
    cluster.when(POLICIES, "taints", "waits for the registry", is_waiting).await;
    assert_eq!(requests.load(Relaxed), 1);
}
