//! What expressions see: the inputs and the facts under their WIT names, with `_` for `-`.

use std::sync::{Arc, LazyLock};

use cel::common::types::{CelBool, CelDouble, CelDuration, CelInt, CelList, CelString, CelTimestamp};
use cel::common::value::Val;
use chrono::{DateTime, TimeDelta};
use reeve_policy::facts::{self, CnrDetails, CnrTaint, Device, Free, Link, NodeDetails, NodeTaint, Shape};
use reeve_policy::gpu_placement::{Gpu, Tenant};
use reeve_policy::{Context, Instant, Node, Pod};

use crate::record::{Record, Value};
use crate::sorted_map::SortedMap;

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
/// Each list has one item, so that the fields of its items can be checked.
pub const SAMPLE: Facts = Facts {
    node: |_| NodeDetails { taints: one(), ..NodeDetails::default() },
    cnr: |_| {
        let mut cnr = CnrDetails::default();
        (cnr.spec.node_resource_properties, cnr.spec.taints, cnr.status.conditions) = (one(), one(), one());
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

/// The instance ends with this call, so nothing is lost by never freeing a value.
pub fn kept<'a, T>(value: T) -> &'a T {
    Box::leak(Box::new(value))
}

pub fn sample<'a, T: Default>() -> &'a T {
    kept(T::default())
}

pub fn text(text: &str) -> CelString<'_> {
    text.into()
}

/// Always CEL's `int`, since it has no arithmetic between that and `uint`.
pub fn int(number: impl TryInto<i64>) -> CelInt {
    number.try_into().unwrap_or(i64::MAX).into()
}

pub fn timestamp(instant: Instant) -> CelTimestamp {
    DateTime::from_timestamp_nanos(instant).fixed_offset().into()
}

pub fn duration(nanoseconds: u64) -> CelDuration {
    TimeDelta::nanoseconds(int(nanoseconds).into()).into()
}

pub fn list<'a, T, V: Val + 'a>(items: impl IntoIterator<Item = T>, value: impl Fn(T) -> V) -> CelList<'a> {
    Vec::from_iter(items.into_iter().map(|item| Box::new(value(item)) as Value<'a>)).into()
}

pub fn pairs(pairs: &[(String, String)]) -> SortedMap<'_> {
    SortedMap::new(pairs, |value| text(value))
}

pub fn quantities(quantities: &[(String, f64)]) -> SortedMap<'_> {
    SortedMap::new(quantities, |amount| CelDouble::from(*amount))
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
        .then_facts()
        .with("capacity", move || quantities(&details().capacity))
        .with("allocatable", move || quantities(&details().allocatable))
        .with("taints", move || list(&details().taints, |NodeTaint { key, value, effect }| taint(key, value, effect)))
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
            .with_optional("property_quantity", it.property_quantity.map(CelDouble::from))
    };
    let cnr_taint = |it: &'a CnrTaint| taint(&it.key, &it.value, &it.effect).with("qos_level", || text(&it.qos_level));
    let spec = Record::default()
        .with("node_resource_properties", move || list(&spec.node_resource_properties, property))
        .with("taints", move || list(&spec.taints, cnr_taint));
    let resources = Record::default()
        .with("capacity", || quantities(&status.resources.capacity))
        .with("allocatable", || quantities(&status.resources.allocatable));
    let status = Record::default()
        .with("resources", || resources)
        .with("conditions", || list(&status.conditions, |it| condition(&it.kind, &it.status, &it.reason)))
        .with("topology_policy", || text(&status.topology_policy));
    Record::default().with("spec", || spec).with("status", || status)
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
        .with("healthy", || CelBool::from(gpu.healthy))
        .with("extra", || pairs(&gpu.extra));
    with_device(offered, node, gpu.index, facts)
}

pub fn with_device<'a>(gpu: Record<'a>, node: &'a Node, index: u32, facts: Facts) -> Record<'a> {
    let device = move || (facts.gpu)(node, index);
    gpu.then_facts()
        .with("model", move || CelString::from(device().model))
        .with("uuid", move || CelString::from(device().uuid))
}

fn tenants<'a>(node: &'a Node, gpu: &'a Gpu, facts: Facts) -> CelList<'a> {
    let pods = Arc::new(LazyLock::new(move || kept((facts.tenants)(node, gpu.index))));
    list(gpu.tenants.iter().enumerate(), |(position, tenant): (usize, &'a Tenant)| {
        let pods = pods.clone();
        let pod = move || pods.get(position).unwrap_or_else(|| sample());
        let again = pod.clone();
        Record::default()
            .with("namespace", || text(&tenant.namespace))
            .with("name", || text(&tenant.name))
            .with("priority", || int(tenant.priority))
            .with("memory", || int(tenant.memory))
            .then_facts()
            .with("labels", move || pairs(&pod().labels))
            .with("annotations", move || pairs(&again().annotations))
    })
}
