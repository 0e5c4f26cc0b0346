//! A guest that breaks a limit or a rule fails its own call, and nothing else.

use std::io::Write;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use reeve_engine::facts::{NodeFacts, Snapshot};
use reeve_engine::gpu_placement::{Gpu, Offer};
use reeve_engine::log::DecisionLog;
use reeve_engine::{
    Builtin, CallError, Decision, Engine, Kind, Limits, Origin, Policies, Revision, gpu_placement, label_merge,
    lock_expiry, pod_order, taints,
};

fn unruly(engine: &Engine, kind: Kind, how: &str) -> Revision {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/guests/unruly/policy.wasm");
    let module = engine.load(&engine.read(file.as_ref()).expect("run `make components` first")).unwrap();
    Revision::new(module, kind, [("how".into(), how.into())].into()).unwrap()
}

fn engine(change: impl FnOnce(&mut Limits)) -> Engine {
    let mut limits = Limits::default();
    change(&mut limits);
    Engine::new(limits).unwrap()
}

fn failure<D: Decision>(engine: &Engine, how: &str, input: &D) -> String {
    unruly(engine, D::KIND, how).decide(0, input, &Snapshot::default()).answer.err().expect(how).to_string()
}

#[test]
fn each_limit_fails_the_call_by_name_and_the_next_call_is_normal() {
    let (input, usual) = (lock_expiry::Input::default(), engine(|_| ()));
    let roomy = engine(|limits| limits.memory = 512 << 20);
    let tireless = engine(|limits| (limits.fuel, limits.timeout) = (u64::MAX, Duration::from_millis(200)));
    let cases = [
        (&usual, "loop", "--policy-fuel"),
        (&usual, "allocate", "--policy-max-memory"),
        (&usual, "recurse", "stack limit"),
        (&usual, "sleep", "no files, network or sleep"),
        (&usual, "trap", "a panic"),
        (&usual, "flood", "--policy-max-memory"),
        (&roomy, "flood", "larger than the limit of 16 MiB"),
        (&tireless, "loop", "--policy-timeout"),
    ];
    for (engine, how, limit) in cases {
        let well = unruly(engine, Kind::LockExpiry, "well");
        let message = failure(engine, how, &input);
        assert!(message.contains(limit), "{how}: {message}");
        assert!(well.decide(0, &input, &Snapshot::default()).answer.is_ok());
    }
}

#[test]
fn no_call_finds_what_an_earlier_call_wrote() {
    let revision = unruly(&engine(|_| ()), Kind::LockExpiry, "remember");
    for _ in 0..50 {
        revision.decide(0, &lock_expiry::Input::default(), &Snapshot::default()).answer.unwrap();
    }
}

#[test]
fn what_a_guest_prints_is_cut_at_its_limit() {
    let call = unruly(&engine(|_| ()), Kind::LockExpiry, "print").decide(
        0,
        &lock_expiry::Input::default(),
        &Snapshot::default(),
    );
    assert_eq!((call.answer.is_ok(), call.printed), (true, "x".repeat(4096)));
}

#[test]
fn a_panic_gives_its_message_and_line_however_much_was_logged_before() {
    let source = include_str!("../../../tests/guests/unruly/src/lib.rs");
    let line = source.lines().position(|line| line.contains("after much talk")).unwrap() + 1;
    let call = unruly(&engine(|_| ()), Kind::LockExpiry, "chatter").decide(
        0,
        &lock_expiry::Input::default(),
        &Snapshot::default(),
    );
    let message = call.answer.unwrap_err().to_string();
    assert!(message.contains(&format!("src/lib.rs:{line}:")) && message.ends_with("after much talk"), "{message}");
    assert!(call.printed.starts_with("line 0\nline 1\n"));
}

#[test]
fn a_fact_about_another_node_or_for_another_kind_fails_the_call() {
    let engine = &engine(|_| ());
    let facts = |name: &str| {
        let mut facts = NodeFacts::new(&name.into());
        facts.cnr = Some(Arc::default());
        Snapshot::from_iter([facts])
    };
    let (prying, input) = (unruly(engine, Kind::Taints, "pry"), taints::Input::default());
    assert_eq!(prying.decide(0, &input, &facts("")).facts, facts("").nodes.to_vec());
    assert!(prying.decide(0, &input, &facts("other")).answer.unwrap_err().to_string().contains("not in its input"));
    assert!(failure(engine, "pry", &lock_expiry::Input::default()).contains("not for its kind"));
}

