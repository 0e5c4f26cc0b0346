//! How instants, durations, quantities and pairs are spelt in case files and the decision log.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat};
use serde::{Deserializer, Serializer};
use serde_with::ser::SerializeAsWrap;
use serde_with::{DeserializeAs, Same, SerializeAs, serde_conv};

use crate::{Instant, Text, syntax};

pub use serde_with::As;

/// 2030-01-01T00:00:00Z: the time of a case that has no `now`.
pub const DEFAULT_NOW: Instant = 1_893_456_000_000_000_000;

thread_local! {
    /// What `5m ago` counts from. Thread-local, because serde cannot pass context to a field's deserializer.
    static NOW: Cell<Instant> = const { Cell::new(DEFAULT_NOW) };
}

pub fn now() -> Instant {
    NOW.get()
}

/// Runs `read` with relative times counting from `now`.
pub fn at<T>(now: Instant, read: impl FnOnce() -> T) -> T {
    let outer = NOW.replace(now);
    let value = read();
    NOW.set(outer);
    value
}

/// RFC 3339 in UTC, with as many digits as the instant needs.
pub fn format_instant(instant: Instant) -> String {
    DateTime::from_timestamp_nanos(instant).to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Reads RFC 3339. None for a time outside the years 1678 to 2261, which an `Instant` cannot hold.
pub fn parse_instant(text: &str) -> Option<Instant> {
    DateTime::parse_from_rfc3339(text).ok()?.timestamp_nanos_opt()
}

serde_conv!(pub Time, Instant, |instant: &Instant| format_instant(*instant), |text: String| read_time(&text));
serde_conv!(pub Span, u64, |nanos: &u64| format_span(*nanos), |text: String| read_span(&text));
serde_conv!(pub Quantity, f64, f64::to_string, |text: String| read_quantity(&text));

fn read_time(text: &str) -> Result<Instant, String> {
    let instant = match (text.strip_suffix(" ago"), text.strip_prefix("in ")) {
        (Some(span), _) => read_span(span).ok().and_then(|span| now().checked_sub_unsigned(span)),
        (_, Some(span)) => read_span(span).ok().and_then(|span| now().checked_add_unsigned(span)),
        _ if text == "now" => Some(now()),
        _ => parse_instant(text),
    };
    instant.ok_or_else(|| format!("{text:?} is not a time; write now, 5m ago, in 5m or 2030-01-01T00:00:00Z"))
}

fn format_span(nanos: u64) -> String {
    humantime::format_duration(Duration::from_nanos(nanos)).to_string()
}

fn read_span(text: &str) -> Result<u64, String> {
    let nanos = syntax::duration(text).ok().and_then(|span| span.as_nanos().try_into().ok());
    nanos.ok_or_else(|| format!("{text:?} is not a duration; write 300s, 5m or 1h30m"))
}

fn read_quantity(text: &str) -> Result<f64, String> {
    syntax::quantity(text).ok_or_else(|| format!("{text:?} is not a quantity; write 64, 500m or 256Gi"))
}

/// Serializes pairs as a map, each value as a `T`. Deserializing sorts the pairs by key.
pub struct Map<T = Same>(PhantomData<T>);

impl<V, T: SerializeAs<V>> SerializeAs<Arc<[(Text, V)]>> for Map<T> {
    fn serialize_as<S: Serializer>(pairs: &Arc<[(Text, V)]>, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(pairs.iter().map(|(key, value)| (key, SerializeAsWrap::<V, T>::new(value))))
    }
}

impl<'de, V, T: DeserializeAs<'de, V>> DeserializeAs<'de, Arc<[(Text, V)]>> for Map<T> {
    fn deserialize_as<D: Deserializer<'de>>(from: D) -> Result<Arc<[(Text, V)]>, D::Error> {
        BTreeMap::<Same, T>::deserialize_as(from).map(|sorted: BTreeMap<Text, V>| sorted.into_iter().collect())
    }
}
