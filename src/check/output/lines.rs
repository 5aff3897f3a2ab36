//! The formats with one line for each finding or sentence.

use std::io::{self, Write};

use sentval_project::Review;

use super::{Located, Printer, located, printable};

pub struct Short;

impl Printer for Short {
    fn passage(&mut self, out: &mut dyn Write, path: &str, review: &Review) -> io::Result<()> {
        let path = printable(path);
        located(review).try_for_each(|Located { found, start, .. }| {
            writeln!(out, "{path}:{}:{}: {}", start.line, start.column, printable(&found.finding.message))
        })
    }
}

pub struct Json;

impl Printer for Json {
    fn passage(&mut self, out: &mut dyn Write, path: &str, review: &Review) -> io::Result<()> {
        let mut lines = Vec::new();
        for record in review.records(Some(path)) {
            serde_json::to_writer(&mut lines, &record)?;
            lines.push(b'\n');
        }
        out.write_all(&lines)
    }
}

/// The workflow commands of GitHub Actions.
pub struct Github;

impl Printer for Github {
    fn passage(&mut self, out: &mut dyn Write, path: &str, review: &Review) -> io::Result<()> {
        let file = property(path.trim_start_matches("./"));
        for Located { found, start, end } in located(review) {
            // GitHub takes columns only within one line, and its last column is inclusive.
            let extent = if start.line == end.line {
                format!("col={},endColumn={}", start.column, start.column.max(end.column - 1))
            } else {
                format!("endLine={}", end.line)
            };
            let (title, message) = (property(&found.finding.kind), data(&found.finding.message));
            writeln!(out, "::warning file={file},line={},{extent},title={title}::{message}", start.line)?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, failures: &[String]) -> io::Result<()> {
        failures.iter().try_for_each(|failure| writeln!(out, "::error::{}", data(failure)))
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
