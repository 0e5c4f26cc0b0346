//! Modules that are kept in ConfigMaps.

use std::collections::BTreeMap;
use std::io::Read;

use flate2::Compression;
use flate2::read::{GzEncoder, MultiGzDecoder};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use reeve_engine::signature::Provenance;
use reeve_engine::{Kind, LoadError, RawModule, digest};

use super::spec::{MODULE_KEY, ModuleSource};
use crate::api::types::named;
use crate::api::{CONFIG_MAPS, Client, Write};
use crate::error::{Error, Result, found};

/// The API server's limit for all of a ConfigMap's data.
const LIMIT: usize = 1 << 20;
/// How a key ends whose module is compressed.
const GZIP: &str = ".gz";

/// A module as a ConfigMap holds it.
#[derive(Clone, PartialEq)]
pub(crate) struct Stored {
    bytes: Vec<u8>,
    is_compressed: bool,
    bundle: Option<Vec<u8>>,
}

impl Stored {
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

    /// The module, of which no more than `limit` bytes are ever unpacked.
    pub fn unpack(&self, limit: usize) -> Result<RawModule> {
        let provenance = self.bundle.clone().map_or(Provenance::Unsigned, Provenance::Bundle);
        if !self.is_compressed {
            return Ok(RawModule::new(self.bytes.clone(), provenance));
        }
        let mut module = Vec::new();
        match MultiGzDecoder::new(&*self.bytes).take(limit as u64 + 1).read_to_end(&mut module) {
            Ok(size) if size > limit => Err(LoadError::TooLarge(limit).into()),
            Ok(_) => Ok(RawModule::new(module, provenance)),
            Err(error) => Err(Error::Refused(format!("its key ends in {GZIP}, but gzip cannot unpack it: {error}"))),
        }
    }
}

pub(crate) async fn read(client: &Client, namespace: &str, name: &str, key: &str) -> Result<Stored> {
    let path = CONFIG_MAPS.within(namespace).named(name);
    let Some(config_map) = client.retry(|| client.get_whole::<ConfigMap>(&path)).await? else {
        return Err(Error::Unavailable(format!(
            "{path} does not exist; reeve reads only its own namespace (-n {namespace})"
        )));
    };
    let mut binary = config_map.binary_data.unwrap_or_default();
    // kubectl puts a file of text, as a bundle is, under `data`.
    let text = config_map.data.unwrap_or_default().remove(&bundle_key(key)).map(String::into_bytes);
    let bundle = text.or(binary.remove(&bundle_key(key)).map(|ByteString(bundle)| bundle)).filter(|it| !it.is_empty());
    match binary.remove(key) {
        Some(ByteString(bytes)) => Ok(Stored { is_compressed: key.ends_with(GZIP), bytes, bundle }),
        None => Err(Error::Refused(format!("{path} has no binaryData under the key {key:?}"))),
    }
}

/// What is signed is the module, whether or not it is stored compressed.
fn bundle_key(key: &str) -> String {
    format!("{}.bundle", key.strip_suffix(GZIP).unwrap_or(key))
}

/// An immutable ConfigMap that is named after the module and the bundle in it.
#[derive(Clone)]
pub(crate) struct ModuleConfigMap {
    pub name: String,
    pub object: ConfigMap,
    key: String,
    stored: Stored,
}

impl ModuleConfigMap {
    pub fn new(prefix: &str, stored: Stored) -> Self {
        let Stored { bytes, is_compressed, bundle } = stored.clone();
        let key = format!("{MODULE_KEY}{}", if is_compressed { GZIP } else { "" });
        let digest = digest(&[&bytes, bundle.as_deref().unwrap_or_default()].concat());
        let name = format!("{prefix}-{}", &digest["sha256:".len()..][..16]);
        let mut files = BTreeMap::from([(key.clone(), ByteString(bytes))]);
        files.extend(bundle.map(|bundle| (bundle_key(&key), ByteString(bundle))));
        let object = ConfigMap {
            metadata: named(&name),
            immutable: Some(true),
            binary_data: Some(files),
            ..ConfigMap::default()
        };
        Self { name, object, key, stored }
    }

    pub fn labelled(mut self, key: &str, kind: Kind) -> Self {
        self.object.metadata.labels = Some(BTreeMap::from([(key.into(), kind.to_string())]));
        self
    }

    pub fn source(&self) -> ModuleSource {
        ModuleSource::ConfigMap { name: self.name.clone(), key: self.key.clone() }
    }

    /// One that exists already must hold the same module.
    pub async fn create(&self, client: &Client) -> Result<()> {
        let all = CONFIG_MAPS.within(client.namespace());
        let path = all.clone().named(&self.name).metadata_only(true);
        let attempt = || async {
            if found(client.read(&path).await)?.is_none() {
                return client.write(Write::Create, &all, &self.object).await.map(drop);
            }
            if read(client, client.namespace(), &self.name, &self.key).await? != self.stored {
                return Err(Error::Unavailable(format!(
                    "ConfigMap {} holds other bytes than it should; delete it",
                    self.name
                )));
            }
            Ok(())
        };
        client.retry(attempt).await
    }
}
