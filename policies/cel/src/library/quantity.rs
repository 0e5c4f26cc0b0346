//! The quantities of Kubernetes, such as `500m` and `256Gi`.

use crate::language::Value::{self, Bool, Double, Int, String as Text};
use crate::language::{Error, Outcome, fail, kept};

pub const SIGNATURES: &str = "quantity(string)quantity quantity(double)quantity isQuantity(string)bool sign(quantity)int \
    quantity.sign()int quantity.isInteger()bool quantity.asInteger()int quantity.asApproximateFloat()double \
    quantity.add(quantity)quantity quantity.add(int)quantity quantity.sub(quantity)quantity quantity.sub(int)quantity \
    quantity.isLessThan(quantity)bool quantity.isGreaterThan(quantity)bool quantity.compareTo(quantity)int";

const ONE: i128 = 1_000_000_000;

#[derive(Clone, Copy)]
pub struct Quantity {
    pub nanos: i128,
    /// The power of ten in whose multiples Kubernetes would hold the amount; None where it takes a big decimal. That decides
    /// `isInteger`, which is false for `1000m` and `1.5Gi`.
    scale: Option<i32>,
}

/// A quantity's text, taken apart.
struct Written<'a> {
    is_negative: bool,
    whole: &'a str,
    fraction: &'a str,
    power_of_ten: i32,
    power_of_two: u32,
}

impl<'a> Written<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let position = |letters: &[u8], letter| letters.iter().position(|each| each == letter);
        let (power_of_ten, power_of_two) = match suffix.as_bytes() {
            [] => (0, 0),
            [letter] => (3 * position(b"num\0kMGTPE", letter).filter(|it| *it != 3)? as i32 - 9, 0),
            [letter, b'i'] => (0, 10 * position(b"KMGTPE", letter)? as u32 + 10),
            [b'e' | b'E', ..] => (suffix[1..].parse::<i16>().ok()?.into(), 0),
            _ => return None,
        };
        let whole = whole.trim_start_matches('0');
        (!text.is_empty()).then_some(Self {
            is_negative: text.starts_with('-'),
            whole,
            fraction,
            power_of_ten,
            power_of_two,
        })
    }

    /// None if the amount is too large to hold. A part of a nano is rounded away from zero.
    fn quantity(&self) -> Option<Quantity> {
        let digits =
            ["0", self.whole, self.fraction].concat().parse::<u128>().ok()?.checked_mul(1 << self.power_of_two)?;
        let scale = self.power_of_ten - self.fraction.len() as i32;
        let factor = 10_u128.checked_pow((scale + 9).unsigned_abs());
        let nanos =
            if scale >= -9 { digits.checked_mul(factor?)? } else { digits.div_ceil(factor.unwrap_or(u128::MAX)) };
        let (nanos, length) = (i128::try_from(nanos).ok()?, self.whole.len().max(1) + self.fraction.len());
        let (nanos, is_small) = match self.power_of_two {
            0 => (nanos, length <= 18 && scale >= -9),
            bits => {
                (nanos.min(i128::from(i64::MAX) * ONE), self.fraction.is_empty() && length as u32 + bits * 3 / 10 <= 14)
            }
        };
        Some(Quantity { nanos: if self.is_negative { -nanos } else { nanos }, scale: is_small.then_some(scale) })
    }
}

impl Quantity {
    /// The double that a fact has for the same amount.
    pub fn nearest_double(&self) -> f64 {
        format!("{}e-9", self.nanos).parse().unwrap_or_default()
    }

    fn integer(&self) -> Option<i64> {
        self.scale.filter(|scale| *scale >= 0).and_then(|_| (self.nanos / ONE).try_into().ok())
    }

    fn plus<'a>(&self, other: Self) -> Outcome<'a> {
        let nanos = self.nanos.checked_add(other.nanos).ok_or(Error::Failed("overflow"))?;
        let scale = self.scale.zip(other.scale).map(|(ours, theirs)| match (self.nanos, other.nanos) {
            (_, 0) => ours,
            (0, _) => theirs,
            _ => ours.min(theirs),
        });
        let fits = |scale: &i32| i64::try_from(nanos / 10_i128.saturating_pow((scale + 9) as u32)).is_ok();
        Ok(Value::Quantity(kept(Self { nanos, scale: scale.filter(fits) })))
    }
}

fn parse<'a>(text: &str) -> Outcome<'a> {
    match Written::read(text).map(|written| written.quantity()) {
        Some(Some(quantity)) => Ok(Value::Quantity(kept(quantity))),
        Some(None) => fail(format!("quantity: {text:?} has too many digits, or is past the limit of 1e29")),
        None => fail(format!("quantity: {text:?} is not like 500m, 64 or 256Gi")),
    }
}

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    let (quantity, other) = match (name, arguments) {
        ("quantity", [Text(text)]) => return parse(text),
        // A fact has as a double what a Kubernetes object has as a string.
        ("quantity", [Double(amount)]) => return parse(&amount.to_string()),
        ("isQuantity", [Text(text)]) => return Ok(Bool(Written::read(text).is_some())),
        (_, [Value::Quantity(quantity)]) => (quantity, None),
        (_, [Value::Quantity(quantity), Value::Quantity(other)]) => (quantity, Some(**other)),
        ("add" | "sub", [Value::Quantity(quantity), Int(other)]) => {
            (quantity, Some(Quantity { nanos: i128::from(*other) * ONE, scale: Some(0) }))
        }
        _ => return Err(Error::NoOverload),
    };
    Ok(match (name, other) {
        ("sign", None) => Int(quantity.nanos.signum() as i64),
        ("isInteger", None) => Bool(quantity.integer().is_some()),
        ("asInteger", None) => {
            Int(quantity.integer().ok_or(Error::Failed("asInteger: isInteger() is false for the quantity"))?)
        }
        ("asApproximateFloat", None) => Double(quantity.nearest_double()),
        ("add", Some(other)) => quantity.plus(other)?,
        ("sub", Some(other)) => quantity.plus(Quantity { nanos: other.nanos.saturating_neg(), ..other })?,
        ("isLessThan", Some(other)) => Bool(quantity.nanos < other.nanos),
        ("isGreaterThan", Some(other)) => Bool(quantity.nanos > other.nanos),
        ("compareTo", Some(other)) => Int(quantity.nanos.cmp(&other.nanos) as i64),
        _ => return Err(Error::NoOverload),
    })
}
