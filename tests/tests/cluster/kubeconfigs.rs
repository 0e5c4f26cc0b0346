//! Kubeconfigs that work with kubectl, on the real API server with no proxy of ours in between.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use axum::routing::{get, post};
use axum::{Json, Router};
use axum_server::tls_rustls::RustlsConfig;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use chrono::{SecondsFormat, TimeDelta, Utc};
use rcgen::{CertificateParams, DnType, IsCa, Issuer, KeyPair, SigningKey};
use reeve_tests::api::{Api, NODES, PODS, http_client};
use reeve_tests::awaited::cnrs;
use reeve_tests::cluster::{Cluster, ControlPlane};
use reeve_tests::objects::{node, pod, with};
use reeve_tests::process::{Daemon, Finished, Run, reeve, self_signed};
use reeve_tests::proxy::kubeconfig_for;
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

fn server(api: &Api) -> Value {
    json!({"server": api.url, "certificate-authority": api.folder.join("ca.crt")})
}

fn admin(api: &Api) -> Value {
    json!({"client-certificate": api.folder.join("admin.crt"), "client-key": api.folder.join("admin.key")})
}

fn read(api: &Api, file: &str) -> String {
    std::fs::read_to_string(api.folder.join(file)).unwrap()
}

/// Runs `program` with a kubeconfig of its own, which kubectl may rewrite.
fn run(api: &Api, program: impl AsRef<std::path::Path>, server: &Value, user: &Value) -> Run {
    let file = api.folder.join(format!("kubeconfig-{}", fastrand::u64(..)));
    std::fs::write(&file, kubeconfig_for(server.clone(), user.clone())).unwrap();
    api.run(program).env("KUBECONFIG", file)
}

/// What reeve makes of a kubeconfig with which kubectl gets the pod.
async fn beside_kubectl(api: &Api, server: &Value, user: &Value) -> Finished {
    run(api, "kubectl", server, user).words("get pod p").finish().await.ok();
    run(api, reeve(), server, user).words("pod get p").finish().await
}

async fn one_pod() -> Cluster {
    let cluster = Cluster::new().await;
    cluster.create(PODS, pod("p", 0)).await;
    cluster
}

#[tokio::test]
async fn the_servers_own_certificate_can_be_the_authority() {
    let folder = tempfile::tempdir().unwrap();
    let [(certificate, key), (other, _)] =
        [self_signed(folder.path(), "ours").await, self_signed(folder.path(), "other").await];
    let plane =
        ControlPlane::start(&format!("--tls-sni-cert-key {},{}:localhost", certificate.display(), key.display()));
    let api = plane.api();
    until("pods can be made", async || api.send(reqwest::Method::POST, PODS, &pod("p", 0)).await.0 == 201).await;
    let issued = json!({"server": api.url, "certificate-authority": api.folder.join("server.crt")});
    let trusting = |file| json!({"server": api.url, "certificate-authority": file, "tls-server-name": "localhost"});
    for server in [&issued, &trusting(&certificate)] {
        beside_kubectl(&api, server, &admin(&api)).await.ok();
    }
    let misnamed = with(issued, json!({"tls-server-name": "other.example"}));
    for server in [misnamed, trusting(&other)] {
        run(&api, reeve(), &server, &admin(&api))
            .words("pod get p")
            .finish()
            .await
            .fails(1, "invalid peer certificate");
    }
}

#[tokio::test]
async fn a_server_with_no_scheme_is_an_error() {
    let cluster = Cluster::new().await;
    for server in ["127.0.0.1:1", "localhost", "/api", "ftp://127.0.0.1:1"] {
        let get = run(&cluster, reeve(), &json!({"server": server}), &json!({})).words("pod get p");
        get.finish().await.fails(1, "must start with https://");
    }
}

/// A SOCKS5 proxy that leads to the API server whatever it is asked for, and counts its connections.
async fn socks(listener: TcpListener, target: String, connections: Arc<AtomicUsize>) -> std::io::Result<()> {
    loop {
        let (mut caller, _) = listener.accept().await?;
        let mut message = [0; 512];
        for reply in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            assert!(caller.read(&mut message).await? > 0 && message[0] == 5);
            caller.write_all(reply).await?;
        }
        connections.fetch_add(1, Relaxed);
        let mut server = TcpStream::connect(&target).await?;
        tokio::spawn(async move { tokio::io::copy_bidirectional(&mut caller, &mut server).await });
    }
}

