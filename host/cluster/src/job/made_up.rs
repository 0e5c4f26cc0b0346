//! Pods and GPUs for a trial, so that there is always something to ask a policy about. No I/O.

use std::sync::Arc;

use reeve_engine::{Instant, pairs};
use serde_json::json;

use crate::objects::{Container, GPU_TABLE, Pod, Row, Table};
use crate::state::NodeState;

pub(crate) const MINUTE: Instant = 60_000_000_000;

/// A pod with one container, which asks for `gpu_amount` of memory.
pub(crate) fn pod(name: &str, gpu_amount: u64, created: Instant) -> Pod {
    let facts = reeve_engine::Pod { name: name.into(), uid: name.into(), created, ..Default::default() };
    let gpu_containers = vec![Container::only(gpu_amount)];
    Pod { facts, gpu_amount, gpu_containers, ..Pod::default() }
}

/// A pod that was placed on `gpu` at `time`, and still awaits its memory.
pub(crate) fn tenant(name: &str, gpu: &Row, gpu_amount: u64, time: Instant) -> Arc<Pod> {
    let pod = pod(name, gpu_amount, time);
    pod.with_annotations(pod.placed(&[gpu], time)).into()
}

/// The node's first GPU. A node that shares none is first given two GPUs of 16 GiB, the first of them half used.
pub(crate) fn first_gpu(state: &mut NodeState, now: Instant) -> Row {
    if let Some((first, _)) = state.gpus().into_iter().next() {
        return first;
    }
    let model = Row { model: "made-up".into(), size: 16, healthy: true, ..Row::default() };
    let gpu = |index| Row { index, uuid: format!("GPU-made-up-{index}"), ..model.clone() };
    let table = json!(Table { gpus: vec![gpu(0), gpu(1)], ..Table::default() }).to_string();
    let node = Arc::make_mut(&mut state.node);
    node.gpu_memory = 32;
    node.facts.annotations = pairs(node.facts.annotations.iter().cloned().chain([(GPU_TABLE.into(), table.into())]));
    *state = state.with_gpu_pods([tenant("tenant", &gpu(0), 8, now)]);
    gpu(0)
}
