//! Words and their dense ids.

use std::ops::Range;

use sentval_store::{Array, Bytes, Store, Writer};
use xxhash_rust::xxh3::xxh3_64;

use crate::kenlm::{hashed_spelling, word_hash};
use crate::layout::prefetch;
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

/// Leaves an id room for flags, a slot room for its tag, and the fast layout keys to spare.
const MAX_WORDS: usize = 1 << 28;
/// How many words are looked up together.
const GROUP: usize = 64;
/// Words up to this long are copied with one instruction.
const SHORT_WORD_BYTES: usize = 16;

/// A model's words, which are arbitrary bytes. Ids run from 0 and start with the [`SYMBOLS`]; in a model that
/// was trained into one of our layouts the rest follow from commonest to rarest.
#[derive(Clone)]
pub struct Vocabulary {
    words: Words<Bytes, Array<u32>>,
    has_spellings: bool,
}

/// Words to look up many at a time.
pub(crate) trait Dictionary: Sync {
    /// Gives `visit` the number and id of each of `count` words, in order.
    fn get_all<'a>(&self, count: usize, word: impl Fn(usize) -> &'a [u8], visit: impl FnMut(usize, Option<WordId>));
}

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
        self.text.as_ref().get(offsets[0] as usize..offsets[1] as usize).unwrap_or_default()
    }

    #[inline]
    pub fn get(&self, word: &[u8]) -> Option<WordId> {
        self.probe(word).ok()
    }

    /// The word's id, or else the free slot where it belongs and its tag.
    #[inline]
    fn probe(&self, word: &[u8]) -> Result<WordId, (usize, u32)> {
        self.search(xxh3_64(word), |id| self.word(id) == word)
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.as_ref().len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn search(&self, hash: u64, is_wanted: impl Fn(WordId) -> bool) -> Result<WordId, (usize, u32)> {
        let slots = self.slots.as_ref();
        let id_mask = u32::MAX >> (slots.len() as u32).leading_zeros();
        let (tag, mut at) = (hash as u32 & !id_mask, self.home(hash));
        // Only a forged index has no free slot, or ids beyond the words.
        for _ in 0..slots.len() {
            let (slot, id) = (slots[at], (slots[at] & id_mask).wrapping_sub(1));
            if slot == 0 {
                break;
            }
            if slot & !id_mask == tag && (id as usize) < self.len() && is_wanted(id) {
                return Ok(id);
            }
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        Err((at, tag))
    }
}

impl<Text: AsRef<[u8]> + Sync, Numbers: AsRef<[u32]> + Sync> Dictionary for Words<Text, Numbers> {
    /// A rare word misses the cache three times, so a group of words takes each of those steps together.
    fn get_all<'a>(
        &self,
        count: usize,
        word: impl Fn(usize) -> &'a [u8],
        mut visit: impl FnMut(usize, Option<WordId>),
    ) {
        let (mut hashes, mut guesses) = ([0; GROUP], [None; GROUP]);
        for group in (0..count).step_by(GROUP).map(|first| first..count.min(first + GROUP)) {
            for (number, hash) in group.clone().zip(&mut hashes) {
                *hash = xxh3_64(word(number));
                prefetch(self.slots.as_ref(), self.home(*hash));
            }
            for (&hash, guess) in hashes[..group.len()].iter().zip(&mut guesses) {
                *guess = self.search(hash, |_| true).ok();
                prefetch(self.offsets.as_ref(), guess.unwrap_or(0) as usize);
            }
            for guess in &guesses[..group.len()] {
                prefetch(self.text.as_ref(), self.offsets.as_ref()[guess.unwrap_or(0) as usize] as usize);
            }
            for (number, guess) in group.zip(guesses) {
                let confirm = |id| if self.word(id) == word(number) { Some(id) } else { self.get(word(number)) };
                visit(number, guess.and_then(confirm));
            }
        }
    }
}

impl Dictionary for Vocabulary {
    fn get_all<'a>(
        &self,
        count: usize,
        word: impl Fn(usize) -> &'a [u8],
        mut visit: impl FnMut(usize, Option<WordId>),
    ) {
        match self.has_spellings {
            true => self.words.get_all(count, word, visit),
            false => (0..count).for_each(|number| visit(number, self.get(word(number)))),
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
        self.offsets.push(end.ok_or(Error::TooLarge("a vocabulary holds at most 268 million words in 4 GB"))?);
        self.text.extend_from_slice(word);
        self.slots[at] = tag | (id + 1);
        if self.len() * 2 >= self.slots.len() {
            self.index(self.slots.len() * 2);
        }
        Ok(id)
    }

    fn index(&mut self, slots: usize) {
        // The old slots go first, so that both are never held.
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
        Self::from_interner(all, true)
    }

    pub(crate) fn from_interner(Words { text, offsets, slots }: Interner, has_spellings: bool) -> Self {
        Self { words: Words { text: text.into(), offsets: offsets.into(), slots: slots.into() }, has_spellings }
    }

    pub(crate) fn open(store: &Store, prefix: &str) -> Result<Self> {
        let name = |part| format!("{prefix}.vocabulary.{part}");
        let (text, offsets) = (store.bytes(&name("text"))?, store.array::<u32>(&name("offsets"))?);
        let slots = store.array(&name("slots"))?;
        let ends_with_text = offsets.last().is_some_and(|&end| end as usize == text.len());
        if !ends_with_text || offsets.len() <= SYMBOLS.len() || slots.len() < offsets.len() {
            return Err(store.corrupt(&name("offsets"), "does not fit its words").into());
        }
        Ok(Self { words: Words { text, offsets, slots }, has_spellings: true })
    }

    pub(crate) fn write(&self, writer: &mut Writer, prefix: &str) -> Result<()> {
        let name = |part| format!("{prefix}.vocabulary.{part}");
        writer.add(&name("text"), &self.words.text)?;
        writer.add(&name("offsets"), &self.words.offsets)?;
        Ok(writer.add(&name("slots"), &self.words.slots)?)
    }

    /// How many words there are, with the three symbols.
    #[expect(clippy::len_without_is_empty, reason = "the symbols are always there")]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// A word's id, if the model has it.
    #[inline]
    pub fn get(&self, word: impl AsRef<[u8]>) -> Option<WordId> {
        match word.as_ref() {
            word if self.has_spellings || SYMBOLS.iter().any(|symbol| symbol.as_bytes() == word) => {
                self.words.get(word)
            }
            word => self.words.get(&hashed_spelling(word_hash(word))),
        }
    }

    /// False for a KenLM file that was built without its words. Those can still be looked up, but
    /// [`word`](Self::word) gives only their hashes.
    pub fn has_spellings(&self) -> bool {
        self.has_spellings
    }

    /// Where a word is, for [`append`](Self::append), which it starts fetching the word for.
    #[inline(always)]
    pub(crate) fn span(&self, id: WordId) -> Range<u32> {
        let span = self.words.offsets[id as usize]..self.words.offsets[id as usize + 1];
        prefetch(&self.words.text, span.start as usize);
        span
    }

    #[inline(always)]
    pub(crate) fn append(&self, span: Range<u32>, out: &mut Vec<u8>) {
        let (text, end) = (&self.words.text[span.start as usize..], out.len() + span.len());
        match text.first_chunk::<SHORT_WORD_BYTES>() {
            Some(padded) if span.len() <= SHORT_WORD_BYTES => out.extend_from_slice(padded),
            _ => out.extend_from_slice(&text[..span.len()]),
        }
        out.truncate(end);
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
        self.words.word(id)
    }

    /// Every word, in order of id.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len() as WordId).map(|id| self.word(id))
    }
}
