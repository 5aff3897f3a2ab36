//! What can go wrong in training or loading a parser.

use sentval_corpus::Problem;

/// Why a parser could not be trained, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] sentval_store::Error),
    #[error(transparent)]
    Tag(#[from] sentval_tag::Error),
    /// A training sentence that cannot be used, by its place among them.
    #[error("sentence {}: {problem}", index + 1)]
    Sentence { index: usize, problem: Problem },
    #[error("{file}:{line}: {cause}")]
    HeadRule { file: String, line: usize, cause: &'static str },
    #[error("there is no tree to train on")]
    NoTrees,
    #[error("the grammar would have {found} symbols, but the limit is {limit}; use fewer parents or siblings")]
    TooManySymbols { found: usize, limit: usize },
    #[error("there are {found} relations, but the limit is {limit}; is the column `deprel` right?")]
    TooManyRelations { found: usize, limit: usize },
    #[error("there is not enough memory to train")]
    Memory(#[source] std::io::Error),
    #[error("there is no stemmer for `{0}`; name a language of Snowball in English, such as hindi")]
    UnknownStemmer(String),
    #[error("{0} holds no parser")]
    NoParser(String),
}
