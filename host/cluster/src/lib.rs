//! reeve's side of Kubernetes: watches, writes, node locks, pod operations and GPU sharing.
//!
//! ```no_run
//! use reeve_cluster::{Access, Claim, Locks, Proof, policy};
//! use reeve_engine::{Engine, Kind, Limits, Policies};
//!
//! # async fn example() -> reeve_cluster::Result<()> {
//! let client = Access::default().connect().await?;
//! let policies = Policies::builtin(Engine::new(Limits::default())?, &[Kind::LockExpiry])?;
//! policy::load(&client, &policies).await;
//!
//! let locks = Locks::new(&client, &policies);
//! let token = locks.acquire("node-1", "gpu", &Claim::default()).await?;
//! locks.release("node-1", "gpu", &Proof::Token(token)).await?;
//! # Ok(()) }
//! ```

// In layers, from the bottom up. A module imports only from lower layers: see the code map in docs/architecture.md.
mod error;
mod metrics;

mod net;
mod tasks;

mod facts;

mod api;

mod extender;
mod fleet;
mod pods;

mod reconcile;

/// `Policy` objects. The leader loads each spec and records a revision in status; every host follows the status.
pub mod policy {
    pub(crate) mod attribution;
    pub(crate) mod change;
    pub(crate) mod config_map;
    pub(crate) mod copies;
    pub(crate) mod fetch;
    pub(crate) mod follow;
    pub(crate) mod history;
    pub(crate) mod loader;
    pub(crate) mod object;
    pub(crate) mod oci;
    pub(crate) mod progress;
    pub(crate) mod promoter;
    pub(crate) mod reconciler;
    pub(crate) mod request;
    pub(crate) mod rollout;
    pub(crate) mod running;
    pub(crate) mod spec;
    pub(crate) mod status;
    pub(crate) mod trial_result;

    pub use follow::load;
    pub use rollout::{Bound, Rollout, Step};
    pub use running::Running;
    pub use spec::{Oci, crd};

    pub use crate::commands::apply::Candidate;
    pub use crate::commands::control::{promote, resume, rollback, suspend};
    pub use crate::commands::explain::{Explained, Explanation, explain};
    pub use crate::commands::history::{HistoryEntry, history};
    pub use crate::commands::list::list;
    pub use crate::commands::plan::{Plan, plan};
    pub use crate::trial::compare::{Change, Difference, Failure};
}

/// GPU sharing, wire-compatible with gpushare: the scheduler extender, the node agent, and who uses what.
pub mod gpu {
    pub(crate) mod cordons;
    pub(crate) mod device_plugin;
    pub(crate) mod diagnosis;
    pub(crate) mod extender;
    pub(crate) mod inventory;
    pub(crate) mod overuse;
    pub(crate) mod readings;
    pub(crate) mod usage;

    pub use device_plugin::kubelet::KubeletQuery;
    pub use device_plugin::limits::Enforce;
    pub use device_plugin::nvml::{Probe, ProbedGpu, SkippedGpu};
    pub use inventory::Unit;
    pub use usage::{Control, GpuUsage, NodeUsage, PodUsage};

    pub use crate::commands::gpus::{cordon, uncordon, usage};
    pub use crate::daemon::agent::Agent;
    pub use crate::extender::{Certificates, Extender, Tls};
    pub use crate::facts::gpu_reading::UnsharedProcess;
}
mod labels;
mod locks;
mod taints;

mod trial;

mod daemon;

mod commands;

// The public paths. They, and the `pub use` lines above, are for other crates: this one imports from the source.
pub use api::election::Election;
pub use api::{Access, Client};
pub use commands::status;
pub use daemon::controller::Controller;
pub use error::{Error, Result};
pub use facts::PodId;
pub use facts::cnr::CNR_CRD;
pub use facts::selector::Selector;
pub use locks::{BIND_KEY, Claim, Format, Lock, Locks, Proof};
pub use pods::Pods;
pub use taints::{Guard, Healthz};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
