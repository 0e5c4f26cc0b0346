//! Which GPUs a node has, which of them an operator has cordoned, and which pods hold them.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use reeve_engine::gpu_placement::{Gpu, Offer, Tenant};
use reeve_engine::{Lookup, one_line};
use serde::{Deserialize, Serialize};

use super::gpushare::UUIDS;
use super::{GPU_CORDONS, GPU_TABLE, GpuResource, Node, Pod, Shares};
use crate::{Error, Result};

/// More GPUs than any machine has. Bounds the work that a wrong `gpu-count` can cause.
const MAX_GPUS: u64 = 256;

/// What one `aliyun.com/gpu-mem` stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Unit {
    #[default]
    GiB,
    MiB,
}

/// The value of `reeve.dev/gpus`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub unit: Unit,
    pub gpus: Vec<Row>,
    /// The namespace of the Lease with the agent's readings, if it measures.
    #[serde(default, rename = "usageIn", skip_serializing_if = "Option::is_none")]
    pub usage_in: Option<String>,
    /// For each pair of GPUs: their indexes, their NVLinks, and their distance, as in the WIT's `link`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<[u32; 4]>,
    /// The agent gives each new container a limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub enforces: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row {
    /// The minor number.
    pub index: u32,
    pub uuid: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub model: String,
    /// The memory that pods may have in all, in the table's unit.
    pub size: u64,
    /// The units beyond `size`, which the driver reserves in whole or in part.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reserved: u64,
    /// The MiB beyond `size` that a process can use, which are less than a unit. Only a percent has a part in them.
    #[serde(default, rename = "spareMiB", skip_serializing_if = "is_zero")]
    pub spare: u64,
    pub healthy: bool,
    /// Why the GPU is unhealthy.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub problem: String,
    /// When the GPU failed. Set only if the agent can be asked to check the GPU again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<String>,
}

fn is_zero(amount: &u64) -> bool {
    *amount == 0
}

impl Unit {
    pub(crate) fn mebibytes(self) -> u64 {
        if self == Self::GiB { 1024 } else { 1 }
    }
}

impl Row {
    pub fn physical_size(&self) -> u64 {
        self.size.saturating_add(self.reserved)
    }

    /// What `share` of `resource` is worth on this GPU.
    pub fn mebibytes(&self, resource: GpuResource, share: u64, unit: Unit) -> u64 {
        match resource {
            GpuResource::Memory => share.saturating_mul(unit.mebibytes()),
            GpuResource::Percent => {
                self.size.saturating_mul(unit.mebibytes()).saturating_add(self.spare).saturating_mul(share) / 100
            }
        }
    }

    /// The Node's annotation that asks the agent to try this GPU again. Its value is the time in `failed`.
    pub fn retry_key(&self) -> String {
        format!("reeve.dev/retry-gpu-{}", self.index)
    }
}

impl Table {
    fn read(node: &Node) -> Option<Result<Self, String>> {
        let table = serde_json::from_str(node.facts.annotations.value(GPU_TABLE)?);
        Some(table.map_err(|cause| format!("the Node's annotation {GPU_TABLE} does not parse: {cause}")))
    }

    pub fn published(node: &Node) -> Option<Self> {
        Self::read(node)?.ok()
    }

    /// The node's GPUs. Without a table, as under gpushare's own plugin, they are equal and numbered from 0. If the
    /// table does not parse, any GPU may be unhealthy, so all count as unhealthy.
    pub fn rows(node: &Node) -> Vec<Row> {
        let problem = match Self::read(node) {
            Some(Ok(table)) => return table.within(node.gpu_memory),
            Some(Err(flaw)) => flaw,
            None => String::new(),
        };
        let count = node.gpu_count.filter(|count| *count <= MAX_GPUS).unwrap_or(0);
        let (healthy, size) = (problem.is_empty(), node.gpu_memory / count.max(1));
        let row = |index| Row { index, size, healthy, problem: problem.clone(), ..Row::default() };
        (0..count as u32).map(row).collect()
    }

