//! What the webhook adds to the creation of a GPU pod.

use std::time::Instant;

use reeve_tests::api::{Api, NODES, PODS};
use reeve_tests::objects::{gpu_node, limited};
use reeve_tests::process::reeve;
use reeve_tests::webhook::{NAMESPACES, WEBHOOKS, limits};
use serde_json::json;

use crate::{Report, median};

const PODS_CREATED: usize = 501;
const PLAIN: &str = "/api/v1/namespaces/plain";

/// Pods are created in turn in a namespace that the webhook sees, and in another.
pub async fn run(api: &Api, report: &Report) {
    api.create_all(NODES, (0..1000).map(|number| gpu_node(&format!("gpu-{number}"), 8, 16))).await;
    let flags = "controller --leader-elect=false --cnr-lifecycle-enabled=false --listen 127.0.0.1:0";
    let controller = api.run(reeve()).words(flags).words(&api.webhook_flags()).start().ready().await;
    api.register_webhook(&controller).await;
    api.create(NAMESPACES, json!({"metadata": {"name": "plain"}})).await;
    api.create(&format!("{PLAIN}/serviceaccounts"), json!({"metadata": {"name": "default"}})).await;
    let (collections, mut samples) = ([PODS.to_owned(), format!("{PLAIN}/pods")], [Vec::new(), Vec::new()]);
    for number in 0..2 * PODS_CREATED {
        let (pod, started) = (limited(&format!("p{number}"), json!({"nvidia.com/gpu": 1})), Instant::now());
        let created = api.create(&collections[number % 2], pod).await;
        samples[number % 2].push(started.elapsed().as_secs_f64() * 1e3);
        assert_eq!(limits(&created)["nvidia.com/gpu"].is_null(), number % 2 == 0);
    }
    let [translated, plain] = samples.map(median);
    report.add(
        "Creating a GPU pod through the webhook",
        "ms",
        translated,
        ("Without", plain),
        Some((plain + 2.0) / plain),
    );
    for collection in collections.iter().map(String::as_str).chain([WEBHOOKS, NODES]) {
        api.delete(collection, "").await;
    }
}
