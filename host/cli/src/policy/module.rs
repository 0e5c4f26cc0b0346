//! The MODULE argument, the flags that say where to find the module, and the flags that make a revision of it.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use futures::future::OptionFuture;
use reeve_cluster::policy::{Oci, of_manifest};
use reeve_engine::cases::Options;
use reeve_engine::flags::name;
use reeve_engine::{Builtin, Engine, Kind, Module, PolicyFiles, Provenance, RawModule, Revision, Settings};

use super::build;
use crate::flags::Global;
use crate::output::usage;
use crate::{from, input};

pub const HELP: &str = "A .wasm file; a policy's folder, which is built if its source has changed; a Policy's YAML; builtin:KIND; or builtin:cel";

/// A module's bytes, and the kind and settings if the argument is a Policy, or a folder with a KIND.yaml.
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

fn with_settings(PolicyFiles { kind, module, settings }: PolicyFiles) -> Found {
    (module, Options { kind: Some(kind), settings, ..Options::default() })
}

impl ModuleArg {
    /// Whether the argument is a file of Kubernetes objects, by its name.
    pub fn is_manifest(&self) -> bool {
        let Self::Path(file) = self else { return false };
        !file.is_dir()
            && file
                .extension()
                .is_some_and(|it| ["yaml", "yml", "json"].iter().any(|known| it.eq_ignore_ascii_case(known)))
    }

    pub fn find(&self, engine: &Engine) -> Result<Found> {
        let module = match self {
            Self::Builtin(builtin) => builtin.module(),
            Self::Path(folder) if folder.is_dir() && !build::makes_a_module(folder) => {
                return self.settings_in(engine, folder).map(with_settings);
            }
            Self::Path(file) if self.is_manifest() => {
                let files = of_manifest(&from::manifests(file)?, engine.limits.size);
                return files.map(with_settings).with_context(|| self.to_string());
            }
            Self::Path(folder) if folder.is_dir() => engine.read(&build::up_to_date(engine, folder)?)?,
            Self::Path(name) if !name.exists() && self.to_string().parse::<Builtin>().is_ok() => {
                bail!(usage(format!("there is no file {self}; the built-in is builtin:{self}")))
            }
            Self::Path(file) => engine.read(file)?,
            Self::Oci(reference) => {
                bail!(usage(format!("only `apply` and `verify` take {self}; fetch it with `oras pull {reference}`")))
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
        let from_files =
            self.setting_files.iter().map(|(name, file)| Ok((name.clone(), input::text(Path::new(file))?)));
        let mut settings = Settings::new();
        for setting in self.settings.iter().cloned().map(anyhow::Ok).chain(from_files) {
            let (name, value) = setting?;
            ensure!(
                settings.insert(name.clone(), value).is_none(),
                usage(format!("the setting {name:?} is given twice"))
            );
        }
        Ok(settings)
    }

    /// `given` has the kind and settings from the module's folder. Flags override them.
    pub fn revision(&self, named: &ModuleArg, (module, given): &(Arc<Module>, Options)) -> Result<Revision> {
        let kind = match (self.kind.or(given.kind), &module.kinds()[..]) {
            (Some(kind), _) | (None, &[kind]) => kind,
            (None, kinds) => bail!(usage(format!("the module decides {}; choose one with --kind", Kind::list(kinds)))),
        };
        let settings = given.settings.clone().into_iter().chain(self.settings()?).collect();
        Revision::new(module.clone(), kind, settings).with_context(|| named.to_string())
    }
}

// The flags of `apply` and `verify` that say where a module and its signature come from.
#[derive(Args)]
pub struct Source {
    /// The module's signature, from `cosign sign-blob --bundle`. Without it: MODULE.bundle, if that exists
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
    /// For oci://: a docker-registry Secret in the controller's namespace
    #[arg(long, value_parser = name, value_name = "NAME")]
    pull_secret: Option<String>,
    /// For oci://: the registry's private CA, in PEM
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// For oci://: use no TLS
    #[arg(long)]
    plain_http: bool,
}

impl Source {
    /// None unless the module is in a registry.
    pub fn artifact(&self, module: &ModuleArg) -> Result<Option<Oci>> {
        let ModuleArg::Oci(reference) = module else {
            let has_oci_flags = self.pull_secret.is_some() || self.ca_file.is_some() || self.plain_http;
            ensure!(!has_oci_flags, usage("--pull-secret, --ca-file and --plain-http are for oci:// alone"));
            return Ok(None);
        };
        if self.bundle.is_some() {
            bail!(usage("an artifact's signature is in its registry; use `cosign sign`, and no --bundle"));
        }
        let ca_bundle = self.ca_file.as_deref().map(input::text).transpose()?;
        let (reference, pull_secret) = (reference.clone(), self.pull_secret.clone());
        Ok(Some(Oci { reference, pull_secret, ca_bundle, plain_http: self.plain_http }))
    }

    /// Reads or pulls the module. Without `cluster`, the pull secret is not read.
    pub async fn find(&self, named: &ModuleArg, engine: &Engine, cluster: Option<&Global>) -> Result<Found> {
        if let Some(mut artifact) = self.artifact(named)? {
            let client = cluster.filter(|_| self.pull_secret.is_some()).map(Global::client);
            let client = OptionFuture::from(client).await.transpose()?;
            let secrets = client.as_ref().map(|client| (client, client.namespace()));
            return Ok((artifact.pull(secrets, engine).await?, Options::default()));
        }
        let (mut module, given) = named.find(engine)?;
        if let Some(file) = &self.bundle {
            if let Provenance::Builtin(builtin) = module.provenance {
                bail!(usage(format!("builtin:{} needs no signature, so no --bundle", builtin.name())));
            }
            module.provenance = Provenance::read_bundle(file)?;
        }
        Ok((module, given))
    }
}
