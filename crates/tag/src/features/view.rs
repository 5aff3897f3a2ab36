//! The ways to look at one cell. None depends on a script or a language.

use std::borrow::Cow;

use sentval_corpus::{group_members, match_key};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::WordClasses;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum View {
    Text,
    Lower,
    /// In lower case and without full stops; all numbers are alike.
    Folded,
    Shape,
    /// Number, capitals or other word; any other token is itself.
    Kind,
    /// So many letters, in lower case.
    Prefix(u8),
    Suffix(u8),
    /// The first word of a group such as `ghara_ke_pAsa`, and what follows it.
    First,
    Rest,
    /// One of the [`WordClasses`] of the word, or of the first in its group.
    Class(u8),
}

impl View {
    pub fn parse(name: &str) -> Option<Self> {
        let word = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some(match (word, name[word.len()..].parse().ok().filter(|&number: &u8| number > 0)) {
            ("lower", _) if word == name => Self::Lower,
            ("folded", _) if word == name => Self::Folded,
            ("kind", _) if word == name => Self::Kind,
            ("shape", _) if word == name => Self::Shape,
            ("first", _) if word == name => Self::First,
            ("rest", _) if word == name => Self::Rest,
            ("prefix", Some(letters)) => Self::Prefix(letters),
            ("suffix", Some(letters)) => Self::Suffix(letters),
            ("class", Some(number)) if usize::from(number) <= WordClasses::VIEWS => Self::Class(number - 1),
            _ => return None,
        })
    }

    /// Which of a word's classes it is, if any.
    pub fn class(&self) -> Option<usize> {
        if let Self::Class(number) = *self { Some(number.into()) } else { None }
    }
}

/// Appends the hash of each view of a cell.
pub(crate) fn look(cell: &str, views: &[View], classes: Option<&WordClasses>, hashes: &mut Vec<u64>) {
    let text = plain(cell);
    let is_lower = text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    let lower = if is_lower { Cow::Borrowed(&*text) } else { text.to_lowercase().into() };
    let needs_classes = views.iter().any(|view| view.class().is_some());
    let classes = classes.filter(|_| needs_classes).and_then(|classes| classes.of_lower(&lower));
    let first = || group_members(&lower).next().unwrap_or_default();
    hashes.extend(views.iter().map(|&view| match view {
        View::Text => xxh3_64(text.as_bytes()),
        View::Lower => xxh3_64(lower.as_bytes()),
        View::Folded | View::Kind if text.starts_with(char::is_numeric) => xxh3_64(b"9"),
        View::Folded => xxh3_64(lower.replace('.', "").as_bytes()),
        View::Kind if text.starts_with(char::is_alphabetic) => {
            xxh3_64(if text.contains(char::is_lowercase) { b"x" } else { b"X" })
        }
        View::Kind => xxh3_64(text.as_bytes()),
        View::First => xxh3_64(first().as_bytes()),
        View::Rest => xxh3_64(lower[first().len()..].as_bytes()),
        View::Shape => shape(&text),
        View::Prefix(letters) => xxh3_64(prefix(&lower, letters.into()).as_bytes()),
        View::Suffix(letters) => xxh3_64(suffix(&lower, letters.into()).as_bytes()),
        View::Class(number) => xxh3_64(classes.map_or(&[], |classes| &classes[number.into()..][..1])),
    }));
}

/// One spelling for what looks the same, and for the quotes of old treebanks.
pub fn plain(cell: &str) -> Cow<'_, str> {
    if cell == "``" || cell == "''" { "\"".into() } else { match_key(cell) }
}

fn prefix(text: &str, letters: usize) -> &str {
    &text[..text.char_indices().nth(letters).map_or(text.len(), |(end, _)| end)]
}

pub(crate) fn suffix(text: &str, letters: usize) -> &str {
    &text[text.char_indices().rev().take(letters).last().map_or(text.len(), |(start, _)| start)..]
}

/// A hash of the text with capitals as `X`, small letters as `x`, letters of other scripts as `a`, digits as `9`,
/// and runs cut short: `McCoy-2` is `XxXx-9`, and `1984` is `9999`.
pub(crate) fn shape(text: &str) -> u64 {
    let (mut hash, mut previous, mut run) = (0u64, ' ', 0);
    for character in text.chars() {
        let (symbol, longest_run) = match character {
            _ if character.is_lowercase() => ('x', 1),
            _ if character.is_uppercase() => ('X', 2),
            _ if character.is_numeric() => ('9', 4),
            // Vowel signs and viramas are part of their letter.
            _ if character.is_alphabetic() || previous == 'a' && !character.is_ascii() => ('a', 1),
            _ => (character, 2),
        };
        run = if symbol == previous { run + 1 } else { 1 };
        previous = symbol;
        if run <= longest_run {
            hash = super::cells::mix(hash, symbol.into());
        }
    }
    hash
}
