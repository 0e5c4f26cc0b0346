//! What values make of the chart. The real API server checks each object.

use reeve_tests::api::Api;
use reeve_tests::chart::{helm, shell};
use reeve_tests::objects::name;
use reeve_tests::process::Finished;
use serde_json::{Value, json};

const ALL: &str = "--set image.repository=r,gpu.enabled=true,gpu.scheduler.enabled=true,gpu.scheduler.image=s";

async fn template(chart: &str, flags: &str, values: &Value) -> Finished {
    let helm = helm(&Api::surrounding(), &format!("template reeve {chart} {flags} --values -"));
    helm.input(values.to_string()).finish().await
}

async fn objects(flags: &str, values: Value) -> Vec<Value> {
    serde_saphyr::from_multiple(&template("deploy/chart", flags, &values).await.ok()).unwrap()
}

/// Each workload with its pod template, once the API server has accepted every object of a kind that it knows.
async fn workloads(flags: &str, values: Value) -> Vec<(Value, Value)> {
    let mut objects = objects(flags, values).await;
    objects.retain(|it| {
        !["Policy", "Certificate", "Issuer", "ValidatingAdmissionPolicy"].map(Value::from).contains(&it["kind"])
    });
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    let create = Api::surrounding().run("kubectl").words("apply --server-side --force-conflicts --dry-run=server -f -");
    create.input(list.replace("\"namespace\":\"reeve-system\"", "\"namespace\":\"default\"")).finish().await.ok();
    let template = |it: &Value| it.pointer("/spec/template").or(it.pointer("/spec/jobTemplate/spec/template")).cloned();
    objects.into_iter().filter_map(|it| template(&it).map(|template| (it, template))).collect()
}

#[tokio::test]
async fn an_image_takes_a_tag_of_digits_and_a_digest() {
    let digest = format!("sha256:{}", "a".repeat(64));
    for (flags, image, expected) in [
        (",image.tag=20261225", json!({}), "r:20261225".into()),
        ("", json!({"tag": 20261225}), "r:20261225".into()),
        ("", json!({"tag": "1.10", "digest": digest}), format!("r:1.10@{digest}")),
    ] {
        let found = workloads(&format!("--set image.repository=r{flags}"), json!({"image": image})).await;
        assert_eq!(found[0].1["spec"]["containers"][0]["image"], expected);
    }
}

#[tokio::test]
async fn it_can_be_a_subchart() {
    shell(
        "mkdir -p /run/parent/charts; cp -r deploy/chart /run/parent/charts/reeve
         echo '{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: reeve, condition: reeve.enabled}]}' >/run/parent/Chart.yaml",
    )
    .await;
    for enabled in [true, false] {
        let values = json!({"global": {"any": "thing"}, "reeve": {"enabled": enabled, "image": {"repository": "r"}}});
        assert_eq!(template("/run/parent", "", &values).await.ok().contains("reeve-controller"), enabled);
    }
}

