//! The commands that need no cluster.

mod desk;

use std::path::Path;

use desk::{Desk, source};
use reeve_engine::Kind;
use serde_json::{Value, json};

const CASE: &str = "cases:\n  - name: old\n    input: {lock: {stamped: 6m ago}}\n    expect: {expire: older}\n";

#[test]
fn the_built_ins_the_examples_and_the_components_of_each_release_pass_their_cases() {
    let desk = Desk::new();
    for kind in Kind::ALL {
        desk.run(0, &format!("policy test builtin:{kind} repo/policies/{kind}/cases.yaml"));
    }
    for release in source("tests/released").read_dir().unwrap().map(Result::unwrap) {
        let folder = format!("repo/tests/released/{}", release.file_name().display());
        let kinds =
            Vec::from_iter(Kind::ALL.iter().filter(|kind| release.path().join(format!("{kind}.yaml")).exists()));
        assert!(kinds.len() >= 5, "every release has the five kinds of 0.1.0");
        for kind in kinds {
            desk.run(0, &format!("policy replay {folder}/{kind}.wasm {folder}/decisions.jsonl"));
        }
        if release.path().join("snapshot.yaml").exists() {
            let why = format!("gpus why urgent --from {folder}/snapshot.yaml");
            desk.says(0, &why, "It would fit on node-1 without default/across, default/fraction");
        } else {
            // These releases had another default.
            desk.run(
                0,
                &format!("policy replay builtin:gpu-placement {folder}/decisions.jsonl --set strategy=binpack"),
            );
        }
        for file in release.path().read_dir().unwrap().map(|file| file.unwrap().file_name().display().to_string()) {
            if let Some(name) = file.strip_suffix(".wasm") {
                desk.run(0, &format!("policy test {folder}/{file} {folder}/{name}.yaml"));
            }
        }
    }
    for example in source("policies/examples").read_dir().unwrap() {
        let folder = format!("repo/policies/examples/{}", example.unwrap().file_name().display());
        desk.run(0, &format!("policy test {folder}/policy.wasm {folder}/cases.yaml"));
    }
}

#[test]
fn a_case_file_is_read_as_people_save_it_and_a_flaw_is_named() {
    let desk = Desk::new();
    let test =
        |text: &str, code, part| desk.write("cases", text).says(code, "policy test builtin:lock-expiry cases", part);
    test(&format!("\u{feff}{}", CASE.replace('\n', "\r\n")), 0, "1 of 1 case passed");
    test(&CASE.replace("6m", "4m"), 3, "expected: {\"expire\":\"older\"}\n  actual:   {\"hold\":\"1m\"}");
    test(&CASE.replace("stamped", "stampd"), 1, "stampd");
    test(&CASE.replace("expect", "expects"), 1, "expects");
    test(&CASE.replace("6m ago", "6 ago"), 1, "6 ago");
    test(&format!("version: 2\n{CASE}"), 1, "upgrade reeve");
    test("cases: []", 1, "no cases");
    test("", 1, "no cases");
    test(&"[".repeat(100_000), 1, "cases:");
    test(&format!("{CASE}#{}", "x".repeat(16 << 20)), 1, "limit of 16 MiB");
}

#[test]
fn what_is_no_policy_is_refused_with_what_was_expected() {
    let desk = Desk::new();
    let truncated = &Kind::Taints.builtin()[..1000];
    let files: [(&[u8], _); 5] = [
        (b"junk", "not WebAssembly"),
        (b"\0asm\x01\0\0\0", "core WebAssembly module; expected a component: build it"),
        (b"\0asm\x0d\0\x01\0", "expected reeve:policy/about@0.1.0"),
        (truncated, "does not compile"),
        (&vec![0; (64 << 20) + 1], "limit of 64 MiB"),
    ];
    for (bytes, message) in files {
        desk.write("module", bytes).says(1, "policy inspect module", message);
    }
    desk.write("module", "junk").says(3, "policy apply module --dry-run", "not WebAssembly");
    desk.says(1, "policy inspect absent", "absent: No such file");
    desk.says(2, "policy inspect builtin:nope", "the kinds are");
    desk.says(3, "policy apply builtin:taints --kind label-merge", "decides taints, not label-merge");
    desk.says(3, "policy apply builtin:lock-expiry --set tll=5m", "no setting \"tll\"; it takes ttl, max-wait");

    // A custom section of 1 MiB: its ID, its length in LEB128, an empty name, and what does not compress.
    let mut noise = vec![0; 1 << 20];
    fastrand::Rng::with_seed(1).fill(&mut noise[1..]);
    let large = [Kind::Taints.builtin(), &[0, 0x80, 0x80, 0x40], &noise].concat();
    desk.write("module", large).says(3, "policy apply module", "oras push");
}

