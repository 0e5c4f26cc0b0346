//! Serves `/metrics`, `/healthz` and `/readyz`, and logs each change of the revision in force.

use axum::Router;
use axum::routing::get;
use http::StatusCode;
use reeve_engine::{Canary, Kind, Policies};
use tokio::net::TcpListener;

use crate::{METRICS, Never, all_of};

/// `/readyz` passes while `started` holds and `lacking`, which names a kind whose policy is not loaded, returns None.
pub(crate) async fn serve(
    listener: TcpListener,
    policies: Policies,
    started: impl Fn() -> bool + Clone + Send + Sync + 'static,
    lacking: impl Fn() -> Option<Kind> + Clone + Send + Sync + 'static,
) -> Never {
    let readiness = async move || match (started(), lacking()) {
        (false, _) => (StatusCode::SERVICE_UNAVAILABLE, "starting or stopping\n".into()),
        (true, Some(kind)) => (StatusCode::SERVICE_UNAVAILABLE, format!("the {kind} policy is not loaded\n")),
        (true, None) => (StatusCode::OK, "ok\n".into()),
    };
    let routes = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(async move || METRICS.render(&policies)));
    // `axum::serve` retries after every error, so it never returns.
    let _ = axum::serve(listener, routes).await;
    std::future::pending().await
}

/// Logs each revision that goes in force or is refused.
pub(crate) async fn log_swaps(policies: &Policies) -> Never {
    let log_kind = async |kind: Kind| -> Never {
        let mut changes = policies.subscribe(kind);
        loop {
            let in_force = changes.borrow_and_update().clone();
            let origin = in_force.origin.to_string();
            if let Some(Canary { revision: Some(revision), nodes, .. }) = &in_force.canary {
                tracing::info!(%kind, "{} decides for {nodes}", revision.info());
            }
            match (in_force.revision.map(|revision| revision.info()), in_force.problem) {
                (Some(revision), None) => tracing::info!(%kind, origin, "{revision} is in force"),
                (Some(revision), Some(problem)) => tracing::error!(%kind, "refused: {problem}; {revision} goes on"),
                (None, Some(problem)) => tracing::warn!(%kind, "no decisions are made: {problem}"),
                (None, None) => {}
            }
            let _ = changes.changed().await;
        }
    };
    all_of(policies.kinds.iter().map(|kind| log_kind(*kind))).await
}
