//! KenLM's binary files, queried in place. They have no checksums, so every read is bounded and every loop ends,
//! whatever the bytes are.

mod probing;
mod trie;
mod words;

pub(crate) use probing::Probing;
use sentval_store::Bytes;
pub(crate) use trie::ReversedTrie;
pub(crate) use words::{hashed_spelling, word_hash};

use crate::layout::{Ngrams, Node};
use crate::{Error, MAX_ORDER, Result, Vocabulary};

const MAGIC: &[u8] = b"mmap lm http://kheafield.com/code ";
const VERSION: &[u8] = b"format version 5\n";
/// Three floats and three integers by which a file shows the byte order and sizes of the machine that built it.
const TEST_VALUES: [u32; 8] = [0, 1f32.to_bits(), (-0.5f32).to_bits(), 1, u32::MAX, 0, 1, 0];
const TEST_VALUES_AT: usize = 56;
const ORDER_AT: usize = 88;
const MULTIPLIER_AT: usize = 92;
const TYPE_AT: usize = 96;
const HAS_WORDS_AT: usize = 100;
const LAYOUT_VERSION_AT: usize = 104;
const COUNTS_AT: usize = 108;

/// The names of the file types, by number.
const TYPES: [&str; 6] = [
    "KenLM probing",
    "KenLM probing with rest costs",
    "KenLM trie",
    "KenLM quantized trie",
    "KenLM trie with compressed pointers",
    "KenLM quantized trie with compressed pointers",
];

/// Whether a file that starts with these bytes (six are enough) is KenLM's.
pub(crate) fn is_binary(start: &[u8]) -> bool {
    start.len() >= 6 && start.iter().zip(MAGIC).all(|(found, expected)| found == expected)
}

/// What a KenLM file holds.
pub(crate) struct Binary {
    pub kind: &'static str,
    pub sizes: Vec<u64>,
    pub vocabulary: Vocabulary,
    pub ngrams: Ngrams,
}

/// The parts of a file, taken in turn.
struct Cursor<'a> {
    bytes: Bytes,
    at: usize,
    name: &'a str,
}

impl Cursor<'_> {
    fn take(&mut self, length: u64) -> Result<Bytes> {
        let end = (self.at as u64).saturating_add(length);
        if end > self.bytes.len() as u64 {
            let problem = format!("the file is truncated: it has {} bytes and needs at least {end}", self.bytes.len());
            return Err(Error::malformed(self.name, None, &problem));
        }
        Ok(self.bytes.slice(std::mem::replace(&mut self.at, end as usize)..end as usize))
    }

    /// Reads the words, which end the file, given the hash of each by its id in the file.
    fn words(&self, hashes: &[u64]) -> Result<(Vocabulary, Vec<u32>)> {
        let strings = (self.bytes[HAS_WORDS_AT] != 0).then(|| &self.bytes[self.at..]);
        let problem = format!("the list of words, from byte {}, is damaged or truncated", self.at);
        words::vocabulary(hashes, strings).ok_or_else(|| Error::malformed(self.name, None, &problem))
    }

    fn damaged(&self, part: &str) -> Error {
        Error::malformed(self.name, None, &format!("{part}, before byte {}, is damaged", self.at))
    }
}

/// The value at a byte offset; zero past the end.
#[inline(always)]
fn read<T: bytemuck::Pod>(bytes: &[u8], at: usize) -> T {
    bytes.get(at..at + size_of::<T>()).map_or(T::zeroed(), bytemuck::pod_read_unaligned)
}

/// KenLM marks an n-gram that no longer one starts with, and that has no back-off, by a negative zero.
#[inline(always)]
fn is_live(node: &Node) -> bool {
    node.backoff.to_bits() != (-0f32).to_bits()
}

pub(crate) fn open(bytes: Bytes, name: &str) -> Result<Binary> {
    let malformed = |problem: &str| Err(Error::malformed(name, None, problem));
    let mut file = Cursor { bytes, at: 0, name };
    let header = file.take(COUNTS_AT as u64)?;
    if header[MAGIC.len()..].starts_with(b"incomplete") {
        return malformed("KenLM did not finish building this file; build it again");
    } else if !header.starts_with(&[MAGIC, VERSION].concat()) {
        return malformed("only version 5 of KenLM's binary format can be read; use the ARPA file instead");
    } else if read::<[u32; 8]>(&header, TEST_VALUES_AT) != TEST_VALUES {
        return malformed(
            "KenLM built this file on a machine with other sizes or byte order; use the ARPA file instead",
        );
    }
    let (order, multiplier, kind) =
        (usize::from(header[ORDER_AT]), read::<f32>(&header, MULTIPLIER_AT), read::<u32>(&header, TYPE_AT) as usize);
    let is_trie = kind >= 2;
    if !(2..=MAX_ORDER).contains(&order)
        || kind >= TYPES.len()
        || read::<u32>(&header, LAYOUT_VERSION_AT) != u32::from(is_trie)
    {
        return Err(file.damaged("the header"));
    }
    let counts = file.take(8 * order as u64 + 4)?;
    let mut sizes: Vec<u64> = (0..order).map(|level| read(&counts, 8 * level)).collect();
    if sizes.iter().any(|&size| size >= u32::MAX.into()) {
        return malformed(
            "the header is damaged, or counts more than the 4 billion n-grams of an order that can be read",
        );
    }
    let (vocabulary, ngrams) = if is_trie {
        let (vocabulary, trie) = ReversedTrie::open(&mut file, &sizes, kind % 2 == 1, kind >= 4)?;
        (vocabulary, Ngrams::KenlmTrie(trie))
    } else {
        let (vocabulary, probing) = Probing::open(&mut file, &sizes, multiplier, kind == 1)?;
        (vocabulary, Ngrams::KenlmProbing(probing))
    };
    sizes[0] = vocabulary.len() as u64;
    Ok(Binary { kind: TYPES[kind], sizes, vocabulary, ngrams })
}
