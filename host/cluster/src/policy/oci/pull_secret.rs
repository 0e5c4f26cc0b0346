//! Which logins of a pull secret go to a repository, by the kubelet's rules. No I/O.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use k8s_openapi::api::core::v1::Secret;
use oci_spec::distribution::Reference;
use serde::Deserialize;
use wildmatch::WildMatch;

use crate::objects::null_as_default;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Login {
    #[serde(deserialize_with = "null_as_default")]
    pub username: String,
    #[serde(deserialize_with = "null_as_default")]
    pub password: String,
    /// `USERNAME:PASSWORD` in base64. If set, it overrides `username` and `password`.
    #[serde(deserialize_with = "null_as_default")]
    auth: String,
}

/// The logins that match `reference`, in the order to try them: a longer path comes first.
pub(crate) fn logins(secret: &Secret, reference: &Reference) -> Result<Vec<Login>, String> {
    #[derive(Deserialize)]
    struct Config {
        auths: BTreeMap<String, Login>,
    }
    let file = |key: &str| secret.data.as_ref()?.get(key).map(|bytes| &bytes.0);
    let entries = match (file(".dockerconfigjson"), file(".dockercfg")) {
        (Some(config), _) => serde_json::from_slice(config).map(|Config { auths }| auths),
        (None, Some(auths)) => serde_json::from_slice(auths),
        (None, None) => return Err("has neither .dockerconfigjson nor .dockercfg".into()),
    };
    // The parser's own message may quote a password.
    let entries = entries.map_err(|error| format!("is no Docker configuration, at line {}", error.line()))?;
    let mut matches = Vec::from_iter(entries.iter().map(|(server, login)| (scope(server), login)));
    matches.retain(|(scope, _)| covers(*scope, reference));
    matches.sort_by_key(|((host, path), _)| std::cmp::Reverse(format!("{host}/{path}")));
    let logins = Vec::from_iter(matches.into_iter().filter_map(|(_, login)| login.decoded()));
    if logins.is_empty() {
        return Err(format!("has no credentials for {}/{}", reference.registry(), reference.repository()));
    }
    Ok(logins)
}

/// Splits a key of `auths` into host and path. Docker writes some servers as `https://host/v1/`.
fn scope(server: &str) -> (&str, &str) {
    let server = server.split_once("://").map_or(server, |(_, rest)| rest);
    let (host, path) = server.split_once('/').unwrap_or((server, ""));
    (host, path.strip_prefix("v1/").or(path.strip_prefix("v2/")).unwrap_or(path))
}

fn covers((pattern, path): (&str, &str), reference: &Reference) -> bool {
    fn parts(host: &str) -> (Vec<&str>, &str) {
        let (name, port) = host.rsplit_once(':').unwrap_or((host, ""));
        (name.split('.').collect(), port)
    }
    let (globs, port) = parts(pattern);
    let is_host = |(labels, its_port): (Vec<&str>, &str)| {
        let each_matches = || globs.iter().zip(&labels).all(|(glob, label)| WildMatch::new(glob).matches(label));
        port == its_port && globs.len() == labels.len() && each_matches()
    };
    let hosts = [reference.registry(), reference.resolve_registry()];
    reference.repository().starts_with(path) && hosts.into_iter().map(parts).any(is_host)
}

impl Login {
    fn decoded(&self) -> Option<Self> {
        if self.auth.is_empty() {
            return Some(self.clone()).filter(|login| !login.username.is_empty());
        }
        let pair = BASE64_STANDARD_NO_PAD.decode(self.auth.replace(['=', '\r', '\n'], "")).ok()?;
        let (username, password) = str::from_utf8(&pair).ok()?.split_once(':')?;
        Some(Self { username: username.into(), password: password.into(), auth: String::new() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn users(file: &str, content: Value, reference: &str) -> Result<Vec<String>, String> {
        let data = [(file.into(), k8s_openapi::ByteString(content.to_string().into()))];
        let logins = logins(&Secret { data: Some(data.into()), ..Secret::default() }, &reference.parse().unwrap())?;
        Ok(logins.into_iter().map(|login| login.username).collect())
    }

    #[test]
    fn keys_match_as_for_the_kubelet() {
        let keys = [
            "r.example",
            "r.example/team-a",
            "https://r.example/v2/team-b",
            "r.example:5000",
            "*.example",
            "eu-*.cloud.example",
            "https://index.docker.io/v1/",
        ];
        let auths = Value::from_iter(keys.map(|key| (key, json!({"username": key, "password": "p"}))));
        for (reference, expected) in [
            ("r.example/team-a/x", &[1, 0, 4][..]),
            ("r.example/team-b/x", &[2, 0, 4]),
            ("r.example:5000/team-a/x", &[3]),
            ("eu-1.cloud.example/x", &[5]),
            ("library/x", &[6]),
            ("a.b.example/x", &[]),
            ("r.example.org/x", &[]),
        ] {
            let found = users(".dockerconfigjson", json!({"auths": auths}), reference).unwrap_or_default();
            assert_eq!(found, Vec::from_iter(expected.iter().map(|it| keys[*it])), "{reference}");
        }
    }

    #[test]
    fn the_older_file_and_auth_with_or_without_padding_are_read() {
        for auth in ["dTpwOg==", "dTpwOg", "dTpwOg==\n"] {
            assert_eq!(
                users(".dockercfg", json!({"r.example": {"auth": auth, "username": null}}), "r.example/x"),
                Ok(vec!["u".into()])
            );
        }
        let flaw = users(".dockercfg", json!({"r.example": "hunter2"}), "r.example/x").unwrap_err();
        assert_eq!(flaw, "is no Docker configuration, at line 1");
    }
}
