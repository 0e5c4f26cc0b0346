//! Deletes the CNRs whose Node is gone.

use std::convert::Infallible;
use std::time::Duration;

use futures::StreamExt;

use crate::api::types::delete_if;
use crate::api::{CNRS, Client, NODES, Write};
use crate::error::{Result, found};
use crate::job::Term;
use crate::objects::Meta;
use crate::objects::cnr::Cnr;

pub(crate) async fn run(term: &Term<'_>, period: Duration) -> Infallible {
    loop {
        let mut orphans = term.fleet.cnrs.cache.all();
        orphans.retain(|cnr| !cnr.terminating && term.fleet.nodes.get(&cnr.name).is_none());
        let sweep_one = |cnr: std::sync::Arc<Cnr>| async move {
            if let Err(error) = delete_if_orphaned(&term.client, &cnr).await {
                tracing::warn!(%error, "CNR {} is kept until the next sweep", cnr.name);
            }
        };
        futures::stream::iter(orphans).for_each_concurrent(4, sweep_one).await;
        tokio::time::sleep(period).await;
    }
}

async fn delete_if_orphaned(client: &Client, cnr: &Cnr) -> Result<()> {
    if client.get::<Meta>(&NODES.named(&cnr.name).metadata_only(true)).await?.is_some() {
        return Ok(());
    }
    // A new Node of this name adopts the CNR by a patch, which changes its version.
    let options = delete_if(&cnr.uid, Some(&cnr.resource_version));
    if found(client.write(Write::Delete, &CNRS.named(&cnr.name), &options).await)?.is_some() && !client.is_dry_run() {
        tracing::info!("deleted CNR {}, whose Node is gone", cnr.name);
    }
    Ok(())
}
