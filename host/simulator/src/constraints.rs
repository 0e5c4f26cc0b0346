//! Which nodes a pod may go to, however empty they are.

use serde_json::{Value, json};

use crate::items;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// The fields of a pod's spec that [`allows`] reads.
pub(crate) fn of(spec: &Value) -> Value {
    let terms = &spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"];
    json!({"nodeSelector": spec["nodeSelector"], "terms": terms, "tolerations": spec["tolerations"]})
}

/// Whether the pod's node selector, required node affinity and tolerations let it go to `node`.
pub(crate) fn allows(constraints: &Value, node: &Value) -> bool {
    let (metadata, terms) = (&node["metadata"], &constraints["terms"]);
    let mut selected = constraints["nodeSelector"].as_object().into_iter().flatten();
    let matches = |term: &Value| {
        let on_labels =
            items(&term["matchExpressions"]).map(|test| passes(test, &metadata["labels"][text(&test["key"])]));
        let results =
            Vec::from_iter(on_labels.chain(items(&term["matchFields"]).map(|test| passes(test, &metadata["name"]))));
        !results.is_empty() && !results.contains(&false)
    };
    let cordon = json!({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"});
    let mut taints = items(&node["spec"]["taints"]).chain((node["spec"]["unschedulable"] == true).then_some(&cordon));
    let is_harmless = |taint: &Value| {
        taint["effect"] == "PreferNoSchedule" || items(&constraints["tolerations"]).any(|it| tolerates(it, taint))
    };
    selected.all(|(key, value)| metadata["labels"][key] == *value)
        && (terms.is_null() || items(terms).any(matches))
        && taints.all(is_harmless)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn passes(test: &Value, actual: &Value) -> bool {
    let is_listed = items(&test["values"]).any(|value| value == actual);
    let numbers = text(actual).parse::<i64>().ok().zip(text(&test["values"][0]).parse().ok());
    match text(&test["operator"]) {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => !actual.is_null(),
        "DoesNotExist" => actual.is_null(),
        "Gt" => numbers.is_some_and(|(actual, bound)| actual > bound),
        "Lt" => numbers.is_some_and(|(actual, bound)| actual < bound),
        _ => false,
    }
}

fn tolerates(toleration: &Value, taint: &Value) -> bool {
    let matches = |field: &str| text(&toleration[field]).is_empty() || toleration[field] == taint[field];
    matches("key")
        && matches("effect")
        && (toleration["operator"] == "Exists" || text(&toleration["value"]) == text(&taint["value"]))
}

/// What a pod asks of the scheduler that the model leaves out.
pub(crate) fn not_modelled(spec: &Value) -> Vec<String> {
    let (affinity, containers) =
        (&spec["affinity"], || items(&spec["containers"]).chain(items(&spec["initContainers"])));
    let has = |list: &Value| items(list).next().is_some();
    let has_terms = |kind: &str| has(&affinity[kind][REQUIRED]) || has(&affinity[kind][PREFERRED]);
    let features = [
        ("preferred node affinity", has(&affinity["nodeAffinity"][PREFERRED])),
        ("pod affinity", has_terms("podAffinity")),
        ("pod anti-affinity", has_terms("podAntiAffinity")),
        ("topology spread constraints", has(&spec["topologySpreadConstraints"])),
        ("resource claims", has(&spec["resourceClaims"])),
        ("persistent volumes", items(&spec["volumes"]).any(|volume| volume["persistentVolumeClaim"].is_object())),
        ("host ports", containers().flat_map(|it| items(&it["ports"])).any(|port| port["hostPort"].as_u64() > Some(0))),
        ("priority, and so preemption", spec["priority"].as_i64().is_some_and(|priority| priority != 0)),
    ];
    let lists =
        containers().flat_map(|container| ["requests", "limits"].map(|list| container["resources"][list].as_object()));
    let others = lists
        .flatten()
        .flat_map(|list| list.keys())
        .filter(|name| !["cpu", "memory", "aliyun.com/gpu-mem", "reeve.dev/gpu-percent"].contains(&name.as_str()));
    let mut found = Vec::from_iter(others.map(|name| format!("the resource {name}")));
    found.extend(features.iter().filter(|(_, is_used)| *is_used).map(|(name, _)| name.to_string()));
    found.sort();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_affinity_and_taints_match_as_in_kubernetes() {
        let taints = json!([{"key": "gpu", "value": "yes", "effect": "NoSchedule"}, {"key": "soft", "effect": "PreferNoSchedule"}]);
        let node =
            json!({"metadata": {"name": "n", "labels": {"model": "T4", "slots": "8"}}, "spec": {"taints": taints}});
        let passes = |mut spec: Value| {
            spec["tolerations"] = spec.get("tolerations").cloned().unwrap_or(json!([{"operator": "Exists"}]));
            allows(&of(&spec), &node)
        };
        let test = |key, operator, value| json!({"key": key, "operator": operator, "values": [value]});
        let terms = |terms: Value| json!({"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}});
        let cases = [
            (json!({"nodeSelector": {"model": "T4"}}), true),
            (json!({"nodeSelector": {"model": "T4", "zone": "a"}}), false),
            (json!({"tolerations": []}), false),
            (json!({"tolerations": [{"key": "gpu", "value": "yes"}]}), true),
            (json!({"tolerations": [{"key": "gpu", "operator": "Exists", "effect": "NoExecute"}]}), false),
            (
                terms(
                    json!([{"matchExpressions": [test("model", "In", "A10")]}, {"matchExpressions": [test("slots", "Gt", "4")]}]),
                ),
                true,
            ),
            (terms(json!([{"matchExpressions": [test("model", "In", "T4"), test("slots", "Lt", "4")]}])), false),
            (
                terms(
                    json!([{"matchExpressions": [test("zone", "NotIn", "a")], "matchFields": [test("metadata.name", "In", "n")]}]),
                ),
                true,
            ),
            (terms(json!([{}])), false),
        ];
        for (spec, expected) in cases {
            assert_eq!(passes(spec.clone()), expected, "{spec}");
        }
    }
}
