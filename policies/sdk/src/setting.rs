//! The types that a setting can have.

use std::time::Duration;

/// A type that an operator can write as one line of text.
pub trait SettingValue: Sized {
    /// The error says what was expected.
    fn parse(text: &str) -> Result<Self, String>;
}

#[doc(hidden)]
pub fn read_setting<T: SettingValue>(given: &[(String, String)], field: &str, default: &str) -> Result<T, String> {
    let name = || field.chars().map(|letter| if letter == '_' { '-' } else { letter });
    let text = given.iter().find(|(key, _)| key.chars().eq(name())).map_or(default, |(_, value)| value);
    T::parse(text).map_err(|expected| format!("{} is \"{text}\", but must be {expected}", String::from_iter(name())))
}

impl SettingValue for String {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }
}

/// Comma-separated.
impl SettingValue for Vec<String> {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect())
    }
}

impl SettingValue for bool {
    fn parse(text: &str) -> Result<Self, String> {
        text.trim().to_ascii_lowercase().parse().map_err(|_| "true or false".into())
    }
}

impl SettingValue for Duration {
    fn parse(text: &str) -> Result<Self, String> {
        // To humantime, `5M` is five months. Nobody who writes it here means that.
        let lower_case = !text.bytes().any(|byte| byte.is_ascii_uppercase());
        let parsed = humantime::parse_duration(text.trim()).ok().filter(|_| lower_case);
        parsed.ok_or_else(|| "a duration with a lower-case unit, such as 300s, 5m or 1h30m".into())
    }
}

macro_rules! whole_numbers {
    ($($number:ty),*) => {$(
        impl SettingValue for $number {
            fn parse(text: &str) -> Result<Self, String> {
                text.trim().parse().map_err(|_| format!("a whole number from {} to {}", Self::MIN, Self::MAX))
            }
        }
    )*};
}

whole_numbers!(i32, i64, u32, u64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_need_an_unmistakable_unit() {
        for text in ["300s", "5m", " 5m ", "4m60s", "300000ms"] {
            assert_eq!(Duration::parse(text), Ok(Duration::from_secs(300)), "{text}");
        }
        for text in ["300", "5M", "-5m", "soon", ""] {
            assert!(Duration::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn booleans_and_lists_forgive_case_and_spaces() {
        assert_eq!(bool::parse("False"), Ok(false));
        assert!(bool::parse("maybe").is_err());
        assert_eq!(Vec::parse(" a/, b ,"), Ok(vec!["a/".to_owned(), "b".to_owned()]));
    }
}
