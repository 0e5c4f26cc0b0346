//! The Container Device Interface: files in which a container runtime looks up what a device's name stands for.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use tokio::sync::watch;

use crate::objects::Table;

const POLL: Duration = Duration::from_secs(2);

/// The specs of one kind, such as `nvidia.com/gpu`.
pub(crate) struct Specs {
    kind: String,
    folders: Vec<PathBuf>,
    /// With the time of its last change.
    files: Vec<(PathBuf, Option<SystemTime>)>,
    device_names: HashSet<String>,
}

#[derive(Deserialize)]
struct Spec {
    kind: String,
    devices: Vec<Device>,
}

#[derive(Deserialize)]
struct Device {
    name: String,
}

impl Specs {
    pub fn new(kind: &str, folders: &[PathBuf]) -> Self {
        Self { kind: kind.into(), folders: folders.into(), files: Vec::new(), device_names: HashSet::new() }
    }

    /// `table` with each GPU unhealthy that no spec names, since a container that got it would not start.
    pub fn check(&mut self, mut table: Table) -> Table {
        self.refresh();
        for gpu in table.gpus.iter_mut().filter(|gpu| gpu.healthy && !self.device_names.contains(&gpu.uuid)) {
            let folders = Vec::from_iter(self.folders.iter().map(|folder| folder.display().to_string())).join(" or ");
            (gpu.healthy, gpu.problem) = (false, format!("no CDI spec in {folders} has {}={}", self.kind, gpu.uuid));
        }
        table
    }

    /// Keeps `offered` as `found`, after the [`check`](Self::check).
    pub async fn follow(mut self, mut found: watch::Receiver<Table>, offered: watch::Sender<Table>) -> Infallible {
        let mut reported = Vec::new();
        loop {
            let table = found.borrow_and_update().clone();
            let table = self.check(table);
            let without_spec = table.gpus.iter().filter(|gpu| !gpu.healthy && gpu.failed.is_none());
            let known = std::mem::replace(&mut reported, without_spec.cloned().collect());
            for gpu in reported.iter().filter(|gpu| !known.contains(gpu)) {
                tracing::error!("GPU {} is not offered: {}", gpu.index, gpu.problem);
            }
            offered.send_if_modified(|offered| std::mem::replace(offered, table) != *offered);
            let _ = tokio::time::timeout(POLL, found.changed()).await;
        }
    }

    fn refresh(&mut self) {
        let entries = self.folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        let is_spec = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "json" || ending == "yaml");
        let changed = |file: PathBuf| (file.clone(), file.metadata().and_then(|it| it.modified()).ok());
        let files = Vec::from_iter(entries.map(|entry| entry.path()).filter(is_spec).map(changed));
        if files == self.files {
            return;
        }
        self.device_names.clear();
        for (file, _) in &files {
            let text = std::fs::read(file).map_err(|error| error.to_string());
            match text.and_then(|text| reeve_engine::cases::read_yaml::<Spec>(&text)) {
                Ok(spec) if spec.kind == self.kind => {
                    self.device_names.extend(spec.devices.into_iter().map(|gpu| gpu.name))
                }
                Ok(_) => {}
                Err(error) => tracing::warn!(error, "{} is no CDI spec", file.display()),
            }
        }
        self.files = files;
    }
}
