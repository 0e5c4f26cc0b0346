//! A real kube-scheduler for Nodes that have no kubelet, and what their kubelets and agents would write.

use std::collections::HashSet;
use std::time::Duration;

use futures::future::FutureExt;
use futures::stream::{FuturesUnordered, StreamExt, TryStreamExt};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::AsyncBufReadExt;
use tokio::sync::watch;
use tokio_util::io::StreamReader;

use crate::api::{Api, EVENTS, NODES, PODS};
use crate::objects::{ASSIGNED, BIND_LOCK, annotation, annotations, gpu_node, name, readiness, with};
use crate::process::{Daemon, Extender};

/// How long a kubelet takes to ask for a pod's memory, or to stop it.
const KUBELET_DELAY: Duration = Duration::from_millis(100);
/// The kubelets leave a pod with this label alone.
pub const NEVER_STARTS: &str = "never-starts";

impl Api {
    /// With the chart's configuration of the extender, or with none. Returns once it has listed the cluster.
    pub async fn scheduler(&self, extender: Option<&Extender>) -> Daemon {
        let Some(Extender { url, .. }) = extender else { return self.scheduler_with(Vec::new()).await };
        let for_gpu_pods = json!({
            "urlPrefix": url, "filterVerb": "filter", "prioritizeVerb": "prioritize", "preemptVerb": "preempt",
            "bindVerb": "bind", "weight": 40, "nodeCacheCapable": true, "httpTimeout": "30s",
            "managedResources": [{"name": "aliyun.com/gpu-mem"}, {"name": "reeve.dev/gpu-percent"}],
        });
        let for_others = json!({
            "urlPrefix": url, "prioritizeVerb": "prioritize-others", "weight": 40, "nodeCacheCapable": true,
            "ignorable": true, "httpTimeout": "1s",
        });
        let profile: Value =
            serde_saphyr::from_str(include_str!("../../deploy/chart/files/scheduler-profile.yaml")).unwrap();
        let config =
            json!({"profiles": [profile], "percentageOfNodesToScore": 100, "extenders": [for_gpu_pods, for_others]});
        self.start_scheduler(config).await
    }

    pub async fn scheduler_with(&self, extenders: Vec<Value>) -> Daemon {
        self.start_scheduler(json!({"extenders": extenders})).await
    }

    async fn start_scheduler(&self, config: Value) -> Daemon {
        let common = json!({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": self.folder.join("kubeconfig")}, "leaderElection": {"leaderElect": false},
        });
        let config = with(common, config);
        let file = self.folder.join("scheduler.json");
        std::fs::write(&file, config.to_string()).unwrap();
        let scheduler = self.run("kube-scheduler").words("--secure-port 0 -v 3 --config").arg(file).start();
        scheduler.logs("Handlers synced").await;
        scheduler
    }

    /// Nodes with equal GPUs, which the scheduler takes for ready.
    pub async fn schedulable_nodes(&self, names: &[impl AsRef<str>], gpus: u64, size: u64) {
        let room = json!({"status": {"capacity": {"cpu": "64", "memory": "256Gi", "pods": "110"}}});
        self.create_all(NODES, names.iter().map(|name| with(gpu_node(name.as_ref(), gpus, size), room.clone()))).await;
        for name in names {
            self.patch(NODES, name.as_ref(), json!({"spec": {"taints": null}})).await;
        }
    }

    /// Waits until the pod is bound, and returns it.
    pub async fn bound(&self, pod: &str) -> Value {
        self.when(PODS, pod, "is bound", |pod| pod["spec"]["nodeName"].is_string()).await
    }

    /// The messages of the scheduler's FailedScheduling Events.
    pub async fn scheduling_failures(&self) -> Vec<String> {
        let events = self.list(&format!("{EVENTS}?fieldSelector=reason=FailedScheduling")).await;
        events.iter().map(|event| event["message"].as_str().unwrap().into()).collect()
    }
}

/// Starts each pod that is bound, and removes each that is deleted, until this is dropped.
pub struct Kubelets {
    task: tokio::task::JoinHandle<()>,
    started: watch::Receiver<usize>,
}

impl Drop for Kubelets {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Kubelets {
    pub fn start(api: &Api) -> Self {
        let (count, started) = watch::channel(0);
        Self { task: tokio::spawn(run(api.clone(), count)), started }
    }

    /// Waits until they have started this many pods in all.
    pub async fn started(&self, pods: usize) {
        let mut started = self.started.clone();
        let waited = tokio::time::timeout(crate::PATIENCE * 3, started.wait_for(|count| *count >= pods)).await.is_ok();
        assert!(waited, "only {} of {pods} pods started", *self.started.borrow());
    }
}

async fn run(api: Api, started: watch::Sender<usize>) {
    let (bound, mut work) =
        (format!("{}{PODS}?watch=true&fieldSelector=spec.nodeName!%3D", api.url), FuturesUnordered::new());
    let mut seen = HashSet::new();
    // The server ends a watch that falls behind. The next one begins with every pod.
    loop {
        let events = api.http.get(&bound).send().await.unwrap().bytes_stream().map_err(std::io::Error::other);
        let mut lines = StreamReader::new(events).lines();
        loop {
            let line = tokio::select! {
                line = lines.next_line() => line,
                Some(()) = work.next() => continue,
            };
            let Ok(Some(line)) = line else { break };
            // Parsing each of their own writes too would slow a burst down.
            if line.contains(r#""ALIYUN_COM_GPU_MEM_ASSIGNED":"true""#) && !line.contains("deletionTimestamp") {
                continue;
            }
            let pod = line.parse::<Value>().unwrap()["object"].take();
            let is_deleted = pod["metadata"]["deletionTimestamp"].is_string();
            let is_theirs = pod["spec"]["nodeName"].is_string() && pod["metadata"]["labels"][NEVER_STARTS].is_null();
            if is_theirs && seen.insert((pod["metadata"]["uid"].to_string(), is_deleted)) {
                work.push(if is_deleted { remove(&api, pod).boxed() } else { admit(&api, pod, &started).boxed() });
            }
        }
    }
}

async fn remove(api: &Api, pod: Value) {
    tokio::time::sleep(KUBELET_DELAY).await;
    api.delete(PODS, name(&pod)).await;
}

async fn admit(api: &Api, pod: Value, started: &watch::Sender<usize>) {
    tokio::time::sleep(KUBELET_DELAY).await;
    let (path, is_placed) = (format!("{PODS}/{}", name(&pod)), annotation(&pod, ASSIGNED) == Some("false"));
    if is_placed {
        api.send(Method::PATCH, &path, &annotations(json!({ASSIGNED: "true"}))).await;
    }
    let run = async {
        api.send(Method::PATCH, &format!("{path}/status"), &readiness(true)).await;
        started.send_modify(|count| *count += 1);
    };
    tokio::join!(run, async {
        if is_placed {
            release_lock(api, &pod).await
        }
    });
}

/// As `reeve agent` does after a pod's last Allocate.
async fn release_lock(api: &Api, pod: &Value) {
    let node = api.get(NODES, pod["spec"]["nodeName"].as_str().unwrap()).await;
    if annotation(&node, BIND_LOCK).is_some_and(|lock| lock.ends_with(&format!(",{}", name(pod)))) {
        let released = json!({BIND_LOCK: null, "reeve.dev/lock-holders": null});
        let patch =
            json!({"metadata": {"resourceVersion": node["metadata"]["resourceVersion"], "annotations": released}});
        api.send(Method::PATCH, &format!("{NODES}/{}", name(&node)), &patch).await;
    }
}
