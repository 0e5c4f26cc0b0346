//! The objects that each release stored, under its own CRD, are read whole.

mod v0_1_0;
mod v0_2_0;
mod v0_3_0;

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use reeve_tests::api::{CNRS, CONFIG_MAPS, LEASES, NODES, PODS, POLICIES};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{name, with};
use reeve_tests::proxy::Proxy;
use reeve_tests::source;
use serde_json::{Value, json};

/// The flags of the controller in `scripts/record-release`, but for the file of its key.
const FLAGS: &str = "--leader-elect --extender-listen 127.0.0.1:0 --reap-locks gpu --healthz-enabled \
    --healthz-node-selector pool=batch --healthz-unhealthy-period 0s --policy-allow-builtin cel --policy-key";

fn released(version: &str, file: &str) -> String {
    std::fs::read_to_string(source("tests/released").join(version).join(file)).unwrap()
}

/// Stores the objects again, and returns a proxy whose clock stands at the time when they were first stored.
async fn restore(cluster: &Cluster, version: &str) -> Proxy {
    cluster.install(&serde_saphyr::from_str(&released(version, "crd.yaml")).unwrap()).await;
    let objects: Vec<Value> = released(version, "objects.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    let kinds = [
        ("Policy", POLICIES),
        ("PriorityClass", "/apis/scheduling.k8s.io/v1/priorityclasses"),
        ("Pod", PODS),
        ("Node", NODES),
        ("CustomNodeResource", CNRS),
        ("ConfigMap", CONFIG_MAPS),
        ("Lease", LEASES),
    ];
    // The server gives each a new UID. In this order, an object comes after those that it refers to.
    let mut uids = HashMap::<String, String>::new();
    let unset = json!({"uid": null, "resourceVersion": null, "managedFields": null});
    for (kind, collection) in kinds {
        for stored in objects.iter().filter(|object| object["kind"] == kind) {
            let text = uids.iter().fold(stored.to_string(), |text, (old, new)| text.replace(old, new));
            let object = with(text.parse().unwrap(), json!({"metadata": unset}));
            let created = match kind {
                "Policy" => restore_policy(cluster, object).await,
                _ => cluster.create(collection, object).await,
            };
            // The server keeps `managedFields` only from a write that changes nothing else.
            if let fields @ Value::Array(_) = &stored["metadata"]["managedFields"] {
                let fields = uids.iter().fold(fields.to_string(), |text, (old, new)| text.replace(old, new));
                let fields: Value = fields.parse().unwrap();
                cluster.patch(collection, name(stored), json!({"metadata": {"managedFields": fields}})).await;
            }
            let uid = |object: &Value| object["metadata"]["uid"].as_str().unwrap().to_owned();
            uids.insert(uid(stored), uid(&created));
        }
    }
    let stored_at = objects.iter().find_map(|object| object["spec"]["renewTime"].as_str()).unwrap();
    let proxy = Proxy::start(cluster, "reeve").await;
    proxy.shift_clock(DateTime::parse_from_rfc3339(stored_at).unwrap().timestamp() - Utc::now().timestamp());
    proxy
}

/// A status speaks of one generation, which only changes of the spec can reach.
async fn restore_policy(cluster: &Cluster, stored: Value) -> Value {
    let generation = stored["metadata"]["generation"].as_u64().unwrap();
    let settings = |earlier: u64| json!({"spec": {"settings": {"earlier": earlier}}});
    let first = if generation > 1 { with(stored.clone(), settings(1)) } else { stored.clone() };
    let mut policy = cluster.create(POLICIES, first).await;
    for next in 2..=generation {
        policy["spec"] = if next == generation { stored["spec"].clone() } else { settings(next)["spec"].take() };
        policy = cluster.send(reqwest::Method::PUT, &format!("{POLICIES}/{}", name(&stored)), &policy).await.1;
    }
    cluster.patch(POLICIES, &format!("{}/status", name(&stored)), json!({"status": stored["status"]})).await
}

/// `status`, `gpus` and `policy history` print what that release printed.
async fn assert_prints_the_same(version: &str) {
    let cluster = Cluster::new().await;
    let proxy = restore(&cluster, version).await;
    let expected = |file: &str| released(version, file).parse::<Value>().unwrap();
    let printed = async |command: &str| proxy.reeve(command).words("-o json").finish().await.json();
    assert_includes(&printed("gpus").await, &expected("gpus.json"));
    assert_includes(&printed("policy history label-merge").await, &expected("history.json"));

    // Built-ins are this release's, and time has passed.
    let mut status = expected("status.json");
    for policy in status["policies"].as_array_mut().unwrap().iter_mut().filter(|it| it["signedBy"].is_null()) {
        policy.as_object_mut().unwrap().retain(|field, _| ["kind", "origin", "name", "settings"].contains(&&**field));
    }
    status["locks"][0].as_object_mut().unwrap().remove("ageSeconds");
    status["leader"].as_object_mut().unwrap().retain(|field, _| field == "identity");
    assert_includes(&printed("status").await, &status);
}

/// Later releases may add fields.
#[track_caller]
fn assert_includes(actual: &Value, expected: &Value) {
    match (actual, expected) {
        (_, Value::Object(fields)) => fields.iter().for_each(|(name, field)| assert_includes(&actual[name], field)),
        (Value::Array(actual), Value::Array(expected)) if actual.len() >= expected.len() => {
            actual.iter().zip(expected).for_each(|(actual, expected)| assert_includes(actual, expected));
        }
        _ => assert_eq!(actual, expected),
    }
}
