//! A CNR's taints in the two shapes that Katalyst's CRDs have, and the record of which are ours.

use std::collections::BTreeMap;
use std::time::Duration;

use reeve_engine::taints::{Taint, Verdict};
use reeve_engine::{Instant, Lookup, one_line};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::objects::{Cnr, Object, Reduced};

pub(crate) const RECORD: &str = "reeve.dev/taints";
pub(crate) const CRD_NAME: &str = "customnoderesources.node.katalyst.kubewharf.io";
/// The annotation that gives a pod its QoS level.
pub(crate) const QOS_LEVEL: &str = "katalyst.kubewharf.io/qos_level";
pub(crate) const RECLAIMED: &str = "reclaimed_cores";
const OLD_SUFFIX: &str = "ForReclaimedTasks";
/// The taint that Katalyst's controller writes. reeve replaces that controller, and so adopts this taint.
pub(crate) const STOCK: [&str; 3] = ["node.kubernetes.io/unschedulable", "NoSchedule", RECLAIMED];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    /// `effect: NoScheduleForReclaimedTasks`
    Effect,
    /// `effect: NoSchedule` and `qosLevel: reclaimed_cores`
    QosLevel,
}

impl Reduced for Shape {
    type Spec = Value;
    type Status = IgnoredAny;

    fn reduce(crd: Object<Value>) -> Self {
        let field = "/schema/openAPIV3Schema/properties/spec/properties/taints/items/properties/qosLevel";
        let mut versions = crd.spec["versions"].as_array().into_iter().flatten();
        let has_level = versions.any(|version| version["name"] == "v1alpha1" && version.pointer(field).is_some());
        if has_level { Self::QosLevel } else { Self::Effect }
    }
}

impl Shape {
    pub fn holds(self, taint: &Taint) -> bool {
        self == Self::QosLevel || taint.qos_level == RECLAIMED
    }

    /// Writes `taint`, which the shape [`holds`](Self::holds), over `entry`. The entry's other fields stay.
    fn spell(self, taint: &Taint, mut entry: Value) -> Value {
        match self {
            Self::QosLevel => (entry["effect"], entry["qosLevel"]) = (json!(taint.effect), json!(taint.qos_level)),
            Self::Effect => entry["effect"] = json!(taint.effect.clone() + OLD_SUFFIX),
        }
        entry["key"] = json!(taint.key);
        if entry["value"].as_str().unwrap_or_default() != taint.value {
            entry["value"] = json!(taint.value);
        }
        entry
    }
}

/// Reads a taint of either shape, whichever CRD is installed: a CRD upgrade leaves stored entries as they were.
pub(crate) fn read(entry: &Value) -> Taint {
    let text = |field: &str| entry[field].as_str().unwrap_or_default();
    let (effect, qos_level) = match (text("effect").strip_suffix(OLD_SUFFIX), text("qosLevel")) {
        (Some(effect), "") => (effect, RECLAIMED),
        (_, level) => (text("effect"), level),
    };
    Taint { key: text("key").into(), value: text("value").into(), effect: effect.into(), qos_level: qos_level.into() }
}

/// Whether new pods of `level` are to stay away. The older CRD has taints for reclaimed pods only.
pub(crate) fn keeps_off(taint: &Taint, level: &str) -> bool {
    let concerns = if taint.qos_level.is_empty() { RECLAIMED } else { &taint.qos_level };
    concerns == level && ["NoSchedule", "NoExecute"].contains(&&*taint.effect)
}

/// The value of `reeve.dev/taints`. Its taints are spelt as the newer CRD has them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    taints: Vec<Value>,
    /// The latest reason that the policy gave.
    pub reason: String,
}

impl Record {
    pub fn taints(&self) -> Vec<Taint> {
        self.taints.iter().map(read).collect()
    }
}

pub(crate) fn among(taints: &[Taint], taint: &Taint) -> bool {
    taints.iter().any(|each| each.identity() == taint.identity())
}

/// Compares two lists of taints, ignoring order.
fn is_same(some: &[Taint], others: &[Taint]) -> bool {
    some.len() == others.len() && some.iter().all(|taint| others.contains(taint))
}

