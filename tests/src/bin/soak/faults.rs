//! The two controllers, and all that is done to them and to the lock racers.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use parking_lot::Mutex;
use reeve_tests::api::Api;
use reeve_tests::process::{Daemon, Extender, Run, reeve, signal};
use reeve_tests::proxy::{Call, Fault, Proxy};
use reeve_tests::until;
use reeve_tests::webhook::WEBHOOKS;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::workload::FOREIGN;

const FLAGS: &str = "--extender-listen 127.0.0.1:0 --extender-bind-timeout 4s --reap-locks gpu --sweep-period 1s \
    --healthz-enabled --healthz-node-selector watched --healthz-unhealthy-period 1s --healthz-taint-qps 5 \
    --healthz-evict-qps 20 \
    --request-timeout 2s --watch-timeout 5s \
    --leader-elect-lease-duration 5s --leader-elect-renew-deadline 3s --leader-elect-retry-period 500ms";

type Counts = Arc<Mutex<BTreeMap<&'static str, usize>>>;

pub struct Hosts {
    api: Api,
    /// One for each controller, then the racers'.
    pub proxies: [Proxy; 3],
    controllers: Mutex<[Option<Arc<Daemon>>; 2]>,
    counts: Counts,
    seed: u64,
    flags: String,
}

impl Hosts {
    pub async fn start(api: &Api, seed: u64, planted: Option<&str>) -> Self {
        api.install_crds().await;
        let proxies =
            [Proxy::start(api, "first").await, Proxy::start(api, "second").await, Proxy::start(api, "racers").await];
        planted.into_iter().for_each(|rule| proxies.iter().for_each(|proxy| plant(proxy, rule)));
        // The webhook has the wrong unit for memory.
        let unit = if planted == Some("requests") { "MiB" } else { "GiB" };
        let flags = format!("{FLAGS} {} --webhook-memory-unit {unit}", api.webhook_flags());
        let (controllers, counts) = Default::default();
        let hosts = Self { api: api.clone(), proxies, controllers, counts, seed, flags };
        tokio::join!(hosts.launch(0), hosts.launch(1));
        hosts
    }

    /// Like a kubelet, it starts the controller again if that gives up because the API server is away.
    async fn launch(&self, replica: usize) {
        self.controllers.lock()[replica] = None;
        let run = || Run::new(reeve()).env("KUBECONFIG", &self.proxies[replica].kubeconfig);
        let start = || run().words("controller --listen 127.0.0.1:0").words(&self.flags).start();
        let mut controller = start();
        let is_ready = async || {
            if controller.has_ended() {
                controller = start();
            }
            controller.log().contains(" ready")
        };
        until("a controller is ready", is_ready).await;
        self.register_webhook(replica, &controller).await;
        self.controllers.lock()[replica] = Some(Arc::new(controller));
    }

    /// The replica gets the pods whose label `replica` names it. While it is away, those pods are refused.
    async fn register_webhook(&self, replica: usize, controller: &Daemon) {
        let (mut webhook, name) = (self.api.webhook(controller).await, format!("replica-{replica}"));
        webhook["metadata"]["name"] = json!(name);
        webhook["webhooks"][0]["objectSelector"] = json!({"matchLabels": {"replica": replica.to_string()}});
        webhook["webhooks"][0]["timeoutSeconds"] = json!(3);
        let is_stored = async || {
            self.api.send(Method::PATCH, &format!("{WEBHOOKS}/{name}"), &webhook).await.0 == 200
                || self.api.send(Method::POST, WEBHOOKS, &webhook).await.0 == 201
        };
        until("the webhook is registered", is_stored).await;
    }

    fn controller(&self, replica: usize) -> Option<Arc<Daemon>> {
        self.controllers.lock()[replica].clone()
    }

    pub async fn extender(&self, replica: usize) -> Option<Extender> {
        Some(self.controller(replica)?.extender().await)
    }

    pub fn count(&self, fault: &'static str) {
        *self.counts.lock().entry(fault).or_default() += 1;
    }

    pub fn faults(&self) -> BTreeMap<&'static str, usize> {
        self.counts.lock().clone()
    }

    /// Returns each controller's memory some time after the last kill, which is in the first half, and at the end.
    pub async fn inject_faults(&self, end: Instant, with_faults: bool) -> Vec<[f64; 2]> {
        let (mut random, length) = (Rng::with_seed(self.seed), end - Instant::now());
        for proxy in self.proxies.iter().filter(|_| with_faults) {
            let (mut random, counts) = (random.fork(), self.counts.clone());
            proxy.rule(move |call| {
                pick(&mut random, call).inspect(|it| *counts.lock().entry(it.0).or_default() += 1).map(|it| it.1)
            });
        }
        let memory = || [0, 1].map(|replica| self.controller(replica).unwrap().memory("VmRSS"));
        let (mut early, mut turn) = (None, 0);
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            sleep(left.min((length / 10).min(Duration::from_secs(30))).mul_f32(0.5 + random.f32())).await;
            if left < length * 2 / 5 {
                early.get_or_insert_with(memory);
            }
            if with_faults {
                self.disrupt(turn, left > length / 2, &mut random).await;
                turn += 1;
            }
        }
        self.proxies.iter().filter(|_| with_faults).for_each(Proxy::heal);
        early.unwrap_or_else(memory).into_iter().zip(memory()).map(Into::into).collect()
    }

    async fn disrupt(&self, turn: usize, may_kill: bool, random: &mut Rng) {
        let leader = usize::from(self.controller(0).unwrap().metric("leader").await == 0.0);
        match turn % 3 {
            0 if may_kill => {
                self.count("SIGKILL");
                self.launch(leader).await;
            }
            2 => {
                self.count("API server restart");
                self.api.kill("kube-apiserver").await;
                until("it is back", async || self.api.send(Method::GET, "/readyz", &Value::Null).await.0 == 200).await;
            }
            _ => {
                self.count("SIGSTOP");
                let pid = self.controller(leader).unwrap().pid();
                signal(pid, "STOP");
                sleep(Duration::from_secs(random.u64(2..10))).await;
                signal(pid, "CONT");
            }
        }
    }
}

