//! `sentval check`: finds the errors in files.

mod human;
mod output;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use sentval_text::{Document, Format, Input};

use crate::checking::CheckingArguments;
use crate::progress::Progress;
use crate::{Status, report};
use output::OutputFormat;

#[derive(Args)]
#[command(after_help = "Examples:\n  sentval check essay.md\n  sentval check --text 'She go home.'")]
pub struct Arguments {
    /// Plain text or Markdown files; `-` or none reads standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check this text in place of files
    #[arg(long, conflicts_with = "paths", allow_hyphen_values = true)]
    text: Option<String>,
    /// How to write the findings
    #[arg(long, value_enum, default_value = "human")]
    format: OutputFormat,
    /// Take each line as one sentence of plain text
    #[arg(long)]
    lines: bool,
    #[command(flatten)]
    checking: CheckingArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let (checker, settings) = (arguments.checking.checker()?, arguments.checking.settings());
    let inputs = match &arguments.text {
        Some(text) => vec![Input::memory("<text>", text)],
        None => Input::all(&arguments.paths),
    };
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    let printer = arguments.format.printer();
    let (mut status, progress) = (Status::Fine, Progress::start());
    for input in &inputs {
        let format = if arguments.lines { Format::Lines } else { input.path().map_or(Format::Plain, Format::of) };
        let (document, failure) =
            Document::open(input, format).map_or_else(|error| (None, Some(error)), |open| (Some(open), None));
        for passage in document.into_iter().flatten().chain(failure.map(Err)) {
            match passage {
                Ok(passage) => {
                    progress.stage(format!("{}, line {}", input.name(), passage.start.line));
                    let verdicts = checker.check(&passage.sentences, &settings);
                    if verdicts.iter().any(|verdict| !verdict.findings.is_empty()) {
                        status = status.max(Status::Findings);
                    }
                    progress.suspend(|| {
                        printer.write(&mut out, input.name(), &passage, &verdicts).and_then(|()| out.flush())
                    })?;
                }
                Err(error) => {
                    progress.suspend(|| report(&error.into()));
                    status = Status::Failed;
                }
            }
        }
    }
    Ok(status)
}
