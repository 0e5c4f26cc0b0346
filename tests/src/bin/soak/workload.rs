//! All that goes on in the cluster meanwhile. Only the racers pass through a proxy; any request may meet a restart.

use std::collections::HashMap;
use std::time::Duration;

use fastrand::Rng;
use futures::future::join_all;
use parking_lot::Mutex;
use reeve_cluster::{Access, Claim, Locks, Proof};
use reeve_engine::signature::Provenance;
use reeve_engine::{Engine, Kind, Limits, Policies, RawModule};
use reeve_tests::api::{Api, CNRS, CONFIG_MAPS, NODES, PODS, POLICIES};
use reeve_tests::objects::{agent, gpu_node, labels, module, name, node, policy, readiness, with};
use reeve_tests::process::unruly;
use reeve_tests::until;
use reeve_tests::webhook::{NAMESPACES, translated};
use reqwest::Method;
use serde_json::{Value, json};

use crate::faults::Hosts;
use crate::gpus::foreign_pod;
use crate::history::now;
use crate::steps::{CANARIES, steps};

pub const FOREIGN: &str = "example.com/foreign";
pub const GPU_SIZE: u64 = 16;
pub const LOCK_TTL: f64 = 4.0;
pub const WATCHED: u32 = 25;
pub const GPU_NODES: [&str; 2] = ["g0", "g1"];
/// This many more Nodes come and go.
pub const BRIEF: u32 = 3;
/// The agent of this node stays down, so its taint is old enough to hold the filter to.
pub const DOWN: u32 = 20;
/// The agents of these come and go. With that one, they are too few to trip the guard.
const FLAKY: std::ops::Range<u32> = 21..WATCHED;
const KINDS: [&str; 6] = ["lock-expiry", "label-merge", "taints", "gpu-placement", "gpu-preemption", "gpu-request"];
/// A label of each watched Node. Only a revision that nobody promotes would take it off the CNRs.
pub const KEPT_LABEL: &str = "watched";

/// The token of each lock that a racer was granted, and when it asked for its release.
pub type Grants = HashMap<String, Option<f64>>;

pub struct Workload<'a> {
    pub api: &'a Api,
    pub hosts: &'a Hosts,
    random: Mutex<Rng>,
    pub grants: Mutex<Grants>,
}

fn good(kind: &str) -> Value {
    let settings = match kind {
        "lock-expiry" => json!({"ttl": format!("{LOCK_TTL}s")}),
        "taints" => json!({"evict": true}),
        _ => json!({}),
    };
    unheld(json!({"source": {"builtin": {}}, "settings": settings}))
}

/// Most rules are about what holds once a bad policy is in force, so this turns the default hold off.
fn unheld(spec: Value) -> Value {
    with(spec, json!({"rollout": {"maxChanged": "100%"}}))
}

impl<'a> Workload<'a> {
    pub async fn prepare(api: &'a Api, hosts: &'a Hosts, seed: u64) -> Self {
        api.create_all(CONFIG_MAPS, [module("unruly", &unruly()), module("junk", b"junk")]).await;
        api.priority_classes().await;
        api.create_all(POLICIES, KINDS.iter().map(|kind| policy(kind, good(kind)))).await;
        for name in (0..WATCHED).map(|number| format!("n{number}")) {
            api.create(PODS, with(agent(&name), labels(json!({"node": name})))).await;
            api.set_agent(&name, true).await;
            let role = if CANARIES.contains(&&*name) { "canary" } else { "main" };
            api.create(NODES, with(node(&name), labels(json!({KEPT_LABEL: "", role: ""})))).await;
        }
        api.set_agent(&format!("n{DOWN}"), false).await;
        api.create_all(NODES, GPU_NODES.map(|name| with(gpu_node(name, 2, GPU_SIZE), labels(json!({"gpus": "2"})))))
            .await;
        api.when(POLICIES, "lock-expiry", "is in force", |it| it["status"]["current"].is_object()).await;
        for name in (0..WATCHED).map(|number| format!("n{number}")) {
            api.when(CNRS, &name, "has its labels", |cnr| cnr["metadata"]["labels"][KEPT_LABEL].is_string()).await;
        }
        api.patch(NAMESPACES, "default", translated()).await;
        for replica in [0, 1] {
            let admitted = async || api.admitted(foreign_pod(&mut Rng::with_seed(1), "probe", replica)).await;
            until("pods are translated", async || {
                admitted().await.is_ok_and(|pod| pod["spec"]["tolerations"].to_string().contains("nvidia"))
            })
            .await;
        }
        Self { api, hosts, random: Mutex::new(Rng::with_seed(seed)), grants: Mutex::default() }
    }

