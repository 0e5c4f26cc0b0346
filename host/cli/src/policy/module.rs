//! The MODULE argument, and the flags that make a revision of it.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use reeve_engine::{Engine, Kind, Module, Revision, Settings};

use crate::exit::usage;

pub const HELP: &str = "A .wasm file; a policy's folder, which is built if its source has changed; or builtin:KIND";

#[derive(Clone)]
pub enum Named {
    Builtin(Kind),
    Path(PathBuf),
    Oci(String),
}

impl FromStr for Named {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match (text.strip_prefix("builtin:"), text.strip_prefix("oci://")) {
            (Some(kind), _) => Self::Builtin(kind.parse()?),
            (_, Some(reference)) => Self::Oci(reference.into()),
            _ => Self::Path(text.into()),
        })
    }
}

impl fmt::Display for Named {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(kind) => write!(formatter, "builtin:{kind}"),
            Self::Path(path) => path.display().fmt(formatter),
            Self::Oci(reference) => write!(formatter, "oci://{reference}"),
        }
    }
}

impl Named {
    pub fn bytes(&self, engine: &Engine) -> Result<Vec<u8>> {
        match self {
            Self::Builtin(kind) => Ok(kind.builtin().into()),
            Self::Path(folder) if folder.is_dir() => Ok(engine.read(&super::build::up_to_date(engine, folder)?)?),
            Self::Path(name) if !name.exists() && name.to_string_lossy().parse::<Kind>().is_ok() => {
                Err(usage(format!("there is no file {self}; the built-in is builtin:{self}")))
            }
            Self::Path(file) => Ok(engine.read(file)?),
            Self::Oci(reference) => {
                Err(usage(format!("only `apply` takes {self}; fetch it with `oras pull {reference}`")))
            }
        }
    }

    pub fn load(&self, engine: &Engine) -> Result<Arc<Module>> {
        engine.load(&self.bytes(engine)?).with_context(|| self.to_string())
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
}

fn setting(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(name, value)| (name.into(), value.into()))
        .ok_or("expected NAME=VALUE, such as ttl=5m".into())
}

impl Choices {
    pub fn settings(&self) -> Settings {
        self.settings.iter().cloned().collect()
    }

    pub fn kind_of(&self, module: &Module) -> Result<Kind> {
        match (self.kind, &module.kinds()[..]) {
            (Some(kind), _) | (None, &[kind]) => Ok(kind),
            (None, several) => {
                let kinds = Vec::from_iter(several.iter().map(|kind| kind.name())).join(", ");
                Err(usage(format!("the module decides {kinds}; choose one with --kind")))
            }
        }
    }

    pub fn revision(&self, named: &Named, module: Arc<Module>) -> Result<Revision> {
        let kind = self.kind_of(&module)?;
        Revision::new(module, kind, self.settings()).with_context(|| named.to_string())
    }
}
