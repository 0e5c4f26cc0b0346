//! Where a registry's login may go.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{ACCEPT, AUTHORIZATION, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Redirect};
use axum_server::tls_rustls::RustlsConfig;
use parking_lot::Mutex;
use reeve_tests::cluster::Cluster;
use reeve_tests::process::{self_signed, unruly};
use tokio::net::TcpListener;

use crate::registry::{CNCF, Registry};

/// Another host, with no TLS. It redirects within itself, then serves the registry's content, and notes each request
/// that has credentials. Under `/challenge` it asks for a login.
async fn other_host(registry: &Registry<'_>) -> (String, Arc<Mutex<Vec<String>>>) {
    let (listener, leaks) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(Mutex::new(Vec::new())));
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (behind, http, noted, own) =
        (registry.address.clone(), registry.cluster.http.clone(), leaks.clone(), url.clone());
    let handle = async move |request: Request| {
        let path = request.uri().path();
        noted.lock().extend(request.headers().get(AUTHORIZATION).map(|_| path.to_owned()));
        if path.starts_with("/challenge") {
            return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, format!("Bearer realm=\"{own}/token\""))])
                .into_response();
        }
        let Some(path) = path.strip_prefix("/second") else {
            return Redirect::temporary(&format!("/second{path}")).into_response();
        };
        let forward = http.get(format!("https://{behind}{path}")).header(ACCEPT, &request.headers()[ACCEPT]);
        let reply = forward.basic_auth("reeve", Some("secret")).send().await.unwrap();
        (reply.status(), reply.bytes().await.unwrap()).into_response()
    };
    tokio::spawn(axum::serve(listener, Router::new().fallback(handle)).into_future());
    (url, leaks)
}

/// Applies the module through a front with a self-signed certificate, which answers every request by `answer`.
async fn apply_through(registry: &Registry<'_>, answer: Router) -> reeve_tests::process::Finished {
    let (cluster, listener) = (registry.cluster, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let address = listener.local_addr().unwrap();
    let (certificate, key) = self_signed(cluster.scratch(), "front").await;
    let tls = RustlsConfig::from_pem_file(&certificate, key).await;
    let server = axum_server::from_tcp_rustls(listener.into_std().unwrap(), tls.unwrap()).unwrap();
    tokio::spawn(server.serve(answer.into_make_service()));
    let secret = format!("login-{}", address.port());
    registry.pull_secret(&secret, &[(address.to_string(), "secret")]).await;
    let access = format!("--pull-secret {secret} --ca-file {}", certificate.display());
    cluster.reeve(&format!("policy apply oci://{address}/policy:1 --kind taints {access}")).await
}

#[tokio::test]
async fn a_login_goes_only_to_the_registry_and_to_its_own_token_service_over_tls() {
    let cluster = Cluster::new().await;
    let registry = Registry::start(&cluster).await;
    registry.push("1", CNCF, unruly()).await;
    let (_controller, _) = cluster.controller("").await;
    let (other, leaks) = other_host(&registry).await;
    let redirecting = |to: String| {
        Router::new()
            .fallback(async move |request: Request| Redirect::temporary(&format!("{to}{}", request.uri().path())))
    };

    apply_through(&registry, redirecting(other.clone())).await.ok();
    apply_through(&registry, redirecting(format!("{other}/challenge"))).await.fails(1, "401");
    let challenge = (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, format!("Bearer realm=\"{other}/token\""))]);
    apply_through(&registry, Router::new().fallback(challenge)).await.fails(1, "no token service with TLS");
    assert_eq!(*leaks.lock(), [""; 0]);
}
