//! The kinds of decision.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A kind of decision, named after its WIT interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    LockExpiry,
    PodOrder,
    Taints,
    LabelMerge,
    GpuPlacement,
    GpuPreemption,
    GpuUsage,
}

impl Kind {
    pub const ALL: &[Self] = &[
        Self::LockExpiry,
        Self::PodOrder,
        Self::Taints,
        Self::LabelMerge,
        Self::GpuPlacement,
        Self::GpuPreemption,
        Self::GpuUsage,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::LockExpiry => "lock-expiry",
            Self::PodOrder => "pod-order",
            Self::Taints => "taints",
            Self::LabelMerge => "label-merge",
            Self::GpuPlacement => "gpu-placement",
            Self::GpuPreemption => "gpu-preemption",
            Self::GpuUsage => "gpu-usage",
        }
    }

    /// The built-in policy, as a component.
    pub fn builtin(self) -> &'static [u8] {
        match self {
            Self::LockExpiry => include_bytes!("../../../policies/lock-expiry/policy.wasm"),
            Self::PodOrder => include_bytes!("../../../policies/pod-order/policy.wasm"),
            Self::Taints => include_bytes!("../../../policies/taints/policy.wasm"),
            Self::LabelMerge => include_bytes!("../../../policies/label-merge/policy.wasm"),
            Self::GpuPlacement => include_bytes!("../../../policies/gpu-placement/policy.wasm"),
            Self::GpuPreemption => include_bytes!("../../../policies/gpu-preemption/policy.wasm"),
            Self::GpuUsage => include_bytes!("../../../policies/gpu-usage/policy.wasm"),
        }
    }

    pub(crate) fn function(self) -> &'static str {
        match self {
            Self::LockExpiry | Self::Taints | Self::GpuUsage => "decide",
            Self::PodOrder => "rank",
            Self::LabelMerge => "merge",
            Self::GpuPlacement => "place",
            Self::GpuPreemption => "choose",
        }
    }

    pub(crate) fn list(kinds: impl IntoIterator<Item = Self>) -> String {
        kinds.into_iter().map(Self::name).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let kinds = || Self::ALL.iter().copied();
        let known = kinds().find(|kind| kind.name() == name);
        known.ok_or_else(|| format!("{name:?} is no kind of policy; the kinds are {}", Self::list(kinds())))
    }
}

/// Calls a function that is generic over `Decision` with the type that belongs to a `Kind`.
macro_rules! for_kind {
    ($kind:expr, $function:ident $arguments:tt) => {
        match $kind {
            $crate::Kind::LockExpiry => $function::<$crate::lock_expiry::Input> $arguments,
            $crate::Kind::PodOrder => $function::<$crate::pod_order::Input> $arguments,
            $crate::Kind::Taints => $function::<$crate::taints::Input> $arguments,
            $crate::Kind::LabelMerge => $function::<$crate::label_merge::Input> $arguments,
            $crate::Kind::GpuPlacement => $function::<$crate::gpu_placement::Input> $arguments,
            $crate::Kind::GpuPreemption => $function::<$crate::gpu_preemption::Input> $arguments,
            $crate::Kind::GpuUsage => $function::<$crate::gpu_usage::Input> $arguments,
        }
    };
}
pub(crate) use for_kind;