fn pick(random: &mut Rng, call: &Call) -> Option<(&'static str, Fault)> {
    let (is_watch, is_write) = (call.is("WATCH"), call.method != "GET");
    Some(match random.u32(0..200) {
        0..6 => ("500", Fault::Status(500)),
        6 => ("429 with Retry-After", Fault::RetryAfter(429, 1)),
        7..12 => ("429", Fault::Status(429)),
        12..20 if is_watch => ("mute watch", Fault::Mute),
        20..40 if is_watch => ("cut watch", Fault::CutAfter(Duration::from_millis(random.u64(..3000)))),
        40..50 if is_watch => ("410", Fault::Gone),
        12..20 if is_write => ("409", Fault::Status(409)),
        20..28 => ("lost reply", Fault::DropReply),
        28..30 => ("delay", Fault::Delay(Duration::from_millis(random.u64(..3000)))),
        _ => return None,
    })
}

/// Makes reeve act as it would with one bug, by changing what it sends or what it is told.
fn plant(proxy: &Proxy, rule: &str) {
    fn edit(call: &mut Call, change: impl FnOnce(&mut Value)) {
        let mut body = serde_json::from_slice(&call.body).unwrap();
        change(&mut body);
        call.body = body.to_string().into();
    }
    match rule {
        // A lock is written whatever happened since it was read.
        "locks" => proxy.always(
            "PATCH /nodes/",
            Fault::Edit(|call| edit(call, |it| it["metadata"]["resourceVersion"] = json!(null))),
        ),
        // A bind counts the pods of another node.
        "gpus" => proxy.always(
            "GET /pods?fieldSelector=spec.nodeName",
            Fault::Edit(|call| call.uri = call.uri.replace("%3Dg", "%3Dx")),
        ),
        // The list of taints is written with only our own.
        "foreign" => proxy.always(
            "PATCH customnoderesources Strict",
            Fault::Edit(|call| {
                edit(call, |it| {
                    it["spec"]["taints"]
                        .as_array_mut()
                        .into_iter()
                        .for_each(|all| all.retain(|it| it["key"] != FOREIGN))
                });
            }),
        ),
        // The sweep deletes another CNR than the one that it checked.
        "deletes" => proxy.always(
            "DELETE customnoderesources",
            Fault::Edit(|call| {
                (call.uri, call.body) = (format!("{}/n0", reeve_tests::api::CNRS), Vec::new());
            }),
        ),
        // One ready agent is overlooked.
        "taints" => proxy.always(
            "/pods?labelSelector",
            Fault::Edit(|call| call.uri = call.uri.replace("katalyst-agent", "katalyst-agent,node!%3Dn0")),
        ),
        // A step reaches more nodes than the spec names.
        "steps" => proxy.always(
            "PUT policies/label-merge/status",
            Fault::Edit(|call| {
                edit(call, |it| {
                    it.pointer_mut("/status/rollout/steps/0/selector").into_iter().for_each(|it| *it = json!("watched"))
                });
            }),
        ),
        // A write that never happened counts as done.
        "converged" => proxy.always("PATCH customnoderesources/n1?", Fault::Reply(200, json!({}))),
        // The pods of another node are evicted.
        "evictions" => proxy.always(
            "GET /pods?fieldSelector=spec.nodeName%3Dn20",
            Fault::Edit(|call| call.uri = call.uri.replace("%3Dn20", "%3Dn0")),
        ),
        // A revision that is to be held goes in force.
        "holds" => proxy.always(
            "PUT policies/label-merge/status",
            Fault::Edit(|call| {
                edit(call, |it| {
                    if it["status"]["rollout"]["phase"] == "Held" {
                        it["status"]["current"] = it["status"]["rollout"]["revision"].clone();
                    }
                });
            }),
        ),
        // A claim that was never stored counts as made.
        "claims" => proxy.always("PATCH /pods/urgent-", Fault::Reply(200, json!({"metadata": {}}))),
        // A bind overlooks the pods that ask by percent.
        "percents" => proxy
            .always("GET /pods?fieldSelector=spec.nodeName", Fault::Edit(|call| call.uri += "&labelSelector=!percent")),
        // The scheduler's calls and the API server's pass no proxy, so the workload or a flag plants these.
        "victims" | "filter" | "requests" => {}
        _ => panic!("{rule} is no rule"),
    }
}
