//! Trees as the bracket scorer sees them: a list of words and a list of brackets, which borrow their text.

use std::ops::Range;

use crate::formats::brackets::{Symbol, symbols};
use crate::headed::unmarked;
use crate::tree::{NOT_WORDS, category};
use crate::{Problem, Tree};

pub(super) struct Word<'a> {
    pub text: &'a str,
    pub tag: &'a str,
    pub is_kept: bool,
}

/// What is left out of the trees.
#[derive(Clone, Debug)]
pub(super) struct Omissions {
    /// Whether to leave out all that [`Tree::cleaned`] does.
    pub cleans: bool,
    pub tags: Vec<String>,
    pub phrases: Vec<String>,
}

/// The first bytes settle nearly every comparison, and much sooner than whole strings do.
pub(super) fn has(labels: &[impl AsRef<str>], label: &str) -> bool {
    let initial = label.as_bytes().first();
    labels.iter().map(AsRef::as_ref).any(|listed| listed.as_bytes().first() == initial && listed == label)
}

/// A bracket that is not yet closed, and how much came before it.
struct Open<'a> {
    label: &'a str,
    words: usize,
    brackets: usize,
    has_subtree: bool,
}

pub(super) struct Flat<'a> {
    pub words: Vec<Word<'a>>,
    /// Ranges of words with their labels, each after those within it.
    pub brackets: Vec<(Range<usize>, &'a str)>,
    open: Vec<Open<'a>>,
    omissions: &'a Omissions,
}

impl<'a> Flat<'a> {
    fn new(omissions: &'a Omissions) -> Self {
        // Growing from nothing would take much of a sentence's time.
        Self {
            words: Vec::with_capacity(64),
            brackets: Vec::with_capacity(64),
            open: Vec::with_capacity(24),
            omissions,
        }
    }

    pub fn of_tree(tree: &'a Tree, omissions: &'a Omissions) -> Self {
        let mut flat = Self::new(omissions);
        flat.add(tree);
        flat
    }

    /// From any number of trees in brackets. Brackets and nothing else, as in `(())`, have no words.
    pub fn of_text(text: &'a str, omissions: &'a Omissions) -> Result<Self, Problem> {
        let (mut flat, mut expects_label) = (Self::new(omissions), false);
        if !symbols(text).any(|symbol| matches!(symbol, Symbol::Name(_))) {
            return Ok(flat);
        }
        let mut is_empty = false;
        for symbol in symbols(text) {
            match (symbol, flat.open.last_mut()) {
                (Symbol::Open, _) => flat.open(""),
                (Symbol::Close, None) => return Err(Problem::UnopenedBracket),
                (Symbol::Close, Some(open)) if is_empty => return Err(Problem::EmptyBracket(open.label.into())),
                (Symbol::Close, _) => flat.close(),
                (Symbol::Name(word), None) => return Err(Problem::OutsideBrackets(word.into())),
                (Symbol::Name(label), Some(open)) if expects_label => open.label = label,
                (Symbol::Name(word), _) => flat.word(word),
            }
            let opens = matches!(symbol, Symbol::Open);
            (is_empty, expects_label) = (opens || expects_label, opens);
        }
        if flat.open.is_empty() { Ok(flat) } else { Err(Problem::UnclosedBracket) }
    }

    fn add(&mut self, tree: &'a Tree) {
        if tree.is_leaf() {
            return self.word(&tree.label);
        }
        self.open(&tree.label);
        tree.children.iter().for_each(|child| self.add(child));
        self.close();
    }

    #[inline]
    fn open(&mut self, label: &'a str) {
        self.open.push(Open { label, words: self.words.len(), brackets: self.brackets.len(), has_subtree: false });
    }

    #[inline]
    fn word(&mut self, text: &'a str) {
        self.words.push(Word { text, tag: "", is_kept: true });
    }

    fn close(&mut self) {
        let Open { label, words, brackets, has_subtree } = self.open.pop().expect("a bracket is open");
        let label = if self.omissions.cleans { category(label) } else { label };
        if self.omissions.cleans && has(&NOT_WORDS, label) {
            self.words.truncate(words);
            self.brackets.truncate(brackets);
        }
        match &mut self.words[words..] {
            [] => return,
            [word] if !has_subtree => {
                word.tag = unmarked(label).unwrap_or(label);
                word.is_kept = !has(&self.omissions.tags, word.tag);
            }
            _ => {
                let label = &label[..label.bytes().take_while(|byte| !matches!(byte, b'-' | b'=')).count()];
                if !has(&self.omissions.phrases, label) {
                    self.brackets.push((words..self.words.len(), label));
                }
            }
        }
        if let Some(parent) = self.open.last_mut() {
            parent.has_subtree = true;
        }
    }

    pub fn kept(&self) -> impl Iterator<Item = &Word<'a>> {
        self.words.iter().filter(|word| word.is_kept)
    }
}
