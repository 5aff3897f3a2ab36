//! A place in a grammar's text, and the pieces that all notations share.

use std::borrow::Cow;

use crate::grammar::rules::{Fault, Spot};
use crate::grammar::{Problem, limits};

pub(super) type Read<T> = Result<T, Fault>;

/// What decoding puts in place of bytes that are not UTF-8.
pub(super) const UNDECODED: char = char::REPLACEMENT_CHARACTER;

/// Anything outside ASCII counts, since the marks of many scripts are not letters.
pub(in crate::grammar) fn is_name_character(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '_';
    }
    !(character.is_whitespace() || character.is_control() || "→‘’“”\u{FFFD}".contains(character))
}

pub(super) fn within(limit: usize, what: &'static str, amount: usize, spot: Spot) -> Read<()> {
    if amount > limit { Err(Fault(spot, Problem::TooLarge { limit, what })) } else { Ok(()) }
}

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    source: u32,
    /// How many names have been copied for alternatives.
    copied: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, source: usize) -> Self {
        Self { text, at: 0, source: source as u32, copied: 0 }
    }

    pub fn spot(&self) -> Spot {
        Spot { source: self.source, offset: self.at as u32 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        self.at += bytes;
        &self.text[self.at - bytes..self.at]
    }

    pub fn take_while(&mut self, is_taken: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|character| !is_taken(character)).unwrap_or(self.rest().len()))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text);
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    pub fn skip_line(&mut self) {
        self.take_while(|character| character != '\n');
    }

    /// Skips white space within a line, which a backslash carries on.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|character| character != '\n' && character.is_whitespace());
            let mut ahead = *self;
            if !ahead.eat("\\") {
                return;
            }
            ahead.take_while(|character| character == ' ' || character == '\t');
            if !ahead.eat("\n") {
                return;
            }
            *self = ahead;
        }
    }

    /// Whether only a `#` comment is left on the line.
    pub fn is_at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some('\n' | '#'))
    }

    pub fn fault(&self, problem: Problem) -> Fault {
        Fault(self.spot(), problem)
    }

    pub fn check_nesting(&self, depth: usize) -> Read<()> {
        within(limits::NESTING, "levels of nesting", depth, self.spot())
    }

    /// Counts the names that are about to be copied.
    pub fn check_copies(&mut self, names: usize) -> Read<()> {
        self.copied += names;
        within(limits::NAMES, "names in a file's alternatives", self.copied, self.spot())
    }

    pub fn expected(&self, expected: &'static str) -> Fault {
        let name = self.clone().take_while(is_name_character);
        let found = match self.peek() {
            Some(UNDECODED) => return self.fault(Problem::Encoding),
            None => "the end of the file".into(),
            Some('\n') => "the end of the line".into(),
            Some(character) if character.is_control() => format!("`{}`", character.escape_default()),
            Some(character) if name.is_empty() => format!("`{character}`"),
            Some(_) => format!("`{}`", &name[..name.floor_char_boundary(40)]),
        };
        self.fault(Problem::Expected { expected, found })
    }

    /// The text in straight or curly quotes, if one opens here. With `has_escapes`, as Prolog reads it.
    pub fn quoted(&mut self, has_escapes: bool) -> Read<Option<Cow<'a, str>>> {
        let (open, close) = match self.peek() {
            Some(quote @ ('\'' | '"' | '’' | '”')) => (quote, quote),
            Some('‘') => ('‘', '’'),
            Some('“') => ('“', '”'),
            _ => return Ok(None),
        };
        let opening = self.spot();
        self.take(open.len_utf8());
        let mut text = Cow::Borrowed("");
        loop {
            text += self.take_while(|c| c != close && c != '\n' && c != UNDECODED && !(has_escapes && c == '\\'));
            let mut ahead = self.rest().chars();
            let (character, bytes) = match (ahead.next(), ahead.next()) {
                (Some(UNDECODED), _) => return Err(self.fault(Problem::Encoding)),
                (None | Some('\n'), _) | (Some('\\'), None | Some('\n')) => {
                    return Err(Fault(opening, Problem::Unclosed("quote")));
                }
                (Some('\\'), Some('n')) => ('\n', 2),
                (Some('\\'), Some('t')) => ('\t', 2),
                (Some('\\'), Some(escaped)) => (escaped, 1 + escaped.len_utf8()),
                (_, Some(next)) if has_escapes && next == close => (close, 2 * close.len_utf8()),
                (Some('’'), Some(next)) if next.is_alphabetic() => ('’', close.len_utf8()),
                _ => {
                    self.take(close.len_utf8());
                    return Ok(Some(text));
                }
            };
            text.to_mut().push(character);
            self.take(bytes);
        }
    }

    /// The probability written between `before` and `after`, if a number stands so.
    pub fn probability(&mut self, before: &str, after: &str) -> Read<Option<f64>> {
        let mut ahead = *self;
        if !ahead.eat(before) {
            return Ok(None);
        }
        ahead.skip_blanks();
        let spot = ahead.spot();
        let number = ahead.take_while(|character| character.is_ascii_digit() || ".,eE+-".contains(character));
        ahead.skip_blanks();
        if !(number.trim_start_matches(['-', '.']).starts_with(|c: char| c.is_ascii_digit()) && ahead.eat(after)) {
            return Ok(None);
        }
        *self = ahead;
        let probability = number.parse().ok().filter(|probability| (0.0..=1.0).contains(probability));
        probability.map(Some).ok_or_else(|| Fault(spot, Problem::Probability(number.into())))
    }
}
