use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::Utc;
use reeve_tests::api::PODS;
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::pod;
use reeve_tests::until;
use serde_json::json;

const SECRETS: &str = "/api/v1/namespaces/default/secrets";
const EXPIRY: &str = r#"extender_certificate_expiry_timestamp_seconds{certificate="server""#;

/// What the kubelet does for a volume of the Secret.
async fn mount(cluster: &Cluster) {
    for (name, content) in cluster.get(SECRETS, "tls").await["data"].as_object().unwrap() {
        cluster.write(name, BASE64_STANDARD.decode(content.as_str().unwrap()).unwrap());
    }
}

#[tokio::test]
async fn the_extender_and_the_scheduler_take_up_renewed_certificates_without_a_restart() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["n"], 1, 8).await;
    let certificates = async |flags: &str| cluster.reeve(&format!("certificates tls 127.0.0.1 -o json {flags}")).await;
    assert_eq!(certificates("--lifetime 20s").await.json()["created"], true);
    assert_eq!(certificates("--lifetime 1s --renew").await.json()["renewed"], false);
    mount(&cluster).await;
    let file = |name: &str| cluster.scratch().join(name).display().to_string();
    let (authority, certificate, key) = (file("ca.crt"), file("tls.crt"), file("tls.key"));
    let tls = format!("--extender-tls-cert {certificate} --extender-tls-key {key} --extender-client-ca {authority}");
    let (controller, _) = cluster.controller(&format!("--extender-listen 127.0.0.1:0 {tls}")).await;
    let extender = json!({
        "urlPrefix": controller.extender().await.url.replace("http:", "https:"), "filterVerb": "filter", "bindVerb": "bind",
        "nodeCacheCapable": true, "enableHTTPS": true,
        "tlsConfig": {"caFile": authority, "certFile": file("client.crt"), "keyFile": file("client.key")},
    });
    let (_scheduler, first_end) = (cluster.scheduler_with(vec![extender]).await, controller.metric(EXPIRY).await);

    assert_eq!(certificates("--renew").await.json()["renewed"], true);
    assert_eq!(certificates("--renew").await.json()["renewed"], false);
    mount(&cluster).await;
    until("the extender has the new one", async || controller.metric(EXPIRY).await > first_end + 364.0 * 86_400.0)
        .await;
    // Only now does the scheduler open its first connection.
    until("the first ones have expired", async || Utc::now().timestamp() as f64 > first_end + 1.0).await;
    cluster.create(PODS, pod("p", 2)).await;
    cluster.bound("p").await;
    let client_end = controller.metric(&EXPIRY.replace("server", "client")).await;
    assert!((client_end - controller.metric(EXPIRY).await).abs() < 2.0, "it is that of the renewed certificate");
}

#[tokio::test]
async fn a_secret_without_its_cas_key_stays_as_it_is() {
    let cluster = Cluster::new().await;
    let certificates = async |flags: &str| cluster.reeve(&format!("certificates tls host {flags}")).await;
    certificates("--renew").await.fails(1, "does not exist");
    certificates("https://other:443").await.fails(2, "with no scheme or port");
    certificates("--lifetime 87601h").await.fails(2, "to 87600h");
    certificates("--lifetime 1h").await.ok();
    let secret = cluster.patch(SECRETS, "tls", json!({"data": {"ca.key": null}})).await;
    assert_eq!(certificates("").await.ok(), "Secret tls exists already");
    assert_eq!(certificates("--renew --lifetime 1h").await.ok(), "Secret tls is not due for renewal");
    certificates("--renew --lifetime 17520h").await.fails(1, "has no ca.key to renew with");
    assert_eq!(cluster.get(SECRETS, "tls").await, secret);
}