#[tokio::test]
async fn a_socks5_proxy_is_used() {
    let (cluster, listener) = (one_pod().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (mut server, connections) = (server(&cluster), Arc::new(AtomicUsize::new(0)));
    server["proxy-url"] = format!("socks5://{}", listener.local_addr().unwrap()).into();
    // Nothing listens there, so only the proxy leads to the cluster.
    server["server"] = "https://127.0.0.1:1".into();
    tokio::spawn(socks(listener, cluster.url.replace("https://", ""), connections.clone()));
    beside_kubectl(&cluster, &server, &admin(&cluster)).await.ok();
    assert!(connections.load(Relaxed) >= 2);

    server["proxy-url"] = "socks5://user:hunter2@127.0.0.1:1".into();
    let failure = run(&cluster, reeve(), &server, &admin(&cluster)).words("pod get p").finish().await;
    assert!(!failure.err.contains("hunter2"));
    failure.fails(1, "cannot send a password to a SOCKS proxy");
}

/// For a member of `system:masters`, from the cluster's CA. It has no extension.
fn client_certificate(api: &Api, lifetime: TimeDelta) -> (rcgen::Certificate, KeyPair, KeyPair) {
    let subject = |name: &str| {
        let mut parameters = CertificateParams::default();
        parameters.distinguished_name.push(DnType::CommonName, name);
        parameters
    };
    let authority_key = || KeyPair::from_pem(&read(api, "ca.key")).unwrap();
    let (mut user, key) = (subject("user"), KeyPair::generate().unwrap());
    user.distinguished_name.push(DnType::OrganizationName, "system:masters");
    user.not_after = std::time::SystemTime::from(Utc::now() + lifetime).into();
    user.is_ca = IsCa::NoCa;
    (user.signed_by(&key, &Issuer::new(subject("ca"), authority_key())).unwrap(), key, authority_key())
}

/// One value in DER.
fn der(tag: u8, content: &[u8]) -> Vec<u8> {
    let length = match content.len() {
        short @ ..128 => vec![short as u8],
        long @ ..256 => vec![0x81, long as u8],
        long => vec![0x82, (long >> 8) as u8, long as u8],
    };
    [&[tag][..], &length, content].concat()
}

/// The content of the DER value that `bytes` start with.
fn content(bytes: &[u8]) -> &[u8] {
    let header = if bytes[1] < 128 { 2 } else { 2 + usize::from(bytes[1] & 127) };
    let length = if header == 2 { &bytes[1..2] } else { &bytes[2..header] };
    &bytes[header..][..length.iter().fold(0, |length, byte| length << 8 | usize::from(*byte))]
}

#[tokio::test]
async fn a_client_certificate_of_x509_v1_is_accepted() {
    let cluster = one_pod().await;
    // OpenSSL no longer makes these. Version 1 is the same certificate without its first field, the version.
    let (certificate, key, authority) = client_certificate(&cluster, TimeDelta::hours(1));
    let signed = der(0x30, &content(content(certificate.der()))[5..]);
    let ecdsa_with_sha256 = der(0x30, &der(6, &[0x2a, 0x86, 0x48, 0xce, 0x3d, 4, 3, 2]));
    let signature = der(3, &[vec![0], authority.sign(&signed).unwrap()].concat());
    let file = cluster.write("v1.der", der(0x30, &[signed, ecdsa_with_sha256, signature].concat()));
    let text = Run::new("openssl").words("x509 -inform der -text -in").arg(file).finish().await.ok();
    assert_has(&text, "Version: 1 ");
    let certificate = cluster.write("v1.crt", &text[text.find("-----BEGIN").unwrap()..]);
    let mut user =
        json!({"client-certificate": certificate, "client-key": cluster.write("v1.key", key.serialize_pem())});
    beside_kubectl(&cluster, &server(&cluster), &user).await.ok();

    user["client-key"] = json!(cluster.folder.join("admin.key"));
    let mismatched = run(&cluster, reeve(), &server(&cluster), &user).words("pod get p");
    mismatched.finish().await.fails(1, "received fatal alert: ");
}

/// A controller whose exec plugin answers with the file `credential`.
async fn with_a_plugin(cluster: &Cluster) -> Daemon {
    let script = format!("cat {}/credential", cluster.scratch().display());
    let plugin = json!({
        "apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script], "interactiveMode": "Never",
    });
    let controller = run(cluster, reeve(), &server(cluster), &json!({"exec": plugin}));
    controller.words("controller --listen 127.0.0.1:0 --leader-elect=false --watch-timeout 1s").start().ready().await
}

fn hand_out(cluster: &Cluster, status: Value) {
    let credential =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
    cluster.write("credential", credential.to_string());
}

#[tokio::test]
async fn an_exec_plugin_is_run_again_when_the_server_stops_accepting_its_token() {
    let cluster = Cluster::new().await;
    let kubectl = async |arguments: &str| cluster.run("kubectl").words(arguments).finish().await.ok();
    let new_token = async || {
        kubectl("create serviceaccount plugin").await;
        kubectl("create token plugin").await
    };
    kubectl("create clusterrolebinding plugin --clusterrole cluster-admin --serviceaccount default:plugin").await;
    hand_out(&cluster, json!({"token": new_token().await}));
    let controller = with_a_plugin(&cluster).await;
    kubectl("delete serviceaccount plugin").await;
    controller.logs("answered 401").await;

    // The plugin fails for a while, too.
    std::fs::remove_file(cluster.scratch().join("credential")).unwrap();
    controller.logs("are unusable").await;
    hand_out(&cluster, json!({"token": new_token().await}));
    cluster.create(NODES, node("n")).await;
    cnrs(&cluster, 1).await;
}

#[tokio::test]
async fn an_exec_plugins_certificate_is_renewed_when_it_expires() {
    for states_its_end in [true, false] {
        let cluster = Cluster::new().await;
        let hand_out = |lifetime| {
            let (end, (certificate, key, _)) = (Utc::now() + lifetime, client_certificate(&cluster, lifetime));
            let stated =
                states_its_end.then(|| (end - TimeDelta::seconds(1)).to_rfc3339_opts(SecondsFormat::Secs, true));
            let (certificate, key) = (certificate.pem(), key.serialize_pem());
            hand_out(
                &cluster,
                json!({"clientCertificateData": certificate, "clientKeyData": key, "expirationTimestamp": stated}),
            );
            end
        };
        let end = hand_out(TimeDelta::seconds(10));
        let ready = with_a_plugin(&cluster);
        let renew = async {
            until("it is about to expire", async || Utc::now() > end - TimeDelta::seconds(3)).await;
            hand_out(TimeDelta::hours(1));
        };
        let (_controller, ()) = tokio::join!(ready, renew);
        until("the first certificate has expired", async || Utc::now() > end + TimeDelta::seconds(2)).await;
        cluster.create(NODES, node("n")).await;
        cnrs(&cluster, 1).await;
    }
}

/// An OIDC provider for a public client. Its refresh tokens are `r0`, `r1` and so on, and each works once.
struct Provider {
    url: String,
    folder: tempfile::TempDir,
    key: KeyPair,
}

impl Provider {
    async fn start() -> Arc<Self> {
        drop(http_client());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let provider = Arc::new(Self { url, folder: tempfile::tempdir().unwrap(), key });
        let tls = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        std::fs::write(provider.authority(), tls.cert.pem()).unwrap();
        let tls = RustlsConfig::from_pem(tls.cert.pem().into(), tls.signing_key.serialize_pem().into()).await.unwrap();

        let (url, point) = (&provider.url, provider.key.public_key_raw());
        let discovery =
            json!({"issuer": url, "jwks_uri": format!("{url}/keys"), "token_endpoint": format!("{url}/token")});
        let [x, y] = [&point[1..33], &point[33..]].map(|coordinate| BASE64_URL_SAFE_NO_PAD.encode(coordinate));
        let keys = json!({"keys": [{"kty": "EC", "crv": "P-256", "x": x, "y": y}]});
        let (id_token, spent) = (provider.token(3600), Arc::new(AtomicUsize::new(0)));
        let refresh = async move |form: String| {
            let is_next = |number| form.split('&').any(|field| field == format!("refresh_token=r{number}"));
            let may_refresh = |number| (form.contains("client_id=cli") && is_next(number)).then_some(number + 1);
            let number =
                spent.fetch_update(Relaxed, Relaxed, may_refresh).or(Err(axum::http::StatusCode::BAD_REQUEST))?;
            let tokens =
                json!({"access_token": "unused", "id_token": id_token, "refresh_token": format!("r{}", number + 1)});
            Ok::<_, axum::http::StatusCode>(Json(tokens))
        };
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(Json(discovery)))
            .route("/keys", get(Json(keys)))
            .route("/token", post(refresh));
        let server = axum_server::from_tcp_rustls(listener.into_std().unwrap(), tls).unwrap();
        tokio::spawn(server.serve(routes.into_make_service()));
        provider
    }

    fn authority(&self) -> std::path::PathBuf {
        self.folder.path().join("ca.crt")
    }

    fn token(&self, lifetime: i64) -> String {
        let claims = json!({"iss": self.url, "aud": "cli", "sub": "user", "groups": ["system:masters"], "exp": Utc::now().timestamp() + lifetime});
        let signed =
            [json!({"alg": "ES256"}), claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        // From DER's two integers to 32 bytes each.
        let signature = self.key.sign(signed.as_bytes()).unwrap();
        let r = content(content(&signature));
        let s = content(&content(&signature)[2 + r.len()..]);
        let fixed = [r, s].map(|number| [&[0; 32], number].concat()[number.len()..].to_vec()).concat();
        format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(fixed))
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_expired_oidc_token_is_renewed_and_saved_so_that_kubectl_stays_logged_in() {
    let provider = Provider::start().await;
    let plane = ControlPlane::start(&format!(
        "--oidc-issuer-url {} --oidc-ca-file {} --oidc-client-id cli --oidc-groups-claim groups --oidc-signing-algs ES256",
        provider.url,
        provider.authority().display()
    ));
    let api = &plane.api();
    api.create(PODS, pod("p", 0)).await;
    let config = json!({
        "idp-issuer-url": provider.url, "idp-certificate-authority": provider.authority(), "client-id": "cli",
        "id-token": provider.token(-3600), "refresh-token": "r0",
    });
    let file = api.folder.join("oidc");
    std::fs::write(&file, kubeconfig_for(server(api), json!({"auth-provider": {"name": "oidc", "config": config}})))
        .unwrap();
    let files = format!("{}:{}", file.display(), api.folder.join("kubeconfig").display());
    let kubectl = |words: &str| api.run("kubectl").env("KUBECONFIG", &files).words(words).finish();
    let get = || {
        api.run(reeve())
            .env("KUBECONFIG", &files)
            .env("SSL_CERT_FILE", provider.authority())
            .words("pod get p")
            .finish()
    };
    let user = kubectl("config view --minify -o jsonpath={.users[0].name}").await.ok();
    let set = |argument: String| kubectl(&format!("config set-credentials {user} --auth-provider-arg {argument}"));
    let expire = || set(format!("id-token={}", provider.token(-3600)));
    until("kubectl is let in", async || kubectl("get pod p").await.code == 0).await;

    expire().await.ok();
    let before = kubectl("config view --raw -o json").await.json();
    futures::future::join_all([get(), get(), get()]).await.into_iter().for_each(|finished| drop(finished.ok()));
    let after = kubectl("config view --raw -o json").await.json();
    assert_eq!([&before["clusters"], &before["contexts"]], [&after["clusters"], &after["contexts"]]);
    expire().await.ok();
    kubectl("get pod p").await.ok();

    expire().await.ok();
    let without_the_variable = api.run(reeve()).env("KUBECONFIG", &files).words("pod get p");
    without_the_variable.finish().await.ok();
    expire().await.ok();
    set("refresh-token=revoked".into()).await.ok();
    get().await.fails(1, "cannot renew the OIDC token");
}
