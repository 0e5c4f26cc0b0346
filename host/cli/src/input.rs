//! Reads the files that users name.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub const MAX_FILE: usize = 16 << 20;

/// `-` is standard input.
pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    if path == Path::new("-") {
        return Ok(Box::new(std::io::stdin().lock()));
    }
    Ok(Box::new(BufReader::new(std::fs::File::open(path).with_context(|| path.display().to_string())?)))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(MAX_FILE as u64 + 1).read_to_end(&mut bytes).with_context(|| path.display().to_string())?;
    ensure!(bytes.len() <= MAX_FILE, "{}: it is larger than the limit of {} MiB", path.display(), MAX_FILE >> 20);
    Ok(bytes)
}

/// Drops a BOM, carriage returns and the last newline, so that the text does not depend on the editor.
pub fn text(path: &Path) -> Result<String> {
    let text = String::from_utf8(read(path)?).with_context(|| format!("{} is not UTF-8", path.display()))?;
    Ok(Vec::from_iter(text.trim_start_matches('\u{feff}').lines()).join("\n"))
}

/// YAML or JSON.
pub fn document<T: DeserializeOwned>(path: &Path) -> Result<T> {
    reeve_engine::yaml::read(&read(path)?).map_err(|cause| anyhow!("{}: {cause}", path.display()))
}

/// One object as kubectl reads it, by YAML 1.1: `0644` is octal, `yes` is true, and empty documents are skipped.
pub fn manifest(path: &Path) -> Result<Value> {
    let budget = serde_saphyr::budget! { max_nodes: 1_000_000, max_events: 2_000_000 };
    let options = serde_saphyr::options! { with_snippet: false, legacy_octal_numbers: true, budget: budget };
    let documents = serde_saphyr::from_slice_multiple_with_options(&read(path)?, options);
    let documents: Vec<Value> = documents.map_err(|error| {
        anyhow!("{}: {}", path.display(), error.render_with_formatter(&serde_saphyr::UserMessageFormatter))
    })?;
    match <[_; 1]>::try_from(documents) {
        Ok([object]) => Ok(object),
        Err(documents) => bail!("{} holds {} documents; expected one", path.display(), documents.len()),
    }
}
