//! A simulated leader and fleet around [`next`].

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use reeve_engine::{Node, Revision, pairs};
use serde_json::{Value, json};

use super::*;
use crate::policy::Spec;
use crate::policy::follow::Unloadable;
use crate::policy::spec::{MAX_REVISION, stored_size};
use crate::trial::{NodeResult, rank};

const KIND: Kind = Kind::LockExpiry;
const MINUTE: Instant = 60_000_000_000;

/// The setting `ttl` names a revision: `soon` does not load, `trap` fails on each node, and the rest work.
struct Fleet {
    policy: Policy,
    /// Those with a number below 2 have the label `canary`.
    nodes: BTreeSet<usize>,
    now: Instant,
    leader: HostState,
    leader_started: Instant,
    /// The `ttl` of each revision whose source is down.
    unavailable: BTreeSet<String>,
    trials_can_run: bool,
    /// The `ttl` of each revision that has been in force everywhere.
    once_in_force: BTreeSet<String>,
    edit_trial: fn(usize, &mut NodeResult),
}

fn pinned(spec: &Spec) -> PinnedRevision {
    let settings = spec.settings().unwrap();
    let info = RevisionInfo { id: Revision::id_of("module", &settings), settings, ..RevisionInfo::default() };
    PinnedRevision { info, digest: "module".into(), source: spec.source.clone(), ..PinnedRevision::default() }
}

fn ttl(revision: &PinnedRevision) -> &str {
    revision.info.settings.get("ttl").map_or("default", String::as_str)
}

fn spec(ttl: &str, rollout: Value) -> Spec {
    let source = ModuleSource::ConfigMap { name: "module".into(), key: String::new() };
    Spec {
        source,
        settings: [("ttl".into(), ttl.into())].into(),
        rollout: Some(rollout).filter(Value::is_object),
        suspend: None,
    }
}

fn canary_for(wait: &str) -> Value {
    json!({"steps": [{"selector": "canary", "wait": wait}]})
}

impl Fleet {
    /// Ten nodes, with `1m` in force.
    fn new() -> Self {
        let (policy, leader, unavailable) = Default::default();
        let mut fleet = Self {
            policy,
            nodes: (0..10).collect(),
            now: 0,
            leader_started: 0,
            leader,
            unavailable,
            trials_can_run: true,
            once_in_force: ["default".into()].into(),
            edit_trial: |_, _| {},
        };
        assert_eq!(fleet.apply("1m", Value::Null), Reason::Running);
        fleet
    }

    fn node(number: usize) -> Node {
        Node {
            name: format!("n{number}").into(),
            labels: pairs((number < 2).then_some(("canary", ""))),
            ..Node::default()
        }
    }

    fn load(&self, revision: &PinnedRevision) -> Result<()> {
        match ttl(revision) {
            "soon" => Err(Error::Refused("ttl is no duration".into())),
            ttl if self.unavailable.contains(ttl) => Err(Error::Unavailable("the registry is down".into())),
            _ => Ok(()),
        }
    }

    fn trial(&self, candidate: &PinnedRevision) -> Result<Arc<TrialResult>> {
        self.load(candidate)?;
        let result = |&number: &usize| {
            let error = (ttl(candidate) == "trap").then(|| "it trapped".into());
            let mut result =
                NodeResult { node: Self::node(number), tried: true, changes: true, error, ..NodeResult::default() };
            (self.edit_trial)(number, &mut result);
            result
        };
        let mut nodes = Vec::from_iter(self.nodes.iter().map(result));
        nodes.sort_by_key(|result| rank(&result.node.name));
        let trial = TrialResult { nodes, healthz: Some(Default::default()), ..TrialResult::default() };
        self.trials_can_run.then(|| trial.into()).ok_or(Error::Unavailable("a list failed".into()))
    }

