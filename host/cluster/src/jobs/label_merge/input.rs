//! What the `label-merge` policy is asked.

use reeve_engine::Text;
use reeve_engine::label_merge::Input;

use crate::objects::Node;
use crate::objects::cnr::Cnr;

pub(crate) fn input(node: &Node, cnr: &Cnr) -> Input {
    let copied = cnr.copied_keys().into_iter().map(Text::from).collect();
    Input { node: node.facts.clone(), cnr_labels: cnr.labels.clone(), copied }
}
