//! A rollout under way: which nodes it has reached, and when it moves on or is undone. No I/O.
//!
//! ```text
//! trial ─→ Failing
//!   ├─→ Held ─ promote ─┐
//!   └───────────────────┴─→ each step: Progressing, Paused or NoNodes ─→ in force everywhere
//!                                        └─→ Undone
//! ```

use reeve_engine::{Instant, Kind, Node, format_instant, parse_instant, syntax};
use serde::{Deserialize, Serialize};

use super::history::REPLACED;
use super::status::{PinnedRevision, Reason, Status};
use super::{Bound, Rollout, Step};
use crate::objects::selector::Selector;
use crate::trial::{TrialResult, rank};

const DEFAULT_MAX_FAILED: Bound = Bound::Percent(50);

/// `status.rollout`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RolloutStatus {
    /// In the history.
    pub number: u32,
    pub revision: PinnedRevision,
    pub phase: Reason,
    pub message: String,
    /// The steps so far. `revision` decides about a node if any of them selects it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<ReachedStep>,
    /// When the wait of the last step began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ReachedStep {
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<Selector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    percent: Option<u8>,
    /// For a percent: the highest [`rank`] that it selects. Storing this makes the share exact in a small cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    up_to: Option<String>,
}

impl ReachedStep {
    fn new(step: &Step, trial: &TrialResult) -> Self {
        let up_to = step.percent.and_then(|percent| {
            let mut ranks = Vec::from_iter(trial.nodes.iter().map(|it| rank(&it.node.name)));
            ranks.sort_unstable();
            ranks.truncate((ranks.len() * usize::from(percent)).div_ceil(100));
            ranks.pop()
        });
        Self { selector: step.selector.clone(), percent: step.percent, up_to }
    }

    pub fn selects(&self, node: &Node) -> bool {
        self.selector.as_ref().is_some_and(|selector| selector.matches(&node.labels))
            || self.up_to.as_ref().is_some_and(|up_to| rank(&node.name) <= *up_to)
    }

    fn describe(&self) -> String {
        self.selector.as_ref().map_or_else(|| format!("{}%", self.percent.unwrap_or_default()), Selector::to_string)
    }
}

impl RolloutStatus {
    pub fn is_under_way(&self) -> bool {
        !matches!(self.phase, Reason::Failing | Reason::Undone)
    }

    pub fn selects(&self, node: &Node) -> bool {
        self.steps.iter().any(|step| step.selects(node))
    }

    /// Its nodes, in words.
    pub fn nodes(&self) -> String {
        let describe = |step: &ReachedStep| match &step.up_to {
            Some(up_to) => format!("{} (up to {up_to})", step.describe()),
            None => step.describe(),
        };
        format!("the nodes of {}", Vec::from_iter(self.steps.iter().map(describe)).join(" and "))
    }
}

/// Moves `status.rollout` on, by one trial.
pub(crate) struct Progress<'a> {
    pub kind: Kind,
    /// None: the Policy has no `rollout`.
    pub spec: Option<&'a Rollout>,
    pub trial: &'a TrialResult,
    pub now: Instant,
}

