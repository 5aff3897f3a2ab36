//! `sentval examples`: writes the examples from which an encoder learns.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use sentval_check::train::{ExampleSources, examples};
use sentval_store::Store;
use sentval_text::Input;

use crate::Status;
use crate::model::{BUILT_IN, open_model};

#[derive(Args)]
#[command(after_help = "Example:\n  sentval examples corpus/*.txt --marked essays.m2 --generated 100000")]
pub struct Arguments {
    /// Clean text to put errors into [default: the corrected sentences]
    #[arg(required_unless_present = "marked")]
    corpus: Vec<PathBuf>,
    /// Corrected sentences: marked as [wrong→right], JSON Lines or M2
    #[arg(long, value_name = "FILE", num_args = 1..)]
    marked: Vec<PathBuf>,
    /// How many sentences to generate
    #[arg(long, value_name = "N", default_value_t = 0)]
    generated: usize,
    /// Another seed gives other sentences
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// The checker that the encoder is for, or `english` for the built-in one
    #[arg(long, default_value = BUILT_IN)]
    model: PathBuf,
    /// Keep a label for each edit that this encoder knows
    #[arg(long, value_name = "FILE")]
    encoder: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let inputs = |paths: &[PathBuf]| paths.iter().map(Input::new).collect();
    let sources = ExampleSources {
        corpus: inputs(&arguments.corpus),
        marked: inputs(&arguments.marked),
        generated: arguments.generated,
        seed: arguments.seed.into(),
    };
    let encoder = arguments.encoder.as_ref().map(Store::open).transpose()?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    examples(&open_model(&arguments.model)?, encoder.as_ref(), &sources, |line| anyhow::Ok(writeln!(out, "{line}")?))?;
    out.flush()?;
    Ok(Status::Fine)
}