    /// One pass of the leader's loop.
    fn next_status(&self) -> Status {
        let builtin = Some(pinned(&spec("default", Value::Null)));
        let uptime = Duration::from_nanos(self.now.abs_diff(self.leader_started));
        let mut seen =
            Observation { leader: HostState { uptime, ..self.leader.clone() }, builtin, ..Observation::default() };
        for _ in 0..8 {
            match next(KIND, &self.policy, &seen, self.now) {
                Ok(status) => return serde_json::from_value(json!(status)).unwrap(),
                Err(Need::Spec) => {
                    let revision = pinned(&self.policy.spec);
                    seen.spec = Some(self.load(&revision).map(|()| (revision, Attribution::default())));
                }
                Err(Need::Target(target)) => seen.target = Some(self.load(&target)),
                Err(Need::Trial { candidate, .. }) => seen.trials.push((*candidate.clone(), self.trial(&candidate))),
            }
        }
        panic!("`next` asks for ever")
    }

    /// The leader loads what the status names, as each host does.
    fn follow(&mut self) {
        self.once_in_force.extend(self.policy.status.current.iter().map(|current| ttl(current).into()));
        let (status, is_active) = (&self.policy.status, !self.policy.spec.is_suspended());
        let (current, step) = (status.current.as_ref().filter(|_| is_active), status.at_a_step().filter(|_| is_active));
        let failed =
            current.into_iter().chain(step.map(|step| &step.revision)).find(|revision| self.load(revision).is_err());
        self.leader = HostState {
            origin: Origin::PolicyObject,
            revision: current.filter(|current| self.load(current).is_ok()).map(|current| current.info.clone()),
            canary: step.filter(|step| self.load(&step.revision).is_ok()).map(|step| step.revision.id_here(KIND)),
            canary_nodes: step.map(Rollout::nodes),
            uptime: Duration::ZERO,
            unloadable: failed.map(|failed| Unloadable {
                revision: failed.clone(),
                why: "it is down".into(),
                is_untrusted: false,
            }),
        };
    }

    /// Runs the leader until the status stays as it is. Returns the reason of `Ready`.
    fn settle(&mut self) -> Reason {
        for _ in 0..20 {
            self.follow();
            let status = self.next_status();
            if status == self.policy.status {
                return Reason::of(self.policy.condition(READY).unwrap());
            }
            self.policy.status = status;
        }
        panic!("the status never settles: {:#?}", self.policy.status)
    }

    fn write_spec(&mut self, spec: Spec) {
        self.policy.generation += i64::from(spec != self.policy.spec);
        self.policy.spec = spec;
    }

    fn apply(&mut self, ttl: &str, rollout: Value) -> Reason {
        self.write_spec(spec(ttl, rollout));
        self.settle()
    }

    fn write_request(&mut self, action: Action, to: Option<u32>) {
        self.policy.status.request =
            Some(Request { action, to, generation: self.policy.generation, ..Request::default() });
    }

    fn request(&mut self, action: Action) -> Reason {
        self.write_request(action, None);
        self.settle()
    }

    fn after(&mut self, minutes: i64) -> Reason {
        self.now += minutes * MINUTE;
        self.settle()
    }

    fn in_force(&self) -> &str {
        ttl(self.policy.status.current.as_ref().unwrap())
    }

    fn canaries(&self) -> BTreeSet<usize> {
        let is_selected = |number: &usize| {
            self.policy.status.rollout.as_ref().is_some_and(|rollout| rollout.selects(&Self::node(*number)))
        };
        self.nodes.iter().copied().filter(is_selected).collect()
    }
}

#[test]
fn a_rollback_sets_a_spec_aside_that_never_went_in_force_and_keeps_the_revision_that_did() {
    let stopped =
        [("soon", Value::Null), ("trap", Value::Null), ("3m", json!({"maxChanged": 1})), ("3m", canary_for("1h"))];
    for (ttl, rollout) in stopped {
        let mut fleet = Fleet::new();
        fleet.apply("2m", Value::Null);
        fleet.apply(ttl, rollout);
        assert_eq!((fleet.request(Action::Rollback), fleet.in_force()), (Reason::RolledBack, "2m"), "{ttl}");
    }
}

