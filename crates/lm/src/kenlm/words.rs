//! A KenLM file's words, which it knows by their hashes.

use crate::vocabulary::Interner;
use crate::{SYMBOLS, Vocabulary};

/// MurmurHash64A with seed 0.
pub(crate) fn word_hash(word: &[u8]) -> u64 {
    const MULTIPLIER: u64 = 0xC6A4_A793_5BD1_E995;
    let fold = |value: u64| value ^ value >> 47;
    let (blocks, rest) = word.as_chunks::<8>();
    let mut hash = (word.len() as u64).wrapping_mul(MULTIPLIER);
    for &block in blocks {
        hash ^= fold(u64::from_le_bytes(block).wrapping_mul(MULTIPLIER)).wrapping_mul(MULTIPLIER);
        hash = hash.wrapping_mul(MULTIPLIER);
    }
    if !rest.is_empty() {
        hash = (hash ^ rest.iter().rfold(0, |tail, &byte| tail << 8 | u64::from(byte))).wrapping_mul(MULTIPLIER);
    }
    fold(fold(hash).wrapping_mul(MULTIPLIER))
}

/// What stands for a word in the vocabulary of a file that was built without them.
pub(crate) fn hashed_spelling(hash: u64) -> Vec<u8> {
    format!("#{hash:016x}").into()
}

/// The vocabulary, with our ids, and the file's id for each of ours. A symbol that the file lacks gets that of `<unk>`.
pub(super) fn vocabulary(hashes: &[u64], strings: Option<&[u8]>) -> Option<(Vocabulary, Vec<u32>)> {
    let (mut words, mut file_ids) = (Interner::new(), vec![0; SYMBOLS.len()]);
    let symbol_hashes = SYMBOLS.map(|symbol| word_hash(symbol.as_bytes()));
    let mut spellings = match strings {
        Some(strings) => Some(strings.strip_prefix(b"<unk>\0")?.split(|&byte| byte == 0)),
        None => None,
    };
    for (file_id, &hash) in (0..).zip(hashes).skip(1) {
        let id = match (&mut spellings, symbol_hashes.iter().position(|&symbol| symbol == hash)) {
            (Some(spellings), _) => {
                words.intern(spellings.next().filter(|word| word_hash(word) == hash)?).ok()? as usize
            }
            (None, Some(symbol)) => symbol,
            (None, None) => words.intern(&hashed_spelling(hash)).ok()? as usize,
        };
        file_ids.resize(words.len(), 0);
        file_ids[id] = file_id;
    }
    Some((Vocabulary::from_interner(words, strings.is_some()), file_ids))
}
