//! Finding the n-grams that end at a word, as places in their orders.

use crate::layout::{Lookup, Node, with_lookup};
use crate::{BEGIN, MAX_ORDER, Model, WordId};

/// The n-grams of a model that end at the last word, shortest first.
#[derive(Clone, Default)]
pub(super) struct Path {
    nodes: [Node; MAX_ORDER],
    length: usize,
}

impl Path {
    pub fn at_start(model: &Model) -> Self {
        let mut path = Self::default();
        path.advance(model, BEGIN);
        path
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes[..self.length]
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn advance(&mut self, model: &Model, word: WordId) {
        with_lookup!(&*model.ngrams, lookup => self.advance_in(lookup, model.order(), word));
    }

    #[inline(always)]
    fn advance_in(&mut self, lookup: &impl Lookup, order: usize, word: WordId) {
        let (contexts, mut found) = (std::mem::take(&mut self.length).min(order - 1), Some(lookup.unigram(word)));
        while let Some(node) = found {
            let context = std::mem::replace(&mut self.nodes[self.length], node);
            self.length += 1;
            found = if self.length <= contexts { lookup.find(self.length, &context, &node) } else { None };
        }
    }

    /// The place of an n-gram in its order, if the model has it.
    pub fn place_of(&mut self, model: &Model, ngram: impl ExactSizeIterator<Item = WordId>) -> Option<u32> {
        let level = ngram.len() - 1;
        self.clear();
        ngram.for_each(|word| self.advance(model, word));
        self.nodes().get(level).map(|node| node.index)
    }

    /// The nodes of an n-gram's context, of its suffix and of itself, if the model has it. Two words at least.
    pub fn locate(&mut self, model: &Model, ngram: impl IntoIterator<Item = WordId>) -> Option<[Node; 3]> {
        self.clear();
        let mut context = Node::default();
        for (before, word) in ngram.into_iter().enumerate() {
            context = self.nodes().last().copied().unwrap_or(context);
            self.advance(model, word);
            if self.length <= before {
                return None;
            }
        }
        self.nodes().last_chunk().map(|&[suffix, whole]| [context, suffix, whole])
    }
}
