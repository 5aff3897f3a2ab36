//! How n-grams lie in a model file, and the one way to look them up that all layouts share.
//!
//! Opening checks only the sections' sizes. Every look-up stays within them and ends, whatever they hold.

mod compact;
mod compact_writer;
mod counts;
mod fast;
mod fast_writer;
mod packed;
mod quantize;

use compact::Compact;
pub(crate) use counts::{Counts, section as counts_section};
use fast::Fast;
pub(crate) use fast::key_of;
pub(crate) use packed::{bit_width, bits_from, low_bits};
use sentval_store::{Store, Writer};
use serde::{Deserialize, Serialize};

use crate::kenlm::{Probing, ReversedTrie};
use crate::numbering::Numbering;
use crate::trie::Trie;
use crate::{Error, MAX_ORDER, Result, Vocabulary, WordId};

/// How many look-ups ahead a batch starts fetching.
const LOOK_AHEAD: usize = 16;

/// The two ways to store a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Exact values and the quickest look-ups, at about 14 bytes an n-gram.
    #[default]
    Fast,
    /// Quantized values, at 3 to 4 bytes an n-gram.
    Compact(Bits),
}

/// How many bits a quantized value has, from 2 to 16. The error halves with each; with 8 it is about 0.005 in log10.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bits {
    /// For each log probability.
    pub probability: u8,
    /// For each back-off.
    pub backoff: u8,
}

impl Default for Bits {
    fn default() -> Self {
        Self { probability: 8, backoff: 8 }
    }
}

/// The section that describes the others.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub layout: Layout,
    /// How many n-grams each order has.
    pub sizes: Vec<u64>,
}

impl Layout {
    /// The compact layout with 8 bits for each value.
    pub const COMPACT: Self = Self::Compact(Bits { probability: 8, backoff: 8 });

    /// The word numbering that this layout needs, if its settings are valid.
    pub(crate) fn numbering(self) -> Result<Numbering> {
        match self {
            Self::Fast => Ok(Numbering::Scattered),
            Self::Compact(bits) if [bits.probability, bits.backoff].iter().all(|bits| (2..=16).contains(bits)) => {
                Ok(Numbering::ByFrequency)
            }
            Self::Compact(_) => Err(Error::InvalidOption("quantized values have from 2 to 16 bits".into())),
        }
    }

    pub(crate) fn write(self, trie: Trie, writer: &mut Writer, prefix: &str) -> Result<()> {
        let header = Header { layout: self, sizes: trie.sizes() };
        if header.sizes.iter().any(|&size| size >= u32::MAX.into()) {
            return Err(Error::TooLarge("a model file holds at most 4 billion n-grams of each order; prune it"));
        }
        writer.add_json(&format!("{prefix}.header"), &header)?;
        trie.vocabulary.write(writer, prefix)?;
        if self == Self::Fast && trie.has_counts {
            counts::write(&trie, writer, prefix)?;
        }
        match self {
            Self::Fast => fast_writer::write(trie, writer, prefix),
            Self::Compact(bits) => compact_writer::write(trie, bits, writer, prefix),
        }
    }
}

/// A model's n-grams, in whichever layout.
pub(crate) enum Ngrams {
    Fast(Fast),
    Compact(Compact),
    KenlmProbing(Probing),
    KenlmTrie(ReversedTrie),
}

/// Evaluates an expression with `$lookup` bound to the [`Lookup`] inside an [`Ngrams`].
macro_rules! with_lookup {
    ($ngrams:expr, $lookup:ident => $body:expr) => {
        match $ngrams {
            $crate::layout::Ngrams::Fast($lookup) => $body,
            $crate::layout::Ngrams::KenlmProbing($lookup) => $body,
            $crate::layout::Ngrams::KenlmTrie($lookup) => $body,
            $crate::layout::Ngrams::Compact($lookup) => $crate::layout::with_bit_instructions(
                #[inline(always)]
                || $body,
            ),
        }
    };
}

pub(crate) use with_lookup;

impl Ngrams {
    pub fn open(store: &Store, prefix: &str) -> Result<(Header, Vocabulary, Self)> {
        let name = format!("{prefix}.header");
        let (header, vocabulary): (Header, _) = (store.json(&name)?, Vocabulary::open(store, prefix)?);
        let is_too_large = header.sizes.len() > MAX_ORDER || header.sizes.iter().any(|&size| size >= u32::MAX.into());
        if is_too_large || header.sizes.first() != Some(&(vocabulary.len() as u64)) {
            return Err(store.corrupt(&name, "does not fit the model").into());
        }
        let ngrams = match header.layout {
            Layout::Fast => Self::Fast(Fast::open(store, prefix, &header.sizes)?),
            Layout::Compact(_) => Self::Compact(Compact::open(store, prefix, &header.sizes)?),
        };
        Ok((header, vocabulary, ngrams))
    }
}

