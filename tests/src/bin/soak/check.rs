//! The rules, from stored JSON alone. Nothing here comes from the host.

mod gpus;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use reeve_tests::api::{Api, CNRS, NODES, PODS};
use reeve_tests::objects::{BIND_LOCK, annotation, name};
use serde_json::{Value, json};

use crate::history::Change;
use crate::steps::Reaches;
use crate::workload::{FOREIGN, Grants, KEPT_LABEL, LOCK_TTL};

const OUR_TAINT: &str = "node.kubernetes.io/unschedulable";
/// How old a deciding read or a followed policy may be: a pause of the process, on top of a delayed request.
pub const STALENESS: f64 = 20.0;

#[derive(Default)]
pub struct Verdict {
    pub violations: Vec<(&'static str, String)>,
    /// How often each rule had something to say.
    pub checked: BTreeMap<&'static str, usize>,
}

impl Verdict {
    pub fn require(&mut self, rule: &'static str, holds: bool, what: impl FnOnce() -> String) {
        *self.checked.entry(rule).or_default() += 1;
        self.violations.extend((!holds).then(|| (rule, what())));
    }
}

#[derive(Default)]
pub struct World {
    pub objects: HashMap<(String, String), Value>,
    /// When each excuse last applied: a Node absent, an agent down, locks expiring always, a taint there or not.
    excuses: HashMap<String, f64>,
    tokens: Vec<String>,
    reaches: Reaches,
    pub claims: Vec<gpus::Claim>,
    pub verdict: Verdict,
}

fn taint<'a>(cnr: &'a Value, key: &str) -> Option<&'a Value> {
    cnr["spec"]["taints"].as_array()?.iter().find(|taint| taint["key"] == key)
}

pub fn is_evicted(pod: &Value) -> bool {
    pod["status"]["conditions"].to_string().contains("EvictionByEvictionAPI")
}

fn is_ready(agent: &Value) -> bool {
    agent["status"]["containerStatuses"][0]["ready"] == true
}

pub fn history(changes: impl Iterator<Item = Change>, grants: &Grants) -> Verdict {
    let mut world = World::default();
    for change in changes {
        let key = (change.kind.clone(), change.name.clone());
        let old = world.objects.remove(&key).unwrap_or_default();
        if !change.object.is_null() {
            world.objects.insert(key, change.object.clone());
        }
        match &*change.kind {
            "minions" => world.node(&change, &old, grants),
            "pods" if change.name.starts_with("agent-") => {
                // Before its Node exists, an agent that is not ready yet excuses nothing.
                let node = ("minions".into(), change.name["agent-".len()..].into());
                world.excuse(&change.name, world.objects.contains_key(&node) && !is_ready(&change.object), change.time);
            }
            "pods" if change.name.starts_with("batch-") => world.batch(&change, &old),
            "pods" => world.gpu_pod(&change, &old),
            "node.katalyst.kubewharf.io" => world.cnr(&change, &old),
            "reeve.dev" if change.name == "lock-expiry" => {
                world.excuse(
                    "always-expire",
                    change.object["status"]["current"]["settings"]["how"] == "well",
                    change.time,
                );
            }
            "reeve.dev" if change.name == "label-merge" => world.label_policy(&change, &old),
            _ => {}
        }
    }
    let World { mut verdict, mut tokens, .. } = world;
    tokens.sort_unstable();
    for token in grants.keys() {
        verdict.require("granted", tokens.binary_search(token).is_ok(), || {
            format!("the lock of {token} was never stored")
        });
    }
    let rules = "locks gpus victims foreign deletes taints steps filter evictions holds claims percents requests";
    let idle =
        rules.split(' ').chain(["several GPUs", "own victims"]).filter(|rule| !verdict.checked.contains_key(rule));
    let idle = Vec::from_iter(idle.map(|rule| ("coverage", format!("nothing happened that {rule} is about"))));
    verdict.violations.extend(idle);
    verdict
}

impl World {
    fn excuse(&mut self, name: &str, applies: bool, time: f64) {
        let until = self.excuses.entry(name.into()).or_insert(f64::MIN);
        *until = if applies { f64::MAX } else { until.min(time) };
    }

    fn is_excused(&self, name: &str, time: f64) -> bool {
        self.excuses.get(name).is_none_or(|until| time - STALENESS < *until)
    }

    /// A lock ends only by its holder's release, or once it has expired. So no two hold one that has not.
    fn node(&mut self, change: &Change, old: &Value, grants: &Grants) {
        self.excuse(&change.name, change.object.is_null(), change.time);
        let token = |node: &Value| {
            let holders: Value = serde_json::from_str(annotation(node, "reeve.dev/lock-holders")?).ok()?;
            Some(holders["gpu"]["token"].as_str()?.to_owned())
        };
        self.tokens.extend(token(&change.object));
        let Some(ended) = annotation(old, "gpu").filter(|value| annotation(&change.object, "gpu") != Some(value))
        else {
            return;
        };
        if self.is_excused("always-expire", change.time) {
            return;
        }
        let age = change.time - chrono::DateTime::parse_from_rfc3339(ended).unwrap().timestamp_micros() as f64 / 1e6;
        let released = token(old).and_then(|token| *grants.get(&token)?).is_some_and(|asked| asked <= change.time);
        let is_own_release = released && annotation(&change.object, "gpu").is_none();
        self.verdict.require("locks", is_own_release || age > LOCK_TTL, || {
            format!("{} lost {ended} after {age:.1} s", change.name)
        });
    }

