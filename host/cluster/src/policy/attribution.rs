//! Who wrote a Policy's spec, and why, for its history.

use reeve_engine::{Kind, Lookup, syntax};
use serde::{Deserialize, Serialize};

use super::history::Attribution;
use crate::api::{Client, POLICIES};
use crate::error::Result;
use crate::objects::{Managed, Meta};

/// The annotation that `reeve policy apply` leaves.
pub(crate) const APPLIED: &str = "reeve.dev/applied";
/// The usual annotation for a reason. Other writers may set it.
pub(crate) const CHANGE_CAUSE: &str = "kubernetes.io/change-cause";

/// The value of [`APPLIED`]. It counts only for the spec that it names, so a later sync from Git does not inherit it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Applied {
    pub spec_digest: String,
    #[serde(flatten)]
    pub by: Attribution,
}

pub(crate) async fn read(client: &Client, kind: Kind, spec_digest: &str) -> Result<Attribution> {
    let path = POLICIES.named(kind.name()).metadata_only(true);
    let reply = client.read(&path).await?;
    let (metadata, managed): (Meta, Managed) = (reply.reduce()?, reply.decode()?);
    let applied = metadata.annotations.value(APPLIED).and_then(|text| serde_json::from_str::<Applied>(text).ok());
    let by = match applied.filter(|applied| applied.spec_digest == spec_digest) {
        Some(applied) => applied.by,
        None => {
            let writer = managed.managers().iter().filter(|it| it.wrote_spec()).max_by_key(|it| it.time);
            let reason = metadata.annotations.value(CHANGE_CAUSE).unwrap_or_default().into();
            Attribution { author: writer.map(|it| it.name.clone()).unwrap_or_default(), reason }
        }
    };
    Ok(Attribution { author: syntax::one_line(&by.author), reason: syntax::one_line(&by.reason) })
}
