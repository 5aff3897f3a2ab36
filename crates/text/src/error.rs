//! What can go wrong with an input.

use std::{fmt, io};

use crate::markup::MAX_NESTING;

/// A problem with an input, and where it is.
#[derive(Debug)]
pub struct Error {
    /// The input's name.
    pub name: String,
    /// The line, from 1, if the problem has one.
    pub line: Option<u64>,
    /// The cause.
    pub problem: Problem,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// It could not be opened, read or decompressed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// It holds NUL bytes.
    #[error("this is a binary file, or UTF-16 without a byte-order mark; save it as UTF-8 text")]
    Binary,
    /// It is in some other encoding.
    #[error("this is not UTF-8 text (byte 0x{0:02X}); save it as UTF-8")]
    Encoding(u8),
    /// It starts as UTF-16 does, but has half a character somewhere.
    #[error("its UTF-16 is damaged")]
    DamagedUtf16,
    /// No format of text has this name.
    #[error("“{0:.40}” is not a format of text; use text, markdown, mdx, html, latex, rst or lines")]
    UnknownFormat(String),
    /// A part of it is past a stated limit.
    #[error("the {what} is larger than the limit of {} MiB", limit >> 20)]
    TooLarge {
        /// The part.
        what: &'static str,
        /// The limit in bytes.
        limit: usize,
    },
    /// Its markup lies too deep.
    #[error("the markup is nested more than {MAX_NESTING} deep")]
    TooDeep,
    /// This opens a group, a formula or an environment that never ends.
    #[error("“{0}” is never closed")]
    Unclosed(String),
    /// This ends a group that was never opened.
    #[error("“{0}” closes nothing")]
    Unopened(String),
    /// It is named as a Word document, but is not a sound one, for this reason.
    #[error("this cannot be read as a Word document: {0}")]
    Docx(String),
    /// A line of JSON Lines does not parse, or has other fields than are wanted.
    #[error("{}", json_fault(.0))]
    Json(serde_json::Error),
    /// A JSON Lines record lacks the field that holds its text.
    #[error("the record has no text field “{0}”")]
    MissingField(String),
    /// A record or a table's header is malformed in this way.
    #[error("{0}")]
    Record(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.name, self.problem),
            None => write!(out, "{}: {}", self.name, self.problem),
        }
    }
}

impl std::error::Error for Error {}

impl From<serde_json::Error> for Problem {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error)
    }
}

/// The parser was given one line, so its own line number would mislead.
fn json_fault(error: &serde_json::Error) -> String {
    // What starts as anything but an object is refused before its first column.
    let fault = if error.is_data() && error.column() > 1 { "not a valid record" } else { "not a JSON object" };
    format!("{fault}: {}", error.to_string().replace(" at line 1 column ", " at column "))
}
