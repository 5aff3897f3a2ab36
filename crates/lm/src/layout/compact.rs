//! The compact layout: a bit-packed trie with quantized values.
//!
//! An n-gram's label is not its last word but the rank of its suffix among that suffix's siblings (after Pibiri and
//! Venturini, 2017). Ranks are small and ascend with the word, and the search for the suffix has just found it.
//! Most contexts of an order have the same back-off and number of children, so only the exceptions store theirs.
//!
//! Each level is cut into blocks of 64 n-grams. A block has a label and a probability code for each, and then for each
//! exception its back-off code and the number of children of the block's exceptions so far.

use std::hint::select_unpredictable;

use sentval_store::{Array, Bytes, Store};
use serde::{Deserialize, Serialize};

use super::packed::{bits_from, low_bits};
use super::{Children, LOOK_AHEAD, Lookup, Node, Work, prefetch};
use crate::{Result, WordId};

pub(super) const BLOCK: u32 = 64;

/// What most contexts of an order are like.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct UsualContext {
    pub backoff: f32,
    pub children: u32,
}

/// Where a block is and how to read it.
#[derive(Clone, Copy)]
pub(super) struct BlockHeader {
    pub first_label: u32,
    pub first_bit: u64,
    /// Whether labels are stored less the first.
    pub is_relative: bool,
    pub label_bits: u32,
    pub children_bits: u32,
    pub first_child: u32,
    pub exceptions: u64,
}

impl BlockHeader {
    /// How many 32-bit words it takes. At the highest order only the first half is stored.
    pub const fn words(has_contexts: bool) -> usize {
        if has_contexts { 6 } else { 3 }
    }

    /// What the stored labels are short of.
    #[inline(always)]
    fn base(&self) -> u32 {
        self.first_label * u32::from(self.is_relative)
    }

    pub fn pack(self) -> [u32; 6] {
        let widths = u32::from(self.is_relative) << 15 | self.label_bits << 16 | self.children_bits << 24;
        let (low, high) = (self.exceptions as u32, (self.exceptions >> 32) as u32);
        [self.first_label, self.first_bit as u32, (self.first_bit >> 32) as u32 | widths, self.first_child, low, high]
    }

    #[inline(always)]
    fn unpack([first_label, low_bit, mixed, first_child, low, high]: [u32; 6]) -> Self {
        Self {
            first_label,
            first_bit: u64::from(mixed & 0x7fff) << 32 | u64::from(low_bit),
            is_relative: mixed & 1 << 15 != 0,
            label_bits: mixed >> 16 & 63,
            children_bits: mixed >> 24 & 63,
            first_child,
            exceptions: u64::from(high) << 32 | u64::from(low),
        }
    }
}

/// A search for a label among `length` neighbours.
#[derive(Clone, Copy)]
pub(super) struct Search {
    start: u32,
    length: u32,
    label: u32,
}

impl Search {
    /// Labels are distinct and ascend from zero, so one cannot be further into its list than its value.
    #[inline(always)]
    fn new(context: &Node, suffix: &Node) -> Self {
        Self { start: context.begin, length: (context.end - context.begin).min(suffix.key + 1), label: suffix.key }
    }

    #[inline(always)]
    fn spans_blocks(&self) -> bool {
        self.start % BLOCK + self.length > BLOCK
    }
}

pub(crate) struct Compact {
    levels: Vec<Level>,
}

struct Level {
    size: u32,
    /// The size of the next level.
    children: u32,
    /// Ends with a spare header, so that a whole one can be read wherever half of one starts.
    headers: Array<u32>,
    header_words: usize,
    blocks: Bytes,
    log10s: Array<f32>,
    log10_bits: u32,
    backoffs: Array<f32>,
    backoff_bits: u32,
    /// `None` at the highest order.
    usual: Option<UsualContext>,
}

impl Level {
    fn open(store: &Store, name: &str, size: u64, children: Option<u64>) -> Result<Self> {
        let has_contexts = children.is_some();
        let part = |part| format!("{name}.{part}");
        let (log10s, backoffs): (Array<f32>, Array<f32>) =
            (store.array(&part("log10s"))?, store.array(&part("backoffs"))?);
        let (headers, header_words): (Array<u32>, _) =
            (store.array(&part("headers"))?, BlockHeader::words(has_contexts));
        let expected = size.div_ceil(BLOCK.into()) as usize * header_words + BlockHeader::words(true);
        if headers.len() != expected || !log10s.len().is_power_of_two() || !backoffs.len().is_power_of_two() {
            return Err(store.corrupt(&part("headers"), "does not fit the model").into());
        }
        let usual = has_contexts.then(|| store.json(&part("usual"))).transpose()?;
        let (blocks, log10_bits, backoff_bits) =
            (store.bytes(&part("blocks"))?, log10s.len().ilog2(), backoffs.len().ilog2());
        let (size, children) = (size as u32, children.unwrap_or(0) as u32);
        Ok(Self { size, children, headers, header_words, blocks, log10s, log10_bits, backoffs, backoff_bits, usual })
    }

