//! `taints`: which taints a node's CNR carries, and whether its reclaimed pods are evicted.

mod limited;
mod reconciler;
mod returning;

use std::sync::Arc;

use reeve_engine::taints::{AgentState, Health, Input, Taint, Verdict};
use reeve_engine::{Decision, Effects, Instant, Kind};
use serde_json::Value;

use crate::job::{About, Asker, Cause, Difference, Job, RETRIES, Report, Term};
use crate::objects::cnr::taints::{RECLAIMED, Shape, among, keeps_off};
use crate::objects::{Cnr, Node, Pod};
use crate::state::{NodeState, Part, Scope, Source};
use crate::{Never, Result};

/// reeve's taints on one CNR.
pub(crate) struct Taints(Input);

impl Taints {
    fn of(state: &NodeState, now: Instant) -> Self {
        let NodeState { node, scope, agents, cnr, .. } = state;
        let current = cnr.as_ref().map(|cnr| cnr.our_taints(scope.watches_agents_of(node), now)).unwrap_or_default();
        let health = Health { agents: agents.clone(), conditions: node.conditions.clone(), cordoned: node.cordoned };
        Self(Input { node: node.facts.clone(), health, current })
    }
}

impl Job for Taints {
    const KIND: Kind = Kind::Taints;
    const PARTS: &[Part] = &[Part::NodeStatus, Part::Cnr, Part::CnrTaints, Part::TaintShape, Part::Agents];
    const WAKES: &[Part] = &[Part::Node, Part::Cnr, Part::TaintShape, Part::Agents];
    type Outcome = Evaluation;

    fn is_on(scope: &Scope) -> bool {
        scope.healthz.is_some()
    }

    fn missing(source: &Source) -> Option<&'static str> {
        match source.scope.healthz {
            Some(_) => source.cnrs.missing(),
            None => Some("the controller runs without --healthz-enabled"),
        }
    }

    fn skips(scope: &Scope, node: &Node) -> Option<&'static str> {
        let why = "taints are off, or else the node is outside the selectors and loses reeve's taints";
        (!scope.watches_agents_of(node)).then_some(why)
    }

    fn subjects(state: &NodeState, _: &[Arc<Pod>], now: Instant) -> Vec<(About, Self)> {
        vec![(About::cnr(state), Self::of(state, now))]
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Evaluation> {
        let verdict = asker.ask(self.0.clone(), &[state]).await?;
        Ok(Evaluation::new(state, self.0.current.clone(), verdict))
    }

    fn effects(&self, state: &NodeState, evaluation: Option<&Evaluation>) -> Effects {
        let (Some(evaluation), Some(healthz)) = (evaluation, &state.scope.healthz) else { return self.0.effects(None) };
        // A CNR that is missing is about to be created, if this controller keeps CNRs.
        let Some(cnr) = state.cnr.clone().or_else(|| state.scope.cnr_lifecycle.then(Arc::default)) else {
            return Effects::new();
        };
        let (additions, adds) = (cnr.lacks(&evaluation.verdict.taints), healthz.taint_qps > 0.0);
        let mut taints = if adds {
            evaluation.verdict.taints.clone()
        } else {
            evaluation.clone().without_additions().verdict.taints
        };
        taints.retain(|taint| among(&evaluation.ours, taint) || among(&additions, taint));
        let evict_reclaimed_pods = evaluation.evicts() && healthz.evict_qps > 0.0 && (adds || additions.is_empty());
        self.0.effects(Some(&Verdict { taints, evict_reclaimed_pods, ..Verdict::default() }))
    }

    /// Each effect is a taint or the eviction.
    fn is_loss(&self, difference: &Difference) -> bool {
        difference.candidate.is_some()
    }

    fn flaw(evaluation: &Evaluation) -> Option<String> {
        evaluation.flaw.clone()
    }

    fn is_troubled(&self, evaluation: Option<&Evaluation>) -> bool {
        self.0.health.agents.iter().any(|agent| agent.state != AgentState::Ready)
            || evaluation.map_or(!self.0.current.is_empty(), Evaluation::wants_action)
    }

    fn explain(&self, state: &NodeState, evaluation: Option<&Evaluation>, report: &Report, _: Instant) -> Vec<String> {
        let (Some(evaluation), Some(healthz)) = (evaluation, &state.scope.healthz) else {
            return vec!["It changes no taint.".into(), RETRIES.into()];
        };
        if evaluation.cnr.is_none() {
            return vec!["It waits for the node to have a CNR.".into()];
        }
        let guard = report.guard.unwrap_or_default();
        let wait = |is_held: bool, qps: f64, flag: &str| match (is_held, report.waiting.uncounted, qps > 0.0) {
            (true, ..) => format!("Guard: it waits, since the disruption guard is {guard}."),
            (_, true, _) => "Guard: it waits, since a watch is stale or a node is not decided.".into(),
            (.., true) => {
                format!("Rate limit: it waits for its turn, which comes {qps} times a second over all nodes ({flag}).")
            }
            _ => format!("Rate limit: it never will, since {flag} is 0."),
        };
        let mut actions = Vec::from_iter(evaluation.flaw.iter().map(|flaw| format!("It {flaw}.")));
        let when = if evaluation.additions().is_empty() { "at once" } else { "in the write that adds the new taints" };
        actions.extend(list(&evaluation.removals()).map(|taints| format!("It removes {taints} {when}.")));
        if let Some(taints) = list(&evaluation.additions()) {
            actions.push(format!("It is to add {taints}."));
            actions.push(wait(guard.holds_taints, healthz.taint_qps, "--healthz-taint-qps"));
            actions.extend(report.waiting.paused_taints.get(state.name()).map(Cause::describe));
        }
        if evaluation.may_evict() {
            actions.push("It is to evict any reclaimed pods that do not tolerate its taints.".into());
            actions.push(wait(guard.holds_evictions, healthz.evict_qps, "--healthz-evict-qps"));
        } else if evaluation.verdict.evict_reclaimed_pods {
            actions.push("It evicts no pod before the taints are on the CNR, and one keeps reclaimed pods off.".into());
        }
        if actions.is_empty() {
            actions.push("The CNR has the taints that are wanted, so it changes none.".into());
        }
        actions
    }

    fn held_back(scope: &Scope) -> Option<&'static str> {
        let Some(healthz) = &scope.healthz else { return Some("No controller runs with --healthz-enabled.") };
        healthz.dry_run.then_some("With --healthz-dry-run, the controller only logs its taints and evictions.")
    }

    async fn lead(term: &Term<'_>) -> Never {
        reconciler::run(term).await
    }
}

