//! `--from`: files in place of a cluster.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use reeve_cluster::{Client, SavedObjects, commands};
use reeve_engine::{Engine, parse_instant, yaml};
use reeve_simulator::trace;
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

use crate::flags::Global;
use crate::input;
use crate::output::{count, remark};

const MAX_FILE: usize = 1 << 30;

#[derive(Args)]
pub struct FromFiles {
    /// Read this file, and no cluster: a snapshot, objects as kubectl saves them, or a trace's CSV table of nodes or pods.
    /// `-` is standard input, and `example` a made-up cluster. Repeat it for more files
    #[arg(long = "from", value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// One object, or a list of them.
#[derive(Deserialize)]
struct Document {
    items: Option<Vec<Spanned<Value>>>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl FromFiles {
    /// None if no file is named.
    pub fn objects(&self) -> Result<Option<SavedObjects>> {
        let mut objects = SavedObjects::default();
        for file in &self.files {
            let texts =
                if file == Path::new("example") { trace::EXAMPLE.map(String::from).into() } else { vec![text(file)?] };
            for text in texts {
                let added = match trace::Table::find(&text) {
                    Some(table) => table.add_to(&mut objects),
                    None => add_documents(&mut objects, &text),
                };
                added.with_context(|| file.display().to_string())?;
            }
        }
        let ignored = Vec::from_iter(
            objects.ignored.iter().map(|(kind, number)| format!("{number} {}", reeve_engine::one_line(kind))),
        );
        if !ignored.is_empty() {
            remark(&format!(
                "Ignored {} of other kinds: {}.",
                count(objects.ignored.values().sum(), "object"),
                ignored.join(", ")
            ));
        }
        Ok(Some(objects).filter(|_| !self.files.is_empty()))
    }

    /// The objects of the files, or else a snapshot of the cluster.
    pub async fn or_snapshot(&self, global: &Global, engine: &Engine) -> Result<SavedObjects> {
        if let Some(objects) = self.objects()? {
            return Ok(objects);
        }
        let (client, mut objects) = (global.client().await?, SavedObjects::default());
        let items: Vec<Value> = serde_json::from_value(commands::snapshot(&client, engine).await?["items"].take())?;
        items.into_iter().try_for_each(|item| objects.add(item)).map_err(|flaw| anyhow!(flaw))?;
        (objects.namespace, objects.time) = (Some(client.namespace().into()), Some(client.now()));
        Ok(objects)
    }

    pub async fn client(&self, global: &Global) -> Result<Client> {
        let Some(objects) = self.objects()? else { return global.client().await };
        ensure!(objects.all("nodes").next().is_some(), "the files have no Node");
        Ok(commands::open(Arc::new(objects), global.access.namespace.as_deref())?)
    }
}

/// The objects of one YAML or JSON file.
pub fn manifests(file: &Path) -> Result<SavedObjects> {
    let mut objects = SavedObjects::default();
    add_documents(&mut objects, &text(file)?).with_context(|| file.display().to_string()).map(|()| objects)
}

fn text(file: &Path) -> Result<String> {
    let (name, mut bytes) = (file.display(), Vec::new());
    let too_large = format!("{name}: it is larger than the limit of {} GiB", MAX_FILE >> 30);
    ensure!(!file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE as u64), too_large);
    input::open(file)?.take(MAX_FILE as u64 + 1).read_to_end(&mut bytes).with_context(|| name.to_string())?;
    ensure!(bytes.len() <= MAX_FILE, too_large);
    String::from_utf8(bytes).with_context(|| format!("{name} is not UTF-8"))
}

fn add_documents(objects: &mut SavedObjects, text: &str) -> Result<()> {
    yaml::refuse_tags(text.as_bytes()).map_err(|flaw| anyhow!(flaw))?;
    // The file's size bounds its values.
    let documents: Vec<Spanned<Document>> = serde_saphyr::from_multiple_with_options(text, yaml::options(usize::MAX))
        .map_err(|error| anyhow!(yaml::message(error)))?;
    ensure!(!documents.is_empty(), "it is empty");
    for Spanned { value: Document { items, rest }, referenced, .. } in documents {
        let document = Value::from(rest);
        let Some(items) = items else {
            objects.add(document).map_err(|flaw| anyhow!("line {}: {flaw}", referenced.line()))?;
            continue;
        };
        // kubectl and `reeve snapshot` write `kind` after the items.
        let Some(item_kind) = document["kind"].as_str().and_then(|kind| kind.strip_suffix("List")) else {
            bail!("line {}: the list has no `kind: List`; is the file cut off?", text.lines().count());
        };
        objects.namespace = document["metadata"]["namespace"].as_str().map(String::from).or(objects.namespace.take());
        objects.time = document["metadata"]["creationTimestamp"].as_str().and_then(parse_instant).max(objects.time);
        for Spanned { value: mut item, referenced, .. } in items {
            // The API server's own lists, such as a NodeList, do not repeat the kind in each item.
            if let Some(fields) = item.as_object_mut().filter(|_| !item_kind.is_empty()) {
                fields
                    .extend([("kind".into(), item_kind.into()), ("apiVersion".into(), document["apiVersion"].clone())]);
            }
            objects.add(item).map_err(|flaw| anyhow!("line {}: {flaw}", referenced.line()))?;
        }
    }
    Ok(())
}
