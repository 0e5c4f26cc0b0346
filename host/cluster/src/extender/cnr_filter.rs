//! The scheduler's filter for CNR taints, which Katalyst's own scheduler does not read. Every replica serves it.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::response::Response;
use axum::routing::post;
use bytes::Bytes;
use parking_lot::Mutex;
use reeve_engine::{Text, format_instant};
use serde_json::json;
use tokio::sync::watch;

use super::messages::{self, Refusal, counted};
use super::toleration::Candidate;
use crate::api::{Client, NODES, Write};
use crate::error::found;
use crate::objects::cnr::Cnr;
use crate::state::Part;
use crate::state::source::Source;

/// A change to any Node's annotations makes a recent scheduler try again the pods that an extender has refused.
/// One to a CNR does not.
const WAKE_UP: &str = "reeve.dev/cnr-taints-changed";
const BETWEEN_WAKE_UPS: Duration = Duration::from_secs(1);

pub(crate) struct CnrFilter {
    source: Arc<Source>,
    /// Few CNRs have a taint, and a call can name every node.
    tainted: Mutex<HashMap<Text, Tainted>>,
    /// The last node whose taints changed after they had kept a pod off.
    changed: watch::Sender<Text>,
}

struct Tainted {
    cnr: Arc<Cnr>,
    has_refused: bool,
}

impl CnrFilter {
    pub fn new(source: &Arc<Source>) -> Arc<Self> {
        Arc::new(Self { source: source.clone(), tainted: Mutex::default(), changed: watch::Sender::default() })
    }

    pub fn routes(self: &Arc<Self>) -> Router {
        tracing::info!("the extender filters by CNR taints");
        Router::new().route("/cnr-scheduler/filter", post(filter)).with_state(self.clone())
    }

    fn refusals(&self, pod: &Candidate, nodes: &[Text]) -> Vec<Option<Refusal>> {
        let mut tainted = self.tainted.lock();
        let refusal = |node: &Text| {
            let node = tainted.get_mut(node)?;
            let reason = pod.kept_off_by(&node.cnr)?;
            node.has_refused = true;
            Some(Refusal { reason, is_unresolvable: true })
        };
        nodes.iter().map(refusal).collect()
    }

    /// A [`Listener`] of the source.
    pub fn changed(&self, part: Part, name: &Text) {
        if part != Part::Cnr {
            return;
        }
        let (mut tainted, now) = (self.tainted.lock(), self.source.cnrs.cache.get(name));
        let refused_by = tainted.remove(name).filter(|before| before.has_refused).map(|before| before.cnr);
        let has_refused =
            refused_by.as_ref().zip(now.as_ref()).is_some_and(|(before, now)| before.taints == now.taints);
        if refused_by.is_some() && !has_refused && self.source.nodes.get(name).is_some() {
            self.changed.send_replace(name.clone());
        }
        tainted
            .extend(now.filter(|cnr| !cnr.taints.is_empty()).map(|cnr| (name.clone(), Tainted { cnr, has_refused })));
    }

    /// Without this, a pod could wait for the scheduler's own retry, after five minutes.
    pub async fn wake_the_scheduler(&self, client: &Client) -> Infallible {
        let mut changed = self.changed.subscribe();
        loop {
            let _ = changed.changed().await;
            let node = NODES.named(&changed.borrow_and_update()).metadata_only(true);
            let patch = json!({"metadata": {"annotations": {WAKE_UP: format_instant(client.now())}}});
            if let Err(error) = found(client.retry(|| client.write(Write::Merge, &node, &patch)).await) {
                tracing::warn!(%error, "pods that a CNR's taint kept waiting may wait up to five minutes more");
            }
            tokio::time::sleep(BETWEEN_WAKE_UPS).await;
        }
    }
}

async fn filter(State(filter): State<Arc<CnrFilter>>, body: Bytes) -> Response {
    let outcome = messages::read(&body).map(|(pod, candidates)| {
        let refusals = filter.refusals(&pod, &candidates.names);
        (candidates, refusals)
    });
    messages::filtered(counted("cnr-filter", outcome))
}
