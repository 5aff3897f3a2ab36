//! `sentval check`: finds the errors in files and folders.

mod fix;
mod interactive;
mod jobs;
mod output;
mod report;
mod tally;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use rayon::prelude::*;
use sentval_project::BASELINE_FILE;
use sentval_text::Format;

use crate::Status;
use crate::checking::CheckingArguments;
use jobs::{Job, Planner};
use output::OutputFormat;
use report::Report;

/// Small files are checked side by side, about this many bytes at a time.
const BATCH_BYTES: u64 = 1 << 19;

#[derive(Args)]
#[command(
    after_help = "Example:\n  sentval check --text 'She have two cats.'",
    group = ArgGroup::new("fixing").conflicts_with("write_baseline"),
)]
pub struct Arguments {
    /// Files and folders; `-` reads standard input [default: this folder at a terminal, or else standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check this text in place of files
    #[arg(long, conflicts_with = "paths", allow_hyphen_values = true)]
    text: Option<String>,
    /// How to read the input [default: by its extension, or else as text]
    #[arg(long, value_name = "FORMAT", value_parser = input_format())]
    input_format: Option<Format>,
    /// Take each line as one sentence of plain text
    #[arg(long, conflicts_with = "input_format")]
    lines: bool,
    /// How to write the findings
    #[arg(long, value_enum, default_value = "human")]
    format: OutputFormat,
    /// With `--format html`, name each error's kind but not its fix
    #[arg(long)]
    hints: bool,
    /// Make the safe fixes in the files, and report the rest; standard input comes back fixed
    #[arg(long, group = "fixing")]
    fix: bool,
    /// Show what `--fix` would change, and change nothing
    #[arg(long, group = "fixing", conflicts_with_all = ["format", "baseline"])]
    diff: bool,
    /// With `--fix`, ask about each of the other findings
    #[arg(long, requires = "fix", conflicts_with_all = ["text", "diff"])]
    interactive: bool,
    /// Report only the findings that are not in this baseline
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept the present findings, in this baseline [default: that of `--baseline`, or sentval-baseline.jsonl]
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<Option<PathBuf>>,
    /// Leave out the closing summary
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    checking: CheckingArguments,
}

fn input_format() -> impl TypedValueParser<Value = Format> {
    let names = PossibleValuesParser::new(["text", "markdown", "mdx", "html", "latex", "rst", "docx"]);
    names.try_map(|name| Format::named(&name).ok_or("unknown format"))
}

impl Arguments {
    fn paths(&self) -> Vec<PathBuf> {
        let default = if io::stdin().is_terminal() || self.interactive { "." } else { "-" };
        if self.paths.is_empty() { vec![default.into()] } else { self.paths.clone() }
    }

    fn baseline_to_write(&self) -> Option<&Path> {
        let named = self.write_baseline.as_ref()?;
        Some(named.as_deref().or(self.baseline.as_deref()).unwrap_or(Path::new(BASELINE_FILE)))
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    anyhow::ensure!(!arguments.hints || arguments.format == OutputFormat::Html, "--hints goes with --format html");
    let mut report = Report::new(arguments)?;
    let jobs = Planner::new(arguments).jobs(&mut report)?;
    let mut interview = arguments.interactive.then(interactive::Interview::default);
    for batch in batches(&jobs) {
        report.progress.stage(batch[0].input.name());
        if arguments.fix || arguments.diff {
            for (job, fixed) in batch.iter().zip(batch.par_iter().map(fix::prepare).collect::<Vec<_>>()) {
                fix::finish(job, fixed, arguments.diff, interview.as_mut(), &mut report)?;
            }
        } else if let [job] = batch {
            report.document(job, job.reviews())?;
        } else {
            let reviews: Vec<Vec<_>> = batch.par_iter().map(|job| job.reviews().collect()).collect();
            batch.iter().zip(reviews).try_for_each(|(job, reviews)| report.document(job, reviews))?;
        }
    }
    report.finish()
}

/// Runs of small files, and each other input alone, so that it can be streamed.
fn batches(jobs: &[Job]) -> impl Iterator<Item = &[Job]> {
    let mut bytes = 0u64;
    jobs.chunk_by(move |job, next| {
        let [own, more] = [job, next].map(|job| job.bytes.unwrap_or(u64::MAX));
        bytes = bytes.saturating_add(own);
        let fits = bytes.saturating_add(more) <= BATCH_BYTES;
        bytes *= u64::from(fits);
        fits
    })
}
