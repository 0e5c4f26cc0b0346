//! `allow`, `reason`, `score`, `fine-score` and `rules`.

use reeve_policy::facts::{Link, Shape};
use reeve_policy::gpu_placement_v2::{Choice, Gpu, Offer, Placement, Request};
use reeve_policy::{Context, GpuSelection, Node, Pod};

use crate::Settings;
use crate::language::{Record, kept};
use crate::named_rules::Judgement;
use crate::program::{Program, Samples};
use crate::variables::{self, Facts, HOST, SAMPLE, int, list, one, sample};

fn amounts<'a>(cpu: f64, memory: f64) -> Record<'a> {
    Record::default().with("cpu", move || cpu).with("memory", move || memory)
}

fn shape<'a>(shape: Shape, excluded: &[u32]) -> Record<'a> {
    let selects_node = !excluded.contains(&shape.selector);
    amounts(shape.cpu, shape.memory)
        .with("gpus", move || int(shape.gpus))
        .with("share", move || int(shape.share))
        .with("percent", move || int(shape.percent))
        .with("weight", move || shape.weight)
        .with("fleet", move || shape.fleet)
        .with("selects_node", move || selects_node)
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
        .with_fact("free", &["free"], free)
        .with_fact("mix", &["mix", "excluded"], mix)
        .with_fact("links", &["links"], move || list((facts.links)(node), link))
}

pub fn samples<'a>() -> Samples<'a> {
    let (node, gpu) = (sample(), kept(Gpu { tenants: one(), ..Gpu::default() }));
    let gpu = move || variables::gpu(node, gpu, SAMPLE);
    let variables = variables(sample(), sample(), sample(), node, SAMPLE)
        .with("gpus", move || list([()], |()| gpu()))
        .with("gpu", gpu);
    ["allow", "reason", "score", "fine-score", "rules"].map(|setting| (setting, variables)).into()
}

pub fn place<'a>(
    _: &Settings,
    context: &'a Context,
    pod: &'a Pod,
    request: &'a Request,
    offers: &'a [Offer],
) -> Result<Vec<Placement>, String> {
    let program = Program::new(&context.settings, samples)?;
    let selection = GpuSelection::of(pod);
    let place_on = |offer: &'a Offer| {
        let (node, mut choice) = (&offer.node, Choice { gpus: Vec::new(), score: 10.0 });
        let accepted = Vec::from_iter(offer.gpus.iter().filter(|gpu| selection.accepts(node, gpu.index)));
        if accepted.len() < offer.gpus.len().min(request.gpus as usize) {
            return Ok(Placement::Refused(GpuSelection::REFUSAL.into()));
        }
        // The rules choose one GPU at a time, and the node gets the lowest score.
        for _ in 0..request.gpus {
            let open: &[&Gpu] = kept(Vec::from_iter(offer.gpus.iter().filter(|gpu| !choice.gpus.contains(&gpu.index))));
            let of_the_node = variables(context, pod, request, node, HOST)
                .with("gpus", move || list(open.iter().copied(), |gpu| variables::gpu(node, gpu, HOST)));
            let (mut allowed, mut refusal) = (Vec::new(), None);
            let has_room = |gpu: &&&Gpu| gpu.fits(request.share) && accepted.iter().any(|it| it.index == gpu.index);
            for &gpu in open.iter().filter(has_room) {
                match program.judge(program.scope(of_the_node.with("gpu", move || variables::gpu(node, gpu, HOST))))? {
                    Judgement::Allowed(score) => allowed.push((score, gpu)),
                    Judgement::Refused(why) => refusal = refusal.or(why),
                }
            }
            // A GPU that no rule scores has binpack's score, but where none has a score, the fullest wins.
            let has_scores = allowed.iter().any(|(score, _)| score.is_some());
            let scored =
                allowed.iter().map(|(score, gpu)| (score.unwrap_or_else(|| binpack(gpu, request.share)), *gpu));
            let highest = scored.clone().map(|(score, _)| score).fold(0.0, f64::max);
            let best = scored
                .filter(|(score, _)| !has_scores || *score == highest)
                .min_by_key(|(_, gpu)| (gpu.room(), gpu.index));
            let Some((score, gpu)) = best else {
                let why = if open.iter().any(|gpu| has_room(&gpu)) {
                    "The policy allows no GPU that has room"
                } else {
                    "Insufficient GPU Memory in one device"
                };
                return Ok(Placement::Refused(refusal.unwrap_or_else(|| why.into())));
            };
            choice.gpus.push(gpu.index);
            choice.score = choice.score.min(score);
        }
        Ok(Placement::Fits(choice))
    };
    offers.iter().map(place_on).collect()
}

/// The fuller the GPU will be, the higher.
fn binpack(gpu: &Gpu, request: u64) -> f64 {
    10.0 - ((gpu.room() - request).saturating_mul(10) / gpu.total.max(1)) as f64
}