#[test]
fn oversized_settings_and_inputs_and_a_silent_registry_are_refused() {
    let desk = Desk::new();
    desk.write("taints.yaml", "#".repeat((1 << 20) + 1)).says(
        1,
        "policy plan builtin:taints --policy-dir .",
        "limit of 1 MiB",
    );
    desk.write("input", format!("copied:\n{}", "- a\n".repeat(1_000_000)));
    desk.says(1, "policy eval builtin:label-merge input", "too large");

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    desk.says(
        1,
        &format!("policy apply oci://{}/a:1 --plain-http --dry-run", silent.local_addr().unwrap()),
        "timed out",
    );
}

#[test]
fn eval_and_inspect_print_json() {
    let desk = Desk::new();
    let json = |arguments| serde_json::from_str::<Value>(&desk.run(0, arguments)).unwrap();
    desk.write("input", "lock: {stamped: '2024-05-01T10:00:00Z'}");
    let eval = json("policy eval builtin:lock-expiry input --set ttl=300s --now 2024-05-01T10:01:00Z -o json");
    assert_eq!(eval["answer"]["hold"], "4m");
    assert_eq!(json("policy inspect builtin:lock-expiry -o json")["settings"][0]["default"], "5m");
}

#[test]
fn a_new_policy_never_overwrites_and_a_missing_toolchain_is_named() {
    let desk = Desk::new();
    desk.run(0, "policy new taints 7-up");
    desk.says(1, "policy new taints 7-up", "not empty");
    desk.says(1, "policy build 7-up", "install Rust");
}

#[test]
fn a_log_that_is_being_written_is_replayed_and_a_flawed_one_is_refused_by_line() {
    let desk = Desk::new();
    let log = std::fs::read_to_string(source("tests/released/0.1.0/decisions.jsonl")).unwrap();
    let replay =
        |text: String, code, part| desk.write("log", text).says(code, "policy replay builtin:taints log", part);
    replay(format!("{log}{{\"version\":1,"), 0, "is unfinished");
    replay(format!("\u{feff}{}", log.replace('\n', "\r\n")), 0, "0 differences");
    replay(format!("junk\n{log}"), 1, "log, line 1");
    replay(log.replace("\"version\":1", "\"version\":2"), 1, "upgrade reeve");
    replay("x".repeat((16 << 20) + 1), 1, "limit of 16 MiB");
    desk.write("log", log).says(1, "policy replay builtin:taints log --save-cases log", "File exists");
}

#[test]
fn bad_flags_and_a_missing_cluster_get_one_message_and_their_exit_code() {
    let desk = Desk::new();
    desk.says(1, "status", "no kubeconfig");
    desk.write("config", "clusters: 7").says(1, "lock list --kubeconfig config", "is unusable");
    desk.says(2, "controller --label-selector a=(", "not part of a label selector");
    desk.says(2, "controller --sweep-period 30", "lower-case unit");
    desk.says(2, "controller --reap-locks a/b/c", "not a valid lock key");
    desk.says(2, "controller --healthz-enabled --healthz-unhealthy-agent-periods typo=5", "\"typo\"");
    desk.says(2, "controller --extender-listen :0 --extender-tls-cert cert", "--extender-client-ca");
    desk.says(2, "agent", "NODE_NAME");

    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let cluster = format!("clusters: [{{name: a, cluster: {{server: 'http://{closed}'}}}}]");
    desk.write("config", format!("{cluster}\ncontexts: [{{name: a, context: {{cluster: a}}}}]\ncurrent-context: a"));
    desk.says(1, "controller --kubeconfig config", &format!("no answer from http://{closed}"));
}

