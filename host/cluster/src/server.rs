//! The HTTP server of the extender and of the webhook.

mod tls;

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::middleware::map_request;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Error, Never, Result, all_of, net};

pub(crate) use tls::{Tls, expiry};

/// How long a stop waits for calls under way.
pub(crate) const DRAIN: Duration = Duration::from_secs(5);

pub(crate) struct Server {
    what: &'static str,
    listener: Mutex<Option<std::net::TcpListener>>,
    tls: Option<(Tls, RustlsConfig)>,
}

impl Server {
    pub async fn listen(what: &'static str, address: SocketAddr, tls: Option<Tls>) -> Result<Self> {
        let config = tls.as_ref().map(Tls::read).transpose()?.map(RustlsConfig::from_config);
        let listener = net::listen(what, address).await?.into_std();
        let listener = listener.map_err(|error| Error::Failed(format!("cannot listen on {address}: {error}")))?;
        Ok(Self { what, listener: Mutex::new(Some(listener)), tls: tls.zip(config) })
    }

    pub async fn reload_certificates(&self) -> Never {
        all_of(self.tls.iter().map(|(files, config)| files.follow(config))).await
    }

    /// Returns after `stop`, once the calls under way have ended.
    pub async fn serve(&self, routes: Router, stop: &CancellationToken) {
        let Some(listener) = self.listener.lock().take() else { return };
        let (routes, handle) =
            (routes.layer(map_request(tls::note_client)).into_make_service(), axum_server::Handle::new());
        let serve = async {
            let server = axum_server::from_tcp(listener)?.handle(handle.clone()).acceptor(NoDelayAcceptor::new());
            let Some((_, config)) = &self.tls else { return server.serve(routes).await };
            server.map(|plain| RustlsAcceptor::new(config.clone()).acceptor(plain)).serve(routes).await
        };
        let drain = stop.cancelled().map(|()| handle.graceful_shutdown(Some(DRAIN)));
        tokio::join!(drain, serve.unwrap_or_else(|error| tracing::error!(%error, "{} stopped", self.what)));
    }
}
