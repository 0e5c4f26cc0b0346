//! What should become of pods that use more of a GPU than their share?

use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentType, Lift};

use crate::readable::{As, Map, Span};
use crate::{Context, Decision, Effects, Kind, Node, Pairs, Pod, Text, wit_records};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub node: Node,
    pub gpu: Gpu,
}

wit_records! {
    /// Memory is in MiB.
    pub struct Gpu {
        pub index: u32,
        pub total: u64,
        pub used: u64,
        pub tenants: Vec<Tenant>,
        #[serde(with = "As::<Map>", skip_serializing_if = "<[_]>::is_empty")]
        pub extra: Pairs,
    }

    pub struct Tenant {
        pub pod: Pod,
        pub share: u64,
        pub used: u64,
        #[component(name = "over-for")]
        #[serde(with = "As::<Span>")]
        pub over_for: u64,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ComponentType, Lift)]
#[component(variant)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[component(name = "allow")]
    Allow,
    #[component(name = "warn")]
    Warn(String),
    #[component(name = "evict")]
    Evict(String),
}

impl Tenant {
    /// The MiB that the pod uses beyond its share.
    pub fn excess(&self) -> u64 {
        self.used.saturating_sub(self.share)
    }
}

impl Decision for Input {
    const KIND: Kind = Kind::GpuUsage;
    const FUNCTION: &str = "decide";
    type Answer = Vec<Verdict>;
    type Parameters<'a> = (&'a Context, &'a Node, &'a Gpu);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        (context, &self.node, &self.gpu)
    }

    fn check(&self, verdicts: &Vec<Verdict>) -> Result<(), String> {
        if verdicts.len() != self.gpu.tenants.len() {
            return Err(format!("there are {} verdicts for {} tenants", verdicts.len(), self.gpu.tenants.len()));
        }
        for (tenant, verdict) in self.gpu.tenants.iter().zip(verdicts) {
            if matches!(verdict, Verdict::Evict(_)) && tenant.excess() == 0 {
                return Err(format!("pod {} is within its share, so it cannot be evicted", tenant.pod));
            }
        }
        Ok(())
    }

    fn effects(&self, verdicts: Option<&Vec<Verdict>>) -> Effects {
        let effect = |(Tenant { pod, .. }, verdict): (&Tenant, &Verdict)| match verdict {
            Verdict::Allow => None,
            Verdict::Warn(_) => Some((format!("pod {pod}"), "warned".into())),
            Verdict::Evict(_) => Some((format!("pod {pod}"), "evicted".into())),
        };
        self.gpu.tenants.iter().zip(verdicts.into_iter().flatten()).filter_map(effect).collect()
    }

    fn nodes(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.node.name)
    }

    fn subject(&self) -> String {
        format!("GPU {} of node {}", self.gpu.index, self.node.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tenant_gets_a_verdict_and_only_one_over_its_share_can_be_evicted() {
        let tenants = [4, 5].map(|used| Tenant { share: 4, used, ..Tenant::default() }).into();
        let input = Input { gpu: Gpu { tenants, ..Gpu::default() }, ..Input::default() };
        let (warn, evict) = (|| Verdict::Warn(String::new()), || Verdict::Evict(String::new()));
        assert_eq!(input.check(&vec![warn(), evict()]), Ok(()));
        assert!(input.check(&vec![evict(), warn()]).unwrap_err().contains("within its share"));
        assert!(input.check(&vec![warn()]).unwrap_err().contains("1 verdicts for 2 tenants"));
    }
}
