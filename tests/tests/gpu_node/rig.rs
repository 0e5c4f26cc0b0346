//! What each test starts from.

use std::io::Write;
use std::path::PathBuf;

use reeve_tests::api::{Api, CONFIG_MAPS, EVENTS, LEASES, NODES, PODS, POLICIES};
use reeve_tests::kubelet::NODE;
use reeve_tests::objects::{BIND_LOCK, annotations, name, with};
use reeve_tests::process::{Daemon, Run, built, reeve};
use reeve_tests::proxy::Proxy;
use reeve_tests::{until, wait_for};
use serde_json::{Value, json};

pub const TWO_OF_16: &[(u32, u64)] = &[(0, 16), (1, 16)];

/// The node with an agent and two extender replicas, and no pods.
pub struct Rig {
    pub api: Api,
    pub folder: tempfile::TempDir,
    pub agents_proxy: Proxy,
    pub agent: Option<Daemon>,
    pub replicas: Vec<Daemon>,
}

impl Rig {
    /// `gpus` has each one's minor number and GiB.
    pub async fn start(gpus: &[(u32, u64)], agent_flags: &str) -> Self {
        let api = Api::surrounding();
        api.delete(POLICIES, "").await;
        api.delete(CONFIG_MAPS, "").await;
        api.delete(EVENTS, "").await;
        api.delete(LEASES, "reeve-gpu-usage-node-1").await;
        api.install_crds().await;
        api.run("sh").arg("-c").arg("rm -f /run/cdi/*").finish().await.ok();
        api.run("kubectl").words("delete pods --all --grace-period 1").finish().await.ok();
        api.patch(NODES, NODE, annotations(json!({"reeve.dev/gpus": null, "reeve.dev/cordoned-gpus": null}))).await;
        let (folder, agents_proxy) = (tempfile::tempdir().unwrap(), Proxy::start(&api, "agent").await);
        let mut rig = Self { api, folder, agents_proxy, agent: None, replicas: Vec::new() };
        let script = String::from_iter(gpus.iter().map(|(minor, size)| format!("gpu {minor} {}\n", size * 1024 + 100)));
        std::fs::write(rig.file("script"), script).unwrap();
        rig.start_agent(agent_flags).await;
        rig.replicas = vec![rig.replica(1).await, rig.replica(2).await];
        rig.allocatable(gpus.iter().map(|(_, size)| size).sum(), gpus.len()).await;
        rig
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub async fn start_agent(&mut self, flags: &str) {
        self.agent = None;
        self.agent = Some(self.another_agent(flags).await);
    }

    pub async fn another_agent(&self, flags: &str) -> Daemon {
        self.agent_command(flags).start().ready().await
    }

    pub fn agent_command(&self, flags: &str) -> Run {
        let agent =
            self.agents_proxy.reeve("agent --listen 127.0.0.1:0 --nvml-library").arg(built("libnvml_stand_in.so"));
        let agent = agent.words(flags).arg("--decision-log").arg(self.file("log")).env("NODE_NAME", NODE);
        let agent = agent.env("DP_DISABLE_HEALTHCHECKS", "201, junk");
        agent.env("NVML_SCRIPT", self.file("script"))
    }

    pub async fn replica(&self, number: usize) -> Daemon {
        self.replica_with(number, "").await
    }

    pub async fn replica_with(&self, number: usize, flags: &str) -> Daemon {
        let election =
            "--leader-elect-lease-duration 4s --leader-elect-renew-deadline 3s --leader-elect-retry-period 500ms";
        let flags =
            format!("controller --listen 127.0.0.1:0 --extender-listen 127.0.0.1:3999{number} {election} {flags}");
        self.api.run(reeve()).words(&flags).start().ready().await
    }

    pub async fn allocatable(&self, memory: u64, count: usize) -> Value {
        let has = |node: &Value, name: &str, amount: String| node["status"]["allocatable"][name] == amount;
        let is_right = |node: &Value| {
            has(node, "aliyun.com/gpu-mem", memory.to_string()) && has(node, "aliyun.com/gpu-count", count.to_string())
        };
        self.api.when(NODES, NODE, &format!("offers {memory} on {count} GPUs"), is_right).await
    }

    /// Through the scheduler that calls this replica of the extender.
    pub async fn submit(&self, replica: usize, pod: Value) {
        let spec = json!({"schedulerName": format!("gpu-{replica}"), "terminationGracePeriodSeconds": 1});
        self.api.create(PODS, with(pod, json!({"spec": spec}))).await;
    }

    pub async fn run(&self, pod: Value) -> String {
        self.submit(1, pod.clone()).await;
        self.api.gpu_of(name(&pod)).await.unwrap()
    }

    pub async fn remove(&self, pod: &str) {
        self.api.send(reqwest::Method::DELETE, &format!("{PODS}/{pod}"), &Value::Null).await;
        self.api.when(PODS, pod, "is gone", Value::is_null).await;
    }

    pub async fn unlocked(&self) {
        until("no lock is left", async || self.api.lock_value(NODE, BIND_LOCK).await.is_none()).await;
    }

    /// Replaces `old` in the stand-in's script.
    pub fn edit_script(&self, old: &str, new: &str) {
        let script = std::fs::read_to_string(self.file("script")).unwrap();
        std::fs::write(self.file("script.new"), script.replace(old, new)).unwrap();
        std::fs::rename(self.file("script.new"), self.file("script")).unwrap();
    }

    pub fn add_to_script(&self, lines: &str) {
        let mut script = std::fs::File::options().append(true).open(self.file("script")).unwrap();
        script.write_all(format!("{lines}\n").as_bytes()).unwrap();
    }

    pub fn agent(&self) -> &Daemon {
        self.agent.as_ref().unwrap()
    }

    /// Waits until `reeve gpus -d` has each of `parts`, and returns it all with single spaces.
    pub async fn shows(&self, parts: &[&str]) -> String {
        let look = async || {
            let shown = Vec::from_iter(self.api.reeve("gpus -d").await.ok().split_whitespace()).join(" ");
            parts.iter().all(|part| shown.contains(part)).then_some(shown)
        };
        wait_for(&format!("`reeve gpus -d` has {parts:?}"), look).await
    }
}
