//! The cluster's side of each `reeve` command, except `lock` and `pod`.

mod apply;
mod control;
mod drain;
mod explain;
mod gpus;
mod plan;
mod snapshot;
mod status;
mod wait;
mod why;

pub use apply::NewSpec;
pub use control::{HistoryEntry, history, promote, resume, rollback, suspend};
pub use drain::drain;
pub use explain::{Explanation, explain};
pub use gpus::{cordon, uncordon, usage};
pub use plan::{Plan, last_in_force, plan};
pub use snapshot::{open, snapshot};
pub use status::{ClusterStatus, Tainted, list};
pub use why::{Victims, Why, why};

pub use crate::job::Difference;
pub use crate::job::ask::Explained;
pub use crate::job::report::Running;
