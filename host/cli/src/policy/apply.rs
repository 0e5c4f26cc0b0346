//! `reeve policy apply`.

use std::io::{IsTerminal, Write, stderr, stdin};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use futures::future::Either;
use reeve_cluster::Client;
use reeve_cluster::commands::{self, NewSpec};
use reeve_cluster::policy::{self, Bound, RolloutSpec, Step};
use reeve_engine::flags::{duration, period};
use reeve_engine::{Engine, LoadError, Policies, RawModule, Revision};

use super::folder;
use super::module::{Choices, HELP, ModuleArg, Source};
use crate::flags::Global;
use crate::output::{refused, remark};

#[derive(Args)]
pub struct ApplyFlags {
    #[arg(help = format!("{HELP}; or oci://REFERENCE"))]
    module: ModuleArg,
    #[command(flatten)]
    choices: Choices,
    /// Hold the revision until it is promoted if it would change more nodes than this. 100% turns every hold off
    #[arg(long, value_name = "N|N%")]
    max_changed: Option<Bound>,
    /// A step of the rollout: the nodes of a label selector, or a share of all. Repeat it for more steps
    #[arg(long, value_name = "SELECTOR|N%")]
    canary: Vec<Step>,
    /// How long each step lasts. Without it, each lasts until `reeve policy promote`
    #[arg(long, requires = "canary", value_parser = duration, value_name = "DURATION")]
    canary_wait: Option<Duration>,
    /// Why, for the history
    #[arg(long, default_value = "", hide_default_value = true, value_name = "TEXT")]
    reason: String,
    /// Approve the revision without being asked, even if it takes something away. A bound in maxChanged still holds it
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

impl ApplyFlags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let (engine, rollout) = (global.engine()?, self.rollout());
        let artifact = self.source.artifact(&self.module)?;
        let new_spec = |kind, module, settings| NewSpec::new(kind, module, settings, rollout.as_ref());
        let (mut spec, revision) = match (artifact, self.choices.kind) {
            (Some(artifact), Some(kind)) => (new_spec(kind, Either::Right(artifact), self.choices.settings()?)?, None),
            (artifact, _) => {
                let (module, revision) = self.check(global, &engine).await?;
                let module = artifact.map_or(Either::Left(module), Either::Right);
                (new_spec(revision.kind, module, revision.settings.clone())?, Some(revision))
            }
        };
        spec.reason = self.reason;
        if self.dry_run {
            return global.output.show_objects(&spec.objects(global.access.namespace.as_deref()));
        }
        let (client, kind) = (global.client().await?, spec.kind);
        if spec.has_stored_rollout(&client).await? && rollout.is_none() {
            remark(&format!("The Policy keeps its spec.rollout; to change it: kubectl edit policies.reeve.dev {kind}"));
        }
        spec.is_approved = self.yes || at_a_terminal();
        if !self.yes && at_a_terminal() {
            confirm_with_a_plan(&client, engine, revision).await?;
        }
        super::report(global, kind, spec.apply(&client, self.timeout, &remark).await?)
    }

    /// None if no flag gives a rollout.
    fn rollout(&self) -> Option<RolloutSpec> {
        let steps = self.canary.iter().map(|step| Step { wait: self.canary_wait, ..step.clone() }).collect();
        Some(RolloutSpec { max_changed: self.max_changed, max_failed: None, steps })
            .filter(|spec| *spec != RolloutSpec::default())
    }

    /// Loads the module as the leader would, and runs its cases, to refuse it before any write.
    async fn check(&self, global: &Global, engine: &Engine) -> Result<(RawModule, Revision)> {
        let advice = "to keep its rollout and all else, apply a Policy's YAML with `kubectl apply --server-side -f`";
        anyhow::ensure!(!self.module.is_manifest(), crate::output::usage(advice));
        let is_pulled = matches!(self.module, ModuleArg::Oci(_));
        let found = self.source.find(&self.module, engine, (!self.dry_run).then_some(global)).await;
        let (module, given) =
            if is_pulled { found.context("without --kind, the module is pulled here first")? } else { found? };
        module.provenance.check_form(&module.bytes).with_context(|| self.module.to_string())?;
        let refusal =
            |error: anyhow::Error| if error.is::<LoadError>() { refused(format!("{error:#}")) } else { error };
        let loaded = (engine.load(&module).with_context(|| self.module.to_string()).map_err(refusal)?, given);
        let revision = self.choices.revision(&self.module, &loaded).map_err(refusal)?;
        if let ModuleArg::Path(folder) = &self.module
            && folder.is_dir()
        {
            folder::check(folder, &loaded).map_err(|flaw| refused(format!("nothing is applied: {flaw:#}")))?;
        }
        Ok((module, revision))
    }
}

fn at_a_terminal() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// Fails unless the user, having seen the plan's summary, answers yes.
async fn confirm_with_a_plan(client: &Client, engine: Engine, revision: Option<Revision>) -> Result<()> {
    let plan = async {
        let revision = revision.ok_or(anyhow!("with --kind, the module is not pulled here"))?;
        let policies = Policies::builtin(engine, reeve_cluster::kinds_asked(revision.kind))?;
        policy::load(client, &policies).await;
        anyhow::Ok(super::plan::summary(&commands::plan(client, &policies, revision, None).await?))
    };
    remark(&plan.await.unwrap_or_else(|error| format!("There is no plan to show: {error:#}")));
    write!(stderr(), "\nApply it? [y/N] ")?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), refused("nothing is applied"));
    Ok(())
}
