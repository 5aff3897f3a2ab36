//! Sorts an input's records into the kept, the rejected and the malformed.

use std::ops::AddAssign;
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, anyhow, bail};
use rayon::prelude::*;
use sentval_text::{Input, Record, Records};
use serde::{Deserialize, Serialize};

use super::Arguments;
use super::measure::Measure;
use crate::lm::note;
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

/// What became of some records.
#[derive(Default)]
pub struct Sifted {
    /// The kept, the rejected and the malformed, each ended by LF.
    pub bytes: [Vec<u8>; 3],
    pub counts: Counts,
    /// The line on which the last of them starts, if there are any.
    pub last_line: Option<u64>,
    /// Whether they are only a table's header, which the kept and the rejected both get.
    pub is_header: bool,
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

    /// Gives `sink` the records after line `done`, in order. A malformed record that cannot be set aside ends it, once
    /// those before it are given.
    pub fn sift(
        &self,
        input: &Input,
        done: u64,
        mut sink: impl FnMut(&Sifted) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut is_past_header = false;
        self.arguments.fields.corpus(input.clone()).for_each_block(self.measure.block_bytes(), |records, block| {
            if let Some(header) = records.header().filter(|header| header.line > done && !is_past_header) {
                is_past_header = true;
                let mut line = Vec::new();
                self.append(&mut line, records, header, 0.0)?;
                let (bytes, last_line) = ([line.clone(), line, Vec::new()], Some(header.line));
                sink(&Sifted { bytes, counts: Counts::default(), last_line, is_header: true })?;
            }
            let (block, mut sifted) =
                (&block[block.partition_point(|record| record.line <= done)..], Sifted::default());
            let outcome = self.sift_block(input.name(), records, block, &mut sifted);
            let count = self.records.fetch_add(block.len() as u64, Ordering::Relaxed) + block.len() as u64;
            self.progress.stage(format!("{count} records; reading {}", input.name()));
            sink(&sifted).and(outcome)
        })
    }

    fn sift_block(&self, name: &str, records: &Records, block: &[Record], sifted: &mut Sifted) -> anyhow::Result<()> {
        let contents: Vec<_> = block.par_iter().map(|record| records.read(record)).collect();
        let texts: Vec<&str> = contents.iter().flatten().map(|content| &*content.text).collect();
        if !texts.is_empty() {
            self.inspection.call_once(|| self.progress.suspend(|| self.measure.inspect(&texts)));
        }
        let mut scores = self.measure.scores(&texts).context(name.to_owned())?.into_iter();
        let ([kept, rejected, bad], counts) = (&mut sifted.bytes, &mut sifted.counts);
        for (record, content) in block.iter().zip(&contents) {
            if let Err(error) = content {
                if self.arguments.bad_records.is_none() {
                    bail!("{error}; --bad-records sets such records aside");
                }
                self.note(error);
                append_line(bad, &record.bytes);
                counts.bad += 1;
            } else {
                let score = scores.next().expect("each text has a score");
                let passes = self.measure.passes(score);
                self.append(if passes || self.annotation.is_some() { kept } else { rejected }, records, record, score)?;
                *if passes { &mut counts.passed } else { &mut counts.failed } += 1;
            }
            sifted.last_line = Some(record.line);
        }
        Ok(())
    }

    /// Appends a record, with its score if records are annotated.
    fn append(&self, out: &mut Vec<u8>, records: &Records, record: &Record, score: f64) -> anyhow::Result<()> {
        let annotated = self.annotation.map(|name| records.extended(record, name, score)).transpose();
        let annotated = annotated.map_err(|error| anyhow!("{error}; name another with --annotate=NAME"))?;
        append_line(out, annotated.as_deref().unwrap_or(&record.bytes));
        Ok(())
    }
}

fn append_line(out: &mut Vec<u8>, line: &[u8]) {
    out.extend_from_slice(line);
    out.push(b'\n');
}
