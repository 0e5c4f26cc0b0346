//! What must hold of any signature. The real cosign's are in `tests/tests/registry`.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rcgen::{KeyPair, SigningKey};
use reeve_engine::signature::{ArtifactSignature, Provenance, PublicKey, Verifier};
use reeve_engine::{Builtin, Engine, Kind, Limits, LoadError, RawModule, digest};
use serde_json::json;

fn trusting(key: &KeyPair) -> Verifier {
    Verifier { keys: PublicKey::parse(key.public_key_pem().as_bytes()).unwrap(), ..Verifier::default() }
}

fn sign(key: &KeyPair, message: &[u8]) -> String {
    BASE64_STANDARD.encode(key.sign(message).unwrap())
}

fn manifest(module: &[u8]) -> Vec<u8> {
    json!({"layers": [{"digest": digest(module)}]}).to_string().into()
}

fn attestation(key: &KeyPair, manifest: &[u8], predicate: &str) -> ArtifactSignature {
    let subject = json!({"digest": {"sha256": digest(manifest)["sha256:".len()..]}});
    let statement = json!({"subject": [subject], "predicateType": predicate}).to_string();
    let sig = sign(key, format!("DSSEv1 28 application/vnd.in-toto+json {} {statement}", statement.len()).as_bytes());
    let envelope = json!({"payload": BASE64_STANDARD.encode(statement), "signatures": [{"sig": sig}]});
    ArtifactSignature::Bundle(json!({"dsseEnvelope": envelope}).to_string().into())
}

fn each_form(key: &KeyPair, module: &[u8]) -> [Provenance; 4] {
    let (blob, manifest) = (sign(key, module), manifest(module));
    let image = json!({"docker-manifest-digest": digest(&manifest)});
    let payload =
        Vec::from(json!({"critical": {"type": "cosign container image signature", "image": image}}).to_string());
    let artifact = |signature| Provenance::Artifact { manifest: manifest.clone(), signatures: vec![signature] };
    [
        Provenance::Bundle(json!({"base64Signature": blob}).to_string().into()),
        Provenance::Bundle(json!({"messageSignature": {"signature": blob}}).to_string().into()),
        artifact(attestation(key, &manifest, "https://sigstore.dev/cosign/sign/v1")),
        artifact(ArtifactSignature::SimpleSigning { signature: sign(key, &payload), payload }),
    ]
}

fn spoil(bytes: &mut [u8], (at, bits): (Index, u8)) {
    *at.get_mut(bytes) ^= bits;
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

    #[test]
    fn a_signature_holds_for_its_key_and_its_bytes_alone(
        module in prop::collection::vec(any::<u8>(), 1..99),
        change in (any::<Index>(), 1..=255_u8),
    ) {
        let ([key, other], mut changed) = ([(); 2].map(|()| KeyPair::generate().unwrap()), module.clone());
        spoil(&mut changed, change);
        let verifier = trusting(&key);
        for mut form in each_form(&key, &module) {
            prop_assert_eq!(verifier.verify(&RawModule::new(module.clone(), form.clone())).unwrap().map(|key| &key.id), Some(&verifier.keys[0].id));
            prop_assert!(trusting(&other).verify(&RawModule::new(module.clone(), form.clone())).is_err());
            prop_assert!(verifier.verify(&RawModule::new(changed.clone(), form.clone())).is_err());
            // Nor does it help to edit what goes with the changed bytes.
            match &mut form {
                Provenance::Bundle(bundle) => spoil(bundle, change),
                Provenance::Artifact { manifest: named, signatures } => {
                    *named = manifest(&changed);
                    let mut spoilt = signatures[0].clone();
                    let (ArtifactSignature::Bundle(bytes) | ArtifactSignature::SimpleSigning { payload: bytes, .. }) = &mut spoilt;
                    spoil(bytes, change);
                    signatures.push(spoilt);
                }
                _ => unreachable!(),
            }
            prop_assert!(verifier.verify(&RawModule::new(changed.clone(), form.clone())).is_err());
        }
    }

    #[test]
    fn a_damaged_key_accepts_no_other_signer(change in (any::<Index>(), 1..=255_u8)) {
        let [key, other] = [(); 2].map(|()| KeyPair::generate().unwrap());
        let (mut pem, mut verifier) = (key.public_key_pem().into_bytes(), Verifier::default());
        spoil(&mut pem, change);
        if let Ok(keys) = PublicKey::parse(&pem) {
            verifier.keys = keys;
            prop_assert!(each_form(&other, b"m").iter().all(|form| verifier.verify(&RawModule::new(b"m", form.clone())).is_err()));
        }
    }
}

#[test]
fn an_attestation_of_something_else_is_no_signature() {
    let (key, manifest) = (KeyPair::generate().unwrap(), manifest(b"m"));
    let signatures = vec![attestation(&key, &manifest, "https://cosign.sigstore.dev/attestation/vuln/v1")];
    let refusal =
        trusting(&key).verify(&RawModule::new(b"m", Provenance::Artifact { manifest, signatures })).err().unwrap();
    assert!(refusal.to_string().starts_with("it is not signed:"), "{refusal}");
}

#[test]
fn neither_memory_nor_the_cache_lets_unsigned_bytes_in() {
    let (key, module, cache) = (KeyPair::generate().unwrap(), Kind::PodOrder.builtin(), tempfile::tempdir().unwrap());
    let open = Engine::with_cache(Limits::default(), cache.path()).unwrap();
    let unsigned = &RawModule::new(module, Provenance::Unsigned);
    let _before = open.load(unsigned).unwrap();
    let engine = open.with_verifier(trusting(&key));
    assert!(engine.find(&digest(module)).is_none());
    assert!(matches!(engine.load(unsigned), Err(LoadError::Untrusted(_))));
    let signed = engine.load(&RawModule::new(module, each_form(&key, module)[0].clone())).unwrap();
    assert!(signed.is_signed() && matches!(engine.load(unsigned), Err(LoadError::Untrusted(_))));
}

#[test]
fn only_a_built_in_passes_as_one() {
    let verifier = trusting(&KeyPair::generate().unwrap());
    for builtin in [Builtin::Of(Kind::Taints).module(), Builtin::Cel.module()] {
        assert!(verifier.verify(&builtin).is_ok());
        let refusal =
            verifier.verify(&RawModule::new([&*builtin.bytes, &[0]].concat(), builtin.provenance)).err().unwrap();
        assert!(refusal.to_string().contains("no built-in"), "{refusal}");
    }
}
