//! Decisions made away from a cluster: case files, single inputs, and recorded decisions made again.

mod compare;
mod file;

use std::num::NonZeroU32;

pub use file::{CaseResult, Options, run, run_with, save};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::facts::{NodeFacts, Snapshot};
use crate::kind::for_kind;
use crate::log::Record;
use crate::{Call, Decision, Effects, Instant, Revision, readable};

/// The time of a case or an input that names none: 2030-01-01T00:00:00Z.
pub const DEFAULT_NOW: Instant = readable::DEFAULT_NOW;

/// Reads YAML, and so JSON, as every file that users write is read. A scalar that is wanted as text keeps its
/// spelling, quoted or not.
pub fn read_yaml<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    // Enough for the largest file that `save` writes; the default is not.
    let budget = serde_saphyr::budget! { max_nodes: 1_000_000, max_events: 2_000_000 };
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true, budget: budget };
    serde_saphyr::from_slice_with_options(bytes, options)
        .map_err(|error| error.render_with_formatter(&serde_saphyr::UserMessageFormatter))
}

/// Decides `times` over, and returns the last call with the mean time. `input` is a document like the `input` of a
/// case; an error says why it cannot be read. All facts are empty.
pub fn evaluate(revision: &Revision, now: Instant, input: &[u8], times: NonZeroU32) -> Result<Call<Value>, String> {
    evaluate_with(revision, now, input, &[], times)
}

/// Like [`evaluate`], with the `facts` of a case.
pub fn evaluate_with(
    revision: &Revision,
    now: Instant,
    input: &[u8],
    facts: &[NodeFacts],
    times: NonZeroU32,
) -> Result<Call<Value>, String> {
    fn typed<D: Decision>(
        revision: &Revision,
        now: Instant,
        input: &[u8],
        facts: &[NodeFacts],
        times: u32,
    ) -> Result<Call<Value>, String> {
        let input = readable::at(now, || read_yaml::<Option<D>>(input))?.ok_or("it is empty")?;
        let facts = Snapshot::of_case(facts, &Vec::from_iter(input.nodes())).map_err(|flaw| format!("it {flaw}"))?;
        let started = std::time::Instant::now();
        (1..times).for_each(|_| drop(revision.decide_with(now, &input, &facts)));
        let (earlier, last) = (started.elapsed(), decide(revision, now, &input, &facts));
        Ok(Call { took: (earlier + last.took) / times, ..last })
    }
    for_kind!(revision.kind(), typed(revision, now, input, facts, times.get()))
}

/// Makes a recorded decision again, at its recorded time and with its recorded facts.
pub fn replay(revision: &Revision, record: &Record) -> Result<Call<Value>, String> {
    fn typed<D: Decision>(revision: &Revision, record: &Record) -> Result<Call<Value>, String> {
        let input = D::deserialize(&record.input).map_err(|error| format!("its input is unreadable: {error}"))?;
        Ok(decide(revision, record.now, &input, &record.facts.iter().cloned().collect()))
    }
    for_kind!(revision.kind(), typed(revision, record))
}

/// What would follow from `answer`, or from none, for the input of `record`.
pub fn effects(record: &Record, answer: Option<&Value>) -> Result<Effects, String> {
    fn typed<D: Decision>(record: &Record, answer: Option<&Value>) -> serde_json::Result<Effects> {
        Ok(D::deserialize(&record.input)?.effects(answer.map(D::Answer::deserialize).transpose()?.as_ref()))
    }
    for_kind!(record.kind, typed(record, answer)).map_err(|error| format!("it is unreadable: {error}"))
}

fn decide<D: Decision>(revision: &Revision, now: Instant, input: &D, facts: &Snapshot) -> Call<Value> {
    let Call { answer, fuel, took, printed, facts } = revision.decide_with(now, input, facts);
    Call { answer: answer.map(|answer| serde_json::json!(answer)), fuel, took, printed, facts }
}
