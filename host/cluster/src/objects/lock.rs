//! Locks as they stand in a Node's annotations, and the patches that change them.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, SecondsFormat};
use reeve_engine::{Instant, Lookup, Pairs, parse_instant};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::PodId;

/// The lock that reeve's extender takes to bind a GPU pod.
pub(crate) const BIND_KEY: &str = "reeve.dev/gpu-lock";
pub(crate) const HOLDERS: &str = "reeve.dev/lock-holders";
pub(crate) const HAMI_KEY: &str = "hami.io/mutex.lock";
/// The lock keys that Volcano, HAMi and reeve use.
const WELL_KNOWN: [&str; 7] =
    ["gpu", "hamivgpu", "vgpu4pd", HAMI_KEY, "4pd.io/mutex.lock", "cambricon.com/dsmlu.lock", BIND_KEY];

/// How a lock's value is written. Both are always read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A time: all that Volcano reads
    Plain,
    /// TIME,NAMESPACE,POD, as HAMi writes it
    Owned,
}

impl Format {
    pub(crate) fn of(key: &str) -> Self {
        if [HAMI_KEY, BIND_KEY].contains(&key) { Self::Owned } else { Self::Plain }
    }

    /// The value for a new lock. The time has nanoseconds, so that no value repeats.
    pub(crate) fn value(self, now: Instant, owner: Option<&PodId>) -> String {
        let stamp = DateTime::from_timestamp_nanos(now).to_rfc3339_opts(SecondsFormat::Nanos, true);
        match (self, owner) {
            (Self::Owned, Some(owner)) => format!("{stamp},{},{}", owner.namespace, owner.name),
            // HAMi 2.10 takes a value with no comma for an old lock of its own, and removes it.
            (Self::Owned, None) => format!("{stamp},,"),
            (Self::Plain, _) => stamp,
        }
    }
}

/// One entry of `reeve.dev/lock-holders`. The entry is valid only while the lock has this `value`.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Holder {
    pub value: String,
    pub token: String,
    pub owner: Option<String>,
    pub uid: Option<String>,
    /// The last call that took or entered the lock.
    pub call: String,
}

impl Holder {
    fn owner(&self) -> Option<PodId> {
        Some(self.owner.as_ref()?.parse::<PodId>().ok()?.with_uid(self.uid.as_deref()))
    }

    /// The holder after reentering `lock`. Keeps the lock's value, so that its age runs on, and any token.
    pub fn reentering(self, lock: &Lock) -> Self {
        Self { value: lock.value.clone(), token: lock.token.clone().unwrap_or(self.token), ..self }
    }
}

/// A lock that stands on a Node, expired or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lock {
    pub key: String,
    pub value: String,
    /// None if the value is unreadable.
    pub stamped: Option<Instant>,
    pub owner: Option<PodId>,
    /// None unless reeve took the lock.
    pub(crate) token: Option<String>,
}

impl Lock {
    /// None also for a value that is not a lock's, unless the key is known to be for locks alone.
    pub(crate) fn read(annotations: &Pairs, key: &str) -> Option<Self> {
        let value = annotations.value(key)?;
        let (stamped, named) = match value.split(',').collect::<Vec<_>>()[..] {
            [stamp] => (parse_instant(stamp), None),
            [stamp, namespace, name] => (parse_instant(stamp), format!("{namespace}/{name}").parse().ok()),
            _ => (None, None),
        };
        if stamped.is_none() && !WELL_KNOWN.contains(&key) {
            return None;
        }
        let holder = holders(annotations).remove(key);
        let recorded = holder.as_ref().and_then(Holder::owner);
        let token = holder.map(|holder| holder.token);
        Some(Self { key: key.into(), value: value.into(), stamped, owner: recorded.or(named), token })
    }

    /// The last lock that reeve took on `key`, if another program has since removed or replaced that lock.
    pub(crate) fn lost(annotations: &Pairs, key: &str) -> Option<Self> {
        let holder = records(annotations).remove(key).filter(|holder| annotations.value(key) != Some(&holder.value))?;
        let (owner, Holder { value, token, .. }) = (holder.owner(), holder);
        Some(Self { key: key.into(), value, stamped: None, owner, token: Some(token) })
    }

    /// The locks on well-known keys, on keys that reeve took, and on the keys in `more`.
    pub(crate) fn all(annotations: &Pairs, more: &[String]) -> Vec<Self> {
        let recorded = holders(annotations);
        let keys: BTreeSet<_> = recorded.keys().chain(more).map(String::as_str).chain(WELL_KNOWN).collect();
        keys.into_iter().filter_map(|key| Self::read(annotations, key)).collect()
    }

