//! One copy of each label key and value. Thousands of Nodes and their CNRs repeat the same few dozen.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use parking_lot::Mutex;
use reeve_engine::{Pairs, Text};
use serde::{Deserialize, Deserializer};
use serde_with::{As, Map, Same};

/// Often larger than the rest of the object, and of use to no decision.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The bytes that a string costs beyond its characters.
const OVERHEAD: usize = 64;

#[derive(Default)]
struct Texts {
    known: HashSet<Text>,
    /// Whole maps are shared too, since a CNR usually has the same labels as its Node.
    maps: HashSet<Pairs>,
    /// Bytes that may still be added before unused texts are dropped.
    budget: usize,
}

impl Texts {
    fn spend(&mut self, bytes: usize) {
        self.budget = self.budget.saturating_sub(bytes + OVERHEAD);
        if self.budget == 0 {
            self.maps.retain(|map| Arc::strong_count(map) > 1);
            self.known.retain(|known| Arc::strong_count(known) > 1);
            let in_use = self.known.iter().map(|known| known.len() + OVERHEAD).sum::<usize>();
            self.budget = (in_use + self.maps.len() * OVERHEAD).max(128 << 10);
        }
    }
}

static TEXTS: LazyLock<Mutex<Texts>> = LazyLock::new(Mutex::default);

pub(crate) fn intern(text: &str) -> Text {
    let mut texts = TEXTS.lock();
    if let Some(known) = texts.known.get(text) {
        return known.clone();
    }
    texts.spend(text.len());
    let text = Text::from(text);
    texts.known.insert(text.clone());
    text
}

/// A string that is borrowed from the input, unless it has escapes.
#[derive(Deserialize)]
struct Raw<'a>(#[serde(borrow)] Cow<'a, str>);

pub(crate) fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Text, D::Error> {
    Raw::deserialize(from).map(|Raw(text)| intern(&text))
}

#[derive(Default, PartialEq)]
pub(crate) struct Annotations {
    /// All but [`LAST_APPLIED`].
    pub kept: Pairs,
    /// The bytes of all of them, which the API server limits.
    pub size: usize,
}

impl Deref for Annotations {
    type Target = Pairs;

    fn deref(&self) -> &Pairs {
        &self.kept
    }
}

impl<'de> Deserialize<'de> for Annotations {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let raw = raw_pairs(from)?;
        Ok(Self { kept: shared(&raw), size: raw.iter().map(|(Raw(key), Raw(value))| key.len() + value.len()).sum() })
    }
}

pub(crate) fn pairs<'de, D: Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    raw_pairs(from).map(|raw| shared(&raw))
}

fn raw_pairs<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(Raw<'de>, Raw<'de>)>, D::Error> {
    As::<Option<Map<Same, Same>>>::deserialize(from).map(Option::unwrap_or_default)
}

fn shared(raw: &[(Raw, Raw)]) -> Pairs {
    let kept = raw.iter().filter(|(Raw(key), _)| key != LAST_APPLIED);
    let mut pairs = Vec::from_iter(kept.map(|(Raw(key), Raw(value))| (intern(key), intern(value))));
    pairs.sort_unstable();
    let mut texts = TEXTS.lock();
    if let Some(known) = texts.maps.get(&*pairs) {
        return known.clone();
    }
    texts.spend(size_of_val(&*pairs));
    let pairs = Pairs::from(pairs);
    texts.maps.insert(pairs.clone());
    pairs
}
