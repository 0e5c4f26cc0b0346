//! The port on which every replica answers the scheduler. The jobs bring the routes.

pub(crate) mod certificates;
pub(crate) mod cnr_filter;
pub(crate) mod gpu;
pub(crate) mod messages;
pub(crate) mod tls;
pub(crate) mod toleration;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::error::{Error, Result};
use crate::net;
use crate::tasks::all_of;

pub use certificates::Certificates;
pub use tls::Tls;

pub(crate) const DEFAULT_BIND_TIMEOUT: Duration = Duration::from_secs(25);
/// How long a stop waits for calls under way.
pub(crate) const DRAIN: Duration = Duration::from_secs(5);
/// 5,000 full Nodes come to about 75 MiB.
const MAX_BODY: usize = 256 << 20;

#[derive(Clone, Debug)]
pub struct Extender {
    pub listen: SocketAddr,
    /// None: plain HTTP.
    pub tls: Option<Tls>,
    /// Whether it places GPU pods.
    pub gpu_sharing: bool,
    /// Whether it filters by CNR taints. None: if the controller watches CNRs anyway.
    pub cnr_filter: Option<bool>,
    /// How long a bind waits for its turn on a node. Keep it below the scheduler's `httpTimeout`.
    /// A node that has not moved for this long is filtered out.
    pub bind_timeout: Duration,
    /// How many pods a second the leader may evict where `gpu-usage` asks for that. 0: none.
    pub evict_qps: f64,
}

pub(crate) struct Server {
    listener: Mutex<Option<std::net::TcpListener>>,
    tls: Option<(Tls, RustlsConfig)>,
}

impl Extender {
    pub fn new(listen: SocketAddr) -> Self {
        Self {
            listen,
            tls: None,
            gpu_sharing: true,
            cnr_filter: None,
            bind_timeout: DEFAULT_BIND_TIMEOUT,
            evict_qps: 0.0,
        }
    }

    pub(crate) async fn listen(&self) -> Result<Server> {
        let tls = match &self.tls {
            Some(files) => Some((files.clone(), RustlsConfig::from_config(files.read()?))),
            None => None,
        };
        if tls.is_none() && self.gpu_sharing && !self.listen.ip().is_loopback() {
            tracing::warn!(
                "the extender serves plain HTTP on {}: whoever reaches it can bind any GPU pod",
                self.listen
            );
        }
        let listener = net::listen("the scheduler extender", self.listen).await?.into_std();
        let listener = listener.map_err(|error| Error::Setup(format!("cannot listen on {}: {error}", self.listen)))?;
        Ok(Server { listener: Mutex::new(Some(listener)), tls })
    }
}

impl Server {
    pub async fn reload_certificates(&self) -> Infallible {
        all_of(self.tls.iter().map(|(files, config)| files.follow(config))).await
    }

    /// Returns after `stop`, once the calls under way have ended.
    pub async fn serve(&self, routes: Router, stop: &CancellationToken) {
        let Some(listener) = self.listener.lock().take() else { return };
        let routes =
            routes.route("/version", get(async || env!("CARGO_PKG_VERSION"))).layer(DefaultBodyLimit::max(MAX_BODY));
        let (routes, handle) = (routes.into_make_service(), axum_server::Handle::new());
        let serve = async {
            let server = axum_server::from_tcp(listener)?.handle(handle.clone());
            match &self.tls {
                Some((_, config)) => {
                    server
                        .acceptor(RustlsAcceptor::new(config.clone()).acceptor(NoDelayAcceptor::new()))
                        .serve(routes)
                        .await
                }
                None => server.acceptor(NoDelayAcceptor::new()).serve(routes).await,
            }
        };
        let drain = async {
            stop.cancelled().await;
            handle.graceful_shutdown(Some(DRAIN));
        };
        tokio::join!(drain, async {
            serve.await.unwrap_or_else(|error| tracing::error!(%error, "the extender stopped"))
        });
    }
}
