//! The one sentence type that every format is read into.

use std::borrow::Cow;
use std::ops::Range;

use crate::headed::Arcs;
use crate::{Problem, Tree};

/// The names of the columns that have a fixed meaning. Other columns of a column file go by their number, from 1.
pub mod column {
    /// The word.
    pub const FORM: &str = "form";
    /// Its dictionary form.
    pub const LEMMA: &str = "lemma";
    /// The universal part of speech.
    pub const UPOS: &str = "upos";
    /// The treebank's own part of speech.
    pub const XPOS: &str = "xpos";
    /// The number of the word that this one depends on; 0 for the root.
    pub const HEAD: &str = "head";
    /// The word's relation to its head.
    pub const DEPREL: &str = "deprel";
    /// The token's number in its sentence.
    pub const ID: &str = "id";
    /// Noun and verb chunks.
    pub const CHUNK: &str = "chunk";
    /// The brackets of AnnCorra that open before a word and close after it, as `{[`.
    pub const BRACKETS: &str = "brackets";
    /// A word's tag and whether it is in a chunk, as `k1//cb`.
    pub const SUPERTAG: &str = "supertag";
    /// The labels of inline marks and of FASTA records.
    pub const LABEL: &str = "label";
    /// What comes before a token of a document: `none`, `space`, `spaces`, `line`, `indent` or `blank`.
    pub const GAP: &str = "gap";
    /// The first token on the line of a token of a document.
    pub const LINE: &str = "line";
    /// The columns of CoNLL-U after the number.
    pub const CONLLU: [&str; 9] = [FORM, LEMMA, UPOS, XPOS, "feats", HEAD, DEPREL, "deps", "misc"];
}

/// What a file writes for a missing value.
pub const BLANK: &str = "_";

/// A word or a label. Nearly all are short enough to be kept in place, so a corpus takes few allocations.
pub type Cell = compact_str::CompactString;

/// One value for each token of a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// One of [`column`], a number, or a name that the user gave.
    pub name: String,
    /// The values, in the order of the tokens.
    pub values: Vec<Cell>,
}

impl Column {
    /// Whether it goes only by its number.
    pub fn has_no_name(&self) -> bool {
        self.name.parse::<usize>().is_ok()
    }
}

/// A row of CoNLL-U that is not a word of the basic tree: a multiword token or an empty node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtraRow {
    /// How many words come before it.
    pub position: usize,
    /// The row as it was written.
    pub text: String,
}

/// The running text that tokens were cut from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The text, without any marks.
    pub text: String,
    /// How many bytes into its document the text starts.
    pub offset: usize,
    /// Each token's bytes in `text`.
    pub tokens: Vec<Range<usize>>,
}

/// Any labelled sequence: a sentence, a whole document, a protein. It is a table with a row for each token and named
/// columns of equal length, one of which is [`column::FORM`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    columns: Vec<Column>,
    /// The lines before the first token, as written: `# …`, `-DOCSTART-`, `<>` or a FASTA header.
    pub comments: Vec<String>,
    /// Multiword tokens and empty nodes.
    pub extra_rows: Vec<ExtraRow>,
    /// The tree as written, traces included, if the file had brackets.
    pub tree: Option<Tree>,
    /// The text, if the tokens were cut from running text.
    pub source: Option<Source>,
    /// The line of the file on which the first token stands, from 1; 0 if it came from no file.
    pub line: usize,
    /// Its rows in an SSF file, which hold more than the columns do, until a column changes.
    pub(crate) as_ssf: Option<String>,
}