    #[inline(always)]
    fn header_at(&self, index: u32) -> usize {
        (index / BLOCK) as usize * self.header_words
    }

    #[inline(always)]
    fn header(&self, index: u32) -> BlockHeader {
        let at = self.header_at(index);
        BlockHeader::unpack(self.headers[at..at + 6].try_into().expect("the slice has six words"))
    }

    /// Where the label and probability code of the n-gram at `place` in a block start.
    #[inline(always)]
    fn entry_bit(&self, header: &BlockHeader, place: u32) -> usize {
        header.first_bit as usize + (place * (header.label_bits + self.log10_bits)) as usize
    }

    #[inline(always)]
    fn stored_label(&self, header: &BlockHeader, place: u32) -> u32 {
        low_bits(bits_from(&self.blocks, self.entry_bit(header, place)), header.label_bits)
    }

    /// How many exceptions come before `place` in a block, and where the next one is.
    #[inline(always)]
    fn exception_bit(&self, header: &BlockHeader, place: u32) -> (u32, usize) {
        let rank = (header.exceptions & ((1 << place) - 1)).count_ones();
        (rank, self.entry_bit(header, BLOCK) + (rank * (header.children_bits + self.backoff_bits)) as usize)
    }

    /// The n-gram without its probability. It does not branch on the kind of context, which is unpredictable.
    #[inline(always)]
    fn context(&self, header: &BlockHeader, index: u32) -> Node {
        let Some(usual) = self.usual else { return Node { index, ..Node::default() } };
        let place = index % BLOCK;
        let (is_exception, (rank, bit)) = (header.exceptions >> place & 1 == 1, self.exception_bit(header, place));
        let own = bits_from(&self.blocks, bit);
        let previous = bits_from(&self.blocks, bit.saturating_sub(header.children_bits as usize));
        let before = select_unpredictable(rank > 0, low_bits(previous, header.children_bits), 0);
        let after = low_bits(own >> self.backoff_bits, header.children_bits);
        let base = header.first_child.wrapping_add((place - rank).wrapping_mul(usual.children));
        let backoff = self.backoffs[low_bits(own, self.backoff_bits) as usize].to_bits();
        Node {
            backoff: f32::from_bits(select_unpredictable(is_exception, backoff, usual.backoff.to_bits())),
            begin: base.wrapping_add(before),
            end: base.wrapping_add(select_unpredictable(is_exception, after, before.wrapping_add(usual.children))),
            index,
            ..Node::default()
        }
        .within(self.children)
    }

    #[inline(always)]
    fn node(&self, index: u32, rank: u32) -> Node {
        let header = self.header(index);
        let code = bits_from(&self.blocks, self.entry_bit(&header, index % BLOCK)) >> header.label_bits;
        Node { log10: self.log10s[low_bits(code, self.log10_bits) as usize], key: rank, ..self.context(&header, index) }
    }

    /// Halves the blocks of a search that spans several, reading only a header.
    #[inline(always)]
    fn narrow(&self, search: &mut Search) {
        let end = search.start + search.length;
        let middle = (search.start / BLOCK + (end - 1) / BLOCK).div_ceil(2) * BLOCK;
        let is_later = self.headers[self.header_at(middle)] <= search.label;
        search.start = select_unpredictable(is_later, middle, search.start);
        search.length = select_unpredictable(is_later, end, middle) - search.start;
    }

    /// Narrows each search to one block. They take their steps in turn, so that they wait for memory together.
    #[inline(always)]
    fn narrow_all(&self, searches: &mut [Search], unfinished: &mut Vec<u32>) {
        unfinished.resize(searches.len(), 0);
        let unfinished = &mut unfinished[..];
        let mut count = 0;
        for (number, search) in searches.iter().enumerate() {
            prefetch(&self.headers, self.header_at(search.start + search.length / 2));
            unfinished[count] = number as u32;
            count += usize::from(search.spans_blocks());
        }
        while count > 0 {
            for place in 0..std::mem::take(&mut count) {
                let number = unfinished[place];
                let search = &mut searches[number as usize];
                self.narrow(search);
                prefetch(&self.headers, self.header_at(search.start + search.length / 2));
                unfinished[count] = number;
                count += usize::from(search.spans_blocks());
            }
        }
    }

    /// Starts fetching what a search within one block will read.
    #[inline(always)]
    fn prefetch_block(&self, search: &Search) {
        let (header, place) = (self.header(search.start), search.start % BLOCK);
        for place in [place, place + search.length / 2, place + search.length] {
            prefetch(&self.blocks, self.entry_bit(&header, place) / 8);
        }
        if self.usual.is_some() {
            prefetch(&self.blocks, self.exception_bit(&header, place + search.length / 2).1 / 8);
        }
    }

