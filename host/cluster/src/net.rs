//! Listening sockets, and the TLS provider of every server and client.

mod self_signed;

use std::net::SocketAddr;
use std::sync::Arc;

use rustls::crypto::{CryptoProvider, KeyProvider};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};
use tokio::net::TcpListener;

use crate::{Error, Result};

pub(crate) use self_signed::SelfSigned;

pub(crate) async fn listen(what: &str, address: SocketAddr) -> Result<TcpListener> {
    let listener = TcpListener::bind(address).await;
    let listener =
        listener.map_err(|error| Error::Failed(format!("cannot listen on {address}: {error}; choose another")))?;
    tracing::info!(address = %listener.local_addr().unwrap_or(address), "serving {what}");
    Ok(listener)
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly and needs no CMake")]
pub(crate) fn crypto() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Installs the process-wide TLS provider, which clients use.
pub(crate) fn install_crypto() {
    // Installing fails only if the program has chosen a provider already.
    let _ = CryptoProvider { key_provider: &ClientKeys, ..crypto() }.install_default();
}

/// Loads private keys that hide their public key, so that rustls skips comparing it with the client's certificate.
/// For that comparison rustls parses the certificate, and it cannot parse X.509 v1, which the API server accepts.
#[derive(Debug)]
struct ClientKeys;

#[derive(Debug)]
struct ClientKey(Arc<dyn SigningKey>);

impl KeyProvider for ClientKeys {
    fn load_private_key(&self, key: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, rustls::Error> {
        Ok(Arc::new(ClientKey(crypto().key_provider.load_private_key(key)?)))
    }
}

impl SigningKey for ClientKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        self.0.choose_scheme(offered)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.0.algorithm()
    }
}
