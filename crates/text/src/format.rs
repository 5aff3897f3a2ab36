//! The formats of documents, and the names that stand for them.

use std::path::Path;

use crate::Problem;

/// How a document's prose is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Plain text.
    Plain,
    /// CommonMark with tables, footnotes, maths, front matter, HTML and the directives of site generators.
    Markdown,
    /// Markdown with JSX.
    Mdx,
    /// HTML, with template tags.
    Html,
    /// LaTeX.
    Latex,
    /// reStructuredText, with Sphinx's roles and directives.
    Rst,
    /// A Word document. Its source is its text, with a paragraph on each line.
    Docx,
    /// Plain text in which each line, even an empty one, is one sentence.
    Lines,
}

impl Format {
    /// The format that a file's extension names, in any letter case and under that of a compressor; else plain text.
    pub fn of(path: &Path) -> Self {
        match &*path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase() {
            "gz" | "zst" | "xz" | "bz2" => Self::of(&path.with_extension("")),
            extension => Self::named(extension).unwrap_or(Self::Plain),
        }
    }

    /// The format of an extension, or of an editor's name for a language.
    pub fn named(name: &str) -> Option<Self> {
        Some(match &*name.to_ascii_lowercase() {
            "txt" | "text" | "plain" | "plaintext" => Self::Plain,
            "md" | "markdown" | "mdown" | "mkd" | "rmd" | "qmd" => Self::Markdown,
            "mdx" => Self::Mdx,
            "html" | "htm" | "xhtml" => Self::Html,
            "tex" | "latex" | "ltx" => Self::Latex,
            "rst" | "restructuredtext" => Self::Rst,
            "docx" => Self::Docx,
            _ => return None,
        })
    }

    /// The format that a caller names for text in memory: any but Word's, or `lines`.
    pub fn of_text(name: &str) -> Result<Self, Problem> {
        let named = if name.eq_ignore_ascii_case("lines") { Some(Self::Lines) } else { Self::named(name) };
        named.filter(|&format| format != Self::Docx).ok_or_else(|| Problem::UnknownFormat(name.into()))
    }

    /// `text` as a comment, if the format has comments.
    pub fn comment(self, text: &str) -> Option<String> {
        match self {
            Self::Markdown | Self::Html => Some(format!("<!-- {text} -->")),
            Self::Mdx => Some(format!("{{/* {text} */}}")),
            Self::Latex => Some(format!("% {text}")),
            Self::Rst => Some(format!(".. {text}")),
            Self::Plain | Self::Docx | Self::Lines => None,
        }
    }
}
