//! Is a lock that stands on a Node still in force?

use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentType, Lift, Lower};

use crate::records::Context;
use crate::{Decision, Effects, Instant, Kind, Node, Pod, Text, readable};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub node: Node,
    pub lock: Lock,
}

#[derive(Clone, Debug, Serialize, Deserialize, ComponentType, Lower)]
#[component(record)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Lock {
    pub key: Text,
    pub value: Text,
    #[serde(with = "readable::optional_instant")]
    pub stamped: Option<Instant>,
    #[component(name = "standing-since")]
    #[serde(with = "readable::instant")]
    pub standing_since: Instant,
    pub owner: OwnerState,
    #[component(name = "owner-pod")]
    pub owner_pod: Option<Pod>,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            key: Text::default(),
            value: Text::default(),
            stamped: None,
            standing_since: readable::now(),
            owner: OwnerState::Anonymous,
            owner_pod: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ComponentType, Lower)]
#[component(enum)]
#[serde(rename_all = "kebab-case")]
#[repr(u8)]
pub enum OwnerState {
    #[component(name = "anonymous")]
    Anonymous,
    #[component(name = "unbound")]
    Unbound,
    #[component(name = "waiting")]
    Waiting,
    #[component(name = "done")]
    Done,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ComponentType, Lift)]
#[component(variant)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[component(name = "hold")]
    Hold(#[serde(with = "readable::duration")] u64),
    #[component(name = "expire")]
    Expire(String),
}

impl Decision for Input {
    const KIND: Kind = Kind::LockExpiry;
    const FUNCTION: &str = "decide";
    type Answer = Verdict;
    type Parameters<'a> = (&'a Context, &'a Node, &'a Lock);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        (context, &self.node, &self.lock)
    }

    fn effects(&self, verdict: Option<&Verdict>) -> Effects {
        let state = if let Some(Verdict::Expire(_)) = verdict { "expired" } else { "held" };
        [(format!("lock {}", self.lock.key), state.into())].into()
    }

    fn nodes(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.node.name)
    }

    fn subject(&self) -> String {
        format!("lock {} on node {}", self.lock.key, self.node.name)
    }
}
