//! Trusts a server whose certificate is itself among the authorities, as Go does. rustls refuses the one that
//! `openssl req -x509` makes, since that says it is a CA.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, SignatureScheme};
use x509_parser::parse_x509_certificate;
use x509_parser::time::ASN1Time;

#[derive(Debug)]
pub(crate) struct SelfSigned {
    pub authorities: Vec<CertificateDer<'static>>,
    /// For any other certificate.
    pub usual: Arc<dyn ServerCertVerifier>,
}

impl SelfSigned {
    /// Whether an authority could be the certificate of the server `name`.
    pub fn may_be(authority: &CertificateDer<'_>, name: &ServerName<'_>) -> bool {
        ParsedCertificate::try_from(authority).and_then(|parsed| verify_server_name(&parsed, name)).is_ok()
    }
}

impl ServerCertVerifier for SelfSigned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if !self.authorities.iter().any(|authority| authority == certificate) {
            return self.usual.verify_server_cert(certificate, intermediates, name, ocsp, now);
        }
        verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
        let (_, parsed) = parse_x509_certificate(certificate).map_err(|_| CertificateError::BadEncoding)?;
        let is_valid =
            ASN1Time::from_timestamp(now.as_secs() as i64).is_ok_and(|now| parsed.validity().is_valid_at(now));
        is_valid.then(ServerCertVerified::assertion).ok_or(CertificateError::Expired.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
