//! The one table of the kinds of decision.

use std::str::FromStr;

use derive_more::Display;
use serde::{Deserialize, Serialize};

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
}

impl Kind {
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
