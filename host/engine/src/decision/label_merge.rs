//! Which labels should a node's CNR carry?

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use crate::readable::{As, Map, Span};
use crate::{Context, Decision, Effects, Kind, Node, Pairs, Text, first_repeated, syntax, wit_records};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Input {
    pub node: Node,
    #[serde(with = "As::<Map>")]
    pub cnr_labels: Pairs,
    /// The keys of the labels that reeve copied to the CNR earlier, sorted.
    #[serde(deserialize_with = "sorted")]
    pub copied: Arc<[Text]>,
}

fn sorted<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[Text]>, D::Error> {
    std::collections::BTreeSet::<Text>::deserialize(deserializer).map(Arc::from_iter)
}

wit_records! {
    pub struct Change {
        /// In the policy's order: unlike other `Pairs`, not sorted.
        #[serde(with = "As::<Map>")]
        pub set: Pairs,
        pub remove: Vec<Text>,
        #[component(name = "ask-again-after")]
        #[serde(with = "As::<Option<Span>>")]
        pub ask_again_after: Option<u64>,
    }
}

impl Decision for Input {
    const KIND: Kind = Kind::LabelMerge;
    const FUNCTION: &str = "merge";
    type Answer = Change;
    type Parameters<'a> = (&'a Context, &'a Node, &'a Pairs, &'a [Text]);

    fn parameters<'a>(&'a self, context: &'a Context) -> Self::Parameters<'a> {
        (context, &self.node, &self.cnr_labels, &self.copied)
    }

    fn check(&self, change: &Change) -> Result<(), String> {
        let is_valid = |(key, value): &(Text, Text)| syntax::is_key(key) && syntax::is_label_value(value);
        if let Some((key, value)) = change.set.iter().find(|label| !is_valid(label)) {
            return Err(format!("{key:?}={value:?} is not a valid label"));
        }
        if let Some(key) = change.remove.iter().find(|key| self.copied.binary_search(key).is_err()) {
            return Err(format!("it removes {key:?}, which reeve did not copy"));
        }
        let named = change.set.iter().map(|(key, _)| key).chain(&change.remove);
        first_repeated(named).map_or(Ok(()), |key| Err(format!("it names the label {key} twice")))
    }

    fn effects(&self, change: Option<&Change>) -> Effects {
        let kept = self.cnr_labels.iter().filter(|(key, _)| change.is_none_or(|change| !change.remove.contains(key)));
        let set = change.into_iter().flat_map(|change| change.set.iter());
        kept.chain(set).map(|(key, value)| (format!("label {key}"), value.to_string())).collect()
    }

    fn nodes(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.node.name)
    }
}