    /// A revision that would take a label off most CNRs stays held, since nobody promotes it.
    fn label_policy(&mut self, change: &Change, old: &Value) {
        let status = &change.object["status"];
        self.reaches.observe(status, change.time);
        let takes_away = |revision: &Value| revision["settings"]["exclude"] == KEPT_LABEL;
        let (rollout, is_current) = (&status["rollout"], takes_away(&status["current"]));
        if is_current || takes_away(&rollout["revision"]) && *rollout != old["status"]["rollout"] {
            let is_held = !is_current && rollout["steps"].is_null();
            self.verdict.require("holds", is_held, || format!("nobody promoted what this status runs: {status}"));
        }
    }

    fn batch(&mut self, change: &Change, old: &Value) {
        let Change { name, time, object: new, .. } = change;
        let Some(node) = new["spec"]["nodeName"].as_str() else { return };
        let is_reclaimed = annotation(new, "katalyst.kubewharf.io/qos_level") == Some("reclaimed_cores");
        if old.is_null() && is_reclaimed {
            let was_open = self.is_excused(&format!("untainted-{node}"), *time);
            self.verdict.require("filter", was_open, || format!("{name} was let onto the tainted {node}"));
        }

        if is_evicted(new) && !is_evicted(old) {
            let was_due = is_reclaimed && self.is_excused(&format!("tainted-{node}"), *time);
            self.verdict.require("evictions", was_due, || format!("{name} was evicted from {node}"));
        }
    }

    fn cnr(&mut self, change: &Change, old: &Value) {
        let Change { name, time, object: new, .. } = change;
        let is_tainted = taint(new, OUR_TAINT).is_some();
        self.excuse(&format!("tainted-{name}"), is_tainted, *time);
        self.excuse(&format!("untainted-{name}"), !is_tainted, *time);
        if new.is_null() {
            let node = self.objects.get(&("minions".into(), name.clone())).map(|node| &node["metadata"]["uid"]);
            let was_orphan =
                self.is_excused(name, *time) && node != Some(&old["metadata"]["ownerReferences"][0]["uid"]);
            return self.verdict.require("deletes", was_orphan, || format!("the CNR of the live {name} was deleted"));
        }
        let theirs = |cnr: &Value| {
            let fields = [&cnr["metadata"]["labels"][FOREIGN], &cnr["metadata"]["annotations"][FOREIGN]];
            [fields[0], fields[1], taint(cnr, FOREIGN).map_or(&Value::Null, |it| &it["value"])]
                .map(|count| count.as_str().and_then(|count| count.parse::<u64>().ok()))
        };
        if let ([Some(before), ..], after) = (theirs(old), theirs(new)) {
            let is_whole = after.iter().all(|count| *count == after[0] && *count >= Some(before));
            self.verdict.require("foreign", is_whole, || format!("{name} went from {before} to {after:?}"));
        }
        let mark = &new["metadata"]["labels"]["first"];
        if mark.is_string() && *mark != old["metadata"]["labels"]["first"] {
            self.verdict.require("steps", self.reaches.allow(mark, name, time - STALENESS), || {
                format!("the revision {mark} wrote to {name}, outside its steps")
            });
        }
        if taint(new, OUR_TAINT).is_some() && taint(old, OUR_TAINT).is_none() {
            self.verdict.require("taints", self.is_excused(&format!("agent-{name}"), *time), || {
                format!("the healthy {name} was tainted")
            });
        }
    }
}

/// What is still wrong when `patience` runs out.
pub async fn convergence(api: &Api, patience: Duration) -> Option<String> {
    let started = Instant::now();
    loop {
        let flaw = flaw(&api.list(NODES).await, &api.list(CNRS).await, &api.list(PODS).await)?;
        if started.elapsed() > patience {
            return Some(flaw);
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

fn flaw(nodes: &[Value], cnrs: &[Value], pods: &[Value]) -> Option<String> {
    if !nodes.iter().map(name).eq(cnrs.iter().map(name)) {
        return Some("the CNRs are not those of the Nodes".into());
    }
    nodes.iter().zip(cnrs).find_map(|(node, cnr)| {
        let mut labels = cnr["metadata"]["labels"].clone();
        labels
            .as_object_mut()
            .into_iter()
            .for_each(|labels| labels.retain(|key, _| key != FOREIGN && !key.starts_with("taint.reeve.dev/")));
        let is_down = pods.iter().any(|pod| name(pod) == format!("agent-{}", name(node)) && !is_ready(pod));
        let locks = ["gpu", BIND_LOCK].map(|key| annotation(node, key));
        let actual =
            json!([labels, cnr["metadata"]["ownerReferences"][0]["uid"], taint(cnr, OUR_TAINT).is_some(), locks]);
        let right = json!([node["metadata"]["labels"], node["metadata"]["uid"], is_down, [null, null]]);
        (actual != right).then(|| format!("{} has {actual}, not {right}", name(node)))
    })
}
