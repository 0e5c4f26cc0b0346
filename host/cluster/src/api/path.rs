//! Where objects live in the API. Names and selectors are escaped here and nowhere else.
//!
//! kube's `Request` builder has no `timeout` for a write, and no metadata-only reply for a create or a subresource. It
//! also yields a bare URL, whereas reeve needs the object's name for error messages and to interpret a 404.

use std::fmt::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reeve_engine::syntax;

use crate::objects::PodId;
use crate::{Error, Result};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

#[derive(Clone, Copy)]
pub(crate) struct Resource {
    prefix: &'static str,
    plural: &'static str,
    singular: &'static str,
}

const fn resource(prefix: &'static str, plural: &'static str, singular: &'static str) -> Resource {
    Resource { prefix, plural, singular }
}

pub(crate) const NODES: Resource = resource("/api/v1", "nodes", "node");
pub(crate) const PODS: Resource = resource("/api/v1", "pods", "pod");
pub(crate) const NAMESPACES: Resource = resource("/api/v1", "namespaces", "namespace");
pub(crate) const QUOTAS: Resource = resource("/api/v1", "resourcequotas", "ResourceQuota");
pub(crate) const EVENTS: Resource = resource("/api/v1", "events", "Event");
pub(crate) const CONFIG_MAPS: Resource = resource("/api/v1", "configmaps", "ConfigMap");
pub(crate) const SECRETS: Resource = resource("/api/v1", "secrets", "Secret");
pub(crate) const LEASES: Resource = resource("/apis/coordination.k8s.io/v1", "leases", "Lease");
pub(crate) const BUDGETS: Resource = resource("/apis/policy/v1", "poddisruptionbudgets", "PodDisruptionBudget");
pub(crate) const SELF_REVIEWS: Resource = resource("/apis/authentication.k8s.io/v1", "selfsubjectreviews", "");
pub(crate) const CRDS: Resource = resource("/apis/apiextensions.k8s.io/v1", "customresourcedefinitions", "CRD");
pub(crate) const WEBHOOKS: Resource =
    resource("/apis/admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration");
pub(crate) const CNRS: Resource = resource("/apis/node.katalyst.kubewharf.io/v1alpha1", "customnoderesources", "CNR");
pub(crate) const POLICIES: Resource = resource("/apis/reeve.dev/v1alpha1", "policies", "Policy");
pub(crate) const VERSION: Resource = resource("", "version", "");
pub(crate) const API_GROUPS: Resource = resource("", "apis", "");
/// Served by the kubelet, not the API server.
pub(crate) const KUBELET_PODS: Resource = resource("", "pods/", "");

impl Resource {
    pub fn all(self) -> Path {
        Path { resource: self, namespace: None, name: None, part: None, query: String::new(), metadata_only: false }
    }

    pub fn named(self, name: &str) -> Path {
        self.all().named(name)
    }

    pub fn within(self, namespace: &str) -> Path {
        Path { namespace: Some(namespace.into()), ..self.all() }
    }
}

#[derive(Clone)]
pub(crate) struct Path {
    resource: Resource,
    namespace: Option<String>,
    name: Option<String>,
    part: Option<&'static str>,
    query: String,
    metadata_only: bool,
}

/// Requests that the server throttles together. A refused list or watch of Leases must not delay a Lease's renewal.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct RequestClass {
    plural: &'static str,
    pub subresource: Option<&'static str>,
    is_named: bool,
    is_watch: bool,
}

impl Path {
    pub fn pod(pod: &PodId) -> Self {
        PODS.within(&pod.namespace).named(&pod.name)
    }

    pub fn unended_pods() -> Self {
        PODS.all().with("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed")
    }

