use base64::prelude::{BASE64_STANDARD, Engine as _};
use reeve_engine::{Builtin, digest};
use reeve_tests::api::{CONFIG_MAPS, NODES, POLICIES};
use reeve_tests::awaited::{judged, labelled, marked};
use reeve_tests::cluster::Cluster;
use reeve_tests::objects::{annotations, gpu_node, labels, node, seconds_ago, with};
use reeve_tests::process::{Daemon, built, reeve};
use reeve_tests::proxy::Fault;
use reeve_tests::replicas::Replicas;
use reeve_tests::{assert_has, until};
use serde_json::{Value, json};

use crate::cosign::Version::{Three, Two};
use crate::cosign::{Key, variant};
use crate::registry::{CNCF, Registry};

const UNSIGNED: &str = "it is not signed:";

async fn signers(cluster: &Cluster, kind: &str) -> Vec<Value> {
    let history = cluster.reeve(&format!("policy history {kind} -o json")).await.json();
    history.as_array().unwrap().iter().map(|entry| entry["signedBy"].clone()).collect()
}

/// As someone would who may write the status: the leader takes it for a rollback, and leaves it.
async fn forge(cluster: &Cluster, kind: &str, name: &str, source: &Value, digest: &str, settings: Value) {
    let current = json!({"name": name, "digest": digest, "source": source, "settings": settings, "namespace": "default", "signedBy": "forged"});
    until("the status is replaced", async || {
        let mut policy = cluster.get(POLICIES, kind).await;
        policy["status"]["current"] = current.clone();
        policy["status"]["rolledBackGeneration"] = policy["metadata"]["generation"].clone();
        cluster.send(reqwest::Method::PUT, &format!("{POLICIES}/{kind}/status"), &policy).await.0 == 200
    })
    .await;
}

async fn config_map(cluster: &Cluster, name: &str, module: &[u8], bundle: Option<&str>) -> Value {
    let bundle = bundle.map(|file| json!({"policy.wasm.bundle": std::fs::read_to_string(file).unwrap()}));
    let object = json!({"metadata": {"name": name}, "binaryData": {"policy.wasm": BASE64_STANDARD.encode(module)}, "data": bundle});
    cluster.create(CONFIG_MAPS, object).await;
    json!({"configMap": {"name": name}})
}

/// It has no kubelet to register with, and follows its Policy all the same.
async fn agent(cluster: &Cluster, flags: &str) -> Daemon {
    let agent = cluster.run(reeve()).words("agent --listen 127.0.0.1:0 --device-plugin-dir").arg(cluster.scratch());
    let agent = agent.words(flags).arg("--nvml-library").arg(built("libnvml_stand_in.so"));
    agent.env("NODE_NAME", "n").env("NVML_SCRIPT", cluster.write("nvml", "gpu 0 8192\n")).start()
}

#[tokio::test]
async fn each_form_of_cosign_2_and_3_is_accepted_and_shows_its_key() {
    let (cluster, key, other) = (Cluster::new().await, Key::generate().await, Key::generate().await);
    cluster.create(NODES, node("n")).await;
    let registry = Registry::start(&cluster).await;
    let (_controller, _) =
        cluster.controller(&format!("--policy-key {} --policy-key {}", other.public(), key.public())).await;
    let goes_live = async |apply: String, mark: &str| {
        cluster.reeve(&format!("{apply} --kind label-merge --set mark={mark}")).await.ok();
        marked(&cluster, "n", mark).await;
        let verify = format!("{} --key {} -o json", apply.replace("apply", "verify"), key.public());
        assert_eq!(cluster.reeve(&verify).await.json(), json!({"signedBy": key.id, "digest": digest(&variant(mark))}));
        cluster
            .reeve(&verify.replace(&key.public(), &other.public()))
            .await
            .fails(3, &format!("not signed by the key {}", other.id));
    };
    for (mark, version) in [("blob2", Two), ("blob3", Three)] {
        let (module, bundle) = key.sign_blob(version, &cluster, mark, &variant(mark)).await;
        goes_live(format!("policy apply {module} --bundle {bundle}"), mark).await;
    }
    for (mark, version, flags) in
        [("sig2", Two, ""), ("sig3", Three, "--new-bundle-format=false"), ("index", Three, "")]
    {
        let reference = registry.push(mark, CNCF, variant(mark)).await;
        key.sign(version, &registry, &reference, flags).await;
        goes_live(registry.apply(&reference), mark).await;
    }
    let (front, reference) = (registry.front().await, registry.push("referrer", CNCF, variant("referrer")).await);
    key.sign(Three, &registry, &reference, "").await;
    registry.pull_secret("front", &[(front.clone(), "secret")]).await;
    goes_live(format!("policy apply oci://{front}/policy:referrer --plain-http --pull-secret front"), "referrer").await;

    assert_eq!(signers(&cluster, "label-merge").await, [vec![Value::Null], vec![json!(key.id); 6]].concat());
    for command in ["status", "policy history label-merge"] {
        assert_has(&cluster.reeve(command).await.ok(), &format!("signed by {}", key.id));
    }
    // It is no longer in memory, so its copy must have kept the bundle.
    cluster.reeve("policy rollback label-merge --to 2").await.ok();
    marked(&cluster, "n", "blob2").await;
}

