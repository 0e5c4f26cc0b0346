//! Two controllers, lock racers, GPU requests and binds, preemptions, batch pods, rollouts and another writer of CNRs,
//! under seeded faults. Then the history is checked.
//!
//!     soak SEED MINUTES
//!     soak plant RULE      breaks one rule on purpose, and fails unless the checker notices

mod batch;
mod check;
mod faults;
mod gpus;
mod history;
mod steps;
mod workload;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use faults::Hosts;
use reeve_tests::api::Api;
use workload::Workload;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (seed, length, planted) = match &arguments[..] {
        // The checker holds the filter only to a taint that is older than 20 s.
        [plant, rule] if plant == "plant" => {
            (1, Duration::from_secs(if rule == "filter" { 40 } else { 20 }), Some(&**rule))
        }
        [seed, minutes] => (seed.parse().unwrap(), Duration::from_secs(60) * minutes.parse().unwrap(), None),
        _ => panic!("expected SEED MINUTES, or plant RULE"),
    };
    let api = Api::surrounding();
    let recorder = history::Recorder::start(&api);
    let hosts = Hosts::start(&api, seed, planted).await;
    let workload = Workload::prepare(&api, &hosts, seed).await;
    let end = Instant::now() + length;
    let memory = tokio::select! {
        () = workload.run(planted) => unreachable!("the workload never ends"),
        memory = hosts.inject_faults(end, planted.is_none()) => memory,
    };
    workload.finish().await;

    let patience = Duration::from_secs(if planted.is_some() { 10 } else { 180 });
    let unbindable = (!workload.can_bind().await).then(|| "a GPU node takes no pod".into());
    let unconverged = check::convergence(&api, patience).await.or(unbindable);
    let mut verdict = check::history(recorder.finish().await, &workload.grants.lock());
    verdict.violations.extend(unconverged.map(|what| ("converged", what)));
    let faults = hosts.faults();
    // These two are listed, but are no faults.
    let total: usize = faults.iter().filter(|(name, _)| **name != "rollout").map(|it| it.1).sum();
    if length >= Duration::from_secs(1200) {
        verdict.violations.extend((total < 5000).then(|| ("coverage", "fewer than 5,000 faults".into())));
        let has_grown = memory.iter().any(|[early, late]| *late > early * 1.25);
        verdict.violations.extend(has_grown.then(|| ("memory", "a controller grew by more than a quarter".into())));
    }
    println!("seed {seed}: {total} faults {faults:?}\nchecked: {:?}", verdict.checked);
    println!("each controller's MiB, early and late in its last life: {memory:.1?}");
    verdict.violations.iter().take(10).for_each(|(rule, what)| println!("VIOLATION of {rule}: {what}"));
    let passed = match planted {
        Some(planted) => verdict.violations.iter().any(|(rule, _)| *rule == planted),
        None => verdict.violations.is_empty(),
    };
    println!("{} violations: {}", verdict.violations.len(), if passed { "as expected" } else { "FAILED" });
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
