//! An edit in terms of tokens, and the few kinds of thing that edits do.

use std::ops::Range;

use compact_str::CompactString;
use sentval_text::TokenKind;

use crate::language::Form;
use crate::lexicon::Lexicon;
use crate::reading::{Case, Reading, Word, phrase};

/// What an edit does. All but `Put` can be done to any word that suits them, with nothing more said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// Puts certain words in, in place of others or of nothing, or takes words out.
    Put,
    /// Mends a non-word.
    Respell,
    /// Takes a real word for one that looks or sounds like it.
    Confuse,
    Capitalize,
    Lowercase,
    /// Adds or removes the space between a token and a mark.
    Respace,
    Join,
    Split,
    Hyphenate,
    /// Adds, moves or removes an apostrophe.
    Apostrophe,
    /// Changes the order of two or three words.
    Reorder,
    /// Removes the second of two equal words.
    Undouble,
    Inflect(Form),
}

impl Action {
    const PLAIN: [Self; 12] = {
        use Action::*;
        [Put, Respell, Confuse, Capitalize, Lowercase, Respace, Join, Split, Hyphenate, Apostrophe, Reorder, Undouble]
    };
    pub const COUNT: usize = Self::PLAIN.len() + Form::ALL.len();

    /// Its number in model files.
    pub fn code(self) -> usize {
        match self {
            Self::Inflect(form) => Self::PLAIN.len() + form as usize,
            plain => Self::PLAIN.iter().position(|&action| action == plain).expect("all are listed"),
        }
    }

    pub fn from_code(code: usize) -> Self {
        let inflection = || Form::ALL.get(code - Self::PLAIN.len()).map(|&form| Self::Inflect(form));
        Self::PLAIN.get(code).copied().or_else(inflection).unwrap_or(Self::Put)
    }

    pub fn changes_only_case(self) -> bool {
        matches!(self, Self::Capitalize | Self::Lowercase)
    }
}

/// Some tokens and what is to stand in their place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The tokens; an empty range is the gap before its start.
    pub span: Range<usize>,
    /// The new text in normal form and lower case; capitals come when it is written out.
    pub fix: CompactString,
    pub action: Action,
}

impl Change {
    /// The change that puts `fix`, read as `new`, in place of `span`. Its action is worked out from the two.
    pub fn new(lexicon: &Lexicon, reading: &Reading<'_>, span: Range<usize>, new: &[Word]) -> Self {
        let old = &reading.words[span.clone()];
        let doubled = || reading.before(span.start).is_some_and(|before| before.key == old[0].key);
        let action = match (old, new) {
            ([_], []) if doubled() => Action::Undouble,
            ([], _) | (_, []) => Action::Put,
            _ => replacement(lexicon, old, new),
        };
        Self { span, fix: phrase(new), action }
    }

    /// The changes that turn `reading` into the words `new`, given that they differ in one place.
    pub fn between(lexicon: &Lexicon, reading: &Reading<'_>, new: &[Word]) -> Vec<Self> {
        let old = &reading.words;
        let same = |(a, b): &(&Word, &Word)| a.key == b.key;
        let start = old.iter().zip(new).take_while(same).count();
        if start == old.len() && start == new.len() {
            return (0..start).filter_map(|at| Self::of_form(old, new, at)).collect();
        }
        let kept = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
        let (span, new) = (start..old.len() - kept, &new[start..new.len() - kept]);
        let hyphen_only = |words: &[Word]| matches!(words, [word] if word.key == "-" && !word.spaced);
        if span.is_empty() && hyphen_only(new) && (1..old.len()).contains(&start) {
            let fix = [&old[start - 1].key, "-", &old[start].key].into_iter().collect();
            return vec![Self { span: start - 1..start + 1, fix, action: Action::Hyphenate }];
        }
        vec![Self::new(lexicon, reading, span, new)]
    }

    /// The change of case or spacing at one of the tokens of two sentences that are otherwise equal.
    fn of_form(old: &[Word], new: &[Word], at: usize) -> Option<Self> {
        if old[at].spaced != new[at].spaced && at > 0 {
            return Some(Self { span: at - 1..at + 1, fix: phrase(&new[at - 1..=at]), action: Action::Respace });
        }
        let action = if new[at].case == Case::Lower { Action::Lowercase } else { Action::Capitalize };
        (old[at].case != new[at].case).then(|| Self { span: at..at + 1, fix: old[at].key.clone(), action })
    }

    /// Whether both touch the same token or gap, so that at most one can be made.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.span.start < other.span.end && other.span.start < self.span.end || self.span == other.span
    }

    /// How many tokens lie between the two.
    pub fn distance(&self, other: &Self) -> usize {
        self.span.start.saturating_sub(other.span.end).max(other.span.start.saturating_sub(self.span.end))
    }
}

/// The action that replaces some words by others.
fn replacement(lexicon: &Lexicon, old: &[Word], new: &[Word]) -> Action {
    let letters = |words: &[Word], without: char| -> CompactString {
        words.iter().flat_map(|word| word.key.chars()).filter(|&letter| letter != without).collect()
    };
    let same_without = |mark: char| letters(old, mark) == letters(new, mark);
    let has_all = |some: &[Word], others: &[Word]| some.iter().all(|a| others.iter().any(|b| a.key == b.key));
    match (old, new) {
        _ if same_without(' ') && old.len() == new.len() => Action::Respace,
        (_, [_]) if old.len() > 1 && same_without('-') => Action::Join,
        (_, [_, hyphen, _]) if hyphen.key == "-" && same_without('-') => Action::Hyphenate,
        ([_], [_, _]) if same_without(' ') => Action::Split,
        _ if same_without('\'') => Action::Apostrophe,
        _ if old.len() == new.len() && old.len() <= 3 && has_all(old, new) && has_all(new, old) => Action::Reorder,
        ([old], [new]) if new.kind == TokenKind::Word => {
            let linked = old.id.zip(new.id);
            let form = linked.and_then(|(old, new)| lexicon.other_forms(old).find(|&(id, _)| id == new));
            let confused = |(old, new)| lexicon.confusions.get(u64::from(old)).any(|id| id == new);
            match form {
                Some((_, form)) => Action::Inflect(form),
                None if old.is_doubtful() => Action::Respell,
                None if linked.is_some_and(confused) => Action::Confuse,
                None => Action::Put,
            }
        }
        _ => Action::Put,
    }
}
