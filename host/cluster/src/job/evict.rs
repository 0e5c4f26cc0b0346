//! One eviction, through the Eviction API, which honours disruption budgets.

use k8s_openapi::api::policy::v1::Eviction;
use prometheus::IntCounterVec;

use super::Term;
use crate::api::events::Subject;
use crate::api::types::{delete_if, named};
use crate::api::{Path, Write};
use crate::error::Error;
use crate::metrics::result_label;
use crate::objects::Pod;

/// False if it was refused.
pub(crate) async fn evict(term: &Term<'_>, pod: &Pod, message: &str, metric: &IntCounterVec) -> bool {
    let eviction = Eviction { metadata: named(&pod.facts.name), delete_options: Some(delete_if(&pod.facts.uid, None)) };
    let evicted =
        term.client.write(Write::Create, &Path::pod(&pod.id()).subresource("eviction"), &eviction).await.map(drop);
    // A conflict means another UID, so the pod that was listed is gone either way.
    if term.client.is_dry_run() || matches!(evicted, Err(Error::NotFound { .. } | Error::Conflict { .. })) {
        return true;
    }
    metric.with_label_values(&[result_label(&evicted)]).inc();
    match &evicted {
        Ok(()) => term.events.done(Subject::pod(pod), "Evicted", message),
        Err(error) => term.events.warn(Subject::pod(pod), "EvictionRefused", &error.to_string()),
    }
    evicted.is_ok()
}
