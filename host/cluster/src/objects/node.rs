//! What is kept of a Node.

use reeve_engine::taints::Condition;
use reeve_engine::{Instant, Text};
use serde::Deserialize;

use super::{Compute, Object, Reduced, ResourceList, intern, null_as_default, timestamp};

/// The annotation in which the agent lists the node's GPUs.
pub(crate) const GPU_TABLE: &str = "reeve.dev/gpus";
/// The annotation that names the node's cordoned GPUs.
pub(crate) const GPU_CORDONS: &str = "reeve.dev/cordoned-gpus";

/// Leaves out heartbeats and the `resourceVersion`, so that a routine status update does not count as a change.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Node {
    pub facts: reeve_engine::Node,
    pub uid: Text,
    pub terminating: bool,
    pub cordoned: bool,
    pub conditions: Vec<Condition>,
    /// Capacity, which counts unhealthy GPUs too.
    pub gpu_memory: u64,
    pub gpu_count: Option<u64>,
    pub allocatable_gpu_count: Option<u64>,
    pub allocatable: Compute,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Spec {
    unschedulable: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Status {
    capacity: ResourceList,
    allocatable: ResourceList,
    #[serde(deserialize_with = "null_as_default")]
    conditions: Vec<NodeCondition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeCondition {
    #[serde(deserialize_with = "intern::text")]
    r#type: Text,
    #[serde(deserialize_with = "intern::text")]
    status: Text,
    #[serde(deserialize_with = "intern::text")]
    reason: Text,
    #[serde(deserialize_with = "timestamp")]
    last_transition_time: Option<Instant>,
}

impl Reduced for Node {
    type Spec = Spec;
    type Status = Status;

    fn reduce(Object { metadata, spec, status }: Object<Spec, Status>) -> Self {
        let condition = |each: NodeCondition| Condition {
            kind: each.r#type,
            status: each.status,
            reason: each.reason,
            since: each.last_transition_time,
        };
        Self {
            facts: metadata.as_node(),
            uid: metadata.uid,
            terminating: metadata.deletion_timestamp.is_some(),
            cordoned: spec.unschedulable,
            conditions: status.conditions.into_iter().map(condition).collect(),
            gpu_memory: status.capacity.gpu_memory.unwrap_or_default(),
            gpu_count: status.capacity.gpu_count,
            allocatable_gpu_count: status.allocatable.gpu_count,
            allocatable: Compute {
                millicores: status.allocatable.cpu.unwrap_or_default(),
                bytes: status.allocatable.memory.unwrap_or_default(),
            },
        }
    }
}
