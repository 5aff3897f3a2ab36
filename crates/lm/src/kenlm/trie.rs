//! KenLM's trie, whose root is an n-gram's last word and whose levels each add a word on the left.

use sentval_store::Bytes;

use super::{Cursor, is_live, read};
use crate::layout::{Lookup, Node, bit_width, bits_from, low_bits, prefetch};
use crate::{MAX_ORDER, Result, Vocabulary, WordId};

const UNIGRAM_BYTES: usize = 16;
const MAX_CODE_BITS: u8 = 25;

/// A [`Node`]'s range holds the n-grams that end with it, and its key is the file's id for its first word.
pub(crate) struct ReversedTrie {
    file_ids: Vec<u32>,
    unigrams: Bytes,
    sizes: Vec<u32>,
    word_bits: u32,
    /// From bigrams up.
    levels: Vec<Level>,
}

struct Level {
    records: Bytes,
    record_bits: usize,
    log10: Field,
    /// The highest order has neither of these.
    backoff: Option<Field>,
    pointers: Pointers,
}

/// A value in a record: an `f32`, or a code for one.
struct Field {
    offset: u32,
    bits: u32,
    table: Option<Bytes>,
}

#[derive(Default)]
struct Pointers {
    offset: u32,
    low_bits: u32,
    /// For each value of the high bits, the first record that has at least that value.
    high_starts: Vec<u64>,
}

impl Field {
    #[inline(always)]
    fn read(&self, records: &[u8], record: usize) -> f32 {
        let bits = low_bits(bits_from(records, record + self.offset as usize), self.bits);
        self.table.as_ref().map_or(f32::from_bits(bits), |table| read(table, 4 * bits as usize))
    }
}

impl Pointers {
    /// Reads the array of high bits, which saves as many bits in each record as makes the file smallest.
    fn take_compressed(file: &mut Cursor, records: u64, targets: u32) -> Result<Self> {
        let (start, bits) = (file.at, bit_width(targets));
        let [version, most_removed] = read::<[u8; 2]>(&file.bytes, start);
        let high_values = |removed: u32| u64::from(targets) >> (bits - removed);
        let cost = |&removed: &u32| 64 * high_values(removed) as i64 - (records + 1) as i64 * i64::from(removed);
        let removed = (0..=bits.min(most_removed.into())).min_by_key(cost).unwrap_or(0);
        let entries = high_values(removed) + 1;
        let array = file.take(8 * (entries + 1) + 7)?;
        if version != 0 {
            return Err(file.damaged("an array of pointers"));
        }
        let first = start.next_multiple_of(8) + 8 - start;
        let high_starts = (0..entries as usize).map(|entry| read(&array, first + 8 * entry)).collect();
        Ok(Self { offset: 0, low_bits: bits - removed, high_starts })
    }

    /// The pointers of a record and the next.
    #[inline(always)]
    fn range(&self, level: &Level, index: u32) -> [u64; 2] {
        let mut high = self.high_starts.partition_point(|&start| start <= index.into()).saturating_sub(1);
        [0, 1].map(|next| {
            let index = u64::from(index) + next;
            while self.high_starts.get(high + 1).is_some_and(|&start| start <= index) {
                high += 1;
            }
            let low = bits_from(&level.records, index as usize * level.record_bits + self.offset as usize);
            (high as u64) << self.low_bits | u64::from(low_bits(low, self.low_bits))
        })
    }
}

impl ReversedTrie {
    pub(super) fn open(
        file: &mut Cursor,
        sizes: &[u64],
        is_quantized: bool,
        has_compressed_pointers: bool,
    ) -> Result<(Vocabulary, Self)> {
        let index = file.take(8 + 8 * sizes[0])?;
        if read::<u64>(&index, 0).checked_add(1) != Some(sizes[0]) {
            return Err(file.damaged("the index of words"));
        }
        let hashes: Vec<u64> = (0..sizes[0] as usize).map(|id| read(&index, 8 * id)).collect();
        let word_bits = bit_width(sizes[0] as u32);
        let fields = take_fields(file, sizes.len(), word_bits, is_quantized)?;
        let unigrams = file.take((sizes[0] + 2) * UNIGRAM_BYTES as u64)?;
        let mut levels = Vec::new();
        for (level, (log10, backoff)) in (1..).zip(fields) {
            let mut pointers = match sizes.get(level + 1) {
                Some(&targets) if has_compressed_pointers => {
                    Pointers::take_compressed(file, sizes[level], targets as u32)?
                }
                Some(&targets) => Pointers { low_bits: bit_width(targets as u32), ..Pointers::default() },
                None => Pointers::default(),
            };
            pointers.offset = word_bits + log10.bits + backoff.as_ref().map_or(0, |field| field.bits);
            let record_bits = (pointers.offset + pointers.low_bits) as usize;
            let records = file.take(((sizes[level] + 1) * record_bits as u64).div_ceil(8) + 8)?;
            levels.push(Level { records, record_bits, log10, backoff, pointers });
        }
        let (vocabulary, file_ids) = file.words(&hashes)?;
        let sizes = sizes.iter().map(|&size| size as u32).collect();
        Ok((vocabulary, Self { file_ids, unigrams, sizes, word_bits, levels }))
    }

    #[inline(always)]
    fn first_word(&self, level: &Level, index: u32) -> u32 {
        low_bits(bits_from(&level.records, index as usize * level.record_bits), self.word_bits)
    }

