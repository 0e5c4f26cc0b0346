//! For each kind: what is asked about one node.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use reeve_engine::taints::AgentState;
use reeve_engine::{Decision, Effects, Kind, Revision, gpu_placement, lock_expiry};

use super::compare::{Comparison, Outcome, Subject};
use super::{Trial, made_up};
use crate::agent::choose::order_input;
use crate::error::{Error, Result};
use crate::jobs::{label_merge, taints};
use crate::objects::lock::Lock;
use crate::objects::{Node, Pod, inventory};
use crate::state::imports::Reads;
use crate::state::locks::LockReader;
use crate::state::readings;

fn real(object: String, topic: Option<String>) -> Subject {
    Subject { object, made_up: false, topic }
}

fn invented(object: String, topic: &str) -> Subject {
    Subject { object, made_up: true, topic: Some(topic.into()) }
}

impl Trial<'_> {
    pub(crate) async fn compare_on(&self, node: &Node) -> Result<Comparison> {
        let mut comparison = Comparison { node: node.facts.name.clone(), ..Comparison::default() };
        match self.candidate.kind() {
            Kind::LabelMerge => self.labels(node, &mut comparison).await?,
            Kind::Taints => self.taints(node, &mut comparison).await?,
            Kind::LockExpiry => self.locks(node, &mut comparison).await?,
            Kind::PodOrder => self.pod_order(node, &mut comparison).await?,
            Kind::GpuPlacement => self.placements(node, &mut comparison).await?,
            Kind::GpuPreemption => self.preemption(node, &mut comparison).await?,
            Kind::GpuUsage => self.usage(node, &mut comparison).await?,
        }
        Ok(comparison)
    }

    /// Asks the node's revision in force, then the candidate. `effects` gets None where there is no answer.
    async fn ask<D: Decision + Clone>(
        &self,
        node: &Node,
        input: &D,
        effects: impl Fn(&D, Option<&D::Answer>) -> Effects,
    ) -> Result<(Outcome, Outcome)> {
        let in_force = self.ask_one(self.in_force.for_node(&node.facts), node, input, &effects).await?;
        Ok((in_force, self.ask_one(Some(&self.candidate), node, input, &effects).await?))
    }

    async fn ask_one<D: Decision + Clone>(
        &self,
        revision: Option<&Arc<Revision>>,
        node: &Node,
        input: &D,
        effects: &impl Fn(&D, Option<&D::Answer>) -> Effects,
    ) -> Result<Outcome> {
        let Some(revision) = revision else { return Ok(Outcome { effects: effects(input, None), error: None }) };
        let mut facts =
            self.cluster.fleet.facts(self.cluster.client, revision, &node.facts.name, Reads::Watched).await?;
        made_up::add_facts(&mut facts, revision, self.now);
        inventory::add_facts(&mut facts, revision, node, &self.pods_on(node));
        Ok(match self.policies.ask(revision, self.now, input.clone(), [facts].into_iter().collect(), |_, _| ()).await {
            Ok(answer) => Outcome { effects: effects(input, Some(&answer)), error: None },
            Err(error) => Outcome { effects: effects(input, None), error: Some(error) },
        })
    }

    async fn labels(&self, node: &Node, comparison: &mut Comparison) -> Result<()> {
        let cnr = self.cluster.fleet.cnrs.cache.get(&node.facts.name).unwrap_or_default();
        let (in_force, candidate) = self.ask(node, &label_merge::input::input(node, &cnr), Decision::effects).await?;
        comparison.add(real(format!("CNR {}", node.facts.name), None), in_force, candidate);
        Ok(())
    }

    /// An agent that is down counts as down past its grace, which is when a policy shows what it does.
    async fn taints(&self, node: &Node, comparison: &mut Comparison) -> Result<()> {
        let (fleet, name) = (self.cluster.fleet, &node.facts.name);
        let mut agents = self.cluster.agents.map(|it| it.observe(fleet, name, self.now)).unwrap_or_default();
        for agent in &mut agents {
            agent.since = self.now.saturating_sub_unsigned(agent.grace.saturating_add(1));
        }
        let is_down = agents.iter().any(|agent| agent.state != AgentState::Ready);
        let ours =
            fleet.cnrs.cache.get(name).map(|cnr| cnr.our_taints(true, self.cluster.client.now())).unwrap_or_default();
        let input = taints::input::input(node, agents, ours);
        let (in_force, candidate) = self.ask(node, &input, Decision::effects).await?;
        comparison.troubled = [&in_force, &candidate].map(|outcome| is_down || !outcome.effects.is_empty());
        comparison.add(real(format!("CNR {name}"), None), in_force, candidate);
        Ok(())
    }

    async fn locks(&self, node: &Node, comparison: &mut Comparison) -> Result<()> {
        let object = || format!("node {}", node.facts.name);
        let mut inputs = Vec::new();
        for lock in Lock::all(&node.facts.annotations, &self.cluster.scope.reap_locks) {
            match self.read_lock(node, &lock.key).await {
                Ok(input) => {
                    inputs.extend(input.map(|it| (real(object(), Some(format!("the lock {}", lock.key))), it)))
                }
                // A controller that reaps no locks may not read their owners.
                Err(Error::NotFound { .. } | Error::Api { code: 403, .. }) => {}
                Err(error) => return Err(error),
            }
        }
        inputs.extend(made_up::locks(&node.facts, self.now).map(|(topic, input)| (invented(object(), topic), input)));
        for (subject, input) in inputs {
            let what = if subject.made_up {
                subject.topic.clone().unwrap_or_default()
            } else {
                format!("lock {}", input.lock.key)
            };
            // A lock that is held now may be over by the time that the revision is in force, so its time counts.
            let effects =
                |_: &_, verdict: Option<&_>| verdict.map(|it| (what.clone(), lock_state(it))).into_iter().collect();
            let (in_force, candidate) = self.ask(node, &input, effects).await?;
            comparison.add(subject, in_force, candidate);
        }
        Ok(())
    }

    async fn read_lock(&self, node: &Node, key: &str) -> Result<Option<lock_expiry::Input>> {
        let reader = LockReader::new(self.cluster.client, self.policies);
        let locked = reader.read(&node.facts.name, key).await?;
        let Some(lock) = &locked.lock else { return Ok(None) };
        Ok(Some(locked.input(lock, &reader.owner(&locked, lock).await?)))
    }

    fn pods_on(&self, node: &Node) -> Vec<Arc<Pod>> {
        self.cluster.gpu_pods.map(|pods| pods.on_node(&node.facts.name)).unwrap_or_default()
    }

    async fn pod_order(&self, node: &Node, comparison: &mut Comparison) -> Result<()> {
        let object = || format!("node {}", node.facts.name);
        let mut waiting = self.pods_on(node);
        waiting.retain(|pod| pod.awaits_memory());
        let mut inputs = Vec::new();
        for request in BTreeSet::from_iter(waiting.iter().filter_map(|pod| Some(pod.next_container()?.gpu_memory))) {
            let subject = real(object(), Some(format!("the pod for an Allocate of {request}")));
            inputs.push((subject, order_input(&node.facts, request, &waiting)));
        }
        inputs.push((invented(object(), "the pod for a made-up Allocate"), made_up::allocate(&node.facts, self.now)));
        for (subject, input) in inputs {
            let (in_force, candidate) = self.ask(node, &input, Decision::effects).await?;
            comparison.add(subject, in_force, candidate);
        }
        Ok(())
    }

    async fn placements(&self, node: &Node, comparison: &mut Comparison) -> Result<()> {
        let offer = inventory::offer(node, &self.pods_on(node)).map(Arc::new);
        let mut inputs = Vec::new();
        for pod in &self.pending_pods {
            let (Some(offer), Ok(request)) = (&offer, pod.request()) else { continue };
            let input =
                gpu_placement::Input { pod: pod.facts.clone(), request: request.share, offers: vec![offer.clone()] };
            inputs.push((real(format!("pod {pod}"), Some(format!("the place of pod {pod}"))), input));
        }
        let offer = offer.unwrap_or_else(|| made_up::offer(&node.facts).into());
        inputs.push((
            invented("a made-up pod".into(), "the place of a made-up pod"),
            made_up::placement(&offer, self.now),
        ));
        for (subject, input) in inputs {
            let (in_force, candidate) = self.ask(node, &input, Decision::effects).await?;
            comparison.add(subject, in_force, candidate);
        }
        Ok(())
    }

    async fn preemption(&self, node: &Node, comparison: &mut Comparison) -> Result<()> {
        let input = made_up::preemption(node, &self.pods_on(node), self.now);
        let (in_force, candidate) = self.ask(node, &input, Decision::effects).await?;
        comparison.add(invented("a made-up pod".into(), "the preemption for a made-up pod"), in_force, candidate);
        Ok(())
    }

    async fn usage(&self, node: &Node, comparison: &mut Comparison) -> Result<()> {
        let (client, pods) = (self.cluster.client, self.pods_on(node));
        let reading = match readings::read(client, node).await {
            // A controller that shares no GPUs may not read it.
            Err(Error::Api { code: 403, .. }) => None,
            reading => reading?,
        };
        let inputs = reading.iter().flat_map(|reading| readings::inputs(node, &pods, reading, client.now()));
        let mut inputs =
            Vec::from_iter(inputs.map(|input| (real(input.subject(), Some("the verdict on a pod".into())), input)));
        let subject = invented("a made-up GPU".into(), "the verdict on a made-up pod");
        inputs.push((subject, made_up::usage(&node.facts, self.now)));
        for (subject, input) in inputs {
            let (in_force, candidate) = self.ask(node, &input, Decision::effects).await?;
            comparison.add(subject, in_force, candidate);
        }
        Ok(())
    }
}

fn lock_state(verdict: &lock_expiry::Verdict) -> String {
    match verdict {
        lock_expiry::Verdict::Expire(_) => "expired".into(),
        lock_expiry::Verdict::Hold(left) => {
            format!("held for {}", humantime::format_duration(Duration::from_secs(left / 1_000_000_000)))
        }
    }
}
