//! A description of the revision that decides one kind.

use reeve_engine::{Kind, Origin, RevisionInfo};
use serde::{Deserialize, Serialize};

/// What decides one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Running {
    pub kind: Kind,
    pub origin: Origin,
    /// Empty if no decision of this kind is made.
    #[serde(flatten)]
    pub revision: RevisionInfo,
    /// Why the revision last offered does not run, or why calls fail.
    pub problem: Option<String>,
}
