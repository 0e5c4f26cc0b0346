//! The GPU extender's HTTP routes, under the paths that gpushare uses.

use std::sync::Arc;

use axum::extract::{self, DefaultBodyLimit, Path};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use bytes::Bytes;
use reeve_engine::Text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::filter::Verdict;
use super::score::{Candidate, scores};
use super::{GpuExtender, reasons};
use crate::extender::messages::{self, Candidates, Refusal, counted, unreadable};
use crate::jobs::Unschedulable;
use crate::objects::{Node, Pod, PodId, Reduced};
use crate::state::usage::NodeUsage;
use crate::{Error, Result};

const REASONS_SHOWN: usize = 4;
const MAX_BIND_BODY: usize = 64 << 10;

type Shared = extract::State<Arc<GpuExtender>>;

pub(crate) fn router(extender: Arc<GpuExtender>) -> Router {
    Router::new()
        .route("/gpushare-scheduler/filter", post(filter))
        .route("/gpushare-scheduler/prioritize", post(prioritize))
        .route("/gpushare-scheduler/prioritize-others", post(prioritize_others))
        .route("/gpushare-scheduler/preempt", post(preempt))
        .route("/gpushare-scheduler/bind", post(bind).layer(DefaultBodyLimit::max(MAX_BIND_BODY)))
        .route("/gpushare-scheduler/inspect", get(inspect_all))
        .route("/gpushare-scheduler/inspect/{node}", get(inspect))
        .with_state(extender)
}

async fn place<'a>(extender: &GpuExtender, verb: &str, body: &'a [u8]) -> Result<(Candidates<'a>, Vec<Verdict>)> {
    let work = async {
        let (pod, candidates) = messages::read(body)?;
        let pod = Arc::new(Pod::reduce(pod));
        let verdicts = extender.filter(&pod, &candidates.names).await?;
        if verb == "filter" && verdicts.iter().all(Result::is_err) {
            let refused =
                candidates.names.iter().zip(&verdicts).filter(|(_, it)| matches!(it, Err(Unschedulable::Refused(_))));
            let made =
                extender.make_room(&pod, &candidates.names, &Vec::from_iter(refused.map(|(node, _)| node))).await;
            made.unwrap_or_else(|error| tracing::warn!(%pod, %error, "no room is made"));
        }
        Ok((candidates, verdicts))
    };
    counted(verb, work.await)
}

async fn filter(extender: Shared, body: Bytes) -> Response {
    let refusal = |verdict: Verdict| {
        let why = verdict.err()?;
        Some(Refusal { reason: why.to_string(), is_unresolvable: matches!(why, Unschedulable::Unresolvable(_)) })
    };
    let refusals = |(candidates, verdicts): (_, Vec<Verdict>)| {
        let mut refusals = Vec::from_iter(verdicts.into_iter().map(refusal));
        // Only a pod that fits nowhere gets an Event.
        if let Some(all) = refusals.iter_mut().map(|refusal| Some(&mut refusal.as_mut()?.reason)).collect() {
            reasons::group(all, REASONS_SHOWN, "Other reasons, which `reeve gpus why` shows");
        }
        (candidates, refusals)
    };
    messages::filtered(place(&extender, "filter", &body).await.map(refusals))
}

async fn prioritize(extender: Shared, body: Bytes) -> Response {
    let placed = place(&extender, "prioritize", &body).await;
    prioritized(placed.map(|(candidates, verdicts)| (candidates.names, verdicts.into_iter().map(Result::ok).collect())))
}

/// For pods that ask for no GPU. The scheduler has this route as an extender of its own, with a short timeout.
async fn prioritize_others(extender: Shared, body: Bytes) -> Response {
    let work = async {
        let (pod, Candidates { names, .. }) = messages::read(&body)?;
        let scored = extender.score_without_gpus(&Pod::reduce(pod), &names).await?;
        Ok((names, scored.unwrap_or_default()))
    };
    prioritized(counted("prioritize-others", work.await))
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct HostPriority {
    host: Text,
    score: u8,
}

/// The response has no error field. After an HTTP error the scheduler goes on without the scores.
fn prioritized(outcome: Result<(Vec<Text>, Vec<Option<Candidate>>)>) -> Response {
    match outcome {
        Ok((names, nodes)) => {
            let scored = names.into_iter().zip(scores(&nodes));
            Json(Vec::from_iter(scored.map(|(host, score)| HostPriority { host, score }))).into_response()
        }
        Err(error @ Error::Invalid(_)) => (http::StatusCode::BAD_REQUEST, error.to_string()).into_response(),
        Err(error) => (http::StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}

async fn preempt(extender: Shared, body: Bytes) -> Response {
    messages::preempted("preempt", &body, async |pod, proposals| extender.preempt(&pod.into(), proposals).await).await
}

async fn bind(extract::State(extender): Shared, body: Bytes) -> Json<Value> {
    #[derive(Deserialize)]
    struct Arguments {
        #[serde(rename = "PodName", alias = "podName")]
        name: String,
        #[serde(rename = "PodNamespace", alias = "podNamespace")]
        namespace: String,
        #[serde(rename = "PodUID", alias = "podUID")]
        uid: Option<String>,
        #[serde(rename = "Node", alias = "node")]
        node: String,
    }
    // Spawned, so that a scheduler that hangs up cannot cancel the bind and leave the lock behind.
    let bound = extender.binds.clone().spawn(async move {
        let Arguments { name, namespace, uid, node } = serde_json::from_slice(&body).map_err(unreadable)?;
        extender.bind(&PodId { namespace, name, uid: uid.filter(|uid| !uid.is_empty()) }, &node).await
    });
    let bound = bound.await.unwrap_or_else(|error| Err(Error::Failed(error.to_string())));
    Json(json!({"Error": counted("bind", bound).err().map(|error| error.to_string()).unwrap_or_default()}))
}

fn usage(extender: &GpuExtender, node: Arc<Node>) -> Option<NodeUsage> {
    NodeUsage::of(&extender.source.cached(node), None, extender.client.now())
}

async fn inspect_all(extender: Shared) -> Json<Value> {
    let nodes = extender.source.nodes.all();
    let mut usage = Vec::from_iter(nodes.into_iter().filter_map(|node| usage(&extender, node)));
    usage.sort_unstable_by(|one, other| one.name.cmp(&other.name));
    Json(json!({"nodes": usage}))
}

async fn inspect(extender: Shared, Path(name): Path<String>) -> Json<Value> {
    Json(match extender.source.nodes.get(&name).and_then(|node| usage(&extender, node)) {
        Some(usage) => json!({"nodes": [usage]}),
        None => json!({"nodes": [], "error": format!("node {name} is unknown, or shares no GPU")}),
    })
}
