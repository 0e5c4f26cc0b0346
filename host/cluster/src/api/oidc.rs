//! Renews the token of a kubeconfig's `oidc` provider, and saves it as kubectl does.
//!
//! kube can renew too, but keeps the new refresh token to itself. Where a refresh token works only once, that would log
//! kubectl out.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::Kubeconfig;
use reqwest::{Certificate, redirect};
use serde::Deserialize;
use serde_json::Value;

use crate::{Error, Result, blocking, with_causes};

pub(super) const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Settings = HashMap<String, String>;

/// A user with the `oidc` provider, and the kubeconfig that defines the user.
#[derive(Clone)]
pub(crate) struct OidcUser {
    name: String,
    file: PathBuf,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    refresh_token: Option<String>,
}

impl OidcUser {
    /// The user of `context`, if that has the provider. The first file that defines a user wins.
    pub fn of(context: &str, files: &[(PathBuf, Kubeconfig)]) -> Option<Self> {
        let context = files.iter().flat_map(|(_, config)| &config.contexts).find(|each| each.name == context)?;
        let name = context.context.as_ref()?.user.clone()?;
        let defines = |(file, config): &(PathBuf, Kubeconfig)| {
            Some((file.clone(), config.auth_infos.iter().find(|user| user.name == name)?.auth_info.clone()))
        };
        let (file, user) = files.iter().find_map(defines)?;
        (user?.auth_provider?.name == "oidc").then_some(Self { name, file })
    }

    /// An ID token in place of `refused`.
    pub async fn renew(&self, refused: &str) -> Result<String> {
        let Self { name, file } = self;
        self.renew_and_save(refused).await.map_err(|error| {
            Error::Failed(format!(
                "cannot renew the OIDC token of {name} in {}: {}",
                file.display(),
                with_causes(&*error)
            ))
        })
    }

    async fn renew_and_save(&self, refused: &str) -> Result<String, Failure> {
        // Open for writing first, so that no refresh token is spent whose successor cannot be saved. The lock keeps two
        // commands from spending the same token.
        let file = File::options().write(true).open(&self.file)?;
        let file = blocking(move || Ok(file.lock().map(|()| file))).await??;
        let read = || -> Result<Value, Failure> { Ok(reeve_engine::yaml::read(&std::fs::read(&self.file)?)?) };
        let settings = Settings::deserialize(&*self.settings_in(&mut read()?)?)?;
        if let Some(newer) = settings.get(ID_TOKEN).filter(|stored| *stored != refused) {
            return Ok(newer.clone());
        }
        let Tokens { id_token, refresh_token } = refresh(&settings).await?;
        // kubectl takes no such lock, and may have changed the file meanwhile.
        let mut kubeconfig = read()?;
        let stored = self.settings_in(&mut kubeconfig)?;
        stored[ID_TOKEN] = id_token.clone().into();
        refresh_token.into_iter().for_each(|token| stored[REFRESH_TOKEN] = token.into());
        // Written in place, which keeps the file's mode, its owner and any link to it.
        let text = serde_saphyr::to_string(&kubeconfig)?;
        file.write_all_at(text.as_bytes(), 0)?;
        file.set_len(text.len() as u64)?;
        Ok(id_token)
    }

    fn settings_in<'a>(&self, kubeconfig: &'a mut Value) -> Result<&'a mut Value, &'static str> {
        let mut users = kubeconfig.get_mut("users").and_then(Value::as_array_mut).into_iter().flatten();
        let settings = users
            .find(|user| user["name"] == self.name)
            .and_then(|user| user.pointer_mut("/user/auth-provider/config"));
        settings.filter(|settings| settings.is_object()).ok_or("the user is gone")
    }
}

async fn refresh(settings: &Settings) -> Result<Tokens, Failure> {
    let optional = |name: &str| settings.get(name).map(String::as_str).filter(|value| !value.is_empty());
    let required = |name: &str| optional(name).ok_or_else(|| format!("it has no {name}; log in again"));
    let authorities = match (optional("idp-certificate-authority-data"), optional("idp-certificate-authority")) {
        (Some(data), _) => BASE64_STANDARD.decode(data)?,
        (None, file) => file.map(std::fs::read).transpose()?.unwrap_or_default(),
    };
    let http = reqwest::Client::builder().tls_certs_merge(Certificate::from_pem_bundle(&authorities)?);
    let http = http.https_only(true).redirect(redirect::Policy::none()).timeout(Duration::from_secs(30)).build()?;
    let discovery = format!("{}/.well-known/openid-configuration", required("idp-issuer-url")?.trim_end_matches('/'));
    let discovery: Value = http.get(discovery).send().await?.error_for_status()?.json().await?;
    let request = || http.post(discovery["token_endpoint"].as_str().unwrap_or_default());

    let (id, secret) = (required("client-id")?, optional("client-secret"));
    let grant = [("grant_type", Some("refresh_token")), ("refresh_token", Some(required(REFRESH_TOKEN)?))];
    // A provider takes the client's credentials in the header or in the form, and discovery often does not say which.
    let mut reply = request().basic_auth(id, secret).form(&grant).send().await?;
    if reply.status().is_client_error() {
        reply = request().form(&[grant, [("client_id", Some(id)), ("client_secret", secret)]].concat()).send().await?;
    }
    Ok(reply.error_for_status()?.json().await?)
}
