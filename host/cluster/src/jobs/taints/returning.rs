//! Backs off from a workload whose pods come back to the node that they were evicted from. No I/O.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use reeve_engine::Text;

use crate::objects::Pod;

const FIRST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// The evictions from one node, by workload.
#[derive(Default)]
pub(super) struct Evictions(HashMap<String, Evicted>);

struct Evicted {
    last: Instant,
    /// The UIDs of the workload's pods that were on the node then. Any other pod has come back.
    present: HashSet<Text>,
    /// How long after `last` a pod that has come back is left alone.
    pause: Duration,
}

impl Evictions {
    /// The pods to leave alone for now, by UID, each with the length of its pause.
    pub fn returned(&mut self, pods: &[Pod], now: Instant) -> HashMap<Text, Duration> {
        self.0.retain(|_, evicted| now - evicted.last < 2 * LONGEST_PAUSE);
        let pause = |pod: &Pod| {
            let Evicted { last, present, pause } = self.0.get(&pod.workload())?;
            (!present.contains(&pod.facts.uid) && now - *last < *pause).then(|| (pod.facts.uid.clone(), *pause))
        };
        pods.iter().filter_map(pause).collect()
    }

    /// `listed` are the pods on the node, `pod` among them.
    pub fn note(&mut self, pod: &Pod, listed: &[Pod], now: Instant) {
        let workload = pod.workload();
        let present =
            || listed.iter().filter(|other| other.workload() == workload).map(|it| it.facts.uid.clone()).collect();
        let pause = match self.0.get(&workload) {
            Some(earlier) if earlier.present.contains(&pod.facts.uid) => return,
            Some(earlier) => (earlier.pause * 2).min(LONGEST_PAUSE),
            None => FIRST_PAUSE,
        };
        self.0.insert(workload.clone(), Evicted { last: now, present: present(), pause });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_with_each_return_and_spares_no_pod_that_was_there_before() {
        let pod = |uid: &str| {
            let facts = reeve_engine::Pod { uid: uid.into(), ..Default::default() };
            Pod { facts, owner: Some("Job batch".into()), ..Pod::default() }
        };
        let (mut evictions, mut now, first) = (Evictions::default(), Instant::now(), [pod("a"), pod("b")]);
        evictions.note(&first[0], &first, now);
        assert!(evictions.returned(&first[1..], now).is_empty());
        evictions.note(&first[1], &first, now);
        for (round, minutes) in [1, 2, 4, 8, 16, 32, 60, 60].into_iter().enumerate() {
            let (back, pause) = ([pod(&round.to_string())], Duration::from_secs(minutes * 60));
            assert_eq!(Vec::from_iter(evictions.returned(&back, now).into_values()), [pause]);
            now += pause;
            assert!(evictions.returned(&back, now).is_empty());
            evictions.note(&back[0], &back, now);
        }
    }
}
