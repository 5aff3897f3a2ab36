//! What can be wrong with a grammar, and where.

use std::fmt;

use super::limits;

/// A place in a grammar's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
    /// The line, or of a long one the 200 bytes on each side.
    pub text: String,
    /// The byte in `text`.
    pub offset: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A problem at a place: an error or a warning.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{place}: {problem}")]
#[allow(missing_docs)]
pub struct Diagnostic {
    pub place: Place,
    pub problem: Problem,
}

/// Why a job could not be done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("{file}: {cause}")]
    Unreadable { file: String, cause: String },
    #[error(transparent)]
    Grammar(Box<Diagnostic>),
    #[error("past the limit of {limit} {what}")]
    Limit { limit: usize, what: &'static str },
    #[error("the probabilities of a cycle of rules add up without end; make each category's sum to one")]
    Diverges,
    #[error("no derivation was seen to succeed, so probabilities cannot be normalised")]
    NoSuccess,
    #[error("{tries} random derivations in a row failed or had more than {max_words} words")]
    NoSample { tries: usize, max_words: usize },
    #[error("the grammar accepts none of the examples")]
    NoExamples,
    #[error("in example {number}: {1}", number = .0 + 1)]
    Example(usize, Box<Error>),
    #[error("there is no tree with a word in it")]
    NoTrees,
}

/// The cause of a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Problem {
    #[error("expected {expected}, but found {found}")]
    Expected { expected: &'static str, found: String },
    #[error("this {0} is never closed")]
    Unclosed(&'static str),
    #[error("this is not UTF-8 text; save the file as UTF-8")]
    Encoding,
    #[error("there are no rules; a rule looks like `s --> np, vp.` or `S -> NP VP`")]
    NoRules,
    #[error("`{0}` is not a probability from 0 to 1")]
    Probability(String),
    #[error("{0} are not supported")]
    Unsupported(&'static str),
    #[error("this is past the limit of {limit} {what}")]
    TooLarge { limit: usize, what: &'static str },
    #[error("the feature `{0}` is given twice")]
    RepeatedFeature(String),
    #[error("no earlier value is marked `({0})`")]
    UnknownMark(String),
    #[error("a grammar with features cannot take rules in Prolog's notation")]
    MixedNotations,
    #[error("the start symbol `{0}` has no rule")]
    UndefinedStart(String),

    #[error("`{symbol}` has no rule{}", like.as_ref().map(|like| format!("; did you mean `{like}`?")).unwrap_or_default())]
    Undefined { symbol: String, like: Option<String> },
    #[error("`{symbol}` cannot be reached from `{start}`")]
    Unreachable { symbol: String, start: String },
    #[error("`{0}` is unproductive: none of its rules ever ends in words")]
    Unproductive(String),
    #[error("the probabilities of `{symbol}` sum to {}, not to 1", *sum as f32)]
    Sum { symbol: String, sum: f64 },
    #[error("this rule has probability 0, since the other rules for `{0}` leave it none")]
    NothingLeft(String),
    #[error("this rule repeats an earlier one, and counts once")]
    Repeated,
    #[error("semantic values (logic in `< >`, tuples and sets) are left out, here and below")]
    Semantics,
    #[error("`{0}` is a variable and matches any word; for the word itself write '{0}'")]
    AnyWord(String),

    #[error("the rule `{0}` builds terms more than {limit} deep; they may grow without end", limit = limits::TERM_DEPTH)]
    Growth(String),
    #[error("parsing passed the limit of {limit} steps, in the rule `{rule}`; its terms may grow without end")]
    Endless { rule: String, limit: usize },
    #[error("the grammar is not regular in form: `{0}` recurs with words on both sides")]
    Embedding(String),
    #[error("the grammar is not regular in form: the rule `{0}` needs unification")]
    Unifies(String),
}
