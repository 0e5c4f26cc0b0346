//! The pod annotations that name the GPUs to use or to avoid, in reeve's spelling and in HAMi's.

use crate::facts::{self, Device};
use crate::{Lookup, Node, Pod};

type Test = fn(&Device, &str) -> bool;

const BY_MODEL: Test = |device, name| device.is_model(name);
/// HAMi takes any part of the name, so there `A10` matches an A100 too.
const BY_PART_OF_MODEL: Test = |device, part| device.model.to_ascii_lowercase().contains(&part.to_ascii_lowercase());
const BY_UUID: Test = |device, uuid| device.uuid.eq_ignore_ascii_case(uuid);

/// The annotation that lists what to use, the one that lists what to avoid, and how an entry matches.
const ANNOTATIONS: [(&str, &str, Test); 4] = [
    ("reeve.dev/use-gpu-models", "reeve.dev/avoid-gpu-models", BY_MODEL),
    ("reeve.dev/use-gpu-uuids", "reeve.dev/avoid-gpu-uuids", BY_UUID),
    ("nvidia.com/use-gputype", "nvidia.com/nouse-gputype", BY_PART_OF_MODEL),
    ("nvidia.com/use-gpuuuid", "nvidia.com/nouse-gpuuuid", BY_UUID),
];

/// Which GPUs a pod accepts. It reads the fact `gpu`, and only for a pod that has such an annotation.
pub struct GpuSelection<'a> {
    /// Whether a GPU must match an entry or must not, the entries, and the test.
    lists: Vec<(bool, Vec<&'a str>, Test)>,
}

impl<'a> GpuSelection<'a> {
    /// The reason for a node on which the pod accepts too few GPUs.
    pub const REFUSAL: &'static str = "The node lacks GPUs of the models or UUIDs that the pod accepts";

    pub fn of(pod: &'a Pod) -> Self {
        let list = |key, is_wanted, test| {
            let entries = pod.annotations.value(key)?.split(',').map(str::trim).filter(|entry| !entry.is_empty());
            Some((is_wanted, Vec::from_iter(entries), test)).filter(|(_, entries, _)| !entries.is_empty())
        };
        let both = |(used, avoided, test)| [list(used, true, test), list(avoided, false, test)];
        Self { lists: ANNOTATIONS.into_iter().flat_map(both).flatten().collect() }
    }

    pub fn accepts(&self, node: &Node, index: u32) -> bool {
        if self.lists.is_empty() {
            return true;
        }
        let device = facts::gpu(node, index);
        self.lists
            .iter()
            .all(|(is_wanted, entries, test)| entries.iter().any(|entry| test(&device, entry)) == *is_wanted)
    }
}
