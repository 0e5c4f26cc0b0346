//! The tests' own client, with an administrator's rights. It shares nothing with reeve's.

use std::path::{Path, PathBuf};

use futures::StreamExt;
use reqwest::Method;
use serde_json::Value;

use crate::process::{Finished, Run};
use crate::{until, wait_for};

pub const NODES: &str = "/api/v1/nodes";
pub const PODS: &str = "/api/v1/namespaces/default/pods";
pub const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";
pub const EVENTS: &str = "/api/v1/namespaces/default/events";
pub const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/default/leases";
pub const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
pub const CNRS: &str = "/apis/node.katalyst.kubewharf.io/v1alpha1/customnoderesources";
pub const POLICIES: &str = "/apis/reeve.dev/v1alpha1/policies";

#[derive(Clone)]
pub struct Api {
    pub http: reqwest::Client,
    pub url: String,
    /// `CLUSTER_DIR` of `scripts/control-plane`.
    pub folder: PathBuf,
}

pub fn http_client() -> reqwest::ClientBuilder {
    #[expect(deprecated, reason = "the provider that reeve uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().tls_certs_only([])
}

impl Api {
    pub fn new(url: &str, folder: &Path) -> Self {
        let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
        let identity = reqwest::Identity::from_pem(&[read("admin.crt"), read("admin.key")].concat()).unwrap();
        let client = http_client().tls_certs_only([reqwest::Certificate::from_pem(&read("ca.crt")).unwrap()]);
        Self {
            http: client.identity(identity).user_agent("tests").build().unwrap(),
            url: url.into(),
            folder: folder.into(),
        }
    }

    /// The cluster that this process was started under.
    pub fn surrounding() -> Self {
        let setting = |name| std::env::var(name).expect("this runs under scripts/control-plane; use its make target");
        Self::new(&setting("API_URL"), Path::new(&setting("CLUSTER_DIR")))
    }

    /// The status is 0 if there was no answer.
    pub async fn send(&self, method: Method, path: &str, body: &Value) -> (u16, Value) {
        let format = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let mut request = self.http.request(method, format!("{}{path}", self.url)).header("content-type", format);
        if !body.is_null() {
            request = request.body(body.to_string());
        }
        match request.send().await {
            Ok(reply) => (reply.status().as_u16(), reply.json().await.unwrap_or_default()),
            Err(error) => (0, error.to_string().into()),
        }
    }

    async fn expect(&self, method: Method, path: &str, body: &Value) -> Value {
        let (status, reply) = self.send(method.clone(), path, body).await;
        match status {
            200..300 => reply,
            404 if [Method::GET, Method::DELETE].contains(&method) => Value::Null,
            _ => panic!("{method} {path}: {status} {reply}"),
        }
    }

    /// Null if it does not exist.
    pub async fn get(&self, collection: &str, name: &str) -> Value {
        self.expect(Method::GET, &format!("{collection}/{name}"), &Value::Null).await
    }

    pub async fn list(&self, collection: &str) -> Vec<Value> {
        serde_json::from_value(self.expect(Method::GET, collection, &Value::Null).await["items"].take())
            .unwrap_or_default()
    }

    pub async fn count(&self, collection: &str) -> usize {
        let page = self.expect(Method::GET, &format!("{collection}?limit=1"), &Value::Null).await;
        page["items"].as_array().map_or(0, Vec::len)
            + page["metadata"]["remainingItemCount"].as_u64().unwrap_or(0) as usize
    }

    pub async fn create(&self, collection: &str, object: Value) -> Value {
        self.expect(Method::POST, collection, &object).await
    }

    pub async fn create_all(&self, collection: &str, objects: impl IntoIterator<Item = Value>) {
        futures::stream::iter(objects)
            .for_each_concurrent(16, async |it| drop(self.create(collection, it).await))
            .await;
    }

    /// `name` may end in a subresource.
    pub async fn patch(&self, collection: &str, name: &str, patch: Value) -> Value {
        self.expect(Method::PATCH, &format!("{collection}/{name}"), &patch).await
    }

    /// At once, whatever the grace period. An empty name deletes them all.
    pub async fn delete(&self, collection: &str, name: &str) {
        let path = format!("{}?gracePeriodSeconds=0", [collection, name].join("/").trim_end_matches('/'));
        self.expect(Method::DELETE, &path, &Value::Null).await;
    }

    /// Waits until the object, which is null while it does not exist, is as described.
    pub async fn when(&self, collection: &str, name: &str, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        wait_for(&format!("{name} {what}"), async || Some(self.get(collection, name).await).filter(&holds)).await
    }

    /// Waits for an Event, and returns its message.
    pub async fn event(&self, reason: &str) -> String {
        let path = format!("{EVENTS}?fieldSelector=reason={reason}");
        wait_for(reason, async || Some(self.list(&path).await.first()?["message"].as_str()?.to_owned())).await
    }

    /// The audit log's entries about a resource, oldest first.
    pub fn audit(&self, resource: &str) -> Vec<Value> {
        let log = std::fs::read_to_string(self.folder.join("audit.log")).unwrap();
        log.lines().filter(|line| line.contains(resource)).filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// A program with this cluster as its only one.
    pub fn run(&self, program: impl AsRef<Path>) -> Run {
        Run::new(program)
            .env("KUBECONFIG", self.folder.join("kubeconfig"))
            .env("KUBECACHEDIR", self.folder.join("cache"))
    }

    pub async fn reeve(&self, arguments: &str) -> Finished {
        self.run(crate::process::reeve()).words(arguments).finish().await
    }

    pub async fn apply(&self, yaml: &str) {
        self.run("kubectl").words("apply --server-side --force-conflicts -f -").input(yaml).finish().await.ok();
    }

    /// Kills a server of `scripts/control-plane` or `scripts/real-node`, which then starts it again.
    pub async fn kill(&self, server: &str) {
        let pid = || std::fs::read_to_string(self.folder.join(format!("{server}.pid"))).unwrap();
        let old = pid();
        crate::process::signal(old.trim().parse().unwrap(), "KILL");
        until("it runs again", async || pid() != old).await;
    }
}
