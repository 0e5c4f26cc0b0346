//! The writes that pass the guard and a rate limit first: new taints and evictions. The node that has waited longest
//! goes first, and only if live reads still call for the write.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reeve_engine::{Kind, Text};
use tokio::time::{sleep, sleep_until};

use super::reconciler::Reconciler;
use super::returning::Evictions;
use super::{Evaluation, Taints};
use crate::api::{Path, Subject, limiter, wait_for_limiter};
use crate::job::{Evictor, Job, Report, Term, report};
use crate::objects::cnr::taints::{self, RECLAIMED};
use crate::objects::{Node, Pod};
use crate::state::Guard;
use crate::{METRICS, Never, Result};

const TICK: Duration = Duration::from_millis(250);
const AFTER_FAILURE: Duration = Duration::from_secs(2);
/// A dry run never gets its taint, and would otherwise log the same write again and again.
const AFTER_DRY_RUN: Duration = Duration::from_secs(600);
/// Reclaimed pods are listed this often, not watched, since few nodes are ever being emptied.
const REVISIT: Duration = Duration::from_secs(10);
const AFTER_REFUSAL: Duration = Duration::from_secs(30);

impl Reconciler<'_> {
    fn next(&self, action: Action) -> Option<Text> {
        self.desired.lock().next(action, Instant::now())
    }

    pub async fn add_taints(&self) -> Never {
        let Some(rate) = limiter(self.healthz.taint_qps, 1) else { return std::future::pending().await };
        let mut last_held_back = Instant::now();
        loop {
            let is_due = self.next(Action::Taint).is_some();
            if is_due && !self.guard_allows(Action::Taint) {
                last_held_back = Instant::now();
            }
            if !is_due || last_held_back.elapsed() < SETTLE {
                sleep(TICK).await;
                continue;
            }
            wait_for_limiter(&rate).await;
            let Some(node) = self.next(Action::Taint) else { continue };
            let pause = self.add_to(&node).await.unwrap_or_else(|error| {
                tracing::warn!(%error, node = &*node, "the taint will be tried again");
                AFTER_FAILURE
            });
            self.desired.lock().postpone(Action::Taint, &node, Instant::now() + pause);
            self.queue.add(&node);
        }
    }

    /// Returns how long to leave the node alone if it still lacks a taint.
    async fn add_to(&self, node: &Text) -> Result<Duration> {
        let evaluation = self.evaluate_live(node).await?.filter(|_| self.guard_allows(Action::Taint));
        let Some(evaluation) = evaluation else { return Ok(Duration::ZERO) };
        let after_writing = if self.term.client.is_dry_run { AFTER_DRY_RUN } else { Duration::ZERO };
        let pause = self.write(&evaluation).await?.filter(|_| !evaluation.additions().is_empty());
        Ok(pause.unwrap_or(after_writing))
    }

    pub async fn evict_pods(&self) -> Never {
        let evictor = Evictor::new(self.healthz.evict_qps, AFTER_REFUSAL, &METRICS.evictions);
        let Some(evictor) = evictor else { return std::future::pending().await };
        loop {
            sleep(TICK).await;
            let Some(node) = self.next(Action::Evict).filter(|_| self.guard_allows(Action::Evict)) else { continue };
            if let Err(error) = self.evict_from(&node, &evictor).await {
                tracing::warn!(%error, node = &*node, "the evictions will be tried again");
            }
            self.desired.lock().postpone(Action::Evict, &node, Instant::now() + REVISIT);
        }
    }

    async fn evict_from(&self, node: &Text, evictor: &Evictor) -> Result<()> {
        let Term { client, events, source, .. } = self.term;
        let is_evictable =
            |pod: &Pod| pod.qos_level() == RECLAIMED && !pod.ended && !pod.terminating && !pod.daemon_or_static;
        let mut pods = client.list(&Path::pods_on(node), is_evictable).await?;
        // A pod that tolerates the watched taints needs no turn and no live reads.
        let cnr = source.cnrs.cache.get(node).unwrap_or_default();
        pods.retain(|pod| cnr.taints.iter().any(|taint| pod.is_kept_off_by(&taints::read(taint))));
        let returned = self.desired.lock().evictions(node).returned(&pods, Instant::now());
        for pod in pods.iter().filter(|pod| !evictor.was_refused(&pod.facts.uid)) {
            if let Some(pause) = returned.get(&pod.facts.uid) {
                let (workload, pause) = (pod.workload(), humantime::format_duration(*pause));
                let message = format!(
                    "The {workload} came back to {node} after an eviction, so evictions pause for {pause}. The pod sets \
                     nodeName, or its scheduler does not call reeve's filter for CNR taints"
                );
                events.warn(Subject::pod(&pod.facts), "EvictionBackOff", &message);
                continue;
            }
            sleep_until(evictor.next_turn()).await;
            let evaluation = self.evaluate_live(node).await?.filter(Evaluation::may_evict);
            let Some(Evaluation { verdict, .. }) = evaluation.filter(|_| self.guard_allows(Action::Evict)) else {
                break;
            };
            if verdict.taints.iter().any(|taint| pod.is_kept_off_by(taint))
                && evictor.evict(self.term, pod, &format!("Evicted from {node}: {}", verdict.reason)).await
            {
                self.desired.lock().evictions(node).note(pod, &pods, Instant::now());
            }
        }
        Ok(())
    }

    /// The guard, and whether its count is complete: watches are fresh, and each node's revision has been asked.
    fn guard(&self) -> (Guard, bool) {
        let (source, in_force) = (self.term.source, self.term.policies.in_force(Kind::Taints));
        let (mut nodes, desired) = (source.nodes.all(), self.desired.lock());
        nodes.retain(|node| source.scope.watches_agents_of(node));
        let names = nodes.iter().map(|node| &node.facts.name);
        let troubled = names.filter(|name| desired.is_troubled(name) || source.agents.any_down(name)).count();
        let is_decided = |node: &Arc<Node>| {
            in_force.for_node(&node.facts).is_some_and(|asked| desired.was_decided_by(&node.facts.name, &asked.id))
        };
        let is_complete = source.is_fresh(Taints::PARTS, &in_force) && nodes.iter().all(is_decided);
        (Guard::new(self.healthz, nodes.len(), troubled), is_complete)
    }

    fn guard_allows(&self, action: Action) -> bool {
        let (guard, is_complete) = self.guard();
        is_complete && !(if action == Action::Taint { guard.holds_taints } else { guard.holds_evictions })
    }

    /// Keeps the leader's report, the metrics and the Events up to date.
    pub async fn report_guard(&self) -> Never {
        let Term { client, events, source, .. } = self.term;
        loop {
            let (guard, is_complete) = self.guard();
            METRICS.guard_tripped.with_label_values(&["taint"]).set(guard.holds_taints.into());
            METRICS.guard_tripped.with_label_values(&["evict"]).set(guard.holds_evictions.into());
            METRICS.health_nodes.with_label_values(&["troubled"]).set(guard.troubled as i64);
            METRICS.health_nodes.with_label_values(&["healthy"]).set((guard.nodes - guard.troubled) as i64);
            if let Some(effect) = guard.effect() {
                let message = format!("Too many nodes have an agent down or are wanted tainted, so {effect}");
                let mut subject = Subject::new("v1", "ConfigMap", report::CONFIG_MAP, "");
                subject.namespace = Some(client.namespace().into());
                events.warn(subject, "DisruptionGuardTripped", &message);
            }
            {
                let Report { guard: reported, waiting, .. } = &mut *self.term.report.lock();
                *reported = Some(guard);
                waiting.uncounted = !is_complete && self.next(Action::Taint).or(self.next(Action::Evict)).is_some();
                waiting.agents_down = report::cut(source.agents.down());
                waiting.paused_taints = report::cut(self.backoff.paused());
            }
            sleep(2 * TICK).await;
        }
    }
}

