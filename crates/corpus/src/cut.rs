//! Cutting raw text into sequences of tokens.

use std::ops::Range;

use sentval_text::{Format, Passage, treebank_tokens};
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Sentence, Source, column};

/// Every token of a document carries this much of the first on its line.
const FIRST_WORD_BYTES: usize = 100;

/// What a sequence is, and what a token is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cut {
    /// Sentences, in the tokens of treebanks: `do|n't`.
    #[default]
    Sentences,
    /// Each line, at its white space.
    Words,
    /// Each line, into letters.
    Letters,
    /// The whole text, at Unicode's word boundaries, with its layout in the columns `gap` and `line`.
    Document,
}

impl Cut {
    /// The sequences of `text`, each with its [`Source`] and its line.
    pub fn apply(self, text: &str) -> Vec<Sentence> {
        let sequences = match self {
            Self::Sentences => sentence_tokens(text),
            Self::Words => text.lines().map(|line| spans_in(text, line.split_whitespace())).collect(),
            Self::Letters => text.lines().map(|line| spans_in(text, line.graphemes(true))).collect(),
            Self::Document => vec![document_tokens(text)],
        };
        let (mut line, mut counted) = (1, 0);
        let sentences = sequences.into_iter().filter(|tokens| !tokens.is_empty()).map(|tokens| {
            line += text[counted..tokens[0].start].matches('\n').count();
            counted = tokens[0].start;
            let mut sentence = Sentence::new(tokens.iter().map(|token| &text[token.clone()]));
            let mut whole = counted..tokens[tokens.len() - 1].end;
            if self == Self::Document {
                add_layout(&mut sentence, text, &tokens);
                whole = 0..text.len();
            }
            let tokens = tokens.iter().map(|token| token.start - whole.start..token.end - whole.start).collect();
            sentence.source = Some(Source { offset: whole.start, text: text[whole].into(), tokens });
            sentence.line = line;
            sentence
        });
        sentences.collect()
    }
}

/// Where these pieces of `text` are, without white space.
fn spans_in<'a>(text: &str, pieces: impl Iterator<Item = &'a str>) -> Vec<Range<usize>> {
    let span = |piece: &str| {
        let start = piece.as_ptr().addr() - text.as_ptr().addr();
        start..start + piece.len()
    };
    pieces.map(str::trim).filter(|piece| !piece.is_empty()).map(span).collect()
}

/// Unicode's words, except that `3:30` and `p.m.` stay whole.
fn document_tokens(text: &str) -> Vec<Range<usize>> {
    let is_digit = |character: char| character.is_ascii_digit();
    let mut tokens: Vec<Range<usize>> = Vec::new();
    for piece in spans_in(text, text.split_word_bounds().flat_map(number_and_rest)) {
        let continues = |last: &Range<usize>| {
            let (before, rest) = (&text[last.clone()], &text[piece.start..]);
            let is_time = match rest.strip_prefix(':') {
                Some(after) => before.ends_with(is_digit) && after.starts_with(is_digit),
                None => before.strip_suffix(':').is_some_and(|hours| hours.ends_with(is_digit)),
            };
            let ends_in_initial = matches!(before.as_bytes(), [.., b'.', letter] if letter.is_ascii_alphabetic());
            last.end == piece.start && (is_time || ends_in_initial && rest.starts_with('.'))
        };
        match tokens.last_mut() {
            Some(last) if continues(last) => last.end = piece.end,
            _ => tokens.push(piece),
        }
    }
    tokens
}

/// Parts a number from its unit: `7|pm`.
fn number_and_rest(word: &str) -> [&str; 2] {
    let letters = word.find(char::is_alphabetic).filter(|_| word.starts_with(char::is_numeric));
    word.split_at(letters.unwrap_or(0)).into()
}

fn sentence_tokens(text: &str) -> Vec<Vec<Range<usize>>> {
    let tokens = |sentence: &sentval_text::Sentence| {
        let tokens = treebank_tokens(&sentence.text, &sentence.tokens);
        tokens.iter().map(|token| sentence.source_span(token.span())).collect()
    };
    Passage::new(text, Format::Plain).sentences.iter().map(tokens).collect()
}

fn add_layout(sentence: &mut Sentence, text: &str, tokens: &[Range<usize>]) {
    let (mut gaps, mut first_words, mut first_word, mut end) = (Vec::new(), Vec::new(), "", 0);
    for token in tokens {
        let gap = &text[end..token.start];
        let line_ends = if end == 0 { 2 } else { gap.matches('\n').count() };
        gaps.push(match (line_ends, gap) {
            (0, "") => "none",
            (0, " ") => "space",
            (0, _) => "spaces",
            (1, _) if gap.ends_with('\n') => "line",
            (1, _) => "indent",
            _ => "blank",
        });
        if line_ends > 0 {
            first_word = &text[token.start..text.floor_char_boundary(token.end.min(token.start + FIRST_WORD_BYTES))];
        }
        first_words.push(first_word);
        end = token.end;
    }
    sentence.push(column::GAP, gaps);
    sentence.push(column::LINE, first_words);
}
