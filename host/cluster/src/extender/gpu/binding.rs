//! The steps of a bind that only decide: whether the pod may be bound, whether it must wait, and its Binding. No I/O.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use reeve_engine::Instant;

use crate::api::named;
use crate::jobs::Fit;
use crate::objects::{Pod, PodId};
use crate::state::NodeState;
use crate::{Result, fail};

/// For how many nanoseconds after its Allocate a pod may be asked for again: see [`may_be_asked_for_again`].
const REPEAT_WINDOW: u64 = 1_000_000_000;

/// False if `pod` is on `node` already. An error if it can never be bound there.
pub(crate) fn needs_binding(pod: &Pod, asked_for: &PodId, node: &str) -> Result<bool> {
    if !asked_for.is(&pod.id()) {
        fail!("pod {pod} was replaced by a namesake");
    }
    if !pod.names_gpu_memory {
        fail!("pod {pod} asks for no aliyun.com/gpu-mem, so it is not for this extender");
    }
    match pod.node.as_deref() {
        Some(bound) if bound == node => Ok(false),
        Some(other) => fail!("pod {pod} is bound to node {other} already"),
        None if pod.terminating => fail!("pod {pod} is being deleted"),
        None => Ok(true),
    }
}

/// A bound pod whose Allocate may still come. An Allocate names no pod, so `pod` must not be bound until then.
pub(crate) fn must_wait_for<'a>(pod: &Pod, state: &'a NodeState, now: Instant) -> Option<&'a Pod> {
    let has_several_gpus = state.offer().is_some_and(|offer| offer.gpus.len() > 1);
    let is_in_the_way =
        |other: &&Pod| other.awaits_memory() || has_several_gpus && may_be_asked_for_again(other, pod, now);
    state.bound_pods().map(Arc::as_ref).find(is_in_the_way)
}

/// Say pod A is deleted by force just as the kubelet asks for it, and the agent takes that call for pod B of the same
/// size. The kubelet's call for B follows at once. If pod C of that size were bound by then, B would get C's GPU.
/// So C waits, until B has a container status or the window has passed.
fn may_be_asked_for_again(served: &Pod, next: &Pod, now: Instant) -> bool {
    let is_recent = served.assume_time().is_some_and(|time| now.abs_diff(time) < REPEAT_WINDOW);
    let next_asks_for = |size: u64| next.gpu_containers.iter().any(|container| container.gpu_memory == size);
    is_recent && !served.admitted && served.served().iter().any(|container| next_asks_for(container.gpu_memory))
}

/// The Binding's metadata. The server refuses it if the pod has changed since it was read.
pub(crate) fn binding(pod: &Pod, fit: &Fit, now: Instant) -> ObjectMeta {
    ObjectMeta {
        uid: Some(pod.facts.uid.to_string()),
        resource_version: Some(pod.resource_version.to_string()),
        annotations: Some(pod.placed(&fit.gpus, now)),
        ..named(&pod.facts.name)
    }
}

#[cfg(test)]
mod tests {
    use reeve_engine::pairs;

    use super::*;
    use crate::objects::gpushare::{GPU_SIZE, INDEX};
    use crate::objects::{Container, Node};

    fn pod(size: u64) -> Pod {
        let gpu_containers = vec![Container { name: "main".into(), position: Some(0), gpu_memory: size }];
        Pod { gpu_memory: size, names_gpu_memory: true, gpu_containers, resource_version: "7".into(), ..Pod::default() }
    }

    #[test]
    fn a_pod_is_bound_only_while_it_is_the_same_pod_and_on_no_node() {
        let (free, id) = (pod(4), pod(4).id());
        let on = |node: &str| Pod { node: Some(node.into()), ..pod(4) };
        assert!(matches!(needs_binding(&free, &id, "n"), Ok(true)));
        assert!(matches!(needs_binding(&on("n"), &id, "n"), Ok(false)));
        assert!(needs_binding(&on("other"), &id, "n").unwrap_err().to_string().contains("bound to node other"));
        assert!(needs_binding(&Pod { terminating: true, ..pod(4) }, &id, "n").is_err());
        assert!(needs_binding(&on("n"), &id.with_uid(Some("earlier")), "n").is_err());
    }

    #[test]
    fn it_waits_for_a_pod_without_memory_and_briefly_for_one_of_its_size_that_was_just_served() {
        let mut served = pod(4);
        served.facts.annotations = pairs(served.advanced(&[(0, 8)].into(), 0));
        let waits = |size, gpus, other: &Pod, now| {
            let node = Node { gpu_memory: 8 * gpus, gpu_count: Some(gpus), ..Node::default() };
            let bound = Pod { node: Some("n".into()), ..other.clone() };
            let mut state = NodeState::default().with_gpu_pods([bound.into()]);
            state.node = node.into();
            must_wait_for(&pod(size), &state, now).is_some()
        };
        assert!(waits(2, 1, &pod(4), 0));
        assert!(waits(4, 2, &served, 0));
        assert!(!waits(2, 2, &served, 0) && !waits(4, 1, &served, 0));
        assert!(!waits(4, 2, &served, REPEAT_WINDOW as Instant));
        assert!(!waits(4, 2, &Pod { admitted: true, ..served }, 0));
    }

    #[test]
    fn the_binding_names_the_gpu_and_the_version_of_the_pod() {
        let metadata = binding(&pod(4), &Fit { gpus: [(1, 9)].into(), score: 0 }, 0);
        let annotations = metadata.annotations.unwrap();
        assert_eq!([&annotations[INDEX], &annotations[GPU_SIZE], &metadata.resource_version.unwrap()], ["1", "9", "7"]);
    }
}
