//! Writes findings in each format.

mod html;
mod human;
mod lines;
mod sarif;

use std::io::{self, Write};

use clap::ValueEnum;
use sentval_project::{Found, KINDS, Review};
use sentval_text::Position;

pub use human::Excerpts;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    /// Each error underlined in its line, with its fixes
    #[value(aliases = ["table", "text"])]
    Human,
    /// `path:line:column: message`
    Short,
    /// One object for each sentence, right or wrong
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A marked-up copy to print
    Html,
}

pub trait Printer {
    /// Takes the next passage of the document `path`.
    fn passage(&mut self, out: &mut dyn Write, path: &str, review: &Review) -> io::Result<()>;

    /// Ends the output, given the message for each input that could not be checked.
    fn finish(&mut self, _out: &mut dyn Write, _failures: &[String]) -> io::Result<()> {
        Ok(())
    }
}

impl OutputFormat {
    pub fn printer(self, hides_fixes: bool) -> Box<dyn Printer> {
        match self {
            Self::Human => Box::new(Excerpts::for_stream(&io::stdout())),
            Self::Short => Box::new(lines::Short),
            Self::Json => Box::new(lines::Json),
            Self::Sarif => Box::<sarif::Sarif>::default(),
            Self::Github => Box::new(lines::Github),
            Self::Html => Box::new(html::MarkedCopy::new(hides_fixes)),
        }
    }
}

/// A finding and where it is in its file.
pub struct Located<'a> {
    pub found: Found<'a>,
    pub start: Position,
    /// The place after its last character.
    pub end: Position,
}

/// The findings in the order of the source.
pub fn located(review: &Review) -> impl Iterator<Item = Located<'_>> {
    let (mut findings, mut locator) = (review.findings().collect::<Vec<_>>(), review.passage.locator());
    findings.sort_by_key(|found| found.span.start);
    findings.into_iter().map(move |found| Located {
        start: locator.locate(found.span.start),
        end: locator.locate(found.span.end),
        found,
    })
}

/// A file's name or words, without the control characters that would break a line or command a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

/// What a kind of error means; for one that only another model has, its name.
fn meaning(kind: &str) -> &str {
    KINDS.iter().find(|(name, _)| *name == kind).map_or(kind, |(_, meaning)| meaning)
}
