//! Which taints should a node's CNR carry?

use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentType, Lift, Lower};

use crate::readable::{self, As, Span, Time};
use crate::{Context, Decision, Effects, Instant, Kind, Node, Text, first_repeated, syntax, wit_records};

const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const QOS_LEVELS: [&str; 4] = ["reclaimed_cores", "shared_cores", "dedicated_cores", "system_cores"];
const AGENTS_PREFIX: &str = "node.katalyst.kubewharf.io";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub node: Node,
    pub health: Health,
    pub current: Vec<Taint>,
}

wit_records! {
    pub struct Health {
        pub agents: Vec<Agent>,
        pub conditions: Vec<Condition>,
        pub cordoned: bool,
    }

    pub struct Condition {
        pub kind: Text,
        pub status: Text,
        pub reason: Text,
        #[serde(with = "As::<Option<Time>>")]
        pub since: Option<Instant>,
    }

    #[derive(derive_more::Display)]
    #[display("{key}{}{value}:{effect} ({qos_level})", if value.is_empty() { "" } else { "=" })]
    pub struct Taint {
        pub key: String,
        pub value: String,
        #[default(EFFECTS[0].into())]
        pub effect: String,
        #[component(name = "qos-level")]
        #[default(QOS_LEVELS[0].into())]
        pub qos_level: String,
    }

    pub struct Verdict {
        pub taints: Vec<Taint>,
        #[component(name = "evict-reclaimed-pods")]
        pub evict_reclaimed_pods: bool,
        pub reason: String,
        #[component(name = "ask-again-after")]
        #[serde(with = "As::<Option<Span>>")]
        pub ask_again_after: Option<u64>,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ComponentType, Lower, PartialEq, Lift)]
#[component(record)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    #[serde(default)]
    pub name: Text,
    pub state: AgentState,
    #[serde(default = "readable::now", with = "As::<Time>")]
    pub since: Instant,
    #[serde(default, with = "As::<Span>")]
    pub grace: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ComponentType, Lower, Lift)]
#[component(enum)]
#[serde(rename_all = "kebab-case")]
#[repr(u8)]
pub enum AgentState {
    #[component(name = "ready")]
    Ready,
    #[component(name = "not-ready")]
    NotReady,
    #[component(name = "not-found")]
    NotFound,
}

impl Taint {
    /// Taints with the same key, effect and QoS level are the same taint, whatever their values.
    pub fn identity(&self) -> [&str; 3] {
        [&self.key, &self.effect, &self.qos_level]
    }

    fn check(&self) -> Result<(), String> {
        let broken = if !syntax::is_key(&self.key) || !syntax::is_label_value(&self.value) {
            "is not a valid label key and value".into()
        } else if self.key.starts_with(AGENTS_PREFIX) {
            format!("starts with {AGENTS_PREFIX}, which belongs to Katalyst's agent")
        } else if !EFFECTS.contains(&&*self.effect) {
            format!("needs one of the effects {}", EFFECTS.join(", "))
        } else if !QOS_LEVELS.contains(&&*self.qos_level) {
            format!("needs one of the QoS levels {}", QOS_LEVELS.join(", "))
        } else {
            return Ok(());
        };
        Err(format!("the taint {self} {broken}"))
    }
}

impl Decision for Input {
    const KIND: Kind = Kind::Taints;
    const FUNCTION: &str = "decide";
    type Answer = Verdict;
    type Parameters<'a> = (&'a Context, &'a Node, &'a Health, &'a [Taint]);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        (context, &self.node, &self.health, &self.current)
    }

    fn check(&self, verdict: &Verdict) -> Result<(), String> {
        verdict.taints.iter().try_for_each(Taint::check)?;
        let repeated = first_repeated(verdict.taints.iter().map(Taint::identity));
        repeated.map_or(Ok(()), |[key, ..]| Err(format!("the taint {key} is wanted twice")))
    }

    fn effects(&self, verdict: Option<&Verdict>) -> Effects {
        let taints = verdict.map_or(&self.current, |verdict| &verdict.taints);
        let taints = taints.iter().map(|taint| (format!("taint {taint}"), "present".into()));
        let evicts = verdict.is_some_and(|verdict| verdict.evict_reclaimed_pods);
        taints.chain(evicts.then(|| ("reclaimed pods".into(), "evicted".into()))).collect()
    }

    fn nodes(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.node.name)
    }
}
