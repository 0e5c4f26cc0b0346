//! One release, from its installation to its removal.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use rcgen::{KeyPair, SigningKey};
use reeve_tests::api::{Api, CNRS, CRDS, NODES, PODS};
use reeve_tests::chart::{OURS, containers, has_label, helm, import_images, kubectl, route_service, shell};
use reeve_tests::cluster::{CNR_CRD, minimal_cnr_crd};
use reeve_tests::kubelet::NODE;
use reeve_tests::objects::{
    annotations, container, labels, limited, name, node, on, pod, reclaimed, seconds_ago, with,
};
use reeve_tests::process::{Run, component};
use reeve_tests::webhook::limits;
use reeve_tests::{assert_has, source, until};
use serde_json::{Value, json};

use crate::monitoring;

/// The GPU Operator sets this label, and changes it while it upgrades the driver.
const CLIENT: &str = "nvidia.com/gpu.deploy.client";
const OUR_LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/reeve-system/leases";
const OUR_SECRETS: &str = "/api/v1/namespaces/reeve-system/secrets";

#[tokio::test]
async fn the_chart_installs_works_swaps_upgrades_and_uninstalls() {
    let api = &Api::surrounding();
    import_images().await;
    tokio::spawn(route_service(api.clone()));
    api.install(&minimal_cnr_crd()).await;
    api.patch(NODES, NODE, with(labels(json!({CLIENT: "true"})), annotations(json!({"example.com/rack": "r1"})))).await;
    api.create("/apis/node.k8s.io/v1/runtimeclasses", json!({"metadata": {"name": "nvidia"}, "handler": "runc"})).await;
    let recipe = std::fs::read_to_string(source("docs/gpu-nodes.md")).unwrap();
    kubectl(api, &recipe.lines().find_map(|line| line.strip_prefix("kubectl ")).unwrap().replace("NODE", NODE)).await;
    api.create(PODS, with(reclaimed(on(NODE, pod("batch", 0))), json!({"spec": {"terminationGracePeriodSeconds": 1}})))
        .await;

    let key = KeyPair::generate().unwrap();
    std::fs::write("/run/cosign.pub", key.public_key_pem()).unwrap();
    let release = "reeve deploy/chart --values tests/chart-values.yaml --set-file policyKeys[0]=/run/cosign.pub";
    let render = async || helm(api, &format!("template {release}")).finish().await.ok();
    assert_eq!(render().await, render().await);
    let plain = helm(api, "template reeve deploy/chart --set image.repository=r,gpu.enabled=true").finish().await.ok();
    let filter = "template reeve deploy/chart --set image.repository=r,cnr.filter=true,gpu.scheduler.enabled=true,gpu.scheduler.image=s";
    let filter = helm(api, filter).finish().await.ok();
    assert!(filter.contains("/cnr-scheduler") && !filter.contains("gpushare") && !filter.contains("pods/binding"));
    assert!(["privileged", "hostPID", "Webhook"].iter().all(|word| !plain.contains(word)));
    let no_preemption = "template reeve deploy/chart --set image.repository=r,gpu.enabled=true,gpu.preemption.qps=0";
    assert!(plain.contains("pods/eviction") && !helm(api, no_preemption).finish().await.ok().contains("eviction"));
    helm(api, &format!("install {release} --create-namespace --wait --timeout 4m")).finish().await.ok();

    every_feature_works(api).await;
    monitoring::every_query_returns_data(api).await;
    certificates_are_renewed(api).await;
    signed_policies_are_swapped_without_a_restart(api, &key).await;
    privileges_are_narrow(api).await;
    the_webhook_translates_in_labelled_namespaces(api).await;
    the_agent_leaves_for_a_driver_upgrade_and_then_finds_a_pod_over_its_share(api).await;

    api.reeve("policy suspend lock-expiry -n reeve-system").await.ok();
    api.reeve("policy resume lock-expiry -n reeve-system").await.ok();
    api.reeve("policy apply builtin:gpu-usage --set grace=1m -n reeve-system").await.ok();
    let (cnr, before) = (api.get(CNRS, NODE).await, containers(api).await);
    helm(api, &format!("upgrade {release} --set log.format=json --wait --timeout 4m")).finish().await.ok();
    until("the pods have rolled", async || containers(api).await.iter().filter(|it| before.contains(it)).count() == 1)
        .await;
    api.patch(NODES, NODE, annotations(json!({"gpu": seconds_ago(400)}))).await;
    until("a new pod leads", async || api.lock_value(NODE, "gpu").await.is_none()).await;
    assert_eq!(api.get(CNRS, NODE).await, cnr, "not one write, so no taint or label flapped");
    let log = kubectl(api, "logs -n reeve-system deployment/reeve-controller").await;
    assert_has(&log, "ready");
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["level"].is_string()));

    let entries = api.audit("system:serviceaccount:reeve-system:");
    let by_reeve = entries.iter().filter(|entry| entry["userAgent"].as_str().unwrap_or_default().starts_with("reeve/"));
    let codes = Vec::from_iter(by_reeve.map(|it| (it["responseStatus"]["code"].as_u64().unwrap(), &it["requestURI"])));
    assert!(codes.len() > 20 && codes.iter().all(|(code, _)| *code != 403), "{codes:?}");

    while_reeve_is_down_only_gpu_pods_are_refused(api).await;
    helm(api, "uninstall reeve --wait").finish().await.ok();
    assert_eq!((api.get(CRDS, CNR_CRD).await.is_null(), api.get(CNRS, NODE).await), (false, cnr));
    the_documented_cleanup_leaves_nothing(api).await;
    the_plain_manifests_install(api).await;
}

