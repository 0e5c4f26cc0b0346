//! `gpu-request`: what a new pod asks for. The webhook asks, and rewrites the pod. The state is that of a namespace.

use std::sync::Arc;

use reeve_engine::gpu_request::{Input, Verdict};
use reeve_engine::{Effects, Instant, Kind, Lookup, one_line};
use serde_json::json;

use crate::Result;
use crate::job::{About, Asker, Difference, Job, Report};
use crate::objects::quota::{escaped, is_gpu_resource};
use crate::objects::{NewPod, Node, Pod};
use crate::state::{NodeState, Part, Scope, Source};

const LABEL: &str = "reeve.dev/gpu-requests";
const REFUSED: &str = "refused";
const MAX_WARNINGS: usize = 8;

/// One pod that is being created.
pub(crate) struct GpuRequest(pub Arc<NewPod>);

pub(crate) struct Admitted {
    /// The pod as it is to be stored.
    pub pod: NewPod,
    pub warnings: Vec<String>,
    /// None for a pod that asks for none of reeve's resources.
    request: Option<String>,
}

impl Job for GpuRequest {
    const KIND: Kind = Kind::GpuRequest;
    const PARTS: &[Part] = &[Part::Namespace, Part::Quotas, Part::NewPods];
    const NO_SUBJECT: &str = "The namespace has no pod";
    /// An error says why the pod is not created.
    type Outcome = Result<Admitted, String>;

    fn is_on(scope: &Scope) -> bool {
        scope.translates
    }

    fn missing(source: &Source) -> Option<&'static str> {
        (!source.scope.translates).then_some("the controller runs without --webhook-listen")
    }

    fn skips(_: &Scope, namespace: &Node) -> Option<&'static str> {
        let is_labelled = namespace.facts.labels.value(LABEL) == Some("translate");
        (!is_labelled).then_some("the namespace lacks the label reeve.dev/gpu-requests=translate")
    }

    fn subjects(state: &NodeState, _: &[Arc<Pod>], _: Instant) -> Vec<(About, Self)> {
        let about = |pod: &Pod| About {
            pods: vec![pod.id()],
            ..About::new(format!("pod {pod}"), format!("the request of {}", pod.workload()))
        };
        state.new_pods.iter().map(|pod| (about(&pod.reduced), Self(pod.clone()))).collect()
    }

    /// A pod that asks NVIDIA's device plugin for one GPU.
    fn made_up(state: &mut NodeState, _: Instant) -> Vec<(About, Self)> {
        let container = json!({"name": "main", "resources": {"limits": {"nvidia.com/gpu": "1"}}});
        let pod = NewPod::new(
            json!({"metadata": {"name": "made-up", "namespace": state.name()}, "spec": {"containers": [container]}}),
        );
        Vec::from_iter(pod.map(|pod| (About::new("a made-up pod", "the request of a made-up pod"), Self(pod.into()))))
    }

    async fn evaluate(&self, state: &NodeState, asker: &Asker<'_>) -> Result<Self::Outcome> {
        let (namespace, pod) = (state.node.facts.clone(), self.0.reduced.facts.clone());
        let input = Input { namespace, pod, containers: self.0.containers(), unit: state.unit.mebibytes() };
        Ok(self.admit(state, asker.ask(input, &[state]).await?))
    }

    /// While a call fails, the pod is refused.
    fn effects(&self, _: &NodeState, outcome: Option<&Self::Outcome>) -> Effects {
        let request = if let Some(Ok(admitted)) = outcome { admitted.request.clone() } else { Some(REFUSED.into()) };
        request.map(|request| ("request".into(), request)).into_iter().collect()
    }

    /// A pod that would be refused, or get something else.
    fn is_loss(&self, Difference { in_force, candidate, .. }: &Difference) -> bool {
        candidate.as_deref() == Some(REFUSED) || in_force.as_deref().is_some_and(|request| request != REFUSED)
    }

    fn explain(&self, _: &NodeState, outcome: Option<&Self::Outcome>, _: &Report, _: Instant) -> Vec<String> {
        match outcome {
            Some(Ok(Admitted { request: Some(request), warnings, .. })) => {
                let warnings = warnings.iter().map(|warning| format!("kubectl warns: {warning}"));
                [format!("Such a pod is created, and asks for {request}.")].into_iter().chain(warnings).collect()
            }
            Some(Ok(_)) => vec!["Such a pod is created as it is.".into()],
            Some(Err(why)) => vec![format!("Such a pod is refused: {why}")],
            None => vec!["Such a pod is refused.".into()],
        }
    }
}

impl GpuRequest {
    /// The host's rules, which hold whatever the policy has answered.
    fn admit(&self, state: &NodeState, verdict: Verdict) -> Result<Admitted, String> {
        let (pod, warnings, replaced) = match verdict {
            Verdict::Refused(why) => return Err(one_line(&why)),
            Verdict::NotMine => (NewPod::clone(&self.0), Vec::new(), Vec::new()),
            Verdict::Request(request) => {
                let (pod, more) = self.0.translated(&request, state.unit, &state.scope.scheduler_name)?;
                let warnings = more.iter().chain(&request.warnings).take(MAX_WARNINGS).map(|text| one_line(text));
                (pod, warnings.collect(), request.replaces)
            }
        };
        let (asking, is_other_spelling) =
            (&pod.reduced, |name: &str| is_gpu_resource(name) || replaced.iter().any(|it| it == name));
        let request =
            (asking.gpu_amount > 0).then(|| asking.too_large().map_or_else(|| asking.request(), Err)).transpose()?;
        for container in pod.containers() {
            let mut limits = container.limits.iter().filter(|(name, amount)| *amount > 0.0 && is_gpu_resource(name));
            limits.find_map(|(name, _)| escaped(&state.quotas, name, is_other_spelling)).map_or(Ok(()), Err)?;
        }
        Ok(Admitted { request: request.map(|request| asking.describe_request(request, state.unit)), pod, warnings })
    }
}
