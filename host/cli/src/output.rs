//! What a command ends with: its result on standard output, or one message and an exit code.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use reeve_cluster::Error;
use reeve_engine::{LoadError, one_line};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Yaml,
    Junit,
}

impl Format {
    /// Prints `value`. The table format prints the text that `for_people` makes of it.
    pub fn show<T: Serialize>(self, value: &T, for_people: impl FnOnce(&T) -> String) -> Result<()> {
        print(&match self {
            Self::Table | Self::Junit => for_people(value),
            Self::Json => serde_json::to_string_pretty(value)?,
            Self::Yaml => reeve_engine::yaml::write(value)?,
        })
    }

    /// Prints objects for kubectl: as a `List` in JSON, or else as YAML documents.
    pub fn show_objects(self, objects: &[serde_json::Value]) -> Result<()> {
        if self == Self::Json {
            return self
                .show(&serde_json::json!({"apiVersion": "v1", "kind": "List", "items": objects}), |_| String::new());
        }
        print(&objects.iter().map(reeve_engine::yaml::write).collect::<Result<Vec<_>, _>>()?.join("---\n"))
    }
}

/// Ends the text with a newline. A closed pipe, as after `| head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Progress and remarks, on standard error.
pub fn remark(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Columns as kubectl prints them.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header);
    let cell = |text: String| if text.is_empty() { "-".into() } else { one_line(&text) };
    table.add_rows(rows.into_iter().map(|row| row.map(cell)));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 3)));
    table.trim_fmt()
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Exit code 2.
pub fn usage(message: impl Into<String>) -> anyhow::Error {
    Error::Invalid(message.into()).into()
}

/// Exit code 3.
pub fn refused(message: impl Into<String>) -> anyhow::Error {
    Error::Refused(message.into()).into()
}

pub fn exit_code(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    remark(&format!("reeve: {error:#}"));
    ExitCode::from(match error.downcast_ref() {
        Some(Error::Invalid(_)) => 2,
        Some(Error::Refused(_) | Error::Load(LoadError::Untrusted(_))) => 3,
        _ if matches!(error.downcast_ref(), Some(LoadError::Untrusted(_))) => 3,
        _ => 1,
    })
}
