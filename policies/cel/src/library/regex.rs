//! Regular expressions in RE2's syntax.

use std::cell::RefCell;

use regex_automata::nfa::thompson::pikevm::{Cache, PikeVM};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::syntax;

use crate::language::Value::{self, Bool, Int, String as Text};
use crate::language::{Error, Outcome, fail};

pub const SIGNATURES: &str = "matches(string,string)bool string.matches(string)bool string.find(string)string \
    string.findAll(string)list<string> string.findAll(string,int)list<string>";

/// Each level takes a part of the guest's small stack.
const MAX_NESTING: u32 = 50;
const MAX_BYTES: usize = 4 << 20;
/// RE2's.
const MAX_REPEATS: u32 = 1000;
const PATTERNS_KEPT: usize = 16;

thread_local! {
    /// A rule runs for each label or GPU of a call, and compiling its pattern costs more than all else.
    static COMPILED: RefCell<Vec<(String, PikeVM, Cache)>> = const { RefCell::new(Vec::new()) };
}

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    let (text, pattern, most) = match (name, arguments) {
        ("matches" | "find" | "findAll", [Text(text), Text(pattern)]) => (*text, *pattern, usize::MAX),
        ("findAll", [Text(text), Text(pattern), Int(most)]) => {
            (*text, *pattern, (*most).try_into().unwrap_or(usize::MAX))
        }
        _ => return Err(Error::NoOverload),
    };
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.iter().all(|(known, ..)| known != pattern) {
            let regex = compile(pattern)
                .or_else(|why| fail(format!("{name}: no regular expression: {why}, in {pattern:?}")))?;
            let cache = regex.create_cache();
            compiled.truncate(PATTERNS_KEPT - 1);
            compiled.push((pattern.into(), regex, cache));
        }
        let (_, regex, cache) = compiled.iter_mut().find(|(known, ..)| known == pattern).ok_or(Error::NoOverload)?;
        Ok(match name {
            "matches" => Bool(regex.is_match(cache, text)),
            "find" => Text(regex.find(cache, text).map_or("", |found| &text[found.range()])),
            _ => Value::list(regex.find_iter(cache, text).take(most).map(|found| Text(&text[found.range()]))),
        })
    })
}

fn compile(pattern: &str) -> Result<PikeVM, String> {
    let mut builder = PikeVM::builder();
    builder.syntax(syntax::Config::new().nest_limit(MAX_NESTING).octal(true));
    builder.thompson(thompson::Config::new().which_captures(WhichCaptures::Implicit).nfa_size_limit(Some(MAX_BYTES)));
    builder.build(&translated(pattern)?).map_err(|error| {
        // The lines before the last draw the translated pattern, which the user has never seen.
        let cause = std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string);
        cause.lines().last().unwrap_or_default().trim_start_matches("error: ").into()
    })
}

fn push_literal(pattern: &mut String, letter: char) {
    pattern.extend(r"\.+*?()|[]{}^$#&-~".contains(letter).then_some('\\').into_iter().chain([letter]));
}

/// The crate's syntax is close to RE2's. But its `\d`, `\s`, `\w` and `\b` cover all of Unicode, it lacks `\Q`, and it gives
/// a meaning to some of RE2's plain text and errors.
fn translated(pattern: &str) -> Result<String, String> {
    let (mut ours, mut rest, mut has_repeated) = (String::new(), pattern, false);
    while let Some(letter) = rest.chars().next() {
        let whole = rest;
        rest = &rest[letter.len_utf8()..];
        let repetition = repetition(whole)?;
        match (letter, repetition) {
            (_, Some(_)) if has_repeated => return Err("a repetition is repeated".into()),
            (_, Some(length)) => {
                let length = length + usize::from(whole[length..].starts_with('?'));
                ours += &whole[..length];
                rest = &whole[length..];
            }
            ('\\', _) if rest.starts_with('Q') => {
                let (literal, after) = rest[1..].split_once(r"\E").unwrap_or((&rest[1..], ""));
                literal.chars().for_each(|letter| push_literal(&mut ours, letter));
                rest = after;
            }
            ('\\', _) => rest = escape(rest, &mut ours)?,
            ('[', _) => rest = class(rest, &mut ours)?,
            ('(', _) if rest.starts_with('?') => rest = group(&rest[1..], &mut ours)?,
            ('{' | '}' | ']', _) => push_literal(&mut ours, letter),
            _ => ours.push(letter),
        }
        has_repeated = repetition.is_some();
    }
    Ok(ours)
}

