//! Keeps reclaimed work off a node that is cordoned, or has had a bad condition for a while.

use std::time::Duration;

use reeve_policy::taints::{Health, Taint, Verdict};
use reeve_policy::{Context, Node, nanos};

reeve_policy::policy! {
    taints => decide;

    /// The conditions that are bad while they are True, comma-separated.
    conditions: Vec<String> = "MemoryPressure,DiskPressure";
    /// How long one may last before the node is tainted.
    after: Duration = "1m";
}

fn decide(settings: &Settings, context: &Context, _: &Node, health: &Health, _: &[Taint]) -> Result<Verdict, String> {
    let taints = vec![Taint::no_reclaimed_work("example.com/unfit")];
    if health.cordoned {
        return Ok(Verdict { taints, reason: "the node is cordoned".into(), ..Verdict::default() });
    }
    let bad = health.conditions.iter().filter(|it| it.status == "True" && settings.conditions.contains(&it.kind));
    let Some(oldest) = bad.min_by_key(|condition| condition.since) else {
        return Ok(Verdict { reason: "the node is fit".into(), ..Verdict::default() });
    };
    let reason = format!("the node has {}", oldest.kind);
    Ok(match settings.after.checked_sub(context.since(oldest.since.unwrap_or_default())) {
        Some(left) => Verdict { reason, ask_again_after: Some(nanos(left)), ..Verdict::default() },
        None => Verdict { taints, reason, ..Verdict::default() },
    })
}
