//! Which modules a process may load: built-ins, and modules signed by a trusted key. The check is offline.

mod cosign;

use std::path::{Path, PathBuf};

use self::cosign::SignedPayload;
use crate::{Builtin, LoadError, RawModule, Settings, digest, read_at_most};

pub use cosign::PublicKey;

/// The largest bundle, or signed payload in a registry, in bytes.
pub const MAX_BUNDLE: usize = 256 << 10;

/// Where a module's bytes come from, and their signatures.
#[derive(Clone, PartialEq)]
pub enum Provenance {
    Unsigned,
    /// The bytes come from reeve's own binary.
    Builtin(Builtin),
    /// What `cosign sign-blob --bundle` wrote.
    Bundle(Vec<u8>),
    /// The OCI manifest that has the bytes as a layer, and the signatures that `cosign sign` stored for the manifest.
    Artifact {
        manifest: Vec<u8>,
        signatures: Vec<ArtifactSignature>,
    },
}

#[derive(Clone, PartialEq)]
pub enum ArtifactSignature {
    /// From cosign 3: a Sigstore bundle with a DSSE envelope.
    Bundle(Vec<u8>),
    /// From cosign 2: a layer, and the signature in its annotation.
    SimpleSigning { payload: Vec<u8>, signature: String },
}

/// With no key, anything may be loaded and configured.
#[derive(Clone, Default)]
pub struct Verifier {
    pub keys: Vec<PublicKey>,
    /// The built-ins that may have settings.
    pub allowed_builtins: Vec<Builtin>,
}

impl Provenance {
    pub fn read_bundle(file: &Path) -> Result<Self, LoadError> {
        read_at_most(file, MAX_BUNDLE, format!("a bundle has at most {} KiB", MAX_BUNDLE >> 10)).map(Self::Bundle)
    }

    /// `policy.wasm` has its bundle in `policy.wasm.bundle`.
    pub(crate) fn bundle_of(module: &Path) -> PathBuf {
        module.with_added_extension("bundle")
    }

    /// Reads the bundle beside a module's file. `Unsigned` if there is no bundle.
    pub fn beside(module: &Path) -> Result<Self, LoadError> {
        let file = Self::bundle_of(module);
        let exists = file.try_exists().map_err(|error| LoadError::in_file(&file, error))?;
        if exists { Self::read_bundle(&file) } else { Ok(Self::Unsigned) }
    }

    /// Fails if the bundle is malformed or names other bytes than `module`. Needs no key, and verifies no signature.
    pub fn check_form(&self, module: &[u8]) -> Result<(), LoadError> {
        let Self::Bundle(bundle) = self else { return Ok(()) };
        cosign::blob_signature(bundle, module).map(drop).map_err(LoadError::Untrusted)
    }
}

impl Verifier {
    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    /// Returns the key that signed `module`, or None if the module needs no signature.
    pub fn verify(&self, module: &RawModule) -> Result<Option<&PublicKey>, LoadError> {
        let RawModule { bytes, provenance } = module;
        let signer = match provenance {
            _ if !self.has_keys() => return Ok(None),
            Provenance::Builtin(builtin) if builtin.module().bytes == *bytes => return Ok(None),
            Provenance::Builtin(_) => Err("it is no built-in of this reeve".into()),
            Provenance::Unsigned => {
                Err("it is not signed: it has no NAME.wasm.bundle beside it, from `cosign sign-blob --bundle`".into())
            }
            Provenance::Bundle(bundle) => self.blob_signer(bytes, bundle),
            Provenance::Artifact { manifest, .. } if !cosign::has_layer(manifest, &digest(bytes)) => {
                Err("it is no layer of its manifest, by SHA-256".into())
            }
            Provenance::Artifact { manifest, signatures } => self.artifact_signer(manifest, signatures),
        };
        signer.map(Some).map_err(LoadError::Untrusted)
    }

    /// Checks the signatures of an artifact's manifest, so that an untrusted artifact need not be downloaded.
    pub fn check_manifest(&self, manifest: &[u8], signatures: &[ArtifactSignature]) -> Result<(), LoadError> {
        self.artifact_signer(manifest, signatures).map(drop).map_err(LoadError::Untrusted)
    }

    /// Settings are not signed, so with keys a built-in runs only as a kind's default, unless it is allowed by name.
    pub(crate) fn check_builtin(&self, builtin: Builtin, settings: &Settings) -> Result<(), LoadError> {
        let is_default = builtin != Builtin::Cel && settings.is_empty();
        if !self.has_keys() || is_default || self.allowed_builtins.contains(&builtin) {
            return Ok(());
        }
        Err(LoadError::Untrusted(format!(
            "settings are not signed, so builtin:{0} may be configured only with --policy-allow-builtin {0}",
            builtin.name()
        )))
    }

    fn blob_signer(&self, module: &[u8], bundle: &[u8]) -> Result<&PublicKey, String> {
        let signature = cosign::blob_signature(bundle, module)?;
        let signer = self.keys.iter().find(|key| key.verifies(module, &signature));
        signer.ok_or_else(|| format!("{}, or it was changed after it was signed", self.another_key()))
    }

    fn artifact_signer(&self, manifest: &[u8], signatures: &[ArtifactSignature]) -> Result<&PublicKey, String> {
        let (claims, artifact) = (Vec::from_iter(signatures.iter().filter_map(SignedPayload::read)), digest(manifest));
        let signed = self.keys.iter().flat_map(|key| claims.iter().map(move |claim| (key, claim)));
        let signed = Vec::from_iter(signed.filter(|(key, claim)| key.verifies(&claim.message, &claim.signature)));
        match signed.iter().find(|(_, claim)| claim.subject == artifact) {
            Some((key, _)) => Ok(key),
            None if claims.is_empty() => Err("it is not signed: its registry has nothing from `cosign sign`".into()),
            None if signed.is_empty() => Err(self.another_key()),
            None => Err(format!("its signature is for another artifact, {}", signed[0].1.subject)),
        }
    }

    fn another_key(&self) -> String {
        format!("it is not signed by the key {}", Vec::from_iter(self.keys.iter().map(|key| &*key.id)).join(" or "))
    }
}
