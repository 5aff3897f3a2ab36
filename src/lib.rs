//! The `sentval` command as a library: arguments, progress and output. The algorithms are in `crates/`.
//!
//! [`run`] is the whole command, and [`open_model`] finds a model as it does:
//!
//! ```
//! # #[cfg(feature = "english")] {
//! assert_eq!(sentval::run(["sentval", "check", "--text", "She have two cats."]), 1);
//!
//! let taggers = sentval_tag::Pipeline::load(&sentval::open_model("english".as_ref())?)?;
//! assert_eq!(taggers.taggers()[0].tag(&[&["Owls", "hunt", "mice"]]), ["NNS", "VBP", "NNS"]);
//! # }
//! # Ok::<(), anyhow::Error>(())
//! ```

mod check;
mod checking;
mod conventions;
mod corpus;
mod eval;
mod examples;
mod files;
mod filter;
mod grammar;
mod lm;
mod lsp;
mod manual;
mod model;
mod output;
mod packer;
mod parse;
mod progress;
mod report;
mod score;
mod serve;
mod spreadsheet;
mod tag;
mod train;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use lm::{open_categories, open_language_model};
pub use model::{BUILT_IN, open_model};

const MAX_THREADS: i64 = 1024;

/// Tells whether a sentence is right, where it is wrong and how to fix it
#[derive(Parser)]
#[command(name = "sentval", version, after_help = "Example:\n  sentval check essay.md")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many cores to use; never changes a result [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Find the errors in documents and folders, and offer fixes
    Check(Box<check::Arguments>),
    /// Score each line with every model
    Score(score::Arguments),
    /// Check text in a web page, over HTTP and for LanguageTool's clients
    Serve(serve::Arguments),
    /// Check text in an editor, as a language server
    Lsp(lsp::Arguments),
    /// Keep the good lines or JSON records of a corpus
    Filter(Box<filter::Arguments>),
    /// Make a checker from text
    Train(Box<train::Arguments>),
    /// Write the examples from which an encoder learns
    Examples(examples::Arguments),
    /// Measure a checker on labelled errors
    Eval(eval::Arguments),
    /// Write a page of plots that compare the models on a text
    Report(report::Arguments),
    /// Train, query and change n-gram language models
    #[command(subcommand, after_help = "Example:\n  sentval lm train corpus.txt --order 5 --output model.lm")]
    Lm(lm::Command),
    /// Label sequences: parts of speech, chunks, names or your own
    #[command(subcommand, after_help = "Example:\n  echo \"Mary flew to Paris.\" | sentval tag run")]
    Tag(tag::Command),
    /// Train statistical parsers on a treebank, and parse with them
    #[command(subcommand, after_help = "Example:\n  echo \"I saw the man with a telescope.\" | sentval parse run")]
    Parse(parse::Command),
    /// Validate, parse and generate sentences with a grammar of your own
    #[command(subcommand, after_help = "Example:\n  sentval grammar parse examples/grammars/case.dcg sentences.txt")]
    Grammar(grammar::Command),
    /// Convert, check, split and count annotated files
    #[command(subcommand, after_help = "Example:\n  sentval corpus convert train.conllu --to tagged")]
    Corpus(corpus::Command),
    /// Write a shell's script for completing commands
    Completions(manual::CompletionArguments),
    /// Write the manual pages
    Manual(manual::ManualArguments),
}

/// How a command ended; the value is its exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    Findings = 1,
    Failed = 2,
}

/// Runs a command line, whose first item is the program's name, and returns the exit status.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let status = match definition().try_get_matches_from(args).and_then(|given| Arguments::from_arg_matches(&given)) {
        Ok(arguments) => execute(arguments),
        Err(usage) => {
            let _ = usage.print();
            Ok(if usage.use_stderr() { Status::Failed } else { Status::Fine })
        }
    };
    status.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return Status::Fine;
        }
        report(&error);
        Status::Failed
    }) as u8
}

fn definition() -> clap::Command {
    conventions::apply(Arguments::command())
}

fn execute(arguments: Arguments) -> anyhow::Result<Status> {
    let threads = arguments.threads.map_or(0, usize::from);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    pool.install(|| match arguments.command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Score(arguments) => score::run(&arguments),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Lsp(arguments) => lsp::run(&arguments),
        Command::Filter(arguments) => filter::run(&arguments),
        Command::Train(arguments) => train::run(*arguments),
        Command::Examples(arguments) => examples::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Lm(command) => command.run(),
        Command::Tag(command) => tag::run(command),
        Command::Parse(command) => parse::run(command),
        Command::Grammar(command) => grammar::run(command),
        Command::Corpus(command) => corpus::run(command),
        Command::Completions(arguments) => manual::completions(&arguments),
        Command::Manual(arguments) => manual::pages(&arguments),
    })
}

/// Prints an error with its causes.
fn report(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "sentval: {error:#}");
}

/// Whether the reader of our output has gone, as `head` does once it has enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let kind = match cause.downcast_ref::<serde_json::Error>() {
            Some(json) => json.io_error_kind(),
            None => cause.downcast_ref::<io::Error>().map(io::Error::kind),
        };
        kind == Some(io::ErrorKind::BrokenPipe)
    })
}
