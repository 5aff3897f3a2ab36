//! Sorts an input's lines into the kept, the rejected and the malformed.

use std::borrow::Cow;
use std::io::Write;
use std::ops::AddAssign;
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, bail, ensure};
use rayon::prelude::*;
use sentval_lm::Corpus;
use sentval_text::{Input, Problem, json_field};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Arguments;
use super::measure::Measure;
use crate::lm::note;
use crate::lm::source::has_json_name;
use crate::progress::Progress;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub bad: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.passed += more.passed;
        self.failed += more.failed;
        self.bad += more.bad;
    }
}

/// What became of some lines.
#[derive(Default)]
pub struct Sifted {
    /// The kept, the rejected and the malformed, each ended by LF.
    pub bytes: [Vec<u8>; 3],
    pub counts: Counts,
    /// The number of the last line that is dealt with, if any is.
    pub last_line: Option<u64>,
}

pub struct Sieve<'a> {
    pub arguments: &'a Arguments,
    measure: Measure,
    /// The field that gets a record's score, if records are annotated.
    annotation: Option<&'a str>,
    progress: Progress,
    records: AtomicU64,
    inspection: Once,
}

impl<'a> Sieve<'a> {
    pub fn new(arguments: &'a Arguments, measure: Measure, progress: Progress) -> Self {
        let annotation = arguments.annotate.as_ref().map(|name| name.as_deref().unwrap_or(measure.name()));
        Self { arguments, measure, annotation, progress, records: 0.into(), inspection: Once::new() }
    }

    pub fn note(&self, message: impl std::fmt::Display) {
        self.progress.suspend(|| note(message));
    }

    /// Gives `sink` the lines after line `done`, in order. A malformed record that cannot be set aside ends it, once
    /// the lines before it are given.
    pub fn sift(
        &self,
        input: &Input,
        done: u64,
        mut sink: impl FnMut(&Sifted) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Arguments { field, lines: is_plain, .. } = self.arguments;
        let mut is_json = (*is_plain || field.is_some() || has_json_name(input)).then_some(!is_plain);
        Corpus::from(input.clone()).for_each_block(self.measure.block_bytes(), |lines| {
            let first = || lines.iter().find(|(_, line)| !is_blank(line));
            is_json = is_json.or_else(|| first().map(|(_, line)| looks_like_json(line)));
            let field = (is_json == Some(true)).then(|| field.as_deref().unwrap_or("text"));
            let is_record = |&(number, line): &(u64, &[u8])| number > done && !(field.is_some() && is_blank(line));
            let records: Vec<_> = lines.iter().copied().filter(is_record).collect();
            let mut sifted = Sifted::default();
            let outcome = self.sift_block(input.name(), &records, field, &mut sifted);
            let count = self.records.fetch_add(records.len() as u64, Ordering::Relaxed) + records.len() as u64;
            self.progress.stage(format!("{count} records; reading {}", input.name()));
            sink(&sifted).and(outcome)
        })
    }

    fn sift_block(
        &self,
        name: &str,
        records: &[(u64, &[u8])],
        field: Option<&str>,
        sifted: &mut Sifted,
    ) -> anyhow::Result<()> {
        let texts: Vec<_> = records.par_iter().map(|(_, record)| text_of(record, field)).collect();
        let sound: Vec<&str> = texts.iter().flatten().map(|text| &**text).collect();
        if !sound.is_empty() {
            self.inspection.call_once(|| self.progress.suspend(|| self.measure.inspect(&sound)));
        }
        let mut scores = self.measure.scores(&sound).context(name.to_owned())?.into_iter();
        let ([kept, rejected, bad], counts) = (&mut sifted.bytes, &mut sifted.counts);
        for (&(number, record), text) in records.iter().zip(&texts) {
            if let Err(problem) = text {
                if self.arguments.bad_records.is_none() {
                    bail!("{name}:{number}: {problem}; --bad-records sets such records aside");
                }
                self.note(format_args!("{name}:{number}: {problem}"));
                append(bad, record);
                counts.bad += 1;
            } else {
                let score = scores.next().expect("each text has a score");
                let passes = self.measure.passes(score);
                match self.annotation {
                    None => append(if passes { kept } else { rejected }, record),
                    Some(_) if field.is_none() => write!(kept, "{score}\t").map(|()| append(kept, record))?,
                    Some(added) => {
                        ensure!(
                            !has_field(record, added),
                            "{name}:{number}: the record has a field “{added}”; name another with --annotate=NAME"
                        );
                        append_with_field(kept, record, added, score)?;
                    }
                }
                *if passes { &mut counts.passed } else { &mut counts.failed } += 1;
            }
            sifted.last_line = Some(number);
        }
        Ok(())
    }
}

fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

fn looks_like_json(line: &[u8]) -> bool {
    line.trim_ascii().strip_prefix(b"{").is_some_and(|inside| inside.trim_ascii().starts_with(b"\""))
}

fn text_of<'a>(record: &'a [u8], field: Option<&str>) -> Result<Cow<'a, str>, Problem> {
    if record.contains(&0) {
        return Err(Problem::Binary);
    }
    let line = str::from_utf8(record).map_err(|error| Problem::Encoding(record[error.valid_up_to()]))?;
    field.map_or(Ok(line.trim_end_matches('\r').into()), |field| json_field(line, field).map(Cow::from))
}

fn has_field(record: &[u8], name: &str) -> bool {
    serde_json::from_slice::<Map<String, Value>>(record).is_ok_and(|object| object.contains_key(name))
}

fn append(out: &mut Vec<u8>, record: &[u8]) {
    out.extend_from_slice(record);
    out.push(b'\n');
}

/// Appends a record that has some field, with one more at its end and no other byte changed.
fn append_with_field(out: &mut Vec<u8>, record: &[u8], name: &str, score: f64) -> std::io::Result<()> {
    let (fields, closing) = record.split_at(record.trim_ascii_end().len() - 1);
    out.extend_from_slice(fields);
    write!(out, ",{}:{}", json!(name), json!(score)).map(|()| append(out, closing))
}
