//! reeve beside its peers, in one run. It prints a table, and draws docs/performance.svg when it has run every part.
//!
//!     bench [decisions] [cnrs] [gpus] [pods]

mod cnrs;
mod decisions;
mod pods;
mod report;

use reeve_tests::api::Api;

use report::Report;

/// Each figure is the median of this many runs, taken in turn with the peer's.
const RUNS: usize = 3;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let parts = Vec::from_iter(std::env::args().skip(1));
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|each| each == part);
    let (api, mut report) = (Api::surrounding(), Report::default());
    api.install_crds().await;
    if wanted("decisions") {
        decisions::beside_opa(&mut report).await;
        decisions::lock_requests(&api, &mut report).await;
        decisions::untaint(&api, &mut report).await;
    }
    if wanted("cnrs") {
        cnrs::run(&api, &mut report).await;
    }
    if wanted("gpus") {
        pods::filter(&api, &mut report).await;
    }
    if wanted("pods") {
        pods::unrelated(&api, &mut report).await;
    }
    println!("{}", report.table());
    if parts.is_empty() {
        std::fs::write(reeve_tests::source("docs/performance.svg"), report.chart()).unwrap();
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

/// Far quicker than through the API server, whose watches see it all the same.
async fn erase(api: &Api, folder: &str, collection: &str) {
    let erase = api.run("etcdctl").words(&format!("del --prefix /registry/{folder}/ --endpoints"));
    erase.arg(std::env::var("ETCD_URL").unwrap()).finish().await.ok();
    let cached = format!("{collection}?resourceVersion=0&labelSelector=!absent");
    reeve_tests::until("the server's cache is empty too", async || api.list(&cached).await.is_empty()).await;
}
