//! The Nodes and CNRs that every part of the controller looks at.

use std::convert::Infallible;

use reeve_engine::Text;

use super::cnrs::Cnrs;
use super::imports::Imports;
use crate::api::NODES;
use crate::api::cache::{Cache, Phase};
use crate::objects::Node;
use crate::objects::selector::Selector;

pub(crate) struct Fleet {
    /// All of them: a selector on the watch could not tell a Node that left it from one that is gone.
    pub nodes: Cache<Node>,
    pub cnrs: Cnrs,
    pub imports: Imports,
    selector: Selector,
}

/// How much of each object is needed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Metadata,
    Whole,
}

impl Fleet {
    pub fn new(selector: &Selector, nodes: Detail, cnrs: Detail) -> Self {
        let nodes = Cache::new("nodes", NODES.all().metadata_only(nodes == Detail::Metadata));
        Self { nodes, cnrs: Cnrs::new(cnrs), imports: Imports::new(), selector: selector.clone() }
    }

    pub fn selects(&self, node: &Node) -> bool {
        self.selector.matches(&node.facts.labels)
    }

    pub fn has_cnrs(&self) -> bool {
        self.cnrs.cache.phase() == Phase::Listed
    }

    pub fn each_node(&self, visit: impl Fn(&Text)) {
        self.nodes.all().iter().for_each(|node| visit(&node.facts.name));
    }

    /// Visits every node each time that the CNR CRD comes or goes.
    pub async fn on_each_install(&self, visit: impl Fn(&Text)) -> Infallible {
        let mut phases = self.cnrs.cache.phases();
        loop {
            let _ = phases.changed().await;
            self.each_node(&visit);
        }
    }
}
