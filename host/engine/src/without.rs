//! The inputs that a policy has declared it does without. An answer then holds for more calls, and a call copies less.

use crate::{Pairs, Pod};

const NAMES: [&str; 4] = ["without-now", "without-pod-name", "without-pod-labels", "without-node-labels"];

/// Each field is true if that input is left blank.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Without {
    pub now: bool,
    /// With the pod's UID and creation time.
    pod_name: bool,
    pod_labels: bool,
    pub(crate) node_labels: bool,
}

impl Without {
    /// `requirements` is what the policy's `check` has returned.
    pub(crate) fn named_in(requirements: &[String]) -> Self {
        let [now, pod_name, pod_labels, node_labels] = NAMES.map(|name| requirements.iter().any(|named| named == name));
        Self { now, pod_name, pod_labels, node_labels }
    }

    pub fn names(self) -> Vec<&'static str> {
        let named = NAMES.into_iter().zip([self.now, self.pod_name, self.pod_labels, self.node_labels]);
        named.filter_map(|(name, is_blank)| is_blank.then_some(name)).collect()
    }

    /// The pod as the policy sees it.
    pub fn seen(self, pod: &Pod) -> Pod {
        let mut pod = pod.clone();
        if self.pod_name {
            (pod.name, pod.uid, pod.created) = Default::default();
        }
        if self.pod_labels {
            pod.labels = Pairs::default();
        }
        pod
    }
}
