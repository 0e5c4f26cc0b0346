//! `reeve policy plan`.

use anyhow::Result;
use clap::Args;
use reeve_cluster::policy::{self, Difference, Plan};

use super::module::{Choices, HELP, Named};
use crate::exit::refused;
use crate::flags::{Folder, Global};
use crate::output::{count, table};

#[derive(Args)]
#[group(id = "plan")]
pub struct Flags {
    #[arg(help = HELP)]
    module: Named,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    folder: Folder,
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let engine = global.engine()?;
        let candidate = self.choices.revision(&self.module, self.module.load(&engine)?)?;
        let (policies, client) = (self.folder.read(engine, candidate.kind())?, global.client().await?);
        policy::load(&client, &policies).await;
        let plan = policy::plan(&client, &policies, candidate.into()).await?;
        global.output.show(&plan, describe)?;
        if plan.differences.is_empty() { Ok(()) } else { Err(refused("the candidate would change the cluster")) }
    }
}

fn describe(plan: &Plan) -> String {
    let side = |value: &Option<String>| match value.as_deref() {
        Some("") => "\"\"".into(),
        value => value.unwrap_or_default().to_owned(),
    };
    let row = |it: &Difference| [it.object.clone(), it.what.clone(), side(&it.in_force), side(&it.candidate)];
    let named = |it: &policy::Named| format!("{} {} (revision {})", it.name, it.version, it.revision);
    let mut lines = vec![format!("In force:  {}\nCandidate: {}\n", named(&plan.in_force), named(&plan.candidate))];
    if !plan.differences.is_empty() {
        lines.push(table(["OBJECT", "WHAT", "IN FORCE", "CANDIDATE"], plan.differences.iter().map(row)) + "\n");
    }
    lines.push(match plan.looked_at {
        0 => format!(
            "There is nothing for {} to decide just now; try `reeve policy replay` on a decision log.",
            plan.kind
        ),
        objects => format!("Looked at {}: {}.", count(objects, "object"), count(plan.differences.len(), "difference")),
    });
    lines.extend(plan.guard.map(|guard| format!("The disruption guard would be {guard}.")));
    lines.extend(plan.notes.iter().cloned());
    lines.join("\n")
}
