//! `warn`, `evict` and `reason`.

use reeve_policy::gpu_usage::{Gpu, Tenant, Verdict};
use reeve_policy::{Context, Node};

use crate::Settings;
use crate::language::{Record, kept};
use crate::program::{Program, Samples};
use crate::variables::{self, Facts, HOST, SAMPLE, duration, int, list, one, pairs, sample};

fn variables<'a>(context: &'a Context, node: &'a Node, gpu: &'a Gpu, facts: Facts) -> Record<'a> {
    let whole = move || {
        let measured = Record::default()
            .with("index", || int(gpu.index))
            .with("total", || int(gpu.total))
            .with("used", || int(gpu.used))
            .with("tenants", || list(&gpu.tenants, tenant))
            .with("extra", || pairs(&gpu.extra));
        variables::with_device(measured, node, gpu.index, facts)
    };
    variables::common(context, node, facts).with("gpu", whole)
}

fn tenant(tenant: &Tenant) -> Record<'_> {
    Record::default()
        .with("pod", || variables::pod(&tenant.pod))
        .with("share", || int(tenant.share))
        .with("used", || int(tenant.used))
        .with("over_for", || duration(tenant.over_for))
}

pub fn samples<'a>() -> Samples<'a> {
    let gpu = kept(Gpu { tenants: one(), ..Gpu::default() });
    let variables = variables(sample(), sample(), gpu, SAMPLE).with("tenant", || tenant(sample()));
    ["warn", "evict", "reason"].map(|setting| (setting, variables)).into()
}

pub fn decide<'a>(_: &Settings, context: &'a Context, node: &'a Node, gpu: &'a Gpu) -> Result<Vec<Verdict>, String> {
    let (program, of_the_gpu) = (Program::new(&context.settings, samples)?, variables(context, node, gpu, HOST));
    let [warn, evict, reason] = ["warn", "evict", "reason"].map(|setting| program.get(setting));
    let verdict = |it: &'a Tenant| {
        let (variables, is_over) = (program.scope(of_the_gpu.with("tenant", || tenant(it))), it.used > it.share);
        let plain = || Ok(format!("it uses {} MiB of GPU {}, and its share is {} MiB", it.used, gpu.index, it.share));
        let reason = || reason.map_or_else(plain, |reason| reason.text(variables));
        if evict.filter(|_| is_over).map_or(Ok(false), |evict| evict.bool(variables))? {
            reason().map(Verdict::Evict)
        } else if warn.map_or(Ok(is_over), |warn| warn.bool(variables))? {
            reason().map(Verdict::Warn)
        } else {
            Ok(Verdict::Allow)
        }
    };
    gpu.tenants.iter().map(verdict).collect()
}
