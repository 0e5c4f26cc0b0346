//! Decisions made away from a cluster: case files, single inputs, and recorded decisions made again.

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::facts::Snapshot;
use crate::readable::{self, As, Time};
use crate::yaml::SettingsOutline;
use crate::{Call, Decision, Effects, Instant, Kind, Module, NodeFacts, Record, Revision, Settings, with_decision};

pub use crate::readable::DEFAULT_NOW;

/// An error says why the input cannot be used.
type Decided = Result<Call<Value>, String>;

/// Calls the policy `times` times; returns the last call, with the mean duration. `input` and `facts` are as in a case.
pub fn evaluate(revision: &Revision, now: Instant, input: &[u8], facts: &[NodeFacts], times: NonZeroU32) -> Decided {
    with_decision!(revision.kind, D => {
        let input = readable::at(now, || crate::yaml::read::<Option<D>>(input))?.ok_or("it is empty")?;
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

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File<C> {
    version: Option<u32>,
    /// Needed only for a module with several kinds.
    kind: Option<Kind>,
    cases: Option<Vec<C>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case<I, A, F, S> {
    name: String,
    #[serde(default, with = "As::<Option<Time>>")]
    now: Option<Instant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings: Option<S>,
    input: Option<I>,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    facts: Vec<F>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expect: Option<A>,
    /// Expects the call to fail, or the settings to be refused, with a message that contains this text.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// A case as it is written, before its kind is known.
type Outline = Case<IgnoredAny, Value, IgnoredAny, SettingsOutline>;
type Typed<D> = AtItsTime<Case<D, <D as Decision>::Answer, NodeFacts, CaseSettings>>;

/// How one case went. `expected` and `actual` are an answer, or `{"error": message}`.
#[derive(Serialize)]
pub struct CaseResult {
    pub name: String,
    pub passed: bool,
    pub expected: Value,
    pub actual: Value,
    pub microseconds: u128,
    pub fuel: u64,
    pub printed: String,
}

#[derive(Clone, Default)]
pub struct Options {
    /// The kind of a file that has no `kind:`.
    pub kind: Option<Kind>,
    /// Settings for every case. A case's own settings override these.
    pub settings: Settings,
    /// Only the cases whose name contains this are run.
    pub name: String,
}

/// An error says why a file cannot be used.
type Results = Result<Vec<CaseResult>, String>;

pub fn run(module: &Arc<Module>, text: &[u8], options: &Options) -> Results {
    crate::yaml::refuse_tags(text)?;
    // The file is parsed twice: here for the kind and each case's time and written fields, then with the kind's types.
    let outline =
        crate::yaml::read::<Option<File<Outline>>>(text)?.filter(|file| file.cases.iter().flatten().count() > 0);
    let Some(File { version, kind, cases: Some(outlines) }) = outline else {
        return Err("it has no cases; list them under `cases:`".into());
    };
    if let Some(other) = version.filter(|version| *version != VERSION) {
        return Err(format!("it has format version {other}, and this reeve reads {VERSION}; upgrade reeve"));
    }
    let kind = match (kind.or(options.kind), &module.kinds()[..]) {
        (Some(kind), _) | (None, &[kind]) => kind,
        (None, several) => return Err(format!("add a line `kind:` with one of {}", Kind::list(several))),
    };
    module.decision(kind).map_err(|error| format!("the module does not fit: {error}"))?;
    with_decision!(kind, D => run_as::<D>(module, text, &outlines, options))
}

fn run_as<D: Decision>(module: &Arc<Module>, text: &[u8], outlines: &[Outline], options: &Options) -> Results {
    let now = |time: Option<Instant>| time.unwrap_or(DEFAULT_NOW);
    UPCOMING.set(outlines.iter().rev().map(|case| (now(case.now), case.settings.clone())).collect());
    let file: File<Typed<D>> = crate::yaml::read(text)?;

    let run_case = |(AtItsTime(case), outline): (Typed<D>, &Outline)| {
        let expected = match (case.expect.zip(outline.expect.as_ref()), &case.error) {
            (Some((_, written)), None) if *written == json!({}) => Err("expects nothing; name a field of the answer"),
            (Some((answer, written)), None) => Ok(only_written(json!(answer), written)),
            (None, Some(part)) => Ok(json!({"error": part})),
            _ => Err("needs either `expect` or `error`"),
        };
        let in_the_case = |flaw: &str| format!("the case {:?} {flaw}", case.name);
        let expected = expected.map_err(in_the_case)?;
        let input = case.input.unwrap_or_else(|| readable::at(now(outline.now), D::default));
        let facts = Snapshot::of_case(&case.facts, &Vec::from_iter(input.nodes())).map_err(|why| in_the_case(&why))?;
        let settings =
            options.settings.clone().into_iter().chain(case.settings.into_iter().flat_map(|own| own.0)).collect();
        let revision = Revision::new(module.clone(), D::KIND, settings).map_err(|refusal| refusal.to_string());
        let call = revision.map(|revision| decide(&revision, now(outline.now), &input, &facts));
        let cost = call.as_ref().map(|call| (call.took.as_micros(), call.fuel, call.printed.clone()));
        let (microseconds, fuel, printed) = cost.unwrap_or_default();
        let answer = call.and_then(|call| call.answer.map_err(|error| error.to_string()));
        let passed = match (&answer, &case.error) {
            (Ok(answer), None) => matches(&expected, answer),
            (Err(message), Some(part)) => message.contains(part),
            _ => false,
        };
        let actual = answer.unwrap_or_else(|message| json!({"error": message}));
        Ok(CaseResult { name: case.name, passed, expected, actual, microseconds, fuel, printed })
    };
    let cases = file.cases.into_iter().flatten().zip(outlines);
    cases.filter(|(_, outline)| outline.name.contains(&options.name)).map(run_case).collect()
}

thread_local! {
    /// The time and the settings of each case that is still to be read, last first.
    static UPCOMING: RefCell<Vec<(Instant, Option<SettingsOutline>)>> = const { RefCell::new(Vec::new()) };
}

/// A case whose relative times count from its own `now`, even if `now` is the case's last field.
struct AtItsTime<C>(C);

impl<'de, C: Deserialize<'de>> Deserialize<'de> for AtItsTime<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let now = UPCOMING.with_borrow(|cases| cases.last().map_or(DEFAULT_NOW, |(now, _)| *now));
        let case = readable::at(now, || C::deserialize(deserializer));
        UPCOMING.with_borrow_mut(Vec::pop);
        case.map(Self)
    }
}

struct CaseSettings(Settings);

impl<'de> Deserialize<'de> for CaseSettings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let outline = UPCOMING.with_borrow_mut(|cases| cases.last_mut()?.1.take());
        deserializer.deserialize_map(outline.unwrap_or_default()).map(Self)
    }
}

/// Returns a case file that expects each recorded answer again. The records must be of `kind`.
pub fn save(kind: Kind, records: Vec<Record>) -> Result<String, String> {
    let case = |record: Record| Case {
        name: format!("{} at {}", record.subject, readable::format_instant(record.now)),
        now: Some(record.now),
        settings: Some(record.settings).filter(|settings| !settings.is_empty()),
        input: Some(record.input),
        facts: record.facts,
        expect: record.answer,
        error: record.error,
    };
    let file = File { version: Some(VERSION), kind: Some(kind), cases: Some(records.into_iter().map(case).collect()) };
    crate::yaml::write(&file).map_err(|error| error.to_string())
}
