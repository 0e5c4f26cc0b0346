//! Issues the certificates of the extender and the webhook from a private CA, where a cluster has no issuer.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use clap::Args;
use k8s_openapi::api::core::v1::Secret;
use rcgen::{BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair};
use reeve_engine::flags::name;
use reeve_engine::syntax;
use serde_json::{Value, json};

use crate::api::{Client, SECRETS, WEBHOOKS, Write, named};
use crate::server::expiry;
use crate::{Error, Result, fail};

const YEAR: Duration = Duration::from_secs(365 * 86_400);
/// A machine whose clock is behind must accept a new certificate too.
const BACKDATED: Duration = Duration::from_secs(3600);

type Files = BTreeMap<String, String>;

/// The Secret with the CA, the extender's certificate and the scheduler's.
#[derive(Args)]
pub struct Certificates {
    /// The Secret's name
    #[arg(value_parser = name)]
    pub secret: String,
    /// The names or addresses by which the scheduler reaches the extender
    #[arg(required = true, value_parser = host)]
    hosts: Vec<String>,
    /// How long the two certificates last. Their CA lasts ten years
    #[arg(long, env = "REEVE_CERTIFICATE_LIFETIME", default_value = "8760h", value_parser = lifetime, value_name = "DURATION")]
    lifetime: Duration,
    /// Instead, replace those of an existing Secret if less than a third of --lifetime is left
    #[arg(long)]
    pub renew: bool,
    /// Instead, give this MutatingWebhookConfiguration the Secret's CA
    #[arg(long, value_parser = name, conflicts_with = "renew", value_name = "NAME")]
    webhook: Option<String>,
}

fn host(text: &str) -> Result<String, String> {
    let is_name = syntax::is_subdomain(&text.trim_start_matches("*.").to_lowercase());
    let is_host = is_name || text.parse::<IpAddr>().is_ok();
    is_host.then(|| text.into()).ok_or_else(|| "expected one DNS name or IP address, with no scheme or port".into())
}

fn lifetime(text: &str) -> Result<Duration, String> {
    let fits = |lifetime: &Duration| (1..=87_600 * 3600).contains(&lifetime.as_secs());
    Some(syntax::duration(text)?).filter(fits).ok_or_else(|| "expected from 1s to 87600h".into())
}

impl Certificates {
    /// Returns whether the Secret has changed, and a phrase that says so.
    pub async fn run(&self, client: &Client) -> Result<(bool, &'static str)> {
        if let Some(webhook) = &self.webhook {
            return client
                .retry(|| self.set_ca_bundle(client, webhook))
                .await
                .map(|()| (false, "has the webhook's CA"));
        }
        Ok(match self.renew {
            true if self.renew(client).await? => (true, "is renewed"),
            true => (false, "is not due for renewal"),
            false if self.create(client).await? => (true, "is created"),
            false => (false, "exists already"),
        })
    }

    async fn set_ca_bundle(&self, client: &Client, webhook: &str) -> Result<()> {
        let (secret, path) = (SECRETS.within(client.namespace()).named(&self.secret), WEBHOOKS.named(webhook));
        let (files, stored): (Value, Value) =
            (client.read(&secret).await?.decode()?, client.read(&path).await?.decode()?);
        let Some(authority) = files["data"].get("ca.crt") else { fail!("{secret} has no ca.crt") };
        let mut webhooks = stored["webhooks"].as_array().cloned().unwrap_or_default();
        webhooks.iter_mut().for_each(|webhook| webhook["clientConfig"]["caBundle"] = authority.clone());
        let patch =
            json!({"metadata": {"resourceVersion": stored["metadata"]["resourceVersion"]}, "webhooks": webhooks});
        if patch["webhooks"] != stored["webhooks"] {
            client.write(Write::Merge, &path, &patch).await?;
        }
        Ok(())
    }

