//! Objects that tests make, and the changes that a kubelet or an agent would make to them.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::api::{Api, NODES, PODS};

pub const BIND_LOCK: &str = "reeve.dev/gpu-lock";
pub const INDEX: &str = "ALIYUN_COM_GPU_MEM_IDX";
pub const ASSIGNED: &str = "ALIYUN_COM_GPU_MEM_ASSIGNED";
pub const ALLOCATION: &str = "scheduler.framework.gpushare.allocation";

/// `object` with the fields of `more`, as a merge patch would give it.
pub fn with(mut object: Value, more: Value) -> Value {
    let Value::Object(fields) = more else { return more };
    for (name, value) in fields {
        object[&name] = with(object[&name].take(), value);
    }
    object
}

pub fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

pub fn annotation<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][key].as_str()
}

pub fn labels(labels: Value) -> Value {
    json!({"metadata": {"labels": labels}})
}

pub fn annotations(annotations: Value) -> Value {
    json!({"metadata": {"annotations": annotations}})
}

pub fn seconds_ago(seconds: i64) -> String {
    (Utc::now() - TimeDelta::seconds(seconds)).to_rfc3339_opts(SecondsFormat::Secs, true)
}

pub fn node(name: &str) -> Value {
    json!({"metadata": {"name": name}})
}

/// As gpushare's own plugin leaves it: no table, so the GPUs are equal.
pub fn gpu_node(name: &str, gpus: u64, size: u64) -> Value {
    let capacity = json!({"aliyun.com/gpu-count": gpus.to_string(), "aliyun.com/gpu-mem": (gpus * size).to_string(),
        "reeve.dev/gpu-percent": (gpus * 100).to_string()});
    with(node(name), json!({"status": {"capacity": capacity}}))
}

pub fn cnr(name: &str) -> Value {
    json!({"apiVersion": "node.katalyst.kubewharf.io/v1alpha1", "kind": "CustomNodeResource", "metadata": {"name": name}})
}

pub fn policy(kind: &str, spec: Value) -> Value {
    json!({"apiVersion": "reeve.dev/v1alpha1", "kind": "Policy", "metadata": {"name": kind}, "spec": spec})
}

/// The ConfigMap `name`, holding a module.
pub fn module(name: &str, bytes: &[u8]) -> Value {
    json!({"metadata": {"name": name}, "binaryData": {"policy.wasm": BASE64_STANDARD.encode(bytes)}})
}

/// A size of 0 asks for no GPU memory. Where it really runs, it prints its environment and stays.
pub fn container(name: &str, size: u64) -> Value {
    let limits = if size > 0 { json!({"aliyun.com/gpu-mem": size.to_string()}) } else { json!({}) };
    let command = ["/bin/sh", "-c", "env; echo end; exec sleep 9999"];
    json!({"name": name, "image": "local/busybox:1", "command": command, "resources": {"limits": limits}})
}

pub fn pod(name: &str, size: u64) -> Value {
    json!({"metadata": {"name": name}, "spec": {"containers": [container("main", size)], "automountServiceAccountToken": false}})
}

/// A pod that asks for a percent of a GPU.
pub fn percent_pod(name: &str, percent: u64) -> Value {
    limited(name, json!({"reeve.dev/gpu-percent": percent.to_string()}))
}

pub fn limited(name: &str, limits: Value) -> Value {
    let mut pod = pod(name, 0);
    pod["spec"]["containers"][0]["resources"]["limits"] = limits;
    pod
}

pub fn with_cpus(cpus: &str, mut pod: Value) -> Value {
    pod["spec"]["containers"][0]["resources"]["requests"] = json!({"cpu": cpus});
    pod
}

/// Its memory is spread over this many GPUs.
pub fn across(gpus: u64, pod: Value) -> Value {
    with(pod, labels(json!({"aliyun.com/gpu-count": gpus.to_string()})))
}

/// It needs `Api::priority_classes`.
pub fn with_priority(priority: i32, pod: Value) -> Value {
    with(pod, json!({"spec": {"priorityClassName": format!("priority-{priority}"), "priority": priority}}))
}

/// What a bound pod holds of each GPU, by its annotations. Only its first container may ask for memory, or for a percent.
pub fn shares(pod: &Value) -> BTreeMap<String, u64> {
    let limits = &pod["spec"]["containers"][0]["resources"]["limits"];
    let size = limits["aliyun.com/gpu-mem"].as_str().or(limits["reeve.dev/gpu-percent"].as_str());
    match (annotation(pod, ALLOCATION), annotation(pod, INDEX).zip(size)) {
        (Some(text), _) => serde_json::from_value(text.parse::<Value>().unwrap()["0"].take()).unwrap(),
        (None, placed) => placed
            .map(|(index, size)| (index.into(), reeve_engine::syntax::quantity(size).unwrap() as u64))
            .into_iter()
            .collect(),
    }
}

pub fn on(node: &str, pod: Value) -> Value {
    with(pod, json!({"spec": {"nodeName": node}}))
}

/// A pod as gpushare's own extender and plugin leave it.
pub fn tenant(name: &str, node: &str, gpu: u64, size: u64) -> Value {
    let placed = json!({
        INDEX: gpu.to_string(), "ALIYUN_COM_GPU_MEM_POD": size.to_string(), ASSIGNED: "true",
        "ALIYUN_COM_GPU_MEM_ASSUME_TIME": "1700000000000000000",
    });
    with(on(node, pod(name, size)), annotations(placed))
}

/// Katalyst's agent on a node, not ready yet. It is named `agent-NODE`.
pub fn agent(node: &str) -> Value {
    with(on(node, pod(&format!("agent-{node}"), 0)), labels(json!({"app": "katalyst-agent"})))
}

pub fn readiness(ready: bool) -> Value {
    let status = json!({"name": "main", "ready": ready, "image": "i", "imageID": "i", "restartCount": 0});
    json!({"status": {"phase": "Running", "containerStatuses": [status]}})
}

impl Api {
    pub async fn set_agent(&self, node: &str, ready: bool) {
        self.patch(PODS, &format!("agent-{node}/status"), readiness(ready)).await;
    }

    /// Nodes `n0`, `n1` and so on, each with a ready agent.
    pub async fn healthy_nodes(&self, count: usize) -> Vec<String> {
        let names = Vec::from_iter((0..count).map(|number| format!("n{number}")));
        self.create_all(NODES, names.iter().map(|name| node(name))).await;
        self.create_all(PODS, names.iter().map(|name| agent(name))).await;
        futures::future::join_all(names.iter().map(|name| self.set_agent(name, true))).await;
        names
    }

    /// For the priorities 0, 5 and 10.
    pub async fn priority_classes(&self) {
        for priority in [0, 5, 10] {
            let class = json!({"metadata": {"name": format!("priority-{priority}")}, "value": priority});
            let (status, reply) =
                self.send(reqwest::Method::POST, "/apis/scheduling.k8s.io/v1/priorityclasses", &class).await;
            assert!([201, 409].contains(&status), "{reply}");
        }
    }

    pub async fn lock_value(&self, node: &str, key: &str) -> Option<String> {
        annotation(&self.get(NODES, node).await, key).map(String::from)
    }
}

pub fn reclaimed(pod: Value) -> Value {
    with(pod, annotations(json!({"katalyst.kubewharf.io/qos_level": "reclaimed_cores"})))
}
