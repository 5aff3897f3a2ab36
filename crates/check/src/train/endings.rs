//! Finds words that may be forms of one another, in a language whose inflections are not given.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::lexicon::{Lexicon, WordId, class, flag};
use crate::reading::COMMONEST;

/// Only words with smaller ids are paired.
const PAIRED_IDS: WordId = 30_000;
const MAX_ENDING_LETTERS: usize = 3;
/// Shorter stems are shared by chance too often to speak for a pair of endings.
const TELLING_STEM_LETTERS: usize = 3;
/// The most pairs of endings that are kept, and the fewest stems that must have both.
const ALTERNATIONS: usize = 120;
const MIN_STEMS: usize = 12;
const FORMS_OF_A_WORD: usize = 5;

/// Pairs of words that differ in their endings just as many other pairs do.
pub fn likely_forms(lexicon: &Lexicon) -> Vec<(WordId, WordId)> {
    let mut stems: BTreeMap<&str, Vec<(&str, WordId)>> = BTreeMap::new();
    for id in (class::COUNT..PAIRED_IDS).filter(|&id| lexicon.entry(id).has(flag::WORD)) {
        let word = lexicon.text(id);
        let cuts = word.char_indices().map(|(at, _)| at).skip(1).chain([word.len()]).collect::<Vec<_>>();
        for (stem, ending) in cuts.iter().rev().take(MAX_ENDING_LETTERS + 1).map(|&at| word.split_at(at)) {
            if stem.chars().nth(1).is_some() || id < COMMONEST {
                stems.entry(stem).or_default().push((ending, id));
            }
        }
    }
    let mut counts: HashMap<(&str, &str), usize> = HashMap::default();
    for (_, words) in stems.iter().filter(|(stem, _)| stem.chars().count() >= TELLING_STEM_LETTERS) {
        pairs(words).for_each(|(endings, _)| *counts.entry(endings).or_default() += 1);
    }
    let mut ranked: Vec<usize> = counts.values().copied().collect();
    ranked.sort_unstable_by_key(|&count| Reverse(count));
    let least = ranked.get(2 * ALTERNATIONS).map_or(MIN_STEMS, |&count| count.max(MIN_STEMS));
    let is_usual = |endings: &(&str, &str)| counts.get(endings).is_some_and(|&count| count >= least);
    let mut forms: Vec<_> = stems
        .values()
        .flat_map(|words| pairs(words))
        .filter(|(endings, _)| is_usual(endings))
        .map(|(_, ids)| ids)
        .collect();
    forms.sort_unstable();
    forms
        .chunk_by(|first, second| first.0 == second.0)
        .flat_map(|own| own.iter().take(FORMS_OF_A_WORD))
        .copied()
        .collect()
}

/// The endings and the ids of each two words of one stem that have no longer one in common.
fn pairs<'a>(words: &[(&'a str, WordId)]) -> impl Iterator<Item = ((&'a str, &'a str), (WordId, WordId))> {
    let all = words.iter().flat_map(|first| words.iter().map(move |second| ((first.0, second.0), (first.1, second.1))));
    all.filter(|((first, second), _)| first.chars().next() != second.chars().next())
}