    /// Scales the sizes to `capacity` if the table is stale: its total is larger, or is in another unit. A smaller
    /// total alone is normal, because the kubelet's capacity still counts a GPU that the agent has lost.
    fn within(mut self, capacity: u64) -> Vec<Row> {
        let total = self.gpus.iter().map(|row| u128::from(row.size)).sum::<u128>().max(1);
        let capacity = u128::from(capacity);
        if total > capacity || capacity / total > MAX_GPUS.into() {
            let scaled = |size: u64| (u128::from(size) * capacity / total) as u64;
            self.gpus.iter_mut().for_each(|row| row.size = scaled(row.size));
        }
        self.gpus
    }
}

/// What `pod` holds of each GPU, by the GPU's present index. On a node with one GPU, a pod holds that GPU even if no
/// extender placed the pod.
pub(crate) fn shares(pod: &Pod, rows: &[Row]) -> Shares {
    let renumbered = |(index, share): (u32, u64)| match pod.gpu_uuid(index) {
        Some(uuid) if rows.iter().any(|row| !row.uuid.is_empty()) => {
            Some((rows.iter().find(|row| row.uuid == uuid)?.index, share))
        }
        _ => Some((index, share)),
    };
    match rows {
        [only] if pod.annotation(UUIDS).is_none_or(str::is_empty) => [(only.index, pod.gpu_amount)].into(),
        _ => pod.shares().into_iter().filter_map(renumbered).collect(),
    }
}

/// Converts a `share` of `pod` to MiB. If the annotations exceed the pod's request, an even split counts instead.
pub(crate) fn share_in_mebibytes(pod: &Pod, share: u64, gpu: &Row, unit: Unit) -> u64 {
    let shares = pod.shares();
    let even = pod.gpu_amount.div_ceil(shares.len().max(1) as u64);
    let total = shares.values().copied().fold(0, u64::saturating_add);
    let is_inflated = total > even.saturating_mul(shares.len() as u64);
    gpu.mebibytes(pod.gpu_resource, if is_inflated { even } else { share }, unit)
}

