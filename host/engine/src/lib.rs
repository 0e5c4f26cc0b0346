//! Loads, limits, calls, swaps and records reeve's policies.
//!
//! An [`Engine`] compiles bytes into a [`Module`]. A module and its settings make a [`Revision`], which
//! answers each [`Decision`] in a new instance. [`Policies`] holds the revision in force for each [`Kind`].

pub mod cases;
mod compiler;
mod decision;
mod directory;
mod engine;
mod error;
pub mod facts;
pub mod flags;
pub mod log;
mod module;
mod policies;
mod readable;
mod records;
mod revision;
mod sandbox;
pub mod signature;
pub mod syntax;
mod wasi;
mod without;
pub mod yaml;

pub use decision::*;
pub use directory::{PolicyDir, PolicyFiles};
pub use engine::{Engine, Limits, digest, fingerprint, short_digest};
pub use error::{CallError, LoadError};
pub use facts::{Fact, NodeFacts};
pub use log::{DecisionLog, Record};
pub use module::{Builtin, Module, RawModule};
pub use policies::{Canary, Failing, InForce, Origin, Policies};
pub use readable::{format_instant, parse_instant};
pub use records::{Description, Instant, Lookup, Node, Pairs, Pod, Setting, Settings, Text, pairs};
pub use revision::{Call, Revision, RevisionInfo};
pub use signature::{Provenance, PublicKey, Verifier};
pub use syntax::one_line;
pub use without::Without;

pub(crate) use engine::{CALLS_PER_KIND, TABLE_ELEMENTS, TICK, read_at_most};
pub(crate) use records::{Context, wit_records};
pub(crate) use sandbox::{Run, Sandbox, charge};
