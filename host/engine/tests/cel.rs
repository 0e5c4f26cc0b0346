//! The component `builtin:cel`.

use std::sync::{Arc, LazyLock};

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use reeve_engine::facts::Fact;
use reeve_engine::{Builtin, Engine, Kind, Limits, Module, Policies, Revision, cases};
use serde_json::{Value, json};

static BUILTINS: LazyLock<(Policies, Arc<Module>)> = LazyLock::new(|| {
    let engine = Engine::new(Limits::default()).unwrap();
    let cel = engine.load(&Builtin::Cel.module()).unwrap();
    (Policies::builtin(engine, Kind::ALL).unwrap(), cel)
});

fn cel(kind: Kind, settings: &[(&str, &str)]) -> Result<Revision, String> {
    let settings = settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Revision::new(BUILTINS.1.clone(), kind, settings).map_err(|error| error.to_string())
}

fn answer(revision: &Revision, input: &Value) -> Result<Value, String> {
    let call = cases::evaluate(revision, cases::DEFAULT_NOW, input.to_string().as_bytes(), &[], 1.try_into().unwrap());
    call.unwrap().answer.map_err(|error| error.to_string())
}

fn is_like_the_built_in(kind: Kind, input: Value) -> Result<(), TestCaseError> {
    let builtin = BUILTINS.0.in_force(kind).revision.unwrap();
    prop_assert_eq!(answer(&cel(kind, &[]).unwrap(), &input).unwrap(), answer(&builtin, &input).unwrap());
    Ok(())
}

/// Whether `expression` holds for a cordoned node with one label.
fn holds(expression: &str) -> Result<bool, String> {
    let input = json!({"node": {"labels": {"a": "x"}}, "health": {"cordoned": true, "agents": [{"state": "ready", "since": "90s ago"}]}});
    answer(&cel(Kind::Taints, &[("taint", expression)])?, &input).map(|verdict| verdict["taints"] != json!([]))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..Config::default() })]

    #[test]
    fn with_no_settings_it_merges_like_the_built_in(
        node in btree_map("[a-f]", "[xy]?", 0..6), cnr in btree_map("[a-f]", "[xy]?", 0..6), copied in btree_set("[a-f]", 0..6),
    ) {
        is_like_the_built_in(Kind::LabelMerge, json!({"node": {"labels": node}, "cnr-labels": cnr, "copied": copied}))?;
    }

    #[test]
    fn with_no_settings_it_taints_like_the_built_in(agents in vec(("ready|not-ready|not-found", 0..20), 0..4), tainted: bool) {
        let agent = |(state, age): &(String, i32)| json!({"name": state, "state": state, "since": format!("{age}s ago"), "grace": "10s"});
        let current = Vec::from_iter(tainted.then(|| json!({"key": "node.kubernetes.io/unschedulable"})));
        is_like_the_built_in(Kind::Taints, json!({"health": {"agents": Value::from_iter(agents.iter().map(agent))}, "current": current}))?;
    }

    #[test]
    fn with_no_settings_it_expires_like_the_built_in(
        owner in "anonymous|unbound|waiting|done", stamped in prop::option::of("[1-9]m ago|6[01]m ago|in 1m"), since in "[1-9]m ago",
        key in "gpu|reeve.dev/gpu-lock", extra in btree_map("terminating", "true", 0..2),
    ) {
        is_like_the_built_in(Kind::LockExpiry, json!({"lock": {"owner": owner, "stamped": stamped, "standing-since": since, "key": key, "owner-pod": {"extra": extra}}}))?;
    }

    #[test]
    fn with_no_settings_it_places_like_binpack(gpus in vec((0..20, any::<bool>()), 0..5), request in 1..16) {
        let gpu = |(index, (used, healthy))| json!({"index": index, "total": 16, "healthy": healthy, "tenants": [{"memory": used}]});
        let offer = json!({"gpus": Value::from_iter(gpus.into_iter().enumerate().map(gpu))});
        let (builtin, input) = (BUILTINS.0.in_force(Kind::GpuPlacement).revision.unwrap(), json!({"request": request, "offers": [offer]}));
        let binpack = Revision::new(builtin.module.clone(), Kind::GpuPlacement, [("strategy".into(), "binpack".into())].into()).unwrap();
        prop_assert_eq!(answer(&cel(Kind::GpuPlacement, &[]).unwrap(), &input), answer(&binpack, &input));
    }

    #[test]
    fn with_no_settings_it_warns_like_the_built_in(tenants in vec((0..4, 0..4), 0..4)) {
        let tenant = |(share, used)| json!({"share": share, "used": used, "over-for": "1h"});
        is_like_the_built_in(Kind::GpuUsage, json!({"gpu": {"tenants": Value::from_iter(tenants.into_iter().map(tenant))}}))?;
    }

    #[test]
    fn no_expression_makes_it_trap(tokens in vec(r#"node|\.labels|health|\.agents|\.all\(a,|a|[(){}\[\]?:,.!+é-]|==|"a"|1|in|size\(|has\(|\n"#, 0..12)) {
        let outcome = holds(&tokens.concat());
        prop_assert!(!outcome.as_ref().is_err_and(|message| message.contains("trapped")), "{:?}", outcome);
    }

    #[test]
    fn labels_are_visited_in_the_order_of_their_keys(labels in btree_map("[a-z]", "x", 0..9), others in btree_map("[a-z]+", "x", 0..4)) {
        let rule = cel(Kind::LabelMerge, &[("copy", "false"), ("add", "{'keys': node.labels.map(key, key).join('')}")]).unwrap();
        let change = answer(&rule, &json!({"node": {"labels": labels, "annotations": others}})).unwrap();
        prop_assert_eq!(&change["set"]["keys"], &json!(String::from_iter(labels.into_keys())));
    }

    #[test]
    fn its_quantities_are_the_hosts(text in "[0-9]{1,3}(\\.5)?(m|[kMGTPE]|[KMGTPE]i|e2)?") {
        prop_assert_eq!(holds(&format!("quantity({text:?}) == {:e}", reeve_engine::syntax::quantity(&text).unwrap())), Ok(true));
    }
}

