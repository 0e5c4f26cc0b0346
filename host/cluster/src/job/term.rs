//! What a job's loop works with, for as long as this replica leads.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::policy::v1::Eviction;
use parking_lot::Mutex;
use prometheus::IntCounterVec;
use reeve_engine::{Policies, Text};

use super::{Asker, Job, Queue, Report};
use crate::api::{Client, Events, Path, Subject, Write, delete_if, named};
use crate::objects::Pod;
use crate::state::{NodeState, Part, Source};
use crate::{Error, Never, Result, result_label, together};

pub(crate) struct Term<'a> {
    /// This client refuses to write once the replica no longer leads.
    pub client: Client,
    pub events: Events,
    pub policies: &'a Policies,
    pub source: &'a Source,
    /// The jobs note here what only the leader knows.
    pub report: &'a Mutex<Report>,
}

impl Term<'_> {
    pub fn asker<J: Job>(&self) -> Asker<'_> {
        Asker::watching(self.source, self.policies, J::KIND)
    }

    /// Like [`Job::evaluate`], with an Event on the Node if the policy fails.
    pub async fn evaluate<J: Job>(&self, subject: &J, state: &NodeState, asker: &Asker<'_>) -> Result<J::Outcome> {
        let outcome = subject.evaluate(state, asker).await;
        if let Err(error @ Error::Decision { .. }) = &outcome {
            self.events.warn(Subject::node(&state.node), "PolicyFailed", &error.to_string());
        }
        outcome
    }

    /// The loop of a job. It reconciles every node at the start and after each swap of revisions. It reconciles a
    /// single node when a part in [`Job::WAKES`], or an imported fact, changes there.
    pub async fn reconcile<J: Job, F>(&self, queue: &Arc<Queue>, reconcile: impl Fn(Text) -> F + Send) -> Never
    where
        F: Future<Output = Result<Option<Duration>>> + Send,
    {
        let (policies, woken) = (self.policies.clone(), queue.clone());
        let _listener = self.source.listen(move |part, node| {
            let is_imported = matches!(part, Part::Import(fact) if policies.in_force(J::KIND).reads(fact));
            if is_imported || J::WAKES.contains(&part) {
                woken.add(node);
            }
        });
        let after_each_swap = async {
            let mut in_force = self.policies.subscribe(J::KIND);
            loop {
                let seen = in_force.borrow_and_update().clone();
                self.source.nodes.all().iter().for_each(|node| queue.add(&node.facts.name));
                let _ = in_force.wait_for(|next| !next.decides_like(&seen)).await;
            }
        };
        together!(queue.run(reconcile), after_each_swap)
    }

    /// Evicts through the Eviction API, which honours disruption budgets. False if the eviction was refused.
    pub async fn evict(&self, pod: &Pod, message: &str, metric: &IntCounterVec) -> bool {
        let path = Path::pod(&pod.id()).subresource("eviction");
        let delete_options = Some(delete_if(&pod.facts.uid, None));
        let eviction = Eviction { metadata: named(&pod.facts.name), delete_options };
        let evicted = self.client.write(Write::Create, &path, &eviction).await.map(drop);
        // A conflict means another UID, so the pod that was listed is gone either way.
        if self.client.is_dry_run || matches!(evicted, Err(Error::NotFound { .. } | Error::Conflict { .. })) {
            return true;
        }
        metric.with_label_values(&[result_label(&evicted)]).inc();
        match &evicted {
            Ok(()) => self.events.done(Subject::pod(&pod.facts), "Evicted", message),
            Err(error) => self.events.warn(Subject::pod(&pod.facts), "EvictionRefused", &error.to_string()),
        }
        evicted.is_ok()
    }
}
