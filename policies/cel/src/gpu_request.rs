//! `request`, `replaces`, `allow`, `reason` and `rules`.

use reeve_policy::gpu_request::{Container, Request, Shares, Verdict, read_known_spellings};
use reeve_policy::{Context, Node, Pod};

use crate::Settings;
use crate::language::{Error, Record, Value, fail, kept};
use crate::named_rules::Judgement;
use crate::program::{Program, Samples};
use crate::variables::{self, int, list, one, pairs, quantities, sample, text, timestamp};

fn container(container: &Container) -> Record<'_> {
    Record::default()
        .with("name", || text(&container.name))
        .with("init", || container.init)
        .with("limits", || quantities(&container.limits))
}

/// A pod's containers share its GPUs. An init container runs before the others.
fn asked<'a>(containers: &[Container], request: Option<&Request>) -> Record<'a> {
    let at_once = |amounts: &[u64]| {
        let of =
            |init| containers.iter().zip(amounts).filter(move |(it, _)| it.init == init).map(|(_, amount)| *amount);
        of(true).fold(of(false).fold(0, u64::saturating_add), u64::max)
    };
    let (percent, mebibytes) = match request.map(|request| &request.shares) {
        Some(Shares::Percent(amounts)) => (at_once(amounts), 0),
        Some(Shares::Mebibytes(amounts)) => (0, at_once(amounts)),
        None => (0, 0),
    };
    let gpus = request.map_or(0, |request| request.gpus);
    Record::default()
        .with("gpus", move || int(gpus))
        .with("percent", move || int(percent))
        .with("mebibytes", move || int(mebibytes))
}

fn variables<'a>(
    now: i64,
    namespace: &'a Node,
    pod: &'a Pod,
    containers: &'a [Container],
    request: Option<&Request>,
) -> Record<'a> {
    let namespace = Record::default()
        .with("name", || text(&namespace.name))
        .with("labels", || pairs(&namespace.labels))
        .with("annotations", || pairs(&namespace.annotations));
    let asked = asked(containers, request);
    Record::default()
        .with("now", move || timestamp(now))
        .with("namespaceObject", move || namespace)
        .with("pod", || variables::pod(pod))
        .with("containers", move || list(containers, container))
        .with("asked", move || asked)
}

pub fn samples<'a>() -> Samples<'a> {
    let variables = variables(0, sample(), sample(), kept(one::<Container>()).as_slice(), None);
    ["request", "replaces", "allow", "reason", "rules"].map(|setting| (setting, variables)).into()
}

pub fn read(
    _: &Settings,
    context: &Context,
    namespace: &Node,
    pod: &Pod,
    containers: &[Container],
    unit: u64,
) -> Result<Verdict, String> {
    let known = read_known_spellings(pod, containers, unit);
    // A pod that opts out of translation is still held to `allow`.
    let without_labels = || read_known_spellings(&Pod { labels: Vec::new(), ..pod.clone() }, containers, unit);
    let opted_out = (known == Verdict::NotMine).then(without_labels).filter(|it| matches!(it, Verdict::Request(_)));
    let mut request = match opted_out.clone().unwrap_or(known) {
        Verdict::Request(request) => Some(request),
        Verdict::NotMine => None,
        refused @ Verdict::Refused(_) => return Ok(refused),
    };
    let program = Program::new(&context.settings, samples)?;
    let seen =
        |request: &Option<Request>| program.scope(variables(context.now, namespace, pod, containers, request.as_ref()));
    if let Some(rule) = program.get("request")
        && let Some(own) = amounts(rule.value(seen(&request))?).map_err(|why| rule.failure(why))?
    {
        match replaced(request, own, containers) {
            Ok(own) => request = Some(own),
            Err(why) => return Ok(Verdict::Refused(why)),
        }
    }
    let variables = seen(&request);
    let Some(mut request) = request else { return Ok(Verdict::NotMine) };
    if let Judgement::Refused(reason) = program.judge(variables)? {
        return Ok(Verdict::Refused(reason.unwrap_or_else(|| "the policy does not allow this request".into())));
    }
    if let Some(rule) = program.get("replaces") {
        request.replaces.extend(rule.texts(variables)?);
    }
    Ok(if opted_out.is_some() { Verdict::NotMine } else { Verdict::Request(request) })
}

/// The number of GPUs, the kind of share, and the share of each GPU.
type Own = (u32, fn(Vec<u64>) -> Shares, u64);

/// None for null, and for an empty map.
fn amounts(value: Value<'_>) -> Result<Option<Own>, Error> {
    let map = match value {
        Value::Null => return Ok(None),
        Value::Map(map) => map,
        _ => return value.mismatch("a map or null"),
    };
    let (mut gpus, mut shares) = (None, Vec::<(fn(Vec<u64>) -> Shares, u32)>::new());
    for (key, amount) in map.entries() {
        let whole = if let Value::Int(amount) = amount { u32::try_from(amount).ok() } else { None };
        let amount = whole.ok_or(Error::Failed("each value must be an int from 0"))?;
        match key {
            Value::String("gpus") => gpus = Some(amount),
            Value::String("percent") => shares.extend((amount > 0).then_some((Shares::Percent as fn(_) -> _, amount))),
            Value::String("mebibytes") => {
                shares.extend((amount > 0).then_some((Shares::Mebibytes as fn(_) -> _, amount)))
            }
            _ => return fail("the keys are gpus, percent and mebibytes"),
        }
    }
    match shares[..] {
        [] => Ok(gpus.map(|gpus| (gpus, Shares::Percent as fn(_) -> _, 100))),
        [(shares, amount)] => Ok(Some((gpus.unwrap_or(1), shares, amount.into()))),
        _ => fail("give percent or mebibytes, not both"),
    }
}

/// The rule's share goes to each container that has asked, or else to the pod's first. An error says why it cannot.
fn replaced(known: Option<Request>, (gpus, shares, amount): Own, containers: &[Container]) -> Result<Request, String> {
    let first = Shares::Percent((0..containers.len()).map(|position| u64::from(position == 0)).collect());
    let Request { shares: Shares::Percent(before) | Shares::Mebibytes(before), replaces, warnings, .. } =
        known.unwrap_or(Request { gpus, shares: first, replaces: Vec::new(), warnings: Vec::new() });
    if containers.iter().zip(&before).filter(|(container, amount)| !container.init && **amount > 0).count() > 1 {
        return Err("the policy gives this pod one share, and several of its containers ask for one".into());
    }
    let amounts = before.iter().map(|before| if *before > 0 { amount } else { 0 });
    Ok(Request { gpus, shares: shares(amounts.collect()), replaces, warnings })
}
