//! Writing a dependency tree in the linear notation, with an index wherever the default rules would go wrong.

use std::ops::Range;

use super::MAX_WORDS;
use super::rules::{ROOT_INDEX, Resolution};
use super::syntax::{Body, Bracket, MAX_NESTING, Mark, Unit};
use crate::headed::top_down;
use crate::labels::{self, MODIFIER, PUNCTUATION};
use crate::{BLANK, Format, Problem, Sentence, column};

/// An index can change what the rules make of other words, but seldom more than once.
const MAX_ROUNDS: usize = 4;

/// Brackets around words, each before those within it.
pub(crate) type Layout = Vec<(Range<usize>, Bracket)>;

/// The brackets that the sentence was read with, or else one clause for each sentence unit, and its [`chunks`].
pub(crate) fn layout(sentence: &Sentence, heads: &[usize]) -> Layout {
    given_layout(sentence).unwrap_or_else(|| {
        let chunks = chunks(sentence, heads).into_iter().filter(|chunk| chunk.len() > 1);
        let mut layout: Layout = units(sentence, heads).into_iter().map(|unit| (unit, Bracket::Clause)).collect();
        layout.extend(chunks.map(|chunk| (chunk, Bracket::Chunk)));
        layout.sort_by_key(|(words, _)| words.start);
        layout
    })
}

fn given_layout(sentence: &Sentence) -> Option<Layout> {
    let (mut layout, mut open) = (Layout::new(), Vec::new());
    for (word, cell) in
        sentence.annotation(column::BRACKETS)?.into_iter().enumerate().filter(|(_, cell)| *cell != BLANK)
    {
        for sign in cell.chars() {
            match Bracket::of(sign)? {
                (bracket, true) if open.len() < MAX_NESTING && !cell.starts_with([']', '}']) => {
                    open.push(layout.len());
                    layout.push((word..word, bracket));
                }
                (bracket, is_opening) => {
                    let (words, opened) = &mut layout[open.pop()?];
                    words.end = (*opened == bracket && !is_opening).then_some(word + 1)?;
                }
            }
        }
    }
    let nests = |pair: &[(Range<usize>, Bracket)]| pair[1].0.start >= pair[0].0.end || pair[1].0.end <= pair[0].0.end;
    (open.is_empty() && layout.windows(2).all(nests)).then_some(layout)
}

/// The sentence units under `yo`, if each is a stretch of words; otherwise the whole sentence.
fn units(sentence: &Sentence, heads: &[usize]) -> Vec<Range<usize>> {
    let relations = sentence.relations();
    let starts_unit = |word: usize| {
        heads[word] == 0 || heads[heads[word] - 1] == 0 && labels::connected_label(relations[word]).is_some()
    };
    let mut owners = vec![0; heads.len()];
    for word in top_down(heads).unwrap_or_default() {
        owners[word] = if starts_unit(word) { word } else { owners[heads[word] - 1] };
    }
    let mut units: Vec<Range<usize>> = Vec::new();
    for stretch in owners.chunk_by(|one, other| one == other) {
        let start = units.last().map_or(0, |last| last.end);
        units.push(start..start + stretch.len());
    }
    let are_whole = units.len() == (0..heads.len()).filter(|&word| starts_unit(word)).count();
    if are_whole { units } else { std::iter::once(0..heads.len()).collect() }
}

/// The words in stretches, each a head after the modifiers that touch it.
pub(crate) fn chunks(sentence: &Sentence, heads: &[usize]) -> Vec<Range<usize>> {
    let (relations, mut chunks, mut end) = (sentence.relations(), Vec::new(), heads.len());
    while end > 0 {
        let is_verb = sentence.part_of_speech(end - 1).is_some_and(labels::is_verb);
        let is_inside = |word: usize| match heads[word] {
            head if head == end => labels::joins_chunk(relations[word], is_verb),
            head => {
                (word + 2..end).contains(&head)
                    && (relations[word] == "advmod" || labels::joins_chunk(relations[word], false))
            }
        };
        let start = (0..end - 1).rev().take_while(|&word| is_inside(word)).last().unwrap_or(end - 1);
        chunks.push(start..end);
        end = start;
    }
    chunks.reverse();
    chunks
}