#[test]
fn a_second_rollback_returns_to_the_spec() {
    let mut fleet = Fleet::new();
    fleet.apply("2m", Value::Null);
    assert_eq!((fleet.request(Action::Rollback), fleet.in_force()), (Reason::RolledBack, "1m"));
    assert_eq!((fleet.request(Action::Rollback), fleet.in_force()), (Reason::Running, "2m"));
}

#[test]
fn a_rollback_skips_the_trial_and_the_steps_only_for_a_revision_that_was_in_force_everywhere() {
    let mut fleet = Fleet { edit_trial: |_, node| node.takes_away = true, ..Fleet::new() };
    assert_eq!([fleet.apply("2m", Value::Null), fleet.apply("3m", canary_for("10m"))], [Reason::Held; 2]);
    let roll_back_to = |fleet: &mut Fleet, number| {
        fleet.write_request(Action::Rollback, Some(number));
        (fleet.settle(), fleet.in_force().to_owned())
    };
    assert_eq!(roll_back_to(&mut fleet, 3), (Reason::Held, "1m".into()));
    assert_eq!((fleet.request(Action::Rollback), fleet.in_force()), (Reason::RolledBack, "1m"));
    assert_eq!(roll_back_to(&mut fleet, 3), (Reason::Held, "1m".into()));
    assert_eq!([fleet.request(Action::Promote), fleet.after(10)], [Reason::Progressing, Reason::RolledBack]);
    for (number, ttl) in [(1, "default"), (2, "1m"), (3, "2m")] {
        assert_eq!(roll_back_to(&mut fleet, number), (Reason::RolledBack, ttl.into()));
    }
    assert_eq!(roll_back_to(&mut fleet, 4), (Reason::Held, "2m".into()));
    assert_eq!([fleet.request(Action::Promote), fleet.after(10)], [Reason::Progressing, Reason::Running]);
}

#[test]
fn a_percent_is_of_the_nodes_that_exist() {
    let mut fleet = Fleet::new();
    fleet.apply("2m", json!({"steps": [{"percent": 10}]}));
    fleet.nodes = &fleet.nodes - &fleet.canaries();
    assert_eq!((fleet.settle(), fleet.nodes.len(), fleet.canaries().len()), (Reason::Paused, 9, 1));
}

#[test]
fn a_step_passes_after_its_wait_unless_it_selects_no_node() {
    let mut fleet = Fleet::new();
    fleet.apply("2m", canary_for("10m"));
    assert_eq!([fleet.after(9), fleet.after(1)], [Reason::Progressing, Reason::Running]);
    fleet.nodes.retain(|number| *number > 1);
    assert_eq!([fleet.apply("3m", canary_for("10m")), fleet.after(99)], [Reason::NoNodes; 2]);
}

#[test]
fn the_timed_steps_of_a_fix_pass_while_the_revision_in_force_does_not_load() {
    let mut fleet = Fleet::new();
    fleet.unavailable.insert("1m".into());
    assert_eq!(fleet.apply("2m", canary_for("10m")), Reason::Progressing);
    assert_eq!((fleet.after(10), fleet.in_force()), (Reason::Running, "2m"));
}

#[test]
fn time_in_which_the_revision_of_a_step_is_not_loaded_does_not_count() {
    let mut fleet = Fleet::new();
    fleet.apply("2m", canary_for("10m"));
    fleet.unavailable.insert("2m".into());
    assert_eq!([fleet.after(1), fleet.after(60)], [Reason::Unavailable; 2]);
    fleet.unavailable.clear();
    assert_eq!(
        [fleet.after(0), fleet.after(9), fleet.after(1)],
        [Reason::Progressing, Reason::Progressing, Reason::Running]
    );
}

#[test]
fn time_with_no_controller_does_not_count() {
    let mut fleet = Fleet::new();
    fleet.apply("2m", canary_for("10m"));
    (fleet.now, fleet.leader_started) = (60 * MINUTE, 60 * MINUTE);
    assert_eq!([fleet.after(9), fleet.after(1)], [Reason::Progressing, Reason::Running]);
}

