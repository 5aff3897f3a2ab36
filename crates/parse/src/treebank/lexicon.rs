//! The probability of a word, given its tag.
//!
//! Every word's counts are smoothed by a guess from its spelling and its classes. Unknown words are taken to be as many
//! and as varied as the words that were seen least, so each tag's probabilities sum to one over the known words and one
//! unknown twin of each of those.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use foldhash::{HashMap, HashMapExt};
use sentval_corpus::{Cell, GROUP_JOINER, Sentence, column, match_key};
use sentval_store::{Store, Writer};
use sentval_tag::table::Rows;
use sentval_tag::{CrfOptions, Decoding, Tagger, Templates, WordClasses, mix, plain};
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use snowball_stemmers_rs::{Algorithm, Stemmer};
use xxhash_rust::xxh3::xxh3_64;

use super::Error;

const SECTION: &str = "parse.lexicon";
/// Words seen at most so often teach the guesser.
const RARE: f32 = 10.0;
/// How many occurrences the guess counts as, for a known word and for an unknown one.
const GUESS_WEIGHT: f32 = 0.3;
const UNKNOWN_WEIGHT: f32 = 1.0;
/// No tag is impossible for any word.
const LEAST_GUESS: f32 = 1e-7;
/// A word is a group of its own under a tag that it has had so often.
const GROUP_COUNT: f32 = 6.0;
/// The same for the rarer words of one class.
const CLASS_GROUP_COUNT: f32 = 8.0;
/// Which of a word's classes groups it with others.
const CLASS_VIEW: usize = 1;
const NO_GROUP: u32 = u32::MAX;
const SHORTEST_ROOT: usize = 3;
const LONGEST_ENDING: usize = 4;
const TAG: &str = "tag";

/// A Snowball stemmer, by the English name of its language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stemming(Algorithm);

impl std::str::FromStr for Stemming {
    type Err = Error;

    fn from_str(language: &str) -> Result<Self, Error> {
        let (initial, rest) = language.split_at_checked(1).unwrap_or_default();
        let name = initial.to_uppercase() + &rest.to_lowercase();
        let algorithm: Result<_, serde::de::value::Error> = Algorithm::deserialize(name.into_deserializer());
        algorithm.map(Self).map_err(|_| Error::UnknownStemmer(language.into()))
    }
}

/// How often a word had a tag.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    tag: u32,
    count: f32,
    group: u32,
}

/// Words that a tag's states do not tell apart. The first groups hold each tag's remaining words.
pub(super) struct Group {
    pub tag: u16,
    /// Given the tag.
    pub probability: f64,
}

/// A word under one tag.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub tag: u16,
    pub group: u32,
    /// Of the word, given the tag.
    pub probability: f32,
}

/// A word as the lexicon knows it.
pub(super) struct Token {
    /// How often it was seen.
    pub count: f32,
    /// The likeliest tag comes first.
    pub readings: Vec<Reading>,
}

impl Token {
    pub fn reading(&self, tag: u16) -> Option<&Reading> {
        self.readings.iter().find(|reading| reading.tag == tag)
    }
}

#[derive(Serialize, Deserialize)]
struct Description {
    stemming: Option<Stemming>,
    /// Each tag's smoothed count.
    totals: Vec<f32>,
}

pub(super) struct Lexicon {
    description: Description,
    words: Words,
    /// The group of a class under a tag.
    class_groups: Rows<u32>,
    guesser: Tagger,
    /// The tag of each of the guesser's labels.
    guessed: Vec<usize>,
    classes: Option<WordClasses>,
}

/// The known words, each with its commonest tag first.
struct Words(Rows<Entry>);

fn key_of(form: &str) -> u64 {
    xxh3_64(form.as_bytes())
}

fn class_key(class: u64, tag: usize) -> u64 {
    mix(mix(0, class), tag as u64)
}

/// One spelling for what looks the same, with all digits alike.
fn form_of(word: &str, stemming: Option<Stemming>) -> String {
    let form = match_key(&plain(word)).replace(char::is_numeric, "0");
    stemming.map(|Stemming(algorithm)| Stemmer::create(algorithm).stem(&form).into_owned()).unwrap_or(form)
}

