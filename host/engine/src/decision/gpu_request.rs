//! What is a new pod asking for?

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentType, Lift, Lower};

use crate::facts::Quantities;
use crate::readable::{As, Map, Quantity};
use crate::{Context, Decision, Effects, Kind, Node, Pod, Text, Without, wit_records};

const MAX_GPUS: u32 = 256;

#[derive(Clone, Debug, smart_default::SmartDefault, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub namespace: Node,
    pub pod: Pod,
    pub containers: Vec<Container>,
    /// The MiB of one `aliyun.com/gpu-mem`.
    #[default(1024)]
    pub unit: u64,
}

wit_records! {
    pub struct Container {
        pub name: Text,
        pub init: bool,
        #[serde(with = "As::<Map<Quantity>>")]
        pub limits: Quantities,
    }

    pub struct Request {
        #[default(1)]
        pub gpus: u32,
        #[default(Shares::Percent(Vec::new()))]
        pub shares: Shares,
        pub replaces: Vec<String>,
        pub warnings: Vec<String>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ComponentType, Lift, Lower)]
#[component(variant)]
#[serde(rename_all = "kebab-case")]
pub enum Shares {
    #[component(name = "percent")]
    Percent(Vec<u64>),
    #[component(name = "mebibytes")]
    Mebibytes(Vec<u64>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ComponentType, Lift)]
#[component(variant)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[component(name = "request")]
    Request(Request),
    #[component(name = "not-mine")]
    NotMine,
    #[component(name = "refused")]
    Refused(String),
}

impl Decision for Input {
    const KIND: Kind = Kind::GpuRequest;
    const FUNCTION: &str = "read";
    const UNIT: &str = "namespace";
    type Answer = Verdict;
    type Parameters<'a> = (&'a Context, &'a Node, &'a Pod, &'a [Container], u64);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        (context, &self.namespace, &self.pod, &self.containers, self.unit)
    }

    fn seen(&self, without: Without) -> Cow<'_, Self> {
        Cow::Owned(Self { pod: without.seen(&self.pod), ..self.clone() })
    }

    fn check(&self, verdict: &Verdict) -> Result<(), String> {
        let Verdict::Request(Request { gpus, shares, replaces, .. }) = verdict else { return Ok(()) };
        let (Shares::Percent(amounts) | Shares::Mebibytes(amounts)) = shares;
        let is_about_gpus = |name: &str| name.starts_with("nvidia.com/") || name.contains('/') && name.contains("gpu");
        match replaces.iter().find(|name| !is_about_gpus(name)) {
            Some(name) => Err(format!("{name} is no GPU resource, and cannot be replaced")),
            None if !(1..=MAX_GPUS).contains(gpus) => Err(format!("{gpus} GPUs are not from 1 to {MAX_GPUS}")),
            None if amounts.len() != self.containers.len() => {
                Err(format!("{} shares answer {} containers", amounts.len(), self.containers.len()))
            }
            None if amounts.iter().all(|amount| *amount == 0) => Err("no container gets a share".into()),
            None if matches!(shares, Shares::Percent(all) if all.iter().any(|percent| *percent > 100)) => {
                Err("a container gets over 100% of a GPU".into())
            }
            None => Ok(()),
        }
    }

    fn effects(&self, verdict: Option<&Verdict>) -> Effects {
        let effect = match verdict {
            Some(Verdict::Request(Request { gpus, shares, .. })) => {
                format!("{gpus} GPUs, {}", serde_json::json!(shares))
            }
            Some(Verdict::NotMine) => return Effects::new(),
            Some(Verdict::Refused(_)) | None => "refused".into(),
        };
        [("request".into(), effect)].into()
    }

    fn nodes(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.namespace.name)
    }

    fn subject(&self) -> String {
        format!("pod {}", self.pod)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_has_a_share_for_each_container_and_replaces_only_gpu_resources() {
        let input = Input { containers: vec![Container::default(); 2], ..Input::default() };
        let flaw = |gpus, percents: &[u64], replaced: &str| {
            let (shares, replaces) = (Shares::Percent(percents.into()), vec![replaced.into()]);
            input.check(&Verdict::Request(Request { gpus, shares, replaces, warnings: Vec::new() })).err()
        };
        assert_eq!(flaw(2, &[100, 0], "example.com/small-gpu"), None);
        let flawed: [(_, &[_], _, _); 6] = [
            (0, &[1, 1], "nvidia.com/gpu", "not from 1"),
            (1, &[1], "nvidia.com/gpu", "1 shares answer 2"),
            (1, &[0, 0], "nvidia.com/gpu", "no container"),
            (1, &[101, 0], "nvidia.com/gpu", "over 100%"),
            (1, &[1, 1], "memory", "cannot be replaced"),
            (1, &[1, 1], "rdma/hca", "cannot be replaced"),
        ];
        for (gpus, percents, replaced, message) in flawed {
            assert!(flaw(gpus, percents, replaced).is_some_and(|flaw| flaw.contains(message)), "{message}");
        }
    }
}
