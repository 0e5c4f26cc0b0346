//! Objects from files. They answer reads as an API server would, so a command runs the same code with no cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use reeve_engine::{Instant, Pairs, Text};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{
    Access, BUDGETS, CNRS, CONFIG_MAPS, CRDS, Client, LEASES, NAMESPACES, NODES, PODS, POLICIES, Path, QUOTAS, Resource,
};
use crate::objects::{Meta, Node, Object, Pod, Reduced, Selector};
use crate::{Error, Result};

/// The kinds that reeve reads, and whether each has namespaces.
const KINDS: [(&str, Resource, bool); 10] = [
    ("Namespace", NAMESPACES, false),
    ("ResourceQuota", QUOTAS, true),
    ("Node", NODES, false),
    ("Pod", PODS, true),
    ("ConfigMap", CONFIG_MAPS, true),
    ("Lease", LEASES, true),
    ("PodDisruptionBudget", BUDGETS, true),
    ("CustomResourceDefinition", CRDS, false),
    ("CustomNodeResource", CNRS, false),
    ("Policy", POLICIES, false),
];

#[derive(Default)]
pub struct SavedObjects {
    /// By resource, namespace and name.
    objects: BTreeMap<(&'static str, Text, Text), Saved>,
    /// How many objects of each other kind were left out.
    pub ignored: BTreeMap<String, usize>,
    /// The controller's namespace, if the files say.
    pub namespace: Option<String>,
    /// When the objects were saved, if the files say.
    pub time: Option<Instant>,
}

/// An object as JSON text, which is far smaller than a [`Value`], and the fields that selectors test.
struct Saved {
    json: Box<RawValue>,
    labels: Pairs,
    node: String,
    phase: String,
}

/// An error names the field.
fn read<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Result<T, String> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let cause = error.inner().to_string();
        // The position is in reeve's copy of the object, not in the user's file.
        format!("{}: {}", error.path(), cause.split(" at line ").next().unwrap_or_default())
    })
}

fn check<T: Reduced>(json: &RawValue) -> Result<(), String> {
    read::<Object<T::Spec, T::Status>>(json).map(drop)
}

impl SavedObjects {
    /// An error says what is wrong with the object.
    pub fn add(&mut self, mut object: Value) -> Result<(), String> {
        let (Some(kind), Some(version)) = (object["kind"].as_str(), object["apiVersion"].as_str()) else {
            return Err("an object needs `apiVersion` and `kind`; is the file cut off?".into());
        };
        let known = KINDS.iter().find(|(name, resource, _)| *name == kind && resource.all().api_version() == version);
        let Some(&(kind, resource, has_namespaces)) = known else {
            *self.ignored.entry(kind.into()).or_default() += 1;
            return Ok(());
        };
        let Some(name) = object["metadata"]["name"].as_str().map(Text::from) else {
            return Err(format!("a {kind} needs a text in `metadata.name`; is the file cut off?"));
        };
        let namespace =
            Text::from(if has_namespaces { object["metadata"]["namespace"].as_str().unwrap_or("default") } else { "" });
        object["metadata"]["namespace"] = json!(namespace);
        if object["metadata"]["uid"].is_null() {
            object["metadata"]["uid"] = json!(format!("{namespace}/{name}"));
        }
        let json = serde_json::value::to_raw_value(&object).map_err(|error| error.to_string())?;
        let checked = match kind {
            "Node" => check::<Node>(&json),
            "Pod" => check::<Pod>(&json),
            _ => Ok(()),
        };
        let Meta { labels, .. } =
            checked.and_then(|()| read::<Object>(&json)).map_err(|flaw| format!("{kind} {name}: {flaw}"))?.metadata;
        let [node, phase] = [&object["spec"]["nodeName"], &object["status"]["phase"]]
            .map(|field| field.as_str().unwrap_or_default().into());
        let text = json.get().to_owned();
        let earlier = self
            .objects
            .insert((resource.all().plural(), namespace, name.clone()), Saved { json, labels, node, phase });
        match earlier.is_some_and(|earlier| earlier.json.get() != text) {
            true => Err(format!("{kind} {name} is in the files twice, with differences")),
            false => Ok(()),
        }
    }

    /// The JSON of each object of a resource, such as `nodes`, in the order of the names.
    pub fn all(&self, plural: &str) -> impl Iterator<Item = &str> {
        self.objects.iter().filter(move |((resource, ..), _)| *resource == plural).map(|(_, saved)| saved.json.get())
    }

    /// The namespace of the one ConfigMap with this name.
    pub(crate) fn namespace_of(&self, config_map: &str) -> Option<&str> {
        let mut found =
            self.objects.keys().filter(|(resource, _, name)| *resource == "configmaps" && **name == *config_map);
        found.next().filter(|_| found.next().is_none()).map(|(_, namespace, _)| &**namespace)
    }

    pub(super) fn answer(&self, path: &Path) -> Result<Bytes> {
        let (plural, namespace) = (path.plural(), path.namespace());
        if let Some(name) = path.name() {
            let saved = self.objects.get(&(plural, namespace.unwrap_or_default().into(), name.into()));
            return saved
                .map(|saved| saved.json.get().to_owned().into())
                .ok_or(Error::NotFound { object: path.to_string() });
        }
        let labels: Selector = path.parameter("labelSelector").parse().map_err(Error::Invalid)?;
        let fields = path.parameter("fieldSelector");
        let is_selected = |((resource, within, name), saved): &(&(&str, Text, Text), &Saved)| {
            let passes = |test: &str| match test.split_once('=') {
                Some(("metadata.name", wanted)) => **name == *wanted,
                Some(("spec.nodeName", wanted)) => saved.node == wanted,
                Some(("status.phase!", unwanted)) => saved.phase != unwanted,
                _ => test.is_empty(),
            };
            *resource == plural
                && namespace.is_none_or(|namespace| **within == *namespace)
                && labels.matches(&saved.labels)
                && fields.split(',').all(passes)
        };
        let items = Vec::from_iter(self.objects.iter().filter(is_selected).map(|(_, saved)| saved.json.get()));
        Ok(format!(r#"{{"metadata": {{}}, "items": [{}]}}"#, items.join(",")).into())
    }
}

impl Client {
    /// A client that reads `objects`, and never opens a connection.
    pub(crate) fn of_saved(objects: Arc<SavedObjects>, namespace: &str) -> Result<Self> {
        let mut config = kube::Config::new(http::Uri::from_static("http://saved.invalid"));
        (config.root_cert, config.default_namespace) = (Some(Vec::new()), namespace.into());
        Ok(Self { saved: Some(objects), ..Access::default().connect_with(config, None)?.dry_run() })
    }
}