/// A damaged guesser can give anything for a probability.
fn sound_or_zero(share: f32) -> f32 {
    if (0.0..2.0).contains(&share) { share } else { 0.0 }
}

/// Where the first word is, after any quotes and brackets.
fn opening_of(words: &[impl AsRef<str>]) -> Option<usize> {
    words.iter().position(|word| word.as_ref().contains(char::is_alphanumeric))
}

/// An opening word loses its capitals if it is commoner without.
fn fold(form: &mut String, count: impl Fn(&str) -> f32) {
    let lower = form.to_lowercase();
    if count(&lower) > count(form) {
        *form = lower;
    }
}

impl Words {
    fn entries(&self, form: &str) -> &[Entry] {
        self.0.get(key_of(form))
    }

    fn count(&self, form: &str) -> f32 {
        self.entries(form).iter().map(|entry| entry.count).sum()
    }

    /// What the guesser knows of a word, by the name of its column.
    fn clue<'a>(&self, name: &str, form: &'a str, is_opening: bool) -> Cow<'a, str> {
        let usual_tag = |form: &str| self.entries(form).first().map(|entry| entry.tag);
        let text_of = |tag: Option<u32>| tag.map_or(Cow::Borrowed("-"), |tag| tag.to_string().into());
        match name {
            "place" => if is_opening { "opening" } else { "inner" }.into(),
            "kin" => {
                text_of(Some(form.to_lowercase()).filter(|lower| lower != form).and_then(|lower| usual_tag(&lower)))
            }
            "ending" => form.split_once('_').or(form.rsplit_once('-')).map_or("-", |(_, ending)| ending).into(),
            "root" => {
                let ends = form.char_indices().map(|(at, _)| at).rev().take(LONGEST_ENDING);
                text_of(ends.filter(|&end| end >= SHORTEST_ROOT).find_map(|end| usual_tag(&form[..end])))
            }
            _ => form.into(),
        }
    }
}

/// What training has seen of a word.
#[derive(Default)]
struct Seen {
    tags: BTreeMap<u16, f32>,
    count: f32,
    /// Whether it first came at the opening of a sentence.
    is_opening: bool,
}

fn count_words(sentences: &[(&[Cell], Vec<u16>)], stemming: Option<Stemming>) -> BTreeMap<String, Seen> {
    let (mut seen, mut openings) = (HashMap::<String, Seen>::new(), Vec::new());
    let add = |seen: &mut HashMap<String, Seen>, form, tag, is_opening| {
        let word = seen.entry(form).or_insert_with(|| Seen { is_opening, ..Seen::default() });
        word.count += 1.0;
        *word.tags.entry(tag).or_default() += 1.0;
    };
    for (words, tags) in sentences {
        let opening = opening_of(words);
        for (at, (word, &tag)) in words.iter().zip(tags).enumerate() {
            match form_of(word, stemming) {
                form if Some(at) == opening => openings.push((form, tag)),
                form => add(&mut seen, form, tag, false),
            }
        }
    }
    openings.iter_mut().for_each(|(form, _)| fold(form, |form| seen.get(form).map_or(0.0, |word| word.count)));
    openings.into_iter().for_each(|(form, tag)| add(&mut seen, form, tag, true));
    seen.into_iter().collect()
}

fn train_guesser(
    seen: &BTreeMap<String, Seen>,
    words: &Words,
    least: f32,
    classes: Option<&WordClasses>,
) -> Result<Tagger, Error> {
    let mut examples = Vec::new();
    for (form, word) in seen.iter().filter(|(_, word)| word.count <= RARE.max(least)) {
        let clues = ["place", "kin", "ending", "root"].into_iter();
        let example = clues
            .fold(Sentence::new([form]), |example, name| example.with(name, [words.clue(name, form, word.is_opening)]));
        examples.extend(word.tags.keys().map(|tag| example.clone().with(TAG, [tag.to_string()])));
    }
    let by_class = classes.map_or("", |_| include_str!("../../data/unknown-classes.templates"));
    let templates =
        Templates::parse("unknown.templates", &[include_str!("../../data/unknown.templates"), by_class].concat())?;
    let crf = CrfOptions {
        l1: 0.1,
        l2: 0.5,
        dropout: 0.1,
        margin: 0.0,
        epochs: 8,
        min_count: Some(2),
        ..CrfOptions::default()
    };
    let training = sentval_tag::Training {
        column: Some(TAG.into()),
        templates: Some(templates),
        classes: classes.cloned(),
        crf,
        ..Default::default()
    };
    Ok(Tagger::train(&examples, &training, |_| {})?)
}

