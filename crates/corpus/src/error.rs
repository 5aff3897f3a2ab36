//! What can be wrong with an annotated file.

use crate::{Format, Tree};

/// A fault in an input, and where it is.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Text(#[from] sentval_text::Error),
    #[error("{file}:{line}: {problem}")]
    Content { file: String, line: usize, problem: Problem },
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Problem {
    #[error("the file has no sentences")]
    Empty,
    #[error("no sentence of the file is a tree")]
    NothingResolved,
    #[error("expected {expected} columns, but this row has {found}")]
    RaggedRow { expected: usize, found: usize },
    #[error("the columns seem to be separated by `{0}`; separate them by tabs or spaces")]
    Separator(char),
    #[error("every cell is in quotes, as a spreadsheet saves them; save the file without quotes")]
    QuotedCells,
    #[error("the rows have more than {0} columns, which is the limit")]
    TooManyColumns(usize),
    #[error("there is no column `{name}`; the columns are {known}")]
    UnknownColumn { name: String, known: String },
    #[error("{named} columns were named, but the file has {found}")]
    ColumnNames { named: usize, found: usize },
    #[error("one of the columns must be named `form`, for the words")]
    NoWordColumn,
    #[error("there are words but no labels; a label follows its word after a tab or a space")]
    NoLabels,
    #[error("expected word number {expected}, but found `{found}`; a blank line must end each sentence")]
    WordNumber { expected: usize, found: String },
    #[error("the head `{head}` is not a number from 0 to {words}")]
    Head { head: String, words: usize },
    #[error("`{0}` is neither O nor a span label such as B-PER")]
    NoSpanLabel(String),
    #[error("`{0}` is not written word/TAG")]
    Untagged(String),
    #[error("the bracket opened here is never closed")]
    UnclosedBracket,
    #[error("this closing bracket has no opening one")]
    UnopenedBracket,
    #[error("`{0}` stands outside any bracket")]
    OutsideBrackets(String),
    #[error("the bracket `({0})` holds no word")]
    EmptyBracket(String),
    #[error("the tree is nested more than {} deep", Tree::MAX_DEPTH)]
    TooDeep,
    #[error("`<{0}>` is never closed")]
    UnclosedMark(String),
    #[error("`</{0}>` closes nothing")]
    UnopenedMark(String),
    #[error("`<{inner}>` overlaps `<{outer}>`, but a token has one label; name the fields that you want")]
    OverlappingMarks { outer: String, inner: String },
    #[error("a sequence comes before any `>` header")]
    NoHeader,
    #[error("the record has no sequence")]
    EmptyRecord,
    #[error("the record has {labels} labels for {letters} letters")]
    LabelCount { labels: usize, letters: usize },
    #[error("the sentence has no tree: neither brackets nor a head for every word")]
    NoTree,
    #[error("words {0} and {1} are both roots, but a tree has one")]
    SeveralRoots(usize, usize),
    #[error("the heads form a cycle through word {0}")]
    Cycle(usize),
    #[error("`{0}` is never closed")]
    UnclosedUnit(char),
    #[error("`{0}` closes nothing")]
    UnopenedUnit(char),
    #[error("`{0}` holds no word")]
    EmptyUnit(String),
    #[error("the brackets are nested more than {0} deep")]
    NestedUnits(usize),
    #[error("the sentence has more than {0} words, which is the limit")]
    TooLong(usize),
    #[error("`{mark}` {cause}")]
    Mark { mark: String, cause: &'static str },
    #[error("`{0}` has no parent: its clause has no verb to head it")]
    NoVerb(String),
    #[error("nothing is named `{0}`, which is given as a parent")]
    UnknownIndex(String),
    #[error("two units are named `{0}`")]
    RepeatedIndex(String),
    #[error("the sentence has no words")]
    NoWords,
    #[error("the sentence has no `</Sentence>`")]
    Unfinished,
    #[error("this chunk comes before any `<Sentence id='…'>`")]
    OutsideSentence,
    #[error("`{0}` is neither `))` nor an address followed by a word or `((`")]
    SsfRow(String),
    #[error("`{0}` is not written word//tag//cb or word//tag//co")]
    Unchunked(String),
    #[error("`{0}` is not an evalb parameter with its values")]
    Parameter(String),
    #[error("the texts differ: the gold file has {gold} where the other has {predicted}")]
    OtherText { gold: String, predicted: String },
    #[error("{sentences} sentences cannot be divided into {folds} folds; give from 2 to the number of sentences")]
    Folds { folds: usize, sentences: usize },
    #[error("this sentence cannot be written as {format}: {cause}")]
    Unwritable { format: Format, cause: &'static str },
}

impl Problem {
    /// Whether a sentence is well written, as far as it goes, but is no tree.
    pub(crate) fn is_unresolved(&self) -> bool {
        use Problem::{Cycle, NoVerb, NoWords, RepeatedIndex, SeveralRoots, Unfinished, UnknownIndex};
        matches!(
            self,
            NoVerb(_) | UnknownIndex(_) | RepeatedIndex(_) | NoWords | Unfinished | SeveralRoots(..) | Cycle(_)
        )
    }

    /// This problem at a line of a file.
    pub fn at(self, file: &str, line: usize) -> Error {
        Error::Content { file: file.into(), line, problem: self }
    }
}