/// The wait before any taint or eviction. A fleet-wide failure shows one node at a time, and the guard must first see
/// the other nodes.
pub(crate) const SETTLE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct DesiredTaints(HashMap<Text, Desired>);

#[derive(Default)]
struct Desired {
    /// The ID of the revision that was asked.
    revision: Option<String>,
    /// The policy wants a taint or an eviction.
    troubled: bool,
    /// When each action began to wait. For a postponed action, the time is in the future.
    waiting: HashMap<Action, Instant>,
    /// The evictions since the policy began to want them.
    evictions: Evictions,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Taint,
    Evict,
}

impl DesiredTaints {
    /// `evaluation` is None after a failed call. The node then gets no action, and counts for the guard as before.
    pub fn note(&mut self, node: &Text, revision: Option<String>, evaluation: Option<&Evaluation>, now: Instant) {
        let desired = self.0.entry(node.clone()).or_default();
        desired.revision = revision;
        let Some(evaluation) = evaluation else { return desired.waiting.clear() };
        desired.troubled = evaluation.wants_action();
        if !evaluation.evicts() {
            desired.evictions = Evictions::default();
        }
        let lacks_taints = !evaluation.additions().is_empty();
        for (action, is_wanted) in [(Action::Taint, lacks_taints), (Action::Evict, evaluation.may_evict())] {
            if is_wanted {
                desired.waiting.entry(action).or_insert(now);
            } else {
                desired.waiting.remove(&action);
            }
        }
    }

