//! `reeve policy plan`.

use anyhow::Result;
use clap::Args;
use reeve_cluster::commands::{self, Difference, Plan};
use reeve_cluster::policy::{self, Bound};
use reeve_engine::{Instant, one_line};

use super::module::{Choices, HELP, ModuleArg};
use crate::flags::{Folder, Global, instant};
use crate::from::FromFiles;
use crate::output::{count, refused, table};

/// How many groups of changes, and of failures, the summary lists.
const GROUPS_SHOWN: usize = 20;

#[derive(Args)]
pub struct PlanFlags {
    #[arg(help = HELP)]
    module: ModuleArg,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    from: FromFiles,
    /// List every difference, and not only the groups
    #[arg(long)]
    all: bool,
    /// Exit 0 if at most this many nodes would change, and the policy fails on none
    #[arg(long, value_name = "N|N%")]
    max_changed: Option<Bound>,
    /// The time that the policies are told, in RFC 3339. Without it, the API server's, or the snapshot's
    #[arg(long, value_parser = instant, value_name = "TIME")]
    now: Option<Instant>,
}

impl PlanFlags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let engine = global.engine()?;
        let candidate = self.choices.revision(&self.module, &self.module.load(&engine)?)?;
        let (policies, client) = (self.folder.read(engine, candidate.kind)?, self.from.client(global).await?);
        policy::load(&client, &policies).await;
        let plan = commands::plan(&client, &policies, candidate, self.now).await?;
        global.output.show(&plan, |plan| if self.all { describe(plan, every_line(plan)) } else { summary(plan) })?;
        let [changed, failed] = [plan.changed, failed(&plan)].map(|nodes| count(nodes, plan.kind.unit()));
        Err(refused(match self.max_changed {
            None if !plan.differences.is_empty() => "the candidate would change the cluster".into(),
            Some(_) if !plan.failures.is_empty() => format!("the candidate fails on {failed}"),
            Some(most) if most.is_exceeded(plan.changed, plan.nodes) => {
                format!("the candidate would change {changed}, past --max-changed {most}")
            }
            _ => return Ok(()),
        }))
    }
}

fn failed(plan: &Plan) -> usize {
    plan.failures.iter().map(|failure| failure.nodes.len()).sum()
}

pub fn summary(plan: &Plan) -> String {
    describe(plan, [groups("Changes", &plan.changes, GROUPS_SHOWN), groups("Failures", &plan.failures, GROUPS_SHOWN)])
}

fn groups(title: &str, groups: &[impl ToString], shown: usize) -> Option<String> {
    let lines = groups.iter().take(shown).map(|group| format!("  {}\n", one_line(&group.to_string())));
    let hidden = groups.len().saturating_sub(shown);
    let more = (hidden > 0).then(|| format!("  and {hidden} more; `plan --all` lists them\n"));
    (!groups.is_empty()).then(|| format!("{title}:\n{}", String::from_iter(lines.chain(more))))
}

fn every_line(plan: &Plan) -> [Option<String>; 2] {
    let side = |value: &Option<String>| match value.as_deref() {
        Some("") => "\"\"".into(),
        value => value.unwrap_or_default().to_owned(),
    };
    let row = |it: &Difference| [it.object.clone(), it.what.clone(), side(&it.in_force), side(&it.candidate)];
    let lines = || table(["OBJECT", "WHAT", "IN FORCE", "CANDIDATE"], plan.differences.iter().map(row)) + "\n";
    [(!plan.differences.is_empty()).then(lines), groups("Failures", &plan.failures, usize::MAX)]
}

fn describe(plan: &Plan, sections: [Option<String>; 2]) -> String {
    let mut lines = vec![format!("In force:  {}\nCandidate: {}\n", plan.in_force, plan.candidate)];
    lines.extend(sections.into_iter().flatten());
    let (nodes, differences) = (count(plan.nodes, plan.kind.unit()), count(plan.differences.len(), "difference"));
    lines.push(match plan.nodes {
        0 => {
            format!(
                "There is no {} for {} to decide about; try `reeve policy replay` on a decision log.",
                plan.kind.unit(),
                plan.kind
            )
        }
        _ => format!("Of {nodes}, it changes {} and fails on {}: {differences}.", plan.changed, failed(plan)),
    });
    lines.extend(
        plan.held.iter().map(|why| format!("By default it is held until you approve it: it {}", one_line(why))),
    );
    lines.extend(plan.guard.map(|guard| format!("The disruption guard would be {guard}.")));
    lines.extend(plan.notes.iter().cloned());
    lines.join("\n")
}
