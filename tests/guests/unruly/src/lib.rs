//! Breaks each limit and each rule on request. With `how: well`, locks always expire and labels name the revision.

use std::hint::black_box;

use reeve_policy::gpu_placement::{Choice, Offer, Placement};
use reeve_policy::label_merge::Change;
use reeve_policy::pod_order::Candidate;
use reeve_policy::taints::{Health, Taint};
use reeve_policy::{
    Context, Lookup, Node, Pairs, Pod, gpu_preemption, gpu_request, gpu_usage, lock_expiry, pairs, taints,
};

reeve_policy::policy! {
    lock_expiry => expire, label_merge => merge, taints => taint, pod_order => rank, gpu_placement => place,
    gpu_preemption => preempt, gpu_usage => evict, gpu_request => read;

    /// well, nonsense, drop, waver, hurry, decline, trap, loop, slow, allocate, hoard, recurse, sleep, print, chatter,
    /// pry, remember, flood, evict, shared, refuse or first.
    how: String = "well";
    /// Fail only where the node, or the pod to place, has a label with this key.
    only: String = "";
    /// The value of both labels; for taints, their keys.
    mark: Vec<String> = "unruly";
}

reeve_policy::requirements!(requirements);

fn requirements(_: &str, settings: &Pairs) -> Result<Vec<String>, String> {
    Ok(Vec::from_iter((settings.value("how") == Some("pry")).then(|| "cnr".into())))
}

#[allow(unsafe_code)]
mod host {
    wit_bindgen::generate!({
        inline: "package test:unruly;
            world unruly { import wasi:clocks/monotonic-clock@0.2.0; import wasi:cli/stdout@0.2.0; }
            package wasi:clocks@0.2.0 {
                interface monotonic-clock { resource pollable; subscribe-duration: func(when: u64) -> pollable; }
            }
            package wasi:cli@0.2.0 {
                interface stdout {
                    resource output-stream { write: func(contents: list<u8>) -> result; }
                    get-stdout: func() -> output-stream;
                }
            }",
        generate_all,
    });
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) ^ depth }
}

/// True if the answer is to be nonsense.
fn misbehave(settings: &Settings, labels: &Pairs) -> Result<bool, String> {
    if !settings.only.is_empty() && labels.value(&settings.only).is_none() {
        return Ok(false);
    }
    match &*settings.how {
        "trap" => panic!("as asked"),
        "chatter" => {
            (0..1000).for_each(|line| reeve_policy::log!("line {line}"));
            panic!("after much talk")
        }
        "pry" => _ = reeve_policy::facts::cnr(&Node::default()),
        "loop" => while black_box(true) {},
        "allocate" => (0..u64::MAX).for_each(|_: u64| _ = black_box(Vec::<u8>::with_capacity(1 << 20).leak())),
        "decline" => return Err("as asked".into()),
        "slow" => (0..30_000_000).for_each(|turn: u64| _ = black_box(turn)),
        "hoard" => _ = black_box(vec![1_u8; 60 << 20]),
        "remember" => {
            use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
            static DATA: [AtomicU8; 10_000] = [const { AtomicU8::new(1) }; 10_000];
            static ZEROS: [AtomicU8; 10_000] = [const { AtomicU8::new(0) }; 10_000];
            let found = [&DATA, &ZEROS].map(|bytes| bytes.iter().map(|byte| u32::from(byte.swap(2, Relaxed))).sum());
            assert_eq!(black_box::<[u32; 2]>(found), [10_000, 0], "an earlier call has left its data");
        }
        "recurse" => _ = recurse(0),
        "sleep" => _ = host::wasi::clocks::monotonic_clock::subscribe_duration(u64::MAX),
        "print" => _ = host::wasi::cli::stdout::get_stdout().write(&[b'x'; 4097]),
        "flood" => return Err("x".repeat(100_000_000)),
        _ => {}
    }
    Ok(settings.how == "nonsense")
}

fn expire(
    settings: &Settings,
    _: &Context,
    node: &Node,
    _: &lock_expiry::Lock,
) -> Result<lock_expiry::Verdict, String> {
    misbehave(settings, &node.labels).map(|_| lock_expiry::Verdict::Expire("always".into()))
}

