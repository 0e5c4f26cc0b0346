//! `--query-kubelet`: the kubelet's own list of its pods.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use kube::config::AuthInfo;

use crate::api::{Access, Client};
use crate::error::{Error, Result};

/// With neither a certificate nor a token, the credentials for the API server are used.
#[derive(Clone)]
pub struct KubeletQuery {
    pub address: SocketAddr,
    /// The certificate's file and the key's.
    pub client_certificate: Option<(PathBuf, PathBuf)>,
    pub token: Option<String>,
    pub timeout: Duration,
}

impl Default for KubeletQuery {
    fn default() -> Self {
        let address = (IpAddr::from(Ipv4Addr::UNSPECIFIED), 10250).into();
        Self { address, client_certificate: None, token: None, timeout: Duration::from_secs(10) }
    }
}

impl std::fmt::Debug for KubeletQuery {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("KubeletQuery").field("address", &self.address).finish_non_exhaustive()
    }
}

impl KubeletQuery {
    pub(crate) async fn connect(&self, access: &Access) -> Result<Client> {
        let url = format!("https://{}", self.address).parse();
        let mut config = kube::Config::new(url.map_err(|error| Error::Invalid(format!("{}: {error}", self.address)))?);
        // A kubelet's certificate is self-signed unless the cluster was set up otherwise.
        config.accept_invalid_certs = true;
        config.auth_info = match (&self.client_certificate, &self.token) {
            (None, None) => access.config().await?.auth_info,
            (files, token) => AuthInfo {
                client_certificate: files.as_ref().map(|(certificate, _)| certificate.display().to_string()),
                client_key: files.as_ref().map(|(_, key)| key.display().to_string()),
                token: token.clone().map(Into::into),
                ..AuthInfo::default()
            },
        };
        Access { request_timeout: self.timeout, ..access.clone() }.connect_with(config)
    }
}
