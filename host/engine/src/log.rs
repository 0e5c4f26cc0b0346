//! The decision log: one JSON line for each decision, with all that a replay needs.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::readable::{As, Time};
use crate::{Call, Decision, Instant, Kind, NodeFacts, Revision, Settings};

/// The version of a line's format.
const VERSION: u32 = 1;
const MAX_QUEUED: usize = 16 << 20;

/// One line of the log, with either an `answer` or an `error`.
#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub struct Record<I = Value, A = Value> {
    pub version: u32,
    pub kind: Kind,
    pub revision: String,
    pub subject: String,
    #[serde(with = "As::<Time>")]
    pub now: Instant,
    pub settings: Settings,
    pub input: I,
    /// The facts that the policy read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<NodeFacts>,
    pub answer: Option<A>,
    pub error: Option<String>,
    pub fuel: u64,
}

impl<'a, D: Decision> Record<&'a D, &'a D::Answer> {
    pub fn new(revision: &Revision, now: Instant, input: &'a D, call: &'a Call<D::Answer>) -> Self {
        Self {
            version: VERSION,
            kind: D::KIND,
            revision: revision.id.clone(),
            subject: input.subject(),
            now,
            settings: revision.settings.clone(),
            input,
            facts: call.facts.clone(),
            answer: call.answer.as_ref().ok(),
            error: call.answer.as_ref().err().map(ToString::to_string),
            fuel: call.fuel,
        }
    }
}

impl Record {
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let unreadable = |error| format!("it is not a recorded decision: {error}");
        match serde_json::from_slice::<Versioned>(line).map_err(unreadable)?.version {
            VERSION => serde_json::from_slice(line).map_err(unreadable),
            other => Err(format!("it has format version {other}, and this reeve reads {VERSION}; upgrade reeve")),
        }
    }
}

/// Queues lines for a writer thread, and drops new lines while the queue is full. Cheap to clone.
#[derive(Clone)]
pub struct DecisionLog {
    lines: mpsc::Sender<Vec<u8>>,
    queued_bytes: Arc<AtomicUsize>,
    dropped_lines: Arc<AtomicU64>,
}

impl DecisionLog {
    /// Appends to `path`. Before the file passes `max_size` bytes it is renamed to `path.1`, replacing that file.
    pub fn to_file(path: &Path, max_size: u64) -> io::Result<Self> {
        Self::to_writer(Rotating { file: open(path)?, path: path.into(), max_size })
    }

    /// Writes each line to `sink` with a single `write_all`.
    pub fn to_writer(mut sink: impl Write + Send + 'static) -> io::Result<Self> {
        let (lines, queue) = mpsc::channel::<Vec<u8>>();
        let log = Self { lines, queued_bytes: Arc::default(), dropped_lines: Arc::default() };
        let Self { queued_bytes, dropped_lines, .. } = log.clone();
        std::thread::Builder::new().name("decision-log".into()).spawn(move || {
            for line in queue {
                if let Err(error) = sink.write_all(&line)
                    && dropped_lines.fetch_add(1, Relaxed).is_multiple_of(1000)
                {
                    tracing::warn!(%error, "the decision log is losing lines");
                }
                queued_bytes.fetch_sub(line.len(), Relaxed);
            }
        })?;
        Ok(log)
    }

    /// Lines lost to a slow or failing sink.
    pub fn dropped(&self) -> u64 {
        self.dropped_lines.load(Relaxed)
    }

    /// Waits, at most `patience`, for the lines recorded so far to be written.
    pub fn flush(&self, patience: Duration) {
        let started = std::time::Instant::now();
        while self.queued_bytes.load(Relaxed) > 0 && started.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub(crate) fn record(&self, record: &impl Serialize) {
        let queued = serde_json::to_vec(record).is_ok_and(|mut line| {
            line.push(b'\n');
            let reserve = |queued| Some(queued + line.len()).filter(|total| *total <= MAX_QUEUED);
            self.queued_bytes.fetch_update(Relaxed, Relaxed, reserve).is_ok() && self.lines.send(line).is_ok()
        });
        self.dropped_lines.fetch_add(u64::from(!queued), Relaxed);
    }
}

struct Rotating {
    file: File,
    path: PathBuf,
    max_size: u64,
}

fn open(path: &Path) -> io::Result<File> {
    // Annotations can hold what not every user of the machine should read.
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}

impl Write for Rotating {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut size = self.file.metadata()?.len();
        if size > 0 && size + line.len() as u64 > self.max_size {
            if self.path.exists() {
                std::fs::rename(&self.path, self.path.with_added_extension("1"))?;
            }
            (self.file, size) = (open(&self.path)?, 0);
        }
        // Half a line, left by a full disk, would spoil the next line too.
        self.file.write_all(line).inspect_err(|_| drop(self.file.set_len(size)))?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
