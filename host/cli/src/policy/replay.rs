//! `reeve policy replay`.

mod tally;

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail, ensure};
use clap::Args;
use reeve_engine::{CallError, Kind, Record, Revision, Settings, cases, format_instant};
use serde_json::{Value, json};

use super::module::{Choices, HELP, ModuleArg};
use crate::flags::Global;
use crate::input::{self, MAX_FILE};
use crate::output::{count, refused, remark};
use tally::{Difference, Tally};

/// How much of the log `--save-cases` keeps. Records grow as YAML, and `test` reads at most [`MAX_FILE`].
const SAVED_BYTES: usize = MAX_FILE / 8;
const REVISIONS_KEPT: usize = 16;

#[derive(Args)]
pub struct ReplayFlags {
    #[arg(help = HELP)]
    module: ModuleArg,
    /// A decision log; `-` is standard input. Its settings are used where the module has them and --set does not
    log: PathBuf,
    #[command(flatten)]
    choices: Choices,
    /// Compare what would be written, and not the answers
    #[arg(long)]
    effects: bool,
    /// Write the recorded decisions, or the last 2 MiB of them, to a new case file
    #[arg(long, value_name = "FILE")]
    save_cases: Option<PathBuf>,
}

impl ReplayFlags {
    pub fn run(self, global: &Global) -> Result<()> {
        let loaded = self.module.load(&global.engine()?)?;
        let chosen = self.choices.revision(&self.module, &loaded)?;
        let (module, kind) = (&loaded.0, chosen.kind);
        let mut outcome = Tally::new(kind)?;
        let (mut revisions, mut saved, mut saved_bytes) = (HashMap::new(), VecDeque::new(), 0);
        each_record(&self.log, |line, bytes, record| {
            if record.kind != kind {
                return Ok(());
            }
            // A folder of settings is the whole policy, so no setting is taken from the log.
            let mut settings = if loaded.1.kind.is_some() { Settings::new() } else { record.settings.clone() };
            settings.retain(|name, _| module.description.settings.iter().any(|known| known.name == *name));
            settings.extend(chosen.settings.clone());
            if !revisions.contains_key(&settings) {
                // A log has one revision after the other.
                if revisions.len() == REVISIONS_KEPT {
                    revisions.clear();
                }
                revisions.insert(settings.clone(), Revision::new(module.clone(), kind, settings.clone())?);
            }
            let answer = cases::replay(&revisions[&settings], &record).map_err(Error::msg)?.answer;
            if matches!(&answer, Err(error @ CallError::MissingFact(_)) if record.error != Some(error.to_string())) {
                outcome.unrecorded += 1;
            } else {
                outcome.replayed += 1;
                self.compare(line, &record, answer.map_err(|error| error.to_string()), &mut outcome)?;
            }
            saved.push_back((bytes, record));
            saved_bytes += bytes;
            while saved_bytes > SAVED_BYTES && saved.len() > 1 {
                saved_bytes -= saved.pop_front().map_or(0, |(bytes, _)| bytes);
            }
            Ok(())
        })?;
        ensure!(outcome.replayed + outcome.unrecorded > 0, "{} has no {kind} decision", self.log.display());
        if let Some(file) = &self.save_cases {
            save_cases(file, kind, saved.into_iter().map(|(_, record)| record).collect())?;
        }
        outcome.show(global.output)?;
        match outcome {
            Tally { different: 1.., .. } if self.effects => Err(refused("the module would write differently")),
            Tally { different: 1.., .. } => Err(refused("the module answers differently")),
            Tally { unrecorded: 1.., .. } => Err(refused("the log lacks facts that the module reads; try `plan`")),
            _ => Ok(()),
        }
    }

    fn compare(&self, line: usize, record: &Record, answer: Result<Value, String>, tally: &mut Tally) -> Result<()> {
        let recorded = record.answer.clone().unwrap_or_else(|| json!({"error": record.error}));
        let replayed = answer.clone().unwrap_or_else(|error| json!({"error": error}));
        if recorded == replayed {
            return Ok(());
        }
        let effects = differing_effects(record, answer)?;
        let [recorded, replayed] = if self.effects { effects.clone() } else { [recorded, replayed] };
        let (subject, now) = (record.subject.clone(), format_instant(record.now));
        if recorded == replayed {
            Ok(())
        } else {
            tally.add(&Difference { line, subject, now, recorded, replayed }, &effects)
        }
    }
}

/// Writes the records as a case file. Fails if the file exists.
pub fn save_cases(file: &Path, kind: Kind, records: Vec<Record>) -> Result<()> {
    let (cases, has_settings) = (records.len(), records.iter().any(|record| !record.settings.is_empty()));
    let advice = "# The `settings` of a case win over those of a folder. Delete them to test the folder's.\n";
    let text =
        String::from(if has_settings { advice } else { "" }) + &cases::save(kind, records).map_err(Error::msg)?;
    let written = std::fs::File::create_new(file).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot make {}", file.display()))?;
    remark(&format!("Saved {} in {}", count(cases, "case"), file.display()));
    Ok(())
}

/// The effects that only the recorded answer has, and only the new answer. Any two failures count as equal.
fn differing_effects(record: &Record, replayed: Result<Value, String>) -> Result<[Value; 2]> {
    let effects = |answer| cases::effects(record, answer).map_err(Error::msg);
    let (mut before, mut after) = (effects(record.answer.as_ref())?, effects(replayed.as_ref().ok())?);
    before.retain(|what, state| after.get(what) != Some(state) || after.remove(what).is_none());
    if record.answer.is_some() != replayed.is_ok() {
        before.extend(record.error.clone().map(|error| ("error".into(), error)));
        after.extend(replayed.err().map(|error| ("error".into(), error)));
    }
    Ok([json!(before), json!(after)])
}

/// `visit` gets each line's number, length and record.
fn each_record(log: &Path, mut visit: impl FnMut(usize, usize, Record) -> Result<()>) -> Result<()> {
    let (mut reader, mut line) = (input::open(log)?, Vec::new());
    for number in 1.. {
        let place = || format!("{}, line {number}", log.display());
        line.clear();
        if reader.by_ref().take(MAX_FILE as u64 + 1).read_until(b'\n', &mut line).with_context(place)? == 0 {
            break;
        }
        ensure!(line.len() <= MAX_FILE, "{}: it is longer than the limit of {} MiB", place(), MAX_FILE >> 20);
        match Record::parse(&line) {
            Ok(record) => visit(number, line.len(), record).with_context(place)?,
            Err(_) if line.trim_ascii().is_empty() => {}
            // A running host may be halfway through writing the last line.
            Err(_) if number > 1 && !line.ends_with(b"\n") => {
                remark(&format!("{} is unfinished, and is left out", place()))
            }
            Err(cause) => bail!("{}: {cause}", place()),
        }
    }
    Ok(())
}
