//! The steps by which the model generates a tree, and what each is conditioned on.

use sentval_tag::mix;

use super::table::Contexts;
use crate::treebank::headed::Headed;
use crate::treebank::lexicon::Token;
use crate::treebank::pcfg::Pcfg;
use crate::treebank::rules::{ON_LEFT, ON_RIGHT};

/// Stands for no label: for a head child that is the tag itself, for no sibling yet, and for the end of a side.
pub(super) const NO_LABEL: u16 = u16::MAX;

/// A head word as the model knows it: a common word under a tag, or a class of rarer ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word {
    pub tag: u16,
    /// The rule that gives it.
    pub rule: u32,
}

/// A phrase that is being generated from its head outwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Growing {
    pub label: u16,
    pub word: Word,
    pub head_child: u16,
    pub side: u16,
    /// The last child on that side.
    pub sibling: u16,
}

/// One choice. A phrase's head word is chosen before its children are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Event {
    /// The label of the child that passes the head word down.
    HeadChild(Growing),
    /// The label of the next modifier, or the end of the side.
    Modifier(Growing, u16),
    /// The head tag of a modifier that is a phrase. With no phrase to modify, that of a whole sentence.
    Tag(Option<Growing>, u16, Word),
    /// The same for the head word, given its tag.
    Word(Option<Growing>, u16, Word),
}

/// Each context adds some values to the one before it.
fn contexts(kind: u64, levels: [&[u32]; 4]) -> Contexts {
    let mut key = mix(0, kind);
    levels.map(|values| {
        key = values.iter().fold(mix(key, u64::MAX), |key, &value| mix(key, value.into()));
        key
    })
}

impl Event {
    /// Its contexts and its outcome.
    pub fn parts(&self) -> (Contexts, u32) {
        let values = |phrase: &Option<Growing>| match phrase {
            Some(Growing { label, word, head_child, side, sibling }) => {
                [(*label).into(), (*side).into(), (*head_child).into(), (*sibling).into(), word.tag.into(), word.rule]
            }
            None => [u32::MAX; 6],
        };
        match *self {
            Self::HeadChild(phrase) => {
                let [label, _, head_child, _, tag, word] = values(&Some(phrase));
                (contexts(0, [&[], &[label], &[tag], &[word]]), head_child)
            }
            Self::Modifier(phrase, modifier) => {
                let [label, side, head_child, sibling, tag, word] = values(&Some(phrase));
                (contexts(1, [&[label, side], &[head_child, sibling], &[tag], &[word]]), modifier.into())
            }
            Self::Tag(ref phrase, modifier, own) => {
                let [label, side, head_child, sibling, tag, word] = values(phrase);
                (
                    contexts(2, [&[modifier.into()], &[label, side, head_child], &[sibling, tag], &[word]]),
                    own.tag.into(),
                )
            }
            Self::Word(ref phrase, modifier, own) => {
                let [label, side, head_child, _, tag, word] = values(phrase);
                (
                    contexts(3, [&[own.tag.into(), modifier.into()], &[label, side, head_child], &[tag], &[word]]),
                    own.rule,
                )
            }
        }
    }

    /// The choice of the head word of a modifier, or of a whole piece of a sentence.
    pub fn of_word(phrase: Option<Growing>, label: u16, word: Word) -> impl Iterator<Item = Self> {
        (label != word.tag)
            .then_some(Self::Tag(phrase, label, word))
            .into_iter()
            .chain([Self::Word(phrase, label, word)])
    }
}

impl Growing {
    /// A phrase with only its head child, which has this label.
    pub fn new(label: u16, child: u16, word: Word, emit: &mut impl FnMut(Event)) -> Self {
        let head_child = if child == word.tag { NO_LABEL } else { child };
        let phrase = Self { label, word, head_child, side: ON_RIGHT, sibling: NO_LABEL };
        emit(Event::HeadChild(phrase));
        phrase
    }

    /// Ends the right side unless that has been done.
    fn turned_left(self, emit: &mut impl FnMut(Event)) -> Self {
        if self.side == ON_LEFT {
            return self;
        }
        emit(Event::Modifier(self, NO_LABEL));
        Self { side: ON_LEFT, sibling: NO_LABEL, ..self }
    }

    pub fn modified(self, side: u16, modifier: u16, word: Word, emit: &mut impl FnMut(Event)) -> Self {
        let phrase = if side == ON_LEFT { self.turned_left(emit) } else { self };
        emit(Event::Modifier(phrase, modifier));
        Event::of_word(Some(phrase), modifier, word).for_each(emit);
        Self { sibling: modifier, ..phrase }
    }

    pub fn finish(self, emit: &mut impl FnMut(Event)) {
        let phrase = self.turned_left(emit);
        emit(Event::Modifier(phrase, NO_LABEL));
    }
}

/// Generates a whole tree, and returns the log10 probability of its words within their groups. `None` if the grammar
/// lacks one of its labels.
pub(super) fn generate(pcfg: &Pcfg, root: &Headed, tokens: &[Token], emit: &mut impl FnMut(Event)) -> Option<f64> {
    let (mut log10, mut tokens) = (0.0, tokens.iter());
    let mut next_word = |tag| {
        let edge = pcfg.rules.edge_of(tokens.next()?.reading(tag)?);
        log10 += f64::from(edge.weight).log10();
        Some(Word { tag, rule: edge.rule })
    };
    let (label, word) = generate_below(pcfg, root, &mut next_word, emit)?;
    Event::of_word(None, label, word).for_each(emit);
    Some(log10)
}

fn generate_below(
    pcfg: &Pcfg,
    node: &Headed,
    next_word: &mut impl FnMut(u16) -> Option<Word>,
    emit: &mut impl FnMut(Event),
) -> Option<(u16, Word)> {
    if node.is_tag() {
        let tag = pcfg.symbols.tag_number(&node.label)?;
        return Some((tag, next_word(tag)?));
    }
    let children: Vec<(u16, Word)> =
        node.children.iter().map(|child| generate_below(pcfg, child, next_word, emit)).collect::<Option<_>>()?;
    let (label, (child, word)) = (pcfg.symbols.phrase_number(&node.label)?, children[node.head]);
    let mut phrase = Growing::new(label, child, word, emit);
    for (side, child) in node.outwards() {
        phrase = phrase.modified(side, children[child].0, children[child].1, emit);
    }
    phrase.finish(emit);
    Some((label, word))
}
