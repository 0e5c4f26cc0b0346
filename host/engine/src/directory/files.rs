//! One kind's files in a folder: `KIND.wasm`, `KIND.yaml`, or both, and perhaps `KIND.wasm.bundle`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_saphyr::Tagged;

use crate::cases::read_yaml;
use crate::{Builtin, Engine, Kind, LoadError, RawModule, Settings, read_at_most};

/// Where there is no module, this line of the settings chooses a built-in.
const BUILTIN: &str = "builtin";

pub struct PolicyFiles {
    pub kind: Kind,
    /// A built-in, where the folder has only settings.
    pub module: RawModule,
    pub settings: Settings,
}

impl PolicyFiles {
    /// The module's file and the settings' file.
    pub(super) fn paths(folder: &Path, kind: Kind) -> [PathBuf; 2] {
        ["wasm", "yaml"].map(|extension| folder.join(format!("{kind}.{extension}")))
    }

    /// None if the folder has neither file.
    pub fn read(engine: &Engine, folder: &Path, kind: Kind) -> Result<Option<Self>, LoadError> {
        // A folder that is gone says nothing about its policies; only a file that is gone does.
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
    let settings = read_yaml::<Option<BTreeMap<String, Tagged<String>>>>(&text).map(Option::unwrap_or_default);
    let settings = settings.map_err(|cause| LoadError::in_file(file, format!("{expected}: {cause}")))?;
    let untagged = |(name, Tagged(value, tag)): (String, Tagged<String>)| match tag.filter(|tag| tag.starts_with('!')) {
        Some(tag) => Err(LoadError::in_file(file, format!("{name}: YAML drops {tag:?}, as a tag; quote the value"))),
        None => Ok((name, value)),
    };
    settings.into_iter().map(untagged).collect()
}
