//! Writes findings in each format.

use std::io::{self, Write};
use std::ops::Range;

use clap::ValueEnum;
use sentval_check::{Finding, Verdict};
use sentval_text::{Passage, Position, Sentence};
use serde::Serialize;

use super::human::Excerpts;

#[derive(Clone, Copy, ValueEnum)]
pub enum OutputFormat {
    /// Each error underlined in its line, with its fixes
    Human,
    /// `path:line:column: message`
    Short,
    /// One object for each sentence, right or wrong
    Json,
}

pub enum Printer {
    Human(Box<Excerpts>),
    Short,
    Json,
}

/// A finding and where it is in its passage and its file.
pub struct Located<'a> {
    pub finding: &'a Finding,
    pub source_span: Range<usize>,
    pub position: Position,
}

impl OutputFormat {
    pub fn printer(self) -> Printer {
        match self {
            Self::Human => Printer::Human(Box::new(Excerpts::for_standard_output())),
            Self::Short => Printer::Short,
            Self::Json => Printer::Json,
        }
    }
}

impl Printer {
    pub fn write(&self, out: &mut impl Write, path: &str, passage: &Passage, verdicts: &[Verdict]) -> io::Result<()> {
        let mut locator = passage.locator();
        for (sentence, verdict) in passage.sentences.iter().zip(verdicts) {
            let start = locator.locate(sentence.source_span(0..sentence.text.len()).start);
            let mut findings = verdict.findings.iter().map(|finding| {
                let source_span = sentence.source_span(finding.span.clone());
                Located { finding, position: locator.locate(source_span.start), source_span }
            });
            match self {
                Self::Human(excerpts) => {
                    findings.try_for_each(|found| excerpts.write(out, path, &passage.source, &found))?
                }
                Self::Short => findings.try_for_each(|Located { finding, position, .. }| {
                    writeln!(out, "{path}:{}:{}: {}", position.line, position.column, finding.message)
                })?,
                Self::Json => write_json(out, path, start, sentence, verdict, findings)?,
            }
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct SentenceRecord<'a> {
    path: &'a str,
    line: u64,
    column: u64,
    text: &'a str,
    valid: bool,
    probability: f64,
    findings: Vec<FindingRecord<'a>>,
}

#[derive(Serialize)]
struct FindingRecord<'a> {
    start: usize,
    end: usize,
    line: u64,
    column: u64,
    kind: &'a str,
    message: &'a str,
    confidence: f32,
    fixes: &'a [String],
}

fn write_json<'a>(
    out: &mut impl Write,
    path: &str,
    Position { line, column }: Position,
    sentence: &Sentence,
    verdict: &Verdict,
    findings: impl Iterator<Item = Located<'a>>,
) -> io::Result<()> {
    let record = |(Located { finding, position, .. }, Range { start, end }): (Located<'a>, Range<usize>)| {
        let Finding { kind, message, confidence, fixes, .. } = finding;
        FindingRecord {
            start,
            end,
            line: position.line,
            column: position.column,
            kind,
            message,
            confidence: *confidence,
            fixes,
        }
    };
    let findings: Vec<_> = findings.zip(verdict.character_spans(&sentence.text)).map(record).collect();
    let (text, valid, probability) = (&sentence.text, findings.is_empty(), verdict.probability);
    serde_json::to_writer(&mut *out, &SentenceRecord { path, line, column, text, valid, probability, findings })?;
    writeln!(out)
}
