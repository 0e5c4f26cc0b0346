//! `reeve policy simulate`, on fleets so small that the right figures can be worked out.

mod desk;

use desk::Desk;
use serde_json::{Value, json};

const BEST_FIT: &str = "repo/policies/examples/best-fit/policy.wasm";
/// With no rule, CEL takes the fullest GPU, and has no say over pods with no GPU.
const BINPACK: &str = "--against builtin:cel";
const NODES: &str = "sn,cpu_milli,memory_mib,gpu,model\na,8000,65536,2,T4\nb,8000,65536,2,A10\n";
const HEADER: &str = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time";

/// Two nodes, each with two GPUs and 8 CPUs, and these rows of pods.
fn fleet(pods: &str) -> Desk {
    let desk = Desk::new();
    desk.write("nodes.csv", NODES).write("pods.csv", format!("{HEADER}\n{pods}\n"));
    desk
}

const FROM: &str = "--from nodes.csv --from pods.csv";

fn report(desk: &Desk, arguments: &str) -> Value {
    desk.run(0, &format!("policy simulate {arguments} -o json")).parse().unwrap()
}

#[test]
fn what_is_not_given_out_is_stranded_with_its_cause() {
    let cases = [
        ("p,1000,1024,1,600,,,", 60.0, json!({"fragments": 40.0})),
        ("p,5000,1024,1,1000,,,", 50.0, json!({"cpu": 50.0})),
        ("p,1000,40000,1,1000,,,", 50.0, json!({"memory": 50.0})),
        ("p,1000,1024,1,500,T4|V100,,", 50.0, json!({"constraints": 50.0})),
        ("p,1000,1024,2,1000,,,", 100.0, json!({})),
    ];
    for (pod, allocated, stranded) in cases {
        let candidate = report(&fleet(pod), &format!("{FROM} --seeds 1"))["candidate"].take();
        assert_eq!((&candidate["allocated"]["130"], &candidate["stranded"]), (&json!(allocated), &stranded), "{pod}");
    }
    let only_a = format!("builtin:cel --set allow=node.name=='a' {FROM} --seeds 1");
    let report = report(&fleet("p,1000,1024,1,1000,,,"), &only_a);
    assert_eq!((&report["candidate"]["stranded"], &report["gain"]), (&json!({"policy": 50.0}), &json!(-50.0)));
    assert_eq!([&report["candidate"]["firstRefusal"], &report["against"]["firstRefusal"]], [75.0, 125.0]);
    assert_eq!(report["conclusion"], "The candidate holds the work of 2.0 fewer GPUs.");
}

#[test]
fn a_better_policy_passes_the_least_gain_and_the_same_seeds_give_the_same_result() {
    let (desk, better) = (Desk::new(), "policy simulate --from example builtin:gpu-placement");
    let printed = desk.run(0, &format!("{better} {BINPACK} --min-gain 5 --plot curves.svg"));
    assert!(printed.trim_end().ends_with("more GPUs."), "{printed}");
    assert_eq!(desk.run(0, &format!("{better} {BINPACK}")), printed);
    assert_eq!(
        std::fs::read_to_string(desk.0.path().join("curves.svg")).unwrap().matches("Candidate: gpu-placement").count(),
        1
    );
    desk.says(3, &format!("{better} --min-gain 0.1"), "within the spread");
    desk.says(2, "policy simulate --from example --min-gain 1", "needs a MODULE");
    desk.says(2, "policy simulate --from example --plot curves.png", "is an SVG");
    desk.says(0, "policy simulate --from example --seeds 1 --set strategy=spread", "), strategy=spread\n");
}

/// Binpack leaves the second pod to the scheduler, which spreads. The third pod then waits for a whole node.
#[test]
fn in_a_replay_a_pod_that_does_not_fit_waits() {
    let desk = fleet("one,1000,1024,1,1000,,0,100\ntwo,1000,1024,1,1000,,1,200\nboth,1000,1024,2,1000,,10,20");
    let report = report(&desk, &format!("{BEST_FIT} {BINPACK} {FROM} --replay"));
    let waits = ["candidate", "against"].map(|side| &report[side]["waits"]);
    assert_eq!(waits.map(|waits| [&waits["waited"], &waits["meanSeconds"]]), [[0.0, 0.0], [1.0, 30.0]]);
    fleet("p,1,1,1,500,,,").says(1, &format!("policy simulate {FROM} --replay"), "needs each pod's time");
    fleet("p,1,1,1,500,,9,8").says(1, &format!("policy simulate {FROM}"), "line 2: deletion_time is before");
}

