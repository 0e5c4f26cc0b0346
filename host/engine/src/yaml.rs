//! Reads users' YAML and JSON files.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeOwned, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_saphyr::granit_parser::Parser;
use serde_saphyr::{NonFiniteFloatPolicy, Options, UserMessageFormatter};

use crate::Settings;

/// Enough for the largest file of cases that reeve writes. It counts what aliases repeat too, so those need no other limit.
const MAX_VALUES: usize = 1_000_000;

/// YAML's own tags beyond its core schema.
const MORE_TAGS: [&str; 3] = ["!!merge", "!!binary", "!!timestamp"];

/// For a file of at most `values` values.
pub fn options(values: usize) -> Options {
    let budget = serde_saphyr::budget! {
        max_nodes: values, max_events: values.saturating_mul(2), max_documents: values, max_aliases: values,
        max_anchors: values, max_merge_keys: values, max_total_scalar_bytes: usize::MAX, enforce_alias_anchor_ratio: false,
    };
    serde_saphyr::options! {
        with_snippet: false, strict_booleans: true, non_finite_float_policy: NonFiniteFloatPolicy::AsString, budget: budget,
    }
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

/// YAML takes the `!` that starts an unquoted expression for a tag, and drops it. The rule then means the opposite.
pub fn refuse_tags(bytes: &[u8]) -> Result<(), String> {
    let text = String::from_utf8_lossy(bytes);
    for (event, span) in Parser::new_from_str(text.trim_start_matches('\u{feff}')).map_while(Result::ok) {
        if let Some(tag) =
            event.tag().filter(|tag| !tag.is_yaml_core_schema() && !MORE_TAGS.contains(&&*tag.original()))
        {
            return Err(format!(
                "line {}: YAML drops {:?}, as a tag; quote the value",
                span.start.line(),
                tag.original()
            ));
        }
    }
    Ok(())
}

/// Reads a `KIND.yaml`.
pub(crate) fn settings(bytes: &[u8]) -> Result<Settings, String> {
    refuse_tags(bytes)?;
    let Some(outline) = read::<Option<SettingsOutline>>(bytes)? else { return Ok(Settings::new()) };
    let visit = |deserializer: serde_saphyr::Deserializer<'_, '_>| deserializer.deserialize_map(outline);
    serde_saphyr::with_deserializer_from_slice_with_options(bytes, options(MAX_VALUES), visit).map_err(message)
}

/// Settings as they were first read. A second reading keeps the spelling of each that is now known to be a scalar.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(transparent)]
pub(crate) struct SettingsOutline(BTreeMap<String, Value>);

impl<'de> Visitor<'de> for SettingsOutline {
    type Value = Settings;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("settings")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Settings, A::Error> {
        let mut settings = Settings::new();
        while let Some(name) = entries.next_key::<String>()? {
            let value = match self.0.get(&name).filter(|value| is_list_of_maps(value)) {
                Some(list) => entries.next_value().map(|IgnoredAny| list.to_string())?,
                None => entries.next_value()?,
            };
            settings.insert(name, value);
        }
        Ok(settings)
    }
}
