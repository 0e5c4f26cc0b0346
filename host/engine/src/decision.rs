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

/// Maps each thing that a decision concerns, such as `label pool`, to the state that the answer leaves it in.
pub type Effects = BTreeMap<String, String>;

/// The input of one decision.
pub trait Decision: Serialize + DeserializeOwned + Clone + Default + Send + Sync + 'static {
    const KIND: Kind;
    /// The name of the function to call in the kind's WIT interface.
    const FUNCTION: &str;
    type Answer: Lift + Serialize + DeserializeOwned + Send + 'static;

    /// The WIT function's parameters.
    type Parameters<'a>: ComponentNamedList + Lower;
    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a>;

    /// Fails with the first rule of the WIT contract that the answer breaks.
    fn check(&self, _answer: &Self::Answer) -> Result<(), String> {
        Ok(())
    }

    /// The effects of `answer`, or of a failed call if it is None. Reasons and `ask-again-after` are left out.
    fn effects(&self, answer: Option<&Self::Answer>) -> Effects;

    /// Names what the decision is about, such as `node a`, for logs and messages.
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
