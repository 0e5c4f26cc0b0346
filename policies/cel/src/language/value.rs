//! CEL's values, and how they compare.

use std::cmp::Ordering;
use std::fmt;
use std::net::IpAddr;

use super::Record;
use crate::library::{Cidr, Quantity, Timestamp, Url};

/// The instance ends with this call, so nothing is lost by never freeing a value.
pub fn kept<'a, T>(value: T) -> &'a T {
    Box::leak(Box::new(value))
}

pub fn kept_text(text: String) -> &'static str {
    text.leak()
}

#[derive(Clone, Copy)]
pub enum Error {
    /// A function has none for the types of its arguments.
    NoOverload,
    NoSuchKey(&'static str),
    Failed(&'static str),
}

pub type Outcome<'a> = Result<Value<'a>, Error>;

pub fn fail<T>(why: impl ToString) -> Result<T, Error> {
    Err(Error::Failed(kept_text(why.to_string())))
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoOverload => formatter.write_str("No such overload"),
            Self::NoSuchKey(key) => write!(formatter, "No such key: {key}"),
            Self::Failed(why) => formatter.write_str(why),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    List(&'a [Value<'a>]),
    Map(Map<'a>),
    Record(Record<'a>),
    Optional(Option<&'a Value<'a>>),
    Type(&'static str),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(&'a Timestamp),
    Quantity(&'a Quantity),
    Ip(&'a IpAddr),
    Cidr(&'a Cidr),
    Url(&'a Url<'a>),
    Semver(&'a semver::Version),
}

/// The types that an expression can name.
pub const TYPE_NAMES: [&str; 18] = [
    "null_type",
    "bool",
    "int",
    "uint",
    "double",
    "string",
    "bytes",
    "list",
    "map",
    "optional_type",
    "type",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "kubernetes.Quantity",
    "net.IP",
    "net.CIDR",
    "kubernetes.URL",
    "kubernetes.Semver",
];

impl<'a> Value<'a> {
    pub fn text(text: impl ToString) -> Self {
        Self::String(kept_text(text.to_string()))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Vec::from_iter(items).leak())
    }

    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(kept))
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Record(_) => "record",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Ip(_) => "net.IP",
            Self::Cidr(_) => "net.CIDR",
            Self::Url(_) => "kubernetes.URL",
            Self::Semver(_) => "kubernetes.Semver",
        }
    }

    pub fn mismatch<T>(&self, wanted: &str) -> Result<T, Error> {
        fail(format!("expected {wanted}, but got a value of type {}", self.type_name()))
    }

    pub fn bool(self) -> Result<bool, Error> {
        if let Self::Bool(value) = self { Ok(value) } else { self.mismatch("true or false") }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Uint(number) => Some(number as f64),
            Self::Double(number) => Some(number),
            Self::Quantity(amount) => Some(amount.nearest_double()),
            _ => None,
        }
    }

    /// None for values that have no order, such as those of two types, or NaN.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (*self, *other) {
            (Self::String(one), Self::String(other)) => Some(one.cmp(other)),
            (Self::Int(one), Self::Int(other)) | (Self::Duration(one), Self::Duration(other)) => Some(one.cmp(&other)),
            (Self::Uint(one), Self::Uint(other)) => Some(one.cmp(&other)),
            (Self::Int(one), Self::Uint(other)) => Some(i128::from(one).cmp(&other.into())),
            (Self::Uint(one), Self::Int(other)) => Some(i128::from(one).cmp(&other.into())),
            (Self::Bool(one), Self::Bool(other)) => Some(one.cmp(&other)),
            (Self::Bytes(one), Self::Bytes(other)) => Some(one.cmp(other)),
            (Self::Timestamp(one), Self::Timestamp(other)) => Some(one.cmp(other)),
            (Self::Quantity(one), Self::Quantity(other)) => Some(one.nanos.cmp(&other.nanos)),
            _ => self.number()?.partial_cmp(&other.number()?),
        }
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::String(one), Self::String(other)) => one == other,
            (Self::Type(one), Self::Type(other)) => one == other,
            (Self::Null, Self::Null) => true,
            (Self::List(one), Self::List(other)) => one == other,
            (Self::Map(one), Self::Map(other)) => one.len() == other.len() && one.entries().eq(other.entries()),
            (Self::Record(one), Self::Record(other)) => one == other,
            (Self::Optional(one), Self::Optional(other)) => one == other,
            (Self::Ip(one), Self::Ip(other)) => one == other,
            (Self::Cidr(one), Self::Cidr(other)) => one == other,
            (Self::Url(one), Self::Url(other)) => one == other,
            (Self::Semver(one), Self::Semver(other)) => one.cmp_precedence(other).is_eq(),
            _ => self.compare(other) == Some(Ordering::Equal),
        }
    }
}

macro_rules! values_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

values_from!(bool => Bool, i64 => Int, f64 => Double, &'a str => String, Map<'a> => Map, Record<'a> => Record);

/// Each form is sorted by key, so that a rule which takes the first label gives the same answer after each write.
#[derive(Clone, Copy)]
pub enum Map<'a> {
    Texts(&'a [(String, String)]),
    Amounts(&'a [(String, f64)]),
    Entries(&'a [(Value<'a>, Value<'a>)]),
}

fn key_order<'a>(one: &Value<'a>, other: &Value<'a>) -> Ordering {
    let rank = |key: &Value<'_>| match key {
        Value::Bool(_) => 0,
        Value::Int(_) | Value::Uint(_) | Value::Double(_) => 1,
        Value::String(_) => 2,
        _ => 3,
    };
    one.compare(other).unwrap_or_else(|| rank(one).cmp(&rank(other)).then(Ordering::Less))
}

impl<'a> Map<'a> {
    pub fn of(mut entries: Vec<(Value<'a>, Value<'a>)>) -> Outcome<'a> {
        let is_key =
            |key: &Value<'_>| matches!(key, Value::String(_) | Value::Int(_) | Value::Uint(_) | Value::Bool(_));
        if let Some((key, _)) = entries.iter().find(|(key, _)| !is_key(key)) {
            return key.mismatch("a string, a whole number or a bool as a key");
        }
        entries.sort_unstable_by(|(one, _), (other, _)| key_order(one, other));
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => fail(format!("the map has the key {} twice", pair[0].0)),
            None => Ok(Self::Entries(entries.leak()).into()),
        }
    }

    pub fn len(self) -> usize {
        match self {
            Self::Texts(entries) => entries.len(),
            Self::Amounts(entries) => entries.len(),
            Self::Entries(entries) => entries.len(),
        }
    }

    pub fn entry(self, position: usize) -> (Value<'a>, Value<'a>) {
        match self {
            Self::Texts(entries) => (Value::String(&entries[position].0), Value::String(&entries[position].1)),
            Self::Amounts(entries) => (Value::String(&entries[position].0), Value::Double(entries[position].1)),
            Self::Entries(entries) => entries[position],
        }
    }

    pub fn entries(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        (0..self.len()).map(move |position| self.entry(position))
    }

    pub fn get(self, key: &Value<'a>) -> Option<Value<'a>> {
        let position = match (self, key) {
            (Self::Texts(entries), Value::String(key)) => entries.binary_search_by(|(each, _)| each.as_str().cmp(key)),
            (Self::Amounts(entries), Value::String(key)) => {
                entries.binary_search_by(|(each, _)| each.as_str().cmp(key))
            }
            (Self::Entries(entries), _) => entries.binary_search_by(|(each, _)| key_order(each, key)),
            _ => return None,
        };
        Some(self.entry(position.ok()?).1)
    }
}
