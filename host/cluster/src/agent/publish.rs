//! Keeps the GPU count and the table of GPUs on the Node. A kubelet that registers again resets them.

use std::sync::mpsc::Sender;
use std::time::Duration;

use reeve_engine::Lookup;
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use crate::api::{Cache, Client, NODES, Write};
use crate::objects::{GPU_TABLE, Node, Row, Table};
use crate::{METRICS, Never, together};

/// Time for the watch to show our write. Also limits the rate if another writer keeps undoing the write.
const AFTER_WRITE: Duration = Duration::from_secs(1);

/// Sends to `retries` each failed GPU for which a Node annotation requests another check.
pub async fn run(client: &Client, name: &str, mut table: watch::Receiver<Table>, retries: Sender<Row>) -> Never {
    let own_node = Cache::<Node>::new("nodes", NODES.all().with_field("metadata.name", name));
    let node_changed = Notify::new();
    let path = NODES.named(name).subresource("status").metadata_only(true);
    let publish = async {
        loop {
            let wanted = table.borrow_and_update().clone();
            set_metrics(&wanted);
            let node = own_node.get(name);
            let asked = |gpu: &Row| node.as_ref()?.facts.annotations.value(&gpu.retry_key());
            for gpu in wanted.gpus.iter().filter(|gpu| gpu.failed.is_some() && gpu.failed.as_deref() == asked(gpu)) {
                let _ = retries.send(gpu.clone());
            }
            if let Some(patch) = node.and_then(|node| patch(&node, &wanted)) {
                if let Err(error) = client.write(Write::Merge, &path, &patch).await {
                    tracing::warn!(%error, "the GPUs are not published yet");
                }
                tokio::time::sleep(AFTER_WRITE).await;
                continue;
            }
            tokio::select! {
                () = node_changed.notified() => {}
                Ok(()) = table.changed() => {}
            }
        }
    };
    let wake = |_: &[&Node]| node_changed.notify_one();
    together!(own_node.run(client, &wake), publish)
}

fn set_metrics(table: &Table) {
    let healthy = table.gpus.iter().filter(|gpu| gpu.healthy).count();
    METRICS.gpus.with_label_values(&["healthy"]).set(healthy as i64);
    METRICS.gpus.with_label_values(&["unhealthy"]).set((table.gpus.len() - healthy) as i64);
}

/// None if the Node is up to date.
fn patch(node: &Node, table: &Table) -> Option<Value> {
    let count = table.gpus.len() as u64;
    let counts_are_right = [node.gpu_count, node.allocatable_gpu_count] == [Some(count); 2];
    if counts_are_right && Table::published(node).as_ref() == Some(table) {
        return None;
    }
    let amount = json!({"aliyun.com/gpu-count": count.to_string()});
    Some(json!({
        "metadata": {"annotations": {GPU_TABLE: json!(table).to_string()}},
        "status": {"capacity": amount, "allocatable": amount},
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::Reduced;

    #[test]
    fn a_patch_is_needed_once_and_again_when_a_count_or_a_gpus_health_differs() {
        let mut table =
            Table { gpus: vec![Row { index: 3, size: 8, healthy: true, ..Row::default() }], ..Table::default() };
        let published = || Node::reduce(serde_json::from_value(patch(&Node::default(), &table).unwrap()).unwrap());
        let (node, reset) = (published(), Node { allocatable_gpu_count: Some(0), ..published() });
        assert_eq!(patch(&node, &table), None);
        assert!(patch(&reset, &table).is_some());
        table.gpus[0].healthy = false;
        assert!(patch(&node, &table).is_some());
    }
}
