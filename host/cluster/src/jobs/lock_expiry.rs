//! Node locks.

pub(crate) mod locks;
pub(crate) mod reaper;
pub(crate) mod rules;
