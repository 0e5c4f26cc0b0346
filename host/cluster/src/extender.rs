//! The scheduler extender's HTTP server, which every replica runs. `gpu` and `cnr_filter` supply the routes.

pub(crate) mod certificates;
pub(crate) mod cnr_filter;
pub(crate) mod gpu;
pub(crate) mod messages;
mod wake;

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::map_request;
use axum::routing::get;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use clap::Args;
use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use reeve_engine::flags::{Switch, address};
use tokio_util::sync::CancellationToken;

use crate::{Error, Never, Result, all_of, net};
use certificates::Tls;

pub use certificates::Certificates;

/// How long a stop waits for calls under way.
pub(crate) const DRAIN: Duration = Duration::from_secs(5);
/// 5,000 full Nodes come to about 75 MiB.
const MAX_BODY: usize = 256 << 20;

#[derive(Clone, Args)]
#[command(next_help_heading = "Scheduler extender")]
pub(crate) struct Extender {
    /// Serve the extender here. Off loopback, GPU sharing needs the three files for TLS
    #[arg(long, value_parser = address, value_name = "ADDR")]
    pub extender_listen: Option<SocketAddr>,
    #[command(flatten)]
    tls: Option<Tls>,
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

pub(crate) struct Server {
    listener: Mutex<Option<std::net::TcpListener>>,
    tls: Option<(Tls, RustlsConfig)>,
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
        let config = self.tls.as_ref().map(Tls::read).transpose()?.map(RustlsConfig::from_config);
        let tls = self.tls.clone().zip(config);
        let listener = net::listen("the scheduler extender", address).await?.into_std();
        let listener = listener.map_err(|error| Error::Failed(format!("cannot listen on {address}: {error}")))?;
        Ok(Some(Server { listener: Mutex::new(Some(listener)), tls }))
    }
}

impl Server {
    pub async fn reload_certificates(&self) -> Never {
        all_of(self.tls.iter().map(|(files, config)| files.follow(config))).await
    }

    /// Returns after `stop`, once the calls under way have ended.
    pub async fn serve(&self, routes: Router, stop: &CancellationToken) {
        let Some(listener) = self.listener.lock().take() else { return };
        let routes =
            routes.route("/version", get(async || env!("CARGO_PKG_VERSION"))).layer(DefaultBodyLimit::max(MAX_BODY));
        let (routes, handle) =
            (routes.layer(map_request(certificates::note_client)).into_make_service(), axum_server::Handle::new());
        let serve = async {
            let server = axum_server::from_tcp(listener)?.handle(handle.clone()).acceptor(NoDelayAcceptor::new());
            let Some((_, config)) = &self.tls else { return server.serve(routes).await };
            server.map(|plain| RustlsAcceptor::new(config.clone()).acceptor(plain)).serve(routes).await
        };
        let drain = stop.cancelled().map(|()| handle.graceful_shutdown(Some(DRAIN)));
        tokio::join!(drain, serve.unwrap_or_else(|error| tracing::error!(%error, "the extender stopped")));
    }
}
