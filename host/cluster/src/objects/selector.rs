//! Label selectors, in kubectl's syntax.
//!
//! kube's `Selector` prints this syntax but cannot parse it, and lacks `<` and `>`.

use std::collections::BTreeMap;
use std::str::FromStr;

use reeve_engine::{Lookup, Pairs, syntax};
use serde::Deserialize;
use serde_with::{DeserializeFromStr, SerializeDisplay};

/// Such as `pool=batch,zone in (a,b),!spot`. The empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, SerializeDisplay, DeserializeFromStr, derive_more::Display)]
#[display("{text}")]
pub struct Selector {
    text: String,
    requirements: Vec<(String, Test)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Test {
    Exists(bool),
    Among(bool, Vec<String>),
    Compares(std::cmp::Ordering, i64),
}

impl Selector {
    pub fn matches(&self, labels: &Pairs) -> bool {
        self.requirements.iter().all(|(key, test)| match (test, labels.value(key)) {
            (Test::Exists(wanted), value) => value.is_some() == *wanted,
            (Test::Among(wanted, values), value) => values.iter().any(|each| Some(&**each) == value) == *wanted,
            (Test::Compares(order, bound), value) => {
                value.and_then(|value| value.parse::<i64>().ok()).is_some_and(|value| value.cmp(bound) == *order)
            }
        })
    }
}

/// A label selector, or a term of a node affinity, as an object has it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Term {
    #[serde(deserialize_with = "super::null_as_default")]
    pub match_labels: BTreeMap<String, String>,
    #[serde(deserialize_with = "super::null_as_default")]
    match_expressions: Vec<Expression>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Expression {
    key: String,
    operator: String,
    #[serde(deserialize_with = "super::null_as_default")]
    values: Vec<String>,
}

impl Term {
    /// The term in kubectl's syntax.
    pub fn text(&self) -> String {
        let expression = |Expression { key, operator, values }: &Expression| match &**operator {
            "Exists" => key.clone(),
            "DoesNotExist" => format!("!{key}"),
            "Gt" => format!("{key}>{}", values.concat()),
            "Lt" => format!("{key}<{}", values.concat()),
            other => format!("{key} {} ({})", other.to_lowercase(), values.join(",")),
        };
        let labels = self.match_labels.iter().map(|(key, value)| format!("{key}={value}"));
        Vec::from_iter(labels.chain(self.match_expressions.iter().map(expression))).join(",")
    }
}

fn requirement(text: &str) -> Option<(String, Test)> {
    if let Some(key) = text.strip_prefix('!') {
        return Some((key.trim().to_owned(), Test::Exists(false))).filter(|(key, _)| syntax::is_key(key));
    }
    let (key, rest) = text.split_at(text.find([' ', '\t', '=', '!', '<', '>']).unwrap_or(text.len()));
    let after = |operator: &str| rest.trim_start().strip_prefix(operator).map(str::trim);
    let among = |wanted, values: Vec<&str>| {
        let valid = values.iter().all(|value| syntax::is_label_value(value));
        valid.then(|| Test::Among(wanted, values.into_iter().map(String::from).collect()))
    };
    let listed = |wanted, list: &str| {
        among(wanted, list.strip_prefix('(')?.strip_suffix(')')?.split(',').map(str::trim).collect())
    };
    let compares = |order, bound: &str| Some(Test::Compares(order, bound.parse().ok()?));
    let test = (rest.is_empty().then_some(Test::Exists(true)))
        .or_else(|| among(true, vec![after("==").or(after("="))?]))
        .or_else(|| among(false, vec![after("!=")?]))
        .or_else(|| listed(true, after("in")?))
        .or_else(|| listed(false, after("notin")?))
        .or_else(|| compares(std::cmp::Ordering::Greater, after(">")?))
        .or_else(|| compares(std::cmp::Ordering::Less, after("<")?))?;
    syntax::is_key(key).then(|| (key.to_owned(), test))
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let mut in_list = false;
        let parts = text.split(|letter| {
            in_list = letter == '(' || in_list && letter != ')';
            letter == ',' && !in_list
        });
        let parse = |part: &str| {
            let forms = "KEY, !KEY, KEY=VALUE, KEY!=VALUE, KEY in (A,B) or KEY notin (A,B)";
            requirement(part.trim()).ok_or_else(|| format!("{part:?} is not part of a label selector; write {forms}"))
        };
        let requirements = parts.filter(|_| !text.is_empty()).map(parse).collect::<Result<_, _>>()?;
        Ok(Self { text: text.into(), requirements })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use reeve_engine::pairs;

    use super::*;

    #[test]
    fn each_form_selects_as_kubectls_does() {
        let matches = |text: &str| text.parse::<Selector>().unwrap().matches(&pairs([("a", "1"), ("b", "")]));
        for text in ["", "a", "!c", "a=1", "a == 1", "b=", "c!=1", "a in (1, 2),b", "c notin (1)", "a>0", "a<2"] {
            assert!(matches(text), "{text}");
        }
        for text in ["c", "!a", "a=2", "c=", "a!=1", "a notin (1,2)", "a,c", "b>0"] {
            assert!(!matches(text), "{text}");
        }
        for text in ["a=(", "a in 1", "a b", ",", "a,", "=1", "!a=1", "a=1&b", "a>x"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_term_of_an_object_is_written_in_that_syntax() {
        let tests = [("In", "1"), ("NotIn", "2"), ("Gt", "0"), ("Lt", "2"), ("Exists", ""), ("DoesNotExist", "")];
        let tests =
            tests.map(|(operator, value)| serde_json::json!({"key": "a", "operator": operator, "values": [value]}));
        let term: Term =
            serde_json::from_value(serde_json::json!({"matchLabels": {"b": ""}, "matchExpressions": tests})).unwrap();
        assert_eq!(term.text(), "b=,a in (1),a notin (2),a>0,a<2,a,!a");
        assert_eq!(term.text().parse::<Selector>().unwrap().requirements.len(), 7);
    }

    const NEARLY_RIGHT: &str =
        r"(!?[ab]|[ab] ?(=|==|!=|<|>) ?[1x]?|[ab] (in|notin) \(x(, ?y)?\))(, ?[ab]( in \(x\))?)?";
    const ANY_TOKENS: &str = r"([ab1é/.]|,| |\(|\)|=|!|<|>| in| notin){0,9}";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_parses_is_stored_and_read_back_the_same(text in prop_oneof![NEARLY_RIGHT, ANY_TOKENS]) {
            match text.parse::<Selector>() {
                Ok(selector) => prop_assert_eq!(serde_json::from_value::<Selector>(serde_json::json!(selector))?, selector),
                Err(why) => prop_assert!(why.contains("is not part of a label selector")),
            }
        }

        #[test]
        fn a_requirement_and_its_opposite_split_all_labels_and_commas_mean_and(
            labels in btree_map("[a-c]", "[xy]?", 0..3), parts in vec(("[a-c]", "[xy]?", 0..3_usize), 1..4), junk in "\\PC*",
        ) {
            let matches = |text: &str| text.parse::<Selector>().unwrap().matches(&pairs(labels.clone()));
            let mut all = Vec::new();
            for (key, value, form) in parts {
                let forms = [["K", "!K"], ["K=V", "K != V"], ["K in (V,z)", "K notin (V, z)"]];
                let [one, opposite] = forms[form].map(|form| form.replace('K', &key).replace('V', &value));
                prop_assert_ne!(matches(&one), matches(&opposite));
                all.push(one);
            }
            prop_assert_eq!(matches(&all.join(",")), all.iter().all(|part| matches(part)));
            prop_assert!(junk.parse::<Selector>().map_or(true, |selector| selector.to_string() == junk.trim()));
        }
    }
}
