//! Outcomes that many tests wait for.

use serde_json::{Value, json};

use crate::api::{Api, CNRS, POLICIES};

pub async fn labelled(cluster: &Api, name: &str, wanted: Value) -> Value {
    cluster.when(CNRS, name, &format!("has the labels {wanted}"), |cnr| cnr["metadata"]["labels"] == wanted).await
}

/// Waits for the labels of the `unruly` policy.
pub async fn marked(cluster: &Api, node: &str, mark: &str) {
    labelled(cluster, node, json!({"first": mark, "second": mark})).await;
}

/// Waits for the Ready condition to have `reason` for the present spec, and returns its message.
pub async fn judged(cluster: &Api, kind: &str, reason: &str) -> String {
    let ready = |policy: &Value| policy["status"]["conditions"][1].clone();
    let holds =
        |it: &Value| ready(it)["reason"] == reason && ready(it)["observedGeneration"] == it["metadata"]["generation"];
    ready(&cluster.when(POLICIES, kind, &format!("is {reason}"), holds).await)["message"].as_str().unwrap().into()
}
