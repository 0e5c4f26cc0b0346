//! One job for each kind of decision.

pub(crate) mod gpu_placement;
pub(crate) mod gpu_preemption;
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
        match $kind {
            reeve_engine::Kind::LockExpiry => {
                type $job = crate::jobs::lock_expiry::LockExpiry;
                $body
            }
            reeve_engine::Kind::PodOrder => {
                type $job = crate::jobs::pod_order::PodOrder;
                $body
            }
            reeve_engine::Kind::Taints => {
                type $job = crate::jobs::taints::Taints;
                $body
            }
            reeve_engine::Kind::LabelMerge => {
                type $job = crate::jobs::label_merge::LabelMerge;
                $body
            }
            reeve_engine::Kind::GpuPlacement => {
                type $job = crate::jobs::gpu_placement::GpuPlacement;
                $body
            }
            reeve_engine::Kind::GpuPreemption => {
                type $job = crate::jobs::gpu_preemption::GpuPreemption;
                $body
            }
            reeve_engine::Kind::GpuUsage => {
                type $job = crate::jobs::gpu_usage::GpuUsage;
                $body
            }
        }
    };
}
pub(crate) use with_job;

/// The kinds whose policies are needed for a decision of `kind`.
pub fn kinds_asked(kind: Kind) -> &'static [Kind] {
    with_job!(kind, J => J::ASKS)
}
