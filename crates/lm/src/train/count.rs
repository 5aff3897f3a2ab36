//! From sorted windows to the counts of every order, in one pass.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::Options;
use super::discount::CountsOfCounts;
use super::window::Shape;
use crate::error::Spilled;
use crate::external::{Key, Spool, SpoolWriter, Workspace};
use crate::layout::prefetch;
use crate::{BEGIN, END, MAX_ORDER, SYMBOLS, UNKNOWN, WordId};

/// How many windows ahead to fetch `last_seen`.
const LOOK_AHEAD: usize = 12;

/// An n-gram's last word and counts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counted {
    /// The word, and [`PRUNED`].
    word: u32,
    pub raw: u32,
    /// How many different words come before it; or the raw count, if none can.
    pub adjusted: u32,
}

/// Set in a word or a number of children if the n-gram is pruned.
pub(super) const PRUNED: u32 = 1 << 31;

impl Counted {
    pub fn word(self) -> WordId {
        self.word & !PRUNED
    }

    pub fn is_kept(self) -> bool {
        self.word & PRUNED == 0
    }
}

/// One partition's n-grams of one order, in sorted order.
#[derive(Default)]
pub(super) struct CountedLevel {
    pub ngrams: Spool<Counted>,
    /// For each n-gram below the highest order, how many children it has, and [`PRUNED`].
    pub children: Spool<u32>,
    /// For each of those that does not start with `<s>`, the `adjusted` words that come before it.
    pub words_before: Spool<WordId>,
}

/// What counting needs to know.
pub(super) struct Rules<'a> {
    pub options: &'a Options,
    pub shape: Shape,
    pub all_words: usize,
    /// Words with this id or higher are pruned.
    pub kept_words: WordId,
    /// See [`last_ngram`](super::window::last_ngram).
    pub last_ngram: Vec<WordId>,
    pub workspace: &'a Arc<Workspace>,
}

/// The n-gram of one order that the current window starts with.
struct Open {
    word: WordId,
    has_dropped_word: bool,
    first_window: u64,
    adjusted: u32,
    children: u32,
    threshold: u64,
    ngrams: SpoolWriter<Counted>,
    children_out: SpoolWriter<u32>,
    words_before: SpoolWriter<WordId>,
    counts_of_counts: CountsOfCounts,
}

/// Counts partitions, one after another.
pub(super) struct Counter<'a, K> {
    rules: &'a Rules<'a>,
    levels: Vec<Open>,
    /// How many of `levels` are open.
    depth: usize,
    previous: K,
    windows: u64,
    /// For each word, one more than the number of the last window that it came before.
    last_seen: Vec<u64>,
    /// How many words two windows share, by the number of bits in which they differ.
    shared_words: Vec<u8>,
}

impl<'a, K: Key> Counter<'a, K> {
    pub fn new(rules: &'a Rules<'a>) -> Self {
        let Shape { order, word_bits } = rules.shape;
        let bits = rules.shape.bits();
        let shared_words = (0..=bits).map(|differing| ((bits - differing) / word_bits).min(order as u32) as u8);
        let open = |level| Open {
            word: 0,
            has_dropped_word: false,
            first_window: 0,
            adjusted: 0,
            children: 0,
            threshold: rules.options.threshold(level),
            ngrams: SpoolWriter::new(rules.workspace),
            children_out: SpoolWriter::new(rules.workspace),
            words_before: SpoolWriter::new(rules.workspace),
            counts_of_counts: CountsOfCounts::default(),
        };
        Self {
            rules,
            levels: (0..order).map(open).collect(),
            depth: 0,
            previous: K::zeroed(),
            windows: 0,
            last_seen: vec![0; rules.all_words],
            shared_words: shared_words.collect(),
        }
    }

    /// Adds `<unk>`, for a text that does not hold it.
    pub fn add_unseen_unknown(&mut self) -> Spilled {
        self.open(0, UNKNOWN);
        self.depth = 1;
        self.close_down_to(0)
    }

