//! Subjects for the kinds whose real ones come and go, so that there is always something to ask. No I/O.

use std::sync::Arc;

use reeve_engine::facts::{Device, NodeFacts};
use reeve_engine::gpu_placement::{self, Gpu, Offer, Tenant};
use reeve_engine::lock_expiry::{self, Lock, OwnerState};
use reeve_engine::pod_order::{self, Candidate};
use reeve_engine::{Instant, Node, Pairs, Pod, Revision, format_instant, gpu_preemption, gpu_usage};

use crate::jobs::lock_expiry::locks::BIND_KEY;
use crate::objects::{self, inventory};

const MINUTE: Instant = 60_000_000_000;

fn pod(name: &str, created: Instant) -> Pod {
    Pod { name: name.into(), uid: name.into(), created, ..Pod::default() }
}

/// A new lock with no owner, and an old one whose owner still waits for its devices; each with its description.
pub(crate) fn locks(node: &Node, now: Instant) -> [(&'static str, lock_expiry::Input); 2] {
    let input = |key: &str, minutes: i64, owner: Option<&str>| {
        let stamped = now.saturating_sub(minutes * MINUTE);
        let suffix = owner.map(|name| format!(",default,{name}")).unwrap_or_default();
        let lock = Lock {
            key: key.into(),
            value: (format_instant(stamped) + &suffix).into(),
            stamped: Some(stamped),
            standing_since: stamped,
            owner: if owner.is_some() { OwnerState::Waiting } else { OwnerState::Anonymous },
            owner_pod: owner.map(|name| pod(name, stamped)),
        };
        lock_expiry::Input { node: node.clone(), lock }
    };
    [
        ("a made-up lock of 1m with no owner", input("gpu", 1, None)),
        ("a made-up lock of 10m whose owner waits", input(BIND_KEY, 10, Some("made-up"))),
    ]
}

/// An Allocate of 1, and two pods that it may be for.
pub(crate) fn allocate(node: &Node, now: Instant) -> pod_order::Input {
    let candidate = |name, minutes: i64| {
        let placed = now.saturating_sub(minutes * MINUTE);
        Candidate { pod: pod(name, placed), assume_time: Some(placed), next_request: 1, ..Candidate::default() }
    };
    pod_order::Input {
        node: node.clone(),
        request: 1,
        candidates: vec![candidate("later", 1), candidate("earlier", 2)],
    }
}

/// Two GPUs of 16, one of them half used.
pub(crate) fn offer(node: &Node) -> Offer {
    let tenant = Tenant { namespace: "default".into(), name: "tenant".into(), priority: 0, memory: 8 };
    let gpu = |index, tenants| Gpu { index, total: 16, tenants, healthy: true, extra: Pairs::default() };
    Offer { node: node.clone(), gpus: vec![gpu(0, vec![tenant]), gpu(1, Vec::new())] }
}

/// What `revision` imports about the GPUs of [`offer`]. The facts of real ones take their place.
pub(crate) fn add_facts(facts: &mut NodeFacts, revision: &Revision, now: Instant) {
    for (index, tenants) in
        [(0, vec![pod("tenant", now)]), (1, Vec::new())].into_iter().filter(|_| !revision.reads().is_empty())
    {
        facts.gpu.insert(index, Device { uuid: format!("GPU-made-up-{index}").into(), model: "made-up".into() });
        facts.tenants.insert(index, tenants.into());
    }
}

/// A pod that asks for a quarter of the node's first GPU.
pub(crate) fn placement(offer: &Arc<Offer>, now: Instant) -> gpu_placement::Input {
    let request = offer.gpus.first().map_or(1, |gpu| gpu.total.div_ceil(4));
    gpu_placement::Input { pod: pod("made-up", now), request, offers: vec![offer.clone()] }
}

/// A pod of the highest priority that asks for a whole GPU. A made-up tenant fills each GPU that has none.
pub(crate) fn preemption(node: &objects::Node, pods: &[Arc<objects::Pod>], now: Instant) -> gpu_preemption::Input {
    let mut input = inventory::preemption_input(node, pods, Pod { priority: i32::MAX, ..pod("made-up", now) }, 0);
    if input.gpus.is_empty() {
        input.gpus.push(gpu_preemption::Gpu { index: 0, total: 16, tenants: Vec::new(), extra: Pairs::default() });
    }
    for gpu in input.gpus.iter_mut().filter(|gpu| gpu.tenants.is_empty()) {
        let tenant = Pod { namespace: "default".into(), ..pod(&format!("made-up-{}", gpu.index), now) };
        gpu.tenants.push(gpu_preemption::Tenant { pod: tenant, memory: gpu.total, proposed: false });
    }
    gpu_preemption::Input { request: input.gpus[0].total, ..input }
}

/// A full GPU, with one pod within its share and one that has used three times its own for an hour.
pub(crate) fn usage(node: &Node, now: Instant) -> gpu_usage::Input {
    let tenant = |name, used, minutes: Instant| gpu_usage::Tenant {
        pod: Pod { namespace: "default".into(), ..pod(name, now) },
        share: 4096,
        used,
        over_for: (minutes * MINUTE).unsigned_abs(),
    };
    let tenants = vec![tenant("made-up-within", 4096, 0), tenant("made-up-over", 12_288, 60)];
    let gpu = gpu_usage::Gpu { total: 16_384, used: 16_384, tenants, ..gpu_usage::Gpu::default() };
    gpu_usage::Input { node: node.clone(), gpu }
}
