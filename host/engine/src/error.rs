//! Why a policy did not load, and why a call gave no answer.

use std::path::PathBuf;
use std::time::Duration;

use crate::Kind;

pub(crate) const MAX_ANSWER: usize = 16 << 20;
const HOW_TO_BUILD: &str = "build it against wit/policy.wit, for Rust with `reeve policy build DIR`";

/// Why a module and its settings cannot be loaded as a revision.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the Wasm engine cannot start: {0}")]
    Engine(String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("it is larger than the limit of {} MiB (--policy-max-size)", .0 >> 20)]
    TooLarge(usize),
    /// The host has keys, and the module has no valid signature or is a built-in that may not be configured.
    #[error("{0}")]
    Untrusted(String),
    #[error("it is not WebAssembly; expected a component: {HOW_TO_BUILD}")]
    NotWasm,
    #[error("it is a core WebAssembly module; expected a component: {HOW_TO_BUILD}")]
    CoreModule,
    #[error("it does not compile: {0}")]
    Invalid(String),
    #[error("it is a component of another world: {0}; {HOW_TO_BUILD}")]
    OtherWorld(String),
    #[error("it decides {exported}, not {wanted}")]
    OtherKind { wanted: Kind, exported: String },
    #[error("it has no setting {name:?}; it takes {known}")]
    UnknownSetting { name: String, known: String },
    #[error("it refuses its settings: {0}")]
    Settings(String),
    #[error("it failed when asked about itself: {0}")]
    About(CallError),
}

impl LoadError {
    pub(crate) fn in_file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}

/// Why a call gave no answer that the host may act on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("it ran out of fuel, at the limit of {0} (--policy-fuel)")]
    Fuel(u64),
    #[error("it ran past the time limit of {0:?} (--policy-timeout)")]
    Time(Duration),
    #[error("it asked for more than the memory limit of {} MiB (--policy-max-memory)", .0 >> 20)]
    Memory(usize),
    #[error("it overflowed the stack limit")]
    Stack,
    #[error("it called {0}, and a policy is granted no files, network or sleep")]
    Denied(String),
    #[error("it trapped: {0}")]
    Trap(String),
    #[error("its answer is unreadable, or larger than the limit of {limit} MiB: {0}", limit = MAX_ANSWER >> 20)]
    Unreadable(String),
    #[error("it answered with an error: {0}")]
    Declined(String),
    #[error("its answer breaks the contract: {0}")]
    Nonsense(String),
    #[error("it read the fact {0}")]
    Fact(String),
    #[error("it read the fact {0}, which is not in its input, or was not recorded")]
    MissingFact(String),
}

impl CallError {
    /// The `outcome` label of the metric `reeve_decisions_total`.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Fuel(_) | Self::Time(_) | Self::Memory(_) | Self::Stack => "limit",
            Self::Denied(_) | Self::Trap(_) | Self::Fact(_) | Self::MissingFact(_) => "trap",
            Self::Declined(_) => "error",
            Self::Unreadable(_) | Self::Nonsense(_) => "invalid",
        }
    }
}
