//! What can be wrong with a model file.

use std::io;

/// The result of reading or writing a model file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model file could not be read or written. `file` is its path, or says that it is in memory.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("cannot read {file}")]
    Read { file: String, source: io::Error },
    #[error("cannot write {file}")]
    Write { file: String, source: io::Error },
    #[error("{file} is not a sentval model")]
    Foreign { file: String },
    #[error("{file} has model format {found}, but this sentval reads up to {supported}; upgrade sentval")]
    Newer { file: String, found: u32, supported: u32 },
    #[error("{file} is truncated: it has {found} of {expected} bytes; copy or train it again")]
    Truncated { file: String, found: u64, expected: u64 },
    #[error("{file} is corrupt: {cause}; copy or train it again")]
    Corrupt { file: String, cause: String },
    #[error("{file} has no section `{name}`; it may be another kind of model")]
    MissingSection { file: String, name: String },
    #[error("{file} would have two sections named `{name}`")]
    DuplicateSection { file: String, name: String },
}