    /// False if the Secret exists already, in which case it stays as it is.
    async fn create(&self, client: &Client) -> Result<bool> {
        let files = self.with_a_new_authority().map_err(|error| self.unissued(&error))?;
        let secrets = SECRETS.within(client.namespace());
        let secret = Secret { metadata: named(&self.secret), string_data: Some(files), ..Secret::default() };
        let attempt = || async {
            match client.write(Write::Create, &secrets, &secret).await {
                Err(Error::Conflict { .. }) => Ok(false),
                created => created.map(|_| true),
            }
        };
        client.retry(attempt).await
    }

    /// Replaces both certificates if less than a third of the lifetime is left, and returns whether it did. The CA
    /// stays, because kube-scheduler reads the CA only at startup.
    async fn renew(&self, client: &Client) -> Result<bool> {
        let path = SECRETS.within(client.namespace()).named(&self.secret);
        let attempt = || async {
            let secret: Secret = client.read(&path).await?.decode()?;
            let file = |name: &str| str::from_utf8(&secret.data.as_ref()?.get(name)?.0).ok();
            let soon = SystemTime::now() + self.lifetime / 3;
            let lasts = |name| file(name).and_then(|pem| expiry(pem.as_bytes())).is_some_and(|end| end > soon);
            let replace = "delete it, make it again, and restart the scheduler";
            if !lasts("ca.crt") {
                fail!("the CA in {path} is missing or about to expire; {replace}");
            }
            if lasts("tls.crt") && lasts("client.crt") {
                return Ok(false);
            }
            let key = file("ca.key").and_then(|pem| KeyPair::from_pem(pem).ok());
            let key = key.ok_or_else(|| Error::Failed(format!("{path} has no ca.key to renew with; {replace}")))?;
            let files = self.signed_by(key).map_err(|error| self.unissued(&error))?;
            let patch = json!({"metadata": {"resourceVersion": secret.metadata.resource_version}, "stringData": files});
            client.write(Write::Merge, &path, &patch).await.map(|_| true)
        };
        client.retry(attempt).await
    }

    fn with_a_new_authority(&self) -> Result<Files, rcgen::Error> {
        let key = KeyPair::generate()?;
        let own = [("ca.crt".into(), authority()?.self_signed(&key)?.pem()), ("ca.key".into(), key.serialize_pem())];
        Ok(self.signed_by(key)?.into_iter().chain(own).collect())
    }

    fn signed_by(&self, authority_key: KeyPair) -> Result<Files, rcgen::Error> {
        let (issuer, mut files) = (Issuer::new(authority()?, authority_key), Files::new());
        for (file, name, hosts, purpose) in [
            ("tls", "reeve-extender", &self.hosts[..], ExtendedKeyUsagePurpose::ServerAuth),
            ("client", "kube-scheduler", &[], ExtendedKeyUsagePurpose::ClientAuth),
        ] {
            let (mut leaf, key) = (subject(name, hosts, self.lifetime)?, KeyPair::generate()?);
            leaf.extended_key_usages = vec![purpose];
            files.insert(format!("{file}.crt"), leaf.signed_by(&key, &issuer)?.pem());
            files.insert(format!("{file}.key"), key.serialize_pem());
        }
        Ok(files)
    }

    fn unissued(&self, error: &rcgen::Error) -> Error {
        Error::Invalid(format!("cannot make a certificate for {:?}: {error}", self.hosts))
    }
}

fn authority() -> Result<CertificateParams, rcgen::Error> {
    let mut authority = subject("reeve-extender-ca", &[], YEAR * 10)?;
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    Ok(authority)
}

fn subject(name: &str, hosts: &[String], lifetime: Duration) -> Result<CertificateParams, rcgen::Error> {
    let (mut parameters, now) = (CertificateParams::new(hosts)?, SystemTime::now());
    parameters.distinguished_name.push(DnType::CommonName, name);
    (parameters.not_before, parameters.not_after) = ((now - BACKDATED).into(), (now + lifetime).into());
    Ok(parameters)
}