    /// Ends a search within one block: where the label would be, and whether it is.
    #[inline(always)]
    fn bisect(&self, mut search: Search) -> (u32, bool) {
        let (header, mut place) = (self.header(search.start), search.start % BLOCK);
        let wanted = search.label.wrapping_sub(header.base());
        while search.length > 1 {
            let half = search.length / 2;
            place = select_unpredictable(self.stored_label(&header, place + half) <= wanted, place + half, place);
            search.length -= half;
        }
        (search.start / BLOCK * BLOCK + place, self.stored_label(&header, place) == wanted)
    }

    /// The same for a batch. It always takes six steps, which overlap with the next search's, since no branch between
    /// them is mispredicted.
    #[inline(always)]
    fn finish(&self, search: &Search) -> (u32, bool) {
        let (header, mut place) = (self.header(search.start), search.start % BLOCK);
        let label = |place| self.stored_label(&header, place);
        let wanted = search.label.wrapping_sub(header.base());
        let last = place + search.length - 1;
        for step in [32, 16, 8, 4, 2, 1] {
            let further = (place + step).min(last);
            place = select_unpredictable(label(further) <= wanted, further, place);
        }
        (search.start / BLOCK * BLOCK + place, label(place) == wanted)
    }
}

impl Compact {
    pub(super) fn open(store: &Store, prefix: &str, sizes: &[u64]) -> Result<Self> {
        let level = |(order, &size)| Level::open(store, &format!("{prefix}.{order}"), size, sizes.get(order).copied());
        Ok(Self { levels: (1..).zip(sizes).map(level).collect::<Result<_>>()? })
    }
}

impl Children for Compact {
    #[inline(always)]
    fn node(&self, level: usize, index: u32) -> Node {
        self.levels[level].node(index, 0)
    }

    #[inline(always)]
    fn last_word(&self, contexts: &[Node], mut index: u32, suffixes: &mut [u32]) -> Option<WordId> {
        for level in (1..=contexts.len()).rev() {
            let (own, header) = (&self.levels[level], self.levels[level].header(index));
            let first_sibling = contexts.get(level.wrapping_sub(2)).map_or(0, |context| context.begin);
            let label = header.base().wrapping_add(own.stored_label(&header, index % BLOCK));
            index = Some(first_sibling.wrapping_add(label)).filter(|&index| index < self.levels[level - 1].size)?;
            suffixes[level - 1] = index;
        }
        Some(index)
    }
}

impl Lookup for Compact {
    #[inline(always)]
    fn unigram(&self, word: WordId) -> Node {
        self.levels[0].node(word, word)
    }

    #[inline(always)]
    fn find(&self, level: usize, context: &Node, suffix: &Node) -> Option<Node> {
        let (level, mut search) = (&self.levels[level], Search::new(context, suffix));
        if search.length == 0 {
            return None;
        }
        while search.spans_blocks() {
            level.narrow(&mut search);
        }
        level.prefetch_block(&search);
        let (index, is_found) = level.bisect(search);
        if is_found { Some(level.node(index, index - context.begin)) } else { None }
    }

    #[inline(always)]
    fn prefetch(&self, level: usize, context: &Node, _suffix: &Node) {
        let length = (context.end - context.begin).min(BLOCK - context.begin % BLOCK);
        self.levels[level].prefetch_block(&Search { start: context.begin, length, label: 0 });
    }

    #[inline(always)]
    fn resume(&self, level: usize, handle: u32, _shorter: &Node) -> Node {
        self.levels[level].context(&self.levels[level].header(handle), handle)
    }

    #[inline(always)]
    fn find_all(&self, level: usize, shorter: &[Node], work: &mut Work, found: &mut [Node]) {
        let level = &self.levels[level];
        let Work { positions, searches, unfinished, .. } = work;
        searches.clear();
        searches.extend(positions.iter().map(|&at| Search::new(&shorter[at as usize - 1], &shorter[at as usize])));
        level.narrow_all(searches, unfinished);
        for search in searches.iter().take(LOOK_AHEAD) {
            level.prefetch_block(search);
        }
        let mut count = 0;
        for number in 0..searches.len() {
            if let Some(later) = searches.get(number + LOOK_AHEAD) {
                level.prefetch_block(later);
            }
            let (index, is_found) = level.finish(&searches[number]);
            (positions[count], searches[count].start) = (positions[number], index);
            count += usize::from(is_found);
        }
        positions.truncate(count);
        for (&at, search) in positions.iter().zip(searches) {
            found[at as usize] = level.node(search.start, search.start - shorter[at as usize - 1].begin);
        }
    }
}
