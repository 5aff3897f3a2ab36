//! Phrase-structure trees.

use std::fmt;

/// A node with its subtrees. A word is a node without children; its parent is its part of speech.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    /// A category, a tag or a word. It is empty for the outer bracket of the Penn Treebank.
    pub label: String,
    /// The subtrees, left to right.
    pub children: Vec<Tree>,
}

/// Tags of leaves that are not words: traces, and the markup of transcribed speech.
pub(crate) const NOT_WORDS: [&str; 3] = ["-NONE-", "CODE", "SU"];
const ESCAPES: [(&str, &str); 6] =
    [("-LRB-", "("), ("-RRB-", ")"), ("-LSB-", "["), ("-RSB-", "]"), ("-LCB-", "{"), ("-RCB-", "}")];

impl Tree {
    /// Readers refuse deeper trees, so that code may recurse over any tree that was read.
    pub const MAX_DEPTH: usize = 500;

    /// A node over subtrees.
    pub fn node(label: impl Into<String>, children: Vec<Self>) -> Self {
        Self { label: label.into(), children }
    }

    /// A word under its tag. Round brackets and white space are escaped, since they would break the notation.
    pub fn tagged_word(tag: &str, word: &str) -> Self {
        Self::node(escape(tag), vec![Self::node(escape(word), Vec::new())])
    }

    /// Whether this is a word.
    pub fn is_leaf(&self) -> bool {
        self.children.is_empty()
    }

    /// Whether this is a tag over one word.
    pub fn is_tag(&self) -> bool {
        matches!(&self.children[..], [only] if only.is_leaf())
    }

    /// The label without function tags and indices: `NP` for `NP-SBJ-1`.
    pub fn category(&self) -> &str {
        category(&self.label)
    }

    /// The number of levels, words included.
    pub fn height(&self) -> usize {
        1 + self.children.iter().map(Self::height).max().unwrap_or(0)
    }

    /// The tree without traces, markup, the nodes that these leave empty, function tags and indices.
    /// `None` if it has no word.
    pub fn cleaned(&self) -> Option<Self> {
        if self.is_leaf() {
            return Some(self.clone());
        }
        let children: Vec<Self> = self.children.iter().filter_map(Self::cleaned).collect();
        let is_kept = !(children.is_empty() || NOT_WORDS.contains(&self.category()));
        is_kept.then(|| Self::node(self.category(), children))
    }

    /// The words of the [cleaned](Self::cleaned) tree, with `-LRB-` and its like turned back, and their tags.
    pub fn tagged_words(&self) -> Vec<(String, &str)> {
        let mut words = Vec::new();
        self.collect_words(&mut words);
        words
    }

    /// Gives each of the [words](Self::tagged_words) the next of some others.
    pub fn replace_words<'a>(&mut self, words: &mut impl Iterator<Item = &'a str>) {
        if !self.is_leaf() && !NOT_WORDS.contains(&self.category()) {
            self.children.iter_mut().for_each(|child| child.replace_words(words));
        } else if self.is_leaf()
            && let Some(word) = words.next().filter(|word| *word != unescape(&self.label))
        {
            self.label = escape(word);
        }
    }

    fn collect_words<'a>(&'a self, words: &mut Vec<(String, &'a str)>) {
        if NOT_WORDS.contains(&self.category()) {
            return;
        }
        for child in &self.children {
            if child.is_leaf() {
                words.push((unescape(&child.label), self.category()));
            } else {
                child.collect_words(words);
            }
        }
    }
}

pub(crate) fn category(label: &str) -> &str {
    match label.as_bytes() {
        [b'-' | b'>', ..] => label,
        bytes => &label[..bytes.iter().take_while(|byte| !matches!(byte, b'-' | b'=' | b'|')).count()],
    }
}

pub(crate) fn escape(text: &str) -> String {
    let text = if text.is_empty() { "_" } else { text };
    text.replace('(', "-LRB-").replace(')', "-RRB-").replace(|c: char| c.is_ascii_whitespace(), "_")
}

pub(crate) fn unescape(word: &str) -> String {
    if !word.contains("B-") {
        return word.into();
    }
    ESCAPES.iter().fold(word.into(), |word: String, (escape, bracket)| word.replace(escape, bracket))
}

/// Penn brackets, on one line.
impl fmt::Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_leaf() {
            return out.write_str(&self.label);
        }
        write!(out, "({}", self.label)?;
        self.children.iter().try_for_each(|child| write!(out, " {child}"))?;
        out.write_str(")")
    }
}
