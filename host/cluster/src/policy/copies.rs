//! reeve's own copies of modules that came from a ConfigMap. They let users change or delete that ConfigMap.

use reeve_engine::{Kind, Lookup};

use super::config_map::{ModuleConfigMap, Stored};
use super::object::Policy;
use super::spec::{ModuleSource, Spec};
use super::status::Status;
use crate::api::cache::Cache;
use crate::api::types::delete_if;
use crate::api::{CONFIG_MAPS, Client, POLICIES, Write};
use crate::error::{Error, Result, found};
use crate::objects::Meta;

const COPY_OF: &str = "reeve.dev/copy-of";

pub(crate) async fn create(client: &Client, kind: Kind, stored: Stored) -> Result<ModuleSource> {
    let copy = ModuleConfigMap::new(&format!("reeve-{kind}-copy"), stored).labelled(COPY_OF, kind);
    copy.create(client).await?;
    Ok(copy.source())
}

/// Deletes the copies that the Policy does not name, by what the caller knows of it and then by a live read.
pub(crate) async fn delete_unused(
    client: &Client,
    kind: Kind,
    config_maps: &Cache<Meta>,
    known: Option<(&Spec, &Status)>,
) -> Result<()> {
    let mut copies = config_maps.all();
    copies.retain(|copy| copy.labels.value(COPY_OF) == Some(kind.name()) && !names(known, &copy.name));
    for copy in copies {
        let live: Option<Policy> = match client.get(&POLICIES.named(kind.name())).await {
            Err(Error::NotInstalled { .. }) => return Ok(()),
            live => live?,
        };
        if !names(live.as_ref().map(|live| (&live.spec, &live.status)), &copy.name) {
            let path = CONFIG_MAPS.within(client.namespace()).named(&copy.name);
            found(client.write(Write::Delete, &path, &delete_if(&copy.uid, None)).await)?;
        }
    }
    Ok(())
}

fn names(policy: Option<(&Spec, &Status)>, config_map: &str) -> bool {
    let Some((spec, status)) = policy else { return false };
    status
        .revisions()
        .map(|pinned| &pinned.source)
        .chain([&spec.source])
        .any(|source| source.config_map() == Some(config_map))
}
