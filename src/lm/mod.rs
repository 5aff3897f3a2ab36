//! `sentval lm`: the n-gram tools.

mod category;
mod classify;
mod cluster;
mod compare;
mod destination;
mod estimation;
mod export;
mod info;
mod labelled;
mod nbest;
mod oracle;
mod predict;
mod rescore;
mod sample;
mod score;
mod size;
pub(crate) mod source;
pub(crate) mod text;
mod train;
mod transform;

use std::fmt::Display;
use std::io::{self, Write};

use clap::{Subcommand, ValueEnum};
use serde::Serialize;

use crate::Status;
pub use category::open_categories;
pub use source::open_language_model;

#[derive(Subcommand)]
pub enum Command {
    Train(Box<train::Train>),
    Score(score::Score),
    Perplexity(score::Perplexity),
    Predict(predict::Predict),
    Sample(sample::Sample),
    Rescore(rescore::Rescore),
    Cluster(Box<cluster::Cluster>),
    Classify(classify::Classify),
    Compare(compare::Compare),
    Convert(transform::Convert),
    Mix(transform::Mix),
    Prune(transform::Prune),
    Info(info::Info),
    Export(export::Export),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        match self {
            Self::Train(command) => command.run(),
            Self::Score(command) => command.run(),
            Self::Perplexity(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::Sample(command) => command.run(),
            Self::Rescore(command) => command.run(),
            Self::Cluster(command) => command.run(),
            Self::Classify(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Mix(command) => command.run(),
            Self::Prune(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Export(command) => command.run(),
        }?;
        Ok(Status::Fine)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// One JSON object a line
    Json,
    /// Plain text
    #[value(aliases = ["human", "table"])]
    Text,
}

/// Tells the user something that is not a result.
pub(crate) fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "sentval: {message}");
}

fn append_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *out, value).expect("these values have string keys");
    out.push(b'\n');
}

fn print(bytes: &[u8]) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    Ok(out.write_all(bytes).and_then(|()| out.flush())?)
}

fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    let mut line = Vec::new();
    append_json(&mut line, value);
    print(&line)
}
