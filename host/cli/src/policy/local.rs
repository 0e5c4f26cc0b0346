//! `eval`, `inspect` and `verify`, which look at one module.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use reeve_engine::{Instant, Kind, Setting, cases, digest, one_line};
use serde_json::json;

use super::module::{Choices, HELP, ModuleArg, Source};
use crate::flags::{Global, instant, verifier};
use crate::input;
use crate::output::{count, remark, table};

#[derive(Args)]
pub struct Eval {
    #[arg(help = HELP)]
    module: ModuleArg,
    /// A file with what a case has under `input`; `-` is standard input
    input: PathBuf,
    /// A file with what a case has under `facts`
    #[arg(long, value_name = "FILE")]
    facts: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
    /// The time of the decision, in RFC 3339
    #[arg(long, default_value = "2030-01-01T00:00:00Z", value_parser = instant, value_name = "TIME")]
    now: Instant,
    /// Decide this many times, each in a new instance, and print the mean time
    #[arg(long, default_value = "1", value_name = "COUNT")]
    repeat: NonZeroU32,
}

impl Eval {
    pub fn run(self, global: &Global) -> Result<()> {
        let revision = self.choices.revision(&self.module, &self.module.load(&global.engine()?)?)?;
        let facts: Vec<_> = self.facts.as_deref().map(input::document).transpose()?.unwrap_or_default();
        let call = cases::evaluate(&revision, self.now, &input::read(&self.input)?, &facts, self.repeat);
        let call = call.map_err(|cause| anyhow!("{}: {cause}", self.input.display()))?;
        call.printed.lines().for_each(|line| remark(&format!("printed: {}", one_line(line))));
        let answer = call.answer.with_context(|| format!("{} failed", revision.info()))?;
        let result = json!({"answer": answer, "microseconds": call.took.as_nanos() as f64 / 1e3, "fuel": call.fuel});
        global.output.show(&result, |_| {
            remark(&format!("{:.1?}, {} fuel", call.took, call.fuel));
            serde_saphyr::to_string(&answer).unwrap_or_else(|_| answer.to_string())
        })
    }
}

#[derive(Args)]
pub struct Inspect {
    #[arg(help = HELP)]
    module: ModuleArg,
}

impl Inspect {
    pub fn run(self, global: &Global) -> Result<()> {
        let engine = global.engine()?;
        let (raw, _) = self.module.find(&engine)?;
        let module = engine.load(&raw).with_context(|| self.module.to_string())?;
        let (about, kinds, imports) = (&module.description, module.kinds(), module.imports());
        let facts = Vec::from_iter(module.facts().iter().map(|fact| fact.to_string()));
        let shown = json!({
            "name": about.name, "version": about.version, "kinds": kinds, "settings": about.settings,
            "digest": &module.digest, "bytes": raw.bytes.len(), "imports": imports, "facts": facts,
        });
        global.output.show(&shown, |_| {
            let kinds = Kind::list(&kinds);
            let row = |setting: &Setting| [setting.name.clone(), setting.default.clone(), setting.help.clone()];
            let settings = match &about.settings[..] {
                [] => "It has no settings.".into(),
                settings => table(["SETTING", "DEFAULT", "MEANING"], settings.iter().map(row)),
            };
            let (name, version, digest, size) = (&about.name, &about.version, &module.digest, raw.bytes.len());
            let imports = count(imports.len(), "interface");
            let facts = if facts.is_empty() { "none".into() } else { facts.join(", ") };
            format!("Policy:  {name} {version}\nDecides: {kinds}\nDigest:  {digest}\nSize:    {size} bytes\nImports: {imports}\nFacts:   {facts}\n\n{settings}")
        })
    }
}

#[derive(Args)]
pub struct Verify {
    /// A .wasm file, a policy's folder, or oci://REFERENCE
    module: ModuleArg,
    /// A public key that may have signed it; repeat it for more
    #[arg(long, required = true, value_name = "FILE")]
    key: Vec<PathBuf>,
    #[command(flatten)]
    source: Source,
}

impl Verify {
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
