//! Modules that are kept in ConfigMaps.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::{GzEncoder, MultiGzDecoder};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use reeve_engine::{Kind, LoadError, Lookup, Provenance, RawModule, short_digest};

use super::spec::MODULE_KEY;
use super::{ModuleSource, Policy};
use crate::api::{CONFIG_MAPS, Cache, Client, Write, delete_if, named};
use crate::objects::Meta;
use crate::{Error, Result, fail, found, refuse};

/// Labels a module that `apply` has stored.
pub(crate) const UPLOAD_OF: &str = "reeve.dev/upload-of";
/// Labels the leader's own copy of a module, which lets users change or delete the ConfigMap that the spec names.
pub(crate) const COPY_OF: &str = "reeve.dev/copy-of";
/// The API server's limit for all of a ConfigMap's data.
const LIMIT: usize = 1 << 20;
/// The suffix of a key whose module is compressed.
const GZIP: &str = ".gz";

/// A module as a ConfigMap holds it.
#[derive(Clone, PartialEq)]
pub(crate) struct StoredModule {
    bytes: Vec<u8>,
    is_compressed: bool,
    pub bundle: Option<Vec<u8>>,
}

impl StoredModule {
    /// For a ConfigMap in a file, which has no limit.
    pub fn whole(module: RawModule) -> Self {
        Self { bytes: module.bytes.into(), is_compressed: false, bundle: None }
    }

    /// Compresses only a module that would not fit otherwise.
    pub fn pack(RawModule { bytes: module, provenance }: RawModule) -> Result<Self> {
        let bundle = if let Provenance::Bundle(bundle) = provenance { Some(bundle) } else { None };
        let room = LIMIT.saturating_sub(bundle.as_ref().map_or(0, Vec::len));
        if module.len() <= room {
            return Ok(Self { bytes: module.into(), is_compressed: false, bundle });
        }
        let (mut packed, mut bytes) = (GzEncoder::new(&*module, Compression::best()).take(room as u64 + 1), Vec::new());
        if packed.read_to_end(&mut bytes).is_ok_and(|size| size <= room) {
            return Ok(Self { bytes, is_compressed: true, bundle });
        }
        Err(Error::Refused(format!(
            "the module has {} KiB, and even compressed it passes the 1024 that a ConfigMap holds. Push it to a \
             registry with `oras push REGISTRY/REPOSITORY:TAG policy.wasm:application/wasm`, \
             then run `reeve policy apply oci://REGISTRY/REPOSITORY:TAG`",
            module.len().div_ceil(1024)
        )))
    }

    /// Fails, without unpacking the rest, once a compressed module passes `limit` bytes.
    pub fn unpack(&self, limit: usize) -> Result<RawModule> {
        let provenance = self.bundle.clone().map_or(Provenance::Unsigned, Provenance::Bundle);
        if !self.is_compressed {
            return Ok(RawModule::new(self.bytes.clone(), provenance));
        }
        let mut module = Vec::new();
        match MultiGzDecoder::new(&*self.bytes).take(limit as u64 + 1).read_to_end(&mut module) {
            Ok(size) if size > limit => Err(LoadError::TooLarge(limit).into()),
            Ok(_) => Ok(RawModule::new(module, provenance)),
            Err(error) => refuse!("its key ends in {GZIP}, but gzip cannot unpack it: {error}"),
        }
    }
}

pub(crate) async fn read(client: &Client, namespace: &str, name: &str, key: &str) -> Result<StoredModule> {
    let path = CONFIG_MAPS.within(namespace).named(name);
    let config_map: ConfigMap = client.fetch(&path).await?.decode()?;
    stored_in(config_map, key).map_or_else(|| refuse!("{path} has no binaryData under the key {key:?}"), Ok)
}

