//! Reads a trace's tables of nodes and of pods as Kubernetes objects. The columns are those of Alibaba's `openb` trace.

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;
use reeve_cluster::SavedObjects;
use reeve_engine::{format_instant, short_digest};
use serde_json::{Value, json};

/// A small made-up fleet, and pods for it.
pub const EXAMPLE: [&str; 2] = [include_str!("../example/nodes.csv"), include_str!("../example/pods.csv")];

const NODE_COLUMNS: [&str; 5] = ["sn", "cpu_milli", "memory_mib", "gpu", "model"];
const POD_COLUMNS: [&str; 5] = ["name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"];
const UNITS_PER_GPU: u64 = 1000;
const MAX_GPUS: u64 = 256;
/// For any other number. As seconds, it ends before the last time that reeve can hold.
const MAX_NUMBER: u64 = 9_000_000_000;
/// The label that NVIDIA's GPU feature discovery gives a node.
const MODEL: &str = "nvidia.com/gpu.product";

/// A table, from its header on.
pub struct Table<'a> {
    text: &'a str,
    delimiter: u8,
    /// The lines above the header.
    skipped: usize,
}

impl<'a> Table<'a> {
    /// None unless one of the first lines names two of the columns.
    pub fn find(text: &'a str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let mut start = 0;
        for (skipped, line) in text.split_inclusive('\n').take(10).enumerate() {
            let is_header = |delimiter: &u8| {
                let cells = line.split(char::from(*delimiter)).map(|cell| cell.trim().trim_matches('"').to_lowercase());
                cells.filter(|cell| NODE_COLUMNS.iter().chain(&POD_COLUMNS).any(|column| cell == column)).count() >= 2
            };
            // Spreadsheets also save with semicolons or tabs.
            if let Some(delimiter) = [b',', b';', b'\t'].into_iter().find(is_header) {
                return Some(Self { text: &text[start..], delimiter, skipped });
            }
            start += line.len();
        }
        None
    }

    /// An error names the line.
    pub fn add_to(&self, objects: &mut SavedObjects) -> Result<()> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter)
            .trim(csv::Trim::All)
            .flexible(true)
            .from_reader(self.text.as_bytes());
        let header = Vec::from_iter(reader.headers()?.iter().map(str::to_lowercase));
        let has = |column: &str| header.iter().any(|name| name == column);
        let is_of_nodes = has("sn") || has("gpu") && !has("num_gpu");
        if let Some(column) = (if is_of_nodes { NODE_COLUMNS } else { POD_COLUMNS }).iter().find(|column| !has(column))
        {
            bail!(
                "line {}: the table of {} lacks the column {column}",
                self.skipped + 1,
                if is_of_nodes { "nodes" } else { "pods" }
            );
        }
        for record in reader.records() {
            let row = Row { header: &header, record: record? };
            let line = self.skipped as u64 + row.record.position().map_or(0, csv::Position::line);
            if row.record.iter().any(|cell| !cell.is_empty()) {
                let object = row.check_length().and_then(|()| if is_of_nodes { row.node() } else { row.pod() });
                object
                    .and_then(|object| objects.add(object).map_err(|flaw| anyhow!(flaw)))
                    .with_context(|| format!("line {line}"))?;
            }
        }
        Ok(())
    }
}

struct Row<'a> {
    header: &'a [String],
    record: StringRecord,
}