    pub fn pods_on(node: &str) -> Self {
        PODS.all().with_field("spec.nodeName", node)
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub fn subresource(self, part: &'static str) -> Self {
        Self { part: Some(part), ..self }
    }

    /// Adds a query parameter, unless its value is empty.
    pub fn with(mut self, key: &str, value: &str) -> Self {
        if !value.is_empty() {
            let separator = if self.query.is_empty() { '?' } else { '&' };
            let _ = write!(self.query, "{separator}{key}={}", utf8_percent_encode(value, ESCAPED));
        }
        self
    }

    /// Selects the objects whose `field` is `value`.
    pub fn with_field(self, field: &str, value: &str) -> Self {
        let value = value.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
        self.with("fieldSelector", &format!("{field}={value}"))
    }

    /// Leaves spec and status on the server. They are most of a Node and of a CNR.
    pub fn metadata_only(self, only: bool) -> Self {
        Self { metadata_only: only, ..self }
    }

    pub fn api_version(&self) -> &'static str {
        self.resource.prefix.splitn(3, '/').last().unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The value of a query parameter; empty if there is none.
    pub fn parameter(&self, key: &str) -> String {
        let value = self.query.split(['?', '&']).find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
        percent_decode_str(value.unwrap_or_default()).decode_utf8_lossy().into()
    }

    pub fn plural(&self) -> &'static str {
        self.resource.plural
    }

    pub(crate) fn class(&self) -> RequestClass {
        let (is_named, is_watch) = (self.name.is_some(), self.query.contains("watch=true"));
        RequestClass { plural: self.plural(), subresource: self.part, is_named, is_watch }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }

    /// For a custom resource: its `GROUP/VERSION`, and the discovery path that lists that version's resources.
    pub(crate) fn custom_group(&self) -> Option<(&'static str, Self)> {
        let is_custom = [CNRS.plural, POLICIES.plural].contains(&self.resource.plural);
        let version = self.resource.prefix.strip_prefix("/apis/").filter(|_| is_custom)?;
        Some((version, resource("/apis", version, "").all()))
    }

    pub fn undecodable(&self, cause: &serde_json::Error) -> Error {
        Error::Undecodable { object: self.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn accept(&self) -> &'static str {
        match (self.metadata_only, self.query.contains("limit=")) {
            (false, _) => "application/json",
            (true, false) => "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
            (true, true) => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1",
        }
    }

    pub(crate) fn uri(&self) -> Result<String> {
        let mut uri = self.resource.prefix.to_owned();
        if let Some(namespace) = &self.namespace {
            uri.extend(["/namespaces/", checked_name("namespace", namespace)?]);
        }
        uri.extend(["/", self.resource.plural]);
        if let Some(name) = &self.name {
            uri.extend(["/", checked_name(self.resource.singular, name)?]);
        }
        uri.extend(self.part.into_iter().flat_map(|part| ["/", part]));
        Ok(uri + &self.query)
    }
}

/// Every object that reeve touches is named by a DNS subdomain, which needs no escaping and cannot leave its path.
pub(crate) fn checked_name<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    let refusal = || format!("{name:?} is not a valid {what} name; use lower-case letters, digits, '-' and '.'");
    Some(name).filter(|name| syntax::is_subdomain(name)).ok_or_else(|| Error::Invalid(refusal()))
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Resource { plural, singular, .. } = self.resource;
        match (&self.namespace, &self.name) {
            (Some(namespace), Some(name)) => write!(formatter, "{singular} {namespace}/{name}"),
            (None, Some(name)) => write!(formatter, "{singular} {name}"),
            (Some(namespace), None) => write!(formatter, "{plural} in namespace {namespace}"),
            (None, None) => formatter.write_str(plural),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_stays_inside_its_part_of_the_address() {
        for name in ["", "..", "a/status", "a?watch=1", "a b"] {
            assert!(matches!(NODES.named(name).uri(), Err(Error::Invalid(_))), "{name}");
            assert!(matches!(PODS.within(name).uri(), Err(Error::Invalid(_))), "{name}");
        }
        let path = PODS.all().with_field("spec.nodeName", "a,b&limit=1");
        assert_eq!(path.uri().unwrap(), "/api/v1/pods?fieldSelector=spec.nodeName%3Da%5C%2Cb%26limit%5C%3D1");
    }
}
