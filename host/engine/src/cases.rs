//! Decisions made away from a cluster: case files, single inputs, and replays of recorded decisions.

mod file;

use std::num::NonZeroU32;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::facts::Snapshot;
use crate::{Call, Decision, Effects, Instant, NodeFacts, Record, Revision, readable, with_decision};

pub use file::{CaseResult, Options, run, save};

pub use crate::readable::DEFAULT_NOW;

/// An error says why the input cannot be used.
type Decided = Result<Call<Value>, String>;

/// Reads a user's YAML or JSON file. A scalar that is read into a string keeps its spelling, quoted or not.
pub fn read_yaml<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    // Enough for the largest file that `save` writes; the default is not.
    let budget = serde_saphyr::budget! { max_nodes: 1_000_000, max_events: 2_000_000 };
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true, budget: budget };
    serde_saphyr::from_slice_with_options(bytes, options)
        .map_err(|error| error.render_with_formatter(&serde_saphyr::UserMessageFormatter))
}

/// Calls the policy `times` times; returns the last call, with the mean duration. `input` and `facts` are as in a case.
pub fn evaluate(revision: &Revision, now: Instant, input: &[u8], facts: &[NodeFacts], times: NonZeroU32) -> Decided {
    with_decision!(revision.kind, D => {
        let input = readable::at(now, || read_yaml::<Option<D>>(input))?.ok_or("it is empty")?;
        let facts = Snapshot::of_case(facts, &Vec::from_iter(input.nodes())).map_err(|flaw| format!("it {flaw}"))?;
        let started = std::time::Instant::now();
        (1..times.get()).for_each(|_| drop(revision.decide(now, &input, &facts)));
        let (earlier, last) = (started.elapsed(), decide(revision, now, &input, &facts));
        Ok(Call { took: (earlier + last.took) / times.get(), ..last })
    })
}

/// Makes a recorded decision again, at its recorded time and with its recorded facts.
pub fn replay(revision: &Revision, record: &Record) -> Decided {
    with_decision!(revision.kind, D => {
        let input = D::deserialize(&record.input).map_err(|error| format!("its input is unreadable: {error}"))?;
        Ok(decide(revision, record.now, &input, &record.facts.iter().cloned().collect()))
    })
}

/// The [`Decision::effects`] of `answer` for the input of `record`.
pub fn effects(record: &Record, answer: Option<&Value>) -> Result<Effects, String> {
    fn typed<D: Decision>(record: &Record, answer: Option<&Value>) -> serde_json::Result<Effects> {
        Ok(D::deserialize(&record.input)?.effects(answer.map(D::Answer::deserialize).transpose()?.as_ref()))
    }
    with_decision!(record.kind, D => typed::<D>(record, answer)).map_err(|error| format!("it is unreadable: {error}"))
}

fn decide<D: Decision>(revision: &Revision, now: Instant, input: &D, facts: &Snapshot) -> Call<Value> {
    let Call { answer, fuel, took, printed, facts } = revision.decide(now, input, facts);
    Call { answer: answer.map(|answer| serde_json::json!(answer)), fuel, took, printed, facts }
}

/// Fields of free text. A case matches them by substring.
const WORDS: [&str; 5] = ["expire", "refused", "warn", "evict", "reason"];
/// The field that holds a map of labels. Its keys are data, so a case must match the whole map.
const LABELS: &str = "set";

/// Drops from `complete` the fields that were filled in by default, and so are not in `written`.
fn only_written(complete: Value, written: &Value) -> Value {
    match complete {
        Value::Object(fields) => {
            let kept = fields.into_iter().filter_map(|(name, value)| {
                let written = written.get(&name)?;
                let value = if name == LABELS { value } else { only_written(value, written) };
                Some((name, value))
            });
            Value::Object(kept.collect())
        }
        Value::Array(items) => {
            items.into_iter().enumerate().map(|(at, item)| only_written(item, &written[at])).collect()
        }
        scalar => scalar,
    }
}

/// Whether an answer has all that a case expects of it.
fn matches(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => fields.iter().all(|(name, expected)| {
            actual.get(name).is_some_and(|actual| match (expected, actual) {
                (Value::String(part), Value::String(text)) if WORDS.contains(&name.as_str()) => text.contains(part),
                _ if name == LABELS => expected == actual,
                _ => matches(expected, actual),
            })
        }),
        (Value::Array(expected), Value::Array(actual)) => {
            expected.len() == actual.len() && expected.iter().zip(actual).all(|(one, other)| matches(one, other))
        }
        _ => expected == actual,
    }
}