#[test]
fn an_answer_that_breaks_the_contract_is_no_answer() {
    let engine = &engine(|_| ());
    let _compiled_once = unruly(engine, Kind::Taints, "well");
    assert!(failure(engine, "nonsense", &label_merge::Input::default()).contains("which reeve did not copy"));
    assert!(failure(engine, "nonsense", &taints::Input::default()).contains("not a valid label key"));
    assert!(failure(engine, "nonsense", &pod_order::Input::default()).contains("not among the 0 candidates"));
    for (index, total, healthy, flaw) in
        [(1, 8, true, "does not exist"), (0, 3, true, "no room"), (0, 8, false, "unhealthy")]
    {
        let gpus = vec![Gpu { index, total, healthy, tenants: Vec::new(), extra: Default::default() }];
        let offers = vec![Offer { gpus: gpus.into(), ..Offer::default() }];
        assert!(
            failure(engine, "well", &gpu_placement::Input { request: 4, offers, ..Default::default() }).contains(flaw)
        );
    }
}

#[tokio::test]
async fn a_cheap_call_never_fails_while_other_calls_keep_every_core_busy() {
    let policies = Policies::builtin(engine(|_| ()), &[Kind::LockExpiry]).unwrap();
    policies.offer(Origin::PolicyDir, unruly(&policies.engine, Kind::Taints, "loop").into());
    let [cheap, endless] = [Kind::LockExpiry, Kind::Taints].map(|kind| policies.in_force(kind).revision.unwrap());
    let mut hogs = tokio::task::JoinSet::new();
    for _ in 0..8 {
        let (policies, endless) = (policies.clone(), endless.clone());
        hogs.spawn(
            async move { policies.ask(&endless, 0, taints::Input::default(), Snapshot::default(), |_, _| ()).await },
        );
    }
    while !hogs.is_empty() {
        policies.ask(&cheap, 0, lock_expiry::Input::default(), Snapshot::default(), |_, _| ()).await.unwrap();
        let ended = hogs.try_join_next().map(Result::unwrap);
        assert!(matches!(ended, None | Some(Err(CallError::Fuel(_) | CallError::Time(_)))));
    }
}

#[tokio::test]
async fn a_disk_that_never_answers_holds_up_no_decision_and_the_lost_lines_are_counted() {
    struct Stuck(mpsc::Receiver<()>);
    impl Write for Stuck {
        fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
            let _ = self.0.recv();
            Ok(line.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let (_never, stuck) = mpsc::channel();
    let log = DecisionLog::to_writer(Stuck(stuck)).unwrap();
    decide_large_inputs(&log, 20, 1_000_000).await;
    assert_eq!(log.dropped(), 4, "16 MiB wait, and no more");
}

#[tokio::test]
async fn the_log_never_passes_its_size() {
    let folder = tempfile::tempdir().unwrap();
    let log = DecisionLog::to_file(&folder.path().join("log"), 10_000).unwrap();
    decide_large_inputs(&log, 20, 1000).await;
    log.flush(Duration::from_secs(60));
    let sizes = Vec::from_iter(folder.path().read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()));
    assert!(sizes.len() == 2 && sizes.iter().all(|size| (1..=10_000).contains(size)), "{sizes:?}");
}

async fn decide_large_inputs(log: &DecisionLog, times: usize, bytes: usize) {
    let mut policies = Policies::builtin(engine(|_| ()), &[Kind::LockExpiry]).unwrap();
    policies.log = Some(log.clone());
    let (revision, mut input) = (policies.in_force(Kind::LockExpiry).revision.unwrap(), lock_expiry::Input::default());
    input.lock.value = "x".repeat(bytes).into();
    for _ in 0..times {
        policies.record(&revision, 0, &input, &revision.decide(0, &input, &Snapshot::default()));
    }
}

#[test]
fn a_component_that_several_threads_want_at_once_is_compiled_once() {
    let engine = Engine::new(Limits::default()).unwrap();
    let load = || engine.load(&Builtin::Of(Kind::Taints).module()).unwrap();
    let [first, second] =
        std::thread::scope(|scope| [scope.spawn(load), scope.spawn(load)].map(|it| it.join().unwrap()));
    assert!(std::sync::Arc::ptr_eq(&first, &second));
}

/// The first call of a revision runs on a thread of its own, and after a quick call the next is first tried in place.
#[tokio::test]
async fn a_call_after_quick_ones_has_the_whole_limits_and_fails_by_those() {
    let engine = engine(|limits| limits.fuel = 5_000_000);
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/guests/unruly/policy.wasm");
    let settings = [("how".into(), "loop".into()), ("only".into(), "hard".into())].into();
    let revision = engine.revision(&engine.read(file.as_ref()).unwrap(), Kind::LockExpiry, settings).unwrap();
    let policies = Policies::builtin(engine, &[]).unwrap();
    for is_hard in [false, false, false, true, false] {
        let mut input = lock_expiry::Input::default();
        input.node.labels = reeve_engine::pairs(is_hard.then_some(("hard", "")));
        let alone = unruly(&policies.engine, Kind::LockExpiry, "well").decide(0, &input, &Snapshot::default()).answer;
        let answer = policies.ask(&revision, 0, input, Snapshot::default(), |_, _| ()).await;
        assert_eq!(answer, if is_hard { Err(CallError::Fuel(5_000_000)) } else { alone });
    }
}
