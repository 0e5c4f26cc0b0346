//! Installing the chart on the cluster of `scripts/real-node`.

use std::path::Path;

use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

use crate::api::{Api, CNRS};
use crate::kubelet::NODE;
use crate::objects::name;
use crate::process::{Run, built, reeve};
use crate::{driver, source};

pub const OURS: &str = "/api/v1/namespaces/reeve-system/pods";
const EXTENDER_IP: &str = "10.96.0.50";
const IMPORT: &str = "ctr -n k8s.io images import -";

pub async fn shell(script: &str) -> String {
    Run::new("bash").words("-euo pipefail -c").arg(script).within(&source("")).finish().await.ok()
}

pub async fn import_reeve(binary: &Path, tag: &str) {
    shell(&format!("scripts/image {} local/reeve:{tag} | {IMPORT}", binary.display())).await;
}

pub async fn import_images() {
    import_reeve(&reeve(), "test").await;
    shell(&format!(
        "mkdir -p /run/image/bin; cp $(which kube-scheduler) /run/image/bin
         for library in $(ldd /bin/sh | grep -o '/[^ ]*'); do install -D $library /run/image$library; done
         scripts/pack-image /run/image local/kube-scheduler:test '{{\"Env\": [\"PATH=/bin\"]}}' | {IMPORT}"
    ))
    .await;
    std::fs::create_dir("/run/nvml").unwrap();
    std::fs::copy(built("libnvml_stand_in.so"), "/run/nvml/libnvidia-ml.so.1").unwrap();
    std::fs::write("/run/nvml/script", "gpu 0 8192\ngpu 1 16384\n").unwrap();
    driver::install(Path::new("/run/nvml/script")).await;
}

/// This cluster has no kube-proxy, so this leads the extender's Service to a ready pod behind it.
pub async fn route_service(api: Api) {
    shell(&format!("ip addr add {EXTENDER_IP}/32 dev node0")).await;
    tokio::join!(route(&api, 39999, "extender"), route(&api, 443, "webhook"));
}

async fn route(api: &Api, port: u16, name: &str) {
    let listener = TcpListener::bind((EXTENDER_IP, port)).await.unwrap();
    let slices = "/apis/discovery.k8s.io/v1/endpointslices?labelSelector=kubernetes.io/service-name=reeve-extender";
    while let Ok((mut caller, _)) = listener.accept().await {
        let slice = api.list(slices).await.remove(0);
        let named = |list: &str| slice[list].as_array().cloned().unwrap_or_default().into_iter();
        let Some(ready) = named("endpoints").find(|it| it["conditions"]["ready"] == true) else { continue };
        let port = named("ports").find(|port| port["name"] == name).unwrap()["port"].take();
        let address = format!("{}:{port}", ready["addresses"][0].as_str().unwrap());
        tokio::spawn(async move {
            tokio::io::copy_bidirectional(&mut caller, &mut TcpStream::connect(address).await?).await
        });
    }
}

pub fn helm(api: &Api, arguments: &str) -> Run {
    let helm =
        api.run("helm").within(&source("")).env("HELM_CACHE_HOME", "/run/helm").env("HELM_CONFIG_HOME", "/run/helm");
    helm.words(arguments).words("--namespace reeve-system")
}

pub async fn kubectl(api: &Api, arguments: &str) -> String {
    api.run("kubectl").words(arguments).finish().await.ok()
}

pub async fn containers(api: &Api) -> Vec<Value> {
    api.list(OURS)
        .await
        .iter()
        .map(|pod| json!([name(pod), pod["status"]["containerStatuses"][0]["restartCount"]]))
        .collect()
}

pub async fn has_label(api: &Api, key: &str, value: &str) {
    api.when(CNRS, NODE, &format!("has {key}={value}"), |cnr| cnr["metadata"]["labels"][key] == value).await;
}
