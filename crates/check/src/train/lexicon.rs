//! Builds the lexicon from the corpus's counts and the word lists.

use std::cmp::Reverse;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use sentval_text::TokenKind;

use super::corpus::Stretch;
use super::lists::Lists;
use super::morphology::Families;
use super::neighbours::{confusions, counterparts, speller};
use crate::language::{Form, Language};
use crate::lexicon::{Entry, Lexicon, WordId, class, flag};
use crate::reading::{Case, Reading};
use crate::scope::Scope;
use crate::spelling::index_keys;
use crate::tables::{Multimap, Strings, hash};

/// A house corpus vouches for a word that two of its stretches use, or one this often.
const MIN_HOUSE_USES: u32 = 3;
/// A use in a house corpus counts for at most this many in the general one.
const MAX_HOUSE_SCALE: f64 = 50.0;

/// How a word is used in the corpus.
#[derive(Clone, Copy, Default)]
struct Usage {
    count: u32,
    stretches: u32,
    last_stretch: usize,
    /// Uses away from a sentence's start, and those of them with one capital or with several.
    inside: u32,
    capital: u32,
    upper: u32,
    /// Uses after each form of the article.
    after_article: [u32; 2],
    is_word: bool,
}

/// The least counts, which grow with the corpus.
struct Thresholds {
    /// For an entry, when no list has the word.
    entry: u32,
    /// For a term of its own: of a word, a name, a possessive and a number.
    word: u32,
    name: u32,
    owner: u32,
    number: u32,
    /// The stretches that must use an unlisted word before it is beyond doubt.
    trusted: u32,
}

impl Thresholds {
    fn new(words: usize, has_lists: bool) -> Self {
        let scaled =
            |per_hundred_million: f64, least: u32| ((per_hundred_million * words as f64 / 1e8) as u32).max(least);
        Self {
            entry: scaled(6.0, 1),
            word: scaled(15.0, 2),
            name: scaled(180.0, 5),
            owner: scaled(1500.0, 10),
            number: scaled(6000.0, 20),
            trusted: if has_lists { scaled(60.0, 5) } else { 2 },
        }
    }
}

pub fn build(stretches: &[Stretch], words: usize, lists: &Lists, language: &Language, scope: Scope) -> Lexicon {
    let mut lexicon = Lexicon { orthography: language.orthography.clone(), scope, ..Lexicon::default() };
    let least = Thresholds::new(words, !lists.flags.is_empty());
    let mut usages = count(&lexicon, &stretches.iter().collect::<Vec<_>>());
    let ending = language.orthography.possessive.as_deref();
    let is_possessive = |key: &str| ending.is_some_and(|ending| key.ends_with(ending));
    for key in lists.flags.keys() {
        usages.entry(key.clone()).or_insert(Usage { is_word: true, ..Usage::default() });
    }
    let mut kept: Vec<(CompactString, Usage)> = usages.into_iter().collect();
    kept.retain(|(key, usage)| match usage.is_word {
        true if is_possessive(key) => usage.count >= least.owner,
        true => usage.count >= least.entry || lists.flags.contains_key(key),
        false => usage.count >= if key.starts_with(char::is_numeric) { least.number } else { least.name },
    });
    kept.sort_by(|(a, first), (b, second)| (Reverse(first.count), a).cmp(&(Reverse(second.count), b)));

    let classes: Vec<String> = class_names().collect();
    lexicon.texts = Strings::new(classes.iter().map(String::as_str).chain(kept.iter().map(|(key, _)| key.as_str())));
    lexicon.index = Multimap::new(kept.iter().zip(class::COUNT..).map(|((key, _), id)| (hash(key), id)));
    let misspelt: HashSet<&str> = lists.misspellings.iter().flatten().map(|(wrong, _)| wrong.as_str()).collect();
    let sounds = SoundGuide::new(lists);
    let mut entries: Vec<Entry> = (0..class::COUNT).map(|term| Entry { term, ..Entry::default() }).collect();
    for (key, usage) in &kept {
        let listed = lists.flags.get(key).copied().unwrap_or(0);
        let (capitals, inside) = (usage.capital + usage.upper, usage.inside);
        let trusted = usage.stretches >= least.trusted && !misspelt.contains(key.as_str()) && usage.is_word;
        let is_lower_case = inside - capitals >= least.trusted && 3 * capitals < 2 * inside;
        let vouched = if is_lower_case {
            flag::WORD
        } else if listed & flag::WORD == 0 {
            flag::NAME
        } else {
            0
        };
        let acronym = if 4 * usage.upper > 3 * inside { flag::ACRONYM } else { 0 };
        let prior = if listed & (flag::NAME | flag::WORD) == flag::NAME { 1.0 } else { 0.0 };
        entries.push(Entry {
            flags: listed | if trusted { vouched } else { 0 } | acronym | sounds.of(key, usage),
            frequency: logarithm(usage.count),
            spread: logarithm(usage.stretches),
            capitals: (255.0 * (capitals as f32 + prior) / (inside as f32 + 1.0)) as u8,
            ..Entry::default()
        });
    }
    lexicon.entries = entries.clone().into();

    let families = Families::new(&lexicon, lists, &language.morphology);
    lexicon.speller = speller(&lexicon, lists, &families.over_regular, &language.morphology.keyboard);
    lexicon.counterparts = counterparts(&lexicon, &language.morphology.dialect_spellings);
    for ((entry, (_, usage)), id) in entries[class::COUNT as usize..].iter_mut().zip(&kept).zip(class::COUNT..) {
        entry.forms = families.forms[id as usize];
        let needed = if entry.is_proper() || !entry.has(flag::WORD) && usage.is_word { least.name } else { least.word };
        entry.term = if usage.count >= needed { id } else { entry.rare_class() };
    }
    // Both spellings of a word share the commoner one's statistics.
    for id in class::COUNT..entries.len() as WordId {
        if let Some(other) = lexicon.counterparts.get(id.into()).next().filter(|&other| other < id) {
            let commoner = entries[other as usize];
            entries[id as usize] = Entry { flags: entries[id as usize].flags, ..commoner };
        }
    }
    lexicon.entries = entries.into();
    lexicon.inflections = families.links;
    lexicon.confusions = confusions(&lexicon, lists, &language.morphology);
    lexicon
}

