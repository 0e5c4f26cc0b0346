//! A policy whose settings are expressions in CEL. A setting that is left out does what the kind's built-in does.

mod check;
mod functions;
mod gpu_placement;
mod gpu_request;
mod gpu_usage;
mod label_merge;
mod lock_expiry;
mod record;
mod rule;
mod sorted_map;
mod taints;
mod variables;

use reeve_policy::{Lookup, Pairs};

reeve_policy::policy! {
    label_merge => label_merge::merge, taints => taints::decide, lock_expiry => lock_expiry::decide,
    gpu_placement_v2 => gpu_placement::place, gpu_usage => gpu_usage::decide, gpu_request => gpu_request::read;

    /// label-merge: whether to copy the Node's label with this `key` and `value`.
    copy: String = "";
    /// label-merge: a map of more labels.
    add: String = "";
    /// taints: whether to keep new reclaimed work off the node.
    taint: String = "";
    /// taints: whether to evict the reclaimed pods of a tainted node. gpu-usage: whether to evict this `tenant`.
    evict: String = "";
    /// taints, gpu-usage, gpu-request: why, as text.
    reason: String = "";
    /// lock-expiry: how long a lock stays in force.
    ttl: String = "";
    /// lock-expiry: how long it stays in force while its owner waits for its devices.
    max_wait: String = "";
    /// gpu-placement: whether the pod may have this `gpu`, which has room. gpu-request: whether it may be created.
    allow: String = "";
    /// gpu-placement: 0 to 10 for this `gpu`. The highest wins.
    score: String = "";
    /// gpu-placement: in place of `score`, a score that is not rounded.
    fine_score: String = "";
    /// gpu-usage: whether this `tenant` gets an Event.
    warn: String = "";
    /// gpu-request: a map of `gpus`, and `percent` or `mebibytes` of each. With null, the built-in's reading stands.
    request: String = "";
    /// gpu-request: a list of more limits that the request stands for.
    replaces: String = "";
}

reeve_policy::requirements!(requirements);

/// Checks each expression against the variables that it will see, and names the facts that they read.
fn requirements(kind: &str, settings: &Pairs) -> Result<Vec<String>, String> {
    let samples = match kind {
        "label-merge" => label_merge::samples(),
        "taints" => taints::samples(),
        "lock-expiry" => lock_expiry::samples(),
        "gpu-usage" => gpu_usage::samples(),
        "gpu-request" => gpu_request::samples(),
        _ => gpu_placement::samples(),
    };
    if ["score", "fine-score"].iter().all(|name| settings.value(name).is_some()) {
        return Err("give score or fine-score, not both".into());
    }
    // A pod's choice of GPUs holds under any rule.
    let mut facts = Vec::from_iter((kind == "gpu-placement").then(|| "gpu".into()));
    for (name, source) in settings {
        let Some((name, variables)) = samples.iter().find(|(known, _)| known == name) else {
            let known = Vec::from_iter(samples.iter().map(|(known, _)| *known)).join(", ");
            return Err(format!("{name} is not for {kind}, which takes {known}"));
        };
        if source.trim().is_empty() {
            return Err(format!("{name} is empty; for what the built-in does, leave it out"));
        }
        let rule =
            if kind == "lock-expiry" { lock_expiry::parse(name, source)? } else { rule::Rule::parse(name, source)? };
        if let Some(rule) = rule {
            facts.extend(check::check(&rule, variables)?.into_iter().map(String::from));
        }
    }
    Ok(facts)
}
