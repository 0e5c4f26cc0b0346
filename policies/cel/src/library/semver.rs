//! Semantic versions.

use semver::Version;

use crate::language::Value::{self, Bool, Int, Semver, String as Text};
use crate::language::{Error, Outcome, fail, kept};

pub const SIGNATURES: &str = "semver(string)semver semver(string,bool)semver isSemver(string)bool isSemver(string,bool)bool \
    semver.major()int semver.minor()int semver.patch()int semver.isLessThan(semver)bool semver.isGreaterThan(semver)bool \
    semver.compareTo(semver)int";

/// Without a `v` and leading zeros, and with the parts that are left out as 0.
fn normalized(text: &str) -> String {
    let trimmed = |part: &str| match part.trim_start_matches('0') {
        rest if part.len() > 1 && !rest.starts_with(|letter: char| letter.is_ascii_digit()) => format!("0{rest}"),
        rest if part.len() > 1 => rest.into(),
        _ => part.into(),
    };
    let mut parts = Vec::from_iter(text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trimmed));
    if !text.contains(['+', '-']) {
        parts.resize(3, "0".into());
    }
    parts.join(".")
}

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    let parsed = |text: &str, rest: &[Value<'a>]| match rest {
        [Bool(true)] => Version::parse(&normalized(text)),
        _ => Version::parse(text),
    };
    Ok(match (name, arguments) {
        ("semver", [Text(text), rest @ ..]) => {
            Semver(kept(parsed(text, rest).or_else(|why| fail(format!("semver: {text:?}: {why}")))?))
        }
        ("isSemver", [Text(text), rest @ ..]) => Bool(parsed(text, rest).is_ok()),
        ("major", [Semver(version)]) => Int(version.major as i64),
        ("minor", [Semver(version)]) => Int(version.minor as i64),
        ("patch", [Semver(version)]) => Int(version.patch as i64),
        ("isLessThan", [Semver(one), Semver(other)]) => Bool(one.cmp_precedence(other).is_lt()),
        ("isGreaterThan", [Semver(one), Semver(other)]) => Bool(one.cmp_precedence(other).is_gt()),
        ("compareTo", [Semver(one), Semver(other)]) => Int(one.cmp_precedence(other) as i64),
        _ => return Err(Error::NoOverload),
    })
}
