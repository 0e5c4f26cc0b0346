//! The functions that expressions can call: CEL's own, and the libraries of Kubernetes.

mod format;
mod lists;
mod network;
mod quantity;
mod regex;
mod semver;
mod standard;
mod strings;
mod time;
mod url;

pub use lists::sorted_by_key;
pub use network::Cidr;
pub use quantity::Quantity;
pub use time::Timestamp;
pub use url::Url;

use crate::language::{Error, Outcome, Type, Value};

macro_rules! libraries {
    ($($library:ident),*) => {
        /// For each library, its signatures with spaces between: `size(string)int`, or for a method `string.charAt(int)string`.
        /// One whose function has a dot in its name opens with a dot.
        pub const SIGNATURES: [&str; [$(stringify!($library)),*].len()] = [$($library::SIGNATURES),*];

        /// A method's receiver is the first of `arguments`.
        pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
            $(match $library::call(name, arguments) {
                Err(Error::NoOverload) => {}
                outcome => return outcome,
            })*
            Err(Error::NoOverload)
        }
    };
}

// Those that rules call most come first.
libraries!(strings, standard, time, regex, lists, quantity, network, url, semver);

/// Whether a function compares the values that stand for `T` in its signatures.
pub fn compares(name: &str) -> bool {
    name.starts_with("sets.") || name == "indexOf" || name == "lastIndexOf"
}

/// An empty list does not show which zero its sum is, so the call gets the name of the overload for its `result`.
pub fn overload<'a>(name: &'a str, result: Type<'_>) -> &'a str {
    match (name, result) {
        ("sum", Type::Plain("uint")) => "sum of uints",
        ("sum", Type::Plain("double")) => "sum of doubles",
        ("sum", Type::Plain("duration")) => "sum of durations",
        _ => name,
    }
}

/// Refuses a second argument with which a function fails, whatever the first.
pub fn check_constant(name: &str, argument: Value<'_>) -> Result<(), Error> {
    let first = match name {
        "matches" | "find" | "findAll" => Value::String(""),
        "containsIP" | "containsCIDR" => call("cidr", &[Value::String("::/0")])?,
        _ if name.starts_with("get") => Timestamp::at(0)?,
        _ => return Ok(()),
    };
    call(name, &[first, argument]).map(drop)
}