/// Each GPU with its pods, sorted by name, and their shares. A cordoned GPU counts as unhealthy.
pub(crate) fn gpus<'a, P: Borrow<Pod>>(node: &Node, pods: &'a [P]) -> Vec<(Row, Vec<(&'a Pod, u64)>)> {
    let (rows, cordons) = (Table::rows(node), Cordons::of(node));
    let mut pods = Vec::from_iter(pods.iter().map(|pod| (pod.borrow(), shares(pod.borrow(), &rows))));
    pods.sort_unstable_by_key(|&(pod, _): &(&Pod, _)| (&pod.facts.namespace, &pod.facts.name));
    let gpu = |row: Row| {
        let tenants = pods.iter().filter_map(|(pod, shares)| Some((*pod, *shares.get(&row.index)?))).collect();
        (Row { healthy: row.healthy && cordons.reason(&row).is_none(), ..row }, tenants)
    };
    rows.into_iter().filter(|_| node.gpu_memory > 0).map(gpu).collect()
}

/// The memory that each tenant holds of `gpu`, in whole units that add up to the exact sum, rounded up. `asked` are the
/// hundredths that a new pod asks for. That pod is charged the rounding, so it fits by these amounts just if it fits exactly.
pub(crate) fn whole_units(gpu: &Row, tenants: &[(&Pod, u64)], asked: u64) -> Vec<u64> {
    let mut sum = asked;
    let amount = |(pod, share): &(&Pod, u64)| {
        let before = sum.div_ceil(100);
        sum = sum.saturating_add(pod.gpu_resource.hundredths(*share, gpu.size));
        if pod.gpu_resource == GpuResource::Percent { sum.div_ceil(100) - before } else { *share }
    };
    tenants.iter().map(amount).collect()
}

/// None for a node that shares no GPU. `asked` is as for [`whole_units`].
pub(crate) fn offer(node: &Node, pods: &[impl Borrow<Pod>], asked: u64) -> Option<Offer> {
    let tenant = |((pod, _), memory): (&(&Pod, u64), u64)| Tenant {
        namespace: pod.facts.namespace.clone(),
        name: pod.facts.name.clone(),
        priority: pod.facts.priority,
        memory,
    };
    let gpu = |(row, tenants): (Row, Vec<_>)| Gpu {
        index: row.index,
        total: row.size,
        tenants: tenants.iter().zip(whole_units(&row, &tenants, asked)).map(tenant).collect(),
        healthy: row.healthy,
        extra: Default::default(),
    };
    let gpus = std::sync::Arc::from_iter(gpus(node, pods).into_iter().map(gpu));
    (!gpus.is_empty()).then(|| Offer { node: node.facts.clone(), gpus })
}

/// Why each GPU is cordoned: by UUID, or by index if no agent has published UUIDs. Err if the annotation is unreadable.
pub(crate) struct Cordons(Result<BTreeMap<String, String>, String>);

impl Cordons {
    pub fn of(node: &Node) -> Self {
        let stored = serde_json::from_str(node.facts.annotations.value(GPU_CORDONS).unwrap_or("{}"));
        Self(stored.map_err(|cause| format!("the annotation {GPU_CORDONS} is not a JSON map of reasons: {cause}")))
    }

    /// None unless `gpu` is cordoned. An unreadable annotation cordons every GPU, since it could name any.
    pub fn reason(&self, gpu: &Row) -> Option<&str> {
        match &self.0 {
            Ok(reasons) => reasons.iter().find(|(name, _)| is_named(gpu, name)).map(|(_, reason)| &**reason),
            Err(flaw) => Some(flaw),
        }
    }
}

pub(crate) fn no_gpus(node: &str) -> Error {
    Error::Failed(format!("node {node} lacks aliyun.com/gpu-mem or gpu-count; check that the agent runs there"))
}

pub(crate) fn is_named(gpu: &Row, name: &str) -> bool {
    name.parse() == Ok(gpu.index) || !name.is_empty() && name.eq_ignore_ascii_case(&gpu.uuid)
}

/// The cordon annotation after cordoning `gpu`, or after uncordoning it if `reason` is None. Returns None once no GPU
/// is cordoned. An empty reason keeps the earlier reason.
pub(crate) fn changed_cordons(node: &Node, gpu: &str, reason: Option<&str>) -> Result<Option<String>> {
    let (name, rows) = (&node.facts.name, Table::rows(node));
    let mut reasons = Cordons::of(node).0.map_err(|flaw| {
        Error::Refused(format!("on node {name}, {flaw}. Remove it with `kubectl annotate node {name} {GPU_CORDONS}-`"))
    })?;
    match rows.iter().find(|row| is_named(row, gpu)) {
        Some(row) => {
            let earlier = reasons.extract_if(.., |name, _| is_named(row, name)).last().map(|(_, reason)| reason);
            let reason = reason.map(|new| earlier.filter(|_| new.is_empty()).unwrap_or_else(|| one_line(new)));
            // A UUID stays with its GPU when a reboot renumbers them.
            let key = if row.uuid.is_empty() { row.index.to_string() } else { row.uuid.clone() };
            reasons.extend(reason.map(|reason| (key, reason)));
        }
        // Uncordoning a GPU that has been taken out of the machine.
        None if reason.is_none() && reasons.remove(gpu).is_some() => {}
        None if rows.is_empty() => return Err(no_gpus(name)),
        None => {
            let known = Vec::from_iter(rows.iter().map(|row| row.index.to_string())).join(", ");
            return Err(Error::Invalid(format!("node {name} has no GPU {gpu:?}; give a UUID, or one of {known}")));
        }
    }
    Ok((!reasons.is_empty()).then(|| serde_json::json!(reasons).to_string()))
}

#[cfg(test)]
impl Row {
    pub fn of(index: u32, size: u64) -> Self {
        Self { index, size, healthy: true, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use reeve_engine::pairs;
    use serde_json::json;

    use super::*;
    use crate::objects::GPU_TABLE;
    use proptest::collection::vec;
    use proptest::prelude::*;

    #[test]
    fn shares_may_be_uneven_but_not_more_than_the_pod_asks_for() {
        for (allocation, mebibytes) in [(r#"{"0":{"0":6,"1":2}}"#, 6), (r#"{"0":{"0":8,"1":8}}"#, 4)] {
            let mut pod = Pod { gpu_amount: 8, ..Pod::default() };
            pod.facts.annotations = pairs([("scheduler.framework.gpushare.allocation", allocation)]);
            assert_eq!(share_in_mebibytes(&pod, pod.shares()[&0], &Row::default(), Unit::MiB), mebibytes);
        }
    }

    #[test]
    fn whatever_the_capacity_only_published_gpus_are_offered_and_never_more_than_it() {
        let row = |index| Row { index, size: 16, healthy: true, ..Row::default() };
        let table = json!(Table { gpus: [0, 2, 3].map(row).into(), ..Table::default() }).to_string();
        let facts = reeve_engine::Node { annotations: pairs([(GPU_TABLE, &*table)]), ..Default::default() };
        for (gpu_memory, size) in [(48, 16), (64, 16), (24, 8), (48 << 10, 16 << 10)] {
            let node = Node { facts: facts.clone(), gpu_memory, gpu_count: Some(4), ..Node::default() };
            let gpus = offer(&node, &[] as &[Pod], 0).unwrap().gpus;
            assert!(gpus.iter().map(|gpu| (gpu.index, gpu.total)).eq([0, 2, 3].map(|index| (index, size))), "{gpus:?}");
        }
    }

    fn node(capacity: u64, annotations: impl IntoIterator<Item = (&'static str, String)>) -> Node {
        let mut node = Node { gpu_memory: capacity, gpu_count: Some(4), ..Node::default() };
        node.facts.annotations = pairs(annotations);
        node
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn by_whole_units_a_pod_fits_just_if_it_fits_exactly(
            size in 1..41_u64, requests in vec((any::<bool>(), 1..101_u64), 1..12),
        ) {
            let (gpu, mut held) = (Row::of(0, size), 0);
            let pod = |(is_percent, amount): &(bool, u64)| match is_percent {
                true => Pod { gpu_resource: GpuResource::Percent, gpu_amount: *amount, ..Pod::default() },
                false => Pod { gpu_amount: amount.div_ceil(8), ..Pod::default() },
            };
            let (pods, mut tenants) = (Vec::from_iter(requests.iter().map(pod)), Vec::new());
            for pod in &pods {
                let asked = pod.gpu_resource.hundredths(pod.gpu_amount, size);
                let fits = whole_units(&gpu, &tenants, asked).iter().sum::<u64>() + asked.div_ceil(100) <= size;
                prop_assert_eq!(fits, held + asked <= size * 100);
                if fits {
                    held += asked;
                    tenants.push((pod, pod.gpu_amount));
                }
            }
            let gpu = Row { spare: 1023, ..gpu };
            let limits = tenants.iter().map(|(pod, share)| gpu.mebibytes(pod.gpu_resource, *share, Unit::GiB));
            prop_assert!(limits.sum::<u64>() <= size * 1024 + 1023);
        }

        #[test]
        fn a_cordon_reads_back_on_its_gpu_alone_and_leaves_nothing(gpu in 0..4_u32, reason in "(?s).{0,40}") {
            let stored = changed_cordons(&node(64, []), &gpu.to_string(), Some(&reason))?;
            let cordoned = node(64, stored.map(|text| (GPU_CORDONS, text)));
            for row in Table::rows(&cordoned) {
                let expected = (row.index == gpu).then(|| one_line(&reason));
                prop_assert_eq!(Cordons::of(&cordoned).reason(&row).map(String::from), expected);
            }
            prop_assert_eq!(changed_cordons(&cordoned, &gpu.to_string(), None)?, None);
        }

        #[test]
        fn whatever_a_table_says_its_gpus_hold_no_more_than_the_node(
            sizes in vec(prop_oneof![0..99_u64, any::<u64>()], 0..9),
            capacity in prop_oneof![0..999_u64, any::<u64>()],
            cut in proptest::option::of(any::<proptest::sample::Index>()),
        ) {
            let row = |(index, size)| Row { index, size, healthy: true, ..Row::default() };
            let table = Table { gpus: (0..).zip(sizes).map(row).collect(), ..Table::default() };
            let mut text = json!(table).to_string();
            text.truncate(cut.map_or(text.len(), |cut| cut.index(text.len())));
            let node = node(capacity, [(GPU_TABLE, text)]);
            prop_assert_eq!(Table::published(&node), cut.is_none().then_some(table));
            let rows = Table::rows(&node);
            prop_assert!(rows.iter().all(|row| row.healthy == cut.is_none()));
            prop_assert!(rows.iter().map(|row| u128::from(row.size)).sum::<u128>() <= capacity.into());
        }
    }
}
