//! What can go wrong.

use std::io;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be trained, read or written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] sentval_store::Error),
    #[error(transparent)]
    Spill(#[from] Box<SpillError>),
    #[error(transparent)]
    Input(#[from] sentval_text::Error),
    #[error(transparent)]
    Text(Box<sentval_text::Problem>),
    #[error("cannot write the model")]
    Write(#[source] io::Error),
    #[error("cannot write {file}")]
    Export { file: String, source: Box<dyn std::error::Error + Send + Sync> },
    #[error("{0}")]
    InvalidOption(String),
    #[error("{file}{}: {problem}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    Malformed { file: String, line: Option<u64>, problem: String },
    #[error(
        "{file} is not a language model: it is not a sentval or KenLM file, and has no `\\data\\` line as ARPA has"
    )]
    NotAModel { file: String },
    #[error(
        "{file} is a KenLM probing file, which holds only hashes of its n-grams, so it can be queried but not \
         converted or listed; use the ARPA file or a trie"
    )]
    OnlyHashes { file: String },
    #[error("{file} was built without its words (`build_binary -v`), so it can only score text")]
    NoWords { file: String },
    #[error("the text holds `{0}`, which the model reserves for itself")]
    ReservedWord(&'static str),
    #[error("{file}:{line}: the text holds `{word}`, which the model reserves for itself")]
    ReservedWordAt { file: String, line: u64, word: &'static str },
    #[error("{file} has no categories; `sentval lm train --by` and `sentval lm cluster` make models that do")]
    NoCategories { file: String },
    #[error("{file} was trained without the pure form of its categories")]
    NoPureForm { file: String },
    #[error("there is no category “{name}”; the model has {known}")]
    UnknownCategory { name: String, known: String },
    #[error("there is no text to train on")]
    NoText,
    #[error("the discounts of order {order} cannot be estimated: {cause}")]
    Discounts { order: usize, cause: String },
    #[error("the model is too large: {0}")]
    TooLarge(&'static str),
}

impl Error {
    pub(crate) fn malformed(file: &str, line: Option<u64>, problem: &str) -> Self {
        Self::Malformed { file: file.into(), line, problem: problem.into() }
    }
}

/// A failure to get working space, in memory or on disk.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum SpillError {
    #[error("cannot use temporary space in {folder}; choose another folder or a larger memory budget")]
    Disk { folder: String, source: io::Error },
    #[error("out of memory; choose a smaller memory budget")]
    Memory(#[source] io::Error),
}

/// A result small enough to return for every record.
pub(crate) type Spilled<T = ()> = Result<T, Box<SpillError>>;
