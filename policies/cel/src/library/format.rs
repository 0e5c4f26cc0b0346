//! Values as text: `format`, as CEL's specification has it.

use std::fmt;

use crate::language::Value::{self, Bool, Bytes, Double, Int, Uint};
use crate::language::{Error, fail};

const MAX_PRECISION: usize = 100;

/// As `%s` gives it.
impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Null => formatter.write_str("null"),
            Self::Bool(value) => value.fmt(formatter),
            Self::Int(number) => number.fmt(formatter),
            Self::Uint(number) => number.fmt(formatter),
            Self::Double(number) if number.is_infinite() => {
                write!(formatter, "{}Infinity", if number < 0.0 { "-" } else { "" })
            }
            Self::Double(number) => number.fmt(formatter),
            Self::String(text) => formatter.write_str(text),
            Self::Type(name) => formatter.write_str(name),
            Self::Bytes(bytes) => String::from_utf8_lossy(bytes).fmt(formatter),
            Self::List(items) => {
                write!(formatter, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", "))
            }
            Self::Map(map) => {
                let mut entries =
                    Vec::from_iter(map.entries().map(|(key, value)| [key, value].map(|it| it.to_string())));
                entries.sort_unstable();
                write!(formatter, "{{{}}}", Vec::from_iter(entries.iter().map(|entry| entry.join(": "))).join(", "))
            }
            Self::Duration(nanos) => {
                write!(formatter, "{}s", (nanos / 1_000_000_000) as f64 + (nanos % 1_000_000_000) as f64 / 1e9)
            }
            Self::Timestamp(time) => time.fmt(formatter),
            Self::Quantity(amount) => amount.nearest_double().fmt(formatter),
            Self::Ip(address) => address.fmt(formatter),
            Self::Cidr(range) => range.fmt(formatter),
            Self::Semver(version) => version.fmt(formatter),
            Self::Record(_) | Self::Optional(_) | Self::Url(_) => formatter.write_str(self.type_name()),
        }
    }
}

/// Rust's `1e6` as Go writes it: `1e+06`.
fn with_signed_exponent(scientific: &str) -> String {
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
}

/// As Go's `%g`, which is what `string` gives in Kubernetes.
pub fn shortest(number: f64) -> String {
    match number {
        f64::INFINITY => "+Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ if number == 0.0 || number.is_nan() || (1e-4..1e6).contains(&number.abs()) => number.to_string(),
        _ => with_signed_exponent(&format!("{number:e}")),
    }
}

pub fn format(mut template: &str, values: &[Value<'_>]) -> Result<String, Error> {
    let (mut text, mut values) = (String::new(), values.iter());
    while let Some((plain, clause)) = template.split_once('%') {
        text.push_str(plain);
        let (precision, rest) = match clause.strip_prefix('.') {
            Some(digits) => digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count()),
            None => ("6", clause),
        };
        let precision = precision.parse().ok().filter(|precision| *precision <= MAX_PRECISION);
        let (Some(precision), Some(verb)) = (precision, rest.chars().next()) else {
            return fail(format!("format: cannot read %{clause}"));
        };
        match verb {
            '%' => text.push('%'),
            _ => text += &formatted(verb, precision, *values.next().ok_or(Error::Failed("format: too few values"))?)?,
        }
        template = &rest[verb.len_utf8()..];
    }
    Ok(text + template)
}

fn formatted(verb: char, precision: usize, value: Value<'_>) -> Result<String, Error> {
    let (sign, whole) = match value {
        Int(number) => (if number < 0 { "-" } else { "" }, Some(number.unsigned_abs())),
        Uint(number) => ("", Some(number)),
        _ => ("", None),
    };
    let hexadecimal = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
    Ok(match (verb, value, whole, value.number()) {
        ('s', ..) if !matches!(value, Value::Record(_) | Value::Optional(_) | Value::Url(_)) => value.to_string(),
        ('d', _, Some(_), _) => value.to_string(),
        ('d' | 'e' | 'f', Double(number), ..) if !number.is_finite() => value.to_string(),
        ('f', .., Some(number)) => format!("{number:.precision$}"),
        ('e', .., Some(number)) => with_signed_exponent(&format!("{number:.precision$e}")),
        ('b', Bool(value), ..) => u8::from(value).to_string(),
        ('b', _, Some(whole), _) => format!("{sign}{whole:b}"),
        ('o', _, Some(whole), _) => format!("{sign}{whole:o}"),
        ('x', _, Some(whole), _) => format!("{sign}{whole:x}"),
        ('x', Value::String(text), ..) => hexadecimal(text.as_bytes()),
        ('x', Bytes(bytes), ..) => hexadecimal(bytes),
        ('X', ..) => formatted('x', precision, value)?.to_ascii_uppercase(),
        _ => return fail(format!("format: %{verb} does not take a value of type {}", value.type_name())),
    })
}
