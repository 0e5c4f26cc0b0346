//! Chooses the pods that make room for one of higher priority.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::gpu_preemption::{Choice, Gpu, Tenant, Verdict};
use crate::{GpuSelection, Node, Pod};

/// Frees the GPU whose victims matter least: the fewest broken disruption budgets, then the lowest top importance, then the
/// fewest pods, then the scheduler's own. `importance` is asked about each tenant of lower priority, and None protects the
/// tenant. The built-in `gpu-preemption` answers with the tenant's priority.
pub fn choose_victims<'a, I: Ord + Copy>(
    pod: &Pod,
    request: u64,
    node: &Node,
    gpus: &'a [Gpu],
    mut importance: impl FnMut(&'a Gpu, &'a Tenant) -> Result<Option<I>, String>,
) -> Result<Verdict, String> {
    let (selection, mut options) = (GpuSelection::of(pod), Vec::new());
    for gpu in gpus.iter().filter(|gpu| selection.accepts(node, gpu.index)) {
        let of = |it: &'a Tenant| if it.pod.priority < pod.priority { importance(gpu, it) } else { Ok(None) };
        let importance = gpu.tenants.iter().map(of).collect::<Result<Vec<_>, _>>()?;
        let mut lower = Vec::from_iter((0..gpu.tenants.len()).filter(|it| importance[*it].is_some()));
        // Where a budget lets only some of its pods go, the largest free the most.
        lower.sort_by_key(|position| (Reverse(gpu.tenants[*position].memory), importance[*position]));
        let Some(mut chosen) = victims(gpu, lower.clone(), request, &importance) else { continue };
        if within_budgets(gpu, &chosen).len() < chosen.len() {
            chosen = victims(gpu, within_budgets(gpu, &lower), request, &importance).unwrap_or(chosen);
        }
        let broken = chosen.len() - within_budgets(gpu, &chosen).len();
        let top = chosen.iter().map(|victim| importance[*victim]).max();
        let unproposed = chosen.iter().filter(|victim| !gpu.tenants[**victim].proposed).count();
        options.push((broken, top, chosen.len(), unproposed, gpu.index, chosen));
    }
    Ok(match options.into_iter().min() {
        Some((.., gpu, victims)) => {
            Verdict::Preempt(Choice { gpu, victims: victims.into_iter().map(|it| it as u32).collect() })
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
fn victims<I: Ord + Copy>(
    gpu: &Gpu,
    candidates: Vec<usize>,
    request: u64,
    importance: &[Option<I>],
) -> Option<Vec<usize>> {
    let needed = gpu.tenants.iter().fold(request, |sum, tenant| sum.saturating_add(tenant.memory));
    let mut missing = needed.saturating_sub(gpu.total);
    let mut eligible = least_important(gpu, candidates, missing, importance)?;
    let mut victims = Vec::new();
    while missing > 0 {
        // The one that frees the most of what is missing. Then the least important, the scheduler's, the smallest.
        let victim = eligible.iter().copied().min_by_key(|position| {
            let tenant = &gpu.tenants[*position];
            (Reverse(tenant.memory.min(missing)), importance[*position], !tenant.proposed, tenant.memory)
        })?;
        eligible.retain(|position| *position != victim);
        missing = missing.saturating_sub(gpu.tenants[victim].memory);
        victims.push(victim);
    }
    victims.sort_unstable();
    Some(victims)
}

/// All of `lower` up to the lowest importance at which they hold `missing` together.
fn least_important<I: Ord + Copy>(
    gpu: &Gpu,
    mut lower: Vec<usize>,
    missing: u64,
    importance: &[Option<I>],
) -> Option<Vec<usize>> {
    lower.sort_by_key(|position| (importance[*position], *position));
    let (mut eligible, mut held) = (Vec::new(), 0_u64);
    for equals in lower.chunk_by(|one, other| importance[*one] == importance[*other]) {
        if held >= missing {
            break;
        }
        held = equals.iter().fold(held, |held, position| held.saturating_add(gpu.tenants[*position].memory));
        eligible.extend(equals);
    }
    (held >= missing).then_some(eligible)
}
