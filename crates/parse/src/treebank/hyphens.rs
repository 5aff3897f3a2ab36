//! Joining hyphenated words again, which the tokenizer splits, where a treebank keeps them whole.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sentval_corpus::{Sentence, Source};
use serde::{Deserialize, Serialize};

const HYPHENS: [char; 3] = ['-', '‐', '‑'];

/// Whether a treebank makes a token of a hyphen between words, and after which beginnings it does not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Hyphens {
    are_split: bool,
    /// In lower case, such as `co` and `e`.
    prefixes: BTreeSet<String>,
}

/// What comes before a word's first hyphen, if letters or digits stand on both sides of that.
fn prefix_of(word: &str) -> Option<&str> {
    word.split_once(HYPHENS).filter(|(before, after)| is_word(before) && is_word(after)).map(|(before, _)| before)
}

fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
}

impl Hyphens {
    pub fn of(sentences: &[Sentence]) -> Self {
        // How much oftener each beginning keeps its hyphen than loses it.
        let mut kept = BTreeMap::<String, i64>::new();
        for words in sentences.iter().map(Sentence::words) {
            for before in words.iter().filter_map(|word| prefix_of(word)) {
                *kept.entry(before.to_lowercase()).or_default() += 1;
            }
            for three in words.windows(3).filter(|three| three[1] == "-") {
                *kept.entry(three[0].as_str().to_lowercase()).or_default() -= 1;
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

    /// The bytes of each token as the treebank would have it.
    pub fn tokens(&self, Source { text, tokens, .. }: &Source) -> Vec<Range<usize>> {
        let is_joined = |three: &[Range<usize>]| {
            let [before, hyphen, after] = [0, 1, 2].map(|at| &text[three[at].clone()]);
            three.is_sorted_by(|token, next| token.end == next.start)
                && hyphen.strip_prefix(HYPHENS) == Some("")
                && is_word(before)
                && is_word(after)
                && (!self.are_split || self.prefixes.contains(&before.to_lowercase()))
        };
        let (mut joined, mut first) = (Vec::new(), 0);
        while first < tokens.len() {
            let mut last = first;
            while tokens.get(last..last + 3).is_some_and(is_joined) {
                last += 2;
            }
            joined.push(tokens[first].start..tokens[last].end);
            first = last + 1;
        }
        joined
    }
}