impl Row<'_> {
    fn check_length(&self) -> Result<()> {
        let (cells, columns) = (self.record.len(), self.header.len());
        ensure!(cells >= columns, "it has {cells} of {columns} cells; is the file cut off?");
        ensure!(self.record.iter().skip(columns).all(str::is_empty), "it has {cells} cells, for {columns} columns");
        Ok(())
    }

    /// Empty if the table lacks the column.
    fn text(&self, column: &str) -> &str {
        self.header
            .iter()
            .position(|name| name == column)
            .and_then(|position| self.record.get(position))
            .unwrap_or_default()
    }

    fn name(&self, column: &str) -> Result<&str> {
        let name = self.text(column);
        ensure!(!name.is_empty(), "{column} is empty");
        let is_sum = ["total", "grand total", "sum"].contains(&&*name.to_lowercase());
        ensure!(!is_sum, "{name:?} looks like a row of sums; remove the row");
        Ok(name)
    }

    fn number(&self, column: &str, most: u64) -> Result<u64> {
        let text = self.text(column);
        // A spreadsheet may add `.0` or `.00`. But `12.000` is twelve thousand in some places, and twelve in others.
        let whole = text.strip_suffix(".0").or(text.strip_suffix(".00")).unwrap_or(text).parse().ok();
        let with_exponent =
            text.parse::<f64>().ok().filter(|it| text.contains(['e', 'E']) && *it >= 0.0 && it.fract() == 0.0);
        let number = whole.or(with_exponent.map(|number| number as u64)).filter(|number| *number <= most);
        number.with_context(|| {
            format!("{column} is {:?}, which is not a whole number from 0 to {most}", reeve_engine::one_line(text))
        })
    }

    fn resources(&self, gpu_memory: u64) -> Result<Value> {
        let (cpu, memory) = (self.number("cpu_milli", MAX_NUMBER)?, self.number("memory_mib", 1 << 28)?);
        Ok(
            json!({"cpu": format!("{cpu}m"), "memory": format!("{memory}Mi"), "aliyun.com/gpu-mem": gpu_memory.to_string()}),
        )
    }

    fn node(&self) -> Result<Value> {
        let (name, model, gpus) = (self.name("sn")?, self.text("model"), self.number("gpu", MAX_GPUS)?);
        let mut resources = self.resources(gpus * UNITS_PER_GPU)?;
        resources["aliyun.com/gpu-count"] = gpus.to_string().into();
        // The name may have a comma, which separates UUIDs in a pod's annotation.
        let id = short_digest(name.as_bytes(), 12);
        let gpu = |index| json!({"index": index, "uuid": format!("GPU-{id}-{index}"), "model": model, "size": UNITS_PER_GPU, "healthy": true});
        let table = json!({"unit": "MiB", "gpus": Value::from_iter((0..gpus).map(gpu))}).to_string();
        let metadata = json!({"name": name, "labels": {MODEL: model}, "annotations": {"reeve.dev/gpus": table}});
        Ok(
            json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": {"capacity": resources, "allocatable": resources}}),
        )
    }

    fn pod(&self) -> Result<Value> {
        let (gpus, share) = (self.number("num_gpu", MAX_GPUS)?, self.number("gpu_milli", UNITS_PER_GPU)?);
        let container = json!({"name": "main", "resources": {"limits": self.resources(gpus * share)?}});
        let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": self.name("name")?}, "spec": {"containers": [container]}});
        if gpus > 1 {
            pod["metadata"]["labels"] = json!({"aliyun.com/gpu-count": gpus.to_string()});
        }
        if !self.text("gpu_spec").is_empty() {
            let models = json!({"key": MODEL, "operator": "In", "values": Value::from_iter(self.text("gpu_spec").split('|').map(str::trim))});
            let required = json!({"nodeSelectorTerms": [{"matchExpressions": [models]}]});
            pod["spec"]["affinity"] =
                json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}});
        }
        let time = |column| self.number(column, MAX_NUMBER).ok();
        let is_reversed = time("creation_time").zip(time("deletion_time")).is_some_and(|(start, end)| end < start);
        ensure!(!is_reversed, "deletion_time is before creation_time");
        for (column, field) in [("creation_time", "creationTimestamp"), ("deletion_time", "deletionTimestamp")] {
            if !self.text(column).is_empty() {
                pod["metadata"][field] = format_instant(self.number(column, MAX_NUMBER)? as i64 * 1_000_000_000).into();
            }
        }
        Ok(pod)
    }
}