impl Cnr {
    pub fn taint_record(&self) -> Record {
        self.taint_record.as_ref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// reeve's taints on the CNR: those in the record or with a mark, and with `adopt` also [`STOCK`].
    pub fn our_taints(&self, adopt: bool, now: Instant) -> Vec<Taint> {
        let recorded = self.taint_record().taints();
        let mut ours = Vec::new();
        for taint in self.taints.iter().map(read) {
            let is_ours = among(&recorded, &taint) || self.is_marked(&taint, now) || adopt && taint.identity() == STOCK;
            if is_ours && !among(&ours, &taint) {
                ours.push(taint);
            }
        }
        ours
    }

    /// The patch that turns `ours` into the verdict's taints; None if nothing differs.
    pub fn taint_patch(&self, shape: Shape, ours: &[Taint], verdict: &Verdict, now: Instant) -> Option<Value> {
        let Verdict { taints: wanted, reason, .. } = verdict;
        let (mut list, mut record) = (Vec::new(), Vec::new());
        for entry in &self.taints {
            let taint = read(entry);
            let is_unwritten = |each: &&Taint| each.identity() == taint.identity() && !among(&record, each);
            if !among(ours, &taint) {
                list.push(entry.clone());
            } else if let Some(kept) = wanted.iter().find(is_unwritten) {
                list.push(shape.spell(kept, entry.clone()));
                record.push(kept.clone());
            }
        }
        // A wanted taint that another writer added first stays that writer's.
        for added in self.lacks(wanted) {
            list.push(shape.spell(&added, json!({})));
            record.push(added);
        }
        // An erased record is not restored, because the same writer would erase it again.
        let is_recorded = self.taint_record.is_none() || is_same(&record, &self.taint_record().taints());
        let marks = self.mark_changes(ours, &record, now);
        let is_marked = marks.is_empty() || self.taint_record.is_some() && only_marks_stock(&marks);
        if list == self.taints && is_recorded && is_marked {
            return None;
        }
        // The list is replaced whole, and the newer CRD refuses it while it holds anyone's entry of the older shape.
        for entry in list.iter_mut().filter(|entry| shape == Shape::QosLevel && entry.get("qosLevel").is_none()) {
            *entry = shape.spell(&Taint { qos_level: RECLAIMED.into(), ..read(entry) }, entry.clone());
        }
        // Sort as Katalyst's agent does. Otherwise that agent sorts the list, and writes back its own cached copy.
        list.sort_by_key(|entry| ["key", "qosLevel", "effect"].map(|field| entry[field].as_str().map(String::from)));
        let reason = one_line(reason);
        let taints = record.iter().map(|taint| Shape::QosLevel.spell(taint, json!({}))).collect();
        let record = (!record.is_empty()).then(|| json!(Record { taints, reason }).to_string());
        let list = Some(list).filter(|list| !list.is_empty());
        Some(json!({"metadata": {"labels": marks, "annotations": {RECORD: record}}, "spec": {"taints": list}}))
    }

    /// The patch that changes the record's reason. None if no taint is recorded, or the reason is the same.
    pub fn reason_patch(&self, reason: &str) -> Option<Value> {
        let (record, reason) = (self.taint_record(), one_line(reason));
        let differs = !record.taints.is_empty() && record.reason != reason;
        differs.then(|| json!({"metadata": {"annotations": {RECORD: json!(Record { reason, ..record }).to_string()}}}))
    }

    /// The taints in `wanted` that are not on the CNR.
    pub fn lacks(&self, wanted: &[Taint]) -> Vec<Taint> {
        let present: Vec<_> = self.taints.iter().map(read).collect();
        wanted.iter().filter(|taint| !among(&present, taint)).cloned().collect()
    }
}

/// Marks: a label for each of reeve's taints, since Katalyst's agent can erase the annotation that lists the taints.
/// Katalyst's agent can also write a removed taint back from its cache, so a mark outlasts its taint. A mark's value is
/// empty while the taint stands, and afterwards the time of the removal, in seconds.
pub(crate) const MARK_PREFIX: &str = "taint.reeve.dev/";
/// How long a mark outlasts its taint. Katalyst's agent renews its cache at least every 7.5 minutes.
const KEPT_SECONDS: i64 = 600;
const SECOND: Instant = 1_000_000_000;

fn mark_key(identity: [&str; 3]) -> String {
    let digest = reeve_engine::digest(identity.join(" ").as_bytes());
    format!("{MARK_PREFIX}{}", &digest[digest.len() - 16..])
}

/// The seconds until the mark of a removed taint expires.
fn seconds_left(value: &str, now: Instant) -> i64 {
    value.parse::<i64>().map_or(0, |removed| removed.saturating_add(KEPT_SECONDS).saturating_sub(now / SECOND))
}

/// Whether `changes` only add the stock taint's mark. That taint is adopted anyway, so its mark is not worth a write.
pub(crate) fn only_marks_stock(changes: &BTreeMap<String, Option<String>>) -> bool {
    changes.iter().all(|(changed, value)| value.as_deref() == Some("") && *changed == mark_key(STOCK))
}

impl Cnr {
    fn mark(&self, taint: &Taint) -> Option<&str> {
        self.marks.first().and_then(|_| self.marks.value(&mark_key(taint.identity())))
    }

