//! `reeve policy verify`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use reeve_engine::digest;
use reeve_engine::signature::PublicKey;
use serde_json::json;

use super::module::ModuleArg;
use super::source::Source;
use crate::flags::{Global, verifier};

#[derive(Args)]
#[group(id = "verify")]
pub struct Flags {
    /// A .wasm file, a policy's folder, or oci://REFERENCE
    module: ModuleArg,
    /// A public key that may have signed it; repeat it for more
    #[arg(long, required = true, value_name = "FILE")]
    key: Vec<PathBuf>,
    #[command(flatten)]
    source: Source,
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let engine = global.uncached_engine()?.with_verifier(verifier(&self.key)?);
        let (module, (found, _)) = (&self.module, self.source.find(&self.module, &engine, Some(global)).await?);
        let signer = engine.verifier.verify(&found).with_context(|| module.to_string())?;
        let (signer, digest) = (signer.map(|key| &key.id), digest(&found.bytes));
        global.output.show(&json!({"digest": digest, "signedBy": signer}), |_| match signer {
            Some(key) => format!("{module} is signed by the key {key}"),
            None => format!("{module} needs no signature; with settings it needs --policy-allow-builtin"),
        })
    }
}