async fn every_feature_works(api: &Api) {
    has_label(api, "gpushare", "true").await;
    api.when(CNRS, NODE, "is tainted", |cnr| cnr["spec"]["taints"].is_array()).await;
    api.when(PODS, "batch", "is evicted", Value::is_null).await;
    api.create(PODS, with(reclaimed(pod("kept-off", 0)), json!({"spec": {"schedulerName": "reeve"}}))).await;
    let is_refused =
        |pod: &Value| pod["status"]["conditions"].to_string().contains("node(s) had the untolerated CNR taint");
    api.when(PODS, "kept-off", "is refused", is_refused).await;
    api.delete(PODS, "kept-off").await;
    api.patch(NODES, NODE, annotations(json!({"gpu": seconds_ago(130)}))).await;
    assert_has(&api.event("LockExpired").await, "older than 2m");
    api.create(PODS, with(pod("gpu", 10), json!({"spec": {"schedulerName": "reeve"}}))).await;
    assert_eq!(api.device_nodes("gpu").await, ["nvidia1"]);
    let log = kubectl(api, "logs -n reeve-system daemonset/reeve-agent").await;
    assert!(log.contains("allocated") && !log.contains("instead of the kubelet"), "{log}");
    for pod in api.list(OURS).await.iter().map(name).filter(|pod| !pod.contains("scheduler")) {
        let metrics = kubectl(api, &format!("get --raw {OURS}/{pod}:9316/proxy/metrics")).await;
        assert_has(&metrics, "reeve_policy_info{");
        Run::new("promtool").words("check metrics").input(metrics + "\n").finish().await.ok();
    }
    assert_has(&api.reeve("status -n reeve-system").await.ok(), "Leader: reeve-controller-");
}

async fn the_agent_leaves_for_a_driver_upgrade_and_then_finds_a_pod_over_its_share(api: &Api) {
    let agents = format!("{OURS}?labelSelector=app.kubernetes.io/component=agent");
    api.patch(NODES, NODE, labels(json!({CLIENT: "paused-for-driver-upgrade"}))).await;
    until("the agent has gone", async || api.list(&agents).await.is_empty()).await;
    std::fs::remove_file("/run/cdi/reeve.dev-gpu.yaml").unwrap();
    api.patch(NODES, NODE, labels(json!({CLIENT: "true"}))).await;
    until("the spec is made again", async || Path::new("/run/cdi/reeve.dev-gpu.yaml").exists()).await;
    shell(&format!("echo process 1 16000 pid={} >>/run/nvml/script", api.pid("gpu").await)).await;
    api.when(PODS, "gpu", "is evicted", |pod| pod["metadata"]["deletionTimestamp"].is_string()).await;
    api.delete(PODS, "gpu").await;
}

