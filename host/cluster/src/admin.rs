//! `/metrics`, `/healthz` and `/readyz`.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use axum::Router;
use axum::routing::get;
use http::StatusCode;
use reeve_engine::{Kind, Policies};
use tokio::net::TcpListener;

use crate::metrics::METRICS;

/// It is ready while `started` is set and `lacking` names no kind whose policy it could not load.
pub(crate) async fn serve(
    listener: TcpListener,
    policies: Policies,
    started: Arc<AtomicBool>,
    lacking: impl Fn() -> Option<Kind> + Clone + Send + Sync + 'static,
) -> Infallible {
    let readiness = async move || match (started.load(Relaxed), lacking()) {
        (false, _) => (StatusCode::SERVICE_UNAVAILABLE, "starting or stopping\n".into()),
        (true, Some(kind)) => (StatusCode::SERVICE_UNAVAILABLE, format!("the {kind} policy is not loaded\n")),
        (true, None) => (StatusCode::OK, "ok\n".into()),
    };
    let routes = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(async move || METRICS.render(&policies)));
    // It outlives every error, and so never returns.
    let _ = axum::serve(listener, routes).await;
    std::future::pending().await
}
