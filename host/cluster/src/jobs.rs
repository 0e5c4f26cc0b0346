//! One job for each kind of decision.

pub(crate) mod gpu_placement;
pub(crate) mod gpu_preemption;
pub(crate) mod gpu_request;
pub(crate) mod gpu_usage;
pub(crate) mod label_merge;
pub(crate) mod lock_expiry;
pub(crate) mod pod_order;
pub(crate) mod taints;

use reeve_engine::Kind;

use crate::job::Job;

pub(crate) use gpu_placement::{Fit, GpuPlacement, Unschedulable, place_on};
pub(crate) use lock_expiry::locks::check_key;
pub use lock_expiry::locks::{Claim, Locked, Locks, Proof};

/// Evaluates `$body` with `$job` as an alias for the `Job` type of `$kind`.
macro_rules! with_job {
    ($kind:expr, $job:ident => $body:expr) => {
        with_job!($kind, $job => $body;
            LockExpiry: lock_expiry,
            PodOrder: pod_order,
            Taints: taints,
            LabelMerge: label_merge,
            GpuPlacement: gpu_placement,
            GpuPreemption: gpu_preemption,
            GpuUsage: gpu_usage,
            GpuRequest: gpu_request,
        )
    };
    ($kind:expr, $job:ident => $body:expr; $($variant:ident: $module:ident,)*) => {
        match $kind {
            $(reeve_engine::Kind::$variant => { type $job = crate::jobs::$module::$variant; $body })*
        }
    };
}
pub(crate) use with_job;

/// The kinds whose policies are needed for a decision of `kind`.
pub fn kinds_asked(kind: Kind) -> &'static [Kind] {
    with_job!(kind, J => J::ASKS)
}