/// The length of the `*`, `+`, `?` or `{2,3}` that `text` opens with.
fn repetition(text: &str) -> Result<Option<usize>, String> {
    let Some((counts, _)) = text.strip_prefix('{').and_then(|rest| rest.split_once('}')) else {
        return Ok(text.starts_with(['*', '+', '?']).then_some(1));
    };
    let count = |text: &str| text.parse::<u32>().ok().filter(|count| count.to_string() == text);
    let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
    match count(least).zip(if most.is_empty() { Some(0) } else { count(most) }) {
        Some((least, most)) if least.max(most) > MAX_REPEATS => Err(format!("a repetition is over {MAX_REPEATS}")),
        read => Ok(read.map(|_| counts.len() + 2)),
    }
}

/// Each of these three translates what follows its opening, and returns the rest.
fn group<'a>(text: &'a str, ours: &mut String) -> Result<&'a str, String> {
    // No function gives out a group, so its name can go.
    if let Some((name, rest)) = text.strip_prefix("P<").or(text.strip_prefix('<')).and_then(|rest| rest.split_once('>'))
    {
        ours.push('(');
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        return if is_name { Ok(rest) } else { Err("a group's name is not valid, and RE2 has no look-behind".into()) };
    }
    let rest = text.trim_start_matches(['i', 'm', 's', 'U', '-']);
    *ours += &["(?", &text[..text.len() - rest.len()]].concat();
    if rest.starts_with([':', ')']) {
        Ok(rest)
    } else {
        Err("RE2 has the flags i, m, s and U, and no look-ahead".into())
    }
}

fn escape<'a>(text: &'a str, ours: &mut String) -> Result<&'a str, String> {
    let letter = text.chars().next().ok_or("it ends with a backslash")?;
    let rest = &text[letter.len_utf8()..];
    let negated = if letter.is_ascii_uppercase() { "^" } else { "" };
    match letter {
        'd' | 'D' => *ours += &format!("[{negated}0-9]"),
        's' | 'S' => *ours += &format!(r"[{negated}\t\n\f\r ]"),
        'w' | 'W' => *ours += &format!("[{negated}0-9A-Za-z_]"),
        'b' | 'B' => *ours += &format!(r"(?-u:\{letter})"),
        'p' | 'P' | 'x' if rest.starts_with('{') => {
            let (name, rest) = rest[1..].split_once('}').ok_or("a { is not closed")?;
            let (letter, name) = match name.strip_prefix('^').filter(|_| letter != 'x') {
                Some(name) => (if letter == 'p' { 'P' } else { 'p' }, name),
                None => (letter, name),
            };
            *ours += &format!(r"\{letter}{{{name}}}");
            return Ok(rest);
        }
        '1'..='7' if !rest.starts_with(|digit: char| digit.is_digit(8)) => {
            return Err("RE2 has no back-references".into());
        }
        '0'..='7' | 'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' | 'p' | 'P' | 'A' | 'z' => ours.extend(['\\', letter]),
        _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => push_literal(ours, letter),
        _ => return Err(format!(r"RE2 has no \{letter}")),
    }
    Ok(rest)
}

fn class<'a>(text: &'a str, ours: &mut String) -> Result<&'a str, String> {
    let mut rest = text.strip_prefix('^').unwrap_or(text);
    *ours += if rest.len() < text.len() { "[^" } else { "[" };
    // A `-` makes a range only after a single character that does not end one.
    let (first, mut can_start_range, mut is_in_range) = (rest.len(), false, false);
    loop {
        let letter = rest.chars().next().ok_or("a [ is not closed")?;
        let (whole, mut is_single) = (rest, true);
        rest = &rest[letter.len_utf8()..];
        match (letter, whole.find(":]").filter(|_| whole.starts_with("[:"))) {
            (']', _) if whole.len() < first => {
                ours.push(']');
                return Ok(rest);
            }
            ('-', _) if can_start_range && !rest.starts_with(']') => {
                ours.push('-');
                (can_start_range, is_in_range) = (false, true);
                continue;
            }
            (_, Some(end @ 2..)) => {
                let names = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
                if !names.split(' ').any(|name| name == whole[2..end].trim_start_matches('^')) {
                    return Err(format!("there is no class {}", &whole[..end + 2]));
                }
                *ours += &whole[..end + 2];
                (rest, is_single) = (&whole[end + 2..], false);
            }
            ('\\', _) if rest.starts_with(['b', 'B']) => return Err(r"a class cannot have \b".into()),
            ('\\', _) => {
                (is_single, rest) = (!rest.starts_with(['d', 'D', 's', 'S', 'w', 'W', 'p', 'P']), escape(rest, ours)?)
            }
            _ => push_literal(ours, letter),
        }
        if is_in_range && !is_single {
            return Err("a range ends with a class".into());
        }
        (can_start_range, is_in_range) = (is_single && !is_in_range, false);
    }
}
