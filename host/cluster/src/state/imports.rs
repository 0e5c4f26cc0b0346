//! The facts about a Node, its CNR, its pods and the mix that a revision imports. Each is watched only while some revision reads it.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{FutureExt, OptionFuture};
use reeve_engine::facts::{CnrDetails, NodeDetails};
use reeve_engine::{Fact, InForce, Kind, NodeFacts, Policies, Revision, Text};
use tokio::sync::{Notify, watch};
use tokio::time::timeout;

use super::source::read_pods;
use crate::api::{CNRS, CONFIG_MAPS, Cache, Client, NODES, Path, Phase};
use crate::objects::details::Details;
use crate::objects::{Compute, Mix, Reduced, mix};
use crate::{Never, Result, together};

/// An unneeded watch is kept this long: a revision goes in force just after its trial, and should not list again.
const LINGER: Duration = Duration::from_secs(3);

const FIRST_LIST: Duration = Duration::from_secs(20);

/// Imported facts have separate watches, so that the main caches hold only what the built-ins need.
pub(crate) struct Imports {
    nodes: OnDemand<NodeDetails>,
    cnrs: OnDemand<CnrDetails>,
    /// The pods that have no GPU.
    pods: OnDemand<Compute>,
    mix: OnDemand<Mix>,
}

/// The watch runs for as long as a `Demand` for it exists.
pub(crate) type Demand = watch::Receiver<()>;

impl Imports {
    pub fn new(namespace: &str) -> Self {
        let mix = OnDemand::new(Fact::Mix, CONFIG_MAPS.within(namespace).with_field("metadata.name", mix::CONFIG_MAP));
        let mut pods = OnDemand::new(Fact::Free, Path::unended_pods());
        pods.cache = pods.cache.keeping(Details::counts).by_node(|pod| Some(&pod.name));
        Self { nodes: OnDemand::new(Fact::Node, NODES.all()), cnrs: OnDemand::new(Fact::Cnr, CNRS.all()), pods, mix }
    }

    pub async fn watch(&self, client: &Client, changed: impl Fn(Fact, &Text) + Sync) -> Never {
        together!(
            self.nodes.watch(client, &changed),
            self.cnrs.watch(client, &changed),
            self.pods.watch(client, &changed),
            self.mix.watch(client, &|_, _| ())
        )
    }

    /// Starts the watches that `in_force` needs. GPU facts need none: they come from the node's state.
    pub fn demand(&self, in_force: &InForce) -> [Option<Demand>; 4] {
        [self.nodes.demand(in_force), self.cnrs.demand(in_force), self.pods.demand(in_force), self.mix.demand(in_force)]
    }

    /// Keeps the watches running that the revisions of `kind` need, across swaps.
    pub async fn follow(&self, policies: &Policies, kind: Kind) -> Never {
        let (mut changes, mut _demands) = (policies.subscribe(kind), [const { None }; 4]);
        loop {
            _demands = self.demand(&changes.borrow_and_update());
            let _ = changes.changed().await;
        }
    }

    /// Waits for the first lists of what `in_force` reads.
    pub async fn synced(&self, in_force: &InForce) {
        let [nodes, cnrs, pods, mix] = self.demand(in_force);
        OptionFuture::from(nodes.as_ref().map(|_| self.nodes.cache.synced())).await;
        OptionFuture::from(cnrs.as_ref().map(|_| self.cnrs.cache.synced())).await;
        OptionFuture::from(pods.as_ref().map(|_| self.pods.cache.synced())).await;
        OptionFuture::from(mix.as_ref().map(|_| self.mix.cache.synced())).await;
    }

    /// Fills the caches with one list each, for a command that runs no watches.
    pub async fn list_once(&self, client: &Client, in_force: &InForce) -> Result<()> {
        OptionFuture::from(in_force.reads(Fact::Node).then(|| self.nodes.cache.list_once(client))).await.transpose()?;
        OptionFuture::from(in_force.reads(Fact::Free).then(|| self.pods.cache.list_once(client))).await.transpose()?;
        OptionFuture::from(in_force.reads(Fact::Mix).then(|| self.mix.cache.list_once(client))).await.transpose()?;
        OptionFuture::from(in_force.reads(Fact::Cnr).then(|| self.cnrs.cache.list_once(client))).await.unwrap_or(Ok(()))
    }

    /// Whether a watch that `in_force` needs may have missed a change.
    pub fn is_stale(&self, in_force: &InForce) -> bool {
        self.nodes.is_stale(in_force) || self.cnrs.is_stale(in_force) || self.pods.is_stale(in_force)
    }

