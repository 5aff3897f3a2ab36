//! `sentval tag`: sequence labelling.

mod classes;
mod eval;
mod extract;
mod folds;
mod label;
mod train;

use crate::Status;
use crate::model::{BUILT_IN, open_model};

#[derive(clap::Subcommand)]
pub enum Command {
    Train(train::Arguments),
    Run(label::Arguments),
    Eval(eval::Arguments),
    Extract(extract::Arguments),
    Classes(classes::Arguments),
}

/// Which labelling counts as the best.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Decode {
    /// The likeliest as a whole
    Path,
    /// The one with the most labels expected to be right
    Marginals,
}

impl From<Decode> for sentval_tag::Decoding {
    fn from(decode: Decode) -> Self {
        if decode == Decode::Path { Self::Path } else { Self::Marginals }
    }
}

pub fn run(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Train(arguments) => train::run(arguments),
        Command::Run(arguments) => label::run(arguments),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Extract(arguments) => extract::run(arguments),
        Command::Classes(arguments) => classes::run(arguments),
    }?;
    Ok(Status::Fine)
}