#[test]
fn a_flaw_is_refused_with_its_position() {
    let flawed = [
        ("health.cordoned &&", "taint, line 1, column 19: "),
        ("true &&\r\n  helth.cordoned", "line 2, column 3: unknown variable `helth`"),
        ("'é' == node.lables.a", "column 13: unknown field `lables`; there are name, labels"),
        ("node.taints.exists(t, t.kye == 'a')", "column 25: unknown field `kye`"),
        ("health.conditions.filter(c, true).exists(c, c.type == '')", "column 47: unknown field `type`"),
        ("node['capa' + 'city'] == {}", "not computed"),
        ("[1].all(t, true) && t", "unknown variable `t`"),
        ("node.name.startswith('a')", "column 11: unknown function `startswith`"),
        ("has(health.cordoned)", "has() is for maps"),
        ("node.name != 1", "a number is never equal to a string"),
        ("node.name.matches('[')", "matches"),
        ("duration('2h30') > duration('1s')", r#""2h30" is not like 90s"#),
        ("1.5 * (1 + 1) > 2", "put the int in double"),
        ("'yes'", "expected bool, but got a value of type string"),
        (" ", "taint is empty"),
        ("key == 'a'", "unknown variable `key`"),
        (&format!("{}true{}", "[".repeat(500), "]".repeat(500)), "taint: expression recursion limit"),
        (&format!("0{} > 1", "+1".repeat(2000)), "operations deep"),
        (&" 1".repeat(9000), "limit of 16 KiB"),
    ];
    for (expression, part) in flawed {
        let message = cel(Kind::Taints, &[("taint", expression)]).err().expect(expression);
        assert!(message.contains(part), "{message}");
    }
    assert!(cel(Kind::Taints, &[("copy", "true")]).err().unwrap().contains("copy is not for taints"));
    assert!(cel(Kind::LockExpiry, &[("ttl", "300")]).err().unwrap().contains("ttl must be a duration"));
    assert!(
        holds("node.labels.a").unwrap_err().contains("taint: expected true or false, but got a value of type string")
    );
}

#[test]
fn the_language_is_the_same_with_and_without_the_standard_library() {
    let true_ones = [
        "node.labels.a.startsWith('x') && 'ab'.endsWith('b') && 'abc'.contains('b') && !'a'.contains('b')",
        "node.labels['a'].matches('^[w-z]$') && labelValue('row 7') == 'row-7'",
        "now - health.agents[0].since == duration('90s') && duration('1.5m') == duration('1m30s')",
        "duration('2h') == duration('120m') && has(node.labels.a) && !has(node.labels.b)",
        "health.agents[0] in health.agents && health.agents.map(a, a.state) == ['ready'] && context.now == now",
        "node.labels[?'b'].orValue('y').upperAscii() == 'Y' && type(1) == int && optional.of(1).hasValue()",
        "node.labels.filter(key, true) == ['a']",
        "now.getHours('+02:00') == 2 && size(node.labels) == 1.0 && health.agents[0].since != null",
        "['1h 30m'].all(text, duration(text) == duration('90m')) && duration('-1s') < duration('0s')",
        "node == node && ['a'].all(strings, strings.startsWith('a')) && node.labels == {'a': 'x'} && {'a': 'x'} == node.labels",
        "[node.labels][0]['a'] == 'x' && 'a' in node.labels && size(node.labels) == 1 && dyn(node.labels).a == 'x'",
        &format!("0{} == 38", "+1".repeat(38)),
        &format!("{}true{}", "[1].all(a, ".repeat(10), ")".repeat(10)),
    ];
    for expression in true_ones {
        assert_eq!(
            [holds(expression), holds(&format!("size('') == 0 && {expression}"))],
            [Ok(true), Ok(true)],
            "{expression}"
        );
    }
}

#[test]
fn only_the_facts_that_a_rule_can_read_are_required() {
    let rules: [(_, _, _, &[Fact]); _] = [
        (Kind::LabelMerge, "copy", "key in node.labels && value != 'taints'", &[]),
        (Kind::LabelMerge, "add", "{'a': string(node['capacity'].cpu)}", &[Fact::Node]),
        (Kind::Taints, "taint", "size(cnr.spec.taints) + size(cnr.status.resources.capacity) > 0", &[Fact::Cnr]),
        (Kind::Taints, "taint", "[node].exists(n, size(n.taints) > 0)", &[Fact::Node]),
        (Kind::LockExpiry, "ttl", "has(node.allocatable.cpu) ? duration('1m') : duration('2m')", &[Fact::Node]),
        (Kind::GpuPlacement, "allow", "pod.labels == node.labels && size(gpu.tenants) < 2", &[]),
        (Kind::GpuUsage, "warn", "gpu.model == ''", &[Fact::Gpu]),
        (Kind::GpuPlacement, "allow", "links.all(l, l.nvlinks > 0)", &[Fact::Links]),
        (Kind::GpuPlacement, "allow", "free.cpu > resources.cpu * double(count)", &[Fact::Free]),
        (Kind::GpuPlacement, "allow", "mix.all(s, s.selects_node)", &[Fact::Mix, Fact::Excluded]),
        (Kind::GpuPlacement, "allow", "gpu.tenants.all(t, t.annotations == {})", &[Fact::Tenants]),
        (Kind::GpuPlacement, "allow", "gpu.tenants.filter(t, true).all(t, t.labels == {})", &[Fact::Tenants]),
    ];
    for (kind, setting, rule, facts) in rules {
        // Placement reads the GPUs' models for any rule, and that fact needs no watch.
        let is_free = |fact: &&Fact| kind == Kind::GpuPlacement && **fact == Fact::Gpu;
        let reads = cel(kind, &[(setting, rule)]).unwrap().reads.clone();
        assert!(reads.iter().filter(|fact| !is_free(fact)).eq(facts), "{rule}: {reads:?}");
    }
}

#[test]
fn a_rule_that_reads_the_time_is_asked_again() {
    let again =
        |rule| answer(&cel(Kind::Taints, &[("taint", rule)]).unwrap(), &json!({})).unwrap()["ask-again-after"].clone();
    assert_eq!([again("now.getHours() < 6"), again("'now' in node.labels")], [json!("15s"), Value::Null]);
}
