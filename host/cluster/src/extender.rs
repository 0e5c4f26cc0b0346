//! The scheduler extender, which every replica serves. `gpu` and `cnr_filter` supply the routes.

pub(crate) mod certificates;
pub(crate) mod cnr_filter;
pub(crate) mod gpu;
pub(crate) mod messages;
mod wake;

use std::net::SocketAddr;
use std::path::PathBuf;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use clap::Args;
use reeve_engine::flags::{Switch, address};

use crate::server::{Server, Tls};
use crate::{Error, Result};

pub use certificates::Certificates;

/// 5,000 full Nodes come to about 75 MiB.
const MAX_BODY: usize = 256 << 20;

#[derive(Clone, Args)]
#[command(next_help_heading = "Scheduler extender")]
pub(crate) struct Extender {
    /// Serve the extender here. Off loopback, GPU sharing needs the three files for TLS
    #[arg(long, value_parser = address, value_name = "ADDR")]
    pub extender_listen: Option<SocketAddr>,
    #[command(flatten)]
    tls: Option<TlsFlags>,
    /// Serve binds in plain HTTP off loopback too. Whoever reaches the address can then bind any GPU pod
    #[arg(long = "extender-plain-http", switch = "false")]
    plain_http: bool,
    /// Place GPU pods there, under /gpushare-scheduler
    #[arg(long = "extender-gpu-sharing", switch = "true")]
    pub gpu_sharing: bool,
    /// Filter by CNR taints there, under /cnr-scheduler. By default it does if it keeps CNRs or taints them
    #[arg(long = "extender-cnr-filter", switch = "true", default_value = None, requires = "extender_listen")]
    #[arg(env = "REEVE_CNR_FILTER", hide_env_values = true)]
    pub cnr_filter: Option<bool>,
}

/// Only a client whose certificate comes from `client_ca` is served.
#[derive(Clone, Args)]
#[group(requires_all = ["extender_listen", "certificate", "key", "client_ca"])]
struct TlsFlags {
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

impl Extender {
    pub fn check(&self) -> Result<()> {
        let serves_anyone = self.gpu_sharing && self.tls.is_none() && !self.plain_http;
        match self.extender_listen.filter(|address| serves_anyone && !address.ip().is_loopback()) {
            Some(address) => Err(Error::Invalid(format!(
                "in plain HTTP, whoever reaches {address} could bind any GPU pod; give --extender-tls-cert, \
                 --extender-tls-key and --extender-client-ca, listen on loopback, or pass --extender-plain-http"
            ))),
            None => Ok(()),
        }
    }

    /// None without `--extender-listen`.
    pub async fn listen(&self) -> Result<Option<Server>> {
        let Some(address) = self.extender_listen else { return Ok(None) };
        let tls = |TlsFlags { certificate, key, client_ca }| Tls {
            label: "server",
            certificate,
            key,
            client_ca: Some(client_ca),
        };
        Server::listen("the scheduler extender", address, self.tls.clone().map(tls)).await.map(Some)
    }
}

/// Adds what the extender serves whichever of its parts are on.
pub(crate) fn with_common_routes(routes: Router) -> Router {
    routes.route("/version", get(async || env!("CARGO_PKG_VERSION"))).layer(DefaultBodyLimit::max(MAX_BODY))
}
