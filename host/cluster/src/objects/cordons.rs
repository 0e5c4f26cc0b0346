//! The GPUs that an operator has closed to new pods, as an annotation on their Node. No I/O.

use std::collections::BTreeMap;

use reeve_engine::{Lookup, syntax};

use super::{GPU_CORDONS, Node, Row, Table};
use crate::error::{Error, Result};

/// The reasons, by UUID; by index where no agent has published UUIDs. An error says why the annotation is unreadable.
pub(crate) struct Cordons(Result<BTreeMap<String, String>, String>);

impl Cordons {
    pub fn of(node: &Node) -> Self {
        let stored = serde_json::from_str(node.facts.annotations.value(GPU_CORDONS).unwrap_or("{}"));
        Self(stored.map_err(|cause| format!("the annotation {GPU_CORDONS} is not a JSON map of reasons: {cause}")))
    }

    /// None unless `gpu` is cordoned. An annotation that cannot be read may name any GPU.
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

/// The annotation with `gpu` cordoned for `reason`, or with no reason uncordoned. None once no GPU is cordoned.
/// An empty reason keeps the earlier one.
pub(crate) fn changed(node: &Node, gpu: &str, reason: Option<&str>) -> Result<Option<String>> {
    let (name, rows) = (&node.facts.name, Table::rows(node));
    let mut reasons = Cordons::of(node).0.map_err(|flaw| {
        Error::Refused(format!("on node {name}, {flaw}. Remove it with `kubectl annotate node {name} {GPU_CORDONS}-`"))
    })?;
    match rows.iter().find(|row| is_named(row, gpu)) {
        Some(row) => {
            let earlier = reasons.extract_if(.., |name, _| is_named(row, name)).last().map(|(_, reason)| reason);
            let reason = reason.map(|new| earlier.filter(|_| new.is_empty()).unwrap_or_else(|| syntax::one_line(new)));
            // A UUID stays with its GPU when a reboot renumbers them.
            let key = if row.uuid.is_empty() { row.index.to_string() } else { row.uuid.clone() };
            reasons.extend(reason.map(|reason| (key, reason)));
        }
        // It was taken out of the machine.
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
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use reeve_engine::pairs;
    use serde_json::json;

    use super::*;
    use crate::objects::GPU_TABLE;

    fn node(capacity: u64, annotations: impl IntoIterator<Item = (&'static str, String)>) -> Node {
        let mut node = Node { gpu_memory: capacity, gpu_count: Some(4), ..Node::default() };
        node.facts.annotations = pairs(annotations);
        node
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cordon_reads_back_on_its_gpu_alone_and_leaves_nothing(gpu in 0..4_u32, reason in "(?s).{0,40}") {
            let stored = changed(&node(64, []), &gpu.to_string(), Some(&reason))?;
            let cordoned = node(64, stored.map(|text| (GPU_CORDONS, text)));
            for row in Table::rows(&cordoned) {
                let expected = (row.index == gpu).then(|| syntax::one_line(&reason));
                prop_assert_eq!(Cordons::of(&cordoned).reason(&row).map(String::from), expected);
            }
            prop_assert_eq!(changed(&cordoned, &gpu.to_string(), None)?, None);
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
