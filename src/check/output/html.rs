//! A marked-up copy to print and hand back: each document on its own pages, with notes beside its paragraphs.

use std::io::{self, Write};
use std::ops::Range;

use sentval_check::Finding;
use sentval_project::Review;
use sentval_text::{Block, OBJECT, Sentence, TokenKind};

use super::{Printer, meaning};
use crate::check::tally::{Kinds, counted};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"#;

/// A longer formula or tag is shown as a box.
const MAX_SHOWN_BYTES: usize = 60;

pub struct MarkedCopy {
    hides_fixes: bool,
    documents: Vec<Sheet>,
}

#[derive(Default)]
struct Sheet {
    path: String,
    kinds: Kinds,
    words: usize,
    /// How many findings have been given a number.
    numbered: usize,
    body: String,
}

impl MarkedCopy {
    pub fn new(hides_fixes: bool) -> Self {
        Self { hides_fixes, documents: Vec::new() }
    }
}

impl Printer for MarkedCopy {
    fn passage(&mut self, _: &mut dyn Write, path: &str, review: &Review) -> io::Result<()> {
        let sheet = match self.documents.last_mut() {
            Some(sheet) if sheet.path == path => sheet,
            _ => self.documents.push_mut(Sheet { path: path.into(), ..Sheet::default() }),
        };
        sheet.kinds.add(review);
        let checked = review.passage.sentences.iter().zip(review.verdicts.iter().map(|verdict| &verdict.findings[..]));
        let mut sentences: Vec<_> = checked.chain(review.skipped.iter().map(|sentence| (sentence, &[][..]))).collect();
        sentences.sort_by_key(|(sentence, _)| (sentence.paragraph, sentence.source_span(0..sentence.text.len()).start));
        for paragraph in sentences.chunk_by(|one, next| one.0.paragraph == next.0.paragraph) {
            sheet.paragraph(&review.passage.source, paragraph, self.hides_fixes);
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, failures: &[String]) -> io::Result<()> {
        let title = if let [only] = &self.documents[..] { escaped(&only.path) } else { "Marked copies".into() };
        writeln!(out, "{HEAD}<title>{title}</title>\n<style>\n{}</style>", include_str!("marked-copy.css"))?;
        failures.iter().try_for_each(|failure| writeln!(out, "<p class=\"failure\">{}</p>", escaped(failure)))?;
        for Sheet { path, kinds, words, body, .. } in &self.documents {
            let (findings, words) = (counted(kinds.total(), "finding"), counted(*words, "word"));
            writeln!(out, "<article>\n<header><h1>{}</h1><p>{findings} in {words}</p><table>", escaped(path))?;
            for (kind, count) in kinds.commonest_first() {
                writeln!(out, "<tr><td>{count}<th>{}<td>{}", escaped(kind), escaped(meaning(kind)))?;
            }
            writeln!(out, "</table></header>\n{body}</article>")?;
        }
        writeln!(out, "</html>")
    }
}

impl Sheet {
    fn paragraph(&mut self, source: &str, sentences: &[(&Sentence, &[Finding])], hides_fixes: bool) {
        let (first_number, mut text, mut notes) = (self.numbered + 1, String::new(), String::new());
        for &(sentence, findings) in sentences {
            let mut done = 0;
            for finding in findings {
                self.numbered += 1;
                // A space that a fix takes with its word is not underlined.
                let end = finding.span.start + sentence.text[finding.span.clone()].trim_end().len();
                let fix = finding.fixes.first().filter(|_| !hides_fixes).map(|fix| match fix.trim() {
                    "" => " class=\"cut\">".into(),
                    fix => format!(" data-fix=\"{}\">", escaped(fix)),
                });
                let [before, wrong] =
                    [done..finding.span.start, finding.span.start..end].map(|span| prose(source, sentence, span));
                text +=
                    &format!("{before}<mark{}{wrong}</mark><sup>{}</sup>", fix.unwrap_or(">".into()), self.numbered);
                let note = if hides_fixes { meaning(&finding.kind) } else { &finding.message };
                notes += &format!("<li><b>{}</b> {}", escaped(&finding.kind), escaped(note));
                done = end;
            }
            text += &(prose(source, sentence, done..sentence.text.len()) + " ");
            self.words += sentence.tokens.iter().filter(|token| token.kind == TokenKind::Word).count();
        }
        let (open, close) = match sentences[0].0.block {
            Block::Text => ("p", "p"),
            Block::Heading => ("h2", "h2"),
            Block::Item | Block::Cell => ("p class=\"item\"", "p"),
            Block::Quotation | Block::QuotedFragment => ("blockquote", "blockquote"),
        };
        let notes = if notes.is_empty() { notes } else { format!("<ol start=\"{first_number}\">{notes}</ol>") };
        self.body += &format!("<section><{open}>{}</{close}>{notes}</section>\n", text.trim_end());
    }
}

/// Part of a sentence as HTML. Its code is set as code, and so is the source of a short formula or address.
fn prose(source: &str, sentence: &Sentence, span: Range<usize>) -> String {
    let (mut html, mut done) = (String::new(), span.start);
    let first = sentence.tokens.partition_point(|token| token.start < span.start);
    for token in sentence.tokens[first..].iter().take_while(|token| token.end <= span.end) {
        let (text, written) = (token.text(&sentence.text), &source[sentence.source_span(token.span())]);
        let code = match text.chars().next() {
            Some('`') if token.kind == TokenKind::Opaque => text.trim_matches('`'),
            Some(OBJECT) if written.len() <= MAX_SHOWN_BYTES => written,
            _ => continue,
        };
        html += &format!("{}<code>{}</code>", escaped(&sentence.text[done..token.start]), escaped(code));
        done = token.end;
    }
    html + &escaped(&sentence.text[done..span.end])
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace(OBJECT, "▫")
}
