//! Penn Treebank brackets, read by their balance and not by line.

use std::collections::VecDeque;

use super::Parse;
use crate::headed::unmarked;
use crate::lines::Lines;
use crate::{Error, Problem, Scheme, Sentence, Tree, chunks, column};

#[derive(Default)]
pub(crate) struct Parser {
    /// The nodes whose brackets are open, outermost first.
    open: Vec<Tree>,
    adds_chunks: bool,
    expects_label: bool,
    first_line: usize,
    ready: VecDeque<Sentence>,
}

/// Brackets, and the runs between them and ASCII white space.
fn symbols(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split_ascii_whitespace().flat_map(|run| run.split_inclusive(['(', ')']));
    let halves = pieces.flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(['(', ')']).len())));
    halves.filter(|half| !half.is_empty())
}

/// Whether the lines open a bracket within a bracket, and hold a `(TAG word)` or go on opening.
pub(crate) fn starts_with_tree(head: &[&str]) -> bool {
    let symbols: Vec<&str> = head.iter().flat_map(|line| symbols(line)).collect();
    let is_word = |symbol: &str| symbol != "(" && symbol != ")";
    let is_tag = |four: &[&str]| matches!(four, ["(", tag, word, ")"] if is_word(tag) && is_word(word));
    let nests = matches!(symbols[..], ["(", "(", ..] | ["(", _, "(", ..] | ["(", _, _, ")"]);
    let is_deep = symbols.iter().take(12).filter(|symbol| **symbol == "(").count() >= 6;
    let is_drawn = symbols.first() == Some(&"(") && symbols.iter().any(|symbol| unmarked(symbol).is_some());
    is_drawn || nests && (is_deep || symbols.windows(4).any(is_tag))
}

impl Parser {
    pub fn new(adds_chunks: bool) -> Self {
        Self { adds_chunks, ..Self::default() }
    }

    fn accept(&mut self, symbol: &str, line: usize) -> Result<(), Problem> {
        let expects_label = std::mem::replace(&mut self.expects_label, symbol == "(");
        let depth = self.open.len();
        match (symbol, self.open.last_mut()) {
            ("(", _) if depth == Tree::MAX_DEPTH => return Err(Problem::TooDeep),
            ("(", parent) => {
                self.first_line = if parent.is_none() { line } else { self.first_line };
                self.open.push(Tree::node("", Vec::new()));
            }
            (")", _) => self.close()?,
            (_, None) => return Err(Problem::OutsideBrackets(symbol.into())),
            (_, Some(node)) if expects_label => node.label = symbol.into(),
            (_, Some(node)) => node.children.push(Tree::node(symbol, Vec::new())),
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Problem> {
        let node = self.open.pop().ok_or(Problem::UnopenedBracket)?;
        if node.is_leaf() {
            return Err(Problem::EmptyBracket(node.label));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.children.push(node);
        } else {
            let node = if node.marks_words() { node.with_tags() } else { node };
            let chunks = self.adds_chunks.then(|| chunks(&node));
            let mut sentence = Sentence::from_tree(node);
            if let Some(chunks) = chunks {
                sentence.push(column::CHUNK, Scheme::Iob2.labels(&chunks, sentence.len()));
            }
            sentence.line = self.first_line;
            self.ready.push_back(sentence);
        }
        Ok(())
    }
}

/// The trees on each line, as evalb reads them: none for a blank line or for the `(())` of a failed parse. `None`
/// unless each line holds whole trees and nothing else.
pub fn forests_by_line(text: &str) -> Option<Vec<Vec<Tree>>> {
    let forest = |line| {
        let mut parser = Parser::default();
        if symbols(line).any(|symbol| symbol != "(" && symbol != ")") {
            symbols(line).try_for_each(|symbol| parser.accept(symbol, 0)).ok()?;
        }
        parser.open.is_empty().then(|| parser.ready.into_iter().filter_map(|sentence| sentence.tree).collect())
    };
    text.lines().map(forest).collect()
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        while self.ready.is_empty() && lines.advance()? {
            if self.open.is_empty() && lines.line().starts_with(['#', ';', '*']) {
                continue;
            }
            for symbol in symbols(lines.line()) {
                self.accept(symbol, lines.number()).map_err(|problem| lines.error(problem))?;
            }
        }
        if self.ready.is_empty() && !self.open.is_empty() {
            return Err(lines.error_at(self.first_line, Problem::UnclosedBracket));
        }
        Ok(self.ready.pop_front())
    }
}
