//! What cosign writes: public keys and signatures. Nothing in a signature counts before a key has verified it.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer};
use serde_json::Value;
use sha2::{Digest, Sha256};
use webpki::{RawPublicKeyEntity, ring};

use super::ArtifactSignature;
use crate::{LoadError, one_line, read_at_most, short_digest};

const STATEMENT: &str = "application/vnd.in-toto+json";
/// The predicate type of a signature. The same key may also sign other attestations, such as a failed scan.
const SIGNS: &str = "https://sigstore.dev/cosign/sign/v1";
const SIMPLY_SIGNS: &str = "cosign container image signature";

/// A signature over a message which names an artifact.
pub(super) struct SignedPayload {
    pub message: Vec<u8>,
    pub signature: Vec<u8>,
    /// The digest of the artifact's manifest.
    pub subject: String,
}

impl SignedPayload {
    /// None if `signature` is malformed, or is an attestation of another type.
    pub fn read(signature: &ArtifactSignature) -> Option<Self> {
        match signature {
            ArtifactSignature::Bundle(bundle) => {
                let envelope = &json(bundle)?["dsseEnvelope"];
                let payload = decoded(&envelope["payload"])?;
                let statement = json(&payload).filter(|statement| statement["predicateType"] == SIGNS)?;
                let header = format!("DSSEv1 {} {STATEMENT} {} ", STATEMENT.len(), payload.len());
                Some(Self {
                    message: [header.as_bytes(), &payload].concat(),
                    signature: decoded(&envelope["signatures"][0]["sig"])?,
                    subject: format!("sha256:{}", one_line(statement["subject"][0]["digest"]["sha256"].as_str()?)),
                })
            }
            ArtifactSignature::SimpleSigning { payload, signature } => {
                let claim = json(payload).filter(|claim| claim["critical"]["type"] == SIMPLY_SIGNS)?;
                Some(Self {
                    message: payload.clone(),
                    signature: BASE64_STANDARD.decode(signature).ok()?,
                    subject: one_line(claim["critical"]["image"]["docker-manifest-digest"].as_str()?),
                })
            }
        }
    }
}

/// Returns the signature in a bundle from cosign 3 or 2. Fails if the bundle names other bytes than `module`.
pub(super) fn blob_signature(bundle: &[u8], module: &[u8]) -> Result<Vec<u8>, String> {
    let bundle = json(bundle).unwrap_or_default();
    let signed = &bundle["messageSignature"];
    let signature = decoded(&signed["signature"]).or_else(|| decoded(&bundle["base64Signature"]));
    let signature = signature.ok_or("its bundle is not what `cosign sign-blob --bundle` writes")?;
    let hash =
        decoded(&signed["messageDigest"]["digest"]).filter(|_| signed["messageDigest"]["algorithm"] == "SHA2_256");
    if hash.is_some_and(|hash| *hash != *Sha256::digest(module)) {
        return Err("its bundle signs other bytes: it was changed after it was signed".into());
    }
    Ok(signature)
}

pub(super) fn has_layer(manifest: &[u8], digest: &str) -> bool {
    let manifest = json(manifest).unwrap_or_default();
    manifest["layers"].as_array().is_some_and(|layers| layers.iter().any(|layer| layer["digest"] == digest))
}

fn json(bytes: &[u8]) -> Option<Value> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).ok()
}

fn decoded(text: &Value) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text.as_str()?).ok()
}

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
    /// Reads every key in a PEM file.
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
        // Try an empty signature: only an algorithm that fits the key's type gets as far as calling it invalid.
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
