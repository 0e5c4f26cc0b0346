//! From the policy's scores to the whole points, 0 to 10, that the scheduler takes. No I/O.

use std::time::Duration;

/// A node ranks last, whatever the policy's score, if its queue is this much longer than the shortest.
const LONG_QUEUE: usize = 8;
/// A node also ranks last if the first pod in its queue has waited for this long.
pub(super) const SLOW: Duration = Duration::from_secs(3);

/// A node that has room for the pod.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Candidate {
    pub score: f64,
    pub queue_length: usize,
    pub is_slow: bool,
}

/// The points for `score`, where `best` is the highest score of any node. A lead of any size is worth a whole point,
/// and whole scores stay as they are.
pub fn points(score: f64, best: f64) -> u8 {
    let top = best.ceil() as u8;
    if score >= best { top } else { (score as u8).min(top.saturating_sub(1)) }
}

/// The policy's scores, lowered for nodes that cannot take a pod at once. None is a node with no room. A short queue
/// only breaks a tie: if it outweighed the policy, a burst of pods would spread to every idle node.
pub(crate) fn scores(nodes: &[Option<Candidate>]) -> Vec<u8> {
    let shortest = nodes.iter().flatten().filter(|node| !node.is_slow).map(|node| node.queue_length).min().unwrap_or(0);
    let is_open = |node: &Candidate| !node.is_slow && node.queue_length < shortest + LONG_QUEUE;
    let open = || nodes.iter().flatten().filter(|node| is_open(node));
    let best = open().map(|node| node.score).fold(0.0, f64::max);
    let mut shortest_by_points = [usize::MAX; 11];
    for node in open() {
        let shortest = &mut shortest_by_points[usize::from(points(node.score, best))];
        *shortest = node.queue_length.min(*shortest);
    }
    let floor = u8::from(!nodes.iter().flatten().all(is_open));
    let score = |node: Candidate| {
        let points = points(node.score, best);
        let loses_a_tie = node.queue_length > shortest_by_points[usize::from(points)];
        points.saturating_sub(loses_a_tie.into()).max(floor)
    };
    nodes.iter().map(|node| node.filter(is_open).map_or(0, score)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn node(score: impl Into<f64>, queue_length: usize) -> Option<Candidate> {
        Some(Candidate { score: score.into(), queue_length, is_slow: false })
    }

    #[test]
    fn a_short_queue_breaks_a_tie_and_a_long_or_slow_one_comes_last() {
        assert_eq!(scores(&[node(8, 0), node(0, 0), None]), [8, 0, 0]);
        assert_eq!(scores(&[node(3, 4), node(3, 1), node(5, 2)]), [2, 3, 5]);
        assert_eq!(scores(&[node(10, 9), node(9, 8), node(0, 1)]), [0, 9, 1]);
        assert_eq!(scores(&[node(10, 1).map(|it| Candidate { is_slow: true, ..it }), node(0, 1)]), [0, 1]);
        assert_eq!(scores(&[node(7.3, 9), node(7.2, 2), node(7.1, 0)]), [0, 8, 7]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_the_best_nodes_get_the_most_points(given in proptest::collection::vec(0..=1000_u32, 1..9)) {
            let points = scores(&Vec::from_iter(given.iter().map(|score| node(f64::from(*score) / 100.0, 0))));
            for (score, node_points) in given.iter().zip(&points) {
                prop_assert!(*node_points <= 10);
                prop_assert_eq!(Some(score) == given.iter().max(), Some(node_points) == points.iter().max());
            }
        }
    }
}
