//! What a replay has found, in memory that does not grow with the log.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Seek, Write};

use anyhow::{Context, Result};
use reeve_engine::{Kind, one_line};
use serde::ser::{Error, SerializeSeq};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::output::{Format, count, print};

const DIFFERENCES_SHOWN: usize = 20;
const GROUPS_SHOWN: usize = 20;
const MAX_GROUPS: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Difference {
    pub line: usize,
    pub subject: String,
    pub now: String,
    pub recorded: Value,
    pub replayed: Value,
}

#[derive(Serialize)]
pub struct Tally {
    kind: Kind,
    pub replayed: usize,
    /// The decisions for which the module reads a fact that the log lacks.
    pub unrecorded: usize,
    #[serde(skip)]
    pub different: usize,
    /// For each change of an effect, in how many decisions.
    changes: BTreeMap<String, usize>,
    /// A line of JSON for each.
    #[serde(serialize_with = "from_lines")]
    differences: BufWriter<File>,
}

fn lines(mut file: &File) -> std::io::Result<impl Iterator<Item = Result<Difference>>> {
    file.rewind()?;
    Ok(BufReader::new(file).lines().map(|line| Ok(serde_json::from_str(&line?)?)))
}

fn from_lines<S: Serializer>(file: &BufWriter<File>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut sequence = serializer.serialize_seq(None)?;
    for difference in lines(file.get_ref()).map_err(Error::custom)? {
        sequence.serialize_element(&difference.map_err(Error::custom)?)?;
    }
    sequence.end()
}

impl Tally {
    pub fn new(kind: Kind) -> Result<Self> {
        let differences =
            BufWriter::new(tempfile::tempfile().context("the differences need a temporary file; set TMPDIR")?);
        Ok(Self { kind, replayed: 0, unrecorded: 0, different: 0, changes: BTreeMap::new(), differences })
    }

    /// `effects` are those that only the recorded answer has, and only the new answer.
    pub fn add(&mut self, difference: &Difference, [before, after]: &[Value; 2]) -> Result<()> {
        let only_after = after.as_object().into_iter().flatten().filter(|(what, _)| before.get(what).is_none());
        for (what, _) in before.as_object().into_iter().flatten().chain(only_after) {
            let [from, to] = [before, after].map(|side| side[what].as_str().unwrap_or("none"));
            let change = one_line(&format!("{what}: {from} → {to}"));
            let has_room = self.changes.len() < MAX_GROUPS || self.changes.contains_key(&change);
            *self.changes.entry(if has_room { change } else { "others".into() }).or_default() += 1;
        }
        self.different += 1;
        serde_json::to_writer(&mut self.differences, difference)?;
        Ok(writeln!(self.differences)?)
    }

    pub fn show(&mut self, format: Format) -> Result<()> {
        self.differences.flush()?;
        let mut out = UntilClosed(BufWriter::new(std::io::stdout()));
        match format {
            Format::Json => serde_json::to_writer_pretty(&mut out, self).map(|()| writeln!(out))??,
            Format::Yaml => serde_saphyr::to_io_writer(&mut out, self)?,
            Format::Table | Format::Junit => print(&self.describe()?)?,
        }
        Ok(out.flush()?)
    }

    fn describe(&self) -> Result<String> {
        let mut text = String::new();
        for difference in lines(self.differences.get_ref())?.take(DIFFERENCES_SHOWN) {
            let Difference { line, subject, now, recorded, replayed } = difference?;
            text += &format!(
                "line {line}: {} at {now}\n  recorded: {recorded}\n  replayed: {replayed}\n\n",
                one_line(&subject)
            );
        }
        if self.different > DIFFERENCES_SHOWN {
            text += &format!("And {} more; `-o json` lists them.\n\n", self.different - DIFFERENCES_SHOWN);
        }
        let mut changes = Vec::from_iter(&self.changes);
        changes.sort_by_key(|(_, decisions)| std::cmp::Reverse(**decisions));
        text += if changes.is_empty() { "" } else { "Changes:\n" };
        text.extend(
            changes
                .iter()
                .take(GROUPS_SHOWN)
                .map(|(change, it)| format!("  {change}, in {}\n", count(**it, "decision"))),
        );
        let [replayed, different] = [count(self.replayed, "decision"), count(self.different, "difference")];
        text += &format!("Replayed {replayed} of {}: {different}.", self.kind);
        if self.unrecorded > 0 {
            text += &format!(" For {} more, the module reads a fact that was not recorded.", self.unrecorded);
        }
        Ok(text)
    }
}

/// A closed pipe, as after `| head`, is no error.
struct UntilClosed<W>(W);

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0
            .write(bytes)
            .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(bytes.len()) } else { Err(error) })
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush().or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
    }
}
