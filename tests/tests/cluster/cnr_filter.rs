//! CNR taints keep pods off their nodes.

use reeve_tests::api::{CNRS, NODES, PODS};
use reeve_tests::cluster::{Cluster, cnr_crds, has_qos_level};
use reeve_tests::objects::{agent, cnr, node, pod, reclaimed, with};
use reeve_tests::{assert_has, source, until};
use serde_json::{Value, json};

use crate::taints::{QUICK, taint, tainted};

const STOCK: &[&str] = &["node.kubernetes.io/unschedulable"];
const FILTER: &str = "--extender-listen 127.0.0.1:0 --extender-gpu-sharing=false";

/// The manual's entry for a scheduler, in plain HTTP.
fn documented_entry(url: &str) -> Value {
    let manual = std::fs::read_to_string(source("docs/katalyst.md")).unwrap();
    let block = manual.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    let entry = serde_saphyr::from_str::<Value>(block).unwrap()["extenders"][0].take();
    with(entry, json!({"urlPrefix": url, "enableHTTPS": false, "tlsConfig": null}))
}

#[tokio::test]
async fn a_reclaimed_pod_avoids_tainted_nodes_and_starts_when_a_taint_goes_or_reeve_is_down() {
    let cluster = Cluster::new().await;
    cluster.schedulable_nodes(&["a", "b"], 0, 0).await;
    cluster.create_all(PODS, ["a", "b"].map(agent)).await;
    cluster.set_agent("b", true).await;
    let (controller, _proxy) = cluster.controller(&format!("{QUICK} {FILTER}")).await;
    let _scheduler = cluster.scheduler_with(vec![documented_entry(&controller.extender().await.for_cnrs().url)]).await;
    tainted(&cluster, "a", STOCK).await;
    let place = async |pod: Value| {
        let name = cluster.create(PODS, pod).await["metadata"]["name"].take();
        cluster.bound(name.as_str().unwrap()).await["spec"]["nodeName"].take()
    };
    for number in 0..6 {
        assert_eq!(place(reclaimed(pod(&format!("batch-{number}"), 0))).await, "b");
    }

    cluster.set_agent("b", false).await;
    tainted(&cluster, "b", STOCK).await;
    let filter = controller.extender().await.for_cnrs();
    let refuses_all = async || filter.filter(&reclaimed(pod("p", 0)), &["a", "b"]).await["NodeNames"] == json!([]);
    until("the filter knows", refuses_all).await;
    cluster.create(NODES, node("untainted")).await;
    let victims = json!({"Pods": [{"UID": "u"}], "NumPDBViolations": 1});
    let proposal =
        json!({"Pod": reclaimed(pod("p", 0)), "NodeNameToMetaVictims": {"a": victims, "untainted": victims}});
    assert_eq!(filter.call("preempt", proposal).await["NodeNameToMetaVictims"], json!({"untainted": victims}));
    cluster.delete(NODES, "untainted").await;
    place(pod("ordinary", 0)).await;
    place(with(
        reclaimed(pod("tolerant", 0)),
        json!({"spec": {"tolerations": [{"key": STOCK[0], "operator": "Exists"}]}}),
    ))
    .await;
    cluster.create(PODS, reclaimed(pod("waits", 0))).await;
    let why = cluster.event("FailedScheduling").await;
    assert_has(&why, &format!("2 node(s) had the untolerated CNR taint {}", STOCK[0]));
    assert_has(&why, "agent katalyst-agent is not ready");
    // No object that the scheduler watches changes.
    cluster.write("taints.yaml", "builtin: cel\ntaint: node.name == 'b'");
    assert_eq!(cluster.bound("waits").await["spec"]["nodeName"], "a");

    drop(controller);
    let on_b = json!({"spec": {"nodeSelector": {"tainted": "yes"}}});
    cluster.patch(NODES, "b", json!({"metadata": {"labels": {"tainted": "yes"}}})).await;
    for pod in [reclaimed(pod("unguarded", 0)), pod("later", 0)] {
        assert_eq!(place(with(pod, on_b.clone())).await, "b");
    }
}

#[tokio::test]
async fn the_taints_of_other_writers_count_on_every_crd_and_the_answer_needs_no_request() {
    for crd in cnr_crds() {
        let cluster = Cluster::new().await;
        cluster.install(&crd).await;
        cluster
            .create(CNRS, with(cnr("theirs"), json!({"spec": {"taints": [taint("pressure", has_qos_level(&crd))]}})))
            .await;
        cluster.create(CNRS, cnr("clean")).await;
        let flags = format!("{FILTER} --cnr-lifecycle-enabled=false --extender-cnr-filter");
        let (controller, proxy) = cluster.controller(&flags).await;
        let (filter, names) = (controller.extender().await.for_cnrs(), ["clean", "theirs", "no-cnr"]);
        let reads = proxy.count("GET customnoderesources");

        let answer = filter.filter(&reclaimed(pod("p", 0)), &names).await;
        assert_eq!(answer["NodeNames"], json!(["clean", "no-cnr"]));
        assert_has(answer["FailedAndUnresolvableNodes"]["theirs"].as_str().unwrap(), "pressure");
        assert_eq!(filter.filter(&pod("p", 0), &names).await["NodeNames"], json!(names));
        let whole =
            filter.call("filter", json!({"Pod": reclaimed(pod("p", 0)), "Nodes": {"items": names.map(node)}})).await;
        assert_eq!(whole["Nodes"]["items"], json!([node("clean"), node("no-cnr")]));
        assert_has(filter.call("filter", json!({"NodeNames": names})).await["Error"].as_str().unwrap(), "no Pod");
        assert_eq!((proxy.count("GET customnoderesources"), proxy.count("/pods")), (reads, 0));
    }
}