fn merge(settings: &Settings, context: &Context, node: &Node, _: &Pairs, copied: &[String]) -> Result<Change, String> {
    if settings.how == "drop" {
        return Ok(Change { remove: copied.into(), ..Change::default() });
    }
    let ask_again_after = ["hurry", "print", "hoard"].contains(&&*settings.how).then_some(0);
    let mark = if settings.how == "waver" || settings.how == "hurry" {
        context.now.to_string()
    } else {
        settings.mark.concat()
    };
    let remove = Vec::from_iter(misbehave(settings, &node.labels)?.then(|| "theirs".into()));
    Ok(Change { set: pairs([("first", &*mark), ("second", &*mark)]), remove, ask_again_after })
}

fn taint(settings: &Settings, _: &Context, node: &Node, _: &Health, _: &[Taint]) -> Result<taints::Verdict, String> {
    if settings.how == "evict" {
        let taints = Vec::from_iter(node.labels.value(&settings.only).map(|_| Taint::no_reclaimed_work("unruly")));
        return Ok(taints::Verdict { taints, evict_reclaimed_pods: true, ..Default::default() });
    }
    if settings.how == "shared" {
        let shared = Taint { qos_level: "shared_cores".into(), ..Taint::no_reclaimed_work("shared") };
        return Ok(taints::Verdict { taints: vec![shared, Taint::no_reclaimed_work("unruly")], ..Default::default() });
    }
    let keys = if misbehave(settings, &node.labels)? { &["no key".to_owned()][..] } else { &settings.mark };
    Ok(taints::Verdict { taints: keys.iter().map(|key| Taint::no_reclaimed_work(key)).collect(), ..Default::default() })
}

fn rank(settings: &Settings, _: &Context, node: &Node, _: u64, candidates: &[Candidate]) -> Result<Vec<u32>, String> {
    if settings.how == "first" {
        return Ok(vec![0]);
    }
    Ok(Vec::from_iter(misbehave(settings, &node.labels)?.then_some(candidates.len() as u32)))
}

/// The first GPU, with room or without.
fn place(settings: &Settings, _: &Context, pod: &Pod, _: u64, offers: &[Offer]) -> Result<Vec<Placement>, String> {
    misbehave(settings, &pod.labels)?;
    offers
        .iter()
        .map(|offer| misbehave(settings, &offer.node.labels).map(|_| Placement::Fits(Choice { gpu: 0, score: 0 })))
        .collect()
}

/// Every pod of the last GPU, whatever its priority.
fn preempt(
    settings: &Settings,
    _: &Context,
    _: &Pod,
    _: u64,
    node: &Node,
    gpus: &[gpu_preemption::Gpu],
) -> Result<gpu_preemption::Verdict, String> {
    misbehave(settings, &node.labels)?;
    if settings.how == "refuse" {
        return Ok(gpu_preemption::Verdict::Refused("as asked".into()));
    }
    let gpu = gpus.last().ok_or("there is no GPU")?;
    let victims = (0..gpu.tenants.len() as u32).collect();
    Ok(gpu_preemption::Verdict::Preempt(gpu_preemption::Choice { gpu: gpu.index, victims }))
}

/// Every pod that is over its share; as nonsense, the others too.
fn evict(
    settings: &Settings,
    _: &Context,
    node: &Node,
    gpu: &gpu_usage::Gpu,
) -> Result<Vec<gpu_usage::Verdict>, String> {
    let all = misbehave(settings, &node.labels)?;
    let verdict = |tenant: &gpu_usage::Tenant| match all || tenant.used > tenant.share {
        true => gpu_usage::Verdict::Evict("always".into()),
        false => gpu_usage::Verdict::Allow,
    };
    Ok(gpu.tenants.iter().map(verdict).collect())
}

/// A tenth of a GPU for each container; as nonsense, in place of its memory.
fn read(
    settings: &Settings,
    _: &Context,
    namespace: &Node,
    _: &Pod,
    containers: &[gpu_request::Container],
    _: u64,
) -> Result<gpu_request::Verdict, String> {
    let replaced = if misbehave(settings, &namespace.labels)? { "memory" } else { "nvidia.com/gpu" };
    let (shares, replaces) = (gpu_request::Shares::Percent(vec![10; containers.len()]), vec![replaced.into()]);
    Ok(gpu_request::Verdict::Request(gpu_request::Request { gpus: 1, shares, replaces, warnings: Vec::new() }))
}
