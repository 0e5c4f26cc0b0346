//! Whether a CNR's taints keep a pod off its node. No I/O.
//!
//! Katalyst has no way to tolerate one. reeve takes the pod's `tolerations`, by Kubernetes' rules.

use reeve_engine::Lookup;
use reeve_engine::taints::Taint;
use serde::Deserialize;

use crate::objects::cnr::Cnr;
use crate::objects::cnr::taints::{QOS_LEVEL, among, keeps_off, read};
use crate::objects::{Meta, null_as_default};

/// A pod that is to be scheduled.
#[derive(Deserialize)]
pub(crate) struct Candidate {
    #[serde(default)]
    metadata: Meta,
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
struct Spec {
    #[serde(default, deserialize_with = "null_as_default")]
    tolerations: Vec<Toleration>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Toleration {
    key: String,
    operator: String,
    value: String,
    effect: String,
}

impl Toleration {
    fn tolerates(&self, taint: &Taint) -> bool {
        let matches = |wanted: &str, actual: &str| wanted.is_empty() || wanted == actual;
        let value_matches = match &*self.operator {
            "" | "Equal" => self.value == taint.value,
            operator => operator == "Exists",
        };
        matches(&self.key, &taint.key) && matches(&self.effect, &taint.effect) && value_matches
    }
}

impl Candidate {
    /// Why, for the scheduler's Event.
    pub fn kept_off_by(&self, cnr: &Cnr) -> Option<String> {
        let level = || self.metadata.annotations.value(QOS_LEVEL).unwrap_or("shared_cores");
        let is_tolerated = |taint: &Taint| self.spec.tolerations.iter().any(|it| it.tolerates(taint));
        let taint = cnr.taints.iter().map(read).find(|taint| keeps_off(taint, level()) && !is_tolerated(taint))?;
        let record = cnr.taint_record();
        let reason = Some(&record.reason).filter(|reason| !reason.is_empty() && among(&record.taints(), &taint));
        Some(format!(
            "node(s) had the untolerated CNR taint {taint}{}",
            reason.map(|it| format!(": {it}")).unwrap_or_default()
        ))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn passes(taint: Value, level: Option<&str>, toleration: Option<Value>) -> bool {
        let annotations = Value::from_iter(level.map(|level| (QOS_LEVEL, level)));
        let pod =
            json!({"metadata": {"annotations": annotations}, "spec": {"tolerations": Value::from_iter(toleration)}});
        from_value::<Candidate>(pod).unwrap().kept_off_by(&Cnr { taints: vec![taint], ..Cnr::default() }).is_none()
    }

    #[test]
    fn a_taint_concerns_the_pods_of_its_level() {
        let (reclaimed, new) =
            (Some("reclaimed_cores"), |effect, level| json!({"key": "k", "effect": effect, "qosLevel": level}));
        let cases = [
            (json!({"key": "k", "effect": "NoScheduleForReclaimedTasks"}), [false, true]),
            (new("NoSchedule", "reclaimed_cores"), [false, true]),
            (new("NoExecute", "shared_cores"), [true, false]),
            (new("PreferNoSchedule", "reclaimed_cores"), [true, true]),
        ];
        for (taint, passing) in cases {
            assert_eq!([reclaimed, None].map(|level| passes(taint.clone(), level, None)), passing, "{taint}");
        }
    }

    #[test]
    fn tolerations_match_as_in_kubernetes() {
        let cases = [
            (json!({"operator": "Exists"}), true),
            (json!({"key": "k", "operator": "Exists", "effect": "NoSchedule"}), true),
            (json!({"key": "k", "value": "v"}), true),
            (json!({"key": "k"}), false),
            (json!({"key": "other", "operator": "Exists"}), false),
            (json!({"operator": "Exists", "effect": "NoExecute"}), false),
        ];
        for (toleration, tolerates) in cases {
            let taint = json!({"key": "k", "value": "v", "effect": "NoScheduleForReclaimedTasks"});
            assert_eq!(passes(taint, Some("reclaimed_cores"), Some(toleration.clone())), tolerates, "{toleration}");
        }
    }
}
