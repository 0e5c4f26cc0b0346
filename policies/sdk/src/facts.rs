//! More facts about the nodes of an input. A policy that never calls a function here costs the host nothing for it.
//!
//! Under `cargo test` each fact is empty until [`supply`] gives it:
//!
//! ```
//! use reeve_policy::Node;
//! use reeve_policy::facts::{self, Amounts, NodeDetails, Supplied};
//!
//! let node = Node::default();
//! let details = NodeDetails { capacity: vec![("cpu".into(), 64.0)], ..NodeDetails::default() };
//! facts::supply(&node, Supplied { node: details, ..Supplied::default() });
//! assert_eq!(facts::node(&node).capacity.amount("cpu"), Some(64.0));
//! ```

pub use crate::bindings::facts::reeve::policy::facts::{
    CnrCondition, CnrDetails, CnrSpec, CnrStatus, CnrTaint, Device, NodeDetails, NodeTaint, Property, Quantities,
    Resources,
};
pub use crate::bindings::resources::reeve::policy::resources::{Amounts as Free, Link, Shape};
use crate::{Node, Pod};
#[cfg(not(target_arch = "wasm32"))]
pub use host::{Supplied, supply};

/// The Node's capacity, allocatable and taints.
pub fn node(node: &Node) -> NodeDetails {
    host::node(&node.name)
}

/// The spec and status of the node's CNR. For `label-merge` and `taints`.
pub fn cnr(node: &Node) -> CnrDetails {
    host::cnr(&node.name)
}

/// A GPU's model and UUID. For `gpu-placement`, `gpu-preemption` and `gpu-usage`.
pub fn gpu(node: &Node, index: u32) -> Device {
    host::gpu(&node.name, index)
}

/// The pods of a GPU's tenants, in their order. For `gpu-placement`.
pub fn tenants(node: &Node, index: u32) -> Vec<Pod> {
    host::tenants(&node.name, index)
}

/// The node's CPU and memory that no pod has requested. For `gpu-placement`.
pub fn free(node: &Node) -> Free {
    host::free(&node.name)
}

/// What the cluster's GPU pods ask for. It is the same for every node of a call. For `gpu-placement`.
pub fn mix(node: &Node) -> Vec<Shape> {
    host::mix(&node.name)
}

/// Each `selector` of the mix that does not match the node, in ascending order. For `gpu-placement`.
pub fn excluded(node: &Node) -> Vec<u32> {
    host::excluded(&node.name)
}

/// How each pair of the node's GPUs is connected. For `gpu-placement`.
pub fn links(node: &Node) -> Vec<Link> {
    host::links(&node.name)
}

impl Device {
    /// Whether the model's name has the words of `name` in a row, in any letter case. So `A10` is no `NVIDIA A100-SXM4`.
    pub fn is_model(&self, name: &str) -> bool {
        let words = |text: &str| {
            let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            Vec::from_iter(words.map(str::to_ascii_lowercase))
        };
        let wanted = words(name);
        !wanted.is_empty() && words(&self.model).windows(wanted.len()).any(|part| part == wanted)
    }
}

/// Finds a resource among [`Quantities`].
pub trait Amounts {
    /// In cores, bytes or pieces.
    fn amount(&self, resource: &str) -> Option<f64>;
}

impl Amounts for [(String, f64)] {
    fn amount(&self, resource: &str) -> Option<f64> {
        self.iter().find(|(name, _)| name == resource).map(|(_, amount)| *amount)
    }
}

#[cfg(target_arch = "wasm32")]
mod host {
    pub use crate::bindings::facts::reeve::policy::facts::{cnr, gpu, node, tenants};
    pub use crate::bindings::resources::reeve::policy::resources::{excluded, free, links, mix};
}

/// Stands in for the host under `cargo test`.
#[cfg(not(target_arch = "wasm32"))]
mod host {
    use std::cell::RefCell;
    use std::collections::BTreeMap;

    use super::{CnrDetails, Device, Free, Link, Node, NodeDetails, Pod, Shape};

    /// The facts of one node. The maps are by the GPU's index.
    #[derive(Clone, Debug, Default)]
    pub struct Supplied {
        pub node: NodeDetails,
        pub cnr: CnrDetails,
        pub free: Free,
        pub mix: Vec<Shape>,
        pub excluded: Vec<u32>,
        pub links: Vec<Link>,
        pub gpu: BTreeMap<u32, Device>,
        pub tenants: BTreeMap<u32, Vec<Pod>>,
    }

    thread_local! {
        static SUPPLIED: RefCell<BTreeMap<String, Supplied>> = RefCell::default();
    }

    /// Sets the facts of the node with this name, for the rest of this test.
    pub fn supply(node: &Node, facts: Supplied) {
        SUPPLIED.with_borrow_mut(|all| all.insert(node.name.clone(), facts));
    }

    fn supplied(node: &str) -> Supplied {
        SUPPLIED.with_borrow(|all| all.get(node).cloned().unwrap_or_default())
    }

    pub fn node(node: &str) -> NodeDetails {
        supplied(node).node
    }

    pub fn cnr(node: &str) -> CnrDetails {
        supplied(node).cnr
    }

    pub fn free(node: &str) -> Free {
        supplied(node).free
    }

    pub fn mix(node: &str) -> Vec<Shape> {
        supplied(node).mix
    }

    pub fn excluded(node: &str) -> Vec<u32> {
        supplied(node).excluded
    }

    pub fn links(node: &str) -> Vec<Link> {
        supplied(node).links
    }

    pub fn gpu(node: &str, index: u32) -> Device {
        supplied(node).gpu.remove(&index).unwrap_or_default()
    }

    pub fn tenants(node: &str, index: u32) -> Vec<Pod> {
        supplied(node).tenants.remove(&index).unwrap_or_default()
    }
}
