//! `sentval lsp`: the language server, on standard input and output.

use std::io;

use clap::Args;
use sentval_project::{Config, user_words_path};
use sentval_serve::lsp::{self, Projects};

use crate::Status;
use crate::checking::CheckingArguments;

#[derive(Args)]
#[command(
    after_help = "An editor starts this command; docs/editors.md shows how.\n\nExample:\n  sentval lsp --dialect gb"
)]
pub struct Arguments {
    /// Changes nothing; some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    checking: CheckingArguments,
}

pub fn run(Arguments { checking, .. }: &Arguments) -> anyhow::Result<Status> {
    let open_checker =
        &|config: &Config| checking.checker_of(config.model.as_deref()).map_err(|error| format!("{error:#}"));
    let projects = Projects { configs: checking.configs(), user_words: user_words_path(), open_checker };
    match lsp::run(io::stdin(), io::stdout().lock(), projects) {
        Ok(()) => Ok(Status::Fine),
        // The protocol asks for status 1 here.
        Err(lsp::Error::EarlyExit) => Ok(Status::Findings),
        Err(error) => Err(error.into()),
    }
}
