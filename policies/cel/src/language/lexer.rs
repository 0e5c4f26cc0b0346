//! From an expression's text to its tokens.

use super::{Flaw, Value, kept, kept_text};

/// The functions and types whose names have a dot.
const QUALIFIED: [&str; 17] = [
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "ip.isCanonical",
    "kubernetes.Quantity",
    "kubernetes.Semver",
    "kubernetes.URL",
    "lists.range",
    "net.CIDR",
    "net.IP",
    "optional.none",
    "optional.ofNonZeroValue",
    "optional.of",
    "optional.unwrap",
    "sets.contains",
    "sets.equivalent",
    "sets.intersects",
    "strings.quote",
];

#[derive(Clone, Copy)]
pub enum Token<'a> {
    /// Without a sign, since the lowest int has no positive twin.
    Int(u64),
    Literal(Value<'a>),
    Name(&'a str),
    /// A field between backticks.
    Quoted(&'a str),
    /// A sign of one character.
    Sign(u8),
    /// `==`, `!=`, `<=`, `>=`, `&&` or `||`, by its first character.
    Pair(u8),
    End,
}

pub struct Lexer<'a> {
    source: &'a str,
    /// Where the last token starts, and where it ends.
    pub start: usize,
    end: usize,
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, start: 0, end: 0 }
    }

    /// The last token as it is written.
    pub fn text(&self) -> &'a str {
        &self.source[self.start..self.end]
    }

    pub fn flaw<T>(&self, message: impl Into<String>) -> Result<T, Flaw> {
        Err(Flaw { at: self.start, message: message.into() })
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.end..]
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.end += self.rest().iter().take_while(|byte| is_skipped(**byte)).count();
    }

    pub fn next(&mut self) -> Result<Token<'a>, Flaw> {
        self.skip(|byte| byte.is_ascii_whitespace());
        while self.rest().starts_with(b"//") {
            self.skip(|byte| byte != b'\n');
            self.skip(|byte| byte.is_ascii_whitespace());
        }
        self.start = self.end;
        let (token, length) = match *self.rest() {
            [] => (Token::End, 0),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return self.number(),
            [b'"' | b'\'', ..] => return self.string(false, false),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => return self.name(),
            [b'`', ..] => return self.quoted(),
            [first @ (b'=' | b'!' | b'<' | b'>'), b'=', ..] | [first @ b'&', b'&', ..] | [first @ b'|', b'|', ..] => {
                (Token::Pair(first), 2)
            }
            [sign, ..] if sign.is_ascii_punctuation() => (Token::Sign(sign), 1),
            _ => return self.flaw(format!("unexpected {:?}", self.source[self.end..].chars().next().unwrap_or(' '))),
        };
        self.end += length;
        Ok(token)
    }

    fn name(&mut self) -> Result<Token<'a>, Flaw> {
        self.skip(is_in_name);
        match (self.text(), self.rest().first()) {
            ("r" | "R", Some(b'"' | b'\'')) => return self.string(true, false),
            ("b" | "B", Some(b'"' | b'\'')) => return self.string(false, true),
            ("br" | "bR" | "Br" | "BR", Some(b'"' | b'\'')) => return self.string(true, true),
            ("google" | "ip" | "kubernetes" | "lists" | "net" | "optional" | "sets" | "strings", Some(b'.')) => {
                let is_field = self.source[..self.start].trim_end_matches('?').ends_with('.');
                let is_next = |name: &&str| {
                    let after = self.source[self.start..].strip_prefix(*name);
                    !is_field && after.is_some_and(|after| !after.bytes().next().is_some_and(is_in_name))
                };
                self.end = QUALIFIED.into_iter().find(is_next).map_or(self.end, |name| self.start + name.len());
            }
            _ => {}
        }
        Ok(Token::Name(self.text()))
    }

    fn quoted(&mut self) -> Result<Token<'a>, Flaw> {
        self.end += 1;
        self.skip(|byte| is_in_name(byte) || b"./- ".contains(&byte));
        if !self.rest().starts_with(b"`") {
            return self.flaw("between backticks, a field may have letters, digits, spaces and _ . / -");
        }
        self.end += 1;
        Ok(Token::Quoted(self.text().trim_matches('`')))
    }

    fn number(&mut self) -> Result<Token<'a>, Flaw> {
        let (prefix, radix) = if self.rest().starts_with(b"0x") { (2, 16) } else { (0, 10) };
        self.end += prefix;
        self.skip(|byte| char::from(byte).is_digit(radix));
        let whole = self.end;
        if let (10, [b'.', b'0'..=b'9', ..]) = (radix, self.rest()) {
            self.end += 1;
            self.skip(|byte| byte.is_ascii_digit());
        }
        if let (10, [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..]) = (radix, self.rest())
        {
            self.end += 2;
            self.skip(|byte| byte.is_ascii_digit());
        }
        let token = if self.end > whole {
            self.text().parse().ok().filter(|it: &f64| it.is_finite()).map(|it| Token::Literal(Value::Double(it)))
        } else {
            let number = u64::from_str_radix(&self.text()[prefix..], radix).ok();
            let is_unsigned = matches!(self.rest(), [b'u' | b'U', ..]);
            self.end += usize::from(is_unsigned);
            number.map(|it| if is_unsigned { Token::Literal(Value::Uint(it)) } else { Token::Int(it) })
        };
        token.map_or_else(|| self.flaw(format!("{} is out of range", self.text())), Ok)
    }

    fn string(&mut self, is_raw: bool, is_bytes: bool) -> Result<Token<'a>, Flaw> {
        let quote = self.rest()[0];
        let closing = &self.rest()[..if self.rest().starts_with(&[quote; 3]) { 3 } else { 1 }];
        self.end += closing.len();
        let (first, mut has_escapes) = (self.end, false);
        loop {
            self.skip(|byte| byte != quote && !matches!(byte, b'\\' | b'\n' | b'\r'));
            match self.rest() {
                rest if rest.starts_with(closing) => break,
                [b'\\', _, ..] if !is_raw => (self.end, has_escapes) = (self.end + 2, true),
                [b'\n' | b'\r', ..] if closing.len() == 1 => return self.flaw("the string does not end on its line"),
                [] => return self.flaw("the string does not end"),
                _ => self.end += 1,
            }
        }
        let mut text = &self.source[first..self.end];
        self.end += closing.len();
        if closing.len() == 3 {
            text = kept_text(text.replace("\r\n", "\n"));
        }
        let bytes = if has_escapes { kept(self.unescaped(text, is_bytes)?) } else { text.as_bytes() };
        Ok(Token::Literal(match (is_bytes, has_escapes) {
            (true, _) => Value::Bytes(bytes),
            (_, true) => Value::String(str::from_utf8(bytes).unwrap_or_default()),
            _ => Value::String(text),
        }))
    }

    fn unescaped(&self, mut text: &str, is_bytes: bool) -> Result<Vec<u8>, Flaw> {
        let mut bytes = Vec::new();
        while let Some((plain, rest)) = text.split_once('\\') {
            bytes.extend(plain.bytes());
            let digits = |from, to, radix| {
                let digits = rest.get(from..to).filter(|digits: &&str| !digits.starts_with('+'))?;
                Some((u32::from_str_radix(digits, radix).ok()?, to))
            };
            let escape = match rest.chars().next().unwrap_or(' ') {
                'x' | 'X' => digits(1, 3, 16),
                'u' if !is_bytes => digits(1, 5, 16),
                'U' if !is_bytes => digits(1, 9, 16),
                '0'..='3' => digits(0, 3, 8),
                letter @ ('\\' | '?' | '"' | '\'' | '`') => Some((letter.into(), 1)),
                letter => "abtnvfr".find(letter).map(|position| (7 + position as u32, 1)),
            };
            let Some((letter, length)) = escape.and_then(|(code, length)| Some((char::from_u32(code)?, length))) else {
                let letter = rest.chars().next().unwrap_or(' ');
                return self
                    .flaw(format!("the string has a bad escape \\{letter}; for a backslash write \\\\, or r\"…\""));
            };
            match is_bytes {
                true => bytes.push(letter as u8),
                false => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
            }
            text = &rest[length..];
        }
        bytes.extend(text.bytes());
        Ok(bytes)
    }
}
