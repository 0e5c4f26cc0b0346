//! Which revisions of a kind have failed lately, and on which nodes.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use crate::{CallError, Text};

/// Longer than a host waits before it asks again after a failure.
const STILL_FAILING: Duration = Duration::from_secs(40);

/// By revision.
#[derive(Default)]
pub(crate) struct Failures(HashMap<String, Failing>);

/// Calls of one revision that fail.
#[derive(Clone)]
pub struct Failing {
    /// Why the first of them did.
    pub cause: String,
    /// Those whose last call failed.
    pub nodes: HashSet<Text>,
    last_failed: Instant,
}

impl Failures {
    pub fn of(&self, revision: &str) -> Option<&Failing> {
        self.0.get(revision).filter(|failing| failing.last_failed.elapsed() < STILL_FAILING)
    }

    pub fn note<'a>(&mut self, revision: &str, nodes: impl Iterator<Item = &'a Text>, error: Option<&CallError>) {
        self.0.retain(|_, failing| failing.last_failed.elapsed() < STILL_FAILING);
        if let Some(error) = error {
            let first = || Failing { cause: error.to_string(), nodes: HashSet::new(), last_failed: Instant::now() };
            let failing = self.0.entry(revision.into()).or_insert_with(first);
            failing.last_failed = Instant::now();
            failing.nodes.extend(nodes.cloned());
        } else if let Some(failing) = self.0.get_mut(revision) {
            nodes.for_each(|node| _ = failing.nodes.remove(node));
        }
    }
}
