//! What the loop of every job shares.

pub(crate) mod ask;
pub(crate) mod backoff;
pub(crate) mod evict;
pub(crate) mod queue;
pub(crate) mod report;

use reeve_engine::Policies;

use crate::api::Client;
use crate::api::events::{Events, Subject};
use crate::state::source::Fleet;

/// The ConfigMap in which the leader reports what only it knows.
pub(crate) const STATUS_CONFIG_MAP: &str = "reeve-status";

/// What a job works with for as long as this replica leads. The client refuses to write once that term is over.
pub(crate) struct Term<'a> {
    pub client: Client,
    pub events: Events,
    pub policies: &'a Policies,
    pub fleet: &'a Fleet,
}

impl Term<'_> {
    /// For an Event about the whole fleet.
    pub fn subject(&self) -> Subject {
        Subject::new("v1", "ConfigMap", STATUS_CONFIG_MAP, "").within(self.client.namespace())
    }
}
