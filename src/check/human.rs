//! A finding as a person reads it: underlined in its line, with its fixes.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};

use super::output::Located;

/// How many bytes of a long line are kept on each side of a finding; the renderer trims them to its width.
const CONTEXT_BYTES: usize = 200;

pub struct Excerpts {
    renderer: Renderer,
}

impl Excerpts {
    pub fn for_standard_output() -> Self {
        let plain = AutoStream::choice(&io::stdout()) == ColorChoice::Never;
        let width = terminal_size::terminal_size_of(io::stdout()).map_or(120, |(width, _)| width.0.into());
        Self { renderer: if plain { Renderer::plain() } else { Renderer::styled() }.term_width(width) }
    }

    pub fn write(&self, out: &mut impl Write, path: &str, source: &str, found: &Located<'_>) -> io::Result<()> {
        let Located { finding, source_span: span, position } = found;
        let before = &source[source.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES))..span.start];
        let after = &source[span.end..source.floor_char_boundary(span.end + CONTEXT_BYTES)];
        let [before, after] =
            [before.rsplit('\n').next(), after.split('\n').next()].map(|part| part.map_or(0, str::len));

        let quoted = |fix: &String| if fix.is_empty() { "remove it".into() } else { format!("“{fix}”") };
        let fixes = format!("fix: {}", finding.fixes.iter().map(quoted).collect::<Vec<String>>().join(" or "));
        let excerpt = Snippet::source(&source[span.start - before..span.end + after])
            .line_start(position.line as usize)
            .annotation(AnnotationKind::Primary.span(before..before + span.len()).label(fixes));
        let heading = format!("{path}:{}:{}: {}", position.line, position.column, finding.kind);
        let report = Level::WARNING.with_name(heading).primary_title(&finding.message).element(excerpt);
        writeln!(out, "{}\n", self.renderer.render(&[report]))
    }
}
