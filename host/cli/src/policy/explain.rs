//! `reeve policy explain`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use reeve_cluster::commands::{self, Explained, Explanation};
use reeve_cluster::{PodId, policy};
use reeve_engine::flags::name;
use reeve_engine::{Kind, format_instant, one_line};
use serde_json::json;

use super::replay::save_cases;
use crate::flags::{Folder, Global};
use crate::from::FromFiles;

#[derive(Args)]
pub struct ExplainFlags {
    /// The kind of policy
    kind: Kind,
    /// The node. For gpu-request, the namespace
    #[arg(value_parser = name)]
    node: String,
    /// The pod to place or to make room for. For other kinds, only this pod's decision
    #[arg(long, value_name = "NAMESPACE/POD")]
    pod: Option<PodId>,
    /// Write the decision to a new case file
    #[arg(long, value_name = "FILE")]
    save_case: Option<PathBuf>,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    from: FromFiles,
}

impl ExplainFlags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let (policies, client) = (self.folder.read(global.engine()?, self.kind)?, self.from.client(global).await?);
        policy::load(&client, &policies).await;
        let explanation = commands::explain(&client, &policies, self.kind, (&self.node, self.pod.as_ref())).await?;
        global.output.show(&explanation, describe)?;
        let Some(file) = &self.save_case else { return Ok(()) };
        ensure!(!explanation.decisions.is_empty(), "there is no decision to save");
        save_cases(file, self.kind, explanation.decisions.into_iter().map(|decision| decision.record).collect())
    }
}

fn describe(explanation: &Explanation) -> String {
    let revision = explanation.revision.as_ref().map(|info| format!("Policy: {info}, from {}", explanation.origin));
    let notes = Vec::from_iter(explanation.notes.iter().map(|note| one_line(note))).join("\n");
    let sections = revision.into_iter().chain(explanation.decisions.iter().map(describe_decision)).chain([notes]);
    Vec::from_iter(sections).join("\n\n")
}

fn describe_decision(Explained { record, printed, host, .. }: &Explained) -> String {
    let yaml = |value: serde_json::Value| serde_saphyr::to_string(&value).unwrap_or_else(|_| value.to_string());
    let parts = [
        ("Settings", (!record.settings.is_empty()).then(|| yaml(json!(record.settings)))),
        ("Input", Some(yaml(record.input.clone()))),
        ("Facts that it read", (!record.facts.is_empty()).then(|| yaml(json!(record.facts)))),
        ("Its log", (!printed.is_empty()).then(|| Vec::from_iter(printed.lines().map(one_line)).join("\n"))),
        ("Answer", record.answer.clone().map(yaml)),
        ("The call fails", record.error.clone()),
        ("The host", (!host.is_empty()).then(|| Vec::from_iter(host.iter().map(|line| one_line(line))).join("\n"))),
    ];
    let part = |(title, text): (&str, Option<String>)| {
        Some(format!("{title}:{}", String::from_iter(text?.lines().map(|line| format!("\n  {line}")))))
    };
    let about = format!("About {}, at {}", one_line(&record.subject), format_instant(record.now));
    Vec::from_iter([about].into_iter().chain(parts.into_iter().filter_map(part))).join("\n")
}