async fn the_webhook_translates_in_labelled_namespaces(api: &Api) {
    let nvidia = limited("nvidia", json!({"nvidia.com/gpu": 1}));
    assert_eq!(*limits(&api.admitted(nvidia.clone()).await.unwrap()), json!({"nvidia.com/gpu": "1"}));
    kubectl(api, "label namespace default kube-system reeve-system reeve.dev/gpu-requests=translate").await;
    api.await_translation().await;
    api.create(PODS, nvidia).await;
    assert_eq!(api.device_nodes("nvidia").await, ["nvidia0"]);
    api.delete(PODS, "nvidia").await;
}

async fn while_reeve_is_down_only_gpu_pods_are_refused(api: &Api) {
    api.await_translation().await;
    kubectl(api, "scale deployment reeve-controller -n reeve-system --replicas 0").await;
    let nvidia = limited("p", json!({"nvidia.com/gpu": 1}));
    until("the webhook is down", async || api.admitted(nvidia.clone()).await.is_err()).await;
    let in_init = json!({"spec": {"initContainers": [container("first", 1)]}});
    let by_metadata = [in_init, annotations(json!({"gpu-fraction": "0.5"})), labels(json!({"size": "small"}))];
    for more in by_metadata {
        assert_has(&api.admitted(with(pod("p", 0), more)).await.unwrap_err(), "failed calling webhook");
    }
    for limits in [json!({}), json!({"nvidia.com/gpu": 0, "cpu": 1}), json!({"nvidia.com/hostdev": 1})] {
        api.admitted(limited("p", limits)).await.unwrap();
    }
    let own = with(nvidia.clone(), labels(json!({"app.kubernetes.io/name": "reeve"})));
    for (namespace, pod) in [("kube-system", nvidia), ("reeve-system", own)] {
        api.create(&format!("/api/v1/namespaces/{namespace}/pods?dryRun=All"), pod).await;
    }
    kubectl(api, "label namespace default kube-system reeve-system reeve.dev/gpu-requests-").await;
}

