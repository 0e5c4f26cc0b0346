//! The extender's certificates: issuing them from a private CA where a cluster has no issuer, and reloading them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::extract::Request;
use axum_server::tls::TlsInfo;
use axum_server::tls_rustls::RustlsConfig;
use clap::Args;
use k8s_openapi::api::core::v1::Secret;
use rcgen::{BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair};
use reeve_engine::flags::name;
use reeve_engine::syntax;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use serde_json::json;

use crate::api::{Client, SECRETS, Write, named};
use crate::{Error, METRICS, Never, Result, fail};

const YEAR: Duration = Duration::from_secs(365 * 86_400);
/// A machine whose clock is behind must accept a new certificate too.
const BACKDATED: Duration = Duration::from_secs(3600);

type Files = BTreeMap<String, String>;

/// The Secret with the CA, the extender's certificate and the scheduler's.
#[derive(Args)]
pub struct Certificates {
    /// The Secret's name
    #[arg(value_parser = name)]
    pub secret: String,
    /// The names or addresses by which the scheduler reaches the extender
    #[arg(required = true, value_parser = host)]
    hosts: Vec<String>,
    /// How long the two certificates last. Their CA lasts ten years
    #[arg(long, env = "REEVE_CERTIFICATE_LIFETIME", default_value = "8760h", value_parser = lifetime, value_name = "DURATION")]
    lifetime: Duration,
    /// Instead, replace those of an existing Secret if less than a third of --lifetime is left
    #[arg(long)]
    pub renew: bool,
}

fn host(text: &str) -> Result<String, String> {
    let is_name = syntax::is_subdomain(&text.trim_start_matches("*.").to_lowercase());
    let is_host = is_name || text.parse::<IpAddr>().is_ok();
    is_host.then(|| text.into()).ok_or_else(|| "expected one DNS name or IP address, with no scheme or port".into())
}

fn lifetime(text: &str) -> Result<Duration, String> {
    let fits = |lifetime: &Duration| (1..=87_600 * 3600).contains(&lifetime.as_secs());
    Some(syntax::duration(text)?).filter(fits).ok_or_else(|| "expected from 1s to 87600h".into())
}

impl Certificates {
    /// Returns whether the Secret has changed, and a phrase that says so.
    pub async fn run(&self, client: &Client) -> Result<(bool, &'static str)> {
        Ok(match self.renew {
            true if self.renew(client).await? => (true, "is renewed"),
            true => (false, "is not due for renewal"),
            false if self.create(client).await? => (true, "is created"),
            false => (false, "exists already"),
        })
    }

    /// False if the Secret exists already, in which case it stays as it is.
    async fn create(&self, client: &Client) -> Result<bool> {
        let files = self.with_a_new_authority().map_err(|error| self.unissued(&error))?;
        let secrets = SECRETS.within(client.namespace());
        let secret = Secret { metadata: named(&self.secret), string_data: Some(files), ..Secret::default() };
        let attempt = || async {
            match client.write(Write::Create, &secrets, &secret).await {
                Err(Error::Conflict { .. }) => Ok(false),
                created => created.map(|_| true),
            }
        };
        client.retry(attempt).await
    }

    /// Replaces both certificates if less than a third of the lifetime is left, and returns whether it did. The CA
    /// stays, because kube-scheduler reads the CA only at startup.
    async fn renew(&self, client: &Client) -> Result<bool> {
        let path = SECRETS.within(client.namespace()).named(&self.secret);
        let attempt = || async {
            let secret: Secret = client.read(&path).await?.decode()?;
            let file = |name: &str| str::from_utf8(&secret.data.as_ref()?.get(name)?.0).ok();
            let soon = SystemTime::now() + self.lifetime / 3;
            let lasts = |name| file(name).and_then(|pem| expiry(pem.as_bytes())).is_some_and(|end| end > soon);
            let replace = "delete it, make it again, and restart the scheduler";
            if !lasts("ca.crt") {
                fail!("the CA in {path} is missing or about to expire; {replace}");
            }
            if lasts("tls.crt") && lasts("client.crt") {
                return Ok(false);
            }
            let key = file("ca.key").and_then(|pem| KeyPair::from_pem(pem).ok());
            let key = key.ok_or_else(|| Error::Failed(format!("{path} has no ca.key to renew with; {replace}")))?;
            let files = self.signed_by(key).map_err(|error| self.unissued(&error))?;
            let patch = json!({"metadata": {"resourceVersion": secret.metadata.resource_version}, "stringData": files});
            client.write(Write::Merge, &path, &patch).await.map(|_| true)
        };
        client.retry(attempt).await
    }

    fn with_a_new_authority(&self) -> Result<Files, rcgen::Error> {
        let key = KeyPair::generate()?;
        let own = [("ca.crt".into(), authority()?.self_signed(&key)?.pem()), ("ca.key".into(), key.serialize_pem())];
        Ok(self.signed_by(key)?.into_iter().chain(own).collect())
    }