    fn evictions(&mut self, node: &Text) -> &mut Evictions {
        &mut self.0.entry(node.clone()).or_default().evictions
    }

    pub fn forget(&mut self, node: &str) {
        self.0.remove(node);
    }

    pub fn is_troubled(&self, node: &str) -> bool {
        self.0.get(node).is_some_and(|desired| desired.troubled)
    }

    pub fn was_decided_by(&self, node: &str, revision: &str) -> bool {
        self.0.get(node).is_some_and(|desired| desired.revision.as_deref() == Some(revision))
    }

    /// The node that has waited longest for `action`, if it has waited for at least [`SETTLE`].
    pub fn next(&self, action: Action, now: Instant) -> Option<Text> {
        let waiting = self.0.iter().filter_map(|(node, desired)| Some((*desired.waiting.get(&action)?, node)));
        let (since, node) = waiting.min()?;
        (now.duration_since(since) >= SETTLE).then(|| node.clone())
    }

    /// Moves a node to the back of the line, so that it cannot hold up the other nodes.
    pub fn postpone(&mut self, action: Action, node: &str, until: Instant) {
        if let Some(since) = self.0.get_mut(node).and_then(|desired| desired.waiting.get_mut(&action)) {
            *since = until;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jobs::taints::tests::evaluation;

    #[test]
    fn the_longest_wanted_taint_is_next_once_it_has_settled() {
        let (mut desired, start, wanted) = (DesiredTaints::default(), Instant::now(), evaluation(&[], &["a"]));
        for (node, seconds) in [("z", 0), ("b", 1), ("z", 2)] {
            desired.note(&node.into(), None, Some(&wanted), start + seconds * SETTLE);
        }
        assert_eq!(desired.next(Action::Taint, start + SETTLE / 2), None);
        assert_eq!(desired.next(Action::Taint, start + 3 * SETTLE).as_deref(), Some("z"));
        desired.postpone(Action::Taint, "z", start + 3 * SETTLE);
        assert_eq!(desired.next(Action::Taint, start + 3 * SETTLE).as_deref(), Some("b"));
    }

    #[test]
    fn after_a_failed_call_a_node_still_counts_and_gets_nothing() {
        let (mut desired, start) = (DesiredTaints::default(), Instant::now());
        desired.note(&"n".into(), None, Some(&evaluation(&[], &["a"])), start);
        desired.note(&"n".into(), Some("new".into()), None, start);
        assert!(desired.is_troubled("n") && desired.was_decided_by("n", "new"));
        assert_eq!(desired.next(Action::Taint, start + SETTLE), None);
    }
}
