//! Scoring one word at a time, for decoders.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::layout::{Lookup, Node, with_lookup};
use crate::{BEGIN, MAX_ORDER, Model, Score, WordId};

/// What a model needs to know of the words so far. Two hypotheses with equal states score every continuation alike,
/// and a state forgets the words that can no longer matter, so that more of them are equal.
///
/// The default state is the empty context. The default size suits any model and takes 96 bytes; where the order is
/// known, `WORDS` can be one less than it: a `State<4>`, for 5-grams, takes 20.
#[derive(Clone, Copy, Debug)]
pub struct State<const WORDS: usize = { MAX_ORDER - 1 }> {
    length: u32,
    /// The n-gram of the last word, of the last two, and so on. Those past `length` mean nothing.
    contexts: [u32; WORDS],
}

impl<const WORDS: usize> Default for State<WORDS> {
    fn default() -> Self {
        Self { length: 0, contexts: [0; WORDS] }
    }
}

impl<const WORDS: usize> State<WORDS> {
    /// How many words it remembers.
    pub fn remembered(&self) -> usize {
        self.length as usize
    }

    /// The numbers that it consists of, for storing it. They mean something only to its model.
    #[inline]
    pub fn contexts(&self) -> &[u32] {
        &self.contexts[..self.remembered()]
    }

    /// The state with these [`contexts`](Self::contexts), if it has room for them.
    #[inline]
    pub fn from_contexts(contexts: &[u32]) -> Option<Self> {
        let mut state = Self { length: contexts.len() as u32, ..Self::default() };
        state.contexts.get_mut(..contexts.len())?.copy_from_slice(contexts);
        Some(state)
    }

    #[inline(always)]
    fn advance(&mut self, lookup: &impl Lookup, order: usize, word: WordId) -> Score {
        let contexts = &mut self.contexts[..order - 1];
        let length = contexts.len().min(self.length as usize);
        let (mut node, mut context) = (lookup.unigram(word), Node::default());
        for (level, &handle) in contexts[..length].iter().enumerate() {
            context = lookup.resume(level, handle, &context);
            lookup.prefetch(level + 1, &context, &node);
        }
        // Each longer n-gram takes the place of the context that is its length, which finds the next.
        let (mut level, mut new_length) = (0, 0);
        while let Some(place) = contexts.get_mut(level) {
            let handle = std::mem::replace(place, node.index);
            let is_live = lookup.has_children(&node) | (node.backoff != 0.0);
            new_length = if is_live { level + 1 } else { new_length };
            if level == length {
                break;
            }
            context = lookup.resume(level, handle, &context);
            let Some(longer) = lookup.find(level + 1, &context, &node) else {
                node.log10 += context.backoff;
                for (level, &handle) in contexts[..length].iter().enumerate().skip(level + 1) {
                    context = lookup.resume(level, handle, &context);
                    node.log10 += context.backoff;
                }
                break;
            };
            (node, level) = (longer, level + 1);
        }
        self.length = new_length as u32;
        Score { log10: node.log10, order: level as u8 + 1 }
    }
}

impl<const WORDS: usize> PartialEq for State<WORDS> {
    fn eq(&self, other: &Self) -> bool {
        self.contexts() == other.contexts()
    }
}

impl<const WORDS: usize> Eq for State<WORDS> {}

impl<const WORDS: usize> PartialOrd for State<WORDS> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const WORDS: usize> Ord for State<WORDS> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.length, self.contexts()).cmp(&(other.length, other.contexts()))
    }
}

impl<const WORDS: usize> Hash for State<WORDS> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.contexts().hash(hasher);
    }
}

impl Model {
    /// The state at the start of a sentence.
    pub fn begin<const WORDS: usize>(&self) -> State<WORDS> {
        let mut state = State::default();
        self.advance(&mut state, BEGIN);
        state
    }

    /// Scores the next word and moves the state past it. To try several words, copy the state.
    ///
    /// # Panics
    /// If the state is too small for the model's order; perhaps if it or the id is from another model.
    #[inline]
    pub fn advance<const WORDS: usize>(&self, state: &mut State<WORDS>, word: WordId) -> Score {
        assert!(self.order() <= WORDS + 1, "the state is too small for a model of order {}", self.order());
        with_lookup!(&*self.ngrams, lookup => state.advance(lookup, self.order(), word))
    }
}
