//! Which agents are up on each node, and since when, from one watch for each agent.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use reeve_engine::taints::{Agent, AgentState};
use reeve_engine::{Instant, Text};

use super::Healthz;
use crate::api::{Cache, Client, OnChange, PODS, Path};
use crate::objects::Pod;
use crate::{Never, Result, all_of};

pub(crate) struct Agents {
    watched: Vec<Watched>,
    /// By node, in the order of `watched`.
    states: Mutex<HashMap<Text, Vec<Agent>>>,
}

struct Watched {
    name: Text,
    grace: u64,
    path: Path,
    pods: Cache<Pod>,
}

impl Watched {
    /// The agent's state now. `since` stays when it only goes from not ready to not found, or back.
    fn next(&self, pods: &[Arc<Pod>], last: Option<&Agent>, now: Instant) -> Agent {
        let state = match pods {
            [] => AgentState::NotFound,
            _ if pods.iter().any(|pod| pod.ready && !pod.ended) => AgentState::Ready,
            _ => AgentState::NotReady,
        };
        let unchanged = last.filter(|last| (last.state == AgentState::Ready) == (state == AgentState::Ready));
        Agent { name: self.name.clone(), state, since: unchanged.map_or(now, |last| last.since), grace: self.grace }
    }
}

impl Agents {
    pub fn new(options: &Healthz) -> Self {
        let watched = options.agents().into_iter().map(|(name, selector)| {
            let path = PODS.all().with("labelSelector", &selector.to_string());
            let grace = options.grace_of(name).as_nanos().try_into().unwrap_or(u64::MAX);
            let pods = Cache::<Pod>::new(&format!("agent:{name}"), path.clone()).by_node(|pod| pod.node.as_ref());
            Watched { name: name.as_str().into(), grace, path, pods }
        });
        Self { watched: watched.collect(), states: Mutex::default() }
    }

    pub async fn watch(&self, client: &Client, on_change: OnChange<'_, Pod>) -> Never {
        all_of(self.watched.iter().map(|agent| agent.pods.run(client, on_change))).await
    }

    pub async fn list_once(&self, client: &Client) -> Result<()> {
        futures::future::try_join_all(self.watched.iter().map(|agent| agent.pods.list_once(client))).await.map(drop)
    }

    pub async fn synced(&self) {
        futures::future::join_all(self.watched.iter().map(|agent| agent.pods.synced())).await;
        for Watched { name, .. } in self.watched.iter().filter(|agent| agent.pods.all().is_empty()) {
            tracing::warn!("no pod matches the agent {name:?}; --healthz-agent-selector takes NAME=KEY=VALUE");
        }
    }

    pub fn are_fresh(&self) -> bool {
        self.watched.iter().all(|agent| agent.pods.is_fresh())
    }

    /// A node's agents, from the watches. If the Node `exists`, records when each agent went down or came up.
    pub fn observe(&self, node: &Text, exists: bool, now: Instant) -> Vec<Agent> {
        let mut states = self.states.lock();
        let last = states.remove(node).unwrap_or_default();
        let next = |(at, agent): (usize, &Watched)| agent.next(&agent.pods.on_node(node), last.get(at), now);
        let agents: Vec<_> = self.watched.iter().enumerate().map(next).collect();
        states.extend(exists.then(|| (node.clone(), agents.clone())));
        agents
    }

    pub async fn read_live(&self, client: &Client, node: &str) -> Result<Vec<Agent>> {
        let mut agents = Vec::new();
        for (at, agent) in self.watched.iter().enumerate() {
            let pods = client.list::<Pod>(&agent.path.clone().with_field("spec.nodeName", node), |_| true).await?;
            let (pods, states) = (Vec::from_iter(pods.into_iter().map(Arc::new)), self.states.lock());
            agents.push(agent.next(&pods, states.get(node).and_then(|last| last.get(at)), client.now()));
        }
        Ok(agents)
    }

    /// When each agent that is now down went down, by node and agent.
    pub fn down(&self) -> BTreeMap<Text, BTreeMap<Text, Instant>> {
        let mut down = BTreeMap::<Text, BTreeMap<Text, Instant>>::new();
        for (node, agents) in self.states.lock().iter() {
            for agent in agents.iter().filter(|agent| agent.state != AgentState::Ready) {
                down.entry(node.clone()).or_default().insert(agent.name.clone(), agent.since);
            }
        }
        down
    }

    pub fn any_down(&self, node: &str) -> bool {
        self.states.lock().get(node).into_iter().flatten().any(|agent| agent.state != AgentState::Ready)
    }
}
