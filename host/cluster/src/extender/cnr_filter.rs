//! The scheduler's filter for CNR taints, which Katalyst's own scheduler does not read. Every replica serves it.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::response::Response;
use axum::routing::post;
use bytes::Bytes;
use parking_lot::Mutex;
use reeve_engine::Text;
use tokio::sync::watch;

use super::messages::{self, Proposals, Refusal, counted};
use super::wake::wake_the_scheduler;
use crate::Never;
use crate::objects::cnr::taints::{self, among};
use crate::objects::{Cnr, Pod, Reduced};
use crate::state::{Part, Source};

pub(crate) struct CnrFilter {
    source: Arc<Source>,
    /// Only the CNRs that have a taint. They are few, and a call can name every node.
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
        Router::new()
            .route("/cnr-scheduler/filter", post(filter))
            .route("/cnr-scheduler/preempt", post(preempt))
            .with_state(self.clone())
    }

    fn refusals(&self, pod: &Pod, nodes: &[Text]) -> Vec<Option<Refusal>> {
        let mut tainted = self.tainted.lock();
        let refusal = |node: &Text| {
            let node = tainted.get_mut(node)?;
            let reason = kept_off(pod, &node.cnr)?;
            node.has_refused = true;
            Some(Refusal { reason, is_unresolvable: true })
        };
        nodes.iter().map(refusal).collect()
    }

    /// Called for each change that the source's watches show.
    pub fn changed(&self, part: Part, name: &Text) {
        if part != Part::Cnr {
            return;
        }
        let (mut tainted, now) = (self.tainted.lock(), self.source.cnrs.cache.get(name));
        let refused_by = tainted.remove(name).filter(|before| before.has_refused).map(|before| before.cnr);
        let has_refused = matches!((&refused_by, &now), (Some(before), Some(now)) if before.taints == now.taints);
        if refused_by.is_some() && !has_refused && self.source.nodes.get(name).is_some() {
            self.changed.send_replace(name.clone());
        }
        let with_taints = now.filter(|cnr| !cnr.taints.is_empty());
        tainted.extend(with_taints.map(|cnr| (name.clone(), Tainted { cnr, has_refused })));
    }

    /// Wakes the scheduler when taints change that have kept a pod off.
    pub async fn wake_pods(&self) -> Never {
        let mut changed = self.changed.subscribe();
        loop {
            let _ = changed.changed().await;
            let mut nodes = vec![changed.borrow_and_update().clone()];
            nodes.extend(self.source.nodes.all().iter().map(|node| node.facts.name.clone()));
            wake_the_scheduler(&self.source.client, nodes).await;
        }
    }
}

async fn filter(State(filter): State<Arc<CnrFilter>>, body: Bytes) -> Response {
    let outcome = messages::read(&body).map(|(pod, candidates)| {
        let refusals = filter.refusals(&Pod::reduce(pod), &candidates.names);
        (candidates, refusals)
    });
    messages::filtered(counted("cnr-filter", outcome))
}

/// A full node never reaches the filter. Without this, the scheduler would preempt on a node that the pod cannot go to.
async fn preempt(State(filter): State<Arc<CnrFilter>>, body: Bytes) -> Response {
    let untainted = async |pod: Pod, proposals: Proposals| {
        let refusals = filter.refusals(&pod, &Vec::from_iter(proposals.keys().cloned()));
        proposals
            .into_iter()
            .zip(refusals)
            .filter(|(_, refusal)| refusal.is_none())
            .map(|(proposal, _)| proposal)
            .collect()
    };
    messages::preempted("cnr-preempt", &body, untainted).await
}

/// Why a taint of `cnr` keeps the pod off, for the scheduler's Event.
fn kept_off(pod: &Pod, cnr: &Cnr) -> Option<String> {
    let taint = cnr.taints.iter().map(taints::read).find(|taint| pod.is_kept_off_by(taint))?;
    let record = cnr.taint_record();
    let reason = Some(&record.reason).filter(|reason| !reason.is_empty() && among(&record.taints(), &taint));
    let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    Some(format!("node(s) had the untolerated CNR taint {taint}{reason}"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::objects::cnr::taints::QOS_LEVEL;

    fn passes(taint: Value, level: Option<&str>, toleration: Option<Value>) -> bool {
        let annotations = Value::from_iter(level.map(|level| (QOS_LEVEL, level)));
        let pod =
            json!({"metadata": {"annotations": annotations}, "spec": {"tolerations": Value::from_iter(toleration)}});
        kept_off(&Pod::reduce(from_value(pod).unwrap()), &Cnr { taints: vec![taint], ..Cnr::default() }).is_none()
    }

    #[test]
    fn a_taint_concerns_the_pods_of_its_level() {
        let (reclaimed, new) =
            (Some("reclaimed_cores"), |effect, level| json!({"key": "k", "effect": effect, "qosLevel": level}));
        let cases = [
            (json!({"key": "k", "effect": "NoScheduleForReclaimedTasks"}), [false, true]),
            (new("NoSchedule", "reclaimed_cores"), [false, true]),
            (new("NoExecute", "shared_cores"), [true, false]),
            (new("PreferNoSchedule", "reclaimed_cores"), [true, true]),
        ];
        for (taint, passing) in cases {
            assert_eq!([reclaimed, None].map(|level| passes(taint.clone(), level, None)), passing, "{taint}");
        }
    }

    #[test]
    fn tolerations_match_as_in_kubernetes() {
        let cases = [
            (json!({"operator": "Exists"}), true),
            (json!({"key": "k", "operator": "Exists", "effect": "NoSchedule"}), true),
            (json!({"key": "k", "value": "v"}), true),
            (json!({"key": "k"}), false),
            (json!({"key": "other", "operator": "Exists"}), false),
            (json!({"operator": "Exists", "effect": "NoExecute"}), false),
        ];
        for (toleration, tolerates) in cases {
            let taint = json!({"key": "k", "value": "v", "effect": "NoScheduleForReclaimedTasks"});
            assert_eq!(passes(taint, Some("reclaimed_cores"), Some(toleration.clone())), tolerates, "{toleration}");
        }
    }
}
