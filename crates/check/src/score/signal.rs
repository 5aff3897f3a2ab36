//! The names of the signals, and what each needs.

use std::fmt;
use std::str::FromStr;

use sentval_lm::{CATEGORIES_PREFIX, Categories};
use sentval_store::Store;
use serde::{Deserialize, Serialize};

use super::chunked::Chunked;
use super::expectation::Expectation;
use super::relation::Relations;
use crate::has_encoder;

/// One model's evidence about a sentence. Higher is always better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    /// The log10 probability under the word n-grams.
    Ngram,
    /// The same with names replaced by their kinds.
    Chunked,
    /// The same under the category models, mixed by what the words so far suggest.
    Category,
    /// The log10 of how much likelier than chance the subject–verb and verb–object pairs are, together.
    Relation,
    /// The best parse's log10 probability, less what is expected of a good sentence like this one.
    Parse,
    /// The encoder's natural log of the odds that there is no error.
    Encoder,
}

impl Signal {
    /// All six.
    pub const ALL: [Self; 6] = [Self::Ngram, Self::Chunked, Self::Category, Self::Relation, Self::Parse, Self::Encoder];

    /// Its name in output and in options.
    pub fn name(self) -> &'static str {
        ["ngram", "chunked", "category", "relation", "parse", "encoder"][self as usize]
    }

    /// The signals that a checker's model has.
    pub fn all_in(store: &Store) -> Vec<Self> {
        Self::ALL.into_iter().filter(|signal| signal.is_in(store)).collect()
    }

    pub(crate) fn is_in(self, store: &Store) -> bool {
        match self {
            Self::Ngram => true,
            Self::Chunked => Chunked::is_in(store),
            Self::Category => Categories::is_in(store, CATEGORIES_PREFIX),
            Self::Relation => Relations::is_in(store),
            Self::Parse => Expectation::is_in(store),
            Self::Encoder => has_encoder(store),
        }
    }

    /// What training needs for it, besides a corpus.
    pub fn needs(self) -> &'static str {
        match self {
            Self::Ngram | Self::Category => "more text",
            Self::Chunked => "tagged names",
            Self::Relation => "a treebank, and a chunk grammar in the language file",
            Self::Parse => "a treebank",
            Self::Encoder => "an encoder",
        }
    }

    pub(crate) fn percentiles_section(self) -> String {
        format!("percentiles.{self}")
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Signal {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        named(name, "a signal", Self::ALL, Self::name)
    }
}

/// The one of `all` that a user means by `name`, or a message that lists them.
pub(crate) fn named<T: Copy, const N: usize>(
    name: &str,
    sort: &str,
    all: [T; N],
    name_of: fn(T) -> &'static str,
) -> Result<T, String> {
    let known = all.into_iter().find(|&one| name_of(one).eq_ignore_ascii_case(name.trim()));
    known.ok_or_else(|| format!("“{name}” is not {sort}; they are {}", all.map(name_of).join(", ")))
}
