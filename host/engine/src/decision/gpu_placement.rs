//! Which node, and which of its GPUs, should a pod get? The types are those of the interface `gpu-placement-v2`.

pub(crate) mod v1;

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_with::formats::PreferOne;
use serde_with::{OneOrMany, Same, serde_conv};
use wasmtime::component::{ComponentType, Lift, Lower};

use super::first_repeated;
use crate::facts::Amounts;
use crate::readable::{As, Map};
use crate::{Call, Context, Decision, Effects, Kind, Node, Pairs, Pod, Revision, Run, Text, Without, wit_records};

pub(crate) const V2: &str = "gpu-placement-v2";

#[derive(Clone, Debug, smart_default::SmartDefault, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub pod: Pod,
    /// The share of each GPU.
    pub request: u64,
    /// How many GPUs.
    #[default(1)]
    #[serde(skip_serializing_if = "is_one")]
    pub count: u32,
    /// The pod's CPU and memory.
    #[serde(skip_serializing_if = "Amounts::is_zero")]
    pub resources: Amounts,
    pub offers: Vec<Offer>,
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

#[derive(ComponentType, Lower)]
#[component(record)]
pub struct Request {
    gpus: u32,
    share: u64,
    cpu: f64,
    memory: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ComponentType, Lift, Lower)]
#[component(record)]
#[serde(deny_unknown_fields)]
pub struct Gpu {
    pub index: u32,
    pub total: u64,
    #[serde(default)]
    pub tenants: Vec<Tenant>,
    #[serde(default = "healthy")]
    pub healthy: bool,
    #[serde(default, with = "As::<Map>", skip_serializing_if = "<[_]>::is_empty")]
    pub extra: Pairs,
}

fn healthy() -> bool {
    true
}

impl Gpu {
    pub fn room(&self) -> u64 {
        self.tenants.iter().fold(self.total, |room, tenant| room.saturating_sub(tenant.memory))
    }
}

wit_records! {
    pub struct Offer {
        pub node: Node,
        pub gpus: Arc<[Gpu]>,
    }

    pub struct Tenant {
        pub namespace: Text,
        pub name: Text,
        pub priority: i32,
        pub memory: u64,
    }

    pub struct Choice {
        /// Written as `gpu: 0`, or as `gpu: [0, 1]`.
        #[serde(rename = "gpu", with = "As::<OneOrMany<Same, PreferOne>>")]
        pub gpus: Vec<u32>,
        #[serde(with = "As::<Score>")]
        pub score: f64,
    }
}

// A whole score is written as `8`, not as `8.0`.
serde_conv!(
    Score,
    f64,
    |&score: &f64| if score.fract() == 0.0 { json!(score as i64) } else { json!(score) },
    |score: f64| { Ok::<_, String>(score) }
);

impl Offer {
    /// The offer with only the GPUs that pass `keep`.
    pub fn keeping(&self, keep: impl Fn(&Gpu) -> bool) -> Self {
        Self { node: self.node.clone(), gpus: self.gpus.iter().filter(|gpu| keep(gpu)).cloned().collect() }
    }
}

impl std::fmt::Display for Choice {
    /// Such as `GPU 0 and 3, score 7.5`.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let gpus = Vec::from_iter(self.gpus.iter().map(u32::to_string)).join(" and ");
        let gpus = if gpus.is_empty() { "no GPU".into() } else { format!("GPU {gpus}") };
        write!(out, "{gpus}, score {}", self.score)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ComponentType, Lift)]
#[component(variant)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    #[component(name = "fits")]
    Fits(Choice),
    #[component(name = "refused")]
    Refused(String),
}

