//! The extender's certificates, which may be renewed while it runs.

use std::convert::Infallible;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum_server::tls_rustls::RustlsConfig;
use clap::Args;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use crate::error::{Error, Result};
use crate::metrics::METRICS;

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

/// Of the first certificate in `pem`.
pub(crate) fn expiry(pem: &[u8]) -> Option<SystemTime> {
    let certificate = CertificateDer::from_pem_slice(pem).ok()?;
    Some(x509_parser::parse_x509_certificate(&certificate).ok()?.1.validity().not_after.to_datetime().into())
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
            let end = std::fs::read(file).ok().and_then(|pem| expiry(&pem)?.duration_since(UNIX_EPOCH).ok());
            end.inspect(|end| METRICS.certificate_expiry.with_label_values(&[label]).set(end.as_secs() as i64));
        }
        Ok(Arc::new(config))
    }

    pub(crate) async fn follow(&self, config: &RustlsConfig) -> Infallible {
        loop {
            tokio::time::sleep(RELOAD).await;
            match self.read() {
                Ok(renewed) => config.reload_from_config(renewed),
                Err(error) => tracing::warn!(%error, "the last certificates stay in use"),
            }
        }
    }
}
