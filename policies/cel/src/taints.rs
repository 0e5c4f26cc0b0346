//! `taint`, `evict` and `reason`.

use std::time::Duration;

use reeve_policy::taints::{Agent, AgentState, Condition, Health, Taint, Verdict};
use reeve_policy::{Context, Node, nanos};

use crate::Settings;
use crate::language::{Record, kept};
use crate::program::{Program, Samples};
use crate::variables::{self, Facts, HOST, SAMPLE, duration, list, one, sample, text, timestamp};

const KEY: &str = "node.kubernetes.io/unschedulable";

fn variables<'a>(
    context: &'a Context,
    node: &'a Node,
    health: &'a Health,
    current: &'a [Taint],
    facts: Facts,
) -> Record<'a> {
    let condition = |it: &'a Condition| {
        variables::condition(&it.kind, &it.status, &it.reason).with_optional("since", || it.since.map(timestamp))
    };
    let taint =
        |it: &'a Taint| variables::taint(&it.key, &it.value, &it.effect).with("qos_level", || text(&it.qos_level));
    let whole = move || {
        Record::default()
            .with("agents", || list(&health.agents, agent))
            .with("conditions", move || list(&health.conditions, condition))
            .with("cordoned", || health.cordoned)
    };
    variables::common(context, node, facts)
        .with("health", whole)
        .with("current", move || list(current, taint))
        .with_fact("cnr", &["cnr"], move || variables::cnr(node, facts))
        .with("agent_down", || by_agents(context, health, current).is_down)
}

fn agent(agent: &Agent) -> Record<'_> {
    let state = match agent.state {
        AgentState::Ready => "ready",
        AgentState::NotReady => "not-ready",
        AgentState::NotFound => "not-found",
    };
    Record::default()
        .with("name", || text(&agent.name))
        .with("state", || text(state))
        .with("since", || timestamp(agent.since))
        .with("grace", || duration(agent.grace))
}

pub fn samples<'a>() -> Samples<'a> {
    let health = kept(Health {
        agents: one(),
        conditions: vec![Condition { since: Some(0), ..Condition::default() }],
        cordoned: false,
    });
    let variables = variables(sample(), sample(), health, kept([Taint::no_reclaimed_work(KEY)]), SAMPLE);
    ["taint", "evict", "reason"].map(|setting| (setting, variables)).into()
}

/// What the built-in `taints` makes of a node.
struct ByAgents {
    is_down: bool,
    reason: String,
    grace_left: Option<Duration>,
}

fn by_agents(context: &Context, health: &Health, current: &[Taint]) -> ByAgents {
    let left = |agent: &Agent| Duration::from_nanos(agent.grace).checked_sub(context.since(agent.since));
    let Some(worst) = health.agents.iter().filter(|it| it.state != AgentState::Ready).min_by_key(|it| left(it)) else {
        return ByAgents { is_down: false, reason: "all agents are ready".into(), grace_left: None };
    };
    let state = if worst.state == AgentState::NotFound { "not found" } else { "not ready" };
    // A restart of the host starts every clock again, which must not lift the taint.
    let grace_left = left(worst).filter(|_| current.iter().all(|taint| taint.key != KEY));
    ByAgents { is_down: grace_left.is_none(), reason: format!("agent {} is {state}", worst.name), grace_left }
}

pub fn decide(
    _: &Settings,
    context: &Context,
    node: &Node,
    health: &Health,
    current: &[Taint],
) -> Result<Verdict, String> {
    let program = Program::new(&context.settings, samples)?;
    let [taint, evict, reason] = ["taint", "evict", "reason"].map(|setting| program.get(setting));
    let variables = program.scope(variables(context, node, health, current, HOST));
    let agents = by_agents(context, health, current);
    let is_tainted = taint.map_or(Ok(agents.is_down), |taint| taint.bool(variables))?;
    let ask_again_after =
        program.when_time_passes(&["taint", "evict"]).into_iter().chain(agents.grace_left).min().map(nanos);
    Ok(Verdict {
        taints: Vec::from_iter(is_tainted.then(|| Taint::no_reclaimed_work(KEY))),
        evict_reclaimed_pods: evict.filter(|_| is_tainted).map_or(Ok(false), |evict| evict.bool(variables))?,
        reason: match (reason.filter(|_| is_tainted), taint) {
            (Some(reason), _) => reason.text(variables)?,
            (None, Some(taint)) => format!("`{}` is {is_tainted}", taint.source.trim()),
            (None, None) => agents.reason,
        },
        ask_again_after,
    })
}