impl Sentence {
    /// A sentence with only its words.
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let values = words.into_iter().map(Cell::new).collect();
        Self::from_columns(vec![Column { name: column::FORM.into(), values }])
    }

    pub(crate) fn from_columns(columns: Vec<Column>) -> Self {
        Self { columns, comments: Vec::new(), extra_rows: Vec::new(), tree: None, source: None, line: 0, as_ssf: None }
    }

    /// The words and tags of a tree, with the tree. If it [marks heads](Tree::marks_heads), also its dependencies.
    pub fn from_tree(tree: Tree) -> Self {
        if tree.marks_heads() {
            let arcs = Arcs::of(&tree);
            let sentence = Self::new(arcs.words).with(column::HEAD, arcs.heads.iter().map(usize::to_string));
            let sentence = sentence.with(column::DEPREL, arcs.relations).with(column::XPOS, arcs.tags);
            return Self { tree: Some(tree), ..sentence };
        }
        let (words, tags): (Vec<_>, Vec<_>) = tree.tagged_words().into_iter().unzip();
        let sentence = Self::new(words).with(column::XPOS, tags);
        Self { tree: Some(tree), ..sentence }
    }

    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.columns[0].values.len()
    }

    /// Whether there is no token, as in a tree of nothing but traces.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The words.
    pub fn words(&self) -> &[Cell] {
        self.column(column::FORM).expect("every sentence has words")
    }

    /// Every column, in the order of the file.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Where the column with this name, or this number in its file, is in [`columns`](Self::columns).
    pub fn position_of(&self, name: &str) -> Option<usize> {
        let by_number = || {
            let first = if self.is_conllu() { 2 } else { 1 };
            name.parse::<usize>().ok()?.checked_sub(first).filter(|&index| index < self.columns.len())
        };
        self.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name)).or_else(by_number)
    }

    /// The same, or an error that lists the columns.
    pub fn require(&self, name: &str) -> Result<usize, Problem> {
        self.position_of(name).ok_or_else(|| self.unknown_column(name))
    }

    /// The error for a column that the sentence lacks.
    pub fn unknown_column(&self, name: &str) -> Problem {
        let known: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        Problem::UnknownColumn { name: name.into(), known: known.join(", ") }
    }

    /// The values of the column with this name or number.
    pub fn column(&self, name: &str) -> Option<&[Cell]> {
        self.position_of(name).map(|index| &self.columns[index].values[..])
    }

    /// The values of a column, or those that CoNLL-U keeps for every word in `misc` as `name=value`.
    pub fn annotation<'a>(&'a self, name: &str) -> Option<Vec<&'a str>> {
        let in_misc = |cell: &'a Cell| cell.split('|').find_map(|item| item.strip_prefix(name)?.strip_prefix('='));
        match self.column(name) {
            Some(values) => Some(values.iter().map(Cell::as_str).collect()),
            None => self.column("misc")?.iter().map(in_misc).collect(),
        }
    }

    /// Whether the sentence has the columns of CoNLL-U.
    pub fn is_conllu(&self) -> bool {
        self.columns.iter().map(|column| &column.name).take(column::CONLLU.len()).eq(column::CONLLU)
    }

    /// The column that holds the labels unless another is named: the last, or in CoNLL-U `xpos`, and `upos` if that
    /// is blank. `None` if there is nothing after the words.
    pub fn label_column(&self) -> Option<&Column> {
        if self.is_conllu() {
            let has_xpos = self.column(column::XPOS)?.iter().any(|tag| tag != BLANK);
            return Some(&self.columns[self.position_of(if has_xpos { column::XPOS } else { column::UPOS })?]);
        }
        self.columns.last().filter(|last| last.name != column::FORM)
    }

    /// The named column, or else the [`label_column`](Self::label_column).
    pub fn labels(&self, name: Option<&str>) -> Result<&Column, Problem> {
        match name {
            Some(name) => Ok(&self.columns[self.require(name)?]),
            None => self.label_column().ok_or(Problem::NoLabels),
        }
    }

    /// Replaces the column of this name, or adds it at the end.
    ///
    /// # Panics
    /// Unless there is one value for each token.
    pub fn set(&mut self, name: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
        let replaced = self.columns.iter().position(|column| column.name == name);
        self.push(name, values);
        if let Some(index) = replaced {
            self.columns.swap_remove(index);
        }
    }

    /// Replaces the words, in the tree too.
    ///
    /// # Panics
    /// Unless there is one for each token.
    pub fn set_words(&mut self, words: Vec<Cell>) {
        self.tree.iter_mut().for_each(|tree| tree.replace_words(&mut words.iter().map(Cell::as_str)));
        self.set(column::FORM, words);
    }

    /// Adds a column at the end, even if there is one of this name.
    ///
    /// # Panics
    /// Unless there is one value for each token.
    pub fn push(&mut self, name: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
        let values: Vec<Cell> = values.into_iter().map(Cell::new).collect();
        assert_eq!(values.len(), self.len(), "column `{name}` needs one value for each token");
        self.as_ssf = None;
        self.columns.push(Column { name: name.into(), values });
    }

    /// Removes and returns the columns after the first `count`, among which the words must be.
    pub fn split_off(&mut self, count: usize) -> Vec<Column> {
        assert!(self.position_of(column::FORM) < Some(count), "a sentence keeps its words");
        self.as_ssf = None;
        self.columns.split_off(count)
    }

    /// This sentence after [`set`](Self::set).
    pub fn with(mut self, name: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.set(name, values);
        self
    }

    /// Keeps the words and these columns, in this order.
    pub fn select(&mut self, names: &[impl AsRef<str>]) -> Result<(), Problem> {
        let positions = names.iter().map(|name| self.require(name.as_ref())).collect::<Result<Vec<_>, _>>()?;
        let words = self.position_of(column::FORM).filter(|words| !positions.contains(words));
        self.as_ssf = None;
        self.columns = words.into_iter().chain(positions).map(|index| self.columns[index].clone()).collect();
        Ok(())
    }

    /// Each word's head, counted from 1 with 0 for the root, if every word has one.
    pub fn heads(&self) -> Option<Vec<usize>> {
        self.column(column::HEAD)?.iter().map(|head| head.parse().ok()).collect()
    }

    /// Whether a comment says that a document starts here.
    pub fn starts_document(&self) -> bool {
        self.comments.iter().any(|line| line.starts_with("# newdoc") || line.starts_with("-DOCSTART-"))
    }

    /// The [`source`](Self::source), or else the words with a separator between.
    pub fn source_or_joined(&self, separator: &str) -> Cow<'_, Source> {
        let joined = || {
            let mut start = 0;
            let tokens = self.words().iter().map(|word| {
                let token = start..start + word.len();
                start = token.end + separator.len();
                token
            });
            Cow::Owned(Source { text: self.words().join(separator), offset: 0, tokens: tokens.collect() })
        };
        self.source.as_ref().map_or_else(joined, Cow::Borrowed)
    }

    /// The text of the sentence: its source, else its `# text =` comment, else its words with spaces between.
    pub fn text(&self) -> String {
        let comment = || self.comments.iter().find_map(|line| line.strip_prefix("# text = "));
        let given = self.source.as_ref().map(|source| source.text.as_str()).or_else(comment);
        given.map_or_else(|| self.words().join(" "), String::from)
    }
}
