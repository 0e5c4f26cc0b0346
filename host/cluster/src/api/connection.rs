//! kube's client, which is made again when an exec plugin's credentials have run out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use k8s_openapi::jiff::Timestamp;
use kube::Config;
use parking_lot::RwLock;
use tokio::sync::Mutex;

use crate::error::{Error, Result, fail, with_causes};
use crate::objects::MANAGER;
use crate::tasks::blocking;

/// A plugin whose credentials are no good must not be run for every request.
const BETWEEN_RENEWALS: Duration = Duration::from_secs(2);

pub(crate) struct Connection {
    pub server: String,
    config: Config,
    client: RwLock<Arc<kube::Client>>,
    /// When the last renewal ended. It is held while the plugin runs.
    renewed: Mutex<Option<Instant>>,
}

impl Connection {
    pub fn new(mut config: Config) -> Result<Arc<Self>> {
        crate::net::install_crypto();
        let server = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        if !matches!(config.cluster_url.scheme_str(), Some("http" | "https")) {
            fail!("the kubeconfig's server {server:?} must start with https://");
        }
        let proxy = config.proxy_url.as_ref().map(ToString::to_string).unwrap_or_default();
        if proxy.starts_with("socks5") && proxy.contains('@') {
            let advice = "use one that needs none, such as `ssh -D`, or go through `kubectl proxy`";
            fail!("reeve cannot send a password to a SOCKS proxy; {advice}");
        }
        // kube would repeat writes too, where only the caller knows whether that is safe.
        config.default_retry = false;
        // The API server names the field manager after the user agent.
        let agent = format!("{MANAGER}/{}", env!("CARGO_PKG_VERSION"));
        config.headers.extend(agent.parse().map(|agent| (http::header::USER_AGENT, agent)));
        // A public OIDC client has no secret, and kube renews no token without that field.
        if let Some(provider) = config.auth_info.auth_provider.as_mut().filter(|it| it.name == "oidc") {
            provider.config.entry("client-secret".into()).or_default();
        }
        let client = RwLock::new(build(&config, &server)?);
        Ok(Arc::new(Self { server, config, client, renewed: Mutex::new(None) }))
    }

    pub fn client(&self) -> Arc<kube::Client> {
        self.client.read().clone()
    }

    /// Runs the exec plugin again, unless `stale` has been replaced meanwhile. False if there is nothing new to try.
    pub async fn renew(self: &Arc<Self>, stale: &Arc<kube::Client>) -> Result<bool> {
        if self.config.auth_info.exec.is_none() {
            return Ok(false);
        }
        let (this, stale) = (self.clone(), stale.clone());
        // A task of its own, so that a plugin which outlasts this request still serves the next.
        let renewal = tokio::spawn(async move {
            let mut renewed = this.renewed.lock().await;
            let is_replaced = !Arc::ptr_eq(&this.client(), &stale);
            if is_replaced || renewed.is_some_and(|at| at.elapsed() < BETWEEN_RENEWALS) {
                return Ok(is_replaced);
            }
            let (config, server) = (this.config.clone(), this.server.clone());
            let built = blocking(move || build(&config, &server)).await;
            *renewed = Some(Instant::now());
            *this.client.write() = built?;
            Ok(true)
        });
        renewal.await.map_err(|error| Error::Failed(error.to_string()))?
    }
}

fn build(config: &Config, server: &str) -> Result<Arc<kube::Client>> {
    let unusable = |error| Error::Failed(format!("the credentials for {server} are unusable: {}", with_causes(&error)));
    kube::Client::try_from(config.clone()).map(Arc::new).map_err(unusable)
}

/// Whether its certificate, from an exec plugin, has expired. kube renews a token by itself.
pub(crate) fn has_expired(client: &kube::Client) -> bool {
    client.valid_until().is_some_and(|until| until <= Timestamp::now())
}
