//! The watched CNRs. A read never lags behind reeve's own writes.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use parking_lot::Mutex;
use reeve_engine::Text;
use serde_json::{Value, json};

use super::source::Detail;
use crate::api::cache::{Cache, OnChange};
use crate::api::{CNRS, Client, Write};
use crate::error::Result;
use crate::objects::MANAGER;
use crate::objects::cnr::{API_VERSION, Cnr, KIND};

pub(crate) struct Cnrs {
    pub cache: Cache<Cnr>,
    detail: Detail,
    /// Written to since the watch last spoke of them.
    superseded: Mutex<HashSet<Text>>,
}

impl Cnrs {
    pub fn new(detail: Detail) -> Self {
        let cache = Cache::new("cnrs", CNRS.all().metadata_only(detail == Detail::Metadata));
        Self { cache, detail, superseded: Mutex::default() }
    }

    pub async fn watch(&self, client: &Client, changed: impl Fn(&Text)) -> Infallible {
        self.cache.run(client, self.on_change(changed)).await
    }

    fn on_change(&self, changed: impl Fn(&Text)) -> impl OnChange<Cnr> {
        move |old: Option<&Cnr>, new: Option<&Cnr>| {
            let Some(Cnr { name, .. }) = new.or(old) else { return };
            if self.superseded.lock().remove(name) || old.map(Cnr::relevant) != new.map(Cnr::relevant) {
                changed(name);
            }
        }
    }

    pub async fn read(&self, client: &Client, name: &str) -> Result<Option<Arc<Cnr>>> {
        // A broken watch would miss the very change that is to be repaired.
        let is_current = self.cache.is_fresh() && !self.superseded.lock().contains(name);
        if is_current { Ok(self.cache.get(name)) } else { self.read_live(client, name).await }
    }

    pub async fn read_live(&self, client: &Client, name: &str) -> Result<Option<Arc<Cnr>>> {
        Ok(client.get(&CNRS.named(name).metadata_only(self.detail == Detail::Metadata)).await?.map(Arc::new))
    }

    /// Merges `patch` into `cnr` unless that has changed, or makes a CNR of it where there was none. One that has a
    /// `kind` is applied.
    pub async fn write(&self, client: &Client, name: &Text, cnr: Option<&Cnr>, mut patch: Value) -> Result<()> {
        if !client.is_dry_run() {
            self.superseded.lock().insert(name.clone());
        }
        let (how, path) = match cnr {
            Some(cnr) => {
                patch["metadata"]["resourceVersion"] = json!(cnr.resource_version);
                match patch.get("kind") {
                    Some(_) => (Write::Apply, CNRS.named(name).with("fieldManager", MANAGER).with("force", "true")),
                    None => (Write::Merge, CNRS.named(name)),
                }
            }
            None => (Write::Create, CNRS.all()),
        };
        if !matches!(how, Write::Merge) {
            (patch["apiVersion"], patch["kind"]) = (API_VERSION.into(), KIND.into());
            patch["metadata"]["name"] = json!(name);
        }
        // An apply would otherwise make a CNR that has just been deleted anew.
        if let (Write::Apply, Some(cnr)) = (how, cnr) {
            patch["metadata"]["uid"] = json!(cnr.uid);
        }
        // Without this, a CRD of the older shape would silently drop a taint's `qosLevel`.
        let strictness = if patch.get("spec").is_some() { "Strict" } else { "" };
        client.write(how, &path.with("fieldValidation", strictness).metadata_only(true), &patch).await.map(drop)
    }
}
