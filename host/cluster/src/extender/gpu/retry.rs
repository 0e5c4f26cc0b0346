//! Has the scheduler try waiting GPU pods again when the filter may answer better than before.

use std::collections::HashMap;

use parking_lot::Mutex;
use reeve_engine::{Kind, Text};
use tokio::sync::Notify;

use super::GpuExtender;
use crate::extender::wake::wake_the_scheduler;
use crate::job::Job;
use crate::jobs::gpu_preemption::GpuPreemption;
use crate::objects::{Node, Pod, inventory};
use crate::{Never, all_of, together};

#[derive(Default)]
pub(super) struct Retry {
    /// The index of each healthy, uncordoned GPU, by node.
    usable: Mutex<HashMap<Text, Vec<u32>>>,
    departures: Mutex<Departures>,
    is_due: Notify,
}

/// GPU pods that the watch has shown leaving their nodes.
#[derive(Default)]
struct Departures {
    pods_by_node: HashMap<Text, usize>,
    count: u64,
    /// The filter has refused a pod by the watch alone, which may have been behind the scheduler's.
    is_awaited: bool,
}

impl Retry {
    pub fn soon(&self) {
        self.is_due.notify_one();
    }

    pub fn departures(&self) -> u64 {
        self.departures.lock().count
    }

    /// Wakes the scheduler once the count of [`departures`](Self::departures) is past `seen`.
    pub fn after_a_departure(&self, seen: u64) {
        let mut departures = self.departures.lock();
        if departures.count > seen { self.soon() } else { departures.is_awaited = true }
    }

    pub fn pods_changed(&self, node: &Text, pods: usize) {
        let mut departures = self.departures.lock();
        let before = departures.pods_by_node.remove(node).unwrap_or(0);
        departures.pods_by_node.extend((pods > 0).then(|| (node.clone(), pods)));
        departures.count += u64::from(pods < before);
        if pods < before && std::mem::take(&mut departures.is_awaited) {
            self.soon();
        }
    }

    /// `node` is None if the Node is gone.
    pub fn node_changed(&self, name: &Text, node: Option<&Node>) {
        let gpus = node.into_iter().flat_map(|node| inventory::gpus::<Pod>(node, &[]));
        let now = Vec::from_iter(gpus.filter(|(gpu, _)| gpu.healthy).map(|(gpu, _)| gpu.index));
        let mut usable = self.usable.lock();
        let before = usable.remove(name).unwrap_or_default();
        if now.iter().any(|index| !before.contains(index)) {
            self.is_due.notify_one();
        }
        usable.extend((!now.is_empty()).then(|| (name.clone(), now)));
    }
}

impl GpuExtender {
    /// Every replica runs this, since a scheduler may ask a replica that learns of a change later than the others.
    pub async fn wake_pods(&self) -> Never {
        let after_each_swap = async |kind: &Kind| {
            let mut in_force = self.policies.subscribe(*kind);
            loop {
                let seen = in_force.borrow_and_update().clone();
                let _ = in_force.wait_for(|next| !next.decides_like(&seen)).await;
                self.retry.is_due.notify_one();
            }
        };
        let wake = async {
            loop {
                self.retry.is_due.notified().await;
                if self.source.gpu_pods.all().iter().any(|pod| pod.node.is_none()) {
                    let nodes = self.retry.usable.lock().keys().cloned().collect();
                    wake_the_scheduler(&self.client, nodes).await;
                }
            }
        };
        together!(wake, all_of(GpuPreemption::ASKS.iter().map(after_each_swap)))
    }
}
