//! `managedFields`: who last wrote which fields of an object.

use std::collections::{BTreeMap, BTreeSet};

use reeve_engine::{Instant, Text};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{intern, null_as_default, timestamp};

/// reeve's field manager name.
pub(crate) const MANAGER: &str = "reeve";

/// An object's `managedFields`. They are too large to cache, so they are decoded from a live reply.
#[derive(Deserialize)]
pub(crate) struct Managed {
    pub metadata: ManagedMeta,
}

#[derive(Deserialize)]
pub(crate) struct ManagedMeta {
    #[serde(default, rename = "managedFields")]
    pub managers: Vec<Manager>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Manager {
    #[serde(rename = "manager")]
    pub name: String,
    #[serde(deserialize_with = "timestamp")]
    pub time: Option<Instant>,
    pub subresource: String,
    #[serde(rename = "fieldsV1")]
    fields: serde_json::Value,
}

impl Manager {
    pub fn wrote_spec(&self) -> bool {
        self.fields.get("f:spec").is_some()
    }

    /// Whether this manager wrote `key` of `map`, which is `labels` or `annotations`.
    pub fn wrote(&self, map: &str, key: &str) -> bool {
        self.fields["f:metadata"][format!("f:{map}")].get(format!("f:{key}")).is_some()
    }
}

/// The keys of reeve's labels, comma-separated. This runs for every object, so it decodes only reeve's entries.
pub(crate) fn own_labels<'de, D: Deserializer<'de>>(from: D) -> Result<Text, D::Error> {
    #[derive(Deserialize)]
    struct Entry {
        manager: Option<String>,
        #[serde(rename = "fieldsV1")]
        fields: Option<Box<RawValue>>,
    }
    #[derive(Deserialize)]
    struct Fields<'a> {
        #[serde(rename = "f:metadata", borrow)]
        metadata: Labels<'a>,
    }
    #[derive(Deserialize)]
    struct Labels<'a> {
        #[serde(rename = "f:labels", borrow)]
        labels: BTreeMap<&'a str, IgnoredAny>,
    }
    let entries: Vec<Entry> = null_as_default(from)?;
    let ours = entries.iter().filter(|entry| entry.manager.as_deref() == Some(MANAGER));
    let fields = ours.filter_map(|entry| serde_json::from_str::<Fields<'_>>(entry.fields.as_ref()?.get()).ok());
    let keys = fields.flat_map(|fields| fields.metadata.labels.into_keys()).filter_map(|key| key.strip_prefix("f:"));
    Ok(intern::intern(&Vec::from_iter(BTreeSet::from_iter(keys)).join(",")))
}
