//! What is kept of a CNR, Katalyst's CustomNodeResource.

pub(crate) mod taints;

use std::collections::BTreeSet;

use reeve_engine::{Lookup, Pairs, Text};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Object, OwnerReference, Reduced, intern, null_as_default};
use taints::MARK_PREFIX;

/// A minimal CNR CRD, for a cluster without Katalyst.
pub const CNR_CRD: &str = include_str!("cnr/crd.yaml");
pub(crate) const API_VERSION: &str = "node.katalyst.kubewharf.io/v1alpha1";
pub(crate) const KIND: &str = "CustomNodeResource";
/// The annotation that names the labels which reeve put there.
pub(crate) const COPIED: &str = "reeve.dev/copied-labels";

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Cnr {
    pub name: Text,
    pub uid: Text,
    pub resource_version: Text,
    pub terminating: bool,
    /// All labels but the `marks`, which record reeve's taints.
    pub labels: Pairs,
    pub marks: Pairs,
    /// The value of `reeve.dev/copied-labels`.
    pub copied: Text,
    /// The keys in `copied`, by `managedFields`: Katalyst's overcommit reporter erases all annotations but its own.
    pub own_labels: Text,
    pub owners: Vec<OwnerReference>,
    /// As stored, so that fields and shapes unknown to reeve are written back unchanged.
    pub taints: Vec<Value>,
    /// The value of `reeve.dev/taints`.
    pub taint_record: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Spec {
    #[serde(deserialize_with = "null_as_default")]
    taints: Vec<Value>,
}

impl Reduced for Cnr {
    type Spec = Spec;
    type Status = IgnoredAny;

    fn reduce(Object { metadata, spec, .. }: Object<Spec>) -> Self {
        let (mut labels, mut marks) = (metadata.labels, Pairs::default());
        let is_mark = |(key, _): &(Text, Text)| key.starts_with(MARK_PREFIX);
        if labels.iter().any(is_mark) {
            let (ours, others): (Vec<_>, Vec<_>) = labels.iter().cloned().partition(is_mark);
            (marks, labels) = (ours.into(), others.into());
        }
        Self {
            copied: metadata.annotations.value(COPIED).map(intern::intern).unwrap_or_default(),
            taint_record: metadata.annotations.value(taints::RECORD).map(intern::intern),
            own_labels: metadata.own_labels,
            name: metadata.name,
            uid: metadata.uid,
            resource_version: metadata.resource_version,
            terminating: metadata.deletion_timestamp.is_some(),
            labels,
            marks,
            owners: metadata.owner_references,
            taints: spec.taints,
        }
    }
}

impl Cnr {
    pub fn copied_keys(&self) -> BTreeSet<&str> {
        let keys = self.copied.split(',').chain(self.own_labels.split(','));
        keys.filter(|key| !key.is_empty() && !key.starts_with(MARK_PREFIX)).collect()
    }

    /// Whether only the `resourceVersion` differs, as when Katalyst's agent posts status every few seconds.
    pub fn is_new_version_of(&self, earlier: &Self) -> bool {
        *self == Self { resource_version: self.resource_version.clone(), ..earlier.clone() }
    }
}