struct Draft<'a> {
    sentence: &'a Sentence,
    heads: &'a [usize],
    relations: &'a [&'a str],
    /// The words whose relation and parent are spelt out.
    is_explicit: Vec<bool>,
    indices: Vec<Option<String>>,
}

impl Draft<'_> {
    /// Units that the rules resolve to the sentence's tree, if this layout has any.
    fn settle(&mut self, layout: &Layout) -> Option<Vec<Unit>> {
        for _ in 0..MAX_ROUNDS {
            self.name_parents();
            let units = self.units(0..self.heads.len(), &mut &layout[..])?;
            let units: Vec<Unit> = units.into_iter().map(|(unit, head)| self.marked(unit, head, false)).collect();
            let resolution = Resolution::of(&units);
            let is_wrong = |&word: &usize| {
                let read = &resolution.words[word];
                read.head != Some(self.heads[word]) || read.label() != self.relations[word]
            };
            let wrong: Vec<usize> = (0..self.heads.len()).filter(is_wrong).collect();
            if wrong.is_empty() && resolution.fault.is_none() {
                return (!units[..units.len() - 1].iter().any(Unit::is_danda)).then_some(units);
            }
            // Without its root, a sentence has no default that could be right.
            let root = wrong.iter().find(|&&word| self.heads[word] == 0 && !self.is_explicit[word]);
            root.map_or(&wrong[..], std::slice::from_ref).iter().for_each(|&word| self.is_explicit[word] = true);
        }
        None
    }

    fn name_parents(&mut self) {
        let mut is_parent = vec![false; self.heads.len() + 1];
        self.heads.iter().zip(&self.is_explicit).for_each(|(&head, &is_explicit)| is_parent[head] |= is_explicit);
        let mut names = ('i'..='z').map(String::from).chain((1..).map(|number| format!("i{number}")));
        self.indices = is_parent[1..].iter().map(|&is_parent| is_parent.then(|| names.next())?).collect();
    }

    /// The units of some words with their heads, without their own marks. It uses up the brackets among them.
    fn units(&self, words: Range<usize>, layout: &mut &[(Range<usize>, Bracket)]) -> Option<Vec<(Unit, usize)>> {
        let (mut units, mut word) = (Vec::new(), words.start);
        while word < words.end {
            let Some(((inner, bracket), rest)) = layout.split_first().filter(|((inner, _), _)| inner.start == word)
            else {
                let text = Some(&self.sentence.words()[word][..]).filter(|text| !text.is_empty()).unwrap_or(BLANK);
                units.push((Unit::new(Body::Word(text.into())), word));
                word += 1;
                continue;
            };
            *layout = rest;
            let members = self.units(inner.clone(), layout)?;
            let leaves = |&head: &usize| !(inner.start + 1..=inner.end).contains(&self.heads[head]);
            let mut heads = members.iter().map(|(_, head)| *head);
            let head = if *bracket == Bracket::Chunk { heads.next_back() } else { heads.rfind(leaves) }?;
            let members = members.into_iter().map(|(unit, member)| match *bracket {
                _ if member != head => self.marked(unit, member, *bracket == Bracket::Chunk),
                Bracket::Chunk => unit,
                Bracket::Clause => self.marked_as_head(unit, head),
            });
            units.push((Unit::new(Body::Group(*bracket, members.collect())), head));
            word = inner.end;
        }
        (word == words.end).then_some(units)
    }

    /// The node tag, unless it is a relation, which stands in for a missing tag in brackets.
    fn node(&self, word: usize) -> Option<&str> {
        let is_relation = |tag: &str| {
            let is_own = tag == self.relations[word] && (tag == MODIFIER || tag == PUNCTUATION);
            is_own || labels::is_genitive(tag) || labels::is_karaka(tag) && tag.contains(char::is_numeric)
        };
        self.sentence.part_of_speech(word).filter(|tag| !is_relation(tag))
    }

    /// The head of a clause has its node tag and index within the braces, and there too the relation of a root.
    fn marked_as_head(&self, mut unit: Unit, word: usize) -> Unit {
        if !matches!(unit.body, Body::Group(Bracket::Clause, _)) {
            unit.set(Mark::Node, self.node(word));
            unit.set(Mark::Index, self.indices[word].as_deref());
            if self.is_marked_within(word) {
                self.set_relation(&mut unit, word, false);
            }
        }
        unit
    }

    fn is_marked_within(&self, word: usize) -> bool {
        self.heads[word] == 0 || self.node(word).is_none() && self.relation(word) == labels::VERB
    }

    fn marked(&self, unit: Unit, word: usize, is_in_chunk: bool) -> Unit {
        let is_clause = matches!(unit.body, Body::Group(Bracket::Clause, _));
        let mut unit = self.marked_as_head(unit, word);
        if !(is_clause && self.is_marked_within(word)) {
            self.set_relation(&mut unit, word, is_in_chunk);
        }
        unit
    }

    fn relation(&self, word: usize) -> &str {
        let relation = self.relations[word];
        labels::connected_label(relation).filter(|_| !self.is_explicit[word]).unwrap_or(relation)
    }

    fn set_relation(&self, unit: &mut Unit, word: usize, is_in_chunk: bool) {
        let (relation, node, is_explicit) = (self.relation(word), self.node(word), self.is_explicit[word]);
        let is_stop = labels::is_punctuation(&self.sentence.words()[word]);
        let implied = node.or(if is_in_chunk { Some(MODIFIER) } else { is_stop.then_some(PUNCTUATION) });
        // An index can follow only a tag.
        let needs_tag = is_explicit || node.is_none() && self.indices[word].is_some();
        unit.set(Mark::Relation, (needs_tag || implied != Some(relation)).then_some(relation));
        let parent = self.heads[word].checked_sub(1).map_or(Some(ROOT_INDEX), |head| self.indices[head].as_deref());
        unit.set(Mark::Parent, parent.filter(|_| is_explicit));
    }
}