#[test]
fn the_probe_skips_what_cannot_be_shared_and_the_agent_refuses_a_unit_that_does_not_fit() {
    let desk = Desk::new();
    let stand_in = Path::new(env!("CARGO_BIN_EXE_reeve")).with_file_name("libnvml_stand_in.so");
    let agent = format!("agent --node-name n --nvml-library {}", stand_in.display());
    desk.says(1, "agent --probe --nvml-library ./libnvidia-ml.so.1", "libnvidia-ml.so.1");
    desk.says(1, &agent, "NVIDIA container runtime");

    desk.write("nvml", "gpu 3 16276\ngpu 1 40960 mig\ngpu 2 0 no-memory\ngpu 0 12288 no-events reserved=1\n");
    let probe: Value = serde_json::from_str(&desk.run(0, &format!("{agent} -probe -o json"))).unwrap();
    let gpus = Vec::from_iter(
        probe["gpus"].as_array().unwrap().iter().map(|gpu| format!("{}: {}", gpu["index"], gpu["size"])),
    );
    assert_eq!(gpus, ["0: 11", "3: 15"]);
    desk.says(1, &format!("{agent} --enforce required --cgroup-root ."), "is not cgroup v2");
    desk.says(2, &format!("{agent} --cdi-kind gpu"), "such as nvidia.com/gpu");
    desk.says(0, &format!("{agent} --probe"), "GPU 1 is skipped: it is in MIG mode");
    desk.says(0, &format!("{agent} --probe"), "GPU 2 is skipped: NVML reports no memory for it, as for a GB10");
    // As under WSL2.
    desk.write("nvml", "gpu 5 8192 minor=none\n").says(0, &format!("{agent} --probe -o json"), "\"index\": 0");

    // 66,752 such devices, all unhealthy, are the most that fit.
    for (mib, message) in [(81_920, "use --memory-unit=GiB"), (66_753, "limit of 4 MiB"), (66_752, "no kubeconfig")] {
        desk.write("nvml", format!("gpu 0 {mib}\n")).says(1, &format!("{agent} --memory-unit=MiB"), message);
    }
}

#[test]
fn compiled_code_is_kept_only_in_a_folder_that_is_private() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    let cache = desk.0.path().join(".cache/reeve/compiled");
    let entries = || {
        cache
            .join("modules")
            .read_dir()
            .into_iter()
            .flatten()
            .flat_map(|it| it.unwrap().path().read_dir())
            .flatten()
            .count()
    };
    assert!(!desk.run(0, "policy inspect repo/tests/released/0.2.0/taints.wasm").contains("warning"));
    assert_eq!(cache.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(entries() > 0);

    std::fs::remove_dir_all(cache.join("modules")).unwrap();
    std::fs::set_permissions(&cache, PermissionsExt::from_mode(0o777)).unwrap();
    desk.says(0, "policy inspect repo/tests/released/0.2.0/taints.wasm", "must be a folder of yours with mode 700");
    std::fs::set_permissions(&cache, PermissionsExt::from_mode(0o700)).unwrap();
    std::fs::set_permissions(desk.0.path().join(".cache"), PermissionsExt::from_mode(0o777)).unwrap();
    desk.says(0, "policy inspect repo/tests/released/0.2.0/taints.wasm", "another user can change");
    assert_eq!(entries(), 0);
}

#[test]
fn test_takes_many_folders_and_a_name_and_prints_junit_even_if_one_folder_is_unusable() {
    let desk = Desk::new();
    for (folder, ttl) in [("good", "5m"), ("bad", "1h"), ("broken", "[")] {
        std::fs::create_dir(desk.0.path().join(folder)).unwrap();
        desk.write(&format!("{folder}/lock-expiry.yaml"), format!("ttl: {ttl}"));
        desk.write(&format!("{folder}/cases.yaml"), CASE.replace("name: old", &format!("name: <{folder}> & old")));
    }
    desk.says(3, "policy test good bad", "1 of 2 cases passed");
    desk.says(0, "policy test good bad --run good", "1 of 1 case passed");
    desk.says(2, "policy test good bad --run nothing", "no case has \"nothing\"");
    let report = desk.run(1, "policy test broken good bad -o junit");
    for part in [r#"tests="3" "#, r#"failures="1" errors="1""#, "&lt;bad&gt; &amp; old", "broken/lock-expiry.yaml"] {
        assert!(report.contains(part), "{part} in {report}");
    }
    desk.says(2, "policy new taints unmade -o junit", "only `reeve policy test`");
}

