//! Reads users' YAML and JSON files.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::{Value, json};
use serde_saphyr::{Options, Tagged, UserMessageFormatter};

use crate::Settings;

/// Enough for the largest file of cases that reeve writes. It counts what aliases repeat too, so those need no other limit.
const MAX_VALUES: usize = 1_000_000;

/// For a file of at most `values` values.
pub fn options(values: usize) -> Options {
    let budget = serde_saphyr::budget! {
        max_nodes: values, max_events: values.saturating_mul(2), max_documents: values, max_aliases: values,
        max_anchors: values, max_merge_keys: values, max_total_scalar_bytes: usize::MAX, enforce_alias_anchor_ratio: false,
    };
    serde_saphyr::options! { with_snippet: false, strict_booleans: true, budget: budget }
}

pub fn message(error: serde_saphyr::Error) -> String {
    error.render_with_formatter(&UserMessageFormatter)
}

/// A scalar that is read into a string keeps its spelling, quoted or not.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_saphyr::from_slice_with_options(bytes, options(MAX_VALUES)).map_err(message)
}

/// YAML that kubectl reads too. Its parser refuses a block of text with a tab where the indentation could be.
pub fn write(value: &impl serde::Serialize) -> Result<String, serde_saphyr::ser::Error> {
    let text = serde_saphyr::to_string(value)?;
    match text.contains('\t') {
        true => serde_saphyr::to_string_with_options(value, serde_saphyr::ser_options! { prefer_block_scalars: false }),
        false => Ok(text),
    }
}

/// Whether a setting is a list of maps, which a policy gets as JSON.
pub fn is_list_of_maps(setting: &Value) -> bool {
    setting.as_array().is_some_and(|items| items.iter().all(Value::is_object))
}

/// Reads a `KIND.yaml` twice, since a value keeps its spelling only if it is known to be a scalar.
pub(crate) fn settings(bytes: &[u8]) -> Result<Settings, String> {
    let Some(outline) = read::<Option<BTreeMap<String, Value>>>(bytes)? else { return Ok(Settings::new()) };
    let visit = |deserializer: serde_saphyr::Deserializer<'_, '_>| deserializer.deserialize_map(SettingsFile(outline));
    serde_saphyr::with_deserializer_from_slice_with_options(bytes, options(MAX_VALUES), visit).map_err(message)?
}

struct SettingsFile(BTreeMap<String, Value>);

fn untagged((name, Tagged(value, tag)): (String, Tagged<String>)) -> Result<(String, String), String> {
    match tag.filter(|tag| tag.starts_with('!')) {
        Some(tag) => Err(format!("{name}: YAML drops {tag:?}, as a tag; quote the value")),
        None => Ok((name, value)),
    }
}

impl<'de> Visitor<'de> for SettingsFile {
    type Value = Result<Settings, String>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("settings")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut settings = Vec::new();
        while let Some(name) = entries.next_key::<String>()? {
            settings.push(if self.0.get(&name).is_some_and(is_list_of_maps) {
                let items = entries.next_value::<Vec<BTreeMap<String, Tagged<String>>>>()?.into_iter();
                let items = items.map(|fields| fields.into_iter().map(untagged).collect::<Result<Settings, _>>());
                items.collect::<Result<Vec<_>, _>>().map(|items| (name, json!(items).to_string()))
            } else {
                untagged((name, entries.next_value()?))
            });
        }
        Ok(settings.into_iter().collect())
    }
}
