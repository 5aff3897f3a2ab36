//! The words that a model knows, and how they are related.

use bytemuck::{Pod, Zeroable};
use sentval_store::{Array, Result, Store, Writer};

use crate::language::{Form, Orthography};
use crate::scope::Scope;
use crate::spelling::Speller;
use crate::tables::{Multimap, Strings, hash};

/// A word's place in the lexicon. After the [`class`]es, commoner words have smaller ids.
pub type WordId = u32;

/// Entries that stand for all the tokens that are too rare to be modelled one by one.
pub mod class {
    use super::WordId;

    pub const UNKNOWN: WordId = 0;
    pub const NAME: WordId = 1;
    pub const OWNER: WordId = 2;
    pub const CODE: WordId = 3;
    pub const NUMBER: WordId = 4;
    pub const YEAR: WordId = 5;
    pub const MEASURE: WordId = 6;
    pub const SYMBOL: WordId = 7;
    /// The first of one class for the rare words of each form.
    pub const RARE: WordId = 8;
    pub const COUNT: WordId = RARE + super::Form::ALL.len() as WordId;
}

/// The bits of [`Entry::flags`].
pub mod flag {
    /// A word list has it in lower case, or the corpus leaves no doubt of it.
    pub const WORD: u8 = 1;
    /// A word list has it with a capital.
    pub const NAME: u8 = 2;
    /// A list of rare words has it.
    pub const RARE: u8 = 4;
    pub const ONLY_US: u8 = 8;
    pub const ONLY_GB: u8 = 16;
    /// It can be said with a vowel first, and with a consonant first.
    pub const VOWEL: u8 = 32;
    pub const CONSONANT: u8 = 64;
    /// It is written in capitals throughout.
    pub const ACRONYM: u8 = 128;
}

/// What is known of one word.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, packed(2))]
pub struct Entry {
    /// What stands for it in the models of context: itself, its spelling in the main dialect, or a class.
    pub term: WordId,
    /// The [`Form`]s that it can be.
    pub forms: u16,
    pub flags: u8,
    /// Eight times the base-2 logarithm of one more than its count.
    pub frequency: u8,
    /// The same for the number of stretches of the corpus that use it.
    pub spread: u8,
    /// How often it has a capital inside a sentence, out of 255.
    pub capitals: u8,
}

impl Entry {
    pub fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Whether it is known to be a real word or a name.
    pub fn is_vouched_for(&self) -> bool {
        self.has(flag::WORD | flag::NAME)
    }

    /// Whether it takes a capital wherever it stands.
    pub fn is_proper(&self) -> bool {
        self.capitals > 230 || self.has(flag::NAME) && !self.has(flag::WORD)
    }

    /// The class of rare words that it would fall in.
    pub fn rare_class(&self) -> WordId {
        match self.forms {
            _ if self.is_proper() => class::NAME,
            0 => class::UNKNOWN,
            forms => class::RARE + forms.trailing_zeros(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Lexicon {
    pub orthography: Orthography,
    pub scope: Scope,
    /// Words in lower case.
    pub texts: Strings,
    pub entries: Array<Entry>,
    /// From the hash of a word to its id.
    pub index: Multimap,
    /// From a word to its other forms, each as an id times 16 plus a [`Form`].
    pub inflections: Multimap,
    /// From a word to those that may have been meant.
    pub confusions: Multimap,
    /// From a word of one dialect to that of the other.
    pub counterparts: Multimap,
    pub speller: Speller,
}

impl Lexicon {
    /// The id of a word in normal form and lower case.
    pub fn find(&self, key: &str) -> Option<WordId> {
        self.index.get(hash(key)).find(|&id| self.texts.bytes(id) == key.as_bytes())
    }

    pub fn text(&self, id: WordId) -> &str {
        self.texts.get(id)
    }

    pub fn entry(&self, id: WordId) -> Entry {
        self.entries.get(id as usize).copied().unwrap_or_default()
    }

    pub fn is_word(&self, key: &str) -> bool {
        self.find(key).is_some_and(|id| self.entry(id).has(flag::WORD))
    }

    pub fn other_forms(&self, id: WordId) -> impl Iterator<Item = (WordId, Form)> {
        self.inflections.get(id.into()).filter_map(|link| Some((link / 16, *Form::ALL.get(link as usize % 16)?)))
    }

    /// How many affixes make `key` from a known word ("un-shard-ed"), if at most two do.
    pub fn affixes(&self, key: &str) -> Option<u8> {
        let is_stem = |stem: &str| stem.len() > 2 && self.is_word(stem);
        let suffixed = |word: &str| {
            let stems = self.orthography.suffixes.iter().filter_map(|suffix| word.strip_suffix(suffix));
            stems.into_iter().any(|stem| is_stem(stem) || is_stem(&format!("{stem}e")))
        };
        let unprefixed = || self.orthography.prefixes.iter().filter_map(|prefix| key.strip_prefix(prefix));
        if suffixed(key) || unprefixed().any(is_stem) { Some(1) } else { unprefixed().any(suffixed).then_some(2) }
    }

    /// Whether `key` is two known words run together, as jargon often is.
    pub fn is_compound(&self, key: &str) -> bool {
        let is_part = |part: &str| part.len() > 2 && self.find(part).is_some_and(|id| self.entry(id).frequency > 50);
        key.char_indices()
            .take(20)
            .map(|(at, _)| key.split_at(at))
            .any(|(first, second)| is_part(first) && is_part(second))
    }

    pub fn read(store: &Store) -> Result<Self> {
        Ok(Self {
            orthography: store.json("lexicon.orthography")?,
            scope: Scope::read(store)?,
            texts: Strings::read(store, "lexicon.texts")?,
            entries: store.array("lexicon.entries")?,
            index: Multimap::read(store, "lexicon.index")?,
            inflections: Multimap::read(store, "lexicon.inflections")?,
            confusions: Multimap::read(store, "lexicon.confusions")?,
            counterparts: Multimap::read(store, "lexicon.counterparts")?,
            speller: Speller::read(store)?,
        })
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        writer.add_json("lexicon.orthography", &self.orthography)?;
        self.scope.write(writer)?;
        self.texts.write(writer, "lexicon.texts")?;
        writer.add("lexicon.entries", &self.entries)?;
        self.index.write(writer, "lexicon.index")?;
        self.inflections.write(writer, "lexicon.inflections")?;
        self.confusions.write(writer, "lexicon.confusions")?;
        self.counterparts.write(writer, "lexicon.counterparts")?;
        self.speller.write(writer)
    }
}
