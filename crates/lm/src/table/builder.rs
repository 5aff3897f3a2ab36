//! Making a table from n-grams in any order, as long as the unigrams come first.

use foldhash::HashMap;

use super::{Gram, Table, Values};
use crate::vocabulary::Interner;
use crate::{MAX_ORDER, Result, SYMBOLS, Tokenizer, Vocabulary, WordId};

/// A growing table, with an index from each n-gram's context and last word to its place. Where an n-gram is added
/// twice, the first stays.
pub(crate) struct Builder {
    words: Interner,
    has_symbol: [bool; SYMBOLS.len()],
    levels: Vec<Vec<Gram>>,
    places: Vec<HashMap<(u32, WordId), u32>>,
}

impl Builder {
    pub fn new() -> Self {
        let mut levels = vec![Vec::new(); MAX_ORDER];
        levels[0].extend((0..SYMBOLS.len() as WordId).map(|word| Gram::unigram(word, Values::default())));
        Self { words: Interner::new(), has_symbol: [false; _], levels, places: vec![HashMap::default(); MAX_ORDER] }
    }

    /// Makes room for the n-grams that a file promises, but not for many more than it has delivered of the order below.
    pub fn reserve(&mut self, order: usize, promised: usize) {
        let count = promised.min(16 * self.levels[order - 2].len());
        self.levels[order - 1].reserve(count);
        self.places[order - 1].reserve(count);
    }

    pub fn words(&self) -> &Interner {
        &self.words
    }

    pub fn unigram(&self, word: WordId) -> Option<Values> {
        (self.has_symbol.get(word as usize) != Some(&false)).then(|| self.levels[0][word as usize].values)
    }

    pub fn add_unigram(&mut self, word: &[u8], values: Values) -> Result<WordId> {
        let id = self.words.intern(word)?;
        if id as usize == self.levels[0].len() {
            self.levels[0].push(Gram::unigram(id, values));
        } else if let Some(has_symbol @ false) = self.has_symbol.get_mut(id as usize) {
            (*has_symbol, self.levels[0][id as usize].values) = (true, values);
        }
        Ok(id)
    }

    /// The place of an n-gram in its level.
    pub fn find(&self, ngram: &[WordId]) -> Option<u32> {
        (1..ngram.len()).try_fold(ngram[0], |context, level| self.places[level].get(&(context, ngram[level])).copied())
    }

    /// For each n-gram of `order` words, the places of its context and its suffix if both are there. They are found a
    /// word at a time for all together, so that the waits for memory overlap.
    pub fn locate_all(&self, words: &[WordId], order: usize) -> Vec<Option<(u32, u32)>> {
        let ngrams = words.chunks_exact(order);
        let mut contexts: Vec<Option<u32>> = ngrams.clone().map(|ngram| Some(ngram[0])).collect();
        for level in 1..order - 1 {
            for (context, ngram) in contexts.iter_mut().zip(ngrams.clone()) {
                *context = context.and_then(|context| self.places[level].get(&(context, ngram[level])).copied());
            }
        }
        let shorter =
            |context: &Option<u32>| context.map(|context| (context, self.levels[order - 2][context as usize].suffix));
        let mut places: Vec<_> = contexts.iter().map(shorter).collect();
        for (place, ngram) in places.iter_mut().zip(ngrams) {
            *place = place.and_then(|(context, shorter)| match order {
                2 => Some((context, ngram[1])),
                _ => Some((context, *self.places[order - 2].get(&(shorter, ngram[order - 1]))?)),
            });
        }
        places
    }

    /// Adds an n-gram of two or more words, with the places of its context and suffix if they are known. If either is
    /// missing, as after SRILM's pruning, it is added with the probability that backing off gives it.
    pub fn add(&mut self, ngram: &[WordId], places: Option<(u32, u32)>, values: Values) -> u32 {
        let (context, suffix) = places.unwrap_or_else(|| self.complete_parts(ngram));
        let (level, word) = (ngram.len() - 1, ngram[ngram.len() - 1]);
        *self.places[level].entry((context, word)).or_insert_with(|| {
            self.levels[level].push(Gram { context, suffix, word, values });
            self.levels[level].len() as u32 - 1
        })
    }

    fn complete_parts(&mut self, ngram: &[WordId]) -> (u32, u32) {
        (self.complete(&ngram[..ngram.len() - 1]), self.complete(&ngram[1..]))
    }

    fn complete(&mut self, ngram: &[WordId]) -> u32 {
        self.find(ngram).unwrap_or_else(|| {
            let (context, suffix) = self.complete_parts(ngram);
            let shorter = &self.levels[ngram.len() - 2];
            let log10 = shorter[suffix as usize].values.log10 + shorter[context as usize].values.backoff;
            self.add(ngram, Some((context, suffix)), Values { log10, ..Values::default() })
        })
    }

    pub fn finish(mut self, order: usize) -> Table {
        self.levels.truncate(order);
        let vocabulary = Vocabulary::from_words((0..self.words.len() as WordId).map(|id| self.words.word(id)));
        Table { vocabulary, levels: self.levels, has_counts: false, tokenizer: Tokenizer::Whitespace }
    }
}