/// An n-gram that has been found.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub log10: f32,
    pub backoff: f32,
    /// The range of the next level in which to look for longer n-grams.
    pub begin: u32,
    pub end: u32,
    /// Its place in its level: what a [`State`](crate::State) keeps of it.
    pub index: u32,
    /// What the layout needs, with that range, to tell which longer n-gram is meant.
    pub key: u32,
}

impl Node {
    /// With its range cut to a level of this size, which changes it only in a forged file.
    #[inline(always)]
    pub fn within(self, size: u32) -> Self {
        let end = self.end.min(size);
        Self { begin: self.begin.min(end), end, ..self }
    }
}

/// The state of a batch of look-ups.
#[derive(Default)]
pub(crate) struct Work {
    /// The places in the text, ascending, at which an n-gram of the current order may end.
    pub positions: Vec<u32>,
    searches: Vec<compact::Search>,
    probes: Vec<fast::Probe>,
    unfinished: Vec<u32>,
}

/// Finding n-grams. One of `level + 1` words is found from the two that are a word shorter: its context, which
/// lacks the last word, and its suffix, which lacks the first.
pub(crate) trait Lookup {
    fn unigram(&self, word: WordId) -> Node;

    /// Starts fetching a unigram.
    #[inline(always)]
    fn prefetch_unigram(&self, _word: WordId) {}

    fn find(&self, level: usize, context: &Node, suffix: &Node) -> Option<Node>;

    /// Starts fetching what [`find`](Self::find) will read. In place of the suffix it may be given the last word.
    fn prefetch(&self, level: usize, context: &Node, suffix: &Node);

    /// Whether any longer n-gram starts with this one.
    #[inline(always)]
    fn has_children(&self, node: &Node) -> bool {
        node.begin < node.end
    }

    /// A context again, from its [`Node::index`] and the context that is a word shorter.
    fn resume(&self, level: usize, handle: u32, shorter: &Node) -> Node;

    /// Finds the n-grams that end at `work.positions`, and keeps only the positions that have one. `shorter` holds
    /// the n-grams of the order below at each of these and at the place before, where they have children.
    #[inline(always)]
    fn find_all(&self, level: usize, shorter: &[Node], work: &mut Work, found: &mut [Node]) {
        let positions = &mut work.positions;
        for &at in positions.iter().take(LOOK_AHEAD) {
            self.prefetch(level, &shorter[at as usize - 1], &shorter[at as usize]);
        }
        let mut count = 0;
        for number in 0..positions.len() {
            if let Some(&later) = positions.get(number + LOOK_AHEAD) {
                self.prefetch(level, &shorter[later as usize - 1], &shorter[later as usize]);
            }
            let at = positions[number] as usize;
            if let Some(node) = self.find(level, &shorter[at - 1], &shorter[at]) {
                (found[at], positions[count]) = (node, at as u32);
                count += 1;
            }
        }
        positions.truncate(count);
    }
}

/// Listing the n-grams in a context's range, which our own layouts can do.
pub(crate) trait Children {
    /// The n-gram at an index, without its key.
    fn node(&self, level: usize, index: u32) -> Node;

    /// The last word of the n-gram at `index` in the range of the last of `contexts`, or `None` if that is a gap or no
    /// word. The others are that context's suffixes, shortest first. A layout that needs those fills `suffixes` with the indexes
    /// of this n-gram's own.
    fn last_word(&self, contexts: &[Node], index: u32, suffixes: &mut [u32]) -> Option<WordId>;

    /// What the words of a list are sorted by.
    fn sort_key(&self) -> fn(WordId) -> u32 {
        |word| word
    }
}

/// Starts loading an item into the cache. The index may be out of bounds.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    // SAFETY: a prefetch changes nothing and never faults, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
    // SAFETY: `prfm` is such a hint too, and touches no register, flag or stack.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}

/// Runs `work`, which must be inlined, compiled for the bit-field instructions of processors since 2013 if this is one.
#[inline(always)]
pub(crate) fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "bmi2,popcnt")]
        fn run<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has both features.
        return unsafe { run(work) };
    }
    work()
}
