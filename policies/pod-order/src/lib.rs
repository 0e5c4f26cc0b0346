//! Of the pods whose next container asks for this much, the kubelet most likely means the one it has begun with.

use reeve_policy::pod_order::Candidate;
use reeve_policy::{Context, Node};

reeve_policy::policy! {
    pod_order => rank;
}

fn rank(_: &Settings, _: &Context, _: &Node, request: u64, candidates: &[Candidate]) -> Result<Vec<u32>, String> {
    let mut matching: Vec<_> = (0..).zip(candidates).filter(|(_, each)| each.next_request == request).collect();
    matching.sort_unstable_by_key(|(_, each)| {
        let assumed = each.assume_time.unwrap_or(i64::MAX);
        (!each.partly_served, !each.holds_node_lock, assumed, each.pod.created, &each.pod.uid)
    });
    Ok(matching.into_iter().map(|(position, _)| position).collect())
}
