//! The WIT records that all kinds share. The same types serve the policy, case files and the decision log.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::readable::{self, As, Map, Time};

/// Declares records of the WIT. Case files and the decision log spell them as the WIT does, and may leave fields out.
macro_rules! wit_records {
    ($($record:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, smart_default::SmartDefault, serde::Serialize, serde::Deserialize)]
        #[derive(wasmtime::component::ComponentType, wasmtime::component::Lift, wasmtime::component::Lower)]
        #[component(record)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        $record
    )*};
}
pub(crate) use wit_records;

/// A shared string, so that an input is built from the watch caches without copying.
pub type Text = Arc<str>;
/// Keys and values, sorted by key.
pub type Pairs = Arc<[(Text, Text)]>;
/// Nanoseconds since the Unix epoch.
pub type Instant = i64;
/// What an operator set for a policy.
pub type Settings = BTreeMap<String, String>;

/// Sorts entries into [`Pairs`].
pub fn pairs<K: Into<Text>, V: Into<Text>>(entries: impl IntoIterator<Item = (K, V)>) -> Pairs {
    let sorted: BTreeMap<Text, Text> = entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
    sorted.into_iter().collect()
}

/// Finds a key in [`Pairs`].
pub trait Lookup {
    fn value(&self, key: &str) -> Option<&str>;
}

impl Lookup for [(Text, Text)] {
    fn value(&self, key: &str) -> Option<&str> {
        self.binary_search_by(|(each, _)| (**each).cmp(key)).ok().map(|at| &*self[at].1)
    }
}

wit_records! {
    pub struct Context {
        pub now: Instant,
        pub settings: Pairs,
        pub extra: Pairs,
    }

    pub struct Description {
        pub name: String,
        pub version: String,
        pub settings: Vec<Setting>,
    }

    pub struct Setting {
        pub name: String,
        pub default: String,
        pub help: String,
    }

    pub struct Node {
        pub name: Text,
        #[serde(with = "As::<Map>")]
        pub labels: Pairs,
        #[serde(with = "As::<Map>")]
        pub annotations: Pairs,
        #[serde(with = "As::<Map>", skip_serializing_if = "<[_]>::is_empty")]
        pub extra: Pairs,
    }

    #[derive(derive_more::Display)]
    #[display("{namespace}/{name}")]
    pub struct Pod {
        #[default("default".into())]
        pub namespace: Text,
        pub name: Text,
        pub uid: Text,
        #[serde(with = "As::<Time>")]
        #[default(readable::now())]
        pub created: Instant,
        pub priority: i32,
        #[serde(with = "As::<Map>")]
        pub labels: Pairs,
        #[serde(with = "As::<Map>")]
        pub annotations: Pairs,
        #[serde(with = "As::<Map>", skip_serializing_if = "<[_]>::is_empty")]
        pub extra: Pairs,
    }
}
