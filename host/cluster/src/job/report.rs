//! What only the leader knows, left in a ConfigMap for `reeve status`, `policy plan` and `policy explain`.

use std::collections::BTreeMap;
use std::time::Duration;

use reeve_engine::{Kind, Origin, Policies, RevisionInfo, Text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Cause, Term};
use crate::api::{Client, JsonConfigMap};
use crate::state::{Guard, Scope};
use crate::{Never, Result};

pub(crate) const CONFIG_MAP: &str = "reeve-status";
pub(crate) const NODES_REPORTED: usize = 500;
const PERIOD: Duration = Duration::from_millis(250);
const AFTER_WRITE: Duration = Duration::from_secs(1);
const AFTER_FAILURE: Duration = Duration::from_secs(10);
/// An unchanged report is checked this often, in case its ConfigMap was deleted.
const RESYNC: Duration = Duration::from_secs(60);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    pub policies: Vec<Running>,
    pub guard: Option<Guard>,
    pub scope: Scope,
    pub waiting: Waiting,
}

/// The revision that decides one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Running {
    pub kind: Kind,
    pub origin: Origin,
    /// Empty if no decision of this kind is made.
    #[serde(flatten)]
    pub revision: RevisionInfo,
    /// Why the revision last offered does not run, or why calls fail.
    pub problem: Option<String>,
}

/// Why writes to nodes are delayed. Each map is by node, and has at most [`NODES_REPORTED`] entries.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Waiting {
    /// When each agent went down.
    pub agents_down: BTreeMap<Text, BTreeMap<Text, reeve_engine::Instant>>,
    pub paused_labels: BTreeMap<Text, Cause>,
    pub paused_taints: BTreeMap<Text, Cause>,
    /// The guard has no complete count of the nodes.
    pub uncounted: bool,
}

pub(crate) fn cut<T>(by_node: BTreeMap<Text, T>) -> BTreeMap<Text, T> {
    by_node.into_iter().take(NODES_REPORTED).collect()
}

impl Report {
    pub fn is_default(&self) -> bool {
        json!(self) == json!(Self::default())
    }

    /// A missing report stands for a controller with default flags and no policy folder.
    pub async fn read(client: &Client) -> Result<Self> {
        config_map().read(client).await
    }
}

fn config_map() -> JsonConfigMap {
    JsonConfigMap { name: CONFIG_MAP.into(), key: "report.json" }
}

pub(crate) async fn publish(term: &Term<'_>) -> Never {
    let mut published: Option<(Value, tokio::time::Instant)> = None;
    loop {
        sleep(PERIOD).await;
        let policies = term.policies.kinds.iter().filter_map(|kind| describe(term.policies, *kind)).collect();
        let report = Report { policies, ..term.report.lock().clone() };
        if published.as_ref().is_some_and(|(last, at)| *last == json!(report) && at.elapsed() < RESYNC) {
            continue;
        }
        match config_map().write(&term.client, &report).await {
            Ok(()) => {
                published = Some((json!(report), tokio::time::Instant::now()));
                sleep(AFTER_WRITE).await;
            }
            Err(error) => {
                tracing::warn!(%error, "`reeve status` is out of date");
                published = None;
                sleep(AFTER_FAILURE).await;
            }
        }
    }
}

/// None unless the kind's calls fail or `--policy-dir` has the kind. Otherwise its Policy object says everything.
fn describe(policies: &Policies, kind: Kind) -> Option<Running> {
    let in_force = policies.in_force(kind);
    let failure = in_force.revision.as_deref().and_then(|revision| policies.failing(revision));
    if failure.is_none() && !policies.has(kind, Origin::PolicyDir) {
        return None;
    }
    let problem = in_force.problem.or(failure.map(|failing| format!("calls fail: {}", failing.cause)));
    let revision = in_force.revision.map(|revision| revision.info()).unwrap_or_default();
    Some(Running { kind, origin: in_force.origin, revision, problem })
}
