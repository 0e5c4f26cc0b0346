//! The watched CNRs. A read never lags behind reeve's own writes.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use reeve_engine::Text;
use serde_json::{Value, json};

use super::source::Reads;
use crate::api::{CNRS, Cache, Client, Phase, Write};
use crate::objects::cnr::{API_VERSION, KIND};
use crate::objects::{Cnr, MANAGER};
use crate::{Never, Result};

pub(crate) struct Cnrs {
    pub cache: Cache<Cnr>,
    metadata_only: bool,
    /// The CNRs that reeve has written since the watch last showed them.
    superseded: Mutex<HashSet<Text>>,
}

impl Cnrs {
    pub fn new(metadata_only: bool) -> Self {
        let cache = Cache::new("cnrs", CNRS.all().metadata_only(metadata_only));
        Self { cache, metadata_only, superseded: Mutex::default() }
    }

    pub fn are_installed(&self) -> bool {
        self.cache.phase() == Phase::Listed
    }

    pub fn missing(&self) -> Option<&'static str> {
        (self.cache.phase() == Phase::NotInstalled).then_some("the cluster has no CNR CRD; see `reeve crds --cnr`")
    }

    pub async fn watch(&self, client: &Client, changed: impl Fn(&Text) + Sync) -> Never {
        let on_change = |states: &[&Cnr]| {
            let only_status_changed = matches!(states, [old, new] if new.is_new_version_of(old));
            if self.superseded.lock().remove(&states[0].name) || !only_status_changed {
                changed(&states[0].name);
            }
        };
        self.cache.run(client, &on_change).await
    }

    pub async fn read(&self, client: &Client, name: &str, reads: Reads) -> Result<Option<Arc<Cnr>>> {
        // A broken watch would miss the very change that is to be repaired.
        let is_current = self.cache.is_fresh() && !self.superseded.lock().contains(name);
        if reads == Reads::Watched && (is_current || self.cache.phase() == Phase::NotInstalled) {
            return Ok(self.cache.get(name));
        }
        Ok(client.get(&CNRS.named(name).metadata_only(self.metadata_only)).await?.map(Arc::new))
    }

    /// Writes `patch`, on condition that `cnr` is still current; creates the CNR if `cnr` is None. A patch with a
    /// `kind` is sent as a server-side apply, any other as a merge patch.
    pub async fn write(&self, client: &Client, name: &Text, cnr: Option<&Cnr>, mut patch: Value) -> Result<()> {
        if !client.is_dry_run {
            self.superseded.lock().insert(name.clone());
        }
        let (how, path) = match (cnr, patch.get("kind")) {
            (None, _) => (Write::Create, CNRS.all()),
            (_, None) => (Write::Merge, CNRS.named(name)),
            _ => (Write::Apply, CNRS.named(name).with("fieldManager", MANAGER).with("force", "true")),
        };
        if let Some(cnr) = cnr {
            patch["metadata"]["resourceVersion"] = json!(cnr.resource_version);
        }
        if !matches!(how, Write::Merge) {
            (patch["apiVersion"], patch["kind"]) = (API_VERSION.into(), KIND.into());
            patch["metadata"]["name"] = json!(name);
        }
        // Without the UID, an apply would recreate a CNR that has just been deleted.
        if let (Write::Apply, Some(cnr)) = (how, cnr) {
            patch["metadata"]["uid"] = json!(cnr.uid);
        }
        // Without strict validation, a CRD that lacks `qosLevel` would silently drop that field from a taint.
        let strictness = if patch.get("spec").is_some() { "Strict" } else { "" };
        client.write(how, &path.with("fieldValidation", strictness).metadata_only(true), &patch).await.map(drop)
    }
}