impl Progress<'_> {
    /// For a revision that has just loaded.
    pub fn start(&self, status: &mut Status, mut rollout: RolloutStatus) {
        let max_changed = self.spec.and_then(|spec| spec.max_changed);
        if let Some(why) = self.trial.too_many_failures(|_| true, self.max_failed()) {
            rollout.message = format!("{} {why}", rollout.revision);
            store(status, rollout, Reason::Failing);
        } else if let Some(why) = max_changed.and_then(|most| self.trial.too_many_changes(most)) {
            rollout.message = format!("{} waits for `reeve policy promote {}`: it {why}", rollout.revision, self.kind);
            store(status, rollout, Reason::Held);
        } else {
            self.promote(status, rollout, false);
        }
    }

    /// To the next step; after the last one, or with `to_all`, to the whole fleet.
    pub fn promote(&self, status: &mut Status, mut rollout: RolloutStatus, to_all: bool) {
        if let Some(step) = self.steps().get(rollout.steps.len()).filter(|_| !to_all) {
            rollout.steps.push(ReachedStep::new(step, self.trial));
            rollout.since = None;
            // The wait begins once the leader runs the step.
            return self.check(status, rollout, false);
        }
        match self.spec.and_then(|_| self.fault(|_| true)) {
            Some(why) => undo(status, rollout, "on the whole fleet", &why),
            None => status.put_in_force(rollout.revision, Some(rollout.number), REPLACED),
        }
    }

    /// At a step. `is_running` says that the leader decides by it just now.
    pub fn check(&self, status: &mut Status, mut rollout: RolloutStatus, is_running: bool) {
        let position = rollout.steps.len().saturating_sub(1);
        let (Some(step), Some(reached)) = (self.steps().get(position), rollout.steps.last_mut()) else {
            return status.rollout = Some(rollout);
        };
        // A share of no nodes is taken again when there are some.
        if reached.up_to.is_none() {
            *reached = ReachedStep::new(step, self.trial);
        }
        let at = format!("step {} of {} ({})", position + 1, self.steps().len(), reached.describe());
        let is_empty = !self.trial.nodes.iter().any(|it| reached.selects(&it.node));
        if let Some(why) = self.fault(|node| rollout.selects(node)) {
            return undo(status, rollout, &format!("at {at}"), &why);
        }
        let (revision, kind) = (&rollout.revision, self.kind);
        if is_empty {
            let advice = match self.trial.nodes.is_empty() {
                true => format!("The controller asks {kind} about no node at all; see its flags"),
                false => "Label one, or change the step".into(),
            };
            rollout.message = format!("{revision} waits: {at} selects no node. {advice}");
            return store(status, RolloutStatus { since: None, ..rollout }, Reason::NoNodes);
        }
        let count = self.trial.nodes.iter().filter(|it| rollout.selects(&it.node)).count();
        let decides = format!("{revision} decides for {count} of {} nodes at {at}", self.trial.nodes.len());
        let Some(wait) = step.wait else {
            rollout.message = format!("{decides}, until `reeve policy promote {kind}`");
            return store(status, rollout, Reason::Paused);
        };
        rollout.message = format!("{decides}, for {}", humantime::format_duration(wait));
        if is_running {
            let since = parse_instant(rollout.since.get_or_insert_with(|| format_instant(self.now)));
            if since.is_some_and(|since| i128::from(self.now) - i128::from(since) >= wait.as_nanos() as i128) {
                return self.promote(status, rollout, false);
            }
        }
        store(status, rollout, Reason::Progressing);
    }

    fn steps(&self) -> &[Step] {
        self.spec.map_or(&[], |spec| &spec.steps)
    }

    fn max_failed(&self) -> Bound {
        self.spec.and_then(|spec| spec.max_failed).unwrap_or(DEFAULT_MAX_FAILED)
    }

    /// Why the revision must not decide about those nodes.
    fn fault(&self, decides: impl Fn(&Node) -> bool) -> Option<String> {
        self.trial.too_many_failures(&decides, self.max_failed()).or_else(|| self.trial.trips_the_guard(&decides))
    }
}

fn undo(status: &mut Status, rollout: RolloutStatus, place: &str, why: &str) {
    let message = format!("The rollout of {} is undone: {place} it {why}", rollout.revision);
    store(status, RolloutStatus { message, steps: Vec::new(), since: None, ..rollout }, Reason::Undone);
}

