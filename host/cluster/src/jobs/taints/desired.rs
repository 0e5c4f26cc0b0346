//! What the policy last wanted for each node, and since when that has been waiting. No I/O.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use reeve_engine::Text;

use super::evaluation::Evaluation;

/// A failure of the whole fleet shows one node at a time. Nothing is acted on sooner than this, so that the guard
/// has seen the rest.
pub(crate) const SETTLE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct DesiredTaints(HashMap<Text, Desired>);

#[derive(Default)]
struct Desired {
    /// The one that was asked.
    revision: Option<String>,
    /// It wants a taint or an eviction.
    troubled: bool,
    /// Since when each action has been waiting. After a postponement that lies in the future.
    waiting: HashMap<Action, Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Taint,
    Evict,
}

impl DesiredTaints {
    /// `evaluation` is None after a failed call. That node counts for the guard as it did, and gets no action.
    pub fn note(&mut self, node: &Text, revision: Option<String>, evaluation: Option<&Evaluation>, now: Instant) {
        let desired = self.0.entry(node.clone()).or_default();
        desired.revision = revision;
        let Some(evaluation) = evaluation else { return desired.waiting.clear() };
        desired.troubled = evaluation.wants_action();
        let lacks_taints = !evaluation.additions().is_empty();
        for (action, is_wanted) in [(Action::Taint, lacks_taints), (Action::Evict, evaluation.may_evict())] {
            if is_wanted {
                desired.waiting.entry(action).or_insert(now);
            } else {
                desired.waiting.remove(&action);
            }
        }
    }

    pub fn forget(&mut self, node: &str) {
        self.0.remove(node);
    }

    pub fn is_troubled(&self, node: &str) -> bool {
        self.0.get(node).is_some_and(|desired| desired.troubled)
    }

    pub fn was_decided_by(&self, node: &str, revision: &str) -> bool {
        self.0.get(node).is_some_and(|desired| desired.revision.as_deref() == Some(revision))
    }

    /// The node that has waited longest for `action`, if that is at least [`SETTLE`].
    pub fn next(&self, action: Action, now: Instant) -> Option<Text> {
        let waiting = self.0.iter().filter_map(|(node, desired)| Some((*desired.waiting.get(&action)?, node)));
        let (since, node) = waiting.min()?;
        (now.duration_since(since) >= SETTLE).then(|| node.clone())
    }

    /// Puts a node behind those that are waiting, so that it cannot hold them up.
    pub fn postpone(&mut self, action: Action, node: &str, until: Instant) {
        if let Some(since) = self.0.get_mut(node).and_then(|desired| desired.waiting.get_mut(&action)) {
            *since = until;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jobs::taints::evaluation::tests::evaluation;

    #[test]
    fn the_longest_wanted_taint_is_next_once_it_has_settled() {
        let (mut desired, start, wanted) = (DesiredTaints::default(), Instant::now(), evaluation(&[], &["a"]));
        for (node, seconds) in [("z", 0), ("b", 1), ("z", 2)] {
            desired.note(&node.into(), None, Some(&wanted), start + seconds * SETTLE);
        }
        assert_eq!(desired.next(Action::Taint, start + SETTLE / 2), None);
        assert_eq!(desired.next(Action::Taint, start + 3 * SETTLE).as_deref(), Some("z"));
        desired.postpone(Action::Taint, "z", start + 3 * SETTLE);
        assert_eq!(desired.next(Action::Taint, start + 3 * SETTLE).as_deref(), Some("b"));
    }

    #[test]
    fn after_a_failed_call_a_node_still_counts_and_gets_nothing() {
        let (mut desired, start) = (DesiredTaints::default(), Instant::now());
        desired.note(&"n".into(), None, Some(&evaluation(&[], &["a"])), start);
        desired.note(&"n".into(), Some("new".into()), None, start);
        assert!(desired.is_troubled("n") && desired.was_decided_by("n", "new"));
        assert_eq!(desired.next(Action::Taint, start + SETTLE), None);
    }
}
