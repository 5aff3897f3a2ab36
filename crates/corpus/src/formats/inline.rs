//! A document with `<field>…</field>` marks. It is not XML: marks may cross, and other angle brackets are text.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Parse;
use crate::lines::Lines;
use crate::{Cell, Cut, Error, Problem, Scheme, Sentence, Span, column, is_span_label, runs, spans};

pub(crate) struct Parser {
    pub fields: Vec<String>,
}

/// Something written like a mark.
struct Mark<'a> {
    name: &'a str,
    closes: bool,
    bytes: Range<usize>,
}

/// A marked stretch of the text without its marks.
struct Field<'a> {
    name: &'a str,
    bytes: Range<usize>,
    line: usize,
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '-'
}

fn marks(text: &str) -> impl Iterator<Item = Mark<'_>> {
    text.match_indices('<').filter_map(|(start, _)| {
        let closes = text[start + 1..].starts_with('/');
        let rest = &text[start + 1 + usize::from(closes)..];
        let (name, after) = rest.split_at(rest.find(|character| !is_in_name(character))?);
        let end = text.len() - after.strip_prefix('>')?.len();
        name.starts_with(char::is_alphabetic).then_some(Mark { name, closes, bytes: start..end })
    })
}

pub(crate) fn has_closing_mark(line: &str) -> bool {
    marks(line).any(|mark| mark.closes)
}

impl Parser {
    /// The text without marks, and its fields in order. An error comes with its line.
    fn unmark<'a>(&'a self, marked: &'a str) -> Result<(String, Vec<Field<'a>>), (usize, Problem)> {
        let closed: HashSet<String> = marks(marked).filter(|m| m.closes).map(|m| m.name.to_lowercase()).collect();
        let mut open = HashMap::<String, Field>::default();
        let (mut text, mut fields, mut copied, mut line) = (String::new(), Vec::new(), 0, 1);
        for mark in marks(marked) {
            let key = mark.name.to_lowercase();
            let chosen = self.fields.iter().find(|field| field.to_lowercase() == key);
            if chosen.is_none() && !closed.contains(&key) {
                continue;
            }
            let before = &marked[copied..mark.bytes.start];
            text.push_str(before);
            (line, copied) = (line + before.matches('\n').count(), mark.bytes.end);
            let Some(name) = chosen.map(String::as_str).or(self.fields.is_empty().then_some(mark.name)) else {
                continue;
            };
            if mark.closes {
                let field = open.remove(&key).ok_or_else(|| (line, Problem::UnopenedMark(name.into())))?;
                fields.push(Field { bytes: field.bytes.start..text.len(), ..field });
            } else if let Some(earlier) = open.insert(key, Field { name, bytes: text.len()..text.len(), line }) {
                return Err((earlier.line, Problem::UnclosedMark(name.into())));
            }
        }
        if let Some(field) = open.values().min_by_key(|field| (field.bytes.start, field.name)) {
            return Err((field.line, Problem::UnclosedMark(field.name.into())));
        }
        text.push_str(&marked[copied..]);
        fields.sort_by_key(|field| (field.bytes.start, std::cmp::Reverse(field.bytes.end)));
        Ok((text, fields))
    }

    /// The text is cut without regard to the marks, as unmarked text is; a field has each token that it touches.
    fn document(&self, marked: &str) -> Result<Option<Sentence>, (usize, Problem)> {
        let (text, fields) = self.unmark(marked)?;
        if let Some([outer, inner]) = fields.array_windows().find(|[outer, inner]| inner.bytes.start < outer.bytes.end)
        {
            return Err((inner.line, Problem::OverlappingMarks { outer: outer.name.into(), inner: inner.name.into() }));
        }
        let Some(sentence) = Cut::Document.apply(&text).pop() else { return Ok(None) };
        let tokens = sentence.source.as_ref().map_or(&[][..], |source| &source.tokens);
        let mut spans: Vec<Span> = Vec::new();
        for field in &fields {
            let taken = spans.last().map_or(0, |last| last.tokens.end);
            let start = tokens.partition_point(|token| token.end <= field.bytes.start).max(taken);
            let end = tokens.partition_point(|token| token.start < field.bytes.end);
            spans.extend((start < end).then_some(Span { kind: field.name, tokens: start..end }));
        }
        let labels = Scheme::Iob2.labels(&spans, sentence.len());
        Ok(Some(sentence.with(column::LABEL, labels)))
    }
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        let mut marked = String::new();
        while lines.advance()? {
            marked.extend([lines.raw(), "\n"]);
        }
        self.document(&marked).map_err(|(line, problem)| lines.error_at(line, problem))
    }
}

pub(crate) fn write(sentence: &Sentence, labels: &[Cell], out: &mut String) -> Result<(), &'static str> {
    let spans = if labels.iter().all(|label| is_span_label(label)) { spans(labels) } else { runs(labels) };
    if !spans.iter().all(|span| span.kind.starts_with(char::is_alphabetic) && span.kind.chars().all(is_in_name)) {
        return Err("a label is not a name that a mark can have");
    }
    let source = sentence.source_or_joined(" ");
    let mut copied = 0;
    for span in spans {
        let (start, end) = (source.tokens[span.tokens.start].start, source.tokens[span.tokens.end - 1].end);
        out.extend([&source.text[copied..start], "<", span.kind, ">", &source.text[start..end], "</", span.kind, ">"]);
        copied = end;
    }
    out.extend([source.text[copied..].trim_end_matches('\n'), "\n"]);
    Ok(())
}
