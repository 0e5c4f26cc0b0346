//! What expressions see: the inputs and the facts under their WIT names, with `_` for `-`.

use std::cell::LazyCell;

use reeve_policy::facts::{self, CnrDetails, CnrTaint, Device, Free, Link, NodeDetails, NodeTaint, Shape};
use reeve_policy::gpu_placement::{Gpu, Tenant};
use reeve_policy::{Context, Instant, Node, Pod};

use crate::language::{Map, Record, Value, kept};
use crate::library::Timestamp;

/// Where facts come from. There is no node to ask the host about while settings are checked.
#[derive(Clone, Copy)]
pub struct Facts {
    node: fn(&Node) -> NodeDetails,
    cnr: fn(&Node) -> CnrDetails,
    gpu: fn(&Node, u32) -> Device,
    tenants: fn(&Node, u32) -> Vec<Pod>,
    pub free: fn(&Node) -> Free,
    pub mix: fn(&Node) -> Vec<Shape>,
    pub excluded: fn(&Node) -> Vec<u32>,
    pub links: fn(&Node) -> Vec<Link>,
}

pub const HOST: Facts = Facts {
    node: facts::node,
    cnr: facts::cnr,
    gpu: facts::gpu,
    tenants: facts::tenants,
    free: facts::free,
    mix: facts::mix,
    excluded: facts::excluded,
    links: facts::links,
};
/// Each list has one item, and no field is null, so that their types are known.
pub const SAMPLE: Facts = Facts {
    node: |_| NodeDetails { taints: one(), ..NodeDetails::default() },
    cnr: |_| {
        let mut cnr = CnrDetails::default();
        (cnr.spec.node_resource_properties, cnr.spec.taints, cnr.status.conditions) = (one(), one(), one());
        cnr.spec.node_resource_properties[0].property_values = one();
        cnr.spec.node_resource_properties[0].property_quantity = Some(0.0);
        cnr
    },
    gpu: |_, _| Device::default(),
    tenants: |_, _| one(),
    free: |_| Free::default(),
    mix: |_| one(),
    excluded: |_| Vec::new(),
    links: |_| one(),
};

pub fn one<T: Default>() -> Vec<T> {
    vec![T::default()]
}

pub fn sample<'a, T: Default>() -> &'a T {
    kept(T::default())
}

pub fn text(text: &str) -> Value<'_> {
    Value::String(text)
}

/// Always CEL's `int`, since it has no arithmetic between that and `uint`.
pub fn int(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub fn timestamp<'a>(instant: Instant) -> Value<'a> {
    Timestamp::at(instant.into()).unwrap_or(Value::Null)
}

pub fn duration<'a>(nanoseconds: u64) -> Value<'a> {
    Value::Duration(int(nanoseconds))
}

pub fn list<'a, T, V: Into<Value<'a>>>(items: impl IntoIterator<Item = T>, value: impl Fn(T) -> V) -> Value<'a> {
    Value::list(items.into_iter().map(|item| value(item).into()))
}

pub fn pairs(pairs: &[(String, String)]) -> Map<'_> {
    Map::Texts(pairs)
}

pub fn quantities(quantities: &[(String, f64)]) -> Map<'_> {
    Map::Amounts(quantities)
}

/// The variables of every kind.
pub fn common<'a>(context: &'a Context, node: &'a Node, facts: Facts) -> Record<'a> {
    let whole = || {
        Record::default()
            .with("now", || timestamp(context.now))
            .with("settings", || pairs(&context.settings))
            .with("extra", || pairs(&context.extra))
    };
    Record::default()
        .with("context", whole)
        .with("now", || timestamp(context.now))
        .with("node", move || self::node(node, facts))
}