#[test]
fn a_rollback_keeps_the_revision_in_force_while_a_source_that_changed_in_place_cannot_be_tried() {
    let mut fleet = Fleet::new();
    fleet.apply("2m", Value::Null);
    // As when a ConfigMap is edited: the spec loads as another revision, under the same generation.
    fleet.policy.spec = spec("3m", Value::Null);
    fleet.policy.status.spec_digest = Some(fleet.policy.spec.digest());
    fleet.trials_can_run = false;
    assert_eq!(fleet.settle(), Reason::Unavailable);
    assert_eq!((fleet.request(Action::Rollback), fleet.in_force()), (Reason::RolledBack, "2m"));
}

#[test]
fn a_trial_that_cannot_run_is_reported_and_repeated() {
    let mut fleet = Fleet::new();
    fleet.trials_can_run = false;
    assert_eq!((fleet.apply("2m", Value::Null), fleet.in_force()), (Reason::Unavailable, "1m"));
    assert!(fleet.policy.problem().unwrap().contains("cannot run: a list failed"));
    fleet.trials_can_run = true;
    assert_eq!((fleet.settle(), fleet.in_force()), (Reason::Running, "2m"));
}

#[test]
fn settings_past_the_limit_are_refused_and_the_status_stays_within_what_etcd_stores() {
    // The API server stores each `<` as six bytes.
    for (letter, bytes) in [("a", 1), ("<", 6)] {
        let mut fleet = Fleet::new();
        let large = |number: usize, size: usize| format!("{number}{}", letter.repeat(size / bytes));
        for number in 0..12 {
            let rollout = if number < 11 { Value::Null } else { canary_for("1h") };
            assert_ne!(fleet.apply(&large(number, MAX_REVISION - 200), rollout), Reason::Refused);
            assert!(stored_size(&(&fleet.policy.spec, &fleet.policy.status)) < 1 << 20);
        }
        assert_eq!(fleet.apply(&large(0, MAX_REVISION), Value::Null), Reason::Refused);
    }
}

#[test]
fn a_revision_fails_only_past_the_bound_and_if_the_revision_in_force_does_better() {
    let reason = |rollout, edit_trial| Fleet { edit_trial, ..Fleet::new() }.apply("trap", rollout);
    assert_eq!(reason(Value::Null, |number, node| drop(node.error.take_if(|_| number >= 5))), Reason::Running);
    assert_eq!(reason(Value::Null, |number, node| node.fails_in_force = number > 0), Reason::Failing);
    assert_eq!(reason(Value::Null, |_, node| node.fails_in_force = true), Reason::Running);
    assert_eq!(
        reason(json!({"maxFailed": 0}), |number, node| drop(node.error.take_if(|_| number > 0))),
        Reason::Failing
    );
    assert_eq!(reason(canary_for("1h"), |number, node| drop(node.error.take_if(|_| number > 1))), Reason::Undone);
}

#[test]
fn nodes_that_were_not_tried_count_toward_a_hold() {
    let reason = |edit_trial| Fleet { edit_trial, ..Fleet::new() }.apply("2m", json!({"maxChanged": "10%"}));
    assert_eq!(reason(|number, node| node.changes = number == 0), Reason::Running);
    assert_eq!(reason(|number, node| (node.changes, node.tried) = (number == 0, number < 9)), Reason::Held);
}

#[test]
fn with_no_bound_a_loss_is_held_on_more_than_a_tenth_of_the_nodes_and_more_than_two() {
    let reason = |nodes, rollout, edit_trial| {
        Fleet { nodes: (0..nodes).collect(), edit_trial, ..Fleet::new() }.apply("2m", rollout)
    };
    let [on_two, on_three]: [fn(usize, &mut NodeResult); 2] =
        [|number, node| node.takes_away = number < 2, |number, node| node.takes_away = number < 3];
    assert_eq!(reason(2, Value::Null, on_two), Reason::Running);
    assert_eq!(reason(29, Value::Null, on_three), Reason::Held);
    assert_eq!(reason(30, Value::Null, on_three), Reason::Running);
    assert_eq!(reason(3, canary_for("1h"), on_three), Reason::Held);
    assert_eq!(reason(3, json!({"maxChanged": "100%"}), on_three), Reason::Running);
    let slow = |number, node: &mut NodeResult| (node.tried, node.takes_away) = (number < 2, number < 1);
    assert_eq!(reason(30, Value::Null, slow), Reason::Held);
}

