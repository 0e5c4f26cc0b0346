//! Which sets of a node's GPUs are linked best.

use reeve_policy::facts::Link;

use crate::Room;

/// These two bound the work for one node.
const MAX_GPUS: usize = 16;
const MAX_SETS: usize = 16;

/// Any NVLink is faster than PCI Express, and then the distance does not count.
fn speed(link: &Link) -> u32 {
    if link.nvlinks > 0 { link.nvlinks.min(1000) + 5 } else { 5 - link.distance.min(5) }
}

/// The sets of `count` of the positions `open` whose slowest link is fastest, and of those whose links add up to most. They
/// are in the order of `open`. Empty if all links are alike.
pub fn best_sets(links: &[Link], gpus: &[Room], open: &[usize], count: usize) -> Vec<Vec<usize>> {
    let open = &open[..open.len().min(MAX_GPUS)];
    let place = |index: u32| open.iter().position(|at| gpus[*at].1.index == index);
    let mut search = Search { speeds: vec![vec![0; open.len()]; open.len()], count, best: (0, 0), sets: Vec::new() };
    for (one, other, link) in links.iter().filter_map(|link| Some((place(link.one)?, place(link.other)?, link))) {
        search.speeds[one.max(other)][one.min(other)] = speed(link);
    }
    let mut speeds = search.speeds.iter().enumerate().flat_map(|(one, row)| &row[..one]);
    if count <= open.len() && speeds.next().is_some_and(|first| speeds.any(|speed| speed != first)) {
        search.extend(&mut Vec::new(), (u32::MAX, 0));
    }
    search.sets.iter().map(|set| set.iter().map(|place| open[*place]).collect()).collect()
}

struct Search {
    /// By the later GPU, and then the earlier.
    speeds: Vec<Vec<u32>>,
    count: usize,
    /// The slowest link of `sets`, and the sum of their links.
    best: (u32, u32),
    sets: Vec<Vec<usize>>,
}

impl Search {
    fn extend(&mut self, set: &mut Vec<usize>, (slowest, sum): (u32, u32)) {
        if set.len() == self.count {
            if (slowest, sum) > self.best {
                (self.best, self.sets) = ((slowest, sum), Vec::new());
            }
            self.sets.extend(((slowest, sum) == self.best && self.sets.len() < MAX_SETS).then(|| set.clone()));
            return;
        }
        for next in set.last().map_or(0, |last| last + 1)..=self.speeds.len() + set.len() - self.count {
            let links = set.iter().map(|earlier| self.speeds[next][*earlier]);
            let (slowest, sum) = links.fold((slowest, sum), |(slowest, sum), speed| (slowest.min(speed), sum + speed));
            if slowest >= self.best.0 {
                set.push(next);
                self.extend(set, (slowest, sum));
                set.pop();
            }
        }
    }
}
