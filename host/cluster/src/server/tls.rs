//! A server's certificates: reading them, reloading them, and reporting when they expire.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::extract::Request;
use axum_server::tls::TlsInfo;
use axum_server::tls_rustls::RustlsConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use crate::{Error, METRICS, Never, Result};

const RELOAD: Duration = Duration::from_secs(10);

pub(crate) struct Tls {
    /// The certificate's label in the metric of expiry.
    pub label: &'static str,
    pub certificate: PathBuf,
    pub key: PathBuf,
    /// If set, only a client whose certificate comes from this CA is served.
    pub client_ca: Option<PathBuf>,
}

fn unusable<E: Display>(file: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::Failed(format!("cannot use {}: {cause}", file.display()))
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
        let (crypto, mut clients) = (Arc::new(crate::net::crypto()), WebPkiClientVerifier::no_client_auth());
        if let Some(file) = &self.client_ca {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(file)?);
            clients = WebPkiClientVerifier::builder_with_provider(roots.into(), crypto.clone())
                .build()
                .map_err(unusable(file))?;
        }
        let key = PrivateKeyDer::from_pem_file(&self.key).map_err(unusable(&self.key))?;
        let config = ServerConfig::builder_with_provider(crypto).with_safe_default_protocol_versions();
        let config = config.map_err(unusable(&self.certificate))?.with_client_cert_verifier(clients);
        let config = config.with_single_cert(certificates(&self.certificate)?, key).map_err(unusable(&self.key))?;
        for (label, file) in
            [(self.label, &self.certificate)].into_iter().chain(self.client_ca.iter().map(|ca| ("client-ca", ca)))
        {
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
