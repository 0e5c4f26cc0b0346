//! `reeve policy apply`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use reeve_cluster::policy::{Candidate, Oci};
use reeve_engine::{Engine, Kind, LoadError};
use serde_json::json;

use super::module::{Choices, HELP, Named};
use crate::exit::{refused, usage};
use crate::flags::{Global, name, period};
use crate::input;
use crate::output::{Format, print};

#[derive(Args)]
#[group(id = "apply")]
pub struct Flags {
    #[arg(help = format!("{HELP}; or oci://REFERENCE"))]
    module: Named,
    #[command(flatten)]
    choices: Choices,
    /// Print the objects for Git instead. It needs no cluster
    #[arg(long)]
    dry_run: bool,
    /// How long to wait for the leader
    #[arg(long, default_value = "3m", value_parser = period, value_name = "DURATION")]
    timeout: Duration,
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

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let (kind, candidate) = self.candidate(global).await?;
        if !self.dry_run {
            let message = candidate.apply(&global.client().await?, self.timeout).await?;
            return global.output.show(&json!({"kind": kind, "message": message}), |_| message.clone());
        }
        let objects = candidate.objects(global.namespace.as_deref());
        match global.output {
            Format::Json => {
                print(&serde_json::to_string_pretty(&json!({"apiVersion": "v1", "kind": "List", "items": objects}))?)
            }
            Format::Table | Format::Yaml => print(&serde_saphyr::to_string_multiple(&objects)?),
        }
    }

    async fn candidate(&self, global: &Global) -> Result<(Kind, Candidate)> {
        let (engine, settings) = (global.engine()?, self.choices.settings());
        let Named::Oci(reference) = &self.module else {
            if self.pull_secret.is_some() || self.ca_file.is_some() || self.plain_http {
                return Err(usage("--pull-secret, --ca-file and --plain-http are for oci:// alone"));
            }
            let bytes = self.module.bytes(&engine)?;
            let kind = self.check(&engine, &bytes)?;
            let is_builtin = matches!(self.module, Named::Builtin(_));
            return Ok((
                kind,
                if is_builtin { Candidate::builtin(kind, settings) } else { Candidate::module(kind, settings, bytes)? },
            ));
        };
        let mut artifact = Oci::default();
        (artifact.reference, artifact.pull_secret) = (reference.clone(), self.pull_secret.clone());
        artifact.ca_bundle =
            self.ca_file.as_deref().map(input::read).transpose()?.map(|pem| String::from_utf8_lossy(&pem).into());
        artifact.plain_http = self.plain_http;
        let kind = match self.choices.kind {
            Some(kind) => kind,
            None => {
                let client =
                    if self.pull_secret.is_some() && !self.dry_run { Some(global.client().await?) } else { None };
                let bytes = artifact.pull(client.as_ref(), &engine).await;
                self.check(&engine, &bytes.context("without --kind, the module is pulled here first")?)?
            }
        };
        Ok((kind, Candidate::oci(kind, settings, artifact)?))
    }

    /// What the leader would refuse is refused here, before anything is written.
    fn check(&self, engine: &Engine, bytes: &[u8]) -> Result<Kind> {
        let module = engine.load(bytes).with_context(|| self.module.to_string());
        let revision = module.and_then(|module| self.choices.revision(&self.module, module));
        revision
            .map(|it| it.kind())
            .map_err(|error| if error.is::<LoadError>() { refused(format!("{error:#}")) } else { error })
    }
}
