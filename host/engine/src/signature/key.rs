//! A public key, as `cosign generate-key-pair` or `cosign public-key` writes it.

use std::path::Path;

use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer};
use webpki::{RawPublicKeyEntity, ring};

use crate::{LoadError, read_at_most, short_digest};

/// cosign 2 hashes with SHA-256 whatever the key, and cosign 3 by the key's size.
const ALGORITHMS: [&dyn SignatureVerificationAlgorithm; 4] =
    [ring::ECDSA_P256_SHA256, ring::ECDSA_P384_SHA256, ring::ECDSA_P384_SHA384, ring::RSA_PKCS1_2048_8192_SHA256];

#[derive(Clone)]
pub struct PublicKey {
    der: SubjectPublicKeyInfoDer<'static>,
    /// The first 16 hex digits of the SHA-256 of the DER.
    pub id: String,
}

impl PublicKey {
    /// Each key in a PEM file.
    pub fn read(file: &Path) -> Result<Vec<Self>, LoadError> {
        let text = read_at_most(file, 1 << 20, "it is larger than 1 MiB")?;
        Self::parse(&text).map_err(|cause| LoadError::in_file(file, cause))
    }

    pub fn parse(pem: &[u8]) -> Result<Vec<Self>, String> {
        let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem);
        let keys: Option<Vec<_>> = SubjectPublicKeyInfoDer::pem_slice_iter(pem).map(Result::ok).collect();
        let keys = keys.filter(|keys| !keys.is_empty());
        keys.ok_or("expected a PUBLIC KEY in PEM, such as cosign.pub")?.into_iter().map(Self::new).collect()
    }

    fn new(der: SubjectPublicKeyInfoDer<'static>) -> Result<Self, String> {
        let key = Self { id: short_digest(&der, 16), der };
        // Only an algorithm that fits the key gets as far as the signature.
        if !key.attempts(b"", b"").any(|outcome| outcome == Err(webpki::Error::InvalidSignatureForPublicKey)) {
            return Err("expected a key of ECDSA P-256, ECDSA P-384 or RSA".into());
        }
        Ok(key)
    }

    pub(super) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        self.attempts(message, signature).any(|outcome| outcome.is_ok())
    }

    fn attempts(&self, message: &[u8], signature: &[u8]) -> impl Iterator<Item = Result<(), webpki::Error>> {
        let verify =
            |algorithm| RawPublicKeyEntity::try_from(&self.der)?.verify_signature(algorithm, message, signature);
        ALGORITHMS.into_iter().map(verify)
    }
}
