//! Each kind's input and answer, and the rules that an answer must keep.

pub mod gpu_placement;
pub mod gpu_preemption;
pub mod gpu_usage;
pub mod label_merge;
pub mod lock_expiry;
pub mod pod_order;
pub mod taints;

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use crate::{Context, Kind, Text};

/// The state of each thing that a decision concerns, such as `label pool`.
pub type Effects = BTreeMap<String, String>;

/// The input of one decision.
pub trait Decision: Serialize + DeserializeOwned + Clone + Default + Send + Sync + 'static {
    const KIND: Kind;
    /// The function of the kind's WIT interface.
    const FUNCTION: &str;
    type Answer: Lift + Serialize + DeserializeOwned + Send + 'static;

    /// The WIT function's parameters.
    type Parameters<'a>: ComponentNamedList + Lower;
    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a>;

    /// Says which rule of the contract `answer` breaks.
    fn check(&self, _answer: &Self::Answer) -> Result<(), String> {
        Ok(())
    }

    /// What would follow from an answer, or from none. It leaves out reasons, and when the host asks again.
    fn effects(&self, answer: Option<&Self::Answer>) -> Effects;

    /// What the decision is about, for people.
    fn subject(&self) -> String {
        String::from_iter(self.nodes().map(|node| format!("node {node}")))
    }

    /// The names of the nodes that the decision concerns.
    fn nodes(&self) -> impl Iterator<Item = &Text>;
}

pub(crate) fn first_repeated<T: Eq + Hash + Copy>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut seen = HashSet::new();
    items.into_iter().find(|item| !seen.insert(*item))
}