pub(super) fn stored_in(config_map: ConfigMap, key: &str) -> Option<StoredModule> {
    let mut binary = config_map.binary_data.unwrap_or_default();
    // A signature bundle is text, so kubectl puts it under `data`.
    let text = config_map.data.unwrap_or_default().remove(&bundle_key(key)).map(String::into_bytes);
    let bundle = text.or(binary.remove(&bundle_key(key)).map(|ByteString(bundle)| bundle)).filter(|it| !it.is_empty());
    let ByteString(bytes) = binary.remove(key)?;
    Some(StoredModule { is_compressed: key.ends_with(GZIP), bytes, bundle })
}

/// The key of the signature bundle. It has no `.gz`, since the signature is of the uncompressed module.
fn bundle_key(key: &str) -> String {
    format!("{}.bundle", key.strip_suffix(GZIP).unwrap_or(key))
}

/// An immutable ConfigMap that is named after the module and the bundle in it.
pub(crate) struct ModuleConfigMap {
    pub name: String,
    key: String,
    stored: StoredModule,
    /// [`UPLOAD_OF`] or [`COPY_OF`], and the kind.
    label: (&'static str, Kind),
}

impl ModuleConfigMap {
    pub fn new(label: &'static str, kind: Kind, stored: StoredModule) -> Self {
        let key = format!("{MODULE_KEY}{}", if stored.is_compressed { GZIP } else { "" });
        let digest = short_digest(&[&stored.bytes, stored.bundle.as_deref().unwrap_or_default()].concat(), 16);
        let name = format!("reeve-{kind}{}-{digest}", if label == COPY_OF { "-copy" } else { "" });
        Self { name, key, stored, label: (label, kind) }
    }

    /// The object without its label, as it is kept in Git.
    pub fn object(&self) -> ConfigMap {
        let mut files = BTreeMap::from([(self.key.clone(), ByteString(self.stored.bytes.clone()))]);
        files.extend(self.stored.bundle.clone().map(|bundle| (bundle_key(&self.key), ByteString(bundle))));
        ConfigMap { metadata: named(&self.name), immutable: Some(true), binary_data: Some(files), data: None }
    }

    pub fn source(&self) -> ModuleSource {
        ModuleSource::ConfigMap { name: self.name.clone(), key: self.key.clone() }
    }

    /// A ConfigMap of this name that exists already must hold the same module.
    pub async fn create(&self, client: &Client) -> Result<()> {
        let (all, mut object) = (CONFIG_MAPS.within(client.namespace()), self.object());
        object.metadata.labels = Some([(self.label.0.into(), self.label.1.to_string())].into());
        let attempt = || async {
            match found(read(client, client.namespace(), &self.name, &self.key).await)? {
                None => client.write(Write::Create, &all, &object).await.map(drop),
                Some(stored) if stored == self.stored => Ok(()),
                Some(_) => fail!("ConfigMap {} holds other bytes than it should; delete it", self.name),
            }
        };
        client.retry(attempt).await
    }
}

/// Deletes the copies and uploads of `kind` that are not `in_use`, and that a live read of the Policy does not name.
///
/// An upload with no owner is kept: its `apply` is still under way. After writing the spec, `apply` patches or
/// recreates its upload, so the `resourceVersion` precondition protects an upload that a spec has just named.
pub async fn delete_unused(
    client: &Client,
    kind: Kind,
    all: &Cache<Meta>,
    in_use: impl Fn(&str) -> bool,
) -> Result<()> {
    let has = |config_map: &Meta, label: &str| config_map.labels.value(label) == Some(kind.name());
    let mut unused = all.all();
    unused.retain(|each| {
        (has(each, COPY_OF) || has(each, UPLOAD_OF) && !each.owner_references.is_empty()) && !in_use(&each.name)
    });
    for Meta { name, uid, resource_version, .. } in unused.iter().map(Arc::as_ref) {
        let live = match Policy::read(client, kind).await {
            Err(Error::NotInstalled { .. }) => return Ok(()),
            live => live?,
        };
        if !live.is_some_and(|live| live.names(name)) {
            let path = CONFIG_MAPS.within(client.namespace()).named(name);
            found(client.write(Write::Delete, &path, &delete_if(uid, Some(resource_version))).await)?;
        }
    }
    Ok(())
}
