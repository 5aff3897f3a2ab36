//! Scoring one word at a time, for decoders.

use crate::layout::{Lookup, Node, with_lookup};
use crate::{BEGIN, MAX_ORDER, Model, Score, WordId};

/// What a model needs to know of the words so far. Two hypotheses with equal states score every continuation alike,
/// and a state forgets the words that can no longer matter, so that more of them are equal.
///
/// The default state is the empty context. The default size suits any model and takes 96 bytes; where the order is
/// known, `WORDS` can be one less than it: a `State<4>`, for 5-grams, takes 20.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State<const WORDS: usize = { MAX_ORDER - 1 }> {
    length: u32,
    /// The n-gram of the last word, of the last two, and so on; zero after those.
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

    pub(crate) fn contexts(&self) -> &[u32] {
        &self.contexts[..self.remembered()]
    }

    #[inline(always)]
    fn advance(&mut self, lookup: &impl Lookup, order: usize, word: WordId) -> Score {
        let length = self.remembered().min(WORDS);
        let mut suffix = lookup.unigram(word);
        let mut context = Node::default();
        for (level, &handle) in self.contexts[..length].iter().enumerate() {
            context = lookup.resume(level, handle, &context);
            lookup.prefetch(level + 1, &context, &suffix);
        }
        let old = std::mem::take(self);
        let mut score = Score { log10: suffix.log10, order: 1 };
        self.remember(lookup, order, 0, &suffix);
        for (level, &handle) in old.contexts[..length].iter().enumerate() {
            context = lookup.resume(level, handle, &context);
            let can_extend = usize::from(score.order) == level + 1;
            match if can_extend { lookup.find(level + 1, &context, &suffix) } else { None } {
                Some(longer) => {
                    (suffix, score) = (longer, Score { log10: longer.log10, order: score.order + 1 });
                    self.remember(lookup, order, level + 1, &suffix);
                }
                None => score.log10 += context.backoff,
            }
        }
        self.forget_the_rest(score.order.into());
        score
    }

    #[inline(always)]
    fn remember(&mut self, lookup: &impl Lookup, order: usize, level: usize, node: &Node) {
        if level + 1 < order {
            self.contexts[level] = node.index;
            if lookup.has_children(node) | (node.backoff != 0.0) {
                self.length = level as u32 + 1;
            }
        }
    }

    #[inline(always)]
    fn forget_the_rest(&mut self, matched: usize) {
        for level in self.remembered()..matched.min(WORDS) {
            self.contexts[level] = 0;
        }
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
