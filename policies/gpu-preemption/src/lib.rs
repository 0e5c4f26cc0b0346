//! Free the GPU whose victims matter least: the fewest broken disruption budgets, then the lowest top priority, then the
//! fewest pods, then the scheduler's own.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use reeve_policy::gpu_preemption::{Choice, Gpu, Verdict};
use reeve_policy::{Context, GpuSelection, Node, Pod};

reeve_policy::policy! {
    gpu_preemption => choose;
}

fn choose(_: &Settings, _: &Context, pod: &Pod, request: u64, node: &Node, gpus: &[Gpu]) -> Result<Verdict, String> {
    let selection = GpuSelection::of(pod);
    let options = gpus.iter().filter(|gpu| selection.accepts(node, gpu.index)).filter_map(|gpu| {
        let mut lower =
            Vec::from_iter((0..gpu.tenants.len()).filter(|it| gpu.tenants[*it].pod.priority < pod.priority));
        // Where a budget lets only some of its pods go, the largest free the most.
        lower.sort_by_key(|position| (Reverse(gpu.tenants[*position].memory), gpu.tenants[*position].pod.priority));
        let plain = victims(gpu, lower.clone(), request)?;
        let is_allowed = within_budgets(gpu, &plain).len() == plain.len();
        Some((
            gpu,
            if is_allowed { plain } else { victims(gpu, within_budgets(gpu, &lower), request).unwrap_or(plain) },
        ))
    });
    let best = options.min_by_key(|(gpu, victims)| {
        let broken = victims.len() - within_budgets(gpu, victims).len();
        let top_priority = victims.iter().map(|victim| gpu.tenants[*victim].pod.priority).max();
        let unproposed = victims.iter().filter(|victim| !gpu.tenants[**victim].proposed).count();
        (broken, top_priority, victims.len(), unproposed, gpu.index)
    });
    Ok(match best {
        Some((gpu, victims)) => {
            Verdict::Preempt(Choice { gpu: gpu.index, victims: victims.into_iter().map(|it| it as u32).collect() })
        }
        None => Verdict::Refused("no GPU has enough memory in pods of lower priority".into()),
    })
}

/// Those of `positions` in the GPU's tenants that can go, in that order, without breaking a budget.
fn within_budgets(gpu: &Gpu, positions: &[usize]) -> Vec<usize> {
    let mut taken = BTreeMap::<_, u64>::new();
    let can_go = |position: &usize| {
        let Pod { namespace, extra, .. } = &gpu.tenants[*position].pod;
        let budgets = || extra.iter().filter(|(key, _)| key.starts_with("budget/"));
        let can_go =
            budgets().all(|(key, allowed)| taken.get(&(namespace, key)).unwrap_or(&0) < &allowed.parse().unwrap_or(0));
        budgets().filter(|_| can_go).for_each(|(key, _)| *taken.entry((namespace, key)).or_default() += 1);
        can_go
    };
    positions.iter().copied().filter(can_go).collect()
}

/// Some of `candidates`, which are positions in the GPU's tenants. None if even all of them would not free enough.
fn victims(gpu: &Gpu, candidates: Vec<usize>, request: u64) -> Option<Vec<usize>> {
    let needed = gpu.tenants.iter().fold(request, |sum, tenant| sum.saturating_add(tenant.memory));
    let mut missing = needed.saturating_sub(gpu.total);
    let mut eligible = lowest_priorities(gpu, candidates, missing)?;
    let mut victims = Vec::new();
    while missing > 0 {
        // The one that frees the most of what is missing. Then the least important, the scheduler's, the smallest.
        let victim = eligible.iter().copied().min_by_key(|position| {
            let tenant = &gpu.tenants[*position];
            (Reverse(tenant.memory.min(missing)), tenant.pod.priority, !tenant.proposed, tenant.memory)
        })?;
        eligible.retain(|position| *position != victim);
        missing = missing.saturating_sub(gpu.tenants[victim].memory);
        victims.push(victim);
    }
    victims.sort_unstable();
    Some(victims)
}

/// All of `lower` up to the lowest priority at which they hold `missing` together.
fn lowest_priorities(gpu: &Gpu, mut lower: Vec<usize>, missing: u64) -> Option<Vec<usize>> {
    let priority = |position: &usize| gpu.tenants[*position].pod.priority;
    lower.sort_by_key(|position| (priority(position), *position));
    let (mut eligible, mut held) = (Vec::new(), 0_u64);
    for equals in lower.chunk_by(|one, other| priority(one) == priority(other)) {
        if held >= missing {
            break;
        }
        held = equals.iter().fold(held, |held, position| held.saturating_add(gpu.tenants[*position].memory));
        eligible.extend(equals);
    }
    (held >= missing).then_some(eligible)
}
