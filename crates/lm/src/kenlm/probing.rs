//! KenLM's probing layout: for each order, a hash table that holds only the hashes of its n-grams.

use sentval_store::Bytes;

use super::{Cursor, is_live, read};
use crate::layout::{Lookup, Node, prefetch};
use crate::{Result, Vocabulary, WordId};

/// A [`Node`]'s range holds the n-gram's hash, and its index and key the file's id for its first word.
pub(crate) struct Probing {
    file_ids: Vec<u32>,
    unigrams: Bytes,
    unigram_bytes: usize,
    /// From bigrams up.
    tables: Vec<HashTable>,
}

struct HashTable {
    bytes: Bytes,
    slots: usize,
    slot_bytes: usize,
    has_backoff: bool,
}

impl HashTable {
    fn take(file: &mut Cursor, entries: u64, multiplier: f32, slot_bytes: usize) -> Result<Self> {
        let slots = (entries + 1).max((multiplier * entries as f32) as u64);
        let bytes = file.take(slots.saturating_mul(slot_bytes as u64))?;
        Ok(Self { bytes, slots: slots as usize, slot_bytes, has_backoff: slot_bytes > 12 })
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash % self.slots as u64) as usize
    }
}

#[inline(always)]
fn node(hash: u64, first_word: u32, log10: f32, backoff: f32) -> Node {
    // The probability's sign is a flag.
    Node {
        log10: -log10.abs(),
        backoff,
        begin: hash as u32,
        end: (hash >> 32) as u32,
        index: first_word,
        key: first_word,
    }
}

#[inline(always)]
fn extended_hash(suffix: &Node, first_word: u32) -> u64 {
    let hash = u64::from(suffix.end) << 32 | u64::from(suffix.begin);
    hash.wrapping_mul(8_978_948_897_894_561_157) ^ (u64::from(first_word) + 1).wrapping_mul(17_894_857_484_156_487_943)
}

impl Probing {
    pub(super) fn open(
        file: &mut Cursor,
        sizes: &[u64],
        multiplier: f32,
        has_rest: bool,
    ) -> Result<(Vocabulary, Self)> {
        let [version, ids]: [u32; 2] = read(&file.take(8)?, 0);
        let index = HashTable::take(file, sizes[0], multiplier, 12)?;
        if version != 0 || !(1..=sizes[0] + 1).contains(&ids.into()) {
            return Err(file.damaged("the index of words"));
        }
        let mut hashes = vec![0; ids as usize];
        for slot in index.bytes.chunks_exact(12).filter(|slot| read::<u64>(slot, 0) != 0) {
            *hashes.get_mut(read::<u32>(slot, 8) as usize).ok_or_else(|| file.damaged("the index of words"))? =
                read(slot, 0);
        }
        let unigram_bytes = if has_rest { 12 } else { 8 };
        let unigrams = file.take((sizes[0] + 1) * unigram_bytes as u64)?;
        let slot_bytes = |level: usize| if level + 1 < sizes.len() { 8 + unigram_bytes } else { 12 };
        let table = |level: usize| HashTable::take(file, sizes[level], multiplier, slot_bytes(level));
        let tables = (1..sizes.len()).map(table).collect::<Result<_>>()?;
        let (vocabulary, file_ids) = file.words(&hashes)?;
        Ok((vocabulary, Self { file_ids, unigrams, unigram_bytes, tables }))
    }

    #[inline(always)]
    fn file_unigram(&self, id: u32) -> Node {
        let [log10, backoff] = read(&self.unigrams, id as usize * self.unigram_bytes);
        node(id.into(), id, log10, backoff)
    }
}

impl Lookup for Probing {
    #[inline(always)]
    fn unigram(&self, word: WordId) -> Node {
        self.file_unigram(self.file_ids[word as usize])
    }

    #[inline(always)]
    fn find(&self, level: usize, context: &Node, suffix: &Node) -> Option<Node> {
        let (table, hash) = (&self.tables[level - 1], extended_hash(suffix, context.key));
        let home = table.home(hash);
        for at in (home..table.slots).chain(0..home).map(|slot| slot * table.slot_bytes) {
            match read::<u64>(&table.bytes, at) {
                0 => return None,
                key if key == hash => {
                    let backoff = if table.has_backoff { read(&table.bytes, at + 12) } else { -0.0 };
                    return Some(node(hash, context.key, read(&table.bytes, at + 8), backoff));
                }
                _ => {}
            }
        }
        None
    }

    #[inline(always)]
    fn prefetch(&self, level: usize, context: &Node, suffix: &Node) {
        let table = &self.tables[level - 1];
        let at = table.home(extended_hash(suffix, context.key)) * table.slot_bytes;
        prefetch(&table.bytes, at);
        prefetch(&table.bytes, at + 2 * table.slot_bytes);
    }

    #[inline(always)]
    fn has_children(&self, node: &Node) -> bool {
        is_live(node)
    }

    #[inline(always)]
    fn resume(&self, level: usize, handle: u32, shorter: &Node) -> Node {
        if level == 0 {
            return self.file_unigram(handle);
        }
        self.find(level, &Node { key: handle, ..Node::default() }, shorter).unwrap_or_default()
    }
}
