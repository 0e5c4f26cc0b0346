//! The leader's loops: what they work with for as long as this replica leads, and their work queue.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use reeve_engine::{Policies, Text};
use tokio::sync::Notify;
use tokio_util::time::DelayQueue;

use super::{Asker, Job, Report};
use crate::api::{Client, Events, Subject, limiter};
use crate::state::{NodeState, Part, Source};
use crate::{Error, METRICS, Never, Result, together};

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
        let add_all = || self.source.nodes.all().iter().for_each(|node| queue.add(&node.facts.name));
        together!(queue.run(reconcile), self.policies.on_each_swap(J::KIND, add_all))
    }
}

const WORKERS: usize = 16;
/// The shortest requeue delay, so that a policy that says "ask again at once" cannot keep the host spinning.
const SOONEST: Duration = Duration::from_secs(1);
const LATEST: Duration = Duration::from_secs(24 * 3600);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// What `explain` says of a failed call in a loop.
pub(crate) const RETRIES: &str = "Backoff: it asks again, after at most 30 s.";

/// A work queue of nodes to reconcile. A node is queued at most once, and has at most one worker.
///
/// kube's `Controller` needs a store of whole objects. Its `scheduler` alone is only the timers: the workers are
/// private to it, and it has no backoff for each key, no order of arrival, and no depth to report.
pub(crate) struct Queue {
    name: &'static str,
    waiting: Mutex<Waiting>,
    added: Notify,
    depth: prometheus::IntGauge,
}

#[derive(Default)]
struct Waiting {
    order: VecDeque<Text>,
    members: HashSet<Text>,
}

impl Queue {
    pub fn new(name: &'static str) -> Arc<Self> {
        let depth = METRICS.queue_depth.with_label_values(&[name]);
        Arc::new(Self { name, waiting: Mutex::default(), added: Notify::new(), depth })
    }

    pub fn add(&self, node: &Text) {
        let mut waiting = self.waiting.lock();
        if waiting.members.insert(node.clone()) {
            waiting.order.push_back(node.clone());
            self.added.notify_one();
        }
    }

    /// Removes the first waiting node that no worker is busy with.
    fn take(&self, busy: &HashSet<Text>) -> Option<Text> {
        let mut waiting = self.waiting.lock();
        let position = waiting.order.iter().position(|node| !busy.contains(node))?;
        waiting.order.remove(position).inspect(|node| _ = waiting.members.remove(node))
    }

    /// `reconcile` returns when to requeue the node, if ever. An error requeues the node with exponential backoff.
    pub async fn run<F>(&self, reconcile: impl Fn(Text) -> F) -> Never
    where
        F: Future<Output = Result<Option<Duration>>>,
    {
        let (mut working, mut busy) = (FuturesUnordered::new(), HashSet::new());
        let (mut timers, mut timer_of) = (DelayQueue::<Text>::new(), HashMap::new());
        let mut failures = HashMap::<Text, u32>::new();
        // One fault can fail every node, so warnings are rate-limited. The metrics keep the full count.
        let complaints = limiter(1.0, 20);
        loop {
            while let Some(node) = (busy.len() < WORKERS).then(|| self.take(&busy)).flatten() {
                timer_of.remove(&node).map(|timer| timers.remove(&timer));
                busy.insert(node.clone());
                let work = reconcile(node.clone());
                working.push(async move { (node, work.await) });
            }
            self.depth.set((self.waiting.lock().order.len() + busy.len()) as i64);
            tokio::select! {
                () = self.added.notified() => {}
                Some(due) = timers.next() => {
                    timer_of.remove(due.get_ref());
                    self.add(due.get_ref());
                }
                Some((node, outcome)) = working.next() => {
                    busy.remove(&node);
                    let again = match outcome {
                        Ok(again) => {
                            failures.remove(&node);
                            again.map(|after| after.clamp(SOONEST, LATEST))
                        }
                        Err(error) => {
                            let routine = matches!(error, Error::Conflict { .. } | Error::NotLeading);
                            if !routine && complaints.as_ref().is_none_or(|limit| limit.check().is_ok()) {
                                tracing::warn!(node = &*node, %error, "{} will be tried again", self.name);
                            }
                            let count = failures.entry(node.clone()).and_modify(|count| *count += 1).or_insert(0);
                            Some((Duration::from_millis(20) * 2_u32.pow((*count).min(16))).min(LONGEST_BACKOFF))
                        }
                    };
                    timer_of.extend(again.map(|after| (node.clone(), timers.insert(node, after))));
                }
            }
        }
    }
}
