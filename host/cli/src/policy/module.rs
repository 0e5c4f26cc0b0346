//! The MODULE argument, and the flags that make a revision of it.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::Args;
use reeve_engine::cases::Options;
use reeve_engine::{Builtin, Engine, Kind, Module, PolicyFiles, RawModule, Revision, Settings};

use super::build;
use crate::input;
use crate::output::usage;

pub const HELP: &str =
    "A .wasm file; a policy's folder, which is built if its source has changed; builtin:KIND; or builtin:cel";

/// A module's bytes, and the kind and settings if the argument is a folder with a KIND.yaml.
pub type Found = (RawModule, Options);

/// Where a command is to find its module.
#[derive(Clone, derive_more::Display)]
pub enum ModuleArg {
    #[display("builtin:{}", _0.name())]
    Builtin(Builtin),
    #[display("{}", _0.display())]
    Path(PathBuf),
    #[display("oci://{_0}")]
    Oci(String),
}

impl FromStr for ModuleArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text.strip_prefix("oci://") {
            Some(reference) => Self::Oci(reference.into()),
            None if text.starts_with("builtin:") => Self::Builtin(text.parse()?),
            None => Self::Path(text.into()),
        })
    }
}

impl ModuleArg {
    pub fn find(&self, engine: &Engine) -> Result<Found> {
        let module = match self {
            Self::Builtin(builtin) => builtin.module(),
            Self::Path(folder) if folder.is_dir() && !build::makes_a_module(folder) => {
                let PolicyFiles { kind, module, settings } = self.settings_in(engine, folder)?;
                return Ok((module, Options { kind: Some(kind), settings, ..Options::default() }));
            }
            Self::Path(folder) if folder.is_dir() => engine.read(&build::up_to_date(engine, folder)?)?,
            Self::Path(name) if !name.exists() && self.to_string().parse::<Builtin>().is_ok() => {
                return Err(usage(format!("there is no file {self}; the built-in is builtin:{self}")));
            }
            Self::Path(file) => engine.read(file)?,
            Self::Oci(reference) => {
                let advice = format!("fetch it with `oras pull {reference}`");
                return Err(usage(format!("only `apply` and `verify` take {self}; {advice}")));
            }
        };
        Ok((module, Options::default()))
    }

    fn settings_in(&self, engine: &Engine, folder: &Path) -> Result<PolicyFiles> {
        let read = Kind::ALL.iter().filter_map(|kind| PolicyFiles::read(engine, folder, *kind).transpose());
        match <[_; 1]>::try_from(read.collect::<Result<Vec<_>, _>>()?) {
            Ok([files]) => Ok(files),
            Err(found) if found.is_empty() => bail!("{self} has no policy.wasm, Cargo.toml, policy.py or KIND.yaml"),
            Err(_) => bail!("{self} has the files of several kinds; give each a folder of its own"),
        }
    }

    /// Finds the module and compiles it.
    pub fn load(&self, engine: &Engine) -> Result<(Arc<Module>, Options)> {
        let (module, given) = self.find(engine)?;
        Ok((engine.load(&module).with_context(|| self.to_string())?, given))
    }
}

#[derive(Args)]
pub struct Choices {
    /// Needed only for a module that has several kinds
    #[arg(long)]
    pub kind: Option<Kind>,
    /// One of the policy's settings; repeat it for more
    #[arg(long = "set", value_parser = setting, value_name = "NAME=VALUE")]
    settings: Vec<(String, String)>,
    /// A setting whose value is in a file; repeat it for more
    #[arg(long = "set-file", value_parser = setting, value_name = "NAME=FILE")]
    setting_files: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected a setting's name, then `=`, as in ttl=5m")?;
    Ok((name.into(), value.into()))
}

impl Choices {
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::from_iter(self.settings.clone());
        for (name, file) in &self.setting_files {
            if settings.insert(name.clone(), input::text(Path::new(file))?).is_some() {
                return Err(usage(format!("the setting {name:?} is given twice")));
            }
        }
        Ok(settings)
    }

    /// `given` has the kind and settings from the module's folder. Flags override them.
    pub fn revision(&self, named: &ModuleArg, (module, given): &(Arc<Module>, Options)) -> Result<Revision> {
        let kind = match (self.kind.or(given.kind), &module.kinds()[..]) {
            (Some(kind), _) | (None, &[kind]) => kind,
            (None, kinds) => {
                return Err(usage(format!("the module decides {}; choose one with --kind", Kind::list(kinds))));
            }
        };
        let settings = given.settings.clone().into_iter().chain(self.settings()?).collect();
        Revision::new(module.clone(), kind, settings).with_context(|| named.to_string())
    }
}
