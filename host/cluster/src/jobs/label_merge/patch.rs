//! From the answer of `label-merge` to the patch of a CNR. No I/O.

use std::collections::BTreeMap;

use reeve_engine::label_merge::Change;
use reeve_engine::{Lookup, Text};
use serde_json::{Map, Value, json};

use crate::objects::cnr::{COPIED, KIND};
use crate::objects::{Cnr, Node, OwnerReference};

/// None if nothing differs. A patch with a `kind` is for server-side apply; any other is a merge patch.
pub(crate) fn patch(node: &Node, cnr: &Cnr, change: &Change) -> Option<Value> {
    if let Some(adoption) = adoption(cnr, change) {
        return Some(adoption);
    }
    let mut metadata = Map::new();
    let labels = changed_labels(cnr, change);
    // Never write only to restore an erased annotation: whoever erased it would do so again.
    let is_news = |keys: &String| !labels.is_empty() || *keys != Vec::from_iter(cnr.copied_keys()).join(",");
    let keys = (!change.set.is_empty() || !change.remove.is_empty()).then(|| copied_keys(cnr, change, &change.remove));
    if !labels.is_empty() {
        metadata.insert("labels".into(), json!(labels));
    }
    if let Some(keys) = keys.filter(|keys| *keys != *cnr.copied).filter(is_news) {
        metadata.insert("annotations".into(), json!({COPIED: (!keys.is_empty()).then_some(keys)}));
    }
    if let Some(owners) = owners(node, cnr) {
        metadata.insert("ownerReferences".into(), json!(owners));
    }
    (!metadata.is_empty()).then(|| Value::from_iter([("metadata", metadata)]))
}

/// In a merge patch, None removes a label.
fn changed_labels<'a>(cnr: &Cnr, change: &'a Change) -> BTreeMap<&'a str, Option<&'a str>> {
    let set = change.set.iter().map(|(key, value)| (&**key, Some(&**value)));
    let removed = change.remove.iter().map(|key| (&**key, None));
    set.chain(removed).filter(|(key, value)| cnr.labels.value(key) != *value).collect()
}

/// Takes ownership of labels that already have the wanted value, as after a move from Katalyst. A merge patch would not
/// make them reeve's in `managedFields`. Any other difference is left for the next write.
fn adoption(cnr: &Cnr, change: &Change) -> Option<Value> {
    let mut in_place = change.set.iter().filter(|(key, value)| cnr.labels.value(key) == Some(value)).peekable();
    let copied = in_place.peek().map(|_| cnr.copied_keys())?;
    in_place.find(|(key, _)| !copied.contains(&**key))?;
    // An apply removes each label that the previous apply had and this apply lacks.
    let kept = cnr.labels.iter().filter(|(key, _)| copied.contains(&**key));
    let labels = BTreeMap::from_iter(kept.chain(change.set.iter()).map(|(key, value)| (&**key, &**value)));
    Some(json!({"kind": KIND, "metadata": {"labels": labels, "annotations": {COPIED: copied_keys(cnr, change, &[])}}}))
}

/// The value of the annotation that names reeve's labels.
fn copied_keys(cnr: &Cnr, change: &Change, removed: &[Text]) -> String {
    let mut keys = cnr.copied_keys();
    keys.extend(change.set.iter().map(|(key, _)| &**key));
    for key in removed {
        keys.remove(&**key);
    }
    Vec::from_iter(keys).join(",")
}

/// The CNR's new owners, unless the Node is an owner already. The entry equals Katalyst's, so neither rewrites it.
fn owners(node: &Node, cnr: &Cnr) -> Option<Vec<OwnerReference>> {
    let ours = OwnerReference {
        api_version: "v1".into(),
        kind: "Node".into(),
        name: node.facts.name.clone(),
        uid: node.uid.clone(),
        controller: Some(true),
        block_owner_deletion: Some(true),
    };
    // An object can have only one controller.
    let others = cnr.owners.iter().filter(|owner| owner.kind != ours.kind && owner.controller != Some(true));
    (!cnr.owners.contains(&ours)).then(|| others.chain([&ours]).cloned().collect())
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_map;
    use proptest::prelude::*;
    use reeve_engine::pairs;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_patch_names_only_what_differs_and_is_needed_once(
            labels in btree_map("[a-e]", "[xy]?", 0..5), set in btree_map("[a-e]", "[xy]?", 0..5),
        ) {
            let (node, change) = (Node::default(), Change { set: pairs(set.clone()), ..Change::default() });
            let equal = set.iter().filter(|(key, value)| labels.get(*key) == Some(value));
            let own_labels: Text = Vec::from_iter(equal.map(|(key, _)| &**key)).join(",").into();
            let unadopted = Cnr { labels: pairs(labels.clone()), ..Cnr::default() };
            prop_assert_eq!(patch(&node, &unadopted, &change).unwrap().get("kind").is_some(), !own_labels.is_empty());
            let cnr = Cnr { own_labels, ..unadopted };
            let written = patch(&node, &cnr, &change).unwrap()["metadata"].clone();
            for (key, value) in &set {
                prop_assert_eq!(written["labels"].get(key).is_some(), labels.get(key) != Some(value));
            }
            let after = Cnr {
                labels: pairs(labels.into_iter().chain(set.clone())),
                own_labels: written["annotations"][COPIED].as_str().map_or(cnr.own_labels, Into::into),
                owners: serde_json::from_value(written["ownerReferences"].clone())?,
                ..Cnr::default()
            };
            prop_assert!(after.copied_keys().into_iter().eq(set.keys()));
            prop_assert_eq!(patch(&node, &after, &change), None);
        }
    }
}
