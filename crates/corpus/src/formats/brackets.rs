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

/// What starts a line that is no part of a tree.
const COMMENT_MARKS: [char; 3] = ['#', ';', '*'];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Symbol<'a> {
    Open,
    Close,
    /// A label or a word: a run between brackets and ASCII white space.
    Name(&'a str),
}

pub(crate) fn symbols(text: &str) -> impl Iterator<Item = Symbol<'_>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while bytes.get(at)?.is_ascii_whitespace() {
                at += 1;
            }
            let start = at;
            at += 1;
            Some(match bytes[start] {
                b'(' => Symbol::Open,
                b')' => Symbol::Close,
                _ => {
                    while at < bytes.len() && !matches!(bytes[at], b'(' | b')') && !bytes[at].is_ascii_whitespace() {
                        at += 1;
                    }
                    Symbol::Name(&text[start..at])
                }
            })
        },
    )
}

/// The symbols of some lines, after any comments at their start.
fn opening_symbols<'a>(head: &[&'a str]) -> Vec<Symbol<'a>> {
    head.iter().skip_while(|line| line.starts_with(COMMENT_MARKS)).flat_map(|line| symbols(line)).collect()
}

/// Whether the lines open a bracket within a bracket, and hold a `(TAG word)` or go on opening.
pub(crate) fn starts_with_tree(head: &[&str]) -> bool {
    use Symbol::{Close, Name, Open};
    let all = opening_symbols(head);
    let nests = matches!(all[..], [Open, Open, ..] | [Open, _, Open, ..]);
    let has_tag = all.windows(4).any(|four| matches!(four, [Open, Name(_), Name(_), Close]));
    let is_deep = all.iter().take(12).filter(|symbol| **symbol == Open).count() >= 6;
    let is_marked = |symbol: &Symbol| matches!(symbol, Name(name) if unmarked(name).is_some());
    let is_drawn = all.first() == Some(&Open) && all.iter().any(is_marked);
    is_drawn || nests && (is_deep || has_tag)
}

/// Whether the first bracket has a word straight after its label, as in `(S dogs bark)`, and no word stands outside the
/// brackets. Where the lines may be prose, as `(See above)` is, the label must be in capitals and no stop end a word.
pub(crate) fn starts_with_flat_tree(head: &[&str], may_be_text: bool) -> bool {
    use Symbol::{Close, Name, Open};
    let all = opening_symbols(head);
    let [Open, Name(label), Name(_), ..] = all[..] else { return false };
    let mut depth = 0;
    let is_inside = |symbol: &Symbol| {
        depth += i32::from(*symbol == Open) - i32::from(*symbol == Close);
        depth > 0 || depth == 0 && *symbol == Close
    };
    let has_stop = |symbol: &Symbol| matches!(symbol, Name(word) if word.len() > 1 && word.ends_with(['.', '!', '?']));
    let is_prose = !label.is_ascii()
        || label.contains(char::is_lowercase)
        || all.iter().take_while(|symbol| **symbol != Close).any(has_stop);
    // With a space after it, the bracket is a token, as in `( a + b )`.
    let is_token = head[0].split_ascii_whitespace().next() == Some("(");
    all.iter().all(is_inside) && !is_token && !(may_be_text && is_prose)
}

impl Parser {
    pub fn new(adds_chunks: bool) -> Self {
        Self { adds_chunks, ..Self::default() }
    }

    fn accept(&mut self, symbol: Symbol, line: usize) -> Result<(), Problem> {
        let expects_label = std::mem::replace(&mut self.expects_label, symbol == Symbol::Open);
        let depth = self.open.len();
        match (symbol, self.open.last_mut()) {
            (Symbol::Open, _) if depth == Tree::MAX_DEPTH => return Err(Problem::TooDeep),
            (Symbol::Open, parent) => {
                self.first_line = if parent.is_none() { line } else { self.first_line };
                // Most nodes have one child, and a vector that grows by itself starts with room for four.
                self.open.push(Tree::node("", Vec::with_capacity(1)));
            }
            (Symbol::Close, _) => self.close()?,
            (Symbol::Name(word), None) => return Err(Problem::OutsideBrackets(word.into())),
            (Symbol::Name(label), Some(node)) if expects_label => node.label = label.into(),
            (Symbol::Name(word), Some(node)) => node.children.push(Tree::node(word, Vec::new())),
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
        if symbols(line).any(|symbol| matches!(symbol, Symbol::Name(_))) {
            symbols(line).try_for_each(|symbol| parser.accept(symbol, 0)).ok()?;
        }
        parser.open.is_empty().then(|| parser.ready.into_iter().filter_map(|sentence| sentence.tree).collect())
    };
    text.lines().map(forest).collect()
}

/// A tree as a file has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrittenTree<'a> {
    /// From its first bracket to its last.
    pub text: &'a str,
    /// The line on which it starts, from 1.
    pub line: usize,
}

/// Cuts a text into its trees, many times faster than they can be built. `None` if the brackets do not balance, nest
/// too deep or leave a word outside; a [`Reader`](crate::Reader) says which.
pub fn written_trees(text: &str) -> Option<Vec<WrittenTree<'_>>> {
    let (mut trees, mut at, mut line) = (Vec::new(), 0, 1);
    while let Some(&first) = text.as_bytes().get(at) {
        let starts_line = at == 0 || text.as_bytes()[at - 1] == b'\n';
        if first.is_ascii_whitespace() {
            (at, line) = (at + 1, line + usize::from(first == b'\n'));
        } else if starts_line && text[at..].starts_with(COMMENT_MARKS) {
            at += text[at..].find('\n').unwrap_or(text.len() - at);
        } else if first == b'(' {
            let (bytes, line_ends) = extent_of_tree(&text.as_bytes()[at..])?;
            trees.push(WrittenTree { text: &text[at..at + bytes], line });
            (at, line) = (at + bytes, line + line_ends);
        } else {
            return None;
        }
    }
    Some(trees)
}

/// The bytes and the line ends of the tree that opens the text.
fn extent_of_tree(text: &[u8]) -> Option<(usize, usize)> {
    let (mut depth, mut line_ends) = (0, 0);
    for (at, &byte) in text.iter().enumerate() {
        depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
        line_ends += usize::from(byte == b'\n');
        if !(1..=Tree::MAX_DEPTH).contains(&depth) {
            return (depth == 0).then_some((at + 1, line_ends));
        }
    }
    None
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        while self.ready.is_empty() && lines.advance()? {
            if self.open.is_empty() && lines.line().starts_with(COMMENT_MARKS) {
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