/// `base` with the words of a house corpus, which counts for `share` of all text. Ids and terms stay as they are,
/// since the other parts of the model go by them.
pub fn extended(base: &Lexicon, stretches: &[&Stretch], lists: &Lists, share: f64) -> Lexicon {
    let mut usages = count(base, stretches);
    lists.flags.keys().for_each(|key| usages.entry(key.clone()).or_default().is_word = true);
    let mut usages: Vec<_> = usages.into_iter().filter(|(_, usage)| usage.is_word).collect();
    usages.sort_by(|(a, first), (b, second)| (Reverse(first.count), a).cmp(&(Reverse(second.count), b)));
    let count_of = |logarithm: u8| (f64::from(logarithm) / 8.0).exp2() - 1.0;
    let general: f64 = base.entries.iter().map(|entry| count_of(entry.frequency)).sum();
    let house: f64 = usages.iter().map(|(_, usage)| f64::from(usage.count)).sum();
    let scale = (share / (1.0 - share) * general / house).min(MAX_HOUSE_SCALE);
    let ending = base.orthography.possessive.as_deref();

    let (mut entries, mut added, mut offered) = (base.entries.to_vec(), Vec::new(), Vec::new());
    for (key, usage) in &usages {
        let listed = lists.flags.get(key).map_or(0, |flags| flags & (flag::WORD | flag::NAME));
        let is_misspelling = base.speller.listed.get(hash(key)).next().is_some();
        let is_possessive = ending.is_some_and(|ending| key.ends_with(ending));
        let is_settled = usage.stretches >= 2 || usage.count >= MIN_HOUSE_USES;
        if listed == 0 && (is_misspelling || is_possessive || !is_settled) {
            continue;
        }
        let id = base.find(key).unwrap_or_else(|| {
            added.push(key.as_str());
            entries.push(Entry::default());
            entries.len() as WordId - 1
        });
        let (entry, capitals) = (&mut entries[id as usize], usage.capital + usage.upper);
        let is_lower_case = usage.inside - capitals >= 2 && 3 * capitals < 2 * usage.inside;
        let vouched =
            if is_lower_case { flag::WORD } else { flag::NAME * u8::from(listed == 0 && !entry.has(flag::WORD)) };
        if !entry.is_vouched_for() {
            entry.flags |= if 4 * usage.upper > 3 * usage.inside { flag::ACRONYM } else { 0 };
            offered.extend(index_keys(&base.orthography, key, true).into_iter().map(|key| (key, id)));
        }
        entry.flags |= listed | vouched;
        let (old, inside) = (count_of(entry.frequency), scale * f64::from(usage.inside));
        let written_large = old * f64::from(entry.capitals) + 255.0 * scale * f64::from(capitals);
        entry.capitals = (written_large / (old + inside).max(1.0)) as u8;
        entry.frequency = logarithm((old + scale * f64::from(usage.count)) as u32).max(entry.frequency);
        entry.spread =
            logarithm((count_of(entry.spread) + scale * f64::from(usage.stretches)) as u32).max(entry.spread);
        if entry.term < class::COUNT {
            entry.term = entry.rare_class();
        }
    }
    let first = base.entries.len() as WordId;
    let mut lexicon = base.clone();
    lexicon.texts = Strings::new((0..first).map(|id| base.text(id)).chain(added.iter().copied()));
    lexicon.index = base.index.with(added.iter().zip(first..).map(|(key, id)| (hash(key), id)));
    lexicon.speller.near = base.speller.near.with(offered);
    Lexicon { entries: entries.into(), ..lexicon }
}

