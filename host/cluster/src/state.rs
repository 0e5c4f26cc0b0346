//! What is known of the nodes.

pub(crate) mod agents;
pub(crate) mod cnrs;
pub(crate) mod diagnosis;
pub(crate) mod healthz;
pub(crate) mod imports;
pub(crate) mod locks;
pub(crate) mod on_demand;
pub(crate) mod readings;
pub(crate) mod scope;
pub(crate) mod source;
pub(crate) mod usage;
