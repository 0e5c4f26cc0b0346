//! The connection to a cluster: its credentials, and what the server's `Date` and `Retry-After` headers have said.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use chrono::{DateTime, Utc};
use clap::Args;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use kube::Config;
use kube::client::ConfigExt;
use kube::config::{KubeConfigOptions, Kubeconfig};
use parking_lot::{Mutex, RwLock};
use reeve_engine::flags::{default_flags, name, period};
use rustls::pki_types::{CertificateDer, ServerName};
use tokio::time::{Instant, sleep_until};

use super::oidc::{ID_TOKEN, OidcUser};
use super::{Client, Path, RequestClass};
use crate::net::SelfSigned;
use crate::objects::MANAGER;
use crate::{Error, Result, blocking, fail, with_causes};

/// Keeps an exec plugin or a provider that gives bad credentials from being asked for every request.
const BETWEEN_RENEWALS: Duration = Duration::from_secs(2);

pub(crate) struct Connection {
    pub server: String,
    pub namespace: String,
    pub limiter: Option<DefaultDirectRateLimiter>,
    pub retry_after: RetryAfter,
    pub clock: Clock,
    pub request_timeout: Duration,
    pub watch_timeout: Duration,
    oidc_user: Option<OidcUser>,
    client: RwLock<Arc<kube::Client>>,
    /// The credentials of `client`, and their last renewal. The lock is held during a renewal.
    credentials: tokio::sync::Mutex<(Config, Option<Renewal>)>,
    is_renewable: bool,
}

struct Renewal {
    ended: Instant,
    failure: Option<Error>,
}

impl Connection {
    pub fn client(&self) -> Arc<kube::Client> {
        self.client.read().clone()
    }

    /// Runs the exec plugin again, or renews the OIDC token, unless `stale` has been replaced meanwhile. False if there
    /// is nothing new to try.
    pub async fn renew(self: &Arc<Self>, stale: &Arc<kube::Client>) -> Result<bool> {
        if !self.is_renewable {
            return Ok(false);
        }
        let (this, stale) = (self.clone(), stale.clone());
        // Spawned, so that if the renewal outlasts this request, the next request still gets its credentials.
        let renewal = tokio::spawn(async move {
            let (config, renewed) = &mut *this.credentials.lock().await;
            if !Arc::ptr_eq(&this.client(), &stale) {
                return Ok(true);
            }
            if let Some(recent) = renewed.as_ref().filter(|last| last.ended.elapsed() < BETWEEN_RENEWALS) {
                return recent.failure.clone().map_or(Ok(false), Err);
            }
            let built = this.rebuild(config).await;
            *renewed = Some(Renewal { ended: Instant::now(), failure: built.as_ref().err().cloned() });
            *this.client.write() = built?;
            Ok(true)
        });
        renewal.await.map_err(|error| Error::Failed(error.to_string()))?
    }

    async fn rebuild(&self, config: &mut Config) -> Result<Arc<kube::Client>> {
        if let (Some(user), Some(provider)) = (&self.oidc_user, &mut config.auth_info.auth_provider) {
            let token = provider.config.entry(ID_TOKEN.into()).or_default();
            *token = user.renew(token).await?;
        }
        let (config, server) = (config.clone(), self.server.clone());
        blocking(move || build(&config, &server)).await
    }
}

fn build(config: &Config, server: &str) -> Result<Arc<kube::Client>> {
    let authorities = Vec::from_iter(config.root_cert.iter().flatten().cloned().map(CertificateDer::from));
    let host = config.tls_server_name.as_deref().or(config.cluster_url.host()).unwrap_or_default();
    let name = ServerName::try_from(host.trim_matches(['[', ']']));
    let may_be_self_signed = name.is_ok_and(|name| authorities.iter().any(|it| SelfSigned::may_be(it, &name)));
    let client = match may_be_self_signed && config.proxy_url.is_none() && !config.accept_invalid_certs {
        true => with_self_signed(config, authorities),
        false => kube::Client::try_from(config.clone()).map_err(Into::into),
    };
    client
        .map(Arc::new)
        .map_err(|error| Error::Failed(format!("the credentials for {server} are unusable: {}", with_causes(&*error))))
}