#[test]
fn each_cel_template_and_example_passes_its_cases_with_no_toolchain() {
    let desk = Desk::new();
    for folder in ["tests/released/0.2.0/cel", "tests/released/0.3.0/cel"] {
        for kind in source(folder).read_dir().unwrap() {
            desk.run(0, &format!("policy test repo/{folder}/{}", kind.unwrap().file_name().display()));
        }
    }
    for kind in source("policies/templates/cel").read_dir().unwrap().map(|it| it.unwrap().file_name()) {
        desk.run(0, &format!("policy new {0} {0} --language cel", kind.display()));
    }
    for example in source("policies/examples").read_dir().unwrap().map(Result::unwrap) {
        let name = example.file_name().display().to_string();
        desk.run(0, &format!("policy new --from {name} {name}-own"));
        desk.run(
            if example.path().join("cel").exists() { 0 } else { 2 },
            &format!("policy new --from {name} {name} --language cel"),
        );
    }
    let folders = "lock-expiry taints label-merge gpu-placement gpu-preemption gpu-usage gpu-model mirror-taint reclaimed-cpu separate-training size-label";
    desk.says(0, &format!("policy test {folders}"), "23 of 23 cases passed");
    desk.says(0, "policy apply size-label --dry-run", "name: cel");
    desk.says(2, "policy new pod-order none --language cel", "pod-order comes only in rust and python");
    desk.says(2, "policy new taints none --from gpu-model", "another kind");
}

