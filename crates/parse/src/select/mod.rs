//! Active learning: which sentences a parser would learn most from, and a simulation of what that saves.

mod simulation;

use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use sentval_corpus::{Sentence, match_key};
pub use simulation::{Curves, Point, Simulation};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::treebank::{Parser, Search};

/// What a sentence costs besides its words, in words. Without it the shortest fragments would win.
const OVERHEAD: f64 = 3.0;

/// A sentence that is worth annotating.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// Its place in the pool.
    pub index: usize,
    /// As in [`Parses`](crate::treebank::Parses).
    pub uncertainty: f64,
}

/// A key for each word, whatever its letter case.
fn keys(sentence: &Sentence) -> Vec<u64> {
    sentence.words().iter().map(|word| xxh3_64(match_key(word).to_lowercase().as_bytes())).collect()
}

/// A key for each word together with the one before it.
fn pairs(words: &[u64]) -> impl Iterator<Item = u64> {
    [&0].into_iter().chain(words).zip(words).map(|(&before, word)| xxh3_64_with_seed(&word.to_le_bytes(), before))
}

/// The sentences of a pool, the most useful first. A sentence is useful if the parser is unsure of it, for each word,
/// and if it is unlike those annotated or picked before. One with the same words as an earlier or an annotated one never comes.
pub struct Selection {
    candidates: Vec<(Vec<u64>, f64)>,
    /// Each candidate's value when it was last worked out, as bits. Values only fall.
    queue: BinaryHeap<(u64, std::cmp::Reverse<usize>)>,
    /// How often each pair of words has been annotated or picked.
    picked: HashMap<u64, u32>,
}

impl Selection {
    /// Parses the pool, on all threads.
    pub fn new(parser: &Parser, pool: &[Sentence], annotated: &[Sentence]) -> Self {
        let mut known: HashSet<Vec<u64>> = annotated.iter().map(keys).collect();
        let mut picked = HashMap::default();
        known.iter().flat_map(|words| pairs(words)).for_each(|pair| *picked.entry(pair).or_insert(0) += 1);
        let unless_known =
            |sentence| Some(keys(sentence)).filter(|words| known.insert(words.clone())).unwrap_or_default();
        let words: Vec<Vec<u64>> = pool.iter().map(unless_known).collect();
        let judge = |(words, sentence): (Vec<u64>, &Sentence)| {
            let parses =
                if words.is_empty() { Default::default() } else { parser.parse(sentence.words(), &Search::default()) };
            (words, parses.uncertainty)
        };
        let candidates = words.into_par_iter().zip(pool).map(judge).collect();
        let mut selection = Self { candidates, queue: BinaryHeap::new(), picked };
        let is_new = |&index: &usize| !selection.candidates[index].0.is_empty();
        selection.queue = (0..pool.len()).filter(is_new).map(|index| selection.entry(index)).collect();
        selection
    }

    fn entry(&self, index: usize) -> (u64, std::cmp::Reverse<usize>) {
        let (words, uncertainty) = &self.candidates[index];
        let novelty = |pair| 1.0 / (1.0 + f64::from(self.picked.get(&pair).copied().unwrap_or(0)));
        let value = uncertainty * pairs(words).map(novelty).sum::<f64>() / (words.len() as f64 + OVERHEAD);
        // The bits of positive floats sort as the floats do.
        (if value > 0.0 { value.to_bits() } else { 0 }, std::cmp::Reverse(index))
    }
}

impl Iterator for Selection {
    type Item = Pick;

    fn next(&mut self) -> Option<Pick> {
        loop {
            let stale = self.queue.pop()?;
            let (index, fresh) = (stale.1.0, self.entry(stale.1.0));
            if self.queue.peek().is_none_or(|&next| fresh >= next) {
                let (words, uncertainty) = &self.candidates[index];
                pairs(words).for_each(|pair| *self.picked.entry(pair).or_insert(0) += 1);
                return Some(Pick { index, uncertainty: *uncertainty });
            }
            self.queue.push(fresh);
        }
    }
}
