//! What holds for every input of the built-in components, and of the parsers around them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use reeve_engine::gpu_placement::{Gpu, Offer, Placement, Tenant};
use reeve_engine::lock_expiry::{Lock, OwnerState, Verdict};
use reeve_engine::log::Record;
use reeve_engine::pod_order::Candidate;
use reeve_engine::taints::{Agent, AgentState, Health};
use reeve_engine::{
    Decision, Engine, Kind, Limits, Module, Node, Policies, Revision, Text, cases, format_instant, gpu_placement,
    label_merge, lock_expiry, pairs, parse_instant, pod_order, syntax, taints,
};
use serde_json::json;

const SECOND: i64 = 1_000_000_000;

fn builtin(kind: Kind) -> Arc<Module> {
    static BUILTINS: LazyLock<Policies> =
        LazyLock::new(|| Policies::builtin(Engine::new(Limits::default()).unwrap(), Kind::ALL).unwrap());
    BUILTINS.in_force(kind).revision.unwrap().module.clone()
}

/// An answer has passed the host's checks, so each call also tests that the built-in keeps the contract.
fn decide<D: Decision>(settings: &[(&str, &str)], now: i64, input: &D) -> D::Answer {
    let settings = settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Revision::new(builtin(D::KIND), D::KIND, settings).unwrap().decide(now, input, &Default::default()).answer.unwrap()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_lock_is_held_for_exactly_as_long_as_the_policy_said(age in -900..900_i64, waiting: bool, readable: bool) {
        let owner = if waiting { OwnerState::Waiting } else { OwnerState::Unbound };
        let written = -age.abs() * SECOND;
        let stamped = readable.then_some(if age < 0 { i64::MAX } else { written });
        let lock = Lock { stamped, standing_since: written, owner, ..Lock::default() };
        let at = |now| decide(&[], now, &lock_expiry::Input { lock: lock.clone(), ..Default::default() });
        match at(0) {
            Verdict::Hold(left) => {
                prop_assert_eq!(at(left as i64), Verdict::Hold(0));
                prop_assert!(matches!(at(left as i64 + 1), Verdict::Expire(_)));
            }
            Verdict::Expire(_) => prop_assert!(age.abs() > 300 && !waiting),
        }
    }

    #[test]
    fn a_guest_finds_each_key_among_others_that_differ_from_it_at_any_place(keys in btree_set("a{0,20}[aé0]a{0,9}", 1..20)) {
        let (labels, copied) = (pairs(keys.iter().map(|key| (&**key, "v"))), keys.iter().map(|key| Text::from(&**key)));
        let node = Node { labels: labels.clone(), ..Node::default() };
        let input = label_merge::Input { node, cnr_labels: labels, copied: copied.collect() };
        prop_assert_eq!(decide(&[], 0, &input), label_merge::Change::default());
    }

    #[test]
    fn after_one_merge_the_node_has_won_others_labels_stay_and_nothing_is_left_to_do(
        node in btree_map("[a-f]", "[xy]?", 0..6), cnr in btree_map("[a-f]", "[xy]?", 0..6), copied in btree_set("[a-f]", 0..6),
    ) {
        let mut input = label_merge::Input {
            node: Node { labels: pairs(node.clone()), ..Node::default() },
            cnr_labels: pairs(cnr.clone()),
            copied: copied.iter().map(|key| Text::from(&**key)).collect(),
        };
        let change = decide(&[], 0, &input);
        let kept = input.cnr_labels.iter().filter(|(key, _)| !change.remove.contains(key));
        input.cnr_labels = pairs(kept.chain(change.set.iter()).cloned());
        let theirs = cnr.into_iter().filter(|(key, _)| !copied.contains(key));
        prop_assert_eq!(&input.cnr_labels, &pairs(theirs.chain(node)));
        input.copied = input.node.labels.iter().map(|(key, _)| key.clone()).collect();
        prop_assert_eq!(decide(&[], 0, &input), label_merge::Change::default());
    }

    #[test]
    fn the_sdk_makes_any_text_a_label_value_and_leaves_one_as_it_is(text in "[a-zA-Z0-9 ._/é-]{0,70}|\\PC*") {
        let value = reeve_policy::label_value(&text);
        prop_assert!(syntax::is_label_value(&value), "{:?}", value);
        prop_assert_eq!(value == text, syntax::is_label_value(&text));
    }

    #[test]
    fn a_taint_comes_only_past_a_grace_and_stays_until_all_agents_are_ready(agents in vec((any::<bool>(), -9..20_i64), 0..4)) {
        let state = |ready| if ready { AgentState::Ready } else { AgentState::NotFound };
        let agent = |&(ready, age): &(bool, i64)| Agent { name: "a".into(), state: state(ready), since: -age, grace: 10 };
        let health = Health { agents: agents.iter().map(agent).collect(), ..Health::default() };
        let mut input = taints::Input { health, ..Default::default() };
        prop_assert_eq!(!decide(&[], 0, &input).taints.is_empty(), agents.iter().any(|(ready, age)| !ready && *age > 10));
        input.current.push(taints::Taint { key: "node.kubernetes.io/unschedulable".into(), ..Default::default() });
        prop_assert_eq!(decide(&[], 0, &input).taints.is_empty(), agents.iter().all(|(ready, _)| *ready));
    }

    #[test]
    fn the_order_of_pods_does_not_depend_on_the_order_of_the_list(pods in vec((1..3_u64, any::<Option<bool>>(), any::<bool>()), 0..8)) {
        let mut candidates = Vec::from_iter(pods.iter().enumerate().map(|(uid, &(next_request, time, partly_served))| {
            let pod = reeve_engine::Pod { uid: uid.to_string().into(), ..Default::default() };
            Candidate { pod, next_request, assume_time: time.map(i64::from), partly_served, holds_node_lock: false }
        }));
        let mut rank_reversed = || {
            candidates.reverse();
            let ranking = decide(&[], 0, &pod_order::Input { request: 1, candidates: candidates.clone(), ..Default::default() });
            Vec::from_iter(ranking.iter().map(|position| candidates[*position as usize].pod.uid.clone()))
        };
        let ranking = rank_reversed();
        prop_assert_eq!(ranking.len(), pods.iter().filter(|pod| pod.0 == 1).count());
        prop_assert_eq!(ranking, rank_reversed());
    }

    #[test]
    fn a_pod_is_placed_whenever_it_fits_and_where_the_strategy_says(
        gpus in vec((0..20_u64, 0..24_u64, any::<bool>()), 0..6), request in 1..12_u64, spread: bool,
    ) {
        let gpus = Vec::from_iter((0..).zip(gpus).map(|(index, (total, memory, healthy))| {
            Gpu { index, total, healthy, tenants: vec![Tenant { memory, ..Tenant::default() }], extra: Default::default() }
        }));
        let rooms = gpus.iter().filter(|gpu| gpu.healthy).map(Gpu::room).filter(|room| *room >= request);
        let offers = vec![Offer { gpus: gpus.clone().into(), ..Offer::default() }];
        let strategy = [("strategy", if spread { "spread" } else { "binpack" })];
        let chosen = match &decide(&strategy, 0, &gpu_placement::Input { request, offers, ..Default::default() })[0] {
            Placement::Fits(choice) => Some(gpus[choice.gpus[0] as usize].room()),
            Placement::Refused(_) => None,
        };
        prop_assert_eq!(chosen, if spread { rooms.max() } else { rooms.min() });
    }

    #[test]
    fn times_and_durations_read_back_as_they_were_written(instant: i64, nanoseconds: u64, junk in "[0-9a-zM. -]{0,24}") {
        prop_assert_eq!(parse_instant(&format_instant(instant)), Some(instant));
        let duration = Duration::from_nanos(nanoseconds);
        prop_assert_eq!(syntax::duration(&humantime::format_duration(duration).to_string()), Ok(duration));
        // The host and the SDK agree on what a duration is.
        let as_setting = Revision::new(builtin(Kind::LockExpiry), Kind::LockExpiry, [("ttl".into(), junk.clone())].into());
        prop_assert_eq!(as_setting.is_ok(), syntax::duration(junk.trim()).is_ok());
    }

    #[test]
    fn any_recorded_text_survives_as_a_case(
        annotations in btree_map("\\PC{0,8}", "(?s).{0,12}|null|~|no|0x1F|1e3| a |- b|c: d", 0..4),
        labels in btree_map("[a-z]|null|true|1", "null|true|no|010|1e3|1[.]10|", 0..4),
    ) {
        let node = json!({"annotations": annotations, "labels": labels});
        let line = json!({
            "version": 1, "kind": "label-merge", "revision": "", "subject": "", "now": "2030-01-01T00:00:00Z", "fuel": 0,
            "settings": {}, "input": {"node": node}, "answer": {"set": labels},
        });
        let file = cases::save(Kind::LabelMerge, vec![Record::parse(line.to_string().as_bytes()).unwrap()]).unwrap();
        prop_assert!(cases::run(&builtin(Kind::LabelMerge), file.as_bytes(), &Default::default()).unwrap()[0].passed, "{file}");
        let read: BTreeMap<String, serde_json::Value> = reeve_engine::yaml::read(file.as_bytes()).unwrap();
        prop_assert_eq!(&read["cases"][0]["input"]["node"], &node);
    }

    #[test]
    fn a_damaged_case_file_is_run_or_refused_with_words(at: prop::sample::Index, removed in 0..9_usize, junk in "(?s).{0,4}") {
        let mut file = include_bytes!("../../../policies/taints/cases.yaml").to_vec();
        let start = at.index(file.len() - removed);
        file.splice(start..start + removed, junk.bytes());
        prop_assert!(cases::run(&builtin(Kind::Taints), &file, &Default::default()).map_or_else(|words| !words.is_empty(), |ran| !ran.is_empty()));
    }
}