pub(crate) fn write(sentence: &Sentence, out: &mut String) -> Result<(), Problem> {
    if sentence.len() > MAX_WORDS {
        return Err(Problem::TooLong(MAX_WORDS));
    }
    let (heads, relations) = (&sentence.tree_heads()?, &sentence.relations());
    let draft = |is_explicit| Draft {
        sentence,
        heads,
        relations,
        is_explicit: vec![is_explicit; heads.len()],
        indices: Vec::new(),
    };
    let (layout, whole) = (layout(sentence, heads), vec![(0..heads.len(), Bracket::Clause)]);
    let mut flat = whole.clone();
    flat.extend(
        chunks(sentence, heads).into_iter().filter(|chunk| chunk.len() > 1).map(|chunk| (chunk, Bracket::Chunk)),
    );
    let units =
        draft(false).settle(&layout).or_else(|| draft(false).settle(&flat)).or_else(|| draft(true).settle(&whole));
    let units =
        units.ok_or(Problem::Unwritable { format: Format::Anncorra, cause: "it would be read as another tree" })?;
    let line = units.iter().map(Unit::to_string).collect::<Vec<_>>().join(" ");
    sentence.comments.iter().filter(|line| line.starts_with('#')).for_each(|line| out.extend([line, "\n"]));
    // The space keeps a hashtag from starting a comment.
    out.extend([if line.starts_with('#') { " " } else { "" }, &line, "\n"]);
    Ok(())
}