#[test]
fn with_no_bound_a_new_error_is_held_on_more_than_a_tenth_of_the_nodes() {
    let edit_trial = |number, node: &mut NodeResult| {
        (node.changes, node.new_error) = (false, (number == 0).then(|| "no such key".into()));
    };
    let reason =
        |nodes, rollout| Fleet { nodes: (0..nodes).collect(), edit_trial, ..Fleet::new() }.apply("2m", rollout);
    assert_eq!([1, 9, 10].map(|nodes| reason(nodes, Value::Null)), [Reason::Held, Reason::Held, Reason::Running]);
    assert_eq!(reason(9, json!({"maxChanged": 1})), Reason::Running);
}

#[test]
fn a_rollout_is_undone_when_it_would_trip_the_disruption_guard() {
    let reasons = |rollout, edit_trial| {
        let mut fleet = Fleet { edit_trial, ..Fleet::new() };
        [fleet.apply("2m", rollout), fleet.after(1)]
    };
    let from_healthy = |_, node: &mut NodeResult| node.troubled = [false, true];
    assert_eq!(reasons(canary_for("1m"), from_healthy), [Reason::Progressing, Reason::Undone]);
    assert_eq!(reasons(Value::Null, from_healthy), [Reason::Running; 2], "without a rollout, the guard alone acts");
    let from_tripped = |number, node: &mut NodeResult| node.troubled = [number < 3, true];
    assert_eq!(reasons(canary_for("1m"), from_tripped), [Reason::Progressing, Reason::Running]);
}

