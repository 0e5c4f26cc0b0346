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

impl Pod {
    pub fn qos_level(&self) -> &str {
        self.annotation(QOS_LEVEL).unwrap_or("shared_cores")
    }

    pub fn is_kept_off_by(&self, taint: &Taint) -> bool {
        keeps_off(taint, self.qos_level()) && !self.tolerates(&taint.key, &taint.value, &taint.effect)
    }

    pub fn tolerates(&self, key: &str, value: &str, effect: &str) -> bool {
        let matches = |wanted: &str, actual: &str| wanted.is_empty() || wanted == actual;
        self.tolerations.iter().any(|it| {
            let value_matches = &*it.operator == "Exists" || matches(&it.operator, "Equal") && *it.value == *value;
            matches(&it.key, key) && matches(&it.effect, effect) && value_matches
        })
    }
}
