//! The real API server calling a controller's webhook.

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};

use crate::api::{Api, PODS};
use crate::objects::{labels, limited};
use crate::process::Daemon;
use crate::until;

pub const WEBHOOKS: &str = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
pub const NAMESPACES: &str = "/api/v1/namespaces";
pub const QUOTAS: &str = "/api/v1/namespaces/default/resourcequotas";

/// For a namespace.
pub fn translated() -> Value {
    labels(json!({"reeve.dev/gpu-requests": "translate"}))
}

pub fn limits(pod: &Value) -> &Value {
    &pod["spec"]["containers"][0]["resources"]["limits"]
}

impl Api {
    /// For a controller, which then serves with the API server's own certificate.
    pub fn webhook_flags(&self) -> String {
        let folder = self.folder.display();
        format!(
            "--webhook-listen 127.0.0.1:0 --webhook-tls-cert {folder}/server.crt --webhook-tls-key {folder}/server.key"
        )
    }

    /// A configuration that sends every new pod of the labelled namespaces to the controller.
    pub async fn webhook(&self, controller: &Daemon) -> Value {
        let url = format!("https://{}/mutate", controller.address("the webhook").await);
        let authority = BASE64_STANDARD.encode(std::fs::read(self.folder.join("ca.crt")).unwrap());
        let webhook = json!({
            "name": "gpu-request.reeve.dev", "clientConfig": {"url": url, "caBundle": authority}, "sideEffects": "None",
            "admissionReviewVersions": ["v1"], "namespaceSelector": {"matchLabels": translated()["metadata"]["labels"]},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
        });
        json!({"metadata": {"name": "reeve"}, "webhooks": [webhook]})
    }

    /// Has the controller translate the pods of `default`.
    pub async fn register_webhook(&self, controller: &Daemon) {
        self.create(WEBHOOKS, self.webhook(controller).await).await;
        self.patch(NAMESPACES, "default", translated()).await;
        self.await_translation().await;
    }

    pub async fn await_translation(&self) {
        let admitted = async || self.admitted(limited("probe", json!({"nvidia.com/gpu": 1}))).await;
        until("pods are translated", async || {
            admitted().await.is_ok_and(|pod| limits(&pod)["nvidia.com/gpu"].is_null())
        })
        .await;
    }

    /// The pod as a dry run would store it, or why it is refused.
    pub async fn admitted(&self, pod: Value) -> Result<Value, String> {
        match self.send(Method::POST, &format!("{PODS}?dryRun=All"), &pod).await {
            (201, pod) => Ok(pod),
            (_, refusal) => Err(refusal["message"].to_string()),
        }
    }
}
