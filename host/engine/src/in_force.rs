//! Which revision decides one kind just now, and where it comes from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Fact, Node, Revision};

/// Where a revision comes from. A later variant overrides an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum Origin {
    #[default]
    BuiltIn,
    PolicyObject,
    PolicyDir,
}

/// What decides one kind just now.
#[derive(Clone, Default)]
pub struct InForce {
    /// None: no decision of this kind is made.
    pub revision: Option<Arc<Revision>>,
    /// During a rollout, the new revision, which replaces `revision` for some nodes.
    pub canary: Option<Canary>,
    pub origin: Origin,
    /// Why the revision that was last offered does not run.
    pub problem: Option<String>,
}

impl InForce {
    pub fn id(&self) -> Option<&str> {
        self.revision.as_deref().map(|revision| &*revision.id)
    }

    /// Whether the kind has no revision from any origin, not even a built-in, because this process never asks it.
    pub fn is_unused(&self) -> bool {
        self.origin == Origin::BuiltIn && self.revision.is_none()
    }

    /// The revision that decides about `node`.
    pub fn for_node(&self, node: &Node) -> Option<&Arc<Revision>> {
        match &self.canary {
            Some(canary) if (canary.selects)(node) => canary.revision.as_ref(),
            _ => self.revision.as_ref(),
        }
    }

    /// Whether the revision or the canary reads `fact`.
    pub fn reads(&self, fact: Fact) -> bool {
        let canary = self.canary.iter().flat_map(|canary| &canary.revision);
        self.revision.iter().chain(canary).any(|revision| revision.reads.contains(&fact))
    }

    /// Whether `self` and `other` give every node the same revision.
    pub fn decides_like(&self, other: &Self) -> bool {
        self.id() == other.id() && self.canary.as_ref().map(Canary::key) == other.canary.as_ref().map(Canary::key)
    }
}

/// A new revision, and the nodes that it decides about so far.
#[derive(Clone)]
pub struct Canary {
    /// None: the revision does not load in this process, so no decision is made about the selected nodes.
    pub revision: Option<Arc<Revision>>,
    /// Describes the selected nodes. Canaries are compared by this text, so it must change whenever `selects` does.
    pub nodes: String,
    pub selects: Arc<dyn Fn(&Node) -> bool + Send + Sync>,
}

impl Canary {
    pub fn id(&self) -> Option<&str> {
        self.revision.as_deref().map(|revision| &*revision.id)
    }

    fn key(&self) -> (Option<&str>, &str) {
        (self.id(), &self.nodes)
    }
}
