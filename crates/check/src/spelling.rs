//! The words that a non-word may stand for: near it in letters or in sound, or listed as its fix.

use compact_str::CompactString;
use sentval_store::{Result, Store, Writer};

use crate::language::Orthography;
use crate::lexicon::{Lexicon, WordId};
use crate::tables::{Multimap, combine, hash};
use crate::typos::{Letters, SLIPS, TypoModel};

/// Slips dearer than this in all are too far-fetched to suggest.
const MAX_COST: f32 = 7.5;
const SOUND_KEY: u64 = 1;

#[derive(Clone, Default)]
pub struct Speller {
    pub typos: TypoModel,
    /// From each of a word's [`index_keys`] to the word.
    pub near: Multimap,
    /// From the hash of a listed misspelling or an over-regular form to its fixes.
    pub listed: Multimap,
}

#[derive(Clone, Copy)]
pub struct Suggestion {
    pub id: WordId,
    /// The cost of the slips that would have been made.
    pub cost: f32,
    pub sounds_alike: bool,
    pub listed: bool,
}

impl Speller {
    pub fn read(store: &Store) -> Result<Self> {
        let typos = TypoModel { costs: store.array("lexicon.typos")? };
        if typos.costs.len() != SLIPS {
            return Err(store.corrupt("lexicon.typos", "has the wrong length"));
        }
        Ok(Self {
            typos,
            near: Multimap::read(store, "lexicon.near")?,
            listed: Multimap::read(store, "lexicon.listed")?,
        })
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        writer.add("lexicon.typos", &self.typos.costs)?;
        self.near.write(writer, "lexicon.near")?;
        self.listed.write(writer, "lexicon.listed")
    }
}

impl Lexicon {
    /// The `limit` likeliest words that `key` is a misspelling of, judged without its context.
    pub fn suggestions(&self, key: &str, limit: usize, only_listed: bool) -> Vec<Suggestion> {
        let Some(typed) = Letters::new(key) else { return Vec::new() };
        let listed: Vec<WordId> = self.speller.listed.get(hash(key)).collect();
        let (alike, near) = if only_listed { Default::default() } else { self.neighbours(key, typed.count) };
        let mut ids = [&listed[..], &alike, &near].concat();
        ids.sort_unstable();
        ids.dedup();
        let suggest = |id: WordId| {
            let (text, listed) = (self.text(id), listed.contains(&id));
            let meant = Letters::new(text).filter(|meant| listed || meant.count.abs_diff(typed.count) < 4)?;
            let cost = self.speller.typos.cost(&meant, &typed);
            let suggestion = Suggestion { id, cost, sounds_alike: alike.contains(&id), listed };
            (text != key && (listed || cost < MAX_COST)).then_some(suggestion)
        };
        let mut suggestions: Vec<Suggestion> = ids.into_iter().filter_map(suggest).collect();
        let unlikeliness = |suggestion: &Suggestion| {
            let bonus = 10.0 * f32::from(suggestion.listed) + 0.7 * f32::from(suggestion.sounds_alike);
            suggestion.cost - bonus - 0.025 * f32::from(self.entry(suggestion.id).frequency)
        };
        suggestions.sort_by(|a, b| unlikeliness(a).total_cmp(&unlikeliness(b)));
        suggestions.truncate(limit);
        suggestions
    }

    /// The words that sound like `key`, and those within a slip or two of its letters or its sound.
    fn neighbours(&self, key: &str, letters: usize) -> (Vec<WordId>, Vec<WordId>) {
        let (sound, index) = (sound_key(&self.orthography, key), &self.speller.near);
        let mut keys = vec![hash(key)];
        for shorter in deletions(key) {
            keys.push(hash(&shorter));
            keys.extend(deletions(&shorter).take_while(|_| letters > 5).map(|shortest| hash(&shortest)));
        }
        keys.extend(
            deletions(&sound).take_while(|_| sound.len() > 4).map(|shorter| combine(SOUND_KEY, hash(&shorter))),
        );
        keys.sort_unstable();
        keys.dedup();
        (
            index.get(combine(SOUND_KEY, hash(&sound))).collect(),
            keys.into_iter().flat_map(|key| index.get(key)).collect(),
        )
    }

    /// The cost of typing `typed` for `meant`, if both are short enough to compare.
    pub fn typo_cost(&self, meant: &str, typed: &str) -> Option<f32> {
        Some(self.speller.typos.cost(&Letters::new(meant)?, &Letters::new(typed)?))
    }
}

/// The keys that find `word`: itself, its sound and, if it is `common`, itself without any one letter.
pub fn index_keys(orthography: &Orthography, word: &str, common: bool) -> Vec<u64> {
    let mut keys = vec![hash(word), combine(SOUND_KEY, hash(&sound_key(orthography, word)))];
    keys.extend(deletions(word).filter(|_| common).map(|shorter| hash(&shorter)));
    keys.dedup();
    keys
}

fn deletions(word: &str) -> impl Iterator<Item = CompactString> {
    word.char_indices().map(|(at, letter)| [&word[..at], &word[at + letter.len_utf8()..]].into_iter().collect())
}

/// A word's consonants as they sound, and whether it starts with a vowel.
fn sound_key(orthography: &Orthography, word: &str) -> String {
    let mut spelled = format!("^{word}$");
    for (letters, sound) in &orthography.sounds {
        if spelled.contains(letters) {
            spelled = spelled.replace(letters, sound);
        }
    }
    let mut letters: Vec<char> = spelled.chars().filter(|letter| letter.is_alphabetic()).collect();
    letters.dedup();
    let is_vowel = |letter: &char| orthography.vowels.contains(*letter);
    let opening = letters.first().is_some_and(is_vowel).then_some('_');
    opening.into_iter().chain(letters.into_iter().filter(|letter| !is_vowel(letter))).collect()
}
