//! A policy whose settings are expressions in CEL. A setting that is left out does what the kind's built-in does.

mod gpu_placement;
mod gpu_preemption;
mod gpu_request;
mod gpu_usage;
mod items;
mod label_merge;
mod language;
mod library;
mod lock_expiry;
mod named_rules;
mod program;
mod rule;
mod taints;
mod variables;

use program::Program;
use reeve_policy::{Lookup, Pairs};

reeve_policy::policy! {
    label_merge => label_merge::merge, taints => taints::decide, lock_expiry => lock_expiry::decide,
    gpu_placement_v2 => gpu_placement::place, gpu_preemption => gpu_preemption::choose,
    gpu_usage => gpu_usage::decide, gpu_request => gpu_request::read;

    /// label-merge: whether to copy the Node's label with this `key` and `value`.
    copy: String = "";
    /// label-merge: a map of more labels.
    add: String = "";
    /// taints: whether to keep new reclaimed work off the node.
    taint: String = "";
    /// taints: whether to evict the reclaimed pods of a tainted node. gpu-usage: whether to evict this `tenant`.
    evict: String = "";
    /// Why a node is tainted, a pod is warned or evicted, or `allow` is false, as text.
    reason: String = "";
    /// lock-expiry: how long a lock stays in force.
    ttl: String = "";
    /// lock-expiry: how long it stays in force while its owner waits for its devices.
    max_wait: String = "";
    /// gpu-placement: whether the pod may have this `gpu`, which has room. gpu-preemption: whether this `tenant` may go.
    /// gpu-request: whether the pod may be created.
    allow: String = "";
    /// gpu-placement: 0 to 10 for this `gpu`. gpu-preemption: 0 to 10 for this `tenant` to go. The highest wins.
    score: String = "";
    /// gpu-placement: in place of `score`, a score that is not rounded.
    fine_score: String = "";
    /// gpu-usage: whether this `tenant` gets an Event.
    warn: String = "";
    /// gpu-request: a map of `gpus`, and `percent` or `mebibytes` of each. With null, the built-in's reading stands.
    request: String = "";
    /// gpu-request: a list of more limits that the request stands for.
    replaces: String = "";
    /// A list, each with a `name` and an `expression`, which other expressions read as `variables.NAME`.
    variables: String = "";
    /// gpu-placement, gpu-preemption, gpu-request: a list, each with `name`, `when`, `allow`, `reason`, `score` and `weight`.
    rules: String = "";
}

reeve_policy::requirements!(requirements);

/// Checks the settings, and names the facts that they read.
fn requirements(kind: &str, settings: &Pairs) -> Result<Vec<String>, String> {
    let samples = match kind {
        "label-merge" => label_merge::samples(),
        "taints" => taints::samples(),
        "lock-expiry" => lock_expiry::samples(),
        "gpu-preemption" => gpu_preemption::samples(),
        "gpu-usage" => gpu_usage::samples(),
        "gpu-request" => gpu_request::samples(),
        _ => gpu_placement::samples(),
    };
    if ["score", "fine-score"].iter().all(|name| settings.value(name).is_some()) {
        return Err("give score or fine-score, not both".into());
    }
    let known = Vec::from_iter(samples.iter().map(|(name, _)| *name).chain(["variables"]));
    for (name, source) in settings {
        if !known.contains(&name.as_str()) {
            return Err(format!("{name} is not for {kind}, which takes {}", known.join(", ")));
        }
        if source.trim().is_empty() {
            return Err(format!("{name} is empty; for what the built-in does, leave it out"));
        }
    }
    let program = Program::parse(settings)?;
    if let Some(score) = program.rules.iter().find_map(|rule| rule.score).filter(|_| !known.contains(&"score")) {
        return Err(score.failure(format!("{kind} has no scores")));
    }
    // A pod's choice of GPUs holds under any rule.
    let of_the_choice = matches!(kind, "gpu-placement" | "gpu-preemption").then_some("gpu");
    // The code around the rules reads some inputs itself, such as the time for a lock's age.
    let may_lack = |input: &&str| of_the_choice.is_some() || kind == "gpu-request" && *input != "without-pod-labels";
    Ok(program
        .check(&samples)?
        .into_iter()
        .chain(of_the_choice)
        .chain(program.unread_inputs().filter(may_lack))
        .map(String::from)
        .collect())
}
