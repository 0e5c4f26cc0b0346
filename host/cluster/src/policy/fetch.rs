//! From a source to bytes, and from bytes to a revision.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff};
use reeve_engine::{Builtin, Engine, Kind, RawModule, Revision, Settings, digest};

use super::config_map::{self, StoredModule};
use super::{ModuleSource, PinnedRevision};
use crate::api::{Client, backoff};
use crate::{Error, Result, blocking, found, refuse};

pub(crate) struct Fetched {
    pub module: RawModule,
    /// The source, with an OCI tag resolved to a digest.
    pub source: ModuleSource,
    /// The ConfigMap's content, if the source is a ConfigMap.
    pub stored: Option<StoredModule>,
}

/// A source, and the namespace of its ConfigMap or pull secret.
type Place<'a> = (&'a ModuleSource, &'a str);

pub async fn module(client: &Client, engine: &Engine, kind: Kind, (source, namespace): Place<'_>) -> Result<Fetched> {
    let (limit, mut source) = (engine.limits.size, source.clone());
    let module = match &mut source {
        ModuleSource::Builtin { name } => Builtin::named(kind, name.as_deref()).map_err(Error::Refused)?.module(),
        ModuleSource::Oci(artifact) if client.saved.is_some() => {
            refuse!("{} is in a registry, and not in the files; `reeve snapshot` saves it", artifact.reference)
        }
        ModuleSource::Oci(artifact) => artifact.pull(Some((client, namespace)), engine).await?,
        ModuleSource::ConfigMap { name, key } => {
            let Some(stored) = found(config_map::read(client, namespace, name, key).await)? else {
                let advice = format!("reeve reads only its own namespace (-n {namespace})");
                return Err(Error::Unavailable(format!("ConfigMap {namespace}/{name} does not exist; {advice}")));
            };
            return blocking(move || Ok(Fetched { module: stored.unpack(limit)?, source, stored: Some(stored) })).await;
        }
        ModuleSource::Unknown(source) => refuse!("this reeve does not know the source {source}; upgrade it"),
    };
    Ok(Fetched { module, source, stored: None })
}

pub async fn compile(engine: &Engine, kind: Kind, module: RawModule, settings: Settings) -> Result<Arc<Revision>> {
    let engine = engine.clone();
    blocking(move || Ok(engine.revision(&module, kind, settings)?)).await
}

pub(crate) async fn builtin(engine: &Engine, kind: Kind) -> Result<Arc<Revision>> {
    compile(engine, kind, Builtin::Of(kind).module(), Settings::new()).await
}

/// The pauses between attempts to fetch a module. A registry counts each pull against a limit, for all who share an address.
pub(crate) fn retries(is_pulled: bool) -> ExponentialBackoff {
    backoff(Duration::from_millis(250), Duration::from_secs(if is_pulled { 600 } else { 15 })).build()
}

/// Loads a revision that a status names. Skips the fetch if the module is in memory and, given keys, is signed.
pub async fn revision(client: &Client, engine: &Engine, kind: Kind, pinned: &PinnedRevision) -> Result<Arc<Revision>> {
    let (expected, settings) = (pinned.digest_here(kind), pinned.info.settings.clone());
    // Built-ins are in memory unsigned. A status must not get past the keys by naming a built-in's digest.
    if let Some(module) = engine.find(expected).filter(|module| !engine.verifier.has_keys() || module.is_signed())
        && !matches!(pinned.source, ModuleSource::Builtin { .. })
    {
        return blocking(move || Ok(Arc::new(Revision::new(module, kind, settings)?))).await;
    }
    let module = match super::pulled_copy::read(client, engine, kind, pinned).await {
        Some(copy) if digest(&copy.bytes) == expected && engine.verifier.verify(&copy).is_ok() => copy,
        _ => module(client, engine, kind, (&pinned.source, &pinned.namespace)).await?.module,
    };
    if digest(&module.bytes) != expected {
        // If the new bytes also lack a signature, report that instead.
        engine.verifier.verify(&module)?;
        return Err(Error::Unavailable(format!("its bytes no longer have the digest {expected}")));
    }
    compile(engine, kind, module, settings).await
}