fn list(taints: &[Taint]) -> Option<String> {
    (!taints.is_empty()).then(|| Vec::from_iter(taints.iter().map(Taint::to_string)).join(", "))
}

/// What the policy wants for one node, beside what its CNR has.
#[derive(Clone)]
pub(crate) struct Evaluation {
    pub cnr: Option<Arc<Cnr>>,
    pub shape: Option<Shape>,
    /// The taints on the CNR that are reeve's.
    pub ours: Vec<Taint>,
    pub verdict: Verdict,
    /// Why a taint that the policy wants was taken out of `verdict`.
    pub flaw: Option<String>,
}

impl Evaluation {
    /// Leaves out each taint that the installed CRD cannot hold, so that the other taints can be written.
    pub fn new(state: &NodeState, ours: Vec<Taint>, mut verdict: Verdict) -> Self {
        let unwritable = |taint: &mut Taint| state.taint_shape.is_some_and(|shape| !shape.holds(taint));
        let advice = "the installed CNR CRD has taints for reclaimed_cores only; upgrade it";
        let flaw = verdict.taints.extract_if(.., unwritable).last();
        let flaw = flaw.map(|taint| format!("cannot write the taint {taint}: {advice}"));
        // The unwritable taint may be meant to replace a taint that stands.
        let replaced =
            Vec::from_iter(ours.iter().filter(|taint| flaw.is_some() && !among(&verdict.taints, taint)).cloned());
        verdict.taints.extend(replaced);
        Self { cnr: state.cnr.clone(), shape: state.taint_shape, ours, verdict, flaw }
    }

    /// The guard counts such a node as in trouble.
    pub fn wants_action(&self) -> bool {
        !self.verdict.taints.is_empty() || self.verdict.evict_reclaimed_pods
    }

    pub fn additions(&self) -> Vec<Taint> {
        self.cnr.as_ref().map(|cnr| cnr.lacks(&self.verdict.taints)).unwrap_or_default()
    }