impl Lexicon {
    /// Learns from sentences with the numbers of their tags.
    pub fn train(
        sentences: &[(&[Cell], Vec<u16>)],
        tags: usize,
        stemming: Option<Stemming>,
        classes: Option<&WordClasses>,
    ) -> Result<(Self, Vec<Group>), Error> {
        let seen = count_words(sentences, stemming);
        let mut groups = Vec::from_iter((0..tags as u16).map(|tag| Group { tag, probability: 0.0 }));
        let mut new_group = |tag| {
            groups.push(Group { tag, probability: 0.0 });
            groups.len() as u32 - 1
        };
        let (mut rows, mut by_class) = (Vec::new(), BTreeMap::<(u64, u16), f32>::new());
        for (form, word) in &seen {
            let mut entries = Vec::new();
            for (&tag, &count) in &word.tags {
                let group = if count >= GROUP_COUNT { new_group(tag) } else { NO_GROUP };
                if let Some(class) = class_of(form, classes).filter(|_| group == NO_GROUP) {
                    *by_class.entry((class, tag)).or_default() += count;
                }
                entries.push(Entry { tag: tag.into(), count, group });
            }
            entries.sort_by(|one, other| other.count.total_cmp(&one.count));
            rows.push((key_of(form), entries));
        }
        let common_classes = by_class.into_iter().filter(|&(_, count)| count >= CLASS_GROUP_COUNT);
        let class_groups = Rows::new(
            common_classes.map(|((class, tag), _)| (class_key(class, tag.into()), vec![new_group(tag)])).collect(),
        );
        let (words, least) = (Words(Rows::new(rows)), seen.values().map(|word| word.count).fold(f32::MAX, f32::min));
        let guesser = train_guesser(&seen, &words, least, classes)?;
        let description = Description { stemming, totals: vec![1.0; tags] };
        let mut lexicon = Self::new(description, words, class_groups, guesser, classes).expect("the labels are tags");

        // While the totals are 1, a reading's probability is its smoothed count.
        let mut totals = vec![0.0; tags];
        for (form, word) in &seen {
            let twin = (word.count == least).then(|| lexicon.token(form, &[], word.is_opening, 0.0));
            for token in [lexicon.token(form, lexicon.words.entries(form), false, 0.0)].into_iter().chain(twin) {
                for Reading { tag, group, probability } in token.readings {
                    totals[usize::from(tag)] += f64::from(probability);
                    groups[group as usize].probability += f64::from(probability);
                }
            }
        }
        groups
            .iter_mut()
            .for_each(|group| group.probability = (group.probability / totals[usize::from(group.tag)]).max(1e-12));
        lexicon.description.totals = totals.into_iter().map(|total| total as f32).collect();
        Ok((lexicon, groups))
    }

    fn new(
        description: Description,
        words: Words,
        class_groups: Rows<u32>,
        guesser: Tagger,
        classes: Option<&WordClasses>,
    ) -> Option<Self> {
        let tag_of = |label: &String| label.parse().ok().filter(|&tag| tag < description.totals.len());
        let guessed = guesser.labels().iter().map(tag_of).collect::<Option<_>>()?;
        Some(Self { description, words, class_groups, guesser, guessed, classes: classes.cloned() })
    }

    /// Each word with the tags that are at least `beam` times as likely as its likeliest.
    pub fn tokens(&self, words: &[impl AsRef<str>], beam: f32) -> Vec<Token> {
        let opening = opening_of(words);
        let token = |(at, word): (usize, &str)| {
            let mut form = form_of(word, self.description.stemming);
            if Some(at) == opening {
                fold(&mut form, |form| self.words.count(form));
            }
            let entries = self.words.entries(&form);
            self.token(&form, entries, entries.is_empty() && Some(at) == opening, beam)
        };
        words.iter().map(AsRef::as_ref).enumerate().map(token).collect()
    }

