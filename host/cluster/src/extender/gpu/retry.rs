//! Has the scheduler try waiting GPU pods again when the filter may answer better than before.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use reeve_engine::{Kind, Lookup, Text};
use tokio::sync::Notify;

use super::GpuExtender;
use crate::extender::wake::{ANNOTATION, wake_the_scheduler};
use crate::job::Job;
use crate::jobs::gpu_preemption::GpuPreemption;
use crate::objects::{Node, Pod, inventory};
use crate::{Never, all_of, together};

/// The index of each healthy, uncordoned GPU of a node, and its annotation that wakes the scheduler.
type Seen = (Vec<u32>, Option<String>);

#[derive(Default)]
pub(super) struct Retry {
    usable: Mutex<HashMap<Text, Seen>>,
    changes: Mutex<Changes>,
    is_due: Notify,
    /// A pod has been refused, so one waits even if the watch does not show it yet.
    has_refused: AtomicBool,
}

/// The changes to GPU nodes and their pods that the watches have shown.
#[derive(Default)]
struct Changes {
    count: u64,
    /// The filter has refused a pod by the watches alone, which may have been behind the scheduler's.
    is_awaited: bool,
}

impl Retry {
    /// For a pod that the filter has refused.
    pub fn soon(&self) {
        self.has_refused.store(true, Relaxed);
        self.is_due.notify_one();
    }

    pub fn changes(&self) -> u64 {
        self.changes.lock().count
    }

    /// Wakes the scheduler once the count of [`changes`](Self::changes) is past `seen`.
    pub fn after_a_change(&self, seen: u64) {
        let mut changes = self.changes.lock();
        if changes.count > seen { self.soon() } else { changes.is_awaited = true }
    }

    pub fn changed(&self, node: &str) {
        if self.usable.lock().contains_key(node) {
            let mut changes = self.changes.lock();
            changes.count += 1;
            if std::mem::take(&mut changes.is_awaited) {
                self.soon();
            }
        }
    }

    /// `node` is None if the Node is gone.
    pub fn node_changed(&self, name: &Text, node: Option<&Node>) {
        let gpus = node.into_iter().flat_map(|node| inventory::gpus::<Pod>(node, &[]));
        let now = Vec::from_iter(gpus.filter(|(gpu, _)| gpu.healthy).map(|(gpu, _)| gpu.index));
        let woken = node.and_then(|node| node.facts.annotations.value(ANNOTATION)).map(String::from);
        let mut usable = self.usable.lock();
        let (before, woken_before) = usable.remove(name).unwrap_or_default();
        if now.iter().any(|index| !before.contains(index)) {
            self.is_due.notify_one();
        }
        // If a wake-up counted as a change, each would cause the next.
        let is_a_wake_up = woken != woken_before;
        usable.extend((!now.is_empty()).then(|| (name.clone(), (now, woken))));
        drop(usable);
        if !is_a_wake_up {
            self.changed(name);
        }
    }
}

impl GpuExtender {
    /// Every replica runs this, since a scheduler may ask a replica that learns of a change later than the others.
    pub async fn wake_pods(&self) -> Never {
        let after_each_swap = |kind: &Kind| self.policies.on_each_swap(*kind, || self.retry.is_due.notify_one());
        let wake = async {
            loop {
                self.retry.is_due.notified().await;
                let has_refused = self.retry.has_refused.swap(false, Relaxed);
                if has_refused || self.source.gpu_pods.all().iter().any(|pod| pod.node.is_none()) {
                    let nodes = self.retry.usable.lock().keys().cloned().collect();
                    wake_the_scheduler(&self.client, nodes).await;
                }
            }
        };
        together!(wake, all_of(GpuPreemption::ASKS.iter().map(after_each_swap)))
    }
}
