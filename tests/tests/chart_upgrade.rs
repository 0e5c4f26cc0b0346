//! `helm upgrade` from the chart and the image of 0.1.0, on a real kubelet.

use reeve_tests::api::{Api, CNRS, NODES, PODS};
use reeve_tests::chart::{OURS, has_label, helm, import_images, import_reeve, kubectl, route_service};
use reeve_tests::cluster::minimal_cnr_crd;
use reeve_tests::kubelet::NODE;
use reeve_tests::objects::{annotations, labels, pod, seconds_ago, with};
use reeve_tests::{assert_has, until};
use serde_json::json;

const VALUES: &str = "--values tests/released/0.1.0/chart-values.yaml";

async fn works(api: &Api, stage: &str) {
    api.patch(NODES, NODE, with(labels(json!({"stage": stage})), annotations(json!({"gpu": seconds_ago(130)})))).await;
    has_label(api, "stage", stage).await;
    until("the lock has expired", async || api.lock_value(NODE, "gpu").await.is_none()).await;
    api.when(CNRS, NODE, "is tainted", |cnr| cnr["spec"]["taints"].is_array()).await;
    api.create(PODS, with(pod(stage, 2), json!({"spec": {"schedulerName": "reeve"}}))).await;
    api.gpu_of(stage).await.unwrap();
}

/// Waits until the pods of the last revision have gone, too.
async fn runs_only(api: &Api, image: &str) {
    let is_settled = async || {
        let pods = api.list(OURS).await;
        pods.len() == 4 && pods.iter().filter(|pod| pod["spec"]["containers"][0]["image"] == image).count() == 3
    };
    until(&format!("only {image} runs"), is_settled).await;
}

#[tokio::test]
async fn a_release_of_0_1_0_is_upgraded_and_its_values_install_afresh() {
    let api = &Api::surrounding();
    let binary = reeve_tests::process::released();
    import_images().await;
    import_reeve(&binary, "0.1.0").await;
    tokio::spawn(route_service(api.clone()));
    api.install(&minimal_cnr_crd()).await;
    api.patch(NODES, NODE, labels(json!({"gpushare": "true"}))).await;
    // This cluster asks for a quota as GKE does, and that chart has none.
    let chart = binary.ancestors().nth(2).unwrap().join("source/deploy/chart");
    let older = "--set image.tag=0.1.0,gpu.agent.priorityClassName= --create-namespace";
    helm(api, &format!("install reeve {} {VALUES} {older} --wait --timeout 4m", chart.display())).finish().await.ok();
    works(api, "released").await;
    let certificates = async || api.get("/api/v1/namespaces/reeve-system/secrets", "reeve-extender-tls").await;
    let (first, secret) = (api.pid("released").await, certificates().await);

    api.apply(&api.reeve("crds").await.ok()).await;
    // The first keeps the defaults of 0.1.0, and so has none of the new ones.
    for (stage, flags) in [("reused", "--reuse-values --set image.tag=test"), ("reset", "--reset-then-reuse-values")] {
        helm(api, &format!("upgrade reeve deploy/chart {flags} --wait --timeout 4m")).finish().await.ok();
        runs_only(api, "local/reeve:test").await;
        works(api, stage).await;
    }
    kubectl(api, "create job renew -n reeve-system --from cronjob/reeve-renewal").await;
    kubectl(api, "wait job/renew -n reeve-system --for condition=Complete --timeout 2m").await;
    assert_has(&kubectl(api, "logs -n reeve-system job/renew").await, "is not due for renewal");
    assert_eq!((api.pid("released").await, certificates().await), (first, secret));

    helm(api, "uninstall reeve --wait").finish().await.ok();
    kubectl(api, "delete namespace reeve-system").await;
    let install =
        format!("install reeve deploy/chart --values tests/released/0.1.0/values.yaml {VALUES} --create-namespace");
    helm(api, &format!("{install} --wait --timeout 4m")).finish().await.ok();
    works(api, "afresh").await;
}
