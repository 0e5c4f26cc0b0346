//! The Node's labels win. A copied label leaves the CNR when it leaves the Node, and other labels stay.

use reeve_policy::label_merge::Change;
use reeve_policy::{Context, Node, Pairs};

reeve_policy::policy! {
    label_merge => merge;

    /// Remove a copied label once the Node no longer has it, or it is no longer included.
    prune: bool = "true";
    /// Copy only keys with one of these comma-separated prefixes. Empty copies all.
    include: Vec<String> = "";
    /// Never copy keys with one of these comma-separated prefixes.
    exclude: Vec<String> = "";
}

fn merge(settings: &Settings, _: &Context, node: &Node, cnr: &Pairs, copied: &[String]) -> Result<Change, String> {
    let has_prefix = |prefixes: &[String], key: &str| prefixes.iter().any(|prefix| key.starts_with(prefix));
    let included = |key: &str| settings.include.is_empty() || has_prefix(&settings.include, key);
    let wanted = node.labels.iter().filter(|(key, _)| included(key) && !has_prefix(&settings.exclude, key));

    // All three lists are sorted, so one pass over them finds the differences.
    let (mut cnr, mut copied) = (cnr.iter().peekable(), copied.iter().peekable());
    let mut change = Change::default();
    for label @ (key, _) in wanted {
        while cnr.next_if(|(other, _)| other < key).is_some() {}
        change.remove.extend(std::iter::from_fn(|| copied.next_if(|other| *other < key)).cloned());
        let was_copied = copied.next_if_eq(&key).is_some();
        if cnr.next_if_eq(&label).is_none() || !was_copied {
            change.set.push(label.clone());
        }
    }
    change.remove.extend(copied.cloned());
    if !settings.prune {
        change.remove.clear();
    }
    Ok(change)
}
