//! A Policy's status, and how it changes. No I/O.

use reeve_engine::{Builtin, Instant, Kind, Revision, RevisionInfo, format_instant, one_line};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::history::Entry;
use super::spec::{any_object, any_objects, without_defaults};
use super::{ModuleSource, Rollout};

pub(crate) const ACCEPTED: &str = "Accepted";
pub(crate) const READY: &str = "Ready";
/// A condition that is there only while nothing asks the policy.
pub(crate) const USED: &str = "Used";
const SECOND: Instant = 1_000_000_000;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = without_defaults)]
pub(crate) struct Status {
    pub observed_generation: i64,
    /// Of the spec that was observed, leaving out `suspend`.
    pub spec_digest: Option<String>,
    /// While this is the spec's generation, the spec is set aside by a rollback.
    pub rolled_back_generation: Option<i64>,
    /// The revision that every host runs, but on the nodes of a rollout.
    #[schemars(schema_with = "any_object")]
    pub current: Option<PinnedRevision>,
    /// The revision that a rollback returns to.
    #[schemars(schema_with = "any_object")]
    pub previous: Option<PinnedRevision>,
    /// The spec's revision while it is not in force everywhere, and how far it has come.
    #[schemars(schema_with = "any_object")]
    pub rollout: Option<Rollout>,
    /// The last `reeve policy promote` or `rollback`, and the leader's answer.
    #[schemars(schema_with = "any_object")]
    pub request: Option<Request>,
    /// The last ten revisions, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "any_objects")]
    pub history: Vec<Entry>,
    /// Accepted, once the spec has loaded; Ready, while the leader runs it; Used is false while nothing asks it.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
}

// Not k8s-openapi's type, which requires a time that another writer's condition may leave out.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = without_defaults, extend("required" = ["type", "status"]))]
pub(crate) struct Condition {
    pub r#type: String,
    #[schemars(extend("enum" = ["True", "False", "Unknown"]))]
    pub status: String,
    pub reason: String,
    pub message: String,
    pub observed_generation: Option<i64>,
    #[schemars(extend("format" = "date-time"))]
    pub last_transition_time: Option<String>,
}

/// A revision, with a source whose bytes cannot change. A built-in is pinned by name, so that upgrades apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, derive_more::Display)]
#[serde(default)]
#[display("{info}")]
pub(crate) struct PinnedRevision {
    #[serde(flatten)]
    pub info: RevisionInfo,
    pub digest: String,
    pub source: ModuleSource,
    /// The namespace of the ConfigMap or the pull secret.
    pub namespace: String,
}

/// A `promote` or a `rollback`. The command leaves it in the status, and the leader carries it out. So the leader can
/// load a revision before any host is told to run it, and a request that is sent twice is carried out once.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Request {
    pub id: String,
    /// The generation of the spec that the caller saw. A newer spec cancels the request.
    pub generation: i64,
    pub author: String,
    pub action: Action,
    /// For a rollback: a number in the history.
    pub to: Option<u32>,
    pub answered: bool,
    /// Why the request was not carried out.
    pub error: Option<String>,
    /// The error is a missing or bad signature.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Action {
    Promote,
    PromoteAll,
    Rollback,
    /// An action that only a newer reeve knows.
    #[default]
    #[serde(other)]
    Unknown,
}

/// What has become of the spec.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SpecState {
    /// The leader has not reported on the spec.
    Untried,
    /// The spec is refused, or cannot be fetched or tried just now.
    NotLoaded,
    /// The spec's revision, or a rollback's, is in `status.rollout`: held, at a step, or stopped.
    RollingOut,
    InForce,
    /// A rollback has set the spec aside.
    SetAside,
}

/// A condition's reason, and the phase of a rollout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reason {
    Loaded,
    Running,
    Loading,
    /// The module, its signature or its settings are bad.
    Refused,
    /// The module cannot be fetched just now.
    Unavailable,
    Overridden,
    RolledBack,
    Suspended,
    /// The revision failed its trial.
    Failing,
    /// The revision would take something away on many nodes, or change more nodes than `maxChanged`.
    Held,
    /// A step's wait is running.
    Progressing,
    /// A step with no wait.
    Paused,
    /// A step that selects no node.
    NoNodes,
    /// The leader stopped the rollout.
    Undone,
    /// The cluster lacks a CRD or an agent, or the controller a flag.
    NothingAsks,
    /// A reason that only a newer reeve knows.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Reason {
    pub fn of(condition: &Condition) -> Self {
        Self::deserialize(Value::from(&*condition.reason)).unwrap_or_default()
    }
}

/// The message of `Accepted` for a spec that has loaded as `pinned`. No other field records the spec's revision.
pub(crate) fn accepted(pinned: &PinnedRevision) -> String {
    one_line(&format!("The spec is {pinned}"))
}

