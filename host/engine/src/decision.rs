//! The one table of the kinds of decision, and what each kind provides: its input, its answer and the rules for that.

pub mod gpu_placement;
pub mod gpu_preemption;
pub mod gpu_request;
pub mod gpu_usage;
pub mod label_merge;
pub mod lock_expiry;
pub mod pod_order;
pub mod taints;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::str::FromStr;

use derive_more::Display;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use crate::{Call, Context, Revision, Run, Text, Without};

/// Maps each thing that a decision concerns, such as `label pool`, to the state that the answer leaves it in.
pub type Effects = BTreeMap<String, String>;

/// The input of one decision.
pub trait Decision: Serialize + DeserializeOwned + Clone + Default + Send + Sync + 'static {
    const KIND: Kind;
    /// The name of the function to call in the kind's WIT interface.
    const FUNCTION: &str;
    /// What the `Node` of the input stands for. A rollout counts and selects these.
    const UNIT: &str = "node";
    type Answer: Lift + Clone + Serialize + DeserializeOwned + Send + 'static;

    /// The WIT function's parameters.
    type Parameters<'a>: ComponentNamedList + Lower;
    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a>;

    /// The input as a policy sees it that does `without` some parts.
    fn seen(&self, _without: Without) -> Cow<'_, Self> {
        Cow::Borrowed(self)
    }

    /// Calls the function in a new instance.
    fn call(&self, revision: &Revision, context: &Context, run: Run) -> Call<Result<Self::Answer, String>> {
        revision.call(self.parameters(context), run)
    }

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
    let mut items = items.into_iter();
    let mut seen: foldhash::HashSet<T> = foldhash::HashSetExt::with_capacity(items.size_hint().0);
    items.find(|item| !seen.insert(*item))
}

/// Declares [`Kind`] and `with_decision!` from rows of `Variant: WIT interface, module of its input;`.
/// `$d` is a literal `$`, which the inner macro needs for its own parameters.
macro_rules! kinds {
    ($d:tt $($variant:ident: $name:literal, $module:ident;)*) => {
        /// A kind of decision, named after its WIT interface.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
        #[serde(rename_all = "kebab-case")]
        #[display("{}", self.name())]
        pub enum Kind {
            $($variant,)*
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The kind's built-in policy, as a component.
            pub fn builtin(self) -> &'static [u8] {
                match self {
                    $(Self::$variant => include_bytes!(concat!("../../../policies/", $name, "/policy.wasm")),)*
                }
            }

            /// From the build script: the built-in's digest, and then its machine code.
            pub(crate) fn precompiled(self) -> &'static [u8] {
                match self {
                    $(Self::$variant => include_bytes!(concat!(env!("OUT_DIR"), "/", $name)),)*
                }
            }
        }

        /// `with_decision!(kind, D => body)` evaluates `body` with `D` as the `Decision` type of `kind`.
        macro_rules! with_decision {
            ($d kind:expr, $d decision:ident => $d body:expr) => {
                match $d kind {
                    $(crate::Kind::$variant => {
                        type $d decision = crate::decision::$module::Input;
                        $d body
                    })*
                }
            };
        }
        pub(crate) use with_decision;
    };
}

// `reeve status` lists the kinds in this order, so a new kind goes last.
kinds! { $
    LockExpiry: "lock-expiry", lock_expiry;
    PodOrder: "pod-order", pod_order;
    Taints: "taints", taints;
    LabelMerge: "label-merge", label_merge;
    GpuPlacement: "gpu-placement", gpu_placement;
    GpuPreemption: "gpu-preemption", gpu_preemption;
    GpuUsage: "gpu-usage", gpu_usage;
    GpuRequest: "gpu-request", gpu_request;
}

impl Kind {
    /// `node` or `namespace`: see [`Decision::UNIT`].
    pub fn unit(self) -> &'static str {
        with_decision!(self, D => D::UNIT)
    }

    pub fn list(kinds: &[Self]) -> String {
        Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(", ")
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().copied().find(|kind| kind.name() == name);
        known.ok_or_else(|| format!("{name:?} is no kind of policy; the kinds are {}", Self::list(Self::ALL)))
    }
}
