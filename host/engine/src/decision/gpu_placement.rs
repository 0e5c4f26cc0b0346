//! Which GPU of a node should a pod share?

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentType, Lift, Lower};

use crate::readable::{As, Map};
use crate::{Context, Decision, Effects, Kind, Node, Pairs, Pod, Text, wit_records};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub pod: Pod,
    pub request: u64,
    pub offers: Vec<Arc<Offer>>,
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
        pub gpus: Vec<Gpu>,
    }

    pub struct Tenant {
        pub namespace: Text,
        pub name: Text,
        pub priority: i32,
        pub memory: u64,
    }

    pub struct Choice {
        pub gpu: u32,
        pub score: u8,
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
    type Parameters<'a> = (&'a Context, &'a Pod, u64, &'a [Arc<Offer>]);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        (context, &self.pod, self.request, &self.offers)
    }

    fn check(&self, placements: &Vec<Placement>) -> Result<(), String> {
        if placements.len() != self.offers.len() {
            return Err(format!("{} placements answer {} offers", placements.len(), self.offers.len()));
        }
        for (offer, placement) in self.offers.iter().zip(placements) {
            let Placement::Fits(choice) = placement else { continue };
            let broken = match offer.gpus.iter().find(|gpu| gpu.index == choice.gpu) {
                None => "does not exist",
                Some(gpu) if !gpu.healthy => "is unhealthy",
                Some(gpu) if gpu.room() < self.request => "has no room",
                Some(_) if choice.score > 10 => "scores above 10",
                Some(_) => continue,
            };
            return Err(format!("GPU {} of node {} {broken}", choice.gpu, offer.node.name));
        }
        Ok(())
    }

    fn effects(&self, placements: Option<&Vec<Placement>>) -> Effects {
        let effect = |(offer, placement): (&Arc<Offer>, &Placement)| {
            let Placement::Fits(Choice { gpu, score }) = placement else { return None };
            Some((format!("on {}", offer.node.name), format!("GPU {gpu}, score {score}")))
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
