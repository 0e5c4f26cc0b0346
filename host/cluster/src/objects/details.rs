//! The parts of a Node, a CNR and a pod that only a policy's imports ask for.

use std::collections::BTreeMap;
use std::sync::Arc;

use reeve_engine::Text;
use reeve_engine::facts::{
    CnrCondition, CnrDetails, CnrSpec, CnrStatus, NodeDetails, NodeTaint, Property, Quantities, Resources,
};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::intern::intern;
use super::{Compute, Object, Reduced, cnr, pod, quantity};

#[derive(PartialEq)]
pub(crate) struct Details<T> {
    /// The node that the details concern.
    pub name: Text,
    pub value: Arc<T>,
}

/// The status fields that reeve needs of a Node or a CNR. The other fields are never decoded.
#[derive(Default, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    capacity: Value,
    allocatable: Value,
    resources: Value,
    conditions: Value,
    topology_policy: Value,
}

impl Reduced for Details<NodeDetails> {
    type Spec = Value;
    type Status = Status;

    fn reduce(Object { metadata, spec, status }: Object<Value, Status>) -> Self {
        let taint = |taint: &Value| {
            let [key, value, effect] = ["key", "value", "effect"].map(|field| text(&taint[field]));
            NodeTaint { key, value, effect }
        };
        let [capacity, allocatable] = [&status.capacity, &status.allocatable].map(quantities);
        let details = NodeDetails { capacity, allocatable, taints: list(&spec["taints"], taint) };
        Self { name: metadata.name, value: details.into() }
    }
}

impl Reduced for Details<CnrDetails> {
    type Spec = Value;
    type Status = Status;

    fn reduce(Object { metadata, spec, status }: Object<Value, Status>) -> Self {
        let property = |entry: &Value| Property {
            property_name: text(&entry["propertyName"]),
            property_values: list(&entry["propertyValues"], text),
            property_quantity: quantity(&entry["propertyQuantity"]),
        };
        let condition = |condition: &Value| {
            let [kind, status, reason] = ["type", "status", "reason"].map(|field| text(&condition[field]));
            CnrCondition { kind, status, reason }
        };
        let node_resource_properties = list(&spec["nodeResourceProperties"], property);
        let spec = CnrSpec { node_resource_properties, taints: list(&spec["taints"], cnr::taints::read) };
        let [capacity, allocatable] = ["capacity", "allocatable"].map(|field| quantities(&status.resources[field]));
        let (conditions, topology_policy) = (list(&status.conditions, condition), text(&status.topology_policy));
        let status = CnrStatus { resources: Resources { capacity, allocatable }, conditions, topology_policy };
        Self { name: metadata.name, value: CnrDetails { spec, status }.into() }
    }
}

/// What a pod with no GPU has requested of its node. GPU pods count as nothing here, since a node's state has those.
impl Reduced for Details<Compute> {
    type Spec = pod::Spec;
    type Status = IgnoredAny;

    fn reduce(Object { spec, .. }: Object<pod::Spec>) -> Self {
        let requests = if spec.gpu_amount() == 0 { spec.requests() } else { Compute::default() };
        Self { name: intern(&spec.node_name), value: requests.into() }
    }
}

impl Details<Compute> {
    pub fn counts(&self) -> bool {
        !self.name.is_empty() && *self.value != Compute::default()
    }
}

fn text(value: &Value) -> Text {
    intern(value.as_str().unwrap_or_default())
}

fn list<T>(value: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    value.as_array().into_iter().flatten().map(read).collect()
}

/// Skips values that are not quantities, which a CRD without a schema lets through.
fn quantities(value: &Value) -> Quantities {
    let entries = value.as_object().into_iter().flatten();
    let sorted = BTreeMap::from_iter(entries.filter_map(|(name, amount)| Some((intern(name), quantity(amount)?))));
    sorted.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_cnr_is_read_in_either_shape_and_its_metrics_and_heartbeats_change_nothing() {
        let reduce = |time: &str| {
            let spec = json!({
                "taints": [{"key": "a", "effect": "NoScheduleForReclaimedTasks"}],
                "nodeResourceProperties": [{"propertyName": "numa", "propertyQuantity": 2, "propertyValues": null}],
            });
            let status = json!({
                "resources": {"allocatable": {"b": "12k", "a": 3, "junk": "much"}},
                "conditions": [{"type": "AgentReady", "status": "True", "lastHeartbeatTime": time}],
                "nodeMetricStatus": {"updateTime": time},
            });
            Details::<CnrDetails>::reduce(from_value(json!({"metadata": {}, "spec": spec, "status": status})).unwrap())
                .value
        };
        let details = reduce("early");
        assert_eq!(details, reduce("late"));
        assert_eq!(details.spec.taints[0].identity(), ["a", "NoSchedule", "reclaimed_cores"]);
        assert_eq!(details.spec.node_resource_properties[0].property_quantity, Some(2.0));
        assert_eq!(*details.status.resources.allocatable, [("a".into(), 3.0), ("b".into(), 12_000.0)]);
    }
}
