//! The mutating webhook, which every replica serves. It rewrites a new pod as `gpu-request` says, and writes nothing itself.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::routing::post;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use reeve_engine::flags::address;
use reeve_engine::{Kind, Policies, one_line};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::job::{Asker, Job};
use crate::jobs::gpu_request::{Admitted, GpuRequest};
use crate::objects::NewPod;
use crate::server::{Server, Tls};
use crate::state::{Part, Source};
use crate::{Error, METRICS, Result};

/// Twice what the API server takes in one request.
const MAX_BODY: usize = 6 << 20;
const PARTS: &[Part] = &[Part::Namespace, Part::Quotas];

#[derive(Clone, Args)]
#[group(requires_all = ["webhook_listen", "webhook_tls_cert", "webhook_tls_key"])]
#[command(next_help_heading = "Webhook")]
pub(crate) struct Webhook {
    /// Serve POST /mutate here, which rewrites new pods as the `gpu-request` policy says
    #[arg(long, required = false, value_parser = address, value_name = "ADDR")]
    webhook_listen: SocketAddr,
    /// The webhook's certificate, in PEM. Both files are read again every 10 s
    #[arg(long, required = false, value_name = "FILE")]
    webhook_tls_cert: PathBuf,
    /// Its key
    #[arg(long, required = false, value_name = "FILE")]
    webhook_tls_key: PathBuf,
}

impl Webhook {
    pub async fn listen(&self) -> Result<Server> {
        let (certificate, key) = (self.webhook_tls_cert.clone(), self.webhook_tls_key.clone());
        Server::listen(
            "the webhook",
            self.webhook_listen,
            Some(Tls { label: "webhook", certificate, key, client_ca: None }),
        )
        .await
    }
}

pub(crate) fn routes(source: &Arc<Source>, policies: &Policies) -> Router {
    let routes = Router::new().route("/mutate", post(mutate)).layer(DefaultBodyLimit::max(MAX_BODY));
    routes.with_state((source.clone(), policies.clone()))
}

#[derive(Deserialize)]
struct Review {
    request: Request,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    uid: String,
    namespace: String,
    operation: String,
    object: Value,
}

async fn mutate(
    State((source, policies)): State<(Arc<Source>, Policies)>,
    Json(Review { request }): Json<Review>,
) -> Json<Value> {
    let Request { uid, namespace, operation, object } = request;
    // A pod's limits cannot change once it exists, and the control plane's pods must start whatever a policy says.
    let is_ours = operation == "CREATE" && object["kind"] == "Pod" && namespace != "kube-system";
    let answer = if is_ours { admit(&source, &policies, &namespace, object).await } else { Ok(Default::default()) };
    let (result, mut response) = match answer {
        Err(error) if source.client.is_dry_run => {
            tracing::info!(%error, namespace, "a pod would be refused");
            ("unchanged", json!({"allowed": true}))
        }
        Ok((patch, warnings)) if patch.is_empty() => ("unchanged", json!({"allowed": true, "warnings": warnings})),
        Ok((patch, _)) if source.client.is_dry_run => {
            tracing::info!(%patch, namespace, "a pod would be translated");
            ("unchanged", json!({"allowed": true}))
        }
        Ok((patch, warnings)) => {
            let patch = BASE64_STANDARD.encode(patch.to_string());
            ("translated", json!({"allowed": true, "warnings": warnings, "patchType": "JSONPatch", "patch": patch}))
        }
        Err(error) => {
            let (result, code) = if let Error::Refused(_) = error { ("refused", 403) } else { ("error", 500) };
            (result, json!({"allowed": false, "status": {"code": code, "message": one_line(&error.to_string())}}))
        }
    };
    METRICS.webhook_requests.with_label_values(&[result]).inc();
    response["uid"] = uid.into();
    Json(json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}))
}

/// The patch for the pod, and warnings for whoever creates it.
async fn admit(
    source: &Source,
    policies: &Policies,
    namespace: &str,
    pod: Value,
) -> Result<(json_patch::Patch, Vec<String>)> {
    let mut pod = NewPod::new(pod).map_err(Error::Refused)?;
    pod.reduced.facts.namespace = namespace.into();
    // The namespace may be newer than the watch.
    let state = match source.units(PARTS).get(namespace) {
        Some(watched) => source.watched(watched, PARTS).await?,
        None => source.live(namespace, PARTS).await?,
    };
    let (subject, asker) = (GpuRequest(pod.into()), Asker::watching(source, policies, Kind::GpuRequest));
    let Admitted { pod, warnings, .. } = subject.evaluate(&state, &asker).await?.map_err(Error::Refused)?;
    Ok((json_patch::diff(&subject.0.json, &pod.json), warnings))
}
