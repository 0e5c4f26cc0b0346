//! The settings `variables` and `rules`, which are lists of named items.

use crate::language::{Map, Record, Value, kept_text};
use crate::rule::Rule;

const MAX_ITEMS: usize = 256;

pub struct Item<'a> {
    pub name: &'a str,
    /// Such as `rule big-gpus`.
    pub place: &'a str,
    fields: Map<'a>,
}

/// Reads a list of `noun`s, each of which may have the fields `known`. The host passes a list as JSON, which is CEL too.
pub fn read<'a>(noun: &str, text: &'a str, known: &[&str]) -> Result<Vec<Item<'a>>, String> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let no_list =
        || format!("{noun}s must be a list whose items have name, {}. With --set, write it as JSON", known.join(", "));
    let list =
        crate::language::parse(text).ok().and_then(|list| crate::language::evaluate(list, Record::default()).ok());
    let Some(Value::List(list)) = list else { return Err(no_list()) };
    if list.len() > MAX_ITEMS {
        return Err(format!("there are {} {noun}s, past the limit of {MAX_ITEMS}", list.len()));
    }
    let mut items = Vec::<Item<'a>>::new();
    for (number, item) in (1..).zip(list) {
        let Value::Map(fields) = *item else { return Err(no_list()) };
        let name = fields.get(&"name".into()).filter(|name| *name != Value::Null && *name != "".into());
        let name = as_written(name.ok_or_else(|| format!("{noun} {number} has no name"))?);
        let is_known = |key: &Value<'a>| {
            *key == "name".into() || known.iter().any(|it| matches!(key, Value::String(key) if key == it))
        };
        if let Some((key, _)) = fields.entries().find(|(key, _)| !is_known(key)) {
            return Err(format!("{noun} {name}: unknown field `{key}`; there are name, {}", known.join(", ")));
        }
        if items.iter().any(|other| other.name == name) {
            return Err(format!("two {noun}s are named {name}"));
        }
        items.push(Item { name, place: [noun, name].join(" ").leak(), fields });
    }
    Ok(items)
}

/// YAML reads `allow: false` as a boolean, and `score: 5` as a number.
fn as_written(value: Value<'_>) -> &str {
    match value {
        Value::String(text) => text,
        Value::Double(number) => kept_text(format!("{number:?}")),
        _ => kept_text(value.to_string()),
    }
}

impl<'a> Item<'a> {
    pub fn text(&self, field: &'a str) -> Result<Option<&'a str>, String> {
        match self.fields.get(&field.into()) {
            Some(Value::Null | Value::String("")) => Err(format!("{}: {field} is empty", self.place)),
            Some(Value::List(_) | Value::Map(_)) => {
                Err(format!("{}: {field} must be text; put it in quotes", self.place))
            }
            value => Ok(value.map(as_written)),
        }
    }

    pub fn rule(&self, field: &'a str) -> Result<Option<Rule<'a>>, String> {
        self.text(field)?.map(|source| Rule::parse([self.place, field].join(": ").leak(), source)).transpose()
    }
}
