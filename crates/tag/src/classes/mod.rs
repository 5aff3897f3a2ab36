//! Word classes learned from plain text, which let a tagger treat a word that its training data lacks like words that
//! keep the same company.

mod clusters;
mod learn;
mod text;

pub use learn::ClassOptions;
use sentval_store::{Array, Store, Writer};
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::features::plain;
use crate::table::Index;

const SECTION: &str = "tag.classes";

/// Several classes for each word of a vocabulary, whatever its letter case. Cloning shares them.
#[derive(Clone, Debug)]
pub struct WordClasses {
    index: Index,
    classes: Array<[u8; Self::VIEWS]>,
}

/// The key of a word in lower case. All digits are alike.
fn key_of(lower: &str) -> u64 {
    if lower.contains(char::is_numeric) {
        xxh3_64(lower.replace(char::is_numeric, "0").as_bytes())
    } else {
        xxh3_64(lower.as_bytes())
    }
}

impl WordClasses {
    /// How many classes a word has; `docs/tag.md` says what each is learned from.
    pub const VIEWS: usize = 8;

    /// A word's classes, if the text had it often enough. A word group has those of its first word.
    pub fn of(&self, word: &str) -> Option<&[u8; Self::VIEWS]> {
        self.of_lower(&plain(word).to_lowercase())
    }

    pub(crate) fn of_lower(&self, lower: &str) -> Option<&[u8; Self::VIEWS]> {
        // A name such as `max_size` is no word group.
        let of_first =
            || self.index.find(key_of(sentval_corpus::group_members(lower).next().filter(|_| !lower.is_ascii())?));
        self.index.find(key_of(lower)).or_else(of_first).map(|word| &self.classes[word])
    }

    /// How many words have classes.
    pub fn words(&self) -> usize {
        self.classes.len()
    }

    /// Writes the classes into a model file.
    pub fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        self.index.save(writer, SECTION)?;
        Ok(writer.add(SECTION, &self.classes)?)
    }

    /// Whether a model has word classes.
    pub fn is_in(store: &Store) -> bool {
        store.contains(SECTION)
    }

    /// Reads a model's classes in place.
    pub fn load(store: &Store) -> Result<Self, Error> {
        if !Self::is_in(store) {
            return Err(Error::NoClasses(store.name().into()));
        }
        let (index, classes) = (Index::load(store, SECTION)?, store.array(SECTION)?);
        if index.len() != classes.len() {
            return Err(store.corrupt(SECTION, "does not fit its index").into());
        }
        Ok(Self { index, classes })
    }
}

impl PartialEq for WordClasses {
    fn eq(&self, other: &Self) -> bool {
        self.classes[..] == other.classes[..]
    }
}
