//! The word n-gram model, over the lexicon's terms.

use sentval_lm::{BEGIN, Batch, END, Model, PREFIX, UNKNOWN};
use sentval_store::{Array, Store};

use crate::Result;
use crate::reading::Word;

/// The order that the judge's evidence is laid out for.
pub const ORDER: usize = 4;
pub const IDS_SECTION: &str = "words.terms";

#[derive(Clone)]
pub struct Ngrams {
    pub model: Model,
    /// The n-gram model's id for each term.
    ids: Array<u32>,
}

impl Ngrams {
    pub fn read(store: &Store) -> Result<Self> {
        let model = Model::from_store(store, PREFIX)?;
        if model.order() != ORDER {
            return Err(store.corrupt(IDS_SECTION, "belongs to n-grams of another order").into());
        }
        Ok(Self { model, ids: store.array(IDS_SECTION)? })
    }

    fn ids(&self, words: &[Word]) -> impl Iterator<Item = u32> {
        let known = self.model.vocabulary().len() as u32;
        let id = move |word: &Word| self.ids.get(word.entry.term as usize).copied().filter(|&id| id < known);
        words.iter().map(move |word| id(word).unwrap_or(UNKNOWN))
    }

    pub fn push_sentence(&self, batch: &mut Batch, words: &[Word]) -> usize {
        batch.push_sentence(self.ids(words))
    }

    /// Adds `new` between as much of `before` and `after` as its scores depend on or affect.
    /// Returns the sequence's number and how many of its words are context to the left.
    pub fn push_window(&self, batch: &mut Batch, before: &[Word], new: &[Word], after: &[Word]) -> (usize, usize) {
        let (begin, end) = ((before.len() < ORDER - 1).then_some(BEGIN), (after.len() < ORDER - 1).then_some(END));
        let (before, after) = (&before[before.len().saturating_sub(ORDER - 1)..], &after[..after.len().min(ORDER - 1)]);
        let words = begin.into_iter().chain(self.ids(before)).chain(self.ids(new)).chain(self.ids(after)).chain(end);
        (batch.push(words), before.len() + usize::from(begin.is_some()))
    }
}

/// How the n-gram model scored one word.
#[derive(Clone, Copy)]
pub struct Scored {
    /// Its log10 probability if the model stopped at unigrams, at bigrams, and so on.
    pub by_order: [f32; ORDER],
    /// The length of the longest known n-gram that ends with it.
    pub order: u8,
}

impl Scored {
    /// The words of a sequence of a scored batch.
    pub fn all(batch: &Batch, sequence: usize) -> impl Iterator<Item = Self> {
        let rows = batch.log10_by_order(sequence).map(|row| row.try_into().expect("the order was checked"));
        rows.zip(batch.scores(sequence)).map(|(by_order, score)| Self { by_order, order: score.order })
    }

    pub fn log10(&self) -> f32 {
        self.by_order[ORDER - 1]
    }

    /// How much likelier its context makes it.
    pub fn fit(&self) -> f32 {
        self.log10() - self.by_order[0]
    }
}
