//! Reads from one repository of a registry. Every answer has a cap on its size, which no OCI client crate offers.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use oci_spec::distribution::Reference;
use reeve_engine::one_line;
use reqwest::header::{ACCEPT, AUTHORIZATION, LINK, LOCATION, RETRY_AFTER, WWW_AUTHENTICATE};
use reqwest::{RequestBuilder, Response, StatusCode, Url, redirect};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls_platform_verifier::Verifier;
use serde_json::Value;
use sha2::{Digest, Sha256, Sha512};
use std::sync::Arc;

use super::pull_secret::Login;
use crate::net::SelfSigned;
use crate::policy::Oci;
use crate::{Error, Result, refuse, with_causes};

/// The size limit of every answer but a layer. The distribution spec has registries accept manifests of this size.
const MAX_DOCUMENT: usize = 4 << 20;
const SILENCE: Duration = Duration::from_secs(15);
const MAX_REDIRECTS: usize = 10;
const MAX_PAGES: usize = 16;
/// Docker Hub's window. A registry that asks for more must not stop reeve for longer.
const LONGEST_WAIT: Duration = Duration::from_secs(6 * 3600);
const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";

/// By registry and user, whom a registry limits apart: until when its last `Retry-After` has asked for no request.
static PAUSED: parking_lot::Mutex<BTreeMap<(String, String), SystemTime>> = parking_lot::Mutex::new(BTreeMap::new());

pub(crate) struct Repository {
    pub reference: Reference,
    http: reqwest::Client,
    scheme: &'static str,
    credentials: Credentials,
    user: String,
}

enum Credentials {
    None,
    Basic(Login),
    Bearer(String),
}

impl Repository {
    pub fn new(artifact: &Oci) -> Result<Self> {
        let bundle = artifact.ca_bundle.as_deref().unwrap_or_default();
        let authorities = CertificateDer::pem_slice_iter(bundle.as_bytes()).collect::<Result<Vec<_>, _>>().ok();
        let Some(authorities) = authorities.filter(|found| found.is_empty() == bundle.is_empty()) else {
            refuse!("the CA bundle is not certificates in PEM");
        };
        let reference = artifact.parsed()?;
        let usual = Verifier::new_with_extra_roots(authorities.clone(), crate::net::crypto().into());
        let usual = Arc::new(usual.map_err(|error| cannot_pull(&reference, with_causes(&error)))?);
        let verifier = Arc::new(SelfSigned { authorities, usual });
        let tls = rustls::ClientConfig::builder_with_provider(crate::net::crypto().into())
            .with_safe_default_protocol_versions();
        let tls = tls
            .map_err(|error| cannot_pull(&reference, with_causes(&error)))?
            .dangerous()
            .with_custom_certificate_verifier(verifier)
            .with_no_client_auth();
        let http = reqwest::Client::builder()
            .user_agent(concat!("reeve/", env!("CARGO_PKG_VERSION")))
            .tls_backend_preconfigured(tls)
            .redirect(redirect::Policy::none())
            .connect_timeout(SILENCE)
            .read_timeout(SILENCE);
        let http = http.build().map_err(|error| cannot_pull(&reference, with_causes(&error)))?;
        let scheme = if artifact.plain_http { "http" } else { "https" };
        Ok(Self { reference, http, scheme, credentials: Credentials::None, user: String::new() })
    }

    /// Returns the manifest of the reference. Later requests use the same credentials.
    pub async fn log_in(&mut self, login: Option<&Login>) -> Result<Vec<u8>> {
        let name = self.reference.digest().or(self.reference.tag()).unwrap_or("latest");
        let path = format!("manifests/{name}");
        (self.credentials, self.user) = (Credentials::None, login.map(|it| it.username.clone()).unwrap_or_default());
        let mut response = self.get(&path).await?;
        // A manifest may be public where its layer is not.
        if response.status().is_client_error() || login.is_some() {
            // Some registries hide a private repository behind a 403 or a 404, and name their challenge only at /v2/.
            if self.challenge(&response).is_none() {
                response = self.send(self.http.get(self.url(""))).await?;
            }
            self.credentials = self.answer(self.challenge(&response).unwrap_or_default(), login).await?;
            response = self.get(&path).await?;
        }
        let manifest = self.document(response).await?;
        self.reference.digest().map(|digest| self.check(digest, &manifest)).transpose()?;
        Ok(manifest)
    }

