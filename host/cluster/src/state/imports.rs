//! The facts about a Node and its CNR that a revision imports: from watches, or read live.

use std::convert::Infallible;
use std::sync::Arc;

use reeve_engine::facts::{CnrDetails, Fact, NodeDetails, NodeFacts};
use reeve_engine::{Kind, Policies, Revision, Text};

use super::on_demand::{Demand, OnDemand};
use super::source::Fleet;
use crate::api::{CNRS, Client, NODES};
use crate::error::Result;
use crate::objects::details::Details;
use crate::tasks::together;

/// Watches of their own, so that the fleet's stay as small as they are for the built-ins.
pub(crate) struct Imports {
    nodes: OnDemand<NodeDetails>,
    cnrs: OnDemand<CnrDetails>,
}

impl Imports {
    pub fn new() -> Self {
        Self { nodes: OnDemand::new("node-facts", NODES), cnrs: OnDemand::new("cnr-facts", CNRS) }
    }

    pub async fn watch(&self, client: &Client, changed: impl Fn(Fact, &Text) + Sync) -> Infallible {
        together!(
            self.nodes.watch(client, |name| changed(Fact::Node, name)),
            self.cnrs.watch(client, |name| changed(Fact::Cnr, name)),
        )
    }

    /// The other facts come from what the extender watches anyway.
    pub fn demand(&self, reads: impl Fn(Fact) -> bool) -> [Option<Demand>; 2] {
        [reads(Fact::Node).then(|| self.nodes.demand()), reads(Fact::Cnr).then(|| self.cnrs.demand())]
    }

    /// Demands what the revisions of `kind` read, as they come and go.
    pub async fn follow(&self, policies: &Policies, kind: Kind) -> Infallible {
        let (mut changes, mut _demands) = (policies.subscribe(kind), [None, None]);
        loop {
            let in_force = changes.borrow_and_update().clone();
            _demands = self.demand(|fact| in_force.reads(fact));
            let _ = changes.changed().await;
        }
    }

    /// Waits for the first lists of what `reads` calls for.
    pub async fn synced(&self, reads: impl Fn(Fact) -> bool) {
        let [nodes, cnrs] = self.demand(reads);
        if nodes.is_some() {
            self.nodes.cache.synced().await;
        }
        if cnrs.is_some() {
            self.cnrs.cache.synced().await;
        }
    }

    /// For a command that looks and leaves.
    pub async fn list_once(&self, client: &Client, reads: impl Fn(Fact) -> bool) -> Result<()> {
        if reads(Fact::Node) {
            self.nodes.cache.list_once(client).await?;
        }
        if reads(Fact::Cnr) {
            self.cnrs.cache.list_once(client).await?;
        }
        Ok(())
    }

    /// Whether a watch that `reads` calls for may have missed a change.
    pub fn is_stale(&self, reads: impl Fn(Fact) -> bool) -> bool {
        reads(Fact::Node) && self.nodes.is_stale() || reads(Fact::Cnr) && self.cnrs.is_stale()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reads {
    /// An object that the watches have not shown yet is read live all the same.
    Watched,
    Live,
}

impl Fleet {
    pub async fn facts(&self, client: &Client, revision: &Revision, name: &Text, reads: Reads) -> Result<NodeFacts> {
        let mut facts = NodeFacts::new(name);
        let is_watched = |fact| reads == Reads::Watched && revision.reads().contains(&fact);
        if is_watched(Fact::Node) {
            facts.node = self.imports.nodes.get(name);
        }
        if is_watched(Fact::Cnr) {
            facts.cnr = self.imports.cnrs.get(name).or_else(|| self.cnrs.cache.get(name).is_none().then(Arc::default));
        }
        completed(client, revision, facts).await
    }
}

pub(crate) async fn live_facts(client: &Client, revision: &Revision, name: &Text) -> Result<NodeFacts> {
    completed(client, revision, NodeFacts::new(name)).await
}

/// Reads live what `revision` reads and `facts` lacks. An object that is gone has empty facts.
async fn completed(client: &Client, revision: &Revision, mut facts: NodeFacts) -> Result<NodeFacts> {
    if revision.reads().contains(&Fact::Node) && facts.node.is_none() {
        let node: Option<Details<NodeDetails>> = client.get(&NODES.named(&facts.name)).await?;
        facts.node = Some(node.map(|details| details.value).unwrap_or_default());
    }
    if revision.reads().contains(&Fact::Cnr) && facts.cnr.is_none() {
        let cnr: Option<Details<CnrDetails>> = client.get(&CNRS.named(&facts.name)).await?;
        facts.cnr = Some(cnr.map(|details| details.value).unwrap_or_default());
    }
    Ok(facts)
}
