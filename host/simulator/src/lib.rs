//! Fills a fleet of GPUs in memory, to measure how well a placement policy packs it.
//!
//! The policy is the real component, asked through the extender's own code. Only kube-scheduler is a model.
//!
//! ```text
//! objects ─→ Workload ─→ Experiment ─ for each seed ─→ Fleet::place ─→ Run ─→ Summary ─→ plot
//!                                                       ├ scheduler: the model's filters and scores
//!                                                       └ the extender: the policy's
//! ```

mod constraints;
mod experiment;
mod fleet;
mod plot;
mod scheduler;
mod summary;
pub mod trace;
mod workload;

pub use experiment::{Experiment, Progress};
pub use plot::plot;
pub use summary::{Summary, Waits};
pub use workload::Workload;

/// The items of a JSON list. A missing list has none.
fn items(list: &serde_json::Value) -> impl Iterator<Item = &serde_json::Value> {
    list.as_array().into_iter().flatten()
}
