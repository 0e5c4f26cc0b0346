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

// A module imports only from lower layers: see the code map in docs/architecture.md.
mod admin;
mod agent;
mod api;
pub mod commands;
mod controller;
mod error;
mod extender;
mod job;
mod jobs;
mod metrics;
mod net;
mod objects;
mod pods;
pub mod policy;
mod server;
mod state;
mod tasks;
mod trial;
mod webhook;

pub use agent::Agent;
pub use agent::nvml::{Probe, ProbedGpu};
pub use api::election::DEFAULT_LEASE;
pub use api::{Access, Client, SavedObjects};
pub use controller::Controller;
pub use error::{Error, Result};
pub(crate) use error::{fail, found, refuse, with_causes};
pub use extender::Certificates;
pub use extender::gpu::score::points;
pub use extender::gpu::simulated::{SimulatedExtender, SimulatedPod};
pub use jobs::{Claim, Locked, Locks, Proof, kinds_asked};
pub(crate) use metrics::{METRICS, result_label};
pub use objects::cnr::CNR_CRD;
pub use objects::lock::Format;
pub use objects::{Compute, PodId};
pub use pods::Pods;
pub use state::totals::{Allocation, GpuAmount, allocations};
pub use state::usage::{DeviceUsage, NodeUsage, PodUsage};
pub(crate) use tasks::{Never, all_of, blocking, together};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
