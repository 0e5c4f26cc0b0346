//! What keeps GPU pods from starting: a stuck node, or a request that no GPU can meet. No I/O.

use std::sync::Arc;
use std::time::Duration;

use reeve_engine::Instant;

use super::NodeState;
use crate::objects::{BIND_KEY, GpuResource, Lock, Node, Pod, PodId, Table, Unit};

/// What the next bind to a node has to wait for.
#[derive(Clone)]
pub(crate) struct Obstacle {
    since: Instant,
    pub what: String,
    /// A pod is not held up by its own lock.
    lock_owner: Option<PodId>,
}

impl Obstacle {
    /// The pod that has awaited its memory longest, or else the bind lock.
    pub fn on(state: &NodeState) -> Option<Self> {
        let pods = || state.bound_pods().map(Arc::as_ref);
        let since = |pod: &Pod| pod.assume_time().unwrap_or(pod.facts.created);
        if let Some(pod) = pods().filter(|pod| pod.awaits_memory()).min_by_key(|pod| since(pod)) {
            return Some(Self { since: since(pod), what: not_served(pod), lock_owner: None });
        }
        let lock = Lock::read(&state.node.facts.annotations, BIND_KEY)?;
        // The lock's owner is bound and has its memory, so the next bind takes the lock over.
        if pods().any(|pod| lock.is_owned_by(&pod.id())) {
            return None;
        }
        let holder = lock.owner.as_ref().map(|owner| format!(" for pod {owner}")).unwrap_or_default();
        let what = format!("the lock {BIND_KEY} is held{holder}");
        Some(Self { since: lock.stamped?, what, lock_owner: lock.owner })
    }

    pub fn holds_up(&self, pod: &Pod) -> bool {
        !self.lock_owner.as_ref().is_some_and(|owner| owner.is(&pod.id()))
    }

    pub fn is_older_than(&self, age: Duration, now: Instant) -> bool {
        i128::from(now) - i128::from(self.since) > age.as_nanos() as i128
    }

    /// Why the node is stuck, if the obstacle is older than `bind_timeout`.
    pub fn stuck(&self, bind_timeout: Duration, now: Instant) -> Option<String> {
        let timeout = humantime::format_duration(bind_timeout);
        self.is_older_than(bind_timeout, now).then(|| format!("stuck for over {timeout}: {}", self.what))
    }
}

pub(crate) fn not_served(pod: &Pod) -> String {
    format!("pod {pod} has not had its GPU memory from the kubelet yet")
}

pub(crate) struct LargestGpu {
    size: u64,
    unit: Option<Unit>,
}

impl LargestGpu {
    pub fn of<'a>(nodes: impl Iterator<Item = &'a Node>) -> Option<Self> {
        let size = |node: &Node| Table::rows(node).iter().map(|row| row.size).max();
        let (size, node) = nodes.filter_map(|node| Some((size(node)?, node))).max_by_key(|(size, _)| *size)?;
        (size > 0).then(|| Self { size, unit: Table::published(node).map(|table| table.unit) })
    }

    /// Why no node can ever meet `pod`'s request.
    pub fn rules_out(&self, pod: &Pod) -> Option<String> {
        let share = match pod.request() {
            Ok(request) => request.share,
            Err(flaw) => return Some(flaw),
        };
        let unit = self.unit.map_or("the device plugin's unit".into(), |unit| format!("{unit:?}"));
        let exceeds_every_gpu = (pod.gpu_resource == GpuResource::Memory && share > self.size).then(|| {
            format!(
                "the pod asks for {share} of a GPU, and the largest has {}. aliyun.com/gpu-mem is a bare number with no \
                 suffix, in {unit}; the label aliyun.com/gpu-count divides it among several GPUs",
                self.size
            )
        });
        exceeds_every_gpu.or_else(|| pod.too_large())
    }
}

#[cfg(test)]
mod tests {
    use reeve_engine::pairs;

    use super::*;
    use crate::objects::Container;

    #[test]
    fn an_old_lock_makes_a_node_stuck_but_not_for_its_owner_nor_once_that_has_its_memory() {
        let mut node = Node::default();
        node.facts.annotations = pairs([(BIND_KEY, "1970-01-01T00:00:00Z,default,owner")]);
        let mut owner = Pod { gpu_amount: 1, ..Pod::default() };
        (owner.facts.namespace, owner.facts.name) = ("default".into(), "owner".into());
        owner.gpu_containers = vec![Container::only(1)];

        let state = NodeState { node: node.into(), ..NodeState::default() };
        let bound = |pod: &Pod| Pod { node: Some("n".into()), ..pod.clone() }.into();
        let lock = Obstacle::on(&state).unwrap();
        assert_eq!(lock.stuck(Duration::from_secs(1), 1_000_000_000), None);
        assert!(lock.stuck(Duration::from_secs(1), 1_000_000_001).unwrap().contains("held for pod default/owner"));
        assert!(lock.holds_up(&Pod::default()) && !lock.holds_up(&owner));
        assert_eq!(Obstacle::on(&state.with_gpu_pods([bound(&owner)])).unwrap().what, not_served(&owner));
        assert!(Obstacle::on(&state.with_gpu_pods([bound(&Pod { admitted: true, ..owner })])).is_none());
    }
}
