//! The workload's GPU pods. It plays their scheduler and their kubelets.

use std::time::Duration;

use fastrand::Rng;
use futures::future::join_all;
use reeve_tests::api::PODS;
use reeve_tests::objects::{
    ASSIGNED, across, annotation, annotations, labels, limited, name, percent_pod, pod, with, with_priority,
};
use reeve_tests::process::Extender;
use reqwest::Method;
use serde_json::{Value, json};

use crate::workload::{GPU_NODES, Workload};

pub const MEMORY: &str = "aliyun.com/gpu-mem";
pub const PERCENT: &str = "reeve.dev/gpu-percent";
/// On a victim, just before it is deleted: the priority of the pod that it makes room for.
pub const PREEMPTED_FOR: &str = "example.com/preempted-for";

/// On a pod that the webhook is to translate: the limits that the pod must be stored with.
pub const MEANS: &str = "example.com/means";

/// A pod in the spelling of NVIDIA's device plugin, KAI or HAMi, for the webhook of one replica.
pub fn foreign_pod(random: &mut Rng, name: &str, replica: usize) -> Value {
    let (percent, mebibytes) = (random.u64(10..60), random.u64(2000..9000));
    let kai = annotations(json!({"gpu-fraction": format!("0.{percent}")}));
    let (pod, resource, amount) = match random.u32(..5) {
        0 => (limited(name, json!({"nvidia.com/gpu": 1})), PERCENT, 100),
        1 | 2 => (with(pod(name, 0), kai), PERCENT, percent),
        _ => (limited(name, json!({"nvidia.com/gpumem": mebibytes})), MEMORY, mebibytes.div_ceil(1024)),
    };
    let marks = json!({"replica": replica.to_string(), "percent": (resource == PERCENT).then_some("")});
    with(with(pod, labels(marks)), annotations(json!({MEANS: json!({resource: amount.to_string()}).to_string()})))
}

impl Workload<'_> {
    /// Of those in reeve's own spellings, one in four asks for two GPUs.
    async fn create_pod(&self, random: &mut Rng, name: &str) -> Option<Value> {
        let (gpus, priority, replica) =
            (if random.u32(..4) == 0 { 2 } else { 1 }, 5 * random.i32(0..3), random.usize(..2));
        let pod = match random.u32(..4) {
            0 => foreign_pod(random, name, replica),
            1 => with(across(gpus, percent_pod(name, gpus * random.u64(15..70))), labels(json!({"percent": ""}))),
            _ => across(gpus, pod(name, gpus * random.u64(3..11))),
        };
        let pod = with_priority(priority, pod);
        self.send(Method::POST, PODS, "", pod).await
    }

    async fn call(&self, replica: usize, verb: &str, body: Value) -> Option<Value> {
        self.ask(self.hosts.extender(replica).await?, verb, body).await
    }

    pub async fn ask(&self, Extender { http, url }: Extender, verb: &str, body: Value) -> Option<Value> {
        let request = http.post(format!("{url}/{verb}")).json(&body).timeout(Duration::from_secs(6));
        request.send().await.ok()?.json().await.ok()
    }

    /// Deletes whichever pods the extender names, as the scheduler does. With `overstated`, the extender is told a
    /// higher priority than the pod has.
    pub async fn preempt(&self, random: &mut Rng, count: u64, overstated: bool) -> Option<()> {
        let (replica, node) = (random.usize(..2), format!("g{}", random.u32(..2)));
        let pod = self.create_pod(random, &format!("preemptor-{count}")).await?;
        let told = if overstated { with(pod.clone(), json!({"spec": {"priority": 100}})) } else { pod.clone() };
        let answer = self.call(replica, "preempt", json!({"Pod": told, "NodeNameToMetaVictims": {&node: {}}})).await?;
        let victims = answer["NodeNameToMetaVictims"][&node]["Pods"].as_array()?;
        let pods = self.send(Method::GET, &format!("{PODS}?labelSelector=!app"), "", Value::Null).await?;
        let is_victim = |pod: &&Value| victims.iter().any(|victim| victim["UID"] == pod["metadata"]["uid"]);
        for victim in pods["items"].as_array()?.iter().filter(is_victim) {
            let mark = annotations(json!({PREEMPTED_FOR: pod["spec"]["priority"].to_string()}));
            self.send(Method::PATCH, PODS, name(victim), mark).await;
            self.send(Method::DELETE, PODS, name(victim), json!({"gracePeriodSeconds": 0})).await;
        }
        self.call(replica, "bind", Extender::binding(&pod, &node)).await.map(drop)
    }

    /// A pod that fits no GPU is filtered by both replicas at once, until reeve has had its turn to make room.
    pub async fn ask_for_room(&self, random: &mut Rng, count: u64) -> Option<()> {
        let pod = with_priority(5 * random.i32(1..3), pod(&format!("urgent-{count}"), random.u64(10..17)));
        let question = json!({"Pod": self.send(Method::POST, PODS, "", pod).await?, "NodeNames": GPU_NODES});
        for _ in 0..3 {
            join_all([0, 1].map(|replica| self.call(replica, "filter", question.clone()))).await;
            tokio::time::sleep(Duration::from_millis(random.u64(300..700))).await;
        }
        Some(())
    }

    /// With no filter first, and at times through both replicas at once.
    pub async fn bind(&self, random: &mut Rng, name: String) {
        let Some(pod) = self.create_pod(random, &name).await else { return };
        let attempts =
            Vec::from_iter((0..random.usize(1..3)).map(|_| (random.usize(..2), format!("g{}", random.u32(..2)))));
        let attempt =
            async |(replica, node): (usize, String)| self.call(replica, "bind", Extender::binding(&pod, &node)).await;
        join_all(attempts.into_iter().map(attempt)).await;
    }

    /// Serves the pods that wait, ends one now and then, and removes those that a binder gave up on a while ago.
    pub async fn act_as_kubelets(&self, random: &mut Rng) {
        let Some(pods) = self.send(Method::GET, &format!("{PODS}?labelSelector=!app"), "", Value::Null).await else {
            return;
        };
        for pod in pods["items"].as_array().unwrap() {
            let chance_to_end = match annotation(pod, ASSIGNED) {
                _ if pod["metadata"]["deletionTimestamp"].is_string() => 0.5,
                Some("false") => {
                    self.send(Method::PATCH, PODS, name(pod), annotations(json!({ASSIGNED: "true"}))).await;
                    continue;
                }
                Some(_) => 0.04,
                None => 0.08,
            };
            if random.f32() < chance_to_end {
                self.send(Method::DELETE, PODS, name(pod), json!({"gracePeriodSeconds": 0})).await;
            }
        }
    }

    /// Whether each replica can still bind to each GPU node.
    pub async fn can_bind(&self) -> bool {
        for (replica, node) in [(0, "g0"), (0, "g1"), (1, "g0"), (1, "g1")] {
            let (pod, extender) =
                (self.api.create(PODS, pod("last", 16)).await, self.hosts.extender(replica).await.unwrap());
            let mut tries = 0..30;
            while !extender.bind(&pod, node).await.is_empty() {
                if tries.next().is_none() {
                    return false;
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            self.api.delete(PODS, "last").await;
        }
        true
    }
}
