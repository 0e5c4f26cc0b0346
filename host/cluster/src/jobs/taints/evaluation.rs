//! From the policy's verdict on a node to the patch of its CNR. No I/O.

use std::sync::Arc;

use reeve_engine::Instant;
use reeve_engine::taints::{Taint, Verdict};
use serde_json::Value;

use crate::objects::Cnr;
use crate::objects::cnr::taints::{RECLAIMED, Shape, among, keeps_off};
use crate::state::NodeState;

/// What the policy wants for one node, beside what its CNR has.
#[derive(Clone)]
pub(crate) struct Evaluation {
    pub cnr: Option<Arc<Cnr>>,
    pub shape: Option<Shape>,
    /// The taints on the CNR that are reeve's.
    pub ours: Vec<Taint>,
    pub verdict: Verdict,
    /// Why a taint that the policy wants was taken out of `verdict`.
    pub flaw: Option<String>,
}

impl Evaluation {
    /// Leaves out each taint that the installed CRD cannot hold, so that the other taints can be written.
    pub fn new(state: &NodeState, ours: Vec<Taint>, mut verdict: Verdict) -> Self {
        let unwritable = |taint: &mut Taint| state.taint_shape.is_some_and(|shape| !shape.holds(taint));
        let advice = "the installed CNR CRD has taints for reclaimed_cores only; upgrade it";
        let flaw = verdict.taints.extract_if(.., unwritable).last();
        let flaw = flaw.map(|taint| format!("cannot write the taint {taint}: {advice}"));
        Self { cnr: state.cnr.clone(), shape: state.taint_shape, ours, verdict, flaw }
    }

    /// The guard counts such a node as in trouble.
    pub fn wants_action(&self) -> bool {
        !self.verdict.taints.is_empty() || self.verdict.evict_reclaimed_pods
    }

    pub fn additions(&self) -> Vec<Taint> {
        self.cnr.as_ref().map(|cnr| cnr.lacks(&self.verdict.taints)).unwrap_or_default()
    }

    pub fn removals(&self) -> Vec<Taint> {
        self.ours.iter().filter(|taint| !among(&self.verdict.taints, taint)).cloned().collect()
    }

    pub fn without_additions(mut self) -> Self {
        self.verdict.taints.retain(|taint| among(&self.ours, taint));
        self
    }

    /// Only once the wanted taints are on the CNR, and one of them keeps reclaimed pods off. Else an evicted pod could
    /// come straight back.
    pub fn may_evict(&self) -> bool {
        self.evicts() && self.cnr.is_some() && self.additions().is_empty()
    }

    /// Whether pods are to be evicted once the taints stand.
    pub fn evicts(&self) -> bool {
        self.verdict.evict_reclaimed_pods && self.verdict.taints.iter().any(|taint| keeps_off(taint, RECLAIMED))
    }

    /// A first removal never waits. Nor does clearing our record after another writer has removed the taint.
    pub fn may_back_off(&self) -> bool {
        let removals = self.removals();
        let has_returned = |taint: &Taint| self.cnr.as_ref().is_some_and(|cnr| cnr.was_removed(taint));
        removals.iter().all(has_returned) && !(removals.is_empty() && self.verdict.taints.is_empty())
    }

    /// None if nothing differs, or there is no CNR.
    pub fn patch(&self, now: Instant) -> Option<Value> {
        self.cnr.as_ref()?.taint_patch(self.shape?, &self.ours, &self.verdict, now)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;

    /// The CNR has `ours` and a taint `theirs`. The policy wants `wanted`, and evictions.
    pub fn evaluation(ours: &[&str], wanted: &[&str]) -> Evaluation {
        let taints =
            |keys: &[&str]| Vec::from_iter(keys.iter().map(|&key| Taint { key: key.into(), ..Taint::default() }));
        let stored = |key: &&str| json!({"key": key, "effect": "NoSchedule", "qosLevel": "reclaimed_cores"});
        let cnr = Cnr {
            taints: ours.iter().chain(&["theirs"]).map(stored).collect(),
            taint_record: Some(json!({"taints": Vec::from_iter(ours.iter().map(stored))}).to_string().into()),
            ..Cnr::default()
        };
        let verdict = Verdict { taints: taints(wanted), evict_reclaimed_pods: true, ..Verdict::default() };
        Evaluation {
            ours: cnr.our_taints(true, 0),
            cnr: Some(cnr.into()),
            shape: Some(Shape::QosLevel),
            verdict,
            flaw: None,
        }
    }

    fn keys_after(evaluation: &Evaluation) -> Option<Value> {
        let patch = evaluation.patch(0)?;
        Some(patch["spec"]["taints"].as_array()?.iter().map(|taint| taint["key"].clone()).collect())
    }

    #[test]
    fn removals_can_be_written_ahead_of_additions() {
        let both = evaluation(&["old", "kept"], &["kept", "new"]);
        assert!(!both.may_back_off() && evaluation(&[], &["new"]).may_back_off());
        assert_eq!(keys_after(&both), Some(json!(["kept", "new", "theirs"])));
        assert_eq!(keys_after(&both.without_additions()), Some(json!(["kept", "theirs"])));
        assert_eq!(
            keys_after(&evaluation(&["kept"], &["kept", "new"]).without_additions()),
            Some(json!(["kept", "theirs"]))
        );
    }

    #[test]
    fn pods_are_evicted_only_once_the_wanted_taints_stand() {
        assert!(evaluation(&["a"], &["a", "theirs"]).may_evict());
        assert!(!evaluation(&["a"], &["a", "b"]).may_evict());
        assert!(!Evaluation { cnr: None, ..evaluation(&["a"], &["a"]) }.may_evict());
        assert!(!evaluation(&[], &[]).may_evict());
    }
}
