//! The leader's copy of a module from a registry, with which a host starts while the registry or its login does not work.

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use reeve_engine::signature::ArtifactSignature;
use reeve_engine::{Engine, Kind, Provenance, RawModule, short_digest};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::config_map::{COPY_OF, ModuleConfigMap, StoredModule, stored_in};
use super::{ModuleSource, PinnedRevision};
use crate::api::{CONFIG_MAPS, Client, Write};

/// What stands in the place of a bundle, as JSON.
#[derive(Serialize, Deserialize)]
struct Pulled {
    manifest: ByteString,
    /// Each is a bundle, or a payload with its signature.
    signatures: Vec<(ByteString, Option<String>)>,
}

/// The end of the name of the leader's copy of a module from a registry. None for any other source.
pub(crate) fn suffix(source: &ModuleSource) -> Option<String> {
    let ModuleSource::Oci(artifact) = source else { return None };
    Some(format!("-pulled-{}", short_digest(artifact.reference.as_bytes(), 16)))
}

/// A failure only leaves the hosts to pull for themselves.
pub(crate) async fn write(client: &Client, kind: Kind, source: ModuleSource, module: RawModule) {
    let Ok(Some(copy)) = crate::blocking(move || Ok(new(kind, &source, module))).await else { return };
    // The name stands for the artifact, whose signatures may have changed since an earlier copy.
    let _ = client.write(Write::Delete, &CONFIG_MAPS.within(client.namespace()).named(&copy.name), &json!({})).await;
    copy.create(client).await.unwrap_or_else(|error| tracing::warn!(%error, "the pulled module has no copy"));
}

/// None if the module is from elsewhere, or too large for a ConfigMap.
fn new(kind: Kind, source: &ModuleSource, module: RawModule) -> Option<ModuleConfigMap> {
    let Provenance::Artifact { manifest, signatures } = module.provenance else { return None };
    let stored = |signature| match signature {
        ArtifactSignature::Bundle(bundle) => (ByteString(bundle), None),
        ArtifactSignature::SimpleSigning { payload, signature } => (ByteString(payload), Some(signature)),
    };
    let pulled = Pulled { manifest: ByteString(manifest), signatures: signatures.into_iter().map(stored).collect() };
    let provenance = Provenance::Bundle(serde_json::to_vec(&pulled).ok()?);
    let stored = StoredModule::pack(RawModule { provenance, ..module }).ok()?;
    let mut copy = ModuleConfigMap::new(COPY_OF, kind, stored);
    copy.name = format!("reeve-{kind}{}", suffix(source)?);
    Some(copy)
}

pub(crate) async fn read(client: &Client, engine: &Engine, kind: Kind, pinned: &PinnedRevision) -> Option<RawModule> {
    let path = CONFIG_MAPS.within(&pinned.namespace).named(&format!("reeve-{kind}{}", suffix(&pinned.source)?));
    let copy: ConfigMap = client.fetch(&path).await.ok()?.decode().ok()?;
    let key = copy.binary_data.as_ref()?.keys().find(|key| !key.ends_with(".bundle"))?.clone();
    let stored = stored_in(copy, &key)?;
    let Pulled { manifest: ByteString(manifest), signatures } = serde_json::from_slice(stored.bundle.as_ref()?).ok()?;
    let signature = |(ByteString(bytes), signature)| match signature {
        Some(signature) => ArtifactSignature::SimpleSigning { payload: bytes, signature },
        None => ArtifactSignature::Bundle(bytes),
    };
    let provenance = Provenance::Artifact { manifest, signatures: signatures.into_iter().map(signature).collect() };
    Some(RawModule { provenance, ..stored.unpack(engine.limits.size).ok()? })
}
