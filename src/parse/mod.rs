//! `sentval parse`: statistical parsers.

mod draw;
mod eval;
mod figures;
mod folds;
mod rerank;
mod run;
mod select;
mod train;

use std::path::PathBuf;

use sentval_corpus::{Cut, Reader, Sentence};
use sentval_parse::treebank::Parser;
use sentval_text::Input;

use crate::Status;
use crate::corpus::ReadArguments;
use crate::model::{BUILT_IN, open_model};
pub use train::read_treebank;

#[derive(clap::Subcommand)]
pub enum Command {
    Train(train::Arguments),
    Run(run::Arguments),
    Eval(eval::Arguments),
    Draw(draw::Arguments),
    Rerank(rerank::Arguments),
    Select(select::Arguments),
}

/// The options of every command that parses text.
#[derive(clap::Args)]
struct TextArguments {
    /// A model from `parse train`, or the built-in one
    #[arg(long, default_value = BUILT_IN)]
    model: PathBuf,
    /// Raw text has a sentence on each line and spaces between its tokens
    #[arg(long)]
    tokenized: bool,
    #[command(flatten)]
    read: ReadArguments,
}

impl TextArguments {
    fn parser(&self) -> anyhow::Result<Parser> {
        Ok(Parser::load(&open_model(&self.model)?)?)
    }

    fn open(&self, input: &Input) -> Result<Reader, sentval_corpus::Error> {
        self.read.open(input, Some(if self.tokenized { Cut::Words } else { Cut::Sentences }))
    }

    /// An input's first sentences that have words. Those that are left out for being no trees are reported.
    fn read(&self, input: &Input, most: usize) -> Result<Vec<Sentence>, sentval_corpus::Error> {
        let mut reader = self.open(input)?;
        let with_words = reader.by_ref().filter(|sentence| !sentence.as_ref().is_ok_and(Sentence::is_empty));
        let sentences = with_words.take(most).collect();
        reader.take_skipped().into_iter().for_each(|error| crate::report(&error.into()));
        sentences
    }

    /// A sentence in the parser's tokens, unless the user has given the tokens, and in its word groups.
    fn prepared(&self, parser: &Parser, mut sentence: Sentence) -> Sentence {
        // AnnCorra's brackets and tags describe a tree that the parse will replace.
        if sentence.is_grouped() && !sentence.is_conllu() {
            sentence.split_off(1);
        }
        if self.tokenized { parser.grouped(sentence) } else { parser.retokenized(sentence) }
    }
}

pub fn run(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Train(arguments) => train::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Draw(arguments) => draw::run(&arguments),
        Command::Rerank(arguments) => rerank::run(&arguments),
        Command::Select(arguments) => select::run(&arguments),
    }?;
    Ok(Status::Fine)
}
