//! API objects, cut down on arrival to the facts that reeve uses.

mod budget;
pub(crate) mod cnr;
pub(crate) mod details;
pub(crate) mod gpushare;
pub(crate) mod intern;
pub(crate) mod inventory;
pub(crate) mod lock;
pub(crate) mod mix;
pub(crate) mod new_pod;
pub(crate) mod node;
pub(crate) mod pod;
pub(crate) mod quota;
pub(crate) mod reading;
mod resources;
pub(crate) mod selector;
mod toleration;

use std::collections::{BTreeMap, BTreeSet};

use reeve_engine::{Instant, Pairs, Text, parse_instant};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

pub(crate) use budget::{Allowances, Budget};
pub(crate) use cnr::Cnr;
pub(crate) use gpushare::{Request, Shares};
use intern::Annotations;
pub(crate) use inventory::{Cordons, Row, Table, Unit};
pub(crate) use lock::{BIND_KEY, Lock};
pub(crate) use mix::Mix;
pub(crate) use new_pod::NewPod;
pub(crate) use node::{GPU_CORDONS, GPU_TABLE, Node};
pub use pod::PodId;
pub(crate) use pod::{Container, LIMIT_VARIABLES, Pod};
pub(crate) use quota::Quota;
pub(crate) use reading::{GPU_USAGE, GpuReading, PodReading, Reading, UnsharedProcess, lease_name};
pub use resources::Compute;
pub(crate) use resources::GpuResource;
use resources::ResourceList;
pub(crate) use selector::Selector;

/// The cut-down form of one kind of API object.
pub(crate) trait Reduced: PartialEq + Sized {
    type Spec: DeserializeOwned + Default;
    type Status: DeserializeOwned + Default;

    fn reduce(object: Object<Self::Spec, Self::Status>) -> Self;
}

#[derive(Deserialize)]
pub(crate) struct Object<Spec = IgnoredAny, Status = IgnoredAny> {
    pub metadata: Meta,
    /// Or a ConfigMap's `data`.
    #[serde(default, alias = "data")]
    pub spec: Spec,
    #[serde(default)]
    pub status: Status,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Meta {
    pub name: Text,
    #[serde(deserialize_with = "intern::text")]
    pub namespace: Text,
    pub uid: Text,
    pub resource_version: Text,
    pub generation: i64,
    #[serde(deserialize_with = "timestamp")]
    pub creation_timestamp: Option<Instant>,
    pub deletion_timestamp: Option<String>,
    #[serde(deserialize_with = "intern::pairs")]
    pub labels: Pairs,
    pub annotations: Annotations,
    #[serde(deserialize_with = "null_as_default")]
    pub owner_references: Vec<OwnerReference>,
    /// The keys of the labels that `managedFields` lists as reeve's, comma-separated.
    #[serde(rename = "managedFields", deserialize_with = "own_labels")]
    pub own_labels: Text,
}

impl Meta {
    pub fn as_node(&self) -> reeve_engine::Node {
        let (labels, annotations) = (self.labels.clone(), self.annotations.kept.clone());
        reeve_engine::Node { name: self.name.clone(), labels, annotations, extra: Pairs::default() }
    }
}

impl Reduced for Meta {
    type Spec = IgnoredAny;
    type Status = IgnoredAny;

    fn reduce(object: Object) -> Self {
        object.metadata
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OwnerReference {
    #[serde(deserialize_with = "intern::text")]
    pub api_version: Text,
    #[serde(deserialize_with = "intern::text")]
    pub kind: Text,
    pub name: Text,
    pub uid: Text,
    pub controller: Option<bool>,
    pub block_owner_deletion: Option<bool>,
}

/// Go writes an empty list or map as `null`.
pub fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

fn timestamp<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Instant>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.as_deref().and_then(parse_instant))
}

/// Reads a quantity. Built-in objects write it as a string, but a custom resource may hold a number.
fn quantity(written: &serde_json::Value) -> Option<f64> {
    written.as_f64().or_else(|| reeve_engine::syntax::quantity(written.as_str()?))
}

/// reeve's field manager name.
pub(crate) const MANAGER: &str = "reeve";

/// An entry of `managedFields`. Those are too large to cache, so they are decoded from a live reply.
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
