//! The WIT interface `facts`: what a policy can import to learn more about the nodes of its input.

pub(crate) mod imports;
mod snapshot;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
pub(crate) use snapshot::Reader;
pub use snapshot::{NodeFacts, Snapshot};
use wasmtime::component::{ComponentType, Lower};

use crate::taints::Taint;
use crate::{Kind, Text, readable};

/// One function of the interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Node,
    Cnr,
    Gpu,
    Tenants,
}

impl Fact {
    pub const ALL: &[Self] = &[Self::Node, Self::Cnr, Self::Gpu, Self::Tenants];

    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Cnr => "cnr",
            Self::Gpu => "gpu",
            Self::Tenants => "tenants",
        }
    }

    /// The process that decides another kind may have no right to read it.
    pub fn is_for(self, kind: Kind) -> bool {
        match self {
            Self::Node => true,
            Self::Cnr => matches!(kind, Kind::LabelMerge | Kind::Taints),
            Self::Gpu => matches!(kind, Kind::GpuPlacement | Kind::GpuPreemption | Kind::GpuUsage),
            Self::Tenants => kind == Kind::GpuPlacement,
        }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Amounts in cores, bytes or pieces, sorted by the resource's name.
pub type Quantities = Arc<[(Text, f64)]>;

/// Each is a record of the WIT, and is spelt the same in case files and the decision log.
macro_rules! records {
    ($($record:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ComponentType, Lower)]
        #[component(record)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        $record
    )*};
}

records! {
    pub struct NodeDetails {
        #[serde(with = "readable::quantities")]
        pub capacity: Quantities,
        #[serde(with = "readable::quantities")]
        pub allocatable: Quantities,
        pub taints: Vec<NodeTaint>,
    }

    pub struct NodeTaint {
        pub key: Text,
        pub value: Text,
        pub effect: Text,
    }

    pub struct CnrDetails {
        pub spec: CnrSpec,
        pub status: CnrStatus,
    }

    pub struct CnrSpec {
        #[component(name = "node-resource-properties")]
        pub node_resource_properties: Vec<Property>,
        pub taints: Vec<Taint>,
    }

    pub struct Property {
        #[component(name = "property-name")]
        pub property_name: Text,
        #[component(name = "property-values")]
        pub property_values: Vec<Text>,
        #[component(name = "property-quantity")]
        #[serde(with = "readable::optional_quantity")]
        pub property_quantity: Option<f64>,
    }

    pub struct CnrStatus {
        pub resources: Resources,
        pub conditions: Vec<CnrCondition>,
        #[component(name = "topology-policy")]
        pub topology_policy: Text,
    }

    pub struct Resources {
        #[serde(with = "readable::quantities")]
        pub capacity: Quantities,
        #[serde(with = "readable::quantities")]
        pub allocatable: Quantities,
    }

    pub struct CnrCondition {
        pub kind: Text,
        pub status: Text,
        pub reason: Text,
    }

    pub struct Device {
        pub uuid: Text,
        pub model: Text,
    }
}