#[test]
fn a_module_that_is_older_than_its_source_is_never_tested_in_its_place() {
    let desk = Desk::new();
    desk.run(0, "policy new lock-expiry own --language python");
    std::fs::create_dir(desk.0.path().join("other")).unwrap();
    desk.write("other/policy.js", "").write("other/cases.yaml", CASE);
    for (folder, message) in [("own", "own/policy.py needs a build"), ("other", "older than other/policy.js")] {
        let module = format!("{folder}/policy.wasm");
        desk.write(&module, Kind::LockExpiry.builtin()).run(0, &format!("policy inspect {folder}"));
        std::fs::File::open(desk.0.path().join(module)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        desk.says(1, &format!("policy test {folder}"), message);
    }
}

#[test]
fn replay_with_effects_passes_over_answers_that_differ_only_in_form() {
    let desk = Desk::new();
    let input = json!({"node": {"name": "n", "labels": {"a": "1", "b": "2"}}, "cnr-labels": {"a": "1", "b": "2"}, "copied": ["a", "b"]});
    let record = json!({
        "version": 1, "kind": "label-merge", "revision": "", "subject": "node n", "now": "2030-01-01T00:00:00Z",
        "settings": {}, "input": input, "answer": {"set": {"a": "1", "b": "2"}}, "fuel": 0,
    });
    desk.write("log", record.to_string()).says(3, "policy replay builtin:label-merge log", "1 difference");
    desk.says(0, "policy replay builtin:label-merge log --effects", "0 differences");
    desk.says(
        3,
        "policy replay builtin:label-merge log --effects --set exclude=b",
        "recorded: {\"label b\":\"2\"}\n  replayed: {}",
    );
    // The log has no facts, and they must not pass for empty ones.
    let unrecorded = "0 differences. For 1 more, the module reads a fact that was not recorded";
    desk.says(3, "policy replay repo/policies/examples/size-label/cel log --effects", unrecorded);

    desk.write("log", format!("{record}\n").repeat(30));
    let replay = "policy replay builtin:label-merge log --set exclude=b";
    desk.says(3, replay, "And 10 more; `-o json` lists them.\n\nChanges:\n  label b: 2 → none, in 30 decisions\n");
    let printed = desk.run(3, &format!("{replay} -o json"));
    let report = serde_json::Deserializer::from_str(&printed).into_iter::<Value>().next().unwrap().unwrap();
    assert_eq!((report["differences"].as_array().unwrap().len(), &report["replayed"]), (30, &json!(30)));
}

#[test]
fn an_anchor_can_serve_many_cases() {
    let labels = String::from_iter((0..30).map(|number| format!("k{number}: v, ")));
    let first =
        format!("- {{name: first, input: &input {{node: {{labels: {{{labels}}}}}}}, expect: {{remove: []}}}}\n");
    let others = (0..500).map(|number| format!("- {{name: c{number}, input: *input, expect: {{remove: []}}}}\n"));
    let cases = format!("version: 1\nkind: label-merge\ncases:\n{first}{}", String::from_iter(others));
    Desk::new().write("cases.yaml", cases).says(0, "policy test builtin:label-merge cases.yaml", "501 of 501");
}

#[test]
fn each_command_prints_json_for_o_json_or_says_that_it_cannot() {
    let desk = Desk::new();
    desk.write("input", "{}");
    let commands = [
        "crds --cnr",
        "policy new taints made --language cel",
        "policy test made",
        "policy inspect made",
        "policy eval made input",
        "policy apply made --dry-run",
        "policy simulate --from example --seeds 1 --load 10%",
    ];
    for command in commands {
        let printed = desk.run(0, &format!("{command} -o json"));
        let first = serde_json::Deserializer::from_str(&printed).into_iter::<Value>().next();
        assert!(first.is_some_and(|it| it.is_ok()), "{command}: {printed}");
    }
    desk.says(2, "completions bash -o json", "leave -o out");
    desk.says(2, "crds -o junit", "only `reeve policy test`");
}

#[test]
fn a_policy_as_git_holds_it_is_tested_planned_and_simulated() {
    let desk = Desk::new();
    let rules = "  settings:\n    rules:\n      - {name: closed, allow: false, reason: no room today}\n";
    let head = "apiVersion: reeve.dev/v1alpha1\nkind: Policy\nmetadata: {name: gpu-placement}\n";
    desk.write("policy.yaml", format!("{head}spec:\n  source: {{builtin: {{name: cel}}}}\n{rules}"));
    let case = "{name: c, input: {request: 1, offers: [{gpus: [{index: 0, total: 8}]}]}, expect: [refused: 'Rule closed: no room today']}";
    desk.write("cases.yaml", format!("cases: [{case}]")).says(0, "policy test policy.yaml cases.yaml", "1 of 1");
    desk.says(3, "policy plan policy.yaml --from example", "to `none` on 24 nodes");
    desk.says(3, "policy simulate policy.yaml --from example --seeds 1 --min-gain 0", "0.0");
    desk.write("typo.yaml", format!("{head}spec: {{setings: {{}}}}")).says(
        3,
        "policy plan typo.yaml --from example",
        "setings",
    );
    desk.says(2, "policy apply policy.yaml", "kubectl apply");
}

#[test]
fn a_cases_setting_keeps_its_spelling_beside_a_merge_tag() {
    let case = |name: &str, value: &str| {
        format!("- {{!!merge <<: *first, name: {name}, settings: {{ttl: {value}}}, error: '{value}'}}\n")
    };
    let first = "- &first {name: a, input: {}, settings: {ttl: 1.10}, error: '1.10'}\n";
    let cases = format!("cases:\n{first}{}{}", case("b", "12e4567"), case("c", ".inf"));
    Desk::new().write("cases.yaml", cases).says(0, "policy test builtin:lock-expiry cases.yaml", "3 of 3");
}

#[test]
fn a_copy_of_the_built_in_placement_gets_every_input() {
    let desk = Desk::new();
    desk.run(0, "policy new gpu-placement own");
    let [original, copy] = ["repo/policies/gpu-placement", "own"]
        .map(|folder| std::fs::read_to_string(desk.0.path().join(folder).join("src/lib.rs")).unwrap());
    assert!(original.contains("\"without-") && !copy.contains("\"without-"));
}

#[test]
fn rules_are_read_alike_from_a_folder_a_policy_and_a_case() {
    let desk = Desk::new();
    std::fs::create_dir(desk.0.path().join("own")).unwrap();
    let rules = |allow: &str, indent: &str| {
        format!("rules:\n  - name: a\n    allow: {allow}\n    score: 5\n    weight: 3\n").replace('\n', indent)
    };
    let head = "apiVersion: reeve.dev/v1alpha1\nkind: Policy\nmetadata: {name: gpu-placement}\nspec:\n  source: {builtin: {name: cel}}";
    let input = "input: {request: 1, offers: [{gpus: [{index: 0, total: 8}, {index: 1, total: 8}]}]}";
    let write = |allow: &str| {
        desk.write("own/gpu-placement.yaml", format!("builtin: cel\n{}", rules(allow, "\n")));
        desk.write("policy.yaml", format!("{head}\n  settings:\n    {}", rules(allow, "\n    ")));
        let case =
            format!("- name: c\n  {input}\n  expect: [fits: {{gpu: 1}}]\n  settings:\n    {}", rules(allow, "\n    "));
        desk.write("cases.yaml", format!("kind: gpu-placement\ncases:\n{case}"));
    };
    let commands = ["apply own --dry-run", "plan policy.yaml --from example", "test builtin:cel cases.yaml"];
    for dropped in ["! (gpu.index == 0)", "!gpu.healthy && gpu.index == 1"] {
        write(dropped);
        commands.iter().for_each(|command| desk.says(1, &format!("policy {command}"), "as a tag"));
    }
    write("'!(gpu.index == 0)'");
    desk.says(0, "policy test builtin:cel cases.yaml", "1 of 1");
    let printed: Value = desk.run(0, "policy apply own --dry-run -o json").parse().unwrap();
    let list = serde_json::json!([{"name": "a", "allow": "!(gpu.index == 0)", "score": 5, "weight": 3}]);
    assert_eq!(printed["items"][0]["spec"]["settings"]["rules"], list);
    desk.write("own/gpu-placement.yaml", "{builtin: cel, rules: [{name: a, allow: true, weight: 2}]}");
    desk.says(3, "policy apply own --dry-run", "weight has no effect without score");
}

#[test]
fn a_setting_from_a_file_is_the_same_however_the_file_was_saved() {
    let desk = Desk::new();
    let applied = |content: &str| {
        desk.write("rule", content).run(0, "policy apply builtin:cel --kind taints --set-file taint=rule --dry-run")
    };
    assert_eq!(applied("\u{feff}true ||\r\nfalse\r\n"), applied("true ||\nfalse"));
    desk.says(1, "policy apply builtin:cel --kind taints --set-file taint=absent", "absent: No such file");
    desk.write("rule", b"\xff\xfet\0").says(
        1,
        "policy apply builtin:cel --kind taints --set-file taint=rule",
        "not UTF-8",
    );
}

#[test]
fn a_value_whose_start_yaml_takes_for_a_tag_is_refused() {
    let desk = Desk::new();
    desk.run(0, "policy new taints own --language cel");
    for rule in ["!agent_down && health.cordoned", "! health.cordoned"] {
        desk.write("own/taints.yaml", format!("builtin: cel\ntaint: {rule}")).says(1, "policy test own", "as a tag");
    }
    desk.write("own/taints.yaml", "builtin: cel\ntaint: !!str true").run(0, "policy inspect own");
}

#[test]
fn apply_leaves_no_file_of_a_policy_and_no_setting_out_in_silence() {
    let module = &std::fs::read(source("policies/lock-expiry/policy.wasm")).unwrap()[..];
    let (settings, manifest) = (&b"\xef\xbb\xbfttl: 2m\r\n"[..], &b"resources: [policy.yaml]"[..]);
    let folders = [
        [("policy.wasm", module), ("cases.yml", CASE.as_bytes())],
        [("policy.wasm", module), ("lock-expiry.yaml", settings)],
        [("lock-expiry.yaml", settings), ("locks.wasm", module)],
        [("lock-expiry.wasm", module), ("lock-expiry.yml", settings)],
        [("lock-expiry.wasm", module), ("settings.yaml", settings)],
    ];
    for [(read, first), (left_out, second)] in folders {
        let desk = Desk::new();
        desk.write("kustomization.yaml", manifest).write(read, first).run(0, "policy apply . --dry-run");
        desk.write(left_out, second).says(3, "policy apply . --dry-run", &format!("{left_out} would be left out"));
    }
    let twice = "policy apply builtin:cel --kind gpu-placement --set allow=false --set allow=true --dry-run";
    Desk::new().says(2, twice, "\"allow\" is given twice");
}

#[test]
fn explain_names_the_inputs_that_are_left_blank_and_says_why_no_policy_chooses_victims() {
    let (desk, about) = (Desk::new(), "node-1 --pod default/urgent --from repo/tests/released/0.3.0/snapshot.yaml");
    desk.says(
        0,
        &format!("policy explain gpu-placement {about}"),
        "declares without-now, without-pod-name, without-pod-labels",
    );
    desk.says(0, &format!("policy explain gpu-preemption {about}"), "terminating make room, so no policy is asked");
}
