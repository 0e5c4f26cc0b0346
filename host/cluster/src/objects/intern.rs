//! One copy of each label key and value. Thousands of Nodes and their CNRs repeat the same few dozen.

use std::collections::HashSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use reeve_engine::{Pairs, Text};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Often larger than the rest of the object, and of use to no decision.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// What a text costs beside its letters.
const OVERHEAD: usize = 64;

#[derive(Default)]
struct Texts {
    known: HashSet<Text>,
    /// A CNR mostly has the very labels of its Node.
    maps: HashSet<SameTexts>,
    /// Bytes that may still be added before unused texts are dropped.
    budget: usize,
}

/// Compared by address, which is enough for texts that are interned.
struct SameTexts(Pairs);

impl SameTexts {
    fn addresses(&self) -> impl Iterator<Item = [*const u8; 2]> {
        self.0.iter().map(|(key, value)| [key.as_ptr(), value.as_ptr()])
    }
}

impl Hash for SameTexts {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.addresses().for_each(|pair| pair.hash(hasher));
    }
}

impl PartialEq for SameTexts {
    fn eq(&self, other: &Self) -> bool {
        self.addresses().eq(other.addresses())
    }
}

impl Eq for SameTexts {}

impl Texts {
    fn spend(&mut self, bytes: usize) {
        self.budget = self.budget.saturating_sub(bytes + OVERHEAD);
        if self.budget == 0 {
            self.maps.retain(|map| Arc::strong_count(&map.0) > 1);
            self.known.retain(|known| Arc::strong_count(known) > 1);
            let in_use = self.known.iter().map(|known| known.len() + OVERHEAD).sum::<usize>();
            self.budget = (in_use + self.maps.len() * OVERHEAD).max(128 << 10);
        }
    }
}

static TEXTS: LazyLock<Mutex<Texts>> = LazyLock::new(Mutex::default);

pub fn intern(text: &str) -> Text {
    let mut texts = TEXTS.lock();
    if let Some(known) = texts.known.get(text) {
        return known.clone();
    }
    texts.spend(text.len());
    let text = Text::from(text);
    texts.known.insert(text.clone());
    text
}

fn intern_map(map: SameTexts) -> Pairs {
    let mut texts = TEXTS.lock();
    if let Some(known) = texts.maps.get(&map) {
        return known.0.clone();
    }
    texts.spend(size_of_val(&*map.0));
    texts.maps.insert(SameTexts(map.0.clone()));
    map.0
}

struct Interned(Text);

impl<'de> Deserialize<'de> for Interned {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        text(from).map(Self)
    }
}

pub fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Text, D::Error> {
    struct AnyText;
    impl Visitor<'_> for AnyText {
        type Value = Text;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<Text, E> {
            Ok(intern(text))
        }
    }
    from.deserialize_str(AnyText)
}

pub fn pairs<'de, D: Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    struct AnyMap;
    impl<'de> Visitor<'de> for AnyMap {
        type Value = Pairs;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a map of strings")
        }

        fn visit_unit<E: Error>(self) -> Result<Pairs, E> {
            Ok(Pairs::default())
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Pairs, M::Error> {
            let mut pairs = Vec::with_capacity(32);
            while let Some(Interned(key)) = map.next_key()? {
                if &*key == LAST_APPLIED {
                    map.next_value::<serde::de::IgnoredAny>()?;
                } else {
                    pairs.push((key, map.next_value::<Interned>()?.0));
                }
            }
            pairs.sort_unstable();
            Ok(intern_map(SameTexts(pairs.into())))
        }
    }
    from.deserialize_any(AnyMap)
}
