//! CEL's conversions, `size`, the operators with one operand, and optional values.

use crate::language::Value::{self, *};
use crate::language::{Error, Outcome, fail};

pub const SIGNATURES: &str = "!(bool)bool -(int)int -(double)double dyn(dyn)dyn type(dyn)type \
    size(string)int size(bytes)int size(list<T>)int size(map<dyn,dyn>)int \
    string.size()int bytes.size()int list<T>.size()int map<dyn,dyn>.size()int \
    int(int)int int(uint)int int(double)int int(string)int uint(int)uint uint(uint)uint uint(double)uint uint(string)uint \
    double(int)double double(uint)double double(double)double double(string)double bool(bool)bool bool(string)bool \
    bytes(bytes)bytes bytes(string)bytes string(string)string string(bool)string string(int)string string(uint)string \
    string(double)string string(bytes)string string(timestamp)string string(duration)string string(IP)string string(CIDR)string \
    .optional.of(T)optional<T> .optional.ofNonZeroValue(T)optional<T> .optional.none()optional<dyn> \
    .optional.unwrap(list<optional<T>>)list<T> list<optional<T>>.unwrapOpt()list<T> optional<T>.hasValue()bool \
    optional<T>.value()T optional<T>.or(optional<T>)optional<T> optional<T>.orValue(T)T";

const TWO_TO_63: f64 = (1_u64 << 63) as f64;

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    let converted = |value: Option<Value<'a>>| match (value, arguments[0]) {
        (Some(value), _) => Ok(value),
        (None, String(text)) => fail(format!("{name}: cannot read {text:?}")),
        (None, number) => fail(format!("{name}: {number} is out of range")),
    };
    Ok(match (name, arguments) {
        ("!", [Bool(value)]) => Bool(!value),
        ("-", [Int(number)]) => converted(number.checked_neg().map(Int))?,
        ("-", [Double(number)]) => Double(-number),
        ("size", [String(text)]) => Int(text.chars().count() as i64),
        ("size", [Bytes(bytes)]) => Int(bytes.len() as i64),
        ("size", [List(items)]) => Int(items.len() as i64),
        ("size", [Map(map)]) => Int(map.len() as i64),
        // The evaluator has answered for a value that is there.
        ("orValue", [Optional(_), otherwise]) | ("or", [Optional(_), otherwise @ Optional(_)]) => *otherwise,
        ("hasValue", [Optional(value)]) => Bool(value.is_some()),
        ("value", [Optional(value)]) => *value.ok_or(Error::Failed("the optional value is absent"))?,
        ("optional.of", [value]) => Value::optional(Some(*value)),
        ("optional.ofNonZeroValue", [value]) => Value::optional(Some(*value).filter(|value| !is_zero(*value))),
        ("optional.none", []) => Optional(None),
        ("optional.unwrap" | "unwrapOpt", [List(items)]) => {
            let inner = |item: &Value<'a>| {
                if let Optional(value) = item { Ok(*value) } else { item.mismatch("an optional value") }
            };
            Value::list(items.iter().map(inner).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().copied())
        }
        ("type", [value]) => Type(value.type_name()),
        ("dyn", [value]) => *value,
        ("int" | "uint" | "double" | "bool" | "bytes" | "string", [value]) if value.type_name() == name => *value,
        ("int", [Uint(number)]) => converted((*number).try_into().ok().map(Int))?,
        ("int", [Double(number)]) => converted((number.abs() < TWO_TO_63).then_some(Int(*number as i64)))?,
        ("int", [String(text)]) => converted(text.parse().ok().map(Int))?,
        ("uint", [Int(number)]) => converted((*number).try_into().ok().map(Uint))?,
        ("uint", [Double(number)]) => {
            converted((0.0..2.0 * TWO_TO_63).contains(number).then_some(Uint(*number as u64)))?
        }
        ("uint", [String(text)]) => converted(text.parse().ok().filter(|_| !text.starts_with('+')).map(Uint))?,
        ("double", [Int(number)]) => Double(*number as f64),
        ("double", [Uint(number)]) => Double(*number as f64),
        ("double", [String(text)]) => {
            let is_in_range =
                |number: &f64| number.is_finite() || !text.contains(|letter: char| letter.is_ascii_digit());
            converted(text.parse().ok().filter(is_in_range).map(Double))?
        }
        ("bool", [String("1" | "t" | "T" | "true" | "True" | "TRUE")]) => Bool(true),
        ("bool", [String("0" | "f" | "F" | "false" | "False" | "FALSE")]) => Bool(false),
        ("bool", [String(_)]) => converted(None)?,
        ("bytes", [String(text)]) => Bytes(text.as_bytes()),
        ("string", [Bytes(bytes)]) => {
            String(str::from_utf8(bytes).or_else(|_| fail("string: the bytes are not UTF-8"))?)
        }
        ("string", [Double(number)]) => Value::text(super::format::shortest(*number)),
        ("string", [value @ (Bool(_) | Int(_) | Uint(_) | Timestamp(_) | Duration(_) | Ip(_) | Cidr(_))]) => {
            Value::text(value)
        }
        _ => return Err(Error::NoOverload),
    })
}

fn is_zero(value: Value<'_>) -> bool {
    match value {
        Null | Bool(false) | Int(0) | Uint(0) | Double(0.0) | String("") | Bytes([]) | List([]) | Duration(0) => true,
        Map(map) => map.len() == 0,
        Timestamp(time) => *time == super::Timestamp::FIRST,
        _ => false,
    }
}
