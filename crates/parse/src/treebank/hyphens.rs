//! Splitting hyphenated words as a treebank does.

use std::collections::{BTreeMap, BTreeSet};

use sentval_corpus::Sentence;
use serde::{Deserialize, Serialize};

const HYPHENS: [char; 3] = ['-', '‐', '‑'];

/// Whether a treebank makes a token of a hyphen between words, and after which beginnings it does not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Hyphens {
    are_split: bool,
    /// In lower case, such as `co` and `e`.
    prefixes: BTreeSet<String>,
}

/// What comes before the first hyphen that stands between letters or digits, the hyphen, and what comes after it.
fn around_hyphen(word: &str) -> Option<[&str; 3]> {
    let (at, hyphen) = word.match_indices(HYPHENS).next()?;
    let (before, after) = (&word[..at], &word[at + hyphen.len()..]);
    let is_plain = !word.contains(['/', '@', '_']) && word.contains(char::is_alphabetic);
    (is_plain && !before.is_empty() && after.starts_with(char::is_alphanumeric)).then_some([before, hyphen, after])
}

impl Hyphens {
    pub fn of(sentences: &[Sentence]) -> Self {
        // How much oftener each beginning keeps its hyphen than loses it.
        let mut kept = BTreeMap::<String, i64>::new();
        for words in sentences.iter().map(Sentence::words) {
            for [before, ..] in words.iter().filter_map(|word| around_hyphen(word)) {
                *kept.entry(before.to_lowercase()).or_default() += 1;
            }
            for three in words.windows(3).filter(|three| three[1] == "-") {
                *kept.entry(three[0].to_lowercase()).or_default() -= 1;
            }
        }
        if kept.values().sum::<i64>() >= 0 {
            return Self::default();
        }
        Self {
            are_split: true,
            prefixes: kept.into_iter().filter(|&(_, kept)| kept > 1).map(|(prefix, _)| prefix).collect(),
        }
    }

    /// The pieces of the words, as slices of them.
    pub fn split<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Vec<&'w str> {
        let mut pieces = Vec::new();
        for mut word in words {
            let is_split = |[before, ..]: &[&str; 3]| self.are_split && !self.prefixes.contains(&before.to_lowercase());
            while let Some([before, hyphen, after]) = around_hyphen(word).filter(is_split) {
                pieces.extend([before, hyphen]);
                word = after;
            }
            pieces.push(word);
        }
        pieces
    }
}