    pub(crate) fn is_marked(&self, taint: &Taint, now: Instant) -> bool {
        self.mark(taint).is_some_and(|value| value.is_empty() || seconds_left(value, now) > 0)
    }

    /// Whether reeve has removed `taint` before, and not added it since.
    pub fn was_removed(&self, taint: &Taint) -> bool {
        self.mark(taint).is_some_and(|value| !value.is_empty())
    }

    /// The labels to merge in when reeve's taints change from `before` to `after`.
    pub fn mark_changes(&self, before: &[Taint], after: &[Taint], now: Instant) -> BTreeMap<String, Option<String>> {
        let removed = || Some((now / SECOND).to_string());
        let mut marks = BTreeMap::new();
        for (key, value) in self.marks.iter() {
            let kept = (seconds_left(value, now) > 0).then(|| value.to_string());
            marks.insert(key.to_string(), if value.is_empty() { removed() } else { kept });
        }
        // Keep the time of the first removal, so that the mark expires and another writer can own an equal taint.
        let for_the_first_time = before.iter().filter(|taint| !self.was_removed(taint));
        marks.extend(for_the_first_time.map(|taint| (mark_key(taint.identity()), removed())));
        marks.extend(after.iter().map(|taint| (mark_key(taint.identity()), Some(String::new()))));
        marks.retain(|key, value| self.marks.value(key) != value.as_deref());
        marks
    }

    pub fn next_mark_due(&self, now: Instant) -> Option<Duration> {
        let of_removed = self.marks.iter().filter(|(_, value)| !value.is_empty());
        of_removed.map(|(_, value)| Duration::from_secs(seconds_left(value, now).max(0).unsigned_abs())).min()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    const MINUTE: Instant = 60_000_000_000;

    /// The annotation is erased at once.
    fn written(cnr: &Cnr, shape: Shape, wanted: &[Taint], minute: Instant) -> Option<Cnr> {
        let verdict = Verdict { taints: wanted.into(), reason: "why".into(), ..Verdict::default() };
        let patch = cnr.taint_patch(shape, &cnr.our_taints(true, minute * MINUTE), &verdict, minute * MINUTE)?;
        let taints = patch["spec"]["taints"].as_array().cloned().unwrap_or_default();
        let changed = patch["metadata"]["labels"].as_object().unwrap();
        let kept =
            cnr.marks.iter().filter(|(key, _)| !changed.contains_key(&**key)).map(|(key, value)| (&**key, &**value));
        let set = changed.iter().filter_map(|(key, value)| Some((&**key, value.as_str()?)));
        Some(Cnr { taints, marks: reeve_engine::pairs(kept.chain(set)), ..Cnr::default() })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn our_taints_come_and_go_and_leave_the_others_as_they_were(
            theirs in btree_set("[a-e]", 0..4), wanted in btree_set("[a-g]", 0..4), old: bool,
        ) {
            let shape = if old { Shape::Effect } else { Shape::QosLevel };
            let taint = |key: &String| Taint { key: key.clone(), ..Taint::default() };
            let taints = theirs.iter().map(|key| shape.spell(&taint(key), json!({"timeAdded": "t"}))).collect();
            let (before, added) = (Cnr { taints, ..Cnr::default() }, Vec::from_iter(wanted.difference(&theirs).map(taint)));
            let wanted = Vec::from_iter(wanted.iter().map(taint));
            let Some(tainted) = written(&before, shape, &wanted, 0) else {
                prop_assert!(added.is_empty());
                return Ok(());
            };
            prop_assert_eq!(&tainted.our_taints(true, 0), &added);
            prop_assert!(tainted.taints.is_sorted_by_key(|entry| entry["key"].as_str()));
            prop_assert!(written(&tainted, shape, &wanted, 60).is_none());
            let after = written(&tainted, shape, &[], 60).unwrap();
            prop_assert_eq!(&after.taints, &before.taints);
            let returned = Cnr { taints: tainted.taints, marks: after.marks.clone(), ..Cnr::default() };
            prop_assert_eq!([69, 70].map(|minute| returned.our_taints(true, minute * MINUTE)), [added, Vec::new()]);
            prop_assert_eq!(&written(&returned, shape, &[], 65).unwrap().marks, &after.marks);
            prop_assert!(written(&after, shape, &[], 69).is_none());
            prop_assert!(written(&after, shape, &[], 70).unwrap().marks.is_empty());
        }
    }
}
