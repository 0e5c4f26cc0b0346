//! Which modules a process may load: built-ins, and those that one of its keys has signed. The check is offline.

mod cosign;
mod key;

use std::path::{Path, PathBuf};

pub use key::PublicKey;

use self::cosign::SignedPayload;
use crate::builtin::is_builtin;
use crate::engine::read_at_most;
use crate::{Kind, LoadError, NamedBuiltin, Settings, digest};

/// The size of a bundle, or of what a signature in a registry signs.
pub const MAX_BUNDLE: usize = 256 << 10;

/// What speaks for a module's bytes.
#[derive(Clone, Default)]
pub enum Provenance {
    #[default]
    Unsigned,
    /// They come from reeve's own binary.
    Builtin,
    /// What `cosign sign-blob --bundle` wrote.
    Bundle(Vec<u8>),
    /// The manifest that they are a layer of, and what `cosign sign` stored for that.
    Artifact { manifest: Vec<u8>, signatures: Vec<ArtifactSignature> },
}

#[derive(Clone)]
pub enum ArtifactSignature {
    /// Of cosign 3: a Sigstore bundle with a DSSE envelope.
    Bundle(Vec<u8>),
    /// Of cosign 2: a layer, and the signature in its annotation.
    SimpleSigning { payload: Vec<u8>, signature: String },
}

/// With no key, anything may be loaded and configured.
#[derive(Clone, Default)]
pub struct Verifier {
    pub keys: Vec<PublicKey>,
    /// The built-ins that may have settings, each by its kind or as `cel`.
    pub allowed_builtins: Vec<String>,
}

impl Provenance {
    pub fn read_bundle(file: &Path) -> Result<Self, LoadError> {
        let too_large = || LoadError::in_file(file, format!("a bundle has at most {} KiB", MAX_BUNDLE >> 10));
        Ok(Self::Bundle(read_at_most(file, MAX_BUNDLE)?.ok_or_else(too_large)?))
    }

    /// `policy.wasm` has its bundle in `policy.wasm.bundle`.
    pub fn bundle_of(module: &Path) -> PathBuf {
        module.with_added_extension("bundle")
    }

    /// The bundle beside a module's file, if there is one.
    pub fn beside(module: &Path) -> Result<Self, LoadError> {
        let file = Self::bundle_of(module);
        match file.try_exists().map_err(|error| LoadError::in_file(&file, error))? {
            true => Self::read_bundle(&file),
            false => Ok(Self::Unsigned),
        }
    }

    /// Fails for a bundle that no key could accept for `module`, as far as that shows without one.
    pub fn check_form(&self, module: &[u8]) -> Result<(), LoadError> {
        let Self::Bundle(bundle) = self else { return Ok(()) };
        cosign::blob_signature(bundle, module).map(drop).map_err(LoadError::Untrusted)
    }
}

impl Verifier {
    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    /// The key that signed `module`. None if it needs no signature.
    pub fn verify(&self, module: &[u8], provenance: &Provenance) -> Result<Option<&PublicKey>, LoadError> {
        let signer = match provenance {
            _ if !self.has_keys() => return Ok(None),
            Provenance::Builtin if is_builtin(module) => return Ok(None),
            Provenance::Builtin => Err("it is no built-in of this reeve".into()),
            Provenance::Unsigned => {
                Err("it is not signed: it has no NAME.wasm.bundle beside it, from `cosign sign-blob --bundle`".into())
            }
            Provenance::Bundle(bundle) => self.blob_signer(module, bundle),
            Provenance::Artifact { manifest, .. } if !cosign::has_layer(manifest, &digest(module)) => {
                Err("it is no layer of its manifest, by SHA-256".into())
            }
            Provenance::Artifact { manifest, signatures } => self.artifact_signer(manifest, signatures),
        };
        signer.map(Some).map_err(LoadError::Untrusted)
    }

    /// Whether an artifact is worth downloading.
    pub fn check_manifest(&self, manifest: &[u8], signatures: &[ArtifactSignature]) -> Result<(), LoadError> {
        self.artifact_signer(manifest, signatures).map(drop).map_err(LoadError::Untrusted)
    }

    /// Settings are not signed. `named` is None for the kind's own built-in, which may always run without any.
    pub fn check_builtin(
        &self,
        kind: Kind,
        named: Option<&NamedBuiltin>,
        settings: &Settings,
    ) -> Result<(), LoadError> {
        let (name, is_default) =
            (named.map_or(kind.name(), NamedBuiltin::name), named.is_none() && settings.is_empty());
        if !self.has_keys() || is_default || self.allowed_builtins.iter().any(|allowed| allowed == name) {
            return Ok(());
        }
        Err(LoadError::Untrusted(format!(
            "settings are not signed, so builtin:{name} may be configured only with --policy-allow-builtin {name}"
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
        format!("it is not signed by the key {}", Vec::from_iter(self.keys.iter().map(PublicKey::id)).join(" or "))
    }
}
