//! `sentval corpus stats`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use sentval_corpus::Statistics;

use super::ReadArguments;
use crate::output::Figures;

/// Count the sentences, tokens, labels and spans of annotated files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sentval corpus stats train.conllu --column upos")]
pub struct Arguments {
    /// Annotated files, counted together [default: standard input]
    files: Vec<PathBuf>,
    /// The column whose labels are counted [default: the last; in CoNLL-U, xpos]
    #[arg(long)]
    column: Option<String>,
    /// How to print the counts
    #[arg(long, value_enum, default_value = "table")]
    format: Figures,
    #[command(flatten)]
    read: ReadArguments,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let mut statistics = Statistics::default();
    arguments.read.for_each(&arguments.files, |file, sentence| {
        let labels = match sentence.labels(arguments.column.as_deref()) {
            Ok(column) => &column.values[..],
            Err(_) if arguments.column.is_none() => &[],
            Err(problem) => return Err(problem.at(file, sentence.line).into()),
        };
        statistics.add(&sentence, labels);
        Ok(())
    })?;
    let mut out = io::stdout().lock();
    if arguments.format == Figures::Json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&statistics)?)?);
    }
    let Statistics { documents, sentences, tokens, types, longest, .. } = statistics;
    for (name, count) in
        [("documents", documents), ("sentences", sentences), ("tokens", tokens), ("types", types), ("longest", longest)]
    {
        writeln!(out, "{name:<16}{count:>10}")?;
    }
    write_counts(&mut out, "label", &statistics.labels)?;
    Ok(write_counts(&mut out, "span", &statistics.spans)?)
}

fn write_counts(out: &mut impl Write, heading: &str, counts: &BTreeMap<String, usize>) -> io::Result<()> {
    let mut rows: Vec<_> = counts.iter().collect();
    rows.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    if !rows.is_empty() {
        writeln!(out, "\n{heading:<16}{:>10}", "count")?;
    }
    rows.iter().try_for_each(|(name, count)| writeln!(out, "{name:<16}{count:>10}"))
}
