//! Has a node lock expired?

use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentType, Lift, Lower};

use crate::readable::{self, As, Span, Time};
use crate::{Context, Decision, Effects, Instant, Kind, Node, Pod, Text, wit_records};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub node: Node,
    pub lock: Lock,
}

wit_records! {
    pub struct Lock {
        pub key: Text,
        pub value: Text,
        #[serde(with = "As::<Option<Time>>")]
        pub stamped: Option<Instant>,
        #[component(name = "standing-since")]
        #[serde(with = "As::<Time>")]
        #[default(readable::now())]
        pub standing_since: Instant,
        #[default(OwnerState::Anonymous)]
        pub owner: OwnerState,
        #[component(name = "owner-pod")]
        pub owner_pod: Option<Pod>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ComponentType, Lower, Lift)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ComponentType, Lift)]
#[component(variant)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[component(name = "hold")]
    Hold(#[serde(with = "As::<Span>")] u64),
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
