//! The inputs that a `gpu-placement` policy has declared it does without. An answer then holds for more calls.

use crate::{Pairs, Pod};

/// Each field is true if that input is left blank.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Without {
    pub now: bool,
    /// With the pod's UID and creation time.
    pod_name: bool,
    pod_labels: bool,
}

impl Without {
    /// `requirements` is what the policy's `check` has returned.
    pub(crate) fn named_in(requirements: &[String]) -> Self {
        let has = |name: &str| requirements.iter().any(|each| each == name);
        Self { now: has("without-now"), pod_name: has("without-pod-name"), pod_labels: has("without-pod-labels") }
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