    /// `name` is a tag or a digest. None if the registry has no such manifest.
    pub async fn manifest(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let response = self.get(&format!("manifests/{name}")).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        self.document(response).await.map(Some)
    }

    /// The pages of the index of the manifests that refer to `digest`. Empty if the registry has no such API.
    pub async fn referrers(&self, digest: &str) -> Result<Vec<Vec<u8>>> {
        let (mut response, mut pages) = (self.get(&format!("referrers/{digest}")).await?, Vec::new());
        if response.status().is_client_error() && response.status() != StatusCode::TOO_MANY_REQUESTS {
            return Ok(pages);
        }
        loop {
            let links = response.headers().get_all(LINK).iter().filter_map(|links| links.to_str().ok());
            let link = links
                .flat_map(|links| links.split('<'))
                .filter_map(|link| link.split_once('>'))
                .find(|(_, about)| about.contains("next"));
            let next = link.and_then(|(url, _)| response.url().join(url).ok()).filter(|url| self.is_the_registrys(url));
            pages.push(self.document(response).await?);
            let Some(next) = next.filter(|_| pages.len() < MAX_PAGES) else { return Ok(pages) };
            response = self.get_url(next.as_str()).await?;
        }
    }

    /// Downloads a blob and checks its digest. None if the blob is longer than `limit` bytes.
    pub async fn blob(&self, digest: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        let bytes = self.body(self.get(&format!("blobs/{}", self.checked(digest)?)).await?, limit).await?;
        bytes.map(|bytes| self.check(digest, &bytes).map(|()| bytes)).transpose()
    }

