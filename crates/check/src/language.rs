//! What the checker is told about a language, as opposed to what it learns. `docs/training.md` describes the file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::explain::Explanation;
use crate::score::pairs::Rules;

/// An inflected or derived form of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Noun,
    Plural,
    Verb,
    ThirdPerson,
    Past,
    Participle,
    Gerund,
    Adjective,
    Comparative,
    Superlative,
    Adverb,
    Derived,
}

impl Form {
    pub const ALL: [Self; 12] = {
        use Form::*;
        [
            Noun,
            Plural,
            Verb,
            ThirdPerson,
            Past,
            Participle,
            Gerund,
            Adjective,
            Comparative,
            Superlative,
            Adverb,
            Derived,
        ]
    };

    /// Its bit in a set of forms.
    pub fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// The part of a language file that is needed to read and mend words.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Orthography {
    /// The ending that makes a possessive.
    pub possessive: Option<String>,
    /// Affixes that make a new word from a known one.
    pub prefixes: Vec<String>,
    pub suffixes: Vec<String>,
    /// Replacements that, made in order, spell words that sound alike in the same way.
    pub sounds: Vec<(String, String)>,
    /// Letters that a sound key keeps only at the start of a word.
    pub vowels: String,
    /// A word's forms before a consonant and before a vowel.
    pub article: Option<(String, String)>,
    /// Letters and digits whose names start with a vowel, and beginnings that can be read either way.
    pub vowel_names: String,
    pub unsure_names: Vec<String>,
    /// Letters of a US spelling that British English takes too, whatever the word lists say.
    pub shared_spellings: Vec<String>,
    /// For a fix that marked texts use, another as good that is to be offered before it.
    pub preferred_fixes: BTreeMap<String, String>,
}

/// The part that says what to tell the writer.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Messages {
    /// Named sets of words, each separated by spaces.
    pub classes: BTreeMap<String, String>,
    pub rules: Vec<Explanation>,
}

/// The part that only training uses.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Morphology {
    /// Words that are not inflected by rule, although a dictionary may list them as nouns or verbs.
    pub function_words: String,
    /// For each form, pairs of an ending to take off and one to add, in which `*` repeats the last letter.
    pub endings: BTreeMap<Form, Vec<(String, String)>>,
    /// Rows of words, the first being the lemma; `/` separates the spellings of one form and `-` means regular.
    pub irregular: Vec<Paradigms>,
    /// Endings that words of one family differ by.
    pub derivations: String,
    /// Rows of words that writers mix up.
    pub confusions: String,
    /// Letters of a British spelling, and what stands for them in the US one.
    pub dialect_spellings: Vec<(String, String)>,
    pub keyboard: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paradigms {
    pub forms: Vec<Form>,
    pub rows: String,
}

/// A whole language file.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    pub orthography: Orthography,
    pub morphology: Morphology,
    pub messages: Messages,
    pub pairs: Option<Rules>,
}

/// The rows of a table in a language file, which commas or line ends separate.
pub fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.split([',', '\n']).map(|row| row.split_whitespace().collect::<Vec<_>>()).filter(|row| !row.is_empty())
}
