//! reeve beside its peers, in one run. Each result replaces its row in docs/performance.md, and redraws the chart.
//!
//!     bench [webhook] [bursts] [decisions] [cnrs] [taints] [pods] [gpus]
//!     bench usage

mod bursts;
mod cnrs;
mod decisions;
mod pods;
mod report;
mod usage;
mod webhook;

use std::time::{Duration, Instant};

use reeve_tests::api::Api;
use report::Report;

/// Each figure is the median of this many runs, taken in turn with the peer's.
const RUNS: usize = 3;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let parts = Vec::from_iter(std::env::args().skip(1));
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|each| each == part);
    let (api, report) = (Api::surrounding(), Report);
    api.install_crds().await;
    if parts == ["usage"] {
        usage::run(&api, &report).await;
    }
    if wanted("webhook") {
        webhook::run(&api, &report).await;
    }
    if wanted("bursts") {
        bursts::run(&api, &report).await;
    }
    if wanted("decisions") {
        decisions::beside_opa(&report).await;
        decisions::lock_requests(&api, &report).await;
        decisions::untaint(&api, &report).await;
    }
    if wanted("cnrs") {
        cnrs::run(&api, &report).await;
    }
    if wanted("taints") {
        pods::cnr_filter(&api, &report).await;
    }
    if wanted("pods") {
        pods::unrelated(&api, &report).await;
    }
    if wanted("gpus") {
        pods::filter(&api, &report).await;
    }
}

/// For a wait that is timed. The tests' waits back off, which would add up to 200 ms.
async fn poll(mut holds: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(started.elapsed() < reeve_tests::PATIENCE, "gave up waiting");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

fn percentile(samples: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut sorted = Vec::from_iter(samples);
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}

fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    percentile(samples, 0.5)
}
