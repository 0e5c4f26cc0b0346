//! `reeve policy history`.

use reeve_engine::{Kind, Settings};
use serde::Serialize;

use super::access::read;
use crate::api::Client;
use crate::error::Result;
use crate::policy::history::Entry;
use crate::policy::status::Pinned;

/// One revision that a Policy has had. What is not known of it is None.
#[derive(Debug, Serialize)]
pub struct HistoryEntry {
    pub number: u32,
    pub revision: String,
    pub name: String,
    pub version: String,
    pub settings: Settings,
    pub time: Option<String>,
    pub author: Option<String>,
    pub reason: Option<String>,
    pub outcome: String,
    /// The ID of the key by which its module was verified.
    #[serde(rename = "signedBy")]
    pub signed_by: Option<String>,
}

/// The last ten revisions, oldest first. A kind with no Policy has none.
pub async fn history(client: &Client, kind: Kind) -> Result<Vec<HistoryEntry>> {
    let mut status = read(client, kind).await?.unwrap_or_default().status;
    status.begin_history();
    let known = |text: String| Some(text).filter(|text| !text.is_empty());
    let describe = |Entry { number, time, by, outcome, revision }| {
        let Pinned { revision, name, version, settings, signed_by, .. } = revision;
        HistoryEntry {
            number,
            revision,
            name,
            version,
            settings,
            time: known(time),
            author: known(by.author),
            reason: known(by.reason),
            outcome,
            signed_by,
        }
    };
    Ok(status.history.into_iter().map(describe).collect())
}
