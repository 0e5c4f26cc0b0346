//! Which pod is the kubelet's Allocate call for?

use serde::{Deserialize, Serialize};

use crate::readable::{As, Time};
use crate::{Context, Decision, Effects, Instant, Kind, Node, Pod, Text, first_repeated, wit_records};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub node: Node,
    pub request: u64,
    pub candidates: Vec<Candidate>,
}

wit_records! {
    pub struct Candidate {
        pub pod: Pod,
        #[component(name = "assume-time")]
        #[serde(with = "As::<Option<Time>>")]
        pub assume_time: Option<Instant>,
        #[component(name = "next-request")]
        pub next_request: u64,
        #[component(name = "partly-served")]
        pub partly_served: bool,
        #[component(name = "holds-node-lock")]
        pub holds_node_lock: bool,
    }
}

impl Decision for Input {
    const KIND: Kind = Kind::PodOrder;
    const FUNCTION: &str = "rank";
    type Answer = Vec<u32>;
    type Parameters<'a> = (&'a Context, &'a Node, u64, &'a [Candidate]);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        (context, &self.node, self.request, &self.candidates)
    }

    fn check(&self, ranking: &Vec<u32>) -> Result<(), String> {
        for &position in ranking {
            let Some(candidate) = self.candidates.get(position as usize) else {
                return Err(format!("position {position} is not among the {} candidates", self.candidates.len()));
            };
            if candidate.next_request != self.request {
                return Err(format!("candidate {position} asks for {}, not {}", candidate.next_request, self.request));
            }
        }
        first_repeated(ranking).map_or(Ok(()), |position| Err(format!("position {position} is ranked twice")))
    }

    fn effects(&self, ranking: Option<&Vec<u32>>) -> Effects {
        let first = ranking.and_then(|ranking| self.candidates.get(*ranking.first()? as usize));
        first.map(|first| (format!("Allocate of {}", self.request), first.pod.to_string())).into_iter().collect()
    }

    fn nodes(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.node.name)
    }

    fn subject(&self) -> String {
        format!("an Allocate of {} on node {}", self.request, self.node.name)
    }
}