#[tokio::test]
async fn other_kinds_of_key_work_or_are_refused_by_name() {
    let cluster = Cluster::new().await;
    for algorithm in ["-algorithm EC -pkeyopt ec_paramgen_curve:P-384", "-algorithm RSA -pkeyopt rsa_keygen_bits:3072"]
    {
        let key = Key::made(Some(algorithm)).await;
        for version in [Two, Three] {
            let (module, bundle) = key.sign_blob(version, &cluster, "m", b"module").await;
            cluster.reeve(&format!("policy verify {module} --bundle {bundle} --key {}", key.public())).await.ok();
        }
    }
    let key = Key::made(Some("-algorithm ed25519")).await;
    let start = async |file: &str| cluster.reeve(&format!("controller --listen 127.0.0.1:0 --policy-key {file}")).await;
    start(&key.public()).await.fails(1, "expected a key of ECDSA P-256");
    start(&key.public().replace(".pub", ".key")).await.fails(1, "expected a PUBLIC KEY");
    start(&cluster.write("empty", "")).await.fails(1, "expected a PUBLIC KEY");
}

#[tokio::test]
async fn what_is_not_signed_by_the_key_is_refused_by_the_leader_a_standby_an_agent_and_reeve_lock() {
    let (cluster, key, other) = (Cluster::new().await, Key::generate().await, Key::generate().await);
    cluster.create(NODES, with(gpu_node("n", 1, 8), annotations(json!({"held": seconds_ago(1)})))).await;
    let (registry, flags) = (Registry::start(&cluster).await, format!("--policy-key {}", key.public()));
    let (replicas, agent) = (Replicas::start(&cluster, &flags).await, agent(&cluster, &flags).await);
    let (good, bundle) = key.sign_blob(Three, &cluster, "good", &variant("good")).await;
    for kind in ["lock-expiry", "pod-order"] {
        cluster.reeve(&format!("policy apply {good} --bundle {bundle} --kind {kind}")).await.ok();
    }
    let last = cluster.get(POLICIES, "lock-expiry").await["status"]["current"]["revision"].take();

    let authority = std::fs::read_to_string(cluster.folder.join("ca.crt")).unwrap();
    let artifact =
        |reference: &str| json!({"oci": {"reference": reference, "pullSecret": "login", "caBundle": authority}});
    let (_, theirs) = other.sign_blob(Three, &cluster, "theirs", &variant("blob-theirs")).await;
    let mut bad = vec![
        ("blob-unsigned", config_map(&cluster, "a", &variant("blob-unsigned"), None).await, UNSIGNED),
        (
            "blob-theirs",
            config_map(&cluster, "b", &variant("blob-theirs"), Some(&theirs)).await,
            "it is not signed by the key",
        ),
        (
            "blob-changed",
            config_map(&cluster, "c", &variant("blob-changed"), Some(&bundle)).await,
            "its bundle signs other bytes",
        ),
        ("unsigned", artifact(&registry.push("unsigned", CNCF, variant("unsigned")).await), UNSIGNED),
    ];
    let signed = registry.push("signed", CNCF, variant("signed")).await;
    let tag = async |reference: &str| {
        format!(
            "{}/policy:{}",
            registry.address,
            registry.oras(&format!("resolve {reference}")).await.replace(':', "-")
        )
    };
    for (version, ending, [theirs, moved]) in [(Two, ".sig", ["theirs2", "moved2"]), (Three, "", ["theirs3", "moved3"])]
    {
        let reference = registry.push(theirs, CNCF, variant(theirs)).await;
        other.sign(version, &registry, &reference, "").await;
        bad.push((theirs, artifact(&reference), "it is not signed by the key"));
        key.sign(version, &registry, &signed, "").await;
        let reference = registry.push(moved, CNCF, variant(moved)).await;
        let to = tag(&reference).await.rsplit(':').next().unwrap().to_owned();
        registry.oras(&format!("tag {}{ending} {to}{ending}", tag(&signed).await)).await;
        bad.push((moved, artifact(&reference), "its signature is for another artifact"));
    }
    bad.push(("changed", artifact(&registry.push("signed", CNCF, variant("changed")).await), UNSIGNED));

    for (_, source, cause) in &bad {
        cluster.set_spec("lock-expiry", json!({"source": source})).await;
        assert_has(&judged(&cluster, "lock-expiry", "Refused").await, cause);
        assert_eq!(cluster.get(POLICIES, "lock-expiry").await["status"]["current"]["revision"], last);
    }
    for (name, source, cause) in &bad {
        for kind in ["lock-expiry", "pod-order"] {
            forge(&cluster, kind, name, source, &digest(&variant(name)), json!({})).await;
        }
        let refusal = format!("cannot load {name}  (revision ): {cause}");
        for (host, kind) in replicas.controllers.iter().map(|it| (it, "lock-expiry")).chain([(&agent, "pod-order")]) {
            host.logs(&refusal).await;
            assert_eq!(
                host.metric(&format!(r#"policy_info{{kind="{kind}",origin="policy-object",revision={last}"#)).await,
                1.0
            );
        }
        // Had it loaded the module, it would have found the lock expired.
        cluster.reeve(&format!("lock acquire n held {flags}")).await.fails(1, &refusal);
    }
    judged(&cluster, "pod-order", "Refused").await;

    // The last revision goes on while the refused one cannot even be fetched.
    let (proxy, reads) = (&replicas.proxies[0], "GET /secrets/login");
    proxy.always(reads, Fault::Status(403));
    proxy.saw(proxy.count(reads) + 4, reads).await;
    assert!(!replicas.controllers[0].log().contains("no decisions are made"));
    assert_eq!(replicas.controllers[0].admin("/readyz").await.status(), 200);
}

#[tokio::test]
async fn a_builtin_takes_settings_only_where_that_is_allowed_by_whichever_way_it_comes() {
    let (cluster, key) = (Cluster::new().await, Key::generate().await);
    cluster.create(NODES, with(node("n"), labels(json!({"a": "b"})))).await;
    let flags = format!("--policy-key {}", key.public());
    let (controller, _) = cluster.controller(&format!("{flags} --policy-allow-builtin lock-expiry")).await;
    cluster.reeve("policy apply builtin:lock-expiry --set ttl=1m").await.ok();
    cluster.reeve("policy apply builtin:taints").await.ok();
    cluster.reeve("policy apply builtin:taints --set evict=true").await.fails(3, "--policy-allow-builtin taints");
    let cel = "policy apply builtin:cel --kind label-merge --set copy=false";
    cluster.reeve(cel).await.fails(3, "--policy-allow-builtin cel");
    // That was the kind's first spec, and the built-in goes on.
    cluster.create(NODES, with(node("later"), labels(json!({"a": "b"})))).await;
    labelled(&cluster, "later", json!({"a": "b"})).await;

    // The built-in's bytes are in memory, and are no more signed for that.
    let own = reeve_engine::Kind::LabelMerge.builtin();
    let copied = config_map(&cluster, "copied", own, None).await;
    let named = json!({"builtin": {"name": "cel"}});
    forge(&cluster, "label-merge", "copied", &copied, &digest(own), json!({"prune": "false"})).await;
    controller.logs(&format!("cannot load copied  (revision ): {UNSIGNED}")).await;
    forge(
        &cluster,
        "label-merge",
        "unknown",
        &json!({"builtin": {"name": "x"}}),
        &digest(own),
        json!({"prune": "false"}),
    )
    .await;
    controller.logs("cannot load unknown").await;
    forge(&cluster, "label-merge", "cel", &named, Builtin::Cel.digest(), json!({"copy": "false"})).await;
    controller.logs("cannot load cel  (revision ): settings are not signed").await;
    cluster.write("label-merge.yaml", "builtin: cel\ncopy: 'false'");
    controller.logs("label-merge.yaml: settings are not signed").await;

    drop(controller);
    let _allowed = cluster.controller(&format!("{flags} --policy-allow-builtin cel,lock-expiry")).await;
    labelled(&cluster, "n", Value::Null).await;
}

#[tokio::test]
async fn a_folders_module_runs_once_its_bundle_is_beside_it() {
    let (cluster, key) = (Cluster::new().await, Key::generate().await);
    cluster.create(NODES, node("n")).await;
    let flags = format!("--policy-key {}", key.public());
    let (controller, _) = cluster.controller(&flags).await;
    let (_, bundle) = key.sign_blob(Three, &cluster, "label-merge.wasm", &variant("one")).await;
    controller.logs(&format!("label-merge.wasm: {UNSIGNED}")).await;
    cluster.write("label-merge.wasm.bundle", std::fs::read(bundle).unwrap());
    marked(&cluster, "n", "unruly").await;
    until("status names the key", async || cluster.reeve("status").await.ok().contains(&key.id)).await;

    cluster.write("label-merge.wasm", variant("two"));
    controller.logs("its bundle signs other bytes").await;
    cluster.create(NODES, node("later")).await;
    marked(&cluster, "later", "unruly").await;
    cluster.write("lock-expiry.wasm", variant("two"));
    let folder = cluster.scratch().display();
    cluster.reeve(&format!("lock acquire n key --policy-dir {folder} {flags}")).await.fails(1, UNSIGNED);
}

#[tokio::test]
async fn keys_are_turned_on_and_rotated_as_the_manual_says() {
    let (cluster, old, new) = (Cluster::new().await, Key::generate().await, Key::generate().await);
    cluster.create(NODES, node("n")).await;
    let registry = Registry::start(&cluster).await;
    let with_keys = |keys: &[&Key]| String::from_iter(keys.iter().map(|key| format!(" --policy-key {}", key.public())));
    let (controller, proxy) = cluster.controller("").await;
    let apply = async |arguments: &str| cluster.reeve(&format!("policy apply {arguments} --kind label-merge")).await;
    apply(&cluster.write("never", variant("never"))).await.ok();
    let (module, by_old) = old.sign_blob(Three, &cluster, "module", &variant("module")).await;
    apply(&module).await.ok();
    let artifact = registry.push("locks", CNCF, variant("artifact")).await;
    cluster.reeve(&format!("{} --kind lock-expiry", registry.apply(&artifact))).await.ok();

    cluster.reeve("policy apply builtin:taints --set evict=true").await.ok();

    controller.stop().await;
    let controller = cluster.start_controller(&proxy, &with_keys(&[&old]));
    for kind in ["label-merge", "lock-expiry"] {
        assert_has(&judged(&cluster, kind, "Refused").await, UNSIGNED);
    }
    assert_eq!(controller.admin("/readyz").await.status(), 503);
    for kind in ["label-merge", "lock-expiry", "taints"] {
        until("it says so", async || judged(&cluster, kind, "Refused").await.starts_with("No decisions are made"))
            .await;
        assert_eq!(controller.series(&format!(r#"policy_info{{kind="{kind}""#)).await, [0.0; 0]);
    }
    apply(&format!("{module} --bundle {by_old}")).await.ok();
    old.sign(Three, &registry, &artifact, "").await;
    judged(&cluster, "lock-expiry", "Running").await;
    cluster.reeve("policy rollback label-merge").await.fails(3, UNSIGNED);
    assert_eq!(signers(&cluster, "label-merge").await, [Value::Null, Value::Null, json!(old.id)]);

    controller.stop().await;
    let controller = cluster.controller_behind(&proxy, &with_keys(&[&old, &new])).await;
    let (_, by_new) = new.sign_blob(Three, &cluster, "module", &variant("module")).await;
    apply(&format!("{module} --bundle {by_new}")).await.ok();
    new.sign(Three, &registry, &artifact, "").await;

    controller.stop().await;
    let _controller = cluster.controller_behind(&proxy, &with_keys(&[&new])).await;
    for kind in ["label-merge", "lock-expiry"] {
        until("it shows the new key", async || signers(&cluster, kind).await.last() == Some(&json!(new.id))).await;
    }

    // A spec that is ahead of its signature goes in force when that comes.
    let late = registry.push("late", CNCF, variant("late")).await;
    cluster.reeve(&format!("{} --kind label-merge --set mark=late", registry.apply(&late))).await.fails(3, UNSIGNED);
    new.sign(Two, &registry, &late, "").await;
    marked(&cluster, "n", "late").await;
}
