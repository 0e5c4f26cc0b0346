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
    fn with_no_settings_it_preempts_like_the_built_in(gpus in vec(vec((0..4, 1..9), 0..4), 0..3), request in 1..16) {
        let tenant = |(priority, memory)| json!({"pod": {"priority": priority}, "memory": memory});
        let gpu = |(index, tenants): (_, Vec<_>)| json!({"index": index, "total": 16, "tenants": Value::from_iter(tenants.into_iter().map(tenant))});
        is_like_the_built_in(Kind::GpuPreemption, json!({"pod": {"priority": 3}, "request": request, "gpus": Value::from_iter(gpus.into_iter().enumerate().map(gpu))}))?;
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
    fn its_quantities_are_the_hosts(text in "[0-9]{1,3}(\\.[0-9]{1,2})?(m|[kMGTPE]|[KMGTP]i|e2)?") {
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
        ("node.name != 1", "type string is never equal to one of type int"),
        ("node.labels['gpus'] == 16", "column 21: a value of type string is never equal"),
        ("node.labels[?'gpus'].orValue('') in [8, 16]", "never equal"),
        ("node.labels.exists(k, v, v > 1)", "`>` does not take (string, int)"),
        ("health.agents.exists(a, a.since > duration('1m'))", "(timestamp, duration)"),
        ("node.labels.a", "expected bool, but got a value of type string"),
        ("agent_down && node.name.size('a') > 0", "there is size(string), "),
        ("agent_down && now > timestamp('2026-13-01T00:00:00Z')", "is not like 2026-"),
        ("agent_down && now.getHours('Mars/Base') > 6", "column 28: getHours: \"Mars/Base\" is no time zone"),
        ("agent_down && size(node.name) / 0 > 1", "division by zero"),
        ("agent_down && cidr(node.name).containsIP('10.0.0')", "is not an IP address"),
        ("node.name.matches('(?=a)')", "no look-ahead"),
        ("node.name.matches('[')", "matches"),
        ("duration('2h30') > duration('1s')", r#""2h30" is not like 90s"#),
        ("1.5 * (1 + 1) > 2", "convert one"),
        ("'yes'", "expected bool, but got a value of type string"),
        (" ", "taint is empty"),
        ("key == 'a'", "unknown variable `key`"),
        (&format!("{}true{}", "[".repeat(500), "]".repeat(500)), "limit of 64 levels"),
        (&format!("{}true", "!".repeat(9000)), "limit of 64 levels"),
        (&format!("node{}", ".a".repeat(7000)), "limit of 64 levels"),
        (&format!("{}true", "true?true:".repeat(1500)), "limit of 64 levels"),
        (&format!("node.name.matches('{}{}')", "(".repeat(3000), ")".repeat(3000)), "no regular expression"),
        (&format!("0{} > 1", "+1".repeat(2000)), "limit of 64 levels"),
        (&" 1".repeat(9000), "limit of 16 KiB"),
    ];
    for (expression, part) in flawed {
        let message = cel(Kind::Taints, &[("taint", expression)]).err().expect(expression);
        assert!(message.contains(part), "{message}");
    }
    assert!(cel(Kind::Taints, &[("copy", "true")]).err().unwrap().contains("copy is not for taints"));
    assert!(cel(Kind::LockExpiry, &[("ttl", "300")]).err().unwrap().contains("ttl must be a duration"));
    assert!(
        holds("dyn(node.labels.a)")
            .unwrap_err()
            .contains("taint: expected true or false, but got a value of type string")
    );
}

#[test]
fn expressions_mean_what_they_do_in_kubernetes() {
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
        "timestamp('2026-01-01T23:00:00-05:00').getHours() == 4 && timestamp(0).getHours('Asia/Tokyo') == 9",
        "quantity('4.1M') >= quantity('4100k') && quantity('9007199254740993') != quantity('9007199254740992')",
        "4.1e6 == quantity('4.1M') && 2048.0 / quantity('1Ki') == 2.0 && quantity(0.5) == quantity('500m')",
        "health.conditions.map(c, 1.5).sum() + 1.0 == 1.0 && health.conditions.map(c, now - now).sum() == duration('0s')",
        "[3, 1, 2, 1].distinct().sort() == [1, 2, 3] && ['bb', 'a', 'cc'].sortBy(it, -size(it)) == ['bb', 'cc', 'a']",
        "[[1], [2, 3]].flatten().reverse().slice(1, 3) == [2, 1] && [[[1]]].flatten(2) == [1] && lists.range(2) == [0, 1]",
        &format!("0{} == 60", "+1".repeat(60)),
        &format!("{}true{}", "[1].all(a, ".repeat(60), ")".repeat(60)),
        &format!("{}true{}", "dyn(".repeat(60), ")".repeat(60)),
        &format!("{}true", "false || ".repeat(1000)),
        &format!("{}node.name.matches('{}x?{}'){}", "dyn(".repeat(60), "(".repeat(45), ")".repeat(45), ")".repeat(60)),
    ];
    for expression in true_ones {
        assert_eq!(holds(expression), Ok(true), "{expression}");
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
        (Kind::Taints, "taint", "[node, 1].exists(n, size(n.taints) > 0)", &[Fact::Node]),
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

fn with_rules(kind: Kind, variables: Value, rules: Value) -> Result<Revision, String> {
    cel(kind, &[("variables", &variables.to_string()), ("rules", &rules.to_string())])
}

#[test]
fn each_rule_that_applies_must_allow_and_the_scores_combine_by_weight() {
    let variables = json!([
        {"name": "pool", "expression": "node.labels[?'pool'].orValue('')"},
        {"name": "is_batch", "expression": "variables.pool == 'batch'"},
        {"name": "never_read", "expression": "node.labels['absent']"},
    ]);
    let rules = json!([
        {"name": "small", "when": "variables.is_batch", "allow": "request <= 4", "reason": "batch nodes take up to 4"},
        {"name": "closed", "when": "variables.pool == 'closed'", "allow": false, "reasonExpression": "node.name + ' is closed'"},
        {"name": "base", "score": 2},
        {"name": "second", "when": "gpu.index == 1", "score": "10", "weight": 3},
    ]);
    let revision = with_rules(Kind::GpuPlacement, variables, rules).unwrap();
    let gpus = json!([{"index": 0, "total": 16}, {"index": 1, "total": 16}]);
    let offer = |pool| json!({"node": {"name": pool, "labels": {"pool": pool}}, "gpus": gpus});
    let answers =
        answer(&revision, &json!({"request": 8, "offers": (["batch", "closed", "other"].map(offer))})).unwrap();
    assert_eq!(
        [&answers[0]["refused"], &answers[1]["refused"]],
        ["Rule small: batch nodes take up to 4", "Rule closed: closed is closed"]
    );
    assert_eq!([&answers[2]["fits"]["gpu"], &answers[2]["fits"]["score"]], [1.0, 8.0], "{answers}");
}

#[test]
fn a_flaw_in_a_rule_or_a_variable_is_refused_with_its_name() {
    let variable = |name, expression| json!({"name": name, "expression": expression});
    let chain = (0..40).map(|it| json!({"name": format!("v{it}"), "expression": if it == 0 { "1".into() } else { format!("variables.v{}", it - 1) }}));
    let flawed = [
        (
            json!([]),
            json!([{"name": "a", "allow": "gpu.totl > 1"}]),
            "rule a: allow, line 1, column 5: unknown field `totl`",
        ),
        (json!([]), json!([{"name": "a", "when": "request", "score": 1}]), "rule a: when: expected bool"),
        (json!([]), json!([{"name": "a", "alow": true}]), "rule a: unknown field `alow`"),
        (json!([]), json!([{"name": "a", "when": true}]), "rule a has neither allow nor score"),
        (json!([]), json!([{"allow": true}]), "rule 1 has no name"),
        (json!([]), json!([{"name": "a", "allow": true}, {"name": "a", "score": 1}]), "two rules are named a"),
        (json!([]), json!([{"name": "a", "score": 1, "weight": -1}]), "weight must be a number"),
        (json!([]), json!({"name": "a"}), "rules must be a list"),
        (json!([variable("a", "variables.b"), variable("b", "1")]), json!([]), "unknown variable `variables.b`"),
        (json!([variable("a-b", "1")]), json!([]), "variable a-b: a name has letters"),
        (json!([variable("a", "node.name")]), json!([{"name": "r", "allow": "variables.a == 1"}]), "never equal"),
        (chain.collect(), json!([]), "limit of 64 levels"),
    ];
    for (variables, rules, part) in flawed {
        let message = with_rules(Kind::GpuPlacement, variables, rules).err().expect(part);
        assert!(message.contains(part), "{message}");
    }
    let reads = with_rules(
        Kind::GpuPlacement,
        json!([variable("cpu", "free.cpu")]),
        json!([{"name": "r", "score": "variables.cpu"}]),
    );
    assert!(reads.unwrap().reads.contains(&Fact::Free));
}

#[test]
fn a_rule_can_protect_a_pod_from_preemption_or_have_it_go_first() {
    let tenant = |name, priority| json!({"pod": {"name": name, "priority": priority}, "memory": 8});
    let input = json!({"pod": {"priority": 9}, "request": 8, "gpus": [{"index": 0, "total": 16, "tenants": [tenant("low", 1), tenant("high", 2)]}]});
    let with = |rule| answer(&with_rules(Kind::GpuPreemption, json!([]), json!([rule])).unwrap(), &input).unwrap();
    assert_eq!(with(json!({"name": "r", "allow": true}))["preempt"]["victims"], json!([0]));
    assert_eq!(with(json!({"name": "r", "allow": "tenant.pod.name != 'low'"}))["preempt"]["victims"], json!([1]));
    assert_eq!(
        with(json!({"name": "r", "score": "tenant.pod.name == 'high' ? 10 : 0"}))["preempt"]["victims"],
        json!([1])
    );
    assert_eq!(with(json!({"name": "r", "allow": false, "reason": "a freeze"}))["refused"], "Rule r: a freeze");
}

#[test]
fn a_rule_does_without_only_the_inputs_that_it_cannot_read() {
    let input = json!({"request": 1, "pod": {"name": "p", "uid": "u", "labels": {"a": "b"}}, "offers": [{"gpus": [{"index": 0, "total": 8}]}]});
    let rules = [
        "pod.name == 'p'",
        "pod .uid == 'u' && pod.created == now",
        "pod.labels.a == 'b'",
        "[pod].all(it, it.name == 'p' && 'a' in it.labels)",
        "context.now > timestamp(0)",
    ];
    for rule in rules {
        let variable = json!([{"name": "v", "expression": rule}]).to_string();
        for settings in [&[("allow", rule)][..], &[("allow", "variables.v"), ("variables", &variable)]] {
            let placed = answer(&cel(Kind::GpuPlacement, settings).unwrap(), &input).unwrap();
            assert!(placed[0]["fits"].is_object(), "{settings:?}: {placed}");
        }
    }
    let pod: reeve_engine::Pod = serde_json::from_value(input["pod"].clone()).unwrap();
    let without = cel(Kind::GpuPlacement, &[("allow", "pod.namespace == 'a'")]).unwrap().without;
    assert!(without.now && without.seen(&pod).name.is_empty() && without.seen(&pod).labels.is_empty());
}

#[test]
fn a_rule_keeps_the_inputs_that_its_kind_reads_around_it() {
    let pod = reeve_engine::Pod { labels: reeve_engine::pairs([("a", "b")]), ..Default::default() };
    let without = cel(Kind::GpuRequest, &[("allow", "true")]).unwrap().without;
    assert!(without.now && without.seen(&pod).labels == pod.labels);
    for (kind, setting) in [(Kind::LockExpiry, ("ttl", "5m")), (Kind::Taints, ("taint", "agent_down"))] {
        assert!(!cel(kind, &[setting]).unwrap().without.now, "{kind}");
    }
}
