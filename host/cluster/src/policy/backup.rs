//! What outlives a Policy. Deleting a Policy asks for the built-in, and that change must pass the same guards as any
//! other. A finalizer would make an uninstall hang, so the leader creates the Policy again from a backup.

use std::collections::BTreeMap;

use reeve_engine::Kind;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::history::{APPLIED, Applied, SUPERSEDED};
use super::{Attribution, PinnedRevision, Policy, PolicyObject, Spec, Status};
use crate::Result;
use crate::api::{Client, JsonConfigMap, POLICIES, Write};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Backup {
    /// Only the revisions and their history.
    pub status: Status,
    /// The spec's `rollout`, whose bounds and steps apply to the deletion.
    rollout: Option<Value>,
    /// A deletion must not set a revision going that was stopped.
    suspend: bool,
    helm_annotations: BTreeMap<String, String>,
}

impl Backup {
    /// The backup of `policy` once it has `status`.
    pub fn of(policy: &Policy, status: &Status) -> Self {
        let mut status = status.clone();
        // If the leader dies before it stores a new rollout, the next leader must not take that for an earlier rollout.
        let is_stored = |number: &u32| policy.status.history.iter().any(|entry| entry.number == *number);
        let unstored = status.rollout.as_ref().map(|rollout| rollout.number).filter(|number| !is_stored(number));
        status.drop_rollout(SUPERSEDED);
        status.history.retain(|entry| Some(entry.number) != unstored);
        let Status { current, previous, history, .. } = status;
        Self {
            status: Status { current, previous, history, ..Status::default() },
            rollout: policy.spec.rollout.clone().filter(|_| policy.spec.rollout().is_ok()),
            suspend: policy.spec.is_suspended(),
            helm_annotations: policy.helm_annotations.clone(),
        }
    }

    pub fn config_map(kind: Kind) -> JsonConfigMap {
        JsonConfigMap { name: format!("reeve-{kind}-backup"), key: "policy.json" }
    }

    /// Empty if the kind has never had a Policy.
    pub async fn read(client: &Client, kind: Kind) -> Result<Self> {
        Self::config_map(kind).read(client).await
    }

    /// The revision that must stay in force while there is no Policy. None if that is the built-in anyway.
    pub fn kept(&self) -> Option<&PinnedRevision> {
        self.status.current.as_ref().filter(|current| !current.is_default())
    }

    /// What hosts follow while there is no Policy. None if that is the built-in.
    pub fn stand_in(&self) -> Option<Policy> {
        let spec = Spec { suspend: Some(self.suspend), ..Spec::default() };
        self.kept().map(|_| Policy { name: "backup".into(), spec, status: self.status.clone(), ..Policy::default() })
    }

    /// Creates the Policy with the built-in as its spec.
    pub async fn recreate(&self, client: &Client, kind: Kind) -> Result<Policy> {
        let spec = Spec { rollout: self.rollout.clone(), suspend: Some(self.suspend), ..Spec::default() };
        let by = Attribution { reason: "the Policy was deleted".into(), ..Attribution::default() };
        let mut annotations = self.helm_annotations.clone();
        annotations.insert(APPLIED.into(), json!(Applied { spec_digest: spec.digest(), by }).to_string());
        let mut policy = PolicyObject::new(kind.name(), spec);
        policy.metadata.annotations = Some(annotations);
        // Helm refuses to put a Policy back if the object that exists lacks Helm's marks. Other tools' marks are left
        // out, since those tools would prune the Policy again.
        let is_helms = !self.helm_annotations.is_empty();
        policy.metadata.labels = is_helms.then(|| [("app.kubernetes.io/managed-by".into(), "Helm".into())].into());
        Policy::write(client, Write::Create, POLICIES.all(), &policy).await
    }
}
