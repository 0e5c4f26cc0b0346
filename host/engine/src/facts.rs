//! The WIT interface `facts`: what a policy can import to learn more about the nodes of its input.

pub(crate) mod snapshot;

use std::sync::Arc;

use crate::readable::{As, Map, Quantity};
use crate::taints::Taint;
use crate::{Kind, Text, wit_records};

pub(crate) use snapshot::Reader;
pub use snapshot::{NodeFacts, Snapshot};

/// One function of the WIT interface `facts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Fact {
    Node,
    Cnr,
    Gpu,
    Tenants,
}

impl Fact {
    pub(crate) const ALL: &[Self] = &[Self::Node, Self::Cnr, Self::Gpu, Self::Tenants];

    /// Whether policies of `kind` may read the fact. A process that decides other kinds may lack the RBAC for it.
    pub(crate) fn is_for(self, kind: Kind) -> bool {
        match self {
            Self::Node => true,
            Self::Cnr => matches!(kind, Kind::LabelMerge | Kind::Taints),
            Self::Gpu => matches!(kind, Kind::GpuPlacement | Kind::GpuPreemption | Kind::GpuUsage),
            Self::Tenants => kind == Kind::GpuPlacement,
        }
    }
}

/// Amounts in cores, bytes or pieces, sorted by the resource's name.
pub type Quantities = Arc<[(Text, f64)]>;

wit_records! {
    pub struct NodeDetails {
        #[serde(with = "As::<Map<Quantity>>")]
        pub capacity: Quantities,
        #[serde(with = "As::<Map<Quantity>>")]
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
        #[serde(with = "As::<Option<Quantity>>")]
        pub property_quantity: Option<f64>,
    }

    pub struct CnrStatus {
        pub resources: Resources,
        pub conditions: Vec<CnrCondition>,
        #[component(name = "topology-policy")]
        pub topology_policy: Text,
    }

    pub struct Resources {
        #[serde(with = "As::<Map<Quantity>>")]
        pub capacity: Quantities,
        #[serde(with = "As::<Map<Quantity>>")]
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
