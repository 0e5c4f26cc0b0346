//! Remembers what policies have answered. A policy is pure, so an answer holds until something changes that its call was
//! given. Only a decision on watched state looks here; one on live reads, such as a bind, always makes its call.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use parking_lot::Mutex;

/// Past either limit, the question that was answered longest ago is forgotten.
const MAX_QUESTIONS: usize = 64;
const MAX_ANSWERS: usize = 100_000;
/// A question with more answers begins anew. Its answers about what is gone would otherwise push out all other questions.
const MAX_FOR_A_QUESTION: usize = MAX_ANSWERS / 4;
/// A longer answer, in bytes, is not worth keeping.
pub(crate) const MAX_ANSWER: usize = 256;

/// A [`fingerprint`](reeve_engine::fingerprint) of all that goes into a call and is the same for every node.
pub(crate) type Question = [u8; 16];

/// What differs between the calls of one question.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    /// A question has one answer in each slot.
    slot: u64,
    version: [u8; 16],
}

impl Key {
    /// Replaces the answer for an earlier `version` of `subject`. No two subjects may share a version.
    pub fn new(subject: impl Hash, version: [u8; 16]) -> Self {
        Self { slot: foldhash::fast::FixedState::default().hash_one(subject), version }
    }
}

type BySlot<T> = HashMap<u64, ([u8; 16], T)>;

struct Asked {
    question: Question,
    /// A [`BySlot`] of the question's type of answer.
    answers: Box<dyn Any + Send>,
    count: usize,
}

/// The question that was answered last comes first.
#[derive(Default)]
pub(crate) struct Answers(Mutex<VecDeque<Asked>>);

impl Answers {
    /// The answer for each of `keys`, where one is known.
    pub fn recall<T: Clone + 'static>(&self, question: Question, keys: impl Iterator<Item = Key>) -> Vec<Option<T>> {
        let all = self.0.lock();
        let asked = all.iter().find(|asked| asked.question == question);
        let known = asked.and_then(|asked| asked.answers.downcast_ref::<BySlot<T>>());
        let recall = |key: Key| known?.get(&key.slot).filter(|(version, _)| *version == key.version);
        keys.map(|key| recall(key).map(|(_, answer)| answer.clone())).collect()
    }

    pub fn keep<T: Send + 'static>(&self, question: Question, answers: impl IntoIterator<Item = (Key, T)>) {
        let mut all = self.0.lock();
        let earlier = all.iter().position(|asked| asked.question == question).and_then(|position| all.remove(position));
        let earlier = earlier.filter(|asked| asked.count < MAX_FOR_A_QUESTION);
        let mut known: Box<BySlot<T>> = earlier.and_then(|asked| asked.answers.downcast().ok()).unwrap_or_default();
        known.extend(answers.into_iter().map(|(key, answer)| (key.slot, (key.version, answer))));
        all.push_front(Asked { question, count: known.len(), answers: known });
        while all.len() > MAX_QUESTIONS || all.iter().map(|asked| asked.count).sum::<usize>() > MAX_ANSWERS {
            all.pop_back();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn key(node: usize, version: u8) -> Key {
        Key::new(node, [version; 16])
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_answer_is_recalled_only_for_its_question_and_version(
            calls in prop::collection::vec((0..80_u8, 0..4_usize, 0..3_u8), 1..400),
        ) {
            let answers = Answers::default();
            for call @ (question, node, version) in calls {
                let recall = || answers.recall([question; 16], [key(node, version)].into_iter()).remove(0);
                prop_assert!(recall().is_none_or(|recalled| recalled == call));
                answers.keep([question; 16], [(key(node, version), call)]);
                prop_assert_eq!(recall(), Some(call));
                prop_assert!(answers.0.lock().len() <= MAX_QUESTIONS);
            }
        }
    }

    #[test]
    fn a_question_that_keeps_growing_pushes_out_no_other() {
        let answers = Answers::default();
        answers.keep([1; 16], [(key(0, 0), ())]);
        (0..2 * MAX_ANSWERS).for_each(|node| answers.keep([2; 16], [(key(node, 0), ())]));
        assert_eq!(answers.recall([1; 16], [key(0, 0)].into_iter()), [Some(())]);
    }

    #[test]
    fn past_the_limit_the_question_that_was_answered_longest_ago_goes() {
        let (answers, keys) = (Answers::default(), || (0..MAX_ANSWERS * 2 / 9).map(|node| key(node, 0)));
        for question in [1, 2, 1, 3, 4, 5] {
            answers.keep([question; 16], keys().map(|key| (key, ())));
        }
        let known = [1, 2, 3].map(|question| answers.recall::<()>([question; 16], keys()).iter().all(Option::is_some));
        assert_eq!(known, [true, false, true]);
    }
}
