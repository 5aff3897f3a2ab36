//! `sentval corpus`: annotated files.

mod convert;
mod folds;
mod input;
mod lint;
mod split;
mod stats;
mod stream;

pub use folds::{Measures, report_folds};
pub use input::{ReadArguments, format_names, read_all};
pub use stream::print_each;

use sentval_corpus::Matches;
use serde_json::{Value, json};

use crate::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    Convert(convert::Arguments),
    Lint(lint::Arguments),
    Split(split::Arguments),
    Stats(stats::Arguments),
}

/// Counts and their figures, as JSON.
pub fn matches_record(matches: Matches) -> Value {
    let Matches { gold, predicted, correct } = matches;
    json!({"precision": matches.precision(), "recall": matches.recall(), "f1": matches.f1(),
        "gold": gold, "predicted": predicted, "correct": correct})
}

pub fn run(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Convert(arguments) => convert::run(arguments),
        Command::Lint(arguments) => return lint::run(&arguments),
        Command::Split(arguments) => split::run(arguments),
        Command::Stats(arguments) => stats::run(arguments),
    }?;
    Ok(Status::Fine)
}
