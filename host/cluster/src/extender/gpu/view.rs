//! A GPU node as the watches show it, with the binds that are under way and the pods that are nominated for it.

use std::sync::Arc;

use reeve_engine::facts::NodeFacts;
use reeve_engine::gpu_placement::Offer;
use reeve_engine::{Instant, Revision, Text};

use super::{State, binding};
use crate::api::NODES;
use crate::error::Result;
use crate::jobs::gpu_placement::Placer;
use crate::objects::{Node, Pod, inventory};
use crate::state::diagnosis::Obstacle;
use crate::state::imports::Reads;

pub(crate) struct NodeView {
    pub node: Arc<Node>,
    pub bound: Vec<Arc<Pod>>,
    /// Those whose bind is under way, each on the GPUs that it is expected to get.
    pub queued: Vec<Arc<Pod>>,
    /// It counts both.
    pub offer: Arc<Offer>,
    pub obstacle: Option<Obstacle>,
}

impl NodeView {
    /// None for a node that shares no GPU.
    fn new(node: Arc<Node>, mut pods: Vec<Arc<Pod>>, mut reserved: Vec<Arc<Pod>>) -> Option<Self> {
        reserved.retain(|pod| pods.iter().all(|other| other.facts.uid != pod.facts.uid));
        pods.extend(reserved);
        let offer = inventory::offer(&node, &pods)?.into();
        let (bound, queued): (Vec<_>, _) = pods.into_iter().partition(|pod| pod.node.is_some());
        Some(Self { obstacle: Obstacle::on(&node, &bound), node, bound, queued, offer })
    }

    pub fn pods(&self) -> impl Iterator<Item = &Arc<Pod>> {
        self.bound.iter().chain(&self.queued)
    }

    /// The pods that are left once `victims` and those that are being deleted have gone.
    pub fn staying(&self, victims: &[Text]) -> Vec<Arc<Pod>> {
        self.pods().filter(|pod| !pod.terminating && !victims.contains(&pod.facts.uid)).cloned().collect()
    }

    /// The node with only the [`staying`](Self::staying) pods.
    pub fn without(self: &Arc<Self>, victims: &[Text]) -> Arc<Self> {
        Self::new(self.node.clone(), self.staying(victims), Vec::new()).map_or_else(|| self.clone(), Arc::new)
    }

    /// How many pods the kubelet has to serve before a new one.
    pub fn queue_length(&self) -> usize {
        self.queued.len() + self.bound.iter().filter(|pod| pod.awaits_memory()).count()
    }

    pub fn obstacle_to(&self, pod: &Pod) -> Option<&Obstacle> {
        self.obstacle.as_ref().filter(|obstacle| obstacle.holds_up(pod))
    }
}

impl State {
    pub(crate) fn view(&self, name: &str) -> Option<Arc<NodeView>> {
        let mut views = self.views.lock();
        if let Some(view) = views.get(name) {
            return Some(view.clone());
        }
        // Reservations first: a pod enters the cache before its reservation is released.
        let reserved = self.queues.reserved(name);
        let view = Arc::new(NodeView::new(self.fleet.nodes.get(name)?, self.pods.on_node(name), reserved)?);
        views.insert(view.node.facts.name.clone(), view.clone());
        Some(view)
    }

    /// What `revision` imports about the node. The tenants are those of the view, so they match its offer.
    pub(crate) async fn facts(&self, revision: &Revision, view: &NodeView, reads: Reads) -> Result<NodeFacts> {
        let mut facts = self.fleet.facts(&self.client, revision, &view.node.facts.name, reads).await?;
        inventory::add_facts(&mut facts, revision, &view.node, &Vec::from_iter(view.pods().map(|pod| &**pod)));
        Ok(facts)
    }

    /// Why `pod` cannot go to the node, if that is stuck.
    pub(crate) fn stuck(&self, view: &NodeView, pod: &Pod, now: Instant) -> Option<String> {
        view.obstacle_to(pod)?.stuck(self.bind_timeout, now)
    }

    pub(crate) fn forget_view(&self, name: &str) {
        self.views.lock().remove(name);
    }

    /// By live reads. It counts `queued` beside the pods that are bound.
    pub(crate) async fn read_view(&self, name: &str, queued: Vec<Arc<Pod>>) -> Result<Option<NodeView>> {
        let path = NODES.named(name);
        let (node, pods) = tokio::try_join!(self.client.read(&path), inventory::read_pods(&self.client, name))?;
        Ok(NodeView::new(Arc::new(node.facts()?), pods.into_iter().map(Arc::new).collect(), queued))
    }

    /// Keeps room from `pod` for those of its priority or more for which the scheduler has preempted on this node.
    pub(crate) async fn with_nominated(
        &self,
        placer: &Placer<'_>,
        pod: &Pod,
        mut view: Arc<NodeView>,
    ) -> Arc<NodeView> {
        let mut nominated = self.nominated.lock().get(&view.node.facts.name).cloned().unwrap_or_default();
        nominated.retain(|other| other.facts.priority >= pod.facts.priority && other.facts.uid != pod.facts.uid);
        nominated.sort_by_key(|other| (std::cmp::Reverse(other.facts.priority), other.facts.created));
        for other in nominated {
            let emptied = view.without(&[]);
            let Ok(fit) = placer.place_on(&other, emptied.clone()).await else { continue };
            let placed = binding::placed(&other, &emptied.offer, &fit, self.client.now());
            let with_it = NodeView::new(view.node.clone(), view.pods().cloned().collect(), vec![placed.into()]);
            view = with_it.map_or(view, Arc::new);
        }
        view
    }

    pub(crate) fn note_nomination(&self, old: Option<&Pod>, new: Option<&Pod>) {
        let mut nominated = self.nominated.lock();
        if let Some(old) = old.filter(|old| old.nominated_node.is_some()) {
            nominated.values_mut().for_each(|pods| pods.retain(|pod| pod.facts.uid != old.facts.uid));
            nominated.retain(|_, pods| !pods.is_empty());
        }
        if let Some((new, node)) = new.and_then(|new| Some((new, new.nominated_node.clone()?))) {
            nominated.entry(node).or_default().push(new.clone().into());
        }
    }

    /// The watch never shows a pod that came and went while it was broken.
    pub(crate) fn release_overdue(&self) {
        for (node, uid) in self.queues.overdue() {
            self.queues.release(&node, &uid);
            self.forget_view(&node);
        }
    }
}
