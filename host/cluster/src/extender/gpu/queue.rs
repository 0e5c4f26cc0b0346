//! This replica's binds that are under way: what they will take of each node, and whose turn it is.
//!
//! Safety does not depend on this module. It keeps the filter from sending more pods to a GPU than will fit.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use reeve_engine::Text;
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};

use crate::objects::Pod;

/// The scheduler binds in the background, so the next pod's filter can overtake a bind by up to about this.
const BIND_DELAY: Duration = Duration::from_millis(50);
/// With this many binds under way, the filter delays its answer. The scheduler would otherwise queue binds faster than
/// the API server takes them, until they time out.
const MANY_BINDS: usize = 128;
const LONGEST_DELAY: Duration = Duration::from_millis(250);
/// How long a bound pod is counted here, if the watch never shows it.
const WATCH_DELAY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct BindQueues {
    turns: Mutex<HashMap<Text, Weak<Turn>>>,
    /// By node.
    reservations: Mutex<HashMap<Text, Vec<Reservation>>>,
    /// The UID of the last pod that passed the filter, and when, until its bind has a reservation.
    expected: watch::Sender<Option<(Text, Instant)>>,
    pub under_way: watch::Sender<usize>,
}

/// Shared by the binds to one node.
#[derive(Default)]
pub(crate) struct Turn {
    /// This mutex is fair, so pods are bound in the order of their reservations.
    pub mutex: tokio::sync::Mutex<()>,
    /// Signalled when the watches show a change to the node or its pods.
    pub changes: watch::Sender<()>,
}

struct Reservation {
    /// The pod with the annotations that it is expected to get. Its `node` is set once it is bound.
    pod: Arc<Pod>,
    made: Instant,
}

impl BindQueues {
    pub fn turn(&self, node: &str) -> Arc<Turn> {
        let mut turns = self.turns.lock();
        turns.retain(|_, turn| turn.strong_count() > 0);
        let turn = turns.get(node).and_then(Weak::upgrade).unwrap_or_default();
        turns.insert(node.into(), Arc::downgrade(&turn));
        turn
    }

    pub fn wake(&self, node: &str) {
        if let Some(turn) = self.turns.lock().get(node).and_then(Weak::upgrade) {
            turn.changes.send_replace(());
        }
    }

    pub fn reserved(&self, node: &str) -> Vec<Arc<Pod>> {
        self.reservations.lock().get(node).into_iter().flatten().map(|reserved| reserved.pod.clone()).collect()
    }

    pub fn reserve(&self, node: &str, pod: Pod) {
        let mut reservations = self.reservations.lock();
        let here = reservations.entry(node.into()).or_default();
        here.retain(|reserved| reserved.pod.facts.uid != pod.facts.uid);
        here.push(Reservation { pod: pod.into(), made: Instant::now() });
    }

    /// Updates a reservation to the pod as it was bound, unless the watch has ended the reservation already.
    pub fn bound(&self, node: &str, pod: Pod) {
        let mut reservations = self.reservations.lock();
        let mut here = reservations.get_mut(node).into_iter().flatten();
        if let Some(reserved) = here.find(|reserved| reserved.pod.facts.uid == pod.facts.uid) {
            *reserved = Reservation { pod: pod.into(), made: Instant::now() };
        }
    }

    pub fn release(&self, node: &str, is_released: impl Fn(&Text) -> bool) {
        let mut reservations = self.reservations.lock();
        let Some(here) = reservations.get_mut(node) else { return };
        here.retain(|reserved| !is_released(&reserved.pod.facts.uid));
        if here.is_empty() {
            reservations.remove(node);
        }
    }

    /// The node and the UID of each bound pod that the watch should have shown by now.
    pub fn overdue(&self) -> Vec<(Text, Text)> {
        let reservations = self.reservations.lock();
        let old = reservations.values().flatten().filter(|reserved| reserved.made.elapsed() > WATCH_DELAY);
        old.filter_map(|reserved| Some((reserved.pod.node.clone()?, reserved.pod.facts.uid.clone()))).collect()
    }

    pub fn expect(&self, pod: &Pod) {
        self.expected.send_replace(Some((pod.facts.uid.clone(), Instant::now())));
    }

    pub fn arrived(&self, uid: &str) {
        self.expected.send_if_modified(|expected| expected.take_if(|(expected, _)| **expected == *uid).is_some());
    }

    /// Waits briefly: for the bind of the pod that was filtered before `next`, and while many binds are under way.
    pub async fn await_earlier_binds(&self, next: &Pod) {
        let mut expected = self.expected.subscribe();
        let earlier = expected.borrow_and_update().clone().filter(|(uid, _)| *uid != next.facts.uid);
        if let Some((_, since)) = earlier {
            let _ = timeout_at(since + BIND_DELAY, expected.changed()).await;
        }
        drop(timeout(LONGEST_DELAY, self.under_way.subscribe().wait_for(|binds| *binds < MANY_BINDS)).await);
    }
}