    fn signed_by(&self, authority_key: KeyPair) -> Result<Files, rcgen::Error> {
        let (issuer, mut files) = (Issuer::new(authority()?, authority_key), Files::new());
        for (file, name, hosts, purpose) in [
            ("tls", "reeve-extender", &self.hosts[..], ExtendedKeyUsagePurpose::ServerAuth),
            ("client", "kube-scheduler", &[], ExtendedKeyUsagePurpose::ClientAuth),
        ] {
            let (mut leaf, key) = (subject(name, hosts, self.lifetime)?, KeyPair::generate()?);
            leaf.extended_key_usages = vec![purpose];
            files.insert(format!("{file}.crt"), leaf.signed_by(&key, &issuer)?.pem());
            files.insert(format!("{file}.key"), key.serialize_pem());
        }
        Ok(files)
    }

    fn unissued(&self, error: &rcgen::Error) -> Error {
        Error::Invalid(format!("cannot make a certificate for {:?}: {error}", self.hosts))
    }
}

fn authority() -> Result<CertificateParams, rcgen::Error> {
    let mut authority = subject("reeve-extender-ca", &[], YEAR * 10)?;
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    Ok(authority)
}

fn subject(name: &str, hosts: &[String], lifetime: Duration) -> Result<CertificateParams, rcgen::Error> {
    let (mut parameters, now) = (CertificateParams::new(hosts)?, SystemTime::now());
    parameters.distinguished_name.push(DnType::CommonName, name);
    (parameters.not_before, parameters.not_after) = ((now - BACKDATED).into(), (now + lifetime).into());
    Ok(parameters)
}

const RELOAD: Duration = Duration::from_secs(10);

/// Only a client whose certificate comes from `client_ca` is served.
#[derive(Clone, Args)]
#[group(requires_all = ["extender_listen", "certificate", "key", "client_ca"])]
pub(crate) struct Tls {
    /// The extender's certificate, in PEM. The three files are read again every 10 s
    #[arg(long = "extender-tls-cert", required = false, value_name = "FILE")]
    certificate: PathBuf,
    /// Its key
    #[arg(long = "extender-tls-key", required = false, value_name = "FILE")]
    key: PathBuf,
    /// The CA of the scheduler's client certificate
    #[arg(long = "extender-client-ca", required = false, value_name = "FILE")]
    client_ca: PathBuf,
}

fn unusable<E: Display>(file: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::Failed(format!("the extender cannot use {}: {cause}", file.display()))
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let read: Result<Vec<_>, _> = CertificateDer::pem_file_iter(file).map_err(unusable(file))?.collect();
    let read = read.map_err(unusable(file))?;
    if read.is_empty() { Err(unusable(file)("it holds no certificate in PEM")) } else { Ok(read) }
}

/// When the first certificate in `pem` expires.
pub(crate) fn expiry(pem: &[u8]) -> Option<SystemTime> {
    expiry_of(&CertificateDer::from_pem_slice(pem).ok()?)
}

fn expiry_of(certificate: &[u8]) -> Option<SystemTime> {
    Some(x509_parser::parse_x509_certificate(certificate).ok()?.1.validity().not_after.to_datetime().into())
}

/// Notes when the caller's certificate expires. A scheduler may hold a copy that nothing renews.
pub(super) async fn note_client(request: Request) -> Request {
    let certificate = request.extensions().get::<Arc<TlsInfo>>().and_then(|tls| tls.peer_certificates.first());
    report_expiry("client", certificate.and_then(|certificate| expiry_of(certificate)));
    request
}

fn report_expiry(certificate: &str, end: Option<SystemTime>) {
    if let Some(end) = end.and_then(|end| end.duration_since(UNIX_EPOCH).ok()) {
        METRICS.certificate_expiry.with_label_values(&[certificate]).set(end.as_secs() as i64);
    }
}

impl Tls {
    pub(crate) fn read(&self) -> Result<Arc<ServerConfig>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates(&self.client_ca)?);
        let crypto = Arc::new(crate::net::crypto());
        let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), crypto.clone());
        let clients = clients.build().map_err(unusable(&self.client_ca))?;
        let key = PrivateKeyDer::from_pem_file(&self.key).map_err(unusable(&self.key))?;
        let config = ServerConfig::builder_with_provider(crypto).with_safe_default_protocol_versions();
        let config = config.map_err(unusable(&self.certificate))?.with_client_cert_verifier(clients);
        let config = config.with_single_cert(certificates(&self.certificate)?, key).map_err(unusable(&self.key))?;
        for (label, file) in [("server", &self.certificate), ("client-ca", &self.client_ca)] {
            report_expiry(label, std::fs::read(file).ok().and_then(|pem| expiry(&pem)));
        }
        Ok(Arc::new(config))
    }

    pub(crate) async fn follow(&self, config: &RustlsConfig) -> Never {
        loop {
            tokio::time::sleep(RELOAD).await;
            match self.read() {
                Ok(renewed) => config.reload_from_config(renewed),
                Err(error) => tracing::warn!(%error, "the last certificates stay in use"),
            }
        }
    }
}
