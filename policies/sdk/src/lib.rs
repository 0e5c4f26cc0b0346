//! Write a reeve policy as one plain function.
//!
//! ```
//! use reeve_policy::label_merge::Change;
//! use reeve_policy::{Context, Lookup, Node, Pairs};
//!
//! reeve_policy::policy! {
//!     label_merge => merge;
//!
//!     /// The one label to copy.
//!     key: String = "pool";
//! }
//!
//! fn merge(settings: &Settings, _: &Context, node: &Node, _: &Pairs, _: &[String]) -> Result<Change, String> {
//!     let set = node.labels.value(&settings.key).map(|value| (settings.key.clone(), value.to_owned()));
//!     Ok(Change { set: set.into_iter().collect(), ..Change::default() })
//! }
//! # fn main() {}
//! ```
//!
//! The function takes its `Settings`, then the arguments that `wit/policy.wit` gives its kind. It compiles for the
//! machine you work on too, so `cargo test` can call it.

#[cfg(target_arch = "wasm32")]
mod allocator;
#[doc(hidden)]
pub mod bindings;
mod defaults;
pub mod facts;
mod helpers;
#[doc(hidden)]
pub mod log;
mod macros;
#[cfg(target_arch = "wasm32")]
mod memcmp;
mod selection;
mod setting;
mod spellings;
mod victims;

pub use bindings::types::{Context, Instant, Node, Pairs, Pod};
pub use helpers::{Lookup, label_value, nanos, pairs, readable};
pub use selection::GpuSelection;
pub use setting::{SettingValue, read_setting};

/// Is a lock that stands on a Node still in force?
pub mod lock_expiry {
    pub use crate::bindings::lock_expiry::exports::reeve::policy::lock_expiry::{Lock, OwnerState, Verdict};
}

/// Which pod is the kubelet asking for?
pub mod pod_order {
    pub use crate::bindings::pod_order::exports::reeve::policy::pod_order::Candidate;
}

/// Which taints should a node's CNR carry?
pub mod taints {
    pub use crate::bindings::taints::exports::reeve::policy::taints::{
        Agent, AgentState, Condition, Health, Taint, Verdict,
    };
}

/// Which labels should a node's CNR carry?
pub mod label_merge {
    pub use crate::bindings::label_merge::exports::reeve::policy::label_merge::Change;
}

/// Which GPU of a node should a pod share?
pub mod gpu_placement {
    pub use crate::bindings::gpu_placement::exports::reeve::policy::gpu_placement::{
        Choice, Gpu, Offer, Placement, Tenant,
    };
}

/// Which node, and which of its GPUs, should a pod get? For the kind `gpu-placement`, with the pod's whole request.
pub mod gpu_placement_v2 {
    pub use crate::bindings::gpu_placement_v2::exports::reeve::policy::gpu_placement_v2::{Choice, Placement, Request};
    pub use crate::gpu_placement::{Gpu, Offer, Tenant};
}

/// Which pods should make room for a pod of higher priority?
pub mod gpu_preemption {
    pub use crate::bindings::gpu_preemption::exports::reeve::policy::gpu_preemption::{Choice, Gpu, Tenant, Verdict};
    pub use crate::victims::choose_victims;
}

/// What should become of pods that use more of a GPU than their share?
pub mod gpu_usage {
    pub use crate::bindings::gpu_usage::exports::reeve::policy::gpu_usage::{Gpu, Tenant, Verdict};
}

/// What is a new pod asking for?
pub mod gpu_request {
    pub use crate::bindings::gpu_request::exports::reeve::policy::gpu_request::{Container, Request, Shares, Verdict};
    pub use crate::spellings::read_known_spellings;
}