    /// Repeats `step` with its own random numbers and a count, about this many milliseconds apart.
    async fn every(&self, milliseconds: u64, step: impl AsyncFn(&mut Rng, u64)) {
        let mut random = self.random.lock().fork();
        for count in 1.. {
            tokio::time::sleep(Duration::from_millis(random.u64(..2 * milliseconds))).await;
            step(&mut random, count).await;
        }
    }

    pub async fn send(&self, method: Method, collection: &str, name: &str, body: Value) -> Option<Value> {
        let (status, reply) = self.api.send(method, format!("{collection}/{name}").trim_end_matches('/'), &body).await;
        (200..300).contains(&status).then_some(reply)
    }

    pub async fn run(&self, planted: Option<&str>) {
        let relabel = async |random: &mut Rng, count: u64| {
            let change = json!({"count": count.to_string(), "sometimes": random.bool().then_some("here")});
            self.send(Method::PATCH, NODES, &format!("n{}", random.u32(..WATCHED)), labels(change)).await;
        };
        let flap = async |random: &mut Rng, _| {
            self.send(Method::PATCH, PODS, &format!("agent-n{}/status", random.u32(FLAKY)), readiness(random.bool()))
                .await;
        };
        let come_and_go = async |random: &mut Rng, _| {
            let name = format!("brief{}", random.u32(..BRIEF));
            if self.send(Method::DELETE, NODES, &name, Value::Null).await.is_none() {
                self.send(Method::POST, NODES, "", with(node(&name), labels(json!({"brief": ""})))).await;
            }
        };
        let (overstated, disguised) = (planted == Some("victims"), planted == Some("filter"));
        tokio::join!(
            self.race_for_locks(),
            self.every(400, relabel),
            self.every(1200, flap),
            self.every(800, come_and_go),
            self.every(300, async |random, count| self.write_foreign_fields(random, count).await),
            join_all((0..3).map(|binder| {
                self.every(400, async move |random, count| self.bind(random, format!("gpu-{binder}-{count}")).await)
            })),
            self.every(300, async |random, _| self.act_as_kubelets(random).await),
            self.every(500, async |random, count| _ = self.preempt(random, count, overstated).await),
            self.every(500, async |random, count| _ = self.ask_for_room(random, count).await),
            self.every(1000, async |random, count| self.roll_out(random, count).await),
            self.every(400, async |random, count| _ = self.schedule_batch(random, count, disguised).await),
            self.every(1000, async |random, _| _ = self.end_batch(random).await),
            join_all(planted.is_none().then(|| self.every(2500, async |random, _| self.swap(random).await))),
        );
    }

    async fn race_for_locks(&self) {
        let mut access = Access::default();
        (access.kubeconfig, access.request_timeout) =
            (Some(self.hosts.proxies[2].kubeconfig.clone()), Duration::from_secs(2));
        let (client, engine) = (access.connect().await.unwrap(), Engine::new(Limits::default()).unwrap());
        let _compiled_once = engine.load(&RawModule::new(unruly(), Provenance::Unsigned)).unwrap();
        let policies = Policies::builtin(engine, &[Kind::LockExpiry]).unwrap();
        let locks = Locks::new(&client, &policies);
        let race = async |random: &mut Rng, _| {
            let node = format!("n{}", random.u32(..2));
            let Ok(token) = locks.acquire(&node, "gpu", &Claim::default()).await else { return };
            self.grants.lock().insert(token.clone(), None);
            // Some holders die, and some release too late.
            match random.u32(..40) {
                0 => return,
                1 => tokio::time::sleep(Duration::from_secs_f64(LOCK_TTL + 1.0)).await,
                _ => tokio::time::sleep(Duration::from_millis(random.u64(..200))).await,
            }
            self.grants.lock().insert(token.clone(), Some(now()));
            let _ = locks.release(&node, "gpu", &Proof::Token(token)).await;
        };
        let follow = async |_: &mut Rng, _| reeve_cluster::policy::load(&client, &policies).await;
        follow(&mut Rng::new(), 0).await;
        tokio::join!(join_all((0..6).map(|_| self.every(250, &race))), self.every(500, follow));
    }

