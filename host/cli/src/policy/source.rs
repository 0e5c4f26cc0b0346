//! The flags of `apply` and `verify` that say where a module and its signature come from.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use futures::future::OptionFuture;
use reeve_cluster::policy::Oci;
use reeve_engine::cases::Options;
use reeve_engine::flags::name;
use reeve_engine::{Engine, Provenance};

use super::module::{Found, ModuleArg};
use crate::flags::Global;
use crate::input;
use crate::output::usage;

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
            if self.pull_secret.is_some() || self.ca_file.is_some() || self.plain_http {
                return Err(usage("--pull-secret, --ca-file and --plain-http are for oci:// alone"));
            }
            return Ok(None);
        };
        if self.bundle.is_some() {
            return Err(usage("an artifact's signature is in its registry; use `cosign sign`, and no --bundle"));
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
                return Err(usage(format!("builtin:{} needs no signature, so no --bundle", builtin.name())));
            }
            module.provenance = Provenance::read_bundle(file)?;
        }
        Ok((module, given))
    }
}
