//! `allow`, `reason`, `score` and `rules`, for each pod that could be preempted.

use reeve_policy::gpu_preemption::{Gpu, Tenant, Verdict, choose_victims};
use reeve_policy::{Context, Node, Pod};

use crate::Settings;
use crate::language::{Record, kept};
use crate::named_rules::Judgement;
use crate::program::{Program, Samples};
use crate::variables::{self, Facts, HOST, SAMPLE, int, list, one, pairs, sample};

fn tenant(tenant: &Tenant) -> Record<'_> {
    Record::default()
        .with("pod", || variables::pod(&tenant.pod))
        .with("memory", || int(tenant.memory))
        .with("proposed", || tenant.proposed)
}

fn variables<'a>(
    context: &'a Context,
    pod: &'a Pod,
    request: u64,
    node: &'a Node,
    gpu: &'a Gpu,
    facts: Facts,
) -> Record<'a> {
    let whole = move || {
        let shared = Record::default()
            .with("index", || int(gpu.index))
            .with("total", || int(gpu.total))
            .with("tenants", || list(&gpu.tenants, tenant))
            .with("extra", || pairs(&gpu.extra));
        variables::with_device(shared, node, gpu.index, facts)
    };
    variables::common(context, node, facts)
        .with("pod", || variables::pod(pod))
        .with("request", move || int(request))
        .with("gpu", whole)
}

pub fn samples<'a>() -> Samples<'a> {
    let gpu = kept(Gpu { tenants: one(), ..Gpu::default() });
    let variables = variables(sample(), sample(), 0, sample(), gpu, SAMPLE).with("tenant", || tenant(sample()));
    ["allow", "reason", "score", "rules"].map(|setting| (setting, variables)).into()
}

pub fn choose<'a>(
    _: &Settings,
    context: &'a Context,
    pod: &'a Pod,
    request: u64,
    node: &'a Node,
    gpus: &'a [Gpu],
) -> Result<Verdict, String> {
    let (program, mut refusal) = (Program::new(&context.settings, samples)?, None);
    let importance = |gpu: &'a Gpu, it: &'a Tenant| {
        let variables = variables(context, pod, request, node, gpu, HOST).with("tenant", || tenant(it));
        Ok(match program.judge(program.scope(variables))? {
            // A higher score goes first, and then a lower priority.
            Judgement::Allowed(score) => Some(((score.unwrap_or(0.0) * -1e6) as i64, it.pod.priority)),
            Judgement::Refused(why) => {
                refusal.get_or_insert(why.unwrap_or_else(|| "the policy allows too few pods to go".into()));
                None
            }
        })
    };
    Ok(match choose_victims(pod, request, node, gpus, importance)? {
        Verdict::Refused(why) => Verdict::Refused(refusal.unwrap_or(why)),
        chosen => chosen,
    })
}
