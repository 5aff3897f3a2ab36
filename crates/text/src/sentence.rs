//! Sentences, and where one ends.

use std::ops::Range;

use crate::abbreviations::{Listed, abbreviation, opens_sentence};
use crate::normal::is_quote;
use crate::paragraph::{Paragraph, Piece};
use crate::{Block, Role, Token, TokenKind, tokenize};

/// Running text with no sentence end is cut after this many tokens.
pub const MAX_SENTENCE_TOKENS: usize = 1000;

/// A sentence of prose, with its tokens and its place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    /// The prose, on one line and without markup.
    pub text: String,
    /// Its tokens, as offsets into `text`.
    pub tokens: Vec<Token>,
    /// The part that it plays in its document.
    pub role: Role,
    /// The index of its paragraph in its passage.
    pub paragraph: usize,
    /// What that paragraph is.
    pub block: Block,
    pub(crate) pieces: Vec<Piece>,
}

impl Sentence {
    /// Takes all of `text` as one sentence.
    pub fn new(text: impl Into<String>) -> Self {
        Self::at(text.into(), 0)
    }

    /// The same for a text that starts `offset` bytes into its source.
    pub(crate) fn at(text: String, offset: usize) -> Self {
        let pieces =
            vec![Piece { prose: 0..text.len(), source: offset..offset + text.len(), aligned: true, locked: false }];
        Self { tokens: tokenize(&text), text, role: Role::Body, paragraph: 0, block: Block::Text, pieces }
    }

    /// The text of each token.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.tokens.iter().map(|token| token.text(&self.text))
    }

    /// The bytes of the source that `span` of the text came from.
    pub fn source_span(&self, span: Range<usize>) -> Range<usize> {
        let reaching = |end: usize| {
            let index = self.pieces.partition_point(|piece| piece.prose.end < end);
            &self.pieces[index.min(self.pieces.len() - 1)]
        };
        let end = reaching(span.end).source_end(span.end);
        if span.is_empty() { end..end } else { reaching(span.start + 1).source_start(span.start)..end }
    }
}

/// The sentences of one paragraph of prose, which is also their source.
pub fn sentences(paragraph: &str) -> Vec<Sentence> {
    let mut whole = Paragraph::default();
    whole.push(paragraph, 0..paragraph.len());
    split(0, &whole)
}

pub(crate) fn split(index: usize, paragraph: &Paragraph) -> Vec<Sentence> {
    let tokens = tokenize(&paragraph.text);
    let mut sentences = Vec::new();
    let (mut rest, mut role) = (&tokens[..], paragraph.role);
    while !rest.is_empty() {
        let window = &rest[..rest.len().min(MAX_SENTENCE_TOKENS)];
        let length = (0..window.len()).find_map(|at| ends_at(&paragraph.text, window, at)).unwrap_or(window.len());
        let (own, later) = rest.split_at(length);
        let span = own[0].start..own[length - 1].end;
        let shift = |token: &Token| Token { start: token.start - span.start, end: token.end - span.start, ..*token };
        sentences.push(Sentence {
            text: paragraph.text[span.clone()].into(),
            tokens: own.iter().map(shift).collect(),
            role,
            paragraph: index,
            block: paragraph.block,
            pieces: paragraph.pieces_within(span.clone()),
        });
        rest = later;
        role = if length == MAX_SENTENCE_TOKENS { Role::Fragment } else { paragraph.role };
    }
    sentences
}

/// The length in tokens of the sentence that starts `tokens`, if the token `at` ends it.
fn ends_at(text: &str, tokens: &[Token], at: usize) -> Option<usize> {
    let follows_devanagari = || text[..tokens[at].start].trim_end().ends_with(|c| matches!(c, '\u{900}'..='\u{963}'));
    let mark = match tokens[at].text(text) {
        // Keyboards without a danda have a bar.
        "|" if follows_devanagari() => "।",
        mark => mark,
    };
    if !mark.ends_with(['.', '!', '?', '…', '।', '॥', '。', '！', '？']) || tokens[at].kind == TokenKind::Opaque
    {
        return None;
    }
    let touches = |index: usize| tokens[index - 1].end == tokens[index].start;
    let closes = |c: char| is_quote(c) || matches!(c, ')' | ']' | '*');
    let length = (at + 1..tokens.len()).find(|&next| !touches(next) || !tokens[next].text(text).starts_with(closes))?;
    if touches(length) && !mark.ends_with(['।', '॥', '。', '！', '？']) {
        return None;
    }
    let opens = |c: char| is_quote(c) || matches!(c, '(' | '[' | '*' | '¿' | '¡');
    let next = tokens[length..].iter().take(4).find(|token| !token.text(text).starts_with(opens))?;
    let word = next.text(text);
    let (lower_case, enclosed) = (word.starts_with(char::is_lowercase), length > at + 1);
    let ends = match mark {
        _ if word.starts_with([',', ';', ':', '.', ')', '!', '?']) => false,
        _ if tokens[at].kind == TokenKind::Word => match abbreviation(&mark[..mark.len() - 1]) {
            Some(Listed::OftenLast) => next.kind == TokenKind::Word && word.starts_with(char::is_uppercase),
            class => class == Some(Listed::MayBeLast) && opens_sentence(word),
        },
        // A number that opens a sentence labels it.
        "." if at == 1 && tokens[0].kind == TokenKind::Number => false,
        // Before a small letter, a short word may be an abbreviation that is not listed.
        "." if lower_case && next.kind == TokenKind::Word => {
            !enclosed && at > 0 && tokens[at - 1].text(text).chars().filter(|c| c.is_alphanumeric()).count() > 3
        }
        "." => true,
        _ if mark.ends_with(['.', '…']) => word.starts_with(char::is_uppercase),
        _ => !lower_case,
    };
    ends.then_some(length)
}
