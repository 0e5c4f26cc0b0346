//! Real control planes for tests. Starting one takes seconds, so each is wiped and used again.

use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};

use crate::api::{Api, CNRS, CONFIG_MAPS, CRDS, EVENTS, LEASES, NODES, PODS, POLICIES};
use crate::process::Daemon;
use crate::proxy::Proxy;
use crate::webhook::{QUOTAS, WEBHOOKS};
use crate::{objects, source, until};

pub const CNR_CRD: &str = "customnoderesources.node.katalyst.kubewharf.io";
const TAINT_SCHEMA: &str = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/taints/items";

static IDLE: Mutex<Vec<ControlPlane>> = Mutex::new(Vec::new());

/// It stops when it is dropped or this process ends, which closes its standard input.
pub struct ControlPlane {
    _script: Child,
    url: String,
    folder: PathBuf,
}

impl ControlPlane {
    pub fn start(api_flags: &str) -> Self {
        let mut script = Command::new(source("scripts/control-plane"));
        script.env("API_FLAGS", api_flags);
        script.args(["sh", "-c", r#"echo "$API_URL $CLUSTER_DIR"; read -r _"#]).env("CONTROLLERS", "");
        let mut script = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(script.stdout.take().unwrap()).lines().next();
        let line = line.expect("no control plane came up; `make test` installs its servers").unwrap();
        let (url, folder) = line.split_once(' ').unwrap();
        Self { url: url.into(), folder: folder.into(), _script: script }
    }

    pub fn api(&self) -> Api {
        Api::new(&self.url, &self.folder)
    }
}

/// An empty cluster with both of reeve's CRDs, and a scratch folder. It has no garbage collector.
pub struct Cluster {
    api: Api,
    plane: Option<ControlPlane>,
    scratch: tempfile::TempDir,
}

impl Deref for Cluster {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        IDLE.lock().extend(self.plane.take().filter(|_| !std::thread::panicking()));
    }
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

pub fn minimal_cnr_crd() -> Value {
    yaml(reeve_cluster::CNR_CRD)
}

/// The minimal CRD with taints of the older shape, which have no `qosLevel`.
pub fn older_cnr_crd() -> Value {
    let (mut crd, text) = (minimal_cnr_crd(), json!({"type": "string"}));
    let taint = json!({"type": "object", "properties": {"key": text, "value": text, "effect": text}});
    *crd.pointer_mut(TAINT_SCHEMA).unwrap() = taint;
    crd
}

/// A CRD of each shape, and those in the folder that `REEVE_TEST_CRDS` names: Katalyst's own, where they are at hand.
pub fn cnr_crds() -> Vec<Value> {
    let files = std::env::var_os("REEVE_TEST_CRDS").into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let files = files.map(|file| file.unwrap().path()).filter(|file| file.extension().is_some_and(|it| it == "yaml"));
    let more = files.map(|file| yaml(&std::fs::read_to_string(file).unwrap()));
    [minimal_cnr_crd(), older_cnr_crd()].into_iter().chain(more).collect()
}

pub fn has_qos_level(crd: &Value) -> bool {
    crd.pointer(TAINT_SCHEMA).unwrap()["properties"].get("qosLevel").is_some()
}

impl Cluster {
    pub async fn new() -> Self {
        let idle = IDLE.lock().pop();
        let plane = idle.unwrap_or_else(|| ControlPlane::start(""));
        let cluster = Self { api: plane.api(), plane: Some(plane), scratch: tempfile::tempdir().unwrap() };
        let others = ["/api/v1/namespaces/default/secrets", "/apis/policy/v1/namespaces/default/poddisruptionbudgets"];
        for collection in
            [WEBHOOKS, QUOTAS, NODES, CNRS, PODS, POLICIES, CONFIG_MAPS, LEASES, EVENTS].iter().chain(&others)
        {
            cluster.delete(collection, "").await;
        }
        cluster.install_crds().await;
        std::fs::write(cluster.folder.join("audit.log"), "").unwrap();
        cluster
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Puts a file into the scratch folder, whole.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let (draft, file) = (self.scratch().join(".draft"), self.scratch().join(name));
        std::fs::write(&draft, content).and_then(|()| std::fs::rename(&draft, &file)).unwrap();
        file.display().to_string()
    }

    /// A ready controller with no election, whose `--policy-dir` is the scratch folder.
    pub async fn controller(&self, flags: &str) -> (Daemon, Proxy) {
        let proxy = Proxy::start(self, "reeve").await;
        (self.controller_behind(&proxy, flags).await, proxy)
    }

    pub async fn controller_behind(&self, proxy: &Proxy, flags: &str) -> Daemon {
        self.start_controller(proxy, flags).ready().await
    }

    /// Without waiting for it to be ready.
    pub fn start_controller(&self, proxy: &Proxy, flags: &str) -> Daemon {
        let folder = self.scratch().display();
        proxy
            .reeve(&format!("controller --listen 127.0.0.1:0 --leader-elect=false --policy-dir {folder} {flags}"))
            .start()
    }

    /// Nodes `n0`, `n1` and so on, with the label `pool`: `canary` for the first `canaries`, else `main`.
    pub async fn pools(&self, count: usize, canaries: usize) {
        let pool = |number| objects::labels(json!({"pool": if number < canaries { "canary" } else { "main" }}));
        self.create_all(NODES, (0..count).map(|it| objects::with(objects::node(&format!("n{it}")), pool(it)))).await;
    }

    /// Changes the spec as a whole, making the Policy if there is none.
    pub async fn set_spec(&self, kind: &str, spec: Value) {
        self.apply(&objects::policy(kind, spec).to_string()).await;
    }
}

impl Api {
    pub async fn install_crds(&self) {
        self.install(&yaml(include_str!("../../deploy/chart/crds/policies.yaml"))).await;
        self.install(&minimal_cnr_crd()).await;
    }

    async fn await_policy_schema(&self, crd: &Value) {
        let has_suspend =
            crd.pointer("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/suspend").is_some();
        let probe = objects::policy("pod-order", json!({}));
        until("its schema is in force", async || {
            let (status, made) = self.send(Method::POST, &format!("{POLICIES}?dryRun=All"), &probe).await;
            status == 201 && made["spec"].get("suspend").is_some() == has_suspend
        })
        .await;
    }

    /// Creates or upgrades a CRD, and waits until it is served.
    pub async fn install(&self, crd: &Value) {
        let name = crd["metadata"]["name"].as_str().unwrap();
        let path = format!("{CRDS}/{name}");
        until("the CRD is stored", async || {
            let mut stored = self.get(CRDS, name).await;
            if stored.is_null() {
                return self.send(Method::POST, CRDS, crd).await.0 == 201;
            }
            stored["spec"] = crd["spec"].clone();
            self.send(Method::PUT, &path, &stored).await.0 == 200
        })
        .await;
        if name != CNR_CRD {
            return self.await_policy_schema(crd).await;
        }
        let mut probe = objects::cnr("probe");
        probe["spec"] = json!({"taints": [{"key": "a", "effect": "b", "qosLevel": "shared_cores"}]});
        until("its schema is in force", async || {
            let (status, made) = self.send(Method::POST, &format!("{CNRS}?dryRun=All"), &probe).await;
            status == 201 && made["spec"]["taints"][0].get("qosLevel").is_some() == has_qos_level(crd)
        })
        .await;
    }
}