#[derive(Clone, Debug)]
enum Event {
    Apply(&'static str, Value),
    Request(Action, Option<u32>),
    Suspend(bool),
    /// The node leaves, or joins.
    Node(usize),
    /// The source of a revision goes down, or comes back.
    Source(&'static str),
    /// Trials stop working, or work again.
    Trials,
    /// The new leader has loaded nothing yet.
    NewLeader,
    Minutes(i64),
}

fn event() -> impl Strategy<Value = Event> {
    let ttl = || prop::sample::select(vec!["1m", "2m", "3m", "4m", "soon", "trap"]);
    let rollout = prop::sample::select(vec![
        Value::Null,
        canary_for("5m"),
        json!({"maxChanged": 2, "steps": [{"percent": 30}]}),
        json!({"steps": [{"percent": 10, "wait": "5m"}, {"percent": 50, "wait": "5m"}]}),
        json!({"maxChange": 2}),
    ]);
    let action = prop::sample::select(vec![Action::Promote, Action::PromoteAll, Action::Rollback]);
    prop_oneof![
        4 => (ttl(), rollout).prop_map(|(ttl, rollout)| Event::Apply(ttl, rollout)),
        4 => (action, prop::option::weighted(0.3, 1..8_u32)).prop_map(|(action, to)| Event::Request(action, to)),
        1 => prop::bool::weighted(0.3).prop_map(Event::Suspend),
        2 => (0..12_usize).prop_map(Event::Node),
        1 => ttl().prop_map(Event::Source),
        1 => Just(Event::Trials),
        1 => Just(Event::NewLeader),
        3 => (1..7_i64).prop_map(Event::Minutes),
    ]
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, member: T) {
    if !set.remove(&member) {
        set.insert(member);
    }
}

impl Fleet {
    fn undergo(&mut self, event: Event) {
        match event {
            Event::Apply(ttl, rollout) => {
                self.write_spec(Spec { suspend: self.policy.spec.suspend, ..spec(ttl, rollout) })
            }
            Event::Request(action, to) => self.write_request(action, to),
            Event::Suspend(suspend) => self.write_spec(Spec { suspend: Some(suspend), ..self.policy.spec.clone() }),
            // One node stays, so that a revision which traps has a node to fail on.
            Event::Node(number) if number != 5 => toggle(&mut self.nodes, number),
            Event::Node(_) => {}
            Event::Source(ttl) => toggle(&mut self.unavailable, ttl.into()),
            Event::Trials => self.trials_can_run ^= true,
            Event::NewLeader => (self.leader, self.leader_started) = (HostState::default(), self.now),
            Event::Minutes(minutes) => self.now += minutes * MINUTE,
        }
    }

    /// What must hold between each status and the next.
    fn check_change(&self, after: &Status) {
        let (before, current) = (self.policy.observed(), after.current.as_ref().unwrap());
        let request =
            before.request.as_ref().filter(|request| !request.answered).map(|request| (request.action, request.to));
        assert!(
            !["soon", "trap"].contains(&ttl(current))
                && after.at_a_step().is_none_or(|step| ttl(&step.revision) != "trap")
        );
        assert!(after.request.as_ref().is_none_or(|request| request.answered) && after.condition(READY).is_some());
        assert!(after.history.len() <= 10 && after.history.is_sorted_by(|one, other| one.number < other.number));
        let in_force = after.history.iter().filter(|entry| entry.outcome == "InForce");
        assert!(in_force.map(|entry| &entry.revision).eq([current]), "{:#?}", after.history);

        if before.current != after.current {
            assert!(self.load(current).is_ok());
            if let Some((Action::Rollback, to)) = request {
                assert!(to.is_some() || matches!(before.spec_state(), SpecState::InForce | SpecState::SetAside));
                let has_steps = self.policy.spec.rollout().ok().flatten().is_some_and(|spec| !spec.steps.is_empty());
                assert!(self.once_in_force.contains(ttl(current)) || !has_steps && self.trials_can_run);
                return;
            }
            let rolling_out = before.rollout.as_ref().filter(|_| before.is_rolled_back());
            let wanted = rolling_out.map_or(pinned(&self.policy.spec), |rollout| rollout.revision.clone());
            assert_eq!((current, &after.previous), (&wanted, &before.current));
        }
        // A revision leaves a step only when it is promoted, or has decided on the leader for the whole wait.
        let Some(step) = before.at_a_step().filter(|_| request.is_none()) else { return };
        if before.current != after.current || after.at_a_step().is_some_and(|next| next.steps.len() > step.steps.len())
        {
            assert!(self.leader.canary.is_some() && !self.policy.spec.is_suspended());
            assert!(self.now - parse_instant(step.since.as_ref().unwrap()).unwrap() >= 5 * MINUTE);
            assert!(self.now - self.leader_started >= 5 * MINUTE);
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// Each event is followed by up to two passes of the leader, so events also meet a status that has not settled.
    #[test]
    fn any_history_keeps_the_rules_and_settles(events in vec((event(), 0..3), 0..40)) {
        let mut fleet = Fleet::new();
        for (event, passes) in events {
            fleet.undergo(event);
            for _ in 0..passes {
                let status = fleet.next_status();
                fleet.check_change(&status);
                fleet.policy.status = status;
                fleet.follow();
            }
        }
        fleet.settle();

        (fleet.unavailable, fleet.trials_can_run) = (BTreeSet::new(), true);
        fleet.undergo(Event::Suspend(false));
        prop_assert!(![Reason::Loading, Reason::Unavailable, Reason::Suspended].contains(&fleet.settle()));
        if let Some(percent) = fleet.policy.status.at_a_step().and_then(|rollout| rollout.steps.last()?.percent) {
            prop_assert_eq!(fleet.canaries().len(), (fleet.nodes.len() * usize::from(percent)).div_ceil(100));
        }
        fleet.apply("9m", json!({"steps": [{"percent": 10, "wait": "5m"}]}));
        prop_assert_eq!((fleet.after(5), fleet.in_force()), (Reason::Running, "9m"));
    }
}