async fn certificates_are_renewed(api: &Api) {
    let stored = async || api.get(OUR_SECRETS, "reeve-extender-tls").await["data"].take();
    let before = stored().await;
    // They now have less than a third of the lifetime left.
    let job =
        kubectl(api, "create job renew -n reeve-system --from cronjob/reeve-renewal --dry-run=client -o json").await;
    assert_has(&job, r#""100h""#);
    api.apply(&job.replace(r#""100h""#, r#""1000h""#)).await;
    kubectl(api, "wait job/renew -n reeve-system --for condition=Complete --timeout 2m").await;
    kubectl(api, "delete job renew -n reeve-system --cascade=foreground").await;
    let after = stored().await;
    assert!(
        after["ca.crt"] == before["ca.crt"]
            && after["tls.crt"] != before["tls.crt"]
            && after["client.crt"] != before["client.crt"]
    );
}

async fn signed_policies_are_swapped_without_a_restart(api: &Api, key: &KeyPair) {
    let (before, module) = (containers(api).await, component("policies/examples/annotation-label"));
    assert_has(&kubectl(api, "logs -n reeve-system daemonset/reeve-agent").await, "modules that this key has signed");
    api.reeve(&format!("policy apply {module} -n reeve-system")).await.fails(3, "it is not signed");
    let signature = BASE64_STANDARD.encode(key.sign(&std::fs::read(&module).unwrap()).unwrap());
    std::fs::write("/run/bundle", json!({"base64Signature": signature}).to_string()).unwrap();
    let objects =
        api.reeve(&format!("policy apply {module} --bundle /run/bundle --dry-run -o yaml -n reeve-system")).await.ok();
    api.run("kubectl").words("apply -f -").input(objects).finish().await.ok();
    has_label(api, "rack", "r1").await;
    let files = format!("--from-file label-merge.wasm={module},label-merge.wasm.bundle=/run/bundle --from-literal");
    let create = api.run("kubectl").words(&format!("create configmap mounted-policies -n reeve-system {files}"));
    create.arg("label-merge.yaml=label: shelf").finish().await.ok();
    has_label(api, "shelf", "r1").await;
    assert_eq!(containers(api).await, before);
}

async fn privileges_are_narrow(api: &Api) {
    let label = "label --dry-run=server namespace reeve-system pod-security.kubernetes.io/enforce=restricted";
    let violations = api.run("kubectl").words(label).finish().await.err;
    assert!(violations.contains("reeve-agent-") && !violations.contains("reeve-controller"));

    let agent = kubectl(
        api,
        "get pods -n reeve-system -l app.kubernetes.io/component=agent -o jsonpath={.items[0].metadata.name}",
    )
    .await;
    let token = kubectl(
        api,
        &format!("create token reeve-agent -n reeve-system --bound-object-kind Pod --bound-object-name {agent}"),
    )
    .await;
    let controller = kubectl(api, "create token reeve-controller -n reeve-system").await;
    api.create(NODES, node("other")).await;
    api.create(PODS, on("other", pod("theirs", 0))).await;
    let authority = reqwest::Certificate::from_pem(&std::fs::read(api.folder.join("ca.crt")).unwrap()).unwrap();
    let http = reeve_tests::api::http_client().tls_certs_only([authority]).build().unwrap();
    let lease = http.get(format!("{}{OUR_LEASES}/reeve", api.url)).bearer_auth(&controller).send().await.unwrap();
    let level = api.get("/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations", "leader-election").await;
    assert_eq!(level["metadata"]["uid"], lease.headers()["x-kubernetes-pf-prioritylevel-uid"].to_str().unwrap());
    let (annotate, relabel) = (annotations(json!({"a": "b"})), labels(json!({"a": "b"})));
    let attempts = [
        (&token, format!("{NODES}/{NODE}/status"), &annotate, 200, ""),
        (&token, format!("{PODS}/gpu"), &annotate, 200, ""),
        (&token, format!("{NODES}/other/status"), &annotate, 403, "only to its own Node"),
        (&token, format!("{PODS}/theirs"), &annotate, 403, "only to its own Node"),
        (&token, format!("{PODS}/gpu"), &relabel, 403, "only annotations"),
        (&token, format!("{OUR_LEASES}/reeve-gpu-usage-{NODE}"), &annotate, 200, ""),
        (&token, format!("{OUR_LEASES}/reeve"), &annotate, 403, "its own node's readings"),
        (&controller, format!("{PODS}/theirs"), &annotate, 403, "not bound"),
        (&controller, format!("{NODES}/other"), &relabel, 403, "only annotations"),
    ];
    for (token, path, patch, code, message) in attempts {
        let request = http.patch(format!("{}{path}", api.url)).header("content-type", "application/merge-patch+json");
        let reply = request.bearer_auth(token).body(patch.to_string()).send().await.unwrap();
        assert_eq!(reply.status(), code, "{path}");
        assert_has(&reply.text().await.unwrap(), message);
    }
    api.delete(PODS, "theirs").await;
    api.delete(NODES, "other").await;
    api.when(CNRS, "other", "is gone", Value::is_null).await;
}

async fn the_documented_cleanup_leaves_nothing(api: &Api) {
    let manual = std::fs::read_to_string(source("docs/install.md")).unwrap();
    let commands =
        manual.split_once("## Uninstall").unwrap().1.split("```sh\n").nth(2).unwrap().split_once("```").unwrap().0;
    api.run("bash").words("-euc").arg(commands).finish().await.ok();
    let left = kubectl(api, "get nodes,kcnr,crd,clusterroles,validatingadmissionpolicies,namespaces -o yaml").await;
    // The kubelet keeps a device plugin's resource, and sets it to 0 after five minutes.
    let left = left.replace("reeve.dev/gpu-percent: ", "");
    assert!(
        !left.contains("reeve.dev/") && !left.contains("name: reeve"),
        "{:?}",
        left.lines().find(|it| it.contains("reeve"))
    );
}

async fn the_plain_manifests_install(api: &Api) {
    let overlay = Path::new("/run/overlay");
    shell(&format!("cp -r deploy/manifests/base {}", overlay.display())).await;
    let kustomization = std::fs::read_to_string(overlay.join("kustomization.yaml")).unwrap();
    std::fs::write(
        overlay.join("kustomization.yaml"),
        kustomization.replace("newName: reeve", "newName: local/reeve, newTag: test"),
    )
    .unwrap();
    kubectl(api, "create namespace reeve-system").await;
    kubectl(api, "apply -k /run/overlay").await;
    api.patch(NODES, NODE, labels(json!({"installed": "plainly"}))).await;
    has_label(api, "installed", "plainly").await;
}
