//! Pulls a component from a registry, in the CNCF layout or in Kubewarden's.

mod pull_secret;
mod registry;

use std::collections::HashMap;
use std::time::Duration;

use k8s_openapi::api::core::v1::Secret;
use oci_spec::distribution::Reference;
use reeve_engine::signature::{ArtifactSignature, MAX_BUNDLE};
use reeve_engine::{Engine, LoadError, Provenance, RawModule, Verifier, digest};
use serde::Deserialize;

use super::Oci;
use crate::api::{Client, SECRETS};
use crate::objects::null_as_default;
use crate::{Error, Result, refuse};
use pull_secret::Login;
use registry::Repository;

const LAYER_TYPES: [&str; 2] = ["application/wasm", "application/vnd.wasm.content.layer.v1+wasm"];
const DEADLINE: Duration = Duration::from_secs(120);

/// A manifest has layers, and an index has manifests.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    #[serde(deserialize_with = "null_as_default")]
    layers: Vec<Descriptor>,
    #[serde(deserialize_with = "null_as_default")]
    manifests: Vec<Descriptor>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Descriptor {
    media_type: String,
    digest: String,
    size: usize,
    artifact_type: String,
    #[serde(deserialize_with = "null_as_default")]
    annotations: HashMap<String, String>,
}

impl Oci {
    /// Downloads the component, and pins the reference to its digest. `secrets` is the cluster and namespace of the pull
    /// secret. If the engine has keys, this fails unless the artifact has a good signature.
    pub async fn pull(&mut self, secrets: Option<(&Client, &str)>, engine: &Engine) -> Result<RawModule> {
        let mut repository = Repository::new(self)?;
        let reference = repository.reference.clone();
        let logins = match (&self.pull_secret, secrets) {
            (Some(name), Some((client, namespace))) => logins(client, namespace, name, &reference).await?,
            _ => Vec::new(),
        };
        let download = async {
            let mut manifest = repository.log_in(logins.first()).await;
            for login in logins.iter().skip(1) {
                if manifest.is_err() {
                    manifest = repository.log_in(Some(login)).await.or(manifest);
                }
            }
            let manifest = manifest?;
            let digest = reference.digest().map_or_else(|| digest(&manifest), String::from);
            let layer = layer(&repository, &manifest)?;
            // Check signatures before the download, so that retries of an unsigned artifact stay cheap.
            let signatures = match engine.verifier.has_keys() {
                true => signatures(&repository, &engine.verifier, &manifest).await?,
                false => Vec::new(),
            };
            let limit = engine.limits.size;
            let bytes = if layer.size <= limit { repository.blob(&layer.digest, limit).await? } else { None };
            let bytes = bytes.ok_or(LoadError::TooLarge(limit))?;
            self.reference = reference.clone_with_digest(digest).whole();
            Ok(RawModule::new(bytes, Provenance::Artifact { manifest, signatures }))
        };
        tokio::time::timeout(DEADLINE, download).await.map_err(|late| repository.failed(late))?
    }

    pub(crate) fn parsed(&self) -> Result<Reference> {
        let reference = self.reference.strip_prefix("oci://").unwrap_or(&self.reference);
        let flaw = |error| format!("{reference:?} is not REGISTRY/REPOSITORY:TAG or …@sha256:DIGEST: {error}");
        reference.parse().map_err(|error| Error::Invalid(flaw(error)))
    }
}

/// Returns the manifest's only Wasm layer.
fn layer(repository: &Repository, manifest: &[u8]) -> Result<Descriptor> {
    let reference = &repository.reference;
    let Manifest { mut layers, manifests } =
        serde_json::from_slice(manifest).map_err(|cause| repository.failed(format!("it has no manifest: {cause}")))?;
    if let Some(first) = manifests.first() {
        let example = reference.clone_with_digest(repository.checked(&first.digest)?.into());
        refuse!("{reference} is an index; name one of its manifests, such as {example}");
    }
    layers.retain(|layer| LAYER_TYPES.contains(&&*layer.media_type));
    let Ok([layer]) = <[_; 1]>::try_from(layers) else {
        let push = "push it with `oras push REFERENCE policy.wasm:application/wasm`";
        refuse!("{reference} needs exactly one layer of type application/wasm; {push}");
    };
    Ok(layer)
}

