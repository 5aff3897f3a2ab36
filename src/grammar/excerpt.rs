//! A message above the line that it is about. The text has colours, which `anstream` strips where they are unwanted.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use sentval_parse::grammar::Diagnostic;

/// How many bytes of a long line are kept on each side of the mark.
const CONTEXT_BYTES: usize = 200;

pub struct Excerpt<'a> {
    pub heading: String,
    pub message: String,
    pub line: usize,
    pub text: &'a str,
    pub marked: Range<usize>,
    pub notes: Vec<String>,
}

impl Excerpt<'_> {
    pub fn render(&self, level: Level) -> String {
        let Range { start, end } = self.marked;
        let first = self.text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
        let shown = &self.text[first..self.text.floor_char_boundary(start + CONTEXT_BYTES)];
        let mark = AnnotationKind::Primary.span(start - first..shown.len().min(end - first));
        let report = level.with_name(&self.heading).primary_title(&self.message);
        let report = report.element(Snippet::source(shown).line_start(self.line).annotation(mark));
        let report = report.elements(self.notes.iter().map(|note| Level::NOTE.no_name().message(note)));
        Renderer::styled().term_width(120).render(&[report]) + "\n\n"
    }
}

/// `severity` is `error` or `warning`.
pub fn diagnostic(severity: &str, Diagnostic { place, problem }: &Diagnostic) -> String {
    // The space gives an error at the end of its line something to point at.
    let text = format!("{} ", place.text);
    let (start, first) = (place.offset, text[place.offset..].chars().next().unwrap_or(' '));
    let name = text[start..].find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(0);
    let (heading, marked) = (format!("{place}: {severity}"), start..start + name.max(first.len_utf8()));
    let excerpt =
        Excerpt { heading, message: problem.to_string(), line: place.line, text: &text, marked, notes: Vec::new() };
    excerpt.render(if severity == "error" { Level::ERROR } else { Level::WARNING })
}