impl Status {
    pub fn spec_state(&self) -> SpecState {
        match self.condition(ACCEPTED) {
            _ if self.rollout.is_some() => SpecState::RollingOut,
            _ if self.is_rolled_back() => SpecState::SetAside,
            None => SpecState::Untried,
            Some(loaded) if Reason::of(loaded) == Reason::Loaded || self.spec_is_current() => SpecState::InForce,
            Some(_) => SpecState::NotLoaded,
        }
    }

    /// Whether the spec has loaded as the current revision.
    pub fn spec_is_current(&self) -> bool {
        self.current.as_ref().is_some_and(|current| self.spec_is(current))
    }

    pub fn spec_is(&self, revision: &PinnedRevision) -> bool {
        self.condition(ACCEPTED).is_some_and(|condition| condition.message.starts_with(&accepted(revision)))
    }

    /// The `Accepted` condition, if it is false and no rollback has set the spec aside.
    pub fn spec_failure(&self) -> Option<&Condition> {
        self.condition(ACCEPTED).filter(|condition| condition.status != "True" && !self.is_rolled_back())
    }

    /// The rollout, if its revision decides for some nodes.
    pub fn at_a_step(&self) -> Option<&Rollout> {
        self.rollout.as_ref().filter(|rollout| !rollout.steps.is_empty())
    }

    /// The named condition, if it is about the observed generation.
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().find(|it| it.r#type == name && it.observed_generation == Some(self.observed_generation))
    }

    /// Whether any revision is in this ConfigMap.
    pub fn names(&self, config_map: &str) -> bool {
        let Self { current, previous, rollout, history, .. } = self;
        let revisions = current.iter().chain(previous).chain(rollout.iter().map(|rollout| &rollout.revision));
        revisions.chain(history.iter().map(|entry| &entry.revision)).any(|it| it.source.is_in(config_map))
    }

    pub fn is_rolled_back(&self) -> bool {
        self.rolled_back_generation == Some(self.observed_generation)
    }

    /// Replaces each record of the same bytes and settings with `pinned`, whose source or signer may be newer.
    pub fn repin(&mut self, kind: Kind, pinned: &PinnedRevision) {
        let live = self.current.iter_mut().chain(self.rollout.iter_mut().map(|rollout| &mut rollout.revision));
        live.filter(|old| old.is_same(pinned, kind)).for_each(|old| *old = pinned.clone());
        // Compare stored IDs here, so that a built-in from before an upgrade keeps its name and ID.
        let earlier = self.previous.iter_mut().chain(self.history.iter_mut().map(|entry| &mut entry.revision));
        earlier.filter(|old| old.info.id == pinned.info.id).for_each(|old| *old = pinned.clone());
    }

    /// `lastTransitionTime` changes only when the condition goes from true to false or back.
    pub fn set_condition(&mut self, name: &str, reason: Reason, message: &str, now: Instant) {
        let status = if matches!(reason, Reason::Loaded | Reason::Running) { "True" } else { "False" };
        let last = self.conditions.extract_if(.., |condition| condition.r#type == name).last();
        let since = last.filter(|last| last.status == status).and_then(|last| last.last_transition_time);
        self.conditions.push(Condition {
            r#type: name.into(),
            status: status.into(),
            reason: format!("{reason:?}"),
            message: one_line(message),
            observed_generation: Some(self.observed_generation),
            last_transition_time: since.or_else(|| Some(format_instant(now / SECOND * SECOND))),
        });
        self.conditions.sort_by(|one, other| one.r#type.cmp(&other.r#type));
    }
}

impl PinnedRevision {
    pub fn new(revision: &Revision, source: ModuleSource, namespace: &str) -> Self {
        let mut info = revision.info();
        // The same bytes may have been loaded from elsewhere too, with a signature.
        info.signed_by.take_if(|_| matches!(source, ModuleSource::Builtin { .. }));
        Self { info, digest: revision.module.digest.clone(), source, namespace: namespace.into() }
    }

    /// Whether this is what runs where a kind has no Policy.
    pub fn is_default(&self) -> bool {
        self.source == ModuleSource::default() && self.info.settings.is_empty()
    }

    /// The digest of the module that this build of reeve must run for the revision.
    pub fn digest_here(&self, kind: Kind) -> &str {
        let ModuleSource::Builtin { name } = &self.source else { return &self.digest };
        Builtin::named(kind, name.as_deref()).map_or(&self.digest, |builtin| builtin.digest())
    }

    /// The ID that the revision has in this build of reeve. Equal IDs mean equal bytes and settings.
    pub fn id_here(&self, kind: Kind) -> String {
        Revision::id_of(self.digest_here(kind), &self.info.settings)
    }

    /// The same bytes and settings, wherever they come from.
    pub fn is_same(&self, other: &Self, kind: Kind) -> bool {
        self.digest_here(kind) == other.digest_here(kind) && self.info.settings == other.info.settings
    }
}
