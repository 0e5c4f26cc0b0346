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

mod admin;
mod api;
mod cache;
mod cnr;
mod controller;
mod decide;
mod error;
mod events;
mod fights;
mod fleet;
pub mod gpu;
mod health;
mod leader;
mod lock;
mod metrics;
mod objects;
mod pods;
pub mod policy;
mod queue;
mod report;
mod selector;
pub mod status;

use std::convert::Infallible;

use futures::stream::{FuturesUnordered, StreamExt};

pub use api::{Access, Client};
pub use cnr::CNR_CRD;
pub use controller::Controller;
pub use error::{Error, Result};
pub use health::{Guard, Healthz};
pub use leader::Election;
pub use lock::{BIND_KEY, Claim, Format, Lock, Locks, Proof};
pub use pods::{PodId, Pods};
pub use selector::Selector;

/// Runs tasks that never end, side by side, until the caller drops them.
macro_rules! together {
    ($($task:expr),+ $(,)?) => { $crate::all_of([$(futures::FutureExt::boxed_local($task)),+]).await };
}
pub(crate) use together;

/// Like `together!`, for any number of tasks of one type, or an optional one.
async fn all_of(tasks: impl IntoIterator<Item: Future<Output = Infallible>>) -> Infallible {
    // Unlike `select!` and `join_all`, this polls only the task that was woken.
    let mut tasks = FuturesUnordered::from_iter(tasks);
    match tasks.next().await {
        Some(never) => never,
        None => std::future::pending().await,
    }
}

/// Keeps work that takes seconds, such as compiling, off the runtime.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::Failed(error.to_string()))?
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly and needs no CMake")]
fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn install_crypto() {
    // It fails only if the program has chosen a provider already.
    let _ = crypto().install_default();
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