#[test]
fn a_replay_is_measured_until_the_last_recorded_end() {
    let desk =
        fleet("short,1,1,1,1000,,0,10\nlong,1,1,2,1000,,20,100\nlate,1,1,2,1000,,20,30\nwaits,1,1,2,1000,,20,40");
    // A quarter for 10 s, all for 30 s, and half for 50 s.
    assert_eq!(
        report(&desk, &format!("{FROM} --replay"))["candidate"]["allocated"],
        json!({"mean": 57.5, "peak": 100.0})
    );
}

#[test]
fn a_pod_that_fits_on_no_empty_node_is_left_out() {
    let desk = fleet("p,1,1,1,1000,,,\ngpus,1,1,3,1000,,,\ncpus,9000,1,1,1000,,,\nmodel,1,1,1,1000,H100,,");
    let report = report(&desk, FROM);
    assert_eq!([&report["candidate"]["allocated"]["100"], &report["candidate"]["firstRefusal"]], [100.0, 125.0]);
    assert_eq!(Vec::from_iter(report["notModelled"].as_object().unwrap().values()), [3]);
}

/// A pod of 6 CPUs and no GPU must not go beside the only free GPUs, since the last pod needs the CPUs there.
#[test]
fn a_policy_can_place_pods_that_ask_for_no_gpu() {
    let desk = fleet("first,1000,1024,2,1000,,0,\ncpu,6000,1024,0,0,,1,\nlast,6000,1024,2,1000,,2,");
    let report = report(&desk, &format!("{BEST_FIT} {BINPACK} {FROM} --replay"));
    assert_eq!(["candidate", "against"].map(|side| &report[side]["allocated"]["peak"]), [100.0, 50.0]);
}

/// Only the first pod comes before there is a mix.
#[test]
fn the_filter_is_told_the_mix_of_the_pods_so_far() {
    let report = report(&fleet("p,1000,1024,1,1000,,,"), &format!("builtin:cel --set allow=size(mix)>0 {FROM}"));
    assert_eq!(report["candidate"]["allocated"]["100"], 75.0);
}

#[test]
fn a_policy_whose_calls_fail_gets_no_score() {
    let failing = format!("policy simulate builtin:cel --set allow=node.labels['rack']=='' {FROM}");
    let printed = fleet("p,1,1,1,500,,,").run(1, &failing);
    assert!(
        printed.contains("rack") && printed.contains("a pod like default/p") && !printed.contains('%'),
        "{printed}"
    );
}

#[test]
fn a_table_as_a_spreadsheet_saves_it_reads_like_a_clean_one_and_a_flaw_is_named() {
    let (desk, simulate) = (fleet("p,1000,1024,1,600,,,"), format!("policy simulate {FROM} --seeds 1"));
    let clean = desk.run(0, &simulate);
    let saved = format!("\u{feff}Our nodes;;\n{}\n;;;;\n", NODES.replace(',', ";").replace("8000", "\"8000.0\""));
    assert_eq!(desk.write("nodes.csv", saved.replace('\n', "\r\n")).run(0, &simulate), clean);
    assert_eq!(desk.write("nodes.csv", NODES.replace("a,8000", "\"a, the first\",8.0E+03")).run(0, &simulate), clean);
    let flawed = [
        (format!("{NODES}Total,16000,131072,4,\n"), "line 4: \"Total\" looks like a row of sums"),
        (NODES.replace("gpu,", "gpus,"), "nodes.csv: line 1: the table of nodes lacks the column gpu"),
        (NODES.replace("b,8000", "b,many"), "nodes.csv: line 3: cpu_milli is \"many\""),
        (NODES.replace(",2,A10\n", ""), "nodes.csv: line 3: it has 3 of 5 cells; is the file cut off?"),
        (NODES.replace(",2,", ",0,"), "there is no GPU node"),
    ];
    for (text, message) in flawed {
        desk.write("nodes.csv", text).says(1, &simulate, message);
    }
    fleet("p,1000,1024,0,0,,,").says(1, &simulate, "there is no GPU pod");
}

#[test]
fn constraints_that_are_not_modelled_are_named() {
    let container =
        json!({"name": "main", "resources": {"limits": {"aliyun.com/gpu-mem": 500, "ephemeral-storage": "1Gi"}}});
    let spec = json!({"containers": [container], "topologySpreadConstraints": [{"maxSkew": 1}]});
    let desk = fleet("");
    desk.write(
        "pod.json",
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": spec}).to_string(),
    );
    let named = "Not modelled: the resource ephemeral-storage (1); topology spread constraints (1).";
    desk.says(0, "policy simulate --from nodes.csv --from pod.json", named);
}
