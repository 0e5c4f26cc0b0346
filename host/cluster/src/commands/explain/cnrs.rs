//! Explains `label-merge` and `taints`.

use std::collections::BTreeMap;
use std::sync::Arc;

use reeve_engine::Text;
use reeve_engine::label_merge::Change;
use reeve_engine::taints::{Agent, AgentState, Taint};

use super::Explainer;
use crate::api::CNRS;
use crate::error::Result;
use crate::job::backoff::Cause;
use crate::job::report::NODES_REPORTED;
use crate::jobs::taints::evaluation::Evaluation;
use crate::jobs::taints::guard::Guard;
use crate::jobs::{label_merge, taints};
use crate::objects::cnr::Cnr;
use crate::state::agents::Agents;
use crate::state::healthz::Healthz;

const RETRIES: &str = "Backoff: it asks again, after at most 30 s.";

impl Explainer<'_> {
    async fn cnr(&self) -> Result<Option<Cnr>> {
        let path = CNRS.named(&self.node.facts.name);
        self.client.retry(|| self.client.get(&path)).await
    }

    fn backoff(&self, paused: &BTreeMap<Text, Cause>) -> Option<String> {
        let why = match paused.get(&self.node.facts.name)? {
            Cause::Undone => "another writer keeps undoing this write",
            _ => "each write calls for another",
        };
        Some(format!("Backoff: {why}, so it waits up to five minutes between them."))
    }

    pub(crate) async fn labels(&mut self) -> Result<()> {
        let stored = self.cnr().await?;
        let (verb, cnr) = stored.map_or(("creates", Cnr::default()), |cnr| ("patches", cnr));
        let passed_over = [
            (!self.report.scope.cnr_lifecycle, "the controller keeps no CNRs"),
            (!self.is_selected(), "the node is outside the controller's --label-selector"),
            (self.node.terminating || cnr.terminating, "the Node or its CNR is being deleted"),
        ];
        let (node, backoff) = (self.node.clone(), self.backoff(&self.report.waiting.paused_labels));
        let host = |change: Option<&Change>| {
            if let Some((_, why)) = passed_over.iter().find(|(applies, _)| *applies) {
                return vec![format!("It asks and writes nothing: {why}.")];
            }
            let patch = label_merge::patch::patch(&node, &cnr, change.unwrap_or(&Change::default()));
            let write = patch.map(|patch| format!("It {verb} the CNR: {patch}"));
            match (change, write) {
                (Some(_), None) => vec!["Nothing differs, so it writes nothing.".into()],
                (Some(_), Some(write)) => [write].into_iter().chain(backoff).collect(),
                (None, write) => ["It changes no label.".into(), RETRIES.into()].into_iter().chain(write).collect(),
            }
        };
        self.ask(&label_merge::input::input(&node, &cnr), &[], host).await
    }

    pub(crate) async fn taints(&mut self) -> Result<()> {
        let (node, cnr) = (self.node.clone(), self.cnr().await?.map(Arc::new));
        let options = self.report.scope.healthz.clone();
        let agents = self.agents(&options.clone().unwrap_or_default()).await?;
        let is_covered =
            self.is_selected() && options.as_ref().is_some_and(|it| it.node_selector.matches(&node.facts.labels));
        let ours = cnr.as_ref().map(|cnr| cnr.our_taints(is_covered, self.client.now())).unwrap_or_default();
        let (guard, backoff) =
            (self.report.guard.unwrap_or_default(), self.backoff(&self.report.waiting.paused_taints));
        if self.report.waiting.uncounted {
            self.notes.push(
                "Guard: no taint is added and no pod is evicted, since a watch is stale or a node is not decided."
                    .into(),
            );
        }
        let input = taints::input::input(&node, agents, ours.clone());
        self.ask(&input, &[], |verdict| match (options.filter(|_| is_covered), verdict) {
            (None, _) => {
                vec!["It does not ask: taints are off, or else the node is outside the selectors and loses reeve's taints.".into()]
            }
            (_, None) => vec!["It changes no taint.".into(), RETRIES.into()],
            (Some(options), Some(verdict)) => {
                taint_actions(&Evaluation { cnr, ours, verdict: verdict.clone() }, &options, guard, backoff)
            }
        })
        .await
    }

    /// Only the leader knows since when an agent has been down.
    async fn agents(&mut self, options: &Healthz) -> Result<Vec<Agent>> {
        let (name, reported) = (&self.node.facts.name, &self.report.waiting.agents_down);
        let mut agents = Agents::new(options).read_live(self.client, name).await?;
        for agent in &mut agents {
            match reported.get(name).and_then(|down| down.get(&agent.name)) {
                _ if agent.state == AgentState::Ready => {
                    agent.since = agent.since.saturating_sub_unsigned(agent.grace);
                    self.notes.push(format!("The leader does not report since when {} is ready, so that is made up.", agent.name));
                }
                Some(since) => agent.since = *since,
                None => self.notes.push(format!(
                    "The leader, which reports up to {NODES_REPORTED} nodes, has not said since when {} is down, so that counts from now.",
                    agent.name
                )),
            }
        }
        Ok(agents)
    }
}

fn taint_actions(evaluation: &Evaluation, options: &Healthz, guard: Guard, backoff: Option<String>) -> Vec<String> {
    if evaluation.cnr.is_none() {
        return vec!["It waits for the node to have a CNR.".into()];
    }
    let list = |taints: Vec<Taint>| {
        Some(Vec::from_iter(taints.iter().map(Taint::to_string)).join(", ")).filter(|it| !it.is_empty())
    };
    let wait = |is_held: bool, qps: f64, flag: &str| match (is_held, qps > 0.0) {
        (true, _) => format!("Guard: it waits, since the disruption guard is {guard}."),
        (false, true) => {
            format!("Rate limit: it waits for its turn, which comes {qps} times a second over all nodes ({flag}).")
        }
        (false, false) => format!("Rate limit: it never will, since {flag} is 0."),
    };
    let mut actions = Vec::from_iter(list(evaluation.removals()).map(|taints| format!("It removes {taints} at once.")));
    if let Some(taints) = list(evaluation.additions()) {
        actions.extend([
            format!("It is to add {taints}."),
            wait(guard.holds_taints, options.taint_qps, "--healthz-taint-qps"),
        ]);
        actions.extend(backoff);
    }
    if evaluation.may_evict() {
        let turn = wait(guard.holds_evictions, options.evict_qps, "--healthz-evict-qps");
        actions.extend(["It is to evict any reclaimed pods.".into(), turn]);
    } else if evaluation.verdict.evict_reclaimed_pods {
        actions.push("It evicts no pod before the taints are on the CNR, and one keeps reclaimed pods off.".into());
    }
    if actions.is_empty() {
        actions.push("The CNR has the taints that are wanted, so it changes none.".into());
    } else if options.dry_run {
        actions.push("With --healthz-dry-run, it only logs that.".into());
    }
    actions
}
