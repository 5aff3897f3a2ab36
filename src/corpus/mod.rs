//! `sentval corpus`: annotated files.

mod convert;
mod input;
mod split;
mod stats;
mod stream;

pub use input::{ReadArguments, format_names, read_all};
pub use stream::print_each;

use crate::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    Convert(convert::Arguments),
    Split(split::Arguments),
    Stats(stats::Arguments),
}

/// How figures are printed.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Figures {
    Table,
    Json,
}

pub fn run(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Convert(arguments) => convert::run(arguments),
        Command::Split(arguments) => split::run(arguments),
        Command::Stats(arguments) => stats::run(arguments),
    }?;
    Ok(Status::Fine)
}
