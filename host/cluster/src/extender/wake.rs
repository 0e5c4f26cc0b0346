//! Makes kube-scheduler try its waiting pods again.
//!
//! The scheduler retries a pod that an extender refused when any Node's annotations change, and otherwise only after
//! five minutes. It sees no change of a CNR or a policy, and may see a change of a Node before the extender does.

use std::time::Duration;

use reeve_engine::{Text, format_instant};
use serde_json::json;

use crate::api::{Client, NODES, Write};

pub(super) const ANNOTATION: &str = "reeve.dev/retry-pods";
/// Further changes in this time share one write.
const PAUSE: Duration = Duration::from_secs(1);
const NODES_TRIED: usize = 8;

/// Annotates the first of `nodes` that can be written.
pub(super) async fn wake_the_scheduler(client: &Client, nodes: Vec<Text>) {
    let patch = json!({"metadata": {"annotations": {ANNOTATION: format_instant(client.now())}}});
    for node in nodes.iter().take(NODES_TRIED) {
        let path = NODES.named(node).metadata_only(true);
        match client.retry(|| client.write(Write::Merge, &path, &patch)).await {
            Ok(_) => break,
            Err(error) => tracing::warn!(%error, "waiting pods are not woken through node {node}"),
        }
    }
    tokio::time::sleep(PAUSE).await;
}
