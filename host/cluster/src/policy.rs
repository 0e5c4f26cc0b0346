//! Policy objects. The leader loads each spec and records a revision in the status; every host follows the status.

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
pub(crate) mod spec;
pub(crate) mod status;
pub(crate) mod trial_result;

pub use follow::load;
pub use rollout::{Bound, Rollout, Step};
pub use spec::{Oci, crd};