    /// Refuses a digest that is not safe to put into a URL, since the registry chose it.
    pub fn checked<'a>(&self, digest: &'a str) -> Result<&'a str> {
        let is_digest = digest.contains(':') && digest.chars().all(|it| it == ':' || it.is_ascii_alphanumeric());
        is_digest.then_some(digest).ok_or_else(|| self.failed(format!("{:?} is no digest", one_line(digest))))
    }

    pub fn failed(&self, cause: impl ToString) -> Error {
        cannot_pull(&self.reference, cause.to_string())
    }

    fn check(&self, digest: &str, bytes: &[u8]) -> Result<()> {
        let actual = match digest.starts_with("sha512:") {
            true => format!("sha512:{}", hex::encode(Sha512::digest(bytes))),
            false => format!("sha256:{}", hex::encode(Sha256::digest(bytes))),
        };
        if actual == digest { Ok(()) } else { Err(self.failed(format!("what came for {digest} has another digest"))) }
    }

    /// Only the registry itself may name the token service that gets the login, and no host that it redirects to.
    fn challenge<'a>(&self, response: &'a Response) -> Option<&'a str> {
        response.headers().get(WWW_AUTHENTICATE).filter(|_| self.is_the_registrys(response.url()))?.to_str().ok()
    }

    fn is_the_registrys(&self, url: &Url) -> bool {
        Url::parse(&self.url("")).is_ok_and(|ours| ours.origin() == url.origin())
    }

    async fn answer(&self, challenge: &str, login: Option<&Login>) -> Result<Credentials> {
        let challenges = http_auth::parse_challenges(challenge).unwrap_or_default();
        let Some(bearer) = challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer")) else {
            return Ok(login.cloned().map_or(Credentials::None, Credentials::Basic));
        };
        let parameter = |name: &str| {
            bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_unescaped())
        };
        let scope = Some(format!("repository:{}:pull", self.reference.repository()));
        let query = [("scope", scope), ("service", parameter("service"))];
        let realm = Url::parse(&parameter("realm").unwrap_or_default()).ok();
        let realm = realm.filter(|realm| ["https", self.scheme].contains(&realm.scheme()));
        let mut request =
            self.http.get(realm.ok_or_else(|| self.failed("it names no token service with TLS"))?).query(&query);
        if let Some(login) = login {
            request = request.basic_auth(&login.username, Some(&login.password));
        }
        let grant = self.document(self.send(request).await?).await?;
        let grant: Value = serde_json::from_slice(&grant).unwrap_or_default();
        let token = grant["token"].as_str().or(grant["access_token"].as_str()).map(String::from);
        token.map(Credentials::Bearer).ok_or_else(|| self.failed("its token service gave no token"))
    }

    fn url(&self, path: &str) -> String {
        format!("{}://{}/v2/{path}", self.scheme, self.reference.resolve_registry())
    }

    async fn get(&self, path: &str) -> Result<Response> {
        self.get_url(&self.url(&format!("{}/{path}", self.reference.repository()))).await
    }

    async fn get_url(&self, url: &str) -> Result<Response> {
        let request = self.http.get(url);
        let request = match &self.credentials {
            Credentials::None => request,
            Credentials::Basic(login) => request.basic_auth(&login.username, Some(&login.password)),
            Credentials::Bearer(token) => request.bearer_auth(token),
        };
        self.send(request.header(ACCEPT, MANIFEST_TYPES)).await
    }

    /// Follows redirects. reqwest would put the credentials back on the second redirect within another host.
    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let asker = (self.reference.resolve_registry().to_owned(), self.user.clone());
        if let Some(until) = PAUSED.lock().get(&asker).filter(|until| **until > SystemTime::now()) {
            return Err(self.failed(format!("it wants no request until {}", humantime::format_rfc3339_seconds(*until))));
        }
        let request = request.build().map_err(|error| self.broken(error))?;
        let (mut url, mut headers) = (request.url().clone(), request.headers().clone());
        for _ in 0..=MAX_REDIRECTS {
            let response = self.http.get(url.clone()).headers(headers.clone()).send().await;
            let response = response.map_err(|error| self.broken(error))?;
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            let Some(next) = location.and_then(|location| url.join(location.to_str().ok()?).ok()) else {
                PAUSED.lock().extend(retry_after(&response).map(|until| (asker, until)));
                return Ok(response);
            };
            if next.origin() != url.origin() {
                headers.remove(AUTHORIZATION);
            }
            url = next;
        }
        Err(self.failed(format!("it redirects more than {MAX_REDIRECTS} times")))
    }

    /// Leaves the URL out of the error, since a redirect's URL can hold a signature that grants access.
    fn broken(&self, error: reqwest::Error) -> Error {
        let may_lack_tls = error.is_connect() && self.scheme == "https";
        let advice =
            if may_lack_tls { "; a private CA needs --ca-file, and a registry without TLS --plain-http" } else { "" };
        self.failed(with_causes(&error.without_url()) + advice)
    }

    async fn document(&self, response: Response) -> Result<Vec<u8>> {
        let too_large = || self.failed(format!("an answer is larger than the limit of {} MiB", MAX_DOCUMENT >> 20));
        self.body(response, MAX_DOCUMENT).await?.ok_or_else(too_large)
    }

    /// Fails unless the status is a success. None if the body is longer than `limit` bytes.
    async fn body(&self, mut response: Response, limit: usize) -> Result<Option<Vec<u8>>> {
        let (status, mut bytes) = (response.status(), Vec::new());
        let limit = if status.is_success() { limit } else { 1024 };
        while bytes.len() <= limit
            && let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))?
        {
            bytes.extend_from_slice(&chunk);
        }
        if !status.is_success() {
            return Err(self.failed(format!("it answered {status}: {}", one_line(&String::from_utf8_lossy(&bytes)))));
        }
        Ok((bytes.len() <= limit).then_some(bytes))
    }
}

/// The header has seconds, or a date.
fn retry_after(response: &Response) -> Option<SystemTime> {
    let is_busy = [StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE].contains(&response.status());
    let (text, now) = (response.headers().get(RETRY_AFTER).filter(|_| is_busy)?.to_str().ok()?, SystemTime::now());
    let at_date = || SystemTime::from(chrono::DateTime::parse_from_rfc2822(text).ok()?).duration_since(now).ok();
    Some(now + text.parse().ok().map(Duration::from_secs).or_else(at_date)?.min(LONGEST_WAIT))
}

fn cannot_pull(reference: &Reference, cause: String) -> Error {
    Error::Unavailable(format!("cannot pull {reference}: {cause}"))
}
