//! Defaults, so that an answer or a unit test spells out only the fields that matter.

use crate::facts::{
    CnrCondition, CnrDetails, CnrSpec, CnrStatus, CnrTaint, Device, Free, Link, NodeDetails, NodeTaint, Property,
    Resources, Shape,
};
use crate::gpu_placement::{Gpu, Offer, Tenant};
use crate::gpu_placement_v2::Request;
use crate::gpu_preemption::{Gpu as PreemptionGpu, Tenant as PreemptionTenant};
use crate::gpu_request::Container;
use crate::gpu_usage::{Gpu as UsageGpu, Tenant as UsageTenant};
use crate::label_merge::Change;
use crate::lock_expiry::{Lock, OwnerState};
use crate::pod_order::Candidate;
use crate::taints::{Agent, AgentState, Condition, Health, Verdict};
use crate::{Context, Node, Pod};

macro_rules! defaults {
    ($($record:ident { $($field:ident),* $(; $($special:ident: $value:expr),*)? })*) => {$(
        #[allow(clippy::derivable_impls, reason = "the type is generated")]
        impl Default for $record {
            fn default() -> Self {
                Self { $($field: Default::default(),)* $($($special: $value),*)? }
            }
        }
    )*};
}

defaults! {
    Context { now, settings, extra }
    Node { name, labels, annotations, extra }
    Pod { namespace, name, uid, created, priority, labels, annotations, extra }
    Lock { key, value, stamped, standing_since, owner_pod; owner: OwnerState::Anonymous }
    Candidate { pod, assume_time, next_request, partly_served, holds_node_lock }
    Agent { name, since, grace; state: AgentState::Ready }
    Condition { kind, status, reason, since }
    Health { agents, conditions, cordoned }
    Verdict { taints, evict_reclaimed_pods, reason, ask_again_after }
    Change { set, remove, ask_again_after }
    Tenant { namespace, name, priority, memory }
    Gpu { index, total, tenants, extra; healthy: true }
    Offer { node, gpus }
    Request { share, cpu, memory; gpus: 1 }
    PreemptionTenant { pod, memory, proposed }
    PreemptionGpu { index, total, tenants, extra }
    UsageTenant { pod, share, used, over_for }
    UsageGpu { index, total, used, tenants, extra }
    Container { name, init, limits }
    NodeDetails { capacity, allocatable, taints }
    NodeTaint { key, value, effect }
    CnrDetails { spec, status }
    CnrSpec { node_resource_properties, taints }
    CnrTaint { key, value, effect, qos_level }
    Property { property_name, property_values, property_quantity }
    CnrStatus { resources, conditions, topology_policy }
    Resources { capacity, allocatable }
    CnrCondition { kind, status, reason }
    Device { uuid, model }
    Free { cpu, memory }
    Link { one, other, nvlinks; distance: 5 }
    Shape { share, percent, cpu, memory, selector; gpus: 1, weight: 1.0, fleet: 1.0 }
}
