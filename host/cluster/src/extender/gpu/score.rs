//! Lowers the policy's scores for nodes that cannot take a pod at once. No I/O.
//!
//! A short queue only breaks a tie. Were it to outweigh the policy, a burst would open a GPU on every idle node.

use std::time::Duration;

use reeve_engine::Instant;

use crate::state::Obstacle;

/// A queue that is this much longer than the shortest outweighs the policy.
const LONG_QUEUE: usize = 8;
/// So does one whose first pod has waited for this long.
const SLOW: Duration = Duration::from_secs(3);

/// A node that has room for the pod.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Candidate {
    score: u8,
    queue_length: usize,
    is_slow: bool,
}

impl Candidate {
    pub fn new(score: u8, queue_length: usize, obstacle: Option<&Obstacle>, now: Instant) -> Self {
        Self { score, queue_length, is_slow: obstacle.is_some_and(|obstacle| obstacle.is_older_than(SLOW, now)) }
    }
}

/// One score for each node. None is a node with no room.
pub(crate) fn scores(nodes: &[Option<Candidate>]) -> Vec<u8> {
    let moving = || nodes.iter().flatten().filter(|node| !node.is_slow);
    let shortest_by_score: [_; 11] = std::array::from_fn(|score| {
        moving().filter(|node| usize::from(node.score) == score).map(|node| node.queue_length).min()
    });
    let shortest = shortest_by_score.iter().flatten().min().unwrap_or(&0);
    let is_last_resort = |node: &Candidate| node.is_slow || node.queue_length >= shortest + LONG_QUEUE;
    let floor = u8::from(nodes.iter().flatten().any(is_last_resort));
    let score = |node: Candidate| {
        let loses_a_tie = shortest_by_score.get(usize::from(node.score)) != Some(&Some(node.queue_length));
        node.score.saturating_sub(loses_a_tie.into()).max(floor)
    };
    nodes.iter().map(|node| node.filter(|node| !is_last_resort(node)).map_or(0, score)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(score: u8, queue_length: usize) -> Option<Candidate> {
        Some(Candidate { score, queue_length, is_slow: false })
    }

    #[test]
    fn a_short_queue_breaks_a_tie_and_a_long_or_slow_one_comes_last() {
        assert_eq!(scores(&[node(8, 0), node(0, 0), None]), [8, 0, 0]);
        assert_eq!(scores(&[node(3, 4), node(3, 1), node(5, 2)]), [2, 3, 5]);
        assert_eq!(scores(&[node(10, 9), node(9, 8), node(0, 1)]), [0, 9, 1]);
        assert_eq!(scores(&[node(10, 1).map(|it| Candidate { is_slow: true, ..it }), node(0, 1)]), [0, 1]);
    }
}
