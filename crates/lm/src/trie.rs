//! A finished model on its way to a file: every n-gram, in sorted streams.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::external::{Spool, Workspace};
use crate::{Vocabulary, WordId};

/// The n-grams of each order, sorted by first word, then second, and so on. So an n-gram's children, which add a
/// word on the right, are neighbours in the next level. Every prefix and suffix of an n-gram is there too.
pub(crate) struct Trie {
    /// Its ids are the words of the entries, unless they were [scattered](crate::numbering::Numbering::Scattered).
    pub vocabulary: Vocabulary,
    /// For each range of first words, a level for each order.
    pub parts: Vec<Vec<Level>>,
    /// Whether [`Entry::count`] is known.
    pub has_counts: bool,
    pub workspace: Arc<Workspace>,
}

/// Some n-grams of one order.
#[derive(Clone, Default)]
pub(crate) struct Level {
    pub entries: Spool<Entry>,
    /// One for each entry, except at the highest order.
    pub contexts: Spool<Context>,
}

/// An n-gram as a prediction of its last word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub word: WordId,
    /// How many elder siblings the n-gram's suffix has. For a bigram that is the word's id.
    pub suffix_rank: u32,
    pub log10: f32,
    /// How often the n-gram occurs in the text.
    pub count: u32,
}

/// An n-gram as the context of longer ones.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Context {
    pub backoff: f32,
    pub children: u32,
}

impl Level {
    /// The parts of a level, as one.
    pub fn join(parts: Vec<Self>) -> Self {
        let (entries, contexts): (Vec<_>, Vec<_>) = parts.into_iter().map(|part| (part.entries, part.contexts)).unzip();
        Self { entries: entries.into_iter().collect(), contexts: contexts.into_iter().collect() }
    }
}

impl Trie {
    pub fn order(&self) -> usize {
        self.parts[0].len()
    }

    /// How many n-grams each order has.
    pub fn sizes(&self) -> Vec<u64> {
        (0..self.order()).map(|level| self.parts.iter().map(|part| part[level].entries.len() as u64).sum()).collect()
    }

    /// Takes one level out of every part, so that reading it frees it.
    pub fn take_level(&mut self, level: usize) -> Vec<Level> {
        self.parts.iter_mut().map(|part| std::mem::take(&mut part[level])).collect()
    }
}
