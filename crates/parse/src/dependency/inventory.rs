//! The tags and relations of a treebank, numbered.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sentval_corpus::{BLANK, Sentence, column};
use serde::{Deserialize, Serialize};

use super::transitions::SLOTS;
use super::weights::Key;

/// The tagger's time grows with the square of this.
const MAX_TAGS: usize = 100;
/// A pair of tags that is rarer than one in so many tokens is not worth a tag of its own.
const RARE_PAIR: usize = 4000;
/// Relations of the words that tell a phrase's role, and of those that tell a clause's tense and voice.
const MARKERS: [&str; 3] = ["case", "mark", "lwg__psp"];
const HELPERS: [&str; 4] = ["aux", "auxpass", "cop", "lwg__vaux"];

pub(super) fn key_of(text: &str) -> Key {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as Key
}

/// A column's values, which are blank if the sentence lacks it.
fn cells<'a>(sentence: &'a Sentence, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let values = sentence.column(name);
    (0..sentence.len()).map(move |index| values.map_or(BLANK, |values| &values[index]))
}

/// The distinct items with their counts, commonest first.
fn ranked<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

/// The parts of speech by which features look ahead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind {
    Verb,
    Auxiliary,
    Noun,
    Pronoun,
    #[default]
    Other,
}

impl Kind {
    /// Knows the universal tags and those in the manner of the Penn Treebank.
    fn of(tag: &str) -> Self {
        match tag {
            "AUX" | "VAUX" | "MD" => Self::Auxiliary,
            "PRON" | "PRP" => Self::Pronoun,
            "NOUN" | "PROPN" => Self::Noun,
            _ if tag.starts_with("NN") => Self::Noun,
            _ if tag.starts_with(['V', 'v']) => Self::Verb,
            _ => Self::Other,
        }
    }
}

/// A universal tag and one of the treebank's own, which are predicted together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tag {
    pub names: [String; 2],
    /// What features know of the tag where the pair would be too sparse.
    pub coarse: Key,
    pub kind: Kind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tags {
    /// The commonest first.
    pub all: Vec<Tag>,
    /// Whether the treebank has universal tags, and its own. With neither, its relations stand in for them.
    pub are_given: [bool; 2],
}

impl Tags {
    pub fn of(sentences: &[&Sentence]) -> Self {
        let is_given = |name| sentences.iter().flat_map(|sentence| cells(sentence, name)).any(|tag| tag != BLANK);
        let mut tags = Self { all: Vec::new(), are_given: [column::UPOS, column::XPOS].map(is_given) };
        let pairs = ranked(sentences.iter().flat_map(|sentence| tags.pairs(sentence)));
        let tokens: usize = pairs.iter().map(|(_, count)| count).sum();
        for (names, count) in pairs {
            let is_new = |index: usize| tags.all.iter().all(|tag| tag.names[index] != names[index]);
            // A new universal tag may pass the limit.
            let limit = if is_new(0) { 2 * MAX_TAGS } else { MAX_TAGS };
            if tags.all.len() < limit && (count * RARE_PAIR >= tokens || is_new(0) || is_new(1)) {
                let coarse = names[usize::from(names[0] == BLANK)];
                tags.all.push(Tag { names: names.map(Into::into), coarse: key_of(coarse), kind: Kind::of(coarse) });
            }
        }
        tags
    }

    fn pairs<'a>(&self, sentence: &'a Sentence) -> impl Iterator<Item = [&'a str; 2]> + use<'a> {
        let own = if self.are_given == [false; 2] { column::DEPREL } else { column::XPOS };
        cells(sentence, column::UPOS).zip(cells(sentence, own)).map(Into::into)
    }

    /// For each word, the number of the tag that is most like its own.
    pub fn numbers(&self, sentence: &Sentence) -> Vec<u8> {
        let nearest = |[universal, own]: [&str; 2]| {
            let find = |fits: &dyn Fn(&[String; 2]) -> bool| self.all.iter().position(|tag| fits(&tag.names));
            let same_own = || find(&|names| own != BLANK && names[1] == own);
            find(&|names| *names == [universal, own]).or_else(same_own).or_else(|| find(&|names| names[0] == universal))
        };
        self.pairs(sentence).map(|pair| nearest(pair).unwrap_or(0) as u8).collect()
    }
}

/// Where a word stands from its head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

impl Side {
    /// The root counts as coming after its head, whose position is 0.
    pub fn of(word: usize, head: usize) -> Self {
        if word < head { Self::Before } else { Self::After }
    }
}

/// What a dependent says about its head.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Role {
    #[default]
    None,
    Marker,
    Helper,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Relation {
    pub name: String,
    /// Its slot on each [`Side`].
    pub slots: [u8; 2],
    /// Whether arcs on each side were lifted often enough to be worth lowering.
    pub may_be_lifted: [bool; 2],
    pub fits_root: bool,
    pub fits_dependent: bool,
}

impl Relation {
    /// Its slot at a word with this head.
    pub fn slot(&self, word: usize, head: usize) -> u8 {
        if head == 0 { 0 } else { self.slots[Side::of(word, head) as usize] }
    }
}

/// The relations, commonest first. The search tells only [`SLOTS`] groups of them apart on each side: the commonest,
/// without their subtypes, and all others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Relations {
    pub all: Vec<Relation>,
    pub roles: [[Role; SLOTS]; 2],
}

fn without_subtype(relation: &str) -> &str {
    relation.split(':').next().unwrap_or(relation)
}

impl Relations {
    /// From each word's relation and side; the root has none.
    pub fn of<'a>(arcs: impl Iterator<Item = (&'a str, Option<Side>)> + Clone) -> Self {
        let groups = [Side::Before, Side::After].map(|side| {
            let names = arcs.clone().filter(|arc| arc.1 == Some(side)).map(|(name, _)| without_subtype(name));
            ranked(names).into_iter().map(|(name, _)| name).take(SLOTS - 1).collect::<Vec<_>>()
        });
        let uses = ranked(arcs.clone().map(|(name, side)| (name, side.is_none())));
        let relation = |(name, _): (&str, usize)| {
            let slot = |groups: &Vec<&str>| groups.iter().position(|&group| group == without_subtype(name));
            let is_used = |as_root| uses.iter().any(|(usage, _)| *usage == (name, as_root));
            let slots = groups.each_ref().map(|groups| slot(groups).unwrap_or(SLOTS - 1) as u8);
            Relation {
                name: name.into(),
                slots,
                may_be_lifted: [false; 2],
                fits_root: is_used(true),
                fits_dependent: is_used(false),
            }
        };
        let role = |name: Option<&&str>| match name {
            Some(name) if MARKERS.contains(name) => Role::Marker,
            Some(name) if HELPERS.contains(name) => Role::Helper,
            _ => Role::None,
        };
        Self {
            all: ranked(arcs.map(|(name, _)| name)).into_iter().map(relation).collect(),
            roles: groups.each_ref().map(|groups| std::array::from_fn(|slot| role(groups.get(slot)))),
        }
    }

    /// The number of a relation, or else of one that differs only in its subtype.
    pub fn find(&self, name: &str) -> Option<usize> {
        let is_like = |relation: &Relation| without_subtype(&relation.name) == without_subtype(name);
        self.all.iter().position(|relation| relation.name == name).or_else(|| self.all.iter().position(is_like))
    }
}
