//! Finds what `cosign sign` has stored for a manifest.

use reeve_engine::digest;
use reeve_engine::signature::{ArtifactSignature, MAX_BUNDLE, Verifier};

use super::Manifest;
use super::registry::Repository;
use crate::error::{Error, Result};

const BUNDLE: &str = "application/vnd.dev.sigstore.bundle.v0.3+json";
/// The type that cosign gives its entry in the index of a registry with no referrers API.
const EMPTY: &str = "application/vnd.oci.empty.v1+json";
const SIMPLE_SIGNING: &str = "application/vnd.dev.cosign.simplesigning.v1+json";
const ANNOTATION: &str = "dev.cosignproject.cosign/signature";
/// Of each form. New ones are added at the end.
const MOST: usize = 32;

/// Fails unless one of them is good. One that cannot be read matters only then.
pub async fn find(repository: &Repository, verifier: &Verifier, manifest: &[u8]) -> Result<Vec<ArtifactSignature>> {
    let mut search = Search { repository, signatures: Vec::new(), failure: None };
    let digest = digest(manifest);
    let tag = digest.replace(':', "-");
    let index = repository.referrers(&digest).await;
    search.bundles(index).await;
    if verifier.check_manifest(manifest, &search.signatures).is_err() {
        search.bundles(repository.manifest(&tag).await).await;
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
    async fn bundles(&mut self, index: Answer) {
        let mut referrers = self.parsed(index).manifests;
        referrers.retain(|it| {
            [BUNDLE, EMPTY, ""].contains(&&*it.artifact_type) && self.repository.checked(&it.digest).is_ok()
        });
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

    /// What does not parse holds no signature.
    fn parsed(&mut self, answer: Answer) -> Manifest {
        self.bytes(answer).and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }
}
