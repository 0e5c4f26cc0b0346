//! What `apply` checks before it writes: the folder's cases, and at a terminal the user's consent.

use std::io::{IsTerminal, Write, stderr, stdin};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use reeve_cluster::{Client, commands, policy};
use reeve_engine::{Engine, Module, Policies, Revision, cases};

use super::module::ModuleArg;
use crate::exit::refused;
use crate::input;
use crate::output::{count, remark};

pub fn at_a_terminal() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// What is wrong with the cases in a policy's folder. None if they pass, or there are none.
pub fn failed_cases(module: &ModuleArg, compiled: &Arc<Module>, given: &cases::Options) -> Option<String> {
    let ModuleArg::Path(folder) = module else { return None };
    let file = Some(folder.join("cases.yaml")).filter(|file| file.exists())?;
    let results = input::read(&file).and_then(|text| cases::run(compiled, &text, given).map_err(|why| anyhow!(why)));
    let flaw = match results {
        Ok(results) => match results.iter().filter(|case| !case.passed).count() {
            0 => return None,
            failed => format!("{failed} of {} failed", count(results.len(), "case")),
        },
        Err(error) => format!("the cases cannot be run: {error:#}"),
    };
    Some(format!("{flaw}; see `reeve policy test {module}`"))
}

/// A script that has no rollout was written for 0.1.0, which ran no cases, so it only gets a warning.
pub fn despite(failed_cases: &str, has_rollout: bool) -> Result<()> {
    if has_rollout || at_a_terminal() {
        return Err(refused(format!("nothing is applied: {failed_cases}")));
    }
    remark(&format!("warning: {failed_cases}"));
    Ok(())
}

/// Shows the summary of the plan, and asks.
pub async fn with_a_plan(client: &Client, engine: Engine, revision: Option<Revision>) -> Result<()> {
    let plan = async {
        let revision = revision.ok_or(anyhow!("with --kind, the module is not pulled here"))?;
        let policies = Policies::builtin(engine, reeve_cluster::kinds_asked(revision.kind()))?;
        policy::load(client, &policies).await;
        anyhow::Ok(super::plan::summary(&commands::plan(client, &policies, revision.into(), None).await?))
    };
    remark(&plan.await.unwrap_or_else(|error| format!("There is no plan to show: {error:#}")));
    write!(stderr(), "\nApply it? [y/N] ")?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    match &*answer.trim().to_lowercase() {
        "y" | "yes" => Ok(()),
        _ => Err(refused("nothing is applied")),
    }
}
