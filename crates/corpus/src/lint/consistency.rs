//! The same words between the same neighbours, labelled in different ways.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::records::Record;
use super::tags::{PHRASES, label_columns, phrases};
use super::{Fault, Finding, sentences};
use crate::labels::is_punctuation;
use crate::{BLANK, Sentence, match_key};

/// Longer phrases are seldom repeated, and would take memory that is quadratic in a sentence's length.
const MAX_PHRASE_WORDS: usize = 12;

/// Each labelled word and phrase, with the name of its column. Phrases over the same words have one label, as `S VP`.
fn labelled(sentence: &Sentence) -> Vec<(&str, Range<usize>, Cow<'_, str>)> {
    let mut all = Vec::new();
    for (name, labels) in label_columns(sentence) {
        let labels = labels.into_iter().enumerate().filter(|(_, label)| *label != BLANK);
        all.extend(labels.map(|(word, label)| (name, word..word + 1, label.into())));
    }
    let mut spans = Vec::new();
    if let Some(tree) = sentence.tree.as_ref().filter(|tree| !tree.marks_heads()) {
        phrases(tree, 0, &mut spans);
    }
    for chain in spans.chunk_by(|one, other| one.0 == other.0).filter(|chain| chain[0].0.len() <= MAX_PHRASE_WORDS) {
        let mut categories: Vec<&str> = chain.iter().rev().map(|(_, category)| *category).collect();
        categories.dedup();
        all.push((PHRASES, chain[0].0.clone(), categories.join(" ").into()));
    }
    all
}

/// Some words of a sentence.
type Place<'a> = (&'a Sentence, Range<usize>);

/// Gives `visit` each label, with its column's name and its words between their neighbours.
fn for_each_use<'a>(records: &'a [Record], mut visit: impl FnMut((&'a str, &[Cow<str>]), Cow<'a, str>, Place<'a>)) {
    for (_, sentence) in sentences(records) {
        let mut keys = vec!["".into()];
        keys.extend(sentence.words().iter().map(|word| match_key(word)).chain(["".into()]));
        for (name, words, label) in labelled(sentence) {
            let Some(context) = keys.get(words.start..words.end + 2) else { continue };
            // A mark's label depends on words that are further off.
            if !sentence.words()[words.clone()].iter().all(|word| is_punctuation(word)) {
                visit((name, context), label, (sentence, words));
            }
        }
    }
}

pub(super) fn check(records: &[Record], findings: &mut Vec<Finding>) {
    // Few contexts have two labels, so a first pass over hashes spares keeping the others.
    let (hasher, mut sole_labels) = (RandomState::default(), HashMap::default());
    for_each_use(records, |context, label, _| {
        let label = hasher.hash_one(label);
        sole_labels.entry(hasher.hash_one(context)).or_insert(Some(label)).take_if(|sole| *sole != label);
    });
    let mut uses = HashMap::<(&str, String), BTreeMap<Cow<str>, Vec<Place>>>::default();
    for_each_use(records, |context @ (name, keys), label, place| {
        if sole_labels[&hasher.hash_one(context)].is_none() {
            uses.entry((name, keys.join("\t"))).or_default().entry(label).or_default().push(place);
        }
    });
    let mut found = Vec::new();
    for ((name, _), labels) in uses.iter().filter(|(_, labels)| labels.len() > 1) {
        let usual = labels.iter().max_by_key(|(_, places)| (places.len(), std::cmp::Reverse(places[0].0.line)));
        let (usual, examples) = usual.expect("there are labels");
        let (line, others) = (examples[0].0.line, examples.len() - 1);
        let more = if others == 0 { String::new() } else { format!(" and in {others} more") };
        for (label, places) in labels.iter().filter(|(label, _)| *label != usual) {
            found.extend(places.iter().map(|(sentence, words)| {
                let shown =
                    sentence.words()[words.start.saturating_sub(1)..sentence.len().min(words.end + 1)].join(" ");
                let own = sentence.words()[words.clone()].join(" ");
                (
                    sentence.line,
                    words.start,
                    *name,
                    format!("in `{shown}`, `{own}` is {label} here but {usual} at line {line}{more}"),
                )
            }));
        }
    }
    found.sort();
    found.dedup_by(|one, other| (one.0, &one.3) == (other.0, &other.3));
    findings.extend(found.into_iter().map(|(line, _, _, message)| Finding::new(line, Fault::Consistency, message)));
}
