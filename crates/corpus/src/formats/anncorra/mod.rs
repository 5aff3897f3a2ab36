//! AnnCorra's linear notation: `{ [dasa miniTa_meM]/k7.1 [harA-bharA bAga]/k1 naShTa_ho_gayA::v }`.

mod rules;
pub(crate) mod syntax;
mod write;

use std::collections::VecDeque;

pub(crate) use write::{chunks, layout, write};

use self::rules::Resolution;
use self::syntax::{Body, Bracket, Mark, Symbol, Unit, symbols};
use super::{Parse, chunked};
use crate::lines::Lines;
use crate::{BLANK, Error, Problem, Sentence, column};

/// The rules take time that is quadratic in a sentence's words.
pub(crate) const MAX_WORDS: usize = 2000;

#[derive(Default)]
pub(crate) struct Parser {
    /// The sentences of a line that has several, and their line.
    ready: VecDeque<(Vec<Unit>, usize)>,
    comments: Vec<String>,
}

/// Whether some lines have marks on many words, and marks or brackets that `word/TAG` does not have.
pub(crate) fn is_notation<'a>(rows: impl Iterator<Item = &'a str>, may_be_text: bool) -> bool {
    let (mut words, mut marks, mut own_signs, mut has_more_than_nodes) = (0, 0, 0, false);
    let mut count = 0;
    for row in rows {
        let all: Vec<_> = symbols(row).collect();
        let is_mark =
            |symbol: &Symbol| matches!(symbol, Symbol::Mark(Mark::Relation | Mark::Node, tag) if !tag.is_empty());
        let is_own = |pair: &[(Symbol, std::ops::Range<usize>)]| match (&pair[0].0, &pair[1].0) {
            (Symbol::Word(_) | Symbol::Close(_) | Symbol::Mark(..), Symbol::Mark(Mark::Node, tag)) => {
                !tag.is_empty() && pair[0].1.end == pair[1].1.start
            }
            (Symbol::Open(_), Symbol::Word(_) | Symbol::Open(_)) => true,
            _ => false,
        };
        words += all.iter().filter(|(symbol, _)| matches!(symbol, Symbol::Word(_))).count();
        marks += all.iter().filter(|(symbol, _)| is_mark(symbol)).count();
        own_signs += usize::from(all.windows(2).any(is_own));
        has_more_than_nodes |= row.contains(['/', '{']);
        count += 1;
    }
    count > 0 && 4 * marks >= words.max(1) && 2 * own_signs >= count && (has_more_than_nodes || !may_be_text)
}

/// Tells which lines go on with a sentence, so that a missing bracket does not swallow the sentences after it.
#[derive(Default)]
pub(crate) struct OpenBrackets(Vec<Bracket>);

impl OpenBrackets {
    pub fn add(&mut self, line: &str) {
        for (symbol, _) in symbols(line) {
            match symbol {
                Symbol::Open(bracket) => self.0.push(bracket),
                Symbol::Close(Bracket::Chunk) => _ = self.0.pop_if(|open| *open == Bracket::Chunk),
                Symbol::Close(Bracket::Clause) => while self.0.pop() == Some(Bracket::Chunk) {},
                _ => {}
            }
        }
    }

    pub fn continue_in(&self, line: &str) -> bool {
        let first_bracket = || line.chars().find_map(Bracket::of);
        !self.0.is_empty()
            && !line.trim().is_empty()
            && !line.starts_with(['{', '#'])
            && (self.0[0] == Bracket::Clause
                || line.starts_with([' ', '\t'])
                || first_bracket() == Some((Bracket::Chunk, false)))
    }
}

impl Parser {
    /// Reads a line and those that go on with it; false at the end.
    fn read(&mut self, lines: &mut Lines) -> Result<bool, Error> {
        if !lines.advance()? {
            return Ok(false);
        } else if lines.line().starts_with('#') {
            self.comments.push(lines.line().into());
            return Ok(true);
        }
        let (first_line, mut text, mut open) = (lines.number(), lines.line().to_owned(), OpenBrackets::default());
        open.add(&text);
        while !open.0.is_empty() && lines.advance()? {
            if !open.continue_in(lines.line()) {
                lines.repeat();
                break;
            }
            open.add(lines.line());
            text.extend(["\n", lines.line()]);
        }
        let units = syntax::parse(&text)
            .map_err(|(at, problem)| lines.error_at(first_line + text[..at].matches('\n').count(), problem))?;
        self.ready.extend(units.split_inclusive(Unit::is_danda).map(|units| (units.to_vec(), first_line)));
        Ok(true)
    }
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        loop {
            if let Some((units, line)) = self.ready.pop_front() {
                let comments = std::mem::take(&mut self.comments);
                let mut sentence = resolve(&units).map_err(|problem| lines.error_at(line, problem))?;
                (sentence.comments, sentence.line) = (comments, line);
                return Ok(Some(sentence));
            } else if !self.read(lines)? {
                return Ok(None);
            }
        }
    }
}

/// For each word, the brackets that open before it and close after it.
fn add_brackets(unit: &Unit, opened: &mut String, cells: &mut Vec<String>) {
    match &unit.body {
        Body::Word(_) => cells.push(std::mem::take(opened)),
        Body::Group(bracket, units) => {
            opened.push(bracket.signs()[0]);
            units.iter().for_each(|unit| add_brackets(unit, opened, cells));
            cells.last_mut().expect("a bracket holds a word").push(bracket.signs()[1]);
        }
    }
}

pub(crate) fn resolve(units: &[Unit]) -> Result<Sentence, Problem> {
    let mut brackets = Vec::new();
    units.iter().for_each(|unit| add_brackets(unit, &mut String::new(), &mut brackets));
    if brackets.len() > MAX_WORDS {
        return Err(Problem::TooLong(MAX_WORDS));
    }
    let Resolution { words, fault, .. } = Resolution::of(units);
    fault.map_or(Ok(()), Err)?;
    let sentence = Sentence::new(words.iter().map(|word| word.text))
        .with(column::XPOS, words.iter().map(|word| word.node.unwrap_or(BLANK)))
        .with(column::HEAD, words.iter().map(|word| word.head.unwrap_or(0).to_string()))
        .with(column::DEPREL, words.iter().map(|word| word.label()))
        .with(column::BRACKETS, brackets.iter().map(|cell| if cell.is_empty() { BLANK } else { cell }));
    let supertags = chunked::supertags(&sentence)?;
    Ok(sentence.with(column::SUPERTAG, supertags))
}
