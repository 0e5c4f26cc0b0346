//! What is known of a value before an expression runs, and the signatures of functions.

use std::fmt;

use super::{Map, Record, Value, kept};

#[derive(Clone, Copy)]
pub enum Type<'a> {
    /// Not known until the expression runs.
    Dyn,
    /// Such as `int` or `timestamp`.
    Plain(&'static str),
    List(&'a Type<'a>),
    Map(&'a Type<'a>, &'a Type<'a>),
    Optional(&'a Type<'a>),
    /// A sample, whose fields have the types of any such record's.
    Record(Record<'a>),
}

/// In a signature, any type: the same wherever it stands.
const PARAMETER: &str = "T";

impl<'a> Type<'a> {
    pub const BOOL: Self = Self::Plain("bool");

    /// A list's first item stands for all of them.
    pub fn of(sample: Value<'a>) -> Self {
        let inner = |sample: Option<&Value<'a>>| kept(sample.map_or(Self::Dyn, |sample| Self::of(*sample)));
        Self::Plain(match sample {
            Value::List(items) => return Self::List(inner(items.first())),
            Value::Optional(value) => return Self::Optional(inner(value)),
            Value::Map(Map::Texts(_)) => return Self::written("map<string,string>"),
            Value::Map(Map::Amounts(_)) => return Self::written("map<string,double>"),
            Value::Map(Map::Entries(_)) => return Self::written("map<dyn,dyn>"),
            Value::Record(record) => return Self::Record(record),
            Value::Null => "null",
            Value::Duration(_) => "duration",
            Value::Timestamp(_) => "timestamp",
            Value::Quantity(_) => "quantity",
            Value::Ip(_) => "IP",
            Value::Cidr(_) => "CIDR",
            Value::Url(_) => "URL",
            Value::Semver(_) => "semver",
            _ => sample.type_name(),
        })
    }

    /// Reads a type as it is displayed.
    pub fn written(text: &'static str) -> Self {
        let inner = |text| kept(Self::written(text));
        match text.strip_suffix('>').and_then(|text| text.split_once('<')) {
            Some(("list", item)) => Self::List(inner(item)),
            Some(("optional", value)) => Self::Optional(inner(value)),
            Some((_, both)) => {
                both.split_once(',').map_or(Self::Dyn, |(key, value)| Self::Map(inner(key), inner(value)))
            }
            None if text == "dyn" => Self::Dyn,
            None => Self::Plain(text),
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Plain("int" | "uint" | "double" | "quantity"))
    }

    pub fn has_order(self) -> bool {
        self.is_number()
            || matches!(self, Self::Dyn | Self::Plain("bool" | "string" | "bytes" | "duration" | "timestamp"))
    }

    /// Whether two values of these types can be equal. Any field may be null.
    pub fn can_equal(self, other: Self) -> bool {
        match (self, other) {
            (Self::Dyn | Self::Plain("null"), _) | (_, Self::Dyn | Self::Plain("null")) => true,
            (Self::Plain(one), Self::Plain(another)) => one == another || self.is_number() && other.is_number(),
            (Self::List(one), Self::List(other)) | (Self::Optional(one), Self::Optional(other)) => {
                one.can_equal(*other)
            }
            (Self::Map(key, value), Self::Map(keys, values)) => key.can_equal(*keys) && value.can_equal(*values),
            (Self::Record(one), Self::Record(other)) => one.names() == other.names(),
            _ => false,
        }
    }

    /// The type of a value that has either.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Plain("null"), either) | (either, Self::Plain("null")) => either,
            (Self::Plain(one), Self::Plain(other)) if one == other => self,
            (Self::List(one), Self::List(other)) => Self::List(kept(one.or(*other))),
            (Self::Optional(one), Self::Optional(other)) => Self::Optional(kept(one.or(*other))),
            (Self::Map(key, value), Self::Map(keys, values)) => Self::Map(kept(key.or(*keys)), kept(value.or(*values))),
            (Self::Record(_), Self::Record(_)) if self.can_equal(other) => self,
            _ => Self::Dyn,
        }
    }

    /// Whether `given` may stand where a signature has this type. Each type that stands for `T` is added to `bound`.
    pub fn takes(self, given: Self, bound: &mut Vec<Self>) -> bool {
        match (self, given) {
            (Self::Plain(PARAMETER), _) => {
                bound.push(given);
                true
            }
            (Self::Dyn, _) => true,
            (Self::List(inner) | Self::Optional(inner), Self::Dyn) => inner.takes(given, bound),
            (_, Self::Dyn) => true,
            (Self::Plain(wanted), Self::Plain(given)) => wanted == given,
            (Self::List(wanted), Self::List(given)) | (Self::Optional(wanted), Self::Optional(given)) => {
                wanted.takes(*given, bound)
            }
            (Self::Map(key, value), Self::Map(keys, values)) => key.takes(*keys, bound) && value.takes(*values, bound),
            _ => false,
        }
    }

    fn with_parameter(self, parameter: Self) -> Self {
        match self {
            Self::Plain(PARAMETER) => parameter,
            Self::List(item) => Self::List(kept(item.with_parameter(parameter))),
            Self::Optional(value) => Self::Optional(kept(value.with_parameter(parameter))),
            _ => self,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dyn => formatter.write_str("dyn"),
            Self::Plain(name) => formatter.write_str(name),
            Self::List(item) => write!(formatter, "list<{item}>"),
            Self::Map(key, value) => write!(formatter, "map<{key},{value}>"),
            Self::Optional(value) => write!(formatter, "optional<{value}>"),
            Self::Record(_) => formatter.write_str("record"),
        }
    }
}

/// Such as `size(string)int`, or for a method `string.charAt(int)string`.
pub struct Signature {
    pub text: &'static str,
    pub name: &'static str,
    receiver: Option<&'static str>,
    parameters: &'static str,
    result: &'static str,
}

impl Signature {
    pub fn read(text: &'static str) -> Option<Self> {
        let (name, rest) = text.split_once('(')?;
        let (parameters, result) = rest.split_once(')')?;
        // A dot that opens a signature marks a function whose name has a dot.
        let (receiver, name) = name.split_once('.').unwrap_or(("", name));
        Some(Self {
            text: text.trim_start_matches('.'),
            name,
            receiver: Some(receiver).filter(|it| !it.is_empty()),
            parameters,
            result,
        })
    }

    /// The type of a call's result, if the signature takes its arguments. `is_comparing` has all that stands for `T` be
    /// comparable.
    pub fn result<'a>(&self, is_method: bool, arguments: &[Type<'a>], is_comparing: bool) -> Option<Type<'a>> {
        let mut depth = 0;
        let is_separator = |letter: char| {
            depth += i32::from(letter == '<') - i32::from(letter == '>');
            letter == ',' && depth == 0
        };
        let parameters = self.receiver.into_iter().chain(self.parameters.split_terminator(is_separator));
        let (parameters, mut bound) = (Vec::from_iter(parameters.map(Type::written)), Vec::new());
        let is_taken = is_method == self.receiver.is_some()
            && parameters.len() == arguments.len()
            && parameters.iter().zip(arguments).all(|(parameter, argument)| parameter.takes(*argument, &mut bound))
            && (!is_comparing || bound.iter().all(|other| bound[0].can_equal(*other)));
        let parameter = bound.into_iter().reduce(Type::or).unwrap_or(Type::Dyn);
        is_taken.then(|| Type::written(self.result).with_parameter(parameter))
    }
}
