//! The order of a model's word ids, which decides the order of everything in it.

use std::cmp::Reverse;

use rayon::slice::ParallelSliceMut;

use crate::layout::key_of;
use crate::{SYMBOLS, Vocabulary, WordId};

/// How to number the words after the symbols.
#[derive(Clone, Copy)]
pub(crate) enum Numbering {
    /// As they are numbered already.
    Unchanged,
    /// Commonest first, so that most ids are small.
    ByFrequency,
    /// Commonest first in the vocabulary, but in the trie by those ids' keys in the fast layout.
    Scattered,
}

/// The number in the trie of each old id, and the words that are kept. Dropped words get the numbers after those.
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
            (Some(frequency), _) => (1, Reverse(frequency), id),
        };
        let mut keys: Vec<(u8, _, _)> = (0..count as WordId).map(key).collect();
        keys.par_sort_unstable();
        let kept = keys.partition_point(|&(class, ..)| class < 2);
        let vocabulary = Vocabulary::from_words(keys[..kept].iter().map(|&(.., id)| word(id)));
        let mut places: Vec<u32> = (0..count as u32).collect();
        if let Self::Scattered = self {
            places[..kept].par_sort_unstable_by_key(|&id| key_of(id));
        }
        let mut new_ids = vec![0; count];
        (0..).zip(places).for_each(|(new_id, place)| new_ids[keys[place as usize].2 as usize] = new_id);
        Renumbered { new_ids, vocabulary }
    }
}
