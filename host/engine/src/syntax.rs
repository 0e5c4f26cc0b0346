//! Checks and parsers for names, labels, durations and quantities, and the cleaning of untrusted text.

use std::time::Duration;

/// A DNS subdomain, as RFC 1123 has it: the name of most objects.
pub fn is_subdomain(text: &str) -> bool {
    let is_edge = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    text.len() <= 253 && text.split('.').all(|part| is_word(part, is_edge, b"-"))
}

/// The key of a label, an annotation or a taint: `name` or `prefix/name`.
pub fn is_key(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_subdomain) && !name.is_empty() && is_label_value(name)
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || text.len() <= 63 && is_word(text, |byte| byte.is_ascii_alphanumeric(), b"-_.")
}

fn is_word(text: &str, is_edge: impl Fn(u8) -> bool, inner: &[u8]) -> bool {
    let edges = [text.bytes().next(), text.bytes().next_back()];
    edges.iter().all(|edge| edge.is_some_and(&is_edge))
        && text.bytes().all(|byte| is_edge(byte) || inner.contains(&byte))
}

/// Reads `300s`, `5m`, `1.5h` or `1h30m`.
pub fn duration(text: &str) -> Result<Duration, String> {
    // To humantime, `5M` is five months. Nobody who writes it here means that.
    let lower_case = !text.bytes().any(|byte| byte.is_ascii_uppercase());
    let parsed = humantime::parse_duration(text).ok().filter(|_| lower_case);
    parsed.ok_or_else(|| "expected a duration with a lower-case unit, such as 300s, 5m or 1h30m".into())
}

/// Reads a Kubernetes quantity, such as `500m`, `16k` or `1.5Gi`, in cores, bytes or pieces.
pub fn quantity(text: &str) -> Option<f64> {
    let (number, suffix) = text.split_at(text.find(|letter: char| letter.is_ascii_alphabetic()).unwrap_or(text.len()));
    let power = |letters: &str, letter: u8| Some(letters.find(char::from(letter))? as i32 + 1);
    // Rounded only once, so that 4.1M and 4100k are the same number.
    let scaled = |exponent: i32| format!("{number}e{exponent}").parse::<f64>().ok();
    let amount = match *suffix.as_bytes() {
        [letter @ (b'm' | b'u' | b'n')] => scaled(-3 * power("mun", letter)?)?,
        [letter] => scaled(3 * power("kMGTPE", letter)?)?,
        [letter, b'i'] => number.parse::<f64>().ok()? * 1024_f64.powi(power("KMGTPE", letter)?),
        _ => text.parse().ok()?,
    };
    amount.is_finite().then_some(amount)
}

/// Makes a policy's or a user's text safe for a log line, an Event or a terminal: one line of at most 500 characters.
pub fn one_line(text: &str) -> String {
    let mut letters = text.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let mut line: String = letters.by_ref().take(500).collect();
    line.extend(letters.next().map(|_| '…'));
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_follow_the_rules_for_qualified_names() {
        let longest = format!("{}/{}", "a".repeat(253), "B".repeat(63));
        for key in ["gpu", "hami.io/mutex.lock", "4pd.io/A_b-c.d", &longest] {
            assert!(is_key(key), "{key}");
        }
        for key in ["", "/a", "a/", "a/b/c", "A.io/b", "-a", "a b", "a..b/c", "é", &format!("{longest}B")] {
            assert!(!is_key(key), "{key}");
        }
    }

    #[test]
    fn quantities_are_read_in_every_form_that_the_api_server_writes() {
        let forms = [("4", 4.0), ("16k", 16e3), ("1.5Ki", 1536.0), ("1Mi", 1_048_576.0), ("12e3", 12e3), ("1E", 1e18)];
        for (text, amount) in forms.into_iter().chain([("300m", 0.3), ("5n", 5e-9), ("-1M", -1e6)]) {
            assert_eq!(quantity(text), Some(amount), "{text}");
        }
        for text in ["", "4x", "k", "4GiB", "4K", "inf", "1e999"] {
            assert_eq!(quantity(text), None, "{text}");
        }
    }

    #[test]
    fn one_line_drops_control_characters_and_is_bounded() {
        assert_eq!(one_line("a\nb\x1b[2J\n"), "a b [2J");
        assert_eq!(one_line(&"é".repeat(501)).chars().count(), 501);
    }
}
