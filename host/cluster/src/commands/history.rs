//! `reeve policy history`.

use reeve_engine::{Kind, RevisionInfo};
use serde::Serialize;

use crate::api::Client;
use crate::error::Result;
use crate::policy::Policy;
use crate::policy::history::Entry;

/// One revision that a Policy has had. What is not known of it is None.
#[derive(Debug, Serialize)]
pub struct HistoryEntry {
    pub number: u32,
    #[serde(flatten)]
    pub revision: RevisionInfo,
    pub time: Option<String>,
    pub author: Option<String>,
    pub reason: Option<String>,
    pub outcome: String,
}

/// The last ten revisions, oldest first. A kind with no Policy has none.
pub async fn history(client: &Client, kind: Kind) -> Result<Vec<HistoryEntry>> {
    let mut status = Policy::read(client, kind).await?.unwrap_or_default().status;
    status.begin_history();
    let known = |text: String| Some(text).filter(|text| !text.is_empty());
    let describe = |Entry { number, time, by, outcome, revision }| {
        let [time, author, reason] = [time, by.author, by.reason].map(known);
        HistoryEntry { number, revision: revision.info, time, author, reason, outcome }
    };
    Ok(status.history.into_iter().map(describe).collect())
}
