//! Reclaimed work stays off a node from when an agent has been down past its grace until all agents are ready.

use std::time::Duration;

use reeve_policy::taints::{Agent, AgentState, Health, Taint, Verdict};
use reeve_policy::{Context, Node, nanos};

reeve_policy::policy! {
    taints => decide;

    /// Also evict the reclaimed pods of a tainted node.
    evict: bool = "false";
}

fn decide(
    settings: &Settings,
    context: &Context,
    _: &Node,
    health: &Health,
    current: &[Taint],
) -> Result<Verdict, String> {
    let grace_left = |agent: &Agent| Duration::from_nanos(agent.grace).checked_sub(context.since(agent.since));
    let down = health.agents.iter().filter(|agent| agent.state != AgentState::Ready);
    let Some(worst) = down.min_by_key(|agent| grace_left(agent)) else {
        return Ok(Verdict { reason: "all agents are ready".into(), ..Verdict::default() });
    };
    let state = if worst.state == AgentState::NotFound { "not found" } else { "not ready" };
    let reason = format!("agent {} is {state}", worst.name);

    // A restart of the host starts every clock again, which must not lift the taint.
    let taint = Taint::no_reclaimed_work("node.kubernetes.io/unschedulable");
    let tainted = current.iter().any(|each| each.key == taint.key);
    Ok(match grace_left(worst) {
        Some(left) if !tainted => Verdict { reason, ask_again_after: Some(nanos(left)), ..Verdict::default() },
        _ => Verdict { taints: vec![taint], evict_reclaimed_pods: settings.evict, reason, ask_again_after: None },
    })
}