    pub fn removals(&self) -> Vec<Taint> {
        self.ours.iter().filter(|taint| !among(&self.verdict.taints, taint)).cloned().collect()
    }

    /// What may be written at once. While a new taint waits, the old taints stay, so that a rename leaves no gap.
    pub fn without_additions(mut self) -> Self {
        let replaced = if self.additions().is_empty() { Vec::new() } else { self.removals() };
        self.verdict.taints.retain(|taint| among(&self.ours, taint));
        self.verdict.taints.extend(replaced);
        self
    }

    /// True only once the wanted taints are on the CNR and a taint keeps reclaimed pods off. Otherwise an evicted pod
    /// could come straight back.
    pub fn may_evict(&self) -> bool {
        self.evicts() && self.cnr.is_some() && self.additions().is_empty()
    }

    /// Whether pods are to be evicted once the taints are on the CNR.
    pub fn evicts(&self) -> bool {
        self.verdict.evict_reclaimed_pods && self.verdict.taints.iter().any(|taint| keeps_off(taint, RECLAIMED))
    }

    /// Backoff never delays a taint's first removal, nor clearing reeve's record of a taint that another removed.
    pub fn may_back_off(&self) -> bool {
        let removals = self.removals();
        let has_returned = |taint: &Taint| self.cnr.as_ref().is_some_and(|cnr| cnr.was_removed(taint));
        removals.iter().all(has_returned) && !(removals.is_empty() && self.verdict.taints.is_empty())
    }

    /// None if nothing differs, or there is no CNR.
    pub fn patch(&self, now: Instant) -> Option<Value> {
        self.cnr.as_ref()?.taint_patch(self.shape?, &self.ours, &self.verdict, now)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;

    /// The CNR has `ours` and a taint `theirs`. The policy wants `wanted`, and evictions.
    pub fn evaluation(ours: &[&str], wanted: &[&str]) -> Evaluation {
        let taints =
            |keys: &[&str]| Vec::from_iter(keys.iter().map(|&key| Taint { key: key.into(), ..Taint::default() }));
        let stored = |key: &&str| json!({"key": key, "effect": "NoSchedule", "qosLevel": "reclaimed_cores"});
        let cnr = Cnr {
            taints: ours.iter().chain(&["theirs"]).map(stored).collect(),
            taint_record: Some(json!({"taints": Vec::from_iter(ours.iter().map(stored))}).to_string().into()),
            ..Cnr::default()
        };
        let verdict = Verdict { taints: taints(wanted), evict_reclaimed_pods: true, ..Verdict::default() };
        Evaluation {
            ours: cnr.our_taints(true, 0),
            cnr: Some(cnr.into()),
            shape: Some(Shape::QosLevel),
            verdict,
            flaw: None,
        }
    }

    fn keys_after(evaluation: &Evaluation) -> Option<Value> {
        let patch = evaluation.patch(0)?;
        Some(patch["spec"]["taints"].as_array()?.iter().map(|taint| taint["key"].clone()).collect())
    }

    #[test]
    fn a_taint_goes_at_once_unless_a_new_taint_waits() {
        let both = evaluation(&["old", "kept"], &["kept", "new"]);
        assert!(!both.may_back_off() && evaluation(&[], &["new"]).may_back_off());
        assert_eq!(keys_after(&both), Some(json!(["kept", "new", "theirs"])));
        assert_eq!(keys_after(&both.without_additions()), Some(json!(["kept", "old", "theirs"])));
        let removal = evaluation(&["old", "kept"], &["kept"]).without_additions();
        assert_eq!(keys_after(&removal), Some(json!(["kept", "theirs"])));
        assert_eq!(
            keys_after(&evaluation(&["kept"], &["kept", "new"]).without_additions()),
            Some(json!(["kept", "theirs"]))
        );
    }

    #[test]
    fn pods_are_evicted_only_once_the_wanted_taints_stand() {
        assert!(evaluation(&["a"], &["a", "theirs"]).may_evict());
        assert!(!evaluation(&["a"], &["a", "b"]).may_evict());
        assert!(!Evaluation { cnr: None, ..evaluation(&["a"], &["a"]) }.may_evict());
        assert!(!evaluation(&[], &[]).may_evict());
    }
}
