//! `reeve policy apply`.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use reeve_cluster::commands::Candidate;
use reeve_cluster::policy::{Bound, Rollout, Step};
use reeve_engine::flags::{duration, period};
use reeve_engine::{Engine, Kind, LoadError, Revision};
use serde_json::json;

use super::confirm;
use super::module::{Choices, HELP, ModuleArg};
use super::source::Source;
use crate::exit::refused;
use crate::flags::Global;
use crate::output::{Format, print, remark};

#[derive(Args)]
#[group(id = "apply")]
pub struct Flags {
    #[arg(help = format!("{HELP}; or oci://REFERENCE"))]
    module: ModuleArg,
    #[command(flatten)]
    choices: Choices,
    /// Hold the revision until it is promoted if it would change more nodes than this
    #[arg(long, value_name = "N|N%")]
    max_changed: Option<Bound>,
    /// A step of the rollout: the nodes of a label selector, or a share of all. Repeat it for more steps
    #[arg(long, value_name = "SELECTOR|N%")]
    canary: Vec<Step>,
    /// How long each step lasts. Without it, each lasts until `reeve policy promote`
    #[arg(long, requires = "canary", value_parser = duration, value_name = "DURATION")]
    canary_wait: Option<Duration>,
    /// Why, for the history
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// At a terminal, do not show the plan and ask first
    #[arg(short, long)]
    yes: bool,
    /// Print the objects for Git instead. It needs no cluster
    #[arg(long)]
    dry_run: bool,
    /// How long to wait for the leader, on top of each step's wait
    #[arg(long, default_value = "3m", value_parser = period, value_name = "DURATION")]
    timeout: Duration,
    #[command(flatten)]
    source: Source,
}

struct Prepared {
    kind: Kind,
    candidate: Candidate,
    /// None for an artifact that was not pulled here.
    revision: Option<Revision>,
    failed_cases: Option<String>,
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let engine = global.engine()?;
        let Prepared { kind, mut candidate, revision, failed_cases } = self.prepare(global, &engine).await?;
        let rollout = self.rollout();
        if let Some(rollout) = &rollout {
            candidate = candidate.with_rollout(rollout)?;
        }
        let candidate = candidate.with_reason(self.reason.as_deref().unwrap_or_default());
        if !self.dry_run {
            let client = global.client().await?;
            let has_rollout = candidate.has_rollout(&client).await?;
            if let Some(failed) = failed_cases {
                confirm::despite(&failed, has_rollout)?;
            }
            if has_rollout && rollout.is_none() {
                remark(&format!(
                    "The Policy keeps its spec.rollout; to change that: kubectl edit policies.reeve.dev {kind}"
                ));
            }
            if !self.yes && confirm::at_a_terminal() {
                confirm::with_a_plan(&client, engine, revision).await?;
            }
            return super::report(global, kind, candidate.apply(&client, self.timeout, &remark).await?);
        }
        if let Some(failed) = failed_cases {
            confirm::despite(&failed, rollout.is_some())?;
        }
        let objects = candidate.objects(global.access.namespace.as_deref());
        match global.output {
            Format::Json => {
                print(&serde_json::to_string_pretty(&json!({"apiVersion": "v1", "kind": "List", "items": objects}))?)
            }
            _ => print(&serde_saphyr::to_string_multiple(&objects)?),
        }
    }

    /// None if no flag gives one.
    fn rollout(&self) -> Option<Rollout> {
        let mut rollout = Rollout::default();
        rollout.max_changed = self.max_changed;
        rollout.steps = self.canary.clone();
        rollout.steps.iter_mut().for_each(|step| step.wait = self.canary_wait);
        Some(rollout).filter(|rollout| *rollout != Rollout::default())
    }

    async fn prepare(&self, global: &Global, engine: &Engine) -> Result<Prepared> {
        let artifact = self.source.artifact(&self.module)?;
        if let Some((artifact, kind)) = artifact.clone().zip(self.choices.kind) {
            let candidate = Candidate::oci(kind, self.choices.settings()?, artifact)?;
            return Ok(Prepared { kind, candidate, revision: None, failed_cases: None });
        }
        let found = self.source.find(&self.module, engine, (!self.dry_run).then_some(global)).await;
        let (module, given) =
            if artifact.is_some() { found.context("without --kind, the module is pulled here first")? } else { found? };
        module.provenance.check_form(&module.bytes).with_context(|| self.module.to_string())?;

        // What the leader would refuse is refused here, before anything is written.
        let refusal =
            |error: anyhow::Error| if error.is::<LoadError>() { refused(format!("{error:#}")) } else { error };
        let loaded = (engine.load(&module).with_context(|| self.module.to_string()).map_err(refusal)?, given);
        let revision = self.choices.revision(&self.module, &loaded).map_err(refusal)?;
        let (kind, settings) = (revision.kind(), revision.settings().clone());
        let candidate = match artifact {
            Some(artifact) => Candidate::oci(kind, settings, artifact)?,
            None => Candidate::module(kind, settings, module)?,
        };
        let failed_cases = confirm::failed_cases(&self.module, &loaded.0, &loaded.1);
        Ok(Prepared { kind, candidate, revision: Some(revision), failed_cases })
    }
}