    pub(crate) fn is_owned_by(&self, pod: &PodId) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.is(pod))
    }
}

/// Why `key` must not be used as a lock on this Node.
pub(crate) fn holds_other_data(annotations: &Pairs, key: &str) -> Option<String> {
    let is_other_data = annotations.value(key).is_some() && Lock::read(annotations, key).is_none();
    is_other_data.then(|| format!("the annotation {key} holds no time, so it is not a lock and is left alone"))
}

fn records(annotations: &Pairs) -> BTreeMap<String, Holder> {
    annotations.value(HOLDERS).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// The entries of `reeve.dev/lock-holders` whose lock still has the recorded value.
pub(crate) fn holders(annotations: &Pairs) -> BTreeMap<String, Holder> {
    let mut holders = records(annotations);
    holders.retain(|key, holder| annotations.value(key) == Some(&holder.value));
    holders
}

/// The annotations to merge so that `holder` has the lock, or nobody does.
pub(crate) fn annotations_patch(annotations: &Pairs, key: &str, holder: Option<Holder>) -> Value {
    // Keep the entry of a lost lock, so that its holder can learn of the loss.
    let mut holders = records(annotations);
    holders.retain(|other, recorded| other != key || annotations.value(key) != Some(&recorded.value));
    let value = holder.as_ref().map(|holder| holder.value.clone());
    holders.extend(holder.map(|holder| (key.to_owned(), holder)));
    json!({key: value, HOLDERS: (!holders.is_empty()).then(|| json!(holders).to_string())})
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use reeve_engine::pairs;

    use super::*;

    fn read(value: &str) -> Lock {
        Lock::read(&pairs([("gpu", value)]), "gpu").unwrap()
    }

    #[test]
    fn the_values_of_volcano_and_hami_are_read() {
        let stamp = Some(1_714_557_600_000_000_000);
        assert_eq!(read("2024-05-01T10:00:00Z").stamped, stamp);
        let owned = read("2024-05-01T18:00:00+08:00,default,web-1");
        assert_eq!((owned.stamped, owned.owner), (stamp, Some(PodId::new("default", "web-1"))));
        let ownerless = read(&Format::Owned.value(1_714_557_600_000_000_000, None));
        assert_eq!((ownerless.stamped, ownerless.owner, ownerless.value.ends_with("Z,,")), (stamp, None, true));
        for junk in ["", "soon", "2024-05-01T10:00:00Z,default", "9999-01-01T00:00:00Z", "soon,..,a?b"] {
            assert_eq!((read(junk).stamped, read(junk).owner), (None, None), "{junk}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_value_is_a_lock_whatever_the_record_of_holders_is(
            value in "(2024-05-01T10:00:00(Z|\\+08:00)|\\PC{0,9})(,[a-z./]{0,4}){0,3}", record in r#"(\{"gpu":)?\PC{0,20}"#,
        ) {
            let annotations = pairs([("gpu", &*value), (HOLDERS, &*record)]);
            let lock = Lock::read(&annotations, "gpu").unwrap();
            let is_readable = value.starts_with("2024-05-01T10") && [0, 2].contains(&value.matches(',').count());
            prop_assert_eq!((&lock.value, lock.stamped.is_some(), &lock.token), (&value, is_readable, &None));
            prop_assert!(lock.owner.iter().all(|owner| value.ends_with(&owner.to_string().replace('/', ","))));
            prop_assert_eq!(Lock::all(&annotations, &[]), [lock]);
            prop_assert_eq!(annotations_patch(&annotations, "gpu", None), json!({"gpu": null, HOLDERS: null}));
        }

        #[test]
        fn a_written_lock_reads_back_and_its_record_fits_no_other_value(
            now in 0..i64::MAX, name in "[a-z][a-z0-9]{0,9}", owned: bool, other in "\\PC*",
        ) {
            let owner = PodId::new("default", &name);
            let value = if owned { Format::Owned } else { Format::Plain }.value(now, Some(&owner));
            let holder = Holder { value, token: "t".into(), owner: Some(owner.to_string()), ..Holder::default() };
            let mut written: BTreeMap<String, String> = serde_json::from_value(annotations_patch(&pairs::<&str, &str>([]), "gpu", Some(holder)))?;
            let lock = Lock::read(&pairs(written.clone()), "gpu").unwrap();
            prop_assert_eq!((lock.stamped, lock.owner, lock.token), (Some(now), Some(owner), Some("t".into())));

            written.insert("gpu".into(), other);
            prop_assert_eq!(Lock::read(&pairs(written), "gpu").unwrap().token, None);
        }
    }
}
