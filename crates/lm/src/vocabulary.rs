//! Words and their dense ids.

use sentval_store::{Array, Bytes, Store, Writer};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

/// A word's number in a model's [`Vocabulary`].
pub type WordId = u32;

/// The id of `<unk>`, which stands for every word that the model lacks.
pub const UNKNOWN: WordId = 0;
/// The id of `<s>`, the start of a sentence.
pub const BEGIN: WordId = 1;
/// The id of `</s>`, the end of a sentence.
pub const END: WordId = 2;
/// The words that every vocabulary starts with, by id.
pub const SYMBOLS: [&str; 3] = ["<unk>", "<s>", "</s>"];

/// Leaves the top bit of an id free for flags, and a slot room for its tag.
const MAX_WORDS: usize = 1 << 30;

/// A model's words, which are arbitrary bytes. Ids run from 0 and start with the [`SYMBOLS`]; in the compact layout
/// of a trained model the rest follow from commonest to rarest.
#[derive(Clone)]
pub struct Vocabulary(Words<Bytes, Array<u32>>);

/// A vocabulary that grows, numbering words as they first appear.
pub(crate) type Interner = Words<Vec<u8>, Vec<u32>>;

/// The words end to end, with a linear-probing index. An occupied slot holds id + 1 in its low bits and more bits
/// of the word's hash above them, so that most wrong slots are passed without reading their words.
#[derive(Clone)]
pub(crate) struct Words<Text, Numbers> {
    text: Text,
    offsets: Numbers,
    slots: Numbers,
}

impl<Text: AsRef<[u8]>, Numbers: AsRef<[u32]>> Words<Text, Numbers> {
    pub fn len(&self) -> usize {
        self.offsets.as_ref().len() - 1
    }

    #[inline]
    pub fn word(&self, id: WordId) -> &[u8] {
        let offsets = &self.offsets.as_ref()[id as usize..][..2];
        &self.text.as_ref()[offsets[0] as usize..offsets[1] as usize]
    }

    #[inline]
    pub fn get(&self, word: &[u8]) -> Option<WordId> {
        self.probe(word).ok()
    }

    /// The word's id, or else the free slot where it belongs and its tag.
    #[inline]
    fn probe(&self, word: &[u8]) -> Result<WordId, (usize, u32)> {
        let slots = self.slots.as_ref();
        let id_mask = u32::MAX >> (slots.len() as u32).leading_zeros();
        let hash = xxh3_64(word);
        let tag = hash as u32 & !id_mask;
        let mut at = (((hash >> 32) * slots.len() as u64) >> 32) as usize;
        loop {
            let slot = slots[at];
            if slot == 0 {
                return Err((at, tag));
            }
            if slot & !id_mask == tag && self.word((slot & id_mask) - 1) == word {
                return Ok((slot & id_mask) - 1);
            }
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
    }
}

impl Interner {
    pub fn new() -> Self {
        let mut words = Self { text: Vec::new(), offsets: vec![0], slots: vec![0; 1024] };
        for symbol in SYMBOLS {
            words.intern(symbol.as_bytes()).expect("three words fit");
        }
        words
    }

    #[inline]
    pub fn intern(&mut self, word: &[u8]) -> Result<WordId> {
        self.probe(word).or_else(|(at, tag)| self.insert(word, at, tag))
    }

    fn insert(&mut self, word: &[u8], at: usize, tag: u32) -> Result<WordId> {
        let id = self.len() as WordId;
        let end = u32::try_from(self.text.len() + word.len()).ok().filter(|_| self.len() < MAX_WORDS - 1);
        self.offsets.push(end.ok_or(Error::TooLarge("a vocabulary holds at most a billion words in 4 GB"))?);
        self.text.extend_from_slice(word);
        self.slots[at] = tag | (id + 1);
        if self.len() * 2 >= self.slots.len() {
            self.index(self.slots.len() * 2);
        }
        Ok(id)
    }

    fn index(&mut self, slots: usize) {
        self.slots = Vec::new();
        self.slots = vec![0; slots];
        for id in 0..self.len() as WordId {
            if let Err((at, tag)) = self.probe(self.word(id)) {
                self.slots[at] = tag | (id + 1);
            }
        }
    }
}

impl Vocabulary {
    /// Numbers distinct words in the order given. They must come from another vocabulary, symbols first.
    pub(crate) fn from_words<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut all = Interner { text: Vec::new(), offsets: vec![0], slots: Vec::new() };
        for word in words {
            all.text.extend_from_slice(word);
            all.offsets.push(all.text.len() as u32);
        }
        all.index(all.len() + all.len() / 3 + 1);
        Self(Words { text: all.text.into(), offsets: all.offsets.into(), slots: all.slots.into() })
    }

    pub(crate) fn open(store: &Store, prefix: &str) -> Result<Self> {
        let name = |part| format!("{prefix}.vocabulary.{part}");
        let (text, offsets) = (store.bytes(&name("text"))?, store.array::<u32>(&name("offsets"))?);
        let slots = store.array(&name("slots"))?;
        let ends_with_text = offsets.last().is_some_and(|&end| end as usize == text.len());
        if !ends_with_text || offsets.len() <= SYMBOLS.len() || slots.len() < offsets.len() {
            return Err(store.corrupt(&name("offsets"), "does not fit its words").into());
        }
        Ok(Self(Words { text, offsets, slots }))
    }

    pub(crate) fn write(&self, writer: &mut Writer, prefix: &str) -> Result<()> {
        let name = |part| format!("{prefix}.vocabulary.{part}");
        writer.add(&name("text"), &self.0.text)?;
        writer.add(&name("offsets"), &self.0.offsets)?;
        Ok(writer.add(&name("slots"), &self.0.slots)?)
    }

    /// How many words there are, with the three symbols.
    #[expect(clippy::len_without_is_empty, reason = "the symbols are always there")]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A word's id, if the model has it.
    #[inline]
    pub fn get(&self, word: impl AsRef<[u8]>) -> Option<WordId> {
        self.0.get(word.as_ref())
    }

    /// A word's id, or [`UNKNOWN`].
    #[inline]
    pub fn id(&self, word: impl AsRef<[u8]>) -> WordId {
        self.get(word).unwrap_or(UNKNOWN)
    }

    /// The word with this id.
    ///
    /// # Panics
    /// If the id is not below [`len`](Self::len).
    #[inline]
    pub fn word(&self, id: WordId) -> &[u8] {
        self.0.word(id)
    }

    /// Every word, in order of id.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len() as WordId).map(|id| self.word(id))
    }
}
