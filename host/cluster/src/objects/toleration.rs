//! A pod's tolerations. Katalyst has no way to tolerate a CNR's taint, so reeve takes these, by Kubernetes' rules.

use reeve_engine::Text;
use reeve_engine::taints::Taint;
use serde::Deserialize;

use super::cnr::taints::{QOS_LEVEL, keeps_off};
use super::{Pod, intern};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Toleration {
    #[serde(deserialize_with = "intern::text")]
    key: Text,
    #[serde(deserialize_with = "intern::text")]
    operator: Text,
    #[serde(deserialize_with = "intern::text")]
    value: Text,
    #[serde(deserialize_with = "intern::text")]
    effect: Text,
}

impl Toleration {
    fn tolerates(&self, taint: &Taint) -> bool {
        let matches = |wanted: &str, actual: &str| wanted.is_empty() || wanted == actual;
        let value_matches =
            &*self.operator == "Exists" || matches(&self.operator, "Equal") && *self.value == taint.value;
        matches(&self.key, &taint.key) && matches(&self.effect, &taint.effect) && value_matches
    }
}

impl Pod {
    pub fn qos_level(&self) -> &str {
        self.annotation(QOS_LEVEL).unwrap_or("shared_cores")
    }

    pub fn is_kept_off_by(&self, taint: &Taint) -> bool {
        keeps_off(taint, self.qos_level()) && !self.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    }
}
