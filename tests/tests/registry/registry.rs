//! The registry, and a front for it with what hosted registries have and this one lacks.

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use reeve_tests::cluster::Cluster;
use reeve_tests::process::{Daemon, Run};
use reeve_tests::wait_for;
use serde_json::json;

pub const CNCF: [&str; 2] = ["application/vnd.wasm.config.v0+json", "application/wasm"];
pub const KUBEWARDEN: [&str; 2] = ["application/vnd.wasm.config.v1+json", "application/vnd.wasm.content.layer.v1+wasm"];
/// The user `reeve` with the password `secret`, in bcrypt.
const HTPASSWD: &str = "reeve:$2b$04$XIdelLz7hFHsL/oh9LNqfOq60GWFs.Lhg9FSL9.0W/LeiBl4BjhBe";

/// A real registry with a private CA and a password.
pub struct Registry<'a> {
    pub cluster: &'a Cluster,
    pub address: String,
    pub server: Option<Daemon>,
}

impl<'a> Registry<'a> {
    pub async fn start(cluster: &'a Cluster) -> Self {
        let mut registry = Self { cluster, address: "127.0.0.1:0".into(), server: None };
        registry.serve().await;
        let login = format!("--docker-server {} --docker-username reeve --docker-password secret", registry.address);
        cluster.run("kubectl").words("create secret docker-registry login").words(&login).finish().await.ok();
        registry
    }

    pub async fn serve(&mut self) {
        let folder = &self.cluster.folder;
        let config = json!({
            "version": 0.1,
            "storage": {"filesystem": {"rootdirectory": self.cluster.scratch().join("registry")}},
            "http": {"addr": self.address, "tls": {"certificate": folder.join("server.crt"), "key": folder.join("server.key")}},
            "auth": {"htpasswd": {"realm": "tests", "path": self.cluster.write("htpasswd", HTPASSWD)}},
            "log": {"accesslog": {"disabled": true}},
        });
        let server = Run::new("docker-registry")
            .arg("serve")
            .arg(self.cluster.write("registry.json", config.to_string()))
            .start();
        let address = async || Some(server.log().split_once("listening on ")?.1.split_once(',')?.0.to_owned());
        self.address = wait_for("the registry listens", address).await;
        self.server = Some(server);
    }

    pub async fn push(&self, tag: &str, [config, layer]: [&str; 2], bytes: impl AsRef<[u8]>) -> String {
        let reference = format!("{}/policy:{tag}", self.address);
        self.cluster.write("pushed", bytes);
        self.cluster.write("config.json", "{}");
        self.oras(&format!("push {reference} --config config.json:{config} pushed:{layer}")).await;
        reference
    }

    pub fn apply(&self, reference: &str) -> String {
        let access = format!("--pull-secret login --ca-file {}", self.cluster.folder.join("ca.crt").display());
        format!("policy apply oci://{reference} {access}")
    }

    pub async fn oras(&self, arguments: &str) -> String {
        let oras = Run::new("oras").words(arguments).words("-u reeve -p secret --ca-file");
        oras.arg(self.cluster.folder.join("ca.crt")).within(self.cluster.scratch()).finish().await.ok()
    }

    /// Serves plain HTTP, with bearer tokens and the referrers API, whose first page is empty. The repositories `endless-CODE` answer without end.
    pub async fn front(&self) -> String {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, behind, http) = (listener.local_addr().unwrap(), self.address.clone(), self.cluster.http.clone());
        let challenge = format!(r#"Bearer realm="http://{address}/token",service="a,b""#);
        let handle = async move |request: Request| -> Response {
            let (uri, shown) = (request.uri().to_string(), request.headers().get(header::AUTHORIZATION));
            let shows = |credentials: &str| shown.is_some_and(|shown| shown == credentials);
            if uri == "/token?scope=repository%3Apolicy%3Apull&service=a%2Cb" && shows("Basic cmVldmU6c2VjcmV0") {
                return json!({"access_token": "granted"}).to_string().into_response();
            }
            if let Some(code) = uri.strip_prefix("/v2/endless-").and_then(|rest| rest[..3].parse::<StatusCode>().ok()) {
                let spaces = futures::stream::repeat_with(|| std::io::Result::Ok(Bytes::from_static(&[b' '; 65536])));
                return (code, Body::from_stream(spaces)).into_response();
            }
            if !shows("Bearer granted") {
                return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, challenge)]).into_response();
            }
            // A registry with the referrers API has no index under such a tag.
            if uri.contains("/manifests/sha256-") && !uri.ends_with(".sig") {
                return StatusCode::NOT_FOUND.into_response();
            }
            if uri.contains("/referrers/") && !uri.contains('?') {
                let empty = json!({"schemaVersion": 2, "manifests": []}).to_string();
                return ([(header::LINK, format!("<{uri}?page=2>; rel=\"next\""))], empty).into_response();
            }
            let url = format!("https://{behind}{}", uri.replace("/referrers/sha256:", "/manifests/sha256-"));
            let forward = http.get(url).header(header::ACCEPT, &request.headers()[header::ACCEPT]);
            let reply = forward.basic_auth("reeve", Some("secret")).send().await.unwrap();
            (reply.status(), reply.bytes().await.unwrap()).into_response()
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handle)).into_future());
        address.to_string()
    }

    /// Makes the Secret `name`, with a password for each key.
    pub async fn pull_secret(&self, name: &str, passwords: &[(String, &str)]) {
        let auths = passwords.iter().map(|(key, password)| (key, json!({"username": "reeve", "password": password})));
        let config = json!({"auths": serde_json::Value::from_iter(auths)}).to_string();
        let secret = json!({"metadata": {"name": name}, "stringData": {".dockerconfigjson": config}});
        self.cluster.create("/api/v1/namespaces/default/secrets", secret).await;
    }
}
