//! Evicts pods at a limited rate, through the Eviction API, which honours disruption budgets.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus::IntCounterVec;
use reeve_engine::Text;
use tokio::time::Instant;

use super::Term;
use crate::api::{Client, Events, Subject};
use crate::objects::Pod;
use crate::pods::Pods;
use crate::{Error, Result, result_label};

/// A refused eviction does not count toward the rate, so pods that their budgets keep hold up no other pod. governor
/// cannot give a turn back.
pub(crate) struct Evictor {
    period: Duration,
    next_turn: Mutex<Instant>,
    /// How long a pod is left alone after its eviction was refused.
    after_refusal: Duration,
    /// When each pod's eviction was last refused, by UID.
    refused: Mutex<HashMap<Text, Instant>>,
    metric: &'static IntCounterVec,
}

impl Evictor {
    /// None unless `per_second` is a positive rate.
    pub fn new(per_second: f64, after_refusal: Duration, metric: &'static IntCounterVec) -> Option<Self> {
        let period = Duration::try_from_secs_f64(per_second.recip()).ok()?.min(Duration::from_secs(86_400));
        Some(Self { period, next_turn: Instant::now().into(), after_refusal, refused: Mutex::default(), metric })
    }

    pub fn next_turn(&self) -> Instant {
        *self.next_turn.lock()
    }

    pub fn was_refused(&self, uid: &str) -> bool {
        self.refused.lock().get(uid).is_some_and(|when| when.elapsed() < self.after_refusal)
    }

    /// False if the pod stays: its eviction was refused, or another eviction has taken the turn.
    pub async fn evict(&self, Term { client, events, .. }: &Term<'_>, pod: &Pod, message: &str) -> bool {
        if !self.take_turn() {
            return false;
        }
        let Err(error) = evict(client, events, pod, message, self.metric).await else { return true };
        let mut refused = self.refused.lock();
        refused.retain(|_, when| when.elapsed() < self.after_refusal);
        refused.insert(pod.facts.uid.clone(), Instant::now());
        // After a lost reply the pod may be gone, so that turn stays spent.
        if !matches!(error, Error::Unreachable { .. }) {
            *self.next_turn.lock() -= self.period;
        }
        false
    }

    fn take_turn(&self) -> bool {
        let (mut next_turn, now) = (self.next_turn.lock(), Instant::now());
        let is_due = *next_turn <= now;
        if is_due {
            *next_turn = now + self.period;
        }
        is_due
    }
}

/// Evicts one pod, with an Event either way. A pod that is gone already counts as evicted.
pub(crate) async fn evict(
    client: &Client,
    events: &Events,
    pod: &Pod,
    message: &str,
    metric: &IntCounterVec,
) -> Result<()> {
    let evicted = Pods(client).evict(&pod.facts).await;
    if client.is_dry_run || matches!(evicted, Ok(false)) {
        return Ok(());
    }
    let evicted = evicted.map(drop);
    metric.with_label_values(&[result_label(&evicted)]).inc();
    match &evicted {
        Ok(()) => events.done(Subject::pod(&pod.facts), "Evicted", message),
        Err(error) => events.warn(Subject::pod(&pod.facts), "EvictionRefused", &error.to_string()),
    }
    evicted
}
