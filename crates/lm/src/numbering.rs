//! The order of a model's word ids, which decides the order of everything in it.

use std::cmp::Reverse;

use rayon::slice::ParallelSliceMut;
use xxhash_rust::xxh3::xxh3_64;

use crate::{SYMBOLS, Vocabulary, WordId};

/// How to number the words after the symbols.
#[derive(Clone, Copy)]
pub(crate) enum Numbering {
    /// As they are numbered already.
    Unchanged,
    /// Commonest first, so that most ids are small.
    ByFrequency,
    /// By a hash, so that any set of ids is evenly spread.
    ByHash,
}

/// The new id of each old one, and the words that are kept. Dropped words get the ids after those.
pub(crate) struct Renumbered {
    pub new_ids: Vec<WordId>,
    pub vocabulary: Vocabulary,
}

impl Numbering {
    /// Renumbers `count` words. `frequency` is any measure that grows with it, or `None` to drop the word.
    pub fn apply<'a>(
        self,
        count: usize,
        word: impl Fn(WordId) -> &'a [u8],
        frequency: impl Fn(WordId) -> Option<u64>,
    ) -> Renumbered {
        let key = |id: WordId| match (frequency(id), self) {
            _ if (id as usize) < SYMBOLS.len() => (0, Reverse(0), id),
            (None, _) => (2, Reverse(0), id),
            (Some(_), Self::Unchanged) => (1, Reverse(0), id),
            (Some(frequency), Self::ByFrequency) => (1, Reverse(frequency), id),
            (Some(_), Self::ByHash) => (1, Reverse(!xxh3_64(word(id))), id),
        };
        let mut keys: Vec<(u8, _, _)> = (0..count as WordId).map(key).collect();
        keys.par_sort_unstable();
        let mut new_ids = vec![0; count];
        for (new_id, &(.., old_id)) in keys.iter().enumerate() {
            new_ids[old_id as usize] = new_id as WordId;
        }
        let kept = keys.iter().take_while(|(class, ..)| *class < 2);
        Renumbered { new_ids, vocabulary: Vocabulary::from_words(kept.map(|&(.., id)| word(id))) }
    }
}
