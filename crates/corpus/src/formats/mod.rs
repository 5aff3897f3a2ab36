//! The file formats, one module for each.

pub(crate) mod anncorra;
pub(crate) mod brackets;
pub(crate) mod chunked;
pub(crate) mod columns;
pub(crate) mod conllu;
pub(crate) mod fasta;
pub(crate) mod inline;
pub(crate) mod ssf;
pub(crate) mod tagged;
pub(crate) mod text;

use std::fmt;
use std::str::FromStr;

use crate::lines::Lines;
use crate::{Error, Sentence};

/// A format of annotated files; `docs/corpus.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Universal Dependencies' ten columns.
    Conllu,
    /// A token a line, with any columns.
    Columns,
    /// A sentence a line, as `word/TAG`.
    Tagged,
    /// A document with `<field>…</field>` marks.
    Inline,
    /// Biological sequences.
    Fasta,
    /// Penn Treebank brackets.
    Brackets,
    /// AnnCorra's linear notation.
    Anncorra,
    /// Shakti Standard Format.
    Ssf,
    /// A sentence a line, as `word//tag//chunk`.
    Chunked,
    /// Raw text.
    Text,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 10] = [
        Self::Conllu,
        Self::Columns,
        Self::Tagged,
        Self::Inline,
        Self::Fasta,
        Self::Brackets,
        Self::Anncorra,
        Self::Ssf,
        Self::Chunked,
        Self::Text,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Conllu => "conllu",
            Self::Columns => "columns",
            Self::Tagged => "tagged",
            Self::Inline => "inline",
            Self::Fasta => "fasta",
            Self::Brackets => "brackets",
            Self::Anncorra => "anncorra",
            Self::Ssf => "ssf",
            Self::Chunked => "chunked",
            Self::Text => "text",
        }
    }

    /// The usual extension of its files.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Conllu | Self::Fasta | Self::Anncorra | Self::Ssf => self.name(),
            Self::Columns => "conll",
            Self::Brackets => "mrg",
            Self::Tagged | Self::Inline | Self::Chunked | Self::Text => "txt",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or("there is no such format")
    }
}

/// A format's reader.
pub(crate) trait Parse {
    /// The next sentence, or `None` after the last.
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error>;
}

/// Appends a value with each of the `forbidden` characters turned into an underscore.
fn push_cell(out: &mut String, value: &str, forbidden: impl Fn(char) -> bool) {
    if value.contains(&forbidden) {
        out.push_str(&value.replace(forbidden, "_"));
    } else {
        out.push_str(value);
    }
}
