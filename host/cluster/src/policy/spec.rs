//! A Policy's spec, and the CRD that is derived from it. Doc comments on fields become the CRD's descriptions.

#![allow(clippy::duplicated_attributes, reason = "each printer column has a type")]

use std::collections::BTreeMap;

use kube::{CustomResource, CustomResourceExt};
use reeve_engine::{Kind, Settings, short_digest};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{RolloutSpec, Status};
use crate::{Result, refuse};

/// The size limit of a source and its settings. A status holds several copies, and etcd's limit is 1.5 MiB.
pub(crate) const MAX_REVISION: usize = 128 << 10;
pub(crate) const MODULE_KEY: &str = "policy.wasm";

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(group = "reeve.dev", version = "v1alpha1", kind = "Policy", plural = "policies", shortname = "rpol")]
#[kube(root = "PolicyObject", status = "Status")]
#[kube(doc = "Chooses the component and the settings for the kind of decision that it is named after.")]
#[kube(
    printcolumn(name = "Ready", type_ = "string", json_path = r#".status.conditions[?(@.type=="Ready")].status"#),
    printcolumn(name = "Reason", type_ = "string", json_path = r#".status.conditions[?(@.type=="Ready")].reason"#),
    printcolumn(name = "Policy", type_ = "string", json_path = ".status.current.name"),
    printcolumn(name = "Revision", type_ = "string", json_path = ".status.current.revision"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        priority = "1",
        json_path = r#".status.conditions[?(@.type=="Ready")].message"#
    )
)]
#[serde(default)]
// Atomic, so that a server-side apply leaves nothing of another writer's spec behind.
#[schemars(transform = without_defaults, extend("default" = {}, "x-kubernetes-map-type" = "atomic"))]
pub(crate) struct Spec {
    /// Where the component comes from. Left out, it is `builtin: {}`, the policy that comes with reeve.
    pub source: ModuleSource,
    /// The policy's settings, each a string, a number, a boolean, or a list of maps.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "any_object")]
    pub settings: BTreeMap<String, Value>,
    /// How a new revision goes in force: `maxChanged` and `maxFailed`, each a count of nodes or a percent, and
    /// `steps`, each with a `selector` or a `percent`, and perhaps a `wait`.
    // The server keeps unknown fields here, so that the leader can refuse a misspelt bound and not go without it.
    #[schemars(schema_with = "any_object")]
    pub rollout: Option<Value>,
    /// Make no decisions of this kind.
    pub suspend: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, smart_default::SmartDefault)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("maxProperties" = 1))]
pub(crate) enum ModuleSource {
    #[default]
    Builtin {
        /// `cel`, whose settings are expressions. Left out, it is the kind's own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
    },
    ConfigMap {
        /// A ConfigMap in the controller's namespace. A change to its content is followed.
        name: String,
        /// The entry of `binaryData` that holds the component. If it ends in `.gz`, it is unpacked with gzip.
        #[serde(default = "module_key")]
        key: String,
    },
    Oci(Oci),
    /// One that a later release adds. It must not make the whole Policy look absent.
    #[serde(untagged)]
    #[schemars(skip)]
    Unknown(Value),
}

impl ModuleSource {
    pub fn config_map(&self) -> Option<&str> {
        if let Self::ConfigMap { name, .. } = self { Some(name) } else { None }
    }

    /// Whether the ConfigMap has this source's module, or the leader's copy of an artifact.
    pub fn is_in(&self, config_map: &str) -> bool {
        self.config_map() == Some(config_map)
            || super::pulled_copy::suffix(self).is_some_and(|end| config_map.ends_with(&end))
    }
}

fn module_key() -> String {
    MODULE_KEY.into()
}

/// A component in a registry. A tag is resolved once for each change of the spec.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = without_defaults, extend("required" = ["reference"]))]
pub struct Oci {
    /// `REGISTRY/REPOSITORY:TAG` or `REGISTRY/REPOSITORY@sha256:DIGEST`.
    pub reference: String,
    /// A Secret of type `kubernetes.io/dockerconfigjson` in the controller's namespace.
    pub pull_secret: Option<String>,
    /// Certificates in PEM to trust beside the system's.
    #[schemars(length(max = 65536))]
    pub ca_bundle: Option<String>,
    /// Use no TLS.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub plain_http: bool,
}

impl Spec {
    /// Identifies the spec. It leaves out `suspend`, which must not end a rollback or restart a rollout.
    pub fn digest(&self) -> String {
        short_digest(json!([self.source, self.settings, self.rollout]).to_string().as_bytes(), 12)
    }

    pub fn rollout(&self) -> Result<Option<RolloutSpec>> {
        self.rollout.as_ref().map(RolloutSpec::parse).transpose()
    }

    pub fn is_suspended(&self) -> bool {
        self.suspend == Some(true)
    }

    pub fn check_size(&self) -> Result<()> {
        let size = stored_size(&(&self.source, &self.settings, &self.rollout)).div_ceil(1024);
        let limit = MAX_REVISION / 1024;
        if size > limit {
            refuse!("its spec has {size} KiB as JSON, past the limit of {limit} KiB; build large data into the module");
        }
        Ok(())
    }

    /// The settings as text, which is what a policy takes. YAML reads `prune: true` as a boolean.
    pub fn settings(&self) -> Result<Settings> {
        let text = |(name, value): (&String, &Value)| match value {
            Value::String(text) => Ok((name.clone(), text.clone())),
            Value::Bool(_) | Value::Number(_) => Ok((name.clone(), value.to_string())),
            _ if reeve_engine::yaml::is_list_of_maps(value) => Ok((name.clone(), value.to_string())),
            _ => refuse!("the setting {name:?} must be a string, a number, a boolean, or a list of maps"),
        };
        self.settings.iter().map(text).collect()
    }
}

/// The length of `value` in the API server's JSON, which spends six bytes on each `<`, `>` and `&`.
pub(crate) fn stored_size(value: &impl Serialize) -> usize {
    json!(value).to_string().bytes().map(|byte| if b"<>&".contains(&byte) { 6 } else { 1 }).sum()
}

pub fn crd() -> Value {
    let names = Vec::from_iter(Kind::ALL.iter().map(|kind| kind.name()));
    let mut crd = json!(PolicyObject::crd());
    let schema = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    schema["x-kubernetes-validations"] = json!([{
        "rule": format!("self.metadata.name in {names:?}"),
        "message": format!("a Policy is named one of {}", names.join(", ")),
    }]);
    schema["properties"]["spec"]["properties"]["suspend"]["default"] = json!(false);
    // Flux takes an object with no `observedGeneration` for healthy.
    schema["properties"]["status"]["default"] = json!({});
    schema["properties"]["status"]["properties"]["observedGeneration"]["default"] = json!(0);
    without_nulls(schema);
    // The spec may be left out, and the title would be the Rust type's name.
    if let Value::Object(fields) = schema {
        fields.retain(|name, _| name != "required" && name != "title");
    }
    crd
}

/// Removes `nullable`, so that the API server drops a `null` and does not store it.
fn without_nulls(schema: &mut Value) {
    if let Value::Object(fields) = schema {
        fields.remove("nullable");
        fields.values_mut().for_each(without_nulls);
    }
}

/// An object whose fields the API server keeps without knowing them.
pub(crate) fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

pub(crate) fn any_objects(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": any_object(generator)})
}

/// `#[serde(default)]` only makes reading lenient. The API server must not fill those values in.
pub(crate) fn without_defaults(schema: &mut Schema) {
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flat_map(|all| all.values_mut()).filter_map(Value::as_object_mut) {
        property.remove("default");
    }
}
