//! Where the agents' readings are stored.

use crate::api::{Client, LEASES, Path};
use crate::error::Result;
use crate::objects::reading::{GPU_USAGE, lease_name};
use crate::objects::{Node, Reading, Table};

pub(crate) fn within(namespace: &str) -> Path {
    LEASES.within(namespace).with("labelSelector", GPU_USAGE)
}

/// Where the node's agent writes its readings, if it measures.
pub(crate) fn namespace(node: &Node) -> Option<String> {
    Table::published(node)?.usage_in
}

pub(crate) async fn read(client: &Client, node: &Node) -> Result<Option<Reading>> {
    let Some(namespace) = namespace(node) else { return Ok(None) };
    let path = LEASES.within(&namespace).named(&lease_name(&node.facts.name));
    client.find(&path).await
}
