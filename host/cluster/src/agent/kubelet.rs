//! `--query-kubelet`: the kubelet's own list of its pods.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use clap::{Args, value_parser};
use kube::config::AuthInfo;
use reeve_engine::flags::Switch;

use crate::api::{Access, Client};
use crate::{Error, Result};

#[derive(Args)]
#[command(next_help_heading = "Asking the kubelet")]
pub(crate) struct KubeletQuery {
    /// Ask the kubelet for its pods before the API server. Its certificate is not checked
    #[arg(long, switch = "false")]
    query_kubelet: bool,
    /// The kubelet's address
    #[arg(long, default_value = "0.0.0.0", value_name = "IP")]
    kubelet_address: IpAddr,
    /// Its port
    #[arg(long, default_value_t = 10250, value_name = "PORT")]
    kubelet_port: u16,
    /// A client certificate for it. With neither this nor a token, the API server's credentials are used
    #[arg(long, requires = "client_key", value_name = "FILE")]
    client_cert: Option<String>,
    /// That certificate's key
    #[arg(long, requires = "client_cert", value_name = "FILE")]
    client_key: Option<String>,
    /// A bearer token for it
    #[arg(long)]
    token: Option<String>,
    /// The deadline of a request to it
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u16).range(1..), value_name = "SECONDS")]
    timeout: u16,
}

impl KubeletQuery {
    /// None without `--query-kubelet`.
    pub async fn connect(&self, access: &Access) -> Result<Option<Client>> {
        if !self.query_kubelet {
            return Ok(None);
        }
        let address = SocketAddr::new(self.kubelet_address, self.kubelet_port);
        let url =
            format!("https://{address}").parse().map_err(|error| Error::Invalid(format!("{address}: {error}")))?;
        let mut config = kube::Config::new(url);
        // A kubelet's certificate is self-signed unless the cluster was set up otherwise.
        config.accept_invalid_certs = true;
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        config.auth_info = match (given(&self.client_cert).zip(given(&self.client_key)), given(&self.token)) {
            (None, None) => access.config().await?.auth_info,
            (files, token) => {
                let (client_certificate, client_key) = files.unzip();
                AuthInfo { client_certificate, client_key, token: token.map(Into::into), ..AuthInfo::default() }
            }
        };
        let request_timeout = Duration::from_secs(self.timeout.into());
        Access { request_timeout, ..access.clone() }.connect_with(config).map(Some)
    }
}
