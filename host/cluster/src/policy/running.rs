//! A description of the revision that decides one kind.

use reeve_engine::{InForce, Kind, Origin, Revision, Settings};
use serde::{Deserialize, Serialize};

/// What decides one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Running {
    pub kind: Kind,
    pub origin: Origin,
    /// None: no decision of this kind is made.
    pub revision: Option<String>,
    pub name: String,
    pub version: String,
    pub settings: Settings,
    /// Why the revision last offered does not run, or why calls fail.
    pub problem: Option<String>,
    /// The ID of the key by which its module was verified.
    #[serde(rename = "signedBy", default, skip_serializing_if = "Option::is_none")]
    pub signed_by: Option<String>,
}

impl Running {
    pub(crate) fn of(kind: Kind, in_force: &InForce) -> Self {
        Self {
            origin: in_force.origin,
            problem: in_force.problem.clone(),
            ..Self::new(kind, in_force.revision.as_deref())
        }
    }

    pub(crate) fn new(kind: Kind, revision: Option<&Revision>) -> Self {
        let description = revision.map(|revision| revision.module().description());
        Self {
            kind,
            origin: Origin::BuiltIn,
            revision: revision.map(|revision| revision.id().into()),
            name: description.map(|it| it.name.clone()).unwrap_or_default(),
            version: description.map(|it| it.version.clone()).unwrap_or_default(),
            settings: revision.map(|revision| revision.settings().clone()).unwrap_or_default(),
            problem: None,
            signed_by: revision.and_then(|revision| revision.module().signer()),
        }
    }
}