/// kube's own client, but for its verifier, which kube lets nobody replace.
fn with_self_signed(
    config: &Config,
    authorities: Vec<CertificateDer<'static>>,
) -> Result<kube::Client, tower::BoxError> {
    let (mut tls, mut roots) = (config.rustls_client_config()?, rustls::RootCertStore::empty());
    roots.add_parsable_certificates(authorities.clone());
    let usual = rustls::client::WebPkiServerVerifier::builder_with_provider(roots.into(), crate::net::crypto().into())
        .build()?;
    tls.dangerous().set_certificate_verifier(Arc::new(SelfSigned { authorities, usual }));
    let mut https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = config.tls_server_name.clone() {
        https = https.with_server_name_resolver(FixedServerNameResolver::new(name.try_into()?));
    }
    let http = hyper_util::client::legacy::Client::builder(hyper_util::rt::TokioExecutor::new())
        .build(https.enable_http1().build());
    let layers = tower::ServiceBuilder::new().layer(config.base_uri_layer()).option_layer(config.auth_layer()?);
    let service = layers.layer(config.extra_headers_layer()?).map_err(tower::BoxError::from).service(http);
    Ok(kube::Client::new(service, &config.default_namespace))
}

/// How to reach a cluster: `kubeconfig` and `context`, then `KUBECONFIG`, then in-cluster, then `~/.kube/config`.
#[derive(Clone, Debug, Args)]
pub struct Access {
    /// Without it: $KUBECONFIG, then the pod's credentials, then ~/.kube/config
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, global = true)]
    pub context: Option<String>,
    /// Where the controller keeps its Lease and ConfigMaps; for `pod`, the pod's. Without it: this pod's, else the
    /// context's
    #[arg(short, long, global = true, value_parser = name)]
    pub namespace: Option<String>,
    /// Requests a second; 0 for no limit
    #[arg(long = "kube-api-qps", global = true, default_value = "1000", value_name = "RATE")]
    #[arg(allow_negative_numbers = true)]
    pub qps: f64,
    /// Requests at once, above that rate
    #[arg(long = "kube-api-burst", global = true, default_value = "1000", value_name = "COUNT")]
    pub burst: u32,
    /// The deadline of each request
    #[arg(long, global = true, default_value = "10s", value_parser = period, value_name = "DURATION")]
    pub request_timeout: Duration,
    /// How long one watch request lasts. Only the two processes have a flag for this.
    #[arg(skip = Duration::from_secs(30))]
    pub watch_timeout: Duration,
    /// Go on to the next choice when `KUBECONFIG` names no file that exists.
    #[arg(skip)]
    pub skip_missing_kubeconfig: bool,
}

impl Default for Access {
    fn default() -> Self {
        default_flags()
    }
}

impl Access {
    /// Reads the configuration and builds a client. Sends no request.
    pub async fn connect(&self) -> Result<Client> {
        let (config, oidc_user) = self.config().await?;
        self.connect_with(config, oidc_user)
    }

    pub(crate) async fn config(&self) -> Result<(Config, Option<OidcUser>)> {
        let mut files: Vec<PathBuf> = match &self.kubeconfig {
            Some(file) => vec![file.clone()],
            None => std::env::split_paths(&std::env::var_os("KUBECONFIG").unwrap_or_default()).collect(),
        };
        files.retain(|file| !file.as_os_str().is_empty());
        // Like kubectl, pass over the missing files of a list.
        if files.iter().any(|file| file.exists()) || self.skip_missing_kubeconfig && self.kubeconfig.is_none() {
            files.retain(|file| file.exists());
        }
        if files.is_empty() {
            if self.context.is_none() && std::env::var_os("KUBERNETES_SERVICE_HOST").is_some() {
                let unusable = |error| Error::Failed(format!("this pod has no credentials: {}", with_causes(&error)));
                return Ok((Config::incluster().map_err(unusable)?, None));
            }
            let home = std::env::home_dir().map(|home| home.join(".kube/config")).filter(|file| file.exists());
            let missing = "no kubeconfig: pass --kubeconfig, set KUBECONFIG, run in a pod, or create ~/.kube/config";
            files.push(home.ok_or_else(|| Error::Failed(missing.into()))?);
        }
        let unusable = |error| Error::Failed(format!("the kubeconfig {files:?} is unusable: {}", with_causes(&error)));
        let read = files.iter().map(|file| Ok((file.clone(), Kubeconfig::read_from(file)?)));
        let read = read.collect::<Result<Vec<_>, _>>().map_err(unusable)?;
        let merged =
            read.iter().try_fold(Kubeconfig::default(), |all, (_, next)| all.merge(next.clone())).map_err(unusable)?;
        let context = self.context.as_ref().or(merged.current_context.as_ref());
        let oidc_user = context.and_then(|context| OidcUser::of(context, &read));
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        Ok((Config::from_custom_kubeconfig(merged, &options).await.map_err(unusable)?, oidc_user))
    }

