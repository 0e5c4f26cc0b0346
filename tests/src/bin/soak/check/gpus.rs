//! The rules about GPU pods.

use reeve_tests::objects::{annotation, shares};
use reeve_tests::webhook::limits;
use serde_json::Value;

use super::{STALENESS, World, is_evicted};
use crate::gpus::{MEANS, MEMORY, PERCENT, PREEMPTED_FOR};
use crate::history::Change;
use crate::workload::GPU_SIZE;

/// What reeve writes on a pending pod before it evicts for that pod.
pub struct Claim {
    node: String,
    priority: i64,
    /// The time in the claim.
    start: f64,
}

fn priority(pod: &Value) -> i64 {
    pod["spec"]["priority"].as_i64().unwrap()
}

fn claim(pod: &Value) -> Option<Claim> {
    let mut fields = annotation(pod, "reeve.dev/preempting")?.split(',');
    let (node, start) = (fields.next()?.into(), chrono::DateTime::parse_from_rfc3339(fields.next()?).ok()?);
    Some(Claim { node, priority: priority(pod), start: start.timestamp_micros() as f64 / 1e6 })
}

fn is_by_percent(pod: &Value) -> bool {
    limits(pod)[PERCENT].is_string()
}

impl World {
    pub fn gpu_pod(&mut self, change: &Change, old: &Value) {
        let Change { name, object: new, .. } = change;
        if let Some(preemptor) = annotation(new, PREEMPTED_FOR).map(|priority| priority.parse::<i64>().unwrap()) {
            let priority = priority(new);
            self.verdict.require("victims", priority < preemptor, || {
                format!("{name} of {priority} went for one of {preemptor}")
            });
        }
        if let Some(meant) = annotation(new, MEANS).filter(|_| old.is_null()) {
            let stored = limits(new);
            let is_meant = meant.parse::<Value>().unwrap() == *stored;
            self.verdict.require("requests", is_meant, || format!("{name} means {meant}, and asks for {stored}"));
        }
        self.own_preemption(change, old);
        if new["spec"]["nodeName"].is_string() && !old["spec"]["nodeName"].is_string() {
            self.bound(name, new);
        }
    }

    /// reeve evicts only for a pod of higher priority that it has claimed, and claims a pod once in a minute.
    fn own_preemption(&mut self, Change { name, time, object: new, .. }: &Change, old: &Value) {
        if let Some(made) = claim(new).filter(|made| claim(old).is_none_or(|earlier| earlier.start != made.start)) {
            let is_first = claim(old).is_none_or(|earlier| made.start - earlier.start > 59.0);
            self.verdict.require("claims", is_first, || format!("{name} was claimed twice"));
            self.claims.push(made);
        }
        if is_evicted(new) && !is_evicted(old) {
            self.claims.retain(|claim| time - STALENESS < claim.start);
            let explains = |claim: &Claim| new["spec"]["nodeName"] == claim.node && claim.priority > priority(new);
            *self.verdict.checked.entry("own victims").or_default() += 1;
            self.verdict
                .require("claims", self.claims.iter().any(explains), || format!("{name} was evicted for no pod"));
        }
    }

    fn bound(&mut self, name: &str, pod: &Value) {
        let (node, held) = (&pod["spec"]["nodeName"], shares(pod));
        let size = limits(pod)[if is_by_percent(pod) { PERCENT } else { MEMORY }].as_str().unwrap();
        let count = pod["metadata"]["labels"]["aliyun.com/gpu-count"].as_str().unwrap_or("1");
        let is_whole = size.parse() == Ok(held.values().sum::<u64>()) && count.parse() == Ok(held.len());
        self.verdict.require("gpus", is_whole, || format!("{name} asks for {size} on {count} GPUs, and got {held:?}"));
        if held.len() > 1 {
            *self.verdict.checked.entry("several GPUs").or_default() += 1;
        }
        for gpu in held.keys() {
            let neighbours = self.objects.values().filter(|pod| pod["spec"]["nodeName"] == *node);
            let tenants =
                Vec::from_iter(neighbours.filter_map(|pod| Some((is_by_percent(pod), shares(pod).remove(gpu)?))));
            let sum = |of_percents: bool| tenants.iter().filter(|it| it.0 == of_percents).map(|it| it.1).sum::<u64>();
            let (memory, percent) = (sum(false), sum(true));
            let what = || format!("GPU {gpu} of {node} holds {tenants:?} with {name}");
            self.verdict.require("gpus", memory <= GPU_SIZE, what);
            if percent > 0 {
                self.verdict.require("percents", 100 * memory + percent * GPU_SIZE <= 100 * GPU_SIZE, what);
            }
        }
    }
}
