//! `reeve gpus`, with `cordon` and `uncordon`.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use reeve_engine::{Lookup, one_line};
use serde_json::json;

use crate::api::{Client, NODES, Write};
use crate::job::Report;
use crate::objects::{GPU_CORDONS, Meta, Node, Reading, Row, Table, inventory};
use crate::state::usage::{Control, NodeUsage};
use crate::state::{NodeState, Part, Source, read_reading, readings_in, readings_namespace};
use crate::{Error, Result};

const AGENTS_ANSWER: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(250);

/// The usage of `node`, or else of every node that shares GPUs, sorted by name.
pub async fn usage(client: &Client, node: Option<&str>) -> Result<Vec<NodeUsage>> {
    // Whoever may read Nodes and pods gets an answer, even with no right to the controller's ConfigMap.
    let scope = Report::read(client).await.unwrap_or_default().scope;
    let source = Source::new(client, scope, &[Part::NodeStatus, Part::GpuPods]);
    let usage = |state: &NodeState, reading: Result<Option<&Reading>, &Error>| {
        let reading = reading.map(|reading| reading.filter(|reading| client.now() < reading.expires));
        let usage = NodeUsage::of(state, reading.ok().flatten(), client.now())?;
        Some(NodeUsage { control: reading.ok().map(|reading| Control::of(&state.node, reading)), ..usage })
    };
    if let Some(name) = node {
        let state = client.retry(|| source.live(name, &[Part::GpuPods])).await?;
        let usage = usage(&state, read_reading(client, &state.node).await.as_ref().map(Option::as_ref));
        return usage.map(|usage| vec![usage]).ok_or_else(|| inventory::no_gpus(name));
    }
    let nodes = client.list(&NODES.all(), |node: &Node| node.gpu_memory > 0).await?;
    source.gpu_pods.list_once(client).await?;
    let mut listed = HashMap::new();
    for namespace in HashSet::<String>::from_iter(nodes.iter().filter_map(readings_namespace)) {
        let list = client.list(&readings_in(&namespace), |_: &Reading| true).await;
        listed.insert(namespace, list);
    }
    let of_node = |node: Node| {
        let list = readings_namespace(&node).map_or(Ok(&[][..]), |namespace| listed[&namespace].as_deref());
        let reading = list.map(|list| list.iter().find(|reading| reading.node == node.facts.name));
        usage(&source.cached(node.into()), reading)
    };
    Ok(nodes.into_iter().filter_map(of_node).collect())
}

/// Closes a GPU, named by its index or UUID, to new pods. Its pods stay.
pub async fn cordon(client: &Client, node: &str, gpu: &str, reason: &str) -> Result<()> {
    client.retry(|| set_cordon(client, node, gpu, Some(reason))).await.map(drop)
}

/// Opens a GPU to new pods, and has the agent retry it if it is unhealthy. False if it was healthy and not cordoned.
pub async fn uncordon(client: &Client, node: &str, gpu: &str) -> Result<bool> {
    let was_cordoned = client.retry(|| set_cordon(client, node, gpu, None)).await?;
    let Some(mut row) = read_row(client, node, gpu).await?.filter(|row| !row.healthy) else { return Ok(was_cordoned) };
    if row.failed.is_some() {
        tracing::warn!("GPU {gpu} is unhealthy: {}. The agent is asked to try it again", one_line(&row.problem));
        row = try_again(client, node, row).await?;
    }
    let problem = if row.problem.is_empty() { "its agent must be restarted".into() } else { one_line(&row.problem) };
    row.healthy.then_some(true).ok_or(Error::Refused(format!("GPU {gpu} of node {node} stays unhealthy: {problem}")))
}

async fn read_row(client: &Client, node: &str, gpu: &str) -> Result<Option<Row>> {
    let node = client.fetch(&NODES.named(node)).await?.reduce()?;
    Ok(Table::rows(&node).into_iter().find(|row| inventory::is_named(row, gpu)))
}

/// Asks the agent, by an annotation on the Node, to check a failed GPU again. Returns the GPU's new state.
async fn try_again(client: &Client, node: &str, failed: Row) -> Result<Row> {
    let path = NODES.named(node).metadata_only(true);
    let [ask, withdraw] =
        [&failed.failed, &None].map(|time| json!({"metadata": {"annotations": {failed.retry_key(): time}}}));
    client.retry(|| client.write(Write::Merge, &path, &ask)).await?;
    let poll = async {
        loop {
            match read_row(client, node, &failed.uuid).await?.filter(|row| row.failed != failed.failed) {
                Some(row) => return Ok(row),
                None => tokio::time::sleep(POLL).await,
            }
        }
    };
    let answer = tokio::time::timeout(AGENTS_ANSWER, poll).await;
    client.retry(|| client.write(Write::Merge, &path, &withdraw)).await?;
    answer.map_err(|_| Error::Failed(format!("the agent on node {node} did not answer within {AGENTS_ANSWER:?}")))?
}

async fn set_cordon(client: &Client, name: &str, gpu: &str, reason: Option<&str>) -> Result<bool> {
    let path = NODES.named(name);
    let reply = client.read(&path).await?;
    let (node, metadata): (Node, Meta) = (reply.reduce()?, reply.reduce()?);
    let value = inventory::changed_cordons(&node, gpu, reason)?;
    if value.as_deref() == node.facts.annotations.value(GPU_CORDONS) {
        return Ok(false);
    }
    let patch =
        json!({"metadata": {"resourceVersion": metadata.resource_version, "annotations": {GPU_CORDONS: value}}});
    client.write(Write::Merge, &path.metadata_only(true), &patch).await.map(|_| true)
}
