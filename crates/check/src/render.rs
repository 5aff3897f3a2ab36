//! Writes a change out as text, with the capitals and spaces that make it read right.

use std::ops::Range;

use sentval_text::tokenize;

use crate::change::{Action, Change};
use crate::lexicon::{Lexicon, flag};
use crate::reading::{Case, Reading, Word, ends_sentence, leans_left};

/// Bytes of a text and what is to stand in their place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The bytes to replace.
    pub span: Range<usize>,
    /// The new text.
    pub fix: String,
}

/// The edit that makes `change`. Its span is never empty: an insertion takes in the word that it leans on.
pub fn render(lexicon: &Lexicon, reading: &Reading<'_>, change: &Change) -> Edit {
    let Range { start, end } = change.span;
    let (words, tokens) = (&reading.words, &reading.sentence.tokens);
    let replace = |span: Range<usize>, fix: String| Edit { span: reading.bytes(span), fix };
    let fix = shown(lexicon, reading, change);
    // In "one ,two" the space that is missing after the mark is the one before it.
    let is_loose_mark = || start > 0 && words[start].spaced && leans_left(&words[start].key);
    if change.action == Action::Respace && !words[end - 1].spaced && is_loose_mark() {
        return Edit { span: tokens[start - 1].end..tokens[end - 1].end, fix };
    }
    if change.action.changes_only_case() || change.action == Action::Respace {
        return replace(start..end, fix);
    }
    let had_capital = has_opening_capital(reading, start);
    let leans_left = start > 0 && (leans_left(&fix) || fix.starts_with(['\'', '’']));
    let next = words.get(end);
    // The next word gains or loses the capital of a sentence's start.
    let next_opens =
        if fix.is_empty() { had_capital } else { ends_sentence(fix.rsplit(' ').next().unwrap_or_default()) };
    let recased = next.filter(|_| !reading.shouts).and_then(|next| match next.case {
        Case::Lower if next_opens && !next.is_punctuation() => Some(capitalized(reading.written(end))),
        Case::Capital if !next_opens && next.opens && is_ordinary(next) => Some(reading.written(end).to_lowercase()),
        _ => None,
    });

    let mut edit = if start == end && (leans_left || next.is_none()) {
        replace(start - 1..end, [reading.written(start - 1), if leans_left { "" } else { " " }, &fix].concat())
    } else if start == end {
        let written = recased.as_deref().unwrap_or(reading.written(end));
        let spaced_before = if words[end].spaced || !words[end].is_punctuation() { "" } else { " " };
        let spaced_after = if spaced_before.is_empty() { " " } else { "" };
        return replace(end..end + 1, [spaced_before, &fix, spaced_after, written].concat());
    } else {
        replace(start..end, fix)
    };
    if start < end {
        let (spaced_before, spaced_after) = (words[start].spaced, next.is_some_and(|next| next.spaced));
        let is_text = |word: Option<&Word>| word.is_some_and(|word| !word.is_punctuation());
        if edit.fix.is_empty() && spaced_before && spaced_after {
            edit.span.end = tokens[end].start;
        } else if spaced_before && start > 0 && (leans_left || edit.fix.is_empty() && !is_text(next)) {
            edit.span.start = tokens[start - 1].end;
        } else if !spaced_before && !leans_left && words[start].is_punctuation() {
            let joins_words = !spaced_after && is_text(next) && is_text(reading.before(start));
            if joins_words || edit.fix.starts_with(char::is_alphanumeric) {
                edit.fix.insert(0, ' ');
            }
        }
    }
    if let Some(recased) = recased {
        edit.fix += &reading.sentence.text[edit.span.end..tokens[end].start];
        edit.fix += &recased;
        edit.span.end = tokens[end].end;
    }
    edit
}

/// The fix alone, with its capitals.
pub fn shown(lexicon: &Lexicon, reading: &Reading<'_>, change: &Change) -> String {
    let start = change.span.start;
    match change.action {
        Action::Capitalize if reading.words[start].entry.has(flag::ACRONYM) => reading.written(start).to_uppercase(),
        Action::Capitalize => capitalized(reading.written(start)),
        Action::Lowercase => reading.written(start).to_lowercase(),
        Action::Respace if change.span.len() == 2 => {
            let space = if reading.words[start + 1].spaced { "" } else { " " };
            // In "one ,two" the space is only on the wrong side.
            let is_glued = |next: &Word| !next.spaced && !next.is_punctuation();
            let moved = space.is_empty()
                && reading.words[start + 1].is_punctuation()
                && reading.words.get(start + 2).is_some_and(is_glued);
            [reading.written(start), space, reading.written(start + 1), if moved { " " } else { "" }].concat()
        }
        _ if reading.shouts => cased(lexicon, reading, change).to_uppercase(),
        _ if has_opening_capital(reading, start) => capitalized(&cased(lexicon, reading, change)),
        _ => cased(lexicon, reading, change),
    }
}

fn has_opening_capital(reading: &Reading<'_>, at: usize) -> bool {
    reading.words.get(at).is_some_and(|word| word.opens && word.case != Case::Lower)
}

/// Whether a word has a capital only at the start of a sentence.
fn is_ordinary(word: &Word) -> bool {
    word.entry.has(flag::WORD) && !word.entry.is_proper()
}

/// The fix as it would stand inside a sentence. Words that it keeps stay as they were written.
fn cased(lexicon: &Lexicon, reading: &Reading<'_>, change: &Change) -> String {
    let replaced = reading.words.get(change.span.clone()).and_then(<[Word]>::first);
    let curly = reading.sentence.text.contains(['’', '“']);
    let (mut fix, mut done) = (String::new(), 0);
    for token in tokenize(&change.fix) {
        let key = token.text(&change.fix);
        let entry = lexicon.find(key).map(|id| lexicon.entry(id)).unwrap_or_default();
        let kept = change.span.clone().find(|&index| reading.words[index].key == key);
        let inherited =
            replaced.filter(|word| word.case == Case::Upper || done == 0 && !word.opens && !word.entry.is_proper());
        let word = match (kept, inherited.map(|word| word.case)) {
            (Some(index), _) if !(reading.words[index].opens && is_ordinary(&reading.words[index])) => {
                reading.written(index).into()
            }
            (_, Some(Case::Upper)) => key.to_uppercase(),
            _ if entry.has(flag::ACRONYM) && entry.is_proper() => key.to_uppercase(),
            (None, Some(Case::Capital)) => capitalized(key),
            _ if entry.is_proper() => capitalized(key),
            _ => key.into(),
        };
        fix += &change.fix[done..token.start];
        fix += &if curly { word.replace('\'', "’") } else { word };
        done = token.end;
    }
    fix
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
