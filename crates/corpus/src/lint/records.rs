//! A file in stretches that are read apart, so that a fault in one does not hide those in the next.

use std::ops::Range;

use super::{Fault, Finding};
use crate::formats::anncorra::OpenBrackets;
use crate::formats::ssf;
use crate::lines::Lines;
use crate::{BLANK, Error, Format, Problem, ReadOptions, Reader, Sentence, column};

pub(super) struct Record<'a> {
    pub text: &'a str,
    /// Where it starts in the file.
    pub start: usize,
    pub line: usize,
    pub sentences: Vec<Sentence>,
}

pub(super) fn split(text: &str, format: Format) -> Vec<Record<'_>> {
    let depths = text.bytes().scan(0i64, |depth, byte| {
        *depth += i64::from(byte == b'(') - i64::from(byte == b')');
        Some(*depth)
    });
    // Only a balanced file can be trusted to start a line with a bracket in the middle of a tree.
    let is_balanced = format == Format::Brackets
        && depths.map(|depth| (depth >= 0).then_some(depth)).try_fold(0, |_, depth| depth) == Some(0);
    let (mut records, mut start, mut previous) = (Vec::<Record>::new(), 0, "");
    let (mut open, mut depth) = (OpenBrackets::default(), 0i64);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let starts_record = match format {
            Format::Anncorra => !open.continue_in(line),
            Format::Brackets => line.starts_with('(') && (depth == 0 || !is_balanced || starts_with_wrapper(line)),
            Format::Conllu => previous.trim().is_empty(),
            Format::Ssf => ssf::starts_sentence(line),
            Format::Tagged => true,
            Format::Chunked => previous.split_ascii_whitespace().count() != 1,
            Format::Columns | Format::Inline | Format::Fasta | Format::Text => false,
        };
        match records.last_mut().filter(|_| !starts_record) {
            Some(record) => record.text = &text[record.start..start + line.len()],
            None => {
                records.push(Record { text: line, start, line: number, sentences: Vec::new() });
                (open, depth) = Default::default();
            }
        }
        match format {
            Format::Anncorra if !line.starts_with('#') => open.add(line),
            Format::Brackets => depth += line.matches('(').count() as i64 - line.matches(')').count() as i64,
            _ => {}
        }
        (start, previous) = (start + line.len(), line);
    }
    records
}

fn starts_with_wrapper(line: &str) -> bool {
    line[1..].trim_start().starts_with('(') || line.starts_with("(ROOT") || line.starts_with("(TOP")
}

/// The sentences of a text, and its faults with their lines.
fn read(text: &str, line: usize, options: &ReadOptions) -> (Vec<Sentence>, Vec<(usize, Problem)>) {
    let (mut sentences, mut errors) = (Vec::new(), Vec::new());
    match Reader::of(Lines::of_text("", text, line), options) {
        Ok(mut reader) => {
            reader
                .by_ref()
                .for_each(|next| next.map(|one| sentences.push(one)).unwrap_or_else(|error| errors.push(error)));
            errors.extend(reader.take_skipped());
        }
        Err(error) => errors.push(error),
    }
    let placed = |error| if let Error::Content { line, problem, .. } = error { Some((line, problem)) } else { None };
    (sentences, errors.into_iter().filter_map(placed).collect())
}

impl Record<'_> {
    pub fn read(&mut self, options: &ReadOptions, findings: &mut Vec<Finding>) {
        let (sentences, mut faults) = read(self.text, self.line, options);
        let has_heads = |sentence: &&Sentence| {
            sentence.column(column::HEAD).is_some_and(|heads| heads.iter().any(|head| head != BLANK))
        };
        let trees = sentences.iter().filter(has_heads);
        faults.extend(trees.filter_map(|sentence| Some((sentence.line, sentence.tree_heads().err()?))));
        for (line, problem) in faults {
            let is_whole = |(bytes, text): &(Range<usize>, String)| {
                let mended = [&self.text[..bytes.start], text, &self.text[bytes.end..]].concat();
                read(&mended, self.line, options).1.is_empty()
            };
            let mend = self.mend(&problem).filter(is_whole).map(|(bytes, text)| (self.in_file(bytes), text));
            let fault = if problem == Problem::NoTree { Fault::Tree } else { Fault::of(&problem) };
            findings.push(Finding { mend, ..Finding::new(line, fault, problem.to_string()) });
        }
        self.sentences = sentences;
    }

    /// A bracket's partner can be missing from anywhere, except where the bracket is around the whole sentence.
    fn mend(&self, problem: &Problem) -> Option<(Range<usize>, String)> {
        let (text, end) = (self.text.trim(), self.text.trim_end().len());
        let braces = text.matches(['{', '}']).count();
        match problem {
            Problem::UnclosedUnit('{') if braces == 1 && text.starts_with('{') => Some((end..end, " }".into())),
            Problem::UnopenedUnit('}') if braces == 1 && text.ends_with('}') => {
                Some((end - text.len()..end - text.len(), "{ ".into()))
            }
            Problem::UnopenedUnit(sign) if text.strip_suffix(*sign)?.trim_end().ends_with(*sign) => {
                Some((text[..text.len() - 1].trim_end().len() + end - text.len()..end, String::new()))
            }
            Problem::UnopenedBracket => {
                let surplus = text.matches(')').count().checked_sub(text.matches('(').count())?;
                text.ends_with(&")".repeat(surplus)).then(|| (end - surplus..end, String::new()))
            }
            _ => None,
        }
    }

    pub fn in_file(&self, bytes: Range<usize>) -> Range<usize> {
        self.start + bytes.start..self.start + bytes.end
    }

    pub fn line_at(&self, byte: usize) -> usize {
        self.line + self.text[..byte].matches('\n').count()
    }
}