/// The lexicon without the words that it has only from the corpus. To it, the corpus's jargon looks as the jargon of
/// some other field does to the real one, so training with it shows how to let such words pass.
/// Without word lists, a tenth of the words stand for the jargon.
pub fn without_jargon(lexicon: &Lexicon, lists: &Lists) -> Lexicon {
    let is_jargon = |id: WordId| {
        let (text, listed) = (lexicon.text(id), lists.flags.get(lexicon.text(id)).copied().unwrap_or(0));
        id > 1000
            && match lists.flags.is_empty() {
                true => hash(text).is_multiple_of(10),
                false => listed & (flag::WORD | flag::NAME) == 0 && text.chars().all(char::is_alphabetic),
            }
    };
    let index = Multimap::new(
        (class::COUNT..lexicon.entries.len() as WordId)
            .filter(|&id| !is_jargon(id) || lexicon.entry(id).has(flag::RARE))
            .map(|id| (hash(lexicon.text(id)), id)),
    );
    Lexicon { index, ..lexicon.clone() }
}

fn class_names() -> impl Iterator<Item = String> {
    let named = ["unknown", "name", "owner", "code", "number", "year", "measure", "symbol"].map(String::from);
    let rare = Form::ALL.map(|form| format!("rare-{form:?}").to_lowercase());
    named.into_iter().chain(rare).map(|name| format!("<{name}>"))
}

fn logarithm(count: u32) -> u8 {
    (8.0 * (count as f32 + 1.0).log2()) as u8
}

fn count(lexicon: &Lexicon, stretches: &[&Stretch]) -> HashMap<CompactString, Usage> {
    let article = lexicon.orthography.article.as_ref().map(|(first, second)| [first, second]);
    let add = |mut usages: HashMap<CompactString, Usage>, (index, stretch): (usize, &&Stretch)| {
        for sentence in stretch.sentences() {
            let words = Reading::new(lexicon, &sentence).words;
            // Title case says nothing about a word.
            let is_titled =
                !lexicon.scope.ignores_punctuation && !words.last().is_some_and(|last| last.is_punctuation());
            let mut after_article: Option<usize> = None;
            for word in words {
                let article = article.and_then(|forms| forms.iter().position(|form| word.key == *form));
                let form_before =
                    std::mem::replace(&mut after_article, article.filter(|_| word.opens || word.case == Case::Lower));
                if word.kind == TokenKind::Opaque {
                    continue;
                }
                let usage = usages.entry(word.key).or_default();
                let inside = lexicon.scope.ignores_case || !word.opens && !is_titled;
                usage.count += 1;
                usage.stretches += u32::from(std::mem::replace(&mut usage.last_stretch, index + 1) != index + 1);
                usage.inside += u32::from(inside);
                usage.capital += u32::from(inside && word.case == Case::Capital);
                usage.upper += u32::from(inside && word.case == Case::Upper);
                usage.is_word |= word.kind == TokenKind::Word;
                form_before.into_iter().for_each(|form| usage.after_article[form] += 1);
            }
        }
        usages
    };
    let merge = |mut all: HashMap<CompactString, Usage>, some: HashMap<CompactString, Usage>| {
        for (key, more) in some {
            let usage = all.entry(key).or_default();
            usage.count += more.count;
            usage.stretches += more.stretches;
            usage.inside += more.inside;
            usage.capital += more.capital;
            usage.upper += more.upper;
            usage.is_word |= more.is_word;
            usage.after_article = [0, 1].map(|form| usage.after_article[form] + more.after_article[form]);
        }
        all
    };
    stretches
        .par_iter()
        .enumerate()
        .with_min_len(stretches.len() / 8)
        .fold(HashMap::default, add)
        .reduce(HashMap::default, merge)
}

/// Tells whether a word starts with a vowel sound, from the pronouncing dictionary and the articles before it.
struct SoundGuide<'a> {
    lists: &'a Lists,
    /// How many of the dictionary's words with each first two letters start with a consonant, and with a vowel.
    beginnings: HashMap<String, [u32; 2]>,
}

impl<'a> SoundGuide<'a> {
    fn new(lists: &'a Lists) -> Self {
        let mut beginnings: HashMap<String, [u32; 2]> = HashMap::default();
        for (word, ways) in &lists.pronunciations {
            ways.iter().for_each(|&(_, vowel)| {
                beginnings.entry(word.chars().take(2).collect()).or_default()[usize::from(vowel)] += 1
            });
        }
        Self { lists, beginnings }
    }

    fn of(&self, key: &str, usage: &Usage) -> u8 {
        let sounds = [flag::CONSONANT, flag::VOWEL];
        let attested = |counts: [u32; 2], one_in: u32| {
            let enough = |form: &usize| counts[*form] > 1 && one_in * counts[*form] >= counts[0] + counts[1];
            (0..2).filter(enough).map(|form| sounds[form]).sum::<u8>()
        };
        let said = self
            .lists
            .pronunciations
            .get(key)
            .map(|ways| ways.iter().fold(0, |all, way| all | sounds[usize::from(way.1)]));
        let guessed =
            || self.beginnings.get(&key.chars().take(2).collect::<String>()).map(|&counts| attested(counts, 20));
        let is_spelled_out = 2 * usage.upper > usage.inside;
        attested(usage.after_article, 6) | said.or_else(|| guessed().filter(|_| !is_spelled_out)).unwrap_or(0)
    }
}
