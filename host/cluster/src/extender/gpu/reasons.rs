//! Groups the reasons for which nodes refuse a pod. The scheduler's Event lists each distinct reason. No I/O.

use std::cmp::Reverse;
use std::collections::HashMap;

/// Leaves at most `most` distinct reasons and `other`. First the details after a colon go, and then the rarest reasons.
pub(crate) fn group(mut reasons: Vec<&mut String>, most: usize, other: &str) {
    if commonest_first(&reasons).len() <= most {
        return;
    }
    reasons.iter_mut().for_each(|reason| reason.truncate(reason.find(": ").unwrap_or(reason.len())));
    let kept = Vec::from_iter(commonest_first(&reasons).into_iter().take(most).map(String::from));
    reasons.into_iter().filter(|reason| !kept.contains(reason)).for_each(|reason| *reason = other.into());
}

fn commonest_first<'a>(reasons: &'a [&mut String]) -> Vec<&'a str> {
    let mut counts = HashMap::<&str, usize>::new();
    reasons.iter().for_each(|reason| *counts.entry(reason).or_default() += 1);
    let mut distinct = Vec::from_iter(counts);
    distinct.sort_unstable_by_key(|(reason, count)| (Reverse(*count), *reason));
    distinct.into_iter().map(|(reason, _)| reason).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn details_and_rare_reasons_go_only_when_there_are_too_many() {
        let grouped = |most| {
            let mut reasons = ["stuck: a", "stuck: b", "full", "full", "odd"].map(String::from);
            group(reasons.iter_mut().collect(), most, "other");
            reasons
        };
        assert_eq!(grouped(4), ["stuck: a", "stuck: b", "full", "full", "odd"]);
        assert_eq!(grouped(3), ["stuck", "stuck", "full", "full", "odd"]);
        assert_eq!(grouped(2), ["stuck", "stuck", "full", "full", "other"]);
    }
}
