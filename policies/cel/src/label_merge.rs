//! `copy` and `add`.

use reeve_policy::label_merge::Change;
use reeve_policy::{Context, Lookup, Node, Pairs, label_value, nanos};

use crate::Settings;
use crate::language::{Error, Expression, Form, Record, Value, evaluate, fail};
use crate::program::{Program, Samples};
use crate::rule::{Rule, as_text};
use crate::variables::{self, Facts, HOST, SAMPLE, list, pairs, sample, text};

fn variables<'a>(
    context: &'a Context,
    node: &'a Node,
    cnr: &'a Pairs,
    copied: &'a [String],
    facts: Facts,
) -> Record<'a> {
    variables::common(context, node, facts)
        .with("cnr_labels", || pairs(cnr))
        .with("copied", move || list(copied, |key| text(key)))
        .with_fact("cnr", &["cnr"], move || variables::cnr(node, facts))
}

fn with_label<'a>(variables: Record<'a>, key: &'a str, value: &'a str) -> Record<'a> {
    variables.with("key", || text(key)).with("value", || text(value))
}

pub fn samples<'a>() -> Samples<'a> {
    let variables = variables(sample(), sample(), sample(), variables::one().leak(), SAMPLE);
    vec![("copy", with_label(variables, "", "")), ("add", variables)]
}

pub fn merge(_: &Settings, context: &Context, node: &Node, cnr: &Pairs, copied: &[String]) -> Result<Change, String> {
    let program = Program::new(&context.settings, samples)?;
    let (copy, add) = (program.get("copy"), program.get("add"));
    let variables = variables(context, node, cnr, copied, HOST);
    let added = add.map(|add| added(add, program.scope(variables))).transpose()?.unwrap_or_default();
    let mut wanted = Vec::from_iter(added.iter().map(|(key, value)| (key, value)));
    for (key, value) in node.labels.iter().filter(|(key, _)| added.iter().all(|(other, _)| other != key)) {
        if copy.map_or(Ok(true), |copy| copy.bool(program.scope(with_label(variables, key, value))))? {
            wanted.push((key, value));
        }
    }
    wanted.sort();
    let remove =
        copied.iter().filter(|key| wanted.binary_search_by_key(key, |(key, _)| key).is_err()).cloned().collect();
    wanted.retain(|(key, value)| copied.binary_search(key).is_err() || cnr.value(key) != Some(value));
    let set = wanted.into_iter().map(|(key, value)| (key.clone(), value.clone())).collect();
    Ok(Change { set, remove, ask_again_after: program.when_time_passes(&["copy", "add"]).map(nanos) })
}

/// An entry that reads a key which its map lacks is left out, so that a node without an annotation just gets no label.
fn added<'a>(add: Rule<'a>, variables: Record<'a>) -> Result<Pairs, String> {
    let Form::Map(entries) = add.expression.form else {
        return labels(add.value(variables)?).map_err(|error| add.failure(error));
    };
    let mut added = Pairs::new();
    for entry in entries.chunks(1) {
        match evaluate(&Expression { form: Form::Map(entry), ..*add.expression }, variables).and_then(labels) {
            Ok(label) => added.extend(label),
            Err(Error::NoSuchKey(_)) => {}
            Err(error) => return Err(add.failure(error)),
        }
    }
    Ok(added)
}

/// It leaves out those that are null.
fn labels(map: Value<'_>) -> Result<Pairs, Error> {
    let Value::Map(map) = map else { return map.mismatch("a map") };
    let text = |value: Value<'_>| as_text(value).map_or_else(|| value.mismatch("a string, as from string(…)"), Ok);
    let valid = |value: String| match label_value(&value) == value {
        true => Ok(value),
        false => fail(format!("{value:?} is not a valid label value; labelValue(…) makes it one")),
    };
    let present = map.entries().filter(|(_, value)| *value != Value::Null);
    present.map(|(key, value)| Ok((text(key)?, valid(text(value)?)?))).collect()
}