    /// Each word with only its given tag.
    pub fn tagged_tokens(&self, words: &[Cell], tags: &[u16]) -> Vec<Token> {
        let narrow =
            |(token, &tag): (Token, _)| Token { readings: token.reading(tag).copied().into_iter().collect(), ..token };
        self.tokens(words, 0.0).into_iter().zip(tags).map(narrow).collect()
    }

    fn token(&self, form: &str, entries: &[Entry], is_opening: bool, beam: f32) -> Token {
        let (totals, weight) =
            (&self.description.totals, if entries.is_empty() { UNKNOWN_WEIGHT } else { GUESS_WEIGHT });
        let clues = Vec::from_iter(self.guesser.inputs().map(|name| [self.words.clue(name, form, is_opening)]));
        let guess = self.guesser.marginals(&Vec::from_iter(clues.iter().map(|clue| &clue[..])), Decoding::Path);
        let mut counts = vec![LEAST_GUESS; totals.len()];
        self.guessed
            .iter()
            .zip(guess.at(0))
            .for_each(|(&tag, (_, share))| counts[tag] += weight * sound_or_zero(share));
        entries.iter().for_each(|entry| counts[entry.tag as usize] += entry.count);

        let least = beam * counts.iter().copied().fold(0.0, f32::max);
        let mut tags = Vec::from_iter((0..counts.len()).filter(|&tag| counts[tag] >= least));
        tags.sort_by(|&one, &other| counts[other].total_cmp(&counts[one]));
        let class = class_of(form, self.classes.as_ref());
        let reading = |tag: usize| {
            let own = entries.iter().find(|entry| entry.tag as usize == tag && entry.group != NO_GROUP);
            let by_class = || self.class_groups.get(class_key(class?, tag)).first().copied();
            let group = own.map(|entry| entry.group).or_else(by_class).unwrap_or(tag as u32);
            Reading { tag: tag as u16, group, probability: counts[tag] / totals[tag] }
        };
        let count = entries.iter().map(|entry| entry.count).sum();
        Token { count, readings: tags.into_iter().map(reading).collect() }
    }

    pub fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        writer.add_json(SECTION, &self.description)?;
        self.words.0.save(writer, &format!("{SECTION}.words"))?;
        self.class_groups.save(writer, &format!("{SECTION}.classes"))?;
        Ok(self.guesser.save(writer, &format!("{SECTION}.guesser"))?)
    }

    pub fn load(store: &Store, tags: usize, groups: usize, classes: Option<&WordClasses>) -> Result<Self, Error> {
        let description: Description = store.json(SECTION)?;
        let words = Words(Rows::load(store, &format!("{SECTION}.words"))?);
        let class_groups: Rows<u32> = Rows::load(store, &format!("{SECTION}.classes"))?;
        let guesser = Tagger::load(store, &format!("{SECTION}.guesser"), classes)?;
        let is_group = |group: &u32| (*group as usize) < groups;
        let fits = |Entry { tag, count, group }: &Entry| {
            (*tag as usize) < tags && (0.0..1e12).contains(count) && (*group == NO_GROUP || is_group(group))
        };
        let is_sound = description.totals.len() == tags
            && tags <= groups
            && guesser.inputs().next() == Some(column::FORM)
            && words.0.values().iter().all(fits)
            && class_groups.values().iter().all(is_group);
        let lexicon = Self::new(description, words, class_groups, guesser, classes).filter(|_| is_sound);
        lexicon.ok_or_else(|| store.corrupt(SECTION, "does not fit the grammar").into())
    }
}

/// A word group behaves as its postpositions or auxiliaries say, whatever its first word.
fn class_of(form: &str, classes: Option<&WordClasses>) -> Option<u64> {
    let ending = form.split_once(GROUP_JOINER).map(|(_, ending)| key_of(ending));
    ending.or_else(|| Some(classes?.of(form)?[CLASS_VIEW].into()))
}
