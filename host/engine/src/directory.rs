//! A folder of policies: `KIND.wasm`, `KIND.yaml` and `KIND.wasm.bundle`, read again whenever they change.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecursiveMode, Watcher};

use crate::{
    Builtin, Engine, Kind, LoadError, Origin, Policies, Provenance, RawModule, Revision, Settings, read_at_most,
};

/// How long the folder must be quiet before it is read, so that a module and its settings are read together.
const QUIET: Duration = Duration::from_millis(100);
/// The time between scans when nothing changes, and the longest wait for a writer to close its file.
const RESCAN: Duration = Duration::from_secs(10);

/// A folder of policies that overrides every other origin.
pub struct PolicyDir {
    path: PathBuf,
    policies: Policies,
    /// Each kind's module, settings and bundle as last read, so that an unchanged bad module is not compiled again.
    read: HashMap<Kind, [Option<Stamp>; 3]>,
    /// Misnamed files that have been warned about.
    strays: HashSet<PathBuf>,
}

/// A file's canonical path, size and modification time, which tell one version of the file from the next.
type Stamp = (PathBuf, u64, SystemTime);

impl PolicyDir {
    /// Loads what the folder holds. A kind whose files are bad makes no decisions until the files are fixed.
    pub fn open(path: &Path, policies: &Policies) -> Result<Self, LoadError> {
        path.read_dir().map_err(|error| LoadError::in_file(path, error))?;
        let mut directory =
            Self { path: path.into(), policies: policies.clone(), read: HashMap::new(), strays: HashSet::new() };
        directory.scan(Policies::suspend);
        Ok(directory)
    }

    /// Follows the folder on a thread of its own, for as long as the process lives.
    pub fn watch(mut self) -> Result<(), LoadError> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(sender)
            .and_then(|mut watcher| watcher.watch(&self.path, RecursiveMode::NonRecursive).map(|()| watcher))
            .map_err(|error| LoadError::in_file(&self.path, error))?;
        let thread = std::thread::Builder::new().name("policy-dir".into()).spawn(move || {
            let _watching = watcher;
            loop {
                self.scan(Policies::refuse);
                if let Err(RecvTimeoutError::Disconnected) = await_finished_change(&events) {
                    return;
                }
            }
        });
        thread.map(drop).map_err(|error| LoadError::Engine(error.to_string()))
    }

    fn scan(&mut self, report: fn(&Policies, Kind, Origin, String)) {
        let files = self.path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let known = std::mem::replace(&mut self.strays, files.filter(|file| is_misnamed(file)).collect());
        for stray in self.strays.difference(&known) {
            tracing::warn!(file = ?stray, "ignored: a policy's files are named KIND.wasm and KIND.yaml");
        }
        for &kind in self.policies.kinds.iter() {
            let files = PolicyFiles::paths(&self.path, kind);
            let stamps = || [&files[0], &files[1], &Provenance::bundle_of(&files[0])].map(|file| stamp(file));
            let mut before = stamps();
            if self.read.get(&kind) == Some(&before) && before.iter().any(Option::is_some) {
                continue;
            }
            // Read again if a file changed meanwhile, so that a module is never paired with another version's settings.
            let read = loop {
                let read = PolicyFiles::read(&self.policies.engine, &self.path, kind);
                if std::mem::replace(&mut before, stamps()) == before {
                    break read;
                }
            };
            // A file that could not be read may become readable without changing.
            let _ = if read.is_ok() { self.read.insert(kind, before) } else { self.read.remove(&kind) };
            match read.and_then(|read| read.map(|read| self.compile(&files, read)).transpose()) {
                Ok(Some(revision)) => self.policies.offer(Origin::PolicyDir, revision),
                Ok(None) => self.policies.withdraw(kind, Origin::PolicyDir),
                Err(error) => report(&self.policies, kind, Origin::PolicyDir, error.to_string()),
            }
        }
    }

    /// An error names the file that is at fault.
    fn compile(&self, files: &[PathBuf; 2], read: PolicyFiles) -> Result<Arc<Revision>, LoadError> {
        let is_builtin = matches!(read.module.provenance, Provenance::Builtin(_));
        self.policies.engine.revision(&read.module, read.kind, read.settings).map_err(|error| {
            let in_settings = matches!(error, LoadError::Settings(_) | LoadError::UnknownSetting { .. });
            LoadError::in_file(&files[usize::from(in_settings || is_builtin)], error)
        })
    }
}

