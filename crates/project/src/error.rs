//! What can go wrong with a project's files.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a project's file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read as text.
    #[error(transparent)]
    Input(#[from] sentval_text::Error),
    /// A file or a folder could not be opened or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// Which one.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// A file does not hold what it should.
    #[error("{}:{line}: {problem}", path.display())]
    Content {
        /// Which one.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// A folder could not be walked.
    #[error(transparent)]
    Walk(#[from] ignore::Error),
    /// A document was left as it is.
    #[error("{name}: not fixed, because {reason}")]
    NotFixed {
        /// Which one.
        name: String,
        /// Why.
        reason: &'static str,
    },
    /// A setting has a value that it cannot take.
    #[error("{0}")]
    Setting(String),
    /// This cannot be a line of a word list.
    #[error("{0:?} is not a word")]
    NotAWord(String),
}

impl Error {
    pub(crate) fn refusal(name: &str, reason: &'static str) -> Self {
        Self::NotFixed { name: name.into(), reason }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}

/// Says that `name` is not one of the `known` names of a `thing`, and which of them is nearest.
pub(crate) fn unknown<'a>(thing: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = format!("{name:.40}");
    let lower = name.to_lowercase();
    let likeness = |other: &str| {
        strsim::normalized_damerau_levenshtein(&lower, other)
            + f64::from(other.contains(&lower) || lower.contains(other))
    };
    let nearest = known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
    format!("unknown {thing} “{name}”; the nearest is “{nearest}”")
}
