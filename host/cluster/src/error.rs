//! What can go wrong, sorted by what a caller should do about it.

use reeve_engine::{CallError, Kind, LoadError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// An argument that can never work.
    #[error("{0}")]
    Invalid(String),
    /// A lock is held by someone else, or the cluster has rejected a policy.
    #[error("{0}")]
    Refused(String),
    /// The API server itself answered that the object does not exist.
    #[error("{object} does not exist; check the name")]
    NotFound { object: String },
    #[error("the cluster does not serve {resource}; install the CRD, which `reeve crds` prints")]
    NotInstalled { resource: &'static str },
    /// The object exists already, or has changed since it was read.
    #[error("{object} was changed by another writer: {message}")]
    Conflict { object: String, message: String },
    #[error("the API server answered {code} for {object}: {message}")]
    Api { object: String, code: u16, message: String },
    /// A write that fails this way may have been stored.
    #[error("no answer from {server} for {object}: {cause}; check the kubeconfig and the network")]
    Unreachable { server: String, object: String, cause: String },
    #[error("{object} is not in a form that reeve reads: {cause}")]
    Undecodable { object: String, cause: String },
    #[error("this replica no longer leads")]
    NotLeading,
    #[error("no {kind} policy is in force: {problem}")]
    Suspended { kind: Kind, problem: String },
    #[error("the {kind} policy {revision} failed: {cause}")]
    Decision { kind: Kind, revision: String, cause: CallError },
    #[error(transparent)]
    Load(#[from] LoadError),
    /// A policy's module cannot be fetched, or tried, just now. A later attempt may work.
    #[error("{0}")]
    Unavailable(String),
    /// Another writer changed the Policy while the caller waited for the leader.
    #[error("another writer has just changed Policy {kind}")]
    Superseded { kind: Kind },
    /// Anything else. A caller can only show the message.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// Whether a retry, after reading the object again, may succeed.
    pub fn is_transient(&self) -> bool {
        self.is_uncertain() || matches!(self, Self::Conflict { .. } | Self::Api { code: 429, .. })
    }

    /// Whether the API server will not store this object, as when it is too large or an admission rule objects. Only
    /// the message tells an admission rule's 403 from that of a missing role.
    pub(crate) fn is_denial(&self) -> bool {
        matches!(self, Self::Api { code: 400 | 403 | 413 | 422, message, .. } if !message.contains("cannot patch resource"))
    }

    pub(crate) fn is_untrusted(&self) -> bool {
        matches!(self, Self::Load(LoadError::Untrusted(_)))
    }

    /// Whether a write that failed with this error may still have been stored.
    pub fn is_uncertain(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Api { code: 500.., .. })
    }
}

/// Returns an [`Error::Failed`] with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::error::Error::Failed(format!($($message)*))) };
}
/// Returns an [`Error::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::error::Error::Refused(format!($($message)*))) };
}
pub(crate) use fail;
pub(crate) use refuse;

/// Formats an error and its chain of causes, without repeating a cause.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string);
    causes.fold(error.to_string(), |all, cause| if all.contains(&cause) { all } else { format!("{all}: {cause}") })
}

/// Turns the API server's "no such object", and nothing else, into None.
pub(crate) fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}