fn stamp(file: &Path) -> Option<Stamp> {
    let metadata = file.metadata().ok()?;
    Some((file.canonicalize().ok()?, metadata.len(), metadata.modified().ok()?))
}

fn names_a_kind(file: &Path) -> bool {
    let module = if file.extension().is_some_and(|last| last == "bundle") { &file.with_extension("") } else { file };
    module.file_stem().and_then(|stem| stem.to_str()).is_some_and(|stem| stem.parse::<Kind>().is_ok())
}

fn is_misnamed(file: &Path) -> bool {
    let is_stray = |ending: &std::ffi::OsStr| !names_a_kind(file) && (ending == "wasm" || ending == "yaml");
    !file.ends_with("cases.yaml") && file.extension().is_some_and(|ending| ending == "yml" || is_stray(ending))
}

/// Returns once something changed, every writer has closed its file, and all is quiet; or when it is time to rescan.
fn await_finished_change(events: &mpsc::Receiver<notify::Result<Event>>) -> Result<(), RecvTimeoutError> {
    let mut unfinished = HashSet::new();
    let mut first_change = None;
    let mut until = Instant::now() + RESCAN;
    loop {
        let Ok(event) = events.recv_timeout(until.saturating_duration_since(Instant::now()))? else { continue };
        match event.kind {
            // Ignore writes to other files, such as a log in the same folder.
            EventKind::Modify(ModifyKind::Data(_)) if !event.paths.iter().any(|file| names_a_kind(file)) => continue,
            EventKind::Modify(ModifyKind::Data(_)) => unfinished.extend(event.paths),
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => {
                unfinished.retain(|path| !event.paths.contains(path))
            }
            EventKind::Access(_) => continue,
            _ => {}
        }
        let latest = *first_change.get_or_insert_with(Instant::now) + RESCAN;
        until = if unfinished.is_empty() { latest.min(Instant::now() + QUIET) } else { latest };
    }
}

/// The key in `KIND.yaml` that chooses a built-in, if the folder has no `KIND.wasm`.
const BUILTIN: &str = "builtin";

pub struct PolicyFiles {
    pub kind: Kind,
    /// A built-in, where the folder has only settings.
    pub module: RawModule,
    pub settings: Settings,
}

impl PolicyFiles {
    /// The module's file and the settings' file.
    fn paths(folder: &Path, kind: Kind) -> [PathBuf; 2] {
        ["wasm", "yaml"].map(|extension| folder.join(format!("{kind}.{extension}")))
    }

    /// None if the folder has neither `KIND.wasm` nor `KIND.yaml`.
    pub fn read(engine: &Engine, folder: &Path, kind: Kind) -> Result<Option<Self>, LoadError> {
        // A missing folder is an error. Only a missing file withdraws a policy.
        folder.read_dir().map_err(|error| LoadError::in_file(folder, error))?;
        let [module_file, settings_file] = Self::paths(folder, kind);
        let exists = |file: &Path| file.try_exists().map_err(|error| LoadError::in_file(file, error));
        let module = exists(&module_file)?.then(|| engine.read(&module_file)).transpose()?;
        let settings = exists(&settings_file)?.then(|| read_settings(&settings_file)).transpose()?;
        if module.is_none() && settings.is_none() {
            return Ok(None);
        }
        let mut settings = settings.unwrap_or_default();
        let mut builtin = || Builtin::named(kind, settings.remove(BUILTIN).as_deref()).map(Builtin::module);
        let module = module.map_or_else(&mut builtin, Ok).map_err(|why| LoadError::in_file(settings_file, why))?;
        Ok(Some(Self { kind, module, settings }))
    }
}

fn read_settings(file: &Path) -> Result<Settings, LoadError> {
    let text = read_at_most(file, 1 << 20, "it is larger than the limit of 1 MiB")?;
    let expected = "expected lines of `name: value`, where a value with `: ` or brackets is quoted or follows `|-`";
    crate::yaml::settings(&text).map_err(|cause| LoadError::in_file(file, format!("{cause}; {expected}")))
}