    /// Takes the partition's next windows, in ascending order.
    pub fn add(&mut self, windows: &[K]) -> Spilled {
        let shape = self.rules.shape;
        for (index, &window) in windows.iter().enumerate() {
            if let Some(&later) = windows.get(index + LOOK_AHEAD) {
                prefetch(&self.last_seen, shape.word_before(later) as usize);
            }
            let shared = usize::from(self.shared_words[window.differing_bits(self.previous) as usize]);
            if shared < shape.order || self.depth == 0 {
                self.close_down_to(shared.min(self.depth))?;
                while self.depth < shape.order {
                    let word = shape.word(window, self.depth);
                    self.open(self.depth, word);
                    self.depth += 1;
                    if word == END {
                        break;
                    }
                }
            }
            self.previous = window;
            self.windows += 1;
            if self.levels[0].word != BEGIN {
                self.note_word_before(shape.word_before(window))?;
            }
        }
        Ok(())
    }

    /// The word is new before every open n-gram that was opened since it was last seen.
    #[inline(always)]
    fn note_word_before(&mut self, word: WordId) -> Spilled {
        let last_seen = std::mem::replace(&mut self.last_seen[word as usize], self.windows);
        let below_highest = self.depth.min(self.rules.shape.order - 1);
        for level in self.levels[..below_highest].iter_mut().rev().take_while(|level| level.first_window >= last_seen) {
            level.adjusted += 1;
            level.words_before.push(word)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, level: usize, word: WordId) {
        let mut has_dropped_word = word >= self.rules.kept_words;
        if let Some(parent) = self.levels.get_mut(level.wrapping_sub(1)) {
            parent.children += 1;
            has_dropped_word |= parent.has_dropped_word;
        }
        let open = &mut self.levels[level];
        (open.word, open.has_dropped_word, open.first_window) = (word, has_dropped_word, self.windows);
        (open.adjusted, open.children) = (0, 0);
    }

    #[inline(always)]
    fn close_down_to(&mut self, depth: usize) -> Spilled {
        let (highest, newest) = (self.rules.shape.order - 1, self.rules.last_ngram[0]);
        let follows_begin = self.levels[0].word == BEGIN;
        for level in depth..self.depth {
            let is_last_ngram = self.levels[level].word == newest && self.is_in_last_ngram(level);
            let open = &mut self.levels[level];
            let raw = (self.windows - open.first_window) as u32;
            let adjusted = match (follows_begin, level) {
                (true, 0) => 0,
                (true, _) => raw,
                _ if level == highest => raw,
                _ => open.adjusted,
            };
            let is_symbol = level == 0 && (open.word as usize) < SYMBOLS.len();
            let is_kept = is_symbol | (!open.has_dropped_word & (u64::from(raw) > open.threshold));
            let pruned = if is_kept { 0 } else { PRUNED };
            open.counts_of_counts.tally(if is_last_ngram { raw } else { adjusted });
            open.ngrams.push(Counted { word: open.word | pruned, raw, adjusted })?;
            if level < highest {
                open.children_out.push(open.children | pruned)?;
            }
        }
        self.depth = depth;
        Ok(())
    }

    #[cold]
    fn is_in_last_ngram(&self, level: usize) -> bool {
        let backwards = self.levels[..=level].iter().rev().map(|open| &open.word);
        backwards.eq(self.rules.last_ngram.iter().take(level + 1))
    }

    /// Ends a partition and returns its n-grams of each order.
    pub fn finish_partition(&mut self) -> Spilled<Vec<CountedLevel>> {
        self.close_down_to(0)?;
        let finish = |open: &mut Open| {
            Ok(CountedLevel {
                ngrams: open.ngrams.take()?,
                children: open.children_out.take()?,
                words_before: open.words_before.take()?,
            })
        };
        self.levels.iter_mut().map(finish).collect()
    }

    /// The tallies of all partitions so far, for each order.
    pub fn counts_of_counts(&self) -> [CountsOfCounts; MAX_ORDER] {
        std::array::from_fn(|level| self.levels.get(level).map(|open| open.counts_of_counts).unwrap_or_default())
    }
}
