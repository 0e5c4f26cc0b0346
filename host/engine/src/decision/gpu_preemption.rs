//! Which pods should make room for a pod of higher priority?

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentType, Lift, Lower};

use crate::readable::{As, Map};
use crate::{Context, Decision, Effects, Kind, Node, Pairs, Pod, Text, Without, first_repeated, wit_records};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub pod: Pod,
    pub request: u64,
    pub node: Node,
    pub gpus: Vec<Gpu>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ComponentType, Lower)]
#[component(record)]
#[serde(deny_unknown_fields)]
pub struct Gpu {
    pub index: u32,
    pub total: u64,
    #[serde(default)]
    pub tenants: Vec<Tenant>,
    #[serde(default, with = "As::<Map>", skip_serializing_if = "<[_]>::is_empty")]
    pub extra: Pairs,
}

wit_records! {
    pub struct Tenant {
        pub pod: Pod,
        pub memory: u64,
        pub proposed: bool,
    }

    pub struct Choice {
        pub gpu: u32,
        pub victims: Vec<u32>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ComponentType, Lift)]
#[component(variant)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[component(name = "preempt")]
    Preempt(Choice),
    #[component(name = "refused")]
    Refused(String),
}

impl Input {
    /// The tenants that `choice` names.
    pub fn victims(&self, choice: &Choice) -> Vec<&Tenant> {
        let tenants = self.gpu(choice).map_or(&[][..], |gpu| &gpu.tenants);
        choice.victims.iter().filter_map(|position| tenants.get(*position as usize)).collect()
    }

    fn gpu(&self, choice: &Choice) -> Option<&Gpu> {
        self.gpus.iter().find(|gpu| gpu.index == choice.gpu)
    }
}

impl Decision for Input {
    const KIND: Kind = Kind::GpuPreemption;
    const FUNCTION: &str = "choose";
    type Answer = Verdict;
    type Parameters<'a> = (&'a Context, &'a Pod, u64, &'a Node, &'a [Gpu]);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        (context, &self.pod, self.request, &self.node, &self.gpus)
    }

    fn seen(&self, without: Without) -> Cow<'_, Self> {
        Cow::Owned(Self { pod: without.seen(&self.pod), ..self.clone() })
    }

    fn check(&self, verdict: &Verdict) -> Result<(), String> {
        let Verdict::Preempt(choice) = verdict else { return Ok(()) };
        let gpu = self.gpu(choice).ok_or_else(|| format!("GPU {} was not offered", choice.gpu))?;
        let victims = self.victims(choice);
        if victims.len() < choice.victims.len() || first_repeated(&choice.victims).is_some() {
            return Err(format!("the victims must be distinct positions among the tenants of GPU {}", gpu.index));
        }
        if let Some(Tenant { pod, .. }) = victims.iter().find(|victim| victim.pod.priority >= self.pod.priority) {
            return Err(format!("the victim {pod} has no lower priority than the pod"));
        }
        let memory = |tenant: &Tenant| u128::from(tenant.memory);
        let staying = gpu.tenants.iter().map(memory).sum::<u128>() - victims.into_iter().map(memory).sum::<u128>();
        let fits = staying + u128::from(self.request) <= gpu.total.into();
        if fits { Ok(()) } else { Err(format!("GPU {} has no room even without the victims", gpu.index)) }
    }

    fn effects(&self, verdict: Option<&Verdict>) -> Effects {
        let Some(Verdict::Preempt(choice)) = verdict else { return Effects::new() };
        let mut victims = Vec::from_iter(self.victims(choice).iter().map(|victim| victim.pod.to_string()));
        victims.sort();
        [(format!("on {}", self.node.name), format!("GPU {}, victims [{}]", choice.gpu, victims.join(", ")))].into()
    }

    fn nodes(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.node.name)
    }

    fn subject(&self) -> String {
        format!("pod {} on node {}", self.pod, self.node.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn victims_must_exist_once_rank_lower_and_free_enough() {
        let pod = |priority| Pod { priority, ..Pod::default() };
        let tenants = [0, 0, 5].map(|priority| Tenant { pod: pod(priority), memory: 4, proposed: false }).into();
        let gpus = vec![Gpu { index: 3, total: 12, tenants, extra: Pairs::default() }];
        let input = Input { pod: pod(5), request: 8, gpus, ..Input::default() };
        let check = |gpu, victims: &[u32]| input.check(&Verdict::Preempt(Choice { gpu, victims: victims.into() }));
        assert_eq!(check(3, &[1, 0]), Ok(()));
        let flawed: [(_, &[_], _); 5] = [
            (0, &[0, 1], "not offered"),
            (3, &[0, 0], "distinct"),
            (3, &[0, 1, 3], "distinct"),
            (3, &[0, 2], "no lower priority"),
            (3, &[0], "no room"),
        ];
        for (gpu, victims, flaw) in flawed {
            assert!(check(gpu, victims).unwrap_err().contains(flaw), "{victims:?}");
        }
    }
}
