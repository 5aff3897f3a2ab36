//! Sorting a table into a trie.

use rayon::prelude::*;
use sentval_store::Array;

use super::Table;
use crate::external::Workspace;
use crate::numbering::{Numbering, Renumbered};
use crate::trie::{Context, Entry, Level, Trie};
use crate::{Budget, WordId, ordered};

/// Into how many ranges of first words the trie is cut, for threads to share.
const PARTS: usize = 64;

impl Table {
    pub(super) fn into_trie(self, numbering: Numbering) -> Trie {
        self.into_trie_by(numbering, |_, log10| ordered(log10))
    }

    /// `frequency` is what the numbering takes for a word's, given the word and its log probability.
    pub(crate) fn into_trie_by(self, numbering: Numbering, frequency: impl Fn(&[u8], f32) -> u32) -> Trie {
        let (words, order) = (self.vocabulary.len(), self.levels.len());
        let frequency = |id| Some(frequency(self.vocabulary.word(id), self.levels[0][id as usize].values.log10).into());
        let Renumbered { new_ids, vocabulary } = numbering.apply(words, |id| self.vocabulary.word(id), frequency);
        let mut parts = vec![vec![Level::default(); order]; PARTS];
        let mut cuts: Vec<usize> = (0..=PARTS).map(|part| part * words / PARTS).collect();
        // For each n-gram of the level below: its place in the trie, and its rank among its siblings. Below the
        // unigrams is the empty n-gram.
        let (mut places, mut contexts): (Vec<(u32, u32)>, Vec<Context>) = (vec![(0, 0)], Vec::new());
        for (level, grams) in self.levels.into_iter().enumerate() {
            let key = |(old, gram): (usize, &super::Gram)| {
                u128::from(places[gram.context as usize].0) << 64
                    | u128::from(new_ids[gram.word as usize]) << 32
                    | old as u128
            };
            let mut keys: Vec<u128> = grams.par_iter().enumerate().map(key).collect();
            keys.par_sort_unstable();
            let (parent, gram) = (|key: &u128| (key >> 64) as usize, |&key: &u128| &grams[key as u32 as usize]);
            let entry = |key: &u128| {
                let (gram, word) = (gram(key), (key >> 32) as WordId);
                Entry {
                    word,
                    suffix_rank: places[gram.suffix as usize].1,
                    log10: gram.values.log10,
                    count: gram.values.count,
                }
            };
            let entries = Array::from(keys.par_iter().map(entry).collect::<Vec<_>>());

            places = vec![(0, 0); grams.len()];
            let ranks = keys.chunk_by(|one, next| parent(one) == parent(next)).flat_map(|siblings| (0..).zip(siblings));
            (0..).zip(ranks).for_each(|(place, (rank, &key))| places[key as u32 as usize] = (place, rank));
            if level > 0 {
                keys.iter().for_each(|key| contexts[parent(key)].children += 1);
                let parents = Array::from(std::mem::take(&mut contexts));
                for (part, cut) in parts.iter_mut().zip(cuts.windows(2)) {
                    part[level - 1].contexts = parents.slice(cut[0]..cut[1]).into();
                }
                cuts.iter_mut().for_each(|cut| *cut = keys.partition_point(|key| parent(key) < *cut));
            }
            for (part, cut) in parts.iter_mut().zip(cuts.windows(2)) {
                part[level].entries = entries.slice(cut[0]..cut[1]).into();
            }
            if level + 1 < order {
                contexts =
                    keys.par_iter().map(|key| Context { backoff: gram(key).values.backoff, children: 0 }).collect();
            }
        }
        Trie { vocabulary, parts, has_counts: self.has_counts, workspace: Workspace::new(&Budget::default()) }
    }
}