    #[inline(always)]
    fn node(&self, level: usize, index: u32) -> Node {
        let (key, log10, backoff, range): (_, _, _, [u64; 2]) = match self.levels.get(level.wrapping_sub(1)) {
            None => {
                let at = index as usize * UNIGRAM_BYTES;
                let [log10, backoff] = read::<[f32; 2]>(&self.unigrams, at);
                (index, log10, backoff, [at + 8, at + 8 + UNIGRAM_BYTES].map(|at| read(&self.unigrams, at)))
            }
            Some(level) => {
                let value = |field: &Field| field.read(&level.records, index as usize * level.record_bits);
                let backoff = level.backoff.as_ref().map_or(-0.0, value);
                (self.first_word(level, index), value(&level.log10), backoff, level.pointers.range(level, index))
            }
        };
        let [begin, end] = range.map(|pointer| pointer as u32);
        Node { log10: -log10.abs(), backoff, begin, end, index, key }
            .within(self.sizes.get(level + 1).copied().unwrap_or(0))
    }

    /// Where a word should be between `begin` and `end`, if the words there are evenly spread over `words`.
    #[inline(always)]
    fn guess(begin: u32, end: u32, word: u32, words: std::ops::Range<u64>) -> u32 {
        begin + ((u64::from(word) - words.start) * u64::from(end - begin) / (words.end - words.start)) as u32
    }

    /// Gives `visit` each n-gram of an order. False if the pointers or words are damaged.
    pub fn for_each<E>(
        &self,
        order: usize,
        mut visit: impl FnMut(&[WordId], &Node) -> Result<(), E>,
    ) -> Result<bool, E> {
        if order == 1 {
            return (0..self.file_ids.len() as WordId)
                .try_for_each(|id| visit(&[id], &self.unigram(id)))
                .map(|()| true);
        }
        let mut own_ids = vec![0; self.sizes[0] as usize];
        (0..self.file_ids.len()).rev().for_each(|id| own_ids[self.file_ids[id] as usize] = id as WordId);
        // The records still to visit under the current one of each level. Each range must start where the last ended.
        let (mut ranges, mut words) = (vec![0..0; order], [0; MAX_ORDER]);
        ranges[0].end = self.sizes[0];
        while let Some(level) = ranges.iter().rposition(|range| !range.is_empty()) {
            let node = self.node(level, ranges[level].start);
            ranges[level].start += 1;
            let Some(&word) = own_ids.get(node.key as usize) else { return Ok(false) };
            words[order - 1 - level] = word;
            match ranges.get_mut(level + 1) {
                Some(children) if children.end == node.begin => children.end = node.end,
                Some(_) => return Ok(false),
                None => visit(&words[..order], &node)?,
            }
        }
        Ok(true)
    }
}

/// Where each level's records keep their probability and back-off.
fn take_fields(
    file: &mut Cursor,
    order: usize,
    word_bits: u32,
    is_quantized: bool,
) -> Result<Vec<(Field, Option<Field>)>> {
    if !is_quantized {
        let backoff = |level| (level + 1 < order).then_some(Field { offset: word_bits + 31, bits: 32, table: None });
        return Ok((1..order)
            .map(|level| (Field { offset: word_bits, bits: 31, table: None }, backoff(level)))
            .collect());
    }
    let [version, log10_bits, backoff_bits] = read::<[u8; 3]>(&file.take(8)?, 0);
    if version != 2 || log10_bits.max(backoff_bits) > MAX_CODE_BITS {
        return Err(file.damaged("the header of the quantization tables"));
    }
    let mut coded =
        |offset, bits: u8| -> Result<_> { Ok(Field { offset, bits: bits.into(), table: Some(file.take(4 << bits)?) }) };
    let fields = |level: usize| match level + 1 < order {
        true => Ok((coded(word_bits + u32::from(backoff_bits), log10_bits)?, Some(coded(word_bits, backoff_bits)?))),
        false => Ok((coded(word_bits, log10_bits)?, None)),
    };
    (1..order).map(fields).collect()
}

impl Lookup for ReversedTrie {
    #[inline(always)]
    fn unigram(&self, word: WordId) -> Node {
        self.node(0, self.file_ids[word as usize])
    }

    /// An interpolation search, since the ids are in the order of the words' hashes.
    #[inline(always)]
    fn find(&self, level: usize, context: &Node, suffix: &Node) -> Option<Node> {
        let (mut begin, mut end, mut words) = (suffix.begin, suffix.end, 0..u64::from(self.sizes[0]));
        while begin < end && words.contains(&context.key.into()) {
            let index = Self::guess(begin, end, context.key, words.clone());
            match self.first_word(&self.levels[level - 1], index) {
                word if word < context.key => (begin, words.start) = (index + 1, u64::from(word) + 1),
                word if word > context.key => (end, words.end) = (index, word.into()),
                _ => return Some(self.node(level, index)),
            }
        }
        None
    }

    #[inline(always)]
    fn prefetch(&self, level: usize, context: &Node, suffix: &Node) {
        let index = Self::guess(suffix.begin, suffix.end, context.key.min(self.sizes[0]), 0..self.sizes[0].into());
        prefetch(&self.levels[level - 1].records, index as usize * self.levels[level - 1].record_bits / 8);
    }

    #[inline(always)]
    fn has_children(&self, node: &Node) -> bool {
        is_live(node)
    }

    #[inline(always)]
    fn resume(&self, level: usize, handle: u32, _shorter: &Node) -> Node {
        self.node(level, handle)
    }
}