fn node(node: &Node, facts: Facts) -> Record<'_> {
    let details = move || kept((facts.node)(node));
    Record::default()
        .with("name", || text(&node.name))
        .with("labels", || pairs(&node.labels))
        .with("annotations", || pairs(&node.annotations))
        .with("extra", || pairs(&node.extra))
        .with_fact("capacity", &["node"], move || quantities(&details().capacity))
        .with_fact("allocatable", &["node"], move || quantities(&details().allocatable))
        .with_fact("taints", &["node"], move || {
            list(&details().taints, |NodeTaint { key, value, effect }| taint(key, value, effect))
        })
}

pub fn taint<'a>(key: &'a str, value: &'a str, effect: &'a str) -> Record<'a> {
    Record::default().with("key", || text(key)).with("value", || text(value)).with("effect", || text(effect))
}

pub fn condition<'a>(kind: &'a str, status: &'a str, reason: &'a str) -> Record<'a> {
    Record::default().with("kind", || text(kind)).with("status", || text(status)).with("reason", || text(reason))
}

pub fn cnr<'a>(node: &Node, facts: Facts) -> Record<'a> {
    let CnrDetails { spec, status } = kept((facts.cnr)(node));
    let property = |it: &'a facts::Property| {
        Record::default()
            .with("property_name", || text(&it.property_name))
            .with("property_values", || list(&it.property_values, |value| text(value)))
            .with_optional("property_quantity", || it.property_quantity)
    };
    let cnr_taint = |it: &'a CnrTaint| taint(&it.key, &it.value, &it.effect).with("qos_level", || text(&it.qos_level));
    let spec = Record::default()
        .with("node_resource_properties", move || list(&spec.node_resource_properties, property))
        .with("taints", move || list(&spec.taints, cnr_taint));
    let resources = Record::default()
        .with("capacity", || quantities(&status.resources.capacity))
        .with("allocatable", || quantities(&status.resources.allocatable));
    let status = Record::default()
        .with("resources", move || resources)
        .with("conditions", || list(&status.conditions, |it| condition(&it.kind, &it.status, &it.reason)))
        .with("topology_policy", || text(&status.topology_policy));
    Record::default().with("spec", move || spec).with("status", move || status)
}

pub fn pod(pod: &Pod) -> Record<'_> {
    Record::default()
        .with("namespace", || text(&pod.namespace))
        .with("name", || text(&pod.name))
        .with("uid", || text(&pod.uid))
        .with("created", || timestamp(pod.created))
        .with("priority", || int(pod.priority))
        .with("labels", || pairs(&pod.labels))
        .with("annotations", || pairs(&pod.annotations))
        .with("extra", || pairs(&pod.extra))
}

pub fn gpu<'a>(node: &'a Node, gpu: &'a Gpu, facts: Facts) -> Record<'a> {
    let offered = Record::default()
        .with("index", || int(gpu.index))
        .with("total", || int(gpu.total))
        .with("room", || int(gpu.room()))
        .with("tenants", move || tenants(node, gpu, facts))
        .with("healthy", || gpu.healthy)
        .with("extra", || pairs(&gpu.extra));
    with_device(offered, node, gpu.index, facts)
}

pub fn with_device<'a>(gpu: Record<'a>, node: &'a Node, index: u32, facts: Facts) -> Record<'a> {
    let device = move || (facts.gpu)(node, index);
    gpu.with_fact("model", &["gpu"], move || Value::text(device().model))
        .with_fact("uuid", &["gpu"], move || Value::text(device().uuid))
}

fn tenants<'a>(node: &'a Node, gpu: &'a Gpu, facts: Facts) -> Value<'a> {
    let pods = kept(LazyCell::new(move || kept((facts.tenants)(node, gpu.index))));
    list(gpu.tenants.iter().enumerate(), |(position, tenant): (usize, &'a Tenant)| {
        let pod = move || pods.get(position).unwrap_or_else(|| sample());
        Record::default()
            .with("namespace", || text(&tenant.namespace))
            .with("name", || text(&tenant.name))
            .with("priority", || int(tenant.priority))
            .with("memory", || int(tenant.memory))
            .with_fact("labels", &["tenants"], move || pairs(&pod().labels))
            .with_fact("annotations", &["tenants"], move || pairs(&pod().annotations))
    })
}