impl Decision for Input {
    const KIND: Kind = Kind::GpuPlacement;
    const FUNCTION: &str = "place";
    type Answer = Vec<Placement>;
    type Parameters<'a> = (&'a Context, &'a Pod, Request, &'a [Offer]);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        let Amounts { cpu, memory } = self.resources;
        (context, &self.pod, Request { gpus: self.count, share: self.request, cpu, memory }, &self.offers)
    }

    fn seen(&self, without: Without) -> Cow<'_, Self> {
        let mut seen = Self { pod: without.seen(&self.pod), ..self.clone() };
        seen.offers.iter_mut().filter(|_| without.node_labels).for_each(|offer| offer.node.labels = Pairs::default());
        Cow::Owned(seen)
    }

    fn call(&self, revision: &Revision, context: &Context, run: Run) -> Call<Result<Self::Answer, String>> {
        if !revision.module.is_placement_v2 {
            return v1::call((context, &self.pod, self.request, &self.offers), revision, run);
        }
        let mut call = revision.call::<_, Self::Answer>(self.parameters(context), run);
        for placement in call.answer.iter_mut().flatten().flatten() {
            if let Placement::Fits(Choice { score, .. }) = placement {
                // So that a score reads back exactly from the decision log. Adding 0 turns -0 into 0.
                *score = (*score * 1e9).round() / 1e9 + 0.0;
            }
        }
        call
    }

    fn check(&self, placements: &Vec<Placement>) -> Result<(), String> {
        if placements.len() != self.offers.len() {
            return Err(format!("{} placements answer {} offers", placements.len(), self.offers.len()));
        }
        for (Offer { node, gpus: offered }, placement) in self.offers.iter().zip(placements) {
            let Placement::Fits(Choice { gpus, score }) = placement else { continue };
            if gpus.len() != self.count as usize {
                return Err(format!("node {} gives {} GPUs to a pod that needs {}", node.name, gpus.len(), self.count));
            }
            if !(0.0..=10.0).contains(score) {
                return Err(format!("node {} scores above 10, or below 0: {score}", node.name));
            }
            let repeated = (gpus.len() > 1).then(|| first_repeated(gpus)).flatten();
            for index in gpus {
                let broken = match offered.iter().find(|gpu| gpu.index == *index) {
                    None => "does not exist",
                    Some(gpu) if !gpu.healthy => "is unhealthy",
                    Some(gpu) if gpu.room() < self.request => "has no room",
                    Some(_) if repeated == Some(index) => "is chosen twice",
                    Some(_) => continue,
                };
                return Err(format!("GPU {index} of node {} {broken}", node.name));
            }
        }
        Ok(())
    }

    fn effects(&self, placements: Option<&Vec<Placement>>) -> Effects {
        let effect = |(offer, placement): (&Offer, &Placement)| {
            let Placement::Fits(choice) = placement else { return None };
            Some((format!("on {}", offer.node.name), choice.to_string()))
        };
        self.offers.iter().zip(placements.into_iter().flatten()).filter_map(effect).collect()
    }

    fn nodes(&self) -> impl Iterator<Item = &Text> {
        self.offers.iter().map(|offer| &offer.node.name)
    }

    fn subject(&self) -> String {
        format!("pod {}", self.pod)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pod_gets_as_many_gpus_as_it_needs_and_a_score_from_0_to_10() {
        let gpus = json!([{"index": 0, "total": 8}, {"index": 1, "total": 8}, {"index": 2, "total": 2}]);
        let input: Input =
            serde_json::from_value(json!({"request": 4, "count": 2, "offers": [{"gpus": gpus}]})).unwrap();
        let flaw = |gpus: &[u32], score| input.check(&vec![Placement::Fits(Choice { gpus: gpus.into(), score })]).err();
        assert_eq!(flaw(&[1, 0], 9.5), None);
        let flawed: [(&[u32], _, _); 6] = [
            (&[0], 1.0, "gives 1 GPUs to a pod that needs 2"),
            (&[0, 0], 1.0, "is chosen twice"),
            (&[0, 2], 1.0, "has no room"),
            (&[0, 1], 10.5, "above 10"),
            (&[0, 1], -1.0, "below 0"),
            (&[0, 1], f64::NAN, "NaN"),
        ];
        for (gpus, score, message) in flawed {
            assert!(flaw(gpus, score).is_some_and(|flaw| flaw.contains(message)), "{message}");
        }
    }
}
