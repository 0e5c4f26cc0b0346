//! One job for each kind.

pub(crate) mod gpu_placement;
pub(crate) mod gpu_usage;
pub(crate) mod label_merge;
pub(crate) mod lock_expiry;
pub(crate) mod taints;
