//! An agent's reading of who uses its GPUs, as it is stored on a Lease. Memory is in MiB.

use reeve_engine::{Instant, Lookup, Text};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{Object, Reduced, timestamp};

/// The Lease's annotation, and the label that selects such Leases.
pub(crate) const GPU_USAGE: &str = "reeve.dev/gpu-usage";
const LEASE_PREFIX: &str = "reeve-gpu-usage-";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reading {
    pub node: Text,
    pub time: Instant,
    /// A running agent publishes a new reading before this time.
    pub expires: Instant,
    pub gpus: Vec<GpuReading>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct GpuReading {
    pub index: u32,
    /// Why the GPU could not be read. The fields below are then empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flaw: Option<String>,
    pub total: u64,
    pub used: u64,
    /// The pods that have a share of this GPU.
    pub pods: Vec<PodReading>,
    pub unshared: Vec<UnsharedProcess>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PodReading {
    pub uid: Text,
    pub used: u64,
    /// For how long the pod has used more than its share. None while the pod is within its share.
    pub over_for_millis: Option<u64>,
    /// Whether the driver limits each running container to its share. None if no limit was read back.
    pub limited: Option<bool>,
}

/// A process that uses a GPU and has no share of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnsharedProcess {
    pub pid: u32,
    /// `NAMESPACE/NAME`; None for a process of the host.
    pub pod: Option<String>,
    #[serde(rename = "usedMiB")]
    pub used: u64,
}

pub(crate) fn lease_name(node: &str) -> String {
    format!("{LEASE_PREFIX}{node}")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LeaseSpec {
    #[serde(deserialize_with = "timestamp")]
    renew_time: Option<Instant>,
    lease_duration_seconds: i32,
}

impl Reduced for Reading {
    type Spec = LeaseSpec;
    type Status = IgnoredAny;

    fn reduce(Object { metadata, spec, .. }: Object<LeaseSpec>) -> Self {
        let gpus = serde_json::from_str(metadata.annotations.value(GPU_USAGE).unwrap_or_default());
        let time = spec.renew_time.unwrap_or_default();
        Self {
            node: metadata.name.strip_prefix(LEASE_PREFIX).unwrap_or_default().into(),
            time,
            expires: time.saturating_add(i64::from(spec.lease_duration_seconds) * 1_000_000_000),
            gpus: gpus.unwrap_or_default(),
        }
    }
}

impl GpuReading {
    pub fn pod(&self, uid: &str) -> Option<&PodReading> {
        self.pods.iter().find(|pod| *pod.uid == *uid)
    }
}
