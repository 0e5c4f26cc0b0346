//! The resources that reeve reads of a Node or a container.

use derive_more::Display;
use reeve_engine::facts::Amounts;
use serde::{Deserialize, Deserializer, Serialize};

use super::quantity;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ResourceList {
    /// In millicores.
    #[serde(deserialize_with = "amount::<_, 1000>")]
    pub cpu: Option<u64>,
    #[serde(deserialize_with = "amount::<_, 1>")]
    pub memory: Option<u64>,
    #[serde(rename = "aliyun.com/gpu-mem", deserialize_with = "amount::<_, 1>")]
    pub gpu_memory: Option<u64>,
    #[serde(rename = "reeve.dev/gpu-percent", deserialize_with = "amount::<_, 1>")]
    pub gpu_percent: Option<u64>,
    #[serde(rename = "aliyun.com/gpu-count", deserialize_with = "amount::<_, 1>")]
    pub gpu_count: Option<u64>,
}

impl ResourceList {
    pub fn gpu_amount(&self) -> Option<u64> {
        self.gpu_memory.max(self.gpu_percent)
    }
}

/// The two ways to ask for part of a GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
pub(crate) enum GpuResource {
    #[default]
    #[display("aliyun.com/gpu-mem")]
    Memory,
    #[display("reeve.dev/gpu-percent")]
    Percent,
}

impl GpuResource {
    /// What `share` takes of a GPU of `size`, in hundredths of the node's unit. Both resources are exact in those.
    pub fn hundredths(self, share: u64, size: u64) -> u64 {
        share.saturating_mul(if self == Self::Percent { size } else { 100 })
    }
}

/// A quantity, times `SCALE`. The API server writes 16000 as `16k`.
fn amount<'de, D: Deserializer<'de>, const SCALE: u32>(from: D) -> Result<Option<u64>, D::Error> {
    let Some(written) = Option::<serde_json::Value>::deserialize(from)? else { return Ok(None) };
    let amount =
        quantity(&written).filter(|amount| *amount >= 0.0).map(|amount| (amount * f64::from(SCALE)).round() as u64);
    amount.map(Some).ok_or_else(|| serde::de::Error::custom(format!("{written} is not a quantity")))
}

/// CPU and memory. Whole numbers, so that a sum does not depend on its order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Compute {
    pub millicores: u64,
    pub bytes: u64,
}

impl Compute {
    pub fn plus(self, other: Self) -> Self {
        Self {
            millicores: self.millicores.saturating_add(other.millicores),
            bytes: self.bytes.saturating_add(other.bytes),
        }
    }

    pub fn covers(self, other: Self) -> bool {
        self.millicores >= other.millicores && self.bytes >= other.bytes
    }

    pub fn minus(self, other: Self) -> Self {
        Self {
            millicores: self.millicores.saturating_sub(other.millicores),
            bytes: self.bytes.saturating_sub(other.bytes),
        }
    }
}

impl From<Compute> for Amounts {
    fn from(compute: Compute) -> Self {
        Self { cpu: compute.millicores as f64 / 1000.0, memory: compute.bytes as f64 }
    }
}