#[tokio::test]
async fn every_workload_takes_what_a_review_asks_for() {
    let term = json!({"weight": 1, "preference": {"matchExpressions": [{"key": "pool", "operator": "Exists"}]}});
    let given = json!({
        "labels": {"a": "1"}, "annotations": {"b": "2"}, "podAnnotations": {"d": "4"},
        "podLabels": {"c": "3", "app.kubernetes.io/name": "other"},
        "serviceAccount": {"annotations": {"e": "5: x"}},
        "affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}},
        "topologySpreadConstraints": [{"maxSkew": 2, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway"}],
        "tolerations": [{"operator": "Exists"}],
        "podSecurityContext": {"fsGroup": 7, "seccompProfile": {"type": "Unconfined"}},
        "securityContext": {"runAsUser": null, "readOnlyRootFilesystem": false},
        "extraEnv": [{"name": "HTTPS_PROXY", "value": "http://proxy:3128"}],
        "extraVolumes": [{"name": "more", "emptyDir": {}}], "extraVolumeMounts": [{"name": "more", "mountPath": "/more"}],
    });
    let values = json!({
        "commonLabels": {"team": "x"}, "controller": given,
        "gpu": {"agent": given, "scheduler": given, "extender": {"certificates": given}},
    });
    let strategies =
        "controller.strategy.type=Recreate,gpu.scheduler.strategy.type=Recreate,gpu.agent.updateStrategy.type=OnDelete";
    let flags = format!("{ALL},{strategies}");
    let found = workloads(&flags, values.clone()).await;
    assert_eq!(found.len(), 5);
    for (object, template) in &found {
        let (pod, container) = (&template["spec"], &template["spec"]["containers"][0]);
        let (outer, inner) = (&object["metadata"], &template["metadata"]);
        let marks =
            [&outer["labels"]["a"], &outer["annotations"]["b"], &inner["labels"]["c"], &inner["annotations"]["d"]];
        assert_eq!(marks, ["1", "2", "3", "4"], "{}", name(object));
        assert_eq!([&inner["labels"]["team"], &inner["labels"]["app.kubernetes.io/name"]], ["x", "reeve"]);
        for field in ["affinity", "topologySpreadConstraints", "tolerations"] {
            assert_eq!(pod[field], given[field]);
        }
        assert_eq!(pod["securityContext"], given["podSecurityContext"]);
        let context = container["securityContext"].as_object().unwrap();
        assert!(!context.contains_key("runAsUser") && !context.contains_key("seccompProfile"), "{context:?}");
        assert_eq!([&context["readOnlyRootFilesystem"], &context["allowPrivilegeEscalation"]], [false; 2]);
        for (list, value) in [
            (&container["env"], "extraEnv"),
            (&container["volumeMounts"], "extraVolumeMounts"),
            (&pod["volumes"], "extraVolumes"),
        ] {
            assert_eq!(list.as_array().unwrap().last(), given[value].get(0));
        }
        let strategy = object["spec"].get("strategy").or(object["spec"].get("updateStrategy"));
        assert_eq!(
            strategy.is_some_and(|it| it["type"] != "RollingUpdate"),
            !object["kind"].to_string().contains("Job")
        );
    }
    for object in objects(&flags, values).await {
        assert_eq!(object["metadata"]["labels"]["team"], "x", "{}", name(&object));
        assert_eq!(object["metadata"]["annotations"]["e"] == "5: x", object["kind"] == "ServiceAccount");
    }
}

#[tokio::test]
async fn a_map_of_the_users_replaces_the_default() {
    let rows = [
        (json!({}), json!({}), json!({"gpushare": "true"}), "katalyst-agent=app=katalyst-agent"),
        (json!({"pool": "gpu"}), json!({"own": "a=b"}), json!({"pool": "gpu"}), "own=a=b"),
        (
            json!({"gpushare": null, "a": "b"}),
            json!({"katalyst-agent": null, "own": "a=b"}),
            json!({"a": "b"}),
            "own=a=b",
        ),
        (json!({"gpushare": null}), json!({"katalyst-agent": null}), Value::Null, ""),
        (Value::Null, Value::Null, Value::Null, ""),
    ];
    for (selector, agents, expected, flag) in rows {
        let values =
            json!({"healthz": {"enabled": true, "agents": agents}, "gpu": {"agent": {"nodeSelector": selector}}});
        let found = workloads(ALL, values).await;
        let pod = |wanted| &found.iter().find(|(it, _)| name(it) == wanted).unwrap().1["spec"];
        assert_eq!(pod("reeve-agent")["nodeSelector"], expected);
        let flags = pod("reeve-controller")["containers"][0]["args"].as_array().unwrap().iter();
        let flags =
            flags.filter_map(|it| Some(it.as_str()?.strip_prefix("--healthz-agent-selector=")?.trim_matches('"')));
        assert_eq!(Vec::from_iter(flags), [flag]);
    }
}

#[tokio::test]
async fn the_install_hook_has_a_network_policy_before_it_runs() {
    let objects = objects(ALL, json!({"networkPolicy": {"enabled": true}})).await;
    let of = |kind| objects.iter().find(|it| it["kind"] == kind && name(it) == "reeve-certificates").unwrap();
    let (job, policy) = (of("Job"), of("NetworkPolicy"));
    let hook = |object: &Value, key: &str| object["metadata"]["annotations"][key].as_str().unwrap_or("0").to_owned();
    assert_eq!(hook(policy, "helm.sh/hook"), hook(job, "helm.sh/hook"));
    let weight = |object| hook(object, "helm.sh/hook-weight").parse::<i32>().unwrap();
    assert!(weight(policy) < weight(job));
    let (selector, labels) =
        (&policy["spec"]["podSelector"]["matchLabels"], &job["spec"]["template"]["metadata"]["labels"]);
    assert!(selector.as_object().unwrap().iter().all(|(key, value)| labels[key] == *value));
    assert_eq!(policy["spec"]["egress"][1]["ports"][0]["port"], 443);
}

#[tokio::test]
async fn on_openshift_only_the_agent_names_a_user() {
    for (object, template) in workloads(ALL, json!({"openshift": true})).await {
        let context = &template["spec"]["containers"][0]["securityContext"];
        let named = ["runAsUser", "seLinuxOptions"].map(|field| context.get(field).is_some());
        assert_eq!(named, [name(&object) == "reeve-agent"; 2]);
    }
}

#[tokio::test]
async fn with_cert_manager_each_side_mounts_a_secret_that_a_certificate_names() {
    let values = json!({"gpu": {"extender": {"certManager": {"enabled": true}}}});
    let (objects, found) = (objects(ALL, values.clone()).await, workloads(ALL, values).await);
    assert_eq!(found.len(), 3, "there is no Job");
    for (workload, usage) in [("reeve-controller", "server auth"), ("reeve-scheduler", "client auth")] {
        let volumes = &found.iter().find(|(it, _)| name(it) == workload).unwrap().1["spec"]["volumes"];
        let secret = &volumes.as_array().unwrap().last().unwrap()["secret"];
        let certificate = objects.iter().find(|it| it["spec"]["secretName"] == secret["secretName"]).unwrap();
        assert_eq!(certificate["spec"]["usages"][1], usage);
        assert_eq!([1, 2].map(|item| &secret["items"][item]["key"]), ["tls.crt", "tls.key"]);
    }
}

#[tokio::test]
async fn the_values_of_each_release_still_fit_and_mistakes_are_named() {
    for (version, count) in [("0.1.0", 5), ("0.2.0", 5), ("0.3.0", 6)] {
        let release = format!("tests/released/{version}");
        let values = format!("--values {release}/values.yaml --values {release}/chart-values.yaml");
        assert_eq!(workloads(&values, json!({})).await.len(), count);
    }
    let key = rcgen::KeyPair::generate().unwrap();
    let public = key.public_key_pem();
    for (values, message) in [
        (json!({"policyKeys": [key.serialize_pem()]}), "the text of a public key"),
        (
            json!({"policyKeys": [public], "policies": {"taints": {"settings": {"evict": true}}}}),
            "needs taints in policyAllowBuiltins",
        ),
        (json!({"controller": {"podlabels": {}}}), "podlabels"),
        (json!({"networkPolicy": {"enabled": true, "egress": []}}), "must lead to the API server"),
    ] {
        template("deploy/chart", ALL, &values).await.fails(1, message);
    }
}

#[tokio::test]
async fn the_agent_requests_at_least_the_memory_that_the_benchmark_finds_it_using() {
    let page = std::fs::read_to_string(reeve_tests::source("docs/performance.md")).unwrap();
    let measured = page.split("| An idle agent: memory | ").nth(1).unwrap().split(" MiB").next().unwrap();
    let agent = objects(ALL, json!({})).await.into_iter().find(|it| it["kind"] == "DaemonSet").unwrap();
    let request =
        agent["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["memory"].as_str().unwrap();
    assert!(request.trim_end_matches("Mi").parse::<f64>().unwrap() >= measured.parse().unwrap(), "{request}");
}
