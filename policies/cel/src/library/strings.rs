//! CEL's functions of strings, and its string extension. An index counts characters.

use crate::language::Value::{self, Bool, Int, List, String as Text};
use crate::language::{Error, Outcome, fail};

pub const SIGNATURES: &str = "string.startsWith(string)bool string.endsWith(string)bool string.contains(string)bool \
    string.charAt(int)string string.indexOf(string)int string.indexOf(string,int)int string.lastIndexOf(string)int \
    string.lastIndexOf(string,int)int string.lowerAscii()string string.upperAscii()string string.trim()string \
    string.reverse()string string.replace(string,string)string string.replace(string,string,int)string \
    string.split(string)list<string> string.split(string,int)list<string> string.substring(int)string \
    string.substring(int,int)string string.format(list<dyn>)string list<string>.join()string \
    list<string>.join(string)string .strings.quote(string)string labelValue(string)string";

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    let (text, rest) = match *arguments {
        [Text(text), ref rest @ ..] => (text, rest),
        [List(items)] if name == "join" => return join(items, ""),
        [List(items), Text(separator)] if name == "join" => return join(items, separator),
        _ => return Err(Error::NoOverload),
    };
    let index = |found: Option<usize>| Int(found.map_or(-1, |at| text[..at].chars().count() as i64));
    let limit = |count: i64| usize::try_from(count).unwrap_or(usize::MAX);
    Ok(match (name, rest) {
        ("startsWith", [Text(part)]) => Bool(text.starts_with(part)),
        ("endsWith", [Text(part)]) => Bool(text.ends_with(part)),
        ("contains", [Text(part)]) => Bool(text.contains(part)),
        ("labelValue", []) => Text(reeve_policy::label_value(text).leak()),
        ("lowerAscii", []) => Text(text.to_ascii_lowercase().leak()),
        ("upperAscii", []) => Text(text.to_ascii_uppercase().leak()),
        ("trim", []) => Text(text.trim()),
        ("reverse", []) => Text(String::from_iter(text.chars().rev()).leak()),
        ("charAt", [Int(at)]) => {
            let rest = &text[offset(text, *at)?..];
            Text(&rest[..rest.chars().next().map_or(0, char::len_utf8)])
        }
        ("indexOf", [Text(part)]) => index(text.find(part)),
        ("indexOf", [Text(part), Int(from)]) => {
            let from = offset(text, *from)?;
            index(text[from..].find(part).map(|at| from + at))
        }
        ("lastIndexOf", [Text(part)]) => index(text.rfind(part)),
        ("lastIndexOf", [Text(part), Int(last)]) => {
            let last = offset(text, *last)?;
            let starts_here = |at: &usize| text.get(*at..).is_some_and(|rest| rest.starts_with(part));
            // Kubernetes finds nothing back from the very end.
            index((0..=last).rfind(starts_here).filter(|_| last < text.len() || part.is_empty()))
        }
        ("replace", [Text(old), Text(new)]) => Text(text.replace(old, new).leak()),
        ("replace", [Text(old), Text(new), Int(count)]) => Text(text.replacen(old, new, limit(*count)).leak()),
        ("split", [Text(separator)]) => split(text, separator, usize::MAX),
        ("split", [Text(separator), Int(count)]) => split(text, separator, limit(*count)),
        ("substring", [Int(start)]) => Text(&text[offset(text, *start)?..]),
        ("substring", [Int(start), Int(end)]) if start > end => return fail("substring: the start is after the end"),
        ("substring", [Int(start), Int(end)]) => Text(&text[offset(text, *start)?..offset(text, *end)?]),
        ("format", [List(values)]) => Text(super::format::format(text, values)?.leak()),
        ("strings.quote", []) => Text(quote(text).leak()),
        _ => return Err(Error::NoOverload),
    })
}

/// The byte at which a character starts, or the text ends.
fn offset(text: &str, index: i64) -> Result<usize, Error> {
    let mut offsets = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let found = usize::try_from(index).ok().and_then(|index| offsets.nth(index));
    found.map_or_else(|| fail(format!("the index {index} is outside {text:?}")), Ok)
}

fn split<'a>(text: &'a str, separator: &str, count: usize) -> Value<'a> {
    if !separator.is_empty() {
        return Value::list(text.splitn(count, separator).map(Text));
    }
    let starts = Vec::from_iter(text.char_indices().map(|(at, _)| at).take(count).chain([text.len()]));
    Value::list(starts.windows(2).map(|pair| Text(&text[pair[0]..pair[1]])))
}

fn join<'a>(items: &[Value<'a>], separator: &str) -> Outcome<'a> {
    let texts = items.iter().map(|item| if let Text(text) = item { Ok(*text) } else { item.mismatch("a string") });
    Ok(Text(texts.collect::<Result<Vec<_>, _>>()?.join(separator).leak()))
}

fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '\x07'..='\r' => quoted.extend(['\\', b"abtnvfr"[letter as usize - 7].into()]),
            '\\' | '"' => quoted.extend(['\\', letter]),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}
