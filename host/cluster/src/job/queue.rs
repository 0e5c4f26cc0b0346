//! A work queue of nodes to reconcile. A node is queued at most once, and has at most one worker.
//!
//! kube's `Controller` needs a store of whole objects. Its `scheduler` alone is only the timers: the workers are
//! private to it, and it has no backoff for each key, no order of arrival, and no depth to report.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use reeve_engine::Text;
use tokio::sync::Notify;
use tokio_util::time::DelayQueue;

use crate::api::limiter;
use crate::{Error, METRICS, Never, Result};

const WORKERS: usize = 16;
/// The shortest requeue delay, so that a policy that says "ask again at once" cannot keep the host spinning.
const SOONEST: Duration = Duration::from_secs(1);
const LATEST: Duration = Duration::from_secs(24 * 3600);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// What `explain` says of a failed call in a loop.
pub(crate) const RETRIES: &str = "Backoff: it asks again, after at most 30 s.";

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