async fn logins(client: &Client, namespace: &str, name: &str, reference: &Reference) -> Result<Vec<Login>> {
    let path = SECRETS.within(namespace).named(name);
    let secret: Secret = client.fetch(&path).await?.decode()?;
    let advice = "make it with `kubectl create secret docker-registry`";
    pull_secret::logins(&secret, reference).map_err(|flaw| Error::Unavailable(format!("{path} {flaw}; {advice}")))
}

const BUNDLE: &str = "application/vnd.dev.sigstore.bundle.v0.3+json";
/// The type that cosign gives its entry in the index of a registry with no referrers API.
const EMPTY: &str = "application/vnd.oci.empty.v1+json";
const SIMPLE_SIGNING: &str = "application/vnd.dev.cosign.simplesigning.v1+json";
const ANNOTATION: &str = "dev.cosignproject.cosign/signature";
/// How many signatures of each form are read. Registries list the newest last, so the last are taken.
const MOST: usize = 32;

/// The signatures that `cosign sign` stored for a manifest. If none is good, fails with the first read error, if any.
async fn signatures(repository: &Repository, verifier: &Verifier, manifest: &[u8]) -> Result<Vec<ArtifactSignature>> {
    let mut search = Search { repository, signatures: Vec::new(), failure: None };
    let digest = digest(manifest);
    let tag = digest.replace(':', "-");
    let pages = repository.referrers(&digest).await.map_err(|error| search.failure = Some(error)).unwrap_or_default();
    let referrers = pages.into_iter().flat_map(|page| search.parsed(Ok(Some(page))).manifests).collect();
    search.bundles(referrers).await;
    if verifier.check_manifest(manifest, &search.signatures).is_err() {
        let referrers = search.parsed(repository.manifest(&tag).await).manifests;
        search.bundles(referrers).await;
        search.simple_signing(repository.manifest(&format!("{tag}.sig")).await).await;
    }
    match verifier.check_manifest(manifest, &search.signatures) {
        Ok(()) => Ok(search.signatures),
        Err(refusal) => Err(search.failure.unwrap_or(refusal.into())),
    }
}

struct Search<'a> {
    repository: &'a Repository,
    signatures: Vec<ArtifactSignature>,
    failure: Option<Error>,
}

type Answer = Result<Option<Vec<u8>>>;

impl Search<'_> {
    async fn bundles(&mut self, mut referrers: Vec<Descriptor>) {
        referrers.retain(|referrer| [BUNDLE, EMPTY, ""].contains(&&*referrer.artifact_type));
        referrers.retain(|referrer| self.repository.checked(&referrer.digest).is_ok());
        for referrer in referrers.iter().rev().take(MOST) {
            let layers = self.parsed(self.repository.manifest(&referrer.digest).await).layers;
            if let Some(layer) = layers.iter().find(|layer| layer.media_type == BUNDLE && layer.size <= MAX_BUNDLE) {
                let bundle = self.bytes(self.repository.blob(&layer.digest, MAX_BUNDLE).await);
                self.signatures.extend(bundle.map(ArtifactSignature::Bundle));
            }
        }
    }

    async fn simple_signing(&mut self, manifest: Answer) {
        let mut layers = self.parsed(manifest).layers;
        layers.retain(|layer| layer.media_type == SIMPLE_SIGNING);
        for mut layer in layers.into_iter().rev().take(MOST) {
            let payload = self.bytes(self.repository.blob(&layer.digest, MAX_BUNDLE).await);
            if let Some((payload, signature)) = payload.zip(layer.annotations.remove(ANNOTATION)) {
                self.signatures.push(ArtifactSignature::SimpleSigning { payload, signature });
            }
        }
    }

    fn bytes(&mut self, answer: Answer) -> Option<Vec<u8>> {
        answer.map_err(|error| _ = self.failure.get_or_insert(error)).ok()?
    }

    /// An answer that does not parse counts as an empty manifest.
    fn parsed(&mut self, answer: Answer) -> Manifest {
        self.bytes(answer).and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }
}
