//! Flags that several commands share.

use std::fs::DirBuilder;
use std::io::IsTerminal;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use reeve_cluster::{Access, Client};
use reeve_engine::{Builtin, Engine, Instant, Kind, Limits, Policies, PolicyDir, PublicKey, Verifier, parse_instant};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::output::{Format, remark};

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The form of the result: table, json or yaml; for `policy test` also junit
    #[arg(short, long, global = true, default_value = "table", value_name = "FORMAT", hide_possible_values = true)]
    pub output: Format,
    #[command(flatten)]
    pub access: Access,
    /// Load only modules that this public key has signed, and built-ins. Repeat it for more keys
    #[arg(long, global = true, value_name = "FILE")]
    policy_key: Vec<PathBuf>,
    /// With --policy-key: a built-in that may be given settings, by its kind or as `cel`. Repeat it for more
    #[arg(long, global = true, value_delimiter = ',', value_name = "NAME")]
    policy_allow_builtin: Vec<Builtin>,
    #[command(flatten)]
    limits: Limits,
    /// off, error, warn, info, debug or trace
    #[arg(long, global = true, default_value = "info", value_name = "LEVEL")]
    log_level: LevelFilter,
    /// The form of the log, which goes to standard error
    #[arg(long, global = true, default_value = "text", value_name = "FORMAT")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl Global {
    pub fn start_logging(&self) {
        // Dependencies are silenced: their logs only repeat the errors that they return.
        let only_ours = tracing_subscriber::registry().with(Targets::new().with_target("reeve", self.log_level));
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
        match self.log_format {
            LogFormat::Text => only_ours.with(lines.with_ansi(std::io::stderr().is_terminal())).init(),
            LogFormat::Json => only_ours.with(lines.json().flatten_event(true)).init(),
        }
    }

    pub async fn client(&self) -> Result<Client> {
        Ok(self.access.connect().await?)
    }

    fn verifier(&self) -> Result<Verifier> {
        Ok(Verifier { allowed_builtins: self.policy_allow_builtin.clone(), ..verifier(&self.policy_key)? })
    }

    pub fn uncached_engine(&self) -> Result<Engine> {
        Ok(Engine::new(self.limits)?.with_verifier(self.verifier()?))
    }

    /// An engine that caches compiled policies on disk, so that each run of a command need not compile them again.
    pub fn engine(&self) -> Result<Engine> {
        let cached = |folder: PathBuf| Ok(Engine::with_cache(self.limits, &folder)?);
        let engine = cache_folder().and_then(|folder| folder.map(cached).transpose());
        let engine = engine.inspect_err(|error| remark(&format!("warning: compiled code is not cached: {error:#}")));
        Ok(engine.ok().flatten().map_or_else(|| Engine::new(self.limits), Ok)?.with_verifier(self.verifier()?))
    }

    /// For a command that decides nothing, and so need not wait for a policy to compile.
    pub fn no_policies(&self) -> Result<Policies> {
        Ok(Policies::builtin(self.engine()?, &[])?)
    }
}

pub fn verifier(key_files: &[PathBuf]) -> Result<Verifier> {
    let keys = key_files.iter().map(|file| PublicKey::read(file)).collect::<Result<Vec<_>, _>>()?.concat();
    Ok(Verifier { keys, ..Verifier::default() })
}

#[derive(Args)]
pub struct Folder {
    /// A folder of KIND.wasm and KIND.yaml files, which win over the cluster's Policy objects
    #[arg(long, global = true, value_name = "DIR")]
    pub policy_dir: Option<PathBuf>,
}

impl Folder {
    /// Loads the folder's policy of `kind`, or else the built-in. Bad files are an error.
    pub fn read(&self, engine: Engine, kind: Kind) -> Result<Policies> {
        let policies = Policies::builtin(engine, reeve_cluster::kinds_asked(kind))?;
        self.policy_dir.as_ref().map(|path| PolicyDir::open(path, &policies)).transpose()?;
        if let Some(problem) = policies.in_force(kind).problem {
            bail!(problem);
        }
        Ok(policies)
    }
}

pub fn instant(text: &str) -> Result<Instant, String> {
    parse_instant(text).ok_or_else(|| "expected a time such as 2030-01-01T00:00:00Z".into())
}

/// None if the user has no cache folder, as in a pod. Fails if another user could change the folder's content.
fn cache_folder() -> Result<Option<PathBuf>> {
    let Some(folder) = directories_next::BaseDirs::new().map(|dirs| dirs.cache_dir().join("reeve/compiled")) else {
        return Ok(None);
    };
    if DirBuilder::new().recursive(true).mode(0o700).create(&folder).is_err() {
        return Ok(None);
    }
    let found = folder.symlink_metadata().with_context(|| folder.display().to_string())?;
    let user = rustix::process::geteuid().as_raw();
    let is_private = found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0;
    ensure!(is_private, "{} must be a folder of yours with mode 700", folder.display());
    // Whoever can write to a parent folder can replace the whole cache.
    let folder = folder.canonicalize()?;
    for above in folder.ancestors() {
        let found = above.metadata()?;
        let is_open = found.mode() & 0o1002 == 0o002;
        ensure!([0, user].contains(&found.uid()) && !is_open, "another user can change {}", above.display());
    }
    Ok(Some(folder))
}