    /// While this count stays the same, each change to a Node's or its pods' facts has been reported. None until the
    /// watches that `in_force` needs have listed.
    pub fn lists(&self, in_force: &InForce) -> Option<u64> {
        Some(self.nodes.lists(in_force)? + self.pods.lists(in_force)?)
    }

    /// None unless the mix has been listed.
    pub fn mix(&self) -> Option<Arc<Mix>> {
        let stored = || self.mix.cache.all().pop().map(|mix| mix.value.clone()).unwrap_or_default();
        (self.mix.cache.phase() == Phase::Listed).then(stored)
    }

    /// The requests of a node's pods that have no GPU. Nothing unless those pods are watched.
    pub fn watched_requests(&self, node: &str) -> Compute {
        self.pods.cache.on_node(node).iter().map(|pod| *pod.value).fold(Compute::default(), Compute::plus)
    }

    /// A node's imported facts, from the running watches only.
    pub fn watched(&self, node: &Text) -> NodeFacts {
        NodeFacts { node: self.nodes.get(node), cnr: self.cnrs.get(node), ..NodeFacts::new(node) }
    }
}

/// The requests of the pods on `node` that have no GPU: from `watched` if that has or will have them, or else read live.
pub(crate) async fn other_pods(client: &Client, watched: Option<&Imports>, node: &str) -> Result<Compute> {
    let has_pods = |it: &&Imports| it.pods.cache.phase() == Phase::Listed || !it.pods.demands.is_closed();
    let Some(imports) = watched.filter(has_pods) else {
        return Ok(read_pods(client, node).await?.1);
    };
    // Just after a swap, one list of all pods costs the API server far less than a list for each node.
    client.within(FIRST_LIST, &Path::unended_pods(), imports.pods.cache.synced().map(Ok)).await?;
    Ok(imports.watched_requests(node))
}

pub(crate) async fn read_mix(client: &Client) -> Result<Arc<Mix>> {
    let stored: Option<Details<Mix>> =
        client.get(&CONFIG_MAPS.within(client.namespace()).named(mix::CONFIG_MAP)).await?;
    Ok(stored.map(|mix| mix.value).unwrap_or_default())
}

/// Reads live what `revision` imports and `facts` lacks. An object that is gone has empty facts.
pub(crate) async fn read_missing(client: &Client, revision: &Revision, facts: &mut NodeFacts) -> Result<()> {
    if revision.reads.contains(&Fact::Node) && facts.node.is_none() {
        let node: Option<Details<NodeDetails>> = client.get(&NODES.named(&facts.name)).await?;
        facts.node = Some(node.map(|details| details.value).unwrap_or_default());
    }
    if revision.reads.contains(&Fact::Cnr) && facts.cnr.is_none() {
        let cnr: Option<Details<CnrDetails>> = client.get(&CNRS.named(&facts.name)).await?;
        facts.cnr = Some(cnr.map(|details| details.value).unwrap_or_default());
    }
    Ok(())
}

struct OnDemand<T> {
    fact: Fact,
    cache: Cache<Details<T>>,
    /// Each [`Demand`] is a receiver of this.
    demands: watch::Sender<()>,
    demanded: Notify,
}

impl<T> OnDemand<T>
where
    Details<T>: Reduced,
{
    fn new(fact: Fact, path: Path) -> Self {
        let cache = Cache::new(&format!("{fact}-facts"), path);
        Self { fact, cache, demands: watch::Sender::new(()), demanded: Notify::new() }
    }

    fn demand(&self, in_force: &InForce) -> Option<Demand> {
        in_force.reads(self.fact).then(|| self.demands.subscribe()).inspect(|_| self.demanded.notify_one())
    }

    fn is_stale(&self, in_force: &InForce) -> bool {
        in_force.reads(self.fact) && !self.demands.is_closed() && !self.cache.is_fresh()
    }

    fn lists(&self, in_force: &InForce) -> Option<u64> {
        (!in_force.reads(self.fact) || self.cache.phase() == Phase::Listed).then(|| self.cache.lists())
    }

    fn get(&self, name: &str) -> Option<Arc<T>> {
        self.cache.get(name).map(|details| details.value.clone())
    }

    async fn watch(&self, client: &Client, changed: &(impl Fn(Fact, &Text) + Sync)) -> Never {
        let fact = self.fact;
        let on_change = |states: &[&Details<T>]| changed(fact, &states[0].name);
        loop {
            while self.demands.is_closed() {
                self.demanded.notified().await;
            }
            tokio::select! {
                never = self.cache.run(client, &on_change) => match never {},
                () = self.unwanted() => self.cache.clear(),
            }
        }
    }

    async fn unwanted(&self) {
        loop {
            self.demands.closed().await;
            if timeout(LINGER, self.demanded.notified()).await.is_err() {
                return;
            }
        }
    }
}