    async fn write_foreign_fields(&self, random: &mut Rng, count: u64) {
        let name = format!("n{}", random.u32(FLAKY));
        let Some(cnr) = self.send(Method::GET, CNRS, &name, Value::Null).await else { return };
        let (count, mut taints) = (count.to_string(), cnr["spec"]["taints"].as_array().cloned().unwrap_or_default());
        taints.retain(|taint| taint["key"] != FOREIGN);
        taints.push(json!({"key": FOREIGN, "value": count, "effect": "NoSchedule", "qosLevel": "shared_cores"}));
        let version = &cnr["metadata"]["resourceVersion"];
        let metadata = json!({"resourceVersion": version, "labels": {FOREIGN: count}, "annotations": {FOREIGN: count}});
        self.send(Method::PATCH, CNRS, &name, json!({"metadata": metadata, "spec": {"taints": taints}})).await;
    }

    async fn swap(&self, random: &mut Rng) {
        let kind = KINDS[random.usize(..KINDS.len())];
        let from = |name: &str, how: &str| json!({"source": {"configMap": {"name": name}}, "settings": {"how": how}});
        let (label, spec) = match random.u32(..10) {
            0..2 => ("junk policy", from("junk", "well")),
            2 => ("trapping policy", from("unruly", "trap")),
            // The trial refuses one that traps. This one passes it for locks and GPUs, and then fails each call.
            3 => ("declining policy", from("unruly", "decline")),
            4 if kind == "lock-expiry" => ("always-expire policy", from("unruly", "well")),
            4..7 if kind == "gpu-placement" => ("overfilling policy", from("unruly", "well")),
            4..7 if kind == "gpu-preemption" => ("overreaching policy", from("unruly", "well")),
            _ => return,
        };
        self.hosts.count(label);
        self.set_policy(kind, unheld(spec)).await;
        tokio::time::sleep(Duration::from_millis(random.u64(500..3000))).await;
        self.set_policy(kind, good(kind)).await;
    }

    /// A revision with a mark of its own goes through some steps. Then it is promoted, rolled back or replaced.
    async fn roll_out(&self, random: &mut Rng, count: u64) {
        if count % 3 == 1 {
            // This spec sets no bounds, and is never promoted.
            self.set_policy("label-merge", json!({"settings": {"exclude": KEPT_LABEL}})).await;
            tokio::time::sleep(Duration::from_millis(random.u64(1000..4000))).await;
        }
        let (source, mark) = (json!({"configMap": {"name": "unruly"}}), format!("r{count}"));
        // Now and then it is held first, or traps on nodes whose labels come and go.
        let (how, max_changed) = [("trap", "100%"), ("well", "1"), ("well", "100%")][random.usize(..5).min(2)];
        let settings = json!({"mark": mark, "how": how, "only": "sometimes"});
        let rollout = json!({"maxChanged": max_changed, "steps": steps()});
        self.hosts.count("rollout");
        self.set_policy("label-merge", json!({"source": source, "settings": settings, "rollout": rollout})).await;
        for _ in 0..random.u32(1..4) {
            tokio::time::sleep(Duration::from_millis(random.u64(1000..4000))).await;
            let command = ["rollback", "promote --all", "promote"][random.usize(..5).min(2)];
            self.hosts.proxies[2].reeve(&format!("policy {command} label-merge --timeout 5s")).finish().await;
        }
    }

    async fn set_policy(&self, kind: &str, spec: Value) {
        let replace = async || {
            let Some(mut stored) = self.send(Method::GET, POLICIES, kind, Value::Null).await else {
                return self.send(Method::POST, POLICIES, "", policy(kind, spec.clone())).await;
            };
            stored["spec"] = spec.clone();
            self.send(Method::PUT, POLICIES, kind, stored).await
        };
        reeve_tests::wait_for("the Policy is changed", replace).await;
    }

    pub async fn finish(&self) {
        join_all(KINDS.map(|kind| self.set_policy(kind, good(kind)))).await;
        // Only a change of the spec ends a rollback.
        self.set_policy("label-merge", unheld(json!({"settings": {"prune": true}}))).await;
        // A bind that is still under way would leave a pod that no kubelet serves.
        for pod in self.api.list(&format!("{PODS}?labelSelector=!app")).await {
            self.api.delete(PODS, name(&pod)).await;
        }
    }
}
