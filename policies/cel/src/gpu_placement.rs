//! `allow`, `score` and `fine-score`.

use cel::common::types::{CelBool, CelDouble};
use reeve_policy::facts::{Link, Shape};
use reeve_policy::gpu_placement_v2::{Choice, Gpu, Offer, Placement, Request};
use reeve_policy::{Context, GpuSelection, Node, Pod};

use crate::Settings;
use crate::record::Record;
use crate::rule::Rule;
use crate::variables::{self, Facts, HOST, SAMPLE, int, kept, list, one, sample};

fn amounts<'a>(cpu: f64, memory: f64) -> Record<'a> {
    Record::default().with("cpu", move || CelDouble::from(cpu)).with("memory", move || CelDouble::from(memory))
}

fn shape<'a>(shape: Shape, excluded: &[u32]) -> Record<'a> {
    let selects_node = !excluded.contains(&shape.selector);
    amounts(shape.cpu, shape.memory)
        .with("gpus", move || int(shape.gpus))
        .with("share", move || int(shape.share))
        .with("percent", move || int(shape.percent))
        .with("weight", move || CelDouble::from(shape.weight))
        .with("fleet", move || CelDouble::from(shape.fleet))
        .with("selects_node", move || CelBool::from(selects_node))
}

fn link<'a>(Link { one, other, nvlinks, distance }: Link) -> Record<'a> {
    Record::default()
        .with("one", move || int(one))
        .with("other", move || int(other))
        .with("nvlinks", move || int(nvlinks))
        .with("distance", move || int(distance))
}

fn variables<'a>(context: &'a Context, pod: &'a Pod, request: &'a Request, node: &'a Node, facts: Facts) -> Record<'a> {
    let free = move || {
        let free = (facts.free)(node);
        amounts(free.cpu, free.memory)
    };
    let mix = move || {
        let excluded = (facts.excluded)(node);
        list((facts.mix)(node), |each| shape(each, &excluded))
    };
    variables::common(context, node, facts)
        .with("pod", || variables::pod(pod))
        .with("request", || int(request.share))
        .with("count", || int(request.gpus))
        .with("resources", || amounts(request.cpu, request.memory))
        .with("free", free)
        .with("mix", mix)
        .with("links", move || list((facts.links)(node), link))
}

pub fn samples() -> Vec<(&'static str, Record<'static>)> {
    let (node, gpu) = (sample(), kept(Gpu { tenants: one(), ..Gpu::default() }));
    let gpu = move || variables::gpu(node, gpu, SAMPLE);
    let variables = variables(sample(), sample(), sample(), node, SAMPLE)
        .with("gpus", move || list([()], |()| gpu()))
        .with("gpu", gpu);
    vec![("allow", variables.clone()), ("score", variables.clone()), ("fine-score", variables)]
}

pub fn place(
    settings: &Settings,
    context: &Context,
    pod: &Pod,
    request: &Request,
    offers: &[Offer],
) -> Result<Vec<Placement>, String> {
    let (allow, whole) = (Rule::parse("allow", &settings.allow)?, Rule::parse("score", &settings.score)?);
    let fine = Rule::parse("fine-score", &settings.fine_score)?;
    let score = |variables: &Record<'_>| match (&fine, &whole) {
        (Some(rule), _) => in_range(rule, variables).map(Some),
        (_, Some(rule)) => in_range(rule, variables).map(|score| Some(score.round())),
        _ => Ok(None),
    };
    let selection = GpuSelection::of(pod);
    let place_on = |offer: &Offer| {
        let (node, mut choice) = (&offer.node, Choice { gpus: Vec::new(), score: 10.0 });
        let accepted = Vec::from_iter(offer.gpus.iter().filter(|gpu| selection.accepts(node, gpu.index)));
        if accepted.len() < offer.gpus.len().min(request.gpus as usize) {
            return Ok(Placement::Refused(GpuSelection::REFUSAL.into()));
        }
        // The rules choose one GPU at a time, and the node gets the lowest score.
        for _ in 0..request.gpus {
            let open: &[&Gpu] = kept(Vec::from_iter(offer.gpus.iter().filter(|gpu| !choice.gpus.contains(&gpu.index))));
            let of_the_node = variables(context, pod, request, node, HOST)
                .with("gpus", || list(open.iter().copied(), |gpu| variables::gpu(node, gpu, HOST)));
            let mut allowed = Vec::new();
            let has_room = |gpu: &&&Gpu| gpu.fits(request.share) && accepted.iter().any(|it| it.index == gpu.index);
            for &gpu in open.iter().filter(has_room) {
                let variables = of_the_node.clone().with("gpu", || variables::gpu(node, gpu, HOST));
                if allow.as_ref().map_or(Ok(true), |allow| allow.bool(&variables))? {
                    allowed.push((score(&variables)?, gpu));
                }
            }
            let highest = allowed.iter().filter_map(|(score, _)| *score).reduce(f64::max);
            let best = allowed
                .into_iter()
                .filter(|(score, _)| *score == highest)
                .min_by_key(|(_, gpu)| (gpu.room(), gpu.index));
            let Some((score, gpu)) = best else {
                let why = if open.iter().any(|gpu| has_room(&gpu)) {
                    "The policy allows no GPU that has room"
                } else {
                    "Insufficient GPU Memory in one device"
                };
                return Ok(Placement::Refused(why.into()));
            };
            choice.gpus.push(gpu.index);
            choice.score = choice.score.min(score.unwrap_or_else(|| binpack(gpu, request.share)));
        }
        Ok(Placement::Fits(choice))
    };
    offers.iter().map(place_on).collect()
}

fn in_range(rule: &Rule<'_>, variables: &Record<'_>) -> Result<f64, String> {
    let score = rule.number(variables)?;
    (0.0..=10.0).contains(&score).then_some(score).ok_or_else(|| rule.failure(format!("{score} is not from 0 to 10")))
}

/// The fuller the GPU will be, the higher.
fn binpack(gpu: &Gpu, request: u64) -> f64 {
    10.0 - ((gpu.room() - request).saturating_mul(10) / gpu.total.max(1)) as f64
}
