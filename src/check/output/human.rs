//! A finding as a person reads it: underlined in its line, with its fixes.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use sentval_project::{Found, Review};

use super::{Located, Printer, located, printable};

/// How many bytes of a long line are kept on each side of a finding; the renderer trims them to its width.
const CONTEXT_BYTES: usize = 200;

pub struct Excerpts {
    renderer: Renderer,
}

impl Excerpts {
    /// In colour if `stream` is a terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` says otherwise.
    pub fn for_stream(stream: &impl RawStream) -> Self {
        let plain = AutoStream::choice(stream) == ColorChoice::Never;
        let width =
            terminal_size::terminal_size().filter(|_| stream.is_terminal()).map_or(120, |(width, _)| width.0.into());
        Self { renderer: if plain { Renderer::plain() } else { Renderer::styled() }.term_width(width) }
    }

    /// A fix as it is offered.
    pub fn quoted(fix: &str) -> String {
        if fix.is_empty() { "remove it".into() } else { format!("“{fix}”") }
    }

    pub fn write(&self, out: &mut dyn Write, path: &str, place: &Located<'_>) -> io::Result<()> {
        let Located { found: Found { source, finding, span, .. }, start, .. } = place;
        let before = &source[source.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES))..span.start];
        let after = &source[span.end..source.floor_char_boundary(span.end + CONTEXT_BYTES)];
        let [before, after] =
            [before.rsplit('\n').next(), after.split('\n').next()].map(|part| part.map_or(0, str::len));

        let fixes: Vec<String> = finding.fixes.iter().map(|fix| Self::quoted(fix)).collect();
        let label = (!fixes.is_empty()).then(|| format!("fix: {}", fixes.join(" or ")));
        let excerpt = Snippet::source(&source[span.start - before..span.end + after])
            .line_start(start.line as usize)
            .annotation(AnnotationKind::Primary.span(before..before + span.len()).label(label));
        let heading = format!("{}:{}:{}: {}", printable(path), start.line, start.column, finding.kind);
        let report = Level::WARNING.with_name(heading).primary_title(&finding.message).element(excerpt);
        writeln!(out, "{}\n", self.renderer.render(&[report]))
    }
}

impl Printer for Excerpts {
    fn passage(&mut self, out: &mut dyn Write, path: &str, review: &Review) -> io::Result<()> {
        located(review).try_for_each(|place| self.write(out, path, &place))
    }
}