    pub(crate) fn connect_with(&self, mut config: Config, oidc_user: Option<OidcUser>) -> Result<Client> {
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
        let connection = Connection {
            client: RwLock::new(build(&config, &server)?),
            server,
            namespace: self.namespace.clone().unwrap_or_else(|| config.default_namespace.clone()),
            limiter: limiter(self.qps, self.burst),
            retry_after: RetryAfter::default(),
            clock: Clock::default(),
            request_timeout: self.request_timeout,
            watch_timeout: self.watch_timeout,
            is_renewable: config.auth_info.exec.is_some() || oidc_user.is_some(),
            oidc_user,
            credentials: (config, None).into(),
        };
        Ok(Client { connection: Arc::new(connection), write_deadline: None, is_dry_run: false, saved: None })
    }
}

/// None unless `per_second` is a positive rate.
pub(crate) fn limiter(per_second: f64, burst: u32) -> Option<DefaultDirectRateLimiter> {
    let period = Duration::try_from_secs_f64(per_second.recip()).ok()?;
    let quota = Quota::with_period(period.clamp(Duration::from_nanos(1), Duration::from_secs(86_400)))?;
    Some(RateLimiter::direct(quota.allow_burst(NonZeroU32::new(burst.min(100_000)).unwrap_or(NonZeroU32::MIN))))
}

pub(crate) async fn wait_for_limiter(limiter: &DefaultDirectRateLimiter) {
    while let Err(busy) = limiter.check() {
        tokio::time::sleep(busy.wait_time_from(governor::clock::Clock::now(limiter.clock()))).await;
    }
}

/// The API server asks for 32 s at most. A proxy that asks for a day must not stop reeve for that long.
const LONGEST: Duration = Duration::from_secs(60);

/// Delays every request of the class that got a `Retry-After`, so that no caller has to handle the header.
#[derive(Default)]
pub(crate) struct RetryAfter {
    until: Mutex<HashMap<RequestClass, Instant>>,
}

impl RetryAfter {
    pub fn note(&self, path: &Path, seconds: u64) {
        // An eviction's `Retry-After` concerns one pod's disruption budget. Evictions have their own rate and pauses.
        if path.class().subresource == Some("eviction") {
            return;
        }
        let until = Instant::now() + Duration::from_secs(seconds).min(LONGEST);
        self.until.lock().entry(path.class()).and_modify(|last| *last = until.max(*last)).or_insert(until);
    }

    /// Returns whether there was a wait. Fails after `patience`, so that the caller keeps its own deadline.
    pub async fn wait(&self, path: &Path, patience: Duration) -> Result<bool> {
        let (deadline, mut has_waited) = (Instant::now() + patience, false);
        let until = || self.until.lock().get(&path.class()).copied().filter(|until| *until > Instant::now());
        while let Some(until) = until() {
            sleep_until(until.min(deadline)).await;
            if until > deadline {
                let left = (until - deadline).as_secs() + 1;
                return Err(unsent(path, &format!("lasts {left}s more; a longer --request-timeout waits for that")));
            }
            has_waited = true;
        }
        Ok(has_waited)
    }
}

pub(crate) fn unsent(path: &Path, why: &str) -> Error {
    Error::Api { object: path.to_string(), code: 429, message: format!("its Retry-After {why}") }
}

const SECOND: i64 = 1_000_000_000;

/// The API server's clock, in nanoseconds since the Unix epoch.
#[derive(Default)]
pub(crate) struct Clock {
    offset: AtomicI64,
}

pub(crate) fn local_time() -> i64 {
    Utc::now().timestamp_nanos_opt().unwrap_or(i64::MAX)
}

impl Clock {
    pub fn now(&self) -> i64 {
        local_time().saturating_add(self.offset.load(Relaxed))
    }

    /// `date` only bounds the offset: the header has whole seconds, and was written between `sent` and `received`. The
    /// offset moves as little as possible, so it stays zero while the two clocks agree.
    pub fn observe(&self, date: &str, sent: i64, received: i64) {
        let Ok(Some(date)) = DateTime::parse_from_rfc2822(date).map(|date| date.timestamp_nanos_opt()) else { return };
        self.offset.fetch_min(date.saturating_add(SECOND).saturating_sub(sent), Relaxed);
        self.offset.fetch_max(date.saturating_sub(received), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_offset_moves_only_when_the_clocks_disagree() {
        let (date, noon) = ("Thu, 01 Jan 1970 12:00:00 GMT", 12 * 3600 * SECOND);
        let clock = Clock::default();
        let offset_after = |sent, received| {
            clock.observe(date, noon + sent, noon + received);
            clock.offset.load(Relaxed)
        };
        assert_eq!(offset_after(SECOND / 2, 9 * SECOND), 0);
        assert_eq!(offset_after(360 * SECOND, 360 * SECOND), -359 * SECOND);
        assert_eq!(offset_after(-360 * SECOND, -360 * SECOND), 360 * SECOND);
    }
}