fn store(status: &mut Status, rollout: RolloutStatus, phase: Reason) {
    status.set_outcome(rollout.number, &format!("{phase:?}"));
    status.rollout = Some(RolloutStatus { phase, message: syntax::one_line(&rollout.message), ..rollout });
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;
    use reeve_engine::pairs;
    use serde_json::{Value, json};

    use super::*;
    use crate::policy::history::tests::{b_after_a, pinned};
    use crate::trial::NodeResult;

    const MINUTE: Instant = 60_000_000_000;

    /// Ten nodes that all change. `n0` and `n1` have the label `canary`.
    fn trial(edit: impl Fn(usize, &mut NodeResult)) -> TrialResult {
        let node = |number: usize| {
            let labels = pairs((number < 2).then_some(("canary", "")));
            let node = Node { name: format!("n{number}").into(), labels, ..Node::default() };
            let mut result = NodeResult { node, tried: true, changes: true, ..NodeResult::default() };
            edit(number, &mut result);
            result
        };
        TrialResult { nodes: (0..10).map(node).collect(), healthz: Some(Default::default()), ..TrialResult::default() }
    }

    fn failing_on(count: usize, in_force_too: usize) -> TrialResult {
        trial(|number, it| (it.error, it.fails_in_force) = ((number < count).then(String::new), number < in_force_too))
    }

    /// The phase after the start, and after a check at each of `minutes`. None once it is in force everywhere.
    fn phases(spec: Value, trial: &TrialResult, minutes: &[i64]) -> Vec<Option<Reason>> {
        let (spec, mut status) = ((!spec.is_null()).then(|| Rollout::parse(&spec).unwrap()), b_after_a());
        let at = |now| Progress { kind: Kind::Taints, spec: spec.as_ref(), trial, now };
        at(0).start(&mut status, RolloutStatus { revision: pinned("c"), ..RolloutStatus::default() });
        let mut phases = vec![status.rollout.as_ref().map(|it| it.phase)];
        for minute in minutes {
            let rollout = status.rollout.take().unwrap();
            at(minute * MINUTE).check(&mut status, rollout, true);
            phases.push(status.rollout.as_ref().map(|it| it.phase));
        }
        assert_eq!(status.current.unwrap().digest, if status.rollout.is_some() { "b" } else { "c" });
        phases
    }

    #[test]
    fn it_is_refused_only_if_it_fails_past_the_bound_and_more_than_the_revision_in_force() {
        assert_eq!(phases(Value::Null, &failing_on(5, 0), &[]), [None]);
        assert_eq!(phases(Value::Null, &failing_on(6, 5), &[]), [Some(Reason::Failing)]);
        assert_eq!(phases(Value::Null, &failing_on(6, 6), &[]), [None]);
        assert_eq!(phases(json!({"maxFailed": 0}), &failing_on(1, 0), &[]), [Some(Reason::Failing)]);
    }

    #[test]
    fn nodes_that_were_not_tried_count_towards_a_hold() {
        let tried = |count| trial(move |number, it| (it.changes, it.tried) = (number == 0, number < count));
        assert_eq!(phases(json!({"maxChanged": "10%"}), &tried(10), &[]), [None]);
        assert_eq!(phases(json!({"maxChanged": "10%"}), &tried(9), &[]), [Some(Reason::Held)]);
    }

    #[test]
    fn a_wait_counts_from_when_the_step_runs_and_an_empty_step_never_passes() {
        let (steps, fine) = (|selector| json!({"steps": [{"selector": selector, "wait": "10m"}]}), failing_on(0, 0));
        let waiting = Some(Reason::Progressing);
        assert_eq!(phases(steps("canary"), &fine, &[5, 14, 15]), [waiting, waiting, waiting, None]);
        assert_eq!(phases(steps("absent"), &fine, &[0, 99]), [Some(Reason::NoNodes); 3]);
    }

    #[test]
    fn it_is_undone_at_the_first_stage_whose_nodes_fail_or_trip_the_guard() {
        let (spec, undone) = (json!({"steps": [{"selector": "canary", "wait": "0s"}]}), Some(Reason::Undone));
        assert_eq!(phases(spec.clone(), &failing_on(2, 0), &[]), [undone]);
        let tainting = |before| trial(move |number, it| it.troubled = [number < before, true]);
        assert_eq!(phases(spec.clone(), &tainting(0), &[0]), [Some(Reason::Progressing), undone]);
        assert_eq!(phases(spec, &tainting(3), &[0]), [Some(Reason::Progressing), None], "it had tripped already");
        assert_eq!(phases(Value::Null, &tainting(0), &[]), [None], "without a rollout, the guard alone acts");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn shares_are_exact_and_nested(names in btree_set("[a-z]{1,8}", 1..60), small in 1..=100_u8, more in 0..100_u8) {
            let node = |name: &String| NodeResult { node: Node { name: name.as_str().into(), ..Node::default() }, ..NodeResult::default() };
            let trial = TrialResult { nodes: names.iter().map(node).collect(), ..TrialResult::default() };
            let share = |percent| ReachedStep::new(&Step { percent: Some(percent), ..Step::default() }, &trial);
            let (inner, outer) = (share(small), share((small + more).min(100)));
            let selected = Vec::from_iter(trial.nodes.iter().filter(|it| inner.selects(&it.node)));
            prop_assert_eq!(selected.len(), (names.len() * usize::from(small)).div_ceil(100));
            prop_assert!(selected.iter().all(|it| outer.selects(&it.node)));
        }
    }
}
