//! Which revision decides one kind just now, and where it comes from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Fact, Node, Revision};

/// Where a revision comes from. A later one wins.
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
    /// During a rollout, it decides for some nodes in place of `revision`.
    pub canary: Option<Canary>,
    pub origin: Origin,
    /// Why the revision that was last offered does not run.
    pub problem: Option<String>,
}

impl InForce {
    pub fn id(&self) -> Option<&str> {
        self.revision.as_deref().map(|revision| &*revision.id)
    }

    /// No origin has anything, not even a built-in: the process never asks this kind.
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

    /// Whether the revision of any node reads `fact`.
    pub fn reads(&self, fact: Fact) -> bool {
        let canary = self.canary.iter().flat_map(|canary| &canary.revision);
        self.revision.iter().chain(canary).any(|revision| revision.reads.contains(&fact))
    }

    /// Whether both give every node the same revision.
    pub fn decides_like(&self, other: &Self) -> bool {
        self.id() == other.id() && self.canary == other.canary
    }
}

/// A new revision, and the nodes that it decides about so far.
#[derive(Clone)]
pub struct Canary {
    /// None: it does not load here, so no decision is made about those nodes.
    pub revision: Option<Arc<Revision>>,
    /// Those nodes, in words. It must change whenever they do.
    pub nodes: String,
    pub selects: Arc<dyn Fn(&Node) -> bool + Send + Sync>,
}

impl Canary {
    pub fn id(&self) -> Option<&str> {
        self.revision.as_deref().map(|revision| &*revision.id)
    }
}

impl PartialEq for Canary {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id() && self.nodes == other.nodes
    }
}
