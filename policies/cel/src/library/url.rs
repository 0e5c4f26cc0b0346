//! URLs, as Go reads them. The crate `url` follows the browsers instead: it drops a default port, resolves `..`, and
//! refuses a path alone.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::language::Value::{self, Bool, String as Text};
use crate::language::{Error, Map, Outcome, fail, kept, kept_text};

pub const SIGNATURES: &str = "url(string)URL isURL(string)bool URL.getScheme()string URL.getHost()string \
    URL.getHostname()string URL.getPort()string URL.getEscapedPath()string URL.getQuery()map<string,list<string>>";

const ESCAPED_IN_A_PATH: AsciiSet = {
    let (mut escaped, mut plain) = (NON_ALPHANUMERIC.union(AsciiSet::EMPTY), b"-_.~$&+,/:;=@".as_slice());
    while let [first, rest @ ..] = plain {
        (escaped, plain) = (escaped.remove(*first), rest);
    }
    escaped
};

#[derive(Default, PartialEq)]
pub struct Url<'a> {
    scheme: &'a str,
    /// All that follows a scheme with no `/`, as in `mailto:`.
    opaque: &'a str,
    user: &'a str,
    /// With the port.
    host: &'a str,
    path: &'a str,
    query: Option<&'a str>,
    fragment: &'a str,
}

fn has_only(text: &str, signs: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
}

/// None if a `%` lacks its two digits.
fn decoded(text: &str) -> Option<Vec<u8>> {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    text.split('%').skip(1).all(is_escape).then(|| percent_decode_str(text).collect())
}

fn decoded_text(text: &str) -> Option<&'static str> {
    Some(kept_text(String::from_utf8_lossy(&decoded(text)?).into()))
}

fn split_port(host: &str) -> (&str, &str) {
    host.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or((host, ""))
}

fn host(text: &str) -> Option<&'static str> {
    let (name, _) = split_port(text);
    let is_valid = match name.strip_prefix('[') {
        Some(address) => address.strip_suffix(']')?.split("%25").next()?.parse::<Ipv6Addr>().is_ok(),
        None => name.len() < text.len() || !name.contains(':'),
    };
    let is_allowed = |escape: &str| escape.starts_with("25") || escape >= "8";
    let is_plain = has_only(&text.replace(|letter: char| !letter.is_ascii(), ""), "-_.~!$&'()*+,;=:[]<>\"%");
    decoded_text(text).filter(|_| is_valid && is_plain && text.split('%').skip(1).all(is_allowed))
}

impl<'a> Url<'a> {
    /// An absolute URL or an absolute path. A `#` has no meaning here.
    fn of_request(text: &'a str) -> Option<Self> {
        let is_scheme =
            |name: &str| name.starts_with(|letter: char| letter.is_ascii_alphabetic()) && has_only(name, "+-.");
        let (scheme, rest) = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (rest, query) = rest.split_once('?').map_or((rest, None), |(rest, query)| (rest, Some(query)));
        let mut url = Self { scheme: kept_text(scheme.to_ascii_lowercase()), path: rest, query, ..Self::default() };
        match rest.strip_prefix("//").filter(|_| !scheme.is_empty()) {
            _ if text.contains(|letter: char| letter.is_ascii_control()) => return None,
            Some(rest) => url.set_authority_and_path(rest)?,
            None if rest.starts_with('/') || text == "*" => {}
            None if scheme.is_empty() => return None,
            None => (url.opaque, url.path) = (rest, ""),
        }
        decoded(url.path).map(|_| url)
    }

    fn set_authority_and_path(&mut self, text: &'a str) -> Option<()> {
        let (authority, path) = text.split_at(text.find('/').unwrap_or(text.len()));
        let (user, name) = authority.rsplit_once('@').unwrap_or(("", authority));
        let user = decoded_text(user).filter(|_| has_only(user, "-._:~!$&'()*+,;=%@"))?;
        (self.user, self.host, self.path) = (user, host(name)?, path);
        Some(())
    }

    fn parse(text: &'a str) -> Option<Self> {
        Self::of_request(text)?;
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        let mut url = Self { fragment: decoded_text(fragment)?, ..Self::of_request(text)? };
        if let Some(rest) = url.path.strip_prefix("//").filter(|rest| url.scheme.is_empty() && !rest.starts_with('/')) {
            url.set_authority_and_path(rest)?;
        }
        if !has_only(url.path, "-_.~$&+,/:;=@!'()*[]%") {
            url.path = kept_text(percent_encode(&decoded(url.path)?, &ESCAPED_IN_A_PATH).to_string());
        }
        Some(url)
    }

    fn query(&self) -> Outcome<'a> {
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for pair in self.query.unwrap_or_default().split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')) {
            let pair = pair.replace('+', " ");
            let (key, value) = pair.split_once('=').unwrap_or((&pair, ""));
            if let Some((key, value)) = decoded_text(key).zip(decoded_text(value)) {
                values.entry(key).or_default().push(Text(value));
            }
        }
        Map::of(values.into_iter().map(|(key, values)| (Text(key), Value::list(values))).collect())
    }
}

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(match (name, arguments) {
        ("url", [Text(text)]) => match Url::parse(text) {
            Some(url) => Value::Url(kept(url)),
            None => return fail(format!("url: {text:?} is neither an absolute URL nor an absolute path")),
        },
        ("isURL", [Text(text)]) => Bool(Url::of_request(text).is_some()),
        ("getScheme", [Value::Url(url)]) => Text(url.scheme),
        ("getHost", [Value::Url(url)]) => Text(url.host),
        ("getHostname", [Value::Url(url)]) => {
            let (name, _) = split_port(url.host);
            Text(name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name))
        }
        ("getPort", [Value::Url(url)]) => Text(split_port(url.host).1),
        ("getEscapedPath", [Value::Url(url)]) => Text(url.path),
        ("getQuery", [Value::Url(url)]) => url.query()?,
        _ => return Err(Error::NoOverload),
    })
}
