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
    #[error("{0}")]
    InvalidOption(String),
    #[error("the text holds `{0}`, which the model reserves for itself")]
    ReservedWord(&'static str),
    #[error("there is no text to train on")]
    NoText,
    #[error("the discounts of order {order} cannot be estimated: {cause}")]
    Discounts { order: usize, cause: String },
    #[error("the model is too large: {0}")]
    TooLarge(&'static str),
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
